/* sw_reduce's own rules: types, shapes, offsets, empty cases and slots. */
#include "backend_cpu_ref/cpu_ref.h"
#include "tests/api/calls/blocks.h"

#include <math.h>

#define OPTIONS(...) (&(sw_reduce_options){.size = sizeof(sw_reduce_options), __VA_ARGS__})

static sw_status reduce(sw_reduce_op op, sw_array result, sw_array input,
                        const sw_reduce_options *options) {
    return sw_reduce(test_stream, op, &result, &input, options);
}

static sw_array vector(void *data, sw_type type, int64_t length) {
    return wrapped(test_device, data, type, 1, &length);
}

static int finds_extreme(sw_reduce_op op) {
    return op >= SW_MIN && op <= SW_MINMAX;
}

static int finds_position(sw_reduce_op op) {
    return op == SW_ARGMIN || op == SW_ARGMAX;
}

static sw_type usual_type(sw_reduce_op op, sw_type input) {
    const sw_type_kind kind = sw_type_kind_of(input);
    if (finds_extreme(op) || kind == SW_KIND_FLOAT) {
        return finds_position(op) ? SW_I64 : input;
    }
    return op != SW_SUM ? SW_F64 : kind == SW_KIND_SIGNED ? SW_I64 : SW_U64;
}

START_TEST(result_types) {
    const sw_type type = (sw_type)_i;
    const int computable = sw_type_kind_of(type) != SW_KIND_COMPLEX;
    const sw_array input = in_block(0, type, SHAPE(3));
    const sw_array maximum = scalar(2, type);
    for (sw_reduce_op op = SW_SUM; op <= SW_NORM2; op++) {
        const sw_type usual = usual_type(op, type);
        sw_type reported = SW_C128;
        ASSERT_STATUS(sw_reduce_type(op, type, &reported), computable ? SW_OK : SW_ERROR_ARGUMENT);
        ck_assert_int_eq(reported, computable ? usual : SW_C128);

        const sw_reduce_options *options = OPTIONS(.value = op == SW_MINMAX ? &maximum : NULL);
        const int rounds = !finds_extreme(op) && sw_type_kind_of(usual) == SW_KIND_FLOAT;
        for (sw_type given = SW_I8; given <= SW_C128; given++) {
            if (computable && (rounds ? sw_type_kind_of(given) == SW_KIND_FLOAT : given == usual)) {
                ASSERT_OK(reduce(op, scalar(1, given), input, options));
            } else {
                ASSERT_INVALID(reduce(op, scalar(1, given), input, options),
                               sw_type_name(computable ? given : type));
            }
        }
    }
    ASSERT_INVALID(reduce((sw_reduce_op)(SW_COUNT + 1), maximum, input, NULL), "op", "13");
}
END_TEST

START_TEST(a_result_has_the_kept_axes_and_any_of_length_1) {
    const sw_array input = in_block(0, SW_F32, SHAPE(2, 1, 3, 4));
    const struct {
        sw_array result;
        uint32_t axes;
        int fits;
    } rows[] = {
        {scalar(1, SW_F32), 0x0, 1},
        {scalar(1, SW_F32), 0xd, 1},
        {in_block(1, SW_F32, SHAPE(1, 1)), 0xf, 1},
        {in_block(1, SW_F32, SHAPE(2, 4)), 0x4, 1},
        {in_block(1, SW_F32, SHAPE(2, 1, 1, 4)), 0x4, 1},
        {in_block(1, SW_F32, SHAPE(1, 1, 1, 2, 1, 1, 4, 1)), 0x6, 1},
        {in_block(1, SW_F32, SHAPE(2, 3, 4)), 0x2, 1},
        {in_block(1, SW_F32, SHAPE(2)), 0x0, 0},
        {in_block(1, SW_F32, SHAPE(0)), 0x0, 0},
        {scalar(1, SW_F32), 0x4, 0},
        {in_block(1, SW_F32, SHAPE(4, 2)), 0x4, 0},
        {in_block(1, SW_F32, SHAPE(8)), 0x4, 0},
        {in_block(1, SW_F32, SHAPE(2, 3, 4)), 0x4, 0},
    };
    for (int row = 0; row < LENGTH(rows); row++) {
        const sw_reduce_options *options = OPTIONS(.axes = rows[row].axes);
        if (rows[row].fits) {
            ASSERT_OK(reduce(SW_SUM, rows[row].result, input, options));
        } else {
            ASSERT_INVALID(reduce(SW_SUM, rows[row].result, input, options), "result", "shape",
                           "options.axes is a mask");
        }
    }
    const sw_array one = scalar(1, SW_F32);
    ASSERT_INVALID(reduce(SW_SUM, one, input, OPTIONS(.axes = 0x1f)), "only 4 axes",
                   "options.axes is a mask", "31 selects axes 0, 1, 2, 3 and 4");
    ASSERT_INVALID(reduce(SW_SUM, one, input, OPTIONS(.axes = 1U << 31)), "options.axes",
                   "selects axis 31");
    ASSERT_INVALID(reduce(SW_SUM, one, scalar(0, SW_F32), OPTIONS(.axes = 1)), "axes");
}
END_TEST

