/* These are a scan's running totals. A total of zeros is empty, and two merge in either order.
 *
 * Floats are added in two f64, with a bound on what those lose. A result stands where both ends of
 * that interval round alike. For any other, the scan goes back to an exact sum. */
#pragma once

#include "arithmetic/ordering.h"
#include "arithmetic/sums.h"
#include "arithmetic/triple.h"

/* This is what a scan makes of its elements. */
typedef struct sw_scanner {
    sw_addends addends;
    sw_recipe recipe; /* Its window suits the addends. */
    sw_ordering ordering;
    bool is_exclusive;
} sw_scanner;

typedef enum sw_running_kind {
    SW_RUNNING_FLOAT,
    SW_RUNNING_INTEGER,
    SW_RUNNING_EXTREME
} sw_running_kind;

static inline sw_running_kind sw_running_kind_of(const sw_scan_problem *problem) {
    return problem->op != SW_SUM                             ? SW_RUNNING_EXTREME
           : sw_type_kind_of(problem->type) == SW_KIND_FLOAT ? SW_RUNNING_FLOAT
                                                             : SW_RUNNING_INTEGER;
}

static inline sw_scanner sw_scanner_of(const sw_scan_problem *problem) {
    const sw_window window = sw_window_for_terms(problem->type, problem->type);
    sw_scanner scanner = {sw_addends_of(problem->type, window),
                          sw_recipe_of(SW_SUM, problem->type, problem->result_type, problem->flags),
                          sw_ordering_of(problem->type, problem->flags, problem->op == SW_MIN),
                          (problem->flags & SW_EXCLUSIVE) != 0};
    scanner.recipe.window = window;
    return scanner;
}

/* This gives an offset less its base. One that is negative then lies beyond every length. */
SW_ANYWHERE uint64_t sw_scan_offset(const sw_scan_problem *problem, uint64_t index) {
    const char *at = (const char *)problem->offsets + (int64_t)index * problem->offsets_stride;
    const int64_t offset = problem->offsets_type == SW_I32   ? (int64_t) * (const int32_t *)at
                           : problem->offsets_type == SW_U32 ? (int64_t) * (const uint32_t *)at
                                                             : *(const int64_t *)at;
    return offset < 0 ? UINT64_MAX : (uint64_t)(offset - problem->offsets_base);
}

SW_ANYWHERE bool sw_is_bad_scan_segment(const sw_scan_problem *problem, uint64_t segment) {
    const uint64_t end = sw_scan_offset(problem, segment + 1);
    return sw_scan_offset(problem, segment) > end || end > (uint64_t)problem->length;
}

/* This numbers an element of the result row by row, for a fault. */
SW_ANYWHERE uint64_t sw_scan_position(const sw_scan_problem *problem, uint64_t line,
                                      uint64_t place) {
    const uint64_t inner = (uint64_t)problem->inner_lines;
    return (line / inner * (uint64_t)problem->length + place) * inner + line % inner;
}

/* ---- Floats --------------------------------------------------------------------------------- */

/* The finite terms' sum is within about `lost` of high + low. An overflow makes `lost` a NaN. */
typedef struct sw_running_float {
    double high;
    double low;
    double lost;
    uint32_t flags; /* They are SW_SAW_*. */
} sw_running_float;

SW_ANYWHERE void sw_add_finite(sw_running_float *sum, double term) {
    sum->lost += __builtin_fabs(sw_add_with_error(&sum->low, sw_add_with_error(&sum->high, term)));
}

SW_ANYWHERE void sw_add_float(const sw_scanner *scanner, sw_running_float *sum, double term) {
    const bool negative = sw_bits_of_f64(term) >> 63 != 0;
    if (__builtin_fabs(term) <= 0x1.fffffffffffffp1023) {
        sw_add_finite(sum, term);
        sum->flags |= negative ? (uint32_t)SW_SAW_NEGATIVE : (uint32_t)SW_SAW_POSITIVE;
    } else if (term == term || !scanner->recipe.skip_nan) {
        sum->flags |= sw_special_term(term != term, negative).flags;
    }
}

