/* These are the entries to the reductions that keep their totals in registers. */
#include "kernels/reduce/axes_pass.h"

enum {
    LEAST_SCRATCH = 64 << 10 /* With less, a few long results would leave most of the GPU idle. */
};

bool sw_suits_axes(const sw_reduce_problem *problem) {
    /* An interval cannot count more terms. */
    const bool can_estimate = sw_can_estimate(problem) && problem->layout.count <= INT64_C(1) << 40;
    return sw_has_moments(problem) ||
           (!problem->offsets && (can_estimate || !sw_is_sum(problem->op)));
}

sw_scratch sw_axes_scratch(const sw_limits *limits, const sw_reduce_problem *problem) {
    uint64_t bytes = 0;
    if (problem->offsets) {
        bytes = sw_axes_segments_scratch(limits, problem);
    } else {
        const sw_axes_args args = sw_axes_plan(limits, problem, SW_AXES_MOST_SCRATCH);
        bytes = sw_axes_pass_scratch(problem, &args);
    }
    return (sw_scratch){sw_min(bytes, LEAST_SCRATCH), bytes};
}

static sw_status reduce(const sw_call *call, const sw_reduce_problem *problem, sw_cell_form cells) {
    const uint64_t scratch_bytes = sw_min(call->scratch_bytes, SW_AXES_MOST_SCRATCH);
    if (problem->offsets) {
        return sw_axes_reduce_segments(call, problem, scratch_bytes, cells);
    }
    sw_axes_args args = sw_axes_plan(sw_limits_of(call->device), problem, scratch_bytes);
    args.cells = cells;
    return sw_axes_run(call, problem, &args, 0);
}

sw_status sw_reduce_axes(const sw_call *call, const sw_reduce_problem *problem) {
    return reduce(call, problem, (sw_cell_form){0});
}

sw_status sw_add_dot_to_cells(const sw_call *call, const sw_accumulate_problem *problem) {
    return reduce(call, problem->chunk, problem->form);
}
