/* A triple sums floats in three f64, each of which adds up what the one above rounds away. It is
 * the second try at a sum that an estimate left in doubt, and settles ties and near ties. */
#pragma once

#include "arithmetic/element.h"

/* Knuth's TwoSum gives exactly what the sum of `one` and `other` lost when it became `sum`. */
SW_ANYWHERE double sw_rounding_error(double one, double other, double sum) {
    const double share = sum - one;
    return (one - (sum - share)) + (other - share);
}

/* This adds to `total`, and returns what the addition rounded away. */
SW_ANYWHERE double sw_add_with_error(double *total, double term) {
    const double before = *total;
    *total = before + term;
    return sw_rounding_error(before, term, *total);
}

/* A sum that is rounded to odd can be rounded again, to two or more bits fewer, without harm. */
SW_ANYWHERE double sw_rounded_to_odd(double sum, double error) {
    const uint64_t bits = sw_bits_of_f64(sum);
    const uint64_t is_inexact = error != 0;
    return sw_f64_of_bits((bits - ((bits ^ sw_bits_of_f64(error)) >> 63 & is_inexact)) |
                          is_inexact);
}

/* The exact sum is within about `lost` of the other three's. `high` starts as -0 and the rest as 0.
 * A NaN, an infinity or an overflow makes `lost` a NaN. */
typedef struct sw_triple {
    double high;
    double middle;
    double low;
    double lost;
} sw_triple;

SW_ANYWHERE void sw_add_to_triple(sw_triple *sum, double term) {
    const double error = sw_add_with_error(&sum->middle, sw_add_with_error(&sum->high, term));
    sum->lost += __builtin_fabs(sw_add_with_error(&sum->low, error));
}

/* Afterwards high + middle rounds as the sum of all three does, by Boldo and Melquiond's sum of
 * three numbers. `low` is 0 if the two are that sum exactly. */
SW_ANYWHERE void sw_fold_triple(sw_triple *sum) {
    const double lowest = sw_add_with_error(&sum->middle, sum->low);
    sum->middle = sw_add_with_error(&sum->high, -(0 - sum->middle)); /* That keeps a sum of -0. */
    sum->low = sw_add_with_error(&sum->middle, lowest);
    sum->lost += 0 * sum->low; /* Folding can overflow too. */
    sum->middle = sw_rounded_to_odd(sum->middle, sum->low);
}
