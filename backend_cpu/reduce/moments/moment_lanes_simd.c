/* This estimates dots and variances side by side, a result in each lane. That suits columns, and
 * results too short to pay for joining lanes and rounding alone. */
#include "backend_cpu/exact/estimates.h"
#include "backend_cpu/reduce/moments/moment_sums.h"
#include "backend_cpu/simd/product_sums.h"

enum {
    WIDTH = CPU_WIDE_LANES,
    ROWS_AT_ONCE = 8,    /* Columns read at least so many for each visit to their sums. */
    VISITS_AHEAD = 3,    /* Their prefetch runs so far ahead. */
    FEWEST_BOUNDED = 16, /* Shorter dots have too many ties to leave in doubt. */
    PREFETCH_BYTES = 2048
};

/* Squares that add up to more than this have bounds that cover any underflow among them. */
static const double TINY = 0x1p-700;

typedef struct variant {
    sw_type type;
    bool is_dot;
    bool is_precise;
    bool is_bounded;
} variant;

/* In a variance, products.lost is unused, and sum.lost adds up the sizes of the deviations. */
typedef struct sums {
    cpu_product_sums products;
    cpu_product_sums sum;
    cpu_f64s pivots;
    cpu_f64s counts;
} sums;

CPU_INLINE cpu_product_form form_of(variant how) {
    return (cpu_product_form){how.type, how.is_precise, how.is_bounded};
}

/* ---- Adding --------------------------------------------------------------------------------- */

CPU_INLINE void add_deviations(variant how, sums *to, cpu_f64s values) {
    cpu_f64s deviations = values;
    const cpu_f64s errors = cpu_add_with_errors(&deviations, -to->pivots);
    const cpu_f64s squares = deviations * deviations;
    const cpu_f64s sum_errors = cpu_add_with_errors(&to->sum.high, deviations);
    const cpu_f64s square_errors = cpu_add_with_errors(&to->products.high, squares);
    if (how.is_precise) {
        to->sum.low += sum_errors + errors;
        to->products.low += square_errors + (cpu_square_errors(deviations, squares) +
                                             (deviations + deviations) * errors);
    }
    to->sum.lost += cpu_magnitudes(deviations);
}

/* This adds rows [row, end) of the vector that starts at lane `first`. With `is_ragged`, a lane
 * that has ended reads its last element again, and leaves it out. */
CPU_INLINE void add_rows(variant how, bool is_ragged, bool is_adjacent, bool skips_nan,
                         const cpu_moment_lanes *lanes, int64_t first, int64_t row, int64_t end,
                         int64_t ahead, sums *total) {
    const cpu_i64s lengths = (cpu_i64s)cpu_load_vector(lanes->lengths + first);
    const cpu_f64s zeros = {0};
    sums sum = *total;
    for (; row < end; row++) {
        cpu_f64s values[2] = {zeros, zeros};
#pragma GCC unroll 2
        for (int operand = 0; operand <= how.is_dot; operand++) {
            const char *const *starts = lanes->starts[operand] + first;
            const int64_t step = lanes->steps[operand];
            const char *places[WIDTH];
#pragma GCC unroll 4
            for (int lane = 0; lane < WIDTH; lane++) {
                places[lane] =
                    starts[lane] +
                    step * (is_ragged ? cpu_min(row, cpu_max(lengths[lane] - 1, 0)) : row);
            }
            cpu_prefetch(*starts, is_adjacent || lanes->are_columns
                                      ? (row + ahead) * step
                                      : PREFETCH_BYTES + row * WIDTH * step);
            values[operand] = is_adjacent ? cpu_reals_at(*starts + row * step, 0, how.type)
                                          : cpu_gather_reals(places, how.type);
        }
        cpu_i64s counts = is_ragged ? row < lengths : ~(cpu_i64s){0};
        if (how.is_dot) {
            cpu_add_products(form_of(how), &sum.products,
                             cpu_choose_reals(counts, values[0], -zeros),
                             cpu_choose_reals(counts, values[1], zeros));
            continue;
        }
        if (skips_nan) {
            const cpu_i64s is_nan = counts & ~(cpu_magnitudes(values[0]) <= INFINITY);
            sum.counts -= cpu_choose_reals(is_nan, zeros + 1, zeros);
            counts &= ~is_nan;
        }
        add_deviations(how, &sum, cpu_choose_reals(counts, values[0], sum.pivots));
    }
    total->products = sum.products;
    if (!how.is_dot) {
        total->sum = sum.sum;
        total->counts = sum.counts;
    }
}

/* Bounded, contiguous dots of one length are quicker to read along than across. This returns how
 * many rows it has added. */
