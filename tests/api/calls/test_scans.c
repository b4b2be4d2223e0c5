/* Scans. Every backend, the reference too, gets them as the library has laid them out, so here they
 * are compared with reductions of the caller's own arrays. */
#include "tests/api/calls/blocks.h"
#include "tests/backends/oracle/seeded.h"

#include <string.h>

#define OPTIONS(...) (&(sw_scan_options){.size = sizeof(sw_scan_options), __VA_ARGS__})

START_TEST(the_arguments_are_checked) {
    const sw_array input = in_block(0, SW_F32, SHAPE(2, 3));
    const sw_array result = in_block(1, SW_F64, SHAPE(2, 3));
    const sw_array flat = in_block(1, SW_F32, SHAPE(6));
    const sw_array shorts = in_block(2, SW_I16, SHAPE(2));
    const sw_array lone[] = {scalar(0, SW_F32), scalar(1, SW_F32)};
    ASSERT_OK(sw_scan(test_stream, SW_SUM, &result, &input, NULL));
    ASSERT_INVALID(sw_scan(test_stream, SW_MAX, &result, &input, NULL), "result", "f64", "f32");
    ASSERT_INVALID(sw_scan(test_stream, SW_MEAN, &result, &input, NULL), "mean", "sum, min or max");
    ASSERT_INVALID(sw_scan(test_stream, 99, &result, &input, NULL), "op is 99");
    ASSERT_INVALID(sw_scan(test_stream, SW_SUM, &flat, &input, NULL), "result", "(6", "(2, 3)");
    ASSERT_INVALID(sw_scan(test_stream, SW_SUM, &input, &input, NULL), "overlap");
    ASSERT_INVALID(sw_scan(test_stream, SW_SUM, &lone[1], &lone[0], NULL), "no axes");
    ASSERT_INVALID(sw_scan(test_stream, SW_SUM, &result, &input, OPTIONS(.axis = -3)),
                   "options.axis is -3", "-2 to 1");
    ASSERT_INVALID(sw_scan(test_stream, SW_SUM, &result, &input, OPTIONS(.flags = SW_UNIQUE)),
                   "SW_UNIQUE", "SW_EXCLUSIVE");
    ASSERT_INVALID(sw_scan(test_stream, SW_SUM, &result, &input, OPTIONS(.offsets = &shorts)),
                   "options.offsets", "i16");
    ASSERT_INVALID(sw_scan(test_stream, SW_SUM, &result, &input, OPTIONS(.offsets_base = 1)),
                   "options.offsets_base");
}
END_TEST

/* The input is any permutation of the axes, each of which may run backward. */
static sw_array draw_input(sw_type type, double *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const double value =
            (double)random_between(-1000, 1000) * (double)POW2(random_between(0, 52));
        const int64_t integer = (int64_t)value / 8;
        memcpy(&values[i], type == SW_F64 ? (const void *)&value : &integer, sizeof value);
    }
    sw_array array =
        wrapped(test_device, values, type,
                SHAPE(random_between(1, 4), random_between(1, 4), random_between(1, 4)));
    const int32_t turn = (int32_t)random_between(0, 2);
    ASSERT_OK(sw_view_transpose(&array, (int32_t[]){turn, (turn + 2) % 3, (turn + 1) % 3}, &array));
    ASSERT_OK(sw_view_slice(&array, turn, INT64_MAX, INT64_MIN, -1, &array));
    return array;
}

START_TEST(each_result_is_the_reduction_of_its_prefix) {
    const sw_reduce_op op = (sw_reduce_op[]){SW_SUM, SW_MIN, SW_MAX}[_i % 3];
    const sw_type type = _i < 3 ? SW_F64 : SW_I64;
    for (int round = 0; round < 100; round++) {
        double values[64];
        double scanned[64] = {0};
        double reduced[64] = {0};
        const sw_array input = draw_input(type, values, LENGTH(values));
        const int32_t axis = (int32_t)random_between(0, 2);
        const sw_array result = wrapped(test_device, scanned, type, 3, input.shape);
        const sw_array expected = wrapped(test_device, reduced, type, 3, input.shape);
        ASSERT_OK(
            sw_scan(test_stream, op, &result, &input, OPTIONS(.axis = axis - 3 * (round % 2))));
        for (int64_t i = 0; i < input.shape[axis]; i++) {
            sw_array prefix;
            sw_array place;
            ASSERT_OK(sw_view_slice(&input, axis, 0, i + 1, 1, &prefix));
            ASSERT_OK(sw_view_slice(&expected, axis, i, i + 1, 1, &place));
            const sw_reduce_options options = {.size = sizeof options, .axes = 1U << axis};
            ASSERT_OK(sw_reduce(test_stream, op, &place, &prefix, &options));
        }
        ASSERT_OK(sw_sync(test_stream, NULL));
        ck_assert_mem_eq(scanned, reduced, sizeof scanned);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, "cpu_ref");
    tcase_add_test(tests, the_arguments_are_checked);
    tcase_add_loop_test(tests, each_result_is_the_reduction_of_its_prefix, 0, 6);
}
