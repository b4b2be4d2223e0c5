/* An accumulator: what its spec comes to, and its memory. */
#pragma once

#include "api/ops/operation.h"
#include "api/ops/reduce_checks.h"
#include "arithmetic/exact.h"

#include <spanwide/accumulator.h>
#include <string.h>

struct sw_accumulator {
    /* This spec has at least one axis, names those that it reduces, and points into this struct. */
    sw_accumulator_spec spec;
    sw_bins bins[SW_MAX_VARIABLES];
    /* The tables are each variable's edges, or the offsets. They lie at the end of `head`, with a
     * word for each element. */
    sw_array tables[SW_MAX_VARIABLES];
    int64_t *head; /* The exported form starts with these words. */
    int64_t head_words;
    int64_t table_words;

    sw_cell_form form;
    /* A variance has the cells of a mean, and then as many of this form. Otherwise it has no words.
     */
    sw_cell_form squares;
    sw_array result;  /* This has a shape and a type, but no data. */
    sw_array outside; /* A histogram's counters have this shape. */
    int64_t cells;
    int64_t counters; /* Counters count the samples outside the bins. */
    sw_text description;

    /* The words are the cells and then any squares or counters. A copy of the tables follows them.
     */
    sw_array words;
};

static const sw_cell_form sw_counter_form = {.words = 1};

static inline bool sw_is_histogram(const sw_accumulator *accumulator) {
    return accumulator->spec.op == 0;
}

static inline bool sw_is_weighted(const sw_accumulator *accumulator) {
    return sw_is_histogram(accumulator) && accumulator->spec.type != 0;
}

static inline bool sw_is_dot(const sw_accumulator *accumulator) {
    return (accumulator->spec.flags & SW_PRODUCTS) != 0;
}

static inline bool sw_is_variance(const sw_accumulator *accumulator) {
    return accumulator->squares.words > 0;
}

/* A count has the cells of a mean that skips NaNs, whose first words count their terms. */
static inline bool sw_is_count(const sw_accumulator *accumulator) {
    return accumulator->spec.op == SW_COUNT;
}

/* ---- accumulator_spec.c --------------------------------------------------------------------- */

/* Checks a spec, and fills in a zeroed accumulator, except for its head, its description and its
 * device memory. The tables are still the caller's. */
SW_CHECKED sw_status sw_read_spec(const sw_accumulator_spec *given, sw_accumulator *accumulator);

/* These two need the head. */
SW_CHECKED sw_status sw_check_own_offsets(const sw_accumulator *accumulator);
void sw_describe_accumulator(sw_accumulator *self);

/* ---- accumulator_head.c --------------------------------------------------------------------- */

/* Makes the head, and moves the tables into it. `stream` reads those that are on its device. */
SW_CHECKED sw_status sw_write_head(sw_stream *stream, sw_accumulator *accumulator);

/* This is the spec that a head states, unchecked. Its tables point into that head. */
typedef struct sw_stated_spec {
    sw_accumulator_spec spec;
    sw_bins bins[SW_MAX_VARIABLES];
    sw_array tables[SW_MAX_VARIABLES];
} sw_stated_spec;

/* Returns false if the words are too few for what they state. */
bool sw_read_head(int64_t *head, int64_t head_words, sw_stated_spec *stated);

/* Every head starts with these words, in every version. */
enum {
    SW_HEAD_MAGIC,
    SW_HEAD_VERSION,
    SW_HEAD_WORDS,
    SW_HEAD_STATE_WORDS,
    SW_HEAD_SPEC
};

#define SW_HEAD_MAGIC_BYTES "\x89SWACC\r\n"

/* Continues `checksum` over `count` words of any alignment. It is linear: the checksum of a sum is
 * the sum of the checksums, modulo SW_CHECKSUM_PRIME. */
#define SW_CHECKSUM_PRIME ((INT64_C(1) << 61) - 1)
int64_t sw_checksum(int64_t checksum, const void *words, int64_t count);

/* ---- accumulator_cells.c -------------------------------------------------------------------- */

/* Exported bytes may have any alignment. */
static inline int64_t sw_word_at(const char *bytes, int64_t index) {
    int64_t word = 0;
    memcpy(&word, bytes + index * (int64_t)sizeof word, sizeof word);
    return word;
}

static inline bool sw_is_within(int64_t word, int64_t least, int64_t most) {
    return word >= least && word <= most;
}

/* Tells whether a sum of `parts` exports could have these words in this cell, square or counter,
 * which are numbered in turn. */
bool sw_is_possible_cell(const sw_accumulator *self, int64_t cell, const char *words,
                         int64_t parts);

/* ---- accumulator_export.c ------------------------------------------------------------------- */

uint64_t sw_export_bytes(const sw_accumulator *self);

/* ---- accumulator.c -------------------------------------------------------------------------- */

/* Makes all of an accumulator but its device memory. Free it with sw_forget_accumulator, even after
 * a failure. */
SW_CHECKED sw_status sw_plan_accumulator(sw_stream *stream, const sw_accumulator_spec *spec,
                                         sw_accumulator **accumulator);
void sw_forget_accumulator(sw_accumulator *self);

/* Gives a planned accumulator its memory, with these words from the host, or zeros for NULL. */
SW_CHECKED sw_status sw_house_accumulator(sw_stream *stream, sw_accumulator *accumulator,
                                          const void *words);

SW_CHECKED sw_status sw_check_accumulator(const sw_stream *stream, const char *name,
                                          const sw_accumulator *accumulator, sw_operand *operand);

/* These view the cells, the squares or the counters as an array of their first words, in the shape
 * of `like`. */
sw_array sw_view_cells(const sw_accumulator *self, const sw_array *like);
sw_array sw_view_squares(const sw_accumulator *self, const sw_array *like);
sw_array sw_view_counters(const sw_accumulator *self);

/* Views the device's copy of a table. */
sw_array sw_view_table(const sw_accumulator *self, int32_t table);
