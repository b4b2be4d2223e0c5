/* These turn elements into text and JSON that read back exactly. */
#pragma once

#include "cli/format/host_array.h"
#include "cli/format/json.h"

/* This type holds every integer element and histogram bound. */
typedef __int128 wide_integer;

#define TWO_TO_THE_64 ((wide_integer)1 << 64)

typedef struct number_text {
    char text[64];
} number_text;

/* The element must not be complex. A long double holds every other one exactly. */
long double element_value(sw_type type, const void *element);

/* `value` is in [-2^63, 2^64]. */
sw_bound bound_of_integer(wide_integer value);

number_text format_integer(wide_integer value);

/* From 2^53 in magnitude it gives a string. `value` is at least -2^63. */
json_t *integer_to_json(wide_integer value);

/* A whole number under 10^16 is written in full. Any other finite one gets the fewest digits that
 * round back to `value` in the float type `type`. */
number_text format_real(sw_type type, double value);

/* A complex number is written as Python reads it: 1.5-2j. */
number_text format_element(sw_type type, const void *element);

/* This gives the element at a fault's position, or "unknown" if the array has none there. */
number_text format_faulty_element(const host_array *array, const sw_fault *fault);

/* A complex number is the pair [real, imaginary]. */
json_t *element_to_json(sw_type type, const void *element);

/* Prints a piece of an array of shape `whole`. A line holds one element, or one run along the last
 * axis if there are several axes. */
void print_piece(const host_array *piece, const array_shape *whole);
