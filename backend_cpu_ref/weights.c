/* An exact sum takes a kilobyte, so there cannot be one for each of billions of bins. The bins are
 * taken a window at a time. The scratch holds either a sum for each bin of the window, or a list of
 * the window's samples, which is sorted by bin. A window that is too large for both is halved. */
#include "weights.h"

#include "exact_sum.h"
#include "slots.h"

#include <stdlib.h>

enum {
    LEAST_SCRATCH = 1 << 20,
    PREFERRED_SCRATCH = 1 << 28
};

/* ---- One bin -------------------------------------------------------------------------------- */

/* Starts as all zeros. */
typedef struct bin_sum {
    bool has_terms;
    ref_integer of_integers;
    ref_sum of_floats;
} bin_sum;

static void add_term(bin_sum *sum, sw_type type, const void *element) {
    sum->has_terms = true;
    if (sw_type_kind_of(type) == SW_KIND_FLOAT) {
        ref_sum_add_float(&sum->of_floats, ref_load_float(type, element));
    } else {
        sum->of_integers += ref_load_integer(type, element);
    }
}

static void add_weight(bin_sum *sum, const ref_row *row, int64_t position) {
    const sw_histogram_problem *problem = row->problem;
    add_term(sum, problem->weights.type,
             row->weights + sw_axes_offset(&problem->counted, problem->weights.counted, position));
}

static void store(const sw_call *call, const ref_row *row, int64_t bin, bin_sum *sum) {
    const sw_type type = row->problem->counts.type;
    void *element = ref_bin_at(row, bin);
    if (row->problem->flags & SW_ACCUMULATE) {
        add_term(sum, type, element);
    }
    if (sw_type_kind_of(type) == SW_KIND_FLOAT) {
        ref_store_bits(type, element, ref_sum_round(&sum->of_floats, SW_SUM, ref_format_of(type)));
    } else if (!ref_store_nearest(type, element, sum->of_integers)) {
        ref_report(call, SW_FAULT_OVERFLOW, row->index * row->bins + bin);
    }
}

/* ---- The window of bins [first, end) ------------------------------------------------------------
 */

/* Both ways return false, having stored nothing, if the scratch is too small for them. */
static bool sum_side_by_side(const sw_call *call, const ref_row *row, int64_t first, int64_t end) {
    if ((uint64_t)(end - first) > call->scratch_bytes / sizeof(bin_sum)) {
        return false;
    }
    bin_sum *sums = memset(call->scratch, 0, (size_t)(end - first) * sizeof(bin_sum));
    int64_t batch[REF_BATCH];
    for (int64_t position = 0; position < row->problem->counted.count; position++) {
        const int64_t bin = ref_place(row, position, batch);
        if (bin >= first && bin < end) {
            add_weight(&sums[bin - first], row, position);
        }
    }
    for (int64_t bin = first; bin < end; bin++) {
        if (sums[bin - first].has_terms) {
            store(call, row, bin, &sums[bin - first]);
        }
    }
    return true;
}

typedef struct listed_sample {
    int64_t bin;
    int64_t position;
} listed_sample;

static int compare_bins(const void *one, const void *other) {
    const int64_t difference =
        ((const listed_sample *)one)->bin - ((const listed_sample *)other)->bin;
    return (difference > 0) - (difference < 0);
}

static bool sum_after_sorting(const sw_call *call, const ref_row *row, int64_t first, int64_t end) {
    listed_sample *list = call->scratch;
    size_t length = 0;
    int64_t batch[REF_BATCH];
    for (int64_t position = 0; position < row->problem->counted.count; position++) {
        const int64_t bin = ref_place(row, position, batch);
        if (bin >= first && bin < end) {
            if (length == call->scratch_bytes / sizeof *list) {
                return false;
            }
            list[length++] = (listed_sample){bin, position};
        }
    }
    qsort(list, length, sizeof *list, compare_bins);
    for (size_t at = 0; at < length;) {
        const int64_t bin = list[at].bin;
        bin_sum sum = {0};
        for (; at < length && list[at].bin == bin; at++) {
            add_weight(&sum, row, list[at].position);
        }
        store(call, row, bin, &sum);
    }
    return true;
}

/* ---- All the bins --------------------------------------------------------------------------- */

static ref_integer smaller(ref_integer one, ref_integer other) {
    return one < other ? one : other;
}

/* Whatever this gives holds one sum or all the samples, so a window of one bin always fits. */
sw_scratch ref_weights_scratch(const sw_histogram_problem *problem) {
    const ref_integer for_one_window =
        smaller((ref_integer)ref_bin_count(problem) * (ref_integer)sizeof(bin_sum),
                (ref_integer)problem->counted.count * (ref_integer)sizeof(listed_sample));
    return (sw_scratch){(uint64_t)smaller(for_one_window, LEAST_SCRATCH),
                        (uint64_t)smaller(for_one_window, PREFERRED_SCRATCH)};
}

void ref_sum_weights(const sw_call *call, const ref_row *row) {
    for (int64_t first = 0, width = row->bins; first < row->bins;) {
        const int64_t end = first + width;
        if (sum_side_by_side(call, row, first, end) || sum_after_sorting(call, row, first, end)) {
            first = end;
            width = (int64_t)smaller(2 * width, row->bins - first);
        } else {
            width /= 2;
        }
    }
}
