/* This sums lanes of floats again, in triples, when their estimates left many in doubt. */
#include "arithmetic/triple.h"
#include "backend_cpu/reduce/loops.h"
#include "backend_cpu/simd/bits.h"

enum {
    LANES_AT_ONCE = 64
};

typedef struct triples {
    double high[LANES_AT_ONCE];
    double middle[LANES_AT_ONCE];
    double low[LANES_AT_ONCE];
    double lost[LANES_AT_ONCE];
} triples;

CPU_INLINE void add_row(triples *restrict sums, const char *row, int64_t count, sw_type type) {
    for (int64_t i = 0; i < count; i++) {
        sw_triple sum = {sums->high[i], sums->middle[i], sums->low[i], sums->lost[i]};
        sw_add_to_triple(&sum, cpu_real_at(row, i, type));
        sums->high[i] = sum.high;
        sums->middle[i] = sum.middle;
        sums->low[i] = sum.low;
        sums->lost[i] = sum.lost;
    }
}

/* A narrow result is certain only from one f64, so that is rounded to odd as well. */
CPU_INLINE void fold(const triples *restrict sums, cpu_lanes *restrict lanes, int64_t first,
                     int64_t count, bool is_narrow) {
    for (int64_t i = 0; i < count; i++) {
        sw_triple sum = {sums->high[i], sums->middle[i], sums->low[i], sums->lost[i]};
        sw_fold_triple(&sum);
        if (is_narrow) {
            const double error = sw_add_with_error(&sum.high, -(0 - sum.middle));
            sum.high = sw_rounded_to_odd(sum.high, error);
            sum.lost += 0 * error;
        }
        lanes->first.reals[first + i] = sum.high;
        lanes->second.reals[first + i] = is_narrow ? 0 : sum.middle;
        lanes->doubts[first + i] = 4 * sum.lost; /* It has been rounded, by far less than half. */
    }
}

void CPU_SIMD(cpu_triple_lanes)(const cpu_rules *rules, const cpu_rows *rows, cpu_lanes *lanes) {
    for (int64_t first = 0; first < rows->lanes; first += LANES_AT_ONCE) {
        const int64_t count = cpu_min(LANES_AT_ONCE, rows->lanes - first);
        triples sums;
        for (int64_t i = 0; i < LANES_AT_ONCE; i++) {
            sums.high[i] = -0.0;
            sums.middle[i] = sums.low[i] = sums.lost[i] = 0;
        }
        for (int64_t row = 0; row < rows->count; row++) {
            const char *from = rows->at[row] + first * rules->element.width;
            CPU_WITH_FLOAT_TYPE(rules->element.type, type, add_row(&sums, from, count, type));
        }
        if (rules->recipe.result_width < sizeof(double)) {
            fold(&sums, lanes, first, count, true);
        } else {
            fold(&sums, lanes, first, count, false);
        }
    }
    memset(lanes->failed, 0, (size_t)rows->lanes);
    lanes->are_plain = false;
}