START_TEST(second_results) {
    const sw_reduce_op op = (sw_reduce_op)_i;
    const sw_array input = in_block(0, SW_F32, SHAPE(2, 3));
    const sw_array result = in_block(1, usual_type(op, SW_F32), SHAPE(3));
    sw_array value = in_block(2, SW_F32, SHAPE(1, 3));
    const sw_reduce_options *options = OPTIONS(.axes = 1, .value = &value);
    if (op != SW_MINMAX && !finds_position(op)) {
        ASSERT_INVALID(reduce(op, result, input, options), "value", sw_reduce_op_name(op));
        return;
    }
    ASSERT_OK(reduce(op, result, input, options));
    value = in_block(2, SW_F64, SHAPE(3));
    ASSERT_INVALID(reduce(op, result, input, options), "value", "f64", "f32");
    value = in_block(2, SW_F32, SHAPE(2));
    ASSERT_INVALID(reduce(op, result, input, options), "value", "(2", "(3");
    value = in_block(1, SW_F32, SHAPE(3));
    ASSERT_INVALID(reduce(op, result, input, options), "value", "result");
    if (op == SW_MINMAX) {
        ASSERT_INVALID(reduce(op, result, input, OPTIONS(.axes = 1)), "value", "NULL");
    }
}
END_TEST

START_TEST(offsets_are_one_axis_of_wide_integers) {
    const sw_array input = in_block(0, SW_F32, SHAPE(6));
    const sw_array result = in_block(1, SW_F32, SHAPE(3));
    sw_array offsets;
    const sw_reduce_options *options = OPTIONS(.offsets = &offsets);
    for (sw_type type = SW_I8; type <= SW_C128; type++) {
        offsets = in_block(2, type, SHAPE(4));
        if (type == SW_I32 || type == SW_U32 || type == SW_I64 || type == SW_U64) {
            ASSERT_OK(reduce(SW_SUM, result, input, options));
        } else {
            ASSERT_INVALID(reduce(SW_SUM, result, input, options), "offsets", sw_type_name(type));
        }
    }
    offsets = in_block(2, SW_I32, SHAPE(1, 4));
    ASSERT_INVALID(reduce(SW_SUM, result, input, options), "offsets has 2");
    offsets = scalar(2, SW_I32);
    ASSERT_INVALID(reduce(SW_SUM, result, input, options), "offsets has 0");
    offsets = in_block(2, SW_I32, SHAPE(0));
    ASSERT_INVALID(reduce(SW_SUM, result, input, options), "offsets", "empty");
    offsets = in_block(2, SW_I32, SHAPE(3));
    ASSERT_INVALID(reduce(SW_SUM, result, input, options), "result", "(3", "(2");
    offsets = in_block(2, SW_I32, SHAPE(4));
    ASSERT_INVALID(reduce(SW_SUM, result, scalar(0, SW_F32), options), "input: ndim is 0");
    ASSERT_INVALID(reduce(SW_SUM, result, input, OPTIONS(.axes = 2, .offsets = &offsets)), "axes");
    ASSERT_OK(sw_sync(test_stream, NULL));
}
END_TEST

