#include "backend_cpu_ref/exact_sum.h"

#include "backend_cpu_ref/ref_rounding.h"

/* Bit numbers are ints: they stay below 64 * REF_SUM_WORDS. */

/* Adds value * 2^exponent. */
static void add_shifted(ref_magnitude *number, uint64_t value, int exponent) {
    const unsigned shift = (unsigned)(exponent - REF_UNIT_EXPONENT);
    ref_wide carry = (ref_wide)value << (shift % 64);
    for (unsigned word = shift / 64; carry != 0; word++) {
        carry += number->words[word];
        number->words[word] = (uint64_t)carry;
        carry >>= 64U;
    }
}

static void add_finite(ref_sum *sum, bool negative, uint64_t significand, int exponent) {
    if (sum->of_squares) {
        const ref_wide square = (ref_wide)significand * significand;
        sum->saw_sign[0] = true;
        add_shifted(&sum->finite[0], (uint64_t)square, 2 * exponent);
        add_shifted(&sum->finite[0], (uint64_t)(square >> 64U), 2 * exponent + 64);
    } else {
        sum->saw_sign[negative] = true;
        add_shifted(&sum->finite[negative], significand, exponent);
    }
}

/* Returns the magnitude of a finite number, in units of 2^exponent. */
static uint64_t significand_of(double number, int *exponent) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    const int field = (int)(bits >> 52U & 2047U);
    const uint64_t leading_one = UINT64_C(1) << 52U;
    *exponent = field == 0 ? -1074 : field - 1075;
    return (field == 0 ? 0 : leading_one) + (bits & (leading_one - 1));
}

void ref_sum_add_float(ref_sum *sum, double number) {
    const bool negative = signbit(number) != 0;
    sum->terms++;
    if (isnan(number)) {
        sum->saw_nan = true;
    } else if (isinf(number)) {
        sum->saw_infinity[negative && !sum->of_squares] = true;
    } else {
        int exponent = 0;
        const uint64_t significand = significand_of(number, &exponent);
        add_finite(sum, negative, significand, exponent);
    }
}

void ref_sum_add_product(ref_sum *sum, double one, double other) {
    if (!isfinite(one) || !isfinite(other)) {
        ref_sum_add_float(sum, one * other);
        return;
    }
    int exponents[2];
    const ref_wide product =
        (ref_wide)significand_of(one, &exponents[0]) * significand_of(other, &exponents[1]);
    const bool negative = !signbit(one) != !signbit(other);
    sum->terms++;
    add_finite(sum, negative, (uint64_t)product, exponents[0] + exponents[1]);
    add_finite(sum, negative, (uint64_t)(product >> 64U), exponents[0] + exponents[1] + 64);
}

void ref_sum_add_integer(ref_sum *sum, ref_integer number) {
    sum->terms++;
    add_finite(sum, number < 0, (uint64_t)(number < 0 ? -number : number), 0);
}

void ref_sum_add_scaled(ref_sum *sum, int64_t value, int exponent) {
    add_shifted(&sum->finite[value < 0], value < 0 ? 0 - (uint64_t)value : (uint64_t)value,
                exponent);
}

static bool is_below(const ref_magnitude *one, const ref_magnitude *other) {
    int word = REF_SUM_WORDS - 1;
    while (word > 0 && one->words[word] == other->words[word]) {
        word--;
    }
    return one->words[word] < other->words[word];
}

/* The difference wraps if `larger` is the smaller. */
static ref_magnitude difference(const ref_magnitude *larger, const ref_magnitude *smaller) {
    ref_magnitude result;
    bool borrow = false;
    for (int word = 0; word < REF_SUM_WORDS; word++) {
        const ref_integer exact = (ref_integer)larger->words[word] - smaller->words[word] - borrow;
        result.words[word] = (uint64_t)exact;
        borrow = exact < 0;
    }
    return result;
}

ref_magnitude ref_sum_magnitude(const ref_sum *sum) {
    const bool below_zero = is_below(&sum->finite[0], &sum->finite[1]);
    return difference(&sum->finite[below_zero], &sum->finite[!below_zero]);
}

ref_magnitude ref_sum_twos_complement(const ref_sum *sum) {
    return difference(&sum->finite[0], &sum->finite[1]);
}

uint32_t ref_digit_at(const ref_magnitude *number, int exponent) {
    const unsigned shift = (unsigned)(exponent - REF_UNIT_EXPONENT);
    const uint64_t *words = number->words + shift / 64;
    return (uint32_t)(((ref_wide)words[1] << 64U | words[0]) >> (shift % 64));
}

uint64_t ref_sum_round(const ref_sum *sum, sw_reduce_op op, ref_format format) {
    const ref_reduction row = ref_reduction_of(op);
    if (sum->saw_nan || (sum->saw_infinity[0] && sum->saw_infinity[1]) ||
        (row.divides && sum->terms == 0)) {
        return ref_nan_bits(format);
    }
    if (sum->saw_infinity[0] || sum->saw_infinity[1]) {
        return ref_infinity_bits(format) | (sum->saw_infinity[1] ? ref_sign_bit(format) : 0);
    }
    const bool below_zero = is_below(&sum->finite[0], &sum->finite[1]);
    const ref_magnitude total = ref_sum_magnitude(sum);
    ref_leading value = ref_leading_bits(total.words, REF_SUM_WORDS, REF_UNIT_EXPONENT);
    if (row.divides) {
        value = ref_divide(value, sum->terms);
    } else if (row.takes_root) {
        value = ref_square_root(value);
    }
    /* The second case gives -0 when every term is -0. */
    const bool negative = below_zero || (sum->saw_sign[1] && !sum->saw_sign[0]);
    return ref_round(value, format) | (negative ? ref_sign_bit(format) : 0);
}
