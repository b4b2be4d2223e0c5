/* This estimates sums of floats across lanes. The range of a lane's exponents then shows whether an
 * addition can have rounded, and the largest element bounds by how much.
 *
 * With n terms of p bits whose exponents span s, one f64 is exact if s + p + log2 n <= 53. A pair
 * also adds up each addition's error. Those are at most n 2^-53 of the largest term, so their sum
 * is exact if s + p + 2 log2 n < 106. */
#include "backend_cpu/reduce/loops.h"
#include "backend_cpu/reduce/skipped_nans.h"
#include "backend_cpu/simd/reals.h"

enum {
    LANES_IN_A_STRETCH = 64 /* The next rows are prefetched between stretches. */
};

/* This gives the top word of an element's magnitude less 1. The exponent field is in it. A zero's
 * is the highest, or the lowest if it is read as signed. */
CPU_INLINE uint32_t top_below(const char *row, int64_t lane, sw_type type) {
    return type == SW_F64 ? (uint32_t)(((cpu_word_at(row, lane, 8) & INT64_MAX) - 1) >> 32)
                          : (cpu_f32_image_at(row, lane, type) & INT32_MAX) - 1;
}

typedef struct row_group {
    const char *at[CPU_ROWS_AT_ONCE];
    const char *next[CPU_ROWS_AT_ONCE]; /* These will be read after them. */
    bool is_first;                      /* The lanes hold nothing yet. */
} row_group;

CPU_INLINE void add_stretch(const row_group *rows, int64_t first, int64_t end,
                            cpu_lanes *restrict lanes, sw_type type, bool squares, bool in_pairs,
                            bool is_first) {
    const char *const at[CPU_ROWS_AT_ONCE] = {rows->at[0], rows->at[1], rows->at[2], rows->at[3]};
    CPU_INDEPENDENT_TURNS
    for (int64_t lane = first; lane < end; lane++) {
        double sum =
            is_first ? -0.0 : lanes->first.reals[lane]; /* It stays -0 only if every term is. */
        double errors = is_first ? 0 : lanes->second.reals[lane];
        int32_t largest = is_first ? -1 : (int32_t)(lanes->largest[lane] - 1);
        uint32_t smallest = is_first ? UINT32_MAX : lanes->smallest[lane];
#pragma GCC unroll 4
        for (int row = 0; row < CPU_ROWS_AT_ONCE; row++) {
            const double value = cpu_real_at(at[row], lane, type);
            const double term = squares ? value * value : value;
            const double next = sum + term;
            const double error = sw_rounding_error(sum, term, next);
            errors += squares && type == SW_F64 ? error + cpu_square_error(value, term) : error;
            sum = next;
            const uint32_t below = top_below(at[row], lane, type);
            largest = (int32_t)below > largest ? (int32_t)below : largest;
            smallest = below < smallest ? below : smallest;
        }
        lanes->first.reals[lane] = sum;
        if (in_pairs || is_first) {
            lanes->second.reals[lane] = in_pairs ? errors : 0;
        }
        lanes->largest[lane] = (uint32_t)largest + 1; /* An f64's is rounded up. */
        lanes->smallest[lane] = smallest;
    }
}

CPU_INLINE void add_rows(const row_group *rows, int64_t count, cpu_lanes *lanes, sw_type type,
                         bool squares, bool in_pairs) {
    const int64_t width = (int64_t)sw_type_bytes(type);
    for (int64_t first = 0; first < count; first += LANES_IN_A_STRETCH) {
        const int64_t end = cpu_min(first + LANES_IN_A_STRETCH, count);
        for (int64_t line = first * width; line < end * width; line += CPU_LINE_BYTES) {
            for (int row = 0; row < CPU_ROWS_AT_ONCE; row++) {
                cpu_prefetch(rows->next[row], line);
            }
        }
        if (rows->is_first) {
            add_stretch(rows, first, end, lanes, type, squares, in_pairs, true);
        } else {
            add_stretch(rows, first, end, lanes, type, squares, in_pairs, false);
        }
    }
}

CPU_INLINE void add_rows_of(const cpu_rules *rules, const row_group *rows, int64_t count,
                            cpu_lanes *lanes, sw_type type) {
    const bool in_pairs = type == SW_F64 || rules->sums_in_pairs;
    if (rules->recipe.squares && in_pairs) {
        add_rows(rows, count, lanes, type, true, true);
    } else if (rules->recipe.squares) {
        add_rows(rows, count, lanes, type, true, false);
    } else if (in_pairs) {
        add_rows(rows, count, lanes, type, false, true);
    } else {
        add_rows(rows, count, lanes, type, false, false);
    }
}

/* This gives the widest span of exponents at which a lane is exact. It may be negative. */
static int widest_exact_span(const cpu_rules *rules, int growth) {
    const int bits = rules->sums_in_pairs ? 105 - 2 * growth : 53 - growth;
    return bits / (rules->recipe.squares ? 2 : 1) - (rules->format.fraction_bits + 1);
}

