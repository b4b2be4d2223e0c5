/* This rounds both ends of each estimate's interval with the processor's own arithmetic. A mean or
 * a root widens the interval by its own error, unless that is known to be 0: an exact tie must not
 * be in doubt, because short sums have many.
 *
 * A product tells whether a quotient or a root is exact. It can only err for one that has too many
 * bits to make a tie, and rounding such a one twice does no harm. */
#include "backend_cpu/exact/estimates.h"
#include "backend_cpu/simd/reals.h"

enum {
    WIDTH = CPU_WIDE_LANES
};

typedef float narrow_reals __attribute__((vector_size(WIDTH * 4)));
typedef int32_t narrow_words __attribute__((vector_size(WIDTH * 4)));
typedef uint16_t half_words __attribute__((vector_size(WIDTH * 2)));

/* This is wider than the relative error of a few f64 operations. */
static const double SLACK = 0x1p-50;
/* A smaller sum's correction could underflow. */
static const double LEAST_CORRECTED = 0x1p-800;

/* `sum` is the f64 that is nearest to an estimate, and `rest` is what that leaves. A plain sum does
 * without that step, and has the estimate's own two parts. */
typedef struct sums {
    cpu_f64s sum;
    cpu_f64s rest;
    cpu_f64s doubt;
    cpu_f64s terms;
} sums;

typedef struct interval {
    cpu_f64s low;
    cpu_f64s high;
} interval;

CPU_INLINE cpu_f64s unless(cpu_i64s mask, cpu_f64s reals) {
    return (cpu_f64s)((cpu_i64s)reals & ~mask);
}

/* Subtracting keeps a base of -0, where adding +0 would not. */
CPU_INLINE interval around(cpu_f64s base, cpu_f64s correction, cpu_f64s margin) {
    return (interval){base - (margin - correction), base - (0 - margin - correction)};
}

/* The ends are still to be rounded to the result's type. */
CPU_INLINE interval narrow_interval(sums of, sw_rounded rounds) {
    cpu_f64s value = rounds == SW_ROUNDS_SUM ? of.sum - (0 - of.rest) : of.sum;
    cpu_f64s doubt = of.doubt;
    cpu_i64s is_exact = (of.rest == 0) & (doubt == 0);
    if (rounds == SW_ROUNDS_QUOTIENT) {
        value = of.sum / of.terms;
        doubt /= of.terms;
        is_exact &= value * of.terms == of.sum;
    } else if (rounds == SW_ROUNDS_ROOT) {
        value = cpu_roots(of.sum);
        doubt /= value;
        is_exact &= value * value == of.sum;
    }
    return around(value, (cpu_f64s){0}, unless(is_exact, cpu_magnitudes(value) * SLACK + doubt));
}

/* The last addition of each end is its one rounding. */
CPU_INLINE interval f64_interval(sums of, sw_rounded rounds) {
    if (rounds == SW_ROUNDS_SUM) {
        return around(of.sum, of.rest,
                      unless(of.doubt == 0, cpu_magnitudes(of.rest) * SLACK + of.doubt));
    }
    cpu_f64s value;
    cpu_f64s correction;
    cpu_f64s margin;
    if (rounds == SW_ROUNDS_QUOTIENT) {
        value = of.sum / of.terms;
        const cpu_f64s upper = (cpu_f64s)((cpu_u64s)value & ~UINT64_C(0xffff));
        const cpu_f64s remainder = of.sum - upper * of.terms - (value - upper) * of.terms;
        const cpu_f64s left = remainder + of.rest; /* The remainder is exact. */
        correction = left / of.terms;
        const cpu_i64s is_exact = (cpu_rounding_errors(remainder, of.rest, left) == 0) &
                                  (correction * of.terms == left) & (of.doubt == 0);
        margin = unless(is_exact, cpu_magnitudes(correction) * SLACK + of.doubt / of.terms);
    } else {
        value = cpu_roots(of.sum);
        const cpu_f64s square = value * value;
        const cpu_f64s inverse = 1 / value;
        correction = (of.sum - square - cpu_square_errors(value, square) + of.rest) * inverse * 0.5;
        /* The correction's share leaves a root in doubt if its square's error overflowed. */
        margin = (value * SLACK + cpu_magnitudes(correction)) * SLACK + of.doubt * inverse;
    }
    /* The processor's quotient or root of an exact f64 is the result. */
    const cpu_i64s is_plain = (of.rest == 0) & (of.doubt == 0);
    const cpu_i64s is_tiny = cpu_magnitudes(of.sum) < LEAST_CORRECTED;
    margin = (cpu_f64s)((cpu_i64s)margin | is_tiny); /* Those bits are a NaN. */
    return around(value, unless(is_plain, correction), unless(is_plain, margin));
}

/* Adding a power of two whose last bit is that of the format rounds to the format. */
CPU_INLINE narrow_words half_bits(cpu_f64s reals, sw_format format) {
    const int lowest_normal = sw_format_lowest(format) + format.fraction_bits;
    const cpu_f64s least = (cpu_f64s){0} + sw_f64_of_bits((uint64_t)(lowest_normal + 1023) << 52);
    const cpu_f64s magnitude = cpu_clamp_lanes(cpu_magnitudes(reals), 0x1p200);
    const cpu_u64s power = cpu_choose_lanes(magnitude < least, (cpu_u64s)least,
                                            (cpu_u64s)magnitude & UINT64_C(0x7ff) << 52);
    const cpu_f64s cutter = (cpu_f64s)(power + ((uint64_t)(52 - format.fraction_bits) << 52));
    const cpu_f64s image = (magnitude + cutter - cutter) *
                           sw_f64_of_bits((uint64_t)(1023 - 126 - lowest_normal) << 52);
    const narrow_words bits =
        (narrow_words) __builtin_convertvector(image, narrow_reals) >> (23 - format.fraction_bits);
    const int32_t infinity = (int32_t)sw_format_infinity(format);
    const narrow_words is_finite = bits < infinity;
    const narrow_words sign = (narrow_words) __builtin_convertvector(reals, narrow_reals) >> 16;
    return (bits & is_finite) | (infinity & ~is_finite) | (sign & 0x8000);
}

