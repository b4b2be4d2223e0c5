/* These are the default tuning numbers, which were measured on NVIDIA's GPUs. None of them changes
 * a result. A vendor includes this, and then overrides a number with a macro of the same name.
 *
 * THREADS is the size of a block, and a power of two. VECTORS counts the 16-byte loads that a
 * thread has in flight. BLOCKS_PER_UNIT bounds a grid, for each multiprocessor or compute unit.
 * RESIDENT counts the blocks that one unit should hold at once. */
#pragma once

enum {
    SW_SUM_THREADS = 256,
    SW_SUM_VECTORS = 8,
    SW_SUM_BLOCKS_PER_UNIT = 128,
    SW_SUM_COLUMNS = 32,        /* A block's accumulator has so many copies. */
    SW_SUM_MOST_PARTIALS = 256, /* Up to so many tiles, each block writes a total of its own. */

    SW_SMALL_THREADS = 256, /* These sum small arrays of narrow floats. */
    SW_SMALL_ELEMENTS = 16, /* Each thread takes so many. */
    SW_SMALL_MOST_BLOCKS = 1024,
    SW_SMALL_EXACT_BLOCKS = 64, /* They stand by, in case the estimate does not settle it. */

    SW_AXES_THREADS = 256, /* These find extremes and float sums, along any axes. */
    SW_AXES_RESIDENT = 4,
    SW_AXES_BLOCKS_PER_UNIT = 1 << 12,
    SW_AXES_ADJACENT_BYTES = 128, /* A block reads at least so much of a matrix row together. */
    SW_AXES_ROUNDS = 16,          /* Blocks that fill the GPU so many times end together. */
    SW_AXES_FEWEST_PIECES = 16,   /* They read so many each, to be worth their merges. */
    SW_AXES_CHUNK_ROUNDS = 2,     /* These two are the same for chunks. */
    SW_AXES_CHUNK_PIECES = 64,
    SW_AXES_PIECES_FOR_A_LAUNCH = 2, /* A second launch takes as long as reading so many. */
    SW_AXES_BANK_BYTES = 36 << 10,
    SW_MOMENTS_RESIDENT = 3,          /* Dots and variances need more registers. */
    SW_WIDE_DOT_RESIDENT = 2,         /* A dot of f64 needs yet more. */
    SW_MOMENTS_LONG_SEGMENT = 1024,   /* One this long, and far above the mean, is put off. */
    SW_MOMENTS_LONGER_SEGMENTS = 256, /* Each further pass takes some so many times as long. */

    SW_PARTS_THREADS = 256,     /* These reduce segments, and sum exactly along axes. */
    SW_PARTS_ELEMENTS = 16,     /* A thread has so many in flight. */
    SW_PARTS_TINY_ELEMENTS = 4, /* One thread finishes such a result in registers. */
    SW_PARTS_TINY_JOBS = 4,     /* It has so many of those in flight. */
    SW_PARTS_BLOCKS_PER_UNIT = 64,
    SW_PARTS_BLOCKS_TO_FILL = 8, /* With fewer for each unit, long results are cut into chunks. */
    SW_PARTS_BANK_BYTES = 36 << 10, /* A block's accumulators get this shared memory. */
    SW_PARTS_ADJACENT_BYTES = 1024, /* A block reads so much of a matrix row together. */
    SW_PARTS_LONGEST_MEDIUM = 4096, /* A longer segment is cut into chunks. */
    SW_PARTS_LONGEST_COLUMN = 256,  /* So is a segment of more rows. */
    SW_PARTS_CHUNKS_PER_UNIT = 256, /* Long segments make so many, if they are the whole input. */
    SW_PARTS_SHARE_IN_SHORT_CHUNKS = 16, /* A segment with over 1 / this of them joins some. */
    SW_PARTS_MOST_JOINED_CHUNKS = 4,
    SW_PARTS_CHUNK_LANES = 32,
    SW_PARTS_RESIDENT = 4,

    SW_ESTIMATE_THREADS = 64, /* These sum the floats of segments. */
    SW_ESTIMATE_RESIDENT = 16,
    SW_ESTIMATE_BLOCKS_PER_UNIT = 2048,
    SW_ESTIMATE_OFFSETS_AHEAD = 1 << 18, /* The GPU works on fewer segments at once. */
    SW_ESTIMATE_ALONE_ELEMENTS = 8,      /* A thread reads a result of so many alone. */
    SW_ESTIMATE_GROUP = 4,               /* So many lanes share a longer one. */
    SW_ESTIMATE_GROUP_ELEMENTS = 8,
    SW_ESTIMATE_LONGEST_IN_GROUP = 64,
    SW_ESTIMATE_WAVE_ELEMENTS = 16,
    SW_ESTIMATE_LONGEST_FOR_PREFIXES = 48, /* It is the segments' mean length. */
    SW_ESTIMATE_COLUMNS = 4,               /* A wave's exact accumulator has so many copies. */

