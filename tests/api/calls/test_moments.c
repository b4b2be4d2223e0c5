/* The rules of sw_dot, and of the variances and counts of sw_reduce. */
#include "tests/api/calls/blocks.h"

#include <spanwide/accumulator.h>

#define OPTIONS(...) (&(sw_reduce_options){.size = sizeof(sw_reduce_options), __VA_ARGS__})

static sw_status dot(sw_array result, sw_array a, sw_array b, const sw_reduce_options *options) {
    return sw_dot(test_stream, &result, &a, &b, options);
}

static sw_status reduce(sw_reduce_op op, sw_array result, sw_array input,
                        const sw_reduce_options *options) {
    return sw_reduce(test_stream, op, &result, &input, options);
}

START_TEST(a_dot_takes_floats_of_one_type_and_shape) {
    const sw_array a = in_block(0, SW_F32, SHAPE(2, 3));
    const sw_array result = scalar(2, SW_F64);
    ASSERT_OK(dot(result, a, a, NULL));
    ASSERT_INVALID(dot(result, a, in_block(1, SW_F64, SHAPE(2, 3)), NULL), "b has type f64", "f32");
    ASSERT_INVALID(dot(result, a, in_block(1, SW_F32, SHAPE(3, 2)), NULL), "b", "(3, 2)", "(2, 3)");
    const sw_array integers = in_block(1, SW_I32, SHAPE(3));
    ASSERT_INVALID(dot(result, integers, integers, NULL), "a has type i32", "float");
    ASSERT_INVALID(dot(scalar(2, SW_I64), a, a, NULL), "result", "i64");
    ASSERT_INVALID(dot(result, a, a, OPTIONS(.axes = 4)), "a has only 2 axes");
    ASSERT_INVALID(sw_dot(test_stream, &result, &a, NULL, NULL), "b");
    ASSERT_INVALID(dot(scalar(1, SW_F32), a, in_block(1, SW_F32, SHAPE(2, 3)), NULL), "result",
                   "b");
}
END_TEST

START_TEST(a_dot_refuses_the_options_of_other_reductions) {
    const sw_array a = in_block(0, SW_F32, SHAPE(3));
    const sw_array result = scalar(1, SW_F32);
    const sw_array value = scalar(2, SW_F32);
    ASSERT_INVALID(dot(result, a, a, OPTIONS(.flags = SW_SKIP_NAN)), "options.flags");
    ASSERT_INVALID(dot(result, a, a, OPTIONS(.value = &value)), "options.value");
    ASSERT_INVALID(dot(result, a, a, OPTIONS(.ddof = 1)), "options.ddof");
}
END_TEST

START_TEST(only_a_variance_has_a_ddof_and_a_mean) {
    const sw_array input = in_block(0, SW_I16, SHAPE(3));
    const sw_array result = scalar(1, SW_F32);
    const sw_array mean = scalar(2, SW_F64);
    const sw_array integer = scalar(2, SW_I16);
    ASSERT_OK(reduce(SW_STD, result, input, OPTIONS(.value = &mean, .ddof = INT64_MAX)));
    ASSERT_INVALID(reduce(SW_VAR, result, input, OPTIONS(.ddof = -1)), "options.ddof is -1");
    ASSERT_INVALID(reduce(SW_MEAN, result, input, OPTIONS(.ddof = 1)), "options.ddof", "var");
    ASSERT_INVALID(reduce(SW_VAR, result, input, OPTIONS(.value = &integer)), "options.value",
                   "i16");
    ASSERT_INVALID(reduce(SW_VAR, scalar(1, SW_I64), input, NULL), "result", "i64");
    ASSERT_INVALID(reduce(SW_COUNT, result, input, NULL), "result", "i64");
    ASSERT_INVALID(reduce(SW_COUNT, scalar(1, SW_I64), input, OPTIONS(.value = &mean)),
                   "options.value", "count");
}
END_TEST

#define SPEC(...) (&(sw_accumulator_spec){.size = sizeof(sw_accumulator_spec), __VA_ARGS__})

