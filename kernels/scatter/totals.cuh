/* A total is what a thread keeps in registers while it combines a run of elements. Each kind has:
 *
 * - add(combiner, bits) and merge(combiner, other), in any order. A new one is empty.
 * - fetched(fetch): that of another lane, through a wave operation on words.
 * - settle(combiner, &bits): the result, if that is certain.
 * - give(combiner, sum): adds it to a sum in global memory, if it is exact.
 *
 * Where those two return false, the caller adds the elements again, exactly. */
#pragma once

#include "kernels/exact/estimate.cuh"
#include "kernels/scatter/combine.cuh"
#include "kernels/scatter/scatter_sorted.h"

/* This is for anything but adding floats. */
struct sw_word_total {
    static constexpr int width = 0; /* The combiner has the width. */
    uint64_t word = 0;

    SW_DEVICE void add(const sw_combiner &combiner, uint64_t bits) {
        word = sw_merge_words(combiner, word, sw_word_of(combiner, bits));
    }

    SW_DEVICE void merge(const sw_combiner &combiner, const sw_word_total &other) {
        word = sw_merge_words(combiner, word, other.word);
    }

    template <class Fetch>
    SW_DEVICE sw_word_total fetched(Fetch fetch) const {
        return {sw_from_lane(word, fetch)};
    }

    SW_DEVICE bool settle(const sw_combiner &combiner, uint64_t *bits) const {
        *bits = sw_bits_of_word(combiner, word);
        return true;
    }

    SW_DEVICE bool give(const sw_combiner &combiner, sw_strided_sum sum) const {
        sw_merge_in_global(combiner, sum.words, word);
        return true;
    }
};

/* This is for adding the floats narrower than f64. See estimate.cuh. */
template <class Terms>
struct sw_narrow_total {
    static constexpr int width = Terms::width;
    /* A range may double when its cuts move, and then come the lanes' merges and the old value. */
    static constexpr uint32_t depth = 2 * SW_SORTED_MOST_STEPS + 16;
    sw_estimator<Terms> estimate;

    SW_DEVICE void add(const sw_combiner &, uint64_t bits) {
        estimate.add(sw_fragment<width, 1>{{static_cast<uint32_t>(bits)}}, false);
    }

    SW_DEVICE void merge(const sw_combiner &, const sw_narrow_total &other) {
        estimate.merge(other.estimate.state);
    }

    template <class Fetch>
    SW_DEVICE sw_narrow_total fetched(Fetch fetch) const {
        return {{estimate.fetched(fetch)}};
    }

    SW_DEVICE bool settle(const sw_combiner &, uint64_t *bits) const {
        const double sum = estimate.state.sum;
        *bits = rounded(sum);
        if (is_exact()) {
            return true;
        }
        const double error = estimate.error_bound(false, depth);
        return std::isfinite(error) && rounded(sum - error) == rounded(sum + error);
    }

    SW_DEVICE bool give(const sw_combiner &combiner, sw_strided_sum sum) const {
        if (is_exact()) {
            sum.add_in_global(sw_term_of_total(combiner, estimate.state.sum));
        }
        return is_exact();
    }

  private:
    /* These terms cannot overflow an f64, so a NaN or an infinity is the answer. */
    SW_DEVICE bool is_exact() const {
        return estimate.is_exact(false) || !std::isfinite(estimate.state.sum);
    }

    SW_DEVICE static uint32_t rounded(double value) {
        if constexpr (Terms::type == SW_F32) {
            return std::isnan(value) ? static_cast<uint32_t>(sw_format_nan(sw_format_of(SW_F32)))
                                     : sw_bit_cast<uint32_t>(static_cast<float>(value));
        } else {
            return sw_round_f64(value, sw_format_of(Terms::type));
        }
    }
};

/* `low` adds up what the additions to `high` round away. Its own errors' sizes go to `lost`, so the
 * exact sum is within about that of high + low. A NaN, an infinity or an overflow makes it a NaN.
 */
struct sw_cascade {
    double high = -0.0;
    double low = 0;
    double lost = 0;

    SW_DEVICE void add(double term) {
        add_low(sw_add_with_error(&high, term));
    }

    SW_DEVICE void add_low(double term) {
        lost += std::fabs(sw_add_with_error(&low, term));
    }
};

/* This is for adding f64. */
struct sw_wide_total : sw_cascade {
    static constexpr int width = 8;

    SW_DEVICE void add(const sw_combiner &, uint64_t bits) {
        sw_cascade::add(sw_bit_cast<double>(bits));
    }

    SW_DEVICE void merge(const sw_combiner &, const sw_wide_total &other) {
        sw_cascade::add(other.high);
        add_low(other.low);
        lost += other.lost;
    }

    template <class Fetch>
    SW_DEVICE sw_wide_total fetched(Fetch fetch) const {
        return {{sw_from_lane(high, fetch), sw_from_lane(low, fetch), sw_from_lane(lost, fetch)}};
    }

    /* The hardware rounds the sum of two correctly. The margin covers the roundings in `lost` and
     * in the ends of low's interval. */
    SW_DEVICE bool settle(const sw_combiner &, uint64_t *bits) const {
        *bits = sw_bit_cast<uint64_t>(low == 0 ? high : high + low);
        const double margin = 4 * lost + std::fabs(low) * 0x1p-50;
        return lost == 0 ||
               (std::isfinite(margin) && high + (low - margin) == high + (low + margin));
    }

    SW_DEVICE bool give(const sw_combiner &combiner, sw_strided_sum sum) const {
        if (lost == 0) {
            sum.add_in_global(sw_term_of_total(combiner, high));
        }
        if (lost == 0 && low != 0) {
            sum.add_in_global(sw_term_of_total(combiner, low));
        }
        return lost == 0;
    }
};
