/* Each cell of an accumulator has one thread, so no atomics are needed. cells.h has the exact
 * arithmetic and its bounds. */
#include "kernels/block/device.cuh" /* It is first, as HIP declares the device's memcpy. */
#include "kernels/block/fault_tally.cuh"
#include "kernels/block/grid_loops.cuh"

#include "kernels/reduce/accumulate.h"

namespace {

SW_DEVICE void absorb_extreme(const sw_absorb_args &args, int64_t *cell, const int64_t *partial) {
    const uint32_t width = args.rules.search.first.width;
    uint64_t second = 0;
    if (args.rules.search.has_second) {
        second = sw_load_bits(partial + 1, width);
    } else if (sw_finds_position(args.rules.form.op)) {
        second = static_cast<uint64_t>(partial[1]);
        if (partial[1] >= 0) {
            second =
                static_cast<uint64_t>(args.first + sw_offsets_at(&args.positions, second).first);
        }
    }
    sw_add_to_extreme_cell(cell, sw_load_bits(partial, width), second, &args.rules);
}

SW_KERNEL(SW_STRIDED_THREADS) absorb(const sw_absorb_args argument) {
    const sw_absorb_args &given = SW_ARGUMENT(argument);
    sw_each_position(0, static_cast<uint64_t>(given.kept.count), [&](uint64_t result) {
        const sw_absorb_args &args = sw_in_place(given);
        const auto terms = static_cast<uint64_t>(
            args.offsets ? args.offsets[result + 1] - args.offsets[result] : args.positions.count);
        if (terms == 0) {
            return;
        }
        auto *cell =
            reinterpret_cast<int64_t *>(args.cells + sw_offsets_at(&args.kept, result).second);
        const int64_t *partial = args.partials + result * args.partial_words;
        if (sw_is_sum(args.rules.form.op)) {
            const sw_partial_sum sum = {partial + SW_WORD_LIMBS,
                                        1,
                                        args.window,
                                        static_cast<uint64_t>(partial[SW_WORD_FLAGS]),
                                        static_cast<uint64_t>(partial[SW_WORD_NANS]),
                                        terms};
            sw_add_to_sum_cell(cell, &sum, &args.rules.form);
        } else {
            absorb_extreme(args, cell, partial);
        }
    });
}

SW_KERNEL(SW_STRIDED_THREADS) merge_cells(const sw_merge_problem args) {
    sw_each_position(0, static_cast<uint64_t>(args.count), [&](uint64_t cell) {
        const uint64_t word = cell * static_cast<uint64_t>(args.form.words);
        sw_merge_cells(args.into + word, args.from ? args.from + word : nullptr, &args.form);
    });
}

SW_DEVICE void store_extreme(const sw_round_args &args, const int64_t *cell, uint64_t result,
                             int64_t value_offset) {
    const sw_round_problem &problem = args.problem;
    const uint32_t width = args.rules.search.first.width;
    const int64_t second_offset = sw_offsets_at(&problem.kept_second, result).second;
    if (problem.value) {
        sw_store_bits(static_cast<char *>(problem.value) + value_offset, width,
                      sw_extreme_of_cell(cell, SW_CELL_KEY, &args.rules));
    }
    if (problem.maximum) {
        sw_store_bits(static_cast<char *>(problem.maximum) + second_offset, width,
                      sw_extreme_of_cell(cell, SW_CELL_SECOND, &args.rules));
    }
    if (problem.position) {
        sw_store_bits(reinterpret_cast<char *>(problem.position) + second_offset, sizeof(int64_t),
                      static_cast<uint64_t>(sw_position_of_cell(cell)));
    }
}

SW_KERNEL(SW_STRIDED_THREADS) round_cells(const sw_round_args argument) {
    const sw_round_args &given = SW_ARGUMENT(argument);
    sw_fault_tally overflows;
    sw_each_position(0, static_cast<uint64_t>(given.problem.kept.count), [&](uint64_t result) {
        const sw_round_args &args = sw_in_place(given);
        const sw_offsets offsets = sw_offsets_at(&args.problem.kept, result);
        int64_t *cell = args.problem.cells + offsets.first / int64_t{sizeof(int64_t)};
        if (!sw_is_sum(args.rules.form.op)) {
            store_extreme(args, cell, result, offsets.second);
            return;
        }
        bool overflowed = false;
        sw_store_bits(static_cast<char *>(args.problem.value) + offsets.second,
                      args.rules.recipe.result_width,
                      sw_round_sum_cell(cell, &args.rules, &overflowed));
        if (overflowed) {
            overflows.note(result);
        }
    });
    overflows.report(sw_in_place(given).faults, SW_FAULT_OVERFLOW);
}

/* Each thread works in a column of shared memory. */
SW_KERNEL(SW_STRIDED_THREADS) round_variances(const sw_variance_args argument) {
    const sw_variance_args &given = SW_ARGUMENT(argument);
    sw_each_position(0, static_cast<uint64_t>(given.problem.kept.count), [&](uint64_t result) {
        const sw_variance_args &args = sw_in_place(given);
        const uint64_t bits = sw_round_variance_cells(
            &args.problem, static_cast<int64_t>(result), &args.recipe,
            sw_shared<int64_t>() + threadIdx.x, static_cast<int>(blockDim.x));
        sw_store_bits(static_cast<char *>(args.problem.value) +
                          sw_offsets_at(&args.problem.kept, result).second,
                      args.recipe.result.result_width, bits);
    });
}

} // namespace

SW_PLAIN_LAUNCHER(sw_launch_absorb, absorb, sw_absorb_args)
SW_PLAIN_LAUNCHER(sw_launch_merge_cells, merge_cells, sw_merge_problem)
SW_PLAIN_LAUNCHER(sw_launch_round_cells, round_cells, sw_round_args)
SW_PLAIN_LAUNCHER(sw_launch_round_variances, round_variances, sw_variance_args)
