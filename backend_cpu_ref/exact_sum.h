/* An exact sum of numbers, their squares or products, by schoolbook arithmetic on two long unsigned
 * numbers. */
#pragma once

#include "backend_cpu_ref/ref_element.h"
#include "backend_cpu_ref/ref_reductions.h"

/* A double's square is below 2^4196 units of 2^-2148, so 2^63 of them fit in 67 words. An
 * accumulator's last limb lies in the next, and may carry into one more. */
enum {
    REF_SUM_WORDS = 69,
    REF_UNIT_EXPONENT = -2148
};

typedef struct ref_magnitude {
    uint64_t words[REF_SUM_WORDS]; /* least significant first */
} ref_magnitude;

/* A sum starts as all zeros, but for `of_squares`. Each pair is indexed by the terms' sign bit. */
typedef struct ref_sum {
    bool of_squares; /* each number is squared as it is added */
    bool saw_sign[2];
    bool saw_infinity[2];
    bool saw_nan;
    int64_t terms;
    ref_magnitude finite[2];
} ref_sum;

void ref_sum_add_float(ref_sum *sum, double number);

void ref_sum_add_product(ref_sum *sum, double one, double other);

/* `number` is an element, and so below 2^64 in magnitude. */
void ref_sum_add_integer(ref_sum *sum, ref_integer number);

/* Adds value * 2^exponent to the finite terms, and counts no term. */
void ref_sum_add_scaled(ref_sum *sum, int64_t value, int exponent);

/* Gives the absolute value of the sum of the finite terms. */
ref_magnitude ref_sum_magnitude(const ref_sum *sum);

/* These give the sum of the finite terms, and its 32 bits from 2^exponent up. */
ref_magnitude ref_sum_twos_complement(const ref_sum *sum);
uint32_t ref_digit_at(const ref_magnitude *number, int exponent);

/* Returns the bits of the sum, rounded once, after the division or the root that `op` has. */
uint64_t ref_sum_round(const ref_sum *sum, sw_reduce_op op, ref_format format);

static inline void ref_store_sum(sw_type type, void *element, const ref_sum *sum, sw_reduce_op op) {
    ref_store_bits(type, element, ref_sum_round(sum, op, ref_format_of(type)));
}
