/* This estimates the sums of a dot or a variance, a block at a time. Each lane keeps a sum in one
 * f64, or in two where the recipe is precise. */
#include "backend_cpu/reduce/moments/moment_sums.h"
#include "backend_cpu/simd/reals.h"

enum {
    CHAINS = 2, /* So many additions are in flight. */
    STEP = CHAINS * CPU_WIDE_LANES,
    BLOCK = 64 * STEP, /* The bounds on the errors grow with its length. */
    PREFETCH_BYTES = 2048
};

/* Products that add up to more than this have a risk that covers any underflow among them. */
static const double TINY = 0x1p-900;

typedef struct lanes {
    cpu_f64s high;
    cpu_f64s low;
    cpu_f64s size; /* It adds up the magnitudes of the terms. */
} lanes;

typedef struct variant {
    sw_type type;
    bool is_dot;
    bool is_precise;
    bool skips_nan;
} variant;

typedef struct chain {
    lanes products;
    lanes sum;
    cpu_i64s skipped;
} chain;

CPU_INLINE void add_term(lanes *sum, cpu_f64s term, cpu_f64s error, bool is_precise) {
    const cpu_f64s high = sum->high + term;
    if (is_precise) {
        sum->low += cpu_rounding_errors(sum->high, term, high) + error;
    }
    sum->high = high;
}

/* A product of two narrow floats is exact. The square of a deviation need not be. */
CPU_INLINE void add_vector(variant how, chain *to, const char *elements, const char *factors,
                           int64_t index, double pivot) {
    const cpu_f64s zeros = {0};
    cpu_f64s values = cpu_reals_at(elements, index, how.type);
    if (how.is_dot) {
        const cpu_f64s others = cpu_reals_at(factors, index, how.type);
        const cpu_f64s products = values * others;
        add_term(&to->products, products,
                 how.type == SW_F64 ? cpu_product_errors(values, others, products) : -zeros,
                 how.is_precise);
        to->products.size += cpu_magnitudes(products);
        return;
    }
    const cpu_f64s pivots = zeros + pivot;
    if (how.skips_nan) {
        const cpu_i64s is_nan = values != values; /* NOLINT(misc-redundant-expression) */
        to->skipped -= is_nan;
        values = (cpu_f64s)cpu_choose_lanes(is_nan, (cpu_u64s)pivots, (cpu_u64s)values);
    }
    const cpu_f64s deviations = values - pivots;
    const cpu_f64s errors = cpu_rounding_errors(values, -pivots, deviations);
    const cpu_f64s squares = deviations * deviations;
    add_term(&to->sum, deviations, errors, how.is_precise);
    add_term(&to->products, squares,
             cpu_square_errors(deviations, squares) + (deviations + deviations) * errors,
             how.is_precise);
    to->sum.size += cpu_magnitudes(deviations);
}

/* A term passes through at most `depth` additions. In one f64, none of their results is above the
 * size, and the term itself has had up to three roundings. In two, only the low parts are rounded,
 * at most five times in each step, and each is below depth + 3 last bits of the size. */
CPU_INLINE sw_running join_lanes(lanes one, lanes other, int64_t steps, bool is_precise,
                                 double *size) {
    add_term(&one, other.high, other.low, is_precise);
    sw_running sum = {one.high[0], one.low[0], 0};
    *size = one.size[0] + other.size[0];
    for (int lane = 1; lane < CPU_WIDE_LANES; lane++) {
        const double error = sw_add_with_error(&sum.high, one.high[lane]);
        sum.low += is_precise ? error + one.low[lane] : 0;
        *size += one.size[lane] + other.size[lane];
    }
    const double depth = (double)(steps + CPU_WIDE_LANES);
    sum.risk = *size * (is_precise ? 5 * depth * (depth + 3) * 0x1p-53 : depth + 3);
    return sum;
}

/* This finds what the lanes cannot tell: which terms are not finite, and whether any underflowed.
 */
static void look_closer(const sw_moment_recipe *recipe, const cpu_moment_run *run,
                        sw_moments *part) {
    double special = 0;
    bool has_nonzero = false;
    for (int64_t i = 0; i < run->count; i++) {
        const double value = cpu_real_at(run->elements, i, run->type);
        const double factor = run->factors ? cpu_real_at(run->factors, i, run->type) : 1;
        if (!recipe->result.skip_nan || !isnan(value)) {
            special += sw_is_finite(value) && sw_is_finite(factor) ? 0 : value * factor;
            has_nonzero |= value != run->pivot && factor != 0;
        }
    }
    part->infinities = sw_infinities_of(special);
    part->products.risk += has_nonzero ? SW_UNDERFLOW_RISK : 0;
    part->sum.risk += has_nonzero ? SW_UNDERFLOW_RISK : 0;
}

