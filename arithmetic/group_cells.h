/* A reduction by key keeps a cell of 64-bit words for each result, which takes its elements in any
 * order. A cell of zeros holds nothing.
 *
 * The words of an extreme are only ever raised, and the others are only added to. Sums are the
 * accumulators of exact.h, but their limbs span just the bits that a survey of the input has found.
 * So most data needs a few words for each result, and nothing is estimated. */
#pragma once

#include "arithmetic/moments.h"
#include "arithmetic/ordering.h"

enum {
    SW_GROUP_COUNT = 0, /* Skipped NaNs do not count. Any limbs follow it. */
    SW_GROUP_KEY = 0,   /* An extreme has this word instead. */
    SW_GROUP_SECOND = 1 /* It is the maximum's key, or INT64_MAX less the position. */
};

/* A cell ends with these counters, if the survey has found a use for them. A NaN counts as both
 * infinities. */
enum {
    SW_GROUP_PLUS_INFINITIES,
    SW_GROUP_MINUS_INFINITIES,
    SW_GROUP_MINUS_ZEROS,
    SW_GROUP_SPECIALS
};

typedef struct sw_group_rules {
    sw_moment_recipe moments;
    sw_search search;
    bool finds_extreme;
    bool finds_position;
    bool adds_terms;
    bool adds_squares;
    bool needs_count;
    int headroom; /* A sum may need so many limbs more than its terms. */
    uint32_t second_width;
    uint64_t groups;
    uint64_t key_sign_bit;
    uint64_t key_origin;
} sw_group_rules;

static inline sw_group_rules sw_group_rules_of(const sw_by_key_problem *problem) {
    const sw_reduce_problem *reduction = problem->reduction;
    const sw_reduce_op op = reduction->op;
    const uint64_t sign_bit = sw_integer_sign_bit(problem->keys_type);
    const sw_type second_type = sw_finds_position(op) ? SW_I64
                                : reduction->mean     ? reduction->mean_type
                                                      : reduction->type;
    const sw_group_rules rules = {sw_moment_recipe_of(reduction),
                                  sw_search_of(op, reduction->type, reduction->flags),
                                  sw_finds_extreme(op),
                                  sw_finds_position(op),
                                  sw_op_has(op, SW_OP_SUMS | SW_OP_DEVIATES) &&
                                      !sw_op_has(op, SW_OP_SQUARES),
                                  sw_op_has(op, SW_OP_SQUARES | SW_OP_DEVIATES),
                                  sw_op_has(op, SW_OP_DIVIDES | SW_OP_DEVIATES | SW_OP_COUNTS),
                                  reduction->layout.count >> SW_DIGIT_BITS ? 2 : 1,
                                  (uint32_t)sw_type_bytes(second_type),
                                  (uint64_t)problem->groups,
                                  sign_bit,
                                  sign_bit + (uint64_t)problem->keys_base};
    return rules;
}

static inline void *sw_second_output_of(const sw_reduce_problem *problem) {
    return problem->position  ? problem->position
           : problem->maximum ? problem->maximum
                              : problem->mean;
}

/* A bad key gives rules->groups or more. */
SW_ANYWHERE uint64_t sw_group_of_key(const sw_group_rules *rules, uint64_t bits) {
    return (bits ^ rules->key_sign_bit) - rules->key_origin;
}

SW_ANYWHERE bool sw_surveys_terms(const sw_group_rules *rules) {
    return rules->moments.addends.type.is_float && (rules->adds_terms || rules->adds_squares);
}

/* ---- The layout of a cell ------------------------------------------------------------------- */

typedef struct sw_group_cell {
    int unit;  /* The sum's first limb counts in 2^unit, and that of the squares in its square. */
    int shift; /* This leads from the shift of an sw_term to that unit. */
    int span;  /* The terms reach so many limbs. */
    int sum_limbs;
    int square_limbs;
    int words;
    bool has_specials;
} sw_group_cell;

