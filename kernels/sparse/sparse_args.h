/* sparse.c plans a sparse product, and passes these to its kernels.
 *
 * A group of lanes takes a job: a segment, and a tile of the table's columns. Its lanes lie across
 * the tile, and then along the segment. The host never reads the offsets, so it plans for the mean
 * length. A whole wave takes each far longer segment.
 *
 * The entries are also cut into chunks, whatever the offsets are. The first launch checks the
 * offsets, and marks the chunks that lie wholly within a segment. The second sums those, so that
 * the third has under two chunks' entries to read for any job. The last sums again, exactly, the
 * results that the third marked as in doubt. */
#pragma once

#include "arithmetic/sparse_terms.h"
#include "kernels/runtime/divided_layout.h"
#include "vendor.h"

enum {
    SW_SPARSE_GROUP_BITS = 5,       /* A group has at most 2^this lanes. */
    SW_SPARSE_MOST_CHUNK_BITS = 30, /* So two chunks' entries can be counted in 32 bits. */
    SW_SPARSE_WORD_BITS = 32,       /* The marks of so many results share a word. */
    SW_BOUNDS_BYTES = 16,
    SW_PRECISE_BOUNDS_BYTES = 24,
    /* The last launch lists its words that have marks, in shared memory, after their count. */
    SW_SPARSE_LIST_BYTES = 8 + 8 * SW_SPARSE_THREADS
};

/* A lane that reads words of the table has so many columns. */
SW_ANYWHERE uint32_t sw_packed_columns(uint32_t width) {
    return width == 8 ? 2 : 4;
}

typedef struct sw_sparse_args {
    sw_sparse_problem problem;
    sw_sparse_recipe recipe;
    sw_divided_layout row;
    sw_fault_sink faults;
    bool packed;
    bool sums_chunks;
    uint32_t across_bits;
    uint32_t along_bits;
    uint32_t chunk_bits;
    uint32_t words_per_block;
    sw_divisor tiles;
    sw_divisor columns;
    uint64_t jobs;
    uint64_t longest; /* A group leaves a longer segment to its wave. */
    uint64_t ahead;   /* The prefetch runs so many entries ahead. */
    uint64_t words;
    uint32_t *doubts; /* It has a bit for each result. */
    uint8_t *wanted;  /* It has a byte for each chunk. */
    char *totals;     /* Each chunk has bounds for each column. */
} sw_sparse_args;

SW_LAUNCHER sw_launch_sparse_survey(const sw_launch *launch, const sw_sparse_args *args);
SW_LAUNCHER sw_launch_sparse_sums(const sw_launch *launch, const sw_sparse_args *args);
SW_LAUNCHER sw_launch_sparse_exact(const sw_launch *launch, const sw_sparse_args *args);
