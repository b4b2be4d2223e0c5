/* This is a second try at sums of squares of f64, whose first estimate may have overflowed or
 * underflowed. Each result's elements are divided by a power of two near the largest, which is its
 * scale. They are then below 4, and their squares are summed in a pair of f64.
 *
 * A pair with n <= 2^12 positive terms is wrong by at most n^2 2^-104 of its sum. The elements that
 * are dropped, and the error of a root, come to far less. */
#include "backend_cpu/reduce/loops.h"
#include "backend_cpu/simd/reals.h"

enum {
    WIDTH = CPU_WIDE_LANES,
    KEPT_BINADES = 200 /* Smaller elements are dropped, so that no square underflows. */
};

static const double RELATIVE_MARGIN = 0x1p-76;

/* The elements past `count` are 0. */
CPU_INLINE cpu_f64s values_at(const char *from, int64_t first, int64_t count) {
    if (__builtin_expect(first + WIDTH <= count, 1)) {
        return cpu_reals_at(from, first, SW_F64);
    }
    cpu_f64s values = {0};
#pragma GCC unroll 4
    for (int lane = 0; lane < WIDTH - 1; lane++) {
        values[lane] = first + lane < count ? cpu_real_at(from, first + lane, SW_F64) : 0;
    }
    return values;
}

CPU_INLINE void store(double *to, cpu_f64s reals) {
    cpu_store_vector(to, (cpu_u8s)reals);
}

CPU_INLINE cpu_f64s choose(cpu_i64s mask, cpu_f64s chosen, cpu_f64s other) {
    return (cpu_f64s)cpu_choose_lanes(mask, (cpu_u64s)chosen, (cpu_u64s)other);
}

/* A NaN among the values is passed over. */
CPU_INLINE cpu_f64s larger(cpu_f64s largest, cpu_f64s values) {
    return cpu_larger_lanes(cpu_magnitudes(values), largest);
}

/* A scale and its inverse are both normal. */
CPU_INLINE cpu_f64s scales_of(cpu_f64s largest) {
    const cpu_f64s within = larger((cpu_f64s){0} + 0x1p-1022, cpu_clamp_lanes(largest, 0x1p1022));
    return (cpu_f64s)((cpu_u64s)within & UINT64_C(0x7ff) << 52);
}

CPU_INLINE cpu_f64s inverses_of(cpu_f64s scales) {
    return (cpu_f64s)((UINT64_C(2046) << 52) - (cpu_u64s)scales);
}

/* ---- Summing -------------------------------------------------------------------------------- */

typedef struct pairs {
    cpu_f64s sum;
    cpu_f64s errors;
} pairs;

CPU_INLINE pairs with_squares(pairs before, cpu_f64s values, cpu_f64s scales, bool skip_nan) {
    /* This wraps to a negative number if no element can be so small. */
    const cpu_f64s least = (cpu_f64s)((cpu_u64s)scales - ((uint64_t)KEPT_BINADES << 52));
    const cpu_f64s sizes = cpu_magnitudes(values);
    const cpu_i64s is_kept = skip_nan ? sizes >= least : ~(sizes < least);
    const cpu_f64s scaled = (cpu_f64s)((cpu_i64s)sizes & is_kept) * inverses_of(scales);
    const cpu_f64s squares = scaled * scaled;
    const cpu_f64s sum = before.sum + squares;
    return (pairs){sum, before.errors + (cpu_rounding_errors(before.sum, squares, sum) +
                                         cpu_square_errors(scaled, squares))};
}

void CPU_SIMD(cpu_scale_lanes)(const cpu_rules *rules, const cpu_rows *rows, cpu_lanes *lanes) {
    const int64_t count = rows->lanes;
    const bool skip_nan = rules->recipe.skip_nan;
    for (int64_t row = 0; row < rows->count; row += CPU_ROWS_AT_ONCE) {
        for (int64_t lane = 0; lane < count; lane += WIDTH) {
            cpu_f64s largest = row == 0 ? (cpu_f64s){0} : cpu_reals_at(lanes->doubts, lane, SW_F64);
#pragma GCC unroll 4
            for (int next = 0; next < CPU_ROWS_AT_ONCE; next++) {
                largest = larger(largest, values_at(rows->at[row + next], lane, count));
            }
            store(&lanes->doubts[lane], scales_of(largest));
        }
    }
    for (int64_t row = 0; row < rows->count; row += CPU_ROWS_AT_ONCE) {
        for (int64_t lane = 0; lane < count; lane += WIDTH) {
            const cpu_f64s scales = cpu_reals_at(lanes->doubts, lane, SW_F64);
            pairs all = {0};
            if (row > 0) {
                all = (pairs){cpu_reals_at(lanes->first.reals, lane, SW_F64),
                              cpu_reals_at(lanes->second.reals, lane, SW_F64)};
            }
#pragma GCC unroll 4
            for (int next = 0; next < CPU_ROWS_AT_ONCE; next++) {
                all = with_squares(all, values_at(rows->at[row + next], lane, count), scales,
                                   skip_nan);
            }
            store(&lanes->first.reals[lane], all.sum);
            store(&lanes->second.reals[lane], all.errors);
        }
    }
}

