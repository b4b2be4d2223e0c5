/* This adds fragments to the estimate of a dot or a variance, and makes the terms of their exact
 * sums. The integers of one width share a class, and take their sign from the recipe. */
#pragma once

#include "arithmetic/moment_estimates.h"
#include "kernels/block/dispatch.cuh"
#include "kernels/block/fragments.cuh"
#include "kernels/exact/sum_bank.cuh"

template <class Row, bool IsDot>
class sw_moment_terms {
  public:
    static constexpr int width = Row::width;
    static constexpr bool is_dot = IsDot;
    static constexpr bool is_float = Row::exponent_bits > 0;
    static constexpr int batch = width == 8 ? 8 : 16;
    using bits_t = sw_bits_t<width>;
    using fragment_t = sw_fragment<width, batch>;
    static constexpr bits_t minus_zero = bits_t{1} << (8 * width - 1);

    /* A product of narrow floats is exact in an f64, and a fused multiply-add gives what a wider
     * one loses. */
    SW_DEVICE static void add_products(const sw_moment_recipe &recipe, const fragment_t &elements,
                                       const fragment_t &factors, sw_moments *total) {
        sw_moments part = sw_no_moments();
        sw_running &sum = part.products;
        const auto each_pair = [&](auto visit) {
            SW_UNROLL
            for (int i = 0; i < batch; i++) {
                visit(sw_float_as_f64(Row::type, elements.bits[i]),
                      sw_float_as_f64(Row::type, factors.bits[i]));
            }
        };
        part.finest = finest_of(elements, 0) + finest_of(factors, 0);
        const bool may_overflow = width == 8 && top_of(elements, 0) + top_of(factors, 0) > safe_top;
        if (width == 8 || recipe.is_precise) {
            each_pair([&](double one, double other) {
                const double product = one * other;
                double error = sw_add_with_error(&sum.high, product);
                if constexpr (width == 8) {
                    error += fma(one, other, -product);
                    sum.risk += fabs(error);
                }
                sum.low += error;
                sum.risk += fabs(sum.low);
            });
        } else {
            each_pair([&](double one, double other) {
                sum.high = fma(one, other, sum.high);
                sum.risk += fabs(sum.high);
            });
        }
        part.infinities = sw_infinities_in(sum.high, may_overflow);
        sum.risk += width == 8 && part.finest < lowest_exponent ? SW_UNDERFLOW_RISK : 0;
        sw_merge_moments(total, &part, true);
    }

    /* A NaN that is skipped becomes the pivot, which deviates by nothing. */
    SW_DEVICE static void add_deviations(const sw_moment_recipe &recipe, fragment_t elements,
                                         bits_t pivot, sw_moments *total) {
        if (is_float && recipe.result.skip_nan) {
            uint32_t skipped = 0;
            SW_UNROLL
            for (bits_t &bits : elements.bits) {
                const bool is_nan = (bits & (minus_zero - 1)) > infinity;
                skipped += is_nan;
                bits = is_nan ? pivot : bits;
            }
            total->skipped += skipped;
        }
        if (recipe.counts) {
            return;
        }
        sw_moments part = sw_no_moments();
        part.finest = 0;
        if constexpr (is_float) {
            part.finest = finest_of(elements, pivot);
        }
        const bool may_overflow = is_float && width == 8 && top_of(elements, pivot) > safe_top;
        if (width == 8 || (!has_exact_fragments && recipe.is_precise)) {
            add_precisely(recipe, elements, pivot, &part);
        } else {
            add_plainly(recipe, elements, pivot, &part);
        }
        part.infinities = is_float ? sw_infinities_in(part.sum.high, may_overflow) : 0;
        part.products.risk +=
            width == 8 && 2 * part.finest < lowest_exponent ? SW_UNDERFLOW_RISK : 0;
        sw_merge_moments(total, &part, false);
    }

    SW_DEVICE static bits_t choose_pivot(const sw_moment_recipe &recipe, bits_t first,
                                         bits_t second, bits_t third) {
        const sw_real_type type = type_of(recipe);
        return static_cast<bits_t>(sw_choose_pivot(&type, first, second, third));
    }

    SW_DEVICE static sw_halves halves_of(const sw_moment_recipe &recipe, bits_t bits) {
        const sw_real_type type = type_of(recipe);
        return sw_halves_of(&type, bits);
    }

    SW_DEVICE static sw_term term_of(const sw_moment_recipe &recipe, bits_t bits) {
        const sw_addends addends = {type_of(recipe), sw_format_of(Row::type), 0};
        return sw_term_of(&addends, addends.type.is_bool ? bits != 0 : bits);
    }

