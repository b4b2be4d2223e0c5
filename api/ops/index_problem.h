/* Laying out the checked arrays of a scatter or a gather, whose values are not empty, as items,
 * rows and slots. */
#pragma once

#include <spanwide/backend.h>

typedef struct sw_index_arrays {
    const sw_array *table;
    const sw_array *index;
    const sw_array *values;
} sw_index_arrays;

/* In both, the problem already has its pointers and its width. */
void sw_lay_out_rows(sw_index_arrays arrays, sw_index_problem *problem);
void sw_lay_out_along_axis(sw_index_arrays arrays, int32_t axis, sw_index_problem *problem);
