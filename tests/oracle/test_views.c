/* Every operation on random views, against loops over the caller's own shape and strides.
 * All backends get their axes from one simplifier, so comparing them cannot find its mistakes. */
#include "answers.h"
#include "random.h"
#include "view.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ELEMENTS = 6000
};

static sw_type random_type(sw_type last) {
    return (sw_type)random_between(SW_I8, last);
}

static view published_output(sw_type type, extents size) {
    const view output = random_view(test_device, type, size, OUTPUT);
    publish(&output);
    return output;
}

static void check_fault(sw_fault_kind kind, int64_t count, int64_t position, int round) {
    sw_fault fault;
    const sw_status status = sw_sync(test_stream, &fault);
    ck_assert_msg(status == (count > 0 ? SW_ERROR_FAULT : SW_OK), "round %d: sw_sync gave \"%s\"",
                  round, sw_status_text(status));
    ASSERT_FAULT(fault, count > 0 ? kind : SW_FAULT_NONE, (uint64_t)count,
                 count > 0 ? position : -1);
}

static void try_fill(int round) {
    const view to =
        published_output(random_type(SW_C128), random_extents(SW_MAX_DIMS, MAX_ELEMENTS));
    const uint64_t value[2] = {one_in(4) ? 0 : random_bits(), one_in(4) ? 0 : random_bits()};
    ASSERT_OK(sw_fill(test_stream, &to.array, value));
    for (int64_t i = 0; i < to.count; i++) {
        memcpy(element(&to, i), value, sw_type_bytes(to.array.type));
    }
    check_and_free(&to, "a fill", round);
}

static void try_copy(int round) {
    const sw_type type = random_type(SW_C128);
    const extents size = random_extents(SW_MAX_DIMS, MAX_ELEMENTS);
    const view to = random_view(round % 4 == 0 ? NULL : test_device, type, size, OUTPUT);
    const view from = random_view(round % 4 == 1 ? NULL : test_device, type, size, INPUT);
    publish(&to);
    publish(&from);
    ASSERT_OK(sw_copy(test_stream, &to.array, &from.array));
    for (int64_t i = 0; i < to.count; i++) {
        memcpy(element(&to, i), element(&from, i), sw_type_bytes(type));
    }
    check_and_free(&to, "a copy", round);
    check_and_free(&from, "a copy's source", round);
}

START_TEST(fills_and_copies) {
    for (int round = 0, end = rounds(300); round < end; round++) {
        try_fill(round);
        try_copy(round);
    }
}
END_TEST

/* Draws on a few values, so that extremes tie; and has few NaNs, so that they lie deep. */
static view random_input(sw_type type) {
    const view input =
        random_view(test_device, type, random_extents(SW_MAX_DIMS, MAX_ELEMENTS), INPUT);
    uint64_t palette[256];
    const int64_t colours = random_size(8);
    const int small = one_in(2);
    for (int64_t i = 0; i < colours; i++) {
        do {
            palette[i] = small ? nearest_element(type, (double)random_between(-400, 400) / 4)
                               : random_element(type);
        } while (is_nan(type, palette[i]));
    }
    const int64_t nan_odds = one_in(3) ? random_size(10) : INT32_MAX;
    for (int64_t i = 0; i < input.count; i++) {
        const int nan = is_float(type) && one_in(nan_odds);
        set_element(&input, i, nan ? all_bits(type) : palette[random_between(0, colours - 1)]);
    }
    publish(&input);
    return input;
}

static void try_sum(const view *input, const numbers *list, uint32_t flags, int round) {
    sw_type type = sw_type_kind_of(list->type) == SW_KIND_SIGNED ? SW_I64 : SW_U64;
    type = is_float(list->type) ? (sw_type)random_between(SW_F16, SW_F64) : type;
    const view result = published_output(type, (extents){0});
    const sw_reduce_options options = {.size = sizeof options, .flags = flags};
    const answer expected = expected_sum(list, type, flags);
    ASSERT_OK(sw_reduce(test_stream, SW_SUM, &result.array, &input->array, &options));
    check_fault(SW_FAULT_OVERFLOW, expected.overflows, 0, round);
    set_element(&result, 0, expected.bits);
    check_and_free(&result, "a sum", round);
}

