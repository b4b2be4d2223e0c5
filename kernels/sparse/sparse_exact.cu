/* This sums again, exactly, the results of a sparse product that are in doubt. A block takes those
 * of one word at a time, and shares out its threads and its bank's columns among them. */
#include "kernels/block/grid_loops.cuh"
#include "kernels/block/wave.cuh"
#include "kernels/exact/sum_bank.cuh"
#include "kernels/sparse/sparse_args.h"

namespace {

struct marked_words {
    uint32_t count;
    uint32_t unused;
    uint32_t marks[SW_SPARSE_THREADS];
    uint32_t places[SW_SPARSE_THREADS];
};

static_assert(sizeof(marked_words) == SW_SPARSE_LIST_BYTES);
static_assert(SW_SPARSE_THREADS <= 512, "the bound in sw_bank_sink::count");

struct located {
    uint64_t segment;
    int64_t column; /* It is the offset in a row of the table. */
    char *result;
};

/* This finds the result of a word's mark, after passing over `earlier` of them. */
SW_DEVICE located locate(const sw_sparse_args &args, uint64_t word, uint32_t marks,
                         uint32_t earlier) {
    SW_NO_UNROLL
    for (; earlier > 0; earlier--) {
        marks &= marks - 1;
    }
    uint64_t segment = word * SW_SPARSE_WORD_BITS + sw_first_lane(marks);
    const sw_offsets offsets =
        sw_offsets_from(&args.row, 0, sw_take_remainder(&segment, &args.columns));
    return {segment, offsets.first,
            static_cast<char *>(args.problem.result) +
                (static_cast<int64_t>(segment) * args.problem.result_stride + offsets.second)};
}

/* The place after a segment's last entry stands for its old result. */
SW_DEVICE void add_terms(const sw_sparse_args &given, const located &mine, uint32_t lane,
                         uint32_t lanes, sw_bank_sink &sink) {
    const sw_entries entries = sw_entries_of(&given.problem, &given.recipe, mine.segment);
    const uint64_t end = entries.end + ((given.problem.flags & SW_ACCUMULATE) != 0);
    SW_NO_UNROLL
    for (uint64_t entry = entries.begin + lane; entry < end; entry += lanes) {
        const sw_sparse_args &args = sw_in_place(given);
        sw_product product = entry < entries.end
                                 ? sw_sparse_term(&args.problem, &args.recipe, entry, mine.column)
                                 : sw_old_term(&args.recipe, mine.result);
        sink.note(product.flags);
        SW_NO_UNROLL
        while (product.magnitude != 0) {
            const int shift = product.shift;
            sink.add(sw_take_piece(&product), shift);
        }
        sink.count(1);
    }
}

SW_DEVICE void sum_word(const sw_sparse_args &given, const sw_bank &bank, uint64_t word,
                        uint32_t marks) {
    const uint32_t count = sw_count_lanes(marks);
    const auto bits = static_cast<uint32_t>(64 - __clzll(count - 1));
    const uint32_t lanes = SW_SPARSE_THREADS >> bits;
    const uint32_t replicas = SW_SPARSE_WORD_BITS >> bits;
    if (const uint32_t mine = threadIdx.x % (1U << bits); mine < count) {
        sw_bank_sink sink(bank);
        sink.start(threadIdx.x % SW_SPARSE_WORD_BITS);
        add_terms(sw_in_place(given), locate(sw_in_place(given), word, marks, mine),
                  threadIdx.x >> bits, lanes, sink);
        sink.stop();
    }
    __syncthreads();
    if (threadIdx.x < count) {
        const sw_total total = bank.take_total({threadIdx.x, 1U << bits, replicas}, 1);
        const sw_sparse_args &args = sw_in_place(given);
        sw_store_bits(locate(args, word, marks, threadIdx.x).result,
                      args.recipe.result.result_width, sw_float_result(total, &args.recipe.result));
    }
    __syncthreads();
}

SW_KERNEL(SW_SPARSE_THREADS) sum_doubts(const sw_sparse_args args) {
    const sw_sparse_args &given = SW_ARGUMENT(args);
    auto *list = sw_shared<marked_words>();
    const sw_bank bank(list + 1, given.recipe.result.window, SW_SPARSE_WORD_BITS);
    sw_wait_for_previous_kernel();
    sw_each_tile(0, given.words, given.words_per_block, [&](uint64_t first) {
        const sw_sparse_args &now = sw_in_place(given);
        const bool exists = threadIdx.x < now.words_per_block && first + threadIdx.x < now.words;
        const uint32_t marks = exists ? now.doubts[first + threadIdx.x] : 0;
        __syncthreads();
        if (threadIdx.x == 0) {
            list->count = 0;
        }
        __syncthreads();
        if (marks != 0) {
            const uint32_t place = atomicAdd(&list->count, 1U);
            list->marks[place] = marks;
            list->places[place] = threadIdx.x;
        }
        __syncthreads();
        SW_NO_UNROLL
        for (uint32_t i = 0; i < list->count; i++) {
            sum_word(sw_in_place(given), bank, first + list->places[i], list->marks[i]);
        }
    });
}

} // namespace

SW_EARLY_LAUNCHER(sw_launch_sparse_exact, sum_doubts, sw_sparse_args)
