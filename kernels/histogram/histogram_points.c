/* This plans the kernels that take points of any layout. */
#include "kernels/histogram/histogram.h"

#include "vendor.h"

#include <stdlib.h>

sw_points_args sw_points_args_of(const sw_histogram_problem *problem, const sw_tallies *tallies) {
    const sw_histogram_operand *first = &problem->variables[0].samples;
    sw_points_args args = {
        .points = {.counted = problem->counted,
                   .rows = (uint64_t)problem->kept.count,
                   .rows_are_inner = llabs(first->kept[problem->kept.ndim - 1]) <
                                     llabs(first->counted[problem->counted.ndim - 1])},
        .tallies = *tallies};
    args.points.is_line =
        problem->kept.count == 1 && problem->counted.ndim == 1 && sw_slots_of(tallies) <= INT32_MAX;
    for (int32_t i = 0; i < problem->variable_count; i++) {
        const sw_histogram_variable *variable = &problem->variables[i];
        const sw_real_type type = sw_real_type_of(variable->samples.type);
        args.points.samples[i] = variable->samples;
        args.points.binnings[i] =
            sw_plan_binning(variable, args.points.is_line && type.is_float && type.width < 8);
    }
    return args;
}

sw_status sw_count_points(const sw_call *call, const sw_histogram_problem *problem,
                          const sw_tallies *tallies, uint64_t begin, uint64_t end) {
    if (begin == end) {
        return SW_OK;
    }
    sw_points_args args = sw_points_args_of(problem, tallies);
    args.points.begin = begin;
    args.points.end = end;
    const sw_launch launch = sw_plan_privatization(call, &args.privatized, end - begin,
                                                   sw_all_slots(tallies), sizeof(uint32_t));
    return sw_gpu_check(sw_launch_count_points(&launch, &args), "the general histogram kernel",
                        call->why);
}