/* This gives twice the most that a lane can be wrong by, in units of its largest term. */
static double relative_doubt(const cpu_rules *rules, int growth) {
    return ldexp(1, rules->sums_in_pairs ? 3 * growth - 103 : 2 * growth - 52);
}

/* No sum of narrow floats overflows an f64, so one that is not finite is the result. */
static void find_narrow_doubts(const cpu_rules *rules, cpu_lanes *restrict lanes, int64_t count,
                               int growth) {
    const int widest = widest_exact_span(rules, growth);
    const int highest = (1 << rules->format.exponent_bits) - 2;
    int is_unusual = 0;
    for (int64_t lane = 0; lane < count; lane++) {
        const int high = (int)(lanes->largest[lane] >> 23);
        is_unusual |= (high > highest) | (high - (int)(lanes->smallest[lane] >> 23) > widest);
    }
    lanes->are_plain = !is_unusual && !rules->sums_in_pairs;
    if (!is_unusual) {
        memset(lanes->doubts, 0, (size_t)count * sizeof(double));
        return;
    }
    const double scale = ldexp(1, 128 - (1 << (rules->format.exponent_bits - 1)));
    const double weight = rules->recipe.squares ? 1 : 0;
    const double relative = relative_doubt(rules, growth);
    for (int64_t lane = 0; lane < count; lane++) {
        const int high = (int)(lanes->largest[lane] >> 23);
        const int low = (int)(lanes->smallest[lane] >> 23);
        const uint32_t has_doubt = -(uint32_t)((high <= highest) & (high - low > widest));
        const double largest = sw_f32_of_bits(lanes->largest[lane] & has_doubt) * scale;
        lanes->doubts[lane] = largest * (weight * largest + (1 - weight)) * relative;
    }
}

/* Nothing is known of a lane that could overflow, or whose squares are lost in underflow. */
static void find_f64_doubts(const cpu_rules *rules, cpu_lanes *restrict lanes, int64_t count,
                            int growth) {
    const bool squares = rules->recipe.squares;
    const int widest = widest_exact_span(rules, growth);
    const int highest = squares ? 1023 + 490 : 2046 - growth - 2;
    const int lowest = squares ? 1023 - 400 : 0;
    const int64_t relative = (int64_t)sw_bits_of_f64(relative_doubt(rules, growth));
    for (int64_t lane = 0; lane < count; lane++) {
        const int high = (int)(lanes->largest[lane] >> 20);
        const int low = (int)(lanes->smallest[lane] >> 20);
        const bool is_nan = (int32_t)(lanes->largest[lane] - 1) >= 0x7ff00000;
        const bool is_zero = lanes->smallest[lane] == UINT32_MAX;
        const bool is_known = (high <= highest) & (high >= lowest);
        const bool is_exact = is_nan | is_zero | (is_known & (high - low <= widest));
        /* The doubt is a power of two, so this works out its exponent field. */
        const int top = squares ? 2 * (high - 1022) : high - 1022;
        const int field = top + (int)(relative >> 52);
        const int bounded = !is_known ? 2047 : field > 1 ? field : 1;
        lanes->doubts[lane] = sw_f64_of_bits((uint64_t)(uint32_t)(is_exact ? 0 : bounded) << 52);
    }
}

static void clear_lanes(cpu_lanes *lanes, int64_t count) {
    memset(lanes->nans, 0, (size_t)count * sizeof(uint16_t));
    memset(lanes->failed, 0, (size_t)count);
    lanes->are_plain = false;
}

void CPU_SIMD(cpu_float_lanes)(const cpu_rules *rules, const cpu_rows *rows, cpu_lanes *lanes) {
    const int64_t count = rows->lanes;
    clear_lanes(lanes, count);
    /* A row from each quarter makes long streams, which the processor fetches ahead. */
    const int64_t quarter = rows->count / CPU_ROWS_AT_ONCE;
    for (int64_t first = 0; first < quarter; first++) {
        row_group group = {.is_first = first == 0};
        for (int row = 0; row < CPU_ROWS_AT_ONCE; row++) {
            const char *const *own = &rows->at[row * quarter];
            group.at[row] = own[first];
            group.next[row] =
                first + 1 < quarter ? own[first + 1] : own[0] + count * rules->element.width;
            if (rules->recipe.skip_nan) {
                group.at[row] = lanes->without_nans[row].packed;
                cpu_drop_nans(rules, lanes->without_nans[row].packed, own[first], count,
                              lanes->nans);
            }
        }
        CPU_WITH_FLOAT_TYPE(rules->element.type, type,
                            add_rows_of(rules, &group, count, lanes, type));
    }
    const int growth = (int)sw_ceil_log2((uint64_t)rows->count);
    if (rules->element.type == SW_F64) {
        find_f64_doubts(rules, lanes, count, growth);
    } else {
        find_narrow_doubts(rules, lanes, count, growth);
    }
}
