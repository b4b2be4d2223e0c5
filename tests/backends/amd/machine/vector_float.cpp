/* Vector instructions on floats. The host rounds to nearest as the GPU does, and Wave flushes the
 * operands if the kernel's float mode says so. */
#include <cmath>

#include "tests/backends/amd/machine/arithmetic.h"
#include "tests/backends/amd/machine/lanewise.h"

namespace amd {
namespace {

template <class Float>
bool is_signalling(Float value) {
    return std::isnan(value) && bit_field(to_bits(value), sizeof value == 4 ? 22 : 51, 1) == 0;
}

/* A NaN counts as missing, and -0 is less than 0. */
template <class Float>
Float maximum_number(Float a, Float b) {
    if (std::isnan(a) && std::isnan(b)) {
        return a + b;
    }
    return std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b;
}

/* Before gfx12, a signalling NaN comes out quiet instead. */
template <class Float>
Float maximum(Float a, Float b) {
    return is_signalling(a) || is_signalling(b) ? a + b : maximum_number(a, b);
}

/* This older instruction rounds twice, and flushes whatever the float mode is. */
f32 multiply_add(f32 a, f32 b, f32 c) {
    return flushed(flushed(flushed(a) * flushed(b)) + flushed(c));
}

template <class Float>
void define_arithmetic(const std::string &type) {
    using F = Float;
    row("v_add" + type, [](F a, F b) { return a + b; });
    row("v_mul" + type, [](F a, F b) { return a * b; });
    const Opcode fused = row("v_fma" + type, [](F a, F b, F c) { return std::fma(a, b, c); });
    define_variant("v_fmac" + type, fused, decode_vector, "0120");
    row("v_max" + type, [](F a, F b) { return maximum(a, b); });
    row("v_min" + type, [](F a, F b) { return -maximum(-a, -b); });
    row("v_max_num" + type, [](F a, F b) { return maximum_number(a, b); });
    row("v_min_num" + type, [](F a, F b) { return -maximum_number(-a, -b); });
    row("v_ldexp" + type, [](F a, i32 exponent) { return std::ldexp(a, exponent); });
    row("v_trunc" + type, [](F a) { return std::trunc(a); });
    row("v_cvt" + type + "_u32", [](u32 a) { return static_cast<F>(a); });
    row("v_cvt" + type + "_i32", [](i32 a) { return static_cast<F>(a); });
    row("v_cvt_u32" + type, [](F a) { return truncated<u32>(a); });
    row("v_cvt_i32" + type, [](F a) { return truncated<i32>(a); });
}

} // namespace

void define_vector_float() {
    define_arithmetic<f32>("_f32");
    define_arithmetic<f64>("_f64");
    row("v_sub_f32", [](f32 a, f32 b) { return a - b; });
    row("v_subrev_f32", [](f32 a, f32 b) { return b - a; });
    row("v_rcp_f32 v_rcp_iflag_f32", [](f32 a) { return reciprocal(a); });
    row("v_cvt_f32_f64", [](f64 a) { return static_cast<f32>(a); });
    row("v_cvt_f64_f32", [](f32 a) { return f64{a}; });
    row("v_cvt_f32_ubyte0", [](u32 a) { return static_cast<f32>(a & 0xff); });
    row("v_mad_f32 v_madmk_f32", [](f32 a, f32 b, f32 c) { return multiply_add(a, b, c); });

    define_variant("v_mac_f32", opcode_named("v_mad_f32"), decode_vector, "0120");
    define_variant("v_fmamk_f32 v_fmaak_f32", opcode_named("v_fma_f32"), decode_vector);
    define_variant("v_pk_add_f32", opcode_named("v_add_f32"), decode_packed);
    define_variant("v_pk_mul_f32", opcode_named("v_mul_f32"), decode_packed);
    define_variant("v_pk_fma_f32", opcode_named("v_fma_f32"), decode_packed);
}

} // namespace amd
