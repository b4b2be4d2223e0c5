/* A weighted histogram bins its samples, and then takes an exact sum for each slot. The places
 * outside the bins get sums too, of which only the number of terms is used. */
#include "backend_cpu/histogram/row_groups.h"

#include "arithmetic/cells.h"
#include "backend_cpu/exact/slot_sums.h"

typedef struct weighted_rows {
    const cpu_points *points;
    cpu_range rows;
    sw_recipe recipe;
    sw_addends old_values;
    cpu_faults *overflows;
} weighted_rows;

static bool has_cells(const sw_histogram_problem *problem) {
    return problem->cells.words > 0;
}

static bool adds_old_values(const sw_histogram_problem *problem) {
    return (problem->flags & SW_ACCUMULATE) && !has_cells(problem);
}

static sw_window window_of(const sw_histogram_problem *problem) {
    const sw_type weights = problem->weights.type;
    return sw_window_for_terms(weights, adds_old_values(problem) ? problem->counts.type : weights);
}

static void walk(void *context, cpu_range positions, cpu_batch_visitor *visit, void *state) {
    const weighted_rows *self = context;
    cpu_walk_points(self->points, self->points->binners, self->rows, positions, visit, state);
}

static void store(void *context, int64_t slot, int64_t column, cpu_slot_sum *sum) {
    (void)column;
    const weighted_rows *self = context;
    const cpu_points *points = self->points;
    const sw_histogram_problem *problem = &points->problem;
    const int64_t row = self->rows.first + slot / points->places;
    const int64_t place = slot % points->places;
    void *output = cpu_output_at(points, cpu_outputs_of(points, row), place);
    if (!cpu_is_bin(points, place)) {
        if (output) {
            *(uint64_t *)output += sum->terms;
        }
    } else if (has_cells(problem)) {
        const sw_partial_sum partial = {.limbs = sum->limbs,
                                        .stride = 1,
                                        .window = self->recipe.window,
                                        .flags = cpu_flags_of(sum),
                                        .terms = sum->terms};
        sw_add_to_sum_cell(output, &partial, &problem->cells);
    } else if (cpu_round_into(output, sum, adds_old_values(problem) ? &self->old_values : NULL,
                              &self->recipe)) {
        cpu_add_faults(self->overflows, 1, row * points->bins.count + place - 1);
    }
}

static void locate(void *context, cpu_range slots, char **outputs) {
    const weighted_rows *self = context;
    const cpu_points *points = self->points;
    for (int64_t i = 0; i < slots.count;) {
        const int64_t slot = slots.first + i;
        const cpu_row_outputs row =
            cpu_outputs_of(points, self->rows.first + slot / points->places);
        for (int64_t place = slot % points->places; place < points->places && i < slots.count;
             place++) {
            outputs[i++] = cpu_is_bin(points, place) ? cpu_output_at(points, row, place) : NULL;
        }
    }
}

static void add_outside(const weighted_rows *self, int64_t row, int64_t place, uint64_t count) {
    uint64_t *output =
        cpu_output_at(self->points, cpu_outputs_of(self->points, self->rows.first + row), place);
    __atomic_fetch_add(output, count, __ATOMIC_RELAXED);
}

/* A single row's samples are tallied first, because every thread has the same three outputs. */
static void count_outside(void *context, const cpu_batch *batch) {
    const weighted_rows *self = context;
    const uint64_t places = (uint64_t)self->points->places;
    const uint64_t outside[SW_OUTSIDE_COUNT] = {0, places - 2, places - 1};
    if (self->rows.count == 1) {
        uint64_t counts[SW_OUTSIDE_COUNT] = {0};
        uint64_t margins = 0; /* The top bit stays clear if every sample is in a bin. */
        for (int64_t i = 0; i < batch->count; i++) {
            margins |= (batch->slots[i] - 1) | (places - 3 - batch->slots[i]);
        }
        for (int64_t i = 0; margins >> 63 && i < batch->count; i++) {
            for (int which = 0; which < SW_OUTSIDE_COUNT; which++) {
                counts[which] += batch->slots[i] == outside[which];
            }
        }
        for (int which = 0; which < SW_OUTSIDE_COUNT; which++) {
            if (counts[which] > 0) {
                add_outside(self, 0, (int64_t)outside[which], counts[which]);
            }
        }
        return;
    }
    for (int64_t i = 0; i < batch->count; i++) {
        const uint64_t row = batch->slots[i] / places;
        const int64_t place = (int64_t)(batch->slots[i] % places);
        if (row < (uint64_t)self->rows.count && !cpu_is_bin(self->points, place)) {
            add_outside(self, (int64_t)row, place, 1);
        }
    }
}

static cpu_summing summing_of(const cpu_points *points, int64_t rows, weighted_rows *context) {
    static const sw_layout one_column = {1, 1, {1}, {{0}, {0}}};
    const sw_histogram_problem *problem = &points->problem;
    const bool estimates =
        sw_type_kind_of(problem->weights.type) == SW_KIND_FLOAT && !has_cells(problem);
    return (cpu_summing){.slots = rows * points->places,
                         .positions = problem->counted.count,
                         .items = rows * problem->counted.count,
                         .row = &one_column,
                         .type = problem->weights.type,
                         .window = window_of(problem),
                         .context = context,
                         .walk = walk,
                         .store = store,
                         .locate = estimates ? locate : NULL,
                         .count_terms = problem->outside.data ? count_outside : NULL,
                         .result_type = problem->counts.type,
                         .adds_old_values = adds_old_values(problem)};
}

int64_t cpu_weights_slot_bytes(const cpu_points *points) {
    return cpu_slot_sum_bytes(window_of(&points->problem));
}

sw_scratch cpu_weights_scratch(const cpu_points *points, int64_t rows,
                               const cpu_resources *resources) {
    const cpu_summing work = summing_of(points, rows, NULL);
    return cpu_summing_scratch(&work, resources);
}

void cpu_sum_weights(const cpu_points *points, cpu_range rows, const cpu_resources *resources,
                     cpu_faults *overflows) {
    const sw_histogram_problem *problem = &points->problem;
    const sw_window window = window_of(problem);
    weighted_rows context = {points, rows,
                             sw_recipe_of(SW_SUM, problem->weights.type, problem->counts.type, 0),
                             sw_addends_of(problem->counts.type, window), overflows};
    context.recipe.window = window;
    const cpu_summing work = summing_of(points, rows.count, &context);
    cpu_sum_by_slot(&work, resources);
}
