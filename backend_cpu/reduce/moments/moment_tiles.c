/* This estimates a tile of dots, variances or counts, and sums exactly those that stay in doubt. */
#include "arithmetic/cells.h"
#include "backend_cpu/reduce/moments/moment_job.h"
#include "backend_cpu/reduce/reduction.h"
#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/runtime/walk.h"
#include "backend_cpu/simd/bits.h"

enum {
    SHORTEST_RUN = 64, /* A shorter one is packed with the next. */
    ROWS_BETWEEN_MERGES = 256
};

/* ---- Estimating a tile ---------------------------------------------------------------------- */

void cpu_find_moment_tile(const cpu_moment_job *job, int64_t first, int64_t end,
                          cpu_moment_tile *found) {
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
static void add_integers(const cpu_moment_job *job, const cpu_part *part, const char *elements,
                         int64_t count, sw_moments *total) {
    const sw_real_type type = job->recipe.addends.type;
    const sw_halves pivot = sw_halves_of(&type, part->pivot);
    double deviations[CPU_PACKED_MOMENTS];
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

static void add_run(const cpu_moment_job *job, const cpu_part *part, const char *elements,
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

typedef uint64_t packed_run[CPU_PACKED_MOMENTS];

/* A row of the tile is read at a time, so that each cache line is fetched once. */
CPU_INLINE void pack_words(const cpu_moment_tile *of, int operand, int64_t offset, int64_t stride,
                           int64_t count, packed_run *to, int64_t filled, int64_t width) {
    const char *starts[CPU_WIDEST_MOMENT_TILE];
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

static void pack(const cpu_moment_tile *of, int operand, const cpu_walk *walk, int64_t done,
                 int64_t count, packed_run *to, int64_t filled) {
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

static void estimate_runs(const cpu_moment_tile *of, int64_t first, int64_t count,
                          sw_moments *totals) {
    const cpu_moment_job *job = of->job;
    const sw_real_type *type = &job->recipe.addends.type;
    const bool is_dot = job->problem->factor != NULL;
    if (count == 0 || (job->recipe.counts && !type->is_float)) {
        return;
    }
    packed_run packed[2][CPU_WIDEST_MOMENT_TILE];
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
            const int64_t now = cpu_min(walk.length - done, CPU_PACKED_MOMENTS - filled);
            for (int operand = 0; operand <= is_dot; operand++) {
                pack(of, operand, &walk, done, now, packed[operand], filled);
            }
            done += now;
            filled += now;
            if (filled == CPU_PACKED_MOMENTS ||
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

/* This adds nothing and fails if a sum is not finite, or may have underflowed. */
static bool estimate_across(const cpu_moment_tile *of, const cpu_walk *walk, sw_moments *totals) {
    const cpu_moment_job *job = of->job;
    cpu_moment_lanes lanes;
    cpu_start_moment_lanes(job, of->count, &lanes);
    for (int64_t i = 0; i < of->count; i++) {
        lanes.starts[0][i] = of->parts[i].input + walk->offsets[0];
        lanes.starts[1][i] = lanes.is_dot ? of->parts[i].factor + walk->offsets[1] : NULL;
        lanes.lengths[i] = walk->length;
        lanes.pivots[i] = sw_float_as_f64(job->problem->type, of->parts[i].pivot);
    }
    sw_moments parts[CPU_WIDEST_MOMENT_TILE];
    CPU_PICK(job->device, cpu_estimate_moment_lanes)(&job->recipe, &lanes, parts);
    for (int64_t i = 0; i < of->count; i++) {
        if (!sw_is_finite(parts[i].products.high + parts[i].products.low +
                          parts[i].products.risk)) {
            return false;
        }
    }
    for (int64_t i = 0; i < of->count; i++) {
        sw_merge_moments(&totals[i], &parts[i], lanes.is_dot);
    }
    return true;
}

static void estimate(const cpu_moment_tile *of, int64_t first, int64_t count, sw_moments *totals) {
    const sw_moment_recipe *recipe = &of->job->recipe;
    const sw_layout *layout = &of->job->problem->layout;
    if (of->count == 1 || !recipe->addends.type.is_float || recipe->counts ||
        layout->shape[layout->ndim - 1] < SHORTEST_RUN) {
        estimate_runs(of, first, count, totals);
        return;
    }
    for (int64_t done = 0; done < count;) {
        const cpu_walk walk =
            cpu_walk_from(layout, first + done, cpu_min(count - done, ROWS_BETWEEN_MERGES));
        if (!estimate_across(of, &walk, totals)) {
            estimate_runs(of, walk.position, walk.length, totals);
        }
        done += walk.length;
    }
}

/* ---- Finishing a tile ----------------------------------------------------------------------- */

static void estimate_range(void *context, int64_t first, int64_t count, int64_t worker) {
    const cpu_moment_tile *of = context;
    estimate(of, first, count, of->job->workers[worker].estimates);
}

static void add_range_exactly(void *context, int64_t first, int64_t count, int64_t worker) {
    const cpu_moment_tile *of = context;
    const cpu_moment_job *job = of->job;
    cpu_add_exact_moments(job->device, &job->recipe, &job->problem->layout, of->in_doubt, first,
                          count, &job->workers[worker].exact);
}

static void estimate_together(cpu_moment_tile *of, int64_t threads, sw_moments *totals) {
    cpu_worker_moments *workers = of->job->workers;
    const int64_t count = of->count;
    for (int64_t worker = 0; worker < threads; worker++) {
        memcpy(workers[worker].estimates, totals, (size_t)count * sizeof *totals);
    }
    cpu_run_ranges(threads, of->length, CPU_PACKED_MOMENTS, estimate_range, of);
    for (int64_t worker = 0; worker < threads; worker++) {
        for (int64_t i = 0; i < count; i++) {
            sw_merge_moments(&totals[i], &workers[worker].estimates[i], false);
        }
    }
}

static void sum_exactly(cpu_moment_tile *of, const cpu_part *part, int64_t threads,
                        cpu_exact_moments *total) {
    const cpu_moment_job *job = of->job;
    cpu_clear_exact_moments(&job->recipe, total);
    if (threads == 1) {
        cpu_add_exact_moments(job->device, &job->recipe, &job->problem->layout, part, 0, of->length,
                              total);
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

static uint64_t round_exactly(cpu_moment_tile *of, const cpu_part *part, int64_t threads,
                              uint64_t *mean_bits) {
    cpu_exact_moments total;
    sum_exactly(of, part, threads, &total);
    return cpu_round_exact_moments(&of->job->recipe, of->job->problem->factor != NULL, &total,
                                   of->length, mean_bits);
}

static void add_to_cells(cpu_moment_tile *of, int64_t threads) {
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

void cpu_reduce_moment_tile(cpu_moment_tile *of, int64_t threads) {
    const sw_reduce_problem *problem = of->job->problem;
    const sw_moment_recipe *recipe = &of->job->recipe;
    if (of->job->form) {
        add_to_cells(of, threads);
        return;
    }
    const int64_t count = of->count;
    sw_moments totals[CPU_WIDEST_MOMENT_TILE];
    for (int64_t i = 0; i < count; i++) {
        totals[i] = sw_no_moments();
    }
    if (threads == 1) {
        estimate(of, 0, of->length, totals);
    } else {
        estimate_together(of, threads, totals);
    }
    for (int64_t i = 0; i < count; i++) {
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
