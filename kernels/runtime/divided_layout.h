/* A GPU takes about a hundred instructions to divide, so the host works out a multiplier for each
 * length of a layout. The method is Granlund and Montgomery's. */
#pragma once

#include "arithmetic/anywhere.h"

typedef struct sw_divisor {
    uint64_t value;
    uint64_t multiplier; /* It is 0 for a value of 1. */
    uint32_t shift;
} sw_divisor;

/* `value` is from 1 to 2^63. */
static inline sw_divisor sw_divisor_of(uint64_t value) {
    sw_divisor divisor = {value, 0, 0};
    if (value > 1) {
        divisor.shift = sw_ceil_log2(value) - 1;
        divisor.multiplier = (uint64_t)(((unsigned __int128)1 << (64 + divisor.shift)) / value) + 1;
    }
    return divisor;
}

/* This divides `number`, which is below 2^63, and returns the remainder. */
SW_ANYWHERE uint64_t sw_take_remainder(uint64_t *number, const sw_divisor *divisor) {
    const uint64_t whole = *number;
    if (divisor->value > 1) {
        *number =
            (uint64_t)((unsigned __int128)whole * divisor->multiplier >> 64) >> divisor->shift;
    }
    return whole - *number * divisor->value;
}

typedef struct sw_divided_axis {
    sw_divisor length;
    sw_offsets strides;
} sw_divided_axis;

/* Unlike those of an sw_layout, its axes start with the innermost. */
typedef struct sw_divided_layout {
    uint64_t count;
    int32_t ndim;
    sw_divided_axis axes[SW_MAX_DIMS];
} sw_divided_layout;

static inline sw_divided_layout sw_divide_layout(const sw_layout *layout) {
    sw_divided_layout divided;
    divided.count = (uint64_t)layout->count;
    divided.ndim = (int32_t)layout->ndim;
    for (int32_t axis = 0; axis < divided.ndim; axis++) {
        const int32_t given = divided.ndim - 1 - axis;
        const sw_divided_axis made = {sw_divisor_of((uint64_t)layout->shape[given]),
                                      {layout->strides[0][given], layout->strides[1][given]}};
        divided.axes[axis] = made;
    }
    return divided;
}

/* `position` counts along the axes from `axis` on, of which there is at least one. */
SW_ANYWHERE sw_offsets sw_offsets_from(const sw_divided_layout *layout, int32_t axis,
                                       uint64_t position) {
    sw_offsets offsets = {0, 0};
    const sw_divided_axis *last = &layout->axes[axis];
    SW_NO_UNROLL
    for (; axis + 1 < layout->ndim; axis++, last++) {
        const int64_t along = (int64_t)sw_take_remainder(&position, &last->length);
        offsets.first += along * last->strides.first;
        offsets.second += along * last->strides.second;
    }
    offsets.first += (int64_t)position * last->strides.first;
    offsets.second += (int64_t)position * last->strides.second;
    return offsets;
}
