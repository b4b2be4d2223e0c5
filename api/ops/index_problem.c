/* A call along an axis becomes an ordinary one. The first and the last axes along which its index
 * is broadcast make the row. If no others are left beside the indexed one, that is all. Otherwise
 * the slots are spaced by a stride that divides all of theirs, and each item starts from its own.
 */
#include "api/ops/index_problem.h"

#include "api/core/layout.h"

#include <stdbool.h>
#include <stdlib.h>

static void set_plain_slots(sw_index_problem *problem, int64_t length, int64_t stride) {
    problem->slots = problem->length = length;
    problem->slot_stride = stride * problem->width;
    problem->first_slot = 0;
    problem->place_step = 1;
    problem->batches.ndim = 0;
}

void sw_lay_out_rows(sw_index_arrays arrays, sw_index_problem *problem) {
    const sw_array *table = arrays.table;
    const sw_array *index = arrays.index;
    const int64_t slots = table->shape[0];
    sw_strides table_row = sw_strides_of(table, 1);
    if (slots == 0) {
        table_row.strides = NULL; /* An empty array's strides were not checked. */
    }
    sw_layout_set(&problem->items, index->ndim, index->shape, sw_strides_of(index, 0),
                  sw_strides_of(arrays.values, 0));
    sw_layout_set(&problem->row, table->ndim - 1, table->shape + 1, table_row,
                  sw_strides_of(arrays.values, index->ndim));
    set_plain_slots(problem, slots, slots > 1 ? table->strides[0] : 0);
    problem->fault_copies = problem->fault_step = 1;
}

/* The axes [first, end) make the items, and the others the row. */
typedef struct split {
    int32_t axis;
    int32_t first;
    int32_t end;
    int64_t strides[SW_MAX_DIMS]; /* They are the table's, or 0 where those were not checked. */
} split;

static bool is_broadcast(const sw_array *array, int32_t axis) {
    return array->shape[axis] == 1 || array->strides[axis] == 0;
}

static int64_t count_of(const sw_array *array, int32_t first, int32_t end) {
    int64_t count = 1;
    for (int32_t axis = first; axis < end; axis++) {
        count *= array->shape[axis];
    }
    return count;
}

static int64_t common_divisor(int64_t one, int64_t other) {
    while (other != 0) {
        const int64_t rest = one % other;
        one = other;
        other = rest;
    }
    return one;
}

/* Returns the slots' stride in elements, or 0 if the index alone chooses the slot. */
static int64_t batched_stride(const split *axes) {
    int64_t common = 0;
    for (int32_t axis = axes->first; axis < axes->end; axis++) {
        common = axis == axes->axis ? common : common_divisor(llabs(axes->strides[axis]), common);
    }
    return common == 0 ? 0 : common_divisor(llabs(axes->strides[axes->axis]), common);
}

static split split_at(sw_index_arrays arrays, int32_t axis) {
    const sw_array *table = arrays.table;
    const sw_array *index = arrays.index;
    split axes = {.axis = axis, .end = table->ndim};
    for (int32_t each = 0; each < table->ndim && table->shape[axis] > 0; each++) {
        axes.strides[each] = table->shape[each] > 1 ? table->strides[each] : 0;
    }
    while (axes.end - 1 > axis && is_broadcast(index, axes.end - 1)) {
        axes.end--;
    }
    /* A row whose elements lie further apart than the slots would be read against the grain. */
    while (axes.first < axis && is_broadcast(index, axes.first) &&
           llabs(axes.strides[axes.first]) <= llabs(axes.strides[axis])) {
        axes.first++;
    }
    /* Rows that do not fit between the slots would leave most of those unused. */
    const int64_t stride = batched_stride(&axes);
    if (stride > 0 &&
        stride < count_of(index, 0, axes.first) * count_of(index, axes.end, index->ndim)) {
        axes.first = 0;
        axes.end = table->ndim;
    }
    return axes;
}

/* Slot 0 is the lowest in memory, whichever way the axes run. */
static void set_batched_slots(sw_index_arrays arrays, const split *axes, int64_t stride,
                              sw_index_problem *problem) {
    int64_t steps[SW_MAX_DIMS] = {0};
    problem->slots = 1;
    for (int32_t axis = axes->first; axis < axes->end; axis++) {
        steps[axis] = axes->strides[axis] / stride;
        const int64_t reach = (arrays.table->shape[axis] - 1) * steps[axis];
        problem->slots += llabs(reach);
        problem->first_slot -= reach < 0 ? reach : 0;
    }
    problem->slot_stride = stride * problem->width;
    problem->table = (char *)problem->table - problem->first_slot * problem->slot_stride;
    problem->place_step = steps[axes->axis];
    steps[axes->axis] = 0;
    sw_layout_set(&problem->batches, axes->end - axes->first, arrays.index->shape + axes->first,
                  (sw_strides){steps + axes->first, 1}, (sw_strides){0});
}

void sw_lay_out_along_axis(sw_index_arrays arrays, int32_t axis, sw_index_problem *problem) {
    const sw_array *index = arrays.index;
    const split axes = split_at(arrays, axis);
    int64_t row_shape[SW_MAX_DIMS];
    for (int32_t each = 0; each < index->ndim; each++) {
        row_shape[each] = each < axes.first || each >= axes.end ? index->shape[each] : 1;
    }
    sw_layout_set(&problem->items, axes.end - axes.first, index->shape + axes.first,
                  sw_strides_of(index, axes.first), sw_strides_of(arrays.values, axes.first));
    sw_layout_set(&problem->row, index->ndim, row_shape, (sw_strides){axes.strides, problem->width},
                  sw_strides_of(arrays.values, 0));
    problem->fault_copies = problem->row.count;
    problem->fault_step = count_of(index, axes.end, index->ndim);
    set_plain_slots(problem, arrays.table->shape[axis], axes.strides[axis]);
    const int64_t stride = batched_stride(&axes);
    if (stride > 0) {
        set_batched_slots(arrays, &axes, stride, problem);
    }
}
