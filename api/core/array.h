/* Checking the arrays that callers describe. */
#pragma once

#include "api/core/error.h"
#include "api/core/masks.h"
#include "arithmetic/traits.h"

#include <stdbool.h>

typedef enum sw_access {
    SW_READ,
    SW_WRITE
} sw_access;

/* An operand is an array that has been checked. The bytes [begin, end) hold all of it. */
typedef struct sw_operand {
    const char *name;
    sw_access access;
    sw_type type; /* The backend must know this type, unless it is 0. */
    int64_t count;
    uint64_t bytes; /* The elements alone take this many. */
    uintptr_t begin;
    uintptr_t end;
} sw_operand;

typedef struct sw_tuple_text {
    char chars[SW_MAX_DIMS * sizeof "-9223372036854775808, "];
} sw_tuple_text;

/* Prints a shape or strides as "(2, 3)". */
sw_tuple_text sw_tuple(int32_t ndim, const int64_t *values);

SW_CHECKED sw_status sw_check_ndim(const char *name, int32_t ndim);

/* Checks a shape, and fills in all of `array` but its data. */
SW_CHECKED sw_status sw_describe_row_major(const char *name, sw_device *device, sw_type type,
                                           int32_t ndim, const int64_t *shape, sw_array *array,
                                           int64_t *count);

/* Checks an array on whichever device it names, or in host memory. */
SW_CHECKED sw_status sw_check_array(const char *name, const sw_array *array, sw_access access,
                                    sw_operand *operand);

/* Checks an array that must be on the stream's device. */
SW_CHECKED sw_status sw_check_operand(const sw_stream *stream, const char *name,
                                      const sw_array *array, sw_access access, sw_operand *operand);

/* This one also checks the array's type, which the backend need not declare. */
SW_CHECKED sw_status sw_check_typed_operand(const sw_stream *stream, const char *name,
                                            const sw_array *array, sw_access access, sw_type type,
                                            sw_operand *operand);

/* No operand that is written may meet another. Zeroed entries are ignored. */
SW_CHECKED sw_status sw_check_disjoint(const sw_operand *operands, size_t count);
SW_CHECKED sw_status sw_check_apart(const sw_operand *one, const sw_operand *others, size_t count);

SW_CHECKED sw_status sw_check_type(const char *name, const sw_array *array, sw_type expected);

/* Checks the type of a sum whose default type is `expected`. Any float type will do for another. */
SW_CHECKED sw_status sw_check_sum_type(const char *name, const sw_array *array, sw_type expected);

SW_CHECKED sw_status sw_check_shape(const char *name, const sw_array *array, int32_t ndim,
                                    const int64_t *shape);

/* Refuses a value that is not a type, and the complex types, which have no order or exact sum. */
SW_CHECKED sw_status sw_check_real(const char *name, sw_type type);

/* This also makes a negative axis count from the start. */
SW_CHECKED sw_status sw_check_axis(const char *name, int32_t *axis, const char *subject,
                                   const sw_array *array);
