/* These items go straight to their slots, or come straight from them. */
#pragma once

#include "kernels/scatter/indexing_plan.h"

/* A slot's winner is the last item of a piece that names it. An entry is 0, or the item's number
 * within the piece plus 1; a piece has at most 2^31 items. */
typedef struct sw_winners {
    uint32_t *entries;
    uint64_t first_item;
    uint32_t count;
    /* Without hashing, there is an entry for every slot. With it, the entries are an open hash
     * table whose size is a power of two, at most half full, and an entry's slot is found by
     * reading its item's index. */
    bool is_hashed;
} sw_winners;

typedef struct sw_move_args {
    sw_items items;
    sw_combiner combiner;
    sw_winners winners; /* If it has entries, only their items move. */
    bool gathers;
    bool is_one_run_of_vectors; /* A row is that in both operands. */
    uint32_t lane_bits;         /* 2^lane_bits threads share a stretch of a row. */
    uint64_t stretches;         /* A row has so many. */
} sw_move_args;

enum {
    SW_RECIPROCAL_BITS = 20
};

/* These items have contiguous 32- or 64-bit indices, and contiguous rows of at most a cache line.
 */
typedef struct sw_narrow_args {
    sw_items items;
    bool gathers;
    uint32_t tile_items; /* They have at most 4,096 words. */
    /* It is 2^SW_RECIPROCAL_BITS over a row's words, rounded up. With at most 128 of those, it
     * divides the number of any word in a tile exactly. */
    uint32_t row_reciprocal;
} sw_narrow_args;

sw_status sw_move_items(const sw_call *call, sw_move_args args);

/* This is for contiguous 32- or 64-bit indices and contiguous one-word rows. It has no winners, and
 * only replaces. */
SW_LAUNCHER sw_launch_move_dense(const sw_launch *launch, const sw_move_args *args);
SW_LAUNCHER sw_launch_move_narrow(const sw_launch *launch, const sw_narrow_args *args);
SW_LAUNCHER sw_launch_move_rows(const sw_launch *launch, const sw_move_args *args);
