/* Each slot collects its items in scratch, by atomics whose order does not matter: a maximum, or an
 * addition of integers. sw_table_args and sw_winners have the bounds. */
#include "kernels/exact/planes.cuh"
#include "kernels/scatter/combine.cuh"
#include "kernels/scatter/items.cuh"
#include "kernels/scatter/scatter_table.h"

namespace {

/* ---- Winners -------------------------------------------------------------------------------- */

/* Neighbouring slots stay neighbours, so that local indices share cache lines here too. */
SW_DEVICE uint32_t first_probe(const sw_winners &winners, uint64_t slot) {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const uint64_t mixed = (slot / 32) * golden_ratio;
    const uint64_t spread = (mixed ^ mixed >> 32) * golden_ratio >> 32;
    return static_cast<uint32_t>(spread + slot) & (winners.count - 1);
}

/* The step is odd, so that it reaches every entry, and it leaves the neighbours behind. */
SW_DEVICE uint32_t next_probe(const sw_winners &winners, uint32_t probe) {
    return (probe + 33) & (winners.count - 1);
}

SW_DEVICE uint64_t slot_of_entry(const sw_table_args &args, uint32_t entry) {
    return sw_slot_of_item(args.items, args.winners.first_item + entry - 1);
}

SW_DEVICE void claim(const sw_table_args &args, uint64_t item, uint64_t slot) {
    const sw_winners &winners = args.winners;
    const uint32_t mine = static_cast<uint32_t>(item - winners.first_item) + 1;
    for (uint32_t probe = winners.is_hashed ? first_probe(winners, slot)
                                            : static_cast<uint32_t>(slot);
         ; probe = next_probe(winners, probe)) {
        uint32_t *entry = &winners.entries[probe];
        /* A stale value is harmless: an entry never changes its slot, and only grows. */
        uint32_t holder = *static_cast<volatile uint32_t *>(entry);
        if (holder == 0) {
            holder = atomicCAS(entry, 0U, mine);
        }
        if (holder == 0) {
            return;
        }
        if (!winners.is_hashed || slot_of_entry(args, holder) == slot) {
            if (holder < mine) {
                atomicMax(entry, mine);
            }
            return;
        }
    }
}

/* This searches hashed winners, and gives 0 if the piece does not name the slot. */
SW_DEVICE uint32_t winner_of(const sw_table_args &args, uint64_t slot) {
    for (uint32_t probe = first_probe(args.winners, slot);;
         probe = next_probe(args.winners, probe)) {
        const uint32_t holder = args.winners.entries[probe];
        if (holder == 0 || slot_of_entry(args, holder) == slot) {
            return holder;
        }
    }
}

/* The last tiles go first, so that most other items see that they have lost without an atomic. */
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
        sw_slots<uint64_t, SW_CHECK_ITEMS> slots(items, first, SW_STRIDED_THREADS,
                                                 sw_min(first + tile, items.end));
        slots.note_faults(first, SW_STRIDED_THREADS, faults);
        SW_NO_UNROLL
        for (uint32_t i = 0; i < slots.count; i++) {
            if (const uint64_t slot = slots.shift(0); slot != slots.none) {
                claim(sw_in_place(given), first + i * SW_STRIDED_THREADS, slot);
            }
        }
    });
    sw_report_indices(sw_in_place(given).items, faults);
}

/* ---- Sums ----------------------------------------------------------------------------------- */

/* This flags a sum whose slot an earlier piece has finished. */
constexpr uint32_t named_earlier = 2 * SW_SAW_NEGATIVE_INFINITY;

/* A point is one column of an item. */
struct point {
    uint64_t item;
    uint32_t column;

    SW_DEVICE point(const sw_table_args &args, uint64_t position)
        : item(position), column(static_cast<uint32_t>(sw_take_remainder(&item, &args.columns))) {
        item += args.items.begin;
    }
};

template <bool AddsFloats>
SW_DEVICE void add_to_sum(const sw_table_args &args, const sw_plane_writer &writer, uint32_t sum,
                          uint64_t bits, bool is_earlier) {
    const sw_combiner &combiner = args.combiner;
    if constexpr (AddsFloats) {
        writer.add(args.planes, sum,
                   is_earlier ? sw_term{0, 0, named_earlier}
                              : sw_term_of(&args.planes.terms, bits));
    } else if (combiner.op == SW_COMBINE_ADD) {
        writer.add_to_word(args.planes, sum, bits);
    } else {
        writer.raise_word(args.planes, sum, sw_word_of(combiner, bits), combiner.type.width <= 4);
    }
}

