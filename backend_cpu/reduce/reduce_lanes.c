/* This feeds the lane loops, and takes in what they give. */
#include "backend_cpu/reduce/cell_loops.h"
#include "backend_cpu/reduce/float_terms.h"
#include "backend_cpu/reduce/reduction.h"
#include "backend_cpu/runtime/walk.h"
#include "backend_cpu/simd/bits.h"

void cpu_prepare_workspace(const cpu_reduction *reduction, cpu_workspace *space) {
    const cpu_rules *rules = &reduction->rules;
    const bool has_segments = reduction->way == CPU_SEGMENTS;
    const int64_t lanes = has_segments ? CPU_SEGMENTS_AT_ONCE : reduction->batch_size;
    const uint64_t neutral = rules->element.is_float ? sw_format_sign(rules->format) : 0;
    const uint16_t terms =
        (uint16_t)cpu_min(reduction->problem->layout.count, CPU_LONGEST_ESTIMATED);
    for (int64_t lane = 0; lane < lanes; lane++) {
        cpu_set_word(space->neutral.packed, lane, rules->element.width, neutral);
        space->terms[lane] = terms;
    }
}

/* The first `count` rows are set. More are added that change nothing. */
static void run_lane_loop(const cpu_reduction *reduction, cpu_workspace *space, int64_t lanes,
                          int64_t count) {
    cpu_rows *rows = &space->rows;
    for (; count % CPU_ROWS_AT_ONCE != 0; count++) {
        rows->at[count] = reduction->rules.is_sum ? space->neutral.packed : rows->at[0];
    }
    rows->lanes = lanes;
    rows->count = count;
    reduction->lane_loop(&reduction->rules, rows, &space->lanes);
}

/* This lists the addresses of `count` positions of a layout, from `first` on. */
static void list_addresses(const char **next, const char *start, const sw_layout *layout,
                           int64_t first, int64_t count) {
    for (cpu_walk walk = cpu_walk_from(layout, first, count); walk.length > 0; cpu_walk_on(&walk)) {
        for (int64_t i = 0; i < walk.length; i++) {
            *next++ = start + walk.offsets[0] + i * walk.strides[0];
        }
    }
}

static void search_columns(const cpu_reduction *reduction, cpu_workspace *space,
                           const cpu_results *batch, int64_t first, int64_t count) {
    list_addresses(space->rows.at, batch->start, &reduction->problem->layout, first, count);
    run_lane_loop(reduction, space, batch->count, count);
}

void cpu_search_tile(const cpu_reduction *reduction, cpu_workspace *space,
                     const cpu_results *batch) {
    for (int64_t row = 0; row < batch->length; row++) {
        space->rows.at[row] = space->tile + row * batch->count * reduction->rules.element.width;
    }
    run_lane_loop(reduction, space, batch->count, batch->length);
}

static cpu_estimate estimate_in(const cpu_lanes *lanes, int64_t lane) {
    return (cpu_estimate){lanes->first.reals[lane], lanes->second.reals[lane], lanes->doubts[lane]};
}

static void fail_what_cannot_be_taken(const cpu_rules *rules, cpu_lanes *lanes, int64_t count,
                                      bool may_estimate) {
    for (int64_t lane = 0; rules->is_sum && rules->element.is_float && lane < count; lane++) {
        lanes->failed[lane] |= !cpu_can_take(estimate_in(lanes, lane), may_estimate);
    }
}

/* The lane has not failed, and holds `count` elements from position `first`. */
static void take_lane(const cpu_rules *rules, const cpu_lanes *lanes, int64_t lane,
                      cpu_partial *partial, int64_t first, int64_t count) {
    if (!rules->is_sum) {
        const uint64_t key = cpu_word_at(lanes->first.packed, lane, rules->element.width);
        const uint64_t second = cpu_word_at(lanes->second.packed, lane, rules->element.width);
        sw_merge_keys(partial->extreme, key,
                      rules->finds_position ? cpu_position_word(rules, key, first + (int64_t)second)
                                            : second,
                      &rules->extreme_form);
    } else if (rules->element.is_float) {
        cpu_add_estimate(rules, partial, estimate_in(lanes, lane));
        partial->nans += lanes->nans[lane];
    } else {
        cpu_add_scaled(rules, partial, lanes->first.integers[lane], 0);
        cpu_add_scaled(rules, partial, lanes->second.integers[lane], 32);
    }
    cpu_count_terms(rules, partial, count);
}

