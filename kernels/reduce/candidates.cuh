/* This is the search for the largest key, and among equal keys for the lowest position. That is a
 * total order, so it does not matter in which order the candidates meet. */
#pragma once

#include "kernels/block/keys.cuh"
#include "kernels/block/wave.cuh"
#include "kernels/reduce/reduce.h"

struct sw_candidate {
    uint64_t key;
    uint64_t position;
};

/* It is -1 if every element is a skipped NaN. */
SW_DEVICE int64_t sw_position_of(sw_candidate winner, const sw_ordering &ordering) {
    return ordering.is_float && winner.key == 0 ? -1 : static_cast<int64_t>(winner.position);
}

SW_DEVICE bool sw_beats(sw_candidate one, sw_candidate other) {
    return one.key != other.key ? one.key > other.key : one.position < other.position;
}

SW_DEVICE sw_candidate sw_better(sw_candidate one, sw_candidate other) {
    return sw_beats(one, other) ? one : other;
}

/* This gives the best of the lanes whose numbers differ only in the bits from `first` up to below
 * `end`, both powers of two. The whole wave must call it. */
SW_DEVICE sw_candidate sw_best_of_lanes(sw_candidate mine, uint32_t first, uint32_t end) {
    SW_NO_UNROLL
    for (uint32_t lane_mask = first; lane_mask < end; lane_mask *= 2) {
        mine = sw_better(
            mine, {sw_shuffle_xor(mine.key, lane_mask), sw_shuffle_xor(mine.position, lane_mask)});
    }
    return mine;
}
