/* A released plugin is never handed what came after it. This one aborts on a type that it lacks. */
#include "tests/support/arrays.h"
#include "tests/support/messages.h"

#include <spanwide/accumulator.h>

static uint8_t bytes[] = {0, 2, 255};
static uint8_t other_bytes[3];
static int32_t indices[] = {2, 0, 1};

static sw_array vector(void *data, sw_type type) {
    return wrapped(test_device, data, type, SHAPE(3));
}

START_TEST(computing_on_booleans_is_refused) {
    uint64_t counts[3] = {7, 7, 7};
    const sw_array booleans = vector(bytes, SW_BOOL);
    const sw_array total = wrapped(test_device, counts, SW_U64, 0, NULL);
    const sw_array bins = vector(counts, SW_U64);
    const sw_array table = vector(other_bytes, SW_BOOL);
    const sw_array index = vector(indices, SW_I32);
    const sw_index_options adding = {.size = sizeof adding, .combine = SW_COMBINE_ADD};
    ASSERT_REFUSED(sw_reduce(test_stream, SW_SUM, &total, &booleans, NULL), SW_ERROR_UNSUPPORTED,
                   "input has type bool, which the backend frozen does not support");
    ASSERT_REFUSED(sw_bincount(test_stream, &bins, &booleans, NULL), SW_ERROR_UNSUPPORTED,
                   "samples has type bool");
    ASSERT_REFUSED(sw_scatter(test_stream, &table, &index, &booleans, &adding),
                   SW_ERROR_UNSUPPORTED, "table has type bool");
    ck_assert(counts[0] == 7 && other_bytes[0] == 0);
}
END_TEST

START_TEST(dots_and_moments_are_refused) {
    float values[] = {1, 2, 3};
    int64_t output = 7;
    const sw_array input = vector(values, SW_F32);
    const sw_array real = wrapped(test_device, &output, SW_F64, 0, NULL);
    const sw_array count = wrapped(test_device, &output, SW_I64, 0, NULL);
    ASSERT_REFUSED(sw_dot(test_stream, &real, &input, &input, NULL), SW_ERROR_UNSUPPORTED,
                   "the backend frozen does not support sw_dot");
    for (sw_reduce_op op = SW_VAR; op <= SW_COUNT; op++) {
        ASSERT_REFUSED(sw_reduce(test_stream, op, op == SW_COUNT ? &count : &real, &input, NULL),
                       SW_ERROR_UNSUPPORTED, sw_reduce_op_name(op));
    }
    const sw_accumulator_spec spec = {
        .size = sizeof spec, .op = SW_SUM, .type = SW_F32, .flags = SW_PRODUCTS};
    sw_accumulator *state = NULL;
    ASSERT_STATUS(sw_accumulator_create(test_stream, &spec, &state), SW_ERROR_UNSUPPORTED);
    ck_assert_int_eq(output, 7);
}
END_TEST

START_TEST(keys_are_refused) {
    float values[] = {1, 2, 3};
    float sums[] = {7, 7, 7};
    const sw_array input = vector(values, SW_F32);
    const sw_array keys = vector(indices, SW_I32);
    const sw_array result = vector(sums, SW_F32);
    const sw_reduce_options options = {.size = sizeof options, .keys = &keys};
    ASSERT_REFUSED(sw_reduce(test_stream, SW_SUM, &result, &input, &options), SW_ERROR_UNSUPPORTED,
                   "the backend frozen does not support sw_reduce by key");
    ck_assert(holds(test_stream, &result, (float[]){7, 7, 7}));
}
END_TEST

START_TEST(booleans_are_moved_as_bytes) {
    const sw_array from = vector(bytes, SW_BOOL);
    const sw_array to = vector(other_bytes, SW_BOOL);
    const sw_array index = vector(indices, SW_I32);
    const sw_index_options options = {.size = sizeof options, .locality = SW_LOCALITY_RANDOM};
    ASSERT_OK(sw_copy(test_stream, &to, &from));
    ck_assert(holds(test_stream, &to, bytes));
    ASSERT_OK(sw_gather(test_stream, &to, &from, &index, &options));
    ck_assert(holds(test_stream, &to, (uint8_t[]){255, 0, 2}));
    ASSERT_OK(sw_fill(test_stream, &to, &(uint8_t){128}));
    ck_assert(holds(test_stream, &to, (uint8_t[]){128, 128, 128}));
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, PLUGIN);
    tcase_add_test(tests, computing_on_booleans_is_refused);
    tcase_add_test(tests, dots_and_moments_are_refused);
    tcase_add_test(tests, keys_are_refused);
    tcase_add_test(tests, booleans_are_moved_as_bytes);
}
