/* This plans weighted histograms. Each slot has an exact sum in scratch. Where they do not all fit,
 * they are taken a range at a time, and each range reads the samples of its rows again. */
#include "kernels/histogram/histogram.h"

#include "vendor.h"

enum {
    LEAST_SCRATCH = 1 << 20,
    MOST_SCRATCH = 1 << 30
};

static sw_planes planes_of(const sw_histogram_problem *problem) {
    return sw_plan_planes(problem->weights.type, (uint64_t)problem->counted.count);
}

static uint64_t slots_at_once(const sw_histogram_problem *problem, const sw_tallies *tallies,
                              const sw_planes *planes) {
    const uint64_t points = (uint64_t)(problem->kept.count * problem->counted.count);
    return sw_sums_at_once(planes, sw_all_slots(tallies), points);
}

sw_scratch sw_weights_scratch(const sw_histogram_problem *problem, const sw_tallies *tallies) {
    const sw_planes planes = planes_of(problem);
    const uint64_t bytes = sw_bytes_for_each_sum(&planes);
    const uint64_t slots = slots_at_once(problem, tallies, &planes);
    return (sw_scratch){
        SW_SURVEYS_BYTES + sw_min(slots, (LEAST_SCRATCH - SW_SURVEYS_BYTES) / bytes) * bytes,
        SW_SURVEYS_BYTES + sw_min(slots, (MOST_SCRATCH - SW_SURVEYS_BYTES) / bytes) * bytes};
}

static sw_status start(const sw_call *call, const sw_histogram_problem *problem,
                       sw_planes *planes) {
    const sw_axes *kept = &problem->kept;
    const sw_axes *counted = &problem->counted;
    sw_surveyed weights = sw_surveyed_at(counted->count > 0 ? problem->weights.data : NULL);
    if (weights.data) {
        sw_add_surveyed_axes(&weights, kept->ndim, kept->shape, problem->weights.kept);
        sw_add_surveyed_axes(&weights, counted->ndim, counted->shape, problem->weights.counted);
    }
    if (problem->cells.words > 0 || ((problem->flags & SW_ACCUMULATE) && planes->type.is_float)) {
        planes->known.needs = SW_NEEDS_ALL_FLAGS;
    }
    return sw_start_planes(call, planes, &weights, NULL);
}

static sw_status sum_range(const sw_call *call, sw_weights_args *args) {
    sw_points *points = &args->placing.points;
    sw_planes *planes = &args->planes;
    const uint64_t row_slots = sw_slots_of(&args->placing.tallies);
    points->first_row = args->first_slot / row_slots;
    points->rows = (args->first_slot + planes->sums - 1) / row_slots + 1 - points->first_row;
    points->end = points->rows * (uint64_t)points->counted.count;
    if (points->end > 0) {
        const sw_launch add = sw_plan_writers(call, planes, points->end, &args->turns);
        args->turn = sw_divide_up(sw_divide_up(points->end, args->turns), SW_PLANES_THREADS) *
                     SW_PLANES_THREADS;
        SW_GPU_TRY(sw_launch_add_weights(&add, args), "the weights kernel", call->why);
    }
    const sw_launch finish = sw_plan_readers(call, planes);
    return sw_gpu_check(sw_launch_finish_weights(&finish, args), "the weights' rounding kernel",
                        call->why);
}

sw_status sw_sum_weights(const sw_call *call, const sw_histogram_problem *problem,
                         const sw_tallies *tallies) {
    sw_weights_args args = {
        .planes = planes_of(problem),
        .placing = sw_points_args_of(problem, tallies),
        .weights = problem->weights,
        .old_terms = sw_addends_of(problem->counts.type, (sw_window){.unit = SW_PLANES_FLOAT_UNIT}),
        .recipe = sw_recipe_of(SW_SUM, problem->weights.type, problem->counts.type, 0),
        .cells = problem->cells,
        .accumulates = (problem->flags & SW_ACCUMULATE) != 0,
        .skips_nan = (problem->flags & SW_SKIP_NAN) != 0,
        .faults = {call->fault, call->ticket}};
    sw_planes *planes = &args.planes;
    planes->surveys = call->scratch;
    planes->words = (int64_t *)(planes->surveys + SW_MOST_SURVEYS);
    const uint64_t room =
        (sw_min(call->scratch_bytes, sw_weights_scratch(problem, tallies).preferred) -
         SW_SURVEYS_BYTES) /
        sw_bytes_for_each_sum(planes);
    for (; args.first_slot < sw_all_slots(tallies); args.first_slot += planes->sums) {
        planes->sums = (uint32_t)sw_min(room, sw_all_slots(tallies) - args.first_slot);
        SW_GPU_PASS(args.first_slot == 0 ? start(call, problem, planes)
                                         : sw_clear_planes(call, planes));
        SW_GPU_PASS(sum_range(call, &args));
    }
    return SW_OK;
}
