#include "backend_cpu/exact/slot_estimates.h"

#include "backend_cpu/simd/bits.h"

#include <math.h>

enum {
    MOST_CACHED_SLOTS = 1 << 14,
    MOST_NEAR_SLOTS = 1 << 18, /* More lie so far off that items must be asked for earlier. */
    NEAR_ITEMS_AHEAD = 32,
    FAR_ITEMS_AHEAD = 128,
    ROWS_AHEAD = 4,
    MOST_BYTES_AHEAD = 1024 /* The processor takes over in a longer row. */
};

CPU_INLINE void add_term(double *word, int64_t columns, double term, bool in_pairs) {
    const double sum = word[0] + term;
    double lost = sw_rounding_error(word[0], term, sum);
    word[0] = sum;
    if (in_pairs) {
        const double before = word[CPU_PLANE_ERRORS * columns];
        const double errors = before + lost;
        word[CPU_PLANE_ERRORS * columns] = errors;
        lost = sw_rounding_error(before, lost, errors);
    }
    word[CPU_PLANE_DOUBTS * columns] += fabs(lost);
}

/* Three words may lie in two cache lines. */
CPU_INLINE void prefetch_words(const double *words, uint64_t first, uint64_t count) {
    cpu_prefetch((const char *)words, (int64_t)(first * sizeof(double)));
    if (count > 2) {
        cpu_prefetch((const char *)words, (int64_t)((first + count - 1) * sizeof(double)));
    }
}

/* This returns how many items it took, which is all of them unless the table is plain. */
CPU_INLINE int64_t add_elements(cpu_estimate_table table, cpu_batch items, sw_type type,
                                uint64_t planes) {
    const bool is_large = table.slots > MOST_CACHED_SLOTS;
    const int64_t ahead = table.slots > MOST_NEAR_SLOTS ? FAR_ITEMS_AHEAD : NEAR_ITEMS_AHEAD;
    for (int64_t i = 0; is_large && i < cpu_min(ahead, items.count); i++) {
        prefetch_words(table.words, items.slots[i] * planes, planes);
    }
    for (int64_t i = 0; i < items.count; i++) {
        if (is_large && i + ahead < items.count) {
            prefetch_words(table.words, items.slots[i + ahead] * planes, planes);
        }
        if (items.slots[i] >= (uint64_t)table.slots) {
            continue;
        }
        double *words = table.words + items.slots[i] * planes;
        const double term = cpu_real_at(items.values + i * items.stride, 0, type);
        if (planes > 1) {
            add_term(words, 1, term, planes == CPU_PLANES);
            continue;
        }
        double sum = *words;
        /* A NaN or an infinity makes the error a NaN. */
        if (sw_add_with_error(&sum, term) != 0 || cpu_is_minus_zero(sum)) {
            return i;
        }
        *words = sum;
    }
    return items.count;
}

/* Going backward leaves each sum in place until it has been read. */
static void add_planes(cpu_estimate_table *table) {
    table->is_plain = false;
    const int64_t planes = cpu_planes_of(table);
    for (int64_t slot = table->slots - 1; slot >= 0; slot--) {
        const double sum = table->words[slot];
        double *words = table->words + slot * planes;
        words[CPU_PLANE_SUMS] = sum;
        words[CPU_PLANE_DOUBTS] = words[planes - 1] = cpu_word_beside(sum, CPU_PLANE_DOUBTS);
    }
}

CPU_INLINE void add_rows(cpu_estimate_table table, cpu_batch items, sw_type type, bool in_pairs) {
    const int64_t columns = table.columns;
    const uint64_t slot_words = (uint64_t)(cpu_planes_of(&table) * columns);
    const int64_t bytes_ahead = cpu_min((int64_t)(slot_words * sizeof(double)), MOST_BYTES_AHEAD);
    for (int64_t i = 0; i < items.count; i++) {
        const uint64_t later = items.slots[cpu_min(i + ROWS_AHEAD, items.count - 1)];
        cpu_prefetch_lines((const char *)table.words,
                           (int64_t)(later * slot_words * sizeof(double)),
                           items.count > 1 ? bytes_ahead : 0);
        if (items.slots[i] >= (uint64_t)table.slots) {
            continue;
        }
        double *words = table.words + items.slots[i] * slot_words;
        const char *row = items.values + i * items.stride;
        if (table.column_stride != (int64_t)sw_type_bytes(type)) {
            for (int64_t column = 0; column < columns; column++) {
                add_term(words + column, columns,
                         cpu_real_at(row + column * table.column_stride, 0, type), in_pairs);
            }
            continue;
        }
        CPU_INDEPENDENT_TURNS
        for (int64_t column = 0; column < columns; column++) {
            add_term(words + column, columns, cpu_real_at(row, column, type), in_pairs);
        }
    }
}

CPU_INLINE void add_items(cpu_estimate_table *table, cpu_batch items, sw_type type) {
    if (type != SW_F64 && table->is_plain) {
        const int64_t taken = add_elements(*table, items, type, 1);
        if (taken == items.count) {
            return;
        }
        add_planes(table);
        items.slots += taken;
        items.count -= taken;
        items.values += taken * items.stride;
    }
    const bool in_pairs = type == SW_F64 || table->in_pairs;
    if (table->columns == 1 && in_pairs) {
        add_elements(*table, items, type, CPU_PLANES);
    } else if (table->columns == 1) {
        add_elements(*table, items, type, CPU_PLANES - 1);
    } else if (in_pairs) {
        add_rows(*table, items, type, true);
    } else {
        add_rows(*table, items, type, false);
    }
}

void CPU_SIMD(cpu_add_to_estimates)(void *state, const cpu_batch *batch) {
    cpu_estimate_table *table = state;
    CPU_WITH_FLOAT_TYPE(table->type, type, add_items(table, *batch, type));
}

void CPU_SIMD(cpu_round_estimate_table)(const sw_recipe *recipe, const cpu_estimate_table *table,
                                        bool is_narrow, void *results, uint8_t *failed) {
    static const double no_errors[CPU_MOST_ROUNDED];
    const int64_t count = table->columns;
    const double *sums = table->words;
    double *doubts = table->words + CPU_PLANE_DOUBTS * count;
    CPU_INDEPENDENT_TURNS
    for (int64_t i = 0; i < count; i++) {
        /* No sum of narrow floats overflows an f64, so one that is not finite is the result. */
        const int64_t field = (int64_t)(sw_bits_of_f64(sums[i]) >> 52 & 0x7ff);
        const uint64_t kept = -(uint64_t)(field < 0x7ff + !is_narrow);
        /* The doubt has been rounded too, but by far less than half. */
        doubts[i] = sw_f64_of_bits(sw_bits_of_f64(4 * doubts[i]) & kept);
    }
    memset(failed, 0, (size_t)count);
    const cpu_estimates estimates = {
        count, sums, table->in_pairs ? table->words + CPU_PLANE_ERRORS * count : no_errors, doubts,
        NULL};
    CPU_SIMD(cpu_round_estimates)(recipe, &estimates, results, failed);
}
