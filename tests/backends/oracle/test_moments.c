/* Products, variances and counts equal what MPFR works out, along the rows of a matrix. */
#include "tests/backends/oracle/answers.h"
#include "tests/backends/oracle/seeded.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS = 8,
    NUMERATOR_BITS = 2 * TOTAL_BITS,
    /* A quotient that is rounded to so many bits is a tie of a result, or its square, only if it
     * was one. */
    QUOTIENT_BITS = 2 * NUMERATOR_BITS
};

/* The kinds are any bits with special values, any finite value, a few binades, small whole numbers,
 * and neighbours, whose mean is far above their spread. */
static numbers random_rows(sw_type type, int64_t length) {
    const numbers list = new_numbers(type, ROWS * length);
    for (int64_t row = 0; row < ROWS; row++) {
        const int64_t kind = random_between(0, 4);
        const uint64_t centre = random_bits() & all_bits(type);
        for (int64_t i = row * length; i < (row + 1) * length; i++) {
            const uint64_t finite = random_bits() & all_bits(type);
            const uint64_t choices[] = {
                random_element(type),
                is_float(type) && (finite & infinity_bits(type)) == infinity_bits(type) ? 0
                                                                                        : finite,
                nearest_element(type, ldexp((double)(int64_t)random_bits(), -58)),
                nearest_element(type, (double)random_between(-3, 3)),
                (centre + (uint64_t)random_between(0, 5)) & all_bits(type)};
            list.bits[i] = choices[kind];
        }
    }
    return list;
}

static sw_array as_matrix(const sw_array *vector) {
    return wrapped(test_device, vector->data, vector->type, SHAPE(ROWS, vector->shape[0] / ROWS));
}

static uint64_t rounded(sw_type type, const mpfr_t value) {
    return mpfr_nan_p(value) ? quiet_nan_bits(type) : rounded_quotient(type, value, 1);
}

static void check_and_free(const sw_array *results, const uint64_t *expected, const char *what,
                           int round) {
    for (int64_t row = 0; row < ROWS; row++) {
        const sw_array one = wrapped(
            test_device, (char *)results->data + row * (int64_t)sw_type_bytes(results->type),
            results->type, SHAPE(1));
        ck_assert_msg(holds(test_stream, &one, &expected[row]),
                      "round %d, row %d: the %s in %s is not 0x%jx", round, (int)row, what,
                      sw_type_name(results->type), (uintmax_t)expected[row]);
    }
    free_array(test_stream, results);
}

static uint64_t expected_dot(sw_type type, const uint64_t *a, const uint64_t *b, int64_t length,
                             sw_type result_type) {
    mpfr_t one;
    mpfr_t other;
    mpfr_t sum;
    mpfr_inits2(TOTAL_BITS, one, other, sum, NULL);
    mpfr_set_zero(sum, -1);
    for (int64_t i = 0; i < length; i++) {
        get_exact(one, type, a[i]);
        get_exact(other, type, b[i]);
        ck_assert_int_eq(mpfr_fma(sum, one, other, sum, MPFR_RNDN), 0);
    }
    const uint64_t bits = rounded(result_type, sum);
    mpfr_clears(one, other, sum, NULL);
    return bits;
}

/* Each entry names its own element of the table, so each segment's product is a row's dot. */
static void multiply_sparsely(const sw_array *results, const sw_array *vectors, int64_t length) {
    const numbers places = new_numbers(SW_I64, ROWS * length);
    int64_t cuts[ROWS + 1] = {0};
    for (int64_t i = 0; i < ROWS * length; i++) {
        places.bits[i] = (uint64_t)i;
        cuts[i / length + 1] = i + 1;
    }
    const sw_array indices = upload_numbers(&places);
    const sw_array offsets = new_vector(test_stream, SW_I64, ROWS + 1, cuts);
    ASSERT_OK(sw_sparse_product(test_stream, results, &offsets, &indices, &vectors[0], &vectors[1],
                                NULL));
    free_array(test_stream, &indices);
    free_array(test_stream, &offsets);
    free(places.bits);
}

