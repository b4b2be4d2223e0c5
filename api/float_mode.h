/* The host may have set another rounding mode, flush-to-zero or traps. Operations switch to the
 * default mode and back. This reads the control registers itself, because fenv.h needs libm. */
#ifndef SW_API_FLOAT_MODE_H
#define SW_API_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__)

typedef uint32_t sw_float_mode; /* MXCSR */
#define SW_DEFAULT_FLOAT_MODE 0x1f80U

static inline sw_float_mode sw_swap_float_mode(sw_float_mode mode) {
    sw_float_mode previous = 0;
    __asm__ volatile("stmxcsr %0\n\tldmxcsr %1" : "=m"(previous) : "m"(mode) : "memory");
    return previous;
}

#elif defined(__aarch64__)

typedef uint64_t sw_float_mode; /* FPCR */
#define SW_DEFAULT_FLOAT_MODE 0U

static inline sw_float_mode sw_swap_float_mode(sw_float_mode mode) {
    sw_float_mode previous = 0;
    __asm__ volatile("mrs %0, fpcr\n\tmsr fpcr, %1" : "=&r"(previous) : "r"(mode) : "memory");
    return previous;
}

#else
#error "spanwide supports x86-64 and aarch64"
#endif

#endif
