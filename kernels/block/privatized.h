/* Privatization gives a block its own copies, in shared memory, of counters or sums in global
 * memory. A slot is one of those, and a point is something to add to a slot. */
#pragma once

#include "kernels/runtime/gpu.h"

/* Either each slot has 2^replica_bits entries, or each entry has a key, and goes to the first slot
 * that claims it in a turn. The busiest slots get there first, so few points meet on one address in
 * global memory. */
typedef struct sw_privatization {
    uint32_t entries;
    uint32_t replica_bits;
    uint32_t turn; /* A block flushes after so many points, at most SW_MOST_PER_BLOCK. */
    bool has_keys;
} sw_privatization;

/* This plans for `count` points, at least 1, that go to `slots` slots with entries of this size. */
sw_launch sw_plan_privatization(const sw_call *call, sw_privatization *privatized, uint64_t count,
                                uint64_t slots, uint64_t entry_bytes);
