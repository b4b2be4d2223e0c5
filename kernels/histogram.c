#include "histogram.h"

#include "vendor.h"

sw_status sw_gpu_histogram(const sw_call *call, const sw_histogram_problem *problem) {
    const sw_histogram_variable *variable = &problem->variables[0];
    sw_layout layout = {.count = problem->counted.count, .ndim = problem->counted.ndim};
    for (int64_t axis = 0; axis < layout.ndim; axis++) {
        layout.shape[axis] = problem->counted.shape[axis];
        layout.strides[0][axis] = variable->samples.counted[axis];
    }
    const uint64_t width = sw_type_bytes(variable->samples.type);
    const uint64_t count = (uint64_t)layout.count;
    const uint64_t bins = (uint64_t)variable->bins;
    const uint64_t slots = bins + SW_OUTSIDE_COUNT;
    const bool fits_shared = slots <= sw_limits_of(call->device)->shared_bytes / sizeof(uint32_t);
    sw_histogram_args args = {
        .source = {.start = variable->samples.data, .layout = layout},
        .binning = sw_plan_binning(variable, variable->samples.type != SW_F64),
        .first_shared = fits_shared ? 0 : bins,
        .counts = problem->counts.data,
        .counts_stride = (uint64_t)variable->bin_stride / sizeof(uint64_t),
        .outside = problem->outside.data,
        .outside_stride = (uint64_t)problem->outside_stride / sizeof(uint64_t)};

    uint64_t tile = 0;
    if (fits_shared && sw_has_tiled_histogram(&args.binning)) {
        tile = sw_plan_tile(&layout, width, SW_HISTOGRAM_THREADS, SW_HISTOGRAM_VECTORS);
    }
    if (tile == 0) {
        args.binning = sw_plan_binning(variable, false);
    }
    sw_launch launch =
        sw_plan_launch(call, count, tile, SW_HISTOGRAM_THREADS, SW_HISTOGRAM_BLOCKS_PER_UNIT);
    launch.shared_bytes = (uint32_t)((slots - args.first_shared) * sizeof(uint32_t));

    for (uint64_t begin = 0, end = 0; begin < count; begin = end) {
        end = sw_plan_piece(&launch, SW_MOST_PER_BLOCK, begin, count);
        args.source.sweep =
            sw_plan_sweep((uintptr_t)variable->samples.data, width, tile, begin, end);
        SW_GPU_TRY(tile > 0 ? sw_launch_tiled_histogram(&launch, &args)
                            : sw_launch_general_histogram(&launch, &args),
                   "the histogram kernel", call->why);
    }
    return SW_OK;
}
