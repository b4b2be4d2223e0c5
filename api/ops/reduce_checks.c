#include "api/ops/reduce_checks.h"

#include <inttypes.h>

/* Here an sw_array may stand for its shape alone. */
static sw_array without_ones(const sw_array *array) {
    sw_array squeezed;
    squeezed.ndim = 0;
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] != 1) {
            squeezed.shape[squeezed.ndim++] = array->shape[axis];
        }
    }
    return squeezed;
}

/* A message blames options.axes only if the input has several axes to choose from. */
static sw_status blame_axes(const sw_reduction *asked, sw_status status) {
    return asked->input->ndim > 1 && !sw_splits_rows(asked)
               ? sw_explain_axes(status, "options.axes", asked->options.axes)
               : status;
}

sw_status sw_check_reduced_axes(const sw_reduction *asked, sw_array *kept) {
    const sw_array *input = asked->input;
    SW_TRY(sw_check_axes("options.axes", asked->options.axes, sw_input_name(asked), input->ndim));
    for (int32_t axis = 0; axis < input->ndim; axis++) {
        if (!sw_reduces_axis(asked, axis)) {
            kept->shape[kept->ndim++] = input->shape[axis];
        } else if (input->shape[axis] == 0 && sw_finds_extreme(asked->op) &&
                   !sw_splits_rows(asked)) {
            return SW_FAIL(SW_ERROR_ARGUMENT,
                           "input is empty along axis %" PRId32 ", and %s needs at least 1 element",
                           axis, sw_reduce_op_name(asked->op));
        }
    }
    return SW_OK;
}

sw_status sw_check_offsets_base(const sw_array *offsets, int64_t base) {
    if (base != 0 && (base != 1 || !offsets)) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.offsets_base is %" PRId64 ", and must be %s",
                       base, offsets ? "0 or 1" : "0 without options.offsets");
    }
    return SW_OK;
}

sw_status sw_check_ddof(sw_reduce_op op, int64_t ddof) {
    if (ddof < 0 || (ddof > 0 && !sw_op_has(op, SW_OP_DEVIATES))) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.ddof is %" PRId64 ", and must be %s", ddof,
                       sw_op_has(op, SW_OP_DEVIATES) ? "at least 0" : "0 except for var and std");
    }
    return SW_OK;
}

sw_status sw_check_offsets_vector(const char *name, const sw_array *offsets) {
    const sw_type type = offsets->type;
    if (!sw_is_integer(type) || sw_type_bytes(type) < 4) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s has type %s, and must have type i32, u32, i64 or u64",
                       name, sw_type_name(type));
    }
    if (offsets->ndim != 1) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s has %" PRId32 " axes, and must have 1", name,
                       offsets->ndim);
    }
    return SW_OK;
}

sw_status sw_check_offsets_array(const char *name, const sw_array *offsets) {
    SW_TRY(sw_check_offsets_vector(name, offsets));
    if (offsets->shape[0] == 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "%s is empty, and needs 1 element more than there are segments", name);
    }
    return SW_OK;
}

static sw_status check_output(const sw_stream *stream, const sw_reduction *asked, const char *name,
                              const sw_array *array, const sw_array *kept, sw_operand *operand) {
    SW_TRY(sw_check_operand(stream, name, array, SW_WRITE, operand));
    const sw_array given = without_ones(array);
    const sw_array wanted = without_ones(kept);
    bool same = given.ndim == wanted.ndim;
    for (int32_t axis = 0; same && axis < given.ndim; axis++) {
        same = given.shape[axis] == wanted.shape[axis];
    }
    return same ? SW_OK : blame_axes(asked, sw_check_shape(name, array, kept->ndim, kept->shape));
}

static sw_status check_second_result(const sw_stream *stream, const sw_reduction *asked,
                                     const sw_array *kept, sw_operand *operand) {
    const sw_array *value = asked->options.value;
    if (!value && !sw_finds_both_extremes(asked->op)) {
        return SW_OK;
    }
    const bool is_mean = sw_op_has(asked->op, SW_OP_DEVIATES);
    if (!is_mean && !sw_finds_both_extremes(asked->op) && !sw_finds_position(asked->op)) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "options.value is for argmin, argmax, minmax, var and std, and op is %s",
                       sw_reduce_op_name(asked->op));
    }
    SW_TRY(sw_require(value, "options.value"));
    SW_TRY(check_output(stream, asked, "options.value", value, kept, operand));
    return is_mean ? sw_check_sum_type("options.value", value, asked->result->type)
                   : sw_check_type("options.value", value, asked->input->type);
}

sw_status sw_check_results(const sw_stream *stream, const sw_reduction *asked,
                           const sw_array *expected, sw_operand operands[2]) {
    SW_TRY(check_output(stream, asked, "result", asked->result, expected, &operands[0]));
    SW_TRY((sw_finds_extreme(asked->op) ? sw_check_type : sw_check_sum_type)(
        "result", asked->result, expected->type));
    return check_second_result(stream, asked, expected, &operands[1]);
}
