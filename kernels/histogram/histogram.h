/* The histogram's planners and kernels share these. A call takes the first way that suits it:
 *
 * - histogram_weights.c, if it has weights.
 * - histogram_runs.c, if the samples lie in contiguous runs and are bytes, or have few enough bins
 *   for shared memory.
 * - histogram_sort.c, for one long run and more bins.
 * - histogram_points.c, which takes anything.
 *
 * A slot is a bin, or the number of bins plus one of SW_OUTSIDE_*. Counters in shared memory are 32
 * bits wide, and a block takes under 2^31 samples between flushes (SW_MOST_PER_BLOCK). */
#pragma once

#include "arithmetic/binning.h"
#include "arithmetic/cells.h"
#include "arithmetic/rounding.h"
#include "arithmetic/sums.h"
#include "kernels/block/privatized.h"
#include "kernels/exact/planes.h"
#include "kernels/histogram/runs.h"
#include "kernels/runtime/gpu.h"

/* These are the outputs. Where there are many rows, their slots are numbered on from one row to the
 * next. */
typedef struct sw_tallies {
    sw_axes kept;
    sw_histogram_operand counts;
    sw_histogram_operand outside;
    int64_t outside_stride;
    uint64_t bins; /* They are those of one row, over all the variables. */
    uint64_t bins_along[SW_MAX_VARIABLES];
    int64_t bin_strides[SW_MAX_VARIABLES];
    int32_t variable_count;
    uint32_t *bad_edges; /* It is set if nothing may be written, and NULL if there are no edges. */
} sw_tallies;

SW_ANYWHERE uint64_t sw_slots_of(const sw_tallies *tallies) {
    return tallies->bins + SW_OUTSIDE_COUNT;
}

SW_ANYWHERE uint64_t sw_all_slots(const sw_tallies *tallies) {
    return (uint64_t)tallies->kept.count * sw_slots_of(tallies);
}

/* A target is one variable, and where its counts go. */
typedef struct sw_target {
    sw_binning binning;
    sw_tallies tallies;
} sw_target;

/* ---- Edges ---------------------------------------------------------------------------------- */

typedef struct sw_check_edges_args {
    sw_edges edges;
    uint64_t count;
    uint32_t *bad_edges;
    sw_fault_sink faults;
} sw_check_edges_args;

SW_LAUNCHER sw_launch_check_edges(const sw_launch *launch, const sw_check_edges_args *args);
SW_LAUNCHER sw_launch_clear_tallies(const sw_launch *launch, const sw_tallies *tallies);

/* ---- Points --------------------------------------------------------------------------------- */

/* These are positions [begin, end) among the samples of `rows` rows. With `rows_are_inner`,
 * neighbouring positions are in neighbouring rows. */
typedef struct sw_points {
    sw_axes counted;
    sw_histogram_operand samples[SW_MAX_VARIABLES];
    sw_binning binnings[SW_MAX_VARIABLES];
    uint64_t first_row;
    uint64_t rows;
    uint64_t begin;
    uint64_t end;
    bool rows_are_inner;
    bool is_line; /* There is one row, along one axis, with under 2^31 slots. */
} sw_points;

typedef struct sw_points_args {
    sw_points points;
    sw_tallies tallies;
    sw_privatization privatized;
} sw_points_args;

sw_points_args sw_points_args_of(const sw_histogram_problem *problem, const sw_tallies *tallies);

sw_status sw_count_points(const sw_call *call, const sw_histogram_problem *problem,
                          const sw_tallies *tallies, uint64_t begin, uint64_t end);

SW_LAUNCHER sw_launch_count_points(const sw_launch *launch, const sw_points_args *args);

/* ---- Weights -------------------------------------------------------------------------------- */

/* The slots from `first_slot` on each have a sum in the planes. */
typedef struct sw_weights_args {
    sw_planes planes;
    sw_points_args placing;
    sw_histogram_operand weights;
    sw_addends old_terms;
    uint64_t turn; /* It counts points. */
    uint64_t turns;
    sw_recipe recipe;
    sw_cell_form cells; /* If it has words, a bin is a cell, which takes in the sum. */
    uint64_t first_slot;
    bool accumulates;
    bool skips_nan;
    sw_fault_sink faults;
} sw_weights_args;

