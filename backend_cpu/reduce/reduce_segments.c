/* Wide rows go a segment at a time, as columns. Otherwise the short results of a batch become
 * lanes. They are estimated one by one, or else padded to the longest with elements that change
 * nothing. The others are marked as failed lanes, and so are done as runs. */
#include "backend_cpu/reduce/reduction.h"
#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/runtime/walk.h"
#include "backend_cpu/simd/bits.h"
#include "backend_cpu/simd/strided_runs.h"

CPU_INLINE int64_t offset_at(const sw_reduce_problem *problem, int64_t index) {
    const char *at = (const char *)problem->offsets + index * problem->offsets_stride;
    const uint64_t given = problem->offsets_type == SW_I32   ? (uint64_t) * (const int32_t *)at
                           : problem->offsets_type == SW_U32 ? *(const uint32_t *)at
                                                             : *(const uint64_t *)at;
    const uint64_t offset = given - (uint64_t)problem->offsets_base;
    return offset <= (uint64_t)problem->layout.count ? (int64_t)offset : -1;
}

int64_t cpu_offset_at(const sw_reduce_problem *problem, int64_t index) {
    return offset_at(problem, index);
}

/* The length is negative if the offsets are bad. */
CPU_INLINE int64_t length_between(int64_t begin, int64_t end) {
    return begin < 0 || end < 0 ? -1 : end - begin;
}

cpu_results cpu_single_result(const sw_reduce_problem *problem, int64_t result) {
    const char *input = (const char *)problem->input + sw_layout_offset(&problem->kept, 0, result);
    if (!problem->offsets) {
        return (cpu_results){result, 1, problem->layout.count, input};
    }
    const int64_t segment = result / problem->columns;
    const int64_t begin = offset_at(problem, segment);
    const int64_t length = length_between(begin, offset_at(problem, segment + 1));
    return length > 0
               ? (cpu_results){result, 1, length, input + begin * problem->layout.strides[0][0]}
               : (cpu_results){result, 1, 0, input};
}

typedef struct offset_check {
    const sw_reduce_problem *problem;
    cpu_faults *faults;
} offset_check;

static void check_range(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    const offset_check *check = context;
    int64_t bad = 0;
    int64_t first_bad = 0;
    int64_t begin = offset_at(check->problem, first);
    for (int64_t segment = first; segment < first + count; segment++) {
        const int64_t end = offset_at(check->problem, segment + 1);
        if (length_between(begin, end) < 0) {
            first_bad = bad++ == 0 ? segment : first_bad;
        }
        begin = end;
    }
    cpu_add_faults(check->faults, bad, first_bad);
}

void cpu_check_offsets(const sw_reduce_problem *problem, int64_t threads, cpu_faults *faults) {
    offset_check check = {problem, faults};
    cpu_run_ranges(threads, cpu_segment_count(problem), 1, check_range, &check);
}

/* Every lane takes the same number of turns, so no branch depends on a length. */
CPU_INLINE void pack_segments(const cpu_reduction *reduction, cpu_workspace *space,
                              const cpu_results *batch, const char *const *starts, int64_t width) {
    const int64_t stride = reduction->problem->layout.strides[0][0];
    const int64_t lanes = batch->count;
    const int64_t rows = batch->length;
    const uint64_t neutral = cpu_word_at(space->neutral.packed, 0, width);
    const uint64_t is_padded =
        reduction->rules.is_sum ? UINT64_MAX : 0; /* An extreme repeats the last element instead. */
    for (int64_t lane = 0; lane < lanes; lane++) {
        const char *start = starts[lane];
        const int64_t last = space->terms[lane] - 1;
        for (int64_t row = 0; row < rows; row++) {
            const uint64_t bits = cpu_word_at(start + cpu_min(row, last) * stride, 0, width);
            const uint64_t padding = (uint64_t)((last - row) >> 63) & is_padded;
            cpu_set_word(space->tile, row * lanes + lane, width,
                         bits ^ ((bits ^ neutral) & padding));
        }
    }
}

static void search_packed(const cpu_reduction *reduction, cpu_workspace *space,
                          const cpu_results *batch, const char *const *starts) {
    const int64_t width = reduction->rules.element.width;
    if (width == 1) {
        pack_segments(reduction, space, batch, starts, 1);
    } else if (width == 2) {
        pack_segments(reduction, space, batch, starts, 2);
    } else if (width == 4) {
        pack_segments(reduction, space, batch, starts, 4);
    } else {
        pack_segments(reduction, space, batch, starts, 8);
    }
    cpu_search_tile(reduction, space, batch);
}

