/* This is a scatter or a gather, as its kernels see it. An item is an index and its row of
 * values. */
#pragma once

#include "kernels/runtime/divided_layout.h"
#include "kernels/runtime/gpu.h"

/* This is what kernels have found out about the indices, as bits of one word in scratch. */
enum {
    SW_FOUND_BAD_INDEX = 1,
    SW_FOUND_DESCENT = 2,
    SW_FOUND_SCATTERED = 4 /* Neighbours point far apart, and few point to the same place. */
};

/* The host never waits for the findings. It queues the kernels of each path that they could choose,
 * and a kernel does nothing unless the findings' bits under `mask` are `wanted`. */
typedef struct sw_gate {
    uint32_t *findings;
    uint32_t mask;
    uint32_t wanted;
} sw_gate;

static inline sw_gate sw_gate_if(sw_gate gate, uint32_t finding, bool is_found) {
    gate.mask |= finding;
    gate.wanted |= is_found ? finding : 0;
    return gate;
}

/* An index names a place. Along an axis, each item has its own slots for those, as
 * sw_index_problem says. If the layout has no axes, a place is a slot. Indices that may count from
 * the end always have a batch, so that the kernels for items without any can ignore both. */
typedef struct sw_batches {
    uint64_t first_slot;
    uint64_t place_step;
    sw_divided_layout layout;
} sw_batches;

typedef struct sw_items {
    char *table;
    char *values;
    const char *index;
    sw_layout layout; /* Operand 0 is `index`, and 1 is `values`. */
    sw_layout row;    /* It counts words. Operand 0 is `table`, and 1 is `values`. */
    uint64_t begin;   /* These are the items to take. */
    uint64_t end;
    uint64_t places; /* An index can name so many, as far as its type reaches. */
    uint64_t slots;
    int64_t slot_stride;
    uint64_t base;
    /* The bits of an index that has `from_end_bit` count from `from_end_base` instead. */
    uint64_t from_end_bit;
    uint64_t from_end_base;
    uint32_t index_width;
    uint32_t word_bytes;
    sw_gate gate;
    sw_fault_sink faults; /* It has no record if another kernel reports these items. */
    uint64_t fault_copies;
    uint64_t fault_step;
    sw_batches batches;
} sw_items;

SW_ANYWHERE bool sw_has_batches(const sw_items *items) {
    return items->batches.layout.ndim > 0;
}