/* A failed lane's neighbours share its cache lines, so they are all done again as a bundle. */
void cpu_take_columns(const cpu_reduction *reduction, cpu_workspace *space,
                      const cpu_results *batch, void *partials, int64_t first, int64_t count) {
    const cpu_rules *rules = &reduction->rules;
    for (const int64_t end = first + count; first < end; first += count) {
        count = cpu_min(CPU_MOST_ROWS, end - first);
        search_columns(reduction, space, batch, first, count);
        fail_what_cannot_be_taken(rules, &space->lanes, batch->count,
                                  cpu_partial_at(rules, partials, 0)->may_estimate);
        for (int64_t group = 0; group < batch->count; group += CPU_MOST_BUNDLED) {
            const cpu_results bundle = {.count = cpu_min(CPU_MOST_BUNDLED, batch->count - group),
                                        .start = batch->start + group * rules->element.width};
            if (memchr(space->lanes.failed + group, 1, (size_t)bundle.count)) {
                cpu_take_bundle(reduction, space, &bundle, cpu_partial_at(rules, partials, group),
                                first, count);
                continue;
            }
            for (int64_t lane = group; lane < group + bundle.count; lane++) {
                take_lane(rules, &space->lanes, lane, cpu_partial_at(rules, partials, lane), first,
                          count);
            }
        }
    }
}

static void add_lanes_to_cells(cpu_reduction *reduction, cpu_workspace *space,
                               const cpu_results *batch) {
    const cpu_rules *rules = &reduction->rules;
    if (rules->is_sum && rules->element.is_float) {
        fail_what_cannot_be_taken(rules, &space->lanes, batch->count, false);
        for (cpu_walk line = cpu_walk_from(&reduction->problem->kept, batch->first, batch->count);
             line.length > 0; cpu_walk_on(&line)) {
            CPU_PICK(reduction->device, cpu_add_lanes_to_cells)
            (&space->lanes, space->terms, line.position - batch->first, line.length,
             &reduction->accumulation->form, (char *)reduction->problem->value + line.offsets[1],
             line.strides[1]);
        }
        return;
    }
    for (int64_t lane = 0; lane < batch->count; lane++) {
        if (!space->lanes.failed[lane]) {
            cpu_partial partial;
            cpu_clear_partial(&partial, false);
            take_lane(rules, &space->lanes, lane, &partial, 0, space->terms[lane]);
            cpu_finish(reduction, &partial, batch->first + lane);
        }
    }
}

/* A second try at all the lanes costs about as much as exact sums for a sixteenth of them. */
static bool have_many_failed(const cpu_lanes *lanes, int64_t count) {
    uint16_t failures = 0; /* There are at most CPU_MOST_LANES. */
    for (int64_t lane = 0; lane < count; lane++) {
        failures += lanes->failed[lane];
    }
    return failures * 16 > count;
}

static void scale_failed_runs(const cpu_reduction *reduction, cpu_lanes *lanes,
                              const cpu_results *batch) {
    for (int64_t lane = 0; lane < batch->count; lane++) {
        lanes->first.reals[lane] = NAN;
        if (!lanes->failed[lane]) {
            continue;
        }
        const cpu_results run = cpu_single_result(reduction->problem, batch->first + lane);
        if (run.length > 0 && run.length <= CPU_LONGEST_ESTIMATED) {
            CPU_PICK(reduction->device, cpu_scale_run)
            (&reduction->rules, run.start, run.length, lanes, lane);
        }
    }
}

