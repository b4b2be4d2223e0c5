/* These are the tuning numbers that differ on AMD's GPUs. They are estimates, and were not measured
 * on one. */
#pragma once

#include "kernels/runtime/default_tuning.h"

#define SW_SUM_VECTORS 4
#define SW_SUM_BLOCKS_PER_UNIT 32
#define SW_PARTS_ELEMENTS 8
#define SW_ESTIMATE_GROUP 8
#define SW_ESTIMATE_WAVE_ELEMENTS 8
#define SW_HISTOGRAM_VECTORS 2
#define SW_HISTOGRAM_WORD_VECTORS 2
#define SW_HISTOGRAM_PIECE (8 << 10)
#define SW_BYTES_VECTORS 2
#define SW_BYTES_SHARED (32 << 10)
#define SW_POINTS_THREADS 512
#define SW_POINTS_BLOCKS_PER_UNIT 4
#define SW_POINTS_PRIVATE_BYTES (24 << 10)
#define SW_PLANES_THREADS 512
#define SW_PLANES_BLOCKS_PER_UNIT 2
#define SW_PLANES_CACHE_BITS 10
#define SW_SORT_ELEMENTS 16
#define SW_SORT_VECTORS 2
#define SW_SORT_MOST_SAMPLES (1 << 27)
#define SW_BUCKET_VECTORS 2
#define SW_RADIX_THREADS 256
#define SW_SORTED_BATCH 2
#define SW_SCAN_RESIDENT 2
#define SW_MOST_WINNER_ENTRIES (1 << 20)
