/* This is the method of arithmetic/running.h, a step at a time. Only the two chains of additions
 * are serial. What they lose is then found in vectors, and all the results are rounded in vectors,
 * with the whole stretch's losses as their one margin. */
#include "backend_cpu/scan/quick_sums.h"
#include "backend_cpu/simd/reals.h"

/* Place i + 1 of `high` and `low` has the sum after element i. Zeros fill up the last vector. */
typedef struct prefixes {
    double high[1 + CPU_LONGEST_STRETCH];
    double low[1 + CPU_LONGEST_STRETCH];
    double errors[CPU_LONGEST_STRETCH]; /* `high` rounded these away, and `low` takes them. */
} prefixes;

_Static_assert(CPU_LONGEST_STRETCH % CPU_WIDE_LANES == 0, "the last vector must fit");

CPU_INLINE cpu_f64s lanes_at(const double *from) {
    return (cpu_f64s)cpu_load_vector(from);
}

CPU_INLINE void add_up(sw_type type, bool skips_nan, const cpu_stretch *stretch,
                       const sw_running_float *sum, prefixes *restrict sums) {
    const char *input = stretch->input;
    const int64_t stride = stretch->problem->input_stride;
    const int64_t count = stretch->count;
    double high = sums->high[0] = sum->high;
    double low = sums->low[0] = sum->low;
    int64_t i = 0;
    for (; i < count; i++) {
        const double term = cpu_real_at(input + i * stride, 0, type);
        sums->errors[i] = sw_add_with_error(&high, skips_nan && term != term ? 0 : term);
        sums->high[i + 1] = high;
        sums->low[i + 1] = low += sums->errors[i];
    }
    for (; i % CPU_WIDE_LANES != 0; i++) {
        sums->errors[i] = 0;
        sums->high[i + 1] = high;
        sums->low[i + 1] = low;
    }
}

CPU_INLINE double losses_of(const prefixes *sums, int64_t count) {
    cpu_f64s lost = {0};
    for (int64_t i = 0; i < count; i += CPU_WIDE_LANES) {
        lost += cpu_magnitudes(cpu_rounding_errors(
            lanes_at(&sums->low[i]), lanes_at(&sums->errors[i]), lanes_at(&sums->low[i + 1])));
    }
    double total = 0;
    for (int lane = 0; lane < CPU_WIDE_LANES; lane++) {
        total += lost[lane];
    }
    return total;
}

typedef float narrow_lanes __attribute__((vector_size(CPU_VECTOR_BYTES / 2)));

/* An f32 is widened again, which is exact. */
CPU_INLINE cpu_u64s rounded_pairs(sw_type result_type, cpu_f64s high, cpu_f64s low) {
    const cpu_u64s nearest = (cpu_u64s)(high + low);
    if (result_type == SW_F64) {
        return nearest;
    }
    const cpu_f64s error = cpu_rounding_errors(high, low, (cpu_f64s)nearest);
    const cpu_u64s is_inexact = (cpu_u64s)(error != 0) >> 63;
    const cpu_u64s odd = (nearest - ((nearest ^ (cpu_u64s)error) >> 63 & is_inexact)) | is_inexact;
    const narrow_lanes narrow = __builtin_convertvector((cpu_f64s)odd, narrow_lanes);
#ifdef CPU_AVX2
    return (cpu_u64s)_mm256_cvtps_pd(narrow);
#else
    return (cpu_u64s) __builtin_convertvector(narrow, cpu_f64s);
#endif
}

CPU_INLINE void store(sw_type type, const cpu_stretch *stretch, int64_t stride, int64_t first,
                      cpu_f64s results) {
    const narrow_lanes narrow = __builtin_convertvector(results, narrow_lanes);
    const size_t width = sw_type_bytes(type);
    const char *lanes = type == SW_F64 ? (const char *)&results : (const char *)&narrow;
    char *to = stretch->result + first * stride;
    if (stride == (int64_t)width && first + CPU_WIDE_LANES <= stretch->count) {
        memcpy(to, lanes, CPU_WIDE_LANES * width);
        return;
    }
    for (int64_t lane = 0; lane < CPU_WIDE_LANES && first + lane < stretch->count; lane++) {
        memcpy(to + lane * stride, lanes + (size_t)lane * width, width);
    }
}

/* The margin is that of sw_settle_float. */
CPU_INLINE bool settle(sw_type result_type, bool is_exact, cpu_stretch stretch,
                       const prefixes *sums, double lost) {
    const int64_t stride = stretch.problem->result_stride;
    cpu_u64s doubts = {0};
    for (int64_t i = 0; i < stretch.count; i += CPU_WIDE_LANES) {
        const cpu_f64s high = lanes_at(&sums->high[i + 1]);
        const cpu_f64s low = lanes_at(&sums->low[i + 1]);
        const cpu_f64s margin = 4 * lost + cpu_magnitudes(low) * 0x1p-50;
        const cpu_u64s lower = rounded_pairs(result_type, high, is_exact ? low : low - margin);
        doubts |= is_exact ? doubts : lower ^ rounded_pairs(result_type, high, low + margin);
        store(result_type, &stretch, stride, i, (cpu_f64s)lower);
    }
    return cpu_lane_bits(doubts != 0) == 0;
}

CPU_INLINE bool try_as(sw_type type, sw_type result_type, const cpu_stretch *stretch,
                       sw_running_float *sum) {
    /* A zero is +0 once a term has been anything but -0, so no later sign matters. */
    const double first = cpu_real_at(stretch->input, 0, type);
    const bool adds_minus_zero = first != first || (first == 0 && signbit(first));
    if ((sum->flags & (SW_SAW_POSITIVE_INFINITY | SW_SAW_NEGATIVE_INFINITY)) ||
        (adds_minus_zero && sum->high == 0 && !(sum->flags & SW_SAW_POSITIVE))) {
        return false;
    }
    prefixes sums;
    if (stretch->problem->flags & SW_SKIP_NAN) {
        add_up(type, true, stretch, sum, &sums);
    } else {
        add_up(type, false, stretch, sum, &sums);
    }
    const double lost = sum->lost + losses_of(&sums, stretch->count);
    if (lost == 0 ? !settle(result_type, true, *stretch, &sums, 0)
                  : !(lost < INFINITY && settle(result_type, false, *stretch, &sums, lost))) {
        return false;
    }
    *sum = (sw_running_float){sums.high[stretch->count], sums.low[stretch->count], lost,
                              SW_SAW_POSITIVE | SW_SAW_NEGATIVE};
    sw_tidy_float(sum);
    return true;
}

/* No sum of f32 can overflow an f64, which would spoil its rounding to odd. */
bool CPU_SIMD(cpu_try_float_sums)(const cpu_stretch *stretch, sw_running_float *sum) {
    const sw_type type = stretch->problem->type;
    const sw_type result_type = stretch->problem->result_type;
    if (type == SW_F32 && result_type == SW_F32) {
        return try_as(SW_F32, SW_F32, stretch, sum);
    }
    return result_type == SW_F64 &&
           (type == SW_F64 ? try_as(SW_F64, SW_F64, stretch, sum)
                           : type == SW_F32 && try_as(SW_F32, SW_F64, stretch, sum));
}
