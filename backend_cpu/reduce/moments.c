/* This shares out dots, variances and counts. Threads take ranges of the results, but leave any
 * that would hold them up. All threads then share each of those.
 *
 * A tile is one result, or several neighbours whose elements lie side by side in memory. */
#include "backend_cpu/reduce/moment_sums.h"

#include "arithmetic/cells.h"
#include "backend_cpu/reduce/reduction.h"
#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/runtime/walk.h"
#include "backend_cpu/simd/bits.h"

#include <stdlib.h>

enum {
    WIDEST_TILE = 16,
    PACKED = 128,      /* So many strided elements of each result are packed at a time. */
    SHORTEST_RUN = 64, /* A shorter one is packed with the next. */
    TILES_FOR_A_THREAD = 4
};

typedef union worker_totals {
    sw_moments estimates[WIDEST_TILE];
    cpu_exact_moments exact;
} worker_totals;

typedef struct moment_job {
    const cpu_device *device;
    const sw_reduce_problem *problem;
    const sw_cell_form *form;
    sw_moment_recipe recipe;
    int64_t widest;  /* A tile has at most so many results. */
    int64_t longest; /* All threads share a tile of longer results. */
    _Atomic bool has_longer;
    worker_totals *workers;
} moment_job;

typedef struct tile {
    const moment_job *job;
    int64_t first;
    int64_t count;
    int64_t length;
    cpu_part parts[WIDEST_TILE];
    const cpu_part *in_doubt;
} tile;

/* ---- Estimating a tile ---------------------------------------------------------------------- */

/* A tile stays within one segment. */
static void find_tile(const moment_job *job, int64_t first, int64_t end, tile *found) {
    const sw_reduce_problem *problem = job->problem;
    int64_t begin = 0;
    found->job = job;
    found->first = first;
    found->count = cpu_min(job->widest, end - first);
    found->length = problem->layout.count;
    if (problem->offsets) {
        const int64_t segment = first / problem->columns;
        begin = cpu_offset_at(problem, segment);
        found->length = begin < 0 ? 0 : cpu_max(cpu_offset_at(problem, segment + 1) - begin, 0);
        found->count = cpu_min(found->count, (segment + 1) * problem->columns - first);
        begin = found->length > 0 ? begin : 0;
    }
    for (int64_t i = 0; i < found->count; i++) {
        cpu_part *part = &found->parts[i];
        *part = (cpu_part){0};
        if (found->length == 0) {
            continue;
        }
        part->input = (const char *)problem->input +
                      sw_layout_offset(&problem->kept, 0, first + i) +
                      begin * problem->layout.strides[0][0];
        if (problem->factor) {
            part->factor = (const char *)problem->factor +
                           sw_layout_offset(&problem->kept_second, 1, first + i) +
                           begin * problem->layout.strides[1][0];
        } else {
            const sw_real_type *type = &job->recipe.addends.type;
            const int64_t middle = sw_layout_offset(&problem->layout, 0, found->length / 2);
            const int64_t last = sw_layout_offset(&problem->layout, 0, found->length - 1);
            part->pivot = sw_choose_pivot(type, sw_load_bits(part->input, type->width),
                                          sw_load_bits(part->input + middle, type->width),
                                          sw_load_bits(part->input + last, type->width));
        }
    }
}

/* Integers become their deviations, in f64. One that does not fit leaves the result in doubt. */
static void add_integers(const moment_job *job, const cpu_part *part, const char *elements,
                         int64_t count, sw_moments *total) {
    const sw_real_type type = job->recipe.addends.type;
    const sw_halves pivot = sw_halves_of(&type, part->pivot);
    double deviations[PACKED];
    bool is_rounded = false;
    for (int64_t i = 0; i < count; i++) {
        const sw_halves element = sw_halves_of(&type, cpu_word_at(elements, i, type.width));
        deviations[i] = element.high - pivot.high;
        is_rounded |= sw_add_with_error(&deviations[i], element.low - pivot.low) != 0;
    }
    const cpu_moment_run run = {SW_F64, (const char *)deviations, NULL, count, 0};
    CPU_PICK(job->device, cpu_estimate_moments)(&job->recipe, &run, total);
    total->sum.risk = is_rounded ? INFINITY : total->sum.risk;
}

static void add_run(const moment_job *job, const cpu_part *part, const char *elements,
                    const char *factors, int64_t count, sw_moments *total) {
    const sw_type type = job->problem->type;
    if (job->recipe.addends.type.is_float) {
        const cpu_moment_run run = {type, elements, part->factor ? factors : NULL, count,
                                    sw_float_as_f64(type, part->pivot)};
        CPU_PICK(job->device, cpu_estimate_moments)(&job->recipe, &run, total);
    } else {
        add_integers(job, part, elements, count, total);
    }
}

typedef uint64_t packed_run[PACKED];