static void try_extreme(sw_reduce_op op, const view *input, const numbers *list, uint32_t flags,
                        int round) {
    const int positional = op == SW_ARGMIN || op == SW_ARGMAX;
    const view value = published_output(list->type, (extents){0});
    const view position = published_output(SW_I64, (extents){0});
    const sw_reduce_options options = {.size = sizeof options,
                                       .flags = flags,
                                       .value = positional && one_in(2) ? &value.array : NULL};
    const sw_array *result = positional ? &position.array : &value.array;
    ASSERT_STATUS(sw_reduce(test_stream, op, result, &input->array, &options),
                  list->count > 0 ? SW_OK : SW_ERROR_ARGUMENT);
    if (list->count > 0) {
        const answer expected = expected_extreme(list, op == SW_MAX || op == SW_ARGMAX, flags);
        if (positional) {
            set_element(&position, 0, (uint64_t)expected.position);
        }
        if (!positional || options.value != NULL) {
            set_element(&value, 0, expected.bits);
        }
    }
    check_and_free(&position, sw_reduce_op_name(op), round);
    check_and_free(&value, sw_reduce_op_name(op), round);
}

static void try_histogram(const view *input, const numbers *list, int round) {
    const int64_t lo = random_between(-120, 60);
    const int64_t hi = lo + random_size(8);
    const sw_bins bins = {sizeof bins, random_size(7), sw_bound_i64(lo),
                          one_in(2) ? sw_bound_i64(hi) : sw_bound_f64((double)hi + 0.25),
                          one_in(2) ? SW_CLOSED : 0};
    const view counts = published_output(SW_U64, (extents){1, {bins.count}});
    const view outside = published_output(SW_U64, (extents){1, {SW_OUTSIDE_COUNT}});
    const sw_histogram_options options = {.size = sizeof options,
                                          .outside = one_in(3) ? NULL : &outside.array};
    ASSERT_OK(sw_histogram(test_stream, &counts.array, &input->array, &bins, &options));
    const numbers expected = expected_counts(list, &bins);
    for (int64_t i = 0; i < bins.count; i++) {
        set_element(&counts, i, expected.bits[i]);
    }
    for (int64_t i = 0; options.outside != NULL && i < SW_OUTSIDE_COUNT; i++) {
        set_element(&outside, i, expected.bits[bins.count + i]);
    }
    free(expected.bits);
    check_and_free(&counts, "a histogram", round);
    check_and_free(&outside, "the counts outside", round);
}

START_TEST(reductions_and_histograms) {
    for (int round = 0, end = rounds(240); round < end; round++) {
        const view input = random_input((sw_type)(SW_I8 + round % SW_F64));
        const numbers list = elements(&input);
        const uint32_t flags = one_in(2) ? SW_SKIP_NAN : 0;
        try_sum(&input, &list, flags, round);
        for (sw_reduce_op op = SW_MIN; op <= SW_ARGMAX; op++) {
            try_extreme(op, &input, &list, flags, round);
        }
        try_histogram(&input, &list, round);
        free(list.bits);
        check_and_free(&input, "an input", round);
    }
}
END_TEST

/* The row of the table that an index names; -1 if there is none. */
static int64_t slot_of(sw_type type, uint64_t bits, int64_t base, int64_t slots) {
    const int negative = sw_type_kind_of(type) == SW_KIND_SIGNED && bits >= top_bit(type);
    const int inside = !negative && bits >= (uint64_t)base && bits < (uint64_t)(base + slots);
    return inside ? (int64_t)bits - base : -1;
}

static void choose_indices(const view *index, int64_t base, int64_t slots) {
    const sw_type type = index->array.type;
    const int64_t bad_odds = one_in(2) ? random_size(8) : INT32_MAX;
    const int distinct = one_in(2);
    const numbers order = new_numbers(SW_U64, slots);
    for (int64_t slot = 0; slot < slots; slot++) {
        order.bits[slot] = (uint64_t)(slot + base);
    }
    shuffle(order.bits, slots);
    for (int64_t i = 0; i < index->count; i++) {
        const uint64_t good = slots == 0 ? 0
                              : distinct ? order.bits[i % slots]
                                         : order.bits[random_between(0, slots - 1)];
        /* The last two look good once cut to 32 bits, or stripped of their sign. */
        const uint64_t bad[] = {(uint64_t)(base - 1), (uint64_t)(base + slots),
                                random_element(type), good + POW2(32), good | top_bit(type)};
        set_element(index, i, one_in(bad_odds) ? RANDOM_ITEM(bad) : good);
    }
    free(order.bits);
}