    SW_HISTOGRAM_THREADS = 1024, /* These count contiguous runs. */
    SW_HISTOGRAM_VECTORS = 4,
    SW_HISTOGRAM_WORD_VECTORS = 8, /* This is for 4-byte samples in even bins. */
    SW_HISTOGRAM_BLOCKS_PER_UNIT = 2,
    SW_HISTOGRAM_PIECE = 32 << 10, /* A wave takes so many bytes at a time. */
    SW_BYTES_VECTORS = 8,          /* These are the same for 8-bit samples. */
    SW_BYTES_PIECE = 16 << 10,
    SW_BYTES_SHARED = 128 << 10,

    SW_POINTS_THREADS = 1024, /* These count any layout, and joint histograms. */
    SW_POINTS_BATCH = 2,      /* A thread has so many in flight. */
    SW_POINTS_LINE_BATCH = 8, /* This is for counting along one axis. */
    SW_POINTS_BLOCKS_PER_UNIT = 2,
    SW_POINTS_PRIVATE_BYTES = 48 << 10,

    SW_SURVEY_THREADS = 1024, /* These find the range of the terms that planes will add. */
    SW_SURVEY_VECTORS = 4,
    SW_SURVEY_BLOCKS_PER_UNIT = 1,
    SW_SURVEY_MOST_CLEARED = 4 << 20, /* They clear planes of up to so many bytes. */

    SW_PLANES_THREADS = 1024, /* These add to planes. */
    SW_PLANES_BATCH = 4,      /* A thread has so many terms in flight. */
    SW_PLANES_BLOCKS_PER_UNIT = 1,
    SW_PLANES_READERS_PER_UNIT = 16,
    SW_PLANES_LONGEST_TURN = 1 << 20,
    SW_PLANES_MOST_SUMS = 1 << 23, /* A scatter into more elements is sorted. */
    SW_PLANES_CACHE_BITS = 11,
    SW_PLANES_CACHED_BYTES = 24 << 20, /* So much of the busy planes stays in the L2 cache. */
    SW_PLANES_MOST_READINGS = 3, /* To keep to that, the terms are read up to so many times. */

    SW_SORT_THREADS = 512, /* These count more bins than shared memory holds. */
    SW_SORT_ELEMENTS = 32, /* Each thread takes so many. */
    SW_SORT_VECTORS = 8,
    SW_SORT_RESIDENT = 2,
    SW_SORT_BLOCKS_PER_UNIT = 128,
    SW_SORT_COUNTERS = 4096, /* A tile has so many, which bounds the buckets. */
    SW_SORT_BUCKET_BITS = 15,
    SW_SORT_FEWEST_SAMPLES = 1 << 22,
    SW_SORT_MOST_SAMPLES = 1 << 28, /* Scratch holds so many at once. */
    SW_SORT_MOST_BINS_PER_SAMPLE = 4,
    SW_BUCKET_THREADS = 1024,
    SW_BUCKET_VECTORS = 4,
    SW_BUCKET_BLOCKS_PER_UNIT = 4,

    SW_DENSE_THREADS = 256, /* These scatter and gather contiguous items. */
    SW_DENSE_ITEMS = 4,
    SW_DENSE_BLOCKS_PER_UNIT = 1 << 16,
    SW_ROWS_BLOCKS_PER_UNIT = 1 << 10,
    SW_CHECK_ITEMS = 4, /* A thread that only looks at indices has so many in flight. */

    SW_OWNER_THREADS = 1024,         /* These take a small scatter in shared memory. */
    SW_OWNER_BATCH = 4,              /* A thread has so many items in flight. */
    SW_OWNER_MOST_VISITS = 1 << 12,  /* It bounds the items times a block's columns. */
    SW_OWNER_MOST_BYTES = 128 << 10, /* More sums would take too long to clear and round. */

    SW_RADIX_THREADS = 512, /* These sort the items of a scatter or gather. */
    SW_RADIX_ITEMS = 16,    /* Each thread takes so many. */
    SW_RADIX_BITS = 8,
    SW_RADIX_RESIDENT = 2,
    SW_RADIX_TILES_AHEAD = 32, /* The prefetch runs so far ahead. */
    SW_RADIX_STRIPS_PER_UNIT = 4,
    SW_KEYED_THREADS = 256, /* These move such items to or from the table. */
    SW_KEYED_ITEMS = 8,
    SW_KEYED_BLOCKS_PER_UNIT = 3,