SW_ANYWHERE void sw_merge_floats(sw_running_float *sum, const sw_running_float *other) {
    sw_add_finite(sum, other->high);
    sum->lost += other->lost + __builtin_fabs(sw_add_with_error(&sum->low, other->low));
    sum->flags |= other->flags;
}

/* This moves all that it can into `high`. Done now and then, it keeps the losses small. */
SW_ANYWHERE void sw_tidy_float(sw_running_float *sum) {
    sum->low = sw_add_with_error(&sum->high, sum->low);
}

/* The two are tidy. */
SW_ANYWHERE uint64_t sw_round_pair(const sw_recipe *recipe, double high, double low) {
    if (recipe->result_type == SW_F64) {
        return sw_bits_of_f64(high);
    }
    const double odd = sw_rounded_to_odd(high, low);
    return recipe->result_type == SW_F32 ? sw_bits_of_f32((float)odd)
                                         : sw_round_f64(odd, recipe->result_format);
}

/* This returns whether the bits are certain. The margin covers the roundings in `lost`, and in the
 * ends of the interval. */
SW_ANYWHERE bool sw_settle_float(const sw_recipe *recipe, sw_running_float sum, uint64_t *bits) {
    const sw_format format = recipe->result_format;
    const uint32_t both_infinities = SW_SAW_POSITIVE_INFINITY | SW_SAW_NEGATIVE_INFINITY;
    if (sum.flags & both_infinities) {
        *bits = (sum.flags & both_infinities) == both_infinities ? sw_format_nan(format)
                : sum.flags & SW_SAW_POSITIVE_INFINITY
                    ? sw_format_infinity(format)
                    : sw_format_infinity(format) | sw_format_sign(format);
        return true;
    }
    sw_tidy_float(&sum);
    if (sum.lost == 0 && sum.low == sum.low) {
        *bits = sum.high == 0 ? (sum.flags == SW_SAW_NEGATIVE ? sw_format_sign(format) : 0)
                              : sw_round_pair(recipe, sum.high, sum.low);
        return true;
    }
    const double margin = 4 * sum.lost + __builtin_fabs(sum.low) * 0x1p-50;
    sw_running_float lower = {sum.high, sum.low - margin, 0, 0};
    sw_running_float upper = {sum.high, sum.low + margin, 0, 0};
    sw_tidy_float(&lower);
    sw_tidy_float(&upper);
    *bits = sw_round_pair(recipe, lower.high, lower.low);
    return lower.low + upper.low == lower.low + upper.low &&
           *bits == sw_round_pair(recipe, upper.high, upper.low);
}

/* ---- Floats, exactly ------------------------------------------------------------------------ */

/* The limbs are limbs[i * stride]. Rounding leaves their magnitude there, so they may be negated.
 */
typedef struct sw_running_exact {
    int64_t *limbs;
    int stride;
    uint32_t flags;
    uint32_t uncarried; /* So many terms have come since the limbs were carried. */
    bool is_negated;
} sw_running_exact;

SW_ANYWHERE void sw_clear_exact(const sw_scanner *scanner, sw_running_exact *sum) {
    SW_NO_UNROLL
    for (int limb = 0; limb < scanner->recipe.window.limbs; limb++) {
        sum->limbs[limb * sum->stride] = 0;
    }
    sum->flags = sum->uncarried = 0;
    sum->is_negated = false;
}

