/* This finds the exact sum of the values that go to each slot, for weighted histograms and for
 * scatters that add floats. Each sum is complete when it is handed over, so none is rounded twice.
 *
 * Sums of floats with an item or more for each slot are first estimated (slot_tables.c). Otherwise
 * few slots each get an exact sum in scratch (slot_sums.c), or the items are sorted by slot and
 * each run is summed in turn (slot_sort.c). Either of those reads the items again for each share of
 * the slots that the scratch has room for. */
#pragma once

#include "backend_cpu/exact/slot_sum.h"
#include "backend_cpu/runtime/batch.h"

typedef struct cpu_summing {
    int64_t slots;
    int64_t positions;    /* `walk` takes these. Each has as many items as any other. */
    int64_t items;        /* Those whose slots are out of range are passed over. */
    const sw_layout *row; /* Operand 1 leads from an item's value to those of its other columns. */
    sw_type type;
    sw_window window;
    void *context;
    /* Threads call these at once: `walk` often, and a store once for each sum that has a term. */
    void (*walk)(void *context, cpu_range positions, cpu_batch_visitor *visit, void *state);
    void (*store)(void *context, int64_t slot, int64_t column, cpu_slot_sum *sum);
    /* This may be NULL. It is a faster way for a slot that has only one item. */
    void (*store_lone)(void *context, int64_t slot, const char *values);

    /* Sums are only estimated if this is set. It gives the output of each sum, numbered row by row,
     * or NULL for one of which only the number of terms is wanted. */
    void (*locate)(void *context, cpu_range sums, char **outputs);
    /* Estimates do not count their terms, so they show each batch to this once, if it is set. */
    cpu_batch_visitor *count_terms;
    sw_type result_type;
    bool adds_old_values; /* An output is one more term of its sum. */
} cpu_summing;

/* This gives the most scratch that summing so many items at one time should prefer. */
int64_t cpu_summing_limit(int64_t items, int64_t results, sw_type result_type);

sw_scratch cpu_summing_scratch(const cpu_summing *work, const cpu_resources *resources);
void cpu_sum_by_slot(const cpu_summing *work, const cpu_resources *resources);

/* ---- Between the ways ----------------------------------------------------------------------- */

enum {
    CPU_SORT_ITEM_BYTES = 32,
    CPU_SORT_THREAD_BYTES = 2048,
    CPU_MOST_SUMMING_BYTES = 1 << 30,
    CPU_FEWEST_ESTIMATED_COLUMNS = 8
};

/* This tells whether a run of sorted rows is estimated, for which it must be wide and contiguous.
 * Only scatters have such rows, so the results have the items' type and add to the old values. */
static inline bool cpu_estimates_rows(const cpu_summing *work) {
    const sw_layout *row = work->row;
    const int64_t width = (int64_t)sw_type_bytes(work->type);
    return work->locate && row->count >= CPU_FEWEST_ESTIMATED_COLUMNS && row->ndim == 1 &&
           row->strides[0][0] == width && row->strides[1][0] == width;
}

/* This gives the scratch for tables of estimates, or 0 if they are not worth making. */
int64_t cpu_estimating_bytes(const cpu_summing *work, int64_t threads);

/* This finds every sum by way of such tables, or does nothing and returns false. */
bool cpu_estimate_by_slot(const cpu_summing *work, const cpu_resources *resources);

/* This sums a range of the slots, which has no more than `items`. */
void cpu_sum_range(const cpu_summing *work, const cpu_resources *resources, cpu_range slots,
                   int64_t items);

/* This does the same by sorting, for more than one slot. */
void cpu_sort_range(const cpu_summing *work, const cpu_resources *resources, cpu_range slots,
                    int64_t items);
