/* Sums against MPFR and GMP. */
#include "answers.h"
#include "random.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    SHORT_BITS = 6, /* most lists are short, where ties are common */
    LONG_BITS = 16
};

static int64_t random_length(void) {
    return random_size(one_in(8) ? LONG_BITS : SHORT_BITS);
}

static uint64_t random_sign(sw_type type) {
    return one_in(2) ? top_bit(type) : 0;
}

static int64_t top_field(sw_type type) {
    return POW2(format_of(type).exponent_bits) - 2;
}

/* Finite, with an exponent field in [least, most]. */
static uint64_t random_float(sw_type type, int64_t least, int64_t most) {
    const int bits = format_of(type).fraction_bits;
    return random_sign(type) | (uint64_t)random_between(least << bits, ((most + 1) << bits) - 1);
}

static void in_fields(const numbers *terms, int64_t least, int64_t most) {
    for (int64_t i = 0; i < terms->count; i++) {
        terms->bits[i] = random_float(terms->type, least, most);
    }
}

static void any_exponents(const numbers *terms) {
    in_fields(terms, 0, top_field(terms->type));
}

static void near_exponents(const numbers *terms) {
    const int64_t least = random_between(0, top_field(terms->type) - 4);
    in_fields(terms, least, least + random_between(0, 4));
}

static void around_one(const numbers *terms) {
    const int64_t one = top_field(terms->type) / 2;
    in_fields(terms, one - random_between(0, 14), one + random_between(0, 3));
}

static void one_sign(const numbers *terms) {
    around_one(terms);
    const uint64_t sign = random_sign(terms->type);
    for (int64_t i = 0; i < terms->count; i++) {
        terms->bits[i] = (terms->bits[i] & ~top_bit(terms->type)) | sign;
    }
}

static void subnormals(const numbers *terms) {
    in_fields(terms, 0, random_between(0, 1));
}

static void near_overflow(const numbers *terms) {
    in_fields(terms, top_field(terms->type) - 1, top_field(terms->type));
}

/* All but the first `kept` terms add up to zero. */
static void cancel_after(const numbers *terms, int64_t kept) {
    for (int64_t i = kept; i < terms->count; i += 2) {
        const int paired = i + 1 < terms->count;
        terms->bits[i] = paired ? random_float(terms->type, 0, top_field(terms->type)) : 0;
        terms->bits[i + paired] = terms->bits[i] ^ top_bit(terms->type);
    }
}

static void cancellation(const numbers *terms) {
    any_exponents(terms);
    cancel_after(terms, random_between(0, 3));
}

/* A value of some output type, half of its last place, and perhaps a speck that breaks the tie.
 * The output's overflow threshold and its halved least subnormal are ties too. */
static void ties(const numbers *terms) {
    const sw_type output = (sw_type)random_between(SW_F16, SW_F64);
    const uint64_t magnitudes[] = {0, 1, infinity_bits(output) - 2,
                                   nearest_element(output, (double)random_size(15)) -
                                       (uint64_t)one_in(2),
                                   random_bits() % (infinity_bits(output) - 1)};
    const uint64_t magnitude = RANDOM_ITEM(magnitudes);
    mpfr_t exact;
    mpfr_init2(exact, EXACT_BITS);
    get_exact(exact, output, magnitude);
    const double below = mpfr_get_d(exact, MPFR_RNDN);
    get_exact(exact, output, magnitude + 1);
    const double above = mpfr_get_d(exact, MPFR_RNDN);
    mpfr_clear(exact);

    const double half = (above - below) / 2;
    const double speck = one_in(3) ? 0 : ldexp(half, -(int)random_size(9));
    const double parts[] = {one_in(2) ? below : above, half, one_in(2) ? speck : -speck};
    const uint64_t sign = random_sign(terms->type);
    for (int64_t i = 0; i < LENGTH(parts) && i < terms->count; i++) {
        terms->bits[i] = nearest_element(terms->type, parts[i]) ^ sign;
    }
    if (one_in(2)) {
        cancel_after(terms, LENGTH(parts));
    }
}

