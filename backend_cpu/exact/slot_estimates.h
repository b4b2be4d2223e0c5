/* These estimate very many sums of floats, whose terms come in any order. An estimate adds up what
 * its last f64 rounds away, so its doubt is 0 for as long as it is exact. */
#pragma once

#include "arithmetic/element.h"
#include "backend_cpu/exact/estimates.h"
#include "backend_cpu/runtime/batch.h"

/* The estimates of a row lie in three planes of f64, or in the first two if they are not pairs.
 * Every word starts as -0, and a doubt keeps that only until the first term.
 *
 * A plain table has only the sums, so that more of it stays in the cache. Each is exact, and is -0
 * only until its first term. A term that would spoil that first gives the table its other planes,
 * for which it must have room. */
enum {
    CPU_PLANE_SUMS,
    CPU_PLANE_DOUBTS,
    CPU_PLANE_ERRORS,
    CPU_PLANES
};

typedef struct cpu_estimate_table {
    double *words;
    int64_t slots;
    int64_t columns; /* Each plane of a slot has this many words. */
    bool in_pairs;
    sw_type type;          /* The terms have this type. */
    int64_t column_stride; /* Those of a row lie this many bytes apart. */
    bool is_plain;         /* Only narrow floats in one column may start so. */
} cpu_estimate_table;

static inline int64_t cpu_planes_of(const cpu_estimate_table *table) {
    return table->is_plain ? 1 : table->in_pairs ? CPU_PLANES : CPU_PLANES - 1;
}

static inline bool cpu_is_minus_zero(double real) {
    return sw_bits_of_f64(real) == sw_bits_of_f64(-0.0);
}

/* This gives the word that a plane would have beside a sum of a plain table. */
static inline double cpu_word_beside(double sum, int64_t plane) {
    return plane == CPU_PLANE_SUMS || cpu_is_minus_zero(sum) ? sum : 0;
}

static inline void cpu_clear_estimates(const cpu_estimate_table *table) {
    const int64_t count = table->slots * table->columns * cpu_planes_of(table);
    for (double *word = table->words, *end = word + count; word < end; word++) {
        *word = -0.0;
    }
}

/* The state is a cpu_estimate_table. An item whose slot is out of range is passed over. */
CPU_DECLARE_SIMD(cpu_batch_visitor, cpu_add_to_estimates);

/* The table has one slot. */
static inline void cpu_add_row_to_estimates(const cpu_device *device, cpu_estimate_table *table,
                                            const void *terms) {
    const cpu_batch row = {&(uint64_t){0}, 1, terms, 0, true};
    CPU_PICK(device, cpu_add_to_estimates)(table, &row);
}

enum {
    CPU_MOST_ROUNDED = 256 /* It counts the columns that are rounded together. */
};

/* This rounds a table of one slot, and sets or clears each of `failed`. It leaves the words spoilt.
 * They and the results have room for CPU_MOST_ROUNDED columns.
 * `is_narrow` says that no term was an f64. */
typedef void cpu_table_loop(const sw_recipe *recipe, const cpu_estimate_table *table,
                            bool is_narrow, void *results, uint8_t *failed);
CPU_DECLARE_SIMD(cpu_table_loop, cpu_round_estimate_table);
