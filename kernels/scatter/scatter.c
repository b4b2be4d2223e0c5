/* This chooses the path of a scatter or a gather:
 *
 * - scatter_move.c: each item goes straight to its slot.
 * - scatter_group.c: it does the same, after grouping the items by the part of the table that they
 *   name.
 * - scatter_small.c: each block combines the items of some slots, in shared memory.
 * - scatter_sorted.c: the items are sorted by slot, and each run of equal slots is reduced.
 * - scatter_table.c: each slot gathers its items in scratch, by atomics. It takes anything, and is
 *   the fastest while that scratch stays in the L2 cache.
 *
 * On every path a single thread writes an element of the table, and no atomic touches it. */
#include "kernels/scatter/scatter_findings.h"
#include "kernels/scatter/scatter_group.h"
#include "kernels/scatter/scatter_small.h"
#include "kernels/scatter/scatter_sorted.h"
#include "kernels/scatter/scatter_table.h"

enum {
    FINDINGS_BYTES = SW_WORKSPACE_ALIGNMENT
};

/* Every true byte must have one key, and come back as 1. The kernels do just that for NaNs, so
 * booleans are ordered as wider floats whose infinity is 0. No key is 0, which would leave an
 * element that was named looking as if it had not been. */
static sw_ordering ordering_of_booleans(bool lowest) {
    return (sw_ordering){.width = 2,
                         .is_float = true,
                         .flip = 2, /* It is the key of false. */
                         .infinity = 0,
                         .nan_key = lowest ? 1 : 3,
                         .nan_bits = 1};
}

static sw_combiner combiner_of(const sw_index_problem *problem) {
    const sw_type type = problem->type;
    sw_combiner combiner = {.op = problem->combine};
    if (combiner.op == SW_COMBINE_REPLACE) {
        return combiner;
    }
    combiner.type = sw_real_type_of(type);
    if (type == SW_BOOL) {
        combiner.op =
            combiner.op == SW_COMBINE_ADD ? SW_COMBINE_MAX : combiner.op; /* Both are OR. */
        combiner.ordering = ordering_of_booleans(combiner.op == SW_COMBINE_MIN);
        return combiner;
    }
    combiner.adds_floats = combiner.op == SW_COMBINE_ADD && combiner.type.is_float;
    combiner.ordering = sw_ordering_of(type, 0, combiner.op == SW_COMBINE_MIN);
    if (combiner.adds_floats) {
        combiner.recipe = sw_recipe_of(SW_SUM, type, type, 0);
        combiner.recipe.window = sw_window_for_terms(type, type);
        combiner.elements = sw_addends_of(type, combiner.recipe.window);
        combiner.totals = sw_addends_of(SW_F64, combiner.recipe.window);
    }
    return combiner;
}

static void plan_places(const sw_index_problem *problem, sw_items *items) {
    const uint64_t sign_bit = sw_integer_sign_bit(problem->index_type);
    const uint64_t highest = sw_min(sw_all_bits(problem->index_type) ^ sign_bit, INT64_MAX);
    items->places = (uint64_t)problem->length;
    if ((problem->flags & SW_FROM_END) && sign_bit != 0) {
        items->from_end_bit = sign_bit;
        items->from_end_base = 2 * sign_bit - items->places;
        items->batches = (sw_batches){.place_step = 1, .layout.ndim = 1};
    } else {
        items->places = sw_min(items->places, highest + 1 - items->base);
    }
    items->slots = items->places;
    if (problem->batches.ndim > 0) {
        items->slots = (uint64_t)problem->slots;
        items->batches = (sw_batches){(uint64_t)problem->first_slot, (uint64_t)problem->place_step,
                                      sw_divide_layout(&problem->batches)};
    }
}

