/* A compensated sum adds floats, or their squares, in two f64, and keeps what it takes to bound its
 * own error. It serves any length and any spread of exponents. Where its interval settles nothing,
 * the caller sums the elements again, exactly. */
#pragma once

#include "arithmetic/interval.h"
#include "kernels/block/wave.cuh"
#include "kernels/exact/sum_terms.cuh"

#include <cmath>

/* An addition errs by at most 2^-53 of its result, and not at all while that result is below 2^53
 * of the last bit that any term has. So `risk` adds up the sizes of the results whose errors were
 * not kept, and both bounds the error and shows when there is none. */
struct sw_compensated {
    double high = -0.0;
    double low = 0;
    double risk = 0;
    int32_t finest = INT16_MAX; /* Every term is a multiple of 2^finest. */
    uint32_t infinities = 0;    /* They are SW_SAW_*, and a NaN counts as both. */
    uint64_t skipped = 0;

    template <bool HasLow = true>
    SW_DEVICE void merge(const sw_compensated &other) {
        double error = sw_add_with_error(&high, other.high);
        if constexpr (HasLow) {
            error += other.low;
            risk += std::fabs(error);
        }
        low += error;
        risk += other.risk + std::fabs(low);
        finest = sw_lesser(finest, other.finest);
        infinities |= other.infinities;
        skipped += other.skipped;
    }

    /* This gives another lane's sum, through a wave operation on words. */
    template <class Fetch>
    SW_DEVICE sw_compensated fetched(const sw_recipe &recipe, Fetch fetch) const {
        const auto both =
            static_cast<int32_t>(fetch(static_cast<uint32_t>(finest) << 4 | infinities));
        return {
            sw_from_lane(high, fetch),         sw_from_lane(low, fetch),
            sw_from_lane(risk, fetch),         both >> 4,
            static_cast<uint32_t>(both & 0xf), recipe.skip_nan ? sw_from_lane(skipped, fetch) : 0};
    }

    /* This gives the bits of the result for that many elements, if they are certain. */
    SW_DEVICE bool settle(const sw_recipe &recipe, uint64_t elements, uint64_t *bits) const {
        if (infinities != 0 || elements == skipped) {
            *bits = sw_float_result({{0, 0, 0, false}, infinities, 0, infinities != 0}, &recipe);
            return true;
        }
        const auto field = static_cast<int32_t>(sw_bit_cast<uint64_t>(risk) >> 52);
        const bool is_exact = risk == 0 || (field < 0x7ff && field - 1022 <= finest + 53);
        const sw_interval sum = {high, low, is_exact ? 0 : std::fma(risk, 0x1p-53, 0x1p-1074)};
        return sw_settle(sum, &recipe, elements - skipped, bits);
    }
};

static_assert(sizeof(sw_compensated) == SW_COMPENSATED_BYTES);

/* This adds fragments of one float type. Their elements lie at the top of their registers. */
template <class Terms>
class sw_compensating {
  public:
    using bits_t = typename Terms::bits_t;
    static constexpr bits_t sign = ~(~bits_t{0} >> 1);

    template <class Fragment>
    SW_DEVICE static sw_compensated sum_of(const sw_recipe &recipe, Fragment fragment) {
        uint32_t skipped = 0;
        if (recipe.skip_nan) {
            SW_UNROLL
            for (bits_t &bits : fragment.bits) {
                skipped += is_nan(bits);
                bits = is_nan(bits) ? sign : bits;
            }
        }
        sw_compensated sum = recipe.squares ? add_up<true>(fragment) : add_up<false>(fragment);
        sum.skipped = skipped;
        return sum;
    }

    /* This tells whether round_quickly may succeed. */
    SW_DEVICE static bool is_quick(const sw_recipe &recipe) {
        return recipe.result_type == Terms::type && recipe.rounds != SW_ROUNDS_SQUARES &&
               (!is_wide || recipe.rounds == SW_ROUNDS_SUM);
    }

    /* This gives the result of up to eight elements in the usual case, in few instructions.
     * `reciprocal` is that of their count. */
    template <class Fragment>
    SW_DEVICE static bool round_quickly(const sw_recipe &recipe, const Fragment &fragment,
                                        double count, double reciprocal, uint64_t *bits) {
        if (!is_wide && recipe.squares) {
            const sw_compensated sum = add_up<true, false>(fragment);
            const double root = sw_root(sum.high, sw_reciprocal_root(sum.high));
            *bits = sw_narrowed(Terms::type, root * (1 - 0x1p-48));
            return sum.infinities == 0 && *bits == sw_narrowed(Terms::type, root * (1 + 0x1p-48));
        }
        const sw_compensated sum = add_up<false, false>(fragment);
        double total = sum.low == 0 ? sum.high : sum.high + sum.low;
        if (!is_wide && recipe.rounds == SW_ROUNDS_QUOTIENT) {
            total = sw_quotient(total, count, reciprocal);
        }
        *bits = sw_narrowed(Terms::type, total);
        return sum.risk == 0 && sum.infinities == 0 && (!is_wide || std::isfinite(total));
    }

    /* This sums the elements again, one at a time and keeping every error. It settles what a few
     * terms that lie far apart leave in doubt, unless they are squared or any is not finite. */
    template <class Fragment>
    SW_DEVICE static sw_compensated with_every_error(const sw_recipe &recipe, Fragment fragment) {
        sw_triple sum = {-0.0, 0, 0, 0};
        SW_NO_UNROLL
        for (int i = 0; i < Fragment::elements; i++) {
            const bits_t bits = sw_shift_out(fragment.bits) >> unused_bits;
            sw_add_to_triple(&sum, sw_float_as_f64(Terms::type, bits));
        }
        sw_fold_triple(&sum);
        /* The margin in sw_round_interval covers the further last bit of rounding to odd. */
        const double folded = recipe.rounds == SW_ROUNDS_SUM ? 0 : std::fabs(sum.low);
        return {sum.high, sum.middle, (sum.lost + folded) * 0x1p53, INT16_MIN};
    }

