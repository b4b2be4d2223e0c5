/* The scratch that scatter and gather ask for, at sizes that no memory holds. A query touches no
 * array, so their addresses are made up. */
#include "tests/support/arrays.h"

#include <stdbool.h>

#define KIB (UINT64_C(1) << 10)
#define GIB (UINT64_C(1) << 30)

static const struct {
    sw_type type;
    uint64_t sum_bytes;
} types[] = {{SW_U8, 8}, {SW_I64, 8}, {SW_F16, 48}, {SW_BF16, 104}, {SW_F32, 104}, {SW_F64, 560}};

static const int64_t counts[] = {2, 1000, POW2(16), POW2(24) + 1, POW2(29), POW2(32) + 512};
static const int64_t lengths[] = {1, 300, POW2(20), POW2(28), POW2(32) - 1, POW2(36)};
static const int64_t widths[] = {1, 3, 768};

typedef struct sizes {
    int64_t count;
    int64_t slots;
    int64_t columns;
} sizes;

static void *made_up(int power) {
    return (void *)POW2(power); // NOLINT(performance-no-int-to-ptr)
}

static sw_scratch scratch_for(sw_type type, sizes of, bool gathers, sw_index_options options) {
    const sw_array index = wrapped(test_device, made_up(56), SW_I64, SHAPE(of.count));
    const sw_array table = wrapped(test_device, made_up(57), type, SHAPE(of.slots, of.columns));
    const sw_array values = wrapped(test_device, made_up(58), type, SHAPE(of.count, of.columns));
    sw_scratch scratch = {0};
    options.size = sizeof options;
    options.resources.query = &scratch;
    ASSERT_OK(gathers ? sw_gather(test_stream, &values, &table, &index, &options)
                      : sw_scatter(test_stream, &table, &index, &values, &options));
    ck_assert_uint_le(scratch.least, scratch.preferred);
    ck_assert_uint_le(scratch.preferred, 33 * GIB);
    return scratch;
}

static sizes sizes_at(int number) {
    return (sizes){counts[number % LENGTH(counts)],
                   lengths[number / LENGTH(counts) % LENGTH(lengths)],
                   widths[number / LENGTH(counts) / LENGTH(lengths)]};
}

enum {
    SIZES = LENGTH(counts) * LENGTH(lengths) * LENGTH(widths)
};

START_TEST(repeats_take_scratch_by_their_indices) {
    const sw_type type = types[_i].type;
    for (int number = 0; number < SIZES; number++) {
        const sizes of = sizes_at(number);
        const uint64_t row_bytes = (uint64_t)of.columns * types[_i].sum_bytes;
        const uint64_t rows = (uint64_t)(of.count < of.slots ? of.count : of.slots);
        for (uint64_t combine = SW_COMBINE_REPLACE; combine <= SW_COMBINE_MAX; combine++) {
            const sw_scratch scratch =
                scratch_for(type, of, false, (sw_index_options){.combine = combine});
            const bool adds_floats =
                combine == SW_COMBINE_ADD && sw_type_kind_of(type) == SW_KIND_FLOAT;
            const uint64_t share = adds_floats ? rows * row_bytes / 1024 : 0;
            ck_assert_uint_le(scratch.least, 16 + (share > 64 * KIB ? share : 64 * KIB));
            ck_assert_uint_le(scratch.preferred,
                              64 * KIB + (uint64_t)of.count * (25 + 3 * row_bytes));
        }
    }
}
END_TEST

START_TEST(many_repeats_take_scratch_by_their_table) {
    const sw_index_options adds = {.combine = SW_COMBINE_ADD};
    for (int64_t count = POW2(20); count <= POW2(30); count *= 32) {
        const sizes of = {count, 300, 1};
        ck_assert_uint_le(scratch_for(types[_i].type, of, false, adds).preferred,
                          KIB + (uint64_t)of.slots * types[_i].sum_bytes);
    }
}
END_TEST

START_TEST(distinct_indices_can_do_without_scratch) {
    for (int number = 0; number < 2 * SIZES; number++) {
        const sizes of = sizes_at(number / 2);
        const bool gathers = number % 2;
        sw_index_options options = {.flags = SW_UNIQUE};
        const sw_scratch unhinted = scratch_for(types[_i].type, of, gathers, options);
        ck_assert_uint_eq(unhinted.least, 0);
        ck_assert_uint_le(unhinted.preferred, 4 * KIB + (uint64_t)of.count * 13);

        options.locality = SW_LOCALITY_LOCAL;
        ck_assert_uint_eq(scratch_for(types[_i].type, of, gathers, options).preferred, 0);
        options.flags |= SW_ALL_OR_NOTHING;
        ck_assert_uint_eq(scratch_for(types[_i].type, of, gathers, options).preferred, 16);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_loop_test(tests, repeats_take_scratch_by_their_indices, 0, LENGTH(types));
    tcase_add_loop_test(tests, many_repeats_take_scratch_by_their_table, 0, LENGTH(types));
    tcase_add_loop_test(tests, distinct_indices_can_do_without_scratch, 0, LENGTH(types));
}
