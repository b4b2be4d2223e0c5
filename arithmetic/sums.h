/* Many exact sums lie side by side for weighted histograms and scatters that add. Each is a word of
 * flags, then limbs. A sum's words lie as far apart as there are sums, so the few limbs that most
 * data reaches stay in the L2 cache. */
#pragma once

#include "arithmetic/element.h"
#include "arithmetic/rounding.h"

#include <math.h>

/* This says how the elements of a type become terms. `shift` is added to that of each term. */
typedef struct sw_addends {
    sw_real_type type;
    sw_format format;
    int shift;
} sw_addends;

/* This holds 2^63 terms of either type, and the three digits of the highest. The types are both
 * floats or both integers. */
static inline sw_window sw_window_for_terms(sw_type one, sw_type other) {
    const sw_type finer = sw_unit_exponent(one) < sw_unit_exponent(other) ? one : other;
    const sw_type larger = sw_top_exponent(one) > sw_top_exponent(other) ? one : other;
    return sw_window_between(sw_unit_exponent(finer), sw_top_exponent(larger));
}

static inline sw_addends sw_addends_of(sw_type type, sw_window window) {
    sw_addends addends = {sw_real_type_of(type), {0, 0}, 0};
    if (addends.type.is_float) {
        addends.format = sw_format_of(type);
        addends.shift = sw_format_lowest(addends.format) - window.unit;
    }
    return addends;
}

SW_ANYWHERE sw_term sw_term_of_integer(uint64_t sign_bit, uint64_t bits) {
    const sw_term negative = {2 * sign_bit - bits, 0, SW_SAW_NEGATIVE};
    const sw_term positive = {bits, 0, SW_SAW_POSITIVE};
    return bits & sign_bit ? negative : positive;
}

/* This is an infinity, or a NaN, which is both. */
SW_ANYWHERE sw_term sw_special_term(bool is_nan, bool negative) {
    const sw_term special = {0, 0,
                             (is_nan || negative ? (uint32_t)SW_SAW_NEGATIVE_INFINITY : 0) |
                                 (is_nan || !negative ? (uint32_t)SW_SAW_POSITIVE_INFINITY : 0)};
    return special;
}

SW_ANYWHERE sw_term sw_term_of(const sw_addends *addends, uint64_t bits) {
    if (!addends->type.is_float) {
        return sw_term_of_integer(addends->type.sign_bit, bits);
    }
    const sw_format format = addends->format;
    const uint64_t magnitude = bits & (sw_format_sign(format) - 1);
    if (magnitude >= sw_format_infinity(format)) {
        return sw_special_term(magnitude > sw_format_infinity(format),
                               (bits & sw_format_sign(format)) != 0);
    }
    sw_term term = sw_term_of_finite(format, bits);
    term.shift += addends->shift;
    return term;
}

SW_ANYWHERE bool sw_is_nan_term(sw_term term) {
    return term.flags == (SW_SAW_POSITIVE_INFINITY | SW_SAW_NEGATIVE_INFINITY);
}

/* This rounds to a narrower type. An addition does it, to a number so large that its last bit is
 * worth that of the result. */
SW_ANYWHERE uint32_t sw_round_f64(double value, sw_format format) {
    const uint32_t top_bits = (uint32_t)(sw_bits_of_f64(value) >> 32);
    const uint32_t sign = top_bits >> 31 << (format.exponent_bits + format.fraction_bits);
    const int lowest_field = 1025 - (1 << (format.exponent_bits - 1));
    const int above = (int)(top_bits >> 20 & 0x7ff) - lowest_field;
    const int binade = above > 0 ? above : 0;
    if (binade >= (1 << format.exponent_bits) - 2) {
        return (uint32_t)(isnan(value) ? sw_format_nan(format) : sw_format_infinity(format) | sign);
    }
    const uint64_t large = (uint64_t)(lowest_field + binade + 52 - format.fraction_bits) << 52;
    const uint32_t kept = (uint32_t)sw_bits_of_f64(fabs(value) + sw_f64_of_bits(large));
    /* The leading one adds the last 1 to the exponent field, and rounding may carry another. */
    return (((uint32_t)binade << format.fraction_bits) + kept) | sign;
}

/* An f64 has over twice the bits of a narrower float, and then the rounding of a sum of two to f64
 * is known never to change the rounding that follows. `format` is that of `type`. */
SW_ANYWHERE uint64_t sw_add_two_floats(sw_type type, const sw_format *format, uint64_t one,
                                       uint64_t other) {
    if (type == SW_F64) {
        const double sum = sw_f64_of_bits(one) + sw_f64_of_bits(other);
        return isnan(sum) ? sw_format_nan(sw_format_of(SW_F64)) : sw_bits_of_f64(sum);
    }
    return sw_round_f64(
        (double)sw_as_f32(type, (uint32_t)one) + (double)sw_as_f32(type, (uint32_t)other), *format);
}

SW_ANYWHERE uint32_t sw_sum_words(sw_window window) {
    return 1 + (uint32_t)window.limbs;
}

SW_ANYWHERE uint32_t sw_sum_bytes(sw_window window) {
    return sw_sum_words(window) * (uint32_t)sizeof(int64_t);
}