  private:
    static constexpr bool is_wide = Terms::width == 8;
    static constexpr int bias = Terms::infinite_field / 2;
    static constexpr int unused_bits = 8 * (int{sizeof(bits_t)} - Terms::width);
    static constexpr int field_bit = unused_bits + Terms::fraction_bits;
    static constexpr int exponent_bits = 8 * int{sizeof(bits_t)} - 1 - field_bit;
    static constexpr bits_t infinity = bits_t{Terms::infinite_field} << field_bit;

    SW_DEVICE static bool is_nan(bits_t bits) {
        using real_t = std::conditional_t<is_wide, double, float>;
        return exponent_bits >= 8 ? std::isnan(sw_bit_cast<real_t>(bits)) : bits * 2 > infinity * 2;
    }

    /* Past the largest f64, it gives an infinity. */
    SW_DEVICE static uint64_t bits_of_power(int exponent) {
        return uint64_t{static_cast<uint32_t>(sw_lesser(sw_greater(exponent + 1023, 1), 0x7ff))}
               << 52;
    }

    template <bool Squares, bool TellsInfinities = true, class Fragment>
    SW_DEVICE static sw_compensated add_up(const Fragment &fragment) {
        constexpr int count_bits = sw_log2<Fragment::elements>;
        constexpr int power = Squares ? 2 : 1;
        sw_survey<exponent_bits> seen;
        uint32_t any_bits = 0;
        fragment.each([&](bits_t bits) {
            const auto lower = static_cast<uint32_t>(bits);
            seen.note(static_cast<uint32_t>(bits >> (is_wide ? 32 : 0)), is_wide && lower != 0);
            any_bits |= lower;
        });
        /* Few squares add up exactly unless their elements end in zeros, as whole numbers do. */
        const auto zeros = static_cast<int>(sw_count_lanes(~any_bits & (any_bits - 1)));
        const int spare = Squares ? sw_lesser(zeros - unused_bits, Terms::fraction_bits) : 0;

        sw_compensated sum;
        /* Any sum of a few f16 is exact, so it is quicker not to look for their smallest. */
        const int bottom = exponent_bits < 8 && !Squares ? 0 : seen.bottom();
        sum.finest = power * (bottom - bias - Terms::fraction_bits + spare);
        /* Every partial sum is below 2^reach. */
        int reach = power * (seen.top() + 1 - bias) + count_bits;
        if constexpr (is_wide) {
            const int level = Squares ? sw_greater(reach + 2, -960) : reach + 2;
            add_from_level<Squares>(fragment, level, &sum);
            sum.high =
                !Squares && seen.sign_flag() == SW_SAW_NEGATIVE ? -std::fabs(sum.high) : sum.high;
            reach = level - 52 + count_bits;
        } else {
            add_images<Squares>(fragment, &sum);
        }
        sum.risk = sw_bit_cast<double>(
            reach <= sum.finest + 53 ? 0 : bits_of_power(reach + count_bits + is_wide));
        if (seen.top() == Terms::infinite_field) {
            sum.infinities = TellsInfinities ? infinities_in<Squares>(fragment, seen.largest) : ~0U;
        }
        return sum;
    }

    template <bool Squares, class Fragment>
    SW_DEVICE static void add_images(const Fragment &fragment, sw_compensated *sum) {
        constexpr bool converts = exponent_bits == 8 && (Squares || SW_HAS_FAST_F64);
        const auto scale = converts ? 1 : sw_bit_cast<double>(uint64_t{2 * 1023 - bias} << 52);
        fragment.each([&](bits_t bits) {
            const double image = converts ? sw_bit_cast<float>(bits) : Terms::image_of_top(bits);
            sum->high =
                Squares ? std::fma(image * scale, image * scale, sum->high) : sum->high + image;
        });
        sum->high *= Squares ? 1 : scale;
    }

    /* `upper` starts at 1.5 x 2^level and stays in that binade, so what each addition to it rounds
     * away is easily had, and is at most 2^(level - 53). A level that is too high gives a NaN. One
     * of -960 or more keeps the risk above any square that underflows. */
    template <bool Squares, class Fragment>
    SW_DEVICE static void add_from_level(const Fragment &fragment, int level, sw_compensated *sum) {
        const auto start = sw_bit_cast<double>(bits_of_power(level) | uint64_t{1} << 51);
        double upper = start;
        fragment.each([&](bits_t bits) {
            const auto value = sw_bit_cast<double>(bits);
            const double next = Squares ? std::fma(value, value, upper) : upper + value;
            sum->low += Squares ? std::fma(value, value, upper - next) : value + (upper - next);
            upper = next;
        });
        sum->high = upper - start;
    }

    template <bool Squares, class Fragment>
    SW_DEVICE static uint32_t infinities_in(const Fragment &fragment, uint32_t largest) {
        const bool has_nan = largest << exponent_bits != 0;
        bool positive = has_nan || Squares;
        bool negative = has_nan;
        if constexpr (!Squares) {
            fragment.each([&](bits_t bits) {
                positive |= bits == infinity;
                negative |= bits == (sign | infinity);
            });
        }
        return (positive ? uint32_t{SW_SAW_POSITIVE_INFINITY} : 0) |
               (negative ? uint32_t{SW_SAW_NEGATIVE_INFINITY} : 0);
    }
};
