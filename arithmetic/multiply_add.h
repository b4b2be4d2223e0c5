/* IEEE 754 fixes every bit of a fused multiply-add but those of a NaN. These give the library's. */
#pragma once

#include "arithmetic/element.h"

#include <math.h>

SW_ANYWHERE float sw_fma_f32(float a, float x, float y) {
    const float result = fmaf(a, x, y);
    return isnan(result) ? sw_f32_of_bits((uint32_t)sw_format_nan(sw_format_of(SW_F32))) : result;
}

SW_ANYWHERE double sw_fma_f64(double a, double x, double y) {
    const double result = fma(a, x, y);
    return isnan(result) ? sw_f64_of_bits(sw_format_nan(sw_format_of(SW_F64))) : result;
}
