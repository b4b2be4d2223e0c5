/* These are radix passes over the items, and the kernel that moves what a pass has left. */
#pragma once

#include "kernels/scatter/indexing_plan.h"

/* These items lie in scratch. A key is a slot, so there are fewer than 2^32 of those; bad indices
 * leave keys of SW_NO_KEY and payloads of 0, after all the others. There are at most 2^30 items. */
typedef struct sw_keyed {
    uint32_t *keys;
    char *payloads;
} sw_keyed;

#define SW_NO_KEY UINT32_MAX

/* A table that is broadcast along the axis has more places than slots. */
static inline bool sw_fits_keys(const sw_items *items) {
    return sw_max(items->slots, items->places) <= SW_NO_KEY;
}

typedef enum sw_payload {
    SW_PAYLOAD_NONE,
    SW_PAYLOAD_VALUE, /* It is the item's one word, of up to 8 bytes. The items have one axis. */
    SW_PAYLOAD_ITEM   /* It is the item's number within the piece. */
} sw_payload;

/* These count the tiles that blocks have drawn, in a pass and in the kernels after it. */
enum {
    SW_DRAWN_TO_PLACE,
    SW_DRAWN_TO_MOVE,
    SW_DRAWN_TO_FETCH,
    SW_DRAWN_WORDS = 32
};

/* A pass is a stable sort by one digit of the keys. A first kernel counts the digits of each tile,
 * in strips of tiles. From those counts follows where each tile's items of each digit go. */
typedef struct sw_radix_args {
    sw_items from;
    sw_keyed to;
    sw_payload payload;
    uint32_t payload_bytes; /* It is 4 or 8. */
    uint32_t shift;
    uint32_t digit_mask;
    uint32_t *drawn; /* It is the start of the pass's scratch. */
    /* The pass plans the rest. */
    uint32_t *ends;         /* Each digit's items end here. */
    uint32_t *before_strip; /* It has a row of digits for each strip, and then one of totals. */
    uint32_t *before_tile;  /* It has one for each tile, counting from its strip's start. */
    uint32_t tiles;
    uint32_t strip; /* A strip has so many tiles. */
    uint32_t strips;
    bool sorts_halves; /* A whole tile would not fit, so its halves take turns. */
} sw_radix_args;

enum {
    SW_RADIX_MOST_STRIPS = 1024
};

typedef enum sw_keyed_move {
    SW_KEYED_LOOK_UP, /* The table's word becomes the payload. */
    SW_KEYED_REPLACE,
    SW_KEYED_REPLACE_LAST, /* The keys are sorted, and only the last of equal ones moves. */
    SW_KEYED_COMBINE
} sw_keyed_move;

/* This describes a move between the table and what a pass has left. */
typedef struct sw_keyed_args {
    sw_items items;
    sw_combiner combiner;
    sw_keyed keyed;
    sw_keyed_move move;
    uint32_t *drawn;
    /* If set, the keys are grouped by their bits from `group_bits` up, and each group ends here. */
    const uint32_t *group_ends;
    uint32_t group_bits;
} sw_keyed_args;

/* This tells whether each item is one word that a payload can carry. */
bool sw_has_payloads(const sw_items *items);
uint64_t sw_radix_scratch(const sw_limits *limits, uint64_t items);
sw_status sw_radix_pass(const sw_call *call, sw_radix_args *args);
/* Each item's value becomes the payload at its place, or zero if its index is bad. */
sw_status sw_undo_radix_pass(const sw_call *call, const sw_radix_args *args);
sw_status sw_move_keyed(const sw_call *call, const sw_keyed_args *args);

SW_LAUNCHER sw_launch_count_digits(const sw_launch *launch, const sw_radix_args *args);
SW_LAUNCHER sw_launch_scan_digits(const sw_launch *launch, const sw_radix_args *args);
SW_LAUNCHER sw_launch_place_items(const sw_launch *launch, const sw_radix_args *args);
SW_LAUNCHER sw_launch_fetch_items(const sw_launch *launch, const sw_radix_args *args);
SW_LAUNCHER sw_launch_move_keyed(const sw_launch *launch, const sw_keyed_args *args);
