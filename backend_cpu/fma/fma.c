/* This shares a multiply-add among threads. */
#include "backend_cpu/fma/fma_run.h"
#include "backend_cpu/runtime/cpu_slots.h"
#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/runtime/walk.h"

typedef struct fma_job {
    const cpu_device *device;
    const sw_fma_problem *problem;
} fma_job;

static void run_range(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    const fma_job *job = context;
    const sw_fma_problem *problem = job->problem;
    cpu_walk other = cpu_walk_from(&problem->layouts[1], first, count);
    for (cpu_walk one = cpu_walk_from(&problem->layouts[0], first, count); one.length > 0;
         cpu_walk_on(&one), cpu_walk_on(&other)) {
        const cpu_fma_run run = {
            (char *)problem->result + one.offsets[0],
            (const char *)problem->a + one.offsets[1],
            (const char *)problem->x + other.offsets[0],
            (const char *)problem->y + other.offsets[1],
            {one.strides[0], one.strides[1], other.strides[0], other.strides[1]},
            one.length};
        CPU_PICK(job->device, cpu_multiply_add)(problem->type, &run);
    }
}

sw_status cpu_fma(const sw_call *call, const sw_fma_problem *problem) {
    fma_job job = {call->device, problem};
    const int64_t count = problem->layouts[0].count;
    cpu_run_ranges(cpu_threads_for(job.device, count, 3 * (int64_t)sw_type_bytes(problem->type)),
                   count, CPU_LINE_BYTES, run_range, &job);
    return SW_OK;
}
