#pragma once

#include "backend_cpu/simd/simd.h"

/* The strides count bytes, and are those of the result, a, x and y. */
typedef struct cpu_fma_run {
    char *result;
    const char *a;
    const char *x;
    const char *y;
    int64_t strides[4];
    int64_t count;
} cpu_fma_run;

typedef void cpu_fma_loop(sw_type type, const cpu_fma_run *run);
CPU_DECLARE_SIMD(cpu_fma_loop, cpu_multiply_add);
