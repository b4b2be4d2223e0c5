/* This sums a run of floats, or their squares, a block at a time.
 *
 * Most blocks can simply be added up: see plain_sums.h. The others, and all squares, are estimated
 * if the sum allows it. Otherwise they take two passes.
 *
 * The first finds the block's largest and smallest exponents, which bound the bits that its
 * terms occupy. The second, from the cache, cuts each term into slices of 52 bits at places that
 * the whole block shares, and adds the slices as integers. To cut at 2^u, add 1.5 * 2^(u + 52): the
 * result's bits, less that constant's, count the term in units of 2^u, and what was rounded away is
 * the exact rest. A slice is at most 2^51, so 2^11 of them fit a sum.
 *
 * Usual data has one slice, or two for f64 and for squares. */
#include "backend_cpu/reduce/plain_sums.h"
#include "backend_cpu/reduce/skipped_nans.h"

enum {
    FEWEST_IN_A_BLOCK = 16,
    SLICE_BITS = 52,
    MOST_SLICES_OF_F64 = 6, /* Past this, binades are faster. */
    HIGHEST_CUT = 1023 - SLICE_BITS - 1,
    TERMS_AT_ONCE = 512,
    FEWEST_GROUPS = 16, /* Shorter quarters would end before reading ahead pays. */
    MOST_TURNS_BETWEEN_TRIES = 64,
    /* One block in so many costs little to add exactly, and then a sum that cancels has no doubt.
     */
    PLAIN_BLOCKS_FOR_AN_EXACT_ONE = 16
};

/* ---- The first pass ------------------------------------------------------------------------- */

/* These are exponent fields, in which a subnormal has 1. `low` may be 1 too small. */
typedef struct field_range {
    int low; /* Zeros are left out of it. */
    int high;
    bool is_all_zeros;
} field_range;

/* A field lies within an element's top 16 bits, so one loop serves every type. Adding the mask
 * takes 1 from a magnitude and turns it negative, but makes a zero the largest number. */
static field_range field_range_of(const cpu_rules *rules, const char *from, int64_t count) {
    const int64_t width = rules->element.width;
    const int64_t last = count * width - CPU_VECTOR_BYTES;
    const cpu_u64s mask = (cpu_u64s){0} + (width == 2   ? UINT64_C(0x7fff7fff7fff7fff)
                                           : width == 4 ? UINT64_C(0x7fffffff7fffffff)
                                                        : UINT64_C(0x7fffffffffffffff));
    const cpu_u64s tail = (cpu_u64s)cpu_load_vector(from + last) & mask;
    cpu_i16s largest = (cpu_i16s)tail;
    cpu_i16s smallest = (cpu_i16s)(tail + mask);
    int64_t at = 0;
    for (; at + CPU_LINE_BYTES * 2 <= count * width; at += CPU_LINE_BYTES * 2) {
        cpu_prefetch(from, CPU_READ_AHEAD_BYTES + at / 2);
#pragma GCC unroll 8
        for (int64_t next = 0; next < CPU_LINE_BYTES * 2; next += CPU_VECTOR_BYTES) {
            const cpu_u64s magnitudes = (cpu_u64s)cpu_load_vector(from + at + next) & mask;
            largest = cpu_max_i16s(largest, (cpu_i16s)magnitudes);
            smallest = cpu_min_i16s(smallest, (cpu_i16s)(magnitudes + mask));
        }
    }
    for (; at < last; at += CPU_VECTOR_BYTES) {
        const cpu_u64s magnitudes = (cpu_u64s)cpu_load_vector(from + at) & mask;
        largest = cpu_max_i16s(largest, (cpu_i16s)magnitudes);
        smallest = cpu_min_i16s(smallest, (cpu_i16s)(magnitudes + mask));
    }
    for (int64_t bits = 32; bits >= 8 * width; bits /= 2) {
        largest = cpu_max_i16s(largest, (cpu_i16s)((cpu_u64s)largest << bits));
        smallest = cpu_min_i16s(smallest, (cpu_i16s)((cpu_u64s)smallest << bits));
    }
    int64_t high = 0;
    int64_t low = INT16_MAX;
    for (int word = 0; word < WIDTH; word++) {
        high = cpu_max(high, largest[4 * word + 3]);
        low = cpu_min(low, smallest[4 * word + 3]);
    }
    const int below_field = 15 - rules->format.exponent_bits;
    return (field_range){(int)cpu_max((low & INT16_MAX) >> below_field, 1),
                         (int)cpu_max(high >> below_field, 1), low == INT16_MAX};
}

