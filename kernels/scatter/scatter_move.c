/* This plans items that go straight to their slots. */
#include "kernels/scatter/scatter_move.h"

#include "vendor.h"

static sw_status move_dense(const sw_call *call, const sw_move_args *args) {
    const sw_launch launch =
        sw_plan_launch(call, args->items.end - args->items.begin, SW_DENSE_THREADS * SW_DENSE_ITEMS,
                       SW_DENSE_THREADS, SW_DENSE_BLOCKS_PER_UNIT);
    return sw_gpu_check(sw_launch_move_dense(&launch, args), "the indexing kernel", call->why);
}

static sw_status move_narrow(const sw_call *call, const sw_items *items, bool gathers) {
    const uint64_t words = (uint64_t)items->row.count;
    const sw_narrow_args args = {*items, gathers,
                                 (uint32_t)(SW_DENSE_THREADS * SW_DENSE_ITEMS / words),
                                 (uint32_t)sw_divide_up(1U << SW_RECIPROCAL_BITS, words)};
    const sw_launch launch = sw_plan_launch(call, items->end - items->begin, args.tile_items,
                                            SW_DENSE_THREADS, SW_DENSE_BLOCKS_PER_UNIT);
    return sw_gpu_check(sw_launch_move_narrow(&launch, &args), "the narrow row kernel", call->why);
}

static bool is_dense(const sw_items *items) {
    const uint64_t width = items->word_bytes;
    const uint64_t row_bytes = (uint64_t)items->row.count * width;
    return items->index_width >= 4 && sw_is_contiguous(&items->layout, 0, items->index_width) &&
           row_bytes <= SW_TILE_ALIGNMENT && sw_is_contiguous(&items->layout, 1, row_bytes) &&
           (items->row.count == 1 ||
            (sw_is_contiguous(&items->row, 0, width) && sw_is_contiguous(&items->row, 1, width)));
}

/* A lane takes several words only if those of its neighbours already fill a cache line. */
static uint32_t lane_bits_for(const sw_items *items, uint32_t words_for_lane) {
    const uint64_t words = (uint64_t)items->row.count;
    const uint64_t lanes = sw_max(sw_min(words, SW_TILE_ALIGNMENT / items->word_bytes),
                                  sw_divide_up(words, words_for_lane));
    return sw_ceil_log2(sw_min(lanes, SW_DENSE_THREADS));
}

sw_status sw_move_items(const sw_call *call, sw_move_args args) {
    const sw_items *items = &args.items;
    const bool replaces = args.combiner.op == SW_COMBINE_REPLACE;
    if (replaces && !args.winners.entries && is_dense(items)) {
        return items->row.count == 1 ? move_dense(call, &args)
                                     : move_narrow(call, items, args.gathers);
    }
    const uint32_t words_for_lane = replaces ? SW_DENSE_ITEMS : 1;
    args.is_one_run_of_vectors = items->word_bytes == SW_VECTOR_BYTES &&
                                 sw_is_contiguous(&items->row, 0, SW_VECTOR_BYTES) &&
                                 sw_is_contiguous(&items->row, 1, SW_VECTOR_BYTES);
    args.lane_bits = lane_bits_for(items, words_for_lane);
    args.stretches = sw_divide_up((uint64_t)items->row.count, words_for_lane << args.lane_bits);
    const uint64_t rows = args.winners.entries ? args.winners.count : items->end - items->begin;
    const sw_launch launch =
        sw_plan_launch(call, rows * args.stretches, SW_DENSE_THREADS >> args.lane_bits,
                       SW_DENSE_THREADS, SW_ROWS_BLOCKS_PER_UNIT);
    return sw_gpu_check(sw_launch_move_rows(&launch, &args), "the row indexing kernel", call->why);
}
