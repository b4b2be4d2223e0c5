/* The exported form. The files in format-1/ never change: test_format.py derives them from the
 * manual, and every release must read them. */
#include "tests/api/accumulator/states.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static sw_accumulator *sum_of_f32(void) {
    sw_accumulator *state = created(SPEC(.op = SW_SUM, .type = SW_F32));
    take(state, SW_F32, 3, (float[]){0x1p100F, -0x1.8p101F, 0x1p-149F}, 0);
    return state;
}

static sw_accumulator *means_of_columns(void) {
    sw_accumulator *state = created(
        SPEC(.op = SW_MEAN, .type = SW_I16, .axes = 1, .shape = {SW_ANY_LENGTH, 2}, .ndim = 2));
    sw_array rows = new_vector(test_stream, SW_I16, 6, (int16_t[]){-32768, 1, -5, 2, 7, 3});
    ASSERT_OK(sw_view_reshape(&rows, SHAPE(3, 2), &rows));
    ASSERT_OK(sw_accumulator_update(test_stream, state, &rows, NULL));
    free_array(test_stream, &rows);
    return state;
}

static sw_accumulator *norm_of_f64(void) {
    sw_accumulator *state = created(SPEC(.op = SW_NORM2, .type = SW_F64, .flags = SW_SKIP_NAN));
    take(state, SW_F64, 3, (double[]){0x3p1000, NAN, -0x4p1000}, 0);
    return state;
}

static sw_accumulator *dot_of_f32(void) {
    sw_accumulator *state = created(SPEC(.op = SW_SUM, .type = SW_F32, .flags = SW_PRODUCTS));
    const sw_array a = new_vector(test_stream, SW_F32, 3, (float[]){0x1p100F, 0x1p100F, 0x3p-149F});
    const sw_array b =
        new_vector(test_stream, SW_F32, 3, (float[]){0x1p100F, -0x1p100F, -0x1p-149F});
    const sw_update_options options = {.size = sizeof options, .weights = &b};
    ASSERT_OK(sw_accumulator_update(test_stream, state, &a, &options));
    free_array(test_stream, &a);
    free_array(test_stream, &b);
    return state;
}

static sw_accumulator *variance_of_f64(void) {
    sw_accumulator *state = created(SPEC(.op = SW_VAR, .type = SW_F64, .flags = SW_SKIP_NAN));
    take(state, SW_F64, 5, (double[]){1e9 + 4, 1e9 + 7, NAN, 1e9 + 13, 1e9 + 16}, 0);
    return state;
}

static sw_accumulator *count_of_f32(void) {
    sw_accumulator *state = created(SPEC(.op = SW_COUNT, .type = SW_F32));
    take(state, SW_F32, 3, (float[]){-2, NAN, INFINITY}, 0);
    return state;
}

static sw_accumulator *argmin_of_segments(void) {
    const sw_array offsets = wrapped(NULL, (int32_t[]){1, 4, 4, 5}, SW_I32, SHAPE(4));
    sw_accumulator *state = created(SPEC(.op = SW_ARGMIN, .type = SW_F32, .flags = SW_SKIP_NAN,
                                         .shape = {6}, .ndim = 1, .offsets = &offsets));
    take(state, SW_F32, 6, (float[]){-9, 0, -0.0F, -0.0F, NAN, -9}, 0);
    return state;
}

static sw_accumulator *minmax_of_i8(void) {
    sw_accumulator *state = created(SPEC(.op = SW_MINMAX, .type = SW_I8));
    take(state, SW_I8, 2, (int8_t[]){100, -3}, 0);
    return state;
}

static sw_accumulator *weights_in_edges(void) {
    const sw_array edges = wrapped(NULL, (int16_t[]){-1, 1, 2, 3}, SW_I16, SHAPE(4));
    const sw_bins bins = {.size = sizeof bins, .count = 3, .flags = SW_CLOSED, .edges = &edges};
    sw_accumulator *state = created(
        SPEC(.type = SW_F32, .variable_count = 1, .bins = {&bins}, .sample_types = {SW_U8}));
    const sw_array samples = new_vector(test_stream, SW_U8, 5, (uint8_t[]){0, 1, 3, 3, 4});
    const sw_array weights = new_vector(test_stream, SW_F32, 5, (float[]){-0.0F, NAN, 0.5F, 2, 1});
    const sw_update_options options = {.size = sizeof options, .weights = &weights};
    ASSERT_OK(sw_accumulator_update(test_stream, state, &samples, &options));
    free_array(test_stream, &samples);
    free_array(test_stream, &weights);
    return state;
}

