/* This is a reduction under way. reduce.c plans it, reduce_shares.c shares it out between threads,
 * and the other reduce_*.c feed the loops of loops.h and write the results. */
#pragma once

#include "backend_cpu/reduce/loops.h"
#include "backend_cpu/runtime/faults.h"

typedef enum cpu_way {
    CPU_RUNS,      /* It takes one result at a time. */
    CPU_BUNDLES,   /* A few results whose elements interleave are transposed into runs. */
    CPU_COLUMNS,   /* Results that lie side by side become lanes. */
    CPU_PACKED,    /* Short results are transposed into lanes. */
    CPU_ESTIMATED, /* Longer sums of contiguous floats are estimated in turn, each into a lane. */
    CPU_SEGMENTS   /* Short segments become lanes, and the others runs. */
} cpu_way;

enum {
    CPU_TILE_BYTES = 1 << 14,
    CPU_MOST_BUNDLED = 16,
    CPU_SHORTEST_ESTIMATED = 32
};

typedef struct cpu_reduction {
    const cpu_device *device;
    const sw_reduce_problem *problem;
    const sw_accumulate_problem *accumulation; /* It is NULL unless the results go to cells. */
    cpu_rules rules;
    cpu_run_loop *run_loop;
    cpu_lane_loop *lane_loop;

    /* Results are done in batches. Those of bundles and columns stay within a line, which is a run
     * along the last kept axis. */
    cpu_way way;
    int64_t batch_size;
    int64_t line_length;
    int64_t batches_a_line;
    int64_t batches;

    /* A result that several threads estimated may be in doubt. Then all are done again, exactly. */
    bool may_estimate;
    _Atomic bool is_in_doubt;

    bool has_bad_offsets;
    cpu_faults overflows;
} cpu_reduction;

/* These results have the same number of elements. */
typedef struct cpu_results {
    int64_t first;
    int64_t count;
    int64_t length;
    const char *start; /* The first result's elements start here. */
} cpu_results;

/* Each thread has this scratch, in every way but CPU_RUNS. */
typedef struct cpu_workspace {
    cpu_lanes lanes;
    _Alignas(CPU_LINE_BYTES) char tile[CPU_TILE_BYTES];
    cpu_lane_words results;
    cpu_lane_words neutral; /* These elements leave a sum as it is. */
    uint16_t terms[CPU_MOST_LANES];
    cpu_rows rows;
    /* A batch of several tiles keeps its partials here. */
    _Alignas(CPU_LINE_BYTES) char partials[];
} cpu_workspace;

static inline int64_t cpu_last_stride(const sw_layout *layout) {
    return layout->strides[0][layout->ndim - 1];
}

/* This tells whether results of this length are better estimated as runs than packed as lanes. */
static inline bool cpu_estimates_runs(const cpu_reduction *reduction, int64_t length) {
    const sw_layout *reduced = &reduction->problem->layout;
    return reduction->rules.is_sum && reduction->rules.element.is_float &&
           !reduction->accumulation && length >= CPU_SHORTEST_ESTIMATED && reduced->ndim == 1 &&
           cpu_last_stride(reduced) == reduction->rules.element.width;
}

/* ---- reduce_shares.c ------------------------------------------------------------------------ */

uint64_t cpu_reduction_scratch(const cpu_reduction *reduction, int64_t threads);
void cpu_share_reduction(cpu_reduction *reduction, int64_t threads, void *scratch);

/* ---- reduce_runs.c -------------------------------------------------------------------------- */

/* These take in `count` elements of each result, from position `first`. */
void cpu_take_run(const cpu_reduction *reduction, cpu_partial *partial, const char *start,
                  int64_t first, int64_t count);
void cpu_take_bundle(const cpu_reduction *reduction, cpu_workspace *space, const cpu_results *batch,
                     void *partials, int64_t first, int64_t count);

/* This reduces the whole of a batch of one result. */
void cpu_reduce_run(cpu_reduction *reduction, const cpu_results *batch, bool may_estimate);

/* This copies such elements of `results` results of one line to the tile, `result_pitch` and
 * `element_pitch` bytes apart. */
void cpu_pack_tile(const cpu_reduction *reduction, char *tile, int64_t result_pitch,
                   int64_t element_pitch, const char *start, int64_t results, int64_t first,
                   int64_t count);

/* ---- reduce_lanes.c ------------------------------------------------------------------------- */

void cpu_prepare_workspace(const cpu_reduction *reduction, cpu_workspace *space);

void cpu_take_columns(const cpu_reduction *reduction, cpu_workspace *space,
                      const cpu_results *batch, void *partials, int64_t first, int64_t count);

/* This reduces the whole of a batch of packed or estimated results, or of columns that have at most
 * CPU_MOST_ROWS elements. */
void cpu_reduce_short(cpu_reduction *reduction, cpu_workspace *space, const cpu_results *batch);

/* This runs the lane loop on a batch in the tile, whose rows have no gaps between them. */
void cpu_search_tile(const cpu_reduction *reduction, cpu_workspace *space,
                     const cpu_results *batch);

/* This writes the results of the lanes, which hold all of space->terms[i] elements, and does the
 * failed ones again. */
void cpu_finish_lanes(cpu_reduction *reduction, cpu_workspace *space, const cpu_results *batch);

/* ---- reduce_segments.c ---------------------------------------------------------------------- */

enum {
    CPU_LONGEST_PACKED_SEGMENT = 32,
    CPU_SEGMENTS_AT_ONCE = CPU_TILE_BYTES / CPU_LONGEST_PACKED_SEGMENT / sizeof(int64_t)
};

static inline int64_t cpu_segment_count(const sw_reduce_problem *problem) {
    return problem->kept.count / problem->columns;
}

void cpu_check_offsets(const sw_reduce_problem *problem, int64_t threads, cpu_faults *faults);

/* This gives a result as a batch of one. A segment with bad offsets is empty. */
cpu_results cpu_single_result(const sw_reduce_problem *problem, int64_t result);

/* This gives an offset less the base, or -1 if that is outside the input. */
int64_t cpu_offset_at(const sw_reduce_problem *problem, int64_t index);

void cpu_reduce_segments(cpu_reduction *reduction, cpu_workspace *space, int64_t first,
                         int64_t count);

/* This reduces a batch of the columns of one segment, which has at most CPU_MOST_ROWS rows. */
void cpu_reduce_short_segment(cpu_reduction *reduction, cpu_workspace *space,
                              const cpu_results *batch);

/* ---- reduce_results.c ----------------------------------------------------------------------- */

/* This writes a result, or merges it into its cell. The partial is used up. It returns false if the
 * result is in doubt. */
bool cpu_finish(cpu_reduction *reduction, cpu_partial *partial, int64_t result);

/* This writes the results of all the lanes, and marks as failed those that it got wrong. */
void cpu_write_lanes(const cpu_reduction *reduction, cpu_workspace *space,
                     const cpu_results *batch);
