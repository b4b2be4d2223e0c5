/* The rules of sw_reduce with keys. */
#include "tests/api/calls/blocks.h"

#define OPTIONS(...) (&(sw_reduce_options){.size = sizeof(sw_reduce_options), __VA_ARGS__})

static sw_status reduce(sw_reduce_op op, sw_array result, sw_array input,
                        const sw_reduce_options *options) {
    return sw_reduce(test_stream, op, &result, &input, options);
}

static sw_status sum_by(sw_array keys, sw_array result, sw_array input) {
    return reduce(SW_SUM, result, input, OPTIONS(.keys = &keys));
}

START_TEST(there_is_an_integer_key_for_each_row) {
    const sw_array input = in_block(0, SW_F32, SHAPE(3, 2));
    const sw_array result = in_block(1, SW_F32, SHAPE(4, 2));
    ASSERT_OK(sum_by(in_block(2, SW_U8, SHAPE(3)), result, input));
    ASSERT_INVALID(sum_by(in_block(2, SW_F32, SHAPE(3)), result, input),
                   "options.keys has type f32", "integer");
    ASSERT_INVALID(sum_by(in_block(2, SW_BOOL, SHAPE(3)), result, input),
                   "options.keys has type bool");
    ASSERT_INVALID(sum_by(in_block(2, SW_U8, SHAPE(2)), result, input), "options.keys", "(2", "(3");
    ASSERT_INVALID(sum_by(in_block(2, SW_U8, SHAPE(3, 2)), result, input), "options.keys",
                   "(3, 2)");
    ASSERT_INVALID(sum_by(in_block(2, SW_U8, SHAPE(1)), result, scalar(0, SW_F32)),
                   "input: ndim is 0", "keys");
    ASSERT_INVALID(sum_by(in_block(1, SW_U8, SHAPE(3)), result, input), "result", "options.keys");
}
END_TEST

START_TEST(the_result_starts_with_the_groups) {
    const sw_array keys = in_block(2, SW_I16, SHAPE(3));
    const sw_array input = in_block(0, SW_F32, SHAPE(3, 2));
    const sw_array result = in_block(1, SW_F32, SHAPE(4, 2));
    ASSERT_OK(sum_by(keys, in_block(1, SW_F32, SHAPE(4, 1, 2)), input));
    ASSERT_INVALID(sum_by(keys, in_block(1, SW_F32, SHAPE(4, 3)), input), "result", "(4, 3)",
                   "(4, 2)");
    ASSERT_INVALID(sum_by(keys, in_block(1, SW_F32, SHAPE(2)), input), "result", "(2, 2)");
    ASSERT_INVALID(sum_by(keys, scalar(1, SW_F32), in_block(0, SW_F32, SHAPE(3))),
                   "result: ndim is 0", "groups");
    ASSERT_INVALID(sw_reduce(test_stream, SW_SUM, NULL, &input, OPTIONS(.keys = &keys)), "result");
    const sw_array fewer = in_block(3, SW_F32, SHAPE(3, 2));
    ASSERT_INVALID(reduce(SW_MINMAX, result, input, OPTIONS(.keys = &keys, .value = &fewer)),
                   "options.value", "(4, 2)");
}
END_TEST

START_TEST(options_that_do_not_go_with_keys) {
    const sw_array keys = in_block(2, SW_I32, SHAPE(3));
    const sw_array input = in_block(0, SW_F32, SHAPE(3, 2));
    const sw_array result = in_block(1, SW_F32, SHAPE(2, 2));
    ASSERT_OK(reduce(SW_SUM, result, input, OPTIONS(.keys = &keys, .axes = 1)));
    ASSERT_INVALID(reduce(SW_SUM, result, input, OPTIONS(.keys = &keys, .axes = 2)),
                   "options.axes is 0x2", "options.keys");
    ASSERT_INVALID(reduce(SW_SUM, result, input, OPTIONS(.keys = &keys, .offsets = &keys)),
                   "options.keys and options.offsets");
    ASSERT_INVALID(reduce(SW_SUM, result, input, OPTIONS(.keys = &keys, .keys_base = 2)),
                   "options.keys_base is 2", "0 or 1");
    ASSERT_INVALID(reduce(SW_SUM, result, input, OPTIONS(.keys = &keys, .offsets_base = 1)),
                   "options.offsets_base");
    ASSERT_INVALID(reduce(SW_SUM, result, input, OPTIONS(.offsets = &keys, .keys_base = 1)),
                   "options.keys_base is 1", "without options.keys");
    ASSERT_INVALID(sw_dot(test_stream, &result, &input, &input, OPTIONS(.keys = &keys)),
                   "options.keys", "sw_dot");
}
END_TEST

/* An empty array's pointer and strides do not matter. */
START_TEST(keys_are_checked_unless_the_rows_are_empty) {
    const sw_array keys = wrapped(test_device, (int8_t[]){0, 5, -1}, SW_I8, SHAPE(3));
    const sw_array none = {NULL, test_device, SW_F32, 2, {0, 2}, {INT64_MAX, INT64_MIN}};
    sw_fault fault;
    ASSERT_OK(sum_by(keys, none, in_block(0, SW_F32, SHAPE(3, 2))));
    ASSERT_REFUSED(sw_sync(test_stream, &fault), SW_ERROR_FAULT, "sw_reduce", "index out of range");
    ASSERT_FAULT(fault, SW_FAULT_INDEX, 3, 0);
    ASSERT_OK(sum_by(keys, in_block(1, SW_F32, SHAPE(1, 0)), in_block(0, SW_F32, SHAPE(3, 0))));
    ASSERT_OK(sw_sync(test_stream, NULL));

    const sw_array no_keys = {NULL, test_device, SW_I64, 1, {0}, {INT64_MAX}};
    const sw_array result = wrapped(test_device, (float[]){7, 7}, SW_F32, SHAPE(1, 2));
    ASSERT_OK(sum_by(no_keys, result, none));
    ck_assert(holds(test_stream, &result, (float[]){0, 0}));
    ASSERT_OK(sum_by(no_keys, none, none));
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, "cpu_ref");
    tcase_add_test(tests, there_is_an_integer_key_for_each_row);
    tcase_add_test(tests, the_result_starts_with_the_groups);
    tcase_add_test(tests, options_that_do_not_go_with_keys);
    tcase_add_test(tests, keys_are_checked_unless_the_rows_are_empty);
}
