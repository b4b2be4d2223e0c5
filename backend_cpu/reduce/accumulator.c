/* This merges and rounds an accumulator's cells. Filling them is a reduction: see reduce.c. */
#include "arithmetic/variance_cells.h"
#include "backend_cpu/reduce/cell_loops.h"
#include "backend_cpu/reduce/outputs.h"
#include "backend_cpu/runtime/cpu_slots.h"
#include "backend_cpu/runtime/faults.h"
#include "backend_cpu/runtime/threads.h"

enum {
    BYTES_FOR_A_WORD = 32 /* Carrying a word takes as long as reading these. */
};

static void merge_range(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    const sw_merge_problem *problem = context;
    const sw_cell_form form = problem->form;
    for (int64_t at = first * form.words; at < (first + count) * form.words; at += form.words) {
        sw_merge_cells(problem->into + at, problem->from ? problem->from + at : NULL, &form);
    }
}

sw_status cpu_merge_cells(const sw_call *call, const sw_merge_problem *problem) {
    const int64_t threads =
        cpu_threads_for(call->device, problem->count, problem->form.words * BYTES_FOR_A_WORD);
    cpu_run_ranges(threads, problem->count, 1, merge_range, (void *)problem);
    return SW_OK;
}

typedef struct rounding {
    int64_t *cells;
    cpu_outputs outputs;
    sw_cell_rules rules;
    cpu_cell_rounding *round_sum;
    cpu_faults overflows;
} rounding;

static void round_range(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    rounding *work = context;
    const sw_cell_rules *rules = &work->rules;
    for (int64_t result = first; result < first + count; result++) {
        int64_t *cell = work->cells + result * rules->form.words;
        if (sw_is_sum(rules->form.op)) {
            bool overflows = false;
            cpu_write_value(&work->outputs, result, rules->recipe.result_width,
                            work->round_sum(cell, rules, &overflows));
            cpu_add_faults(&work->overflows, overflows, result);
        } else {
            cpu_write_extreme(&work->outputs, result, cell, rules);
        }
    }
}

static void round_variances(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    const sw_round_problem *problem = context;
    const sw_moment_recipe recipe = sw_recipe_of_variance_cells(problem);
    int64_t scratch[2 * SW_MOMENT_MOST_LIMBS];
    for (int64_t result = first; result < first + count; result++) {
        sw_store_bits((char *)problem->value + sw_layout_offset(&problem->kept, 1, result),
                      recipe.result.result_width,
                      sw_round_variance_cells(problem, result, &recipe, scratch, 1));
    }
}

sw_status cpu_round_cells(const sw_call *call, const sw_round_problem *problem) {
    const cpu_device *device = call->device;
    rounding work = {.cells = problem->cells,
                     .outputs = CPU_OUTPUTS_OF(problem),
                     .rules = sw_cell_rules_of(&problem->form, problem->value_type),
                     .round_sum = CPU_PICK(device, cpu_round_sum_cell)};
    const int64_t count = problem->kept.count;
    const int64_t threads =
        cpu_threads_for(call->device, count, problem->form.words * BYTES_FOR_A_WORD);
    if (sw_is_moment(problem->form.op)) {
        cpu_run_ranges(threads, count, 1, round_variances, (void *)problem);
        return SW_OK;
    }
    cpu_run_ranges(threads, count, 1, round_range, &work);
    cpu_report_faults(call, SW_FAULT_OVERFLOW, &work.overflows);
    return SW_OK;
}