static void reduce_batch(cpu_reduction *reduction, cpu_workspace *space, int64_t first,
                         int64_t count) {
    const sw_reduce_problem *problem = reduction->problem;
    const char *starts[CPU_SEGMENTS_AT_ONCE];
    bool is_left[CPU_SEGMENTS_AT_ONCE];
    cpu_results batch = {first, count, 0, NULL};
    int64_t segment = first / problem->columns;
    int64_t columns_left = (segment + 1) * problem->columns - first;
    int64_t begin = offset_at(problem, segment);
    int64_t end = offset_at(problem, segment + 1);
    const int64_t segments = (first + count - 1) / problem->columns + 1 - segment;
    const bool estimates = cpu_estimates_runs(
        reduction, length_between(begin, offset_at(problem, segment + segments)) / segments * 2);
    const int64_t longest = estimates ? CPU_LONGEST_ESTIMATED : CPU_LONGEST_PACKED_SEGMENT;
    for (cpu_walk line = cpu_walk_from(&problem->kept, first, count); line.length > 0;
         cpu_walk_on(&line)) {
        for (int64_t i = 0; i < line.length; i++, columns_left--) {
            const int64_t lane = line.position - first + i;
            if (columns_left == 0) {
                columns_left = problem->columns;
                begin = end;
                end = offset_at(problem, ++segment + 1);
            }
            const int64_t length = length_between(begin, end);
            const bool is_short = length > 0 && length <= longest;
            is_left[lane] = !is_short;
            starts[lane] = is_short
                               ? (const char *)problem->input + line.offsets[0] +
                                     i * line.strides[0] + begin * problem->layout.strides[0][0]
                               : space->neutral.packed;
            space->terms[lane] = (uint16_t)(is_short ? length : 1);
            batch.length = cpu_max(batch.length, is_short ? length : 0);
        }
    }
    if (batch.length == 0 || !cpu_has_lane_loop(&reduction->rules)) {
        for (int64_t lane = 0; lane < count; lane++) {
            const cpu_results single = cpu_single_result(problem, first + lane);
            cpu_reduce_run(reduction, &single, reduction->may_estimate);
        }
        return;
    }
    if (estimates) {
        const cpu_runs runs = {count, starts, space->terms};
        CPU_PICK(reduction->device, cpu_estimate_runs)(&reduction->rules, &runs, &space->lanes);
    } else {
        search_packed(reduction, space, &batch, starts);
    }
    for (int64_t lane = 0; lane < count; lane++) {
        space->lanes.failed[lane] |= is_left[lane];
    }
    cpu_finish_lanes(reduction, space, &batch);
}

void cpu_reduce_segments(cpu_reduction *reduction, cpu_workspace *space, int64_t first,
                         int64_t count) {
    for (int64_t done = 0; done < count; done += CPU_SEGMENTS_AT_ONCE) {
        reduce_batch(reduction, space, first + done, cpu_min(CPU_SEGMENTS_AT_ONCE, count - done));
    }
}

static void repeat_first(void *output, const sw_layout *layout, const cpu_results *batch,
                         size_t width) {
    if (!output) {
        return;
    }
    const char *first = (char *)output + sw_layout_offset(layout, 1, batch->first);
    for (cpu_walk walk = cpu_walk_from(layout, batch->first + 1, batch->count - 1); walk.length > 0;
         cpu_walk_on(&walk)) {
        cpu_move((char *)output + walk.offsets[1], walk.strides[1], first, 0, walk.length,
                 (int64_t)width);
    }
}

void cpu_reduce_short_segment(cpu_reduction *reduction, cpu_workspace *space,
                              const cpu_results *batch) {
    const sw_reduce_problem *problem = reduction->problem;
    if (batch->length > 0) {
        for (int64_t lane = 0; lane < batch->count; lane++) {
            space->terms[lane] = (uint16_t)batch->length;
        }
        cpu_reduce_short(reduction, space, batch);
        return;
    }
    /* Every column of an empty segment has the same results. */
    cpu_reduce_run(reduction, batch, false);
    repeat_first(problem->value, &problem->kept, batch, sw_type_bytes(problem->value_type));
    repeat_first(problem->maximum, &problem->kept_second, batch, sw_type_bytes(problem->type));
    repeat_first(problem->position, &problem->kept_second, batch, sizeof(int64_t));
}
