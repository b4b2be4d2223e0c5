/* Scatters and gathers along an axis. Every backend, the reference too, gets them as the library
 * has laid them out, so here they are compared with loops over the caller's own arrays. */
#include "tests/api/calls/blocks.h"
#include "tests/backends/oracle/seeded.h"

#include <string.h>

#define OPTIONS(...) (&(sw_index_options){.size = sizeof(sw_index_options), __VA_ARGS__})

enum {
    MOST_AXES = 4,
    ROOM = 1 << 14 /* It holds any array that is drawn, from its middle on in either direction. */
};

static sw_status call_along(int scatters, const sw_array *table, const sw_array *index,
                            const sw_array *values, int32_t axis, const sw_index_options *options) {
    return scatters ? sw_scatter_along_axis(test_stream, table, index, values, axis, options)
                    : sw_gather_along_axis(test_stream, values, table, index, axis, options);
}

START_TEST(the_axis_and_the_shapes_are_checked) {
    const sw_array table = in_block(0, SW_F32, SHAPE(2, 3));
    const sw_array index = in_block(1, SW_I16, SHAPE(2, 4));
    const sw_array values = in_block(2, SW_F32, SHAPE(2, 4));
    ASSERT_OK(call_along(_i, &table, &index, &values, 1, NULL));
    ASSERT_OK(call_along(_i, &table, &index, &values, -1, NULL));
    ASSERT_INVALID(call_along(_i, &table, &index, &values, 2, NULL), "axis is 2", "-2 to 1");
    ASSERT_INVALID(call_along(_i, &table, &index, &values, -3, NULL), "axis is -3");
    ASSERT_INVALID(call_along(_i, &table, &index, &values, INT32_MIN, NULL), "axis is -2147483648");
    ASSERT_INVALID(call_along(_i, &table, &index, &values, 0, NULL), "index", "(2, 4)", "(2, 3)");

    const sw_array flat = in_block(1, SW_I16, SHAPE(8));
    const sw_array fewer = in_block(2, SW_F32, SHAPE(2, 3));
    const sw_array lone = scalar(0, SW_F32);
    ASSERT_INVALID(call_along(_i, &table, &flat, &values, 1, NULL), "index: ndim is 1", "2");
    ASSERT_INVALID(call_along(_i, &table, &index, &fewer, 1, NULL), "values", "(2, 3)", "(2, 4)");
    ASSERT_INVALID(call_along(_i, &lone, &index, &values, 0, NULL), "table: ndim is 0");
}
END_TEST

static int64_t draw(int64_t limit) {
    return random_between(0, limit - 1);
}

/* The axes lie in any order, with gaps. An input's may also run backward, or be broadcast. */
static sw_array draw_array(int32_t *room, int32_t ndim, const int64_t *shape, int is_input) {
    sw_array array = wrapped(test_device, room + ROOM / 2, SW_I32, ndim, shape);
    const int64_t turn = draw(2) * draw(ndim);
    int64_t stride = 1 + draw(2) * draw(2);
    for (int32_t step = ndim - 1; step >= 0; step--) {
        const int64_t axis = (step + turn) % ndim;
        array.strides[axis] = !is_input      ? stride
                              : draw(3) == 0 ? 0
                              : draw(4) == 0 ? -stride
                                             : stride;
        stride = stride * (shape[axis] > 0 ? shape[axis] : 1) + draw(2) * draw(3);
        array.strides[axis] =
            shape[axis] == 1 ? INT64_MIN : array.strides[axis]; /* It is unused. */
    }
    return array;
}

static int32_t *element(const sw_array *array, int32_t *room, const int64_t *place) {
    int64_t offset = ROOM / 2;
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        offset += place[axis] * array->strides[axis];
    }
    return room + offset;
}

START_TEST(any_layouts_give_what_plain_loops_do) {
    enum {
        TABLE,
        INDEX,
        VALUES
    };
    static int32_t given[3][ROOM];
    static int32_t expected[3][ROOM];
    const int scatters = _i > 0;
    const sw_combine combine = _i == 2 ? SW_COMBINE_ADD : SW_COMBINE_REPLACE;
    for (int round = 0; round < 1000; round++) {
        const int32_t ndim = 1 + (int32_t)draw(MOST_AXES);
        const int32_t axis = (int32_t)draw(ndim);
        int64_t shape[MOST_AXES];
        int64_t count = 1;
        for (int32_t each = 0; each < ndim; each++) {
            shape[each] = 1 + draw(4);
            count *= shape[each];
        }
        const sw_array index = draw_array(given[INDEX], ndim, shape, 1);
        const sw_array values = draw_array(given[VALUES], ndim, shape, scatters);
        const int64_t length = shape[axis] = draw(6);
        const sw_array table = draw_array(given[TABLE], ndim, shape, !scatters);
        for (int32_t i = 0; i < ROOM; i++) {
            given[TABLE][i] = i;
            given[INDEX][i] = (int32_t)(draw(2 * length + 2) - length - 1);
            given[VALUES][i] = 100000 + i;
        }
        memcpy(expected, given, sizeof given);

        sw_fault wanted = {.position = -1};
        for (int64_t position = 0; position < count; position++) {
            int64_t place[MOST_AXES];
            for (int64_t each = ndim - 1, rest = position; each >= 0; each--) {
                place[each] = rest % index.shape[each];
                rest /= index.shape[each];
            }
            int32_t *value = element(&values, expected[VALUES], place);
            const int64_t named = *element(&index, expected[INDEX], place);
            place[axis] = named < 0 ? named + length : named;
            if (place[axis] < 0 || place[axis] >= length) {
                wanted.position = wanted.count++ == 0 ? position : wanted.position;
                *value = scatters ? *value : 0;
                continue;
            }
            int32_t *in_table = element(&table, expected[TABLE], place);
            *(scatters ? in_table : value) =
                (scatters ? *value : *in_table) + (combine == SW_COMBINE_ADD ? *in_table : 0);
        }

        sw_fault fault;
        ASSERT_OK(call_along(
            scatters, &table, &index, &values, axis,
            OPTIONS(.flags = SW_FROM_END, .combine = combine, .resources.fault = &fault)));
        ck_assert_msg(memcmp(given, expected, sizeof given) == 0, "round %d differs", round);
        ASSERT_FAULT(fault, wanted.count > 0 ? SW_FAULT_INDEX : SW_FAULT_NONE, wanted.count,
                     wanted.position);
    }
}
END_TEST

/* A query reads no data, so the table can be far longer than its block. */
START_TEST(gaps_in_a_table_take_no_scratch) {
    const sw_array table = {blocks[3], test_device, SW_F64, 2, {4, 5}, {POW2(33), 1}};
    const sw_array index = in_block(0, SW_I16, SHAPE(4, 3));
    const sw_array values = in_block(1, SW_F64, SHAPE(4, 3));
    sw_scratch scratch = {0};
    ASSERT_OK(
        sw_scatter_along_axis(test_stream, &table, &index, &values, 1,
                              OPTIONS(.combine = SW_COMBINE_ADD, .resources.query = &scratch)));
    ck_assert_uint_le(scratch.preferred, 1000);
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, "cpu_ref");
    tcase_add_loop_test(tests, the_axis_and_the_shapes_are_checked, 0, 2);
    tcase_add_loop_test(tests, any_layouts_give_what_plain_loops_do, 0, 3);
    tcase_add_test(tests, gaps_in_a_table_take_no_scratch);
}
