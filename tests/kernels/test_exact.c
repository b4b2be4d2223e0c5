/* The exact accumulator against GMP and MPFR, up to the 2^63 terms that no test could add. */
#include "exact.h"
#include "oracle/numbers.h"
#include "oracle/random.h"

enum {
    SUM_BITS = SW_EXACT_MOST_LIMBS * SW_DIGIT_BITS + 64
};

static const sw_type float_types[] = {SW_F16, SW_BF16, SW_F32, SW_F64};

static void get_units(mpz_t units, const sw_exact *sum, sw_window window) {
    mpz_t limb;
    mpz_init(limb);
    mpz_set_ui(units, 0);
    for (int i = window.limbs - 1; i >= 0; i--) {
        mpz_set_si(limb, sum->limbs[i]);
        mpz_mul_2exp(units, units, SW_DIGIT_BITS);
        mpz_add(units, units, limb);
    }
    mpz_clear(limb);
}

static void add_digits(sw_exact *sum, sw_window window, sw_digits digits) {
    /* A block passes on all but the last limb. */
    ck_assert(digits.limb >= 0 && digits.limb + 2 < window.limbs - 1);
    sum->limbs[digits.limb] += digits.low;
    sum->limbs[digits.limb + 1] += digits.middle;
    sum->limbs[digits.limb + 2] += digits.high;
}

static void merge(sw_exact *sum, const sw_exact *other) {
    for (int i = 0; i < SW_EXACT_MOST_LIMBS; i++) {
        sum->limbs[i] += other->limbs[i];
    }
}

/* Adds `term` `times` times over, by doubling. */
static void merge_repeatedly(sw_exact *sum, sw_window window, sw_exact term, uint64_t times) {
    for (; times > 0; times /= 2) {
        if (times % 2) {
            merge(sum, &term);
            sw_exact_carry(sum, window);
        }
        merge(&term, &term);
        sw_exact_carry(&term, window);
    }
}

static uint64_t random_times(void) {
    const uint64_t times[] = {1, 1, (uint64_t)random_size(62), INT64_MAX};
    return RANDOM_ITEM(times);
}

START_TEST(digits_are_narrow_and_add_up_to_the_value) {
    const sw_window window = sw_float_window(sw_format_of(SW_F64));
    mpz_t actual;
    mpz_t expected;
    mpz_inits(actual, expected, NULL);
    for (int round = 0; round < 8 * 2046; round++) {
        const int64_t value = (int64_t)random_element(SW_I64);
        const sw_digits digits = sw_digits_of(value, round % 2046);
        ck_assert(digits.low >= 0 && digits.low < POW2(32) && digits.middle >= 0 &&
                  digits.middle < POW2(32) && digits.high >= -POW2(31) && digits.high < POW2(31));
        sw_exact sum = {0};
        add_digits(&sum, window, digits);
        get_units(actual, &sum, window);
        mpz_set_si(expected, value);
        mpz_mul_2exp(expected, expected, (mp_bitcnt_t)round % 2046);
        ck_assert_msg(mpz_cmp(actual, expected) == 0, "round %d", round);
    }
    mpz_clears(actual, expected, NULL);
}
END_TEST

START_TEST(carrying_keeps_the_value_of_the_fullest_limbs) {
    const int64_t fullest = POW2(31) * SW_DIGIT_MASK;
    mpz_t before;
    mpz_t after;
    mpz_inits(before, after, NULL);
    for (int round = 0; round < 2000; round++) {
        const sw_window window = round % 5 == 4
                                     ? sw_integer_window()
                                     : sw_float_window(sw_format_of(float_types[round % 5]));
        ck_assert_int_le(window.limbs, SW_EXACT_MOST_LIMBS);
        const int64_t limbs[] = {fullest, -POW2(62), -1, 0, SW_DIGIT_MASK, random_size(62)};
        const int64_t usual = RANDOM_ITEM(limbs);
        sw_exact sum = {0};
        for (int i = 0; i < window.limbs - 1; i++) {
            sum.limbs[i] = one_in(8) ? RANDOM_ITEM(limbs) : usual;
        }
        get_units(before, &sum, window);
        sw_exact_carry(&sum, window);
        get_units(after, &sum, window);
        int64_t all_digits = 0;
        for (int i = 0; i < window.limbs - 1; i++) {
            all_digits |= sum.limbs[i];
        }
        ck_assert_msg(mpz_cmp(before, after) == 0 && (all_digits & ~SW_DIGIT_MASK) == 0, "round %d",
                      round);
    }
    mpz_clears(before, after, NULL);
}
END_TEST

