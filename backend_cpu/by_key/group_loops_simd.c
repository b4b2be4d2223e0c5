/* One loop finds the cells of a batch of elements, and another adds to them, so each is short. */
#include "backend_cpu/by_key/group_loops.h"

#include "backend_cpu/simd/bits.h"

enum {
    MOST_CACHED_BYTES = 256 << 10,
    ELEMENTS_AHEAD = 48
};

/* ---- The survey ----------------------------------------------------------------------------- */

CPU_INLINE void survey(sw_type type, const char *elements, int64_t stride, int64_t count,
                       cpu_float_survey *found) {
    const uint32_t width = (uint32_t)sw_type_bytes(type);
    const uint32_t infinity = ~0U << (32 - sw_format_of(type).exponent_bits);
    cpu_float_survey seen = *found;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = sw_load_bits(elements + i * stride, width);
        const uint32_t top_bits = width == 8 ? (uint32_t)(bits >> 32) | ((uint32_t)bits != 0)
                                             : (uint32_t)bits << (32 - 8 * width) % 32;
        const uint32_t magnitude = top_bits * 2;
        const uint32_t finite = magnitude & -(uint32_t)(magnitude < infinity);
        seen.specials |= (magnitude ^ finite) | (top_bits == 1U << 31);
        seen.largest = finite > seen.largest ? finite : seen.largest;
        seen.smallest = magnitude - 1 < seen.smallest ? magnitude - 1 : seen.smallest;
    }
    *found = seen;
}

void CPU_SIMD(cpu_survey_floats)(sw_type given, const char *elements, int64_t stride, int64_t count,
                                 cpu_float_survey *found) {
    if (stride == (int64_t)sw_type_bytes(given)) {
        CPU_WITH_FLOAT_TYPE(given, type,
                            survey(type, elements, (int64_t)sw_type_bytes(type), count, found));
    } else {
        CPU_WITH_FLOAT_TYPE(given, type, survey(type, elements, stride, count, found));
    }
}

/* ---- Taking a batch ------------------------------------------------------------------------- */

typedef struct batch {
    int64_t count;
    int64_t *cells[CPU_BATCH];
    uint64_t elements[CPU_BATCH];
    int64_t rows[CPU_BATCH];
} batch;

/* This gives how far ahead to ask for cells. */
CPU_INLINE int64_t start_fetching(const cpu_group_table *table, const batch *taken) {
    if (table->results.count * table->cell.words <= MOST_CACHED_BYTES / (int64_t)sizeof(int64_t)) {
        return CPU_BATCH;
    }
    for (int64_t i = 0; i < cpu_min(ELEMENTS_AHEAD, taken->count); i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the first `count` are set */
        cpu_prefetch((const char *)taken->cells[i], 0);
    }
    return ELEMENTS_AHEAD;
}

/* A cell's count and its highest limbs take most of the terms. */
CPU_INLINE void fetch(const batch *taken, int64_t count, int64_t later, int64_t highest_word) {
    if (later < count) {
        cpu_prefetch((const char *)taken->cells[later], 0);
        cpu_prefetch((const char *)taken->cells[later], highest_word * (int64_t)sizeof(int64_t));
    }
}

/* Signs are as good as random, so no branch depends on one. `minus` is -1 or 0. */
CPU_INLINE void add_digits(int64_t *limbs, unsigned __int128 magnitude, uint32_t shift,
                           int64_t minus, int bits) {
    const uint32_t within = shift % SW_DIGIT_BITS;
    unsigned __int128 rest = bits <= 64 + 31 ? (uint64_t)magnitude >> (SW_DIGIT_BITS - within)
                                             : magnitude >> (SW_DIGIT_BITS - within);
    limbs += shift / SW_DIGIT_BITS;
    limbs[0] += ((int64_t)((uint32_t)magnitude << within) ^ minus) - minus;
    for (int digit = 1; digit * SW_DIGIT_BITS < bits; digit++, rest >>= SW_DIGIT_BITS) {
        limbs[digit] += ((int64_t)(uint32_t)rest ^ minus) - minus;
    }
}

static void add_special(const cpu_group_table *table, int64_t *cell, uint64_t bits) {
    const sw_term term = sw_term_of(&table->rules->moments.addends, bits);
    if (table->rules->moments.result.skip_nan && sw_is_nan_term(term)) {
        return;
    }
    cell[SW_GROUP_COUNT]++;
    const uint32_t specials = table->cell.has_specials ? sw_specials_of(table->rules, term) : 0;
    for (int i = 0; specials >> i != 0; i++) {
        cell[table->cell.words - SW_GROUP_SPECIALS + i] += specials >> i & 1;
    }
}

