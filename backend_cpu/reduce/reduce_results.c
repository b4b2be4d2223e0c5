/* This writes partial results and lanes to the outputs, or to an accumulator's cells. */
#include "backend_cpu/reduce/outputs.h"
#include "backend_cpu/reduce/reduction.h"
#include "backend_cpu/runtime/walk.h"
#include "backend_cpu/simd/strided_runs.h"

#include <math.h>

static void add_to_cell(const cpu_reduction *reduction, cpu_partial *partial, int64_t result) {
    const sw_accumulate_problem *into = reduction->accumulation;
    const sw_reduce_problem *chunk = reduction->problem;
    int64_t *cell = (int64_t *)((char *)chunk->value + sw_layout_offset(&chunk->kept, 1, result));
    if (reduction->rules.is_sum) {
        const sw_window window = cpu_settle_sum(&reduction->rules, partial);
        const sw_partial_sum sum = {
            partial->limbs + partial->low, 1, window, partial->flags, partial->nans,
            (uint64_t)partial->terms};
        sw_add_to_sum_cell(cell, &sum, &into->form);
        return;
    }
    const int64_t position = sw_position_of_cell(partial->extreme);
    if (reduction->rules.finds_position && position >= 0) {
        partial->extreme[SW_CELL_SECOND] =
            INT64_MAX - (into->first + sw_layout_offset(&into->positions, 0, position));
    }
    sw_merge_cells(cell, partial->extreme, &into->form);
}

/* This gives an end of the interval that reaches `reach` from a sum, outward if that is positive.
 * If the interval comes near zero, the ends only get opposite signs. */
static sw_leading end_of_interval(sw_leading sum, double reach) {
    const int unit = sum.exponent - 123;
    const double units = ldexp(reach, -unit);
    if (sum.high == 0 || !(fabs(units) < 0x1p122)) {
        return sw_leading_of(reach > 0 ? 1 : -1, 0);
    }
    const __int128 magnitude = (__int128)(((unsigned __int128)sum.high << 64 | sum.low) >> 4);
    const __int128 end = magnitude + (__int128)units + (reach > 0 ? 2 : -2); /* Both were cut. */
    return sw_leading_of(sum.negative ? -end : end, unit);
}

bool cpu_finish(cpu_reduction *reduction, cpu_partial *partial, int64_t result) {
    const cpu_rules *rules = &reduction->rules;
    const cpu_outputs outputs = CPU_OUTPUTS_OF(reduction->problem);
    if (reduction->accumulation) {
        add_to_cell(reduction, partial, result);
        return true;
    }
    if (!rules->is_sum) {
        const sw_cell_rules cell_rules = {.form = rules->extreme_form, .search = rules->search};
        cpu_write_extreme(&outputs, result, partial->extreme, &cell_rules);
        return true;
    }
    const sw_window window = cpu_settle_sum(rules, partial);
    const uint64_t terms = (uint64_t)partial->terms;
    const sw_leading sum = sw_leading_of_limbs(partial->limbs + partial->low, 1, window);
    /* A NaN may have been added as -0, which must not give the sum of no terms a sign. */
    sw_total total = {partial->doubt == 0 ? sum : end_of_interval(sum, partial->doubt),
                      partial->nans < terms ? partial->flags : 0, partial->nans, terms};
    bool overflows = false;
    const uint64_t bits = sw_result_of(total, &rules->recipe, &overflows);
    cpu_write_value(&outputs, result, rules->recipe.result_width, bits);
    cpu_add_faults(&reduction->overflows, overflows, result);
    if (partial->doubt == 0) {
        return true;
    }
    total.sum = end_of_interval(sum, -partial->doubt);
    return sw_float_result(total, &rules->recipe) == bits;
}

static void write_packed(void *output, const sw_layout *layout, const cpu_results *batch,
                         const char *packed, int64_t width) {
    for (cpu_walk walk = cpu_walk_from(layout, batch->first, batch->count); walk.length > 0;
         cpu_walk_on(&walk)) {
        cpu_move((char *)output + walk.offsets[1], walk.strides[1],
                 packed + (walk.position - batch->first) * width, width, walk.length, width);
    }
}

CPU_INLINE void write_extremes(const cpu_reduction *reduction, cpu_workspace *space,
                               const cpu_results *batch, int64_t width) {
    const sw_reduce_problem *problem = reduction->problem;
    const sw_search search = reduction->rules.search;
    const cpu_lanes *lanes = &space->lanes;
    const int64_t count = batch->count;
    char *results = space->results.packed;
    if (problem->value) {
        for (int64_t lane = 0; lane < count; lane++) {
            const uint64_t key = cpu_word_at(lanes->first.packed, lane, width);
            cpu_set_word(results, lane, width, sw_bits_of_key(key, &search.first));
        }
        write_packed(problem->value, &problem->kept, batch, results, width);
    }
    if (problem->maximum) {
        for (int64_t lane = 0; lane < count; lane++) {
            const uint64_t key = cpu_word_at(lanes->second.packed, lane, width);
            cpu_set_word(results, lane, width, sw_bits_of_key(key, &search.second));
        }
        write_packed(problem->maximum, &problem->kept_second, batch, results, width);
    }
    if (problem->position) {
        for (int64_t lane = 0; lane < count; lane++) {
            const bool is_skipped =
                search.first.is_float && cpu_word_at(lanes->first.packed, lane, width) == 0;
            const uint64_t row = cpu_word_at(lanes->second.packed, lane, width);
            space->results.integers[lane] = is_skipped ? -1 : (int64_t)row;
        }
        write_packed(problem->position, &problem->kept_second, batch, results, sizeof(int64_t));
    }
}

void cpu_write_lanes(const cpu_reduction *reduction, cpu_workspace *space,
                     const cpu_results *batch) {
    const cpu_rules *rules = &reduction->rules;
    if (rules->is_sum) {
        write_packed(reduction->problem->value, &reduction->problem->kept, batch,
                     space->results.packed, rules->recipe.result_width);
    } else if (rules->element.width == 1) {
        write_extremes(reduction, space, batch, 1);
    } else if (rules->element.width == 2) {
        write_extremes(reduction, space, batch, 2);
    } else if (rules->element.width == 4) {
        write_extremes(reduction, space, batch, 4);
    } else {
        write_extremes(reduction, space, batch, 8);
    }
}
