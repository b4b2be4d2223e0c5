/* In these scatters, the slots collect their items in scratch, by atomics. */
#pragma once

#include "kernels/exact/planes.h"
#include "kernels/scatter/scatter_move.h"

/* There is a sum for each of `columns` elements of each of `rows` rows. A row is a slot, from
 * `first_slot` on; or, with winners, an item of their piece, which stands for its slot if it is the
 * winner. */
typedef struct sw_table_args {
    sw_items items; /* A word is an element. */
    sw_combiner combiner;
    sw_winners winners;
    sw_planes planes;
    uint64_t first_slot;
    uint64_t first_column;
    uint32_t rows;
    sw_divisor columns;
    /* In a turn, a block takes a range of the items and a stretch of their columns. Each thread
     * keeps to one column. */
    sw_divisor stretches;
    sw_divisor stretch;
    uint32_t side_by_side; /* The block's threads have so many items at once. */
    sw_offsets steps;      /* So many items span these bytes, if they have one axis. */
    uint64_t range;
    uint64_t turns;
    /* With so many planes in use, the items are read once for each half of the rows. */
    uint32_t planes_to_halve;
    uint32_t claims_for_thread; /* It is at most SW_CHECK_ITEMS. */
} sw_table_args;

sw_scratch sw_table_scratch(const sw_indexing *work);
/* This tells whether the table fits the scratch, and beats sorting these items. */
bool sw_table_is_fastest(const sw_indexing *work, uint64_t scratch_bytes);
sw_status sw_scatter_by_table(const sw_call *call, const sw_indexing *work);

SW_LAUNCHER sw_launch_claim_slots(const sw_launch *launch, const sw_table_args *args);
SW_LAUNCHER sw_launch_add_to_table(const sw_launch *launch, const sw_table_args *args);
SW_LAUNCHER sw_launch_finish_table(const sw_launch *launch, const sw_table_args *args);