static sw_accumulator *joint_counts(void) {
    const sw_bins whole = {sizeof whole, 2, sw_bound_i64(-2), sw_bound_u64_end(), 0, NULL};
    const sw_bins real = {sizeof real, 2, sw_bound_f64(-0.0), sw_bound_i64(1), 0, NULL};
    sw_accumulator *state = created(
        SPEC(.variable_count = 2, .bins = {&whole, &real}, .sample_types = {SW_U64, SW_F64}));
    const sw_array points[] = {
        new_vector(test_stream, SW_U64, 4, (uint64_t[]){0, UINT64_MAX, UINT64_MAX, 0}),
        new_vector(test_stream, SW_F64, 4, (double[]){0.75, 0, 0.25, NAN})};
    ASSERT_OK(sw_accumulator_update(test_stream, state, points, NULL));
    free_array(test_stream, &points[0]);
    free_array(test_stream, &points[1]);
    return state;
}

#define SAMPLE(make, type, c_type, ...)                                                            \
    { #make, make, type, (const c_type[]){__VA_ARGS__ }, sizeof((const c_type[]){__VA_ARGS__}) }

static const struct {
    const char *name;
    sw_accumulator *(*make)(void);
    sw_type result_type;
    const void *result;
    size_t result_bytes;
} samples[] = {
    SAMPLE(sum_of_f32, SW_F32, float, -0x1p101F),
    SAMPLE(means_of_columns, SW_F64, double, -10922, 2),
    SAMPLE(norm_of_f64, SW_F64, double, 0x5p1000),
    SAMPLE(dot_of_f32, SW_F64, double, -0x3p-298),
    SAMPLE(variance_of_f64, SW_F64, double, 22.5),
    SAMPLE(count_of_f32, SW_I64, int64_t, 2),
    SAMPLE(argmin_of_segments, SW_I64, int64_t, 1, -1, -1),
    SAMPLE(weights_in_edges, SW_F32, float, -0.0F, NAN, 2.5F),
    SAMPLE(joint_counts, SW_U64, uint64_t, 0, 1, 2, 0),
    {"minmax_of_i8", minmax_of_i8, 0, NULL, 0},
};

static exported stored(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/format-1/%s.swacc", STORED, name);
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file != NULL, "cannot open %s", path);
    exported form = {0};
    form.bytes = fread(form.words, 1, sizeof form.words, file);
    form.head_words = form.words[2];
    fclose(file);
    return form;
}

START_TEST(exports_are_the_stored_files) {
    sw_accumulator *state = samples[_i].make();
    const exported made = export_of(state);
    const exported expected = stored(samples[_i].name);
    assert_same_export(&made, &expected);
    destroy(state);
}
END_TEST

START_TEST(stored_files_open_whole_at_any_alignment) {
    const exported form = stored(samples[_i].name);
    char bytes[1 + sizeof form.words];
    sw_accumulator *state = NULL;
    memcpy(bytes + 1, form.words, form.bytes);
    ASSERT_OK(sw_accumulator_import(test_stream, bytes + 1, form.bytes, &state));
    memset(bytes, 0, sizeof bytes);
    ASSERT_OK(sw_accumulator_export(test_stream, state, bytes + 1, form.bytes));
    ck_assert_mem_eq(bytes + 1, form.words, form.bytes);
    if (samples[_i].result) {
        ASSERT_OK(round_to(state, samples[_i].result_type, bytes));
        ck_assert_mem_eq(bytes, samples[_i].result, samples[_i].result_bytes);
    }
    sw_accumulator *fresh = created(about(state).spec);
    ASSERT_OK(sw_accumulator_merge(test_stream, fresh, state));
    const exported merged = export_of(fresh);
    assert_same_export(&merged, &form);
    destroy(fresh);
    destroy(state);
}
END_TEST

static sw_status try_import(const void *bytes, uint64_t count) {
    sw_accumulator *state = NULL;
    const sw_status status = sw_accumulator_import(test_stream, bytes, count, &state);
    return status == SW_OK ? sw_accumulator_destroy(test_stream, state) : state ? SW_OK : status;
}

