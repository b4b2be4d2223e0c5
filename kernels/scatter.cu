/* Scatter and gather, with every index checked. They move words, and know no element types.
 *
 * Where indices may repeat, a first kernel finds the last item for each slot by an atomic maximum
 * (see sw_winners), and only those items then write. No two threads write one slot. */
#include "device.cuh"
#include "scatter.h"

namespace {

/* A negative index wraps to at least 2^63 - 1, and no table has that slot. */
SW_DEVICE uint64_t slot_named_by(const sw_index_args &args, uint64_t index_bits) {
    return (index_bits ^ args.index_sign_bit) - args.index_sign_bit - args.base;
}

SW_DEVICE uint64_t slot_at(const sw_index_args &args, int64_t index_offset) {
    return slot_named_by(args, sw_load_bits(args.index + index_offset, args.index_width));
}

SW_DEVICE uint64_t slot_of_item(const sw_index_args &args, uint64_t item) {
    return slot_at(args, sw_offsets_at(&args.items, item).first);
}

SW_DEVICE char *table_row(const sw_index_args &args, uint64_t slot) {
    return args.table + static_cast<int64_t>(slot) * args.slot_stride;
}

/* ---- Winners -------------------------------------------------------------------------------- */

/* Neighbouring slots stay neighbours, so that local indices share cache lines here too. */
SW_DEVICE uint32_t first_probe(const sw_winners &winners, uint64_t slot) {
    constexpr uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const uint64_t mixed = (slot / 32) * golden_ratio;
    const uint64_t spread = (mixed ^ mixed >> 32) * golden_ratio >> 32;
    return static_cast<uint32_t>(spread + slot) & winners.hash_mask;
}

/* The step is odd, so that it reaches every entry, and it leaves the neighbours behind. */
SW_DEVICE uint32_t next_probe(const sw_winners &winners, uint32_t probe) {
    return (probe + 33) & winners.hash_mask;
}

SW_DEVICE uint32_t entry_for(const sw_index_args &args, uint64_t item) {
    return static_cast<uint32_t>(item - args.begin) + 1;
}

SW_DEVICE bool holds_slot(const sw_index_args &args, uint32_t entry, uint64_t slot) {
    return slot_of_item(args, args.begin + entry - 1) == slot;
}

SW_DEVICE void claim(const sw_index_args &args, uint64_t item, uint64_t slot) {
    const sw_winners &winners = args.winners;
    const uint32_t mine = entry_for(args, item);
    const bool hashed = winners.hash_mask != 0;
    for (uint32_t probe = hashed ? first_probe(winners, slot) : static_cast<uint32_t>(slot);;
         probe = next_probe(winners, probe)) {
        uint32_t *entry = &winners.entries[probe];
        /* A stale value is harmless: an entry never changes its slot, and only grows. */
        uint32_t holder = *static_cast<volatile uint32_t *>(entry);
        if (holder == 0) {
            holder = atomicCAS(entry, 0U, mine);
        }
        if (holder == 0) {
            return;
        }
        if (!hashed || holds_slot(args, holder, slot)) {
            if (holder < mine) {
                atomicMax(entry, mine);
            }
            return;
        }
    }
}

SW_DEVICE bool has_won(const sw_index_args &args, uint64_t item, uint64_t slot) {
    const sw_winners &winners = args.winners;
    const uint32_t mine = entry_for(args, item);
    if (winners.hash_mask == 0) {
        return winners.entries[slot] == mine;
    }
    for (uint32_t probe = first_probe(winners, slot);; probe = next_probe(winners, probe)) {
        const uint32_t holder = winners.entries[probe];
        /* An empty entry ends the search too, should the host change the indices meanwhile. */
        if (holder == mine || holder == 0 || holds_slot(args, holder, slot)) {
            return holder == mine;
        }
    }
}

/* Last items first, so that most others see that they have lost without an atomic. */
SW_KERNEL(SW_STRIDED_THREADS) claim_slots(const sw_index_args args) {
    sw_each_position(0, args.end - args.begin, [&](uint64_t from_end) {
        const uint64_t item = args.end - 1 - from_end;
        const uint64_t slot = slot_of_item(args, item);
        if (slot < args.slots) {
            claim(args, item, slot);
        }
    });
}

/* ---- Moving --------------------------------------------------------------------------------- */

SW_KERNEL(SW_STRIDED_THREADS) move_rows(const sw_index_args args) {
    const auto row_words = static_cast<uint64_t>(args.row.count);
    const uint32_t width = args.word_bytes;
    sw_fault_tally faults;
    sw_each_position(args.begin * row_words, args.end * row_words, [&](uint64_t position) {
        const uint64_t item = row_words == 1 ? position : position / row_words;
        const uint64_t word = position - item * row_words;
        const sw_offsets of_item = sw_offsets_at(&args.items, item);
        const sw_offsets in_row = sw_offsets_at(&args.row, word);
        const uint64_t slot = slot_at(args, of_item.first);
        const bool valid = slot < args.slots;
        char *value = args.values + of_item.second + in_row.second;
        if (!valid && word == 0) {
            faults.note(item);
        }
        if (args.mode == SW_MOVE_GATHER) {
            sw_store_word(value, width,
                          valid ? sw_load_word(table_row(args, slot) + in_row.first, width)
                                : sw_vector{});
        } else if (valid && (args.mode == SW_MOVE_SCATTER || has_won(args, item, slot))) {
            sw_store_word(table_row(args, slot) + in_row.first, width, sw_load_word(value, width));
        }
    });
    faults.report(args.faults, SW_FAULT_INDEX);
}

/* A thread's items of the tile at `first`. All their loads are issued before the first store. */
template <int Width, class Index, bool Gathers, bool Whole>
SW_DEVICE void move_tile(const sw_index_args &args, uint64_t first, sw_fault_tally &faults) {
    const auto item_at = [&](uint32_t i) { return first + threadIdx.x + i * SW_DENSE_THREADS; };
    const auto exists = [&](uint32_t i) { return Whole || item_at(i) < args.end; };
    uint64_t slots[SW_DENSE_ITEMS] = {};
    sw_vector words[SW_DENSE_ITEMS] = {};
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (exists(i)) {
            slots[i] = slot_named_by(args, reinterpret_cast<const Index *>(args.index)[item_at(i)]);
        }
    }
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (exists(i) && (!Gathers || slots[i] < args.slots)) {
            words[i] = sw_load_word(
                Gathers ? table_row(args, slots[i]) : args.values + item_at(i) * Width, Width);
        }
    }
    SW_UNROLL
    for (uint32_t i = 0; i < SW_DENSE_ITEMS; i++) {
        if (exists(i) && (Gathers || slots[i] < args.slots)) {
            sw_store_word(Gathers ? args.values + item_at(i) * Width : table_row(args, slots[i]),
                          Width, words[i]);
        }
        if (exists(i) && slots[i] >= args.slots) {
            faults.note(item_at(i));
        }
    }
}

