/* These add floats one at a time, as integers, where vectors cannot take them. */
#pragma once

#include "backend_cpu/exact/estimates.h"
#include "backend_cpu/reduce/partial.h"

#include <math.h>

static inline bool cpu_can_take(cpu_estimate estimate, bool may_estimate) {
    return isfinite(fabs(estimate.sum) + fabs(estimate.errors) + estimate.doubt) &&
           (may_estimate || estimate.doubt == 0);
}

/* The estimate is one that the sum can take. */
void cpu_add_estimate(const cpu_rules *rules, cpu_partial *sum, cpu_estimate estimate);

/* This adds any elements straight to the limbs. */
void cpu_add_each_float(const cpu_rules *rules, cpu_partial *sum, const char *from, int64_t count);

/* This is quicker for finite f64, with exponent fields as for cpu_add_to_binades. It sets no flags.
 */
void cpu_add_spread_f64(const cpu_rules *rules, cpu_partial *sum, const char *from, int64_t count,
                        int low, int high);

/* This has a sum of significands, or of their squares, for each exponent field of f64. It takes
 * CPU_MOST_UNCOUNTED elements: 2^21 squares of 106 bits. */
typedef struct cpu_binades {
    int low; /* Only the fields from here to below `high` are in use. */
    int high;
    __int128 sums[1 << 11];
} cpu_binades;

/* The elements are finite, and those that are not zero have fields from `low` to below `high`. A
 * subnormal counts as having field 1. */
void cpu_add_to_binades(cpu_binades *binades, bool squares, const char *from, int64_t count,
                        int low, int high);

void cpu_add_binades(const cpu_rules *rules, cpu_partial *sum, const cpu_binades *binades);
