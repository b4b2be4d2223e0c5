/* The arguments of sparse products and multiply-adds, and the layouts that backends get of them. */
#include "tests/api/calls/blocks.h"

#define OPTIONS(...) (&(sw_sparse_options){.size = sizeof(sw_sparse_options), __VA_ARGS__})

START_TEST(a_sparse_products_arguments_are_checked) {
    float numbers[12] = {0};
    int32_t zeros[4] = {0};
    const sw_array table = wrapped(test_device, numbers, SW_F32, SHAPE(4, 3));
    const sw_array weights = wrapped(test_device, numbers, SW_F32, SHAPE(4));
    const sw_array indices = wrapped(test_device, zeros, SW_I32, SHAPE(4));
    const sw_array offsets = wrapped(test_device, zeros, SW_I32, SHAPE(3));
    const sw_array shorts = wrapped(test_device, zeros, SW_I16, SHAPE(4));
    const sw_array square = wrapped(test_device, zeros, SW_I32, SHAPE(2, 2));
    const sw_array result = in_block(0, SW_F64, SHAPE(2, 3));
    const sw_array whole = in_block(0, SW_I64, SHAPE(2, 3));
    const sw_array lone = scalar(1, SW_F32);
    const sw_array within = wrapped(test_device, numbers, SW_F32, SHAPE(2, 3));
#define PRODUCT(...) sw_sparse_product(test_stream, __VA_ARGS__)
    ASSERT_OK(PRODUCT(&result, &offsets, &indices, &weights, &table, NULL));
    ASSERT_INVALID(PRODUCT(&result, NULL, &indices, NULL, &table, NULL), "offsets", "NULL");
    ASSERT_INVALID(PRODUCT(&result, &shorts, &indices, NULL, &table, NULL), "offsets", "i16");
    ASSERT_INVALID(PRODUCT(&result, &indices, &indices, NULL, &table, NULL), "result", "(3, 3)");
    ASSERT_INVALID(PRODUCT(&result, &offsets, &shorts, NULL, &table, NULL), "indices", "i16");
    ASSERT_INVALID(PRODUCT(&result, &offsets, &square, NULL, &table, NULL), "indices", "ndim");
    ASSERT_INVALID(PRODUCT(&result, &offsets, &offsets, &weights, &table, NULL), "weights", "(3");
    ASSERT_INVALID(PRODUCT(&result, &offsets, &indices, &indices, &table, NULL), "weights", "i32");
    ASSERT_INVALID(PRODUCT(&result, &offsets, &indices, NULL, &square, NULL), "table", "float");
    ASSERT_INVALID(PRODUCT(&result, &offsets, &indices, NULL, &lone, NULL), "table", "ndim is 0");
    ASSERT_INVALID(PRODUCT(&whole, &offsets, &indices, NULL, &table, NULL), "result", "i64");
    ASSERT_INVALID(PRODUCT(&within, &offsets, &indices, NULL, &table, NULL), "overlap");
    ASSERT_INVALID(PRODUCT(&result, &offsets, &indices, NULL, &table, OPTIONS(.base = 2)),
                   "options.base is 2");
    ASSERT_INVALID(PRODUCT(&result, &offsets, &indices, NULL, &table, OPTIONS(.flags = SW_UNIQUE)),
                   "SW_UNIQUE", "SW_ACCUMULATE");
}
END_TEST

START_TEST(a_multiply_adds_arguments_are_checked) {
    const sw_array x = in_block(0, SW_F32, SHAPE(3, 3));
    const sw_array y = in_block(1, SW_F32, SHAPE(3, 3));
    const sw_array wide = in_block(2, SW_F64, SHAPE(3, 3));
    const sw_array flat = in_block(2, SW_F32, SHAPE(9));
    const sw_array halves = in_block(2, SW_F16, SHAPE(9));
    sw_array turned;
    ASSERT_OK(sw_view_transpose(&y, (int32_t[]){1, 0}, &turned));
    ASSERT_OK(sw_fma(test_stream, &y, &y, &x, &y));
    ASSERT_INVALID(sw_fma(test_stream, &y, &x, &x, &turned), "overlap");
    ASSERT_INVALID(sw_fma(test_stream, &y, &wide, &x, &y), "a has type f64");
    ASSERT_INVALID(sw_fma(test_stream, &y, &x, &flat, &y), "x", "(9", "(3, 3)");
    ASSERT_INVALID(sw_fma(test_stream, &y, &x, &x, NULL), "y", "NULL");
    ASSERT_INVALID(sw_fma(test_stream, &halves, &halves, &halves, &halves), "f16", "f32 or f64");
}
END_TEST

/* The reference gets the same layouts as any backend, so only a known answer can check them. */
START_TEST(each_operand_keeps_its_own_strides) {
    double numbers[6] = {1, 2, 3, 4, 5, 6};
    double found[6] = {0};
    int64_t cuts[3] = {0, 1, 3};
    int64_t slots[3] = {1, 0, 1};
    const sw_array columns = {numbers, test_device, SW_F64, 2, {2, 3}, {1, 2}};
    const sw_array backward = {numbers + 5, test_device, SW_F64, 2, {2, 3}, {-3, -1}};
    const sw_array one_row = {numbers, test_device, SW_F64, 2, {2, 3}, {0, 1}};
    const sw_array result = {found, test_device, SW_F64, 2, {2, 3}, {1, 2}};
    const sw_array in_memory = wrapped(test_device, found, SW_F64, SHAPE(6));
    ASSERT_OK(sw_fma(test_stream, &result, &columns, &backward, &one_row));
    ck_assert(holds(test_stream, &in_memory, (double[]){7, 7, 17, 10, 23, 9}));

    const sw_array offsets = wrapped(test_device, cuts, SW_I64, SHAPE(3));
    const sw_array indices = wrapped(test_device, slots, SW_I64, SHAPE(3));
    const sw_array weights = {numbers + 5, test_device, SW_F64, 1, {3}, {-2}};
    ASSERT_OK(PRODUCT(&result, &offsets, &indices, &weights, &backward, NULL));
    ck_assert(holds(test_stream, &in_memory, (double[]){18, 30, 12, 24, 6, 18}));
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, "cpu_ref");
    tcase_add_test(tests, a_sparse_products_arguments_are_checked);
    tcase_add_test(tests, a_multiply_adds_arguments_are_checked);
    tcase_add_test(tests, each_operand_keeps_its_own_strides);
}
