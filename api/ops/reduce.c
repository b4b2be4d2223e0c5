/* sw_reduce and sw_dot, and the names and result types of the reductions. */
#include "api/memory/fill.h"
#include "api/ops/operation.h"
#include "api/ops/reduce_checks.h"
#include "arithmetic/format.h"

#include <inttypes.h>

enum {
    RESULT,
    VALUE,
    INPUT,
    FACTOR,
    OFFSETS, /* Keys take their place. */
    OPERAND_COUNT
};

const char *sw_reduce_op_name(sw_reduce_op op) {
    switch (op) {
#define OP_CASE(enumerator, value, name)                                                           \
    case enumerator:                                                                               \
        return name;
        SW_REDUCE_OPS(OP_CASE)
#undef OP_CASE
    }
    return NULL;
}

sw_status sw_reduce_type(sw_reduce_op op, sw_type input, sw_type *result) {
    SW_TRY(sw_require(result, "result"));
    if (!sw_reduce_op_name(op)) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "op is %d, which is not an sw_reduce_op", (int)op);
    }
    SW_TRY(sw_check_real("input", input));
    const sw_type_kind kind = sw_type_kind_of(input);
    if (sw_op_has(op, SW_OP_POSITION | SW_OP_COUNTS)) {
        *result = SW_I64;
    } else if (sw_finds_extreme(op) || kind == SW_KIND_FLOAT) {
        *result = input;
    } else if (sw_op_has(op, SW_OP_INTEGRAL)) {
        *result = sw_traits_of_type(input).sum_type;
    } else {
        *result = SW_F64;
    }
    return SW_OK;
}

static sw_status check_options(const sw_reduction *asked) {
    const sw_reduce_options *options = &asked->options;
    SW_TRY(sw_check_flags("options.flags", options->flags, SW_SKIP_NAN));
    SW_TRY(sw_check_ddof(asked->op, options->ddof));
    if (options->keys && options->offsets) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "options.keys and options.offsets are both set, and a call takes only one");
    }
    if (options->keys_base != 0 && (options->keys_base != 1 || !options->keys)) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.keys_base is %" PRId64 ", and must be %s",
                       options->keys_base, options->keys ? "0 or 1" : "0 without options.keys");
    }
    return sw_check_offsets_base(options->offsets, options->offsets_base);
}

static sw_status check_first_axis(const sw_reduction *asked) {
    const bool has_keys = asked->options.keys != NULL;
    if (asked->input->ndim == 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: ndim is 0, and %s need at least 1 axis",
                       sw_input_name(asked), has_keys ? "keys" : "segments");
    }
    if (asked->options.axes > 1) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.axes is 0x%" PRIx32 ", and %s axis 0",
                       asked->options.axes,
                       has_keys ? "options.keys only group" : "options.offsets only cut");
    }
    return SW_OK;
}

static sw_status check_keys(const sw_stream *stream, const sw_reduction *asked,
                            sw_operand *operands) {
    const sw_array *keys = asked->options.keys;
    SW_TRY(sw_check_operand(stream, "options.keys", keys, SW_READ, &operands[OFFSETS]));
    if (!sw_is_integer(keys->type)) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.keys has type %s, and must have an integer type",
                       sw_type_name(keys->type));
    }
    SW_TRY(check_first_axis(asked));
    SW_TRY(sw_check_shape("options.keys", keys, 1, asked->input->shape));
    SW_TRY(sw_check_operand(stream, "result", asked->result, SW_WRITE, &operands[RESULT]));
    if (asked->result->ndim == 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "result: ndim is 0, and its first axis must give the number of groups");
    }
    return SW_OK;
}

static uint64_t features_of(const sw_reduction *asked) {
    return (asked->options.offsets && asked->input->ndim > 1 ? SW_FEATURE_SEGMENT_ROWS : 0) |
           (asked->options.offsets_base != 0 ? SW_FEATURE_OFFSETS_BASE : 0);
}

static sw_status check_arrays(const sw_stream *stream, const sw_reduction *asked,
                              sw_operand *operands) {
    const sw_array *offsets = asked->options.offsets;
    sw_array expected;
    expected.type = asked->input->type;
    expected.ndim = 0;
    SW_TRY(sw_reduce_type(asked->op, asked->input->type, &expected.type));
    if (offsets) {
        SW_TRY(sw_check_operand(stream, "options.offsets", offsets, SW_READ, &operands[OFFSETS]));
        SW_TRY(sw_check_offsets_array("options.offsets", offsets));
        SW_TRY(check_first_axis(asked));
        expected.shape[expected.ndim++] = offsets->shape[0] - 1;
    } else if (asked->options.keys) {
        SW_TRY(check_keys(stream, asked, operands));
        expected.shape[expected.ndim++] = asked->result->shape[0];
    }
    SW_TRY(sw_check_reduced_axes(asked, &expected));
    return sw_check_results(stream, asked, &expected, &operands[RESULT]);
}

