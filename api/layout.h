/* Simplifying checked, non-empty arrays into the layouts that backends get. */
#ifndef SW_API_LAYOUT_H
#define SW_API_LAYOUT_H

#include <spanwide/backend.h>

/* One operand's share of some axes. */
typedef struct sw_axes {
    const int64_t *strides; /* in elements; NULL for all zero */
    int64_t width;
} sw_axes;

/* An array's axes, from `first` on. */
sw_axes sw_axes_of(const sw_array *array, int32_t first);

/* Drops axes of length 1 and merges neighbours. Positions keep their meaning. */
sw_layout sw_layout_make(int32_t ndim, const int64_t *shape, sw_axes first, sw_axes second);

/* For work whose order does not matter: reverses and sorts the axes so that operand `leader` is
 * walked in memory order, and merges again. Adds to each of `pointers` what reversing moves it. */
void sw_layout_reorder(sw_layout *layout, int leader, char *pointers[2]);

/* One array alone, in the caller's order. */
sw_layout sw_layout_of(const sw_array *array);

/* One array alone, in memory order from `*start`. */
sw_layout sw_layout_in_memory_order(const sw_array *array, char **start);

#endif
