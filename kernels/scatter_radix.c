/* Planning for radix passes, and for distinct items that one pass groups.
 *
 * A scattered access costs a whole burst of memory, and a scattered write has to read it first.
 * Once the items are grouped by the leading digit of their slots, each group's part of the table
 * stays in the L2 cache while they use it. */
#include "scatter.h"

#include "vendor.h"

enum {
    DIGITS = 1 << SW_RADIX_BITS,
    TILE = SW_RADIX_THREADS * SW_RADIX_ITEMS,
    /* A tile's keys and payloads, each digit's offset, and its counters, for waves of at least 32.
     */
    SHARED_BYTES = 2 * TILE * sizeof(uint32_t) + DIGITS * sizeof(uint32_t) + SW_SCAN_BYTES +
                   SW_RADIX_THREADS / 32 * DIGITS * sizeof(uint16_t)
};

_Static_assert(TILE <= UINT16_MAX, "a position in a tile is 16 bits wide");
_Static_assert(DIGITS <= (int)SW_RADIX_THREADS, "each digit has a thread");

static uint64_t most_blocks(const sw_limits *limits, uint64_t items) {
    return sw_min(sw_min(limits->units * SW_RADIX_BLOCKS_PER_UNIT, SW_RADIX_MOST_BLOCKS),
                  sw_divide_up(items, TILE));
}

bool sw_has_payloads(const sw_items *items) {
    return items->layout.ndim == 1 && items->row.count == 1 &&
           items->word_bytes <= sizeof(uint64_t);
}

uint64_t sw_radix_counts_bytes(const sw_limits *limits, uint64_t items) {
    return (most_blocks(limits, items) + 1) * DIGITS * sizeof(uint32_t);
}

static sw_launch launch_of(const sw_call *call, const sw_radix_args *args, uint32_t shared_bytes) {
    return (sw_launch){call->stream, args->blocks, SW_RADIX_THREADS, shared_bytes};
}

sw_status sw_radix_pass(const sw_call *call, sw_radix_args *args) {
    const uint64_t items = args->from.end - args->from.begin;
    const uint64_t blocks = most_blocks(sw_limits_of(call->device), items);
    args->span = (uint32_t)sw_divide_up(sw_divide_up(items, TILE), blocks) * TILE;
    args->blocks = (uint32_t)sw_divide_up(items, args->span);
    const sw_launch count = launch_of(call, args, DIGITS * sizeof(uint32_t));
    const sw_launch place = launch_of(call, args, SHARED_BYTES);
    /* Whole waves, of any size. */
    const sw_launch scan = {call->stream, DIGITS, (uint32_t)sw_divide_up(args->blocks, 64) * 64,
                            SW_SCAN_BYTES};
    SW_GPU_TRY(sw_launch_count_digits(&count, args), "the digit counting kernel", call->why);
    SW_GPU_TRY(sw_launch_scan_digits(&scan, args), "the digit scanning kernel", call->why);
    return sw_gpu_check(sw_launch_place_items(&place, args), "the radix kernel", call->why);
}

sw_items sw_items_after(const sw_radix_args *args) {
    sw_items items = args->from;
    items.end -= items.begin;
    items.begin = 0;
    items.index = (const char *)args->to.keys;
    items.index_width = sizeof(uint32_t);
    items.index_sign_bit = items.base = 0;
    items.values = args->to.payloads; /* a narrower word is a payload's first bytes */
    items.layout = (sw_layout){.count = (int64_t)items.end,
                               .ndim = 1,
                               .shape = {(int64_t)items.end},
                               .strides = {{sizeof(uint32_t)}, {args->payload_bytes}}};
    items.faults.record = NULL;
    return items;
}

/* ---- Grouping ------------------------------------------------------------------------------- */

static uint32_t payload_bytes_of(const sw_indexing *work) {
    return (uint32_t)sw_max(work->items.word_bytes, sizeof(uint32_t));
}