/* A row of the tile is read at a time, so that each cache line is fetched once. */
CPU_INLINE void pack_words(const tile *of, int operand, int64_t offset, int64_t stride,
                           int64_t count, packed_run *to, int64_t filled, int64_t width) {
    const char *starts[WIDEST_TILE];
    const int64_t results = of->count;
    for (int64_t i = 0; i < results; i++) {
        starts[i] = (operand == 0 ? of->parts[i].input : of->parts[i].factor) + offset;
    }
    for (int64_t row = 0; row < count; row++) {
        for (int64_t i = 0; i < results; i++) {
            cpu_set_word(to[i], filled + row, width,
                         cpu_word_at(starts[i] + row * stride, 0, width));
        }
    }
}

static void pack(const tile *of, int operand, const cpu_walk *walk, int64_t done, int64_t count,
                 packed_run *to, int64_t filled) {
    const int64_t stride = walk->strides[operand];
    const int64_t offset = walk->offsets[operand] + done * stride;
    switch (of->job->recipe.addends.type.width) {
    case 1:
        pack_words(of, operand, offset, stride, count, to, filled, 1);
        break;
    case 2:
        pack_words(of, operand, offset, stride, count, to, filled, 2);
        break;
    case 4:
        pack_words(of, operand, offset, stride, count, to, filled, 4);
        break;
    default:
        pack_words(of, operand, offset, stride, count, to, filled, 8);
    }
}

static void estimate(const tile *of, int64_t first, int64_t count, sw_moments *totals) {
    const moment_job *job = of->job;
    const sw_real_type *type = &job->recipe.addends.type;
    const bool is_dot = job->problem->factor != NULL;
    if (count == 0 || (job->recipe.counts && !type->is_float)) {
        return;
    }
    packed_run packed[2][WIDEST_TILE];
    int64_t filled = 0;
    for (cpu_walk walk = cpu_walk_from(&job->problem->layout, first, count); walk.length > 0;
         cpu_walk_on(&walk)) {
        const bool is_contiguous =
            walk.strides[0] == type->width && (!is_dot || walk.strides[1] == type->width);
        const bool is_last = walk.position + walk.length == walk.end;
        if (is_contiguous && type->is_float && of->count == 1 && filled == 0 &&
            (walk.length >= SHORTEST_RUN || is_last)) {
            add_run(job, of->parts, of->parts->input + walk.offsets[0],
                    is_dot ? of->parts->factor + walk.offsets[1] : NULL, walk.length, totals);
            continue;
        }
        for (int64_t done = 0; done < walk.length;) {
            const int64_t now = cpu_min(walk.length - done, PACKED - filled);
            for (int operand = 0; operand <= is_dot; operand++) {
                pack(of, operand, &walk, done, now, packed[operand], filled);
            }
            done += now;
            filled += now;
            if (filled == PACKED ||
                (done == walk.length && (is_last || walk.length >= SHORTEST_RUN))) {
                for (int64_t i = 0; i < of->count; i++) {
                    add_run(job, &of->parts[i], (const char *)packed[0][i],
                            (const char *)packed[1][i], filled, &totals[i]);
                }
                filled = 0;
            }
        }
    }
}

/* ---- Finishing a tile ----------------------------------------------------------------------- */

static void estimate_range(void *context, int64_t first, int64_t count, int64_t worker) {
    const tile *of = context;
    estimate(of, first, count, of->job->workers[worker].estimates);
}

static void add_range_exactly(void *context, int64_t first, int64_t count, int64_t worker) {
    const tile *of = context;
    const moment_job *job = of->job;
    cpu_add_exact_moments(&job->recipe, &job->problem->layout, of->in_doubt, first, count,
                          &job->workers[worker].exact);
}

static void estimate_together(tile *of, int64_t threads, sw_moments *totals) {
    worker_totals *workers = of->job->workers;
    const size_t bytes = (size_t)of->count * sizeof *totals;
    for (int64_t worker = 0; worker < threads; worker++) {
        memcpy(workers[worker].estimates, totals, bytes);
    }
    cpu_run_ranges(threads, of->length, PACKED, estimate_range, of);
    for (int64_t worker = 0; worker < threads; worker++) {
        for (int64_t i = 0; i < of->count; i++) {
            sw_merge_moments(&totals[i], &workers[worker].estimates[i], false);
        }
    }
}

static void sum_exactly(tile *of, const cpu_part *part, int64_t threads, cpu_exact_moments *total) {
    const moment_job *job = of->job;
    cpu_clear_exact_moments(&job->recipe, total);
    if (threads == 1) {
        cpu_add_exact_moments(&job->recipe, &job->problem->layout, part, 0, of->length, total);
    } else {
        for (int64_t worker = 0; worker < threads; worker++) {
            cpu_clear_exact_moments(&job->recipe, &job->workers[worker].exact);
        }
        of->in_doubt = part;
        cpu_run_ranges(threads, of->length, 1, add_range_exactly, of);
        for (int64_t worker = 0; worker < threads; worker++) {
            cpu_merge_exact_moments(&job->recipe, total, &job->workers[worker].exact);
        }
    }
}

