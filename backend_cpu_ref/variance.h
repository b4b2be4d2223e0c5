/* A variance from the exact sum and sum of squares of the same elements. */
#pragma once

#include "backend_cpu_ref/exact_sum.h"

/* Returns the bits of (n * squares - sum^2) / (n * (n - ddof)), or of its root, rounded once. */
uint64_t ref_variance(const ref_sum *sum, const ref_sum *squares, int64_t ddof, bool takes_root,
                      ref_format format);