START_TEST(multiply_adds_equal_mpfr) {
    const sw_type type = (sw_type)_i;
    for (int round = 0, end = rounds(500); round < end; round++) {
        const numbers lists[3] = {random_rows(type, 1), random_rows(type, 1), random_rows(type, 1)};
        uint64_t expected[ROWS];
        for (int64_t i = 0; i < ROWS; i++) {
            const uint64_t a[2] = {lists[0].bits[i], nearest_element(type, 1)};
            uint64_t x[2] = {lists[1].bits[i], lists[2].bits[i]};
            if (round % 3 == 0) { /* Only the product's error is left. */
                lists[2].bits[i] = x[1] = expected_dot(type, a, x, 1, type) ^ top_bit(type);
            }
            expected[i] = expected_dot(type, a, x, 2, type);
        }
        const sw_array a = upload_numbers(&lists[0]);
        const sw_array x = upload_numbers(&lists[1]);
        const sw_array y = upload_numbers(&lists[2]);
        ASSERT_OK(sw_fma(test_stream, &y, &a, &x, &y));
        check_and_free(&y, expected, "multiply-add", round);
        free_array(test_stream, &a);
        free_array(test_stream, &x);
        for (int i = 0; i < 3; i++) {
            free(lists[i].bits);
        }
    }
}
END_TEST

START_TEST(dots_equal_mpfr) {
    const sw_type type = (sw_type)_i;
    for (int round = 0, end = rounds(150); round < end; round++) {
        const int64_t length = random_size(7);
        const numbers lists[2] = {random_rows(type, length), random_rows(type, length)};
        /* The last products cancel the first, and leave those in the middle. */
        for (int64_t i = 0; round % 3 == 0 && i < ROWS * length; i++) {
            const int64_t mirror = i - i % length + length - 1 - i % length;
            if (i + 2 < mirror) {
                lists[0].bits[mirror] = lists[1].bits[i];
                lists[1].bits[mirror] = lists[0].bits[i] ^ top_bit(type);
            }
        }
        const sw_array vectors[2] = {upload_numbers(&lists[0]), upload_numbers(&lists[1])};
        const sw_array a = as_matrix(&vectors[0]);
        const sw_array b = as_matrix(&vectors[1]);
        const sw_type result_type = one_in(2) ? type : (sw_type)random_between(SW_F16, SW_F64);
        const sw_array results = new_vector(test_stream, result_type, ROWS, NULL);
        const sw_reduce_options options = {.size = sizeof options, .axes = 2};
        ASSERT_OK(sw_dot(test_stream, &results, &a, &b, &options));
        uint64_t expected[ROWS];
        for (int64_t row = 0; row < ROWS; row++) {
            expected[row] = expected_dot(type, lists[0].bits + row * length,
                                         lists[1].bits + row * length, length, result_type);
        }
        check_and_free(&results, expected, "dot", round);
        const sw_array products = new_vector(test_stream, result_type, ROWS, NULL);
        multiply_sparsely(&products, vectors, length);
        check_and_free(&products, expected, "sparse product", round);
        for (int i = 0; i < 2; i++) {
            free_array(test_stream, &vectors[i]);
            free(lists[i].bits);
        }
    }
}
END_TEST

START_TEST(segments_of_operands_without_an_address_are_empty) {
    const sw_array none = wrapped(test_device, NULL, SW_F32, SHAPE(0));
    const sw_array offsets = new_vector(test_stream, SW_I32, 3, (int32_t[]){0, 0, 1});
    const sw_array results = new_vector(test_stream, SW_F32, 2, (float[]){7, 7});
    const sw_reduce_options options = {.size = sizeof options, .offsets = &offsets};
    sw_fault fault;
    ASSERT_OK(sw_dot(test_stream, &results, &none, &none, &options));
    ASSERT_STATUS(sw_sync(test_stream, &fault), SW_ERROR_FAULT);
    ASSERT_FAULT(fault, SW_FAULT_OFFSET, 1, 1);
    ck_assert(holds(test_stream, &results, (float[]){0, 0}));
    free_array(test_stream, &offsets);
    free_array(test_stream, &results);
}
END_TEST

