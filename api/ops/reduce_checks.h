/* Checking a reduction's axes, offsets and results. Accumulators share these checks. */
#pragma once

#include "api/ops/reduce_problem.h"

/* Appends the lengths of the axes that are kept to the shape of `kept`. */
SW_CHECKED sw_status sw_check_reduced_axes(const sw_reduction *asked, sw_array *kept);

/* Checks the type and shape of offsets that have passed sw_check_array. */
SW_CHECKED sw_status sw_check_offsets_array(const char *name, const sw_array *offsets);
/* This lets it be empty too. */
SW_CHECKED sw_status sw_check_offsets_vector(const char *name, const sw_array *offsets);

/* Checks the result and then options.value, against the shape and default type of `expected`. Of
 * the input it reads only the type. */
SW_CHECKED sw_status sw_check_results(const sw_stream *stream, const sw_reduction *asked,
                                      const sw_array *expected, sw_operand operands[2]);

SW_CHECKED sw_status sw_check_offsets_base(const sw_array *offsets, int64_t base);
SW_CHECKED sw_status sw_check_ddof(sw_reduce_op op, int64_t ddof);
