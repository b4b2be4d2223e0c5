/* Items go straight to their slots, or come from them, with every index checked. No two of those
 * that write have one slot, so their order does not matter. */
#include "kernels/block/grid_loops.cuh"
#include "kernels/scatter/combine.cuh"
#include "kernels/scatter/items.cuh"
#include "kernels/scatter/scatter_move.h"

namespace {

/* ---- Rows ----------------------------------------------------------------------------------- */

/* A thread's share of a row is the word `first`, and every `step` after it. */
struct row_share {
    char *in_table; /* It is null for a bad index. */
    char *in_values;
    uint64_t first;
    uint32_t step;
};

/* All the loads are issued before the first store. */
template <bool OneRunOfVectors>
SW_DEVICE void replace_words(const sw_move_args &args, const row_share &share) {
    const sw_items &items = args.items;
    const uint32_t count = sw_count_below(share.first, share.step,
                                          static_cast<uint64_t>(items.row.count), SW_DENSE_ITEMS);
    const uint32_t word_bytes = OneRunOfVectors ? uint32_t{SW_VECTOR_BYTES} : items.word_bytes;
    sw_vector words[SW_DENSE_ITEMS] = {};
    char *targets[SW_DENSE_ITEMS] = {};
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (i < count) {
            const uint64_t number = share.first + i * share.step;
            const auto offset = static_cast<int64_t>(number * SW_VECTOR_BYTES);
            const sw_offsets word =
                OneRunOfVectors ? sw_offsets{offset, offset} : sw_offsets_at(&items.row, number);
            targets[i] = args.gathers ? share.in_values + word.second : share.in_table + word.first;
            if (share.in_table) {
                words[i] = sw_load_word(args.gathers ? share.in_table + word.first
                                                     : share.in_values + word.second,
                                        word_bytes);
            }
        }
    }
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (i < count) {
            sw_store_word(targets[i], word_bytes, words[i]);
        }
    }
}

SW_DEVICE uint64_t half_of(const sw_vector &word, bool upper) {
    return uint64_t{upper ? word.words[3] : word.words[1]} << 32 |
           (upper ? word.words[2] : word.words[0]);
}

SW_DEVICE void combine_word(const sw_move_args &args, const row_share &share) {
    const sw_items &items = args.items;
    if (share.first >= static_cast<uint64_t>(items.row.count)) {
        return;
    }
    const sw_offsets word = sw_offsets_at(&items.row, share.first);
    const sw_vector old = sw_load_word(share.in_table + word.first, items.word_bytes);
    const sw_vector sent = sw_load_word(share.in_values + word.second, items.word_bytes);
    const uint32_t element_bits = 8 * args.combiner.type.width;
    const uint64_t mask = ~uint64_t{0} >> (64 - element_bits);
    uint64_t lower = 0;
    uint64_t upper = 0;
    SW_NO_UNROLL
    for (uint32_t bit = 0; bit < 8 * items.word_bytes; bit += element_bits) {
        const bool is_upper = bit >= 64;
        const uint64_t result =
            sw_combine_two(args.combiner, half_of(old, is_upper) >> bit % 64 & mask,
                           half_of(sent, is_upper) >> bit % 64 & mask);
        lower |= is_upper ? 0 : (result & mask) << bit % 64;
        upper |= is_upper ? (result & mask) << bit % 64 : 0;
    }
    sw_store_word(share.in_table + word.first, items.word_bytes,
                  {{static_cast<uint32_t>(lower), static_cast<uint32_t>(lower >> 32),
                    static_cast<uint32_t>(upper), static_cast<uint32_t>(upper >> 32)}});
}

template <bool Replaces, bool Batches>
SW_DEVICE void move_stretch(const sw_move_args &args, uint64_t job, sw_fault_tally &faults) {
    const sw_items &items = args.items;
    const uint64_t row = args.stretches > 1 ? job / args.stretches : job;
    uint64_t item = items.begin + row;
    if (args.winners.entries) {
        const uint32_t entry = args.winners.entries[row];
        if (entry == 0) {
            return;
        }
        item = args.winners.first_item + entry - 1;
    }
    const sw_offsets offsets = sw_offsets_at(&items.layout, item);
    const uint64_t slot = sw_slot_at<Batches>(items, item, offsets.first);
    const uint32_t lanes = 1U << args.lane_bits;
    const row_share share = {
        slot < items.slots ? sw_table_row(items, slot) : nullptr, items.values + offsets.second,
        (job - row * args.stretches) * lanes * (Replaces ? SW_DENSE_ITEMS : 1) +
            threadIdx.x % lanes,
        lanes};
    if (!share.in_table && share.first == 0) {
        faults.note(item);
    }
    if (!share.in_table && !args.gathers) {
        return;
    }
    if constexpr (!Replaces) {
        combine_word(sw_in_place(args), share);
    } else if (args.is_one_run_of_vectors) {
        replace_words<true>(sw_in_place(args), share);
    } else {
        replace_words<false>(sw_in_place(args), share);
    }
}

