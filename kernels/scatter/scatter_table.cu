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

/* Anything but a float that is added is one word to its sum. */
template <class Kind>
constexpr bool adds_floats = !std::is_same_v<Kind, sw_integer_kind>;

template <class Kind>
SW_DEVICE void add_to_sum(const sw_table_args &args, const sw_plane_writer &writer, uint32_t sum,
                          typename Kind::bits_t bits) {
    const sw_combiner &combiner = args.combiner;
    if constexpr (adds_floats<Kind>) {
        writer.add<Kind>(args.planes, sum, Kind::term_of(combiner.type, bits));
    } else if (combiner.op == SW_COMBINE_ADD) {
        writer.add_to_word(args.planes, sum, bits);
    } else {
        writer.raise_word(args.planes, sum, sw_word_of(combiner, bits), combiner.type.width <= 4);
    }
}

SW_DEVICE uint32_t sum_of(const sw_table_args &args, uint64_t row, uint32_t column) {
    return static_cast<uint32_t>(row) * static_cast<uint32_t>(args.columns.value) + column;
}

/* This is for an item whose slot is not simply a row. If it adds to none, it gets one past them. */
SW_DEVICE uint64_t row_of(const sw_table_args &args, const sw_plane_writer &writer, uint64_t item,
                          uint64_t slot, uint32_t column, sw_fault_tally &faults) {
    if (slot >= args.items.slots && column == 0) {
        faults.note(item);
    }
    if (slot >= args.items.slots || !args.winners.entries) {
        return args.rows;
    }
    const uint64_t row = uint64_t{winner_of(args, slot)} - 1;
    if (row < args.rows && item < args.winners.first_item) {
        writer.add_flags(args.planes, sum_of(args, row, column), named_earlier);
    }
    return row;
}

/* This takes `count` items, `side_by_side` apart, of one column. */
template <class Kind>
SW_DEVICE void add_items(const sw_table_args &given, const sw_plane_writer &writer, uint64_t first,
                         uint32_t count, uint32_t column, int64_t in_row, sw_fault_tally &faults) {
    const sw_items &items = sw_in_place(given).items;
    sw_offsets offsets[SW_PLANES_BATCH];
    if (items.layout.ndim == 1 && count == SW_PLANES_BATCH) {
        offsets[0] = {static_cast<int64_t>(first) * items.layout.strides[0][0],
                      static_cast<int64_t>(first) * items.layout.strides[1][0]};
        SW_UNROLL
        for (uint32_t i = 1; i < SW_PLANES_BATCH; i++) {
            offsets[i] = {offsets[i - 1].first + given.steps.first,
                          offsets[i - 1].second + given.steps.second};
        }
    } else {
        SW_UNROLL
        for (uint32_t i = 0; i < SW_PLANES_BATCH; i++) {
            offsets[i] = i < count ? sw_offsets_at(&items.layout, first + i * given.side_by_side)
                                   : offsets[0];
        }
    }
    uint64_t indices[SW_PLANES_BATCH];
    typename Kind::bits_t values[SW_PLANES_BATCH];
    sw_load_batch(indices, items.index_width,
                  [&](uint32_t i, uint32_t) { return items.index + offsets[i].first; });
    sw_load_batch(values, items.word_bytes,
                  [&](uint32_t i, uint32_t) { return items.values + in_row + offsets[i].second; });
    const sw_table_args &args = sw_in_place(given);
    SW_NO_UNROLL
    for (uint32_t done = 0; done < count; done++) {
        const uint64_t slot = sw_slot_named_by(args.items, sw_shift_out(indices));
        const auto bits = sw_shift_out(values);
        uint64_t row = slot - args.first_slot;
        if (row >= args.rows || args.winners.entries) {
            row = row_of(args, writer, first + done * args.side_by_side, slot, column, faults);
        }
        if (row < args.rows) {
            add_to_sum<Kind>(args, writer, sum_of(args, row, column), bits);
        }
    }
}

