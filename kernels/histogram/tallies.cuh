/* These lead from slots to a histogram's outputs. */
#pragma once

#include "kernels/block/atomics.cuh"
#include "kernels/histogram/histogram.h"

SW_DEVICE bool sw_has_bad_edges(const sw_tallies &tallies) {
    return tallies.bad_edges && *tallies.bad_edges != 0;
}

/* It is null for a slot outside the bins, if the caller does not want those. */
SW_DEVICE char *sw_tally_at(const sw_tallies &tallies, uint64_t row, uint64_t slot) {
    if (slot >= tallies.bins) {
        char *outside = static_cast<char *>(tallies.outside.data);
        return outside ? outside + sw_offset_along(&tallies.kept, tallies.outside.kept, row) +
                             static_cast<int64_t>(slot - tallies.bins) * tallies.outside_stride
                       : nullptr;
    }
    int64_t offset = sw_offset_along(&tallies.kept, tallies.counts.kept, row);
    SW_NO_UNROLL
    for (int32_t variable = tallies.variable_count - 1; variable > 0; variable--) {
        const uint64_t outer = slot / tallies.bins_along[variable];
        offset += static_cast<int64_t>(slot - outer * tallies.bins_along[variable]) *
                  tallies.bin_strides[variable];
        slot = outer;
    }
    return static_cast<char *>(tallies.counts.data) + offset +
           static_cast<int64_t>(slot) * tallies.bin_strides[0];
}

SW_DEVICE void sw_add_to_tally(const sw_tallies &tallies, uint64_t row, uint64_t slot,
                               uint32_t count) {
    if (char *tally = sw_tally_at(tallies, row, slot)) {
        atomicAdd(reinterpret_cast<sw_atomic64 *>(tally), count);
    }
}

struct sw_row_and_slot {
    uint64_t row;
    uint64_t slot;
};

/* This splits a slot that is numbered over all the rows. */
SW_DEVICE sw_row_and_slot sw_split_slot(const sw_tallies &tallies, uint64_t number) {
    const uint64_t row = tallies.kept.count > 1 ? number / sw_slots_of(&tallies) : 0;
    return {row, number - row * sw_slots_of(&tallies)};
}

/* This adds the block's counters, from `first_slot` of a row on, to the outputs, and clears
 * them. */
SW_DEVICE void sw_flush_counters(const sw_tallies &tallies, uint64_t row, uint64_t first_slot,
                                 uint32_t *counters, uint32_t count) {
    SW_NO_UNROLL
    for (uint32_t i = threadIdx.x; i < count; i += blockDim.x) {
        if (counters[i] != 0) {
            sw_add_to_tally(tallies, row, first_slot + i, counters[i]);
            counters[i] = 0;
        }
    }
}
