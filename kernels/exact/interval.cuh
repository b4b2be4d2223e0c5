/* An interval is a number that is known to about 100 bits. It gives a result only if both its ends
 * round alike, which is far cheaper than rounding an exact sum. */
#pragma once

#include "arithmetic/sums.h"
#include "arithmetic/triple.h"
#include "kernels/block/device.cuh"

#include <cmath>

/* This gives the bits of the nearest float of a type. `value` is not a NaN. */
SW_DEVICE uint64_t sw_narrowed(sw_type type, double value) {
    return type == SW_F64    ? sw_bit_cast<uint64_t>(value)
           : type == SW_F32  ? sw_bit_cast<uint32_t>(static_cast<float>(value))
           : type == SW_BF16 ? sw_round_f64(value, sw_format_of(SW_BF16))
                             : sw_round_f64(value, sw_format_of(SW_F16));
}

/* It errs by under 2^-34. Halving the bits comes within 4%, and Newton's method does the rest. */
SW_DEVICE double sw_reciprocal_root(double value) {
    auto guess = sw_bit_cast<double>(0x5fe6eb5000000000 - sw_bit_cast<uint64_t>(value) / 2);
    const double minus_half = -0.5 * value;
    SW_UNROLL
    for (int step = 0; step < 3; step++) {
        guess *= std::fma(minus_half * guess, guess, 1.5);
    }
    return guess;
}

/* It errs by under 2^-33, and sw_quotient has only a bit of that to spare. */
SW_DEVICE double sw_reciprocal_of(double count) {
    const double root = sw_reciprocal_root(count);
    return root * root;
}

/* Before its one rounding, this errs by under 2^-65. So it is exact if the quotient is an f64, and
 * otherwise within a last bit. It keeps the sign of a zero.
 *
 * For a count of up to 2^12, it also rounds to a narrower type as the true quotient does. A tie
 * times the count is an f64, so any other sum is a last bit away, and its quotient over half of
 * one. */
SW_DEVICE double sw_quotient(double sum, double count, double reciprocal) {
    const double guess = sum * reciprocal;
    return std::fma(-std::fma(guess, count, -sum), reciprocal, guess);
}

/* This is within a last bit too. `reciprocal` is that of the root. */
SW_DEVICE double sw_root(double value, double reciprocal) {
    const double guess = value * reciprocal;
    return std::fma(std::fma(-guess, guess, value), 0.5 * reciprocal, guess);
}

/* The number is within `doubt` of high + low. A zero has the sign of `high` if `low` is 0. Nothing
 * is known if any of the three is not finite. */
struct sw_interval {
    double high;
    double low;
    double doubt;

    /* This gives the bits of the recipe's result for a sum of `terms` terms, from 1 to 2^40, if
     * they are certain. */
    SW_DEVICE bool settle(const sw_recipe &recipe, uint64_t terms, uint64_t *bits) {
        if (low != 0) {
            low = sw_add_with_error(&high, low);
        }
        if (recipe.rounds == SW_ROUNDS_QUOTIENT) {
            divide(static_cast<double>(terms));
        } else if (recipe.rounds == SW_ROUNDS_ROOT) {
            take_root();
        }
        /* The margin also covers the roundings in `doubt`, and in the ends themselves. */
        const double margin = doubt == 0 ? 0 : 2 * doubt + std::fabs(low) * 0x1p-50;
        *bits = rounded(recipe, low - margin);
        return std::isfinite(high + margin + low) &&
               (doubt == 0 || *bits == rounded(recipe, low + margin));
    }

  private:
    /* Each quotient is within a last bit, so its remainder is exact. The doubt stays 0 if the two
     * make up the whole, as they do in a tie. */
    SW_DEVICE void divide(double count) {
        const double reciprocal = sw_reciprocal_of(count);
        const auto take_quotient = [&](double &rest) {
            const double quotient = sw_quotient(rest, count, reciprocal);
            rest = std::fma(-quotient, count, rest);
            return quotient;
        };
        double rest = high;
        high = take_quotient(rest);
        doubt += std::fabs(sw_add_with_error(&rest, low));
        low = take_quotient(rest);
        doubt += std::fabs(rest);
        doubt = doubt == 0 ? 0 : std::fma(doubt, reciprocal, 0x1p-1074);
    }

    /* The doubt stays 0 only if the root is an f64. */
    SW_DEVICE void take_root() {
        if (!(high >= 0x1p-800)) { /* The remainder could underflow. */
            doubt = high == 0 && doubt == 0 ? 0 : INFINITY;
            return;
        }
        const double reciprocal = sw_reciprocal_root(high);
        const double root = sw_root(high, reciprocal);
        const double rest = std::fma(-root, root, high);
        doubt += (std::fabs(rest) + std::fabs(low)) * 0x1p-32;
        doubt = doubt == 0 && low == 0 ? 0 : std::fma(doubt, reciprocal, 0x1p-1074);
        low = (rest + low) * (0.5 * reciprocal);
        high = root;
    }

    /* If `rest` is too large for its error to be had, the two ends differ in sign anyway. */
    SW_DEVICE uint64_t rounded(const sw_recipe &recipe, double rest) const {
        double sum = high;
        if (rest != 0) {
            sum += rest;
            sum = recipe.result_width < 8 ? sw_rounded_to_odd(sum, rest - (sum - high)) : sum;
        }
        return sw_narrowed(recipe.result_type, sum);
    }
};
