/* This plans the survey and the clearing of planes. planes.h has the scheme. */
#include "kernels/exact/planes.h"

#include "kernels/runtime/strided.h"
#include "vendor.h"

#include <stdlib.h>

enum {
    WIDEST_DIGIT = 56, /* It leaves sw_plane_reader the bits to round an integer of 64. */
    CLEARED_AT_ONCE = 4
};

sw_planes sw_plan_planes(sw_type type, sw_window window, uint64_t count) {
    /* No call could ever finish the 2^61 terms that would leave no room. */
    const uint32_t digit_bits =
        (uint32_t)sw_min(62 - sw_min(sw_ceil_log2(count), 61), WIDEST_DIGIT);
    sw_planes planes = {.digit_bits = digit_bits,
                        .digit_reciprocal = (uint32_t)sw_divide_up(1 << 20, digit_bits),
                        .unit = window.unit,
                        .terms = sw_addends_of(type, window)};
    int range = sw_top_exponent(type) - sw_unit_exponent(type);
    planes.precision = planes.terms.format.fraction_bits + 1;
    if (!planes.terms.type.is_float) {
        range = planes.precision = sw_traits_of_type(type).value_bits;
        planes.known = (sw_extent_of_terms){(uint32_t)range, SW_DEEPEST, 0};
    }
    planes.most = (uint32_t)sw_divide_up((uint64_t)range, digit_bits) + 1;
    return planes;
}

sw_planes sw_single_plane(void) {
    return (sw_planes){.most = 1};
}

sw_surveyed sw_surveyed_at(const void *data) {
    return (sw_surveyed){data, {.count = 1}};
}

void sw_add_surveyed_axes(sw_surveyed *array, int64_t ndim, const int64_t *shape,
                          const int64_t *strides) {
    sw_layout *layout = &array->layout;
    for (int64_t axis = 0; axis < ndim; axis++) {
        if (shape[axis] == 1 || strides[axis] == 0) {
            continue;
        }
        array->data += strides[axis] < 0 ? (shape[axis] - 1) * strides[axis] : 0;
        layout->count *= shape[axis];
        int64_t place = layout->ndim++;
        for (; place > 0 && layout->strides[0][place - 1] < llabs(strides[axis]); place--) {
            layout->shape[place] = layout->shape[place - 1];
            layout->strides[0][place] = layout->strides[0][place - 1];
        }
        layout->shape[place] = shape[axis];
        layout->strides[0][place] = llabs(strides[axis]);
    }
}

static sw_survey_array array_of(const sw_surveyed *given, uint64_t width) {
    const sw_layout *layout = &given->layout;
    sw_survey_array array = {.data = given->data, .is_contiguous = true};
    uint64_t inner_bytes = width;
    for (int64_t axis = layout->ndim - 1; axis >= 0; axis--) {
        array.is_contiguous &= (uint64_t)layout->strides[0][axis] == inner_bytes;
        inner_bytes *= (uint64_t)layout->shape[axis];
    }
    const uint64_t tile = SW_SURVEY_THREADS * SW_SURVEY_VECTORS * SW_VECTOR_BYTES / width;
    array.sweep = sw_plan_sweep((uintptr_t)given->data, width, array.is_contiguous ? tile : 0, 0,
                                given->data ? (uint64_t)layout->count : 0);
    if (!array.is_contiguous) {
        array.layout = sw_divide_layout(layout);
    }
    return array;
}

sw_status sw_clear_planes(const sw_call *call, const sw_planes *planes) {
    const sw_launch launch = sw_plan_strided(call, planes->sums, CLEARED_AT_ONCE);
    return sw_gpu_check(sw_launch_clear_planes(&launch, planes), "the clearing kernel", call->why);
}

sw_status sw_start_planes(const sw_call *call, sw_planes *planes, const sw_surveyed *terms,
                          const sw_surveyed *old_values) {
    if (!planes->terms.type.is_float) {
        return sw_clear_planes(call, planes);
    }
    const uint64_t width = planes->terms.type.width;
    const uint64_t words = (uint64_t)planes->sums * planes->most;
    /* Clearing a few planes in vain is quicker than another launch. */
    const bool clears = words * sizeof(int64_t) <= KNOB("MOST_CLEARED", SW_SURVEY_MOST_CLEARED);
    sw_survey_args args = {.cleared_words = clears ? words : 0, .arrays = {array_of(terms, width)}};
    if (old_values) {
        args.arrays[1] = array_of(old_values, width);
    }
    const uint64_t count = sw_max(args.arrays[0].sweep.end, sw_max(args.cleared_words, 1));
    sw_launch launch = sw_plan_launch(call, count, 0, SW_SURVEY_THREADS, 1);
    launch.blocks = planes->survey_count = (uint32_t)sw_min(launch.blocks, SW_MOST_SURVEYS);
    launch.shared_bytes = SW_SURVEY_THREADS / 32 * sizeof(uint32_t); /* No wave is narrower. */
    args.planes = *planes;
    SW_GPU_TRY(sw_launch_survey(&launch, &args), "the surveying kernel", call->why);
    return clears ? SW_OK : sw_clear_planes(call, planes);
}
