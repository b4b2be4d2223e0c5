#include "element.h"
#include "slots.h"

#include <math.h>

/* Where a sample goes: a bin, or one of these. */
enum {
    BELOW = -1 - SW_OUTSIDE_BELOW,
    ABOVE = -1 - SW_OUTSIDE_ABOVE,
    NOT_A_NUMBER = -1 - SW_OUTSIDE_NAN
};

/* x86-64 and aarch64 both have a long double that holds every 64-bit integer and every double. */
typedef long double exact_value;
_Static_assert(__LDBL_MANT_DIG__ >= 64, "samples are compared by exact value");

static ref_integer integer_bound(sw_bound bound) {
    return bound.high * ((ref_integer)UINT64_MAX + 1) + bound.low;
}

static int64_t place_by_integer_rule(const sw_histogram_problem *problem, ref_integer sample) {
    const ref_integer lo = integer_bound(problem->lo);
    const ref_integer hi = integer_bound(problem->hi);
    if (sample < lo) {
        return BELOW;
    }
    if (sample >= hi) {
        return sample == hi && (problem->flags & SW_CLOSED) ? problem->bins - 1 : ABOVE;
    }
    /* The distance is under 2^65, and the counters' bytes keep the bins under 2^60. */
    return (int64_t)((sample - lo) * problem->bins / (hi - lo));
}

/* edge[i] = (lo + i * step) * scale, where a scale of 2 undoes the halving of the bounds. */
typedef struct even_edges {
    double lo;
    double step;
    double scale;
} even_edges;

static even_edges edges_of(const sw_histogram_problem *problem) {
    const double scale = isinf(problem->hi.real - problem->lo.real) ? 2 : 1;
    const double lo = problem->lo.real / scale;
    const double hi = problem->hi.real / scale;
    return (even_edges){lo, (hi - lo) / (double)problem->bins, scale};
}

static int64_t place_by_float_rule(const sw_histogram_problem *problem, const even_edges *edges,
                                   exact_value sample) {
    if (isnan(sample)) {
        return NOT_A_NUMBER;
    }
    if (sample < problem->lo.real) {
        return BELOW;
    }
    if (sample >= problem->hi.real) {
        return sample == problem->hi.real && (problem->flags & SW_CLOSED) ? problem->bins - 1
                                                                          : ABOVE;
    }
    /* Edges never descend, so bisection finds the last one that is at or below the sample. */
    int64_t at_or_below = 0;
    int64_t above = problem->bins;
    while (above - at_or_below > 1) {
        const int64_t middle = at_or_below + (above - at_or_below) / 2;
        const double edge = (edges->lo + (double)middle * edges->step) * edges->scale;
        if (edge <= sample) {
            at_or_below = middle;
        } else {
            above = middle;
        }
    }
    return at_or_below;
}

static void count(const sw_histogram_problem *problem, int64_t place) {
    if (place >= 0) {
        problem->counts[place * problem->counts_stride]++;
    } else if (problem->outside) {
        problem->outside[(-1 - place) * problem->outside_stride]++;
    }
}

static void count_by_integer_rule(const sw_histogram_problem *problem) {
    for (int64_t i = 0; i < problem->layout.count; i++) {
        const char *element = ref_element(problem->samples, &problem->layout, i);
        count(problem, place_by_integer_rule(problem, ref_load_integer(problem->type, element)));
    }
}

static void count_by_float_rule(const sw_histogram_problem *problem) {
    const even_edges edges = edges_of(problem);
    const bool is_float = sw_type_kind_of(problem->type) == SW_KIND_FLOAT;
    for (int64_t i = 0; i < problem->layout.count; i++) {
        const char *element = ref_element(problem->samples, &problem->layout, i);
        const exact_value sample = is_float ? (exact_value)ref_load_float(problem->type, element)
                                            : (exact_value)ref_load_integer(problem->type, element);
        count(problem, place_by_float_rule(problem, &edges, sample));
    }
}

sw_status ref_histogram(const sw_call *call, const sw_histogram_problem *problem) {
    (void)call;
    if (problem->lo.kind == SW_BOUND_INTEGER) {
        count_by_integer_rule(problem);
    } else {
        count_by_float_rule(problem);
    }
    return SW_OK;
}
