/* Dots, variances and counts are moments: each comes from a sum of products, and a variance from a
 * plain sum too. This has what they share, and their exact form. moment_estimates.h has the quick
 * one. */
#pragma once

#include "arithmetic/sums.h"

enum {
    SW_COUNT_LIMBS = 2,         /* A variance multiplies its sum of squares by the count. */
    SW_MOMENT_MOST_LIMBS = 138, /* The square of a stored sum of f64 may need so many. */
    SW_PIECE_BITS = 53          /* A product is added in pieces of so many bits. */
};

/* An older library's problem ends before `factor`. */
static inline bool sw_has_moments(const sw_reduce_problem *problem) {
    return sw_is_moment(problem->op) ||
           (problem->size > offsetof(sw_reduce_problem, factor) && problem->factor);
}

typedef struct sw_moment_recipe {
    sw_recipe result; /* Its window is that of the products. */
    sw_recipe mean;   /* Its window is that of the plain sum. */
    sw_addends addends;
    uint64_t ddof;
    bool counts;
    bool has_mean;
    bool is_precise; /* One f64 has too few bits to estimate these results. */
} sw_moment_recipe;

static inline sw_moment_recipe sw_moment_recipe_of(const sw_reduce_problem *problem) {
    const sw_type type = problem->type;
    const sw_type mean_type = problem->mean ? problem->mean_type : problem->value_type;
    const bool counts = sw_op_has(problem->op, SW_OP_COUNTS);
    const uint32_t flags = counts ? SW_SKIP_NAN : problem->flags;
    const sw_window plain = sw_window_for_terms(type, type);
    sw_moment_recipe recipe = {sw_recipe_of(problem->op, type, problem->value_type, flags),
                               sw_recipe_of(SW_MEAN, type, mean_type, flags),
                               sw_addends_of(type, plain),
                               (uint64_t)problem->ddof,
                               counts,
                               problem->mean != NULL,
                               problem->value_type == SW_F64 || mean_type == SW_F64};
    recipe.result.window = sw_window_of(type, true);
    recipe.result.window.limbs += problem->factor ? 0 : SW_COUNT_LIMBS;
    recipe.mean.window = plain;
    return recipe;
}

/* ---- Adding --------------------------------------------------------------------------------- */

/* It is magnitude * 2^shift units of the products' window. The flags are those of an sw_term. */
typedef struct sw_product {
    unsigned __int128 magnitude;
    int shift;
    uint32_t flags;
} sw_product;

SW_ANYWHERE sw_product sw_product_of(sw_term one, sw_term other) {
    const uint32_t finite = SW_SAW_POSITIVE | SW_SAW_NEGATIVE;
    const uint32_t below_zero = SW_SAW_NEGATIVE | SW_SAW_NEGATIVE_INFINITY;
    const bool negative = ((one.flags & below_zero) != 0) != ((other.flags & below_zero) != 0);
    sw_product product = {(unsigned __int128)one.magnitude * other.magnitude,
                          one.shift + other.shift,
                          negative ? (uint32_t)SW_SAW_NEGATIVE : (uint32_t)SW_SAW_POSITIVE};
    const uint32_t both = one.flags | other.flags;
    if (both & ~finite) {
        const bool has_zero = (both & finite) != 0 && (one.magnitude | other.magnitude) == 0;
        product.flags =
            sw_special_term(has_zero || sw_is_nan_term(one) || sw_is_nan_term(other), negative)
                .flags;
    }
    return product;
}

/* This removes the lowest piece, which was at the product's shift, and returns it with its sign. */
SW_ANYWHERE int64_t sw_take_piece(sw_product *product) {
    const int64_t piece = (int64_t)product->magnitude & ((INT64_C(1) << SW_PIECE_BITS) - 1);
    product->magnitude >>= SW_PIECE_BITS;
    product->shift += SW_PIECE_BITS;
    return product->flags == SW_SAW_NEGATIVE ? -piece : piece;
}

/* ---- Finishing a variance ------------------------------------------------------------------- */

/* This turns the limbs of the squares into the digits of count * squares - sum^2, which is never
 * negative. `sum` holds the digits of a magnitude. */
