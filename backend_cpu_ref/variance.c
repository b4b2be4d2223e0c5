#include "backend_cpu_ref/variance.h"

#include "backend_cpu_ref/ref_rounding.h"

/* This holds the square of a magnitude, in the square of its unit. The numerator is a multiple of
 * the unit itself, so over 2,000 bits lie below it, and any quotient has enough to round. */
enum {
    WORDS = 2 * REF_SUM_WORDS
};

typedef struct long_number {
    uint64_t words[WORDS]; /* least significant first */
} long_number;

/* Adds or subtracts factor * number * 2^(64 * first). It works in two's complement. */
static void add_multiple(long_number *to, bool subtracts, const ref_magnitude *number,
                         uint64_t factor, int first) {
    ref_wide product = 0;
    ref_integer carry = 0;
    for (int word = 0; factor != 0 && first + word < WORDS; word++) {
        product += word < REF_SUM_WORDS ? (ref_wide)number->words[word] * factor : 0;
        const ref_integer term = (uint64_t)product;
        carry += to->words[first + word] + (subtracts ? -term : term);
        to->words[first + word] = (uint64_t)carry;
        product >>= 64U;
        carry = carry < 0 ? -1 : carry >> 64U;
    }
}

/* Returns whether anything remains. */
static bool divide(long_number *number, uint64_t divisor) {
    ref_wide rest = 0;
    for (int word = WORDS - 1; word >= 0; word--) {
        rest = rest << 64U | number->words[word];
        number->words[word] = (uint64_t)(rest / divisor);
        rest %= divisor;
    }
    return rest != 0;
}

uint64_t ref_variance(const ref_sum *sum, const ref_sum *squares, int64_t ddof, bool takes_root,
                      ref_format format) {
    if (sum->saw_nan || sum->saw_infinity[0] || sum->saw_infinity[1] || sum->terms <= ddof) {
        return ref_nan_bits(format);
    }
    const ref_magnitude total = ref_sum_magnitude(sum);
    const ref_wide count = (ref_wide)sum->terms << (-REF_UNIT_EXPONENT % 64);
    long_number number = {{0}};
    add_multiple(&number, false, &squares->finite[0], (uint64_t)count, -REF_UNIT_EXPONENT / 64);
    add_multiple(&number, false, &squares->finite[0], (uint64_t)(count >> 64U),
                 -REF_UNIT_EXPONENT / 64 + 1);
    for (int word = 0; word < REF_SUM_WORDS; word++) {
        add_multiple(&number, true, &total, total.words[word], word);
    }
    if (number.words[WORDS - 1] >> 63U) {
        return ref_nan_bits(format); /* No elements have these two sums. */
    }
    bool remains = divide(&number, (uint64_t)sum->terms);
    remains |= divide(&number, (uint64_t)(sum->terms - ddof));
    ref_leading value = ref_leading_bits(number.words, WORDS, 2 * REF_UNIT_EXPONENT);
    value.inexact |= remains;
    return ref_round(takes_root ? ref_square_root(value) : value, format);
}
