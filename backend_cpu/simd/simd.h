/* Hot loops are written once, in a file NAME_simd.c, which is compiled for each SIMD level: the
 * portable one (SSE2 or NEON) and, on x86-64, AVX2 with FMA, F16C and BMI2.
 *
 *     in a header:     typedef void cpu_work_loop(const float *from, int64_t count);
 *                      CPU_DECLARE_SIMD(cpu_work_loop, cpu_work);
 *     in work_simd.c:  void CPU_SIMD(cpu_work)(const float *from, int64_t count) { ... }
 *     in a caller:     CPU_PICK(device, cpu_work)(from, count);
 *
 * A const struct of functions can be declared and picked in the same way. vector.h has the types.
 */
#pragma once

#include "backend_cpu/runtime/cpu_device.h"

#ifdef CPU_AVX2
#define CPU_SIMD(name) name##_avx2
#else
#define CPU_SIMD(name) name##_portable
#endif

#ifdef __x86_64__
#define CPU_DECLARE_SIMD(type, name) extern type name##_portable, name##_avx2
#define CPU_PICK(device, name) (*((device)->avx2 ? &name##_avx2 : &name##_portable))
#else
#define CPU_DECLARE_SIMD(type, name) extern type name##_portable
#define CPU_PICK(device, name) (*((void)(device), &name##_portable))
#endif

/* Constant arguments specialise such a function, as they would a template. */
#define CPU_INLINE static inline __attribute__((always_inline))

/* This precedes a loop in which no iteration reads what another writes. */
#ifdef __clang__
#define CPU_INDEPENDENT_TURNS
#else
#define CPU_INDEPENDENT_TURNS _Pragma("GCC ivdep")
#endif

enum {
    CPU_LINE_BYTES = 64
};

static inline int64_t cpu_whole_lines(int64_t bytes) {
    return cpu_divide_up(bytes, CPU_LINE_BYTES) * CPU_LINE_BYTES;
}

/* The address need not be valid. */
CPU_INLINE void cpu_prefetch(const char *from, int64_t ahead) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the pointer would leave its array */
    __builtin_prefetch((const void *)((uintptr_t)from + (uintptr_t)ahead), 0, 2);
}

CPU_INLINE void cpu_prefetch_lines(const char *from, int64_t ahead, int64_t bytes) {
    for (int64_t line = 0; line < bytes; line += CPU_LINE_BYTES) {
        cpu_prefetch(from, ahead + line);
    }
}
