/* This finds the segments of a sparse product, and the exact terms of its results. */
#pragma once

#include "arithmetic/moments.h"

typedef struct sw_sparse_recipe {
    sw_recipe result; /* Its window holds the products, and any old result. */
    sw_addends table;
    sw_addends weight;
    sw_addends old;
    uint64_t one; /* These bits stand for a weight that is not given. */
    /* A negative number is read as unsigned, and these two leave it out. */
    uint64_t last_offset;
    uint64_t slots;
    uint32_t offset_width;
    uint32_t index_width;
    bool is_precise; /* One f64 has too few bits to estimate these results. */
} sw_sparse_recipe;

/* Offsets and indices have 32 or 64 bits. */
static inline uint64_t sw_highest_integer(sw_type type) {
    return (sw_type_bytes(type) == 8 ? UINT64_MAX : UINT32_MAX) - sw_integer_sign_bit(type);
}

static inline sw_sparse_recipe sw_sparse_recipe_of(const sw_sparse_problem *problem) {
    const sw_type type = problem->type;
    const sw_type old = problem->flags & SW_ACCUMULATE ? problem->result_type : type;
    const int unit = 2 * sw_unit_exponent(type);
    const int top = 2 * sw_top_exponent(type);
    const sw_window window =
        sw_window_between(sw_unit_exponent(old) < unit ? sw_unit_exponent(old) : unit,
                          sw_top_exponent(old) > top ? sw_top_exponent(old) : top);
    const sw_window from_one = {0, 0};
    const sw_format format = sw_format_of(type);
    const uint64_t base = (uint64_t)problem->base;
    const uint64_t last_index = sw_min(sw_highest_integer(problem->index_type), INT64_MAX) - base;
    sw_sparse_recipe recipe = {
        sw_recipe_of(SW_SUM, type, problem->result_type, 0),
        sw_addends_of(type, window),
        sw_addends_of(type, from_one),
        sw_addends_of(old, window),
        ((UINT64_C(1) << (format.exponent_bits - 1)) - 1) << format.fraction_bits,
        sw_min((uint64_t)problem->entries, sw_highest_integer(problem->offsets_type) - base),
        sw_min((uint64_t)problem->slots, last_index + 1),
        (uint32_t)sw_type_bytes(problem->offsets_type),
        (uint32_t)sw_type_bytes(problem->index_type),
        type == SW_F64 || problem->result_type == SW_F64};
    recipe.result.window = window;
    return recipe;
}

SW_ANYWHERE const char *sw_nth(const void *first, uint64_t number, int64_t stride) {
    return (const char *)first + (int64_t)number * stride;
}

SW_ANYWHERE uint64_t sw_load_index(const char *from, uint32_t width) {
    return width == 8 ? sw_load_bits(from, 8) : sw_load_bits(from, 4);
}

/* A segment with bad offsets is empty. */
typedef struct sw_entries {
    uint64_t begin;
    uint64_t end;
    bool is_bad;
} sw_entries;

SW_ANYWHERE sw_entries sw_entries_of(const sw_sparse_problem *problem,
                                     const sw_sparse_recipe *recipe, uint64_t segment) {
    const char *from = sw_nth(problem->offsets, segment, problem->offsets_stride);
    const uint64_t begin = sw_load_index(from, recipe->offset_width) - (uint64_t)problem->base;
    const uint64_t end = sw_load_index(from + problem->offsets_stride, recipe->offset_width) -
                         (uint64_t)problem->base;
    const bool is_bad = begin > end || end > recipe->last_offset;
    const sw_entries entries = {is_bad ? 0 : begin, is_bad ? 0 : end, is_bad};
    return entries;
}

/* The index is bad unless this is below the recipe's slots. */
SW_ANYWHERE uint64_t sw_slot_of(const sw_sparse_problem *problem, const sw_sparse_recipe *recipe,
                                uint64_t entry) {
    return sw_load_index(sw_nth(problem->indices, entry, problem->index_stride),
                         recipe->index_width) -
           (uint64_t)problem->base;
}

/* `column` is the element's offset in a row of the table. */
SW_ANYWHERE sw_product sw_sparse_term(const sw_sparse_problem *problem,
                                      const sw_sparse_recipe *recipe, uint64_t entry,
                                      int64_t column) {
    const uint32_t width = recipe->table.type.width;
    const uint64_t slot = sw_slot_of(problem, recipe, entry);
    uint64_t element = 0;
    uint64_t weight = recipe->one;
    if (slot < recipe->slots) {
        element = sw_load_bits(sw_nth(problem->table, slot, problem->slot_stride) + column, width);
        if (problem->weights) {
            weight = sw_load_bits(sw_nth(problem->weights, entry, problem->weight_stride), width);
        }
    }
    return sw_product_of(sw_term_of(&recipe->weight, weight), sw_term_of(&recipe->table, element));
}

SW_ANYWHERE sw_product sw_old_term(const sw_sparse_recipe *recipe, const char *result) {
    const sw_term term = sw_term_of(&recipe->old, sw_load_bits(result, recipe->old.type.width));
    const sw_product product = {term.magnitude, term.shift, term.flags};
    return product;
}