/* The rest of the batch repeats the last of the `count` points. */
SW_DEVICE void load_points(const sw_table_args &args, uint64_t first, uint32_t count,
                           sw_batch &slots, sw_batch &values) {
    const sw_items &items = args.items;
    SW_UNROLL
    for (uint32_t i = 0; i < SW_POINTS_BATCH; i++) {
        const point at(args, first + sw_lesser(i, count - 1) * SW_POINTS_THREADS);
        const sw_offsets of_item = sw_offsets_at(&items.layout, at.item);
        const int64_t in_row = sw_offsets_at(&items.row, args.first_column + at.column).second;
        slots.of[i] = sw_load_bits(items.index + of_item.first, items.index_width);
        values.of[i] = sw_load_bits(items.values + of_item.second + in_row, items.word_bytes);
    }
}

template <bool AddsFloats>
SW_DEVICE void add_points(const sw_table_args &given, const sw_plane_writer &writer, uint64_t first,
                          uint32_t count, sw_fault_tally &faults) {
    sw_batch indices;
    sw_batch values;
    load_points(sw_in_place(given), first, count, indices, values);
    SW_NO_UNROLL
    for (; count > 0; count--, first += SW_POINTS_THREADS) {
        const sw_table_args &args = sw_in_place(given);
        const point at(args, first);
        const uint64_t slot = sw_slot_named_by(args.items, indices.shift());
        const uint64_t bits = values.shift();
        if (slot >= args.items.slots) {
            if (at.column == 0) {
                faults.note(at.item);
            }
            continue;
        }
        const uint64_t row =
            args.winners.entries ? uint64_t{winner_of(args, slot)} - 1 : slot - args.first_slot;
        if (row < args.rows) {
            add_to_sum<AddsFloats>(args, writer,
                                   static_cast<uint32_t>(row * args.columns.value) + at.column,
                                   bits, at.item < args.winners.first_item);
        }
    }
}

template <bool AddsFloats>
SW_KERNEL(SW_POINTS_THREADS) add_to_table(const sw_table_args argument) {
    const sw_table_args &given = SW_ARGUMENT(argument);
    const sw_plane_writer writer(given.planes, given.privatized);
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    sw_fault_tally faults;
    writer.run(given.planes, !AddsFloats && given.combiner.op != SW_COMBINE_ADD, 0,
               (given.items.end - given.items.begin) * given.columns.value,
               [&](uint64_t first, uint32_t count) {
                   add_points<AddsFloats>(given, writer, first, count, faults);
               });
    sw_report_indices(given.items, faults);
}

template <bool AddsFloats>
SW_DEVICE uint64_t combined(const sw_table_args &args, const sw_plane_reader &sum, uint64_t old) {
    const sw_combiner &combiner = args.combiner;
    if constexpr (AddsFloats) {
        sw_recipe recipe = combiner.recipe;
        recipe.rounds = SW_ROUNDS_SUM; /* A constant leaves no code for the others. */
        return sw_float_result(sum.total_with(args.planes, sw_term_of(&args.planes.terms, old)),
                               &recipe);
    } else {
        const auto word = static_cast<uint64_t>(*sum.word(args.planes, 0));
        return sw_bits_of_word(combiner, sw_merge_words(combiner, sw_word_of(combiner, old), word));
    }
}

template <bool AddsFloats>
SW_KERNEL(SW_STRIDED_THREADS) finish_table(const sw_table_args argument) {
    const sw_table_args &given = SW_ARGUMENT(argument);
    const sw_planes_in_use used(given.planes);
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    sw_each_position(0, given.planes.sums, [&](uint64_t row) {
        const sw_table_args &args = sw_in_place(given);
        const sw_plane_reader sum(args.planes, used, static_cast<uint32_t>(row));
        if (sum.is_empty || (sum.flags & named_earlier)) {
            return;
        }
        const uint64_t column = args.first_column + sw_take_remainder(&row, &args.columns);
        const uint64_t slot = args.winners.entries
                                  ? slot_of_entry(args, static_cast<uint32_t>(row) + 1)
                                  : args.first_slot + row;
        /* Only a host that changes the indices meanwhile can fail this. */
        if (slot < args.items.slots) {
            char *element =
                sw_table_row(args.items, slot) + sw_offsets_at(&args.items.row, column).first;
            const uint32_t width = args.items.word_bytes;
            sw_store_bits(
                element, width,
                combined<AddsFloats>(sw_in_place(given), sum, sw_load_bits(element, width)));
        }
    });
}

} // namespace

SW_PLAIN_LAUNCHER(sw_launch_claim_slots, claim_slots, sw_table_args)

SW_LAUNCHER sw_launch_add_to_table(const sw_launch *launch, const sw_table_args *args) {
    return sw_start_early(args->combiner.adds_floats ? add_to_table<true> : add_to_table<false>,
                          launch, args);
}

SW_LAUNCHER sw_launch_finish_table(const sw_launch *launch, const sw_table_args *args) {
    return sw_start_early(args->combiner.adds_floats ? finish_table<true> : finish_table<false>,
                          launch, args);
}
