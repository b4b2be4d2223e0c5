/* Planes hold many exact sums in scratch, for terms that come in any order, at about one atomic
 * addition for each.
 *
 * A survey first finds the highest and the lowest bit of any term. That range is cut from the top
 * into digits, as wide as leaves room in a word for all of a sum's terms, and plane k has digit k
 * of every sum. Most terms are near the largest, and so touch one plane, or two for f64. Scratch
 * has room for the type's whole range, but only the planes in use are cleared and read.
 *
 * A plane of SW_SAW_* flags follows those, if an infinity or the sign of a zero needs it. */
#pragma once

#include "arithmetic/sums.h"
#include "kernels/runtime/divided_layout.h"
#include "kernels/runtime/gpu.h"

/* Bits count from the last of an integer, or of the smallest f64, and so are below 2^12. */
typedef struct sw_extent_of_terms {
    uint32_t top;   /* Every term is below 2^top. */
    uint32_t depth; /* Every term is a multiple of 2^(SW_DEEPEST - depth). */
    uint32_t needs; /* They are SW_NEEDS_*. */
} sw_extent_of_terms;

enum {
    SW_PLANES_FLOAT_UNIT = -1074,
    SW_DEEPEST = 4095,
    SW_NEEDS_FLAGS = 1,     /* Some term is not finite. */
    SW_NEEDS_ALL_FLAGS = 2, /* It matters whether a sum of 0 has any term, or any but -0. */
    SW_CACHED_WORD_BYTES = 16,
    SW_MOST_SURVEYS = 128,
    SW_SURVEYS_BYTES = SW_MOST_SURVEYS * sizeof(uint32_t)
};

typedef struct sw_planes {
    int64_t *words; /* They total under 2^31. */
    uint32_t sums;
    uint32_t digit_bits;
    uint32_t digit_reciprocal; /* It is 2^20 / digit_bits, rounded up. */
    uint32_t survey_count;
    uint32_t *surveys;        /* Each block of the survey leaves its extent here, packed. */
    sw_extent_of_terms known; /* This much is known without a survey. */
    uint32_t most;            /* So many planes hold any terms, with their flags. */
    sw_real_type type;
    uint32_t cache_bits; /* A block keeps up to 2^this words in shared memory. */
} sw_planes;

/* This plans for sums of up to `count` terms of a type. */
sw_planes sw_plan_planes(sw_type type, uint64_t count);

/* This gives one plane, which the caller may fill with any words. */
sw_planes sw_single_plane(void);

static inline uint64_t sw_bytes_for_each_sum(const sw_planes *planes) {
    return planes->most * sizeof(int64_t);
}

/* This gives how many of all the sums to take at once, for that many terms in all. The terms are
 * read again for each such range, which costs less than atomics that miss the L2 cache. */
uint64_t sw_sums_at_once(const sw_planes *planes, uint64_t sums, uint64_t points);

/* Only the survey finds how many planes the terms use. This gives the count from which it pays to
 * read them twice as often. */
uint32_t sw_planes_beyond_cache(const sw_planes *planes, uint64_t points);

/* This plans the kernel that adds `points` terms, at least 1. Its blocks share them evenly, in
 * `turns` turns, and empty their caches after each. */
sw_launch sw_plan_writers(const sw_call *call, sw_planes *planes, uint64_t points, uint64_t *turns);

/* This plans a kernel that takes each sum. Each block must first find the planes in use, so they
 * are few. */
sw_launch sw_plan_readers(const sw_call *call, const sw_planes *planes);

/* This is an array whose elements the survey may read in any order, and once only. */
typedef struct sw_surveyed {
    const char *data; /* It is NULL if there is none. */
    sw_layout layout;
} sw_surveyed;

/* An array starts as one element, and gets its axes in any order. */
sw_surveyed sw_surveyed_at(const void *data);
void sw_add_surveyed_axes(sw_surveyed *array, int64_t ndim, const int64_t *shape,
                          const int64_t *strides);

/* This surveys float terms into the SW_SURVEYS_BYTES at `planes->surveys`, and clears the planes.
 * `old_values` has what the sums will be added to. Without it, they must tell -0 from 0. */
sw_status sw_start_planes(const sw_call *call, sw_planes *planes, const sw_surveyed *terms,
                          const sw_surveyed *old_values);

/* This clears them for other sums of the same terms. */
sw_status sw_clear_planes(const sw_call *call, const sw_planes *planes);

typedef struct sw_survey_array {
    const char *data;
    uint64_t count;
    uint32_t blocks; /* The array has so many to itself. */
    bool is_contiguous;
    sw_divided_layout layout;
} sw_survey_array;

typedef struct sw_survey_args {
    sw_planes planes;
    uint32_t cleared_words;
    bool has_old_values;
    sw_format format;
    sw_survey_array arrays[2]; /* They are the terms and any old values. */
} sw_survey_args;

SW_LAUNCHER sw_launch_survey(const sw_launch *launch, const sw_survey_args *args);
SW_LAUNCHER sw_launch_clear_planes(const sw_launch *launch, const sw_planes *planes);
