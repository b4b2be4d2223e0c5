/* These read elements as bits and as numbers. */
#pragma once

#include "arithmetic/element.h"
#include "arithmetic/triple.h"
#include "backend_cpu/simd/simd.h"

/* The words are packed, and have 1, 2, 4 or 8 bytes. */
CPU_INLINE uint64_t cpu_word_at(const void *words, int64_t index, int64_t width) {
    return sw_load_bits((const char *)words + index * width, (uint32_t)width);
}

CPU_INLINE void cpu_set_word(void *words, int64_t index, int64_t width, uint64_t bits) {
    sw_store_bits((char *)words + index * width, (uint32_t)width, bits);
}

/* This runs STATEMENT, in which CONSTANT is the value of `type` as a constant. The type is a float.
 */
#define CPU_WITH_FLOAT_TYPE(type, CONSTANT, STATEMENT)                                             \
    do {                                                                                           \
        CPU_IF_TYPE(type, SW_F16, CONSTANT, STATEMENT)                                             \
        CPU_IF_TYPE(type, SW_BF16, CONSTANT, STATEMENT)                                            \
        CPU_IF_TYPE(type, SW_F32, CONSTANT, STATEMENT)                                             \
        CPU_IF_TYPE(type, SW_F64, CONSTANT, STATEMENT)                                             \
    } while (0)
#define CPU_IF_TYPE(type, value, CONSTANT, STATEMENT)                                              \
    if ((type) == (value)) {                                                                       \
        const sw_type CONSTANT = value;                                                            \
        STATEMENT;                                                                                 \
    }

#define CPU_CHECK_ROW(type, value_bits, exponent_bits, ...)                                        \
    _Static_assert((exponent_bits) == 0 || (type) == SW_F16 || (type) == SW_BF16 ||                \
                       (type) == SW_F32 || (type) == SW_F64,                                       \
                   "CPU_WITH_FLOAT_TYPE must have every float");
SW_TYPE_TRAITS(CPU_CHECK_ROW)
#undef CPU_CHECK_ROW

/* The image is the f32 with the sign, exponent field and fraction of a narrow float. */
CPU_INLINE uint32_t cpu_f32_image_at(const void *elements, int64_t index, sw_type type) {
    if (type == SW_F32) {
        return ((const uint32_t *)elements)[index];
    }
    const uint32_t extended = (uint32_t)((const int16_t *)elements)[index];
    return type == SW_BF16 ? extended << 16 : extended << 13 & 0x8fffffffU;
}

/* It takes any float type. */
CPU_INLINE double cpu_real_at(const void *elements, int64_t index, sw_type type) {
    if (type == SW_F64) {
        return ((const double *)elements)[index];
    }
    const uint32_t image = cpu_f32_image_at(elements, index, type);
    if (type != SW_F16) {
        return sw_f32_of_bits(image);
    }
    const uint32_t is_special = -(uint32_t)((~image & 0x0f800000U) == 0);
    return (double)sw_f32_of_bits(image | (is_special & 0x70000000U)) * 0x1p112;
}
