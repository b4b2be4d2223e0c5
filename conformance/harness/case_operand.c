#include "conformance/harness/case_operand.h"

int64_t conf_count(const conf_shape *shape) {
    uint64_t count = 1; /* unsigned, because it may wrap on its way to a zero */
    for (int axis = 0; axis < shape->ndim; axis++) {
        count *= (uint64_t)shape->lengths[axis];
    }
    return (int64_t)count;
}

conf_shape conf_joined(conf_shape first, conf_shape second) {
    for (int axis = 0; axis < second.ndim; axis++) {
        first.lengths[first.ndim++] = second.lengths[axis];
    }
    return first;
}

conf_operand conf_array(sw_type type, conf_shape shape, conf_layout layout) {
    conf_operand operand = {.type = type, .shape = shape, .layout = layout};
    int64_t stride = layout == LAYOUT_STEPPED ? 3 : 1;
    for (int step = 0; step < shape.ndim; step++) {
        const int axis = layout == LAYOUT_TRANSPOSED ? step : shape.ndim - 1 - step;
        if (layout == LAYOUT_BROADCAST || (layout == LAYOUT_SAME_ROWS && axis == 0) ||
            (layout == LAYOUT_SAME_COLUMNS && step == 0)) {
            continue;
        }
        const bool backward = layout == LAYOUT_REVERSED || (layout == LAYOUT_FLIPPED && axis == 0);
        operand.strides[axis] = backward ? -stride : stride;
        if (layout != LAYOUT_SLIDING) {
            stride = stride * shape.lengths[axis] + (layout == LAYOUT_PADDED && step == 0 ? 3 : 0);
        }
    }
    return operand;
}

void conf_add_pitch(conf_operand *operand, int64_t pitch) {
    operand->pitch = pitch;
    operand->strides[0] += operand->strides[0] < 0 ? -pitch : pitch;
}

conf_storage conf_storage_of(const conf_operand *operand) {
    if (operand->type == 0 || conf_count(&operand->shape) == 0) {
        return (conf_storage){0, 0};
    }
    conf_storage storage = {1, 0};
    for (int axis = 0; axis < operand->shape.ndim; axis++) {
        const int64_t reach = operand->strides[axis] * (operand->shape.lengths[axis] - 1);
        storage.count += conf_max(reach, -reach);
        storage.origin += conf_max(-reach, 0);
    }
    return storage;
}

conf_shape conf_kept_shape(const conf_shape *shape, uint32_t axes) {
    conf_shape kept = SCALAR;
    for (int axis = 0; axis < shape->ndim; axis++) {
        if (!conf_reduces_axis(axes, axis)) {
            kept.lengths[kept.ndim++] = shape->lengths[axis];
        }
    }
    return kept;
}
