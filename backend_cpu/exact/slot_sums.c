/* Each thread adds a share of the items to a table of its own. Then the tables are merged. */
#include "backend_cpu/exact/slot_sums.h"

#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/runtime/walk.h"
#include "backend_cpu_ref/free_memory.h"

enum {
    MOST_TABLE_BYTES = 16 << 20,
    /* This is for one column. Clearing more takes longer than sorting. */
    TABLE_BYTES_FOR_AN_ITEM = 64,
    LEAST_SCRATCH = 64 << 10,
    MOST_SHARES = 256, /* The least scratch holds one such share of the table, or of the items. */
    MOST_PREFERRED_SHARES = 16
};

static int64_t table_bytes(const cpu_summing *work, int64_t slots) {
    const int64_t sums = cpu_saturating_product(slots, work->row->count, INT64_MAX);
    return cpu_saturating_product(sums, cpu_slot_sum_bytes(work->window), INT64_MAX);
}

/* This gives how many tables the items are worth, which may be none. Rows that sorting would
 * estimate are worth none, but a single slot is never sorted. */
static int64_t tables_worth(const cpu_summing *work, const cpu_resources *resources, int64_t slots,
                            int64_t items) {
    if (table_bytes(work, slots) > cpu_tuned(resources->device, MOST_TABLE_BYTES) ||
        (cpu_estimates_rows(work) && slots > 1)) {
        return 0;
    }
    const int64_t column_bytes = slots * cpu_slot_sum_bytes(work->window);
    return cpu_min(resources->threads,
                   items / cpu_divide_up(column_bytes, TABLE_BYTES_FOR_AN_ITEM));
}

/* Each share reads every item again, so a fixed limit would make the time quadratic. Linux would
 * grant more than is free, and then kill the process. The results' pages may be yet to come. */
int64_t cpu_summing_limit(int64_t items, int64_t results, sw_type result_type) {
    const int64_t share =
        cpu_saturating_product(items, CPU_SORT_ITEM_BYTES / MOST_PREFERRED_SHARES, INT64_MAX);
    if (share <= CPU_MOST_SUMMING_BYTES) {
        return CPU_MOST_SUMMING_BYTES;
    }
    const int64_t spare =
        (int64_t)ref_free_memory("/") -
        cpu_saturating_product(results, (int64_t)sw_type_bytes(result_type), INT64_MAX);
    return cpu_max(CPU_MOST_SUMMING_BYTES, cpu_min(share, spare / 2));
}

sw_scratch cpu_summing_scratch(const cpu_summing *work, const cpu_resources *resources) {
    const int64_t tables = tables_worth(work, resources, work->slots, work->items);
    const int64_t whole =
        tables > 0 || work->slots == 1
            ? cpu_min(table_bytes(work, work->slots), MOST_TABLE_BYTES)
            : cpu_saturating_product(work->items, CPU_SORT_ITEM_BYTES, INT64_MAX / 2) +
                  CPU_SORT_THREAD_BYTES;
    const int64_t least = cpu_min(whole, cpu_max(LEAST_SCRATCH, whole / MOST_SHARES));
    const int64_t for_estimates = cpu_estimating_bytes(work, resources->threads);
    const int64_t preferred = for_estimates > 0 ? for_estimates
                              : tables > 0
                                  ? tables * whole
                                  : whole + (resources->threads - 1) * CPU_SORT_THREAD_BYTES;
    /* Tables serve in place of sorting once they fit, and use no more than they fill. */
    const int64_t most =
        cpu_min(cpu_summing_limit(work->items, work->slots * work->row->count, work->result_type),
                cpu_max(CPU_MOST_SUMMING_BYTES, table_bytes(work, work->slots)));
    return (sw_scratch){(uint64_t)least, (uint64_t)cpu_max(least, cpu_min(preferred, most))};
}

/* These are the sums that the tables hold at one time. */
typedef struct tabling {
    const cpu_summing *work;
    cpu_range slots;
    cpu_range columns;
    int64_t sum_bytes;
    int64_t bytes; /* This is the size of one table. */
    int64_t tables;
    char *start;
} tabling;

CPU_INLINE void add_values(const tabling *table, const cpu_batch *batch, sw_type type) {
    const sw_window window = table->work->window;
    const sw_addends addends = sw_addends_of(type, window);
    const cpu_range slots = table->slots;
    const int64_t sum_bytes = table->sum_bytes;
    const cpu_batch items = *batch;
    char *start = table->start;
    for (int64_t i = 0; i < items.count; i++) {
        if (cpu_holds(slots, items.slots[i])) {
            const uint64_t bits = sw_load_bits(items.values + i * items.stride, addends.type.width);
            cpu_add_term((void *)(start + ((int64_t)items.slots[i] - slots.first) * sum_bytes),
                         sw_term_of(&addends, bits), window.limbs);
        }
    }
}

