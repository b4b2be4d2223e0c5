/* These are what the planners of axes.h's reductions share. */
#pragma once

#include "kernels/reduce/axes.h"

enum {
    SW_AXES_MOST_SCRATCH = 32 << 20
};

/* A reduction along axes takes one pass. */
sw_axes_args sw_axes_plan(const sw_limits *limits, const sw_reduce_problem *problem,
                          uint64_t scratch_bytes);
uint64_t sw_axes_pass_scratch(const sw_reduce_problem *problem, const sw_axes_args *args);
sw_status sw_axes_run(const sw_call *call, const sw_reduce_problem *problem, sw_axes_args *args,
                      uint64_t scratch_offset);

/* Segments take several, each planned by these steps. */
sw_axes_args sw_axes_args_of(const sw_reduce_problem *problem);
uint64_t sw_axes_resident(const sw_axes_args *args);
void sw_axes_share_out(const sw_limits *limits, sw_axes_args *args, uint32_t width);
void sw_axes_set_tile(sw_axes_args *args, uint32_t results);
void sw_axes_cut_chunks(const sw_limits *limits, const sw_reduce_problem *problem,
                        sw_axes_args *args, uint64_t scratch_bytes);
void sw_axes_plan_exact_sums(const sw_limits *limits, const sw_reduce_problem *problem,
                             sw_axes_args *args, uint64_t scratch_bytes);

uint64_t sw_axes_segments_scratch(const sw_limits *limits, const sw_reduce_problem *problem);
sw_status sw_axes_reduce_segments(const sw_call *call, const sw_reduce_problem *problem,
                                  uint64_t scratch_bytes, sw_cell_form cells);
