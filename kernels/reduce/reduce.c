/* This chooses the path of a reduction:
 *
 * - reduce_estimate.cu: small whole sums of narrow floats, where only the latency counts.
 * - axes.c: extremes, and the other float sums that can be estimated, whole or along axes; and all
 *   dots, variances and counts.
 * - This file: the other sums of a whole contiguous array, which is read in tiles.
 * - parts.c: other segments, and the remaining sums. */
#include "kernels/reduce/reduce.h"

#include "kernels/reduce/axes.h"
#include "vendor.h"

typedef struct tiling {
    uint64_t tile;
    sw_sweep sweep;
    sw_launch launch;
} tiling;

static tiling tiling_of(const void *device, const sw_reduce_problem *problem) {
    const uint64_t width = sw_type_bytes(problem->type);
    const uint64_t count = (uint64_t)problem->layout.count;
    const uint64_t tile = sw_plan_tile(&problem->layout, width, SW_SUM_THREADS, SW_SUM_VECTORS);
    return (tiling){
        tile, sw_plan_sweep((uintptr_t)problem->input, width, tile, 0, count),
        sw_plan_grid(sw_limits_of(device), count, tile, SW_SUM_THREADS, SW_SUM_BLOCKS_PER_UNIT)};
}

/* An array of one tile is done sooner by the single launch that parts.c makes for it. */
static bool is_tiled(const tiling *tiles) {
    return tiles->tile > 0 && tiles->sweep.end > tiles->tile;
}

static sw_recipe recipe_of(const sw_reduce_problem *problem) {
    return sw_recipe_of(problem->op, problem->type, problem->value_type, problem->flags);
}

static sw_sum_args sum_args_of(const sw_reduce_problem *problem, const tiling *tiles) {
    /* A total for each block saves the launch that would clear a shared one. */
    const bool shares_total = tiles->sweep.end > tiles->tile * SW_SUM_MOST_PARTIALS;
    const sw_recipe recipe = recipe_of(problem);
    const uint32_t total_count = shares_total ? 1 : tiles->launch.blocks;
    return (sw_sum_args){.input = problem->input,
                         .sweep = tiles->sweep,
                         .recipe = recipe,
                         .total_count = total_count,
                         .shares_total = shares_total,
                         .finish_columns = (uint32_t)sw_min(
                             total_count, SW_SUM_THREADS / sw_exact_words(recipe.window)),
                         .result = problem->value};
}

static uint64_t totals_bytes(const sw_sum_args *args) {
    return sizeof(int64_t) * sw_exact_words(args->recipe.window) * args->total_count;
}

static sw_status sum_tiles(const sw_call *call, sw_type type, const tiling *tiles,
                           const sw_sum_args *args) {
    const sw_launch launch = {call->stream, tiles->launch.blocks, SW_SUM_THREADS,
                              sw_bank_bytes(args->recipe.window, SW_SUM_COLUMNS)};
    return sw_gpu_check(sw_launch_sum(&launch, type, args), "the sum kernel", call->why);
}

sw_status sw_add_to_total(const sw_call *call, const sw_reduce_problem *problem, int64_t *totals) {
    const tiling tiles = tiling_of(call->device, problem);
    if (!is_tiled(&tiles)) {
        return sw_add_to_totals(call, problem, totals);
    }
    sw_sum_args args = sum_args_of(problem, &tiles);
    args.totals = totals;
    args.shares_total = true;
    return sum_tiles(call, problem->type, &tiles, &args);
}

static sw_status sum(const sw_call *call, const sw_reduce_problem *problem, const tiling *tiles) {
    sw_sum_args args = sum_args_of(problem, tiles);
    args.totals = call->scratch;
    args.faults = (sw_fault_sink){call->fault, call->ticket};
    const sw_launch finish = {call->stream, 1, SW_SUM_THREADS,
                              sw_bank_bytes(args.recipe.window, args.finish_columns)};
    if (args.shares_total) {
        SW_GPU_CALL(call->why, MemsetAsync, args.totals, 0, totals_bytes(&args), call->stream);
    }
    SW_GPU_PASS(sum_tiles(call, problem->type, tiles, &args));
    return sw_gpu_check(sw_launch_sum_finish(&finish, &args), "the rounding kernel", call->why);
}

