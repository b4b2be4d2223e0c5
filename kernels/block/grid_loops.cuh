/* These loops share positions or tiles among a grid's threads or blocks. */
#pragma once

#include "kernels/block/device.cuh"

/* This shares [begin, end) among the grid's threads. Each sees its positions in ascending order. */
template <class Visitor>
SW_DEVICE void sw_each_position(uint64_t begin, uint64_t end, Visitor visit) {
    SW_NO_UNROLL
    for (uint64_t position = sw_block_start(begin, blockIdx.x, blockDim.x) + threadIdx.x;
         position < end; position += sw_grid_step(gridDim.x, blockDim.x)) {
        visit(position);
    }
}

/* This shares the tiles of [begin, end), `share` positions each, among the grid's blocks. */
template <class Visitor>
SW_DEVICE void sw_each_tile(uint64_t begin, uint64_t end, uint32_t share, Visitor visit) {
    SW_NO_UNROLL
    for (uint64_t first = sw_block_start(begin, blockIdx.x, share); first < end;
         first += sw_grid_step(gridDim.x, share)) {
        visit(first);
    }
}

/* This shares [begin, end), under 2^32 positions, among a block's threads. visit(first, count) gets
 * up to a batch of them, a block's width apart. */
template <uint32_t Threads, uint32_t Batch, class Visitor>
SW_DEVICE void sw_each_batch(uint64_t begin, uint64_t end, Visitor visit) {
    SW_NO_UNROLL
    for (uint64_t first = begin + threadIdx.x; first < end; first += Batch * Threads) {
        visit(first, sw_lesser(static_cast<uint32_t>(end - first - 1) / Threads + 1, Batch));
    }
}

/* This hands the numbers below `count` to the grid's blocks as they come free, so that those in
 * progress are always neighbours. `drawn` starts at 0. The two words of `mailbox` are in shared
 * memory. */
template <class Visitor>
SW_DEVICE void sw_each_in_order(uint32_t count, uint32_t *drawn, uint32_t *mailbox, Visitor visit) {
    SW_NO_UNROLL
    for (uint32_t number = blockIdx.x, turn = 0; number < count; turn ^= 1) {
        const uint32_t next = threadIdx.x == 0 ? atomicAdd(drawn, 1U) : 0;
        visit(number);
        if (threadIdx.x == 0) {
            mailbox[turn] = gridDim.x + next;
        }
        __syncthreads();
        number = mailbox[turn];
    }
}
