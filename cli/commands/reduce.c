#include "cli/commands/grouping.h"
#include "cli/commands/job_options.h"
#include "cli/commands/partition.h"
#include "cli/commands/result_type.h"
#include "cli/format/number.h"
#include "cli/format/parse_number.h"
#include "cli/stream/job_inputs.h"
#include "cli/stream/job_output.h"
#include "cli/stream/offsets.h"
#include "cli/stream/pass.h"

#include <inttypes.h>
#include <strings.h>

typedef struct reduction {
    sw_reduce_op op;
    uint32_t flags;
    int64_t ddof;
    type_option out_dtype;
    partition parts;
    grouping by;
    source *input;
} reduction;

#define SPACE_AND_NAME(enumerator, value, name) " " name
#define OP_NAMES SW_REDUCE_OPS(SPACE_AND_NAME)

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

static exit_status parse_arguments(invocation *call, job *self, reduction *how) {
    enum {
        OPTION_SKIP_NAN = OPTION_FIRST_OF_JOB,
        OPTION_DDOF,
        OPTION_OUT_DTYPE,
        OPTION_AXIS,
        OPTION_OFFSETS,
        OPTION_OFFSETS_DTYPE,
        OPTION_BY,
        OPTION_KEYS_DTYPE,
        OPTION_GROUPS,
        OPTION_BASE
    };
    static const struct option options[] = {
        {"skip-nan", no_argument, NULL, OPTION_SKIP_NAN},
        {"ddof", required_argument, NULL, OPTION_DDOF},
        {"out-dtype", required_argument, NULL, OPTION_OUT_DTYPE},
        {"axis", required_argument, NULL, OPTION_AXIS},
        {"offsets", required_argument, NULL, OPTION_OFFSETS},
        {"offsets-dtype", required_argument, NULL, OPTION_OFFSETS_DTYPE},
        {"by", required_argument, NULL, OPTION_BY},
        {"keys-dtype", required_argument, NULL, OPTION_KEYS_DTYPE},
        {"groups", required_argument, NULL, OPTION_GROUPS},
        {"base", required_argument, NULL, OPTION_BASE},
        STREAMING_OPTIONS,
    };
    partition *parts = &how->parts;
    bool needs_keys = false;
    for (int code; (code = next_job_option(call, self, options)) != OPTIONS_END;) {
        needs_keys |= code >= OPTION_BY;
        if (code == OPTION_SKIP_NAN) {
            how->flags |= SW_SKIP_NAN;
        } else if (code == OPTION_DDOF) {
            TRY(parse_integer_option("--ddof", optarg, 0, INT64_MAX, &how->ddof));
        } else if (code == OPTION_AXIS) {
            TRY(partition_add_axis(parts, optarg));
        } else if (code == OPTION_OFFSETS) {
            parts->offsets_path = optarg;
        } else if (code == OPTION_BY) {
            how->by.keys_path = optarg;
        } else if (code == OPTION_KEYS_DTYPE) {
            TRY(parse_type_option(&how->by.keys_dtype, optarg));
        } else if (code == OPTION_GROUPS) {
            TRY(parse_integer_option("--groups", optarg, 0, INT64_MAX, &how->by.groups));
        } else if (code == OPTION_BASE) {
            TRY(parse_integer_option("--base", optarg, 0, 1, &how->by.base));
        } else {
            type_option *given = code == OPTION_OUT_DTYPE ? &how->out_dtype : &parts->offsets_dtype;
            TRY(parse_type_option(given, optarg));
        }
    }
    if (parts->offsets_dtype.type != 0 && parts->offsets_path == NULL) {
        return FAIL_USAGE("--offsets-dtype needs --offsets FILE");
    }
    if (needs_keys && how->by.keys_path == NULL) {
        return FAIL_USAGE("--groups, --base and --keys-dtype need --by KEYS");
    }
    if (needs_keys && (parts->offsets_path != NULL || parts->given_axis_count > 0)) {
        return FAIL_USAGE("--by groups the first axis, and takes no --axis or --offsets");
    }
    TRY(expect_at_least(call, 2, "OP FILE"));
    TRY(parse_op(call->operands[0], &how->op));
    if (sw_op_has(how->op, SW_OP_DEVIATES)) {
        json_object_set_new(self->report, "ddof", signed_to_json(how->ddof));
    } else if (how->ddof != 0) {
        return FAIL_USAGE("--ddof is for var and std, not %s", sw_reduce_op_name(how->op));
    }
    return EXIT_OK;
}

static exit_status check_not_empty(const reduction *how) {
    const host_array *input = &how->input->whole;
    const bool needs_elements = sw_finds_extreme(how->op) && how->parts.offsets == NULL;
    for (int32_t axis = input->shape.ndim - 1; needs_elements && axis >= 0; axis--) {
        if (!is_kept(how->parts.axes, axis) && input->shape.lengths[axis] == 0) {
            return FAIL("%s: axis %" PRId32 " has length 0, and an empty array has no %s",
                        input->name, axis, sw_reduce_op_name(how->op));
        }
    }
    return EXIT_OK;
}

static exit_status check_length(const void *parameters) {
    const reduction *how = parameters;
    uint64_t checksum = 0;
    TRY(check_not_empty(how));
    return how->parts.offsets != NULL ? offsets_check(how->parts.offsets, how->input, &checksum)
                                      : EXIT_OK;
}