template <int Width, class Index, bool Gathers>
SW_KERNEL(SW_DENSE_THREADS) move_dense(const sw_index_args args) {
    constexpr uint32_t tile = SW_DENSE_THREADS * SW_DENSE_ITEMS;
    sw_fault_tally faults;
    sw_each_tile(args.begin, args.end, tile, [&](uint64_t first) {
        if (args.end - first >= tile) {
            move_tile<Width, Index, Gathers, true>(args, first, faults);
        } else {
            move_tile<Width, Index, Gathers, false>(args, first, faults);
        }
    });
    faults.report(args.faults, SW_FAULT_INDEX);
}

template <int Width, class Index>
sw_gpu_error start_dense(const sw_launch *launch, const sw_index_args *args) {
    return args->mode == SW_MOVE_GATHER ? sw_start(move_dense<Width, Index, true>, launch, args)
                                        : sw_start(move_dense<Width, Index, false>, launch, args);
}

} // namespace

sw_gpu_error sw_launch_move_dense(const sw_launch *launch, const sw_index_args *args) {
    const auto start = [&](auto constant) {
        constexpr int width = decltype(constant)::value;
        return args->index_width == 4 ? start_dense<width, uint32_t>(launch, args)
                                      : start_dense<width, uint64_t>(launch, args);
    };
    return args->word_bytes == SW_VECTOR_BYTES
               ? start(std::integral_constant<int, SW_VECTOR_BYTES>{})
               : sw_for_width(args->word_bytes, start);
}

sw_gpu_error sw_launch_move_rows(const sw_launch *launch, const sw_index_args *args) {
    return sw_start(move_rows, launch, args);
}

sw_gpu_error sw_launch_claim_slots(const sw_launch *launch, const sw_index_args *args) {
    return sw_start(claim_slots, launch, args);
}
