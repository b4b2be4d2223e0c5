#include "backend_cpu_ref/ref_cells.h"

#include "backend_cpu_ref/ref_slots.h"
#include "backend_cpu_ref/variance.h"

static void add_cell(ref_sum *sum, const sw_cell_form *form, const int64_t *cell) {
    const bool has_terms = cell[SW_CELL_TERMS] != 0;
    sum->terms = (int64_t)(((uint64_t)sum->terms + (uint64_t)cell[SW_CELL_TERMS]) & INT64_MAX);
    sum->saw_sign[0] |= cell[SW_CELL_NOT_MINUS_ZERO] != 0;
    sum->saw_sign[1] |= has_terms;
    sum->saw_infinity[0] |= cell[SW_CELL_PLUS_INFINITY] != 0;
    sum->saw_infinity[1] |= cell[SW_CELL_MINUS_INFINITY] != 0;
    for (int word = SW_CELL_LIMBS; word < form->words; word++) {
        ref_sum_add_scaled(sum, cell[word], (int)form->unit + 32 * (word - SW_CELL_LIMBS));
    }
}

void ref_merge_sum(const sw_cell_form *form, int64_t *cell, ref_sum *sum) {
    add_cell(sum, form, cell);
    const ref_magnitude total = ref_sum_twos_complement(sum);
    bool is_zero = true;
    for (int word = SW_CELL_LIMBS; word < form->words; word++) {
        const uint32_t digit = ref_digit_at(&total, (int)form->unit + 32 * (word - SW_CELL_LIMBS));
        cell[word] = word + 1 < form->words ? (int64_t)digit : (int64_t)(int32_t)digit;
        is_zero &= digit == 0;
    }
    cell[SW_CELL_TERMS] = ref_reduction_of(form->op).divides ? sum->terms : sum->terms > 0;
    cell[SW_CELL_PLUS_INFINITY] = sum->saw_infinity[0] || sum->saw_nan;
    cell[SW_CELL_MINUS_INFINITY] = sum->saw_infinity[1] || sum->saw_nan;
    cell[SW_CELL_NOT_MINUS_ZERO] =
        sum->saw_sign[0] || !is_zero || cell[SW_CELL_PLUS_INFINITY] || cell[SW_CELL_MINUS_INFINITY];
}

/* Returns false if the sum does not fit. */
static bool round_sum(const sw_round_problem *problem, const int64_t *cell, void *value) {
    const sw_cell_form *form = &problem->form;
    ref_sum sum = {0};
    add_cell(&sum, form, cell);
    if (ref_is_float(problem->value_type)) {
        ref_store_sum(problem->value_type, value, &sum, form->op);
        return true;
    }
    const ref_magnitude total = ref_sum_twos_complement(&sum);
    unsigned __int128 bits = 0;
    for (int exponent = 96; exponent >= 0; exponent -= 32) {
        bits = bits << 32U | ref_digit_at(&total, exponent);
    }
    return ref_store_nearest(problem->value_type, value, (ref_integer)bits);
}

static void round_variance(const sw_round_problem *problem, int64_t index, void *value) {
    ref_sum sum = {0};
    ref_sum squares = {0};
    add_cell(&sum, &problem->sum_form, problem->sums + index * problem->sum_form.words);
    add_cell(&squares, &problem->form, problem->cells + index * problem->form.words);
    ref_store_bits(problem->value_type, value,
                   ref_variance(&sum, &squares, problem->ddof,
                                ref_reduction_of(problem->form.op).takes_root,
                                ref_format_of(problem->value_type)));
}

static uint64_t all_bits_of(sw_type type) {
    /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): the type has been checked */
    return type == SW_BOOL ? 1 : UINT64_MAX >> (64 - 8 * sw_type_bytes(type));
}

/* Numbers the type's values from the lowest up, or for a minimum from the highest down. */
static uint64_t key_of(const sw_cell_form *form, bool lowest, const void *element) {
    const sw_type type = form->type;
    uint64_t rank = 0;
    if (!ref_is_float(type)) {
        rank = (uint64_t)(ref_load_integer(type, element) - ref_lowest_integer(type));
    } else if (isnan(ref_load_float(type, element))) {
        return form->flags & SW_SKIP_NAN ? 0 : all_bits_of(type);
    } else {
        const uint64_t sign = ref_sign_bit(ref_format_of(type));
        uint64_t bits = 0;
        memcpy(&bits, element, sw_type_bytes(type));
        rank = bits & sign ? sign - 1 - (bits - sign) : sign + bits;
    }
    return lowest ? all_bits_of(type) - rank : rank;
}