/* The terms are below 2^top, and are multiples of 2^(top - 32 * span). */
SW_ANYWHERE sw_group_cell sw_group_cell_of(const sw_group_rules *rules, int top, int span,
                                           bool has_specials) {
    const int unit = top - span * SW_DIGIT_BITS;
    const int sum_limbs = rules->adds_terms ? span + rules->headroom : 0;
    /* A variance multiplies the squares by the count. */
    const int square_limbs = !rules->adds_squares ? 0
                             : rules->adds_terms  ? 2 * sum_limbs
                                                  : 2 * span + rules->headroom;
    const int first_words = rules->finds_position || rules->search.has_second ? 2 : 1;
    const sw_group_cell cell = {
        unit,
        rules->moments.mean.window.unit - unit,
        span,
        sum_limbs,
        square_limbs,
        first_words + sum_limbs + square_limbs + (has_specials ? SW_GROUP_SPECIALS : 0),
        has_specials};
    return cell;
}

/* This cell holds any input. It is the one in use if there is no survey. */
static inline sw_group_cell sw_widest_group_cell(const sw_group_rules *rules) {
    const sw_real_type *type = &rules->moments.addends.type;
    const int bits = type->is_float ? sw_top_exponent(type->type) - sw_unit_exponent(type->type)
                                    : 8 * (int)type->width;
    const int span = (bits + SW_DIGIT_BITS - 1) / SW_DIGIT_BITS;
    return sw_group_cell_of(rules, sw_unit_exponent(type->type) + span * SW_DIGIT_BITS, span,
                            sw_surveys_terms(rules));
}

/* With less scratch than the cells take, the input is read again for each share of the results. The
 * preferred scratch holds up to 4 GiB of them, unless the terms span more than 64 binades. */
static inline sw_scratch sw_group_cells_scratch(const sw_group_rules *rules, uint64_t results) {
    const uint64_t least_bytes = 64 << 10;
    const uint64_t cheap_bytes = 16 << 20;
    const uint64_t most_bytes = UINT64_C(4) << 30;
    const uint64_t most_shares = 256;
    const sw_group_cell widest = sw_widest_group_cell(rules);
    const int usual_span = rules->moments.addends.type.width == 8 ? 4 : 3;
    const sw_group_cell usual = sw_group_cell_of(
        rules, 0, widest.span < usual_span ? widest.span : usual_span, widest.has_specials);
    const uint64_t counted = sw_max(sw_min(results, most_bytes * most_shares), 1);
    const uint64_t all = counted * (uint64_t)widest.words * sizeof(int64_t);
    const uint64_t least = sw_min(all, sw_max(least_bytes, all / most_shares));
    const uint64_t preferred =
        sw_max(sw_min(all, cheap_bytes), counted * (uint64_t)usual.words * sizeof(int64_t));
    const sw_scratch scratch = {sw_min(least, most_bytes), sw_min(preferred, most_bytes)};
    return scratch;
}

/* ---- Adding --------------------------------------------------------------------------------- */

/* This gives a bit for each of the SW_GROUP_SPECIALS that a float term counts in. */
SW_ANYWHERE uint32_t sw_specials_of(const sw_group_rules *rules, sw_term term) {
    if (term.flags > SW_SAW_NEGATIVE) {
        const bool is_squared = !rules->adds_terms && !sw_is_nan_term(term);
        return is_squared ? 1 : term.flags / SW_SAW_POSITIVE_INFINITY;
    }
    const bool is_minus_zero = term.flags == SW_SAW_NEGATIVE && term.magnitude == 0;
    return is_minus_zero && rules->adds_terms ? 1U << SW_GROUP_MINUS_ZEROS : 0;
}

/* No float has the key 0 or 1, so 1 tells a group of skipped NaNs from an empty one. */
SW_ANYWHERE uint64_t sw_group_key_of(uint64_t bits, const sw_ordering *ordering) {
    return sw_max(sw_key_of_bits(bits, ordering), ordering->is_float);
}

