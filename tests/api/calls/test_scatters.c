/* The options of scatter and gather that combine, count from the end, or ask for all or nothing. */
#include "backend_cpu_ref/cpu_ref.h"
#include "tests/api/calls/blocks.h"

#include <stddef.h>

#define OPTIONS(...) (&(sw_index_options){.size = sizeof(sw_index_options), __VA_ARGS__})

static sw_status index_with(int scatter, sw_type type, int64_t count,
                            const sw_index_options *options) {
    const sw_array table = in_block(0, type, SHAPE(5));
    const sw_array index = in_block(1, SW_I16, SHAPE(count));
    const sw_array values = in_block(2, type, SHAPE(count));
    return scatter ? sw_scatter(test_stream, &table, &index, &values, options)
                   : sw_gather(test_stream, &values, &table, &index, options);
}

/* The second would be SW_COMBINE_ADD if it were cut to an int. */
START_TEST(an_unknown_combine_is_refused) {
    ASSERT_INVALID(index_with(_i, SW_F32, 4, OPTIONS(.combine = 4)), "options.combine", "4");
    ASSERT_INVALID(index_with(_i, SW_F32, 4, OPTIONS(.combine = POW2(32) + 1)), "options.combine",
                   "4294967297");
}
END_TEST

START_TEST(only_a_scatter_of_a_real_type_combines) {
    const sw_index_options *options = OPTIONS(.combine = (uint64_t)_i);
    for (int64_t count = 0; count < 2; count++) {
        for (sw_type type = SW_I8; type <= SW_F64; type++) {
            ASSERT_OK(index_with(1, type, count, options));
        }
        ASSERT_INVALID(index_with(1, SW_C64, count, options), "table", "c64");
        ASSERT_INVALID(index_with(1, SW_C128, count, options), "table", "c128");
        ASSERT_INVALID(index_with(0, SW_F32, count, options), "options.combine", "gather");
    }
}
END_TEST

START_TEST(a_call_needs_its_features_and_no_others) {
    static const uint64_t features[] = {SW_FEATURE_COMBINE, SW_FEATURE_ALL_OR_NOTHING};
    static const char *const texts[] = {"add, min or max", "SW_ALL_OR_NOTHING"};
    static sw_backend table;
    table = sw_cpu_ref_backend;
    table.name = "altered";
    table.features = ~features[_i];
    ASSERT_OK(sw_register_backend(&table));
    sw_close(test_device);
    test_device = open_device("altered");
    test_stream = sw_default_stream(test_device);

    static const struct {
        int scatter;
        sw_combine combine;
    } calls[] = {{0, SW_COMBINE_REPLACE},
                 {1, SW_COMBINE_REPLACE},
                 {1, SW_COMBINE_ADD},
                 {1, SW_COMBINE_MIN},
                 {1, SW_COMBINE_MAX}};
    for (int i = 0; i < 2 * LENGTH(calls); i++) {
        const int needs[] = {calls[i / 2].combine != SW_COMBINE_REPLACE, i % 2};
        const sw_status status = index_with(
            calls[i / 2].scatter, SW_F32, 4,
            OPTIONS(.combine = calls[i / 2].combine, .flags = needs[1] ? SW_ALL_OR_NOTHING : 0));
        if (needs[_i]) {
            ASSERT_REFUSED(status, SW_ERROR_UNSUPPORTED, "altered", texts[_i]);
        } else {
            ASSERT_OK(status);
        }
    }
}
END_TEST

