/* Each thread adds a share of the items to a table of estimates. Then the tables are merged and
 * rounded. The few sums that stay in doubt are a smaller problem, which is summed exactly.
 *
 * Scratch holds a byte for each sum, which says whether it is still to do, and then the tables. */
#include "backend_cpu/exact/slot_estimates.h"
#include "backend_cpu/exact/slot_sums.h"
#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/simd/bits.h"

enum {
    FEWEST_SPARE_ITEMS = 256,
    ITEMS_FOR_A_SLOT = 2,    /* A further table must get so many, to pay for its merging. */
    THREADS_FOR_A_TABLE = 4, /* Sorting on so many is about as quick. */
    /* If every sum is in doubt, this much lets the exact ones take at most a dozen readings. */
    LEAST_BYTES_FOR_A_SUM = 56,
    SPARE_BYTES = 8192
};

static const uint32_t NO_RANK = UINT32_MAX; /* CPU_MOST_SUMMING_BYTES holds far fewer slots. */

typedef struct estimating {
    const cpu_summing *work;
    const cpu_device *device;
    cpu_estimate_table first; /* The other tables follow it. */
    int64_t tables;
    int64_t table_words;
    bool stayed_plain[SW_MAX_THREADS];
    uint8_t *is_left;
    _Atomic bool has_any_left;
    const uint32_t *ranks; /* They number the slots that have a sum left. */
    const uint32_t *slots; /* They lead back from the ranks. */
} estimating;

/* ---- Sizes ---------------------------------------------------------------------------------- */

static cpu_estimate_table table_of(const cpu_summing *work) {
    return (cpu_estimate_table){.slots = work->slots,
                                .columns = work->row->count,
                                .in_pairs = work->type == SW_F64 || work->result_type == SW_F64,
                                .type = work->type,
                                .column_stride = work->row->strides[1][0]};
}

static int64_t bytes_for(const cpu_summing *work, int64_t tables) {
    const cpu_estimate_table table = table_of(work);
    const int64_t sums = work->slots * work->row->count;
    const int64_t for_a_sum = tables * cpu_planes_of(&table) * (int64_t)sizeof(double);
    return cpu_whole_lines(sums) + sums * cpu_max(for_a_sum, LEAST_BYTES_FOR_A_SUM) + SPARE_BYTES +
           (tables - 1) * CPU_LINE_BYTES;
}

/* This gives how many tables are worth making in so many bytes, which may be none. */
static int64_t tables_for(const cpu_summing *work, int64_t threads, int64_t bytes) {
    const int64_t sums = cpu_saturating_product(work->slots, work->row->count, bytes);
    const int64_t fewest_items = cpu_estimates_rows(work) ? sums : work->slots;
    if (!work->locate || work->row->ndim > 1 || sums == bytes ||
        work->items - FEWEST_SPARE_ITEMS < fewest_items) {
        return 0;
    }
    int64_t tables = cpu_min(threads, cpu_max(work->items / fewest_items / ITEMS_FOR_A_SLOT, 1));
    while (tables > 0 && bytes_for(work, tables) > bytes) {
        tables--;
    }
    return tables * THREADS_FOR_A_TABLE >= threads ? tables : 0;
}

int64_t cpu_estimating_bytes(const cpu_summing *work, int64_t threads) {
    const int64_t tables = tables_for(work, threads, CPU_MOST_SUMMING_BYTES);
    return tables > 0 ? bytes_for(work, tables) : 0;
}

/* ---- Estimating ----------------------------------------------------------------------------- */

typedef struct filler {
    const estimating *plan;
    cpu_estimate_table table;
} filler;

static void add_batch(void *state, const cpu_batch *batch) {
    filler *self = state;
    const cpu_summing *work = self->plan->work;
    CPU_PICK(self->plan->device, cpu_add_to_estimates)(&self->table, batch);
    if (work->count_terms) {
        work->count_terms(work->context, batch);
    }
}

static void fill_table(void *context, int64_t task, int64_t worker) {
    (void)worker;
    estimating *plan = context;
    const cpu_summing *work = plan->work;
    filler self = {plan, plan->first};
    self.table.is_plain = work->type != SW_F64 && work->row->count == 1;
    self.table.words += task * plan->table_words;
    cpu_clear_estimates(&self.table);
    work->walk(work->context, cpu_share_of(work->positions, task, plan->tables), add_batch, &self);
    plan->stayed_plain[task] = self.table.is_plain;
}

