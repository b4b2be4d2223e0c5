/* spanwide reduce */
#include "number.h"
#include "partition.h"
#include "result_type.h"

#include <inttypes.h>
#include <strings.h>

typedef struct reduction {
    sw_reduce_op op;
    uint32_t flags;
    type_option out_dtype;
    partition parts;
} reduction;

#define LISTED(enumerator, value, name) " " name
#define OP_NAMES SW_REDUCE_OPS(LISTED)

static exit_status parse_op(const char *text, sw_reduce_op *op) {
#define ENUMERATED(enumerator, value, name) enumerator,
    static const sw_reduce_op ops[] = {SW_REDUCE_OPS(ENUMERATED)};
#undef ENUMERATED
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        if (strcasecmp(text, sw_reduce_op_name(ops[i])) == 0) {
            *op = ops[i];
            return EXIT_OK;
        }
    }
    return FAIL_USAGE("unknown operation '%s'. The operations are" OP_NAMES, text);
}

static exit_status parse_arguments(job *self, reduction *how) {
    enum {
        OPTION_SKIP_NAN = OPTION_FIRST_OF_JOB,
        OPTION_OUT_DTYPE,
        OPTION_AXIS,
        OPTION_OFFSETS,
        OPTION_OFFSETS_DTYPE
    };
    static const struct option options[] = {
        {"skip-nan", no_argument, NULL, OPTION_SKIP_NAN},
        {"out-dtype", required_argument, NULL, OPTION_OUT_DTYPE},
        {"axis", required_argument, NULL, OPTION_AXIS},
        {"offsets", required_argument, NULL, OPTION_OFFSETS},
        {"offsets-dtype", required_argument, NULL, OPTION_OFFSETS_DTYPE},
        JOB_OPTIONS,
    };
    partition *parts = &how->parts;
    for (int code; (code = next_job_option(self, options)) != OPTIONS_END;) {
        if (code == OPTION_SKIP_NAN) {
            how->flags |= SW_SKIP_NAN;
        } else if (code == OPTION_AXIS) {
            TRY(partition_add_axis(parts, optarg));
        } else if (code == OPTION_OFFSETS) {
            parts->offsets_path = optarg;
        } else {
            type_option *given = code == OPTION_OUT_DTYPE ? &how->out_dtype : &parts->offsets_dtype;
            TRY(parse_element_type(given->name, optarg, &given->type));
        }
    }
    if (parts->offsets_dtype.type.stored != 0 && parts->offsets_path == NULL) {
        return FAIL_USAGE("--offsets-dtype needs --offsets FILE");
    }
    TRY(expect_operands(self->call, 2, "OP FILE"));
    return parse_op(self->call->operands[0], &how->op);
}

static exit_status describe_results(const reduction *how, const host_array *input,
                                    host_array *results) {
    const partition *parts = &how->parts;
    if (finds_extreme(how->op) && parts->empty_axis >= 0) {
        return FAIL("%s: axis %" PRId32 " has length 0, and an empty array has no %s", input->name,
                    parts->empty_axis, sw_reduce_op_name(how->op));
    }
    results[0] = (host_array){.name = "the result", .shape = parts->results};
    if (finds_position(how->op)) {
        results[1] = (host_array){
            .name = "the extreme", .type.stored = input->type.stored, .shape = parts->results};
    } else if (how->op == SW_MINMAX) {
        array_shape *stacked = &results[0].shape;
        *stacked = (array_shape){1, {2}};
        for (int32_t axis = 0; axis < parts->results.ndim; axis++) {
            stacked->lengths[stacked->ndim++] = parts->results.lengths[axis];
        }
    }
    return choose_result_type(how->op, input, how->out_dtype.type, &results[0].type);
}

static sw_status queue_reduce(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                              const void *parameters) {
    const reduction *how = parameters;
    sw_array first = results[0];
    sw_array second = results[1];
    if (how->op == SW_MINMAX) {
        /* The two halves of the stack. The library ignores their first axis, of length 1. */
        int64_t count = 0;
        first.shape[0] = 1;
        second = first;
        sw_status status = sw_array_count(&first, &count);
        if (status != SW_OK) {
            return status;
        }
        if (count > 0) {
            second.data = (char *)first.data + (size_t)count * sw_type_bytes(first.type);
        }
    }
    sw_reduce_options options = {
        .size = sizeof options,
        .flags = how->flags,
        .axes = how->parts.axes,
        .value = finds_position(how->op) || how->op == SW_MINMAX ? &second : NULL,
        .offsets = how->parts.offsets != NULL ? &inputs[1] : NULL,
    };
    return sw_reduce(stream, how->op, &first, &inputs[0], &options);
}

static void explain_fault(const operation *op, const sw_fault *fault) {
    const reduction *how = op->parameters;
    const host_array *input = op->inputs[0];
    if (fault->kind == SW_FAULT_OFFSET && how->parts.offsets != NULL) {
        partition_explain(&how->parts, input, fault);
    } else {
        explain_overflow(input, &op->results[0], fault);
    }
}

/* The results of a whole array are short enough to report even with -o. */
static void report_result(job *self, const reduction *how, const char *key,
                          const host_array *result) {
    if (result->shape.ndim == 0) {
        json_object_set_new(self->report, key, element_to_json(result->type, result->data));
    } else if (how->parts.results.ndim == 0) {
        json_object_set_new(self->report, key, elements_to_json(result));
    } else {
        job_report_elements(self, key, result);
    }
}

static exit_status reduce(job *self) {
    reduction how = {.out_dtype.name = "--out-dtype",
                     .parts.offsets_dtype.name = "--offsets-dtype"};
    host_array *input = NULL;
    TRY(parse_arguments(self, &how));
    json_object_set_new(self->report, "op", json_string(sw_reduce_op_name(how.op)));
    TRY(job_load_numbers(self, self->call->operands[1], &input));
    TRY(partition_resolve(&how.parts, self, input));

    operation op = {
        .inputs = {input, how.parts.offsets},
        .parameters = &how,
        .queue = queue_reduce,
        .explain = explain_fault,
    };
    TRY(describe_results(&how, input, op.results));
    TRY(job_compute(self, &op));

    const host_array *results = self->outcome.results;
    for (size_t i = 0; i < self->outcome.count; i++) {
        report_result(self, &how, i == 0 ? "result" : "value", &results[i]);
    }
    if (job_prints_text(self)) {
        print_elements(&results[0]);
    }
    return job_deliver(self);
}

static exit_status run_reduce(invocation *call) {
    return run_job(call, reduce);
}

const command reduce_command = {
    .name = "reduce",
    .summary = "take exact sums, means, norms or extremes of an array, its axes or segments",
    .help = "Usage: spanwide reduce OP FILE [--axis K]... [--offsets FILE] [OPTION...]\n"
            "Reduces the whole array, some of its axes, or its segments. OP is one of:\n"
            " " OP_NAMES "\n"
            "sum, mean, sumsq and norm2 are exact, then rounded once. A position is the first,\n"
            "counted row-major. minmax stacks the minimum and the maximum on a new first axis.\n\n"
            "  --axis K             reduce this axis, where -1 is the last; repeat it for more\n"
            "  --offsets FILE       reduce each [FILE[i], FILE[i + 1]) of a one-dimensional array\n"
            "  --offsets-dtype TYPE the type of raw offsets\n"
            "  --skip-nan           leave NaNs out; the other elements keep their positions\n"
            "  --out-dtype TYPE     the float type to round to (default: the input's, or f64 for\n"
            "                       the mean, sumsq and norm2 of integers)\n" JOB_HELP,
    .run = run_reduce,
};
