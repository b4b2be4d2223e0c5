/* What sets each reduction apart. */
#pragma once

#include <spanwide.h>
#include <stdbool.h>

typedef struct ref_reduction {
    bool sums;
    bool squares; /* each term */
    bool divides; /* by the number of terms */
    bool takes_root;
    bool deviates; /* it is the variance, or its root */
    bool counts;
    bool seeks_lowest; /* as its first result */
    bool finds_position;
    bool finds_maximum_too;
} ref_reduction;

/* The op 0, of a histogram's counters, has none of these. */
static inline ref_reduction ref_reduction_of(sw_reduce_op op) {
    switch (op) {
    case SW_SUM:
        return (ref_reduction){.sums = true};
    case SW_MEAN:
        return (ref_reduction){.sums = true, .divides = true};
    case SW_SUMSQ:
        return (ref_reduction){.sums = true, .squares = true};
    case SW_NORM2:
        return (ref_reduction){.sums = true, .squares = true, .takes_root = true};
    case SW_VAR:
        return (ref_reduction){.deviates = true};
    case SW_STD:
        return (ref_reduction){.deviates = true, .takes_root = true};
    case SW_COUNT:
        return (ref_reduction){.counts = true};
    case SW_MIN:
        return (ref_reduction){.seeks_lowest = true};
    case SW_MINMAX:
        return (ref_reduction){.seeks_lowest = true, .finds_maximum_too = true};
    case SW_ARGMIN:
        return (ref_reduction){.seeks_lowest = true, .finds_position = true};
    case SW_ARGMAX:
        return (ref_reduction){.finds_position = true};
    case SW_MAX:
        break;
    }
    return (ref_reduction){0};
}
