/* These try a stretch of a running sum without the tests that each element would otherwise take. */
#pragma once

#include "arithmetic/running.h"
#include "backend_cpu/simd/simd.h"

enum {
    CPU_LONGEST_STRETCH = 128
};

/* Each result takes in the element at its own place. */
typedef struct cpu_stretch {
    const sw_scan_problem *problem;
    const char *input;
    char *result;
    int64_t count;
} cpu_stretch;

/* These return false for types that they lack, and for a stretch with an overflow, a special value
 * or a result in doubt. The sum is then as it was, and the results may hold anything. */
typedef bool cpu_float_stretch_loop(const cpu_stretch *stretch, sw_running_float *sum);
CPU_DECLARE_SIMD(cpu_float_stretch_loop, cpu_try_float_sums);

bool cpu_try_integer_sums(const cpu_stretch *stretch, sw_running_integer *sum);