CPU_INLINE void add_block(variant how, const sw_moment_recipe *recipe, const cpu_moment_run *run,
                          sw_moments *total) {
    const int64_t width = (int64_t)sw_type_bytes(how.type);
    const cpu_f64s zeros = {0};
    chain one = {.products.high = -zeros};
    chain other = one;
    int64_t done = 0;
    for (; done + STEP <= run->count; done += STEP) {
        cpu_prefetch(run->elements, done * width + PREFETCH_BYTES);
        if (how.is_dot) {
            cpu_prefetch(run->factors, done * width + PREFETCH_BYTES);
        }
        add_vector(how, &one, run->elements, run->factors, done, run->pivot);
        add_vector(how, &other, run->elements, run->factors, done + CPU_WIDE_LANES, run->pivot);
    }
    if (done < run->count) {
        double elements[STEP];
        double factors[STEP];
        for (int64_t i = 0; i < STEP; i++) {
            const bool exists = done + i < run->count;
            elements[i] = exists ? cpu_real_at(run->elements, done + i, how.type) : run->pivot;
            factors[i] =
                exists && how.is_dot ? cpu_real_at(run->factors, done + i, how.type) : -0.0;
        }
        const variant wide = {SW_F64, how.is_dot, how.is_precise, how.skips_nan};
        add_vector(wide, &one, (const char *)elements, (const char *)factors, 0, run->pivot);
        add_vector(wide, &other, (const char *)elements, (const char *)factors, CPU_WIDE_LANES,
                   run->pivot);
    }
    const int64_t steps = done / STEP + 1;
    sw_moments part = sw_no_moments();
    double size = 0;
    double spread = 0;
    if (!how.is_dot) {
        one.products.size = one.products.high;
        other.products.size = other.products.high;
        part.sum = join_lanes(one.sum, other.sum, steps, how.is_precise, &spread);
    }
    part.products = join_lanes(one.products, other.products, steps, how.is_precise, &size);
    for (int lane = 0; how.skips_nan && lane < CPU_WIDE_LANES; lane++) {
        part.skipped += (uint64_t)(one.skipped[lane] + other.skipped[lane]);
    }
    /* No time goes into finding the last bit of floats, so their ties stay in doubt. */
    part.finest = recipe->addends.type.is_float ? INT16_MIN : 0;
    if (!sw_is_finite(size) || (how.type == SW_F64 && size < TINY && (how.is_dot || spread != 0))) {
        look_closer(recipe, run, &part);
    }
    sw_merge_moments(total, &part, how.is_dot);
}

CPU_INLINE void add_blocks(variant how, const sw_moment_recipe *recipe, const cpu_moment_run *run,
                           sw_moments *total) {
    const int64_t width = (int64_t)sw_type_bytes(how.type);
    for (int64_t done = 0; done < run->count; done += BLOCK) {
        const cpu_moment_run block = {how.type, run->elements + done * width,
                                      how.is_dot ? run->factors + done * width : NULL,
                                      cpu_min(run->count - done, BLOCK), run->pivot};
        add_block(how, recipe, &block, total);
    }
}

CPU_INLINE void add_run(sw_type type, bool is_precise, const sw_moment_recipe *recipe,
                        const cpu_moment_run *run, sw_moments *total) {
    if (run->factors) {
        add_blocks((variant){type, true, is_precise, false}, recipe, run, total);
    } else if (recipe->result.skip_nan) {
        add_blocks((variant){type, false, is_precise, true}, recipe, run, total);
    } else {
        add_blocks((variant){type, false, is_precise, false}, recipe, run, total);
    }
}

CPU_INLINE void estimate(sw_type type, const sw_moment_recipe *recipe, const cpu_moment_run *run,
                         sw_moments *total) {
    if (recipe->counts) {
        const sw_format format = sw_format_of(type);
        uint64_t nans = 0;
        for (int64_t i = 0; i < run->count; i++) {
            const uint64_t bits = cpu_word_at(run->elements, i, (int64_t)sw_type_bytes(type));
            nans += (sw_format_infinity(format) - (bits & (sw_format_sign(format) - 1))) >> 63;
        }
        total->skipped += nans;
    } else if (type == SW_F64 || recipe->is_precise) {
        add_run(type, true, recipe, run, total);
    } else {
        add_run(type, false, recipe, run, total);
    }
}

void CPU_SIMD(cpu_estimate_moments)(const sw_moment_recipe *recipe, const cpu_moment_run *run,
                                    sw_moments *total) {
    CPU_WITH_FLOAT_TYPE(run->type, type, estimate(type, recipe, run, total));
}
