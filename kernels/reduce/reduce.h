/* reduce.c plans the reductions of whole arrays, and passes these to their kernels. */
#pragma once

#include "arithmetic/ordering.h"
#include "kernels/exact/sum_sizes.h"
#include "kernels/runtime/gpu.h"

typedef struct sw_sum_args {
    const char *input;
    sw_sweep sweep;
    sw_recipe recipe;
    /* Each block writes an accumulator of its own, or all add to a single one that is zeroed. */
    int64_t *totals;
    uint32_t total_count; /* It is at most SW_SUM_MOST_PARTIALS. */
    bool shares_total;
    uint32_t finish_columns;
    void *result;
    sw_fault_sink faults;
} sw_sum_args;

SW_LAUNCHER sw_launch_sum(const sw_launch *launch, sw_type type, const sw_sum_args *args);
SW_LAUNCHER sw_launch_sum_finish(const sw_launch *launch, const sw_sum_args *args);

/* These sum exactly, and add each result to its accumulator in `totals`. If that is NULL, the
 * second takes any reduction that axes.c does not, and writes its results. The first needs scratch
 * only where the second would. */
sw_status sw_add_to_total(const sw_call *call, const sw_reduce_problem *problem, int64_t *totals);
sw_status sw_add_to_totals(const sw_call *call, const sw_reduce_problem *problem, int64_t *totals);
sw_scratch sw_totals_scratch(void *device, const sw_reduce_problem *problem);

/* ---- Estimated sums ------------------------------------------------------------------------- */

/* Narrow floats are added in one f64, which has too few bits to vouch for an f64 result. */
static inline bool sw_can_estimate(const sw_reduce_problem *problem) {
    return sw_is_sum(problem->op) && sw_type_kind_of(problem->type) == SW_KIND_FLOAT &&
           (problem->type == SW_F64 || problem->value_type != SW_F64);
}

typedef struct sw_small_args {
    const char *input;
    int64_t stride;
    uint32_t count;          /* They fill at most SW_SMALL_MOST_BLOCKS tiles. */
    uint32_t estimate_count; /* It is 0 in the launch that makes them. */
    sw_estimate *estimates;
    /* It is an accumulator, and then a count of the blocks that have added to it. */
    int64_t *total;
    void *result;
    sw_recipe recipe;
} sw_small_args;

SW_LAUNCHER sw_launch_small_sum(const sw_launch *launch, sw_type type, const sw_small_args *args);