START_TEST(an_empty_axis_gives_zeros_or_nans_and_no_extreme) {
    static const uint64_t nans[] = {[SW_F16] = 0x7e00,
                                    [SW_BF16] = 0x7fc0,
                                    [SW_F32] = 0x7fc00000,
                                    [SW_F64] = 0x7ff8000000000000};
    const sw_reduce_op op = (sw_reduce_op)_i;
    for (sw_type type = SW_F16; type <= SW_F64; type++) {
        uint64_t words[2] = {0};
        const int64_t stride = (int64_t)(sizeof *words / sw_type_bytes(type));
        const sw_array input = wrapped(test_device, NULL, type, SHAPE(2, 0, POW2(40)));
        const sw_array result = {words, test_device, type, 1, {2}, {stride}};
        if (finds_extreme(op)) {
            ASSERT_INVALID(reduce(op, result, input, OPTIONS(.axes = 0x6)), "empty", "axis 1",
                           sw_reduce_op_name(op));
            ASSERT_INVALID(reduce(op, scalar(1, type), input, NULL), "empty");
        } else {
            ASSERT_OK(sw_fill(test_stream, &result, &(uint64_t){UINT64_MAX}));
            ASSERT_OK(reduce(op, result, input, OPTIONS(.axes = 0x6)));
        }
        ck_assert_uint_eq(words[0], op == SW_MEAN ? nans[type] : 0);
        ck_assert_uint_eq(words[1], words[0]);
    }
}
END_TEST

START_TEST(no_results_is_no_error) {
    const sw_reduce_op op = (sw_reduce_op)_i;
    const sw_array input = wrapped(test_device, NULL, SW_F32, SHAPE(POW2(40), 0, POW2(40)));
    const sw_array result = wrapped(test_device, NULL, usual_type(op, SW_F32), SHAPE(0, POW2(40)));
    sw_array second = wrapped(test_device, NULL, SW_F32, SHAPE(0, POW2(40)));
    const sw_array *value = op == SW_MINMAX ? &second : NULL;
    ASSERT_OK(reduce(op, result, input, OPTIONS(.axes = 1, .value = value)));

    /* A lone offset bounds no segment, so it cannot be bad. */
    const sw_array offsets = vector(&(int32_t){-5}, SW_I32, 1);
    second = vector(NULL, SW_F32, 0);
    ASSERT_OK(reduce(op, vector(NULL, result.type, 0), in_block(0, SW_F32, SHAPE(3)),
                     OPTIONS(.value = value, .offsets = &offsets)));
    ASSERT_OK(sw_sync(test_stream, NULL));
}
END_TEST

START_TEST(an_empty_input_still_has_its_offsets_judged) {
    const sw_array input = {NULL, test_device, SW_I16, 1, {0}, {INT64_MIN}};
    const sw_array offsets = vector((uint32_t[]){0, 0, 1}, SW_U32, 3);
    const sw_array least = vector((int16_t[]){7, 7}, SW_I16, 2);
    const sw_array most = vector((int16_t[]){7, 7}, SW_I16, 2);
    sw_fault fault;
    ASSERT_OK(reduce(SW_MINMAX, least, input, OPTIONS(.value = &most, .offsets = &offsets)));
    ASSERT_REFUSED(sw_sync(test_stream, &fault), SW_ERROR_FAULT, "sw_reduce", "offsets",
                   "position 1");
    ASSERT_FAULT(fault, SW_FAULT_OFFSET, 1, 1);
    ck_assert(holds(test_stream, &least, (int16_t[]){INT16_MAX, INT16_MAX}));
    ck_assert(holds(test_stream, &most, (int16_t[]){INT16_MIN, INT16_MIN}));
}
END_TEST

START_TEST(an_empty_segment_differs_from_one_that_is_all_skipped) {
    const sw_array input = vector((float[]){NAN, NAN, 2}, SW_F32, 3);
    const sw_array offsets = vector((int32_t[]){0, 0, 1, 3}, SW_I32, 4);
    const sw_array positions = in_block(0, SW_I64, SHAPE(3));
    const sw_array values = in_block(1, SW_F32, SHAPE(3));
    ASSERT_OK(reduce(SW_ARGMAX, positions, input,
                     OPTIONS(.flags = SW_SKIP_NAN, .value = &values, .offsets = &offsets)));
    ck_assert(holds(test_stream, &positions, (int64_t[]){-1, -1, 1}));
    ck_assert(holds(test_stream, &values, (uint32_t[]){0xff800000, 0x7fc00000, 0x40000000}));
}
END_TEST

