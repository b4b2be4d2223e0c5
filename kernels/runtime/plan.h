/* Launches and loops are planned by plain functions of plain numbers, so that they can be tested at
 * sizes that no memory holds.
 *
 * Positions are unsigned here and in the kernels. They stay below 2^63, so one more step of a grid,
 * which is below 2^63 too, cannot wrap. */
#pragma once

#include "arithmetic/anywhere.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    SW_VECTOR_BYTES = 16,    /* It is the widest load and store. */
    SW_TILE_ALIGNMENT = 128, /* It is a cache line. */
    SW_SCAN_BYTES = 128      /* A scan of 32-bit values takes one for each wave of a block. */
};

typedef struct sw_limits {
    uint64_t units;        /* They are multiprocessors or compute units. */
    uint64_t max_blocks;   /* A grid has at most so many, which is below 2^32. */
    uint64_t max_threads;  /* It bounds a grid's blocks x threads. */
    uint64_t shared_bytes; /* One block may have so many. */
} sw_limits;

typedef struct sw_launch {
    void *stream;
    uint32_t blocks;       /* It is at most max_blocks. */
    uint32_t threads;      /* It is at most 1,024. */
    uint32_t shared_bytes; /* It is at most a few hundred KiB. */
} sw_launch;

/* A sweep is positions [begin, end) of an operand. [body, tail) is whole tiles, contiguous and
 * aligned, which a block reads as vectors. The rest is taken one element at a time. */
typedef struct sw_sweep {
    uint64_t begin;
    uint64_t body;
    uint64_t tail;
    uint64_t end;
} sw_sweep;

/* This gives where a block starts, when each takes `share` positions a turn. The hardware's block
 * numbers are 32 bits wide, and their products must not be. */
SW_ANYWHERE uint64_t sw_block_start(uint64_t begin, uint32_t block, uint32_t share) {
    return begin + (uint64_t)block * share;
}

/* This gives how far each block moves between its turns. */
SW_ANYWHERE uint64_t sw_grid_step(uint32_t blocks, uint32_t share) {
    return (uint64_t)blocks * share;
}

/* This plans a grid for `count` positions, at least 1, of which a block takes `tile` a turn, or one
 * a thread if `tile` is 0. It has at most `blocks_per_unit` blocks for each unit; they loop over
 * the rest. */
sw_launch sw_plan_grid(const sw_limits *limits, uint64_t count, uint64_t tile, uint32_t threads,
                       uint64_t blocks_per_unit);

/* `tile` counts elements, and is 0 for an operand that has to be taken one element at a time. */
sw_sweep sw_plan_sweep(uintptr_t address, uint64_t width, uint64_t tile, uint64_t begin,
                       uint64_t end);

/* This counts the elements of a block's tile. It is 0 if the operand is not contiguous, or
 * `vectors` is 0. */
uint64_t sw_plan_tile(const sw_layout *layout, uint64_t width, uint32_t threads, uint32_t vectors);

bool sw_is_contiguous(const sw_layout *layout, int operand, uint64_t width);

/* This rewrites a two-operand layout of elements as one of the widest words, up to a vector, that
 * can move them, and returns the words' bytes. `alignment` is the OR of every address and every
 * other stride that is added to this layout's offsets. */
uint32_t sw_plan_words(sw_layout *layout, uint64_t width, uint64_t alignment);

#ifdef __cplusplus
}
#endif