template <bool Replaces, bool Batches>
SW_KERNEL(SW_DENSE_THREADS) move_rows(const sw_move_args argument) {
    const sw_move_args &given = SW_ARGUMENT(argument);
    if (sw_is_shut(given.items.gate)) {
        return;
    }
    const uint64_t jobs =
        (given.winners.entries ? given.winners.count : given.items.end - given.items.begin) *
        given.stretches;
    sw_fault_tally faults;
    sw_each_tile(0, jobs, SW_DENSE_THREADS >> given.lane_bits, [&](uint64_t first) {
        const sw_move_args &args = sw_in_place(given);
        if (const uint64_t job = first + (threadIdx.x >> args.lane_bits); job < jobs) {
            move_stretch<Replaces, Batches>(args, job, faults);
        }
    });
    sw_report_indices(sw_in_place(given).items, faults);
}

/* ---- Single words --------------------------------------------------------------------------- */

/* This moves a thread's items of the tile at `first`. All their loads are issued before the first
 * store. */
template <int Width, class Index, bool Gathers, bool Batches, bool Whole>
SW_DEVICE void move_tile(const sw_items &items, uint64_t first, sw_fault_tally &faults) {
    const auto item_at = [&](uint32_t i) { return first + threadIdx.x + i * SW_DENSE_THREADS; };
    const auto exists = [&](uint32_t i) { return Whole || item_at(i) < items.end; };
    uint64_t slots[SW_DENSE_ITEMS] = {};
    sw_vector words[SW_DENSE_ITEMS] = {};
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (exists(i)) {
            slots[i] = sw_place_named_by<Batches, uint64_t>(
                items, reinterpret_cast<const Index *>(items.index)[item_at(i)]);
        }
    }
    SW_UNROLL
    for (uint32_t i = 0; Batches && i < SW_DENSE_ITEMS; i++) {
        slots[i] = sw_slot_in_batch(items, item_at(i), slots[i]);
    }
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (exists(i) && (!Gathers || slots[i] < items.slots)) {
            words[i] = sw_load_word(
                Gathers ? sw_table_row(items, slots[i]) : items.values + item_at(i) * Width, Width);
        }
    }
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (exists(i) && (Gathers || slots[i] < items.slots)) {
            sw_store_word(Gathers ? items.values + item_at(i) * Width
                                  : sw_table_row(items, slots[i]),
                          Width, words[i]);
        }
        if (exists(i) && slots[i] >= items.slots) {
            faults.note(item_at(i));
        }
    }
}

template <int Width, class Index, bool Gathers, bool Batches>
SW_KERNEL(SW_DENSE_THREADS) move_dense(const sw_move_args argument) {
    const sw_move_args &args = SW_ARGUMENT(argument);
    constexpr uint32_t tile = SW_DENSE_THREADS * SW_DENSE_ITEMS;
    if (sw_is_shut(args.items.gate)) {
        return;
    }
    sw_fault_tally faults;
    sw_each_tile(args.items.begin, args.items.end, tile, [&](uint64_t first) {
        if (args.items.end - first >= tile) {
            move_tile<Width, Index, Gathers, Batches, true>(args.items, first, faults);
        } else {
            move_tile<Width, Index, Gathers, Batches, false>(args.items, first, faults);
        }
    });
    sw_report_indices(args.items, faults);
}

template <int Width, class Index>
sw_gpu_error start_dense(const sw_launch *launch, const sw_move_args *args) {
    return sw_for_batches(args->items, [&](auto batches) {
        return sw_start(args->gathers ? move_dense<Width, Index, true, decltype(batches)::value>
                                      : move_dense<Width, Index, false, decltype(batches)::value>,
                        launch, args);
    });
}

} // namespace

SW_LAUNCHER sw_launch_move_dense(const sw_launch *launch, const sw_move_args *args) {
    return sw_for_word(args->items.word_bytes, [&](auto constant) {
        constexpr int width = decltype(constant)::value;
        return args->items.index_width == 4 ? start_dense<width, uint32_t>(launch, args)
                                            : start_dense<width, uint64_t>(launch, args);
    });
}

SW_LAUNCHER sw_launch_move_rows(const sw_launch *launch, const sw_move_args *args) {
    return sw_for_batches(args->items, [&](auto batches) {
        return sw_start(args->combiner.op == SW_COMBINE_REPLACE
                            ? move_rows<true, decltype(batches)::value>
                            : move_rows<false, decltype(batches)::value>,
                        launch, args);
    });
}