template <class Kind>
SW_KERNEL(SW_PLANES_THREADS) add_to_table(const sw_table_args argument) {
    const sw_table_args &given = SW_ARGUMENT(argument);
    /* The first indices can be on their way while the kernel before ends. */
    const uint64_t early = sw_block_start(given.items.begin, blockIdx.x, blockDim.x) + threadIdx.x;
    if (given.items.layout.ndim == 1 && early < given.items.end) {
        sw_prefetch(given.items.index +
                    static_cast<int64_t>(early) * given.items.layout.strides[0][0]);
    }
    const sw_plane_writer writer(given.planes);
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    sw_fault_tally faults;
    const bool raises = !adds_floats<Kind> && given.combiner.op != SW_COMBINE_ADD;
    writer.run(given.planes, raises, given.turns, [&](uint64_t range) {
        const sw_table_args &args = sw_in_place(given);
        uint64_t beside = threadIdx.x;
        const uint64_t column = sw_take_remainder(&range, &args.stretches) * args.stretch.value +
                                sw_take_remainder(&beside, &args.stretch);
        if (beside >= args.side_by_side || column >= args.columns.value) {
            return;
        }
        const int64_t in_row = sw_offsets_at(&args.items.row, args.first_column + column).second;
        const uint64_t begin = args.items.begin + range * args.range;
        const uint64_t end = sw_min(begin + args.range, args.items.end);
        const uint32_t step = args.side_by_side;
        SW_NO_UNROLL
        for (uint64_t first = begin + beside; first < end; first += SW_PLANES_BATCH * step) {
            const auto left = static_cast<uint32_t>(sw_min(end - first, SW_PLANES_BATCH * step));
            uint32_t count = 1;
            SW_UNROLL
            for (uint32_t i = 1; i < SW_PLANES_BATCH; i++) {
                count += i * step < left;
            }
            add_items<Kind>(given, writer, first, count, static_cast<uint32_t>(column), in_row,
                            faults);
        }
    });
    sw_report_indices(given.items, faults);
}

template <class Kind>
SW_DEVICE uint64_t combined(const sw_table_args &args, const sw_plane_reader &sum, uint64_t old) {
    const sw_combiner &combiner = args.combiner;
    if constexpr (adds_floats<Kind>) {
        const sw_term term = Kind::term_of(combiner.type, static_cast<typename Kind::bits_t>(old));
        sw_recipe recipe = {}; /* Constants leave no code for the other cases. */
        recipe.result_format = sizeof(typename Kind::bits_t) == 8 ? sw_format_of(SW_F64)
                                                                  : combiner.recipe.result_format;
        return sw_float_result(sum.total_with(args.planes, term), &recipe);
    } else {
        const auto word = static_cast<uint64_t>(*sum.word(args.planes, 0));
        return sw_bits_of_word(combiner, sw_merge_words(combiner, sw_word_of(combiner, old), word));
    }
}

template <class Kind>
SW_KERNEL(SW_STRIDED_THREADS) finish_table(const sw_table_args argument) {
    const sw_table_args &given = SW_ARGUMENT(argument);
    const sw_planes_in_use used(given.planes);
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    sw_each_position(0, given.planes.sums, [&](uint64_t row) {
        const sw_table_args &args = sw_in_place(given);
        const auto number = static_cast<uint32_t>(row);
        const uint64_t column = args.first_column + sw_take_remainder(&row, &args.columns);
        const uint64_t slot = args.winners.entries
                                  ? slot_of_entry(args, static_cast<uint32_t>(row) + 1)
                                  : args.first_slot + row;
        if (slot >= args.items.slots) {
            return;
        }
        /* The old value is loaded beside the planes, in vain if there is nothing to add. */
        char *element =
            sw_table_row(args.items, slot) + sw_offsets_at(&args.items.row, column).first;
        const uint64_t old = sw_load_bits(element, args.items.word_bytes);
        const sw_plane_reader sum(args.planes, used, number);
        if (!sum.is_empty && !(sum.flags & named_earlier)) {
            const sw_table_args &now = sw_in_place(given);
            sw_store_bits(element, now.items.word_bytes, combined<Kind>(now, sum, old));
        }
    });
}

} // namespace

SW_PLAIN_LAUNCHER(sw_launch_claim_slots, claim_slots, sw_table_args)

SW_LAUNCHER sw_launch_add_to_table(const sw_launch *launch, const sw_table_args *args) {
    return sw_for_kind(args->planes.type, [&](auto kind) {
        return sw_start_early(add_to_table<decltype(kind)>, launch, args);
    });
}

SW_LAUNCHER sw_launch_finish_table(const sw_launch *launch, const sw_table_args *args) {
    return sw_for_kind(args->planes.type, [&](auto kind) {
        return sw_start_early(finish_table<decltype(kind)>, launch, args);
    });
}
