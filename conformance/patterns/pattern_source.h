/* A source gives any one element of a pattern from its seed and the element's position. */
#pragma once

#include "conformance/patterns/pattern.h"

enum {
    CONF_CHOICES = 4,
    CONF_TIE_TERMS = 28
};

/* A plain sum has none of these steps. */
typedef struct conf_sum_steps {
    bool squares; /* each term */
    bool divides; /* by the number of terms */
    bool takes_root;
} conf_sum_steps;

/* These few terms bring a mean, a sum of squares or its root to a tie. */
typedef struct conf_tie {
    int64_t count;
    uint64_t terms[CONF_TIE_TERMS];
    uint64_t level;      /* the mean, if the terms are integers */
    int64_t unit;        /* float terms are integers times 2^unit */
    int64_t filler_bits; /* the size of the other integers that are squared */
} conf_tie;

typedef struct conf_source {
    conf_pattern pattern;
    sw_type type;
    bool is_float;
    conf_float_format format; /* if is_float */
    conf_wide lowest;         /* otherwise */
    conf_wide highest;
    int64_t span;
    int64_t odds;
    int64_t count;
    uint64_t seed;
    uint64_t choices[CONF_CHOICES]; /* random words that hold for all `count` elements */
    conf_tie tie;

    /* Values aim at the rounding of the operation's results. */
    int64_t result_count;
    sw_type result_type;
    conf_sum_steps steps;
    /* Indices aim at a table of `extent` slots, and offsets at an input of that many elements. */
    int64_t extent;
    int64_t base;
    bool from_end; /* The type is signed, and negative indices count from the end. */
    /* Samples and edges aim at these bins, and samples at the explicit edges if there are any. */
    const sw_bins *bins;
    const struct conf_source *edges;
} conf_source;

void conf_reseed(conf_source *source, uint64_t seed);

/* Returns the source of one result's `count` elements, ready for conf_element_at. Where `whole` has
 * odds, at least one result has the pattern. */
conf_source conf_part_of(const conf_source *whole, int64_t part, int64_t count);

/* Draws the pattern of PATTERN_ASSORTED and plans a tie, as conf_element_at needs. */
void conf_prepare_source(conf_source *source);

conf_element conf_element_at(const conf_source *source, int64_t i);

/* `good` is the offset that the lengths give. */
uint64_t conf_offset_at(const conf_source *source, int64_t i, int64_t good);

/* Returns the value of all the samples in a group. The variables have `cells` bins together, and
 * those after this one have `stride`. */
uint64_t conf_group_sample(const conf_source *source, int64_t group, int64_t cells, int64_t stride);

/* ---- The kinds of pattern --------- -----------------------------------------------------------
 */

/* Each returns the bits of element `i`. */
uint64_t conf_value_at(const conf_source *source, int64_t i);
uint64_t conf_boolean_at(const conf_source *source, int64_t i);
uint64_t conf_sample_at(const conf_source *source, int64_t i);
uint64_t conf_edge_at(const conf_source *source, int64_t i);
uint64_t conf_index_at(const conf_source *source, int64_t i);

/* Fills in `tie` if the pattern and the sum's steps call for it. */
void conf_plan_tie(conf_source *source);

/* Returns term `i` of a tie of squares, past those in `tie.terms`. */
uint64_t conf_tie_filler(const conf_source *source, int64_t i);

/* Returns the value that is `steps` from the point part / whole of the way through the bounds. */
uint64_t conf_part_way(const conf_source *source, int64_t part, int64_t whole, int64_t steps);

/* Returns edge `i` as it is before any is made bad. */
uint64_t conf_good_edge(const conf_source *source, int64_t i);
