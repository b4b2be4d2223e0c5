/* This plans gathers, and scatters of distinct items.
 *
 * A scattered access costs a whole burst of memory, and a scattered write has to read it first.
 * Once the items are grouped by the leading digit of their slots, each group's part of the table
 * stays in the L2 cache while they use it. */
#include "kernels/scatter/scatter_group.h"

#include "kernels/scatter/scatter_findings.h"
#include "kernels/scatter/scatter_move.h"
#include "kernels/scatter/scatter_radix.h"
#include "vendor.h"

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

static uint32_t group_bits(const sw_indexing *work) {
    return (uint32_t)sw_max(sw_ceil_log2(work->items.slots), SW_RADIX_BITS) - SW_RADIX_BITS;
}

static uint64_t group_bytes(const sw_indexing *work) {
    return (uint64_t)work->items.slot_stride << group_bits(work);
}

/* Each piece visits the whole table, so it must have enough items to make use of that. A reversed
 * table counts as too large. */
static bool is_worth_grouping(const sw_indexing *work, uint64_t piece) {
    const uint64_t table_bytes = work->items.slots * (uint64_t)work->items.slot_stride;
    const bool has_payloads =
        sw_has_payloads(&work->items) && (sw_replaces(work) || work->row_of_elements.count == 1);
    return work->locality != SW_LOCALITY_LOCAL && has_payloads && sw_fits_keys(&work->items) &&
           table_bytes >= SW_GROUP_FEWEST_BYTES && group_bytes(work) <= SW_GROUP_MOST_BYTES &&
           piece >= table_bytes / SW_GROUP_MOST_BYTES_PER_ITEM;
}

uint64_t sw_grouping_scratch(const sw_limits *limits, const sw_indexing *work) {
    const uint64_t piece = sw_min(work->items.end, SW_GROUP_MOST_ITEMS);
    return is_worth_grouping(work, piece)
               ? sw_radix_scratch(limits, piece) + piece * item_bytes(work)
               : 0;
}

static sw_keyed_move move_of(const sw_indexing *work) {
    if (work->gathers) {
        return SW_KEYED_LOOK_UP;
    }
    return sw_replaces(work) ? SW_KEYED_REPLACE : SW_KEYED_COMBINE;
}

static sw_status move_grouped(const sw_call *call, const sw_indexing *work, sw_gate gate,
                              uint64_t piece) {
    char *payloads = (char *)call->scratch + sw_radix_scratch(sw_limits_of(call->device), piece);
    char *keys = payloads + (reuses_keys(work) ? 0 : piece * payload_bytes_of(work));
    sw_radix_args pass = {.from = work->items,
                          .to = {(uint32_t *)keys, payloads},
                          .payload = work->gathers ? SW_PAYLOAD_NONE : SW_PAYLOAD_VALUE,
                          .payload_bytes = payload_bytes_of(work),
                          .drawn = call->scratch,
                          .shift = group_bits(work),
                          .digit_mask = (1U << SW_RADIX_BITS) - 1};
    pass.from.gate = gate;
    const bool prefetches = !work->gathers && group_bytes(work) <= SW_GROUP_MOST_BYTES / 2;
    for (; pass.from.begin < work->items.end; pass.from.begin = pass.from.end) {
        pass.from.end = sw_min(pass.from.begin + piece, work->items.end);
        SW_GPU_PASS(sw_radix_pass(call, &pass));
        const sw_keyed_args move = {pass.from,
                                    work->combiner,
                                    pass.to,
                                    move_of(work),
                                    pass.drawn + SW_DRAWN_TO_MOVE,
                                    prefetches ? pass.ends : NULL,
                                    pass.shift};
        SW_GPU_PASS(sw_move_keyed(call, &move));
        if (work->gathers) {
            SW_GPU_PASS(sw_undo_radix_pass(call, &pass));
        }
    }
    return SW_OK;
}

sw_status sw_move_distinct(const sw_call *call, const sw_indexing *work) {
    sw_move_args direct = {
        .items = work->items, .combiner = work->combiner, .gathers = work->gathers};
    const sw_gate gate = work->items.gate;
    const uint64_t most = sw_min(work->items.end, SW_GROUP_MOST_ITEMS);
    const uint64_t fixed = sw_radix_scratch(sw_limits_of(call->device), most);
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