START_TEST(bad_offsets_silence_overflows) {
    const sw_array input = vector((int64_t[]){INT64_MAX, 1, 2, 3}, SW_I64, 4);
    const sw_array sums = in_block(0, SW_I64, SHAPE(3));
    int64_t ends[] = {0, 3, 3, 4};
    const sw_array offsets = vector(ends, SW_I64, 4);
    sw_fault fault;
    ASSERT_OK(reduce(SW_SUM, sums, input, OPTIONS(.offsets = &offsets)));
    ASSERT_STATUS(sw_sync(test_stream, &fault), SW_ERROR_FAULT);
    ASSERT_FAULT(fault, SW_FAULT_OVERFLOW, 1, 0);

    ends[2] = 1;
    ASSERT_OK(reduce(SW_SUM, sums, input, OPTIONS(.offsets = &offsets)));
    ASSERT_STATUS(sw_sync(test_stream, &fault), SW_ERROR_FAULT);
    ASSERT_FAULT(fault, SW_FAULT_OFFSET, 1, 1);
    ck_assert(holds(test_stream, &sums, (int64_t[]){INT64_MAX, 0, 6}));
}
END_TEST

START_TEST(offsets_cut_only_the_first_axis) {
    const sw_array input = in_block(0, SW_F32, SHAPE(4, 2, 3));
    const sw_array offsets = vector((int32_t[]){0, 1, 4}, SW_I32, 3);
    const sw_array result = in_block(1, SW_F32, SHAPE(2, 2, 3));
    ASSERT_OK(reduce(SW_SUM, result, input, OPTIONS(.offsets = &offsets)));
    ASSERT_OK(reduce(SW_SUM, result, input, OPTIONS(.axes = 1, .offsets = &offsets)));
    ASSERT_INVALID(reduce(SW_SUM, result, input, OPTIONS(.axes = 3, .offsets = &offsets)),
                   "options.axes", "axis 0");
    ASSERT_INVALID(
        reduce(SW_SUM, in_block(1, SW_F32, SHAPE(2, 6)), input, OPTIONS(.offsets = &offsets)),
        "result", "(2, 6)", "(2, 2, 3)");
    ASSERT_OK(sw_sync(test_stream, NULL));
}
END_TEST

/* The input and one result run down their columns, and the positions along their rows. */
START_TEST(rows_keep_their_places_in_any_layout) {
    sw_array input = wrapped(test_device, (int16_t[]){1, 5, 2, 9, 3, 3, 4, 0, 8, 6, 7, 1}, SW_I16,
                             SHAPE(3, 2, 2));
    input.strides[0] = 1;
    input.strides[1] = 3;
    input.strides[2] = 6;
    int16_t largest[8];
    sw_array values = wrapped(test_device, largest, SW_I16, SHAPE(2, 2, 2));
    values.strides[0] = 1;
    values.strides[2] = 4;
    const sw_array positions = wrapped(test_device, (int64_t[8]){0}, SW_I64, SHAPE(2, 2, 2));
    const sw_array offsets = vector((int64_t[]){1, 3, 4}, SW_I64, 3);
    ASSERT_OK(reduce(SW_ARGMAX, positions, input,
                     OPTIONS(.value = &values, .offsets = &offsets, .offsets_base = 1)));
    ck_assert(holds(test_stream, &positions, (int64_t[]){1, 0, 0, 1, 0, 0, 0, 0}));
    ck_assert(holds(test_stream, &values, (int16_t[]){5, 4, 9, 7, 2, 8, 3, 1}));
}
END_TEST

START_TEST(the_base_of_offsets_is_0_or_1) {
    const sw_array input = vector((int32_t[]){1, 2, 4}, SW_I32, 3);
    const sw_array offsets = vector((int32_t[]){1, 2}, SW_I32, 2);
    const sw_array sum = vector(&(int64_t){0}, SW_I64, 1);
    ASSERT_INVALID(reduce(SW_SUM, sum, input, OPTIONS(.offsets = &offsets, .offsets_base = 2)),
                   "options.offsets_base is 2");
    ASSERT_INVALID(reduce(SW_SUM, sum, input, OPTIONS(.offsets = &offsets, .offsets_base = -1)),
                   "options.offsets_base is -1");
    ASSERT_INVALID(reduce(SW_SUM, sum, input, OPTIONS(.offsets_base = 1)), "options.offsets_base",
                   "without options.offsets");

    sw_reduce_options options = {
        .size = offsetof(sw_reduce_options, offsets_base), .offsets = &offsets, .offsets_base = 1};
    ASSERT_OK(reduce(SW_SUM, sum, input, &options));
    ck_assert(holds(test_stream, &sum, &(int64_t){2}));
    options.size = sizeof options;
    ASSERT_OK(reduce(SW_SUM, sum, input, &options));
    ck_assert(holds(test_stream, &sum, &(int64_t){1}));
}
END_TEST