SW_ANYWHERE void sw_add_exact(const sw_scanner *scanner, sw_running_exact *sum, uint64_t bits) {
    const sw_term term = sw_term_of(&scanner->addends, bits);
    sum->flags |= sw_is_nan_term(term) && scanner->recipe.skip_nan ? 0 : term.flags;
    const int64_t value = sw_signed_value(term);
    const sw_digits digits = sw_digits_of(sum->is_negated ? -value : value, term.shift);
    int64_t *at = sum->limbs + digits.limb * sum->stride;
    at[0] += digits.low;
    at[sum->stride] += digits.middle;
    at[2 * sum->stride] += digits.high;
    if (++sum->uncarried >> 29 != 0) {
        sw_carry_limbs(sum->limbs, sum->stride, scanner->recipe.window.limbs);
        sum->uncarried = 0;
    }
}

SW_ANYWHERE uint64_t sw_round_exact(const sw_scanner *scanner, sw_running_exact *sum) {
    const sw_window window = scanner->recipe.window;
    int begin = 0;
    int end = window.limbs;
    SW_NO_UNROLL
    for (; end > 0 && sum->limbs[(end - 1) * sum->stride] == 0; end--) {
    }
    SW_NO_UNROLL
    for (; begin < end && sum->limbs[begin * sum->stride] == 0; begin++) {
    }
    /* One more limb takes the highest one's carry. */
    const sw_window used = {window.unit + begin * SW_DIGIT_BITS,
                            end + (end < window.limbs) - begin};
    sw_total total = {sw_leading_of_limbs(sum->limbs + begin * sum->stride, sum->stride, used),
                      sum->flags, 0, 1};
    sum->is_negated = total.sum.high != 0 && total.sum.negative != sum->is_negated;
    total.sum.negative = sum->is_negated;
    sw_recipe recipe = scanner->recipe;
    recipe.rounds = SW_ROUNDS_SUM; /* A constant leaves no code for the others. */
    return sw_float_result(total, &recipe);
}

/* ---- Integers ------------------------------------------------------------------------------- */

/* This is high * 2^64 + low. */
typedef struct sw_running_integer {
    uint64_t low;
    int64_t high;
} sw_running_integer;

SW_ANYWHERE void sw_merge_integers(sw_running_integer *sum, const sw_running_integer *other) {
    sum->low += other->low;
    sum->high += other->high + (sum->low < other->low);
}

SW_ANYWHERE void sw_add_integer(const sw_scanner *scanner, sw_running_integer *sum, uint64_t bits) {
    const uint64_t sign_bit = scanner->recipe.sign_bit;
    const uint64_t value = scanner->ordering.is_bool ? bits != 0 : bits;
    const sw_running_integer term = {(value ^ sign_bit) - sign_bit, value & sign_bit ? -1 : 0};
    sw_merge_integers(sum, &term);
}

/* This returns whether the sum fits. The bits are those of the nearest limit if not. */
SW_ANYWHERE bool sw_settle_integer(const sw_recipe *recipe, sw_running_integer sum,
                                   uint64_t *bits) {
    const bool is_signed = recipe->sign_bit != 0;
    const bool fits = sum.high == (is_signed ? (int64_t)sum.low >> 63 : 0);
    *bits = fits ? sum.low : is_signed ? (uint64_t)INT64_MAX + (sum.high < 0) : UINT64_MAX;
    return fits;
}

/* ---- Extremes ------------------------------------------------------------------------------- */

typedef struct sw_running_extreme {
    uint64_t key;
    uint32_t has_element; /* It counts a skipped one too. */
} sw_running_extreme;

SW_ANYWHERE void sw_merge_extremes(sw_running_extreme *best, const sw_running_extreme *other) {
    best->key = sw_max(best->key, other->key);
    best->has_element |= other->has_element;
}

SW_ANYWHERE void sw_add_extreme(const sw_scanner *scanner, sw_running_extreme *best,
                                uint64_t bits) {
    const sw_running_extreme offered = {sw_key_of_bits(bits, &scanner->ordering), 1};
    sw_merge_extremes(best, &offered);
}

SW_ANYWHERE uint64_t sw_settle_extreme(const sw_ordering *ordering, sw_running_extreme best) {
    return best.has_element ? sw_bits_of_key(best.key, ordering) : ordering->identity;
}