/* This copies one plane of some sums to a row. The sums are numbered row by row. */
static void copy_plane(const estimating *plan, int64_t table, int64_t plane, cpu_range sums,
                       double *to) {
    const double *from = plan->first.words + table * plan->table_words;
    if (plan->stayed_plain[table]) {
        for (int64_t i = 0; i < sums.count; i++) {
            to[i] = cpu_word_beside(from[sums.first + i], plane);
        }
        return;
    }
    const int64_t columns = plan->first.columns;
    const int64_t slot_words = cpu_planes_of(&plan->first) * columns;
    from += sums.first / columns * slot_words + plane * columns;
    for (int64_t i = 0, column = sums.first % columns; i < sums.count; i++) {
        to[i] = from[column];
        if (++column == columns) {
            column = 0;
            from += i + 1 < sums.count ? slot_words : 0;
        }
    }
}

/* A doubt stays -0 if no table has a term. */
static void merge_tables(const estimating *plan, cpu_range sums, cpu_estimate_table *merged,
                         double *doubts) {
    double terms[CPU_MOST_ROUNDED];
    cpu_clear_estimates(merged);
    copy_plane(plan, 0, CPU_PLANE_SUMS, sums, merged->words);
    copy_plane(plan, 0, CPU_PLANE_DOUBTS, sums, doubts);
    if (plan->first.in_pairs) {
        copy_plane(plan, 0, CPU_PLANE_ERRORS, sums, merged->words + CPU_PLANE_ERRORS * sums.count);
    }
    for (int64_t table = 1; table < plan->tables; table++) {
        copy_plane(plan, table, CPU_PLANE_SUMS, sums, terms);
        cpu_add_row_to_estimates(plan->device, merged, terms);
        if (plan->first.in_pairs) {
            copy_plane(plan, table, CPU_PLANE_ERRORS, sums, terms);
            for (int64_t i = 0; i < sums.count; i++) {
                terms[i] = -(0 - terms[i]); /* An error of +0 must leave a sum of -0. */
            }
            cpu_add_row_to_estimates(plan->device, merged, terms);
        }
        copy_plane(plan, table, CPU_PLANE_DOUBTS, sums, terms);
        for (int64_t i = 0; i < sums.count; i++) {
            doubts[i] += terms[i];
        }
    }
    for (int64_t i = 0; i < sums.count; i++) {
        merged->words[CPU_PLANE_DOUBTS * sums.count + i] += doubts[i];
    }
}

CPU_INLINE void read_outputs(char *const *outputs, int64_t count, sw_type type, double *values) {
    for (int64_t i = 0; i < count; i++) {
        values[i] = outputs[i] ? cpu_real_at(outputs[i], 0, type) : 0;
    }
}

/* This returns whether some sum is left. */
CPU_INLINE bool write_outputs(char *const *outputs, int64_t count, sw_type type,
                              const void *results, const double *doubts, uint8_t *is_left) {
    const int64_t width = (int64_t)sw_type_bytes(type);
    bool has_any_left = false;
    for (int64_t i = 0; i < count; i++) {
        const bool is_wanted = !cpu_is_minus_zero(doubts[i]) & !!outputs[i];
        is_left[i] &= is_wanted;
        has_any_left |= is_left[i];
        /* Choosing a place needs no branch, which sums without terms would make random. */
        uint64_t unwanted = 0;
        char *const places[2] = {(char *)&unwanted, outputs[i] ? outputs[i] : (char *)&unwanted};
        cpu_set_word(places[is_wanted & !is_left[i]], 0, width, cpu_word_at(results, i, width));
    }
    return has_any_left;
}

static void store_estimates(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    estimating *plan = context;
    const cpu_summing *work = plan->work;
    const sw_recipe recipe = sw_recipe_of(SW_SUM, work->type, work->result_type, 0);
    double words[CPU_PLANES * CPU_MOST_ROUNDED] = {0};
    double doubts[CPU_MOST_ROUNDED];
    double values[CPU_MOST_ROUNDED];
    char *outputs[CPU_MOST_ROUNDED];
    bool has_any_left = false;
    for (int64_t done = 0; done < count; done += CPU_MOST_ROUNDED) {
        const cpu_range sums = {first + done, cpu_min(CPU_MOST_ROUNDED, count - done)};
        cpu_estimate_table merged = {words, 1, sums.count, true, SW_F64, sizeof(double), false};
        merge_tables(plan, sums, &merged, doubts);
        work->locate(work->context, sums, outputs);
        if (work->adds_old_values) {
            CPU_WITH_FLOAT_TYPE(work->result_type, type,
                                read_outputs(outputs, sums.count, type, values));
            cpu_add_row_to_estimates(plan->device, &merged, values);
        }
        uint8_t *is_left = plan->is_left + sums.first;
        CPU_PICK(plan->device, cpu_round_estimate_table)
        (&recipe, &merged, !plan->first.in_pairs, values, is_left);
        CPU_WITH_FLOAT_TYPE(work->result_type, type,
                            has_any_left |=
                            write_outputs(outputs, sums.count, type, values, doubts, is_left));
    }
    if (has_any_left) {
        plan->has_any_left = true;
    }
}