SW_ANYWHERE void sw_form_numerator(int64_t *squares, const int64_t *sum, int stride, uint64_t count,
                                   const sw_moment_recipe *recipe) {
    const int limbs = recipe->result.window.limbs;
    int64_t carry = 0;
    unsigned __int128 multiple = 0;
    SW_NO_UNROLL
    for (int limb = 0; limb < limbs; limb++, multiple >>= SW_DIGIT_BITS) {
        multiple += (unsigned __int128)(uint64_t)sw_carry(&carry, squares[limb * stride]) * count;
        squares[limb * stride] = (int64_t)multiple & SW_DIGIT_MASK;
    }
    SW_NO_UNROLL
    for (int one = 0; one < recipe->mean.window.limbs; one++) {
        const uint64_t digit = (uint64_t)sum[one * stride];
        SW_NO_UNROLL
        for (int other = 0; digit != 0 && other <= one; other++) {
            const uint64_t product = digit * (uint64_t)sum[other * stride];
            const int twice = other < one;
            squares[(one + other) * stride] -= ((int64_t)product & SW_DIGIT_MASK) << twice;
            squares[(one + other + 1) * stride] -= (int64_t)(product >> SW_DIGIT_BITS) << twice;
        }
    }
    sw_carry_limbs(squares, stride, limbs);
}

/* This is one step of a long division, by a number below 2^63. It returns the quotient's bit. */
SW_ANYWHERE uint64_t sw_divide_bit(uint64_t *rest, uint64_t bit, uint64_t divisor) {
    *rest = *rest << 1 | bit;
    const bool fits = *rest >= divisor;
    *rest -= fits ? divisor : 0;
    return fits;
}

/* This gives the first `bits` bits, at most 127, of digits / (one * other), and sets the last if
 * anything remains. Each bit of the first quotient goes straight into the second division. */
SW_ANYWHERE sw_leading sw_divide_digits(const int64_t *digits, int stride, sw_window window,
                                        uint64_t one, uint64_t other, int bits) {
    int limb = window.limbs - 1;
    SW_NO_UNROLL
    while (limb >= 0 && digits[limb * stride] == 0) {
        limb--;
    }
    sw_leading quotient = {0, 0, window.unit + (limb + 1) * SW_DIGIT_BITS - 1, false};
    uint64_t rests[2] = {0, 0};
    uint32_t digit = 0;
    int found = limb < 0 ? bits : 0;
    SW_NO_UNROLL
    for (int taken = 0; found < bits; taken++, digit <<= 1) {
        if (taken % SW_DIGIT_BITS == 0 && limb >= 0) {
            digit = (uint32_t)digits[limb-- * stride];
        }
        const uint64_t bit =
            sw_divide_bit(&rests[1], sw_divide_bit(&rests[0], digit >> 31, one), other);
        const uint64_t placed = bit << (63 - found % 64);
        quotient.high |= found < 64 ? placed : 0;
        quotient.low |= found < 64 ? 0 : placed;
        found += quotient.high != 0;
        quotient.exponent -= quotient.high == 0;
    }
    SW_NO_UNROLL
    for (; limb >= 0; limb--) {
        digit |= (uint32_t)digits[limb * stride];
    }
    quotient.low |= (rests[0] | rests[1] | digit) != 0;
    return quotient;
}

/* This gives the bits of the variance, or its root. `total` is that of `sum`, whose limbs
 * sw_leading_of_limbs has made digits. It overwrites the limbs of `squares`. */
SW_ANYWHERE uint64_t sw_exact_variance(int64_t *squares, const int64_t *sum, int stride,
                                       sw_total total, const sw_moment_recipe *recipe) {
    const sw_format format = recipe->result.result_format;
    const uint64_t count = total.terms - total.nans;
    if ((total.flags & (SW_SAW_POSITIVE_INFINITY | SW_SAW_NEGATIVE_INFINITY)) != 0 ||
        count <= recipe->ddof) {
        return sw_format_nan(format);
    }
    sw_form_numerator(squares, sum, stride, count, recipe);
    if (squares[(recipe->result.window.limbs - 1) * stride] < 0) {
        return sw_format_nan(format); /* Only cells that were forged can be so. */
    }
    const bool takes_root = recipe->result.rounds == SW_ROUNDS_ROOT;
    const int bits = format.fraction_bits + 3;
    sw_leading number = sw_divide_digits(squares, stride, recipe->result.window, count,
                                         count - recipe->ddof, takes_root ? 2 * bits : bits);
    if (takes_root && number.high != 0) {
        number = sw_square_root(number, bits);
    }
    return sw_round_magnitude(number, format);
}
