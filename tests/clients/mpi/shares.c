/* sw_mpi_reduce, sw_mpi_dot and sw_mpi_sum_arrays give the bits of a single process. */
#include "tests/clients/mpi/ranks.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define OPTIONS(...) (&(sw_reduce_options){.size = sizeof(sw_reduce_options), __VA_ARGS__})

static sw_array zeros(sw_type type, int64_t length) {
    sw_array array;
    MUST(sw_array_alloc_zeroed(stream, type, 1, &length, &array));
    return array;
}

static sw_array slice(sw_array array, int64_t first, int64_t end) {
    MUST(sw_view_slice(&array, 0, first, end, 1, &array));
    return array;
}

/* Frees the array too. */
static bool consume_equal(sw_array array, const void *expected) {
    const size_t bytes = (size_t)array.shape[0] * sw_type_bytes(array.type);
    char *found = malloc(bytes + 1);
    EXPECT(found != NULL);
    MUST(sw_download(stream, found, &array));
    const bool is_equal = found && memcmp(found, expected, bytes) == 0;
    free(found);
    MUST(sw_free(stream, array.data));
    return is_equal;
}

static void expect_equal_and_free(const sw_array pair[2]) {
    static uint64_t expected[COUNT];
    MUST(sw_download(stream, expected, &pair[0]));
    MUST(sw_free(stream, pair[0].data));
    EXPECT(consume_equal(pair[1], expected));
}

/* The shares grow with the rank, and that of rank 1 is empty. */
static int64_t first_row_of(int64_t some_rank) {
    const int64_t before = some_rank == 1 && size > 1 ? 2 : some_rank;
    return ROWS * before * before / size / size;
}

static sw_array share_of(sw_array whole) {
    return slice(whole, first_row_of(rank), first_row_of(rank + 1));
}

/* ---- Reductions and dots -------------------------------------------------------------------- */

static void check_reduction(sw_reduce_op op, sw_array input, sw_reduce_options options,
                            int64_t results) {
    sw_type type = 0;
    MUST(sw_reduce_type(op, input.type, &type));
    const bool deviates = op == SW_VAR || op == SW_STD;
    const bool has_value = deviates || op == SW_ARGMIN || op == SW_ARGMAX || op == SW_MINMAX;
    const sw_array result[] = {zeros(type, results), zeros(type, results)};
    const sw_array value[] = {zeros(SW_F64, results), zeros(SW_F64, results)};
    const sw_array share = share_of(input);
    options.ddof = deviates;
    options.value = has_value ? &value[0] : NULL;
    MUST(sw_reduce(stream, op, &result[0], &input, &options));
    options.value = has_value ? &value[1] : NULL;
    MUST(sw_mpi_reduce(MPI_COMM_WORLD, stream, op, &result[1], &share, &options));
    expect_equal_and_free(result);
    expect_equal_and_free(value);
}

static void check_dot(sw_array a, sw_reduce_options options, int64_t results) {
    sw_array b;
    MUST(sw_view_slice(&a, 0, INT64_MAX, INT64_MIN, -1, &b));
    const sw_array result[] = {zeros(SW_F64, results), zeros(SW_F64, results)};
    const sw_array shares[] = {share_of(a), share_of(b)};
    MUST(sw_dot(stream, &result[0], &a, &b, &options));
    MUST(sw_mpi_dot(MPI_COMM_WORLD, stream, &result[1], &shares[0], &shares[1], &options));
    expect_equal_and_free(result);
}

