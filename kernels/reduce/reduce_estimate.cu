/* This sums a small array, where what counts is the time to the first result. The result stands
 * only if estimate.cuh proves it.
 *
 * One block does it all. With more, a first launch leaves an estimate from each, and every block of
 * a second merges them in the same order. So they agree on whether the result is certain, and if it
 * is not, they share the exact sum. */
#include "kernels/exact/estimate.cuh"
#include "kernels/exact/sum_bank.cuh"
#include "kernels/exact/sum_terms.cuh"
#include "kernels/reduce/reduce.h"

namespace {

/* The depth covers a thread's elements and estimates, and two merges of at most 2^10 threads. */
constexpr uint32_t depth = SW_SMALL_ELEMENTS + SW_SMALL_MOST_BLOCKS / SW_SMALL_THREADS + 1 + 2 * 10;

constexpr int fewest_elements = 4;

template <int Elements, class Terms>
SW_DEVICE void add_tile(const sw_small_args &args, sw_estimator<Terms> *sum) {
    const uint32_t first = blockIdx.x * SW_SMALL_THREADS * Elements + threadIdx.x;
    if (first < args.count) {
        const auto mine = typename Terms::loader_t{args.input} + first * args.stride;
        sum->add(mine.template spaced<Elements>(SW_SMALL_THREADS * args.stride,
                                                (args.count - first - 1) / SW_SMALL_THREADS + 1,
                                                Terms::padding),
                 args.recipe.squares);
    }
}

/* Every thread of the block must call it, and gets the answer. */
template <class Terms>
SW_DEVICE void merge_block(sw_estimator<Terms> *sum) {
    constexpr uint32_t waves = SW_SMALL_THREADS / SW_WAVE;
    auto *of_wave = sw_shared<sw_estimate>();
    sum->template merge_lanes<SW_WAVE>();
    if (sw_leads_wave()) {
        of_wave[threadIdx.x / SW_WAVE] = sum->state;
    }
    __syncthreads();
    sum->state = of_wave[threadIdx.x % waves];
    sum->template merge_lanes<waves>();
}

/* This merges the block's total into the one in scratch. The last block to do so gets the whole
 * back. */
SW_DEVICE bool finishes_last(const sw_small_args &args, const sw_bank &bank) {
    const auto words = static_cast<int>(sw_exact_words(args.recipe.window));
    SW_NO_UNROLL
    for (int word = 0; word < words; word++) {
        bank.merge_word(word, bank.take(word, {0, 1, SW_SUM_COLUMNS}), args.total);
    }
    __threadfence();
    if (atomicAdd(sw_atomic(args.total + words), 1) + 1 < gridDim.x) {
        return false;
    }
    __threadfence();
    SW_NO_UNROLL
    for (int word = 0; word < words; word++) {
        bank.put(word, 0, static_cast<int64_t>(atomicAdd(sw_atomic(args.total + word), 0)));
    }
    return true;
}

template <class Terms>
SW_DEVICE void sum_exactly(const sw_small_args &args) {
    __syncthreads();
    const sw_bank bank(sw_shared<int64_t>(), args.recipe.window, SW_SUM_COLUMNS);
    __syncthreads();
    sw_add_each<Terms>(args.recipe, bank, threadIdx.x % SW_SUM_COLUMNS, {args.input}, args.stride,
                       {sw_block_start(threadIdx.x, blockIdx.x, SW_SMALL_THREADS),
                        sw_grid_step(gridDim.x, SW_SMALL_THREADS), args.count});
    __syncthreads();
    if (threadIdx.x == 0 && (gridDim.x == 1 || finishes_last(args, bank))) {
        const sw_total total = bank.take_total({0, 1, SW_SUM_COLUMNS}, args.count);
        sw_store_bits(args.result, args.recipe.result_width, sw_float_result(total, &args.recipe));
    }
}

template <class Terms>
SW_KERNEL(SW_SMALL_THREADS) estimate_small(const sw_small_args arguments) {
    const sw_small_args &args = SW_ARGUMENT(arguments);
    sw_estimator<Terms> sum;
    if (args.estimate_count > 0) {
        sw_wait_for_previous_kernel();
        SW_NO_UNROLL
        for (uint32_t i = threadIdx.x; i < args.estimate_count; i += SW_SMALL_THREADS) {
            sum.merge(args.estimates[i]);
        }
    } else if (args.count <= SW_SMALL_THREADS * fewest_elements) {
        add_tile<fewest_elements>(args, &sum);
    } else {
        sw_let_next_kernel_start();
        add_tile<SW_SMALL_ELEMENTS>(args, &sum);
    }
    merge_block(&sum);

    uint64_t bits = 0;
    if (args.estimate_count == 0 && gridDim.x > 1) {
        if (threadIdx.x == 0) {
            args.estimates[blockIdx.x] = sum.state;
        }
        if (blockIdx.x == 0 && threadIdx.x <= sw_exact_words(args.recipe.window)) {
            args.total[threadIdx.x] = 0;
        }
    } else if (!sum.settle(args.recipe, args.count, depth, &bits)) {
        sum_exactly<Terms>(args);
    } else if (blockIdx.x == 0 && threadIdx.x == 0) {
        sw_store_bits(args.result, args.recipe.result_width, bits);
    }
}

} // namespace

SW_LAUNCHER sw_launch_small_sum(const sw_launch *launch, sw_type type, const sw_small_args *args) {
    return sw_for_narrow_terms(type, [&](auto terms) {
        const auto kernel = estimate_small<decltype(terms)>;
        if (args->estimate_count > 0) {
            return sw_start_early(kernel, launch, args);
        }
        return sw_start(kernel, launch, args);
    });
}