/* ---- The sums that are left ----------------------------------------------------------------- */

typedef struct ranker {
    const estimating *plan;
    cpu_batch_visitor *visit;
    void *state;
} ranker;

static void rank_batch(void *state, const cpu_batch *batch) {
    const ranker *self = state;
    const uint64_t slots = (uint64_t)self->plan->work->slots;
    const uint32_t *ranks = self->plan->ranks;
    uint64_t ranked[CPU_BATCH];
    bool has_any = false;
    for (int64_t i = 0; i < batch->count; i++) {
        ranked[i] = batch->slots[i] < slots ? ranks[batch->slots[i]] : NO_RANK;
        has_any |= ranked[i] != NO_RANK;
    }
    if (has_any) {
        self->visit(self->state,
                    &(cpu_batch){ranked, batch->count, batch->values, batch->stride, false});
    }
}

static void walk_ranks(void *context, cpu_range positions, cpu_batch_visitor *visit, void *state) {
    ranker self = {context, visit, state};
    self.plan->work->walk(self.plan->work->context, positions, rank_batch, &self);
}

static void store_if_left(void *context, int64_t rank, int64_t column, cpu_slot_sum *sum) {
    const estimating *plan = context;
    const int64_t slot = plan->slots[rank];
    if (plan->is_left[slot * plan->first.columns + column]) {
        plan->work->store(plan->work->context, slot, column, sum);
    }
}

static void sum_what_is_left(estimating *plan, cpu_resources resources) {
    const cpu_summing *work = plan->work;
    const int64_t columns = work->row->count;
    uint32_t *ranks = (uint32_t *)plan->first.words;
    uint32_t *slots = ranks + work->slots;
    uint32_t count = 0;
    for (int64_t slot = 0; slot < work->slots; slot++) {
        const uint8_t *is_left = plan->is_left + slot * columns;
        const bool has_any = columns == 1 ? *is_left : memchr(is_left, 1, (size_t)columns) != NULL;
        ranks[slot] = has_any ? count : NO_RANK;
        slots[count] = (uint32_t)slot;
        count += has_any;
    }
    plan->ranks = ranks;
    plan->slots = slots;
    const cpu_summing rest = {.slots = count,
                              .positions = work->positions,
                              .items = work->items,
                              .row = work->row,
                              .type = work->type,
                              .window = work->window,
                              .context = plan,
                              .walk = walk_ranks,
                              .store = store_if_left};
    const int64_t used = (char *)(slots + work->slots) - resources.scratch;
    resources.scratch += used;
    resources.bytes -= used;
    cpu_sum_range(&rest, &resources, (cpu_range){0, count}, work->items);
}

bool cpu_estimate_by_slot(const cpu_summing *work, const cpu_resources *resources) {
    estimating plan = {.work = work,
                       .device = resources->device,
                       .first = table_of(work),
                       .tables = tables_for(work, resources->threads,
                                            cpu_min(resources->bytes, CPU_MOST_SUMMING_BYTES)),
                       .is_left = (uint8_t *)resources->scratch};
    if (plan.tables == 0) {
        return false;
    }
    const int64_t sums = work->slots * work->row->count;
    const int64_t table_bytes =
        cpu_whole_lines(sums * cpu_planes_of(&plan.first) * (int64_t)sizeof(double));
    plan.first.words = (double *)(resources->scratch + cpu_whole_lines(sums));
    plan.table_words = table_bytes / (int64_t)sizeof(double);
    cpu_run_tasks(plan.tables, plan.tables, fill_table, &plan);
    cpu_run_ranges(
        cpu_min(resources->threads, cpu_threads_for(plan.device, table_bytes, plan.tables + 1)),
        sums, CPU_MOST_ROUNDED, store_estimates, &plan);
    if (plan.has_any_left) {
        sum_what_is_left(&plan, *resources);
    }
    return true;
}
