/* sw_reduce, and the names and result types of its operations. */
#include "api/memory/fill.h"
#include "api/ops/operation.h"
#include "api/ops/reduce_checks.h"
#include "arithmetic/format.h"

#include <inttypes.h>

enum {
    RESULT,
    VALUE,
    INPUT,
    OFFSETS,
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
    if (sw_finds_position(op)) {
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

static sw_status check_segmented_axis(const sw_reduction *asked) {
    if (asked->input->ndim == 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "input: ndim is 0, and segments need at least 1 axis");
    }
    if (asked->options.axes > 1) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "options.axes is 0x%" PRIx32 ", and options.offsets only cut axis 0",
                       asked->options.axes);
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
    SW_TRY(sw_check_operand(stream, "input", asked->input, SW_READ, &operands[INPUT]));
    sw_array expected;
    expected.type = asked->input->type;
    expected.ndim = 0;
    SW_TRY(sw_reduce_type(asked->op, asked->input->type, &expected.type));
    if (offsets) {
        SW_TRY(sw_check_operand(stream, "options.offsets", offsets, SW_READ, &operands[OFFSETS]));
        SW_TRY(sw_check_offsets_array("options.offsets", offsets));
        SW_TRY(check_segmented_axis(asked));
        expected.shape[expected.ndim++] = offsets->shape[0] - 1;
    }
    SW_TRY(sw_check_reduced_axes(asked, &expected));
    return sw_check_results(stream, asked, &expected, &operands[RESULT]);
}

/* A sum of no terms is 0, and their mean is NaN. */
static sw_status fill_empty_results(const sw_stream *stream, const sw_call *call,
                                    const void *work) {
    (void)call;
    const sw_reduction *asked = work;
    const uint64_t bits =
        sw_op_has(asked->op, SW_OP_DIVIDES) ? sw_format_nan(sw_format_of(asked->result->type)) : 0;
    return sw_fill_checked(stream, asked->result, &bits);
}

sw_status sw_reduce(sw_stream *stream, sw_reduce_op op, const sw_array *result,
                    const sw_array *input, const sw_reduce_options *options) {
    sw_reduction asked = {.op = op, .result = result, .input = input};
    SW_TRY(sw_read_sized("options", options, &asked.options, sizeof asked.options));
    SW_TRY(sw_check_flags("options.flags", asked.options.flags, SW_SKIP_NAN));
    SW_TRY(sw_check_offsets_base(asked.options.offsets, asked.options.offsets_base));
    sw_operand operands[OPERAND_COUNT] = {0};
    SW_TRY(check_arrays(stream, &asked, operands));

    const bool is_whole = operands[RESULT].count == 1 && !asked.options.offsets;
    const char *name = sw_reduce_op_name(op);
    sw_reduce_problem problem;
    sw_request request = {
        .operation = is_whole ? SW_OPERATION_REDUCE : SW_OPERATION_REDUCE_PARTS,
        .needs = {.features = features_of(&asked), .reductions = SW_KNOWN(op), .variant = name},
        .label = name,
        .subject = input,
        .resources = &asked.options.resources,
        .problems = &problem,
        .work = &asked};
    /* The backend has to check offsets, even into an empty input. */
    if (operands[RESULT].count > 0 && (operands[INPUT].count > 0 || asked.options.offsets)) {
        sw_simplify_reduction(&asked, &problem);
        request.problem_count = 1;
        request.can_fault = problem.can_overflow || problem.offsets;
    } else if (operands[RESULT].count > 0) {
        request.queue = fill_empty_results;
    }
    return sw_submit(stream, operands, OPERAND_COUNT, &request);
}
