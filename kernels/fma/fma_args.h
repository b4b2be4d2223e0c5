/* fma.c plans a multiply-add, and passes these to its kernel. */
#pragma once

#include "kernels/runtime/divided_layout.h"
#include "vendor.h"

typedef struct sw_fma_args {
    sw_type type;
    char *result;
    const char *a;
    const char *x;
    const char *y;
    /* So many vectors come first, if each operand is either contiguous and aligned, or one element.
     * The rest is taken an element at a time. */
    uint64_t vectors;
    sw_divided_layout layouts[2];
} sw_fma_args;

SW_LAUNCHER sw_launch_fma(const sw_launch *launch, const sw_fma_args *args);