static void zeros_and_nans(const numbers *terms) {
    const int mixed_signs = one_in(3);
    const int64_t nan_odds = one_in(2) ? random_between(1, 3) : INT32_MAX;
    for (int64_t i = 0; i < terms->count; i++) {
        terms->bits[i] = mixed_signs && one_in(terms->count) ? 0 : top_bit(terms->type);
        if (one_in(nan_odds)) {
            terms->bits[i] = all_bits(terms->type);
        }
    }
}

static void not_finite(const numbers *terms) {
    near_overflow(terms);
    for (int64_t i = 0; i < 2 && i < terms->count; i++) {
        const uint64_t payload = one_in(3) ? (uint64_t)random_between(1, 127) : 0;
        terms->bits[i] = random_sign(terms->type) | infinity_bits(terms->type) | payload;
    }
}

static void check_sum(const numbers *terms, const sw_array *input, sw_type result_type,
                      uint32_t flags, const char *pattern, int round) {
    const answer expected = expected_sum(terms, result_type, flags);
    const sw_array result = new_vector(test_stream, result_type, 1, &(uint64_t){~expected.bits});
    const sw_reduce_options options = {.size = sizeof options, .flags = flags};
    uint64_t actual = 0;
    ASSERT_OK(sw_reduce(test_stream, SW_SUM, &result, input, &options));
    const sw_status status = sw_download(test_stream, &actual, &result);
    ck_assert_msg(
        actual == expected.bits && status == (expected.overflows ? SW_ERROR_FAULT : SW_OK),
        "round %d, %s: %" PRId64 " %s into %s, flags %u: got %#" PRIx64 " (%s), "
        "expected %#" PRIx64 "%s",
        round, pattern, terms->count, sw_type_name(terms->type), sw_type_name(result_type), flags,
        actual, sw_status_text(status), expected.bits, expected.overflows ? " and a fault" : "");
    free_array(test_stream, &result);
}

