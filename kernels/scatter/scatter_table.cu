/* Each slot collects its items in planes, by atomics whose order does not matter: a maximum, or an
 * addition of integers. sw_table_args has the bounds.
 *
 * A plain call has items and rows of one axis each, and no winners. Its kernels are made
 * apart, as a small call spends most of its time fetching code. */
#include "kernels/exact/planes.cuh"
#include "kernels/scatter/combine.cuh"
#include "kernels/scatter/winners.cuh"

namespace {

/* This flags a sum whose slot an earlier piece has finished. */
constexpr uint32_t named_earlier = 2 * SW_SAW_NEGATIVE_INFINITY;

/* Anything but a float that is added is one word to its sum. */
template <class Kind>
constexpr bool adds_floats = !std::is_same_v<Kind, sw_integer_kind>;

/* Only these have many planes, and the registers to spare. See planes_to_halve. */
template <class Kind, bool IsPlain>
constexpr bool can_halve = IsPlain &&adds_floats<Kind>;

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

template <bool IsPlain>
SW_DEVICE sw_offsets offsets_in(const sw_layout &layout, uint64_t position) {
    const auto along = static_cast<int64_t>(position);
    return IsPlain ? sw_offsets{along * layout.strides[0][0], along * layout.strides[1][0]}
                   : sw_offsets_at(&layout, position);
}

SW_DEVICE uint32_t sum_of(const sw_table_args &args, uint64_t row, uint32_t column) {
    return static_cast<uint32_t>(row) * static_cast<uint32_t>(args.columns.value) + column;
}

/* This is for an item whose slot is not simply a row. If it adds to none, it gets one past them. */
template <bool IsPlain, bool Batches>
SW_DEVICE uint64_t row_of(const sw_table_args &args, const sw_plane_writer &writer, uint64_t item,
                          uint64_t slot, uint32_t column, sw_fault_tally &faults) {
    if (slot >= args.items.slots && column == 0) {
        faults.note(item);
    }
    if (IsPlain || slot >= args.items.slots || !args.winners.entries) {
        return args.rows;
    }
    const uint64_t row = uint64_t{sw_winner_of<Batches>(args, slot)} - 1;
    if (row < args.rows && item < args.winners.first_item) {
        writer.add_flags(args.planes, sum_of(args, row, column), named_earlier);
    }
    return row;
}

/* This takes `count` items, `side_by_side` apart, of one column. The whole wave must call it, with
 * an item that exists. */
template <class Kind, bool IsPlain, bool Batches>
SW_DEVICE void add_items(const sw_table_args &given, sw_plane_writer &writer, uint64_t first,
                         uint32_t count, uint32_t column, int64_t in_row, bool is_second_half,
                         sw_fault_tally &faults) {
    const sw_items &items = sw_in_place(given).items;
    sw_offsets offsets[SW_PLANES_BATCH] = {offsets_in<IsPlain>(items.layout, first)};
    SW_UNROLL
    for (uint32_t i = 1; i < SW_PLANES_BATCH; i++) {
        offsets[i] = offsets[i - 1];
        if (i < count) {
            offsets[i] = IsPlain ? sw_offsets{offsets[i].first + given.steps.first,
                                              offsets[i].second + given.steps.second}
                                 : sw_offsets_at(&items.layout, first + i * given.side_by_side);
        }
    }
    uint64_t indices[SW_PLANES_BATCH];
    typename Kind::bits_t values[SW_PLANES_BATCH];
    sw_load_batch(indices, items.index_width,
                  [&](uint32_t i, uint32_t) { return items.index + offsets[i].first; });
    sw_load_batch(values, items.word_bytes,
                  [&](uint32_t i, uint32_t) { return items.values + in_row + offsets[i].second; });
    SW_NO_UNROLL
    for (uint32_t i = 0; Batches && i < SW_PLANES_BATCH; i++) {
        const sw_table_args &now = sw_in_place(given);
        sw_shift_out(indices, sw_slot_in_batch(now.items, first + i * now.side_by_side,
                                               sw_place_named_by<true>(now.items, indices[0])));
    }
    writer.wait_for(sw_in_place(given).planes);
    const sw_table_args &args = sw_in_place(given);
    SW_NO_UNROLL
    for (uint32_t done = 0; done < count; done++) {
        const uint64_t slot = Batches ? sw_shift_out(indices)
                                      : sw_place_named_by<false>(args.items, sw_shift_out(indices));
        const auto bits = sw_shift_out(values);
        uint64_t row = slot - args.first_slot;
        if (row >= args.rows || (!IsPlain && args.winners.entries)) {
            row = row_of<IsPlain, Batches>(args, writer, first + done * args.side_by_side, slot,
                                           column, faults);
        }
        const bool is_due = !can_halve<Kind, IsPlain> ||
                            writer.planes_in_use() < args.planes_to_halve ||
                            (static_cast<uint32_t>(row) >= args.rows / 2) == is_second_half;
        if (row < args.rows && is_due) {
            add_to_sum<Kind>(args, writer, sum_of(args, row, column), bits);
        }
    }
}

template <class Kind, bool IsPlain, bool Batches>
SW_KERNEL(SW_PLANES_THREADS) add_to_table(const sw_table_args argument) {
    const sw_table_args &given = SW_ARGUMENT(argument);
    sw_plane_writer writer(given.planes);
    /* The gate is ready, since the survey or the first clearing did not start early. */
    if (sw_is_shut(given.items.gate)) {
        writer.wait_for(given.planes);
        return;
    }
    sw_fault_tally faults;
    const bool raises = !adds_floats<Kind> && given.combiner.op != SW_COMBINE_ADD;
    bool is_second_half = false;
    const auto take = [&](uint64_t range) {
        const sw_table_args &args = sw_in_place(given);
        uint64_t beside = threadIdx.x;
        const uint64_t column = sw_take_remainder(&range, &args.stretches) * args.stretch.value +
                                sw_take_remainder(&beside, &args.stretch);
        const bool has_work = beside < args.side_by_side && column < args.columns.value;
        const int64_t in_row =
            offsets_in<IsPlain>(args.items.row, args.first_column + (has_work ? column : 0)).second;
        const uint64_t begin = args.items.begin + range * args.range;
        const uint64_t end = sw_min(begin + args.range, args.items.end);
        const uint32_t step = args.side_by_side;
        SW_NO_UNROLL
        for (uint64_t first = begin; first < end; first += SW_PLANES_BATCH * step) {
            const auto left =
                has_work ? static_cast<uint32_t>(sw_min(end - first, SW_PLANES_BATCH * step)) : 0;
            uint32_t count = 0;
            SW_UNROLL
            for (uint32_t i = 0; i < SW_PLANES_BATCH; i++) {
                count += static_cast<uint32_t>(beside) + i * step < left;
            }
            add_items<Kind, IsPlain, Batches>(given, writer, first + (count > 0 ? beside : 0),
                                              count, static_cast<uint32_t>(column), in_row,
                                              is_second_half, faults);
        }
    };
    SW_NO_UNROLL
    do {
        writer.run(given.planes, raises, given.turns, take);
        if (!is_second_half) {
            sw_report_indices(sw_in_place(given).items, faults);
        }
        is_second_half = !is_second_half;
    } while (can_halve<Kind, IsPlain> && is_second_half &&
             writer.planes_in_use() >= sw_in_place(given).planes_to_halve);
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

template <class Kind, bool IsPlain, bool Batches>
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
        const uint64_t slot = !IsPlain && args.winners.entries
                                  ? sw_slot_of_entry<Batches>(args, static_cast<uint32_t>(row) + 1)
                                  : args.first_slot + row;
        if (slot >= args.items.slots) {
            return;
        }
        /* The old value is loaded beside the planes, in vain if there is nothing to add. */
        char *element =
            sw_table_row(args.items, slot) + offsets_in<IsPlain>(args.items.row, column).first;
        const uint64_t old = sw_load_bits(element, args.items.word_bytes);
        const sw_plane_reader sum(args.planes, used, number);
        if (!sum.is_empty && !(sum.flags & named_earlier)) {
            const sw_table_args &now = sw_in_place(given);
            sw_store_bits(element, now.items.word_bytes, combined<Kind>(now, sum, old));
        }
    });
}

bool is_plain(const sw_table_args *args) {
    return args->items.layout.ndim == 1 && args->items.row.ndim == 1 && !args->winners.entries;
}

} // namespace

SW_LAUNCHER sw_launch_add_to_table(const sw_launch *launch, const sw_table_args *args) {
    return sw_for_kind(args->planes.type, [&](auto kind) {
        return sw_for_batches(args->items, [&](auto batches) {
            return sw_start_early(
                is_plain(args) ? add_to_table<decltype(kind), true, decltype(batches)::value>
                               : add_to_table<decltype(kind), false, decltype(batches)::value>,
                launch, args);
        });
    });
}

SW_LAUNCHER sw_launch_finish_table(const sw_launch *launch, const sw_table_args *args) {
    return sw_for_kind(args->planes.type, [&](auto kind) {
        using kind_t = decltype(kind);
        return sw_start_early(is_plain(args)                 ? finish_table<kind_t, true, false>
                              : sw_has_batches(&args->items) ? finish_table<kind_t, false, true>
                                                             : finish_table<kind_t, false, false>,
                              launch, args);
    });
}