START_TEST(every_flipped_bit_and_every_other_length_is_refused) {
    exported form = stored(samples[_i].name);
    unsigned char *bytes = (unsigned char *)form.words;
    uint64_t accepted = 0;
    for (uint64_t bit = 0; bit < 8 * form.bytes; bit++) {
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
        accepted += try_import(bytes, form.bytes) != SW_ERROR_ARGUMENT;
        bytes[bit / 8] ^= (unsigned char)(1U << bit % 8);
    }
    for (uint64_t count = 0; count <= form.bytes + 16; count++) {
        accepted += count != form.bytes && try_import(bytes, count) != SW_ERROR_ARGUMENT;
    }
    /* A crash can leave a file with an end like this. */
    for (uint64_t zeros = form.bytes; zeros-- > 0;) {
        const bool changes = bytes[zeros] != 0;
        bytes[zeros] = 0;
        accepted += changes && try_import(bytes, form.bytes) != SW_ERROR_ARGUMENT;
    }
    ck_assert_uint_eq(accepted, 0);
    ck_assert_uint_eq(stats_of(test_device).in_use, 0);
}
END_TEST

static exported sum_of_bodies(exported one, const exported *other) {
    for (int64_t i = one.head_words; i < MOST_WORDS; i++) {
        one.words[i] = (int64_t)((uint64_t)one.words[i] + (uint64_t)other->words[i]);
    }
    return one;
}

START_TEST(a_sum_of_bodies_is_the_merger) {
    sw_accumulator *merged = samples[_i].make();
    sw_accumulator *part = samples[_i].make();
    const exported one = export_of(part);
    exported all = one;
    for (int i = 1; i < 100; i++) {
        all = sum_of_bodies(all, &one);
        ASSERT_OK(sw_accumulator_merge(test_stream, merged, part));
    }
    if (about(part).merge_rule == SW_MERGE_ADD) {
        sw_accumulator *summed = imported(&all);
        const exported expected = export_of(merged);
        const exported found = export_of(summed);
        assert_same_export(&found, &expected);
        destroy(summed);
    } else {
        ASSERT_REFUSED(try_import(all.words, all.bytes), SW_ERROR_ARGUMENT, "sum of 100 exports");
    }
    destroy(merged);
    destroy(part);
}
END_TEST

START_TEST(a_sum_of_bodies_of_different_specs_is_refused) {
    sw_accumulator *other = created(SPEC(.op = SW_MEAN, .type = SW_F32));
    const exported body = export_of(other);
    const exported mixed = sum_of_bodies(stored("sum_of_f32"), &body);
    ASSERT_REFUSED(try_import(mixed.words, mixed.bytes), SW_ERROR_ARGUMENT, "different specs");
    destroy(other);
}
END_TEST

/* ---- Wrong words with right checksums ------------------------------------------------------- */

static int64_t checksum(int64_t start, const int64_t *words, int64_t count) {
    const __int128 prime = POW2(61) - 1;
    __int128 sum = start;
    for (int64_t i = 0; i < count; i++) {
        sum = ((sum * 0x13c6ef372fe94f82 + words[i]) % prime + prime) % prime;
    }
    return (int64_t)sum;
}

static sw_status try_forged(exported form, int64_t word, int64_t value) {
    const int64_t head = form.head_words;
    const int64_t end = (int64_t)form.bytes / 8 - 2;
    form.words[word] = value;
    form.words[head - 1] = checksum(1, form.words, head - 1);
    const int64_t start =
        (int64_t)((__int128)form.words[head] * form.words[head - 1] % (POW2(61) - 1));
    const int64_t body = checksum(start, form.words + head + 1, end - head - 1);
    form.words[end] = body & UINT32_MAX;
    form.words[end + 1] = body >> 32;
    return try_import(form.words, form.bytes);
}

START_TEST(a_later_format_is_named) {
    ASSERT_OK(try_forged(stored("sum_of_f32"), 1, 1));
    ASSERT_REFUSED(try_forged(stored("sum_of_f32"), 1, 2), SW_ERROR_UNSUPPORTED, "format 2",
                   "up to 1");
}
END_TEST

START_TEST(words_that_no_elements_give_are_refused) {
    const struct {
        const char *name;
        int64_t word; /* of the state */
        int64_t value;
    } cases[] = {
        {"sum_of_f32", 0, 0},         {"sum_of_f32", 0, 2},
        {"sum_of_f32", 1, 0},         {"sum_of_f32", 2, -1},
        {"sum_of_f32", 4, POW2(32)},  {"sum_of_f32", 5, -1},
        {"sum_of_f32", 15, 1},        {"sum_of_f32", 15, -2},
        {"means_of_columns", 0, -3},  {"means_of_columns", 2, 1},
        {"norm_of_f64", 138, -1},     {"joint_counts", 6, -1},
        {"minmax_of_i8", 0, 0},       {"minmax_of_i8", 1, 256},
        {"minmax_of_i8", 2, -1},      {"argmin_of_segments", 1, 5},
        {"argmin_of_segments", 2, 0}, {"argmin_of_segments", 1, UINT32_MAX},
        {"argmin_of_segments", 8, 1},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        const exported form = stored(cases[i].name);
        ASSERT_REFUSED(try_forged(form, form.head_words + 1 + cases[i].word, cases[i].value),
                       SW_ERROR_ARGUMENT, "damaged", "no elements could give");
    }
}
END_TEST