/* This copies a block with -0 for each element that is not finite, and notes those in the sum. */
CPU_INLINE void keep_finite_of(const cpu_rules *rules, cpu_partial *sum, void *restrict to,
                               const void *restrict from, int64_t count, int64_t width) {
    const uint64_t sign = sw_format_sign(rules->format);
    const uint64_t infinity = sw_format_infinity(rules->format);
    uint32_t nans = 0; /* They are those of one block. */
    uint32_t plus = 0;
    uint32_t minus = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = cpu_word_at(from, i, width);
        const uint64_t magnitude = bits & (sign - 1);
        const bool is_finite =
            width < 8 ? (int32_t)magnitude < (int32_t)infinity : magnitude < infinity;
        const bool is_infinite =
            width < 8 ? (int32_t)magnitude == (int32_t)infinity : magnitude == infinity;
        const uint32_t negative = (uint32_t)(bits >> (8 * width - 1));
        nans += !is_finite & !is_infinite;
        plus |= is_infinite & ~negative;
        minus |= is_infinite & negative;
        cpu_set_word(to, i, width, is_finite ? bits : sign);
    }
    sum->nans += nans;
    sum->flags |= plus || (minus && rules->recipe.squares) ? SW_SAW_POSITIVE_INFINITY : 0;
    sum->flags |= minus && !rules->recipe.squares ? SW_SAW_NEGATIVE_INFINITY : 0;
}

static void keep_finite(const cpu_rules *rules, cpu_partial *sum, void *to, const void *from,
                        int64_t count) {
    if (rules->element.width == 2) {
        keep_finite_of(rules, sum, to, from, count, 2);
    } else if (rules->element.width == 4) {
        keep_finite_of(rules, sum, to, from, count, 4);
    } else {
        keep_finite_of(rules, sum, to, from, count, 8);
    }
}

/* ---- The second pass ------------------------------------------------------------------------ */

/* Squares of narrow floats are exact in f64. */
CPU_INLINE cpu_f64s terms_at(const char *from, int64_t index, sw_type type, bool squares) {
    const cpu_f64s values = cpu_reals_at(from, index, type);
    return squares ? values * values : values;
}

CPU_INLINE void add_slice(const cpu_rules *rules, cpu_partial *sum, cpu_u64s bits, int64_t count,
                          int cut) {
    cpu_add_scaled(rules, sum, cpu_slice_sum(bits, count, cut), cut);
}

typedef struct block {
    const char *from;
    int64_t count; /* It is a multiple of WIDTH. */
    int unit;      /* It is the lowest cut. */
    int slices;
} block;

typedef struct slicer {
    double upper_cutter;
    double lower_cutter;
    cpu_u64s upper;
    cpu_u64s lower;
} slicer;

/* This returns what is left below the lower cut. */
CPU_INLINE cpu_f64s slice_terms(slicer *state, cpu_f64s terms, bool in_two) {
    terms = in_two ? cpu_cut(&state->upper, terms, state->upper_cutter) : terms;
    return cpu_cut(&state->lower, terms, state->lower_cutter);
}

CPU_INLINE void add_usual_slices(const cpu_rules *rules, cpu_partial *sum, const block *work,
                                 sw_type type, bool squares) {
    const bool in_two = squares || type == SW_F64;
    const int64_t width = (int64_t)sw_type_bytes(type);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the type is a float */
    const int64_t step = CPU_LINE_BYTES * 2 / width;
    const int64_t count = work->count;
    const char *from = work->from;
    slicer state = {cpu_cutter_at(work->unit + SLICE_BITS), cpu_cutter_at(work->unit), {0}, {0}};
    int64_t at = 0;
    for (; at + step <= count; at += step) {
        cpu_prefetch(from, CPU_READ_AHEAD_BYTES + (count + at) * width / 2);
#pragma GCC unroll 4
        for (int64_t next = 0; next < step; next += WIDTH) {
            slice_terms(&state, terms_at(from, at + next, type, squares), in_two);
        }
    }
    for (; at < count; at += WIDTH) {
        slice_terms(&state, terms_at(from, at, type, squares), in_two);
    }
    add_slice(rules, sum, state.lower, count, work->unit);
    if (in_two) {
        add_slice(rules, sum, state.upper, count, work->unit + SLICE_BITS);
    }
}