/* This gives 0 if the problem is no work for reduce_estimate.cu. */
static uint32_t small_blocks(const sw_reduce_problem *problem) {
    const uint64_t blocks = sw_divide_up((uint64_t)problem->layout.count,
                                         (uint64_t)SW_SMALL_THREADS * SW_SMALL_ELEMENTS);
    const bool is_plain =
        problem->type != SW_F64 && !(problem->flags & SW_SKIP_NAN) && problem->layout.ndim == 1;
    return sw_can_estimate(problem) && is_plain && blocks <= SW_SMALL_MOST_BLOCKS ? (uint32_t)blocks
                                                                                  : 0;
}

static uint64_t small_scratch_bytes(const sw_reduce_problem *problem, uint32_t blocks) {
    const uint32_t words = sw_exact_words(recipe_of(problem).window) + 1;
    return blocks > 1 ? blocks * sizeof(sw_estimate) + words * sizeof(int64_t) : 0;
}

static sw_status sum_small(const sw_call *call, const sw_reduce_problem *problem, uint32_t blocks) {
    sw_small_args args = {.input = problem->input,
                          .stride = problem->layout.strides[0][0],
                          .count = (uint32_t)problem->layout.count,
                          .result = problem->value,
                          .recipe = recipe_of(problem)};
    sw_launch launch = {call->stream, blocks, SW_SMALL_THREADS,
                        sw_bank_bytes(args.recipe.window, SW_SUM_COLUMNS)};
    if (blocks > 1) {
        args.estimates = call->scratch;
        args.total = (int64_t *)(args.estimates + blocks);
        SW_GPU_TRY(sw_launch_small_sum(&launch, problem->type, &args), "the estimate kernel",
                   call->why);
        args.estimate_count = blocks;
        launch.blocks = (uint32_t)sw_min(blocks, SW_SMALL_EXACT_BLOCKS);
    }
    return sw_gpu_check(sw_launch_small_sum(&launch, problem->type, &args), "the sum kernel",
                        call->why);
}

sw_scratch sw_gpu_reduce_parts_scratch(void *device, const sw_reduce_problem *problem) {
    return sw_suits_axes(problem) ? sw_axes_scratch(sw_limits_of(device), problem)
                                  : sw_totals_scratch(device, problem);
}

sw_status sw_gpu_reduce_parts(const sw_call *call, const sw_reduce_problem *problem) {
    return sw_suits_axes(problem) ? sw_reduce_axes(call, problem)
                                  : sw_add_to_totals(call, problem, NULL);
}

sw_scratch sw_gpu_dot_scratch(void *device, const sw_reduce_problem *problem) {
    return sw_axes_scratch(sw_limits_of(device), problem);
}

sw_status sw_gpu_dot(const sw_call *call, const sw_reduce_problem *problem) {
    return sw_reduce_axes(call, problem);
}

sw_scratch sw_gpu_reduce_scratch(void *device, const sw_reduce_problem *problem) {
    if (small_blocks(problem) > 0) {
        const uint64_t bytes = small_scratch_bytes(problem, small_blocks(problem));
        return (sw_scratch){bytes, bytes};
    }
    const tiling tiles = tiling_of(device, problem);
    if (sw_suits_axes(problem) || !is_tiled(&tiles)) {
        return sw_gpu_reduce_parts_scratch(device, problem);
    }
    const sw_sum_args args = sum_args_of(problem, &tiles);
    return (sw_scratch){totals_bytes(&args), totals_bytes(&args)};
}

sw_status sw_gpu_reduce(const sw_call *call, const sw_reduce_problem *problem) {
    if (small_blocks(problem) > 0) {
        return sum_small(call, problem, small_blocks(problem));
    }
    const tiling tiles = tiling_of(call->device, problem);
    return sw_suits_axes(problem) || !is_tiled(&tiles) ? sw_gpu_reduce_parts(call, problem)
                                                       : sum(call, problem, &tiles);
}