    SW_GROUP_FEWEST_BYTES = 128 << 20, /* Distinct items are grouped only in a table this large. */
    SW_GROUP_MOST_BYTES = 32 << 20,    /* One group covers so much of it. */
    SW_GROUP_MOST_BYTES_PER_ITEM = 64,
    SW_GROUP_MOST_ITEMS = 1 << 30, /* Scratch holds so many at once. */
    SW_GROUP_NEAR_BYTES = 1 << 20,
    SW_GROUP_FEWEST_REPEATS = 8, /* So many among the samples make grouping needless. */

    SW_SORTED_THREADS = 128,   /* These scatter sorted items. */
    SW_SORTED_BATCH = 4,       /* A lane has so many items in flight. */
    SW_SORTED_STEPS_AHEAD = 4, /* The prefetch runs so far ahead. */
    SW_SORTED_RESIDENT = 4,
    SW_SORTED_BLOCKS_PER_UNIT = 1 << 10,
    SW_SORTED_WAVES_TO_FILL = 64,        /* With fewer for each unit, ranges are shorter. */
    SW_SORTED_FEWEST_COMBINED = 1 << 16, /* It counts elements. */
    SW_SORTED_FEWEST_STREAMED = 1 << 24, /* So does this. */
    SW_SORTED_FEWEST_REPLACED = 1 << 19,
    SW_SORTED_FEWEST_CHECKED = 1 << 19, /* With so many, it pays to look if they are in order. */
    SW_SORTED_MOST_ITEMS = 1 << 28, /* Scratch holds so many, or four times that to add floats. */

    SW_SCAN_THREADS = 128,
    SW_SCAN_BLOCKS_PER_UNIT = 1 << 10,
    SW_SCAN_WAVES_PER_UNIT = 512,    /* Lines are cut into about so many chunks for waves. */
    SW_SCAN_THREADS_PER_UNIT = 2048, /* This is the same for threads. */
    SW_SCAN_FEWEST_WAVE_CHUNKS = 16, /* Whole lines that fill such a part of those are not cut. */
    SW_SCAN_FEWEST_THREAD_CHUNKS = 8,
    SW_SCAN_MOST_UNCUT_STEPS = 2,
    SW_SCAN_RESIDENT = 7,
    SW_SCAN_EXACT_THREADS = 64,
    SW_SCAN_EXACT_BLOCKS_PER_UNIT = 32,

    SW_SPARSE_THREADS = 128,
    SW_SPARSE_RESIDENT = 8,
    SW_SPARSE_LIGHT_RESIDENT = 10,  /* Single narrow elements take fewer registers. */
    SW_SPARSE_PRECISE_RESIDENT = 6, /* Words of f64, and 64-bit counts, take more registers. */
    SW_SPARSE_BLOCKS_PER_UNIT = 1 << 12,
    SW_SPARSE_BATCH = 8,        /* A lane has so many entries in flight. */
    SW_SPARSE_PACKED_BATCH = 4, /* This is the same for a lane that reads words. */
    SW_SPARSE_GROUP_STEPS = 3,  /* A segment that would take a group more batches gets a wave. */
    SW_SPARSE_CHUNK_BITS = 8,   /* Chunks of wide rows have 2^this entries, if there is room. */
    SW_SPARSE_FEWEST_CHUNK_BITS = 6, /* This is the same for the smallest products. */
    SW_SPARSE_STRETCH_BITS = 2,      /* A chunk has at most 2^this stretches. */
    SW_SPARSE_MOST_CHUNKS = 1 << 15,

    SW_FILL_THREADS = 256,
    SW_FILL_VECTORS = 4,
    SW_FILL_BLOCKS_PER_UNIT = 1 << 12,

    SW_TRANSPOSE_THREADS = 256,
    SW_TRANSPOSE_BYTES = 64,    /* Each thread takes so much of a tile. */
    SW_TRANSPOSE_EMPTIEST = 16, /* Planes that fill less than this part of a tile are not tiled. */
    SW_TRANSPOSE_RESIDENT = 4,
    SW_TRANSPOSE_BLOCKS_PER_UNIT = 1 << 12,

    SW_RANDOM_THREADS = 256,
    SW_RANDOM_BLOCKS_PER_UNIT = 256,

    SW_STRIDED_THREADS = 256, /* These serve every kernel that takes one element at a time. */
    SW_STRIDED_BLOCKS_PER_UNIT = 32,

    SW_MOST_PER_BLOCK = 1 << 30,     /* More elements between carries would let counters wrap. */
    SW_MOST_WINNER_ENTRIES = 1 << 22 /* A replacing scatter's 16 MiB stay in the L2 cache. */
};