CPU_INLINE void peel_from(const cpu_rules *rules, cpu_partial *sum, cpu_f64s *terms, int64_t count,
                          int cut, bool in_two, bool is_last) {
    slicer state = {in_two ? cpu_cutter_at(cut + SLICE_BITS) : 0, cpu_cutter_at(cut), {0}, {0}};
#pragma GCC unroll 4
    for (int64_t i = 0; i < count / WIDTH; i++) {
        const cpu_f64s rest = slice_terms(&state, terms[i], in_two);
        if (!is_last) {
            terms[i] = rest;
        }
    }
    add_slice(rules, sum, state.lower, count, cut);
    if (in_two) {
        add_slice(rules, sum, state.upper, count, cut + SLICE_BITS);
    }
}

/* This takes off two slices in each pass, from the top. */
static void peel_slices(const cpu_rules *rules, cpu_partial *sum, const block *work,
                        cpu_f64s *terms, int64_t count) {
    for (int slice = work->slices - 2; slice > 0; slice -= 2) {
        peel_from(rules, sum, terms, count, work->unit + slice * SLICE_BITS, true, false);
    }
    if (work->slices % 2 == 0) {
        peel_from(rules, sum, terms, count, work->unit, true, true);
    } else {
        peel_from(rules, sum, terms, count, work->unit, false, true);
    }
}

CPU_INLINE void add_slices_of(const cpu_rules *rules, cpu_partial *sum, const block *work,
                              sw_type type, bool squares) {
    if (work->slices <= (squares || type == SW_F64 ? 2 : 1)) {
        add_usual_slices(rules, sum, work, type, squares);
        return;
    }
    cpu_f64s terms[TERMS_AT_ONCE / WIDTH];
    for (int64_t first = 0; first < work->count; first += TERMS_AT_ONCE) {
        const int64_t count = cpu_min(TERMS_AT_ONCE, work->count - first);
        for (int64_t i = 0; i < count / WIDTH; i++) {
            terms[i] = terms_at(work->from, first + i * WIDTH, type, squares);
        }
        peel_slices(rules, sum, work, terms, count);
    }
}

CPU_INLINE void add_typed_slices(const cpu_rules *rules, cpu_partial *sum, const block *work,
                                 sw_type type) {
    if (type != SW_F64 && rules->recipe.squares) {
        add_slices_of(rules, sum, work, type, true);
    } else {
        add_slices_of(rules, sum, work, type, false);
    }
}

/* This adds nothing and fails for f64 that is squared, or too large or too spread to slice. */
static bool add_slices(const cpu_rules *rules, cpu_partial *sum, const char *from, int64_t count,
                       field_range fields) {
    const int power = rules->recipe.squares ? 2 : 1;
    const int bits = power * (fields.high - fields.low + rules->format.fraction_bits + 1);
    const block work = {from, count / WIDTH * WIDTH,
                        power * (sw_format_lowest(rules->format) + fields.low - 1),
                        bits / SLICE_BITS + 1};
    if (rules->element.type == SW_F64 &&
        (rules->recipe.squares || work.slices > MOST_SLICES_OF_F64 ||
         work.unit + bits > HIGHEST_CUT)) {
        return false;
    }
    CPU_WITH_FLOAT_TYPE(rules->element.type, type, add_typed_slices(rules, sum, &work, type));
    if (work.count < count) {
        cpu_add_each_float(rules, sum, from + work.count * rules->element.width,
                           count - work.count);
    }
    return true;
}

/* ---- A run ---------------------------------------------------------------------------------- */

static void note_zeros(const cpu_rules *rules, cpu_partial *sum, const char *from, int64_t count) {
    const int64_t width = rules->element.width;
    if (!(sum->flags & SW_SAW_POSITIVE)) {
        const bool all_negative = !rules->recipe.squares && cpu_word_at(from, 0, width) != 0 &&
                                  memcmp(from, from + width, (size_t)((count - 1) * width)) == 0;
        sum->flags |= all_negative ? SW_SAW_NEGATIVE : SW_SAW_POSITIVE;
    }
}

static void add_in_two_passes(const cpu_rules *rules, cpu_partial *sum, cpu_binades *binades,
                              const char *from, int64_t count, int64_t left_in_run) {
    _Alignas(CPU_LINE_BYTES) char finite[BLOCK_BYTES];
    field_range fields = field_range_of(rules, from, count);
    if (fields.high + 1 == 1 << rules->format.exponent_bits) {
        keep_finite(rules, sum, finite, from, count);
        from = finite;
        fields = field_range_of(rules, from, count);
    }
    if (fields.is_all_zeros) {
        note_zeros(rules, sum, from, count);
        return;
    }
    sum->flags |= SW_SAW_POSITIVE; /* A sum of zero will be +0. */
    if (add_slices(rules, sum, from, count, fields)) {
        return;
    }
    /* A binade costs a few times what an element does to put in the limbs. */
    if (binades->low < binades->high || left_in_run > 4 * (fields.high - fields.low)) {
        cpu_add_to_binades(binades, rules->recipe.squares, from, count, fields.low,
                           fields.high + 1);
    } else {
        cpu_add_spread_f64(rules, sum, from, count, fields.low, fields.high + 1);
    }
}

