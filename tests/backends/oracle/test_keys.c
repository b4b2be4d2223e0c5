/* A reduction by key equals that of segments, once the rows are sorted by key. Other suites compare
 * segments with MPFR. */
#include "tests/backends/oracle/numbers.h"
#include "tests/backends/oracle/seeded.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_GROUPS = 16,
    MOST_ROWS = 128,
    MOST_COLUMNS = 3,
    MOST_RESULTS = MOST_GROUPS * MOST_COLUMNS
};

typedef struct grouping {
    int64_t groups;
    int64_t rows;
    int64_t columns;
    int64_t base;
    int16_t keys[MOST_ROWS];
    int64_t offsets[MOST_GROUPS + 1];
    int64_t order[MOST_ROWS]; /* It lists the rows that have good keys, sorted. */
    sw_fault bad_keys;
} grouping;

static grouping random_grouping(void) {
    grouping made = {random_size(4), random_size(7), random_between(1, MOST_COLUMNS),
                     .base = one_in(3)};
    const int64_t beyond = one_in(4);
    for (int64_t row = made.rows - 1; row >= 0; row--) {
        const int64_t group = random_between(-beyond, made.groups - 1 + beyond);
        made.keys[row] = (int16_t)(group + made.base);
        if (group < 0 || group == made.groups) {
            made.bad_keys = (sw_fault){
                .kind = SW_FAULT_INDEX, .count = made.bad_keys.count + 1, .position = row};
        }
    }
    for (int64_t group = 0, sorted = 0; group < made.groups; made.offsets[++group] = sorted) {
        for (int64_t row = 0; row < made.rows; row++) {
            if (made.keys[row] == group + made.base) {
                made.order[sorted++] = row;
            }
        }
    }
    return made;
}

/* The kinds are any bits with special values, a few binades, small whole numbers, and neighbours.
 */
static numbers random_values(sw_type type, int64_t count) {
    const numbers list = new_numbers(type, count);
    const int64_t kind = random_between(0, 3);
    const uint64_t centre = random_bits();
    for (int64_t i = 0; i < count; i++) {
        const uint64_t choices[] = {
            random_element(type), nearest_element(type, ldexp((double)(int64_t)random_bits(), -58)),
            nearest_element(type, (double)random_between(-3, 3)),
            (centre + (uint64_t)random_between(0, 5)) & all_bits(type)};
        list.bits[i] = choices[kind];
    }
    return list;
}

typedef struct outcome {
    int64_t first[MOST_RESULTS];
    int64_t second[MOST_RESULTS];
    sw_fault fault;
} outcome;

static outcome reduce(sw_reduce_op op, const numbers *list, const grouping *by, sw_type result_type,
                      sw_reduce_options options) {
    const bool is_variance = op == SW_VAR || op == SW_STD;
    const bool has_second = is_variance || op == SW_MINMAX || op == SW_ARGMIN;
    const sw_array arrays[] = {
        upload_numbers(list), new_vector(test_stream, result_type, by->groups * by->columns, NULL),
        new_vector(test_stream, is_variance ? SW_F32 : list->type, by->groups * by->columns, NULL)};
    const sw_array input =
        wrapped(test_device, arrays[0].data, list->type, SHAPE(by->rows, by->columns));
    const sw_array result =
        wrapped(test_device, arrays[1].data, result_type, SHAPE(by->groups, by->columns));
    const sw_array second =
        wrapped(test_device, arrays[2].data, arrays[2].type, SHAPE(by->groups, by->columns));
    options.value = has_second ? &second : NULL;
    ASSERT_OK(sw_reduce(test_stream, op, &result, &input, &options));
    outcome found = {0};
    const sw_status status = sw_sync(test_stream, &found.fault);
    ck_assert(status == SW_OK || status == SW_ERROR_FAULT);
    ASSERT_OK(sw_download(test_stream, found.first, &result));
    if (has_second) {
        ASSERT_OK(sw_download(test_stream, found.second, &second));
    }
    for (int i = 0; i < LENGTH(arrays); i++) {
        free_array(test_stream, &arrays[i]);
    }
    return found;
}

static outcome by_segments(sw_reduce_op op, const numbers *list, const grouping *by,
                           sw_type result_type, sw_reduce_options options) {
    const numbers sorted = new_numbers(list->type, list->count);
    for (int64_t i = 0; i < list->count; i++) {
        sorted.bits[i] = list->bits[by->order[i / by->columns] * by->columns + i % by->columns];
    }
    const sw_array offsets = new_vector(test_stream, SW_I64, by->groups + 1, by->offsets);
    options.offsets = &offsets;
    outcome found = reduce(op, &sorted, by, result_type, options);
    for (int64_t i = 0; (op == SW_ARGMIN || op == SW_ARGMAX) && i < by->groups * by->columns; i++) {
        found.first[i] =
            found.first[i] < 0 ? -1 : by->order[by->offsets[i / by->columns] + found.first[i]];
    }
    found.fault = by->bad_keys.count > 0 ? by->bad_keys : found.fault;
    free_array(test_stream, &offsets);
    free(sorted.bits);
    return found;
}

START_TEST(groups_equal_sorted_segments) {
    const sw_type type = (sw_type)_i;
    for (int round = 0, end = rounds(60); round < end; round++) {
        const sw_reduce_op op = (sw_reduce_op)(SW_SUM + round % SW_COUNT);
        const grouping by = random_grouping();
        const numbers list = random_values(type, by.rows * by.columns);
        sw_type result_type = type;
        ASSERT_OK(sw_reduce_type(op, type, &result_type));
        if (is_float(result_type) && (op == SW_SUM || op >= SW_MEAN) && one_in(2)) {
            result_type = (sw_type)random_between(SW_F16, SW_F64);
        }
        sw_reduce_options options = {.size = sizeof options,
                                     .flags = one_in(2) ? SW_SKIP_NAN : 0,
                                     .ddof =
                                         op == SW_VAR || op == SW_STD ? random_between(0, 2) : 0};
        const outcome expected = by_segments(op, &list, &by, result_type, options);
        const sw_array keys = new_vector(test_stream, SW_I16, by.rows, by.keys);
        options.keys = &keys;
        options.keys_base = by.base;
        const outcome found = reduce(op, &list, &by, result_type, options);
        ck_assert_msg(memcmp(&found, &expected, offsetof(outcome, fault)) == 0,
                      "round %d: the %s differs", round, sw_reduce_op_name(op));
        ASSERT_FAULT(found.fault, expected.fault.kind, expected.fault.count,
                     expected.fault.position);
        free_array(test_stream, &keys);
        free(list.bits);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_loop_test(tests, groups_equal_sorted_segments, SW_I8, SW_F64 + 1);
}