CPU_INLINE int64_t add_along(variant how, const cpu_moment_lanes *lanes, int64_t first,
                             cpu_product_sums *total) {
    how.is_bounded = true;
    const int64_t rows = lanes->lengths[first] / WIDTH * WIDTH;
    const int64_t width = (int64_t)sw_type_bytes(how.type);
    cpu_product_sums along[WIDTH];
#pragma GCC unroll 4
    for (int lane = 0; lane < WIDTH; lane++) {
        const char *elements = lanes->starts[0][first + lane];
        const char *factors = lanes->starts[1][first + lane];
        along[lane] = cpu_no_products();
        for (int64_t row = 0; row < rows; row += WIDTH) {
            cpu_prefetch(elements, row * width + PREFETCH_BYTES);
            cpu_prefetch(factors, row * width + PREFETCH_BYTES);
            cpu_add_products(form_of(how), &along[lane], cpu_reals_at(elements, row, how.type),
                             cpu_reals_at(factors, row, how.type));
        }
    }
#pragma GCC unroll 4
    for (int lane = 0; lane < WIDTH; lane++) {
        const cpu_product_sums other = cpu_sums_across(along, lane);
        total->low += other.low;
        total->lost += other.lost + cpu_magnitudes(total->low);
        cpu_add_products(form_of(how), total, other.high, (cpu_f64s){0} + 1);
    }
    return rows;
}

CPU_INLINE sums no_sums(variant how, const cpu_moment_lanes *lanes, int64_t first, bool rounds) {
    const cpu_f64s zeros = {0};
    const cpu_u64s lengths = (cpu_u64s)cpu_load_vector(lanes->lengths + first);
    sums sum = {cpu_no_products(), cpu_no_products(), zeros,
                (cpu_f64s)(lengths | sw_bits_of_f64(0x1p52)) - 0x1p52};
    sum.products.high = cpu_choose_reals(sum.counts == 0, zeros, -zeros);
    if (!how.is_dot) {
        sum.pivots = rounds ? cpu_gather_reals(lanes->starts[0] + first, how.type)
                            : cpu_reals_at(lanes->pivots, first, SW_F64);
        sum.pivots = cpu_choose_reals(cpu_magnitudes(sum.pivots) < INFINITY, sum.pivots, zeros);
    }
    return sum;
}

/* ---- Finishing ------------------------------------------------------------------------------ */

/* This is a NaN in each lane whose squares may have lost too much by underflow, and otherwise 0. */
CPU_INLINE cpu_f64s underflows(const sums *of) {
    return (cpu_f64s)((of->products.high < TINY) & (of->sum.lost != 0));
}

/* This gives (n * squares - sum^2) / divisor, with a doubt in `lost`. Let u be 2^-53, and m be
 * n + 4. In one f64, each sum errs by under m u of the sizes of its terms, and in two, by under
 * 5 m (m + 3) u^2. The deviations' sizes add up to at most the root of n * squares. So with the
 * roundings here, the numerator errs by under 4 m u, or 32 m^2 u^2, of n * squares. */
CPU_INLINE cpu_product_sums variances_of(variant how, const sums *of, double ddof) {
    const cpu_product_sums sum = of->sum;
    const cpu_f64s n = of->counts;
    const cpu_f64s divisor = n * (n - ddof);
    const cpu_f64s scaled = n * of->products.high;
    const cpu_f64s square = sum.high * sum.high;
    cpu_f64s numerator = scaled;
    cpu_f64s rest = cpu_add_with_errors(&numerator, -square);
    cpu_product_sums variance = {numerator / divisor, {0}, scaled / divisor * (n + 4)};
    if (how.is_precise) {
        rest += (cpu_product_errors(n, of->products.high, scaled) + n * of->products.low) -
                (cpu_square_errors(sum.high, square) + (2 * sum.high + sum.low) * sum.low);
        const cpu_f64s back = variance.high * divisor;
        rest += numerator - back - cpu_product_errors(variance.high, divisor, back);
        variance.low = rest / divisor;
    }
    variance.lost *= how.is_precise ? (n + 4) * 0x1p-99 : (cpu_f64s){0} + 0x1p-49;
    variance.lost += underflows(of) + (cpu_f64s)(divisor <= 0);
    return variance;
}

CPU_INLINE void round_sums(variant how, const sw_moment_recipe *recipe, cpu_moment_lanes *lanes,
                           const sums *totals) {
    cpu_f64s parts[3][CPU_MOMENT_LANES / WIDTH];
    for (int64_t i = 0; i * WIDTH < lanes->count; i++) {
        const cpu_product_sums result =
            how.is_dot ? totals[i].products : variances_of(how, &totals[i], (double)recipe->ddof);
        parts[0][i] = result.high;
        parts[1][i] = result.low;
        parts[2][i] = how.is_dot ? 4 * cpu_losses_of(form_of(how), result.lost) : result.lost;
    }
    const cpu_estimates estimates = {lanes->count, (double *)parts[0], (double *)parts[1],
                                     (double *)parts[2], NULL};
    CPU_SIMD(cpu_round_estimates)(&recipe->result, &estimates, lanes->results, lanes->failed);
}

