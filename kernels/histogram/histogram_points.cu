/* This histogram takes any problem without weights. A thread finds the slots of its points and
 * counts them in the block's privatized entries, or else in the outputs. Counts are integers, so
 * their order does not matter, and a turn is too short to wrap a 32-bit entry.
 *
 * The kernels that check explicit edges are here too. */
#include "kernels/block/fault_tally.cuh"
#include "kernels/block/privatized.cuh"
#include "kernels/histogram/points.cuh"

namespace {

SW_KERNEL(SW_STRIDED_THREADS) check_edges(const sw_check_edges_args args) {
    sw_fault_tally bad;
    sw_each_position(0, args.count, [&](uint64_t i) {
        if (sw_is_bad_edge(&args.edges, i)) {
            bad.note(i);
        }
    });
    if (bad.count != 0) {
        atomicOr(args.bad_edges, 1U);
    }
    bad.report(args.faults, SW_FAULT_EDGE);
}

SW_KERNEL(SW_STRIDED_THREADS) clear_tallies(const sw_tallies given) {
    const sw_tallies &tallies = SW_ARGUMENT(given);
    const uint64_t slots = sw_all_slots(&tallies);
    sw_each_position(0, sw_has_bad_edges(tallies) ? 0 : slots, [&](uint64_t number) {
        const sw_row_and_slot place = sw_split_slot(tallies, number);
        if (char *tally = sw_tally_at(tallies, place.row, place.slot)) {
            sw_store_bits(tally, sizeof(uint64_t), 0);
        }
    });
}

template <class Placed>
SW_KERNEL(SW_POINTS_THREADS) count_points(const sw_points_args given) {
    const sw_points_args &args = SW_ARGUMENT(given);
    if (sw_has_bad_edges(args.tallies)) {
        return;
    }
    const sw_private_entries privatized(args.privatized, sizeof(uint32_t));
    auto *counters = privatized.words<uint32_t>();
    const auto add = [&](uint64_t first, uint32_t count) {
        Placed placed(sw_in_place(args), first, count);
        placed.place(sw_in_place(args));
        const sw_tallies &tallies = sw_in_place(args).tallies;
        if (!args.privatized.has_keys && count == Placed::batch) {
            SW_UNROLL
            for (uint32_t i = 0; i < Placed::batch; i++) {
                const auto [row, slot] = placed.next();
                atomicAdd(&counters[privatized.entry_of(row * sw_slots_of(&tallies) + slot)], 1U);
            }
            return;
        }
        SW_NO_UNROLL
        for (; count > 0; count--) {
            const auto [row, slot] = placed.next();
            const uint32_t entry = privatized.claim(row * sw_slots_of(&tallies) + slot);
            if (entry != sw_private_entries::none) {
                atomicAdd(&counters[entry], 1U);
            } else {
                sw_add_to_tally(tallies, row, slot, 1);
            }
        }
    };
    privatized.run<Placed::batch>(
        args.points.begin, args.points.end, add, [&](uint32_t entry, uint64_t number) {
            if (counters[entry] != 0) {
                const sw_tallies &tallies = sw_in_place(args).tallies;
                const sw_row_and_slot place = sw_split_slot(tallies, number);
                sw_add_to_tally(tallies, place.row, place.slot, counters[entry]);
                counters[entry] = 0;
            }
        });
}

} // namespace

SW_PLAIN_LAUNCHER(sw_launch_check_edges, check_edges, sw_check_edges_args)
SW_PLAIN_LAUNCHER(sw_launch_clear_tallies, clear_tallies, sw_tallies)

SW_LAUNCHER sw_launch_count_points(const sw_launch *launch, const sw_points_args *args) {
    return sw_start(
        args->points.is_line
            ? count_points<sw_placed_on_line<SW_POINTS_THREADS, SW_POINTS_LINE_BATCH, true>>
            : count_points<sw_placed<SW_POINTS_THREADS>>,
        launch, args);
}
