/* One row for each type and each reduction, with what the product needs to know beyond the public
 * lists of spanwide.h. The reference backend and conformance keep their own, to stay independent.
 *
 * The switches have no default, so a type or a reduction that lacks its row does not compile. */
#pragma once

#include "arithmetic/anywhere.h"

/* ---- Types ---------------------------------------------------------------------------------- */

/* A row has the type, the bits of its values (0 if the type is only moved), the bits of a float's
 * exponent, and the default type of its sums. */
#define SW_TYPE_TRAITS(X)                                                                          \
    X(SW_BOOL, 1, 0, SW_U64)                                                                       \
    X(SW_I8, 8, 0, SW_I64)                                                                         \
    X(SW_I16, 16, 0, SW_I64)                                                                       \
    X(SW_I32, 32, 0, SW_I64)                                                                       \
    X(SW_I64, 64, 0, SW_I64)                                                                       \
    X(SW_U8, 8, 0, SW_U64)                                                                         \
    X(SW_U16, 16, 0, SW_U64)                                                                       \
    X(SW_U32, 32, 0, SW_U64)                                                                       \
    X(SW_U64, 64, 0, SW_U64)                                                                       \
    X(SW_F16, 16, 5, SW_F16)                                                                       \
    X(SW_BF16, 16, 8, SW_BF16)                                                                     \
    X(SW_F32, 32, 8, SW_F32)                                                                       \
    X(SW_F64, 64, 11, SW_F64)                                                                      \
    X(SW_C64, 0, 0, SW_C64)                                                                        \
    X(SW_C128, 0, 0, SW_C128)

typedef struct sw_type_traits {
    int value_bits;
    int exponent_bits;
    sw_type sum_type;
} sw_type_traits;

SW_ANYWHERE sw_type_traits sw_traits_of_type(sw_type type) {
    switch (type) {
#define SW_TYPE_ROW(enumerator, value_bits, exponent_bits, sum_type)                               \
    case enumerator: {                                                                             \
        const sw_type_traits row = {value_bits, exponent_bits, sum_type};                          \
        return row;                                                                                \
    }
        SW_TYPE_TRAITS(SW_TYPE_ROW)
#undef SW_TYPE_ROW
    }
    const sw_type_traits none = {0, 0, type};
    return none;
}

/* Only these types can serve as an index. A boolean cannot. */
static inline bool sw_is_integer(sw_type type) {
    return sw_type_kind_of(type) == SW_KIND_SIGNED || sw_type_kind_of(type) == SW_KIND_UNSIGNED;
}

/* ---- Reductions ----------------------------------------------------------------------------- */

enum {
    SW_OP_SUMS = 1,       /* It starts from the exact sum of its terms. */
    SW_OP_SQUARES = 2,    /* Its terms are the squares of the elements. */
    SW_OP_LOWEST = 4,     /* It finds the minimum. */
    SW_OP_HIGHEST = 8,    /* It finds the maximum. */
    SW_OP_POSITION = 16,  /* Its result is the position of the extreme. */
    SW_OP_DIVIDES = 32,   /* It divides the sum by the number of terms, and so counts them. */
    SW_OP_ROOT = 64,      /* It takes the square root of the sum, or of the variance. */
    SW_OP_INTEGRAL = 128, /* Its sum of integers is an integer, which can overflow. */
    SW_OP_DEVIATES = 256, /* It starts from the variance. */
    SW_OP_COUNTS = 512    /* It counts the elements that are not NaN. */
};

#define SW_OP_TRAITS(X)                                                                            \
    X(SW_SUM, SW_OP_SUMS | SW_OP_INTEGRAL)                                                         \
    X(SW_MEAN, SW_OP_SUMS | SW_OP_DIVIDES)                                                         \
    X(SW_SUMSQ, SW_OP_SUMS | SW_OP_SQUARES)                                                        \
    X(SW_NORM2, SW_OP_SUMS | SW_OP_SQUARES | SW_OP_ROOT)                                           \
    X(SW_MIN, SW_OP_LOWEST)                                                                        \
    X(SW_MAX, SW_OP_HIGHEST)                                                                       \
    X(SW_MINMAX, SW_OP_LOWEST | SW_OP_HIGHEST)                                                     \
    X(SW_ARGMIN, SW_OP_LOWEST | SW_OP_POSITION)                                                    \
    X(SW_ARGMAX, SW_OP_HIGHEST | SW_OP_POSITION)                                                   \
    X(SW_VAR, SW_OP_DEVIATES)                                                                      \
    X(SW_STD, SW_OP_DEVIATES | SW_OP_ROOT)                                                         \
    X(SW_COUNT, SW_OP_COUNTS)

/* Tells whether a reduction has any of these traits. A value that is no reduction has none. */
SW_ANYWHERE bool sw_op_has(sw_reduce_op op, int traits) {
    switch (op) {
#define SW_OP_ROW(enumerator, row)                                                                 \
    case enumerator:                                                                               \
        return ((row)&traits) != 0;
        SW_OP_TRAITS(SW_OP_ROW) /* NOLINT(bugprone-branch-clone): rows may be alike */
#undef SW_OP_ROW
    }
    return false;
}

SW_ANYWHERE bool sw_is_sum(sw_reduce_op op) {
    return sw_op_has(op, SW_OP_SUMS);
}

/* A count is the moment of order 0, and is found on the way to a variance. */
SW_ANYWHERE bool sw_is_moment(sw_reduce_op op) {
    return sw_op_has(op, SW_OP_DEVIATES | SW_OP_COUNTS);
}

SW_ANYWHERE bool sw_finds_extreme(sw_reduce_op op) {
    return sw_op_has(op, SW_OP_LOWEST | SW_OP_HIGHEST);
}

SW_ANYWHERE bool sw_finds_position(sw_reduce_op op) {
    return sw_op_has(op, SW_OP_POSITION);
}

SW_ANYWHERE bool sw_finds_both_extremes(sw_reduce_op op) {
    return sw_op_has(op, SW_OP_LOWEST) && sw_op_has(op, SW_OP_HIGHEST);
}

/* ---- What a backend declares ---------------------------------------------------------------- */

/* A backend that is built on these tables knows every row of them. */
#define SW_KNOWN_ROW(enumerator, ...) | SW_KNOWN(enumerator)
#define SW_EVERY_TYPE (0 SW_TYPE_TRAITS(SW_KNOWN_ROW))
#define SW_EVERY_REDUCTION (0 SW_OP_TRAITS(SW_KNOWN_ROW))
