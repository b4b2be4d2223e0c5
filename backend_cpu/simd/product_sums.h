/* Each lane sums products, and adds up the sizes of what its sum has lost. Mostly that is far too
 * little to matter, and if it is nothing, even a tie is settled. This is only for NAME_simd.c
 * files.
 */
#pragma once

#include "backend_cpu/simd/reals.h"

/* `lost` is not finite if anything else is not. */
typedef struct cpu_product_sums {
    cpu_f64s high;
    cpu_f64s low; /* A precise sum keeps its first losses here. */
    cpu_f64s lost;
} cpu_product_sums;

CPU_INLINE cpu_product_sums cpu_no_products(void) {
    const cpu_f64s zeros = {0};
    return (cpu_product_sums){-zeros, zeros, zeros};
}

CPU_INLINE cpu_f64s cpu_add_with_errors(cpu_f64s *sum, cpu_f64s terms) {
    const cpu_f64s before = *sum;
    *sum += terms;
    return cpu_rounding_errors(before, terms, *sum);
}

typedef struct cpu_product_form {
    sw_type type;    /* The factors came from this. */
    bool is_precise; /* A sum of f64 always is. */
    bool is_bounded; /* The losses are bounded, which is quicker, and leaves ties in doubt. */
} cpu_product_form;

/* An addition loses at most 2^-53 of its result, so a bounded sum adds up those of `high`, or of
 * `low` if it is precise. What is added to `low` is at most the results before and after it. */
CPU_INLINE void cpu_add_products(cpu_product_form how, cpu_product_sums *sum, cpu_f64s one,
                                 cpu_f64s other) {
    const cpu_f64s products = one * other;
    const cpu_f64s errors = cpu_add_with_errors(&sum->high, products);
    if (how.is_bounded) {
        if (how.is_precise) {
            sum->low +=
                how.type == SW_F64 ? errors + cpu_product_errors(one, other, products) : errors;
        }
        sum->lost += cpu_magnitudes(how.is_precise ? sum->low : sum->high);
        return;
    }
    cpu_f64s lost =
        cpu_magnitudes(how.is_precise ? cpu_add_with_errors(&sum->low, errors) : errors);
    if (how.type == SW_F64) {
        const cpu_i64s may_underflow =
            (cpu_magnitudes(products) < 0x1p-900) & (one != 0) & (other != 0);
        lost += cpu_magnitudes(
            cpu_add_with_errors(&sum->low, cpu_product_errors(one, other, products)));
        lost += (cpu_f64s)((cpu_u64s)may_underflow & sw_bits_of_f64(0x1p-1000));
    }
    sum->lost += lost;
}

/* This turns a bounded sum's `lost` into a bound on its losses. The last term covers underflows. */
CPU_INLINE cpu_f64s cpu_losses_of(cpu_product_form how, cpu_f64s lost) {
    return !how.is_bounded   ? lost
           : !how.is_precise ? lost * 0x1p-53
                             : lost * 0x1p-51 + (how.type == SW_F64 ? 0x1p-1000 : 0);
}

/* This gives one lane of each of a vector of sums. */
CPU_INLINE cpu_product_sums cpu_sums_across(const cpu_product_sums *sums, int lane) {
    cpu_product_sums across = cpu_no_products();
#pragma GCC unroll 4
    for (int i = 0; i < CPU_WIDE_LANES; i++) {
        across.high[i] = sums[i].high[lane];
        across.low[i] = sums[i].low[lane];
        across.lost[i] = sums[i].lost[lane];
    }
    return across;
}
