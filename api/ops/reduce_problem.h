/* From a checked reduction to the problem that a backend gets. */
#pragma once

#include "api/core/array.h"

#include <spanwide/backend.h>

typedef struct sw_reduction {
    sw_reduce_op op;
    const sw_array *result;
    const sw_array *input;
    const sw_array *factor; /* This is a dot's second operand, or NULL. */
    sw_reduce_options options;
} sw_reduction;

static inline const char *sw_input_name(const sw_reduction *asked) {
    return asked->factor ? "a" : "input";
}

/* Offsets and keys both share the first axis out among the results. */
static inline bool sw_splits_rows(const sw_reduction *asked) {
    return asked->options.offsets || asked->options.keys;
}

static inline bool sw_reduces_axis(const sw_reduction *asked, int32_t axis) {
    return sw_splits_rows(asked) ? axis == 0 : sw_selects_axis(asked->options.axes, axis);
}

/* There must be at least one result, and the input may be empty only if there are offsets or keys.
 */
void sw_simplify_reduction(const sw_reduction *asked, sw_reduce_problem *problem);

/* The input and the result must not both be empty. `problem` points to `reduction`. */
void sw_simplify_by_key(const sw_reduction *asked, sw_reduce_problem *reduction,
                        sw_by_key_problem *problem);

/* Tells whether an integer result of so many terms might not fit. */
bool sw_can_overflow(sw_reduce_op op, sw_type type, int64_t terms);
