/* Where a histogram's samples go. Its bins are numbered row-major over its variables. */
#ifndef SW_CPU_REF_BINNING_H
#define SW_CPU_REF_BINNING_H

#include "element.h"

/* A place is a bin, or one of these. */
enum {
    REF_BELOW = -1 - SW_OUTSIDE_BELOW,
    REF_ABOVE = -1 - SW_OUTSIDE_ABOVE,
    REF_NAN = -1 - SW_OUTSIDE_NAN
};

/* Even edge i is (lo + i * step) * scale, where a scale of 2 undoes the halving of the bounds. */
typedef struct ref_even_edges {
    double lo;
    double step;
    double scale;
} ref_even_edges;

/* The histogram at one kept position, with each operand's start for that position. */
typedef struct ref_row {
    const sw_histogram_problem *problem;
    int64_t index;
    int64_t bins;
    const char *samples[SW_MAX_VARIABLES];
    const char *weights; /* may be NULL */
    char *counts;
    char *outside; /* may be NULL */
    ref_even_edges even[SW_MAX_VARIABLES];
} ref_row;

/* For these two, `kept` is not empty, so `counts` has all the bins and their number fits. */
int64_t ref_bin_count(const sw_histogram_problem *problem);
ref_row ref_row_at(const sw_histogram_problem *problem, int64_t index);

/* Reports each bad edge. Returns true if there is none. */
bool ref_check_edges(const sw_call *call, const sw_histogram_problem *problem);

/* The place of the point at a counted position. */
int64_t ref_place(const ref_row *row, int64_t position);

/* A bin's element of `counts`. */
static inline void *ref_bin_at(const ref_row *row, int64_t bin) {
    const sw_histogram_variable *variables = row->problem->variables;
    int64_t offset = 0;
    for (int32_t i = row->problem->variable_count - 1; i > 0; i--) {
        offset += bin % variables[i].bins * variables[i].bin_stride;
        bin /= variables[i].bins;
    }
    return row->counts + offset + bin * variables[0].bin_stride;
}

#endif