static uint64_t round_exactly(tile *of, const cpu_part *part, int64_t threads,
                              uint64_t *mean_bits) {
    cpu_exact_moments total;
    sum_exactly(of, part, threads, &total);
    return cpu_round_exact_moments(&of->job->recipe, of->job->problem->factor != NULL, &total,
                                   of->length, mean_bits);
}

static void add_to_cells(tile *of, int64_t threads) {
    const sw_reduce_problem *problem = of->job->problem;
    for (int64_t i = 0; of->length > 0 && i < of->count; i++) {
        cpu_exact_moments total;
        sum_exactly(of, &of->parts[i], threads, &total);
        const sw_partial_sum sum = {total.products, 1, of->job->recipe.result.window,
                                    total.flags,    0, (uint64_t)of->length};
        char *cell = (char *)problem->value + sw_layout_offset(&problem->kept, 1, of->first + i);
        sw_add_to_sum_cell((int64_t *)cell, &sum, of->job->form);
    }
}

static void reduce_tile(tile *of, int64_t threads) {
    const sw_reduce_problem *problem = of->job->problem;
    const sw_moment_recipe *recipe = &of->job->recipe;
    if (of->job->form) {
        add_to_cells(of, threads);
        return;
    }
    sw_moments totals[WIDEST_TILE];
    for (int64_t i = 0; i < of->count; i++) {
        totals[i] = sw_no_moments();
    }
    if (threads == 1) {
        estimate(of, 0, of->length, totals);
    } else {
        estimate_together(of, threads, totals);
    }
    for (int64_t i = 0; i < of->count; i++) {
        const cpu_part *part = &of->parts[i];
        uint64_t bits = 0;
        uint64_t mean_bits = 0;
        const bool is_certain =
            problem->factor ? sw_settle_dot(&totals[i], recipe, (uint64_t)of->length, &bits)
                            : sw_settle_variance(&totals[i], recipe, (uint64_t)of->length,
                                                 sw_halves_of(&recipe->addends.type, part->pivot),
                                                 &bits, &mean_bits);
        bits = is_certain ? bits : round_exactly(of, part, threads, &mean_bits);
        sw_store_bits((char *)problem->value + sw_layout_offset(&problem->kept, 1, of->first + i),
                      recipe->result.result_width, bits);
        if (recipe->has_mean) {
            sw_store_bits((char *)problem->mean +
                              sw_layout_offset(&problem->kept_second, 1, of->first + i),
                          recipe->mean.result_width, mean_bits);
        }
    }
}

/* ---- Sharing out the tiles ------------------------------------------------------------------ */

/* This does not depend on where the ranges cut the tiles. */
static bool is_long(const tile *of) {
    return of->length > of->job->longest;
}

static void reduce_range(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    moment_job *job = context;
    tile next;
    for (int64_t result = first; result < first + count; result += next.count) {
        find_tile(job, result, first + count, &next);
        if (is_long(&next)) {
            job->has_longer = true;
        } else {
            reduce_tile(&next, 1);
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
    return (sw_scratch){0, threads > 1 ? (uint64_t)threads * sizeof(worker_totals) : 0};
}

sw_status cpu_reduce_moments(const sw_call *call, const sw_reduce_problem *problem,
                             const sw_cell_form *form) {
    const cpu_device *device = call->device;
    const int64_t threads = threads_for(device, problem);
    const int64_t sharers =
        cpu_min(threads, (int64_t)(call->scratch_bytes / sizeof(worker_totals)));
    const int64_t across = llabs(problem->kept.strides[0][problem->kept.ndim - 1]);
    const bool results_are_denser =
        across < llabs(problem->layout.strides[0][problem->layout.ndim - 1]);
    moment_job job = {
        .device = device,
        .problem = problem,
        .form = form,
        .recipe = sw_moment_recipe_of(problem),
        .widest = results_are_denser && across != 0 ? cpu_min(WIDEST_TILE, problem->kept.count) : 1,
        .longest = INT64_MAX,
        .workers = call->scratch};
    if (sharers > 1) {
        job.longest =
            cpu_max(elements_of(problem) / (job.widest * threads * TILES_FOR_A_THREAD), PACKED);
    }
    if (problem->offsets) {
        cpu_faults bad_offsets = {0};
        cpu_check_offsets(problem, cpu_threads_for(device, cpu_segment_count(problem), 16),
                          &bad_offsets);
        cpu_report_faults(call, SW_FAULT_OFFSET, &bad_offsets);
    }
    cpu_run_ranges(threads, problem->kept.count, job.widest, reduce_range, &job);
    tile next;
    for (int64_t result = 0; job.has_longer && result < problem->kept.count; result += next.count) {
        find_tile(&job, result, problem->kept.count, &next);
        if (is_long(&next)) {
            reduce_tile(&next, sharers);
        }
    }
    return SW_OK;
}
