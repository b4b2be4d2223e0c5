/* An accumulator's chunk goes through the kernels of sw_reduce, which leave its exact sums or its
 * extremes at the start of scratch. One more kernel takes those into the cells. The kernel of a dot
 * does that itself. */
#include "kernels/reduce/accumulate.h"

#include "kernels/reduce/axes.h"
#include "kernels/runtime/strided.h"
#include "vendor.h"

enum {
    EXTREME_WORDS = 2
};

typedef struct chunk_plan {
    sw_reduce_problem problem;
    bool is_whole;
    sw_window window;
    uint32_t partial_words;
    uint64_t partial_bytes;
} chunk_plan;

static chunk_plan plan_of(const sw_accumulate_problem *given, int64_t *partials) {
    chunk_plan plan = {.partial_words = EXTREME_WORDS};
    memcpy(&plan.problem, given->chunk, sw_min(given->chunk->size, sizeof plan.problem));
    sw_reduce_problem *problem = &plan.problem;
    plan.is_whole = problem->kept.count == 1 && !problem->offsets;
    if (sw_is_sum(problem->op)) {
        problem->value_type = SW_F64; /* Its window holds any sum. */
        plan.window = sw_recipe_of(problem->op, problem->type, SW_F64, 0).window;
        plan.partial_words = sw_exact_words(plan.window);
    } else if (partials) {
        int64_t stride = EXTREME_WORDS * sizeof(int64_t);
        for (int64_t axis = problem->kept.ndim - 1; axis >= 0; axis--) {
            problem->kept.strides[1][axis] = stride;
            stride *= problem->kept.shape[axis];
        }
        problem->kept_second = problem->kept;
        problem->value = partials;
        problem->position = sw_finds_position(given->form.op) ? partials + 1 : NULL;
        problem->maximum = sw_finds_both_extremes(problem->op) ? partials + 1 : NULL;
    }
    const uint64_t bytes = (uint64_t)problem->kept.count * plan.partial_words * sizeof(int64_t);
    plan.partial_bytes = sw_divide_up(bytes, SW_WORKSPACE_ALIGNMENT) * SW_WORKSPACE_ALIGNMENT;
    return plan;
}

sw_scratch sw_gpu_accumulate_scratch(void *device, const sw_accumulate_problem *problem) {
    if (sw_has_moments(problem->chunk)) {
        return sw_axes_scratch(sw_limits_of(device), problem->chunk);
    }
    const chunk_plan plan = plan_of(problem, NULL);
    const sw_scratch rest = sw_is_sum(plan.problem.op)
                                ? sw_totals_scratch(device, &plan.problem)
                                : sw_gpu_reduce_parts_scratch(device, &plan.problem);
    return (sw_scratch){plan.partial_bytes + rest.least, plan.partial_bytes + rest.preferred};
}

static sw_status find_partials(const sw_call *call, const chunk_plan *plan) {
    const sw_reduce_problem *problem = &plan->problem;
    sw_call rest = *call;
    rest.scratch = (char *)call->scratch + plan->partial_bytes;
    rest.scratch_bytes -= plan->partial_bytes;
    if (!sw_is_sum(problem->op)) {
        return sw_gpu_reduce_parts(&rest, problem);
    }
    SW_GPU_CALL(call->why, MemsetAsync, call->scratch, 0, plan->partial_bytes, call->stream);
    return plan->is_whole ? sw_add_to_total(&rest, problem, call->scratch)
                          : sw_add_to_totals(&rest, problem, call->scratch);
}

sw_status sw_gpu_accumulate(const sw_call *call, const sw_accumulate_problem *problem) {
    const sw_reduce_problem *chunk = problem->chunk;
    if (sw_has_moments(chunk)) {
        return sw_add_dot_to_cells(call, problem);
    }
    const chunk_plan plan = plan_of(problem, call->scratch);
    SW_GPU_PASS(find_partials(call, &plan));
    const sw_absorb_args args = {.rules = sw_cell_rules_of(&problem->form, SW_F64),
                                 .partials = call->scratch,
                                 .window = plan.window,
                                 .partial_words = plan.partial_words,
                                 .cells = chunk->value,
                                 .offsets = chunk->offsets,
                                 .first = problem->first,
                                 .positions = problem->positions,
                                 .kept = chunk->kept};
    const sw_launch launch = sw_plan_strided(call, (uint64_t)chunk->kept.count, 1);
    return sw_gpu_check(sw_launch_absorb(&launch, &args), "the accumulating kernel", call->why);
}

sw_status sw_gpu_merge_cells(const sw_call *call, const sw_merge_problem *problem) {
    const sw_launch launch = sw_plan_strided(call, (uint64_t)problem->count, 1);
    return sw_gpu_check(sw_launch_merge_cells(&launch, problem), "the merging kernel", call->why);
}

static sw_status round_variances(const sw_call *call, const sw_round_problem *problem) {
    const sw_variance_args args = {sw_recipe_of_variance_cells(problem), *problem};
    const uint32_t bytes =
        (uint32_t)sw_variance_scratch_words(&args.recipe) * (uint32_t)sizeof(int64_t);
    const uint32_t threads =
        1U << sw_floor_log2(sw_min(SW_AXES_BANK_BYTES / bytes, SW_STRIDED_THREADS));
    sw_launch launch =
        sw_plan_launch(call, (uint64_t)problem->kept.count, 0, threads, SW_AXES_BLOCKS_PER_UNIT);
    launch.shared_bytes = threads * bytes;
    return sw_gpu_check(sw_launch_round_variances(&launch, &args), "the variances' rounding kernel",
                        call->why);
}

sw_status sw_gpu_round_cells(const sw_call *call, const sw_round_problem *problem) {
    if (sw_is_moment(problem->form.op)) {
        return round_variances(call, problem);
    }
    sw_round_args args = {.rules = sw_cell_rules_of(&problem->form, problem->value_type),
                          .faults = {call->fault, call->ticket}};
    /* An older library's problem is shorter. */
    memcpy(&args.problem, problem, sw_min(problem->size, sizeof *problem));
    const sw_launch launch = sw_plan_strided(call, (uint64_t)problem->kept.count, 1);
    return sw_gpu_check(sw_launch_round_cells(&launch, &args), "the cells' rounding kernel",
                        call->why);
}
