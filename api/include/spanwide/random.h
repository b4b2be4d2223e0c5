/* For backends: from Philox's words to the elements of a random fill. This recipe is the
 * definition, and docs/random.md states it in words.
 *
 * It uses only integer arithmetic and the correctly rounded +, - and x, so any processor gives the
 * same bits. Compile it so that nothing is fused: -ffp-contract=off, or nvcc's --fmad=false. It is
 * C99, or C++17. */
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
#define SW_RECIPE_F64(integer) (double)(integer) /* of an int64_t */
#ifdef __CUDACC__
#define SW_RECIPE_CLZ32(word) __clz((int)(word))
#define SW_RECIPE_CLZ64(word) __clzll((long long)(word))
#else
#define SW_RECIPE_CLZ32(word) __builtin_clz(word)
#define SW_RECIPE_CLZ64(word) __builtin_clzll(word)
#endif
#endif

/* Whether a fill that reads this value from its counter may go ahead. */
SW_RECIPE int sw_counter_suffices(const sw_random_problem *problem, uint64_t counter) {
    const uint64_t last = (uint64_t)problem->layout.count - 1;
    const uint64_t room = UINT64_MAX - (problem->offset + last);
    return counter <= room && (!(problem->flags & SW_ADVANCE) || counter + last < UINT64_MAX);
}

/* ---- Uniform -------------------------------------------------------------------------------- */

SW_RECIPE float sw_uniform_f32(uint32_t word) {
    return (float)(int32_t)(word >> 8) * 0x1p-24F;
}

SW_RECIPE double sw_uniform_f64(uint64_t word) {
    return SW_RECIPE_F64((int64_t)(word >> 11)) * 0x1p-53;
}

/* ---- Normal --------------------------------------------------------------------------------- */

/* The coefficients, highest power first, interpolate at Chebyshev points:
 * LOG is -2 ln(1 + f) / f, SINE is sin(pi/2 y) / y and COSINE is (cos(pi/2 y) - 1) / y^2. */

#define SW_NORMAL_PAIR sw_normal_pair_f32
#define SW_NORMAL_REAL float
#define SW_NORMAL_WORD uint32_t
#define SW_NORMAL_SIGNED(word) (float)(int32_t)(word)
#define SW_NORMAL_CLZ SW_RECIPE_CLZ32
#define SW_NORMAL_ULP 0x1p-32F
#define SW_NORMAL_ROOT_HALF 0xb504f334U
#define SW_NORMAL_TWO_LN2 0x1.62e43p+0F
#define SW_NORMAL_ROOT_GUESS 0x5f375a86U
#define SW_NORMAL_ROOT_STEPS 2
#define SW_NORMAL_LOG                                                                              \
    0x1.31335ap-3F, -0x1.064786p-2F, 0x1.0fb036p-2F, -0x1.22cf1p-2F, 0x1.5423bp-2F,                \
        -0x1.999e86p-2F, 0x1.000424p-1F, -0x1.55555ep-1F, 0x1.fffff8p-1F, -0x1p+1F
#define SW_NORMAL_SINE -0x1.2d9b4p-8F, 0x1.465ec4p-4F, -0x1.4abbbap-1F, 0x1.921fb6p+0F
#define SW_NORMAL_COSINE 0x1.db6492p-11F, -0x1.55cb98p-6F, 0x1.03c1eap-2F, -0x1.3bd3ccp+0F
#include <spanwide/random_normal.inc>

#define SW_NORMAL_PAIR sw_normal_pair_f64
#define SW_NORMAL_REAL double
#define SW_NORMAL_WORD uint64_t
#define SW_NORMAL_SIGNED(word) SW_RECIPE_F64((int64_t)(word))
#define SW_NORMAL_CLZ SW_RECIPE_CLZ64
#define SW_NORMAL_ULP 0x1p-64
#define SW_NORMAL_ROOT_HALF UINT64_C(0xb504f333f9de6485)
#define SW_NORMAL_TWO_LN2 0x1.62e42fefa39efp+0
#define SW_NORMAL_ROOT_GUESS UINT64_C(0x5fe6eb50c7b537a9)
#define SW_NORMAL_ROOT_STEPS 3
#define SW_NORMAL_LOG                                                                              \
    0x1.82dec47f15f8cp-5, -0x1.ccd5a7777289p-4, 0x1.01676cdc11178p-3, -0x1.be543dafd75e6p-4,       \
        0x1.b4ae2d2f6067p-4, -0x1.dc11ec5fd881ap-4, 0x1.00c22ad9a6e42p-3, -0x1.117189ca5af6fp-3,   \
        0x1.248b1ae72865fp-3, -0x1.3b0cef325378p-3, 0x1.5555540522ca8p-3, -0x1.745d5f4a42029p-3,   \
        0x1.99999c317c45cp-3, -0x1.c71c6ffa899f1p-3, 0x1.ffffffe8cd132p-3, -0x1.24924927dfd45p-2,  \
        0x1.55555555805acp-2, -0x1.999999999363p-2, 0x1.ffffffffffbeep-2, -0x1.555555555557ap-1,   \
        0x1p+0, -0x1p+1
#define SW_NORMAL_SINE                                                                             \
    0x1.e3f38399551bfp-25, -0x1.e30071afc3e59p-19, 0x1.50782fda12d96p-13, -0x1.32d2cce2e5b19p-8,   \
        0x1.466bc677587f8p-4, -0x1.4abbce625be41p-1, 0x1.921fb54442d18p+0
#define SW_NORMAL_COSINE                                                                           \
    -0x1.b2f3eb054afcdp-28, 0x1.f9ce245cada0bp-22, -0x1.a6d1eef479be1p-16, 0x1.e1f5068688d5bp-11,  \
        -0x1.55d3c7e3cb241p-6, 0x1.03c1f081b5acp-2, -0x1.3bd3cc9be45dep+0
#include <spanwide/random_normal.inc>

/* ---- The 16-bit types ----------------------------------------------------------------------- */

/* The bits of a value below 2^15 in magnitude as an f16 or a bf16. Normal values are rounded to
 * nearest, ties to even. Uniform ones are rounded towards zero, and so stay below 1. */
SW_RECIPE uint32_t sw_narrow_random(sw_distribution distribution, sw_type type, float value) {
    const int nearest = distribution == SW_RANDOM_NORMAL;
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (type == SW_BF16) {
        return (bits + (nearest ? 0x7fffU + (bits >> 16 & 1U) : 0)) >> 16;
    }
    const uint32_t sign = bits >> 16 & 0x8000U;
    bits &= 0x7fffffffU;
    if (bits >= 0x38800000U) { /* 2^-14, the least normal f16 */
        return sign | (bits - 0x38000000U + (nearest ? 0xfffU + (bits >> 13 & 1U) : 0)) >> 13;
    }
    /* Adding 1/2 rounds to a multiple of 2^-24, which a uniform value is already. */
    memcpy(&value, &bits, sizeof bits);
    value += 0.5F;
    memcpy(&bits, &value, sizeof bits);
    return sign | (bits - 0x3f000000U);
}

/* ---- Bounded integers ----------------------------------------------------------------------- */

/* floor(w * (span + 1) / 2^128), where w is high * 2^64 + low. */
SW_RECIPE uint64_t sw_bounded_integer(uint64_t low, uint64_t high, uint64_t span) {
    __extension__ typedef unsigned __int128 wide;
    const wide below = ((wide)low * span + low) >> 64;
    return (uint64_t)(((wide)high * span + high + below) >> 64);
}

#endif
