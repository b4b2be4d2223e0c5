/* Element types, as bit fields. Field widths and exponents are small, so they are int. */
#ifndef SW_ARITHMETIC_FORMAT_H
#define SW_ARITHMETIC_FORMAT_H

#include "anywhere.h"

/* Every bit of an element of a real type. */
static inline uint64_t sw_all_bits(sw_type type) {
    const size_t bytes = sw_type_bytes(type);
    return bytes < sizeof(uint64_t) ? (UINT64_C(1) << 8 * bytes) - 1 : UINT64_MAX;
}

/* 0 for a type that is not a signed integer. XORing it in turns signed order into unsigned. */
static inline uint64_t sw_integer_sign_bit(sw_type type) {
    return sw_type_kind_of(type) == SW_KIND_SIGNED ? sw_all_bits(type) / 2 + 1 : 0;
}

/* What a kernel needs to know of a real type that is not a constant. */
typedef struct sw_real_type {
    sw_type type;
    uint32_t width;
    uint64_t sign_bit; /* as from sw_integer_sign_bit */
    bool is_float;
} sw_real_type;

static inline sw_real_type sw_real_type_of(sw_type type) {
    const sw_real_type real = {type, (uint32_t)sw_type_bytes(type), sw_integer_sign_bit(type),
                               sw_type_kind_of(type) == SW_KIND_FLOAT};
    return real;
}

typedef struct sw_format {
    int exponent_bits;
    int fraction_bits;
} sw_format;

SW_ANYWHERE sw_format sw_format_of(sw_type type) {
    const int exponent_bits = type == SW_F64 ? 11 : type == SW_F16 ? 5 : 8;
    const int bits = type == SW_F64 ? 64 : type == SW_F32 ? 32 : 16;
    const sw_format format = {exponent_bits, bits - 1 - exponent_bits};
    return format;
}

/* The exponent of the smallest subnormal. */
SW_ANYWHERE int sw_format_lowest(sw_format format) {
    return 2 - (1 << (format.exponent_bits - 1)) - format.fraction_bits;
}

SW_ANYWHERE uint64_t sw_format_sign(sw_format format) {
    return (uint64_t)1 << (format.exponent_bits + format.fraction_bits);
}

SW_ANYWHERE uint64_t sw_format_infinity(sw_format format) {
    return (((uint64_t)1 << format.exponent_bits) - 1) << format.fraction_bits;
}

/* The one NaN that results may be: positive, quiet, with no payload. */
SW_ANYWHERE uint64_t sw_format_nan(sw_format format) {
    return sw_format_infinity(format) | (uint64_t)1 << (format.fraction_bits - 1);
}

#endif
