/* Where the items of a scatter or gather lie, in the table and in the values. */
#pragma once

#include "backend_cpu_ref/ref_element.h"

/* Returns the row that an item's index names, or -1 if it is out of range. */
static inline int64_t ref_slot_of(const sw_index_problem *problem, int64_t item) {
    const char *index = ref_element(problem->index, &problem->items, item);
    ref_integer place = ref_load_integer(problem->index_type, index) - problem->base;
    if (place < 0 && (problem->flags & SW_FROM_END)) {
        place += problem->length;
    }
    if (place < 0 || place >= problem->length) {
        return -1;
    }
    return problem->first_slot + (int64_t)place * problem->place_step +
           (problem->batches.ndim > 0 ? sw_layout_offset(&problem->batches, 0, item) : 0);
}

static inline char *ref_table_at(const sw_index_problem *problem, int64_t slot, int64_t column) {
    return (char *)problem->table + slot * problem->slot_stride +
           sw_layout_offset(&problem->row, 0, column);
}

static inline char *ref_value_at(const sw_index_problem *problem, int64_t item, int64_t column) {
    return (char *)problem->values + sw_layout_offset(&problem->items, 1, item) +
           sw_layout_offset(&problem->row, 1, column);
}
