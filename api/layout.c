#include "layout.h"

#include <stdbool.h>

sw_axes sw_axes_of(const sw_array *array, int32_t first) {
    return (sw_axes){array->strides + first, (int64_t)sw_type_bytes(array->type)};
}

static bool continues(const sw_layout *layout, int64_t outer, int64_t inner) {
    for (int operand = 0; operand < 2; operand++) {
        int64_t step = 0;
        if (__builtin_mul_overflow(layout->strides[operand][inner], layout->shape[inner], &step) ||
            step != layout->strides[operand][outer]) {
            return false;
        }
    }
    return true;
}

static void merge_axes(sw_layout *layout) {
    int64_t last = 0;
    for (int64_t axis = 1; axis < layout->ndim; axis++) {
        if (continues(layout, last, axis)) {
            layout->shape[last] *= layout->shape[axis];
        } else {
            layout->shape[++last] = layout->shape[axis];
        }
        layout->strides[0][last] = layout->strides[0][axis];
        layout->strides[1][last] = layout->strides[1][axis];
    }
    layout->ndim = last + 1;
}

sw_layout sw_layout_make(int32_t ndim, const int64_t *shape, sw_axes first, sw_axes second) {
    /* What stays if every axis is dropped: one contiguous element. */
    sw_layout layout = {.count = 1, .shape = {1}, .strides = {{first.width}, {second.width}}};
    for (int32_t axis = 0; axis < ndim; axis++) {
        if (shape[axis] != 1) {
            layout.shape[layout.ndim] = shape[axis];
            layout.strides[0][layout.ndim] = first.strides ? first.strides[axis] * first.width : 0;
            layout.strides[1][layout.ndim] =
                second.strides ? second.strides[axis] * second.width : 0;
            layout.count *= shape[axis];
            layout.ndim++;
        }
    }
    merge_axes(&layout);
    return layout;
}

static void swap_with_previous(int64_t *values, int64_t axis) {
    const int64_t kept = values[axis];
    values[axis] = values[axis - 1];
    values[axis - 1] = kept;
}

/* Broadcast axes go outermost, which keeps the innermost axis as dense as it can be. */
static uint64_t rank(int64_t stride) {
    return stride == 0 ? UINT64_MAX : (uint64_t)stride;
}

void sw_layout_reorder(sw_layout *layout, int leader, char *pointers[2]) {
    const int64_t *leading = layout->strides[leader];
    for (int64_t axis = 0; axis < layout->ndim; axis++) {
        if (leading[axis] < 0) {
            for (int operand = 0; operand < 2; operand++) {
                int64_t *stride = &layout->strides[operand][axis];
                pointers[operand] += (layout->shape[axis] - 1) * *stride;
                *stride = -*stride;
            }
        }
        for (int64_t at = axis; at > 0 && rank(leading[at]) > rank(leading[at - 1]); at--) {
            swap_with_previous(layout->shape, at);
            swap_with_previous(layout->strides[0], at);
            swap_with_previous(layout->strides[1], at);
        }
    }
    merge_axes(layout);
}

sw_layout sw_layout_of(const sw_array *array) {
    return sw_layout_make(array->ndim, array->shape, sw_axes_of(array, 0), (sw_axes){0});
}

sw_layout sw_layout_in_memory_order(const sw_array *array, char **start) {
    sw_layout layout = sw_layout_of(array);
    char *pointers[2] = {array->data, array->data};
    sw_layout_reorder(&layout, 0, pointers);
    *start = pointers[0];
    return layout;
}
