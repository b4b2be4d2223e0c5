/* Recognising imported words that no elements could have produced. */
#include "api/accumulator/accumulator_state.h"
#include "arithmetic/format.h"

static bool is_sum_cell(const sw_cell_form *form, const char *cell, int64_t parts) {
    const sw_type_kind kind = sw_type_kind_of(form->type);
    const int64_t terms = sw_word_at(cell, SW_CELL_TERMS);
    /* This many parts hold a value. */
    const int64_t holders = sw_word_at(cell, SW_CELL_NOT_MINUS_ZERO);
    const bool has_sign =
        (kind == SW_KIND_SIGNED || kind == SW_KIND_FLOAT) && !sw_op_has(form->op, SW_OP_SQUARES);
    if (!sw_is_within(terms, 0, sw_op_has(form->op, SW_OP_DIVIDES) ? INT64_MAX : parts) ||
        !sw_is_within(holders, 0, terms < parts ? terms : parts)) {
        return false;
    }
    bool is_good = sw_is_within(sw_word_at(cell, form->words - 1), has_sign ? -holders : 0, 0);
    int64_t carry = 0;
    for (int32_t word = SW_CELL_PLUS_INFINITY; is_good && word < form->words - 1; word++) {
        const int64_t most = word >= SW_CELL_LIMBS ? SW_DIGIT_MASK : kind == SW_KIND_FLOAT;
        is_good = sw_is_within(sw_word_at(cell, word), 0, most * holders);
        carry = is_good && word >= SW_CELL_LIMBS ? (carry + sw_word_at(cell, word)) >> 32 : 0;
    }
    /* Limbs that are each in range for several parts may still add up to more than a cell holds. */
    return is_good && sw_is_within(sw_word_at(cell, form->words - 1) + carry, has_sign ? -1 : 0, 0);
}

static uint64_t highest_key(const sw_cell_form *form) {
    return sw_all_bits(form->type);
}

static bool is_nan_key(const sw_cell_form *form, uint64_t key) {
    return sw_type_kind_of(form->type) == SW_KIND_FLOAT &&
           key == (form->flags & SW_SKIP_NAN ? 0 : highest_key(form));
}

static bool is_number_key(const sw_cell_form *form, uint64_t key) {
    const bool is_float = sw_type_kind_of(form->type) == SW_KIND_FLOAT;
    /* The keys beyond each infinity would be those of the NaNs. */
    const uint64_t lowest =
        is_float ? (UINT64_C(1) << sw_format_of(form->type).fraction_bits) - 1 : 0;
    return key >= lowest && key <= highest_key(form) - lowest;
}

/* Returns the most elements that can have reached a cell of a reduction. */
static uint64_t elements_of(const sw_accumulator_spec *spec, int64_t cell) {
    if (spec->offsets) {
        const int64_t *offsets = spec->offsets->data;
        return (uint64_t)(offsets[cell + 1] - offsets[cell]);
    }
    uint64_t count = 1; /* It wraps only if a later length is 0. */
    bool has_any_length = false;
    for (int32_t axis = 0; axis < spec->ndim; axis++) {
        if (spec->shape[axis] == SW_ANY_LENGTH) {
            has_any_length = true;
        } else if (sw_selects_axis(spec->axes, axis)) {
            count *= (uint64_t)spec->shape[axis];
        }
    }
    return has_any_length && count > 0 ? INT64_MAX : count;
}

static bool is_extreme_cell(const sw_cell_form *form, const char *cell, uint64_t elements) {
    const uint64_t key = (uint64_t)sw_word_at(cell, SW_CELL_KEY);
    const int64_t second = form->words > SW_CELL_SECOND ? sw_word_at(cell, SW_CELL_SECOND) : 0;
    if (sw_word_at(cell, SW_CELL_SEEN) != 1) {
        return sw_word_at(cell, SW_CELL_SEEN) == 0 && key == 0 && second == 0;
    }
    const bool is_nan = is_nan_key(form, key);
    if (elements == 0 || !(is_nan || is_number_key(form, key))) {
        return false;
    }
    if (sw_finds_position(form->op)) {
        const bool is_skipped = is_nan && key == 0;
        return is_skipped ? second == 0 : second > 0 && (uint64_t)(INT64_MAX - second) < elements;
    }
    if (!sw_finds_both_extremes(form->op)) {
        return true;
    }
    const uint64_t maximum = (uint64_t)second;
    return is_nan ? maximum == key
                  : is_number_key(form, maximum) && highest_key(form) - key <= maximum;
}

bool sw_is_possible_cell(const sw_accumulator *self, int64_t cell, const char *words,
                         int64_t parts) {
    const sw_cell_form *form = &self->form;
    if (cell >= self->cells && sw_is_variance(self)) {
        return is_sum_cell(&self->squares, words, parts);
    }
    if (cell >= self->cells || form->op == 0) {
        return sw_word_at(words, 0) >= 0;
    }
    return sw_finds_extreme(form->op) ? is_extreme_cell(form, words, elements_of(&self->spec, cell))
                                      : is_sum_cell(form, words, parts);
}