static sw_indexing indexing_of(const sw_index_problem *problem, bool gathers) {
    sw_indexing work = {.items = {.table = problem->table,
                                  .values = problem->values,
                                  .index = problem->index,
                                  .layout = problem->items,
                                  .row = problem->row,
                                  .end = (uint64_t)problem->items.count,
                                  .slot_stride = problem->slot_stride,
                                  .base = (uint64_t)problem->base,
                                  .index_width = (uint32_t)sw_type_bytes(problem->index_type),
                                  .fault_copies = (uint64_t)problem->fault_copies,
                                  .fault_step = (uint64_t)problem->fault_step},
                        .row_of_elements = problem->row,
                        .combiner = combiner_of(problem),
                        .gathers = gathers,
                        .locality = problem->locality};
    sw_items *items = &work.items;
    plan_places(problem, items);
    uint64_t alignment = (uintptr_t)items->values;
    if (items->slots > 0) {
        alignment |= (uintptr_t)items->table | (uint64_t)items->slot_stride;
    }
    for (int64_t axis = 0; axis < items->layout.ndim; axis++) {
        alignment |= (uint64_t)items->layout.strides[1][axis];
    }
    items->word_bytes = sw_plan_words(&items->row, (uint64_t)problem->width, alignment);
    return work;
}

static bool can_collide(const sw_index_problem *problem, bool gathers) {
    return !gathers && !(problem->flags & SW_UNIQUE) && problem->items.count > 1 &&
           problem->slots > 0;
}

static sw_scratch scratch_for(const void *device, const sw_index_problem *problem, bool gathers) {
    const sw_limits *limits = sw_limits_of(device);
    const sw_indexing work = indexing_of(problem, gathers);
    sw_scratch scratch = {0, 0};
    if (!can_collide(problem, gathers)) {
        scratch.preferred = sw_grouping_scratch(limits, &work);
    } else if (sw_is_small_scatter(limits, &work)) {
        return scratch;
    } else {
        const uint64_t for_sorting = sw_sorting_scratch(limits, &work);
        scratch = sw_table_scratch(&work);
        scratch.preferred =
            for_sorting > 0 ? sw_max(for_sorting, scratch.least) : scratch.preferred;
    }
    const bool checks_first = (problem->flags & SW_ALL_OR_NOTHING) != 0;
    scratch.least += checks_first || scratch.least > 0 ? FINDINGS_BYTES : 0;
    scratch.preferred += checks_first || scratch.preferred > 0 ? FINDINGS_BYTES : 0;
    return scratch;
}

static sw_status run(const sw_call *given, const sw_index_problem *problem, bool gathers) {
    sw_indexing work = indexing_of(problem, gathers);
    work.items.faults = (sw_fault_sink){given->fault, given->ticket};
    if (can_collide(problem, gathers) && sw_is_small_scatter(sw_limits_of(given->device), &work)) {
        return sw_scatter_small(given, &work, (problem->flags & SW_ALL_OR_NOTHING) != 0);
    }
    sw_call call = *given;
    call.scratch_bytes = 0;
    if (given->scratch_bytes >= FINDINGS_BYTES) {
        work.items.gate.findings = given->scratch;
        call.scratch = (char *)given->scratch + FINDINGS_BYTES;
        call.scratch_bytes = given->scratch_bytes - FINDINGS_BYTES;
    }
    if (problem->flags & SW_ALL_OR_NOTHING) {
        SW_GPU_PASS(sw_shut_on_bad_indices(&call, &work.items));
    }
    if (!can_collide(problem, gathers)) {
        return sw_move_distinct(&call, &work);
    }
    return sw_can_sort(&call, &work) ? sw_scatter_sorted(&call, &work)
                                     : sw_scatter_by_table(&call, &work);
}

sw_scratch sw_gpu_scatter_scratch(void *device, const sw_index_problem *problem) {
    return scratch_for(device, problem, false);
}

sw_scratch sw_gpu_gather_scratch(void *device, const sw_index_problem *problem) {
    return scratch_for(device, problem, true);
}

sw_status sw_gpu_scatter(const sw_call *call, const sw_index_problem *problem) {
    return run(call, problem, false);
}

sw_status sw_gpu_gather(const sw_call *call, const sw_index_problem *problem) {
    return run(call, problem, true);
}
