/* sparse.c plans a sparse product, and passes these to its kernels.
 *
 * A group of lanes takes a job: a segment, and a tile of the table's columns. Its lanes lie across
 * the tile, and then along the segment. The host never reads the offsets, so it plans for the mean
 * length. A whole wave takes each far longer segment.
 *
 * The entries are also cut into chunks, whatever the offsets are. The first launch checks the
 * offsets, and marks the chunks that lie wholly within a segment. The second sums those, so that
 * the third has under two chunks' entries to read for any job. The last sums again, exactly, the
 * results that the third marked as in doubt.
 *
 * A long segment that started late would end long after all the others. So the entries are also cut
 * into stretches, and the first launch names the leader of each: a segment that begins in it and is
 * at least as long. The third launch takes the leaders first. */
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

/* The kernels are bound by their instructions, so the first two kinds count in 32 bits. All their
 * counts are below 2^31, their strides from 0 to below 2^26, their rows have one axis, and their
 * results have the table's type, or f32 for a narrower one. */
typedef enum sw_sparse_kind {
    SW_SPARSE_USUAL,
    SW_SPARSE_PACKED, /* A lane reads several columns as one word. */
    SW_SPARSE_GENERAL
} sw_sparse_kind;

typedef enum sw_sparse_stride {
    SW_RESULT_STRIDE,
    SW_OFFSETS_STRIDE,
    SW_INDEX_STRIDE,
    SW_WEIGHT_STRIDE,
    SW_SLOT_STRIDE,
    SW_COLUMN_STRIDE,
    SW_RESULT_COLUMN_STRIDE,
    SW_SPARSE_STRIDES
} sw_sparse_stride;

#define SW_PACKED_COLUMNS(width) ((width) == 8 ? 2U : 4U)

typedef struct sw_sparse_args {
    sw_sparse_problem problem;
    sw_sparse_recipe recipe;
    sw_divided_layout row;
    sw_fault_sink faults;
    int64_t strides[SW_SPARSE_STRIDES];
    uint32_t narrow_strides[SW_SPARSE_STRIDES];
    sw_sparse_kind kind;
    bool sums_chunks;
    bool follows_chunks;
    uint32_t across_bits;
    uint32_t along_bits;
    uint32_t chunk_bits;
    uint32_t stretch_bits;
    uint32_t words_per_block;
    sw_divisor tiles;
    sw_divisor columns;
    uint64_t jobs;
    uint64_t longest; /* A group leaves a longer segment to its wave. */
    uint64_t words;
    uint64_t stretches;
    uint32_t *doubts;  /* It has a bit for each result. */
    uint64_t *leaders; /* Each stretch has one more than its leader's number, or 0. */
    uint8_t *wanted;   /* It has a byte for each chunk. */
    char *totals;      /* Each chunk has bounds for each column. */
} sw_sparse_args;

/* These chunks lie wholly within a segment. There are none unless first < end. */
typedef struct sw_chunk_range {
    uint64_t first;
    uint64_t end;
} sw_chunk_range;

SW_ANYWHERE sw_chunk_range sw_chunks_within(const sw_sparse_args *args, uint64_t begin,
                                            uint64_t end) {
    const sw_chunk_range range = {(begin + ((1U << args->chunk_bits) - 1)) >> args->chunk_bits,
                                  end >> args->chunk_bits};
    return range;
}

SW_LAUNCHER sw_launch_sparse_survey(const sw_launch *launch, const sw_sparse_args *args);
SW_LAUNCHER sw_launch_sparse_sums(const sw_launch *launch, const sw_sparse_args *args);
SW_LAUNCHER sw_launch_sparse_exact(const sw_launch *launch, const sw_sparse_args *args);