START_TEST(a_released_plugin_gets_no_axis_and_no_index_from_the_end) {
    static sw_backend table;
    table = sw_cpu_ref_backend;
    table.name = "released";
    table.features = SW_FEATURE_COMBINE | SW_FEATURE_ALL_OR_NOTHING;
    ASSERT_OK(sw_register_backend(&table));
    sw_close(test_device);
    test_device = open_device("released");
    test_stream = sw_default_stream(test_device);

    ASSERT_REFUSED(index_with(_i, SW_F32, 4, OPTIONS(.flags = SW_FROM_END)), SW_ERROR_UNSUPPORTED,
                   "released", "SW_FROM_END");
    const sw_array out = in_block(0, SW_F32, SHAPE(2, 2));
    const sw_array index = in_block(1, SW_I16, SHAPE(2, 2));
    const sw_array in = in_block(2, SW_F32, SHAPE(2, 2));
    ASSERT_REFUSED(_i ? sw_scatter_along_axis(test_stream, &out, &index, &in, 1, NULL)
                      : sw_gather_along_axis(test_stream, &out, &in, &index, 1, NULL),
                   SW_ERROR_UNSUPPORTED, "released", "along an axis");
}
END_TEST

START_TEST(indices_from_the_end_need_base_0) {
    ASSERT_INVALID(index_with(_i, SW_F32, 4, OPTIONS(.flags = SW_FROM_END, .base = 1)),
                   "options.base", "SW_FROM_END");
}
END_TEST

START_TEST(options_that_end_before_combine_replace) {
    const sw_array table = wrapped(test_device, (int32_t[]){1, 2}, SW_I32, SHAPE(2));
    const sw_array index = wrapped(test_device, (uint8_t[]){2, 2}, SW_U8, SHAPE(2));
    const sw_array values = wrapped(test_device, (int32_t[]){10, 20}, SW_I32, SHAPE(2));
    sw_index_options options = {
        .size = offsetof(sw_index_options, combine), .base = 1, .combine = SW_COMBINE_ADD};
    ASSERT_OK(sw_scatter(test_stream, &table, &index, &values, &options));
    ck_assert(holds(test_stream, &table, (int32_t[]){1, 20}));

    options.size = sizeof options;
    ASSERT_OK(sw_scatter(test_stream, &table, &index, &values, &options));
    ck_assert(holds(test_stream, &table, (int32_t[]){1, 50}));
}
END_TEST

/* A query reads no data, so the arrays can be far longer than their blocks. */
START_TEST(the_references_scratch_is_bounded_and_follows_the_indices) {
    const sw_array table = {blocks[3], test_device, SW_F64, 1, {POW2(33)}, {1}};
    const sw_array one_index = scalar(0, SW_I64);
    const sw_array one_value = scalar(1, SW_F64);
    const struct {
        int64_t indices;
        sw_scratch most;
    } rows[] = {{10, {1000, 1000}}, {POW2(34), {POW2(16), POW2(28)}}};
    for (int i = 0; i < LENGTH(rows); i++) {
        const sw_array index = broadcast(&one_index, SHAPE(rows[i].indices));
        const sw_array values = broadcast(&one_value, SHAPE(rows[i].indices));
        sw_scratch scratch = {0};
        ASSERT_OK(sw_scatter(test_stream, &table, &index, &values,
                             OPTIONS(.combine = SW_COMBINE_ADD, .resources.query = &scratch)));
        ck_assert(scratch.least > 0 && scratch.least <= rows[i].most.least);
        ck_assert_uint_le(scratch.preferred, rows[i].most.preferred);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, "cpu_ref");
    tcase_add_loop_test(tests, an_unknown_combine_is_refused, 0, 2);
    tcase_add_loop_test(tests, only_a_scatter_of_a_real_type_combines, SW_COMBINE_ADD,
                        SW_COMBINE_MAX + 1);
    tcase_add_loop_test(tests, a_call_needs_its_features_and_no_others, 0, 2);
    tcase_add_loop_test(tests, a_released_plugin_gets_no_axis_and_no_index_from_the_end, 0, 2);
    tcase_add_loop_test(tests, indices_from_the_end_need_base_0, 0, 2);
    tcase_add_test(tests, options_that_end_before_combine_replace);
    tcase_add_test(tests, the_references_scratch_is_bounded_and_follows_the_indices);
}
