/* The multiply-add of arrays, element by element. */
#include "api/core/layout.h"
#include "api/ops/operation.h"

enum {
    OPERAND_COUNT = 4 /* The result comes first. */
};

static bool is_same_view(const sw_array *one, const sw_array *other) {
    for (int32_t axis = 0; axis < one->ndim; axis++) {
        if (one->shape[axis] > 1 && one->strides[axis] != other->strides[axis]) {
            return false;
        }
    }
    return one->data == other->data;
}

static sw_status check_arrays(const sw_stream *stream, const sw_array *const *arrays,
                              sw_operand *operands) {
    static const char *const names[OPERAND_COUNT] = {"result", "a", "x", "y"};
    const sw_array *result = arrays[0];
    SW_TRY(sw_check_operand(stream, "result", result, SW_WRITE, &operands[0]));
    if (result->type != SW_F32 && result->type != SW_F64) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "result has type %s, and must have type f32 or f64",
                       sw_type_name(result->type));
    }
    for (int i = 1; i < OPERAND_COUNT; i++) {
        SW_TRY(sw_check_operand(stream, names[i], arrays[i], SW_READ, &operands[i]));
        SW_TRY(sw_check_type(names[i], arrays[i], result->type));
        SW_TRY(sw_check_shape(names[i], arrays[i], result->ndim, result->shape));
        if (is_same_view(arrays[i], result)) {
            operands[i].begin = operands[i].end = 0;
        }
    }
    return SW_OK;
}

static void simplify(const sw_array *const *arrays, sw_fma_problem *problem) {
    const sw_array *result = arrays[0];
    *problem = (sw_fma_problem){.size = sizeof *problem,
                                .type = result->type,
                                .result = result->data,
                                .a = arrays[1]->data,
                                .x = arrays[2]->data,
                                .y = arrays[3]->data};
    sw_layout *first = &problem->layouts[0];
    sw_layout *second = &problem->layouts[1];
    const sw_shared_axes axes = {
        &first->ndim,
        first->shape,
        OPERAND_COUNT,
        {first->strides[0], first->strides[1], second->strides[0], second->strides[1]}};
    first->count = first->shape[0] = 1;
    for (int32_t axis = 0; axis < result->ndim; axis++) {
        if (result->shape[axis] > 1) {
            for (int i = 0; i < OPERAND_COUNT; i++) {
                axes.strides[i][first->ndim] =
                    arrays[i]->strides[axis] * (int64_t)sw_type_bytes(result->type);
            }
            first->count *= first->shape[first->ndim++] = result->shape[axis];
        }
    }
    sw_sort_axes(&axes, 0);
    sw_merge_axes(&axes);
    second->count = first->count;
    second->ndim = first->ndim;
    for (int64_t axis = 0; axis < first->ndim; axis++) {
        second->shape[axis] = first->shape[axis];
    }
}

sw_status sw_fma(sw_stream *stream, const sw_array *result, const sw_array *a, const sw_array *x,
                 const sw_array *y) {
    const sw_array *const arrays[OPERAND_COUNT] = {result, a, x, y};
    sw_operand operands[OPERAND_COUNT] = {0};
    SW_TRY(check_arrays(stream, arrays, operands));
    sw_fma_problem problem;
    if (operands[0].count > 0) {
        simplify(arrays, &problem);
    }
    const sw_request request = {.operation = SW_OPERATION_FMA,
                                .label = "fma",
                                .subject = result,
                                .resources = &(sw_resources){0},
                                .problems = &problem,
                                .problem_count = operands[0].count > 0};
    return sw_submit(stream, operands, OPERAND_COUNT, &request);
}
