/* The slots are taken a window at a time. Each slot lies in one window, so it is rounded once. The
 * scratch holds either a list of the window's items, which is sorted by slot, or a sum for each of
 * its slots. A window that is too large for both is halved. Neither way visits more slots than the
 * scratch holds, so a long table costs nothing. */
#include "scatter_sums.h"

#include "items.h"

#include <stdlib.h>

enum {
    LEAST_SCRATCH = 1 << 16,
    PREFERRED_SCRATCH = 1 << 28
};

/* The slots [first, end). */
typedef struct window {
    int64_t first;
    int64_t end;
} window;

typedef struct listed_item {
    int64_t slot;
    int64_t item;
} listed_item;

static void add_value(ref_sum *sum, const sw_index_problem *problem, int64_t item, int64_t column) {
    ref_sum_add_float(sum, ref_load_float(problem->type, ref_value_at(problem, item, column)));
}

void ref_round_into(sw_type type, void *element, ref_sum *sum) {
    ref_sum_add_float(sum, ref_load_float(type, element));
    ref_store_bits(type, element, ref_sum_round(sum, SW_SUM, ref_format_of(type)));
}

static int compare_slots(const void *one, const void *other) {
    const int64_t difference =
        ((const listed_item *)one)->slot - ((const listed_item *)other)->slot;
    return (difference > 0) - (difference < 0);
}

/* `run` lists all the items of one slot. */
static void sum_run(const sw_index_problem *problem, const listed_item *run, size_t length) {
    for (int64_t column = 0; column < problem->row.count; column++) {
        ref_sum sum = {0};
        for (size_t i = 0; i < length; i++) {
            add_value(&sum, problem, run[i].item, column);
        }
        ref_round_into(problem->type, ref_table_at(problem, run->slot, column), &sum);
    }
}

/* Both ways return false, having stored nothing, if the scratch is too small for them. */
static bool sum_after_sorting(const sw_call *call, const sw_index_problem *problem, window slots) {
    listed_item *list = call->scratch;
    size_t length = 0;
    for (int64_t item = 0; item < problem->items.count; item++) {
        const int64_t slot = ref_slot_of(problem, item);
        if (slot >= slots.first && slot < slots.end) {
            if (length == call->scratch_bytes / sizeof *list) {
                return false;
            }
            list[length++] = (listed_item){slot, item};
        }
    }
    qsort(list, length, sizeof *list, compare_slots);
    for (size_t start = 0, end = 0; start < length; start = end) {
        while (end < length && list[end].slot == list[start].slot) {
            end++;
        }
        sum_run(problem, list + start, end - start);
    }
    return true;
}

static bool sum_side_by_side(const sw_call *call, const sw_index_problem *problem, window slots) {
    const uint64_t count = (uint64_t)(slots.end - slots.first);
    if (count > call->scratch_bytes / sizeof(ref_sum)) {
        return false;
    }
    for (int64_t column = 0; column < problem->row.count; column++) {
        ref_sum *sums = memset(call->scratch, 0, count * sizeof *sums);
        for (int64_t item = 0; item < problem->items.count; item++) {
            const int64_t slot = ref_slot_of(problem, item);
            if (slot >= slots.first && slot < slots.end) {
                add_value(&sums[slot - slots.first], problem, item, column);
            }
        }
        for (int64_t slot = slots.first; slot < slots.end; slot++) {
            ref_sum *sum = &sums[slot - slots.first];
            if (sum->terms > 0) {
                ref_round_into(problem->type, ref_table_at(problem, slot, column), sum);
            }
        }
    }
    return true;
}

static ref_integer smaller(ref_integer one, ref_integer other) {
    return one < other ? one : other;
}

/* Whatever this gives holds one sum or all the items, so a window of one slot always fits. */
sw_scratch ref_scatter_sums_scratch(const sw_index_problem *problem) {
    const ref_integer for_one_window =
        smaller((ref_integer)problem->slots * (ref_integer)sizeof(ref_sum),
                (ref_integer)problem->items.count * (ref_integer)sizeof(listed_item));
    return (sw_scratch){(uint64_t)smaller(for_one_window, LEAST_SCRATCH),
                        (uint64_t)smaller(for_one_window, PREFERRED_SCRATCH)};
}

void ref_scatter_sums(const sw_call *call, const sw_index_problem *problem) {
    for (int64_t first = 0, width = problem->slots; first < problem->slots;) {
        const window slots = {first, first + width};
        if (sum_after_sorting(call, problem, slots) || sum_side_by_side(call, problem, slots)) {
            first = slots.end;
            width = (int64_t)smaller(2 * (ref_integer)width, problem->slots - first);
        } else {
            width /= 2;
        }
    }
}
