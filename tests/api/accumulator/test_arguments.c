/* What the accumulators' calls refuse. */
#include "backend_cpu_ref/cpu_ref.h"
#include "tests/api/accumulator/states.h"
#include "tests/api/calls/spy.h"

static const sw_bins four_bins = {
    sizeof(sw_bins), 4, {SW_BOUND_INTEGER, 0, 0, 0}, {SW_BOUND_INTEGER, 0, 8, 0}, 0, NULL};

#define COUNTING .variable_count = 1, .bins = {&four_bins}, .sample_types = {SW_U8}
#define SUMMING .op = SW_SUM, .type = SW_F32

static sw_status create(const sw_accumulator_spec *spec) {
    sw_accumulator *accumulator = NULL;
    const sw_status status = sw_accumulator_create(test_stream, spec, &accumulator);
    ck_assert((status == SW_OK) == (accumulator != NULL));
    destroy(accumulator);
    return status;
}

#define BAD_SPEC(spec, ...) ASSERT_REFUSED(create(spec), SW_ERROR_ARGUMENT, __VA_ARGS__)

START_TEST(bad_specs) {
    BAD_SPEC(NULL, "spec is NULL");
    BAD_SPEC(&(sw_accumulator_spec){SUMMING}, "spec.size");
    BAD_SPEC(SPEC(.op = 99, .type = SW_F32), "99");
    BAD_SPEC(SPEC(.op = SW_SUM), "spec", "type 0");
    BAD_SPEC(SPEC(.op = SW_SUM, .type = SW_C64), "c64");
    BAD_SPEC(SPEC(SUMMING, .flags = SW_CLOSED), "spec.flags");
    BAD_SPEC(SPEC(SUMMING, .reserved = 1), "spec.reserved");
    BAD_SPEC(SPEC(SUMMING, .ndim = 9), "ndim is 9");
    BAD_SPEC(SPEC(SUMMING, .axes = 2),
             "spec.axes is a mask, with 1 << k for axis k, so 2 selects axis 1");
    BAD_SPEC(SPEC(SUMMING, .shape = {-2}, .ndim = 1), "negative");
    BAD_SPEC(SPEC(SUMMING, .shape = {2, SW_ANY_LENGTH}, .ndim = 2), "spec.shape[1]", "axis 0");
    BAD_SPEC(SPEC(SUMMING, .axes = 2, .shape = {SW_ANY_LENGTH, 2}, .ndim = 2), "spec.shape[0]");
    BAD_SPEC(SPEC(SUMMING, COUNTING), "no variables");
    BAD_SPEC(SPEC(.type = SW_F32), "spec.variable_count");
    BAD_SPEC(SPEC(COUNTING, .flags = SW_UNIQUE), "spec.flags has SW_UNIQUE");
    BAD_SPEC(SPEC(.variable_count = 1, .sample_types = {SW_U8}), "spec.bins[0] is NULL");
    BAD_SPEC(SPEC(.variable_count = 1, .bins = {&four_bins}), "spec.sample_types");
}
END_TEST

START_TEST(sizes_that_do_not_fit) {
    ASSERT_REFUSED(create(SPEC(SUMMING, .shape = {POW2(32), POW2(32)}, .ndim = 2)),
                   SW_ERROR_SIZE_OVERFLOW, "spec");
    ASSERT_REFUSED(create(SPEC(SUMMING, .axes = 2, .shape = {POW2(58), 2}, .ndim = 2)),
                   SW_ERROR_SIZE_OVERFLOW, "16 words");
    ASSERT_OK(sw_memory_set_limit(test_device, 1 << 20));
    ASSERT_REFUSED(create(SPEC(SUMMING, .axes = 2, .shape = {POW2(20), 2}, .ndim = 2)),
                   SW_ERROR_OUT_OF_MEMORY, "134217728");
    ASSERT_OK(create(SPEC(SUMMING, .axes = 2, .shape = {POW2(40), 2, 0}, .ndim = 3)));
}
END_TEST

