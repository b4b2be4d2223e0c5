/* This plans the survey and the clearing of planes. planes.h has the scheme. */
#include "kernels/exact/planes.h"

#include "vendor.h"

#include <stdlib.h>

enum {
    WIDEST_DIGIT = 56 /* It leaves sw_plane_reader the bits to round an integer of 64. */
};

sw_planes sw_plan_planes(sw_type type, uint64_t count) {
    /* No call could ever finish the 2^61 terms that would leave no room. */
    const uint32_t digit_bits =
        (uint32_t)sw_min(62 - sw_min(sw_ceil_log2(count), 61), WIDEST_DIGIT);
    sw_planes planes = {.digit_bits = digit_bits,
                        .digit_reciprocal = (uint32_t)sw_divide_up(1 << 20, digit_bits),
                        .type = sw_real_type_of(type)};
    int range = sw_top_exponent(type) - sw_unit_exponent(type);
    if (!planes.type.is_float) {
        range = sw_traits_of_type(type).value_bits;
        planes.known = (sw_extent_of_terms){(uint32_t)range, SW_DEEPEST, 0};
    }
    planes.most = (uint32_t)sw_divide_up((uint64_t)range, digit_bits) + 1;
    return planes;
}

sw_planes sw_single_plane(void) {
    return (sw_planes){.most = 1};
}

static uint64_t busy_words(const sw_planes *planes, uint64_t sums) {
    return sums * (planes->type.width == 8 ? 2 : 1);
}

uint64_t sw_sums_at_once(const sw_planes *planes, uint64_t sums, uint64_t points) {
    const uint64_t ranges =
        sw_divide_up(busy_words(planes, sums), SW_PLANES_CACHED_BYTES / sizeof(int64_t));
    const bool pays = ranges > 1 && ranges <= SW_PLANES_MOST_READINGS && points / 4 >= sums;
    return pays ? sw_divide_up(sums, ranges) : sums;
}

/* The lowest two planes of most data get few of its terms. */
uint32_t sw_planes_beyond_cache(const sw_planes *planes, uint64_t points) {
    const uint32_t cached = SW_PLANES_CACHED_BYTES / sizeof(int64_t) / planes->sums;
    return points / 4 >= planes->sums ? cached + 3 : UINT32_MAX;
}

/* The cache is large only if that lets it hold every word that is much used. */
sw_launch sw_plan_writers(const sw_call *call, sw_planes *planes, uint64_t points,
                          uint64_t *turns) {
    sw_launch launch =
        sw_plan_launch(call, points, 0, SW_PLANES_THREADS, SW_PLANES_BLOCKS_PER_UNIT);
    const uint64_t share = sw_divide_up(points, launch.blocks);
    *turns = launch.blocks * sw_divide_up(share, SW_PLANES_LONGEST_TURN);
    const uint64_t room = sw_limits_of(call->device)->shared_bytes / SW_CACHED_WORD_BYTES;
    const uint32_t wanted = sw_ceil_log2(busy_words(planes, planes->sums));
    planes->cache_bits = wanted <= sw_floor_log2(sw_min(room, share / 4))
                             ? (uint32_t)sw_max(wanted, SW_PLANES_CACHE_BITS)
                             : SW_PLANES_CACHE_BITS;
    launch.shared_bytes = (uint32_t)SW_CACHED_WORD_BYTES << planes->cache_bits;
    return launch;
}

sw_launch sw_plan_readers(const sw_call *call, const sw_planes *planes) {
    return sw_plan_launch(call, planes->sums, 0, SW_STRIDED_THREADS, SW_PLANES_READERS_PER_UNIT);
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
    sw_survey_array array = {.data = given->data,
                             .count = given->data ? (uint64_t)layout->count : 0,
                             .is_contiguous = true};
    uint64_t inner_bytes = width;
    for (int64_t axis = layout->ndim - 1; axis >= 0; axis--) {
        array.is_contiguous &= (uint64_t)layout->strides[0][axis] == inner_bytes;
        inner_bytes *= (uint64_t)layout->shape[axis];
    }
    if (!array.is_contiguous) {
        array.layout = sw_divide_layout(layout);
    }
    return array;
}

sw_status sw_clear_planes(const sw_call *call, const sw_planes *planes) {
    const sw_launch launch = sw_plan_readers(call, planes);
    return sw_gpu_check(sw_launch_clear_planes(&launch, planes), "the clearing kernel", call->why);
}

sw_status sw_start_planes(const sw_call *call, sw_planes *planes, const sw_surveyed *terms,
                          const sw_surveyed *old_values) {
    if (!planes->type.is_float) {
        return sw_clear_planes(call, planes);
    }
    const uint64_t width = planes->type.width;
    const uint32_t words = planes->sums * planes->most;
    /* Clearing a few planes in vain is quicker than another launch. */
    const bool clears = words * sizeof(int64_t) <= SW_SURVEY_MOST_CLEARED;
    sw_survey_args args = {.cleared_words = clears ? words : 0,
                           .has_old_values = old_values != NULL,
                           .format = sw_format_of(planes->type.type),
                           .arrays = {array_of(terms, width)}};
    if (old_values) {
        args.arrays[1] = array_of(old_values, width);
    }
    const uint64_t vectors =
        sw_max(args.arrays[0].count * width, args.cleared_words * sizeof(int64_t)) /
        SW_VECTOR_BYTES;
    const uint64_t old_vectors = args.arrays[1].count * width / SW_VECTOR_BYTES;
    sw_launch launch = sw_plan_launch(call, vectors + old_vectors + 1, 0, SW_SURVEY_THREADS,
                                      SW_SURVEY_BLOCKS_PER_UNIT);
    launch.blocks = planes->survey_count =
        (uint32_t)sw_max(sw_min(launch.blocks, SW_MOST_SURVEYS), 2);
    const uint64_t old_share =
        args.arrays[1].count /
        sw_divide_up(args.arrays[0].count + args.arrays[1].count + 1, launch.blocks);
    args.arrays[1].blocks = old_values ? (uint32_t)sw_min(old_share + 1, launch.blocks - 1) : 0;
    args.arrays[0].blocks = launch.blocks - args.arrays[1].blocks;
    launch.shared_bytes = SW_SURVEY_THREADS / 32 * sizeof(uint32_t); /* No wave is narrower. */
    args.planes = *planes;
    SW_GPU_TRY(sw_launch_survey(&launch, &args), "the surveying kernel", call->why);
    return clears ? SW_OK : sw_clear_planes(call, planes);
}