CPU_INLINE void add_floats(const cpu_group_table *table, const batch *taken, sw_type type,
                           bool adds_terms, bool adds_squares) {
    const sw_format format = sw_format_of(type);
    const uint64_t infinity = sw_format_infinity(format);
    const int precision = format.fraction_bits + 1;
    const sw_group_cell layout = table->cell;
    const uint32_t most_shift = (uint32_t)(layout.span * SW_DIGIT_BITS - precision);
    const int64_t highest = adds_squares ? layout.sum_limbs + 2 * layout.span : layout.span;
    const int64_t ahead = start_fetching(table, taken);
    for (int64_t i = 0, count = taken->count; i < count; i++) {
        fetch(taken, count, i + ahead, highest);
        const uint64_t bits = taken->elements[i];
        int64_t *cell = taken->cells[i];
        if ((bits & infinity) == infinity || bits == sw_format_sign(format)) {
            add_special(table, cell, bits);
            continue;
        }
        const sw_term term = sw_term_of_finite(format, bits);
        /* A zero may lie below the limbs. */
        const uint32_t shift = (uint32_t)sw_min((uint32_t)(term.shift + layout.shift), most_shift);
        cell[SW_GROUP_COUNT]++;
        if (adds_terms) {
            add_digits(cell + 1, term.magnitude, shift, -(int64_t)(bits / sw_format_sign(format)),
                       precision + SW_DIGIT_BITS - 1);
        }
        if (adds_squares) {
            add_digits(cell + 1 + layout.sum_limbs,
                       (unsigned __int128)term.magnitude * term.magnitude, 2 * shift, 0,
                       2 * precision + SW_DIGIT_BITS - 1);
        }
    }
}

CPU_INLINE void add_integers(const cpu_group_table *table, const batch *taken, int bits_each,
                             bool adds_terms, bool adds_squares) {
    const sw_real_type type = table->rules->moments.addends.type;
    const sw_group_cell layout = table->cell;
    const int64_t ahead = start_fetching(table, taken);
    for (int64_t i = 0, count = taken->count; i < count; i++) {
        fetch(taken, count, i + ahead, layout.words - 1);
        const uint64_t bits = type.is_bool ? taken->elements[i] != 0 : taken->elements[i];
        const uint64_t minus = -(uint64_t)((bits & type.sign_bit) != 0);
        const uint64_t magnitude = (((bits ^ type.sign_bit) - type.sign_bit) ^ minus) - minus;
        int64_t *cell = taken->cells[i];
        cell[SW_GROUP_COUNT]++;
        if (adds_terms) {
            add_digits(cell + 1, magnitude, 0, (int64_t)minus, bits_each);
        }
        if (adds_squares) {
            add_digits(cell + 1 + layout.sum_limbs, (unsigned __int128)magnitude * magnitude, 0, 0,
                       2 * bits_each);
        }
    }
}

CPU_INLINE void add(const cpu_group_table *table, const batch *taken, bool adds_terms,
                    bool adds_squares) {
    const sw_real_type *element = &table->rules->moments.addends.type;
    if (element->is_float) {
        CPU_WITH_FLOAT_TYPE(element->type, type,
                            add_floats(table, taken, type, adds_terms, adds_squares));
    } else if (element->width == 8) {
        add_integers(table, taken, 64, adds_terms, adds_squares);
    } else {
        add_integers(table, taken, 32, adds_terms, adds_squares);
    }
}

/* This is sw_group_key_of, with no branch on a sign. */
CPU_INLINE uint64_t key_of(uint64_t bits, const sw_ordering *ordering, bool is_float) {
    if (!is_float) {
        return (ordering->is_bool ? bits != 0 : bits) ^ ordering->flip;
    }
    const uint32_t sign = 8 * ordering->width - 1;
    const uint64_t magnitude_bits = (UINT64_C(1) << sign) - 1;
    return (bits & magnitude_bits) > ordering->infinity
               ? ordering->nan_key | 1
               : bits ^ ordering->flip ^ (magnitude_bits & -(bits >> sign));
}

CPU_INLINE void seek(const cpu_group_table *table, const batch *taken, bool finds_position,
                     bool has_second) {
    const sw_search search = table->rules->search;
    const bool is_float = search.first.is_float;
    const int64_t ahead = start_fetching(table, taken);
    for (int64_t i = 0, count = taken->count; i < count; i++) {
        fetch(taken, count, i + ahead, 0);
        const uint64_t key = key_of(taken->elements[i], &search.first, is_float);
        const uint64_t second = has_second ? key_of(taken->elements[i], &search.second, is_float)
                                : sw_has_position(key, &search.first)
                                    ? (uint64_t)(INT64_MAX - taken->rows[i])
                                    : 0;
        cpu_raise_group((uint64_t *)taken->cells[i], key, second, finds_position, has_second);
    }
}

static void take(const cpu_group_table *table, const batch *taken) {
    const sw_group_rules *rules = table->rules;
    if (rules->finds_position) {
        seek(table, taken, true, false);
    } else if (rules->search.has_second) {
        seek(table, taken, false, true);
    } else if (rules->finds_extreme) {
        seek(table, taken, false, false);
    } else if (rules->adds_terms && rules->adds_squares) {
        add(table, taken, true, true);
    } else if (rules->adds_terms) {
        add(table, taken, true, false);
    } else if (rules->adds_squares) {
        add(table, taken, false, true);
    } else {
        add(table, taken, false, false);
    }
}

/* ---- Finding the cells ---------------------------------------------------------------------- */

