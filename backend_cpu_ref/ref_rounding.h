/* From an exact magnitude, its quotient or its square root to the nearest float. */
#pragma once

#include "backend_cpu_ref/ref_element.h"

typedef unsigned __int128 ref_wide;

/* The value is (whole + f) * 2^exponent, for some f in [0, 1) that is nonzero just if `inexact`.
 * Either it is zero, or `whole` has at least 64 bits. That is more than any format keeps, so f can
 * only break a tie, and nothing else about it matters. */
typedef struct ref_leading {
    ref_wide whole;
    int exponent;
    bool inexact;
} ref_leading;

int ref_bit_length(ref_wide number);

/* Returns the 128 bits from the highest one down, of a number whose first word counts 2^unit. */
ref_leading ref_leading_bits(const uint64_t *words, int count, int unit);

/* These two need a value that is zero or has all 128 bits. The divisor is positive. */
ref_leading ref_divide(ref_leading value, int64_t divisor);
ref_leading ref_square_root(ref_leading value);

/* Returns the bits of the nearest float, with ties to even. */
uint64_t ref_round(ref_leading value, ref_format format);
