/* A sparse product's results are estimated, and summed again exactly where that leaves a doubt. */
#pragma once

#include "arithmetic/sparse_terms.h"
#include "backend_cpu/runtime/faults.h"
#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/simd/simd.h"

enum {
    CPU_SPARSE_TILE = 128 /* So many columns of a segment are summed side by side. */
};

typedef struct cpu_sparse_job {
    const sw_sparse_problem *problem;
    sw_sparse_recipe recipe;
    int64_t tiles; /* Each segment has so many. */
    cpu_faults bad_offsets;
    cpu_faults bad_indices;
} cpu_sparse_job;

/* Its context is the job, and it counts the tiles of each segment in turn. */
CPU_DECLARE_SIMD(cpu_range_task, cpu_multiply_tiles);

/* `column` is the offset in a row of the table. This gives the result's bits. */
uint64_t cpu_exact_sparse_result(const cpu_sparse_job *job, sw_entries entries, int64_t column,
                                 const char *old);
