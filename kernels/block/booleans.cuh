/* Any byte but 0 is a true boolean, and counts as 1. A tile's bytes are taken a word at a time. */
#pragma once

#include "kernels/block/fragments.cuh"

template <int Elements>
SW_DEVICE uint32_t sw_count_true(const sw_fragment<1, Elements> &fragment) {
    uint32_t count = 0;
    fragment.each([&](uint32_t byte) { count += sw_lesser(byte, 1U); });
    return count;
}

template <int Vectors>
SW_DEVICE uint32_t sw_count_true(const sw_packed_fragment<1, Vectors> &fragment) {
    static_assert(sw_packed_fragment<1, Vectors>::elements < 256, "the count fits a byte");
    uint32_t counts = 0; /* Each byte holds a count. */
    SW_UNROLL
    for (const sw_vector &vector : fragment.vectors) {
        sw_each_element<4>(vector, [&](uint32_t word) {
            /* A byte's low seven bits carry into its top one unless they are all 0. */
            counts += (((word & 0x7f7f7f7fU) + 0x7f7f7f7fU) | word) >> 7 & 0x01010101U;
        });
    }
    return counts * 0x01010101U >> 24;
}
