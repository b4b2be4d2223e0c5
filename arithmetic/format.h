/* These describe the element types as bit fields. Field widths and exponents are small, so they are
 * int. */
#pragma once

#include "arithmetic/traits.h"

/* This masks the bits of a real type's value. A boolean has one. */
static inline uint64_t sw_all_bits(sw_type type) {
    const int bits = sw_traits_of_type(type).value_bits;
    return bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
}

/* XORing this in turns signed order into unsigned. It is 0 unless the type is a signed integer. */
static inline uint64_t sw_integer_sign_bit(sw_type type) {
    return sw_type_kind_of(type) == SW_KIND_SIGNED ? sw_all_bits(type) / 2 + 1 : 0;
}

/* This is what a kernel needs to know of a real type that is not a constant. */
typedef struct sw_real_type {
    sw_type type;
    uint32_t width;
    uint64_t sign_bit; /* It comes from sw_integer_sign_bit. */
    bool is_float;
    bool is_bool; /* Its bytes become 0 or 1 as they are read. */
} sw_real_type;

static inline sw_real_type sw_real_type_of(sw_type type) {
    const sw_real_type real = {type, (uint32_t)sw_type_bytes(type), sw_integer_sign_bit(type),
                               sw_type_kind_of(type) == SW_KIND_FLOAT, type == SW_BOOL};
    return real;
}

typedef struct sw_format {
    int exponent_bits;
    int fraction_bits;
} sw_format;

/* A type that is not a float gets the format of f32, so that plans may work with it in vain. */
SW_ANYWHERE sw_format sw_format_of(sw_type type) {
    const sw_type_traits traits =
        sw_traits_of_type(sw_traits_of_type(type).exponent_bits > 0 ? type : SW_F32);
    const sw_format format = {traits.exponent_bits, traits.value_bits - 1 - traits.exponent_bits};
    return format;
}

/* This is the exponent of the smallest subnormal. */
SW_ANYWHERE int sw_format_lowest(sw_format format) {
    /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): a format has exponent bits */
    return 2 - (1 << (format.exponent_bits - 1)) - format.fraction_bits;
}

SW_ANYWHERE uint64_t sw_format_sign(sw_format format) {
    return (uint64_t)1 << (format.exponent_bits + format.fraction_bits);
}

SW_ANYWHERE uint64_t sw_format_infinity(sw_format format) {
    return (((uint64_t)1 << format.exponent_bits) - 1) << format.fraction_bits;
}

/* This is the one NaN that results may be: positive, quiet, with no payload. */
SW_ANYWHERE uint64_t sw_format_nan(sw_format format) {
    return sw_format_infinity(format) | (uint64_t)1 << (format.fraction_bits - 1);
}
