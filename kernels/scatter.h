/* What the planners and kernels of scatter and gather share. scatter.c chooses among:
 *
 * - scatter_move.c: each item goes straight to its slot.
 * - scatter_radix.c: the same, after grouping the items by the part of the table that they name.
 * - scatter_sorted.c: the items are sorted by slot, and each run of equal slots is reduced.
 * - scatter_table.c: each slot gathers its items in scratch, by atomics. It takes anything.
 *
 * On every path a single thread writes an element of the table, and no atomic touches it. */
#ifndef SW_KERNELS_SCATTER_H
#define SW_KERNELS_SCATTER_H

#include "cache.h"
#include "items.h"
#include "reduce.h"
#include "sums.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Add, min and max. Floats are added in the sums of sums.h. Anything else needs only a sum's first
 * word, for a total that wraps or for the largest key, and there 0 changes nothing. */
typedef struct sw_combiner {
    sw_combine op;
    bool adds_floats;
    sw_real_type type;
    sw_ordering ordering;
    sw_recipe recipe;    /* its window has no limbs, unless it adds floats */
    sw_addends elements; /* as terms */
    sw_addends totals;   /* the same for an f64 that is the exact sum of some elements */
} sw_combiner;

/* A checked and simplified call. */
typedef struct sw_indexing {
    sw_items items; /* with the widest words that can move a row */
    sw_layout row_of_elements;
    sw_combiner combiner;
    bool gathers;
    sw_locality locality;
} sw_indexing;

/* The same items, whose words are elements. */
static inline sw_items sw_items_by_element(const sw_indexing *work) {
    sw_items items = work->items;
    items.row = work->row_of_elements;
    items.word_bytes = work->combiner.type.width;
    return items;
}

/* ---- Findings ------------------------------------------------------------------------------- */

/* Reports any bad indices, and makes the items' gate depend on there being none. */
sw_status sw_shut_on_bad_indices(const sw_call *call, sw_items *items);
/* Each may add its finding to those of the items' gate. */
sw_status sw_look_for_descent(const sw_call *call, const sw_items *items);
sw_status sw_look_if_scattered(const sw_call *call, const sw_items *items);

sw_gpu_error sw_launch_find_bad_indices(const sw_launch *launch, const sw_items *items);
sw_gpu_error sw_launch_find_descent(const sw_launch *launch, const sw_items *items);
sw_gpu_error sw_launch_sample_indices(const sw_launch *launch, const sw_items *items);

enum {
    SW_SAMPLE_THREADS = 1024, /* in the one block that samples */
    SW_SAMPLE_PLACES = 8192   /* words of its shared memory, after two counters */
};

/* ---- Moving --------------------------------------------------------------------------------- */

/* For each slot that a piece of the items names, the last item that does. An entry is 0, or the
 * item's number within the piece plus 1; a piece has at most 2^31 items. */
typedef struct sw_winners {
    uint32_t *entries;
    uint64_t first_item;
    uint32_t count;
    /* If not, there is an entry for every slot. If so, they are an open hash table whose size is a
     * power of two, at most half full, and an entry's slot is found by reading its item's index. */
    bool is_hashed;
} sw_winners;

typedef struct sw_move_args {
    sw_items items;
    sw_combiner combiner;
    sw_winners winners; /* if it has entries, only their items move */
    bool gathers;
    bool only_last;     /* an item whose index equals the next one's does not move */
    uint32_t lane_bits; /* 2^lane_bits threads share a stretch of a row */
    uint64_t stretches; /* in a row */
} sw_move_args;

sw_status sw_move_items(const sw_call *call, sw_move_args args);

/* For one axis of items, with 32- or 64-bit indices and one-word rows. It has no winners, and only
 * replaces. */
sw_gpu_error sw_launch_move_dense(const sw_launch *launch, const sw_move_args *args);
/* For anything but `only_last`. */
sw_gpu_error sw_launch_move_rows(const sw_launch *launch, const sw_move_args *args);

/* ---- Radix passes --------------------------------------------------------------------------- */

/* Items in scratch. A key is a slot, so there are fewer than 2^32 of those; bad indices leave keys
 * of UINT32_MAX and payloads of 0, after all the others. There are at most 2^30 items. */
typedef struct sw_keyed {
    uint32_t *keys;
    char *payloads;
} sw_keyed;

typedef enum sw_payload {
    SW_PAYLOAD_NONE,
    SW_PAYLOAD_VALUE, /* the item's one word, of up to 8 bytes; the items have one axis */
    SW_PAYLOAD_ITEM   /* its number within the piece */
} sw_payload;

/* A stable sort by one digit of the keys. Each block takes a span of the items: it counts their
 * digits, learns from the other blocks' counts where each digit goes, and puts them there. */
