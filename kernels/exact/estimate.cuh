/* This is a short cut for sums of the floats narrower than f64. It adds them in f64, in any order,
 * and proves afterwards that the rounded result is the exact sum's.
 *
 * Either no addition can have rounded, or the whole interval in which the exact sum must lie gives
 * one result. Where neither holds, the caller sums the elements again, exactly. */
#pragma once

#include "arithmetic/interval.h"
#include "kernels/block/wave.cuh"
#include "kernels/exact/sum_sizes.h"

#include <cmath>

template <class Terms>
class sw_estimator {
  public:
    /* IEEE addition already treats NaNs, infinities and the sign of zero as the contract does. */
    sw_estimate state = {-0.0, 0, ~0U};

    template <class Fragment>
    SW_DEVICE void add(const Fragment &fragment, bool squares) {
        if (squares) {
            fragment.each([&](uint32_t bits) {
                const double value = note(bits);
                state.sum = std::fma(value, value, state.sum);
            });
        } else {
            fragment.each([&](uint32_t bits) { state.sum += note(bits); });
        }
    }

    SW_DEVICE void merge(sw_estimate other) {
        state = {state.sum + other.sum, state.size + other.size,
                 sw_lesser(state.smallest, other.smallest)};
    }

    /* This gives the estimate of another lane, through a wave operation on words. */
    template <class Fetch>
    SW_DEVICE sw_estimate fetched(Fetch fetch) const {
        return {sw_from_lane(state.sum, fetch), sw_from_lane(state.size, fetch),
                fetch(state.smallest)};
    }

    /* This merges within each run of that many lanes. The whole wave must call it. */
    template <uint32_t Lanes>
    SW_DEVICE void merge_lanes() {
        SW_UNROLL
        for (uint32_t mask = Lanes / 2; mask > 0; mask /= 2) {
            merge(fetched([&](uint32_t word) { return sw_wave_exchange(word, mask); }));
        }
    }

    /* This gives the result's bits, if they are certain. There are `terms` elements, at least one,
     * and none went through more than `depth` inexact additions, which is at most 2^16. */
    SW_DEVICE bool settle(const sw_recipe &recipe, uint32_t terms, uint32_t depth,
                          uint64_t *bits) const {
        /* These terms cannot overflow an f64, so a NaN or an infinity is the answer. */
        if (!std::isfinite(state.sum)) {
            *bits = sw_round_f64(state.sum, recipe.result_format);
            return true;
        }
        if (recipe.rounds == SW_ROUNDS_SUM && recipe.result_type == SW_F32) {
            *bits = sw_narrowed(SW_F32, state.sum);
            if (is_exact(false)) {
                return true;
            }
        }
        const sw_interval sum = {state.sum, 0,
                                 is_exact(recipe.squares) ? 0 : error_bound(recipe.squares, depth)};
        return sw_settle(sum, &recipe, terms, bits);
    }

    /* Every partial sum is a multiple of the smallest element's last bit, and below twice `size`
     * (or the squares of both), so within this range of exponents it fits 53 bits. */
    SW_DEVICE bool is_exact(bool squares) const {
        const auto top = static_cast<int>(sw_bit_cast<uint32_t>(state.size) >> 23);
        const auto bottom = static_cast<int>(state.smallest >> 24);
        return top < 0xff && top - bottom <= (squares ? 24 : 51) - Terms::fraction_bits;
    }

    /* Each level of additions errs by at most 2^-53 of the terms' total size. Four times that also
     * covers the roundings in `size` itself, and in the interval's ends. */
    SW_DEVICE double error_bound(bool squares, uint32_t depth) const {
        return (squares ? state.sum : state.size) * (depth * 0x1p-51);
    }

    /* This counts an element in the bounds, and returns its value. */
    SW_DEVICE double note(uint32_t bits) {
        const float value = sw_as_f32(Terms::type, bits);
        state.size += std::fabs(value);
        state.smallest = sw_lesser(state.smallest, sw_bit_cast<uint32_t>(value) * 2 - 1);
        return value;
    }
};
