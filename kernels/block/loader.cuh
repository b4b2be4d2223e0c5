/* The reductions read their elements through a loader, so that another loader can give them others,
 * such as products. One of two arrays would have to align both: the kernels take alignment,
 * prefetches and the reload of an extreme from the one input's address. */
#pragma once

#include "kernels/block/fragments.cuh"
#include "kernels/block/grid_loops.cuh"

/* A loader is a cursor. Its offsets and steps count the bytes of an input of `width`. */
template <int Width>
struct sw_plain_loader {
    static constexpr int width = Width;
    using element_t = sw_bits_t<Width>;
    const char *address;

    template <class Offset>
    SW_DEVICE sw_plain_loader operator+(Offset offset) const {
        return {address + offset};
    }

    SW_DEVICE element_t element() const {
        return static_cast<element_t>(sw_load_bits(address, Width));
    }

    template <int Elements>
    SW_DEVICE sw_fragment<Width, Elements> spaced(int64_t step, uint32_t count,
                                                  element_t padding) const {
        return sw_load_spaced<Width, Elements>(address, step, count, padding);
    }

    /* For these three, the cursor is aligned to a vector, and a distance counts vectors. */
    template <class Offset>
    SW_DEVICE sw_plain_loader after_vectors(Offset distance) const {
        return {reinterpret_cast<const char *>(reinterpret_cast<const sw_vector *>(address) +
                                               distance)};
    }

    template <int Vectors>
    SW_DEVICE sw_packed_fragment<Width, Vectors> packed(int distance = 0) const {
        sw_packed_fragment<Width, Vectors> fragment;
        SW_UNROLL
        for (int i = 0; i < Vectors; i++) {
            fragment.vectors[i] =
                sw_load_once(reinterpret_cast<const sw_vector *>(address) + i * distance);
        }
        return fragment;
    }

    /* Only the first `count` vectors come from memory. */
    template <int Vectors>
    SW_DEVICE sw_packed_fragment<Width, Vectors> some_packed(uint32_t distance, uint32_t count,
                                                             element_t padding) const {
        const uint64_t repeated = padding * (UINT64_MAX / (UINT64_MAX >> (64 - 8 * Width)));
        const struct { uint64_t low, high; } halves = {repeated, repeated};
        sw_packed_fragment<Width, Vectors> fragment;
        SW_UNROLL
        for (uint32_t i = 0; i < Vectors; i++) {
            fragment.vectors[i] = sw_bit_cast<sw_vector>(halves);
            if (i < count) {
                fragment.vectors[i] = after_vectors(i * distance).template packed<1>().vectors[0];
            }
        }
        return fragment;
    }
};

/* This reads a sweep of contiguous elements. A thread meets its work in ascending order:
 * - one(element, position) gets an element outside the tiles.
 * - tile(fragment, first) gets the thread's fragment of the tile that starts at position `first`.
 *   If it returns false, the elements go to `one` instead, each with `first` as its position. */
template <int Threads, int Vectors, class Loader, class One, class Tile>
SW_DEVICE void sw_read_sweep(Loader input, const sw_sweep &sweep, One one, Tile tile) {
    constexpr int width = Loader::width;
    constexpr uint32_t in_tile = Threads * Vectors * SW_VECTOR_BYTES / width;
    const auto read_one = [&](uint64_t position) {
        one((input + position * width).element(), position);
    };
    sw_each_position(sweep.begin, sweep.body, read_one);
    sw_each_tile(sweep.body, sweep.tail, in_tile, [&](uint64_t first) {
        const Loader mine = (input + first * width).after_vectors(threadIdx.x);
        if (!tile(mine.template packed<Vectors>(Threads), first)) {
            /* Reading it again keeps this rare loop rolled, which it could not be over registers.
             */
            SW_NO_UNROLL
            for (int i = 0; i < Vectors; i++) {
                mine.after_vectors(i * Threads).template packed<1>().each([&](auto element) {
                    one(element, first);
                });
            }
        }
    });
    sw_each_position(sweep.tail, sweep.end, read_one);
}
