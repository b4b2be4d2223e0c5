/* Backends use this to turn Philox's words into the elements of a random fill. This recipe is the
 * definition, and docs/random.md states it in words.
 *
 * It uses only integer arithmetic and the correctly rounded +, - and x, so any processor gives the
 * same bits. Compile it so that nothing is fused: -ffp-contract=off, or nvcc's --fmad=false. It is
 * C99, or C++11. */
#ifndef SPANWIDE_RANDOM_H
#define SPANWIDE_RANDOM_H

#include <spanwide/backend.h>
#include <string.h>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define SW_RECIPE static inline __device__
#else
#define SW_RECIPE static inline
#endif

/* A backend may define all four, with the same results, in forms that suit its vectors. */
#ifndef SW_RECIPE_F64
#define SW_RECIPE_UNROLL
#define SW_RECIPE_F64(integer) (double)(integer) /* It takes an int64_t. */
#ifdef __CUDACC__
#define SW_RECIPE_CLZ32(word) __clz((int)(word))
#define SW_RECIPE_CLZ64(word) __clzll((long long)(word))
#else
#define SW_RECIPE_CLZ32(word) __builtin_clz(word)
#define SW_RECIPE_CLZ64(word) __builtin_clzll(word)
#endif
#endif

/* Tells whether a fill that reads this value from its counter may go ahead. */
SW_RECIPE int sw_counter_suffices(const sw_random_problem *problem, uint64_t counter) {
    const uint64_t last = (uint64_t)problem->layout.count - 1;
    const uint64_t room = UINT64_MAX - (problem->offset + last);
    return counter <= room && (!(problem->flags & SW_ADVANCE) || counter + last < UINT64_MAX);
}

/* ---- Uniform -------------------------------------------------------------------------------- */

SW_RECIPE float sw_uniform_f32(uint32_t word) {
    return (float)(int32_t)(word >> 8) * (1.0F / (1 << 24));
}

SW_RECIPE double sw_uniform_f64(uint64_t word) {
    return SW_RECIPE_F64((int64_t)(word >> 11)) * (1.0 / (double)(INT64_C(1) << 53));
}

/* ---- Normal --------------------------------------------------------------------------------- */

/* The coefficients, highest power first, interpolate at Chebyshev points:
 * LOG is -2 ln(1 + f) / f, SINE is sin(pi/2 y) / y and COSINE is (cos(pi/2 y) - 1) / y^2.
 * C++11 has no hexadecimal floats, so these are the shortest decimals for docs/random.md's. */

#define SW_NORMAL_PAIR sw_normal_pair_f32
#define SW_NORMAL_REAL float
#define SW_NORMAL_WORD uint32_t
#define SW_NORMAL_SIGNED(word) (float)(int32_t)(word)
#define SW_NORMAL_CLZ SW_RECIPE_CLZ32
#define SW_NORMAL_ULP (1.0F / 4294967296.0F)
#define SW_NORMAL_ROOT_HALF 0xb504f334U
#define SW_NORMAL_TWO_LN2 1.3862944F
#define SW_NORMAL_ROOT_GUESS 0x5f375a86U
#define SW_NORMAL_ROOT_STEPS 2
#define SW_NORMAL_LOG                                                                              \
    0.14902373F, -0.25613222F, 0.26532063F, -0.283993F, 0.3321674F, -0.40001878F, 0.5000316F,      \
        -0.6666669F, 0.99999976F, -2.0F
#define SW_NORMAL_SINE -0.004602149F, 0.07968022F, -0.6459635F, 1.5707964F
#define SW_NORMAL_COSINE 0.0009067399F, -0.020861529F, 0.2536694F, -1.2337005F
#include <spanwide/random_normal.inc>

#define SW_NORMAL_PAIR sw_normal_pair_f64
#define SW_NORMAL_REAL double
#define SW_NORMAL_WORD uint64_t
#define SW_NORMAL_SIGNED(word) SW_RECIPE_F64((int64_t)(word))
#define SW_NORMAL_CLZ SW_RECIPE_CLZ64
#define SW_NORMAL_ULP (1.0 / 18446744073709551616.0)
#define SW_NORMAL_ROOT_HALF UINT64_C(0xb504f333f9de6485)
#define SW_NORMAL_TWO_LN2 1.3862943611198906
#define SW_NORMAL_ROOT_GUESS UINT64_C(0x5fe6eb50c7b537a9)
#define SW_NORMAL_ROOT_STEPS 3
#define SW_NORMAL_LOG                                                                              \
    0.04722536447724143, -0.11250844399106286, 0.12568554922666997, -0.10896705719411379,          \
        0.10661142015853797, -0.11622803052662825, 0.12537034489365523, -0.13351733826436482,      \
        0.14284344690263404, -0.15383326408703724, 0.16666665688203364, -0.1818187183891962,       \
        0.20000001932160927, -0.22222220881776836, 0.24999999932482236, -0.2857142859065401,       \
        0.3333333333431152, -0.39999999999858726, 0.49999999999994216, -0.6666666666666707, 1.0,   \
        -2.0
#define SW_NORMAL_SINE                                                                             \
    5.633933781537854e-08, -3.59864335298231e-06, 0.0001604411507421909, -0.004681754132340976,    \
        0.07969262624604301, -0.6459640975062443, 1.5707963267948966
#define SW_NORMAL_COSINE                                                                           \
    -6.329396344967424e-09, 4.710678405505227e-07, -2.5202039028029178e-05, 0.0009192602745468447, \
        -0.020863480763340773, 0.2536695079010478, -1.2337005501361697
#include <spanwide/random_normal.inc>

/* ---- The 16-bit types ----------------------------------------------------------------------- */

/* Returns the bits of a value below 2^15 in magnitude as an f16 or a bf16. Normal values are
 * rounded to nearest, ties to even. Uniform ones are rounded towards zero, and so stay below 1. */
SW_RECIPE uint32_t sw_narrow_random(sw_distribution distribution, sw_type type, float value) {
    const int nearest = distribution == SW_RANDOM_NORMAL;
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (type == SW_BF16) {
        return (bits + (nearest ? 0x7fffU + (bits >> 16 & 1U) : 0)) >> 16;
    }
    const uint32_t sign = bits >> 16 & 0x8000U;
    bits &= 0x7fffffffU;
    if (bits >= 0x38800000U) { /* That is 2^-14, the least normal f16. */
        return sign | (bits - 0x38000000U + (nearest ? 0xfffU + (bits >> 13 & 1U) : 0)) >> 13;
    }
    /* Adding 1/2 rounds to a multiple of 2^-24, which a uniform value is already. */
    memcpy(&value, &bits, sizeof bits);
    value += 0.5F;
    memcpy(&bits, &value, sizeof bits);
    return sign | (bits - 0x3f000000U);
}

/* ---- Bounded integers ----------------------------------------------------------------------- */

/* Returns floor(w * (span + 1) / 2^128), where w is high * 2^64 + low. */
SW_RECIPE uint64_t sw_bounded_integer(uint64_t low, uint64_t high, uint64_t span) {
    __extension__ typedef unsigned __int128 wide;
    const wide below = ((wide)low * span + low) >> 64;
    return (uint64_t)(((wide)high * span + high + below) >> 64);
}

#endif
