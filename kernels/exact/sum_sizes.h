/* This is what a planner needs to know of the sums in this folder. */
#pragma once

#include "arithmetic/rounding.h"

/* A block's accumulators first, first + step and so on together hold one result's state. */
typedef struct sw_replicas {
    uint32_t first;
    uint32_t step;
    uint32_t count;
} sw_replicas;

SW_ANYWHERE uint32_t sw_exact_words(sw_window window) {
    return (uint32_t)(SW_WORD_LIMBS + window.limbs);
}

SW_ANYWHERE uint32_t sw_bank_bytes(sw_window window, uint32_t columns) {
    return (1 + sw_exact_words(window) * columns) * (uint32_t)sizeof(int64_t);
}

enum {
    SW_COMPENSATED_BYTES = 40
};

/* This is what estimate.cuh knows of a sum. */
typedef struct sw_estimate {
    double sum;
    float size; /* It is the sum of the magnitudes. */
    /* It is the least magnitude's f32 bits, doubled and less one, which skips zeros. */
    uint32_t smallest;
} sw_estimate;
