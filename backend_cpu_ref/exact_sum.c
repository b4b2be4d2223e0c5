#include "exact_sum.h"

#include <math.h>

/* Bit numbers are ints: they stay below 64 * REF_SUM_WORDS. */
enum {
    UNIT_EXPONENT = -1074
};

static void add_shifted(ref_magnitude *number, uint64_t value, int shift) {
    unsigned __int128 carry = (unsigned __int128)value << (shift % 64);
    for (int word = shift / 64; carry != 0; word++) {
        carry += number->words[word];
        number->words[word] = (uint64_t)carry;
        carry >>= 64U;
    }
}

void ref_sum_add(ref_sum *sum, double term) {
    if (isnan(term)) {
        sum->saw_nan = true;
        return;
    }
    uint64_t bits = 0;
    memcpy(&bits, &term, sizeof bits);
    const uint64_t sign = bits >> 63U;
    const int exponent = (int)(bits >> 52U & 2047U);
    const uint64_t leading_one = UINT64_C(1) << 52U;
    const uint64_t fraction = bits & (leading_one - 1);

    sum->saw_sign[sign] = true;
    if (isinf(term)) {
        sum->saw_infinity[sign] = true;
    } else if (exponent == 0) {
        add_shifted(&sum->finite[sign], fraction, 0);
    } else {
        add_shifted(&sum->finite[sign], leading_one + fraction, exponent - 1);
    }
}

/* Returns true if the difference is negative, and so has wrapped. */
static bool subtract(const ref_magnitude *from, const ref_magnitude *amount,
                     ref_magnitude *difference) {
    bool borrow = false;
    for (int word = 0; word < REF_SUM_WORDS; word++) {
        const ref_integer exact = (ref_integer)from->words[word] - amount->words[word] - borrow;
        difference->words[word] = (uint64_t)exact;
        borrow = exact < 0;
    }
    return borrow;
}

static bool bit_at(const ref_magnitude *number, int bit) {
    return bit >= 0 && (number->words[bit / 64] >> (bit % 64) & 1U);
}

/* -1 for zero. */
static int highest_bit(const ref_magnitude *number) {
    int bit = 64 * REF_SUM_WORDS - 1;
    while (bit >= 0 && !bit_at(number, bit)) {
        bit--;
    }
    return bit;
}

static uint64_t round_magnitude(const ref_magnitude *number, ref_format format) {
    const int top = highest_bit(number);
    const int subnormal_last = ref_lowest_exponent(format) - UNIT_EXPONENT;
    const int normal_last = top - format.fraction_bits;
    const int last = normal_last > subnormal_last ? normal_last : subnormal_last;

    uint64_t significand = 0;
    for (int bit = top; bit >= last; bit--) {
        significand = 2 * significand + bit_at(number, bit);
    }
    bool beyond_half = false;
    for (int bit = last - 2; bit >= 0; bit--) {
        beyond_half |= bit_at(number, bit);
    }
    if (bit_at(number, last - 1) && (beyond_half || significand % 2 == 1)) {
        significand++;
    }
    /* A normal number's leading one, and any carry from rounding, add to the exponent field. */
    const uint64_t bits = ((uint64_t)(last - subnormal_last) << format.fraction_bits) + significand;
    return bits < ref_infinity_bits(format) ? bits : ref_infinity_bits(format);
}

uint64_t ref_sum_round(const ref_sum *sum, ref_format format) {
    if (sum->saw_nan || (sum->saw_infinity[0] && sum->saw_infinity[1])) {
        return ref_nan_bits(format);
    }
    if (sum->saw_infinity[0] || sum->saw_infinity[1]) {
        return ref_infinity_bits(format) | (sum->saw_infinity[1] ? ref_sign_bit(format) : 0);
    }
    ref_magnitude total;
    const bool below_zero = subtract(&sum->finite[0], &sum->finite[1], &total);
    if (below_zero) {
        subtract(&sum->finite[1], &sum->finite[0], &total);
    }
    /* The second case gives -0 when every term is -0. */
    const bool negative = below_zero || (sum->saw_sign[1] && !sum->saw_sign[0]);
    return round_magnitude(&total, format) | (negative ? ref_sign_bit(format) : 0);
}