START_TEST(extremes_keep_within_their_elements) {
    const exported segments = stored("argmin_of_segments");
    const int64_t position = segments.head_words + 3; /* in a segment of three */
    ASSERT_OK(try_forged(segments, position, INT64_MAX - 2));
    ASSERT_REFUSED(try_forged(segments, position, INT64_MAX - 3), SW_ERROR_ARGUMENT, "cell 0");
    const int64_t seen_in_empty = segments.head_words + 4;
    ASSERT_REFUSED(try_forged(segments, seen_in_empty, 1), SW_ERROR_ARGUMENT, "cell 1");

    sw_accumulator *state = created(SPEC(.op = SW_ARGMAX, .type = SW_I8, .shape = {2}, .ndim = 1));
    take(state, SW_I8, 2, (int8_t[]){0, 1}, 0);
    const exported pair = export_of(state);
    destroy(state);
    ASSERT_OK(try_forged(pair, pair.head_words + 3, INT64_MAX - 1));
    ASSERT_REFUSED(try_forged(pair, pair.head_words + 3, INT64_MAX - 2), SW_ERROR_ARGUMENT, "cell");

    const exported range = stored("minmax_of_i8");
    const int64_t maximum = range.head_words + 3; /* the minimum is -3 */
    ASSERT_OK(try_forged(range, maximum, 128 - 3));
    ASSERT_REFUSED(try_forged(range, maximum, 128 - 4), SW_ERROR_ARGUMENT, "cell 0");
}
END_TEST

START_TEST(parts_that_add_up_to_more_than_a_cell_holds_are_refused) {
    const exported one = stored("sum_of_f32");
    exported two = sum_of_bodies(one, &one);
    const int64_t sign = two.head_words + 1 + 15;
    memset(two.words + sign - 11, 0, 12 * sizeof *two.words);
    ASSERT_OK(try_forged(two, sign, -1));
    ASSERT_OK(try_forged(two, sign - 1, UINT32_MAX));
    ASSERT_REFUSED(try_forged(two, sign, -2), SW_ERROR_ARGUMENT, "no elements could give");
    ASSERT_REFUSED(try_forged(two, sign - 1, POW2(32)), SW_ERROR_ARGUMENT,
                   "no elements could give");
}
END_TEST

/* It may be another good spec, such as one with other bounds. It must not take memory for a size
 * that it only states. */
START_TEST(any_word_in_a_head_is_safe) {
    static const int64_t values[] = {
        0, 1, 3, 9, 15, -1, -2, POW2(31), POW2(32), POW2(40), POW2(61), INT64_MAX, INT64_MIN};
    const exported form = stored(samples[_i].name);
    int refused = 0;
    for (int64_t word = 2; word < form.head_words - 1; word++) {
        for (int i = 0; i < LENGTH(values); i++) {
            const sw_status status = try_forged(form, word, values[i]);
            ck_assert(status == SW_OK || status == SW_ERROR_ARGUMENT);
            refused += status != SW_OK;
        }
    }
    ck_assert_int_gt(refused, 12 * LENGTH(values));
    ck_assert_uint_le(stats_of(test_device).peak, sizeof form.words);
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_loop_test(tests, exports_are_the_stored_files, 0, LENGTH(samples));
    tcase_add_loop_test(tests, stored_files_open_whole_at_any_alignment, 0, LENGTH(samples));
    tcase_add_loop_test(tests, every_flipped_bit_and_every_other_length_is_refused, 0,
                        LENGTH(samples));
    tcase_add_loop_test(tests, a_sum_of_bodies_is_the_merger, 0, LENGTH(samples));
    tcase_add_test(tests, a_sum_of_bodies_of_different_specs_is_refused);
    tcase_add_test(tests, a_later_format_is_named);
    tcase_add_test(tests, words_that_no_elements_give_are_refused);
    tcase_add_test(tests, extremes_keep_within_their_elements);
    tcase_add_test(tests, parts_that_add_up_to_more_than_a_cell_holds_are_refused);
    tcase_add_loop_test(tests, any_word_in_a_head_is_safe, 0, LENGTH(samples));
}
