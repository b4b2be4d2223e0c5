/* parts.c plans reductions of segments, and the sums along axes that must be exact throughout, and
 * passes these to their kernels. The parts of an array are the sets of elements that each give one
 * result.
 *
 * A job is a stretch of one result's elements. A block takes a batch of jobs, gives each an
 * accumulator in shared memory, and shares their elements among its threads. A result that is too
 * long for that is cut into chunks, which merge into an accumulator in scratch.
 *
 * A segment of rows has a result for each column, and neighbouring threads take neighbouring ones.
 * Many blocks may then share a segment, so a kernel before them checks the offsets and makes the
 * list. A listed segment has an accumulator for each column, and each of its chunks a job. */
#pragma once

#include "kernels/reduce/reduce.h"
#include "kernels/runtime/divided_layout.h"
#include "vendor.h"

typedef enum sw_stage {
    SW_STAGE_RESULTS, /* A job is a whole result. Long segments are put on the list instead. */
    SW_STAGE_CHUNKS,  /* A job is a chunk, of every result or of the listed segments. */
    SW_STAGE_FINISH   /* A job is an accumulator in scratch. */
} sw_stage;

/* This says how threads share a batch. All the counts are powers of two, and at most the threads in
 * a block. A thread's number is (group * lanes + lane) * adjacent + neighbour. */
typedef struct sw_sharing {
    uint32_t adjacent_bits; /* Neighbouring threads take 2^this neighbouring jobs. */
    uint32_t lane_bits;     /* 2^this threads share a job. */
    uint32_t replica_bits;  /* They spread over 2^this accumulators, to meet less often. */
    uint32_t batch;
} sw_sharing;

typedef struct sw_extent {
    int64_t start;  /* It is the byte offset of the result's position 0. */
    uint64_t begin; /* These are the positions to read. */
    uint64_t end;
} sw_extent;

/* A block's shared memory starts with this. The batch's extents, its queue and accumulators
 * follow. */
typedef struct sw_parts_header {
    /* They are the last of all jobs, from the first that the short cut failed on. */
    uint64_t jobs_to_redo;
    uint32_t queued; /* It is at most a batch. */
} sw_parts_header;

SW_ANYWHERE uint32_t sw_parts_accumulators_at(uint32_t batch) {
    return (uint32_t)(sizeof(sw_parts_header) + batch * (sizeof(sw_extent) + sizeof(uint64_t)));
}

/* Long segments go on a list. Its counter holds the entries above these bits and the chunks in
 * them, so that one atomic addition numbers both, in the same order. A segment has at most 2^17
 * chunks, and the list's 2^16 entries are only exceeded by threads that run at once, fewer than
 * 2^22. */
enum {
    SW_LIST_CHUNK_BITS = 40,
    SW_LIST_MOST_ENTRIES = 1 << 16,
    SW_LIST_MOST_CHUNKS_EACH = 1 << 17
};

/* A thread's estimate has at most this many elements. */
enum {
    SW_ESTIMATE_LONGEST = 1 << 16,
    SW_PREFIX_ELEMENTS = 8, /* A lane reads so many at once for a wave's prefix sums. */
    SW_PREFIX_BYTES = SW_PREFIX_ELEMENTS * (32 + 1) * sizeof(double),
    SW_PREFIX_SEGMENTS = 4
};

/* The estimate kernel has so much shared memory for each 32 threads. */
SW_ANYWHERE uint32_t sw_estimate_bytes(sw_window window) {
    return (uint32_t)sw_max(sw_bank_bytes(window, SW_ESTIMATE_COLUMNS), SW_PREFIX_BYTES);
}

typedef struct sw_list_entry {
    uint64_t segment;
    uint64_t first_chunk;
    uint64_t chunks;
    uint64_t chunk; /* It counts elements. */
} sw_list_entry;

typedef struct sw_segments {
    const char *offsets; /* It is NULL when reducing axes. */
    int64_t stride;
    uint64_t sign_bit;
    uint64_t bias; /* It is the sign bit, and the offset of the input's first element. */
    uint32_t width;
    bool reports_faults;
    uint64_t longest_short; /* A longer segment gets a whole wave, and not the batch's own lanes. */
    uint64_t longest_medium; /* A longer one goes on the list, if there is room. */
    uint64_t longest_in_short_chunks;
    uint64_t *list_counter; /* The word after it is set if a segment of rows found no room. */
    sw_list_entry *list;
    uint64_t list_capacity;
    uint64_t count;
    sw_divisor columns;
} sw_segments;

typedef struct sw_parts_args {
    sw_stage stage;
    sw_sharing sharing;
    uint32_t turn; /* A block takes so many jobs at once: a batch, or more for the short cut. */
    bool tries_short_cut;
    bool are_tiny; /* The estimate kernel has plain f32 sums of a few elements each, on average. */
    uint64_t jobs; /* The list counts its own. */
    uint64_t chunk;
    uint64_t jobs_per_chunk; /* They are the results, rounded up to whole groups of neighbours. */
    uint32_t words;          /* Each accumulator has so many. */
    int64_t *accumulators;   /* They are in scratch. */
    int64_t *totals;         /* If set, results are added to these accumulators, and not rounded. */
    const char *input;
    int64_t inner_stride; /* It is that of the last axis of `reduced`. */
    sw_segments segments;
    bool sums; /* It sums by `recipe`, or else finds extremes by `search`. */
    sw_recipe recipe;
    uint64_t empty_result; /* The estimate kernel needs these bits. */
    sw_search search;
    char *value;
    char *second; /* It holds positions, or minmax's maxima. */
    sw_fault_sink faults;
    sw_layout reduced;
    sw_layout kept;
    sw_layout kept_second;
    sw_divided_layout kept_of_rows; /* It is `kept`, if the segments have rows. */
} sw_parts_args;

SW_ANYWHERE bool sw_has_rows(const sw_parts_args *args) {
    return args->segments.columns.value > 1;
}

SW_LAUNCHER sw_launch_part_sums(const sw_launch *launch, sw_type type, const sw_parts_args *args);
SW_LAUNCHER sw_launch_segment_estimates(const sw_launch *launch, sw_type type,
                                        const sw_parts_args *args);
SW_LAUNCHER sw_launch_segment_extremes(const sw_launch *launch, const sw_parts_args *args);
SW_LAUNCHER sw_launch_check_offsets(const sw_launch *launch, const sw_parts_args *args);
