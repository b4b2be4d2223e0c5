#include "scatter.h"

#include "format.h"
#include "vendor.h"

enum {
    LEAST_WINNER_ENTRIES = 1 << 14 /* fewer would spend all the time launching pieces */
};

static sw_index_args args_of(const sw_call *call, const sw_index_problem *problem,
                             sw_move_mode mode) {
    sw_index_args args = {.table = problem->table,
                          .values = problem->values,
                          .index = problem->index,
                          .items = problem->items,
                          .row = problem->row,
                          .end = (uint64_t)problem->items.count,
                          .slots = (uint64_t)problem->slots,
                          .slot_stride = problem->slot_stride,
                          .index_sign_bit = sw_integer_sign_bit(problem->index_type),
                          .base = (uint64_t)problem->base,
                          .index_width = (uint32_t)sw_type_bytes(problem->index_type),
                          .mode = mode,
                          .faults = {call->fault, call->ticket}};
    uint64_t alignment = (uintptr_t)args.values;
    if (args.slots > 0) {
        alignment |= (uintptr_t)args.table | (uint64_t)args.slot_stride;
    }
    for (int64_t axis = 0; axis < args.items.ndim; axis++) {
        alignment |= (uint64_t)args.items.strides[1][axis];
    }
    args.word_bytes = sw_plan_words(&args.row, (uint64_t)problem->width, alignment);
    return args;
}

static sw_launch strided_launch(const sw_call *call, uint64_t count) {
    return sw_plan_launch(call, count, 0, SW_STRIDED_THREADS, SW_STRIDED_BLOCKS_PER_UNIT);
}

static sw_status move_items(const sw_call *call, const sw_index_args *args) {
    const uint64_t items = args->end - args->begin;
    if (args->mode != SW_MOVE_SCATTER_WINNERS && args->row.count == 1 && args->index_width >= 4 &&
        sw_is_contiguous(&args->items, 0, args->index_width) &&
        sw_is_contiguous(&args->items, 1, args->word_bytes)) {
        const sw_launch launch = sw_plan_launch(call, items, SW_DENSE_THREADS * SW_DENSE_ITEMS,
                                                SW_DENSE_THREADS, SW_DENSE_BLOCKS_PER_UNIT);
        return sw_gpu_check(sw_launch_move_dense(&launch, args), "the indexing kernel", call->why);
    }
    const sw_launch launch = strided_launch(call, items * (uint64_t)args->row.count);
    return sw_gpu_check(sw_launch_move_rows(&launch, args), "the row indexing kernel", call->why);
}

sw_status sw_gpu_gather(const sw_call *call, const sw_index_problem *problem) {
    const sw_index_args args = args_of(call, problem, SW_MOVE_GATHER);
    return move_items(call, &args);
}

static bool can_collide(const sw_index_problem *problem) {
    return !(problem->flags & SW_UNIQUE) && problem->items.count > 1 && problem->slots > 0;
}

/* A power of two. It follows the number of indices, so a huge table costs nothing extra. */
static uint64_t preferred_entries(const sw_index_problem *problem) {
    const uint64_t enough = sw_min(2 * (uint64_t)problem->items.count, (uint64_t)problem->slots);
    uint64_t entries = 1;
    while (entries < enough && entries < SW_MOST_WINNER_ENTRIES) {
        entries *= 2;
    }
    return entries;
}

sw_scratch sw_gpu_scatter_scratch(void *device, const sw_index_problem *problem) {
    (void)device;
    const uint64_t entries = can_collide(problem) ? preferred_entries(problem) : 0;
    return (sw_scratch){sw_min(entries, LEAST_WINNER_ENTRIES) * sizeof(uint32_t),
                        entries * sizeof(uint32_t)};
}

/* Pieces run in order, so a later one overwrites an earlier one, as the last index must. */
static sw_status scatter_last_wins(const sw_call *call, const sw_index_problem *problem) {
    sw_index_args args = args_of(call, problem, SW_MOVE_SCATTER_WINNERS);
    uint64_t entries = preferred_entries(problem);
    while (entries * sizeof(uint32_t) > call->scratch_bytes) {
        entries /= 2;
    }
    const bool hashed = args.slots > entries;
    const uint64_t piece = hashed ? entries / 2 : UINT64_C(1) << 31;
    args.winners = (sw_winners){call->scratch, hashed ? (uint32_t)(entries - 1) : 0};

    const uint64_t count = (uint64_t)problem->items.count;
    sw_status status = SW_OK;
    for (; status == SW_OK && args.begin < count; args.begin = args.end) {
        args.end = sw_min(args.begin + piece, count);
        const sw_launch launch = strided_launch(call, args.end - args.begin);
        SW_GPU_CALL(call->why, MemsetAsync, call->scratch, 0,
                    sw_min(entries, args.slots) * sizeof(uint32_t), call->stream);
        SW_GPU_TRY(sw_launch_claim_slots(&launch, &args), "the claiming kernel", call->why);
        status = move_items(call, &args);
    }
    return status;
}

sw_status sw_gpu_scatter(const sw_call *call, const sw_index_problem *problem) {
    if (can_collide(problem)) {
        return scatter_last_wins(call, problem);
    }
    const sw_index_args args = args_of(call, problem, SW_MOVE_SCATTER);
    return move_items(call, &args);
}
