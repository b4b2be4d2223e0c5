/* These slots choose a way to reduce, and a number of threads. */
#include "backend_cpu/reduce/moments/moment_sums.h"
#include "backend_cpu/reduce/reduction.h"
#include "backend_cpu/runtime/cpu_slots.h"
#include "backend_cpu/runtime/threads.h"

#include <stdlib.h>

enum {
    LONGEST_PACKED = 96,
    FEWEST_PACKED = 4,
    NARROWEST_COLUMNS_BYTES = 64,
    /* A batch of long columns reads this much of each row. Less would waste the memory's speed. */
    LEAST_ROW_BYTES = 1024,
    MOST_ROW_BYTES = 4096,
    MOST_PARTIALS_BYTES = 384 << 10,
    ESTIMATED_AT_ONCE = 4 * CPU_LONGEST_ESTIMATED, /* It counts the elements of a batch. */
    BYTES_FOR_A_RESULT = 32 /* Finishing a result takes as long as reading these. */
};

static cpu_rules rules_of(const cpu_device *device, const sw_reduce_problem *problem,
                          bool goes_to_cells) {
    const sw_reduce_op op = problem->op;
    return (cpu_rules){
        .element = sw_real_type_of(problem->type),
        .format = sw_format_of(problem->type),
        .is_sum = sw_is_sum(op),
        .finds_position = sw_finds_position(op),
        .adds_plainly = device->has_inexact_flag && sw_is_sum(op) && !sw_op_has(op, SW_OP_SQUARES),
        .sums_in_pairs = problem->type == SW_F64 || problem->value_type == SW_F64 ||
                         (goes_to_cells && sw_op_has(op, SW_OP_SQUARES)),
        .recipe = sw_recipe_of(op, problem->type, problem->value_type, problem->flags),
        .search = sw_search_of(op, problem->type, problem->flags),
        .extreme_form = {op, problem->type, problem->flags, SW_CELL_SECOND + 1, 0}};
}

static int64_t threads_for(const cpu_device *device, const sw_reduce_problem *problem) {
    const int64_t width = (int64_t)sw_type_bytes(problem->type);
    const int64_t elements =
        problem->layout.count * (problem->offsets ? problem->columns : problem->kept.count);
    return cpu_max(cpu_threads_for(device, elements, width),
                   cpu_threads_for(device, problem->kept.count, BYTES_FOR_A_RESULT));
}

/* A line stays within a segment, even where the layout has merged a broadcast row with the next. */
static int64_t line_length_of(const sw_reduce_problem *problem) {
    const int64_t last = problem->kept.shape[problem->kept.ndim - 1];
    return problem->offsets ? cpu_min(last, problem->columns) : last;
}

static cpu_way way_of(const cpu_reduction *reduction) {
    const sw_layout *reduced = &reduction->problem->layout;
    const sw_layout *kept = &reduction->problem->kept;
    const int64_t width = reduction->rules.element.width;
    const int64_t step = cpu_last_stride(kept);
    const bool has_lanes = cpu_has_lane_loop(&reduction->rules);
    if (kept->count == 1 && !reduction->problem->offsets) {
        return CPU_RUNS;
    }
    if (has_lanes && step == width &&
        line_length_of(reduction->problem) * width >= NARROWEST_COLUMNS_BYTES) {
        return CPU_COLUMNS;
    }
    if (reduction->problem->offsets) {
        const bool are_long =
            reduction->problem->columns > 1 &&
            reduced->count / cpu_segment_count(reduction->problem) > CPU_LONGEST_PACKED_SEGMENT;
        return are_long && llabs(step) < llabs(cpu_last_stride(reduced)) ? CPU_BUNDLES
                                                                         : CPU_SEGMENTS;
    }
    if (cpu_estimates_runs(reduction, reduced->count) && reduced->count <= CPU_LONGEST_ESTIMATED &&
        kept->count >= FEWEST_PACKED) {
        return CPU_ESTIMATED;
    }
    if (reduced->count <= LONGEST_PACKED) {
        return has_lanes && kept->count >= FEWEST_PACKED ? CPU_PACKED : CPU_RUNS;
    }
    return llabs(step) < llabs(cpu_last_stride(reduced)) ? CPU_BUNDLES : CPU_RUNS;
}

static int64_t batch_size_of(const cpu_reduction *reduction, int64_t threads) {
    const int64_t width = reduction->rules.element.width;
    const int64_t length = reduction->problem->layout.count;
    switch (reduction->way) {
    case CPU_BUNDLES:
        return CPU_MOST_BUNDLED;
    case CPU_PACKED:
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a problem has elements */
        return cpu_min(CPU_TILE_BYTES / (length * width), CPU_MOST_LANES);
    case CPU_ESTIMATED:
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a problem has elements */
        return cpu_min(ESTIMATED_AT_ONCE / length, CPU_MOST_ROWS);
    case CPU_COLUMNS: {
        /* Batches are narrow enough, if they can be, that threads need not share one. */
        const int64_t share =
            reduction->problem->kept.count / (8 * threads) * width & -LEAST_ROW_BYTES;
        const int64_t bytes = threads > 1 ? cpu_max(share, LEAST_ROW_BYTES) : MOST_ROW_BYTES;
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every type has a width */
        const int64_t lanes = cpu_min(cpu_min(bytes, MOST_ROW_BYTES) / width, CPU_MOST_LANES);
        return lanes * cpu_partial_bytes(&reduction->rules) > MOST_PARTIALS_BYTES ? lanes / 2
                                                                                  : lanes;
    }
    case CPU_RUNS:
    case CPU_SEGMENTS:
        break;
    }
    return 1;
}