    SW_DEVICE static void add_term(const sw_moment_recipe &recipe, sw_term term,
                                   sw_bank_sink &sum) {
        if (is_float && recipe.result.skip_nan && sw_is_nan_term(term)) {
            sum.note_nan();
            return;
        }
        sum.note(term.flags);
        if constexpr (width == 8 && !is_float) {
            sum.add(sw_signed_value({term.magnitude >> 32, 0, term.flags}), 32);
            term.magnitude &= UINT32_MAX;
        }
        sum.add(sw_signed_value(term), term.shift);
    }

  private:
    static constexpr int lowest_exponent = -1074;
    /* A fragment of terms below 2^this cannot overflow, so its sum shows which infinities it has.
     */
    static constexpr int safe_top = 1018;
    static constexpr bits_t infinity = minus_zero - (minus_zero >> Row::exponent_bits);
    static constexpr bool has_exact_fragments = !is_float && width <= 2;

    SW_DEVICE static sw_real_type type_of(const sw_moment_recipe &recipe) {
        return {Row::type, width, is_float ? 0 : recipe.addends.type.sign_bit, is_float,
                width == 1 && recipe.addends.type.is_bool};
    }

    /* All these floats, and one more, are multiples of 2 to the power that this gives. Zeros that
     * end every fraction count, as whole numbers have them. */
    SW_DEVICE static int32_t finest_of(const fragment_t &fragment, bits_t another) {
        constexpr int fraction_bits = 8 * width - 1 - Row::exponent_bits;
        constexpr int bias = (1 << Row::exponent_bits) / 2 - 1;
        uint32_t smallest =
            ~0U; /* It is a magnitude less one, so zeros wrap and are passed over. */
        bits_t any_bits = bits_t{1} << fraction_bits;
        const auto note = [&](bits_t bits) {
            const auto top = static_cast<uint32_t>(uint64_t{bits} << (64 - 8 * width) >> 32);
            const bool has_lower_bits = width == 8 && static_cast<uint32_t>(bits) != 0;
            smallest = sw_lesser(smallest, top * 2 + has_lower_bits - 1);
            any_bits |= bits;
        };
        note(another);
        fragment.each(note);
        const auto zeros = static_cast<int32_t>(__popcll(bits_t{~any_bits & (any_bits - 1)}));
        return static_cast<int32_t>(smallest >> (32 - Row::exponent_bits)) - bias - fraction_bits +
               zeros;
    }

    /* The finite ones among these f64, and one more, are below 2 to the power that this gives. */
    SW_DEVICE static int32_t top_of(const fragment_t &fragment, bits_t another) {
        uint32_t largest = 0; /* Its exponent field is one more, so that of an infinity wraps. */
        const auto note = [&](uint64_t bits) {
            largest = sw_greater(largest, static_cast<uint32_t>(bits >> 32) * 2 + (1U << 21));
        };
        note(another);
        fragment.each(note);
        return static_cast<int32_t>(largest >> 21) - 1023;
    }

    /* A deviation may be rounded, and so is each partial sum. None of those is above the sum of the
     * sizes. */
    SW_DEVICE static void add_plainly(const sw_moment_recipe &recipe, const fragment_t &elements,
                                      bits_t pivot, sw_moments *part) {
        const double centre = halves_of(recipe, pivot).high;
        double size = 0;
        elements.each([&](bits_t bits) {
            const double deviation = halves_of(recipe, bits).high - centre;
            part->sum.high += deviation;
            part->products.high = fma(deviation, deviation, part->products.high);
            size += fabs(deviation);
        });
        part->sum.risk = has_exact_fragments ? 0 : size * (batch + 1);
        part->products.risk = has_exact_fragments ? 0 : part->products.high * (batch + 3);
    }

    /* Only the low parts are rounded, at most three times for an element. Each is below batch + 3
     * last bits of the sum of the sizes, and the square of a deviation's error is below one. */
    SW_DEVICE static void add_precisely(const sw_moment_recipe &recipe, const fragment_t &elements,
                                        bits_t pivot, sw_moments *part) {
        constexpr double risk_of_size = (3 * batch * (batch + 3) + 1) * 0x1p-53;
        const sw_halves centre = halves_of(recipe, pivot);
        double size = 0;
        elements.each([&](bits_t bits) {
            const sw_halves element = halves_of(recipe, bits);
            double deviation = element.high;
            double error = 0;
            if constexpr (is_float) {
                error = sw_add_with_error(&deviation, -centre.high);
            } else {
                deviation -= centre.high;
                error = width == 8 ? sw_add_with_error(&deviation, element.low - centre.low) : 0;
            }
            const double square = deviation * deviation;
            const double square_error =
                fma(2 * deviation, error, fma(deviation, deviation, -square));
            part->sum.low += sw_add_with_error(&part->sum.high, deviation) + error;
            part->products.low += sw_add_with_error(&part->products.high, square) + square_error;
            size += fabs(deviation);
        });
        part->sum.risk = size * risk_of_size;
        part->products.risk = part->products.high * risk_of_size;
    }
};