static void every_reduction_is_the_single_process(const sw_array *input) {
    const sw_array offsets = zeros(SW_I64, 5);
    MUST(sw_upload(stream, &offsets, (int64_t[]){2, 5, 5, 200, 299}));
    sw_array column = *input;
    column.ndim = 1;
    const struct {
        sw_array input;
        sw_reduce_options options;
        int64_t results;
    } cases[] = {{*input, *OPTIONS(.axes = 0), 1},
                 {*input, *OPTIONS(.axes = 1), COLUMNS},
                 {*input, *OPTIONS(.axes = 2), ROWS},
                 {column, *OPTIONS(.offsets = &offsets), 4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        check_dot(cases[i].input, cases[i].options, cases[i].results);
        /* Ranks that share a core are slow to meet, so many of them try only some reductions. */
        const unsigned step = size > 3 ? 4 : 1;
        for (sw_reduce_op op = SW_SUM + i % step; op <= SW_COUNT; op += step) {
            check_reduction(op, cases[i].input, cases[i].options, cases[i].results);
        }
    }
    MUST(sw_free(stream, offsets.data));
}

static void nans_are_skipped_on_request(void) {
    const sw_array share = zeros(SW_F32, 2);
    MUST(sw_upload(stream, &share, (float[]){NAN, 1}));
    const sw_array sum = zeros(SW_F32, 1);
    const sw_array count = zeros(SW_I64, 1);
    MUST(
        sw_mpi_reduce(MPI_COMM_WORLD, stream, SW_SUM, &sum, &share, OPTIONS(.flags = SW_SKIP_NAN)));
    MUST(sw_mpi_reduce(MPI_COMM_WORLD, stream, SW_COUNT, &count, &share, NULL));
    EXPECT(consume_equal(sum, &(float){(float)size}) && consume_equal(count, &(int64_t){size}));
    MUST(sw_free(stream, share.data));
}

static sw_status reduce(sw_reduce_op op, sw_array result, sw_array share,
                        const sw_reduce_options *options) {
    return sw_mpi_reduce(MPI_COMM_WORLD, stream, op, &result, &share, options);
}

static void a_refusal_reaches_all_and_changes_nothing(const sw_array *input) {
    const bool is_last = rank == size - 1;
    const sw_array result = zeros(SW_F64, 1);
    const sw_array none = slice(*input, 0, 0);
    sw_array odd = result;
    odd.type = is_last ? SW_I64 : SW_F64;
    REFUSED(reduce(SW_SUM, odd, *input, NULL), SW_ERROR_ARGUMENT, "result has type i64");
    REFUSED(reduce(SW_MAX, odd, is_last && size > 1 ? none : *input, NULL), SW_ERROR_ARGUMENT,
            "result has type i64");
    REFUSED(reduce(SW_MAX, result, none, NULL), SW_ERROR_ARGUMENT, "needs at least 1 element");
    REFUSED(reduce(SW_SUM, result, *input, OPTIONS(.offsets_base = is_last)), SW_ERROR_ARGUMENT,
            "options.offsets_base");
    REFUSED(reduce(SW_SUM, result, *input, OPTIONS(.keys = input)), SW_ERROR_ARGUMENT,
            "options.keys");
    REFUSED(reduce(SW_SUM, result, *input, OPTIONS(.resources.query = &(sw_scratch){0})),
            SW_ERROR_ARGUMENT, "options.resources");
    REFUSED(reduce(SW_SUM, result, *input, &(sw_reduce_options){0}), SW_ERROR_ARGUMENT,
            "options.size");
    REFUSED(sw_mpi_dot(MPI_COMM_WORLD, stream, &result, input, is_last ? NULL : input, NULL),
            SW_ERROR_ARGUMENT, "b is NULL");
    REFUSED(sw_mpi_dot(MPI_COMM_WORLD, stream, &result, input, is_last ? &none : input, NULL),
            SW_ERROR_ARGUMENT, "b has shape (0, 5)");
    odd = *input;
    odd.ndim = is_last ? 0 : 2;
    REFUSED(reduce(SW_MAX, result, odd, NULL), SW_ERROR_ARGUMENT, "share has no axes");
    if (size > 1) {
        odd = *input;
        odd.shape[1] -= is_last;
        REFUSED(reduce(SW_SUM, result, odd, NULL), SW_ERROR_ARGUMENT, "the ranks disagree");
        REFUSED(reduce(is_last ? SW_MAX : SW_SUM, result, *input, NULL), SW_ERROR_ARGUMENT,
                "has an extreme");
        const sw_reduce_options unlike = {.size = sizeof unlike, .ddof = is_last};
        REFUSED(reduce(SW_VAR, result, *input, &unlike), SW_ERROR_ARGUMENT, "ddof 1");
        odd = (sw_array){input->data, input->device, SW_U8, 1, {INT64_MAX}, {0}};
        REFUSED(reduce(SW_MAX, result, odd, NULL), SW_ERROR_SIZE_OVERFLOW, "2^63 rows");
    }
    EXPECT(consume_equal(result, &(double){0}));
}

static void only_the_total_overflows(void) {
    const sw_array share = zeros(SW_I64, 2);
    const sw_array sum = zeros(SW_I64, 1);
    const int64_t term = rank == 0 ? INT64_MAX : rank == 1 ? -INT64_MAX : 1;
    MUST(sw_fill(stream, &share, &term));
    REFUSED(reduce(SW_SUM, sum, slice(share, 0, rank == 0 ? 2 : 0), NULL), SW_ERROR_FAULT,
            "overflow");
    MUST(reduce(SW_SUM, sum, slice(share, 0, size > 1 ? 2 : 0), NULL));
    EXPECT(consume_equal(sum, &(int64_t){size > 1 ? 2 * (size - 2) : 0}));
    MUST(sw_free(stream, share.data));
}

void test_shares(void) {
    const sw_array input = new_input(SW_F64);
    every_reduction_is_the_single_process(&input);
    nans_are_skipped_on_request();
    a_refusal_reaches_all_and_changes_nothing(&input);
    only_the_total_overflows();
    MUST(sw_free(stream, input.data));
}

/* ---- Sums of arrays ------------------------------------------------------------------------- */

/* Each rank has a column of a matrix, whose rows a single process sums. */
static void check_sum_of_arrays(const sw_array *input, int64_t length, sw_type type) {
    const sw_array matrix = {input->data, input->device, input->type, 2, {length, size}, {size, 1}};
    sw_array column;
    MUST(sw_view_slice(&matrix, 1, rank, rank + 1, 1, &column));
    column.ndim = 1;
    const sw_array result[] = {zeros(type, length), zeros(type, length)};
    MUST(sw_reduce(stream, SW_SUM, &result[0], &matrix, OPTIONS(.axes = 2)));
    MUST(sw_mpi_sum_arrays(MPI_COMM_WORLD, stream, &result[1], &column));
    expect_equal_and_free(result);
}

/* This takes two rounds. With three ranks or more, an inexact sum would lose the small terms. */
static void a_long_array_is_summed_in_place(void) {
    static float host[(1 << 20) + 13];
    const int64_t length = sizeof host / sizeof *host;
    const sw_array array = zeros(SW_F32, length);
    const float large = size < 3 ? 0 : rank == 0 ? 1e30F : rank == size - 1 ? -1e30F : 0;
    for (int64_t i = 0; i < length; i++) {
        host[i] = large != 0 ? large : (float)i;
    }
    MUST(sw_upload(stream, &array, host));
    MUST(sw_mpi_sum_arrays(MPI_COMM_WORLD, stream, &array, &array));
    for (int64_t i = 0; i < length; i++) {
        host[i] = (float)(i * (size < 3 ? size : size - 2));
    }
    EXPECT(consume_equal(array, host));
}

static void a_failed_sum_of_arrays_writes_nothing(void) {
    const int64_t terms[] = {1, 2, 3, INT64_MAX};
    const sw_array array = zeros(SW_I64, 4);
    const sw_array shorter = slice(array, 0, 3);
    sw_array floats = array;
    floats.type = SW_F64;
    MUST(sw_upload(stream, &array, terms));
    REFUSED(sw_mpi_sum_arrays(MPI_COMM_WORLD, stream, rank == size - 1 ? NULL : &array, &array),
            SW_ERROR_ARGUMENT, "result is NULL");
    REFUSED(sw_mpi_sum_arrays(MPI_COMM_WORLD, stream, &shorter, &array), SW_ERROR_ARGUMENT,
            "shape (3) need one shape");
    REFUSED(sw_mpi_sum_arrays(MPI_COMM_WORLD, stream, &floats, &array), SW_ERROR_ARGUMENT,
            "result has type f64");
    if (size > 1) {
        const sw_array *own = rank == 1 ? &shorter : &array;
        REFUSED(sw_mpi_sum_arrays(MPI_COMM_WORLD, stream, own, own), SW_ERROR_ARGUMENT,
                "rank 1 has an array of i64 with shape (3)");
        REFUSED(sw_mpi_sum_arrays(MPI_COMM_WORLD, stream, &array, &array), SW_ERROR_FAULT,
                "the sum at position 3 does not fit in i64");
    }
    EXPECT(consume_equal(array, terms));
}

void test_sums_of_arrays(void) {
    sw_array input = new_input(SW_F64);
    check_sum_of_arrays(&input, 0, SW_F64);
    check_sum_of_arrays(&input, 1, SW_F64);
    check_sum_of_arrays(&input, COUNT / size - 1, SW_F32);
    input.type = SW_I8;
    check_sum_of_arrays(&input, COUNT / size, SW_I64);
    MUST(sw_free(stream, input.data));
    a_long_array_is_summed_in_place();
    a_failed_sum_of_arrays_writes_nothing();
}