static uint64_t expected_moment(sw_reduce_op op, const numbers *row,
                                const sw_reduce_options *options, sw_type result_type) {
    mpfr_t term;
    mpfr_t sum;
    mpfr_t squares;
    mpfr_t quotient;
    mpfr_inits2(NUMERATOR_BITS, term, sum, squares, NULL);
    mpfr_init2(quotient, QUOTIENT_BITS);
    mpfr_set_zero(sum, 1);
    mpfr_set_zero(squares, 1);
    int64_t count = 0;
    for (int64_t i = 0; i < row->count; i++) {
        get_exact(term, row->type, row->bits[i]);
        if (!mpfr_nan_p(term) || (op != SW_COUNT && !(options->flags & SW_SKIP_NAN))) {
            mpfr_add(sum, sum, term, MPFR_RNDN);
            mpfr_fma(squares, term, term, squares, MPFR_RNDN);
            count++;
        }
    }
    uint64_t bits = op == SW_COUNT ? (uint64_t)count : quiet_nan_bits(result_type);
    if (op != SW_COUNT && count > options->ddof && mpfr_number_p(squares)) {
        ck_assert_int_eq(mpfr_sqr(sum, sum, MPFR_RNDN), 0);
        ck_assert_int_eq(mpfr_mul_si(squares, squares, count, MPFR_RNDN), 0);
        ck_assert_int_eq(mpfr_sub(squares, squares, sum, MPFR_RNDN), 0);
        mpfr_div_si(quotient, squares, count * (count - options->ddof), MPFR_RNDN);
        bits = op == SW_STD ? rounded_root(result_type, quotient) : rounded(result_type, quotient);
    }
    mpfr_clears(term, sum, squares, quotient, NULL);
    return bits;
}

START_TEST(variances_means_and_counts_equal_mpfr) {
    static const sw_reduce_op ops[] = {SW_VAR, SW_STD, SW_VAR, SW_STD, SW_COUNT};
    const sw_type type = (sw_type)_i;
    for (int round = 0, end = rounds(100); round < end; round++) {
        const sw_reduce_op op = ops[round % LENGTH(ops)];
        const int64_t length = one_in(4) ? 2 : random_size(7);
        const numbers list = random_rows(type, length);
        const sw_array vector = upload_numbers(&list);
        const sw_array input = as_matrix(&vector);
        const sw_type result_type = op == SW_COUNT ? SW_I64
                                    : is_float(type) && one_in(2)
                                        ? type
                                        : (sw_type)random_between(SW_F16, SW_F64);
        const sw_array results = new_vector(test_stream, result_type, ROWS, NULL);
        const sw_array means =
            new_vector(test_stream, (sw_type)random_between(SW_F16, SW_F64), ROWS, NULL);
        const sw_reduce_options options = {
            .size = sizeof options,
            .flags = one_in(2) ? SW_SKIP_NAN : 0,
            .axes = 2,
            .value = op != SW_COUNT && one_in(2) ? &means : NULL,
            .ddof = op != SW_COUNT && one_in(2) ? random_between(1, 2) : 0};
        ASSERT_OK(sw_reduce(test_stream, op, &results, &input, &options));
        uint64_t expected[ROWS];
        uint64_t expected_means[ROWS];
        for (int64_t row = 0; row < ROWS; row++) {
            const numbers terms = {type, length, list.bits + row * length};
            expected[row] = expected_moment(op, &terms, &options, result_type);
            expected_means[row] = expected_sum(SW_MEAN, &terms, means.type, options.flags).bits;
        }
        check_and_free(&results, expected, sw_reduce_op_name(op), round);
        if (options.value) {
            check_and_free(&means, expected_means, "mean", round);
        } else {
            free_array(test_stream, &means);
        }
        free_array(test_stream, &vector);
        free(list.bits);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_loop_test(tests, multiply_adds_equal_mpfr, SW_F32, SW_F64 + 1);
    tcase_add_loop_test(tests, dots_equal_mpfr, SW_F16, SW_F64 + 1);
    tcase_add_test(tests, segments_of_operands_without_an_address_are_empty);
    tcase_add_loop_test(tests, variances_means_and_counts_equal_mpfr, SW_I8, SW_F64 + 1);
}
