#include "reduce.h"

#include "vendor.h"

static sw_source source_of(const sw_reduce_problem *problem, uint64_t tile, uint64_t begin,
                           uint64_t end) {
    const uint64_t width = sw_type_bytes(problem->type);
    return (sw_source){problem->input, problem->layout,
                       sw_plan_sweep((uintptr_t)problem->input, width, tile, begin, end)};
}

static sw_launch one_block(const sw_call *call, uint32_t threads, size_t shared_bytes) {
    return (sw_launch){call->stream, 1, threads, (uint32_t)shared_bytes};
}

static sw_status sum(const sw_call *call, const sw_reduce_problem *problem) {
    const sw_type type = problem->type;
    const uint64_t count = (uint64_t)problem->layout.count;
    const uint64_t tile =
        sw_plan_tile(&problem->layout, sw_type_bytes(type), SW_SUM_THREADS, SW_SUM_VECTORS);
    const sw_window window = sw_type_kind_of(type) == SW_KIND_FLOAT
                                 ? sw_float_window(sw_format_of(type))
                                 : sw_integer_window();
    sw_launch launch = sw_plan_launch(call, count, tile, SW_SUM_THREADS, SW_SUM_BLOCKS_PER_UNIT);
    /* The limbs' columns, and one more word for the flags. */
    launch.shared_bytes = (uint32_t)(window.limbs * SW_SUM_COLUMNS + 1) * sizeof(int64_t);
    const sw_launch finish_launch = one_block(call, SW_SUM_THREADS, sizeof(sw_exact));

    sw_sum_args args = {.total = call->scratch,
                        .window = window,
                        .sign_bit = sw_integer_sign_bit(type),
                        .skip_nan = (problem->flags & SW_SKIP_NAN) != 0};
    sw_sum_finish_args finish = {.total = call->scratch,
                                 .window = window,
                                 .result_type = problem->value_type,
                                 .result_width = (uint32_t)sw_type_bytes(problem->value_type),
                                 .faults = {call->fault, call->ticket}};
    SW_GPU_CALL(call->why, MemsetAsync, call->scratch, 0, sizeof(sw_exact), call->stream);
    for (uint64_t begin = 0, end = 0; begin < count; begin = end) {
        end = sw_plan_piece(&launch, SW_MOST_PER_BLOCK, begin, count);
        args.source = source_of(problem, tile, begin, end);
        finish.result = end == count ? problem->value : NULL;
        SW_GPU_TRY(sw_launch_sum(&launch, type, &args), "the sum kernel", call->why);
        SW_GPU_TRY(sw_launch_sum_finish(&finish_launch, &finish), "the rounding kernel", call->why);
    }
    return SW_OK;
}

static sw_ordering ordering_of(const sw_reduce_problem *problem) {
    const uint32_t width = (uint32_t)sw_type_bytes(problem->type);
    const uint64_t all_bits = sw_all_bits(problem->type);
    const bool lowest = problem->op == SW_MIN || problem->op == SW_ARGMIN;
    sw_ordering ordering = {.width = width,
                            .is_float = sw_type_kind_of(problem->type) == SW_KIND_FLOAT,
                            .flip = sw_integer_sign_bit(problem->type) ^ (lowest ? all_bits : 0)};
    if (ordering.is_float) {
        const sw_format format = sw_format_of(problem->type);
        ordering.flip ^= sw_format_sign(format);
        ordering.infinity = sw_format_infinity(format);
        ordering.nan_key = problem->flags & SW_SKIP_NAN ? 0 : all_bits;
    }
    return ordering;
}

static uint64_t extreme_tile(const sw_reduce_problem *problem) {
    return sw_plan_tile(&problem->layout, sw_type_bytes(problem->type), SW_EXTREME_THREADS,
                        SW_EXTREME_VECTORS);
}

static sw_launch extreme_grid(const void *device, const sw_reduce_problem *problem) {
    return sw_plan_grid(sw_limits_of(device), (uint64_t)problem->layout.count,
                        extreme_tile(problem), SW_EXTREME_THREADS, SW_EXTREME_BLOCKS_PER_UNIT);
}

static sw_status find_extreme(const sw_call *call, const sw_reduce_problem *problem) {
    /* A candidate for each wave; no wave is narrower than 32. */
    const size_t shared_bytes = SW_EXTREME_FINISH_THREADS / 32 * sizeof(sw_candidate);
    sw_launch launch = extreme_grid(call->device, problem);
    launch.stream = call->stream;
    launch.shared_bytes = (uint32_t)shared_bytes;
    const sw_launch finish_launch = one_block(call, SW_EXTREME_FINISH_THREADS, shared_bytes);

    const uint64_t tile = extreme_tile(problem);
    const sw_extreme_args args = {.source =
                                      source_of(problem, tile, 0, (uint64_t)problem->layout.count),
                                  .ordering = ordering_of(problem),
                                  .candidates = call->scratch,
                                  .candidate_count = launch.blocks,
                                  .tile = tile,
                                  .nan_bits = sw_format_nan(sw_format_of(problem->type)),
                                  .value = problem->value,
                                  .position = problem->position};
    SW_GPU_TRY(sw_launch_extreme(&launch, &args), "the extreme kernel", call->why);
    return sw_gpu_check(sw_launch_extreme_finish(&finish_launch, &args),
                        "the extreme's last kernel", call->why);
}

sw_scratch sw_gpu_reduce_scratch(void *device, const sw_reduce_problem *problem) {
    const uint64_t bytes = problem->op == SW_SUM
                               ? sizeof(sw_exact)
                               : extreme_grid(device, problem).blocks * sizeof(sw_candidate);
    return (sw_scratch){bytes, bytes};
}

sw_status sw_gpu_reduce(const sw_call *call, const sw_reduce_problem *problem) {
    return problem->op == SW_SUM ? sum(call, problem) : find_extreme(call, problem);
}
