/* All but reductions on random views, against loops over the caller's own shape and strides.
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

static void try_histogram(const view *input, const numbers *list, int round) {
    const int64_t lo = random_between(-120, 60);
    const int64_t hi = lo + random_size(8);
    const sw_bins bins = {sizeof bins,
                          random_size(7),
                          sw_bound_i64(lo),
                          one_in(2) ? sw_bound_i64(hi) : sw_bound_f64((double)hi + 0.25),
                          one_in(2) ? SW_CLOSED : 0,
                          NULL};
    const view counts = published_output(SW_U64, (extents){1, {bins.count}});
    const view outside = published_output(SW_U64, (extents){1, {SW_OUTSIDE_COUNT}});
    const sw_histogram_options options = {.size = sizeof options,
                                          .outside = one_in(3) ? NULL : &outside.array};
    ASSERT_OK(sw_histogram(test_stream, &counts.array, &input->array, &bins, &options));
    const numbers expected = expected_counts(list, &bins, NULL);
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

START_TEST(histograms) {
    for (int round = 0, end = rounds(240); round < end; round++) {
        const view input = random_input((sw_type)(SW_I8 + round % SW_F64),
                                        random_extents(SW_MAX_DIMS, MAX_ELEMENTS));
        const numbers list = elements(&input);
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
    tcase_add_test(tests, histograms);
    tcase_add_test(tests, scatters_and_gathers);
}
