/* Each slot's winner is found by an atomic maximum, whose order does not matter. */
#include "kernels/block/grid_loops.cuh"
#include "kernels/scatter/winners.cuh"

namespace {

template <bool Batches>
SW_DEVICE void claim(const sw_table_args &args, uint64_t item, uint64_t slot) {
    const sw_winners &winners = args.winners;
    const uint32_t mine = static_cast<uint32_t>(item - winners.first_item) + 1;
    for (uint32_t probe = winners.is_hashed ? sw_first_probe(winners, slot)
                                            : static_cast<uint32_t>(slot);
         ; probe = sw_next_probe(winners, probe)) {
        uint32_t *entry = &winners.entries[probe];
        /* A stale value is harmless: an entry never changes its slot, and only grows. */
        uint32_t holder = *static_cast<volatile uint32_t *>(entry);
        if (holder == 0) {
            holder = atomicCAS(entry, 0U, mine);
        }
        if (holder == 0) {
            return;
        }
        if (!winners.is_hashed || sw_slot_of_entry<Batches>(args, holder) == slot) {
            if (holder < mine) {
                atomicMax(entry, mine);
            }
            return;
        }
    }
}

/* The last tiles go first, so that most other items see that they have lost without an atomic. */
template <bool Batches>
SW_KERNEL(SW_STRIDED_THREADS) claim_slots(const sw_table_args argument) {
    const sw_table_args &given = SW_ARGUMENT(argument);
    const uint32_t tile = SW_STRIDED_THREADS * given.claims_for_thread;
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    const uint64_t tiles = sw_divide_up(given.items.end - given.items.begin, tile);
    sw_fault_tally faults;
    sw_each_tile(0, tiles, 1, [&](uint64_t from_end) {
        const sw_items &items = sw_in_place(given).items;
        const uint64_t first = items.begin + (tiles - 1 - from_end) * tile + threadIdx.x;
        sw_slots<uint64_t, SW_CHECK_ITEMS, Batches> slots(items, first, SW_STRIDED_THREADS,
                                                          sw_min(first + tile, items.end));
        slots.note_faults(first, SW_STRIDED_THREADS, faults);
        SW_NO_UNROLL
        for (uint32_t i = 0; i < slots.count; i++) {
            if (const uint64_t slot = sw_shift_out(slots.of); slot != slots.none) {
                claim<Batches>(sw_in_place(given), first + i * SW_STRIDED_THREADS, slot);
            }
        }
    });
    sw_report_indices(sw_in_place(given).items, faults);
}

} // namespace

SW_LAUNCHER sw_launch_claim_slots(const sw_launch *launch, const sw_table_args *args) {
    return sw_start(sw_has_batches(&args->items) ? claim_slots<true> : claim_slots<false>, launch,
                    args);
}
