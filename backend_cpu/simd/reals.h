/* These load floats of any type as vectors of f64, and find what an operation on those rounds
 * away. Like vector.h, this is only for NAME_simd.c files. */
#pragma once

#include "backend_cpu/simd/bits.h"
#include "backend_cpu/simd/vector.h"

#include <math.h>

CPU_INLINE cpu_f64s cpu_reals_at(const void *elements, int64_t index, sw_type type) {
#ifdef CPU_AVX2
    const char *from = elements;
    if (type == SW_F64) {
        return _mm256_loadu_pd((const double *)from + index);
    }
    if (type == SW_F32) {
        return cpu_load_f32_widened(from + 4 * index);
    }
    const __m128i halves = _mm_loadu_si64(from + 2 * index);
    return _mm256_cvtps_pd(type == SW_F16
                               ? _mm_cvtph_ps(halves)
                               : _mm_castsi128_ps(_mm_unpacklo_epi16(_mm_setzero_si128(), halves)));
#else
    return (cpu_f64s){cpu_real_at(elements, index, type), cpu_real_at(elements, index + 1, type)};
#endif
}

/* Each lane has its own place. */
CPU_INLINE cpu_f64s cpu_gather_reals(const char *const *places, sw_type type) {
#ifdef CPU_AVX2
    if (type == SW_F64) {
        return _mm256_setr_pd(*(const double *)places[0], *(const double *)places[1],
                              *(const double *)places[2], *(const double *)places[3]);
    }
    if (type == SW_F32) {
        return _mm256_cvtps_pd(_mm_setr_ps(*(const float *)places[0], *(const float *)places[1],
                                           *(const float *)places[2], *(const float *)places[3]));
    }
    const uint64_t halves = cpu_word_at(places[0], 0, 2) | cpu_word_at(places[1], 0, 2) << 16 |
                            cpu_word_at(places[2], 0, 2) << 32 | cpu_word_at(places[3], 0, 2) << 48;
    return cpu_reals_at(&halves, 0, type);
#else
    return (cpu_f64s){cpu_real_at(places[0], 0, type), cpu_real_at(places[1], 0, type)};
#endif
}

CPU_INLINE cpu_f64s cpu_choose_reals(cpu_i64s mask, cpu_f64s chosen, cpu_f64s other) {
    return (cpu_f64s)cpu_choose_lanes(mask, (cpu_u64s)chosen, (cpu_u64s)other);
}

CPU_INLINE cpu_f64s cpu_magnitudes(cpu_f64s reals) {
    return (cpu_f64s)((cpu_u64s)reals & INT64_MAX);
}

CPU_INLINE cpu_f64s cpu_roots(cpu_f64s reals) {
#ifdef CPU_AVX2
    return _mm256_sqrt_pd(reals);
#else
    return (cpu_f64s){sqrt(reals[0]), sqrt(reals[1])};
#endif
}

/* This gives a bit for each lane of the result of a comparison. */
CPU_INLINE uint32_t cpu_lane_bits(cpu_i64s mask) {
#ifdef CPU_AVX2
    return (uint32_t)_mm256_movemask_pd((__m256d)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2));
#endif
}

/* This moves each lane's bit to a byte of its own. */
CPU_INLINE uint32_t cpu_bytes_of_bits(uint32_t lane_bits) {
    return lane_bits * 0x204081 & 0x1010101;
}

/* This gives `other` where either is a NaN. */
CPU_INLINE cpu_f64s cpu_larger_lanes(cpu_f64s one, cpu_f64s other) {
#ifdef CPU_AVX2
    return _mm256_max_pd(one, other);
#else
    return (cpu_f64s)cpu_choose_lanes(one > other, (cpu_u64s)one, (cpu_u64s)other);
#endif
}

/* A square rounds this away. It is exact unless something underflows or overflows. */
CPU_INLINE double cpu_square_error(double value, double square) {
#ifdef __FP_FAST_FMA
    return fma(value, value, -square);
#else
    const double scaled = value * (0x1p27 + 1); /* This is Dekker's product. */
    const double upper = scaled - (scaled - value);
    const double lower = value - upper;
    return upper * upper - square + 2 * upper * lower + lower * lower;
#endif
}

CPU_INLINE cpu_f64s cpu_square_errors(cpu_f64s values, cpu_f64s squares) {
#ifdef CPU_AVX2
    return _mm256_fmsub_pd(values, values, squares);
#else
    return (cpu_f64s){cpu_square_error(values[0], squares[0]),
                      cpu_square_error(values[1], squares[1])};
#endif
}

/* These two do the same for any product. */
CPU_INLINE double cpu_product_error(double one, double other, double product) {
#ifdef __FP_FAST_FMA
    return fma(one, other, -product);
#else
    const double scaled[2] = {one * (0x1p27 + 1), other * (0x1p27 + 1)};
    const double upper[2] = {scaled[0] - (scaled[0] - one), scaled[1] - (scaled[1] - other)};
    const double lower[2] = {one - upper[0], other - upper[1]};
    return upper[0] * upper[1] - product + upper[0] * lower[1] + lower[0] * upper[1] +
           lower[0] * lower[1];
#endif
}

CPU_INLINE cpu_f64s cpu_product_errors(cpu_f64s one, cpu_f64s other, cpu_f64s products) {
#ifdef CPU_AVX2
    return _mm256_fmsub_pd(one, other, products);
#else
    return (cpu_f64s){cpu_product_error(one[0], other[0], products[0]),
                      cpu_product_error(one[1], other[1], products[1])};
#endif
}

/* This is sw_rounding_error for each lane. */
CPU_INLINE cpu_f64s cpu_rounding_errors(cpu_f64s one, cpu_f64s other, cpu_f64s sum) {
    const cpu_f64s share = sum - one;
    return (one - (sum - share)) + (other - share);
}

/* ---- Slices, which reduce/float_run_simd.c explains ----------------------------------------- */

CPU_INLINE double cpu_cutter_at(int cut) {
    return sw_f64_of_bits((uint64_t)(cut + 52 + 1023) << 52 | UINT64_C(1) << 51);
}

/* This adds the terms' slices to `bits`, each with the cutter's, and returns what is left. */
CPU_INLINE cpu_f64s cpu_cut(cpu_u64s *bits, cpu_f64s terms, double cutter) {
    const cpu_f64s cut = terms + cutter;
    *bits += (cpu_u64s)cut;
    return terms - (cut - cutter);
}

/* This gives the sum of the slices of `count` terms, in units of 2^cut. */
CPU_INLINE int64_t cpu_slice_sum(cpu_u64s bits, int64_t count, int cut) {
    uint64_t total = 0 - (uint64_t)count * sw_bits_of_f64(cpu_cutter_at(cut));
    for (int lane = 0; lane < CPU_WIDE_LANES; lane++) {
        total += bits[lane];
    }
    return (int64_t)total;
}