START_TEST(bad_offsets) {
#define OFFSETS(type, c_type, ...) (&(sw_array){(c_type[]){__VA_ARGS__}, NULL, type, 1, {3}, {1}})
    BAD_SPEC(SPEC(SUMMING, .offsets = OFFSETS(SW_I32, int32_t, -1, 0, 1)), "spec.offsets[0] is -1");
    BAD_SPEC(SPEC(SUMMING, .offsets = OFFSETS(SW_I64, int64_t, 0, 2, 1)), "spec.offsets[2] is 1",
             "be 2 to");
    BAD_SPEC(SPEC(SUMMING, .offsets = OFFSETS(SW_U64, uint64_t, 0, 1, UINT64_MAX)),
             "spec.offsets[2]");
    BAD_SPEC(SPEC(SUMMING, .shape = {4}, .ndim = 1, .offsets = OFFSETS(SW_U32, uint32_t, 0, 4, 5)),
             "4 to 4");
    BAD_SPEC(SPEC(SUMMING, .offsets = OFFSETS(SW_U8, uint8_t, 0, 1, 2)),
             "spec.offsets has type u8");
    BAD_SPEC(
        SPEC(SUMMING, .shape = {2, 2}, .ndim = 2, .offsets = OFFSETS(SW_I32, int32_t, 0, 1, 2)),
        "spec.ndim is 2", "1 axis");
    BAD_SPEC(SPEC(COUNTING, .offsets = OFFSETS(SW_I32, int32_t, 0, 1, 2)),
             "a histogram takes none");
    ASSERT_OK(create(SPEC(SUMMING, .offsets = OFFSETS(SW_U32, uint32_t, 0, 1U << 31, UINT32_MAX))));
}
END_TEST

#define BAD_UPDATE(accumulator, chunk, options, ...)                                               \
    ASSERT_REFUSED(sw_accumulator_update(test_stream, accumulator, chunk, options),                \
                   SW_ERROR_ARGUMENT, __VA_ARGS__)

START_TEST(bad_chunks_change_nothing) {
    float host[6] = {1, 2, 3, 4, 5, 6};
    const sw_array box = wrapped(test_device, host, SW_F32, SHAPE(2, 3));
    const sw_array bytes = wrapped(test_device, host, SW_U8, SHAPE(2, 3));
    const sw_update_options weighted = {.size = sizeof weighted, .weights = &box};
    sw_accumulator *rows =
        created(SPEC(SUMMING, .axes = 1, .shape = {SW_ANY_LENGTH, 4}, .ndim = 2));
    sw_accumulator *flat = created(SPEC(SUMMING, .shape = {10}, .ndim = 1));
    sw_accumulator *weights = created(SPEC(COUNTING, .type = SW_F64));
    const exported before = export_of(rows);

    BAD_UPDATE(NULL, &box, NULL, "accumulator is NULL");
    BAD_UPDATE(rows, NULL, NULL, "chunk is NULL");
    BAD_UPDATE(rows, &bytes, NULL, "type u8", "type f32");
    BAD_UPDATE(rows, &box, &weighted, "options.weights", "the sum of f32");
    BAD_UPDATE(rows, &box, AT(0, 2), "origin[1] is 2", "has 3", "room for 4");
    BAD_UPDATE(rows, &box, AT(-1), "origin[0] is -1");
    BAD_UPDATE(rows, &box, AT(INT64_MAX / 4 - 1), "origin[0]");
    BAD_UPDATE(rows, &box, AT(0, 0, 1), "origin[2]");
    BAD_UPDATE(rows, (&(sw_array){host, test_device, SW_F32, 1, {4}, {1}}), NULL, "1 axes",
               "has 2");
    BAD_UPDATE(flat, &box, AT(5), "has 6", "room for 10");
    BAD_UPDATE(weights, &bytes, NULL, "options.weights is NULL");
    BAD_UPDATE(weights, &bytes, &weighted, "options.weights has type f32");
    BAD_UPDATE(weights, &box, &weighted, "chunk has type f32");

    const exported after = export_of(rows);
    assert_same_export(&before, &after);
    destroy(rows);
    destroy(flat);
    destroy(weights);
}
END_TEST

#define BAD_ROUND(accumulator, result, options, ...)                                               \
    ASSERT_REFUSED(sw_accumulator_round(test_stream, accumulator, result, options),                \
                   SW_ERROR_ARGUMENT, __VA_ARGS__)

START_TEST(bad_results) {
    uint64_t host[8];
    const sw_array four = wrapped(test_device, host, SW_U64, SHAPE(4));
    const sw_array one = wrapped(test_device, host + 4, SW_F32, SHAPE(1));
    const sw_round_options value = {.size = sizeof value, .value = &one};
    const sw_round_options outside = {.size = sizeof outside, .outside = &four};
    sw_accumulator *both = created(SPEC(.op = SW_MINMAX, .type = SW_F32));
    sw_accumulator *counts = created(SPEC(COUNTING));
    BAD_ROUND(both, &four, &value, "shape (4)");
    BAD_ROUND(both, &one, NULL, "options.value is NULL");
    BAD_ROUND(both, &one, &value, "overlaps");
    BAD_ROUND(both, &one, &outside, "options.outside", "the minmax of f32");
    BAD_ROUND(counts, &one, NULL, "must have type u64");
    BAD_ROUND(counts, &four, &value, "options.value", "a histogram of u8 in 4 bins");
    BAD_ROUND(counts, &four, &outside, "must have shape (3)");
    ASSERT_REFUSED(sw_accumulator_export(test_stream, both, host, sizeof host), SW_ERROR_ARGUMENT,
                   "capacity is 64", "208 bytes");
    destroy(both);
    destroy(counts);
}
END_TEST

