/* Rows of a few words go straight to their slots, or come from them. Threads take the words of the
 * values in order, whichever rows they are in, so no lane idles beside a row of an odd length.
 * Single words have a kernel of their own, because this one's registers would slow them. */
#include "kernels/block/dispatch.cuh"
#include "kernels/block/grid_loops.cuh"
#include "kernels/scatter/items.cuh"
#include "kernels/scatter/scatter_move.h"

namespace {

static_assert(SW_DENSE_THREADS * SW_DENSE_ITEMS <= 4096, "the bound in sw_narrow_args");

/* This moves a thread's words of the tile that starts at item `first`. All the loads are issued
 * before the first store. */
template <int Width, class Index, bool Gathers, bool Batches>
SW_DEVICE void move_words(const sw_narrow_args &args, uint64_t first, sw_fault_tally &faults) {
    const sw_items &items = args.items;
    const auto row_words = static_cast<uint32_t>(items.row.count);
    const uint32_t tile_words =
        static_cast<uint32_t>(sw_min(items.end - first, args.tile_items)) * row_words;
    const Index *index = reinterpret_cast<const Index *>(items.index) + first;
    char *values = items.values + first * row_words * Width;
    const auto word_at = [&](uint32_t i) { return threadIdx.x + i * SW_DENSE_THREADS; };
    const auto exists = [&](uint32_t i) { return word_at(i) < tile_words; };
    const auto item_at = [&](uint32_t i) {
        return word_at(i) * args.row_reciprocal >> SW_RECIPROCAL_BITS;
    };
    const auto column_at = [&](uint32_t i) { return word_at(i) - item_at(i) * row_words; };
    uint64_t slots[SW_DENSE_ITEMS] = {};
    sw_vector words[SW_DENSE_ITEMS] = {};
    const auto in_table = [&](uint32_t i) {
        return sw_table_row(items, slots[i]) + column_at(i) * Width;
    };
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (exists(i)) {
            slots[i] = sw_place_named_by<Batches, uint64_t>(items, index[item_at(i)]);
        }
    }
    SW_UNROLL
    for (uint32_t i = 0; Batches && i < SW_DENSE_ITEMS; i++) {
        slots[i] = sw_slot_in_batch(items, first + item_at(i), slots[i]);
    }
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (exists(i) && (!Gathers || slots[i] < items.slots)) {
            words[i] = sw_load_word(Gathers ? in_table(i) : values + word_at(i) * Width, Width);
        }
    }
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (exists(i) && (Gathers || slots[i] < items.slots)) {
            sw_store_word(Gathers ? values + word_at(i) * Width : in_table(i), Width, words[i]);
        }
        if (exists(i) && slots[i] >= items.slots && column_at(i) == 0) {
            faults.note(first + item_at(i));
        }
    }
}

template <int Width, class Index, bool Gathers, bool Batches>
SW_KERNEL(SW_DENSE_THREADS) move_narrow(const sw_narrow_args argument) {
    const sw_narrow_args &args = SW_ARGUMENT(argument);
    if (sw_is_shut(args.items.gate)) {
        return;
    }
    sw_fault_tally faults;
    sw_each_tile(args.items.begin, args.items.end, args.tile_items, [&](uint64_t first) {
        move_words<Width, Index, Gathers, Batches>(args, first, faults);
    });
    sw_report_indices(args.items, faults);
}

template <int Width, class Index>
sw_gpu_error start_narrow(const sw_launch *launch, const sw_narrow_args *args) {
    return sw_for_batches(args->items, [&](auto batches) {
        return sw_start(args->gathers ? move_narrow<Width, Index, true, decltype(batches)::value>
                                      : move_narrow<Width, Index, false, decltype(batches)::value>,
                        launch, args);
    });
}

} // namespace

SW_LAUNCHER sw_launch_move_narrow(const sw_launch *launch, const sw_narrow_args *args) {
    return sw_for_word(args->items.word_bytes, [&](auto constant) {
        constexpr int width = decltype(constant)::value;
        return args->items.index_width == 4 ? start_narrow<width, uint32_t>(launch, args)
                                            : start_narrow<width, uint64_t>(launch, args);
    });
}
