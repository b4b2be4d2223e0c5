#include "backend_cpu/reduce/float_terms.h"

#include "backend_cpu/simd/bits.h"

CPU_INLINE void add_real(const cpu_rules *rules, cpu_partial *sum, double real) {
    const sw_term term = sw_term_of_image(sw_bits_of_f64(real));
    cpu_add_scaled(rules, sum, sw_signed_value(term),
                   term.shift + sw_format_lowest(sw_format_of(SW_F64)));
}

void cpu_add_estimate(const cpu_rules *rules, cpu_partial *sum, cpu_estimate estimate) {
    const bool is_minus_zero = sw_bits_of_f64(estimate.sum) == sw_bits_of_f64(-0.0);
    sum->flags |= is_minus_zero ? SW_SAW_NEGATIVE : SW_SAW_POSITIVE;
    sum->doubt += estimate.doubt;
    add_real(rules, sum, estimate.sum);
    add_real(rules, sum, estimate.errors);
}

void cpu_add_each_float(const cpu_rules *rules, cpu_partial *sum, const char *from, int64_t count) {
    const sw_format format = rules->format;
    const uint64_t sign = sw_format_sign(format);
    const uint64_t infinity = sw_format_infinity(format);
    const int lowest = sw_format_lowest(format);
    const bool squares = rules->recipe.squares;
    uint64_t flags = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = cpu_word_at(from, i, rules->element.width);
        const uint64_t magnitude = bits & (sign - 1);
        const bool negative = bits != magnitude && !squares;
        if (magnitude >= infinity) {
            sum->nans += magnitude > infinity;
            flags |= magnitude > infinity ? 0
                     : negative           ? SW_SAW_NEGATIVE_INFINITY
                                          : SW_SAW_POSITIVE_INFINITY;
            continue;
        }
        flags |= negative ? SW_SAW_NEGATIVE : SW_SAW_POSITIVE;
        const sw_term term = sw_term_of_finite(format, bits);
        if (squares) {
            cpu_add_wide(rules, sum, (unsigned __int128)term.magnitude * term.magnitude, false,
                         2 * (lowest + term.shift));
        } else {
            const int64_t flip = -(int64_t)negative; /* Signs are too random for a branch. */
            cpu_add_scaled(rules, sum, ((int64_t)term.magnitude ^ flip) - flip,
                           lowest + term.shift);
        }
    }
    sum->flags |= flags;
}

/* A term is below 2^106, or 2^53 in magnitude if it has only three digits. */
CPU_INLINE void add_digits(int64_t *limbs, __int128 term, uint64_t shift, int digits) {
    /* Without volatile, two limbs become one vector, which waits for any store that overlaps it. */
    volatile int64_t *to = limbs + shift / SW_DIGIT_BITS;
    const uint64_t within = shift % SW_DIGIT_BITS;
    to[0] += (int64_t)((uint64_t)term << within) & SW_DIGIT_MASK;
    const __int128 rest =
        digits == 3 ? (int64_t)term >> (SW_DIGIT_BITS - within) : term >> (SW_DIGIT_BITS - within);
    for (int digit = 1; digit < digits; digit++) {
        const int64_t above = (int64_t)(rest >> (digit - 1) * SW_DIGIT_BITS);
        to[digit] += digit + 1 < digits ? above & SW_DIGIT_MASK : above;
    }
}

/* The window's unit is the least f64, or its square. */
void cpu_add_spread_f64(const cpu_rules *rules, cpu_partial *sum, const char *from, int64_t count,
                        int low, int high) {
    const bool squares = rules->recipe.squares;
    const int power = squares ? 2 : 1;
    cpu_keep_limbs(sum, power * (low - 1) / SW_DIGIT_BITS,
                   power * (high - 2) / SW_DIGIT_BITS + (squares ? 5 : 3));
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = cpu_word_at(from, i, sizeof bits);
        const uint64_t magnitude = bits & INT64_MAX;
        const uint64_t own_shift = (magnitude >> 52) - (magnitude >> 52 != 0);
        const uint64_t significand = magnitude - (own_shift << 52);
        /* A zero must stay within the limbs that are kept. */
        const uint64_t shift = sw_max(own_shift, (uint64_t)low - 1);
        const int64_t flip = (int64_t)bits >> 63;
        if (squares) {
            add_digits(sum->limbs, (__int128)significand * significand, 2 * shift, 5);
        } else {
            add_digits(sum->limbs, ((int64_t)significand ^ flip) - flip, shift, 3);
        }
    }
}

/* Sums are kept by shift, which is the field less 1, and 0 for subnormals too. */
CPU_INLINE void add_significands(__int128 *sums, const uint64_t *elements, int64_t count,
                                 bool squares) {
    for (int64_t i = 0; i < count; i++) {
        const uint64_t magnitude = elements[i] & INT64_MAX;
        const uint64_t shift = (magnitude >> 52) - (magnitude >> 52 != 0);
        const uint64_t significand = magnitude - (shift << 52);
        const int64_t flip = (int64_t)elements[i] >> 63;
        sums[shift] += squares ? (__int128)((unsigned __int128)significand * significand)
                               : ((int64_t)significand ^ flip) - flip;
    }
}

void cpu_add_to_binades(cpu_binades *binades, bool squares, const char *from, int64_t count,
                        int low, int high) {
    if (binades->low == binades->high) {
        binades->low = binades->high = low;
        binades->sums[0] = 0; /* Zeros go there, whatever the range. */
    }
    while (binades->low > low) {
        binades->sums[--binades->low - 1] = 0;
    }
    while (binades->high < high) {
        binades->sums[binades->high++ - 1] = 0;
    }
    if (squares) {
        add_significands(binades->sums, (const uint64_t *)from, count, true);
    } else {
        add_significands(binades->sums, (const uint64_t *)from, count, false);
    }
}

void cpu_add_binades(const cpu_rules *rules, cpu_partial *sum, const cpu_binades *binades) {
    for (int field = binades->low; field < binades->high; field++) {
        const __int128 total = binades->sums[field - 1];
        const int exponent = sw_format_lowest(rules->format) + field - 1;
        cpu_add_wide(rules, sum, (unsigned __int128)(total < 0 ? -total : total), total < 0,
                     rules->recipe.squares ? 2 * exponent : exponent);
    }
}
