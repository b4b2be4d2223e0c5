/* An exact sum of floats, by schoolbook arithmetic on two long unsigned numbers. */
#ifndef SW_CPU_REF_EXACT_SUM_H
#define SW_CPU_REF_EXACT_SUM_H

#include "element.h"

/* A double is below 2^2098 units of 2^-1074, so 2^63 of them fit in 34 words. */
enum {
    REF_SUM_WORDS = 34
};

typedef struct ref_magnitude {
    uint64_t words[REF_SUM_WORDS]; /* least significant first */
} ref_magnitude;

/* Starts as all zeros. Each pair is indexed by the terms' sign bit. */
typedef struct ref_sum {
    ref_magnitude finite[2];
    bool saw_sign[2];
    bool saw_infinity[2];
    bool saw_nan;
} ref_sum;

void ref_sum_add(ref_sum *sum, double term);

/* The bits of the sum, rounded to nearest, ties to even. */
uint64_t ref_sum_round(const ref_sum *sum, ref_format format);

#endif