/* These are some columns, and where they lie in a row. */
typedef struct stretch {
    cpu_range columns;
    int64_t offsets[CPU_BATCH];
} stretch;

CPU_INLINE void load_groups(const cpu_group_table *table, cpu_range rows, uint64_t *restrict groups,
                            uint32_t width) {
    const int64_t stride = table->problem->keys_stride;
    const char *keys = (const char *)table->problem->keys + rows.first * stride;
    for (int64_t i = 0; i < rows.count; i++) {
        groups[i] = sw_group_of_key(table->rules, sw_load_bits(keys + i * stride, width));
    }
}

/* Whether an element's result is in the table may be as good as random, so no branch depends on it.
 * This returns the number of bad keys. */
CPU_INLINE int64_t gather(const cpu_group_table *table, cpu_range rows, const uint64_t *groups,
                          const stretch *part, int64_t columns, batch *restrict to,
                          uint32_t width) {
    const sw_reduce_problem *problem = table->problem->reduction;
    const int64_t stride = problem->layout.strides[0][0];
    const char *input = problem->input;
    const uint64_t group_count = table->rules->groups;
    const uint64_t all_columns = (uint64_t)problem->columns;
    const uint64_t origin = (uint64_t)(table->results.first - part->columns.first);
    const uint64_t results = (uint64_t)table->results.count;
    const uint64_t words = (uint64_t)table->cell.words;
    int64_t *first_cell = table->words;
    int64_t count = 0;
    int64_t bad = 0;
    for (int64_t i = 0; i < rows.count; i++) {
        if (groups[i] >= group_count) {
            bad++;
            continue;
        }
        const uint64_t first = groups[i] * all_columns - origin;
        for (int64_t column = 0; column < columns; column++) {
            const uint64_t result = first + (uint64_t)column;
            to->cells[count] = first_cell + sw_min(result, results) * words;
            to->elements[count] =
                sw_load_bits(input + ((rows.first + i) * stride + part->offsets[column]), width);
            to->rows[count] = rows.first + i;
            count += result < results;
        }
    }
    to->count = count;
    return bad;
}

/* This runs STATEMENT, in which CONSTANT is 1, 2, 4 or 8 as `width` is. */
#define WITH_WIDTH(width, CONSTANT, STATEMENT)                                                     \
    do {                                                                                           \
        if ((width) == 1) {                                                                        \
            LET(CONSTANT, 1, STATEMENT);                                                           \
        } else if ((width) == 2) {                                                                 \
            LET(CONSTANT, 2, STATEMENT);                                                           \
        } else if ((width) == 4) {                                                                 \
            LET(CONSTANT, 4, STATEMENT);                                                           \
        } else {                                                                                   \
            LET(CONSTANT, 8, STATEMENT);                                                           \
        }                                                                                          \
    } while (0)
#define LET(CONSTANT, value, STATEMENT)                                                            \
    const uint32_t CONSTANT = value;                                                               \
    STATEMENT

static void find_groups(const cpu_group_table *table, cpu_range rows, uint64_t *groups) {
    const size_t key_width = sw_type_bytes(table->problem->keys_type);
    WITH_WIDTH(key_width, width, load_groups(table, rows, groups, width));
}

static int64_t find_cells(const cpu_group_table *table, cpu_range rows, const uint64_t *groups,
                          const stretch *part, batch *to) {
    const uint32_t element_width = table->rules->search.first.width;
    const int64_t columns = part->columns.count;
    int64_t bad = 0;
    WITH_WIDTH(element_width, width,
               bad = columns == 1 ? gather(table, rows, groups, part, 1, to, width)
                                  : gather(table, rows, groups, part, columns, to, width));
    return bad;
}

static void take_stretch(const cpu_group_table *table, cpu_range rows, const stretch *part,
                         cpu_faults *faults) {
    const int64_t at_once = CPU_BATCH / part->columns.count;
    uint64_t groups[CPU_BATCH];
    batch taken;
    for (int64_t done = 0; done < rows.count; done += at_once) {
        const cpu_range now = {rows.first + done, cpu_min(at_once, rows.count - done)};
        find_groups(table, now, groups);
        const int64_t bad = find_cells(table, now, groups, part, &taken);
        if (faults && bad > 0) {
            int64_t first = 0;
            while (first + 1 < now.count && groups[first] < table->rules->groups) {
                first++;
            }
            cpu_add_faults(faults, bad, now.first + first);
        }
        take(table, &taken);
    }
}

void CPU_SIMD(cpu_take_by_key)(const cpu_group_table *table, cpu_range rows, cpu_faults *faults) {
    const sw_reduce_problem *problem = table->problem->reduction;
    stretch part;
    for (int64_t first = 0; first < problem->columns; first += CPU_BATCH) {
        part.columns = (cpu_range){first, cpu_min(CPU_BATCH, problem->columns - first)};
        for (int64_t i = 0; i < part.columns.count; i++) {
            part.offsets[i] = sw_layout_offset(&problem->kept, 0, first + i);
        }
        take_stretch(table, rows, &part, first == 0 ? faults : NULL);
    }
}
