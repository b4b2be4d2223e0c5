/* axes_pass.c plans float sums, extremes and moments, along any axes or of a whole array, and
 * passes these to their kernels. A thread keeps its total in registers, and no atomic is needed.
 *
 * A result's elements form lines, along the first axis of `reduced`. A block takes a tile of
 * results, and the threads that share one of those are its lanes. They read it a piece at a time: a
 * fragment for each lane, from one or several lines. If there are too few tiles to occupy the GPU,
 * the pieces are cut into chunks, and a second launch merges the chunks' totals.
 *
 * Moments take segments this way too. The host never reads the offsets, so it plans for the mean
 * length. Far longer segments go on a list, for another pass that is planned for them. */
#pragma once

#include "arithmetic/moment_estimates.h"
#include "kernels/reduce/reduce.h"
#include "kernels/runtime/divided_layout.h"
#include "vendor.h"

enum {
    SW_AXES_FRAGMENT_BYTES = 64, /* A thread has so many in flight. */
    SW_AXES_MOST_ELEMENTS = 16,  /* They are added so many at once. */
    SW_AXES_LONGEST_SHORT = 8,   /* A thread takes several results of up to so many elements. */
    SW_AXES_MOST_SHORT = 4,
    SW_CANDIDATE_BYTES = 16,
    /* Shared memory starts with a count and a list of the tile's results that are in doubt. */
    SW_AXES_DOUBTS_BYTES = 16 + 2 * SW_AXES_MOST_SHORT * SW_AXES_THREADS
};

SW_ANYWHERE uint32_t sw_fragment_elements(uint32_t width, bool packed) {
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every type has a width */
    const uint32_t that_fit = SW_AXES_FRAGMENT_BYTES / width;
    return packed || that_fit < SW_AXES_MOST_ELEMENTS ? that_fit : (uint32_t)SW_AXES_MOST_ELEMENTS;
}

typedef enum sw_axes_stage {
    SW_AXES_SHORT,
    SW_AXES_WHOLE,
    SW_AXES_CHUNKS,
    /* Here several blocks may have one tile. They merge its chunks in the same order, so they agree
     * on what is in doubt, and share the exact sums. */
    SW_AXES_MERGE
} sw_axes_stage;

/* From the lowest up, the bits of a thread's number are some of its lane's, some of its result's,
 * the rest of its lane's and the rest of its result's. So neighbours read neighbouring memory. */
typedef struct sw_lane_bits {
    uint32_t low;
    uint32_t neighbours;
    uint32_t high;
} sw_lane_bits;

/* This maps an element at the top of a register to an unsigned key, so that the one sought has the
 * largest. The offset wraps the NaNs of both signs to one end, where a bound makes them equal. */
typedef struct sw_ranking {
    uint64_t flip;
    uint64_t flip_negative; /* It is XORed in too if the top bit is set. */
    uint64_t offset;
    uint64_t least;
    uint64_t most;
    bool is_bounded; /* One bound stands for a NaN, or for a true boolean. */
    uint64_t bound;
    uint64_t bound_bits;
} sw_ranking;

typedef struct sw_result_list {
    uint64_t *count; /* It may pass the capacity. It is NULL if there is no list. */
    uint64_t *results;
    uint64_t capacity;
} sw_result_list;

typedef struct sw_axes_segments {
    const char *offsets; /* It is NULL if there are no segments. */
    int64_t stride;
    sw_real_type type;
    uint64_t base;
    uint64_t rows;
    sw_divisor columns;
    sw_divisor chunks;
    sw_result_list taken; /* With no list, the pass takes every result. */
    uint64_t longest;     /* It puts off any longer one. */
    sw_result_list deferred;
    sw_fault_sink faults;
} sw_axes_segments;

typedef struct sw_axes_args {
    sw_axes_stage stage;
    sw_lane_bits lanes;
    uint32_t tile;       /* It counts results. */
    uint32_t along_bits; /* 2^this lanes share a line. They are the high ones, if there are low. */
    bool packed;         /* Lines are contiguous, and are read as vectors. */
    bool finds_maximum_too;
    const char *input;
    char *value;
    char *second; /* It holds positions, minmax's maxima, or means. */
    sw_divisor tiles;
    uint64_t sharers; /* So many blocks have each tile. */
    uint64_t lines;
    uint64_t pieces;
    uint64_t chunk; /* It counts pieces. */
    sw_divisor pieces_along;
    uint64_t chunks;
    char *totals; /* Each result has one for each chunk. */
    /* If blocks share the merge, each result has an accumulator, and then a count of the blocks
     * that have added to it. */
    int64_t *accumulators;
    uint64_t accumulator_words;
    uint32_t column_bits; /* The bank for exact sums has 2^this columns. */
    bool results_are_denser;
    sw_recipe recipe;
    sw_divided_layout kept;
    sw_divided_layout reduced; /* Operand 1 counts positions, or is a dot's factor. */
    /* A thread takes several short results, of which `kept` has only the first. */
    uint32_t shorts;
    double short_length;
    double short_reciprocal;
    sw_offsets short_strides;
    int64_t short_offsets[SW_AXES_MOST_SHORT *
                          SW_AXES_LONGEST_SHORT]; /* They lead to each element of each. */
    bool finds_position;
    bool skips_nan;
    sw_ranking rankings[2];
    sw_layout kept_second;
    /* The rest is for moments. */
    bool has_moments;
    const char *factor;
    sw_moment_recipe moments;
    sw_cell_form cells; /* If it has words, a dot's exact sums are added to cells at `value`. */
    sw_axes_segments segments;
    sw_divided_layout kept_other; /* Operand 1 is the factor, or the means. */
} sw_axes_args;

bool sw_suits_axes(const sw_reduce_problem *problem);
sw_scratch sw_axes_scratch(const sw_limits *limits, const sw_reduce_problem *problem);
sw_status sw_reduce_axes(const sw_call *call, const sw_reduce_problem *problem);

/* This takes a dot, and the scratch that its single call would. */
sw_status sw_add_dot_to_cells(const sw_call *call, const sw_accumulate_problem *problem);

SW_LAUNCHER sw_launch_axis_sums(const sw_launch *launch, sw_type type, const sw_axes_args *args);
SW_LAUNCHER sw_launch_axis_extremes(const sw_launch *launch, sw_type type,
                                    const sw_axes_args *args);
SW_LAUNCHER sw_launch_axis_moments(const sw_launch *launch, sw_type type, const sw_axes_args *args);