static void plan(cpu_reduction *reduction, int64_t threads) {
    const sw_layout *kept = &reduction->problem->kept;
    const bool keeps_to_lines = reduction->way == CPU_BUNDLES || reduction->way == CPU_COLUMNS;
    reduction->line_length = keeps_to_lines ? line_length_of(reduction->problem) : kept->count;
    reduction->batch_size = cpu_min(batch_size_of(reduction, threads), reduction->line_length);
    reduction->batches_a_line = cpu_divide_up(reduction->line_length, reduction->batch_size);
    reduction->batches = kept->count / reduction->line_length * reduction->batches_a_line;
}

static uint64_t scratch_for(cpu_reduction *reduction, int64_t threads) {
    plan(reduction, threads);
    return cpu_reduction_scratch(reduction, threads);
}

static void start_reduction(cpu_reduction *reduction, const cpu_device *device,
                            const sw_reduce_problem *problem,
                            const sw_accumulate_problem *accumulation) {
    *reduction = (cpu_reduction){.device = device,
                                 .problem = problem,
                                 .accumulation = accumulation,
                                 .rules = rules_of(device, problem, accumulation != NULL),
                                 .may_estimate = !accumulation};
    if (!reduction->rules.is_sum) {
        reduction->run_loop = CPU_PICK(device, cpu_extreme_run);
        reduction->lane_loop = CPU_PICK(device, cpu_extreme_lanes);
    } else if (reduction->rules.element.is_float) {
        reduction->run_loop = CPU_PICK(device, cpu_float_run);
        reduction->lane_loop = CPU_PICK(device, cpu_float_lanes);
    } else {
        reduction->run_loop = CPU_PICK(device, cpu_integer_run);
        reduction->lane_loop = CPU_PICK(device, cpu_integer_lanes);
    }
    reduction->way = way_of(reduction);
}

static sw_scratch scratch_of(const cpu_device *device, const sw_reduce_problem *problem,
                             const sw_accumulate_problem *accumulation) {
    const int64_t threads = threads_for(device, problem);
    if (threads == 1 && problem->kept.count == 1 && !problem->offsets) {
        return (sw_scratch){0, 0};
    }
    cpu_reduction reduction;
    start_reduction(&reduction, device, problem, accumulation);
    const uint64_t least = scratch_for(&reduction, 1);
    return (sw_scratch){least, sw_max(least, scratch_for(&reduction, threads))};
}

static sw_status reduce(const sw_call *call, const sw_reduce_problem *problem,
                        const sw_accumulate_problem *accumulation) {
    cpu_reduction reduction;
    start_reduction(&reduction, call->device, problem, accumulation);
    int64_t threads = threads_for(call->device, problem);
    while (scratch_for(&reduction, threads) > call->scratch_bytes && threads > 1) {
        threads /= 2;
    }
    cpu_faults bad_offsets = {0};
    if (problem->offsets && !accumulation) {
        cpu_check_offsets(problem, cpu_threads_for(call->device, cpu_segment_count(problem), 16),
                          &bad_offsets);
        reduction.has_bad_offsets = bad_offsets.count > 0;
    }
    cpu_share_reduction(&reduction, threads, call->scratch);
    if (reduction.is_in_doubt) {
        reduction.may_estimate = false;
        cpu_share_reduction(&reduction, threads, call->scratch);
    }
    cpu_report_faults(call, reduction.has_bad_offsets ? SW_FAULT_OFFSET : SW_FAULT_OVERFLOW,
                      reduction.has_bad_offsets ? &bad_offsets : &reduction.overflows);
    return SW_OK;
}

sw_scratch cpu_reduce_scratch(void *device, const sw_reduce_problem *problem) {
    return sw_has_moments(problem) ? cpu_moments_scratch(device, problem)
                                   : scratch_of(device, problem, NULL);
}

sw_status cpu_reduce(const sw_call *call, const sw_reduce_problem *problem) {
    return sw_has_moments(problem) ? cpu_reduce_moments(call, problem, NULL)
                                   : reduce(call, problem, NULL);
}

sw_scratch cpu_accumulate_scratch(void *device, const sw_accumulate_problem *problem) {
    return sw_has_moments(problem->chunk) ? cpu_moments_scratch(device, problem->chunk)
                                          : scratch_of(device, problem->chunk, problem);
}

sw_status cpu_accumulate(const sw_call *call, const sw_accumulate_problem *problem) {
    return sw_has_moments(problem->chunk) ? cpu_reduce_moments(call, problem->chunk, &problem->form)
                                          : reduce(call, problem->chunk, problem);
}
