/* This shares a sparse product's segments among threads, and sums those in doubt exactly. */
#include "backend_cpu/runtime/cpu_slots.h"
#include "backend_cpu/sparse/sparse_job.h"

enum {
    BETWEEN_CARRIES = 1 << 26 /* A term adds at most two digits to a limb. */
};

static uint32_t add_product(int64_t *limbs, sw_product product) {
    while (product.magnitude != 0) {
        const int shift = product.shift;
        const sw_digits digits = sw_digits_of(sw_take_piece(&product), shift);
        limbs[digits.limb] += digits.low;
        limbs[digits.limb + 1] += digits.middle;
        limbs[digits.limb + 2] += digits.high;
    }
    return product.flags;
}

uint64_t cpu_exact_sparse_result(const cpu_sparse_job *job, sw_entries entries, int64_t column,
                                 const char *old) {
    const sw_sparse_recipe *recipe = &job->recipe;
    const sw_window window = recipe->result.window;
    int64_t limbs[SW_EXACT_MOST_LIMBS];
    memset(limbs, 0, (size_t)window.limbs * sizeof *limbs);
    uint64_t flags =
        job->problem->flags & SW_ACCUMULATE ? add_product(limbs, sw_old_term(recipe, old)) : 0;
    for (uint64_t entry = entries.begin; entry < entries.end; entry++) {
        flags |= add_product(limbs, sw_sparse_term(job->problem, recipe, entry, column));
        if ((flags & SW_SAW_POSITIVE_INFINITY) && (flags & SW_SAW_NEGATIVE_INFINITY)) {
            return sw_format_nan(recipe->result.result_format); /* No later term can change it. */
        }
        if (entry % BETWEEN_CARRIES == 0) {
            sw_carry_limbs(limbs, 1, window.limbs);
        }
    }
    return sw_float_result((sw_total){sw_leading_of_limbs(limbs, 1, window), flags, 0, 1},
                           &recipe->result);
}

sw_status cpu_sparse_product(const sw_call *call, const sw_sparse_problem *problem) {
    const cpu_device *device = call->device;
    const int64_t columns = problem->row.count;
    cpu_sparse_job job = {.problem = problem,
                          .recipe = sw_sparse_recipe_of(problem),
                          .tiles = cpu_divide_up(columns, CPU_SPARSE_TILE)};
    const int64_t threads = cpu_threads_for(device, cpu_max(problem->entries, problem->segments),
                                            32 + 8 * cpu_min(columns, 1 << 20));
    cpu_run_ranges(threads, problem->segments * job.tiles, 1, &CPU_PICK(device, cpu_multiply_tiles),
                   &job);
    if (job.bad_offsets.count > 0) {
        cpu_report_faults(call, SW_FAULT_OFFSET, &job.bad_offsets);
    } else {
        cpu_report_faults(call, SW_FAULT_INDEX, &job.bad_indices);
    }
    return SW_OK;
}