typedef struct sw_radix_args {
    sw_items from;
    sw_keyed to;
    sw_payload payload;
    uint32_t payload_bytes; /* 4 or 8 */
    uint32_t *counts;       /* a row of digits for each block, and one of totals */
    uint32_t blocks;        /* at most SW_RADIX_MOST_BLOCKS */
    uint32_t span;
    uint32_t shift;
    uint32_t digit_mask;
} sw_radix_args;

enum {
    SW_RADIX_MOST_BLOCKS = 1024
};

/* Whether each item is one word that a payload can carry. */
bool sw_has_payloads(const sw_items *items);
uint64_t sw_radix_counts_bytes(const sw_limits *limits, uint64_t items);
/* Takes args->from, to, payload, payload_bytes, counts, shift and digit_mask, and plans the rest.
 */
sw_status sw_radix_pass(const sw_call *call, sw_radix_args *args);
/* What a pass leaves, as the items of the next kernel. */
sw_items sw_items_after(const sw_radix_args *args);

/* The scratch that grouping the items would like; 0 if it cannot pay. */
uint64_t sw_grouping_scratch(const sw_limits *limits, const sw_indexing *work);
/* Groups them if the scratch allows it and they are scattered. */
sw_status sw_move_distinct(const sw_call *call, const sw_indexing *work);

sw_gpu_error sw_launch_count_digits(const sw_launch *launch, const sw_radix_args *args);
sw_gpu_error sw_launch_scan_digits(const sw_launch *launch, const sw_radix_args *args);
sw_gpu_error sw_launch_place_items(const sw_launch *launch, const sw_radix_args *args);
/* Undoes that: each item's value becomes the payload at its place, or zero if its index is bad. */
sw_gpu_error sw_launch_fetch_items(const sw_launch *launch, const sw_radix_args *args);

/* ---- Sorted items --------------------------------------------------------------------------- */

/* Where one range of the sorted items ends and the next begins. Only a run that is longer than a
 * range is cut. Its pieces then meet in the sums that belong to its first cut. */
typedef struct sw_cut {
    uint32_t position;
    uint32_t first_cut; /* 0 if no run is cut here */
} sw_cut;

/* A wave reduces one range, for 2^lane_bits of the row's words. */
typedef struct sw_sorted_args {
    sw_items items; /* a word is an element, or a vector of floats */
    sw_combiner combiner;
    sw_keyed sorted;
    bool payloads_are_values;
    uint32_t range; /* items, before the cuts move to where runs end */
    uint32_t ranges;
    sw_cut *cuts; /* one for each range's start */
    uint32_t lane_bits;
    uint64_t first_word; /* the words of the row that this launch takes */
    uint32_t words;
    int64_t *sums; /* for each element of those, at every second cut. Under 2^31 words in all */
    uint32_t sum_count;
} sw_sorted_args;

enum {
    SW_SORTED_MOST_STEPS = 256 /* items that one lane takes of a range, before the cuts move */
};

/* The scratch that sorting would like; 0 if it cannot pay. */
uint64_t sw_sorting_scratch(const sw_limits *limits, const sw_indexing *work);
bool sw_can_sort(const sw_call *call, const sw_indexing *work);
sw_status sw_scatter_sorted(const sw_call *call, const sw_indexing *work);

sw_gpu_error sw_launch_find_cuts(const sw_launch *launch, const sw_sorted_args *args);
sw_gpu_error sw_launch_clear_cut_runs(const sw_launch *launch, const sw_sorted_args *args);
sw_gpu_error sw_launch_reduce_runs(const sw_launch *launch, const sw_sorted_args *args);
sw_gpu_error sw_launch_finish_cut_runs(const sw_launch *launch, const sw_sorted_args *args);

/* ---- Tables --------------------------------------------------------------------------------- */

/* A sum for each of `columns` elements of each of `rows` rows. A row is a slot, from `first_slot`
 * on; or, with winners, an item of their piece, which stands for its slot if it is the winner. */
typedef struct sw_table_args {
    sw_items items; /* a word is an element */
    sw_combiner combiner;
    sw_winners winners;
    sw_cache cache;
    int64_t *sums; /* under 2^31 words */
    uint64_t first_slot;
    uint64_t first_column;
    uint32_t rows;
    uint32_t columns;
    bool only_carries; /* the last kernel makes room in the limbs, for more items */
} sw_table_args;

sw_scratch sw_table_scratch(const sw_indexing *work);
/* Whether the table is so small that it beats sorting any number of items. */
bool sw_table_is_fastest(const sw_limits *limits, const sw_indexing *work);
sw_status sw_scatter_by_table(const sw_call *call, const sw_indexing *work);

sw_gpu_error sw_launch_claim_slots(const sw_launch *launch, const sw_table_args *args);
sw_gpu_error sw_launch_add_to_table(const sw_launch *launch, const sw_table_args *args);
sw_gpu_error sw_launch_finish_table(const sw_launch *launch, const sw_table_args *args);

#ifdef __cplusplus
}
#endif

#endif