START_TEST(a_released_plugin_gets_no_rows_and_no_base) {
    static sw_backend table;
    table = sw_cpu_ref_backend;
    table.name = "released";
    table.features = 0;
    ASSERT_OK(sw_register_backend(&table));
    sw_close(test_device);
    test_device = open_device("released");
    test_stream = sw_default_stream(test_device);
    const sw_array offsets = vector((int32_t[]){1, 2}, SW_I32, 2);
    const sw_array one = in_block(1, SW_F32, SHAPE(1));
    ASSERT_OK(reduce(SW_SUM, one, in_block(0, SW_F32, SHAPE(2)), OPTIONS(.offsets = &offsets)));
    ASSERT_REFUSED(reduce(SW_SUM, one, in_block(0, SW_F32, SHAPE(2)),
                          OPTIONS(.offsets = &offsets, .offsets_base = 1)),
                   SW_ERROR_UNSUPPORTED, "released", "base 1");
    ASSERT_REFUSED(reduce(SW_SUM, in_block(1, SW_F32, SHAPE(1, 3)),
                          in_block(0, SW_F32, SHAPE(2, 3)), OPTIONS(.offsets = &offsets)),
                   SW_ERROR_UNSUPPORTED, "released", "segments of rows");
}
END_TEST

START_TEST(what_a_backend_lacks_is_unsupported) {
    static sw_backend table;
    table = sw_cpu_ref_backend;
    table.name = "older";
    table.size = offsetof(sw_backend, reduce_parts_scratch);
    ASSERT_OK(sw_register_backend(&table));
    sw_device *device = open_device("older");
    sw_stream *stream = sw_default_stream(device);
    float results[2] = {7, 7};
    const sw_array input = wrapped(device, (float[]){1, 2}, SW_F32, SHAPE(2));
    const sw_array matrix = broadcast(&input, SHAPE(2, 2));
    const sw_array offsets = wrapped(device, (int32_t[]){0, 2}, SW_I32, SHAPE(2));
    const sw_array one = wrapped(device, results, SW_F32, SHAPE(1));
    const sw_array two = wrapped(device, results, SW_F32, SHAPE(2));
    ASSERT_REFUSED(sw_reduce(stream, SW_SUM, &two, &matrix, OPTIONS(.axes = 1)),
                   SW_ERROR_UNSUPPORTED, "older", "axes");
    ASSERT_REFUSED(sw_reduce(stream, SW_SUM, &one, &input, OPTIONS(.offsets = &offsets)),
                   SW_ERROR_UNSUPPORTED, "older", "segments");
    ck_assert(results[0] == 7 && results[1] == 7);
    sw_close(device);
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, "cpu_ref");
    tcase_add_loop_test(tests, result_types, SW_I8, SW_BOOL + 1);
    tcase_add_test(tests, a_result_has_the_kept_axes_and_any_of_length_1);
    tcase_add_loop_test(tests, second_results, SW_SUM, SW_NORM2 + 1);
    tcase_add_test(tests, offsets_are_one_axis_of_wide_integers);
    tcase_add_loop_test(tests, an_empty_axis_gives_zeros_or_nans_and_no_extreme, SW_SUM,
                        SW_NORM2 + 1);
    tcase_add_loop_test(tests, no_results_is_no_error, SW_SUM, SW_NORM2 + 1);
    tcase_add_test(tests, an_empty_input_still_has_its_offsets_judged);
    tcase_add_test(tests, an_empty_segment_differs_from_one_that_is_all_skipped);
    tcase_add_test(tests, bad_offsets_silence_overflows);
    tcase_add_test(tests, offsets_cut_only_the_first_axis);
    tcase_add_test(tests, rows_keep_their_places_in_any_layout);
    tcase_add_test(tests, the_base_of_offsets_is_0_or_1);
    tcase_add_test(tests, a_released_plugin_gets_no_rows_and_no_base);
    tcase_add_test(tests, what_a_backend_lacks_is_unsupported);
}