#define PATTERN(make)                                                                              \
    { #make, make }

typedef struct pattern {
    const char *name;
    void (*make)(const numbers *terms);
} pattern;

START_TEST(float_sums_equal_mpfr) {
    static const pattern patterns[] = {
        PATTERN(any_exponents),  PATTERN(near_exponents), PATTERN(around_one),   PATTERN(one_sign),
        PATTERN(subnormals),     PATTERN(near_overflow),  PATTERN(cancellation), PATTERN(ties),
        PATTERN(zeros_and_nans), PATTERN(not_finite),     PATTERN(ties),         PATTERN(ties)};
    for (int round = 0, end = rounds(480); round < end; round++) {
        const pattern *chosen = &patterns[round / 4 % LENGTH(patterns)];
        const numbers terms = new_numbers((sw_type)(SW_F16 + round % 4), random_length());
        chosen->make(&terms);
        shuffle(terms.bits, terms.count);
        const sw_array input = upload_numbers(&terms);
        for (sw_type result = SW_F16; result <= SW_F64; result++) {
            check_sum(&terms, &input, result, one_in(2) ? SW_SKIP_NAN : 0, chosen->name, round);
        }
        free_array(test_stream, &input);
        free(terms.bits);
    }
}
END_TEST

static void any_integers(const numbers *terms) {
    for (int64_t i = 0; i < terms->count; i++) {
        terms->bits[i] = random_element(terms->type);
    }
}

/* Limits fill a narrow partial sum fastest. */
static void all_equal(const numbers *terms) {
    const uint64_t limits[] = {all_bits(terms->type), top_bit(terms->type),
                               top_bit(terms->type) - 1};
    const uint64_t limit = RANDOM_ITEM(limits);
    for (int64_t i = 0; i < terms->count; i++) {
        terms->bits[i] = limit;
    }
}

/* For 64-bit types the sum is a limit, or one to either side. Signed ones overflow on the way. */
static void at_the_limit(const numbers *terms) {
    const sw_type type = terms->type;
    const int is_signed = sw_type_kind_of(type) == SW_KIND_SIGNED;
    const uint64_t part = (uint64_t)random_between(1, 100);
    terms->bits[0] = (is_signed ? top_bit(type) - 1 : all_bits(type)) - part;
    if (terms->count > 1) {
        terms->bits[1] = part + (uint64_t)random_between(-1, 1);
    }
    for (int64_t i = 2; is_signed && i + 1 < terms->count; i += 2) {
        terms->bits[i] = random_bits() % top_bit(type);
        terms->bits[i + 1] = -terms->bits[i] & all_bits(type);
    }
    if (is_signed && one_in(2)) {
        terms->bits[0]++;
        for (int64_t i = 0; i < terms->count; i++) {
            terms->bits[i] = -terms->bits[i] & all_bits(type);
        }
    }
}

START_TEST(integer_sums_equal_gmp) {
    static const pattern patterns[] = {PATTERN(any_integers), PATTERN(all_equal),
                                       PATTERN(at_the_limit), PATTERN(at_the_limit)};
    for (int round = 0, end = rounds(480); round < end; round++) {
        const pattern *chosen = &patterns[round / 8 % LENGTH(patterns)];
        const numbers terms = new_numbers((sw_type)(SW_I8 + round % 8), random_length());
        const sw_type result = sw_type_kind_of(terms.type) == SW_KIND_SIGNED ? SW_I64 : SW_U64;
        chosen->make(&terms);
        shuffle(terms.bits, terms.count);
        const sw_array input = upload_numbers(&terms);
        check_sum(&terms, &input, result, one_in(2) ? SW_SKIP_NAN : 0, chosen->name, round);
        free_array(test_stream, &input);
        free(terms.bits);
    }
}
END_TEST

/* Sums known in advance, which check the oracle as well as the library. */
START_TEST(known_sums) {
    static const struct {
        sw_type type;
        sw_type result;
        double terms[3];
        uint64_t bits;
    } rows[] = {
        {SW_F32, SW_F32, {1e30, 1, -1e30}, 0x3f800000},
        {SW_F64, SW_F64, {1e308, 1e308, -1e308}, 0x7fe1ccf385ebc8a0},
        {SW_F32, SW_F32, {0x1p24, 1, 0}, 0x4b800000},
        {SW_F32, SW_F32, {0x1p24, 1, 0x1p-100}, 0x4b800001},
        {SW_F32, SW_F32, {-0.0, 0.0, -0.0}, 0},
        {SW_F32, SW_BF16, {-0.0, -0.0, -0.0}, 0x8000},
        {SW_F16, SW_F16, {65504, 16, 0}, 0x7c00},
        {SW_F16, SW_F16, {65504, 16, -0x1p-24}, 0x7bff},
        {SW_F64, SW_F16, {-0x1p-25, 0, 0}, 0x8000},
        {SW_F64, SW_F16, {0x1p-25, 0x1p-1074, 0}, 0x0001},
        {SW_F64, SW_F16, {0x1p-24, 0x1p-25, -0x1p-1074}, 0x0001},
        {SW_F64, SW_F64, {0x1p-1074, 0x1p-1074, 0x1p-1022}, 0x0010000000000002},
        {SW_BF16, SW_F32, {INFINITY, 1, -INFINITY}, 0x7fc00000},
    };
    for (int row = 0; row < LENGTH(rows); row++) {
        uint64_t bits[LENGTH(rows[row].terms)];
        const numbers terms = {rows[row].type, LENGTH(bits), bits};
        for (int i = 0; i < LENGTH(bits); i++) {
            bits[i] = nearest_element(terms.type, rows[row].terms[i]);
        }
        ck_assert_uint_eq(expected_sum(&terms, rows[row].result, 0).bits, rows[row].bits);
        const sw_array input = upload_numbers(&terms);
        check_sum(&terms, &input, rows[row].result, 0, "known", row);
        free_array(test_stream, &input);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_test(tests, known_sums);
    tcase_add_test(tests, float_sums_equal_mpfr);
    tcase_add_test(tests, integer_sums_equal_gmp);
}
