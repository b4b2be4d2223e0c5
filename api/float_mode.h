/* The host may have set another rounding mode, flush-to-zero or traps. Operations switch to the
 * default mode and back. This reads the control registers itself, because fenv.h needs libm. */
#ifndef SW_API_FLOAT_MODE_H
#define SW_API_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__)

/* long double has a unit of its own, the x87. Its flags are swapped along with its control word,
 * because one left raised would spring the host's trap later. */
typedef struct sw_float_mode {
    uint32_t mxcsr;
    struct {
        uint32_t control, status, tags, last_operation[4];
    } x87;
} sw_float_mode;

#define SW_DEFAULT_FLOAT_MODE ((sw_float_mode){0x1f80U, {.control = 0x37fU, .tags = 0xffffU}})

static inline sw_float_mode sw_swap_float_mode(sw_float_mode mode) {
    sw_float_mode previous = {0};
    __asm__ volatile("stmxcsr %0\n\tldmxcsr %1"
                     : "+m"(previous.mxcsr)
                     : "m"(mode.mxcsr)
                     : "memory");
    __asm__ volatile("fnstenv %0\n\tfldenv %1" : "+m"(previous.x87) : "m"(mode.x87) : "memory");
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

#define SW_IN_DEFAULT_FLOAT_MODE(statement)                                                        \
    do {                                                                                           \
        const sw_float_mode host_mode_ = sw_swap_float_mode(SW_DEFAULT_FLOAT_MODE);                \
        statement;                                                                                 \
        sw_swap_float_mode(host_mode_);                                                            \
    } while (0)

#endif