CPU_INLINE void write_moments(variant how, const cpu_moment_lanes *lanes, const sums *totals,
                              sw_moments *moments) {
    for (int64_t i = 0; i < lanes->count; i++) {
        const sums *of = &totals[i / WIDTH];
        const int64_t lane = i % WIDTH;
        const double m = (double)lanes->lengths[i] + 4;
        const double risk = how.is_precise ? 5 * m * (m + 3) * 0x1p-53 : m;
        const double high = of->products.high[lane];
        moments[i] =
            (sw_moments){{high, of->products.low[lane],
                          how.is_dot ? cpu_losses_of(form_of(how), of->products.lost)[lane] * 0x1p54
                                     : high * risk + underflows(of)[lane]},
                         {of->sum.high[lane], of->sum.low[lane], of->sum.lost[lane] * risk},
                         INT16_MIN,
                         0,
                         (uint64_t)(lanes->lengths[i] - (int64_t)of->counts[lane])};
    }
}

/* ---- A batch -------------------------------------------------------------------------------- */

CPU_INLINE void estimate(variant how, const sw_moment_recipe *recipe, cpu_moment_lanes *lanes,
                         sw_moments *moments) {
    const bool skips_nan = !how.is_dot && recipe->result.skip_nan;
    const int64_t width = (int64_t)sw_type_bytes(how.type);
    sums totals[CPU_MOMENT_LANES / WIDTH];
    int64_t longest[CPU_MOMENT_LANES / WIDTH];
    bool is_ragged[CPU_MOMENT_LANES / WIDTH];
    bool is_adjacent[CPU_MOMENT_LANES / WIDTH];
    int64_t rows = 0;
    for (int64_t i = lanes->count; i % WIDTH != 0; i++) {
        lanes->starts[0][i] = lanes->starts[0][i - 1];
        lanes->starts[1][i] = lanes->starts[how.is_dot][i - 1];
        lanes->lengths[i] = lanes->lengths[i - 1];
        lanes->pivots[i] = 0;
    }
    for (int64_t i = 0, first = 0; first < lanes->count; i++, first += WIDTH) {
        totals[i] = no_sums(how, lanes, first, !moments);
        const cpu_i64s lengths = (cpu_i64s)cpu_load_vector(lanes->lengths + first);
        cpu_i64s are_apart = {0};
        cpu_u64s places = {0};
        longest[i] = 0;
#pragma GCC unroll 4
        for (int lane = 0; lane < WIDTH; lane++) {
            longest[i] = cpu_max(longest[i], lengths[lane]);
            places[lane] = (uint64_t)(lane * width);
        }
        for (int operand = 0; operand <= how.is_dot; operand++) {
            const cpu_u64s starts = (cpu_u64s)cpu_load_vector(lanes->starts[operand] + first);
            are_apart |= starts != starts[0] + places;
        }
        is_ragged[i] = cpu_lane_bits(lengths != longest[i]) != 0;
        is_adjacent[i] = cpu_lane_bits(are_apart) == 0;
        rows = cpu_max(rows, longest[i]);
    }
    how.is_bounded = rows >= FEWEST_BOUNDED;
    const bool reads_along = how.is_dot && how.is_bounded && !lanes->are_columns &&
                             lanes->steps[0] == width && lanes->steps[1] == width;
    const int64_t at_once = lanes->are_columns ? cpu_max(ROWS_AT_ONCE >> how.is_dot,
                                                         PREFETCH_BYTES / (lanes->count * width))
                                               : rows;
    const int64_t ahead = VISITS_AHEAD * at_once;
    for (int64_t row = 0; row < rows; row += at_once) {
        for (int64_t i = 0, first = 0; first < lanes->count; i++, first += WIDTH) {
            const int64_t end = cpu_min(row + at_once, longest[i]);
            if (is_ragged[i] || (skips_nan && !is_adjacent[i])) {
                add_rows(how, true, false, skips_nan, lanes, first, row, end, ahead, &totals[i]);
            } else if (is_adjacent[i]) {
                add_rows(how, false, true, skips_nan, lanes, first, row, end, ahead, &totals[i]);
            } else {
                const int64_t done =
                    reads_along ? add_along(how, lanes, first, &totals[i].products) : row;
                add_rows(how, false, false, false, lanes, first, done, end, ahead, &totals[i]);
            }
        }
    }
    if (moments) {
        write_moments(how, lanes, totals, moments);
    } else {
        round_sums(how, recipe, lanes, totals);
    }
}

CPU_INLINE void estimate_type(sw_type type, bool is_dot, const sw_moment_recipe *recipe,
                              cpu_moment_lanes *lanes, sw_moments *moments) {
    if (type == SW_F64 || recipe->is_precise) {
        estimate((variant){type, is_dot, true, false}, recipe, lanes, moments);
    } else {
        estimate((variant){type, is_dot, false, false}, recipe, lanes, moments);
    }
}

void CPU_SIMD(cpu_estimate_moment_lanes)(const sw_moment_recipe *recipe, cpu_moment_lanes *lanes,
                                         sw_moments *moments) {
    CPU_WITH_FLOAT_TYPE(recipe->addends.type.type, type,
                        lanes->is_dot ? estimate_type(type, true, recipe, lanes, moments)
                                      : estimate_type(type, false, recipe, lanes, moments));
}
