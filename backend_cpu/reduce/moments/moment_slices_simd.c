/* This sums a block of a dot or a variance exactly. A product of narrow floats is an f64, and one
 * of f64 is two. Those terms are cut into slices from the top, as float_run_simd.c explains, until
 * nothing is left of them. */
#include "backend_cpu/reduce/moments/moment_sums.h"
#include "backend_cpu/reduce/partial.h"
#include "backend_cpu/simd/reals.h"

enum {
    SLICE_BITS = 52,
    HIGHEST_FIELD = 1023 + 900, /* No cutter overflows up to here. */
    PREFETCH_BYTES = 2048
};

/* A product's error is exact from here up, and neither a term nor a cutter is subnormal. */
static const double LEAST_PRODUCT = 0x1p-800;

typedef cpu_f64s terms[CPU_SLICED_BLOCK / CPU_WIDE_LANES];

/* Only the top 16 bits of each lane matter. They hold the exponent field. */
CPU_INLINE cpu_i16s larger_fields(cpu_i16s largest, cpu_f64s reals) {
    return cpu_max_i16s(largest, (cpu_i16s)cpu_magnitudes(reals));
}

CPU_INLINE int field_of(cpu_i16s largest) {
    int64_t field = 0;
    for (int lane = 0; lane < CPU_WIDE_LANES; lane++) {
        field = cpu_max(field, ((cpu_i64s)largest)[lane] >> 52);
    }
    return (int)field;
}

/* Each pass takes two slices, of which the upper just holds the largest term that is left. */
static void add_terms(int64_t *limbs, int unit, cpu_f64s *rest, int64_t vectors, int field) {
    while (field != 0) {
        const int cuts[2] = {field - 1022 - (SLICE_BITS - 1), field - 1022 - (2 * SLICE_BITS - 1)};
        const double cutters[2] = {cpu_cutter_at(cuts[0]), cpu_cutter_at(cuts[1])};
        cpu_u64s slices[2] = {{0}, {0}};
        cpu_i16s largest = {0};
#pragma GCC unroll 2
        for (int64_t i = 0; i < vectors; i++) {
            rest[i] = cpu_cut(&slices[1], cpu_cut(&slices[0], rest[i], cutters[0]), cutters[1]);
            largest = larger_fields(largest, rest[i]);
        }
        for (int slice = 0; slice < 2; slice++) {
            const int64_t sum = cpu_slice_sum(slices[slice], vectors * CPU_WIDE_LANES, cuts[slice]);
            if (sum != 0) {
                const sw_digits digits = cpu_digits_of(sum, cuts[slice] - unit);
                limbs[digits.limb] += digits.low;
                limbs[digits.limb + 1] += digits.middle;
                limbs[digits.limb + 2] += digits.high;
            }
        }
        field = field_of(largest);
    }
}

CPU_INLINE bool add_block(sw_type type, const sw_moment_recipe *recipe, const cpu_moment_run *run,
                          cpu_exact_moments *total) {
    const int64_t vectors = run->count / CPU_WIDE_LANES;
    const int64_t vector_bytes = CPU_WIDE_LANES * (int64_t)sw_type_bytes(type);
    const char *elements = run->elements;
    const char *factors = run->factors ? run->factors : elements;
    terms products;
    terms errors;
    cpu_i16s largest = {0};
    cpu_i16s largest_error = {0};
    cpu_i64s underflows = {0};
    cpu_i64s signs = ~underflows;
    for (int64_t i = 0; i < vectors; i++) {
        cpu_prefetch(elements, i * vector_bytes + PREFETCH_BYTES);
        cpu_prefetch(factors, i * vector_bytes + PREFETCH_BYTES);
        const cpu_f64s one = cpu_reals_at(elements, i * CPU_WIDE_LANES, type);
        const cpu_f64s other = cpu_reals_at(factors, i * CPU_WIDE_LANES, type);
        products[i] = one * other;
        largest = larger_fields(largest, products[i]);
        signs &= (cpu_i64s)products[i];
        if (type == SW_F64) {
            errors[i] = cpu_product_errors(one, other, products[i]);
            largest_error = larger_fields(largest_error, errors[i]);
            underflows |= (cpu_magnitudes(products[i]) < LEAST_PRODUCT) & (one != 0) & (other != 0);
        }
    }
    if (cpu_lane_bits(underflows) != 0 ||
        field_of(cpu_max_i16s(largest, largest_error)) > HIGHEST_FIELD) {
        return false;
    }
    const int unit = recipe->result.window.unit;
    add_terms(total->products, unit, products, vectors, field_of(largest));
    if (type == SW_F64) {
        add_terms(total->products, unit, errors, vectors, field_of(largest_error));
    }
    if (!run->factors) {
        largest = (cpu_i16s){0};
        signs = ~(cpu_i64s){0};
        for (int64_t i = 0; i < vectors; i++) {
            products[i] = cpu_reals_at(elements, i * CPU_WIDE_LANES, type);
            largest = larger_fields(largest, products[i]);
            signs &= (cpu_i64s)products[i];
        }
        add_terms(total->sum, recipe->mean.window.unit, products, vectors, field_of(largest));
    }
    total->flags |= cpu_lane_bits(signs >= 0) != 0 ? SW_SAW_POSITIVE : SW_SAW_NEGATIVE;
    return true;
}

bool CPU_SIMD(cpu_slice_moments)(const sw_moment_recipe *recipe, const cpu_moment_run *run,
                                 cpu_exact_moments *total) {
    bool is_added = false;
    CPU_WITH_FLOAT_TYPE(run->type, type, is_added = add_block(type, recipe, run, total));
    return is_added;
}
