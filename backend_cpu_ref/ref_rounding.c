#include "backend_cpu_ref/ref_rounding.h"

int ref_bit_length(ref_wide number) {
    const uint64_t high = (uint64_t)(number >> 64U);
    if (high != 0) {
        return 128 - __builtin_clzll(high);
    }
    return number == 0 ? 0 : 64 - __builtin_clzll((uint64_t)number);
}

ref_leading ref_leading_bits(const uint64_t *words, int count, int unit) {
    int top = count - 1;
    while (top > 0 && words[top] == 0) {
        top--;
    }
    /* The highest word supplies 1 to 64 bits, the next 64, and the third the remaining `spare`. */
    const int spare = 64 - ref_bit_length(words[top]);
    const ref_wide second = top >= 1 ? words[top - 1] : 0;
    const ref_wide third = (ref_wide)(top >= 2 ? words[top - 2] : 0) << spare;
    ref_leading leading = {.whole = ((ref_wide)words[top] << 64U | second) << spare | third >> 64U,
                           .exponent = unit + 64 * (top - 1) - spare,
                           .inexact = (uint64_t)third != 0};
    for (int word = 0; word < top - 2; word++) {
        leading.inexact |= words[word] != 0;
    }
    return leading;
}

/* Adding less than 1 to an integer cannot take it to the divisor's next multiple. */
ref_leading ref_divide(ref_leading value, int64_t divisor) {
    const ref_wide quotient = value.whole / (uint64_t)divisor;
    const bool remains = quotient * (uint64_t)divisor != value.whole;
    return (ref_leading){quotient, value.exponent, value.inexact || remains};
}

/* Adding less than 1 to an integer cannot take it to the next square. */
ref_leading ref_square_root(ref_leading value) {
    if (value.exponent % 2 != 0) {
        value.inexact |= value.whole % 2 == 1;
        value.whole /= 2;
        value.exponent++;
    }
    uint64_t root = 0;
    for (uint64_t bit = UINT64_C(1) << 63U; bit != 0; bit /= 2) {
        const uint64_t trial = root + bit;
        root = (ref_wide)trial * trial <= value.whole ? trial : root;
    }
    const bool remains = (ref_wide)root * root != value.whole;
    return (ref_leading){root, value.exponent / 2, value.inexact || remains};
}

uint64_t ref_round(ref_leading value, ref_format format) {
    /* These are the exponents of the value's first bit, and of the last that the format keeps. */
    const int first = value.exponent + ref_bit_length(value.whole) - 1;
    const int subnormal_last = ref_lowest_exponent(format);
    const int normal_last = first - format.fraction_bits;
    const int last = normal_last > subnormal_last ? normal_last : subnormal_last;
    if (value.whole == 0 || first < last - 1) {
        return 0;
    }
    if (last - subnormal_last >= 1 << format.exponent_bits) {
        return ref_infinity_bits(format);
    }
    const int half_bit = last - 1 - value.exponent;
    const ref_wide halves = value.whole >> half_bit;
    const bool beyond_half = value.inexact || halves << half_bit != value.whole;
    uint64_t significand = (uint64_t)(halves / 2);
    if (halves % 2 == 1 && (beyond_half || significand % 2 == 1)) {
        significand++;
    }
    /* A normal number's leading one, and any carry from rounding, add to the exponent field. */
    const uint64_t bits = ((uint64_t)(last - subnormal_last) << format.fraction_bits) + significand;
    return bits < ref_infinity_bits(format) ? bits : ref_infinity_bits(format);
}
