/* Dots, variances and sparse products take short cuts that hold only for some lengths and some
 * exponents. These lie on both sides of each limit, and must give the bits of the reference. */
#include "arithmetic/interval.h"
#include "tests/support/arrays.h"

#include <spanwide/accumulator.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS = 250,
    MOST_ELEMENTS = 140000,
    USUAL_ELEMENTS = 2200,
    MOST_RESULTS = USUAL_ELEMENTS + 2,
    STATE_BYTES = 4096
};

#define ONE_OF(...) ((const int[]){__VA_ARGS__}[below(LENGTH(((const int[]){__VA_ARGS__})))])

static uint64_t operands[2][MOST_ELEMENTS];
static int32_t indices[MOST_ELEMENTS];
static int32_t cuts[MOST_RESULTS + 1];

typedef struct trial {
    sw_type type;
    sw_type result_type;
    int64_t results;
    int64_t length;
    bool are_columns;
    bool has_segments;
    int64_t ddof;
} trial;

static int below(int64_t limit) {
    return (int)(lrand48() % limit);
}

/* Few bits make ties, and a large mean makes a variance cancel. */
static void draw_operand(sw_type type, int64_t count, char *to) {
    const int top = sw_top_exponent(type);
    const int scale = type == SW_F64 && below(2)
                          ? ONE_OF(-530, -500, -450, -400, -350, 450, 505, 995)
                          : ONE_OF(0, 0, 0, top - 1, sw_unit_exponent(type) + 4);
    const int spread = ONE_OF(1, 1, 4, 30, 60, top);
    const int bits = ONE_OF(1, 3, 12, 27, 53, 53);
    const double mean = below(4) ? 0 : ldexp(1, scale + below(40));
    const int signs = below(4);
    const int64_t odds = ONE_OF(1, 40, 1000, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX);
    const double special = (const double[]){0, -0.0, INFINITY, NAN}[below(4)];
    const uint32_t width = (uint32_t)sw_type_bytes(type);
    for (int64_t i = 0; i < count; i++) {
        const double fraction = floor(ldexp(drand48() + drand48() * 0x1p-40, bits));
        const double size = mean + ldexp(fraction, scale - bits - below(spread));
        const double value = below(odds) == 0                 ? special
                             : (signs < 2 ? signs : below(2)) ? -size
                                                              : size;
        sw_store_bits(to + i * width, width,
                      isnan(value) ? sw_format_nan(sw_format_of(type)) : sw_narrowed(type, value));
    }
}

static trial draw_trial(sw_type type, int round) {
    trial next = {.type = type,
                  .result_type =
                      below(2) ? type : (sw_type)ONE_OF(SW_F16, SW_BF16, SW_F32, SW_F64)};
    next.length = round % 50 == 0 ? (1 << 16) + below(2)
                                  : ONE_OF(1, 2, 3, 4, 7, 15, 16, 19, 64, 256, 257, 531);
    next.results = 2 + below(USUAL_ELEMENTS / next.length + 1);
    next.are_columns = below(2) || round % 50 == 0;
    next.has_segments = !next.are_columns && below(2);
    next.ddof = below(3);
    const int64_t count = next.results * next.length;
    draw_operand(type, count, (char *)operands[0]);
    draw_operand(type, count, (char *)operands[1]);
    for (int64_t i = 0; i < count; i++) {
        indices[i] = below(next.results);
    }
    for (int64_t i = 1; i <= next.results; i++) {
        cuts[i] = below(3) ? (int32_t)(i * next.length - below(next.length)) : cuts[i - 1];
    }
    return next;
}

typedef struct answers {
    uint64_t results[6][MOST_RESULTS];
    char states[2][STATE_BYTES];
} answers;

/* The state has every bit of the sums, which a rounded result would hide. */
static void export_state(sw_stream *stream, const sw_array *values, const sw_array *factors,
                         char *state) {
    const sw_accumulator_spec spec = {sizeof spec, factors ? SW_SUM : SW_VAR, values->type,
                                      .flags = factors ? SW_PRODUCTS : 0};
    const sw_update_options options = {.size = sizeof options, .weights = factors};
    sw_accumulator *sum = NULL;
    ASSERT_OK(sw_accumulator_create(stream, &spec, &sum));
    ASSERT_OK(sw_accumulator_update(stream, sum, values, &options));
    ASSERT_OK(sw_accumulator_export(stream, sum, state, STATE_BYTES));
    ASSERT_OK(sw_accumulator_destroy(stream, sum));
}

