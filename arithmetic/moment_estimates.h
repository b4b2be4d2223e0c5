/* A moment is estimated in pairs of f64, with bounds on their errors. Where those settle nothing,
 * the caller sums the elements again, exactly.
 *
 * A variance does not change if every element is moved by the same amount. So the estimate sums the
 * deviations from a sample of the elements, the pivot, and a large mean costs it no bits. */
#pragma once

#include "arithmetic/interval.h"
#include "arithmetic/moments.h"

/* An addition errs by at most 2^-53 of its result, and not at all while that result is below 2^53
 * of the last bit that any term has. `risk` is at least the sum of the sizes of the results whose
 * errors were not kept, so it both bounds the error and shows when there is none. */
typedef struct sw_running {
    double high;
    double low;
    double risk;
} sw_running;

/* Adding this to the risk covers what 2^20 products can lose by underflow. */
#define SW_UNDERFLOW_RISK 0x1p-1000

enum {
    /* This goes beside the infinities, if a sum was not finite and they could not be told from an
     * overflow. */
    SW_SAW_UNTOLD = 1
};

typedef struct sw_moments {
    sw_running products; /* A variance has the squares of the deviations here. */
    sw_running sum;      /* This is the sum of the deviations. A dot has none. */
    int32_t finest;      /* Each product of a dot, or each deviation, is a multiple of 2^finest. */
    uint32_t infinities; /* They are SW_SAW_*, and a NaN that is not skipped counts as both. */
    uint64_t skipped;
} sw_moments;

SW_ANYWHERE sw_moments sw_no_moments(void) {
    const sw_moments none = {{-0.0, 0, 0}, {0, 0, 0}, INT16_MAX, 0, 0};
    return none;
}

SW_ANYWHERE void sw_merge_running(sw_running *total, sw_running other) {
    const double error = sw_add_with_error(&total->high, other.high) + other.low;
    total->low += error;
    total->risk += other.risk + (fabs(error) + fabs(total->low));
}

SW_ANYWHERE void sw_merge_moments(sw_moments *total, const sw_moments *other, bool is_dot) {
    sw_merge_running(&total->products, other->products);
    if (!is_dot) {
        sw_merge_running(&total->sum, other->sum);
        total->skipped += other->skipped;
    }
    total->finest = other->finest < total->finest ? other->finest : total->finest;
    total->infinities |= other->infinities;
}

SW_ANYWHERE bool sw_is_finite(double value) {
    return fabs(value) < INFINITY;
}

/* `special` is the sum of some terms that are not finite, or is finite if there is none. */
SW_ANYWHERE uint32_t sw_infinities_of(double special) {
    return (special < INFINITY ? 0 : (uint32_t)SW_SAW_POSITIVE_INFINITY) |
           (-special < INFINITY ? 0 : (uint32_t)SW_SAW_NEGATIVE_INFINITY);
}

/* This does the same for a sum of any terms. */
SW_ANYWHERE uint32_t sw_infinities_in(double sum, bool may_overflow) {
    return may_overflow && !sw_is_finite(sum) ? (uint32_t)SW_SAW_UNTOLD : sw_infinities_of(sum);
}

/* ---- Pivots --------------------------------------------------------------------------------- */

/* This is the median of three elements, so one outlier does not become the pivot. Floats are ranked
 * by their magnitudes. The pivot is one of those that are finite, or else -0. */
SW_ANYWHERE uint64_t sw_choose_pivot(const sw_real_type *type, uint64_t first, uint64_t second,
                                     uint64_t third) {
    uint64_t ranked = UINT64_MAX;
    if (type->is_float) {
        const sw_format format = sw_format_of(type->type);
        const uint64_t infinity = sw_format_infinity(format);
        ranked = sw_format_sign(format) - 1;
        third = (third & infinity) != infinity    ? third
                : (second & infinity) != infinity ? second
                : (first & infinity) != infinity  ? first
                                                  : sw_format_sign(format);
        second = (second & infinity) != infinity ? second : third;
        first = (first & infinity) != infinity ? first : third;
    }
    const uint64_t ranks[3] = {(first ^ type->sign_bit) & ranked,
                               (second ^ type->sign_bit) & ranked,
                               (third ^ type->sign_bit) & ranked};
    const bool rises = ranks[0] < ranks[1];
    return rises == (ranks[1] < ranks[2]) ? second : rises == (ranks[0] < ranks[2]) ? third : first;
}

/* An element of any real type is the sum of these two. `low` is 0 unless it is a 64-bit integer. */
typedef struct sw_halves {
    double high;
    double low;
} sw_halves;

SW_ANYWHERE sw_halves sw_halves_of(const sw_real_type *type, uint64_t bits) {
    sw_halves halves = {0, 0};
    if (type->is_float) {
        halves.high = sw_float_as_f64(type->type, bits);
    } else if (type->width == 8) {
        const uint32_t sign = (uint32_t)(type->sign_bit >> 32);
        halves.high = ((double)((uint32_t)(bits >> 32) ^ sign) - (double)sign) * 0x1p32;
        halves.low = (double)(uint32_t)bits;
    } else {
        const uint32_t sign = (uint32_t)type->sign_bit;
        halves.high = (double)((type->is_bool ? bits != 0 : (uint32_t)bits) ^ sign) - (double)sign;
    }
    return halves;
}