SW_ANYWHERE bool sw_has_position(uint64_t key, const sw_ordering *ordering) {
    return key > 1 || !ordering->is_float;
}

/* This makes room for 2^30 more terms. Here and below, a cell's words are words[i * stride]. */
SW_ANYWHERE void sw_carry_group(int64_t *words, int stride, const sw_group_cell *cell) {
    sw_carry_limbs(words + stride, stride, cell->sum_limbs);
    sw_carry_limbs(words + (1 + cell->sum_limbs) * stride, stride, cell->square_limbs);
}

/* ---- Finishing ------------------------------------------------------------------------------ */

typedef struct sw_group_result {
    uint64_t value;
    uint64_t second; /* It is a position, a maximum or a mean. */
    bool overflows;
} sw_group_result;

SW_ANYWHERE uint64_t sw_extreme_of_group(int64_t word, const sw_ordering *ordering) {
    const uint64_t key = (uint64_t)word;
    return key == 0                         ? ordering->identity
           : sw_has_position(key, ordering) ? sw_bits_of_key(key, ordering)
                                            : ordering->nan_bits;
}

SW_ANYWHERE sw_group_result sw_finish_group_extreme(const int64_t *words, int stride,
                                                    const sw_group_rules *rules) {
    sw_group_result result = {sw_extreme_of_group(words[SW_GROUP_KEY], &rules->search.first), 0,
                              false};
    if (rules->search.has_second) {
        result.second = sw_extreme_of_group(words[SW_GROUP_SECOND * stride], &rules->search.second);
    } else if (rules->finds_position) {
        const int64_t word = words[SW_GROUP_SECOND * stride];
        result.second = (uint64_t)(word > 0 ? INT64_MAX - word : -1);
    }
    return result;
}

SW_ANYWHERE uint64_t sw_flags_of_group(const int64_t *words, int stride, const sw_group_cell *cell,
                                       uint64_t count) {
    if (!cell->has_specials) {
        return SW_SAW_POSITIVE;
    }
    const int64_t *specials = words + (cell->words - SW_GROUP_SPECIALS) * stride;
    const bool is_minus_zero =
        count > 0 && (uint64_t)specials[SW_GROUP_MINUS_ZEROS * stride] == count;
    return (
        uint64_t)((is_minus_zero ? SW_SAW_NEGATIVE : SW_SAW_POSITIVE) |
                  (specials[SW_GROUP_PLUS_INFINITIES * stride] ? SW_SAW_POSITIVE_INFINITY : 0) |
                  (specials[SW_GROUP_MINUS_INFINITIES * stride] ? SW_SAW_NEGATIVE_INFINITY : 0));
}

/* This takes any reduction but an extreme, and overwrites the limbs. */
SW_ANYWHERE sw_group_result sw_finish_group_sums(int64_t *words, int stride,
                                                 const sw_group_cell *cell,
                                                 const sw_group_rules *rules, uint64_t count) {
    sw_group_result result = {count, 0, false};
    if (rules->moments.counts) {
        return result;
    }
    const sw_window terms = {cell->unit, cell->sum_limbs};
    const sw_window squares = {2 * cell->unit, cell->square_limbs};
    const sw_total total = {
        sw_leading_of_limbs(words + stride, stride, rules->adds_terms ? terms : squares),
        sw_flags_of_group(words, stride, cell, count), 0, count};
    const bool deviates = rules->adds_terms && rules->adds_squares;
    if (!deviates || rules->moments.has_mean) {
        result.value = result.second = sw_result_of(
            total, deviates ? &rules->moments.mean : &rules->moments.result, &result.overflows);
    }
    if (deviates) {
        sw_moment_recipe narrowed = rules->moments;
        narrowed.mean.window = terms;
        narrowed.result.window = squares;
        result.value = sw_exact_variance(words + (1 + cell->sum_limbs) * stride, words + stride,
                                         stride, total, &narrowed);
    }
    return result;
}
