/* The exact accumulator: add, merge, round.
 *
 * It is a fixed-point number, the sum of limbs[i] * 2^(32 i + unit), wide enough for 2^63 of its
 * input type's largest value. Each limb is a signed 64-bit integer that receives 32-bit digits, so
 * adding needs no carry and no order: 2^31 digits fit before sw_exact_carry must run. Merging two
 * accumulators is adding their limbs and ORing their flags.
 *
 * Limb numbers, bit numbers and exponents are below 2^13, so they are int. */
#ifndef SW_KERNELS_EXACT_H
#define SW_KERNELS_EXACT_H

#include "format.h"

enum {
    SW_DIGIT_BITS = 32,
    SW_EXACT_MOST_LIMBS = 69 /* for f64 */
};

#define SW_DIGIT_MASK INT64_C(0xffffffff)

/* What the limbs cannot hold. */
enum {
    SW_SAW_POSITIVE = 1, /* a term with its sign bit clear; with the next, settles zero's sign */
    SW_SAW_NEGATIVE = 2,
    SW_SAW_POSITIVE_INFINITY = 4,
    SW_SAW_NEGATIVE_INFINITY = 8,
    SW_SAW_NAN = 16
};

typedef struct sw_exact {
    int64_t limbs[SW_EXACT_MOST_LIMBS];
    uint64_t flags;
} sw_exact;

/* The part of the number line that an input type needs. */
typedef struct sw_window {
    int unit;
    int limbs;
} sw_window;

SW_ANYWHERE sw_window sw_integer_window(void) {
    const sw_window window = {0, 128 / SW_DIGIT_BITS + 1};
    return window;
}

/* A float enters as its image: the f64 with the same sign, exponent field and leading fraction
 * bits. An image is the value times a fixed power of two, subnormals included. The unit is what the
 * last bit of a subnormal image is worth. */
SW_ANYWHERE sw_window sw_float_window(sw_format format) {
    const int bits = (1 << format.exponent_bits) + 52 + 63;
    const sw_window window = {sw_format_lowest(format) - (52 - format.fraction_bits),
                              bits / SW_DIGIT_BITS + 2};
    return window;
}

/* ---- Add ------------------------------------------------------------------------------------ */

/* What to add to three neighbouring limbs, starting at `limb`. */
typedef struct sw_digits {
    int limb;
    int64_t low;
    int64_t middle;
    int64_t high;
} sw_digits;

/* value * 2^shift, in units. Only the high digit carries the sign. */
SW_ANYWHERE sw_digits sw_digits_of(int64_t value, int shift) {
    const int within = shift % SW_DIGIT_BITS;
    const int64_t above_low = value >> (SW_DIGIT_BITS - within);
    const sw_digits digits = {shift / SW_DIGIT_BITS,
                              (int64_t)((uint64_t)value << within) & SW_DIGIT_MASK,
                              above_low & SW_DIGIT_MASK, above_low >> SW_DIGIT_BITS};
    return digits;
}

/* A finite image, or an exact sum of images, given by its bits. */
SW_ANYWHERE sw_digits sw_digits_of_image(uint64_t bits) {
    const int field = (int)(bits >> 52 & 0x7ff);
    const int shift = field > 0 ? field - 1 : 0;
    /* Taking the shift out of the exponent field leaves there just a normal's leading one. */
    const int64_t magnitude = (int64_t)((bits & INT64_MAX) - ((uint64_t)shift << 52));
    return sw_digits_of(bits >> 63 ? -magnitude : magnitude, shift);
}

/* Leaves each limb but the last in [0, 2^32), and the sign in the last. */
SW_ANYWHERE void sw_exact_carry(sw_exact *sum, sw_window window) {
    int64_t carry = 0;
    for (int limb = 0; limb < window.limbs - 1; limb++) {
        carry += sum->limbs[limb];
        sum->limbs[limb] = carry & SW_DIGIT_MASK;
        carry >>= SW_DIGIT_BITS;
    }
    sum->limbs[window.limbs - 1] += carry;
}

/* ---- Round ---------------------------------------------------------------------------------- */

/* Replaces a carried sum by its magnitude, and returns whether it was negative. */
SW_ANYWHERE bool sw_exact_take_sign(sw_exact *sum, sw_window window) {
    if (sum->limbs[window.limbs - 1] >= 0) {
        return false;
    }
    for (int limb = 0; limb < window.limbs; limb++) {
        sum->limbs[limb] = -sum->limbs[limb];
    }
    sw_exact_carry(sum, window);
    return true;
}

