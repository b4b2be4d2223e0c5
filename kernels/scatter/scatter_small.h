/* A small scatter is one launch, with no scratch. */
#pragma once

#include "kernels/scatter/indexing_plan.h"

/* A block owns a part of the table: a stretch of 2^stretch_bits columns, in the slots whose low
 * `group_bits` are its group's. Those are at most `rows`, and their sums fit shared memory, where
 * one more word tells whether an index was bad. */
typedef struct sw_owner_args {
    sw_items
        items; /* Unless they replace, a word is an element. Items and rows have one axis each. */
    sw_combiner combiner;
    uint32_t stretch_bits;
    uint32_t group_bits;
    uint32_t rows;
    uint32_t parts;
    bool is_all_or_nothing;
} sw_owner_args;

bool sw_is_small_scatter(const sw_limits *limits, const sw_indexing *work);
sw_status sw_scatter_small(const sw_call *call, const sw_indexing *work, bool is_all_or_nothing);

SW_LAUNCHER sw_launch_scatter_small(const sw_launch *launch, const sw_owner_args *args);