sw_scratch sw_weights_scratch(const sw_histogram_problem *problem, const sw_tallies *tallies);
sw_status sw_sum_weights(const sw_call *call, const sw_histogram_problem *problem,
                         const sw_tallies *tallies);

SW_LAUNCHER sw_launch_add_weights(const sw_launch *launch, const sw_weights_args *args);
SW_LAUNCHER sw_launch_finish_weights(const sw_launch *launch, const sw_weights_args *args);

/* ---- Runs ----------------------------------------------------------------------------------- */

enum {
    SW_BYTE_VALUES = 256,
    SW_BYTE_TARGETS =
        4 /* More in one launch would pass the 4 KiB that a kernel's arguments have. */
};

/* There is a counter for each slot, and room to align what follows them. */
SW_ANYWHERE uint64_t sw_counter_words(uint64_t bins) {
    return (bins + SW_OUTSIDE_COUNT + 1) / 2 * 2;
}

typedef struct sw_runs_args {
    sw_runs runs;
    sw_target target;
    uint32_t tree_levels; /* Only explicit edges have a tree. */
} sw_runs_args;

/* The kernel counts each byte value in each of `channels` interleaved channels, and only then finds
 * bins. */
typedef struct sw_bytes_args {
    sw_runs runs;
    sw_target targets[SW_BYTE_TARGETS];
    uint32_t channel_of[SW_BYTE_TARGETS];
    uint32_t target_count;
    uint32_t channels; /* It is at most SW_MAX_CHANNELS. */
    uint32_t replica_bits;
} sw_bytes_args;

/* The problems are as for the slot `histogram_channels`, or there is one. */
bool sw_suits_bytes(const sw_histogram_problem *const *problems, int32_t count);
sw_status sw_count_bytes(const sw_call *call, const sw_histogram_problem *const *problems,
                         const sw_tallies *tallies, int32_t count);

bool sw_suits_runs(const sw_limits *limits, const sw_histogram_problem *problem);
sw_status sw_count_runs(const sw_call *call, const sw_histogram_problem *problem,
                        const sw_tallies *tallies);

SW_LAUNCHER sw_launch_count_bytes(const sw_launch *launch, const sw_bytes_args *args);
SW_LAUNCHER sw_launch_count_runs(const sw_launch *launch, const sw_runs_args *args);

/* ---- Sorting -------------------------------------------------------------------------------- */

enum {
    SW_SORT_SAMPLED_TILES = 13 /* One tile in so many serves to estimate the buckets' sizes. */
};

/* A bucket is 2^bucket_bits slots, at most 2^16. The first kernel sorts each tile by bucket, and
 * keeps the low bits of each slot. The second gives each bucket to some blocks, which count its
 * share of every tile in shared memory. Tiles and buckets number at most 2^20 and 2^12. */
typedef struct sw_sort_args {
    sw_target target;
    const char *samples;
    uint16_t *sorted;
    uint16_t *ends;  /* Each tile notes where each bucket ends in it. */
    uint32_t *sizes; /* They count each bucket's samples in the sampled tiles. */
    uint32_t tiles;
    uint32_t buckets;
    uint32_t bucket_bits;
    uint32_t replica_bits; /* The first kernel has 2^this counters for each bucket. */
    uint32_t quota; /* A bucket gets a block for each so much of its size, and at least one. */
} sw_sort_args;

/* This gives the preferred scratch, or 0 if sorting does not suit the problem. */
uint64_t sw_sort_scratch(const sw_limits *limits, const sw_histogram_problem *problem);
bool sw_suits_sort(const sw_call *call, const sw_histogram_problem *problem);
sw_status sw_sort_and_count(const sw_call *call, const sw_histogram_problem *problem,
                            const sw_tallies *tallies);

SW_LAUNCHER sw_launch_sort_tiles(const sw_launch *launch, const sw_sort_args *args);
SW_LAUNCHER sw_launch_count_buckets(const sw_launch *launch, const sw_sort_args *args);
