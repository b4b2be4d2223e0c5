/* Planning for the kernels that take points of any layout. */
#include "histogram.h"

#include "vendor.h"

#include <stdlib.h>

enum {
    MOST_REPLICA_BITS = 5,
    TURN_FOR_EACH_KEY = 8 /* points; keys are dropped after a turn, so they follow the samples */
};

sw_points_args sw_points_args_of(const sw_histogram_problem *problem, const sw_tallies *tallies) {
    const sw_histogram_operand *first = &problem->variables[0].samples;
    sw_points_args args = {
        .points = {.counted = problem->counted,
                   .rows = (uint64_t)problem->kept.count,
                   .rows_are_inner = llabs(first->kept[problem->kept.ndim - 1]) <
                                     llabs(first->counted[problem->counted.ndim - 1])},
        .tallies = *tallies};
    for (int32_t i = 0; i < problem->variable_count; i++) {
        args.points.samples[i] = problem->variables[i].samples;
        args.points.binnings[i] = sw_plan_binning(&problem->variables[i], false);
    }
    return args;
}

sw_launch sw_plan_points(const sw_call *call, sw_points_args *args, uint64_t slots,
                         uint64_t entry_bytes) {
    const uint64_t count = args->points.end - args->points.begin;
    sw_launch launch = sw_plan_launch(call, count, 0, SW_POINTS_THREADS, SW_POINTS_BLOCKS_PER_UNIT);
    const uint64_t share =
        sw_divide_up(sw_divide_up(count, launch.blocks), SW_POINTS_THREADS) * SW_POINTS_THREADS;
    uint64_t turn = sw_min(share, SW_MOST_PER_BLOCK);

    /* An entry has to be cleared and flushed, so there are not many more of them than points. */
    const uint64_t affordable = sw_min(SW_POINTS_CACHE_BYTES / entry_bytes, turn);
    if (slots <= sw_min(sw_limits_of(call->device)->shared_bytes / entry_bytes, 4 * turn)) {
        const uint32_t replica_bits =
            (uint32_t)sw_min(sw_floor_log2(affordable / slots), MOST_REPLICA_BITS);
        args->cache = (sw_cache){(uint32_t)slots << replica_bits, replica_bits, false};
    } else {
        entry_bytes += sizeof(uint64_t);
        args->cache =
            (sw_cache){(uint32_t)sw_min(SW_POINTS_CACHE_BYTES / entry_bytes, turn), 0, true};
        turn = sw_min(turn, TURN_FOR_EACH_KEY * SW_POINTS_THREADS *
                                sw_divide_up(args->cache.entries, SW_POINTS_THREADS));
    }
    args->points.turn = (uint32_t)turn;
    launch.blocks = (uint32_t)sw_min(launch.blocks, sw_divide_up(count, turn));
    launch.shared_bytes = args->cache.entries * (uint32_t)entry_bytes;
    return launch;
}

sw_status sw_count_points(const sw_call *call, const sw_histogram_problem *problem,
                          const sw_tallies *tallies, uint64_t begin, uint64_t end) {
    if (begin == end) {
        return SW_OK;
    }
    sw_points_args args = sw_points_args_of(problem, tallies);
    args.points.begin = begin;
    args.points.end = end;
    const sw_launch launch = sw_plan_points(call, &args, sw_all_slots(tallies), sizeof(uint32_t));
    return sw_gpu_check(sw_launch_count_points(&launch, &args), "the general histogram kernel",
                        call->why);
}