/* This writes the low end's result, and tells whether the high end has the same. */
CPU_INLINE cpu_i64s write_results(interval ends, char *to, sw_format format, int64_t width) {
    if (width == 8) {
        memcpy(to, &ends.low, sizeof ends.low);
        return ends.low == ends.high;
    }
    narrow_words low = (narrow_words) __builtin_convertvector(ends.low, narrow_reals);
    narrow_words high = (narrow_words) __builtin_convertvector(ends.high, narrow_reals);
    if (width == 4) {
        memcpy(to, &low, sizeof low);
    } else {
        low = half_bits(ends.low, format);
        high = half_bits(ends.high, format);
        const half_words halves = __builtin_convertvector(low, half_words);
        memcpy(to, &halves, sizeof halves);
    }
    return __builtin_convertvector(low == high, cpu_i64s) & (ends.low <= ends.high);
}

/* The lane's sum is a NaN or an infinity, or its mean is one of nothing. */
static void write_special(const sw_recipe *recipe, const cpu_estimates *estimates, int64_t lane,
                          void *results) {
    const sw_format format = recipe->result_format;
    const bool is_empty = recipe->rounds == SW_ROUNDS_QUOTIENT && estimates->terms[lane] == 0;
    const double sum = is_empty ? NAN : estimates->sums[lane];
    cpu_set_word(results, lane, recipe->result_width,
                 isnan(sum) ? sw_format_nan(format)
                            : sw_format_infinity(format) | (sum < 0 ? sw_format_sign(format) : 0));
}

/* Doubts come at random, so this marks them without a branch for each. */
CPU_INLINE void mark_failed(uint8_t *failed, uint32_t lane_bits, int64_t count) {
    if (count >= WIDTH) {
        uint32_t bytes = 0;
        memcpy(&bytes, failed, WIDTH);
        bytes |= cpu_bytes_of_bits(lane_bits);
        memcpy(failed, &bytes, WIDTH);
        return;
    }
    for (int64_t lane = 0; lane < count; lane++) {
        failed[lane] |= (uint8_t)(lane_bits >> lane & 1);
    }
}

CPU_INLINE void round_all(const sw_recipe *recipe, const cpu_estimates *estimates, char *results,
                          uint8_t *failed, sw_rounded rounds, int64_t width) {
    const cpu_estimates all = *estimates;
    const sw_format format = recipe->result_format;
    for (int64_t first = 0; first < all.count; first += WIDTH) {
        const cpu_f64s one = cpu_reals_at(all.sums, first, SW_F64);
        const cpu_f64s other = cpu_reals_at(all.errors, first, SW_F64);
        sums of = {.sum = one, .rest = other, .doubt = cpu_reals_at(all.doubts, first, SW_F64)};
        if (rounds != SW_ROUNDS_SUM) {
            of.sum = one - (0 - other);
            of.rest = cpu_rounding_errors(one, other, of.sum);
        }
        if (rounds == SW_ROUNDS_QUOTIENT) {
            const cpu_u64s terms = cpu_load_widened((const char *)(all.terms + first), 2);
            of.terms = (cpu_f64s)(terms | sw_bits_of_f64(0x1p52)) - 0x1p52;
        }
        const interval ends = width == 8 ? f64_interval(of, rounds) : narrow_interval(of, rounds);
        const uint32_t unsure =
            cpu_lane_bits(~write_results(ends, results + first * width, format, width));
        if (__builtin_expect(unsure != 0, 0)) {
            cpu_i64s is_usual = cpu_magnitudes(one) < INFINITY;
            if (rounds == SW_ROUNDS_QUOTIENT) {
                is_usual &= of.terms != 0;
            }
            const uint32_t special = unsure & cpu_lane_bits(~is_usual & (of.doubt == 0));
            mark_failed(failed + first, unsure & ~special, all.count - first);
            for (uint32_t left = special; left != 0; left &= left - 1) {
                write_special(recipe, estimates, first + __builtin_ctz(left), results);
            }
        }
    }
}

CPU_INLINE void round_to_width(const sw_recipe *recipe, const cpu_estimates *estimates,
                               void *results, uint8_t *failed, int64_t width) {
    if (recipe->rounds == SW_ROUNDS_QUOTIENT) {
        round_all(recipe, estimates, results, failed, SW_ROUNDS_QUOTIENT, width);
    } else if (recipe->rounds == SW_ROUNDS_ROOT) {
        round_all(recipe, estimates, results, failed, SW_ROUNDS_ROOT, width);
    } else {
        round_all(recipe, estimates, results, failed, SW_ROUNDS_SUM, width);
    }
}

void CPU_SIMD(cpu_round_estimates)(const sw_recipe *recipe, const cpu_estimates *estimates,
                                   void *results, uint8_t *failed) {
    if (recipe->result_width == 8) {
        round_to_width(recipe, estimates, results, failed, 8);
    } else if (recipe->result_width == 4) {
        round_to_width(recipe, estimates, results, failed, 4);
    } else {
        round_to_width(recipe, estimates, results, failed, 2);
    }
}
