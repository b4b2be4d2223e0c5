/* Each block reads every index, and combines the items of the slots that it owns in shared memory:
 * floats in the exact sums of sums.h, and anything else in one word. To replace, that word counts
 * the items up to the last one. No limb can wrap, because there are at most SW_OWNER_MOST_VISITS
 * items. */
#include "kernels/block/grid_loops.cuh"
#include "kernels/scatter/combine.cuh"
#include "kernels/scatter/items.cuh"
#include "kernels/scatter/scatter_small.h"

namespace {

/* A thread keeps to one column of its block's part. */
struct share {
    uint32_t group;
    uint32_t place; /* It is the column's place in the stretch. */
    uint32_t column;
    uint32_t first; /* The thread takes this item, or row, and every `step` after it. */
    uint32_t step;

    SW_DEVICE share(const sw_owner_args &args, uint32_t part)
        : group(part % (1U << args.group_bits)), place(threadIdx.x % (1U << args.stretch_bits)),
          column((part >> args.group_bits << args.stretch_bits) + place),
          first(column < args.items.row.count ? threadIdx.x >> args.stretch_bits : INT32_MAX),
          step(SW_OWNER_THREADS >> args.stretch_bits) {}

    SW_DEVICE sw_strided_sum sum(const sw_owner_args &args, uint32_t row) const {
        return {sw_shared<int64_t>() + (row << args.stretch_bits) + place,
                args.rows << args.stretch_bits};
    }

    SW_DEVICE uint64_t slot(const sw_owner_args &args, uint32_t row) const {
        return (uint64_t{row} << args.group_bits) + group;
    }

    SW_DEVICE char *element(const sw_owner_args &args, uint32_t row) const {
        return sw_table_row(args.items, slot(args, row)) + column * args.items.row.strides[0][0];
    }

    SW_DEVICE const char *value(const sw_owner_args &args, uint32_t item) const {
        return args.items.values + item * args.items.layout.strides[1][0] +
               column * args.items.row.strides[1][0];
    }
};

SW_DEVICE uint32_t sums_words(const sw_owner_args &args) {
    return (args.rows << args.stretch_bits) * sw_sum_words(args.combiner.recipe.window);
}

SW_DEVICE uint32_t *stop_flag(const sw_owner_args &args) {
    return sw_shared<uint32_t>() + 2 * sums_words(args);
}

SW_DEVICE void combine_in_shared(const sw_combiner &combiner, sw_strided_sum sum, uint64_t bits) {
    if (combiner.adds_floats) {
        sum.add_in_shared(sw_term_of(&combiner.elements, bits));
    } else if (combiner.op == SW_COMBINE_ADD) {
        sw_add_to_shared(*sum.words, static_cast<int64_t>(bits));
    } else if (combiner.type.width <= 4) {
        atomicMax(reinterpret_cast<uint32_t *>(sum.words),
                  static_cast<uint32_t>(sw_word_of(combiner, bits)));
    } else {
        atomicMax(sw_atomic(sum.words), sw_word_of(combiner, bits));
    }
}

SW_DEVICE void take_batch(const sw_owner_args &given, const share &mine, uint32_t first,
                          sw_fault_tally &faults) {
    const sw_items &items = sw_in_place(given).items;
    sw_slots<uint32_t, SW_OWNER_BATCH> slots(items, first, mine.step, items.end);
    sw_fault_tally found = faults;
    slots.note_faults(first, mine.step, found);
    if (found.count != faults.count && given.is_all_or_nothing) {
        atomicOr(stop_flag(sw_in_place(given)), 1U);
    }
    if (mine.group == 0 && mine.column == 0) {
        faults = found;
    }
    uint32_t owned = 0;
    SW_UNROLL
    for (uint32_t i = 0; i < SW_OWNER_BATCH; i++) {
        const uint32_t slot = slots.of[i];
        owned |= slot != slots.none && slot % (1U << given.group_bits) == mine.group ? 1U << i : 0;
    }
    if (owned == 0) {
        return;
    }
    const sw_owner_args &args = sw_in_place(given);
    const bool replaces = args.combiner.op == SW_COMBINE_REPLACE;
    uint64_t loaded[SW_OWNER_BATCH] = {};
    if (!replaces) {
        sw_load_batch(loaded, args.items.word_bytes, [&](uint32_t i, uint32_t) {
            return mine.value(args, owned >> i & 1 ? first + i * mine.step : first);
        });
    }
    SW_NO_UNROLL
    for (uint32_t item = first; owned != 0; owned >>= 1, item += mine.step) {
        const uint32_t row = sw_shift_out(slots.of) >> args.group_bits;
        const uint64_t bits = sw_shift_out(loaded);
        if ((owned & 1) && replaces) {
            atomicMax(reinterpret_cast<uint32_t *>(mine.sum(args, row).words), item + 1);
        } else if (owned & 1) {
            combine_in_shared(args.combiner, mine.sum(args, row), bits);
        }
    }
}

SW_DEVICE void finish_row(const sw_owner_args &args, const share &mine, uint32_t row) {
    const sw_strided_sum sum = mine.sum(args, row);
    if (sum.is_empty()) {
        return;
    }
    if (args.combiner.op == SW_COMBINE_REPLACE) {
        const char *last = mine.value(args, static_cast<uint32_t>(*sum.words) - 1);
        sw_store_word(mine.element(args, row), args.items.word_bytes,
                      sw_load_word(last, args.items.word_bytes));
    } else {
        sw_combine_with_sum(args.combiner, sum, mine.element(args, row));
    }
}

SW_KERNEL(SW_OWNER_THREADS) scatter_small(const sw_owner_args argument) {
    const sw_owner_args &given = SW_ARGUMENT(argument);
    sw_fault_tally faults;
    sw_each_tile(0, given.parts, 1, [&](uint64_t part) {
        const share mine(sw_in_place(given), static_cast<uint32_t>(part));
        SW_NO_UNROLL
        for (uint32_t row = mine.first; mine.slot(given, row) < given.items.slots;
             row += mine.step) {
            const sw_owner_args &args = sw_in_place(given);
            sw_prefetch(mine.element(args, row));
        }
        __syncthreads();
        sw_clear_shared(sw_shared<uint32_t>(), 2 * sums_words(given) + 1);
        __syncthreads();
        SW_NO_UNROLL
        for (uint32_t first = mine.first; first < given.items.end;
             first += SW_OWNER_BATCH * mine.step) {
            take_batch(given, mine, first, faults);
        }
        __syncthreads();
        SW_NO_UNROLL
        for (uint32_t row = mine.first; row < given.rows && *stop_flag(given) == 0;
             row += mine.step) {
            finish_row(sw_in_place(given), mine, row);
        }
    });
    sw_report_indices(sw_in_place(given).items, faults);
}

} // namespace

SW_PLAIN_LAUNCHER(sw_launch_scatter_small, scatter_small, sw_owner_args)
