/* Many exact sums side by side, for weighted histograms and scatters that add. Each is a word of
 * flags, then limbs. A sum's words lie as far apart as there are sums, so the few limbs that most
 * data reaches stay in the L2 cache. */
#ifndef SW_ARITHMETIC_SUMS_H
#define SW_ARITHMETIC_SUMS_H

#include "rounding.h"

/* How the elements of a type become terms: `shift` is added to that of each. */
typedef struct sw_addends {
    sw_real_type type;
    sw_format format;
    int shift;
} sw_addends;

/* Holds 2^63 terms of either type, and the three digits of the highest. The types are both floats
 * or both integers. */
static inline sw_window sw_window_for_terms(sw_type one, sw_type other) {
    int unit = 0;
    int top = 64;
    if (sw_type_kind_of(one) == SW_KIND_FLOAT) {
        const sw_format first = sw_format_of(one);
        const sw_format second = sw_format_of(other);
        unit =
            sw_format_lowest(sw_format_lowest(first) < sw_format_lowest(second) ? first : second);
        top =
            1 << ((first.exponent_bits > second.exponent_bits ? first : second).exponent_bits - 1);
    }
    const sw_window window = {unit, (top - unit + 63) / SW_DIGIT_BITS + 2};
    return window;
}

static inline sw_addends sw_addends_of(sw_type type, sw_window window) {
    sw_addends addends = {sw_real_type_of(type), {0, 0}, 0};
    if (addends.type.is_float) {
        addends.format = sw_format_of(type);
        addends.shift = sw_format_lowest(addends.format) - window.unit;
    }
    return addends;
}

SW_ANYWHERE uint32_t sw_sum_words(sw_window window) {
    return 1 + (uint32_t)window.limbs;
}

SW_ANYWHERE uint32_t sw_sum_bytes(sw_window window) {
    return sw_sum_words(window) * (uint32_t)sizeof(int64_t);
}

#endif
