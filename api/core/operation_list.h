/* The operations that backends run, and what a backend declares about them. Dispatch, support
 * checks, messages, traces and the defaults of a backend's table all follow from these lists. */
#pragma once

#include <spanwide/backend.h>

/* A row has an operation's id, its slot, its name in messages, and what a refusal adds to that
 * name. WITH_SCRATCH rows also have a slot called SLOT_scratch. */
#define SW_OPERATIONS(WITH_SCRATCH, NO_SCRATCH)                                                    \
    WITH_SCRATCH(REDUCE, reduce, "sw_reduce", "")                                                  \
    WITH_SCRATCH(REDUCE_PARTS, reduce_parts, "sw_reduce", " along axes or segments")               \
    WITH_SCRATCH(HISTOGRAM, histogram, "sw_histogram", "")                                         \
    WITH_SCRATCH(SCATTER, scatter, "sw_scatter", "")                                               \
    WITH_SCRATCH(GATHER, gather, "sw_gather", "")                                                  \
    NO_SCRATCH(RANDOM, random, "sw_random", "")                                                    \
    WITH_SCRATCH(ACCUMULATE, accumulate, "accumulators", "")                                       \
    NO_SCRATCH(MERGE, merge_cells, "accumulators", "")                                             \
    NO_SCRATCH(ROUND, round_cells, "sw_accumulator_round", "")                                     \
    WITH_SCRATCH(SCAN, scan, "sw_scan", "")                                                        \
    WITH_SCRATCH(DOT, dot, "sw_dot", "")                                                           \
    WITH_SCRATCH(REDUCE_BY_KEY, reduce_by_key, "sw_reduce", " by key")                             \
    WITH_SCRATCH(SPARSE_PRODUCT, sparse_product, "sw_sparse_product", "")                          \
    NO_SCRATCH(FMA, fma, "sw_fma", "")

/* A row has a feature, and its name in messages. */
#define SW_FEATURES(X)                                                                             \
    X(SW_FEATURE_EDGES, "histograms with explicit edges")                                          \
    X(SW_FEATURE_WEIGHTS, "histograms with weights")                                               \
    X(SW_FEATURE_JOINT, "histograms of more than one variable")                                    \
    X(SW_FEATURE_ROWS, "histograms along axes")                                                    \
    X(SW_FEATURE_COMBINE, "scatters with add, min or max")                                         \
    X(SW_FEATURE_ALL_OR_NOTHING, "SW_ALL_OR_NOTHING")                                              \
    X(SW_FEATURE_CELLS, "accumulators of weighted histograms")                                     \
    X(SW_FEATURE_SKIP_NAN_WEIGHTS, "histograms that skip NaN weights")                             \
    X(SW_FEATURE_FROM_END, "SW_FROM_END")                                                          \
    X(SW_FEATURE_ALONG_AXIS, "scatters and gathers along an axis")                                 \
    X(SW_FEATURE_SEGMENT_ROWS, "segments of rows")                                                 \
    X(SW_FEATURE_OFFSETS_BASE, "offsets with base 1")                                              \
    X(SW_FEATURE_MOMENT_CELLS, "accumulators of dots and variances")

/* Some operations come in variants, such as the sum and the minimum. A row has the table's mask of
 * those that the backend knows, their name in messages, and what a mask of 0 stands for. */
#define SW_VARIANT_MASKS(X)                                                                        \
    X(reductions, "reduction", SW_REDUCTIONS_0_1)                                                  \
    X(combines, "combine", SW_COMBINES_0_1)                                                        \
    X(distributions, "distribution", SW_DISTRIBUTIONS_0_1)

typedef enum sw_operation {
    SW_OPERATION_NONE, /* A fault's ticket ends in an operation, and must not be 0. */
#define SW_ROW(id, ...) SW_OPERATION_##id,
    SW_OPERATIONS(SW_ROW, SW_ROW)
#undef SW_ROW
} sw_operation;

static inline const char *sw_operation_name(sw_operation operation) {
#define SW_ROW(id, slot, name, detail) [SW_OPERATION_##id] = (name),
    static const char *const names[] = {"an operation", SW_OPERATIONS(SW_ROW, SW_ROW)};
#undef SW_ROW
    return names[(size_t)operation < sizeof names / sizeof *names ? operation : 0];
}