static exit_status describe_results(job *self, const reduction *how, host_array *results) {
    const host_array *input = &how->input->whole;
    const array_shape *shape = &how->parts.results;
    results[0] = (host_array){.name = "the result", .shape = *shape};
    TRY(choose_result_type(how->op, input, how->out_dtype.type, &results[0].type));
    self->result_type = results[0].type;
    host_array whole = results[0];
    if (sw_finds_both_extremes(how->op)) {
        whole.shape = (array_shape){1, {2}};
        for (int32_t axis = 0; axis < shape->ndim; axis++) {
            whole.shape.lengths[whole.shape.ndim++] = shape->lengths[axis];
        }
    }
    TRY(job_expect(self, 0, &whole));
    if (sw_finds_both_extremes(how->op)) {
        results[1] = results[0];
        results[1].first = volume_of(shape);
    } else if (sw_finds_position(how->op)) {
        results[1] = (host_array){.name = "the extreme", .type = input->type, .shape = *shape};
    }
    bool wanted = job_lists_elements(self) || shape->ndim == 0;
    return wanted && sw_finds_position(how->op) ? job_expect(self, 1, &results[1]) : EXIT_OK;
}

static sw_status queue_reduce(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                              const void *parameters) {
    const reduction *how = parameters;
    sw_reduce_options options = {
        .size = sizeof options,
        .flags = how->flags,
        .axes = how->parts.axes,
        .ddof = how->ddof,
        .value = sw_finds_position(how->op) || sw_finds_both_extremes(how->op) ? &results[1] : NULL,
        .offsets = how->parts.offsets != NULL ? &inputs[INPUT_OFFSETS] : NULL,
    };
    return sw_reduce(stream, how->op, &results[0], &inputs[INPUT_DATA], &options);
}

static void explain_fault(const operation *op, const sw_fault *fault) {
    const reduction *how = op->parameters;
    explain_overflow(how->input->whole.name, &op->results[0], fault);
}

/* The results of a whole array are short enough to report even with -o. */
static void report_result(job *self, const reduction *how, const char *key, size_t which) {
    const host_array result = job_stored(self, which);
    if (how->parts.results.ndim == 0 && result.shape.ndim == 0) {
        json_object_set_new(self->report, key, element_to_json(result.type, result.data));
    } else if (how->parts.results.ndim == 0 || job_lists_elements(self)) {
        job_report_stored(self, key, which, 0, 1);
    }
}

static exit_status write_results(job *self, const reduction *how) {
    report_result(self, how, "result", 0);
    if (sw_finds_position(how->op)) {
        report_result(self, how, "value", 1);
    }
    return job_write_stored(self);
}

static exit_status reduce(invocation *call, job *self) {
    reduction how = {.out_dtype.name = "--out-dtype",
                     .parts.offsets_dtype.name = "--offsets-dtype",
                     .by = {.keys_dtype.name = "--keys-dtype", .groups = -1}};
    TRY(parse_arguments(call, self, &how));
    json_object_set_new(self->report, "op", json_string(sw_reduce_op_name(how.op)));
    if (how.by.keys_path != NULL) {
        const sw_reduce_options options = {
            .size = sizeof options, .flags = how.flags, .ddof = how.ddof};
        return reduce_groups(call, self, &how.by, how.op, options, how.out_dtype.type);
    }
    TRY(job_open_numbers(self, call->operands + 1, call->operand_count - 1, &how.input));
    TRY(partition_resolve(&how.parts, self, how.input));
    if (!how.input->open_ended) {
        TRY(check_not_empty(&how));
    }

    pass request = {
        .data = how.input,
        .offsets = how.parts.offsets,
        .op = {.parameters = &how, .queue = queue_reduce, .explain = explain_fault},
        .spec = {.size = sizeof request.spec,
                 .op = how.op,
                 .type = how.input->whole.type,
                 .flags = how.flags,
                 .axes = how.parts.axes},
        .ddof = how.ddof,
        .kept_shape = how.parts.results,
        .stacked = sw_finds_both_extremes(how.op),
        .verify = how.input->open_ended ? check_length : NULL,
    };
    TRY(describe_results(self, &how, request.op.results));
    json_object_update_new(self->must_match,
                           json_pack("{sbss}", "--skip-nan", how.flags != 0, "--out-dtype",
                                     sw_type_name(request.op.results[0].type)));
    TRY(run_pass(self, &request));
    return self->team->rank == 0 ? write_results(self, &how) : EXIT_OK;
}

const command reduce_command = {
    .name = "reduce",
    .summary = "take sums, variances or extremes of an array, its axes, segments or groups",
    .help = "Usage: spanwide reduce OP FILE... [--axis K]... [--offsets FILE] [OPTION...]\n"
            "Reduces the whole array, some of its axes, its segments or its groups. OP is one of:\n"
            " " OP_NAMES "\n"
            "Sums, means, norms and variances are exact, then rounded once. count leaves out\n"
            "NaNs. A position is the first, counted row-major. minmax stacks the minimum and the\n"
            "maximum on a new first axis.\n\n"
            "  --axis K             reduce this axis, where -1 is the last; repeat it for more\n"
            "  --offsets FILE       reduce each [FILE[i], FILE[i + 1]) of a one-dimensional array\n"
            "  --offsets-dtype TYPE the type of raw offsets\n"
            "  --by KEYS            result k reduces the rows whose key is k. There is an integer\n"
            "                       key for each row of one FILE, and both must fit in memory\n"
            "  --groups N           the number of groups (default: up to the largest key)\n"
            "  --base 0|1           the key of the first group (default: 0)\n"
            "  --keys-dtype TYPE    the type of raw keys\n"
            "  --skip-nan           leave NaNs out; the other elements keep their positions\n"
            "  --ddof N             var and std of n elements divide by n - N (default: 0)\n"
            "  --out-dtype TYPE     the float type to round to (default: the input's, or f64 for\n"
            "                       means, norms and variances of integers)\n" STREAMING_HELP,
    .run_job = reduce,
};