static void add_elements(void *state, const cpu_batch *batch) {
    const tabling *table = state;
    if (table->work->type == SW_F32) {
        add_values(table, batch, SW_F32);
    } else if (table->work->type == SW_F64) {
        add_values(table, batch, SW_F64);
    } else {
        add_values(table, batch, table->work->type);
    }
}

static void add_rows(void *state, const cpu_batch *batch) {
    const tabling *table = state;
    const int64_t row_bytes = table->columns.count * table->sum_bytes;
    const sw_addends addends = sw_addends_of(table->work->type, table->work->window);
    const cpu_walk columns =
        cpu_walk_from(table->work->row, table->columns.first, table->columns.count);
    for (int64_t i = 0; i < batch->count; i++) {
        if (cpu_holds(table->slots, batch->slots[i])) {
            cpu_add_row(table->start + ((int64_t)batch->slots[i] - table->slots.first) * row_bytes,
                        batch->values + i * batch->stride, &columns, &addends, table->work->window);
        }
    }
}

static void fill_table(void *context, int64_t task, int64_t worker) {
    (void)worker;
    tabling table = *(const tabling *)context;
    const cpu_summing *work = table.work;
    table.start += task * table.bytes;
    memset(table.start, 0, (size_t)table.bytes);
    work->walk(work->context, cpu_share_of(work->positions, task, table.tables),
               work->row->count == 1 ? add_elements : add_rows, &table);
}

static void store_sums(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    const tabling *table = context;
    const cpu_summing *work = table->work;
    for (int64_t i = first; i < first + count; i++) {
        char *sum = table->start + i * table->sum_bytes;
        for (int64_t other = 1; other < table->tables; other++) {
            const cpu_slot_sum *more = (const void *)(sum + other * table->bytes);
            if (more->terms > 0) {
                cpu_merge_slot_sums((cpu_slot_sum *)sum, more, work->window.limbs);
            }
        }
        if (((cpu_slot_sum *)sum)->terms > 0) {
            work->store(work->context, table->slots.first + i / table->columns.count,
                        table->columns.first + i % table->columns.count, (cpu_slot_sum *)sum);
        }
    }
}

/* Sorting calls back with at most a 128th of the slots, so the calls nest at most 9 deep. */
void cpu_sum_range(const cpu_summing *work, const cpu_resources *resources, cpu_range slots,
                   int64_t items) {
    const int64_t tables = tables_worth(work, resources, slots.count, items);
    /* Whichever way needs more scratch than there is reads the items again in proportion. */
    const bool sorts_sooner =
        items <= cpu_max(resources->bytes, table_bytes(work, slots.count)) / CPU_SORT_ITEM_BYTES;
    if (tables == 0 && slots.count > 1 && sorts_sooner) {
        cpu_sort_range(work, resources, slots, items);
        return;
    }
    tabling table = {
        .work = work, .sum_bytes = cpu_slot_sum_bytes(work->window), .start = resources->scratch};
    const int64_t room = resources->bytes / table.sum_bytes;
    const int64_t width = cpu_min(work->row->count, room);
    const int64_t height = room / width;
    for (int64_t slot = 0; slot < slots.count; slot += height) {
        table.slots = (cpu_range){slots.first + slot, cpu_min(height, slots.count - slot)};
        for (int64_t column = 0; column < work->row->count; column += width) {
            table.columns = (cpu_range){column, cpu_min(width, work->row->count - column)};
            const int64_t sums = table.slots.count * table.columns.count;
            table.bytes = sums * table.sum_bytes;
            table.tables = cpu_max(1, cpu_min(tables, room / sums));
            cpu_run_tasks(table.tables, table.tables, fill_table, &table);
            cpu_run_ranges(
                cpu_min(resources->threads,
                        cpu_threads_for(resources->device, table.bytes, table.tables + 1)),
                sums, 1, store_sums, &table);
        }
    }
}

void cpu_sum_by_slot(const cpu_summing *work, const cpu_resources *resources) {
    if (!cpu_estimate_by_slot(work, resources)) {
        cpu_sum_range(work, resources, (cpu_range){0, work->slots}, work->items);
    }
}