static void answer(sw_device *device, const trial *of, answers *to) {
    sw_stream *stream = sw_default_stream(device);
    const int64_t count = of->results * of->length;
    const int64_t shape[2] = {of->are_columns ? of->length : of->results,
                              of->are_columns ? of->results : of->length};
    sw_array flat[2];
    sw_array shaped[2];
    for (int i = 0; i < 2; i++) {
        flat[i] = wrapped(device, operands[i], of->type, SHAPE(count));
        shaped[i] = of->has_segments ? flat[i] : wrapped(device, operands[i], of->type, 2, shape);
    }
    sw_array results[LENGTH(to->results)];
    for (int i = 0; i < LENGTH(results); i++) {
        results[i] = wrapped(device, to->results[i], of->result_type, SHAPE(of->results));
    }
    memset(to, 0, sizeof *to);
    const sw_array offsets = wrapped(device, cuts, SW_I32, SHAPE(of->results + 1));
    sw_reduce_options options = {.size = sizeof options,
                                 .axes = of->has_segments  ? 0
                                         : of->are_columns ? 1
                                                           : 2,
                                 .offsets = of->has_segments ? &offsets : NULL};
    ASSERT_OK(sw_dot(stream, &results[0], &shaped[0], &shaped[1], &options));
    options.ddof = of->ddof;
    ASSERT_OK(sw_reduce(stream, SW_VAR, &results[1], &shaped[0], &options));
    options.flags = SW_SKIP_NAN;
    ASSERT_OK(sw_reduce(stream, SW_STD, &results[2], &shaped[1], &options));

    const sw_array index = wrapped(device, indices, SW_I32, SHAPE(count));
    const sw_sparse_options adds = {.size = sizeof adds, .flags = SW_ACCUMULATE};
    ASSERT_OK(sw_sparse_product(stream, &results[3], &offsets, &index, &flat[0], &flat[1], NULL));
    memcpy(to->results[4], to->results[0], sizeof to->results[0]);
    ASSERT_OK(sw_sparse_product(stream, &results[4], &offsets, &index, NULL, &flat[1], &adds));
    if (of->length <= USUAL_ELEMENTS) {
        const sw_array first = wrapped(device, cuts, SW_I32, SHAPE(3));
        const sw_array table =
            wrapped(device, operands[1], of->type, SHAPE(of->results, of->length));
        const sw_array rows =
            wrapped(device, to->results[5], of->result_type, SHAPE(2, of->length));
        ASSERT_OK(sw_sparse_product(stream, &rows, &first, &index, &flat[0], &table, &adds));
    }
    export_state(stream, &flat[0], &flat[1], to->states[0]);
    export_state(stream, &flat[0], NULL, to->states[1]);
}

START_TEST(short_cuts_give_the_bits_of_the_reference) {
    static answers ours;
    static answers expected;
    sw_device *reference = open_device("cpu_ref");
    srand48(_i);
    for (int round = 0; round < ROUNDS; round++) {
        const trial next = draw_trial((sw_type)_i, round);
        answer(test_device, &next, &ours);
        answer(reference, &next, &expected);
        for (int i = 0; i < LENGTH(ours.results); i++) {
            ck_assert_msg(memcmp(ours.results[i], expected.results[i], sizeof *ours.results) == 0,
                          "round %d differs in call %d", round, i);
        }
        ck_assert_msg(memcmp(ours.states, expected.states, sizeof ours.states) == 0,
                      "round %d differs in a state", round);
    }
    sw_close(reference);
}
END_TEST

/* The first rows all lose bits, so losses are only bounded when the ties and zeros come. */
START_TEST(a_sparse_product_may_change_its_kind_of_sums) {
    enum {
        ROWS = 1000,
        ENTRIES = 30,
        COLUMNS = 8
    };
    static double ours[ROWS * COLUMNS];
    static double expected[ROWS * COLUMNS];
    const sw_type type = _i % 2 ? SW_F64 : SW_F32;
    const int64_t columns = _i / 2 ? COLUMNS : 1;
    const uint32_t width = (uint32_t)sw_type_bytes(type);
    srand48(_i);
    for (int64_t i = 0; i < ROWS * ENTRIES; i++) {
        const double table = 1 + drand48() + drand48() * 0x1p-30;
        const double weight = i < ROWS * ENTRIES / 2 ? ldexp(drand48() - 0.5, below(20))
                              : below(8)             ? 0
                                                     : ONE_OF(-1, 1);
        sw_store_bits((char *)operands[0] + i * width, width, sw_narrowed(type, weight));
        sw_store_bits((char *)operands[1] + i * width, width, sw_narrowed(type, table));
        indices[i] = below(ROWS);
        cuts[i / ENTRIES + 1] = (int32_t)i + 1;
    }
    sw_device *devices[2] = {test_device, open_device("cpu_ref")};
    memset(ours, 0, sizeof ours);
    memset(expected, 0, sizeof expected);
    for (int i = 0; i < 2; i++) {
        const sw_array offsets = wrapped(devices[i], cuts, SW_I32, SHAPE(ROWS + 1));
        const sw_array index = wrapped(devices[i], indices, SW_I32, SHAPE(ROWS * ENTRIES));
        const sw_array weights = wrapped(devices[i], operands[0], type, SHAPE(ROWS * ENTRIES));
        const sw_array table = wrapped(devices[i], operands[1], type, SHAPE(ROWS, columns));
        const sw_array result =
            wrapped(devices[i], i == 0 ? ours : expected, type, SHAPE(ROWS, columns));
        ASSERT_OK(sw_sparse_product(sw_default_stream(devices[i]), &result, &offsets, &index,
                                    &weights, &table, NULL));
    }
    ck_assert(memcmp((char *)ours, (char *)expected, sizeof ours) == 0);
    sw_close(devices[1]);
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_loop_test(tests, short_cuts_give_the_bits_of_the_reference, SW_F16, SW_F64 + 1);
    tcase_add_loop_test(tests, a_sparse_product_may_change_its_kind_of_sums, 0, 4);
}
