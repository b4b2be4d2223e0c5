/* These are dots, variances or counts under way.
 *
 * A tile is one result, or several neighbours whose elements lie side by side in memory. Floats
 * first go in batches, each result in a lane, and tiles take what those leave. */
#pragma once

#include "backend_cpu/reduce/moments/moment_sums.h"

enum {
    CPU_WIDEST_MOMENT_TILE = 16,
    CPU_PACKED_MOMENTS = 128 /* So many strided elements of each result are packed at a time. */
};

typedef union cpu_worker_moments {
    sw_moments estimates[CPU_WIDEST_MOMENT_TILE];
    cpu_exact_moments exact;
} cpu_worker_moments;

typedef struct cpu_moment_job {
    const cpu_device *device;
    const sw_reduce_problem *problem;
    const sw_cell_form *form;
    sw_moment_recipe recipe;
    int64_t widest;  /* A tile has at most so many results. */
    int64_t longest; /* All threads share a tile of longer results. */
    bool are_columns;
    int64_t longest_lane; /* It is 0 if there are no batches. */
    _Atomic bool has_longer;
    cpu_worker_moments *workers;
} cpu_moment_job;

typedef struct cpu_moment_tile {
    const cpu_moment_job *job;
    int64_t first;
    int64_t count;
    int64_t length;
    cpu_part parts[CPU_WIDEST_MOMENT_TILE];
    const cpu_part *in_doubt;
} cpu_moment_tile;

/* A tile stays within one segment. */
void cpu_find_moment_tile(const cpu_moment_job *job, int64_t first, int64_t end,
                          cpu_moment_tile *found);
void cpu_reduce_moment_tile(cpu_moment_tile *of, int64_t threads);

int64_t cpu_longest_moment_lane(const cpu_moment_job *job);
void cpu_start_moment_lanes(const cpu_moment_job *job, int64_t count, cpu_moment_lanes *lanes);

/* This writes a result for every lane, which is wrong if the lane has failed. */
void cpu_reduce_moment_batch(const cpu_moment_job *job, int64_t first, int64_t count,
                             cpu_moment_lanes *lanes);
