/* Scatter and gather. Taking the items in order makes the last of equal indices win. */
#include "element.h"
#include "slots.h"

/* The table's row for an item, or NULL, with a fault, if its index is out of range. */
static char *table_row(const sw_call *call, const sw_index_problem *problem, int64_t item) {
    const char *index = ref_element(problem->index, &problem->items, item);
    const ref_integer slot = ref_load_integer(problem->index_type, index) - problem->base;
    if (slot < 0 || slot >= problem->slots) {
        ref_report(call, SW_FAULT_INDEX, item);
        return NULL;
    }
    return (char *)problem->table + (int64_t)slot * problem->slot_stride;
}

static char *values_row(const sw_index_problem *problem, int64_t item) {
    return (char *)problem->values + sw_layout_offset(&problem->items, 1, item);
}

sw_status ref_scatter(const sw_call *call, const sw_index_problem *problem) {
    const sw_layout *row = &problem->row;
    for (int64_t item = 0; item < problem->items.count; item++) {
        char *to = table_row(call, problem, item);
        const char *from = values_row(problem, item);
        for (int64_t i = 0; to && i < row->count; i++) {
            ref_move(to + sw_layout_offset(row, 0, i), from + sw_layout_offset(row, 1, i),
                     problem->width);
        }
    }
    return SW_OK;
}

sw_status ref_gather(const sw_call *call, const sw_index_problem *problem) {
    static const char zero[16];
    const sw_layout *row = &problem->row;
    for (int64_t item = 0; item < problem->items.count; item++) {
        char *to = values_row(problem, item);
        const char *from = table_row(call, problem, item);
        for (int64_t i = 0; i < row->count; i++) {
            ref_move(to + sw_layout_offset(row, 1, i),
                     from ? from + sw_layout_offset(row, 0, i) : zero, problem->width);
        }
    }
    return SW_OK;
}