/* This rounds the lanes' sums, with a second try at those in doubt where there is one. */
static void round_sums(const cpu_reduction *reduction, cpu_workspace *space,
                       const cpu_results *batch) {
    const cpu_rules *rules = &reduction->rules;
    const cpu_device *device = reduction->device;
    cpu_lanes *lanes = &space->lanes;
    CPU_PICK(device, cpu_round_lanes)(rules, lanes, batch->count, space->terms, &space->results);
    if (!rules->element.is_float || !memchr(lanes->failed, 1, (size_t)batch->count)) {
        return;
    }
    const bool has_rows = reduction->way == CPU_COLUMNS || reduction->way == CPU_PACKED;
    if (has_rows && !have_many_failed(lanes, batch->count)) {
        return;
    }
    if (rules->recipe.squares && rules->element.type == SW_F64 &&
        rules->recipe.result_type == SW_F64) {
        if (has_rows) {
            CPU_PICK(device, cpu_scale_lanes)(rules, &space->rows, lanes);
        } else if (cpu_last_stride(&reduction->problem->layout) == sizeof(double)) {
            scale_failed_runs(reduction, lanes, batch);
        } else {
            return;
        }
        CPU_PICK(device, cpu_round_scaled_lanes)(rules, lanes, batch->count, &space->results);
    } else if (has_rows && rules->recipe.rounds == SW_ROUNDS_SUM && !rules->recipe.skip_nan) {
        CPU_PICK(device, cpu_triple_lanes)(rules, &space->rows, lanes);
        CPU_PICK(device, cpu_round_lanes)
        (rules, lanes, batch->count, space->terms, &space->results);
    }
}

void cpu_finish_lanes(cpu_reduction *reduction, cpu_workspace *space, const cpu_results *batch) {
    if (reduction->accumulation) {
        add_lanes_to_cells(reduction, space, batch);
    } else {
        if (reduction->rules.is_sum) {
            round_sums(reduction, space, batch);
        }
        cpu_write_lanes(reduction, space, batch);
    }
    const uint8_t *failed = space->lanes.failed;
    const uint8_t *end = failed + batch->count;
    for (const uint8_t *at = failed; (at = memchr(at, 1, (size_t)(end - at))) != NULL; at++) {
        const cpu_results single =
            cpu_single_result(reduction->problem, batch->first + (at - failed));
        /* Only a segment that was too long for its lane has not been estimated. */
        cpu_reduce_run(reduction, &single,
                       reduction->may_estimate && single.length > space->terms[at - failed]);
    }
}

static void estimate_results(const cpu_reduction *reduction, cpu_workspace *space,
                             const cpu_results *batch) {
    const sw_reduce_problem *problem = reduction->problem;
    list_addresses(space->rows.at, problem->input, &problem->kept, batch->first, batch->count);
    const cpu_runs runs = {batch->count, space->rows.at, space->terms};
    CPU_PICK(reduction->device, cpu_estimate_runs)(&reduction->rules, &runs, &space->lanes);
}

void cpu_reduce_short(cpu_reduction *reduction, cpu_workspace *space, const cpu_results *batch) {
    const sw_reduce_problem *problem = reduction->problem;
    const int64_t width = reduction->rules.element.width;
    if (reduction->way == CPU_COLUMNS) {
        search_columns(reduction, space, batch, 0, batch->length);
    } else if (reduction->way == CPU_ESTIMATED) {
        estimate_results(reduction, space, batch);
    } else {
        for (cpu_walk line = cpu_walk_from(&problem->kept, batch->first, batch->count);
             line.length > 0; cpu_walk_on(&line)) {
            cpu_pack_tile(reduction, space->tile + (line.position - batch->first) * width, width,
                          batch->count * width, (const char *)problem->input + line.offsets[0],
                          line.length, 0, batch->length);
        }
        cpu_search_tile(reduction, space, batch);
    }
    cpu_finish_lanes(reduction, space, batch);
}