/* A magnitude's leading 64 bits, the last of them set if any bit below is. */
typedef struct sw_leading {
    uint64_t bits; /* 0, or with the top bit set */
    int exponent;  /* of the top bit */
} sw_leading;

SW_ANYWHERE sw_leading sw_exact_leading(const sw_exact *magnitude, sw_window window) {
    int top = window.limbs - 1;
    while (top > 0 && magnitude->limbs[top] == 0) {
        top--;
    }
    uint64_t upper = (uint64_t)magnitude->limbs[top] << SW_DIGIT_BITS;
    upper |= top >= 1 ? (uint64_t)magnitude->limbs[top - 1] : 0;
    uint64_t lower = top >= 2 ? (uint64_t)magnitude->limbs[top - 2] << SW_DIGIT_BITS : 0;
    int exponent = window.unit + (top + 1) * SW_DIGIT_BITS - 1;
    for (; upper != 0 && upper >> 63 == 0; exponent--) {
        upper = upper << 1 | lower >> 63;
        lower <<= 1;
    }
    for (int limb = 0; limb < top - 2; limb++) {
        lower |= (uint64_t)magnitude->limbs[limb];
    }
    const sw_leading leading = {upper | (lower != 0), exponent};
    return leading;
}

/* To nearest, ties to even. Gives the bits of a positive float. */
SW_ANYWHERE uint64_t sw_round_leading(sw_leading leading, sw_format format) {
    /* The binades above the lowest normal one; below zero for a subnormal result. */
    const int binade = leading.exponent - format.fraction_bits - sw_format_lowest(format);
    const int dropped = 63 - format.fraction_bits + (binade < 0 ? -binade : 0);
    if (leading.bits == 0 || dropped > 64) {
        return 0;
    }
    if (binade >= (1 << format.exponent_bits) - 2) {
        return sw_format_infinity(format);
    }
    const uint64_t halfway = (uint64_t)1 << 63;
    const uint64_t kept = leading.bits >> 1 >> (dropped - 1);
    const uint64_t rest = leading.bits << (64 - dropped);
    const uint64_t rounded = kept + (rest > halfway || (rest == halfway && (kept & 1)));
    /* The leading one adds the last 1 to the exponent field, and rounding may carry another. */
    return ((uint64_t)(binade > 0 ? binade : 0) << format.fraction_bits) + rounded;
}

/* The bits of a carried sum in `format`. Consumes the sum. */
SW_ANYWHERE uint64_t sw_exact_round(sw_exact *sum, sw_window window, sw_format format) {
    const uint64_t both_infinities = SW_SAW_POSITIVE_INFINITY | SW_SAW_NEGATIVE_INFINITY;
    const uint64_t infinities = sum->flags & both_infinities;
    if ((sum->flags & SW_SAW_NAN) || infinities == both_infinities) {
        return sw_format_nan(format);
    }
    if (infinities) {
        return sw_format_infinity(format) |
               (infinities == SW_SAW_NEGATIVE_INFINITY ? sw_format_sign(format) : 0);
    }
    const bool negative = sw_exact_take_sign(sum, window) || sum->flags == SW_SAW_NEGATIVE;
    return sw_round_leading(sw_exact_leading(sum, window), format) |
           (negative ? sw_format_sign(format) : 0);
}

/* The bits of a carried sum of integers as i64 or u64, or of the nearest limit. Consumes the sum.
 */
SW_ANYWHERE uint64_t sw_exact_clamp(sw_exact *sum, bool is_signed, bool *overflows) {
    const bool negative = sw_exact_take_sign(sum, sw_integer_window());
    const uint64_t limit = is_signed ? (uint64_t)INT64_MAX + negative : UINT64_MAX;
    const uint64_t low = (uint64_t)sum->limbs[1] << SW_DIGIT_BITS | (uint64_t)sum->limbs[0];
    *overflows = low > limit || (sum->limbs[2] | sum->limbs[3] | sum->limbs[4]) != 0;
    const uint64_t magnitude = *overflows ? limit : low;
    return negative ? 0 - magnitude : magnitude;
}

#endif
