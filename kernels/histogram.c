#include "histogram.h"

#include "vendor.h"

sw_status sw_gpu_histogram(const sw_call *call, const sw_histogram_problem *problem) {
    const uint64_t width = sw_type_bytes(problem->type);
    const uint64_t count = (uint64_t)problem->layout.count;
    const uint64_t bins = (uint64_t)problem->bins;
    const uint64_t slots = bins + SW_OUTSIDE_COUNT;
    const bool fits_shared = slots <= sw_limits_of(call->device)->shared_bytes / sizeof(uint32_t);
    sw_histogram_args args = {.source = {.start = problem->samples, .layout = problem->layout},
                              .binning = sw_plan_binning(problem, problem->type != SW_F64),
                              .first_shared = fits_shared ? 0 : bins,
                              .counts = problem->counts,
                              .counts_stride = (uint64_t)problem->counts_stride,
                              .outside = problem->outside,
                              .outside_stride = (uint64_t)problem->outside_stride};

    uint64_t tile = 0;
    if (fits_shared && sw_has_tiled_histogram(&args.binning)) {
        tile = sw_plan_tile(&problem->layout, width, SW_HISTOGRAM_THREADS, SW_HISTOGRAM_VECTORS);
    }
    if (tile == 0) {
        args.binning = sw_plan_binning(problem, false);
    }
    sw_launch launch =
        sw_plan_launch(call, count, tile, SW_HISTOGRAM_THREADS, SW_HISTOGRAM_BLOCKS_PER_UNIT);
    launch.shared_bytes = (uint32_t)((slots - args.first_shared) * sizeof(uint32_t));

    for (uint64_t begin = 0, end = 0; begin < count; begin = end) {
        end = sw_plan_piece(&launch, SW_MOST_PER_BLOCK, begin, count);
        args.source.sweep = sw_plan_sweep((uintptr_t)problem->samples, width, tile, begin, end);
        SW_GPU_TRY(tile > 0 ? sw_launch_tiled_histogram(&launch, &args)
                            : sw_launch_general_histogram(&launch, &args),
                   "the histogram kernel", call->why);
    }
    return SW_OK;
}
