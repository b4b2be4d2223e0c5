/* This puts a batch of dots or variances in lanes, and writes what the lanes' loop gives. */
#include "backend_cpu/reduce/moments/moment_job.h"
#include "backend_cpu/reduce/reduction.h"
#include "backend_cpu/runtime/walk.h"
#include "backend_cpu/simd/bits.h"

enum {
    LONGEST_ROW_IN_A_LANE = 256 /* A longer one is quicker as a run. */
};

void cpu_start_moment_lanes(const cpu_moment_job *job, int64_t count, cpu_moment_lanes *lanes) {
    const sw_layout *layout = &job->problem->layout;
    lanes->count = count;
    lanes->is_dot = job->problem->factor != NULL;
    lanes->are_columns = job->are_columns;
    lanes->steps[0] = layout->strides[0][layout->ndim - 1];
    lanes->steps[1] = layout->strides[1][layout->ndim - 1];
}

static void list_starts(const sw_layout *layout, int operand, const char *base, int64_t first,
                        int64_t count, const char **to) {
    for (cpu_walk walk = cpu_walk_from(layout, first, count); walk.length > 0; cpu_walk_on(&walk)) {
        for (int64_t i = 0; i < walk.length; i++) {
            *to++ = base + (walk.offsets[operand] + i * walk.strides[operand]);
        }
    }
}

/* A segment that is too long for a lane fails, and is taken as empty until then. */
static void find_segments(const cpu_moment_job *job, int64_t first, cpu_moment_lanes *lanes) {
    const sw_reduce_problem *problem = job->problem;
    int64_t segment = first / problem->columns;
    int64_t end = cpu_offset_at(problem, segment);
    for (int64_t i = 0; i < lanes->count;) {
        const int64_t begin = end;
        end = cpu_offset_at(problem, ++segment);
        const int64_t length = begin < 0 ? 0 : cpu_max(end - begin, 0);
        for (; i < cpu_min(segment * problem->columns - first, lanes->count); i++) {
            lanes->failed[i] = length > job->longest_lane;
            lanes->lengths[i] = lanes->failed[i] ? 0 : length;
            for (int operand = 0; length > 0 && operand <= lanes->is_dot; operand++) {
                lanes->starts[operand][i] += begin * lanes->steps[operand];
            }
        }
    }
}

void cpu_reduce_moment_batch(const cpu_moment_job *job, int64_t first, int64_t count,
                             cpu_moment_lanes *lanes) {
    const sw_reduce_problem *problem = job->problem;
    cpu_start_moment_lanes(job, count, lanes);
    list_starts(&problem->kept, 0, problem->input, first, count, lanes->starts[0]);
    if (problem->factor) {
        list_starts(&problem->kept_second, 1, problem->factor, first, count, lanes->starts[1]);
    }
    for (int64_t i = 0; i < count; i++) {
        lanes->lengths[i] = problem->layout.count;
        lanes->failed[i] = false;
    }
    if (problem->offsets) {
        find_segments(job, first, lanes);
    }
    CPU_PICK(job->device, cpu_estimate_moment_lanes)(&job->recipe, lanes, NULL);
    const uint32_t width = job->recipe.result.result_width;
    for (cpu_walk walk = cpu_walk_from(&problem->kept, first, count); walk.length > 0;
         cpu_walk_on(&walk)) {
        char *to = (char *)problem->value + walk.offsets[1];
        const char *from = (const char *)lanes->results + (walk.position - first) * width;
        if (walk.strides[1] == width) {
            memcpy(to, from, (size_t)walk.length * width);
            continue;
        }
        for (int64_t i = 0; i < walk.length; i++) {
            sw_store_bits(to + i * walk.strides[1], width, cpu_word_at(from, i, width));
        }
    }
}

int64_t cpu_longest_moment_lane(const cpu_moment_job *job) {
    const sw_reduce_problem *problem = job->problem;
    const int64_t longest =
        cpu_min(job->longest, job->are_columns ? CPU_LONGEST_LANE : LONGEST_ROW_IN_A_LANE);
    const bool suits = job->recipe.addends.type.is_float && !job->recipe.counts &&
                       !job->recipe.has_mean && !job->form && problem->kept.count > 1 &&
                       problem->layout.ndim == 1 && problem->layout.count > 0;
    return suits && (problem->offsets || problem->layout.count <= longest) ? longest : 0;
}