/* A gather's narrow values take the place of their keys. */
static bool reuses_keys(const sw_indexing *work) {
    return work->gathers && payload_bytes_of(work) == sizeof(uint32_t);
}

static uint64_t item_bytes(const sw_indexing *work) {
    return sizeof(uint32_t) + (reuses_keys(work) ? 0 : payload_bytes_of(work));
}

/* Each piece visits the whole table, so it must have enough items to make use of that. */
static bool is_worth_grouping(const sw_indexing *work, uint64_t piece) {
    const uint64_t table_bytes = work->items.slots * (uint64_t)work->items.slot_stride;
    return work->locality != SW_LOCALITY_LOCAL && sw_has_payloads(&work->items) &&
           work->items.slots <= UINT32_MAX && table_bytes >= SW_GROUP_FEWEST_BYTES &&
           piece >= table_bytes / SW_GROUP_MOST_BYTES_PER_ITEM;
}

uint64_t sw_grouping_scratch(const sw_limits *limits, const sw_indexing *work) {
    const uint64_t piece = sw_min(work->items.end, SW_GROUP_MOST_ITEMS);
    return is_worth_grouping(work, piece)
               ? sw_radix_counts_bytes(limits, piece) + piece * item_bytes(work)
               : 0;
}

static sw_status move_grouped(const sw_call *call, const sw_indexing *work, sw_gate gate,
                              uint64_t piece) {
    char *payloads =
        (char *)call->scratch + sw_radix_counts_bytes(sw_limits_of(call->device), piece);
    char *keys = payloads + (reuses_keys(work) ? 0 : piece * payload_bytes_of(work));
    const uint32_t key_bits = sw_ceil_log2(work->items.slots);
    sw_radix_args pass = {.from = work->items,
                          .to = {(uint32_t *)keys, payloads},
                          .payload = work->gathers ? SW_PAYLOAD_NONE : SW_PAYLOAD_VALUE,
                          .payload_bytes = payload_bytes_of(work),
                          .counts = call->scratch,
                          .shift = key_bits > SW_RADIX_BITS ? key_bits - SW_RADIX_BITS : 0,
                          .digit_mask = DIGITS - 1};
    pass.from.gate = gate;
    for (; pass.from.begin < work->items.end; pass.from.begin = pass.from.end) {
        pass.from.end = sw_min(pass.from.begin + piece, work->items.end);
        SW_GPU_PASS(sw_radix_pass(call, &pass));
        SW_GPU_PASS(sw_move_items(call, (sw_move_args){.items = sw_items_after(&pass),
                                                       .combiner = work->combiner,
                                                       .gathers = work->gathers}));
        if (work->gathers) {
            const sw_launch launch = launch_of(call, &pass, SHARED_BYTES);
            SW_GPU_TRY(sw_launch_fetch_items(&launch, &pass), "the radix kernel", call->why);
        }
    }
    return SW_OK;
}

sw_status sw_move_distinct(const sw_call *call, const sw_indexing *work) {
    sw_move_args direct = {
        .items = work->items, .combiner = work->combiner, .gathers = work->gathers};
    const sw_gate gate = work->items.gate;
    const uint64_t most = sw_min(work->items.end, SW_GROUP_MOST_ITEMS);
    const uint64_t fixed = sw_radix_counts_bytes(sw_limits_of(call->device), most);
    const uint64_t room = (sw_max(call->scratch_bytes, fixed) - fixed) / item_bytes(work);
    const uint64_t piece = sw_min(room, most);
    if (!is_worth_grouping(work, piece)) {
        return sw_move_items(call, direct);
    }
    if (work->locality == SW_LOCALITY_RANDOM) {
        return move_grouped(call, work, gate, piece);
    }
    SW_GPU_PASS(sw_look_if_scattered(call, &work->items));
    direct.items.gate = sw_gate_if(gate, SW_FOUND_SCATTERED, false);
    SW_GPU_PASS(sw_move_items(call, direct));
    return move_grouped(call, work, sw_gate_if(gate, SW_FOUND_SCATTERED, true), piece);
}
