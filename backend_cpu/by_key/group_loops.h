/* These are the loops of a reduction by key. by_key.c shares out the work. */
#pragma once

#include "arithmetic/group_cells.h"
#include "backend_cpu/runtime/batch.h"
#include "backend_cpu/runtime/faults.h"
#include "backend_cpu/simd/simd.h"

/* A survey looks at the top 32 bits of each float, of which the last also stands for any below.
 * Magnitudes are doubled, to drop the sign. */
typedef struct cpu_float_survey {
    uint32_t largest;  /* It is finite. */
    uint32_t smallest; /* It is less one, so that zeros wrap and are passed over. */
    uint32_t specials; /* It is not 0 if there is a -0, an infinity or a NaN. */
} cpu_float_survey;

typedef void cpu_survey_loop(sw_type type, const char *elements, int64_t stride, int64_t count,
                             cpu_float_survey *found);
CPU_DECLARE_SIMD(cpu_survey_loop, cpu_survey_floats);

/* These cells lie one after another, and belong to a range of the results. */
typedef struct cpu_group_table {
    const sw_by_key_problem *problem;
    const sw_group_rules *rules;
    sw_group_cell cell;
    cpu_range results;
    int64_t *words;
} cpu_group_table;

/* The cells take their elements of some rows. Bad keys are added to `faults`, unless it is NULL. */
typedef void cpu_group_loop(const cpu_group_table *table, cpu_range rows, cpu_faults *faults);
CPU_DECLARE_SIMD(cpu_group_loop, cpu_take_by_key);

/* This takes in a later or an earlier extreme. */
CPU_INLINE void cpu_raise_group(uint64_t *words, uint64_t key, uint64_t second, bool finds_position,
                                bool has_second) {
    const uint64_t old = words[SW_GROUP_KEY];
    if (has_second || (finds_position && key == old)) {
        words[SW_GROUP_SECOND] = sw_max(second, words[SW_GROUP_SECOND]);
    } else if (finds_position && key > old) {
        words[SW_GROUP_SECOND] = second;
    }
    words[SW_GROUP_KEY] = sw_max(key, old);
}