/* ---- Floats --------------------------------------------------------------------------------- */

static uint64_t image_of(sw_type type, uint64_t bits) {
    return (bits & top_bit(type) ? top_bit(SW_F64) : 0) |
           (bits & ~top_bit(type)) << (52 - format_of(type).fraction_bits);
}

static uint64_t random_finite(sw_type type) {
    const uint64_t bits = random_element(type);
    const uint64_t magnitude = sw_min(bits & ~top_bit(type), infinity_bits(type) - 1);
    return (bits & top_bit(type)) | magnitude;
}

static void check_rounding(const sw_exact *sum, sw_window window, mpfr_t exact, int round) {
    for (int i = 0; i < LENGTH(float_types); i++) {
        sw_exact consumed = *sum;
        const uint64_t actual = sw_exact_round(&consumed, window, sw_format_of(float_types[i]));
        const uint64_t expected = rounded_sum(float_types[i], (mpfr_ptr[]){exact}, 1);
        ck_assert_msg(actual == expected, "round %d, to %s: %#jx, expected %#jx", round,
                      sw_type_name(float_types[i]), (uintmax_t)actual, (uintmax_t)expected);
    }
}

START_TEST(sums_of_up_to_2_to_the_63_floats_equal_mpfr) {
    const sw_type type = float_types[_i];
    const sw_window window = sw_float_window(sw_format_of(type));
    mpfr_t exact;
    mpfr_t term;
    mpfr_inits2(SUM_BITS, exact, term, NULL);
    for (int round = 0; round < 1500; round++) {
        sw_exact sum = {0};
        mpfr_set_zero(exact, 1);
        const uint64_t large = random_finite(type);
        const uint64_t terms[] = {large, random_finite(type), large ^ top_bit(type)};
        const uint64_t times = random_times();
        /* One term repeated; with another; and cancelled again, wholly or all but once. */
        for (int i = 0; i <= round % 3; i++) {
            const uint64_t repeats = i == 0 ? times : i == 1 ? 1 : times - (uint64_t)one_in(2);
            sw_exact single = {0};
            add_digits(&single, window, sw_digits_of_image(image_of(type, terms[i])));
            merge_repeatedly(&sum, window, single, repeats);
            get_exact(term, type, terms[i]);
            ck_assert_int_eq(mpfr_mul_ui(term, term, repeats, MPFR_RNDN), 0);
            ck_assert_int_eq(mpfr_add(exact, exact, term, MPFR_RNDN), 0);
        }
        check_rounding(&sum, window, exact, round);
    }
    mpfr_clears(exact, term, NULL);
}
END_TEST

/* A tie for each result type with its leading bit at each place of the window, and the same one
 * unit, or one other bit, to either side. */
START_TEST(ties_and_their_neighbours_round_at_every_exponent) {
    const sw_window window = sw_float_window(sw_format_of(float_types[_i]));
    const int highest = (window.limbs - 3) * SW_DIGIT_BITS;
    mpz_t units;
    mpfr_t exact;
    mpz_init(units);
    mpfr_init2(exact, SUM_BITS);
    for (int round = 0; round < 16 * highest; round++) {
        const int shift = round / 16;
        const int64_t kept = POW2(format_of(float_types[round % 4]).fraction_bits + 1);
        const int64_t significands[] = {0, 1, kept - 1, kept - 2, random_between(1, kept)};
        const int64_t tie = (2 * RANDOM_ITEM(significands) + 1) * (one_in(2) ? 1 : -1);
        sw_exact sum = {0};
        add_digits(&sum, window, sw_digits_of(tie, shift));
        add_digits(
            &sum, window,
            sw_digits_of(random_between(-1, 1), one_in(4) ? 0 : (int)random_between(0, shift)));
        get_units(units, &sum, window);
        mpfr_set_z_2exp(exact, units, window.unit, MPFR_RNDN);
        sw_exact_carry(&sum, window);
        check_rounding(&sum, window, exact, round);
    }
    mpz_clear(units);
    mpfr_clear(exact);
}
END_TEST