static uint64_t bits_of_key(sw_type type, bool lowest, uint64_t key) {
    const uint64_t rank = lowest ? all_bits_of(type) - key : key;
    if (!ref_is_float(type)) {
        return (uint64_t)(ref_lowest_integer(type) + rank);
    }
    const uint64_t sign = ref_sign_bit(ref_format_of(type));
    if (key == 0 || key == all_bits_of(type)) {
        return ref_nan_bits(ref_format_of(type));
    }
    return rank >= sign ? rank - sign : sign + (sign - 1 - rank);
}

static void merge_extreme(const sw_cell_form *form, uint64_t *into, const uint64_t *from) {
    const bool has_position = ref_reduction_of(form->op).finds_position;
    const uint64_t key = into[SW_CELL_KEY];
    for (int word = 0; word < form->words; word++) {
        const bool by_key = has_position && word == SW_CELL_SECOND && from[SW_CELL_KEY] != key;
        if (by_key ? from[SW_CELL_KEY] > key : from[word] > into[word]) {
            into[word] = from[word];
        }
    }
}

void ref_offer_element(const sw_cell_form *form, int64_t *cell, const void *element,
                       int64_t position) {
    const ref_reduction row = ref_reduction_of(form->op);
    uint64_t alone[] = {1, key_of(form, row.seeks_lowest, element), 0};
    if (row.finds_maximum_too) {
        alone[SW_CELL_SECOND] = key_of(form, false, element);
    } else if (alone[SW_CELL_KEY] != 0 || !ref_is_float(form->type)) {
        alone[SW_CELL_SECOND] = (uint64_t)(INT64_MAX - position);
    }
    merge_extreme(form, (uint64_t *)cell, alone);
}

static void store_extreme(sw_type type, bool lowest, const int64_t *cell, int word, void *to) {
    ref_store_bits(type, to,
                   cell[SW_CELL_SEEN] ? bits_of_key(type, lowest, (uint64_t)cell[word])
                                      : ref_identity_bits(type, lowest));
}

sw_status ref_merge_cells(const sw_call *call, const sw_merge_problem *problem) {
    (void)call;
    const sw_cell_form *form = &problem->form;
    for (int64_t index = 0; index < problem->count; index++) {
        int64_t *into = problem->into + index * form->words;
        const int64_t *from = problem->from ? problem->from + index * form->words : NULL;
        if (ref_reduction_of(form->op).sums) {
            ref_sum sum = {0};
            if (from) {
                add_cell(&sum, form, from);
            }
            ref_merge_sum(form, into, &sum);
        } else if (from && form->op == 0) {
            *(uint64_t *)into += (uint64_t)*from;
        } else if (from) {
            merge_extreme(form, (uint64_t *)into, (const uint64_t *)from);
        }
    }
    return SW_OK;
}

sw_status ref_round_cells(const sw_call *call, const sw_round_problem *problem) {
    const sw_cell_form *form = &problem->form;
    for (int64_t index = 0; index < problem->kept.count; index++) {
        const int64_t *cell = problem->cells + index * form->words;
        const int64_t first = sw_layout_offset(&problem->kept, 1, index);
        const int64_t second = sw_layout_offset(&problem->kept_second, 1, index);
        if (ref_reduction_of(form->op).sums) {
            if (!round_sum(problem, cell, (char *)problem->value + first)) {
                ref_report(call, SW_FAULT_OVERFLOW, index);
            }
        } else if (ref_reduction_of(form->op).deviates) {
            round_variance(problem, index, (char *)problem->value + first);
        } else if (problem->value) {
            store_extreme(form->type, ref_reduction_of(form->op).seeks_lowest, cell, SW_CELL_KEY,
                          (char *)problem->value + first);
        }
        if (problem->maximum) {
            store_extreme(form->type, false, cell, SW_CELL_SECOND,
                          (char *)problem->maximum + second);
        }
        if (problem->position) {
            *(int64_t *)((char *)problem->position + second) =
                cell[SW_CELL_SECOND] > 0 ? INT64_MAX - cell[SW_CELL_SECOND] : -1;
        }
    }
    return SW_OK;
}
