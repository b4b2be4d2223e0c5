/* A sum of products lies between two bounds, which additions that round upwards keep. They are
 * equal while no addition has rounded, so they settle ties as well. A result stands if both bounds
 * round alike. */
#pragma once

#include "arithmetic/interval.h"
#include "kernels/block/device.cuh"

/* This gives one * other + sum, rounded upwards. The product must be exact. */
SW_DEVICE double sw_add_upwards(double one, double other, double sum) {
#ifdef SW_FMA_UPWARDS
    return SW_FMA_UPWARDS(one, other, sum);
#else
    const bool fell_short = sw_add_with_error(&sum, one * other) > 0;
    const auto bits = sw_bit_cast<int64_t>(sum);
    return sw_bit_cast<double>(bits + (fell_short ? (bits >> 63 | 1) : 0));
#endif
}

/* This one is for narrow floats. Their products are exact, and no sum of those overflows. */
struct alignas(16) sw_bounds {
    double most = -0.0;
    double minus_least = 0;

    SW_DEVICE void add(double one, double other) {
        most = sw_add_upwards(one, other, most);
        minus_least = sw_add_upwards(-one, other, minus_least);
    }

    SW_DEVICE void merge(const sw_bounds &other) {
        most = sw_add_upwards(1, other.most, most);
        minus_least = sw_add_upwards(1, other.minus_least, minus_least);
    }

    SW_DEVICE bool settle(sw_type type, uint64_t *bits) const {
        *bits = sw_narrowed(type, most);
        *bits = type == SW_F32 && isnan(most) ? sw_format_nan(sw_format_of(SW_F32)) : *bits;
        return most == -minus_least || isnan(most) || *bits == sw_narrowed(type, -minus_least);
    }
};

/* This one keeps a plain sum, and bounds what that has lost. It leaves a NaN, an infinity, an
 * overflow or an underflow in doubt. */
struct sw_precise_bounds {
    double sum = -0.0;
    double most = 0;
    double minus_least = 0;

    SW_DEVICE void add(double one, double other) {
        const double product = one * other;
        const bool may_underflow = fabs(product) < 0x1p-960 && one != 0 && other != 0;
        note(may_underflow ? INFINITY : fma(one, other, -product));
        note(sw_add_with_error(&sum, product));
    }

    SW_DEVICE void merge(const sw_precise_bounds &other) {
        note(sw_add_with_error(&sum, other.sum));
        most = sw_add_upwards(1, other.most, most);
        minus_least = sw_add_upwards(1, other.minus_least, minus_least);
    }

    SW_DEVICE bool settle(sw_type type, uint64_t *bits) const {
        *bits = rounded(type, most);
        return fabs(sum) + fabs(most) + fabs(minus_least) < 0x1p1023 &&
               (most == -minus_least || *bits == rounded(type, -minus_least));
    }

  private:
    SW_DEVICE void note(double lost) {
        most = sw_add_upwards(1, lost, most);
        minus_least = sw_add_upwards(-1, lost, minus_least);
    }

    SW_DEVICE uint64_t rounded(sw_type type, double lost) const {
        double total = sum;
        const double error = sw_add_with_error(&total, lost == 0 ? -0.0 : lost);
        return type == SW_F64 ? sw_bits_of_f64(total)
                              : sw_narrowed(type, sw_rounded_to_odd(total, error));
    }
};
