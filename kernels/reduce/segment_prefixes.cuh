/* A wave sums its lanes' neighbouring segments as differences of prefix sums. Every lane then reads
 * as much as the others, however uneven the segments are. One estimate of all that the wave has
 * read bounds the error of each difference. */
#pragma once

#include "kernels/exact/estimate.cuh"
#include "kernels/reduce/parts.h"

template <class Terms>
class sw_segment_prefixes {
  public:
    /* This gives the bits of the lane's result, if they are certain. Its `length` elements, at most
     * 2^16, are `start` bytes into the input, and after those of every lower lane. The whole wave
     * must call it, with SW_PREFIX_BYTES of `memory` for each 32 lanes. */
    SW_DEVICE static bool settle(const sw_parts_args &args, void *memory, int64_t start,
                                 uint32_t length, uint64_t *bits) {
        auto *prefixes = static_cast<double *>(memory);
        sw_lanes unfinished = sw_wave_ballot(length > 0);
        const auto last_lane =
            static_cast<uint32_t>(63 - __clzll(static_cast<long long>(unfinished | 1)));
        const int64_t end = sw_shuffle(start + length * width, last_lane);
        sw_estimator<Terms> all;
        bool saw_minus_zero = false;
        double sum = 0;
        SW_NO_UNROLL
        for (uint32_t left = length; unfinished != 0; unfinished = sw_wave_ballot(left > 0)) {
            int64_t first = sw_shuffle(start, sw_first_lane(unfinished));
            first -= static_cast<int64_t>(reinterpret_cast<uintptr_t>(args.input + first) %
                                          SW_VECTOR_BYTES);
            const auto fragment = load(args, first + lane() * each * width, end);
            double values[each];
            SW_UNROLL
            for (uint32_t i = 0; i < each; i++) {
                values[i] = all.note(fragment.bits[i]);
                saw_minus_zero |= fragment.bits[i] == Terms::sign;
            }
            sw_wave_sync();
            store_prefixes(values, prefixes);
            sw_wave_sync();
            if (left > 0 && start - first < stretch * width) {
                const auto from = static_cast<uint32_t>(start - first) / width;
                const uint32_t count = sw_lesser(left, stretch - from);
                sum += prefixes[place_of(from + count)] - prefixes[place_of(from)];
                start += count * width;
                left -= count;
            }
        }
        all.template merge_lanes<SW_WAVE>();
        all.state.sum = sum;
        const bool knows_sign = !sw_wave_any(saw_minus_zero) || sum != 0;
        /* A prefix has been through under 24 additions, which the bound counts four times. */
        return length > 0 && knows_sign && std::isfinite(all.state.size) &&
               all.settle(args.recipe, length, 16 + length / stretch, bits);
    }

  private:
    static constexpr uint32_t width = Terms::width;
    static constexpr uint32_t each = SW_PREFIX_ELEMENTS;
    static constexpr uint32_t stretch = each * SW_WAVE;

    SW_DEVICE static uint32_t lane() {
        return threadIdx.x % SW_WAVE;
    }

    /* Neighbouring lanes write to neighbouring banks. */
    SW_DEVICE static uint32_t place_of(uint32_t position) {
        return position % each * (SW_WAVE + 1) + position / each;
    }

    /* Elements outside the input count as 0, and so do those of a lane that starts from `end` on.
     */
    SW_DEVICE static sw_fragment<width, each> load(const sw_parts_args &args, int64_t offset,
                                                   int64_t end) {
        const typename Terms::loader_t input = {args.input};
        const int64_t all_bytes = args.reduced.count * width;
        sw_fragment<width, each> fragment = {};
        if (offset >= 0 && offset < end && offset + each * width <= all_bytes) {
            if (offset + SW_PREFIX_AHEAD_BYTES < end) {
                sw_prefetch(args.input + offset + SW_PREFIX_AHEAD_BYTES);
            }
            uint32_t *next = fragment.bits;
            (input + offset)
                .template packed<each * width / SW_VECTOR_BYTES>(1)
                .each([&](uint32_t bits) { *next++ = bits; });
        } else if (offset < end) {
            SW_NO_UNROLL
            for (uint32_t i = 0; i < each; i++, offset += width) {
                sw_shift_out(fragment.bits,
                             offset >= 0 && offset < end ? (input + offset).element() : 0);
            }
        }
        return fragment;
    }

    SW_DEVICE static void store_prefixes(const double (&values)[each], double *prefixes) {
        double own = values[0];
        SW_UNROLL
        for (uint32_t i = 1; i < each; i++) {
            own += values[i];
        }
        double through = own;
        SW_UNROLL
        for (uint32_t distance = 1; distance < SW_WAVE; distance *= 2) {
            const double before = sw_shuffle(through, (lane() - distance) % SW_WAVE);
            through += lane() >= distance ? before : 0;
        }
        double prefix = through - own;
        SW_UNROLL
        for (uint32_t i = 0; i < each; i++) {
            prefixes[i * (SW_WAVE + 1) + lane()] = prefix;
            prefix += values[i];
        }
        if (lane() == SW_WAVE - 1) {
            prefixes[place_of(stretch)] = through;
        }
    }
};
