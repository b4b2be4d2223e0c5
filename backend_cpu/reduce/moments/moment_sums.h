/* Dots, variances and counts are estimated, and summed again exactly where that leaves a doubt. */
#pragma once

#include "arithmetic/moment_estimates.h"
#include "backend_cpu/simd/simd.h"

sw_scratch cpu_moments_scratch(const cpu_device *device, const sw_reduce_problem *problem);

/* With a form, the problem is a dot, and its exact sums are added to cells. */
sw_status cpu_reduce_moments(const sw_call *call, const sw_reduce_problem *problem,
                             const sw_cell_form *form);

/* This leads to the elements of one result, and to their factors in a dot. */
typedef struct cpu_part {
    const char *input;
    const char *factor;
    uint64_t pivot;
} cpu_part;

/* This is a run of contiguous floats. `factors` is NULL unless it belongs to a dot. */
typedef struct cpu_moment_run {
    sw_type type;
    const char *elements;
    const char *factors;
    int64_t count;
    double pivot;
} cpu_moment_run;

typedef void cpu_moment_loop(const sw_moment_recipe *recipe, const cpu_moment_run *run,
                             sw_moments *total);
CPU_DECLARE_SIMD(cpu_moment_loop, cpu_estimate_moments);

enum {
    CPU_MOMENT_LANES = 256,
    CPU_LONGEST_LANE = 1 << 16 /* The bounds on a lane's errors grow with its length. */
};

/* These are results of floats that are estimated side by side. Even an empty lane starts at an
 * element that can be read. */
typedef struct cpu_moment_lanes {
    int64_t count;
    bool is_dot;
    bool are_columns; /* Neighbouring lanes lie closer than one lane's elements. */
    int64_t steps[2]; /* So many bytes lie between a lane's elements, and between its factors. */
    const char *starts[2][CPU_MOMENT_LANES];
    int64_t lengths[CPU_MOMENT_LANES];
    double pivots[CPU_MOMENT_LANES];
    uint64_t results[CPU_MOMENT_LANES]; /* Narrower ones are packed. */
    uint8_t failed[CPU_MOMENT_LANES];
} cpu_moment_lanes;

/* With `moments`, this writes each lane's sums there, about its pivot. They mean nothing unless the
 * products' high + low + risk is finite. Otherwise it picks its own pivots, writes the results, and
 * sets `failed` where one is in doubt. */
typedef void cpu_moment_lane_loop(const sw_moment_recipe *recipe, cpu_moment_lanes *lanes,
                                  sw_moments *moments);
CPU_DECLARE_SIMD(cpu_moment_lane_loop, cpu_estimate_moment_lanes);

/* ---- Exact sums ----------------------------------------------------------------------------- */

typedef struct cpu_exact_moments {
    uint64_t flags;
    uint64_t nans;
    int64_t products[SW_MOMENT_MOST_LIMBS];
    int64_t sum[SW_MOMENT_MOST_LIMBS];
} cpu_exact_moments;

void cpu_clear_exact_moments(const sw_moment_recipe *recipe, cpu_exact_moments *total);

enum {
    CPU_SLICED_BLOCK = 512,
    CPU_SLICED_STEP = 4
};

/* The run has up to a block of whole steps. This adds nothing and fails if a product is not finite,
 * or is near either end of the range of f64. */
typedef bool cpu_slicing_loop(const sw_moment_recipe *recipe, const cpu_moment_run *run,
                              cpu_exact_moments *total);
CPU_DECLARE_SIMD(cpu_slicing_loop, cpu_slice_moments);

/* This adds positions [first, first + count) of a part. */
void cpu_add_exact_moments(const cpu_device *device, const sw_moment_recipe *recipe,
                           const sw_layout *layout, const cpu_part *part, int64_t first,
                           int64_t count, cpu_exact_moments *total);
void cpu_merge_exact_moments(const sw_moment_recipe *recipe, cpu_exact_moments *total,
                             const cpu_exact_moments *other);

/* This gives the bits of the result, and of a variance's mean. It overwrites the limbs. */
uint64_t cpu_round_exact_moments(const sw_moment_recipe *recipe, bool is_dot,
                                 cpu_exact_moments *total, int64_t elements, uint64_t *mean_bits);