void CPU_SIMD(cpu_scale_run)(const cpu_rules *rules, const char *from, int64_t count,
                             cpu_lanes *lanes, int64_t lane) {
    cpu_f64s largest = {0};
    for (int64_t at = 0; at < count; at += WIDTH) {
        largest = larger(largest, values_at(from, at, count));
    }
    cpu_f64s scales = {0};
    for (int part = 0; part < WIDTH; part++) {
        scales = larger(scales, (cpu_f64s){0} + largest[part]);
    }
    scales = scales_of(scales);
    pairs all = {0};
    for (int64_t at = 0; at < count; at += WIDTH) {
        all = with_squares(all, values_at(from, at, count), scales, rules->recipe.skip_nan);
    }
    double sum = all.sum[0];
    double errors = all.errors[0];
    for (int part = 1; part < WIDTH; part++) {
        errors += all.errors[part] + sw_add_with_error(&sum, all.sum[part]);
    }
    lanes->first.reals[lane] = sum;
    lanes->second.reals[lane] = errors;
    lanes->doubts[lane] = scales[0];
}

/* ---- Rounding ------------------------------------------------------------------------------- */

/* Afterwards the sum is the f64 that is nearest to the pair. */
CPU_INLINE pairs pairs_of(cpu_f64s one, cpu_f64s other) {
    return (pairs){one + other, cpu_rounding_errors(one, other, one + other)};
}

CPU_INLINE pairs roots_of(pairs of) {
    const cpu_f64s root = cpu_roots(of.sum);
    const cpu_f64s square = root * root;
    return pairs_of(root,
                    (of.sum - square - cpu_square_errors(root, square) + of.errors) / (2 * root));
}

/* A result that will be subnormal is rounded with the least normal number added, whose last bit is
 * its own. So scaling back rounds nothing again. */
void CPU_SIMD(cpu_round_scaled_lanes)(const cpu_rules *rules, cpu_lanes *lanes, int64_t count,
                                      cpu_lane_words *results) {
    const bool has_root = rules->recipe.rounds == SW_ROUNDS_ROOT;
    const cpu_f64s zeros = {0};
    for (int64_t first = 0; first < count; first += WIDTH) {
        const cpu_f64s sums = cpu_reals_at(lanes->first.reals, first, SW_F64);
        const cpu_f64s scales = cpu_reals_at(lanes->doubts, first, SW_F64);
        pairs value = pairs_of(sums, cpu_reals_at(lanes->second.reals, first, SW_F64));
        value = has_root ? roots_of(value) : value;

        const cpu_f64s growth = larger(zeros + 1, inverses_of(scales));
        const cpu_f64s least_normal = 0x1p-1022 * growth * (has_root ? zeros + 1 : growth);
        const cpu_f64s offset = choose(value.sum < least_normal, least_normal, zeros);
        const pairs raised = pairs_of(offset, value.sum);
        const cpu_f64s rest = raised.errors + value.errors;
        const cpu_f64s margin = raised.sum * RELATIVE_MARGIN;
        const cpu_f64s low = raised.sum + (rest - margin);
        const cpu_f64s high = raised.sum + (rest + margin);
        const cpu_f64s result = (low - offset) * scales * (has_root ? zeros + 1 : scales);

        const cpu_i64s is_infinite = sums == INFINITY; /* Only an infinite element gives that. */
        const cpu_i64s is_settled = ((low == high) | is_infinite) &
                                    (cpu_load_widened((const char *)&lanes->failed[first], 1) != 0);
        store(&results->reals[first], choose(is_settled, choose(is_infinite, sums, result),
                                             cpu_reals_at(results->reals, first, SW_F64)));
        cpu_set_word(&lanes->failed[first], 0, WIDTH,
                     cpu_word_at(&lanes->failed[first], 0, WIDTH) &
                         ~cpu_bytes_of_bits(cpu_lane_bits(is_settled)));
    }
}