static int repeats(const numbers *indices, int64_t base, int64_t slots) {
    const numbers uses = new_numbers(SW_U64, slots);
    int found = 0;
    for (int64_t i = 0; i < indices->count; i++) {
        const int64_t slot = slot_of(indices->type, indices->bits[i], base, slots);
        found |= slot >= 0 && uses.bits[slot]++ > 0;
    }
    free(uses.bits);
    return found;
}

/* Applies a scatter or a gather to the models, and checks the stream's fault. */
static void model_indexing(int scatter, const view *table, const numbers *indices,
                           const view *values, int64_t base, int round) {
    const int64_t row_length = values->count > 0 ? values->count / indices->count : 0;
    const size_t width = sw_type_bytes(table->array.type);
    int64_t bad = 0;
    int64_t first_bad = -1;
    for (int64_t i = 0; values->count > 0 && i < indices->count; i++) {
        const int64_t slot = slot_of(indices->type, indices->bits[i], base, table->array.shape[0]);
        if (slot < 0 && bad++ == 0) {
            first_bad = i;
        }
        for (int64_t column = 0; column < row_length; column++) {
            unsigned char *value = element(values, i * row_length + column);
            if (slot >= 0) {
                unsigned char *entry = element(table, slot * row_length + column);
                memcpy(scatter ? entry : value, scatter ? value : entry, width);
            } else if (!scatter) {
                memset(value, 0, width);
            }
        }
    }
    check_fault(SW_FAULT_INDEX, bad, first_bad, round);
}

static void try_indexing(int scatter, int round) {
    const sw_type type = random_type(SW_C128);
    const extents row = one_in(3) ? (extents){0} : random_extents(SW_MAX_DIMS - 1, random_size(7));
    const extents items = random_extents(SW_MAX_DIMS - row.ndim, row.ndim > 0 ? 100 : MAX_ELEMENTS);
    const int64_t slots = one_in(40) ? 0 : random_size(row.ndim > 0 ? 8 : 14);
    const view table = random_view(test_device, type, joined((extents){1, {slots}}, row),
                                   scatter ? OUTPUT : INPUT);
    const view values =
        random_view(test_device, type, joined(items, row), scatter ? INPUT : OUTPUT);
    const view index = random_view(test_device, random_type(SW_U64), items, INPUT);
    sw_index_options options = {.size = sizeof options};
    options.base = one_in(2);
    options.locality = (sw_locality)random_between(SW_LOCALITY_AUTO, SW_LOCALITY_RANDOM);
    choose_indices(&index, options.base, slots);
    const numbers indices = elements(&index);
    options.flags = !repeats(&indices, options.base, slots) && one_in(2) ? SW_UNIQUE : 0;
    publish(&table);
    publish(&values);
    publish(&index);

    if (scatter) {
        ASSERT_OK(sw_scatter(test_stream, &table.array, &index.array, &values.array, &options));
    } else {
        ASSERT_OK(sw_gather(test_stream, &values.array, &table.array, &index.array, &options));
    }
    model_indexing(scatter, &table, &indices, &values, options.base, round);
    free(indices.bits);
    check_and_free(&table, scatter ? "a scatter's table" : "a gather's table", round);
    check_and_free(&values, scatter ? "a scatter's values" : "a gather's values", round);
    check_and_free(&index, "an index", round);
}

START_TEST(scatters_and_gathers) {
    for (int round = 0, end = rounds(600); round < end; round++) {
        try_indexing(round % 2, round);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_test(tests, fills_and_copies);
    tcase_add_test(tests, reductions_and_histograms);
    tcase_add_test(tests, scatters_and_gathers);
}