START_TEST(only_equal_specs_merge) {
    sw_bins bins[] = {four_bins, four_bins, four_bins};
    bins[0].flags = SW_CLOSED;
    bins[1].lo = sw_bound_f64(0);
    bins[2].count = 5;
    static const char *const texts[] = {"[0, 8]", "float range", "5 bins"};
    sw_accumulator *into = created(SPEC(COUNTING));
    for (int i = 0; i < LENGTH(bins); i++) {
        sw_accumulator *from =
            created(SPEC(.variable_count = 1, .bins = {&bins[i]}, .sample_types = {SW_U8}));
        ASSERT_REFUSED(sw_accumulator_merge(test_stream, into, from), SW_ERROR_ARGUMENT,
                       "integer range [0, 8)", texts[i]);
        ck_assert(about(into).fingerprint != about(from).fingerprint);
        destroy(from);
    }
    ASSERT_REFUSED(sw_accumulator_merge(test_stream, into, into), SW_ERROR_ARGUMENT, "the same");
    sw_accumulator *spelled_out =
        created(SPEC(COUNTING, .axes = 1, .shape = {SW_ANY_LENGTH, 7}, .ndim = 1));
    ASSERT_OK(sw_accumulator_merge(test_stream, into, spelled_out));
    destroy(spelled_out);
    destroy(into);
}
END_TEST

START_TEST(a_backend_must_have_the_slots_and_the_feature) {
    sw_accumulator *accumulator = NULL;
    sw_backend table = sw_cpu_ref_backend;
    if (_i == 0) {
        table.size = offsetof(sw_backend, accumulate_scratch);
    } else {
        table.features &= ~(uint64_t)SW_FEATURE_CELLS;
    }
    sw_device *device = open_variant(table);
    ASSERT_REFUSED(sw_accumulator_create(sw_default_stream(device), SPEC(COUNTING, .type = SW_F32),
                                         &accumulator),
                   SW_ERROR_UNSUPPORTED, "variant", _i == 0 ? "accumulators" : "weighted");
    accumulator = created(SPEC(SUMMING));
    ASSERT_REFUSED(sw_accumulator_reset(sw_default_stream(device), accumulator), SW_ERROR_ARGUMENT,
                   "accumulator is on device cpu_ref:0");
    destroy(accumulator);
    sw_close(device);

    static sw_backend lacking;
    lacking = sw_cpu_ref_backend;
    lacking.name = "lacking";
    lacking.round_cells = NULL;
    ASSERT_REFUSED(sw_register_backend(&lacking), SW_ERROR_ARGUMENT, "round_cells");
}
END_TEST

START_TEST(calls_that_wait_are_refused_in_a_capture) {
    register_spy();
    sw_backend table = spy_table();
    table.accumulate = sw_cpu_ref_backend.accumulate;
    table.merge_cells = sw_cpu_ref_backend.merge_cells;
    table.round_cells = sw_cpu_ref_backend.round_cells;
    sw_device *device = open_variant(table);
    sw_stream *stream = sw_default_stream(device);
    sw_accumulator *elsewhere = created(SPEC(SUMMING));
    sw_accumulator *own = NULL;
    exported form = export_of(elsewhere);
    ASSERT_OK(sw_accumulator_create(stream, SPEC(SUMMING), &own));

    native_of(stream)->captured = 1;
    ASSERT_STATUS(sw_accumulator_create(stream, SPEC(SUMMING), &own), SW_ERROR_CAPTURE);
    ASSERT_STATUS(sw_accumulator_import(stream, form.words, form.bytes, &own), SW_ERROR_CAPTURE);
    ASSERT_STATUS(sw_accumulator_export(stream, own, form.words, form.bytes), SW_ERROR_CAPTURE);
    ASSERT_STATUS(sw_accumulator_merge(stream, own, elsewhere), SW_ERROR_CAPTURE);
    ASSERT_OK(sw_accumulator_reset(stream, own));
    native_of(stream)->captured = 0;

    ASSERT_OK(sw_accumulator_destroy(stream, own));
    destroy(elsewhere);
    sw_close(device);
    assert_spy_holds_nothing();
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, "cpu_ref");
    tcase_add_test(tests, bad_specs);
    tcase_add_test(tests, sizes_that_do_not_fit);
    tcase_add_test(tests, bad_offsets);
    tcase_add_test(tests, bad_chunks_change_nothing);
    tcase_add_test(tests, bad_results);
    tcase_add_test(tests, only_equal_specs_merge);
    tcase_add_loop_test(tests, a_backend_must_have_the_slots_and_the_feature, 0, 2);
    tcase_add_test(tests, calls_that_wait_are_refused_in_a_capture);
}