START_TEST(specs_that_no_accumulator_has) {
    const sw_accumulator_spec *specs[] = {
        SPEC(.op = SW_MEAN, .type = SW_F32, .flags = SW_PRODUCTS),
        SPEC(.op = SW_SUM, .type = SW_I32, .flags = SW_PRODUCTS),
        SPEC(.op = SW_SUM, .type = SW_F32, .flags = SW_PRODUCTS | SW_SKIP_NAN)};
    sw_accumulator *state = NULL;
    for (int i = 0; i < LENGTH(specs); i++) {
        ASSERT_INVALID(sw_accumulator_create(test_stream, specs[i], &state), "SW_PRODUCTS");
    }
}
END_TEST

static sw_status update(sw_accumulator *state, sw_array chunk, const sw_array *weights) {
    const sw_update_options options = {.size = sizeof options, .weights = weights};
    return sw_accumulator_update(test_stream, state, &chunk, &options);
}

START_TEST(a_dot_is_updated_with_both_operands) {
    const sw_array a = in_block(0, SW_F32, SHAPE(3));
    const sw_array longer = in_block(1, SW_F32, SHAPE(4));
    const sw_array wider = in_block(1, SW_F64, SHAPE(3));
    const sw_array result = scalar(2, SW_F32);
    sw_accumulator *state = NULL;
    ASSERT_OK(sw_accumulator_create(
        test_stream, SPEC(.op = SW_SUM, .type = SW_F32, .flags = SW_PRODUCTS), &state));
    ASSERT_OK(update(state, a, &a));
    ASSERT_INVALID(update(state, a, NULL), "options.weights");
    ASSERT_INVALID(update(state, a, &longer), "options.weights", "(4");
    ASSERT_INVALID(update(state, a, &wider), "options.weights", "f64");
    ASSERT_INVALID(update(state, wider, &a), "chunk", "f64");
    const sw_round_options options = {.size = sizeof options, .ddof = 1};
    ASSERT_INVALID(sw_accumulator_round(test_stream, state, &result, &options), "options.ddof");
    ASSERT_OK(sw_accumulator_destroy(test_stream, state));
}
END_TEST

/* The words are those that docs/accumulators.md gives, and add up as an all-reduce would add them.
 */
START_TEST(a_variance_is_a_mean_and_a_sum_of_squares) {
    sw_accumulator *state = NULL;
    sw_accumulator_info info = {.size = sizeof info};
    ASSERT_OK(sw_accumulator_create(test_stream, SPEC(.op = SW_VAR, .type = SW_I8), &state));
    ASSERT_OK(update(state, wrapped(test_device, (int8_t[]){-5, 1}, SW_I8, SHAPE(2)), NULL));
    ASSERT_OK(sw_accumulator_get_info(state, &info));
    const int64_t ones = UINT32_MAX;
    const int64_t words[] = {2, 1, 0, 0, ones - 3, ones, ones, -1, 1, 1, 0, 0, 26, 0, 0, 0};
    ck_assert_int_eq(info.words.shape[0], LENGTH(words));
    ck_assert(holds(test_stream, &info.words, words));
    ck_assert_uint_eq(info.merge_rule, SW_MERGE_ADD);

    int64_t *own = info.words.data;
    for (int i = 0; i < LENGTH(words); i++) {
        own[i] += words[i];
    }
    double variance = 0;
    const sw_array result = wrapped(test_device, &variance, SW_F64, 0, NULL);
    const sw_round_options options = {.size = sizeof options, .ddof = 1};
    ASSERT_OK(sw_accumulator_carry(test_stream, state));
    ASSERT_OK(sw_accumulator_round(test_stream, state, &result, &options));
    ck_assert(holds(test_stream, &result, &(double){12}));
    ASSERT_OK(sw_accumulator_destroy(test_stream, state));
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, "cpu_ref");
    tcase_add_test(tests, a_dot_takes_floats_of_one_type_and_shape);
    tcase_add_test(tests, a_dot_refuses_the_options_of_other_reductions);
    tcase_add_test(tests, only_a_variance_has_a_ddof_and_a_mean);
    tcase_add_test(tests, specs_that_no_accumulator_has);
    tcase_add_test(tests, a_dot_is_updated_with_both_operands);
    tcase_add_test(tests, a_variance_is_a_mean_and_a_sum_of_squares);
}