/* ---- Settling ------------------------------------------------------------------------------- */

/* Every term is a multiple of 2^finest. */
SW_ANYWHERE sw_interval sw_interval_of(sw_running sum, int32_t finest) {
    const int32_t field = (int32_t)(sw_bits_of_f64(sum.risk) >> 52);
    const bool is_exact = sum.risk == 0 || (field < 0x7ff && field - 1022 <= finest + 53);
    sw_interval number = {sum.high, sum.low, is_exact ? 0 : fma(sum.risk, 0x1p-53, 0x1p-1074)};
    sw_tighten(&number);
    return number;
}

/* This and sw_settle_variance give the bits of the results for that many elements, if they are
 * certain. */
SW_ANYWHERE bool sw_settle_dot(const sw_moments *total, const sw_moment_recipe *recipe,
                               uint64_t elements, uint64_t *bits) {
    if (total->infinities != 0 || elements == 0) {
        const sw_total special = {{0, 0, 0, false}, total->infinities, 0, elements};
        *bits = sw_float_result(special, &recipe->result);
        return !(total->infinities & SW_SAW_UNTOLD);
    }
    return sw_round_interval(sw_interval_of(total->products, total->finest), &recipe->result, bits);
}

SW_ANYWHERE void sw_add_to_interval(sw_interval *number, double term) {
    number->doubt += fabs(sw_add_with_error(&number->low, sw_add_with_error(&number->high, term)));
}

/* The product's error must not underflow, and it cannot if a factor is a whole number. */
SW_ANYWHERE void sw_add_product_to_interval(sw_interval *number, double one, double other) {
    const double product = one * other;
    sw_add_to_interval(number, product);
    number->doubt += fabs(sw_add_with_error(&number->low, fma(one, other, -product)));
}

/* This gives count * squares - sum^2. */
SW_ANYWHERE sw_interval sw_numerator_of(sw_interval squares, sw_interval sum, double count) {
    sw_interval number = {0, 0, 0};
    sw_add_product_to_interval(&number, count, squares.high);
    sw_add_product_to_interval(&number, -sum.high, sum.high);
    const double scaled_low = count * squares.low;
    const double crossed = (2 * sum.high + sum.low) * sum.low;
    sw_add_to_interval(&number, scaled_low - crossed);
    const double size = fabs(sum.high) + sum.doubt;
    number.doubt +=
        (fabs(scaled_low) + fabs(crossed)) * 0x1p-51 + count * squares.doubt + 2 * size * sum.doubt;
    /* Only then can an error above have underflowed. */
    const bool is_tiny =
        (size != 0 && (size < 0x1p-400 || sum.low != 0 || sum.doubt != 0)) || squares.low != 0;
    number.doubt += is_tiny ? 0x1p-1070 : 0;
    sw_tighten(&number);
    return number;
}

SW_ANYWHERE bool sw_settle_mean(sw_interval sum, sw_halves pivot, const sw_moment_recipe *recipe,
                                uint64_t count, uint64_t *bits) {
    sw_add_product_to_interval(&sum, (double)count, pivot.high);
    sw_add_product_to_interval(&sum, (double)count, pivot.low);
    /* A mean is -0 if every element is, and then so is the pivot. The deviations do not show it. */
    const bool may_be_minus_zero =
        sw_bits_of_f64(pivot.high) == sw_bits_of_f64(-0.0) && sum.high + sum.low == 0;
    return sw_settle(sum, &recipe->mean, count, bits) && !may_be_minus_zero;
}

/* The pivot matters only to the mean. */
SW_ANYWHERE bool sw_settle_variance(const sw_moments *total, const sw_moment_recipe *recipe,
                                    uint64_t elements, sw_halves pivot, uint64_t *bits,
                                    uint64_t *mean_bits) {
    const uint64_t count = elements - total->skipped;
    *bits = recipe->counts ? count : sw_format_nan(recipe->result.result_format);
    if (recipe->counts || total->infinities != 0 || count == 0) {
        const sw_total special = {{0, 0, 0, false}, total->infinities, 0, count};
        *mean_bits = sw_float_result(special, &recipe->mean);
        return !(total->infinities & SW_SAW_UNTOLD);
    }
    const sw_interval sum = sw_interval_of(total->sum, total->finest);
    if (count > UINT64_C(1) << 40 ||
        (recipe->has_mean && !sw_settle_mean(sum, pivot, recipe, count, mean_bits))) {
        return false;
    }
    if (count <= recipe->ddof) {
        return true;
    }
    sw_interval number =
        sw_numerator_of(sw_interval_of(total->products, 2 * total->finest), sum, (double)count);
    sw_divide_interval(&number, (double)count);
    sw_tighten(&number);
    sw_divide_interval(&number, (double)(count - recipe->ddof));
    return sw_settle(number, &recipe->result, count, bits);
}