/* Each failure of a plain sum in a row puts off the next try for longer. */
typedef struct patience {
    int64_t failures;
    int64_t turns_to_wait;
} patience;

typedef struct run {
    const cpu_rules *rules;
    cpu_partial *sum;
    patience tries;
    int64_t plain_blocks; /* They have not yet paid for an exact one. */
    cpu_binades binades;
} run;

CPU_INLINE bool try_plainly(run *work, patience *tries, const char *from, int64_t count,
                            int64_t apart) {
    if (!work->rules->adds_plainly || tries->turns_to_wait-- > 0) {
        return false;
    }
    const bool is_added = add_plainly(work->rules, work->sum, from, count, apart);
    tries->failures = is_added ? 0 : tries->failures + 1;
    tries->turns_to_wait = cpu_min(tries->failures, MOST_TURNS_BETWEEN_TRIES) - 1;
    work->plain_blocks += !is_added ? 0 : apart == 0 ? 1 : SUMS_AT_ONCE;
    return is_added;
}

static bool try_to_estimate(run *work, const char *from, int64_t count) {
    if (!work->sum->may_estimate) {
        return false;
    }
    if (work->plain_blocks >= PLAIN_BLOCKS_FOR_AN_EXACT_ONE) {
        work->plain_blocks -= PLAIN_BLOCKS_FOR_AN_EXACT_ONE;
        return false;
    }
    const cpu_estimate estimate = CPU_SIMD(cpu_estimate_run)(work->rules, from, (uint16_t)count);
    const bool is_added = cpu_can_take(estimate, true);
    if (is_added) {
        cpu_add_estimate(work->rules, work->sum, estimate);
    }
    return is_added;
}

static void add_block(run *work, const char *from, int64_t count, int64_t left_in_run) {
    _Alignas(CPU_LINE_BYTES) char without_nans[BLOCK_BYTES];
    if (work->rules->recipe.skip_nan) {
        cpu_read_ahead(from, count * work->rules->element.width);
        work->sum->nans += cpu_drop_nans(work->rules, without_nans, from, count, NULL);
        from = without_nans;
    }
    if (try_plainly(work, &work->tries, from, count, 0) || try_to_estimate(work, from, count)) {
        return;
    }
    if (count >= FEWEST_IN_A_BLOCK) {
        add_in_two_passes(work->rules, work->sum, &work->binades, from, count, left_in_run);
    } else {
        cpu_add_each_float(work->rules, work->sum, from, count);
    }
}

void CPU_SIMD(cpu_float_run)(const cpu_rules *rules, cpu_partial *sum, const char *from,
                             int64_t count, int64_t position) {
    (void)position;
    run work; /* Its binades are large, and cleared as they are needed. */
    work.rules = rules;
    work.sum = sum;
    work.tries = (patience){0};
    work.plain_blocks = 0;
    work.binades.low = work.binades.high = 0;
    const int64_t width = rules->element.width;
    const int64_t most = BLOCK_BYTES >> sw_floor_log2((uint64_t)width);
    const int64_t groups = count * width / BLOCK_BYTES / SUMS_AT_ONCE;
    int64_t first = 0;
    if (rules->adds_plainly && groups >= FEWEST_GROUPS) {
        const int64_t apart = groups * BLOCK_BYTES;
        patience tries = {0};
        for (int64_t at = 0; at < apart; at += BLOCK_BYTES, first += SUMS_AT_ONCE * most) {
            if (!try_plainly(&work, &tries, from + at, most, apart)) {
                for (int64_t quarter = 0; quarter < SUMS_AT_ONCE; quarter++) {
                    add_block(&work, from + quarter * apart + at, most, count - first);
                }
            }
        }
    }
    for (; first < count; first += most) {
        add_block(&work, from + first * width, cpu_min(most, count - first), count - first);
    }
    if (work.binades.low < work.binades.high) {
        cpu_add_binades(rules, sum, &work.binades);
    }
}
