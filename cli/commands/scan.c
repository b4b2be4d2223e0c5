#include "cli/commands/job_options.h"
#include "cli/commands/result_type.h"
#include "cli/format/parse_number.h"
#include "cli/stream/job_inputs.h"
#include "cli/stream/job_output.h"

#include <inttypes.h>
#include <strings.h>

typedef struct scanning {
    sw_reduce_op op;
    uint32_t flags;
    int64_t axis;
    bool has_axis;
    const char *offsets_path;
    type_option out_dtype;
    type_option offsets_dtype;
    host_array *input;
    host_array *offsets;
} scanning;

static exit_status parse_op(const char *text, sw_reduce_op *op) {
    static const sw_reduce_op ops[] = {SW_SUM, SW_MIN, SW_MAX};
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        if (strcasecmp(text, sw_reduce_op_name(ops[i])) == 0) {
            *op = ops[i];
            return EXIT_OK;
        }
    }
    return FAIL_USAGE("unknown operation '%s'. A scan takes sum, min or max", text);
}

static exit_status parse_arguments(invocation *call, job *self, scanning *how) {
    enum {
        OPTION_SKIP_NAN = OPTION_FIRST_OF_JOB,
        OPTION_EXCLUSIVE,
        OPTION_AXIS,
        OPTION_OFFSETS,
        OPTION_OFFSETS_DTYPE,
        OPTION_OUT_DTYPE
    };
    static const struct option options[] = {
        {"skip-nan", no_argument, NULL, OPTION_SKIP_NAN},
        {"exclusive", no_argument, NULL, OPTION_EXCLUSIVE},
        {"axis", required_argument, NULL, OPTION_AXIS},
        {"offsets", required_argument, NULL, OPTION_OFFSETS},
        {"offsets-dtype", required_argument, NULL, OPTION_OFFSETS_DTYPE},
        {"out-dtype", required_argument, NULL, OPTION_OUT_DTYPE},
        FILE_OPTIONS,
    };
    for (int code; (code = next_job_option(call, self, options)) != OPTIONS_END;) {
        if (code == OPTION_SKIP_NAN || code == OPTION_EXCLUSIVE) {
            how->flags |= code == OPTION_SKIP_NAN ? SW_SKIP_NAN : SW_EXCLUSIVE;
        } else if (code == OPTION_AXIS && how->has_axis) {
            return FAIL_USAGE("--axis is given twice, and a scan runs along one");
        } else if (code == OPTION_AXIS) {
            how->has_axis = true;
            TRY(parse_integer_option("--axis", optarg, -SW_MAX_DIMS, SW_MAX_DIMS - 1, &how->axis));
        } else if (code == OPTION_OFFSETS) {
            how->offsets_path = optarg;
        } else {
            TRY(parse_type_option(code == OPTION_OUT_DTYPE ? &how->out_dtype : &how->offsets_dtype,
                                  optarg));
        }
    }
    if (how->offsets_dtype.type != 0 && how->offsets_path == NULL) {
        return FAIL_USAGE("--offsets-dtype needs --offsets FILE");
    }
    TRY(expect_operands(call, 2, "OP FILE"));
    return parse_op(call->operands[0], &how->op);
}

static exit_status resolve_axis(scanning *how) {
    const array_shape *shape = &how->input->shape;
    if (!how->has_axis && shape->ndim > 1) {
        return FAIL_USAGE("%s has shape %s, so a scan needs --axis", how->input->name,
                          format_shape(shape).text);
    }
    if (how->axis < -shape->ndim || how->axis >= shape->ndim) {
        return FAIL_USAGE("--axis %" PRId64 " is out of range: %s has shape %s", how->axis,
                          how->input->name, format_shape(shape).text);
    }
    how->axis += how->axis < 0 ? shape->ndim : 0;
    return EXIT_OK;
}

static exit_status load_offsets(job *self, scanning *how) {
    TRY(job_load(self, "offsets", how->offsets_path, &how->offsets_dtype, &how->offsets));
    const host_array *offsets = how->offsets;
    if (!sw_is_integer(offsets->type) || sw_type_bytes(offsets->type) < 4) {
        return FAIL("%s: a scan's offsets must be integers of 32 or 64 bits, not %s", offsets->name,
                    sw_type_name(offsets->type));
    }
    if (offsets->shape.ndim != 1) {
        return FAIL("%s: it has shape %s, and a scan's offsets need one axis", offsets->name,
                    format_shape(&offsets->shape).text);
    }
    return EXIT_OK;
}

static sw_status queue_scan(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                            const void *parameters) {
    const scanning *how = parameters;
    const sw_scan_options options = {.size = sizeof options,
                                     .flags = how->flags,
                                     .axis = (int32_t)how->axis,
                                     .offsets = how->offsets != NULL ? &inputs[1] : NULL};
    return sw_scan(stream, how->op, &results[0], &inputs[0], &options);
}

static void explain_fault(const operation *op, const sw_fault *fault) {
    const scanning *how = op->parameters;
    if (fault->kind == SW_FAULT_OVERFLOW || how->offsets == NULL) {
        explain_overflow(how->input->name, &op->results[0], fault);
        return;
    }
    print_error("%s: the offsets of segment %" PRId64 " descend, or leave the %" PRId64
                " elements along axis %" PRId64 " of %s",
                how->offsets->name, fault->position, how->input->shape.lengths[how->axis],
                how->axis, how->input->name);
}

static exit_status scan(invocation *call, job *self) {
    scanning how = {.out_dtype.name = "--out-dtype", .offsets_dtype.name = "--offsets-dtype"};
    TRY(parse_arguments(call, self, &how));
    json_object_set_new(self->report, "op", json_string(sw_reduce_op_name(how.op)));
    TRY(job_load(self, "input", call->operands[1], &self->dtype, &how.input));
    TRY(job_expect_real(self, how.input));
    TRY(resolve_axis(&how));
    json_object_set_new(self->report, "axis", json_integer(how.axis));
    if (how.offsets_path != NULL) {
        TRY(load_offsets(self, &how));
    }
    operation op = {.inputs = {how.input, how.offsets},
                    .results = {{.name = "the result", .shape = how.input->shape}},
                    .parameters = &how,
                    .queue = queue_scan,
                    .explain = explain_fault};
    op.starts_zeroed =
        how.offsets != NULL; /* Bad offsets must leave the same bits on every backend. */
    TRY(choose_result_type(how.op, how.input, how.out_dtype.type, &op.results[0].type));
    self->result_type = op.results[0].type;
    TRY(job_compute(self, &op));
    return job_write_outcome(self);
}

const command scan_command = {
    .name = "scan",
    .summary = "take the running sums, minima or maxima of an array along an axis",
    .help =
        "Usage: spanwide scan OP FILE [--axis K] [--offsets FILE] [OPTION...]\n"
        "Gives, for each element, the sum, min or max of those up to it. Every sum is exact,\n"
        "then rounded once. The array and its result must fit in memory.\n\n"
        "  --axis K             the axis, where -1 is the last; needed if there are several\n"
        "  --exclusive          leave each element out of its own result\n"
        "  --offsets FILE       start afresh at each of these places along the axis\n"
        "  --offsets-dtype TYPE the type of raw offsets\n"
        "  --skip-nan           leave NaNs out\n"
        "  --out-dtype TYPE     the float type to round sums to (default: the input's)\n" JOB_HELP,
    .run_job = scan,
};
