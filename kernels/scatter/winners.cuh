/* These find a slot's entry among the winners. sw_winners has the bounds. */
#pragma once

#include "kernels/scatter/items.cuh"
#include "kernels/scatter/scatter_table.h"

/* Neighbouring slots stay neighbours, so that local indices share cache lines here too. */
SW_DEVICE uint32_t sw_first_probe(const sw_winners &winners, uint64_t slot) {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const uint64_t mixed = (slot / 32) * golden_ratio;
    const uint64_t spread = (mixed ^ mixed >> 32) * golden_ratio >> 32;
    return static_cast<uint32_t>(spread + slot) & (winners.count - 1);
}

/* The step is odd, so that it reaches every entry, and it leaves the neighbours behind. */
SW_DEVICE uint32_t sw_next_probe(const sw_winners &winners, uint32_t probe) {
    return (probe + 33) & (winners.count - 1);
}

template <bool Batches>
SW_DEVICE uint64_t sw_slot_of_entry(const sw_table_args &args, uint32_t entry) {
    return sw_slot_of_item<Batches>(args.items, args.winners.first_item + entry - 1);
}

/* This searches hashed winners, and gives 0 if the piece does not name the slot. */
template <bool Batches>
SW_DEVICE uint32_t sw_winner_of(const sw_table_args &args, uint64_t slot) {
    for (uint32_t probe = sw_first_probe(args.winners, slot);;
         probe = sw_next_probe(args.winners, probe)) {
        const uint32_t holder = args.winners.entries[probe];
        if (holder == 0 || sw_slot_of_entry<Batches>(sw_in_place(args), holder) == slot) {
            return holder;
        }
    }
}
