/* An interval is a number that is known to about 100 bits. It gives a result only if both its ends
 * round alike, which is far cheaper than rounding an exact sum. */
#pragma once

#include "arithmetic/sums.h"
#include "arithmetic/triple.h"

/* This gives the bits of the nearest float of a type. `value` is not a NaN. */
SW_ANYWHERE uint64_t sw_narrowed(sw_type type, double value) {
    return type == SW_F64    ? sw_bits_of_f64(value)
           : type == SW_F32  ? sw_bits_of_f32((float)value)
           : type == SW_BF16 ? sw_round_f64(value, sw_format_of(SW_BF16))
                             : sw_round_f64(value, sw_format_of(SW_F16));
}

/* It errs by under 2^-34. Halving the bits comes within 4%, and Newton's method does the rest. */
SW_ANYWHERE double sw_reciprocal_root(double value) {
    double guess = sw_f64_of_bits(0x5fe6eb5000000000 - sw_bits_of_f64(value) / 2);
    const double minus_half = -0.5 * value;
    SW_UNROLL
    for (int step = 0; step < 3; step++) {
        guess *= fma(minus_half * guess, guess, 1.5);
    }
    return guess;
}

/* It errs by under 2^-33, and sw_quotient has only a bit of that to spare. */
SW_ANYWHERE double sw_reciprocal_of(double count) {
    const double root = sw_reciprocal_root(count);
    return root * root;
}

/* Before its one rounding, this errs by under 2^-65. So it is exact if the quotient is an f64, and
 * otherwise within a last bit. It keeps the sign of a zero.
 *
 * For a count of up to 2^12, it also rounds to a narrower type as the true quotient does. A tie
 * times the count is an f64, so any other sum is a last bit away, and its quotient over half of
 * one. */
SW_ANYWHERE double sw_quotient(double sum, double count, double reciprocal) {
    const double guess = sum * reciprocal;
    return fma(-fma(guess, count, -sum), reciprocal, guess);
}

/* This is within a last bit too. `reciprocal` is that of the root. */
SW_ANYWHERE double sw_root(double value, double reciprocal) {
    const double guess = value * reciprocal;
    return fma(fma(-guess, guess, value), 0.5 * reciprocal, guess);
}

/* The number is within `doubt` of high + low. A zero has the sign of `high` if `low` is 0. Nothing
 * is known if any of the three is not finite. */
typedef struct sw_interval {
    double high;
    double low;
    double doubt;
} sw_interval;

/* This leaves `low` within half a last bit of `high`, as a quotient and a root need. */
SW_ANYWHERE void sw_tighten(sw_interval *number) {
    if (number->low != 0) {
        number->low = sw_add_with_error(&number->high, number->low);
    }
}

/* The quotient is within a last bit, so the remainder that this leaves is exact. */
SW_ANYWHERE double sw_take_quotient(double *rest, double count, double reciprocal) {
    const double quotient = sw_quotient(*rest, count, reciprocal);
    *rest = fma(-quotient, count, *rest);
    return quotient;
}

/* The doubt stays 0 if two quotients make up the whole, as they do in a tie. */
SW_ANYWHERE void sw_divide_interval(sw_interval *number, double count) {
    const double reciprocal = sw_reciprocal_of(count);
    double rest = number->high;
    number->high = sw_take_quotient(&rest, count, reciprocal);
    number->doubt += fabs(sw_add_with_error(&rest, number->low));
    number->low = sw_take_quotient(&rest, count, reciprocal);
    number->doubt += fabs(rest);
    number->doubt = number->doubt == 0 ? 0 : fma(number->doubt, reciprocal, 0x1p-1074);
}

/* The doubt stays 0 only if the root is an f64. */
SW_ANYWHERE void sw_root_of_interval(sw_interval *number) {
    if (!(number->high >= 0x1p-800)) { /* The remainder could underflow. */
        number->doubt = number->high == 0 && number->doubt == 0 ? 0 : INFINITY;
        return;
    }
    const double reciprocal = sw_reciprocal_root(number->high);
    const double root = sw_root(number->high, reciprocal);
    const double rest = fma(-root, root, number->high);
    number->doubt += (fabs(rest) + fabs(number->low)) * 0x1p-32;
    number->doubt =
        number->doubt == 0 && number->low == 0 ? 0 : fma(number->doubt, reciprocal, 0x1p-1074);
    number->low = (rest + number->low) * (0.5 * reciprocal);
    number->high = root;
}

/* If `rest` is too large for its error to be had, the two ends differ in sign anyway. */
SW_ANYWHERE uint64_t sw_rounded_end(const sw_recipe *recipe, double high, double rest) {
    double sum = high;
    if (rest != 0) {
        sum += rest;
        sum = recipe->result_width < 8 ? sw_rounded_to_odd(sum, rest - (sum - high)) : sum;
    }
    return sw_narrowed(recipe->result_type, sum);
}

/* This gives the bits of the number in the recipe's type, if they are certain. */
SW_ANYWHERE bool sw_round_interval(sw_interval number, const sw_recipe *recipe, uint64_t *bits) {
    /* The margin also covers the roundings in `doubt`, and in the ends themselves. */
    const double margin = number.doubt == 0 ? 0 : 2 * number.doubt + fabs(number.low) * 0x1p-50;
    *bits = sw_rounded_end(recipe, number.high, number.low - margin);
    return fabs(number.high + margin + number.low) < INFINITY &&
           (number.doubt == 0 || *bits == sw_rounded_end(recipe, number.high, number.low + margin));
}

/* This does the same for the recipe's result, from a sum of `terms` terms, from 1 to 2^40. */
SW_ANYWHERE bool sw_settle(sw_interval sum, const sw_recipe *recipe, uint64_t terms,
                           uint64_t *bits) {
    sw_tighten(&sum);
    if (recipe->rounds == SW_ROUNDS_QUOTIENT) {
        sw_divide_interval(&sum, (double)terms);
    } else if (recipe->rounds == SW_ROUNDS_ROOT) {
        sw_root_of_interval(&sum);
    }
    return sw_round_interval(sum, recipe, bits);
}
