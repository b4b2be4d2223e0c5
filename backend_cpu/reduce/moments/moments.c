/* This shares out dots, variances and counts. Threads take ranges of the results, but leave any
 * that would hold them up. All threads then share each of those. */
#include "backend_cpu/reduce/moments/moment_job.h"
#include "backend_cpu/reduce/reduction.h"
#include "backend_cpu/runtime/threads.h"

#include <stdlib.h>

enum {
    TILES_FOR_A_THREAD = 4
};

/* This does not depend on where the ranges cut the tiles. */
static bool is_long(const cpu_moment_tile *of) {
    return of->length > of->job->longest;
}

/* This returns how many results the tile has. */
static int64_t take_tile(cpu_moment_job *job, int64_t first, int64_t end) {
    cpu_moment_tile next;
    cpu_find_moment_tile(job, first, end, &next);
    if (is_long(&next)) {
        job->has_longer = true;
    } else {
        cpu_reduce_moment_tile(&next, 1);
    }
    return next.count;
}

static void reduce_range(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    cpu_moment_job *job = context;
    const int64_t end = first + count;
    while (job->longest_lane == 0 && first < end) {
        first += take_tile(job, first, end);
    }
    for (; first < end; first += CPU_MOMENT_LANES) {
        cpu_moment_lanes lanes;
        cpu_reduce_moment_batch(job, first, cpu_min(end - first, CPU_MOMENT_LANES), &lanes);
        const uint8_t *failed = NULL;
        for (int64_t i = 0; (failed = memchr(lanes.failed + i, 1, (size_t)(lanes.count - i)));) {
            i = failed - lanes.failed;
            int64_t past = cpu_min(i + job->widest, lanes.count);
            while (!lanes.failed[past - 1]) {
                past--;
            }
            i += take_tile(job, first + i, first + past);
        }
    }
}

static int64_t elements_of(const sw_reduce_problem *problem) {
    return problem->layout.count * (problem->offsets ? problem->columns : problem->kept.count);
}

static int64_t threads_for(const cpu_device *device, const sw_reduce_problem *problem) {
    const int64_t result_bytes = 512; /* Finishing a result takes as long as reading so many. */
    return cpu_max(
        cpu_threads_for(device, elements_of(problem), 2 * (int64_t)sw_type_bytes(problem->type)),
        cpu_threads_for(device, problem->kept.count, result_bytes));
}

sw_scratch cpu_moments_scratch(const cpu_device *device, const sw_reduce_problem *problem) {
    const int64_t threads = threads_for(device, problem);
    return (sw_scratch){0, threads > 1 ? (uint64_t)threads * sizeof(cpu_worker_moments) : 0};
}

sw_status cpu_reduce_moments(const sw_call *call, const sw_reduce_problem *problem,
                             const sw_cell_form *form) {
    const cpu_device *device = call->device;
    const int64_t threads = threads_for(device, problem);
    const int64_t sharers =
        cpu_min(threads, (int64_t)(call->scratch_bytes / sizeof(cpu_worker_moments)));
    const int64_t across = llabs(problem->kept.strides[0][problem->kept.ndim - 1]);
    const bool are_columns =
        across != 0 && across < llabs(problem->layout.strides[0][problem->layout.ndim - 1]);
    cpu_moment_job job = {
        .device = device,
        .problem = problem,
        .form = form,
        .recipe = sw_moment_recipe_of(problem),
        .are_columns = are_columns,
        .widest = are_columns ? cpu_min(CPU_WIDEST_MOMENT_TILE, problem->kept.count) : 1,
        .longest = INT64_MAX,
        .workers = call->scratch};
    if (sharers > 1) {
        job.longest = cpu_max(elements_of(problem) / (job.widest * threads * TILES_FOR_A_THREAD),
                              CPU_PACKED_MOMENTS);
    }
    job.longest_lane = cpu_longest_moment_lane(&job);
    if (problem->offsets) {
        cpu_faults bad_offsets = {0};
        cpu_check_offsets(problem, cpu_threads_for(device, cpu_segment_count(problem), 16),
                          &bad_offsets);
        cpu_report_faults(call, SW_FAULT_OFFSET, &bad_offsets);
    }
    cpu_run_ranges(threads, problem->kept.count, job.widest, reduce_range, &job);
    cpu_moment_tile next;
    for (int64_t result = 0; job.has_longer && result < problem->kept.count; result += next.count) {
        cpu_find_moment_tile(&job, result, problem->kept.count, &next);
        if (is_long(&next)) {
            cpu_reduce_moment_tile(&next, sharers);
        }
    }
    return SW_OK;
}