START_TEST(flags_settle_zeros_infinities_and_nan) {
    const sw_type type = float_types[_i];
    const struct {
        uint64_t flags;
        int64_t units;
        uint64_t bits;
    } rows[] = {
        {0, 0, 0},
        {SW_SAW_POSITIVE, 0, 0},
        {SW_SAW_POSITIVE | SW_SAW_NEGATIVE, 0, 0},
        {SW_SAW_NEGATIVE, 0, top_bit(type)},
        {SW_SAW_NEGATIVE | SW_SAW_POSITIVE_INFINITY, -5, infinity_bits(type)},
        {SW_SAW_POSITIVE | SW_SAW_NEGATIVE_INFINITY, 5, top_bit(type) | infinity_bits(type)},
        {SW_SAW_POSITIVE_INFINITY | SW_SAW_NEGATIVE_INFINITY, 0, quiet_nan_bits(type)},
        {SW_SAW_NAN | SW_SAW_NEGATIVE_INFINITY, 0, quiet_nan_bits(type)},
        {SW_SAW_NAN | SW_SAW_NEGATIVE, -5, quiet_nan_bits(type)},
    };
    const sw_window window = sw_float_window(sw_format_of(SW_F32));
    for (int i = 0; i < LENGTH(rows); i++) {
        sw_exact sum = {{rows[i].units}, rows[i].flags};
        sw_exact_carry(&sum, window);
        ck_assert_uint_eq(sw_exact_round(&sum, window, sw_format_of(type)), rows[i].bits);
    }
}
END_TEST

/* ---- Integers ------------------------------------------------------------------------------- */

START_TEST(sums_of_up_to_2_to_the_63_integers_clamp_as_gmp_says) {
    const sw_type type = _i == 0 ? SW_I64 : SW_U64;
    const sw_window window = sw_integer_window();
    mpz_t exact;
    mpz_t term;
    mpz_inits(exact, term, NULL);
    for (int round = 0; round < 10000; round++) {
        sw_exact sum = {0};
        mpz_set_ui(exact, 0);
        for (int i = 0; i <= round % 2; i++) {
            const uint64_t bits = random_element(type);
            const uint64_t times = i == 0 ? random_times() : 1;
            const int64_t high = type == SW_I64 ? (int64_t)bits >> 32 : (int64_t)(bits >> 32);
            sw_exact single = {0};
            add_digits(&single, window, sw_digits_of((int64_t)(bits & UINT32_MAX), 0));
            add_digits(&single, window, sw_digits_of(high, 32));
            merge_repeatedly(&sum, window, single, times);
            get_integer(term, type, bits);
            mpz_addmul_ui(exact, term, times);
        }
        bool overflows = false;
        const uint64_t actual = sw_exact_clamp(&sum, type == SW_I64, &overflows);
        get_integer(term, type, actual);
        ck_assert_msg(actual == nearest_integer(type, exact) &&
                          overflows == (mpz_cmp(term, exact) != 0),
                      "round %d", round);
    }
    mpz_clears(exact, term, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    const int types = LENGTH(float_types);
    tcase_add_test(tests, digits_are_narrow_and_add_up_to_the_value);
    tcase_add_test(tests, carrying_keeps_the_value_of_the_fullest_limbs);
    tcase_add_loop_test(tests, sums_of_up_to_2_to_the_63_floats_equal_mpfr, 0, types);
    tcase_add_loop_test(tests, ties_and_their_neighbours_round_at_every_exponent, 0, types);
    tcase_add_loop_test(tests, flags_settle_zeros_infinities_and_nan, 0, types);
    tcase_add_loop_test(tests, sums_of_up_to_2_to_the_63_integers_clamp_as_gmp_says, 0, 2);
}