/* A sum or a count of no terms is 0, and their mean and variance are NaN. */
static sw_status fill_empty_results(const sw_stream *stream, const sw_call *call,
                                    const void *work) {
    (void)call;
    const sw_reduction *asked = work;
    const sw_array *mean = asked->options.value;
    if (mean) {
        const uint64_t nan = sw_format_nan(sw_format_of(mean->type));
        SW_TRY(sw_fill_checked(stream, mean, &nan));
    }
    const uint64_t bits = sw_op_has(asked->op, SW_OP_DIVIDES | SW_OP_DEVIATES)
                              ? sw_format_nan(sw_format_of(asked->result->type))
                              : 0;
    return sw_fill_checked(stream, asked->result, &bits);
}

/* The input, and any factor, have been checked. */
static sw_status submit(sw_stream *stream, const sw_reduction *asked, sw_operand *operands) {
    SW_TRY(check_arrays(stream, asked, operands));
    const bool is_whole = operands[RESULT].count == 1 && !asked->options.offsets;
    const char *name = sw_reduce_op_name(asked->op);
    sw_reduce_problem problem;
    sw_request request = {.operation = is_whole ? SW_OPERATION_REDUCE : SW_OPERATION_REDUCE_PARTS,
                          .needs = {.features = features_of(asked),
                                    .reductions = SW_KNOWN(asked->op),
                                    .variant = name},
                          .label = name,
                          .subject = asked->input,
                          .resources = &asked->options.resources,
                          .problems = &problem,
                          .work = asked};
    if (asked->factor) {
        request.operation = SW_OPERATION_DOT;
        request.needs.reductions = 0;
        request.label = "dot";
    }
    sw_by_key_problem keyed;
    /* The backend has to check keys even into no groups, and offsets even into an empty input. */
    if (asked->options.keys) {
        request.operation = SW_OPERATION_REDUCE_BY_KEY;
        request.problems = &keyed;
        request.problem_count = operands[RESULT].count > 0 || operands[INPUT].count > 0;
        request.can_fault = true;
        if (request.problem_count > 0) {
            sw_simplify_by_key(asked, &problem, &keyed);
        }
    } else if (operands[RESULT].count > 0 &&
               (operands[INPUT].count > 0 || asked->options.offsets)) {
        sw_simplify_reduction(asked, &problem);
        request.problem_count = 1;
        request.can_fault = problem.can_overflow || problem.offsets;
    } else if (operands[RESULT].count > 0) {
        request.queue = fill_empty_results;
    }
    return sw_submit(stream, operands, OPERAND_COUNT, &request);
}

sw_status sw_reduce(sw_stream *stream, sw_reduce_op op, const sw_array *result,
                    const sw_array *input, const sw_reduce_options *options) {
    sw_reduction asked = {.op = op, .result = result, .input = input};
    SW_TRY(sw_read_sized("options", options, &asked.options, sizeof asked.options));
    SW_TRY(check_options(&asked));
    sw_operand operands[OPERAND_COUNT] = {0};
    SW_TRY(sw_check_operand(stream, "input", input, SW_READ, &operands[INPUT]));
    return submit(stream, &asked, operands);
}

sw_status sw_dot(sw_stream *stream, const sw_array *result, const sw_array *a, const sw_array *b,
                 const sw_reduce_options *options) {
    sw_reduction asked = {.op = SW_SUM, .result = result, .input = a, .factor = b};
    SW_TRY(sw_read_sized("options", options, &asked.options, sizeof asked.options));
    if (asked.options.flags != 0 || asked.options.value || asked.options.keys) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.%s is set, and sw_dot takes none",
                       asked.options.value  ? "value"
                       : asked.options.keys ? "keys"
                                            : "flags");
    }
    SW_TRY(check_options(&asked));
    sw_operand operands[OPERAND_COUNT] = {0};
    SW_TRY(sw_check_operand(stream, "a", a, SW_READ, &operands[INPUT]));
    SW_TRY(sw_check_operand(stream, "b", b, SW_READ, &operands[FACTOR]));
    if (sw_type_kind_of(a->type) != SW_KIND_FLOAT) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "a has type %s, and must have a float type",
                       sw_type_name(a->type));
    }
    SW_TRY(sw_check_type("b", b, a->type));
    SW_TRY(sw_check_shape("b", b, a->ndim, a->shape));
    return submit(stream, &asked, operands);
}
