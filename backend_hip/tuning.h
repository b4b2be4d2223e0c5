/* Tuning numbers for AMD GPUs: estimates, not measured on one. None of them changes a result.
 * THREADS: in a block, a power of two. VECTORS: 16-byte loads that a thread has in flight.
 * BLOCKS_PER_UNIT: the most blocks in a grid for each compute unit. */
#ifndef SW_HIP_TUNING_H
#define SW_HIP_TUNING_H

enum {
    SW_SUM_THREADS = 256,
    SW_SUM_VECTORS = 8,
    SW_SUM_BLOCKS_PER_UNIT = 32,
    SW_SUM_COLUMNS = 32, /* copies of a block's accumulator */

    SW_EXTREME_THREADS = 256,
    SW_EXTREME_VECTORS = 4,
    SW_EXTREME_BLOCKS_PER_UNIT = 32,
    SW_EXTREME_FINISH_THREADS = 1024,

    SW_HISTOGRAM_THREADS = 1024,
    SW_HISTOGRAM_VECTORS = 1, /* with 2, narrow samples spill out of 128 registers */
    SW_HISTOGRAM_BLOCKS_PER_UNIT = 2,

    SW_DENSE_THREADS = 256, /* scatter and gather of contiguous items */
    SW_DENSE_ITEMS = 4,
    SW_DENSE_BLOCKS_PER_UNIT = 1 << 16,

    SW_FILL_THREADS = 256,
    SW_FILL_VECTORS = 4,
    SW_FILL_BLOCKS_PER_UNIT = 1 << 12,

    SW_STRIDED_THREADS = 256, /* every kernel that takes one element at a time */
    SW_STRIDED_BLOCKS_PER_UNIT = 32,

    SW_MOST_PER_BLOCK = 1 << 30,     /* elements in one launch; more would let counters wrap */
    SW_MOST_WINNER_ENTRIES = 1 << 20 /* last-wins scatter: 4 MiB, to stay in the L2 cache */
};

#endif
