/* An estimate must not settle a result that it cannot be sure of. These sums lie on a tie, or
 * beside one at every depth, and large terms that cancel hide that from an estimate.
 * ESTIMATES_SEED draws other sums. */
#include "arithmetic/sums.h"
#include "tests/support/arrays.h"

#include <spanwide/accumulator.h>
#include <stdlib.h>

enum {
    ROUNDS = 150,
    MOST_ELEMENTS = 1 << 15
};

static const sw_type types[] = {SW_F16, SW_BF16, SW_F32, SW_F64};

static int64_t below(int64_t limit) {
    return lrand48() % limit;
}

static void store(void *elements, int64_t index, sw_type type, double value) {
    const uint32_t width = (uint32_t)sw_type_bytes(type);
    sw_store_bits((char *)elements + index * width, width,
                  type == SW_F64 ? sw_bits_of_f64(value) : sw_round_f64(value, sw_format_of(type)));
}

typedef struct sums {
    sw_reduce_op op;
    sw_type type;
    sw_type result_type;
    int64_t count;
    int64_t length;
    int64_t result_step; /* The steps count elements. */
    int64_t element_step;
    int64_t odds; /* One sum in so many is hard. */
    uint64_t elements[MOST_ELEMENTS];
} sums;

static double signed_power(int64_t exponent) {
    return ldexp(below(2) ? 1 : -1, (int)exponent);
}

/* The first two terms make a tie, and the third moves the sum off it. */
static void draw_hard_terms(const sums *all, double *terms) {
    const int precision = sw_format_of(all->result_type).fraction_bits + 1;
    const bool squares = sw_op_has(all->op, SW_OP_SQUARES);
    const int64_t top = sw_top_exponent(all->type) / (squares && below(2) ? 2 : 1);
    const int64_t scale = below(4) ? below(8) : below(2 * top + 16) - top - 16;
    const double times = all->op == SW_MEAN ? (double)all->length : 1;
    const int tie = all->op == SW_NORM2 ? precision - 1 : precision;
    terms[0] =
        ldexp(times * (1 + (squares ? 0 : ldexp((double)below(4), 1 - precision))), (int)scale);
    terms[1] = ldexp(times, (int)scale - (squares ? (tie + 1) / 2 : tie));
    terms[2] = below(4) ? signed_power(scale - (precision + below(100)) / (squares ? 2 : 1)) : 0;
    terms[3] = squares && tie % 2 ? terms[1] : 0;
    const int64_t rise = below(3) ? below(60) - 20 : below(2 * top) - top;
    for (int64_t i = 4; !squares && i + 1 < all->length && below(200) > 0; i += 2) {
        terms[i] = (1 + drand48()) * signed_power(scale + rise - below(40));
        terms[i + 1] = -terms[i];
    }
    if (below(16) == 0) {
        const double odd[] = {NAN, INFINITY, -INFINITY, ldexp(1.99, (int)top - 1)};
        terms[below(all->length)] = odd[below(LENGTH(odd))];
    }
}

static void draw_sum(sums *all, int64_t result) {
    static double terms[MOST_ELEMENTS + 4];
    const int64_t kind = below(all->odds) == 0 ? below(16) : -1;
    for (int64_t i = 0; i < all->length; i++) {
        terms[i] = kind < 0 ? drand48() * signed_power(-below(70)) : kind == 0 ? NAN : -0.0;
    }
    if (kind > 1) {
        draw_hard_terms(all, terms);
    }
    for (int64_t left = all->length; left > 0; left--) {
        const int64_t chosen = below(left);
        store(all->elements, result * all->result_step + (left - 1) * all->element_step, all->type,
              terms[chosen]);
        terms[chosen] = terms[left - 1];
    }
}

static sums *draw_sums(sw_reduce_op op, sw_type type, sw_type result_type, bool in_columns) {
    static sums all;
    all.op = op;
    all.type = type;
    all.result_type = result_type;
    all.length = 1 + below(INT64_C(2) << below(14));
    all.count = 1 + below(MOST_ELEMENTS / all.length >> below(2));
    all.count = all.count > 600 ? 1 + below(600) : all.count;
    all.result_step = in_columns ? 1 : all.length;
    all.element_step = in_columns ? all.count : 1;
    all.odds = below(3) ? 1 : 40;
    for (int64_t result = 0; result < all.count; result++) {
        draw_sum(&all, result);
    }
    return &all;
}

static sw_array matrix_of(sw_device *device, sums *all) {
    return (sw_array){all->elements,
                      device,
                      all->type,
                      2,
                      {all->count, all->length},
                      {all->result_step, all->element_step}};
}

/* Each of these writes the same results on any device, as `choice` tells it. */
typedef void summer(sw_device *device, sums *all, int64_t choice, void *results);

static void reduce_axis(sw_device *device, sums *all, int64_t choice, void *results) {
    const sw_array input = matrix_of(device, all);
    const sw_array output = wrapped(device, results, all->result_type, SHAPE(all->count));
    const sw_reduce_options options = {
        .size = sizeof options, .flags = choice % 2 ? SW_SKIP_NAN : 0, .axes = 2};
    ASSERT_OK(sw_reduce(sw_default_stream(device), all->op, &output, &input, &options));
}

static void reduce_segments(sw_device *device, sums *all, int64_t choice, void *results) {
    static int64_t offsets[MOST_ELEMENTS + 1];
    for (int64_t i = 0; i <= all->count; i++) {
        offsets[i] = (i - (i % 50 == 49)) * all->length;
    }
    const sw_array input =
        wrapped(device, all->elements, all->type, SHAPE(all->count * all->length));
    const sw_array cuts = wrapped(device, offsets, SW_I64, SHAPE(all->count + 1));
    const sw_array output = wrapped(device, results, all->result_type, SHAPE(all->count));
    const sw_reduce_options options = {
        .size = sizeof options, .flags = choice % 2 ? SW_SKIP_NAN : 0, .offsets = &cuts};
    ASSERT_OK(sw_reduce(sw_default_stream(device), all->op, &output, &input, &options));
}

/* An all-reduce over ranks with the same state would leave these words, which are not carried. */
static void multiply_words(const sw_array *words, int64_t ranks) {
    for (int64_t i = 0; i < words->shape[0]; i++) {
        ((uint64_t *)words->data)[i] *= (uint64_t)ranks;
    }
}

static void accumulate_thinly(sw_device *device, sums *all, int64_t choice, void *results) {
    sw_stream *stream = sw_default_stream(device);
    const sw_accumulator_spec spec = {sizeof spec, all->op,
                                      all->type,   .flags = choice % 2 ? SW_SKIP_NAN : 0,
                                      .ndim = 2,   .shape = {all->count, all->length},
                                      .axes = 2};
    sw_accumulator *state = NULL;
    ASSERT_OK(sw_accumulator_create(stream, &spec, &state));
    sw_accumulator_info info = {.size = sizeof info};
    ASSERT_OK(sw_accumulator_get_info(state, &info));
    const int64_t step = 1 + all->length / 16;
    for (int64_t first = 0; first < all->length; first += step) {
        sw_array chunk = matrix_of(device, all);
        chunk.data =
            (char *)chunk.data + first * chunk.strides[1] * (int64_t)sw_type_bytes(all->type);
        chunk.shape[1] = first + step < all->length ? step : all->length - first;
        multiply_words(&info.words, first + step < all->length ? 1 : 1 + choice / 2 % 3);
        ASSERT_OK(sw_accumulator_update(stream, state, &chunk, NULL));
    }
    /* The words show whether the cells were left carried. */
    uint64_t *digest = (uint64_t *)results + all->count;
    for (int64_t i = 0; i < info.words.shape[0]; i++) {
        *digest = *digest * 1000003 + ((const uint64_t *)info.words.data)[i];
    }
    const sw_array output = wrapped(device, results, all->result_type, SHAPE(all->count));
    multiply_words(&info.words, 1 + choice / 6 % 3);
    ASSERT_OK(sw_accumulator_round(stream, state, &output, NULL));
    ASSERT_OK(sw_accumulator_destroy(stream, state));
}

/* The elements are in columns, so a row of the input has a term for each sum. The first row is the
 * table's old values. A gap follows each slot, and must keep its bits. */
static void scatter_rows(sw_device *device, sums *all, int64_t choice, void *results) {
    static int64_t indices[MOST_ELEMENTS];
    const int64_t width = (int64_t)sw_type_bytes(all->type);
    int64_t columns = choice % 2 ? 1 : 1 + choice / 2 % all->count;
    while (all->count % columns != 0) {
        columns--;
    }
    const int64_t slots = all->count / columns;
    const int64_t items = slots * (all->length - 1);
    for (int64_t i = 0; i < items; i++) {
        indices[i] = 2 * (i % slots);
    }
    memset(results, 0xff, (size_t)(2 * all->count * width));
    for (int64_t slot = 0; slot < slots; slot++) {
        memcpy((char *)results + 2 * slot * columns * width,
               (char *)all->elements + slot * columns * width, (size_t)(columns * width));
    }
    const sw_array table = wrapped(device, results, all->type, SHAPE(2 * slots, columns));
    const sw_array index = wrapped(device, indices, SW_I64, SHAPE(items));
    const sw_array values = wrapped(device, (char *)all->elements + all->count * width, all->type,
                                    SHAPE(items, columns));
    const sw_index_options options = {.size = sizeof options, .combine = SW_COMBINE_ADD};
    ASSERT_OK(sw_scatter(sw_default_stream(device), &table, &index, &values, &options));
}

/* The last sum falls outside the bins, and is counted after them. */
static void count_weights(sw_device *device, sums *all, int64_t choice, void *results) {
    static int64_t bins[MOST_ELEMENTS];
    const int64_t count = all->count * all->length;
    for (int64_t i = 0; i < count; i++) {
        bins[i] = i % all->count;
    }
    const sw_array samples = wrapped(device, bins, SW_I64, SHAPE(count));
    const sw_array weights = wrapped(device, all->elements, all->type, SHAPE(count));
    const sw_array output =
        wrapped(device, results, all->result_type, SHAPE(all->count > 1 ? all->count - 1 : 1));
    const sw_array outside =
        wrapped(device, (uint64_t *)results + all->count, SW_U64, SHAPE(SW_OUTSIDE_COUNT));
    const sw_histogram_options options = {.size = sizeof options,
                                          .outside = &outside,
                                          .flags = choice % 2 ? SW_SKIP_NAN : 0,
                                          .weights = &weights};
    ASSERT_OK(sw_bincount(sw_default_stream(device), &output, &samples, &options));
}

static bool agrees(summer *sum, sw_device *reference, sums *all) {
    static uint64_t ours[2048];
    static uint64_t expected[2048];
    const int64_t choice = lrand48();
    memset(ours, 0, sizeof ours);
    memset(expected, 0, sizeof expected);
    sum(test_device, all, choice, ours);
    sum(reference, all, choice, expected);
    return memcmp(ours, expected, sizeof ours) == 0;
}

static void seed_draws(int seed) {
    const char *offset = getenv("ESTIMATES_SEED");
    srand48(seed + 4 * (offset ? strtol(offset, NULL, 10) : 0));
}

static void compare(summer *sum, int seed) {
    static const sw_reduce_op ops[] = {SW_SUM, SW_MEAN, SW_SUMSQ, SW_NORM2};
    const bool by_slot = sum == scatter_rows || sum == count_weights;
    const sw_type type = types[seed];
    sw_device *reference = open_device("cpu_ref");
    seed_draws(seed);
    for (int round = 0; round < ROUNDS; round++) {
        const sw_reduce_op op = by_slot ? SW_SUM : ops[below(LENGTH(ops))];
        const sw_type result_type = sum == scatter_rows || below(2) ? type : types[below(4)];
        sums *all =
            draw_sums(op, type, result_type, by_slot || (sum != reduce_segments && below(2)));
        ck_assert_msg(agrees(sum, reference, all), "round %d differs", round);
    }
    sw_close(reference);
}

START_TEST(axes_give_the_results_of_the_reference) {
    compare(reduce_axis, _i);
}
END_TEST

START_TEST(segments_give_the_results_of_the_reference) {
    compare(reduce_segments, _i);
}
END_TEST

START_TEST(thin_chunks_give_the_cells_of_the_reference) {
    compare(accumulate_thinly, _i);
}
END_TEST

START_TEST(scatters_give_the_results_of_the_reference) {
    compare(scatter_rows, _i);
}
END_TEST

START_TEST(weights_give_the_results_of_the_reference) {
    compare(count_weights, _i);
}
END_TEST

/* Every sum is exact in one f64, and many are ties of the result's type, until one odd term. */
static void draw_plain_sums(sums *all) {
    const int precision = sw_format_of(all->type).fraction_bits + 1;
    const int top = sw_top_exponent(all->type);
    const int lowest = sw_format_lowest(sw_format_of(all->type));
    const int unit = (int[]){-precision, lowest, top - precision - 1}[below(3)];
    all->count = 2 + below(600);
    all->length = 3 + below(MOST_ELEMENTS / all->count - 2) / (1 + below(8));
    all->result_step = 1;
    all->element_step = all->count;
    const int64_t count = all->count * all->length;
    for (int64_t i = 0; i < count; i++) {
        const double units = (double)below(INT64_C(1) << precision);
        store(all->elements, i, all->type, below(4) ? units * signed_power(unit) : 0);
    }
    const double odd[] = {0,   -0.0,     signed_power(unit - 20 - below(40)),
                          NAN, INFINITY, signed_power(top - 1)};
    const double term = odd[below(LENGTH(odd))];
    const int64_t at = below(count);
    const int64_t step = term == 0 ? all->count : count; /* Zeros fill their sum. */
    for (int64_t i = at % step; i < count; i += step) {
        store(all->elements, i, all->type, term);
    }
    if (below(2)) {
        store(all->elements, (at + all->count) % count, all->type, -term);
    }
}

START_TEST(a_table_of_plain_sums_takes_an_odd_term_at_any_time) {
    static sums all = {.op = SW_SUM};
    sw_device *reference = open_device("cpu_ref");
    seed_draws(_i);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        summer *sum = round % 2 ? scatter_rows : count_weights;
        all.type = types[_i];
        all.result_type = sum == scatter_rows ? all.type : types[below(LENGTH(types))];
        draw_plain_sums(&all);
        ck_assert_msg(agrees(sum, reference, &all), "round %d differs", round);
    }
    sw_close(reference);
}
END_TEST

/* The result is about 2^exponent. Two or three terms make it a tie, even if it is subnormal, and
 * one more may move it off. Without them, it has random bits. */
static void draw_scaled_squares(sums *all, int64_t result, int exponent) {
    const bool has_root = all->op == SW_NORM2;
    const int half_ulp = (exponent < -1022 ? -1022 : exponent) - 53;
    const int top = has_root ? exponent : exponent / 2;
    double terms[4] = {ldexp(1, top)};
    if (has_root) { /* (a + h)^2 = a^2 + 2ah + h^2, where 2ah is a square or twice one. */
        const int cross = top + half_ulp + 1;
        terms[1] = ldexp(1, (cross - (cross & 1)) / 2);
        terms[2] = cross & 1 ? terms[1] : 0;
        terms[3] = below(4) ? ldexp(1, half_ulp + (int)below(3) * ((int)below(40) - 20)) : 0;
    } else {
        const int tie = (2 * top < -1022 ? -1022 : 2 * top) - 53;
        terms[1] = terms[2] = ldexp(1, (tie - 1) / 2);
        terms[3] = below(4) ? ldexp(1, tie / 2 - (int)below(below(2) ? 30 : 300)) : 0;
    }
    const bool is_tie = below(2);
    const int64_t span = INT64_C(1) << below(11);
    const int64_t turn = below(all->length);
    for (int64_t i = 0; i < all->length; i++) {
        const double random = (1 + drand48()) * signed_power(top - below(span));
        const double odd = below(2) ? NAN : -INFINITY;
        store(all->elements,
              result * all->result_step + (i + turn) % all->length * all->element_step, SW_F64,
              below(50 * all->length) == 0 ? odd
              : !is_tie                    ? random
              : i < 4                      ? terms[i]
                                           : 0);
    }
}

START_TEST(squares_beyond_the_range_give_the_results_of_the_reference) {
    static sums all = {.type = SW_F64, .result_type = SW_F64};
    sw_device *reference = open_device("cpu_ref");
    seed_draws(_i);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        summer *sum = below(3) ? reduce_axis : reduce_segments;
        const bool in_columns = sum == reduce_axis && below(2);
        all.op = _i ? SW_NORM2 : SW_SUMSQ;
        all.length = 1 + below(INT64_C(4) << below(11));
        all.count = 1 + below(MOST_ELEMENTS / (all.length < 64 ? 64 : all.length));
        all.result_step = in_columns ? 1 : all.length;
        all.element_step = in_columns ? all.count : 1;
        for (int64_t result = 0; result < all.count; result++) {
            const int64_t exponents[] = {below(2100) - 1076, -1080 + below(64), -1024 + below(4),
                                         1020 + below(4)};
            draw_scaled_squares(&all, result, (int)exponents[below(LENGTH(exponents))]);
        }
        ck_assert_msg(agrees(sum, reference, &all), "round %d differs", round);
    }
    sw_close(reference);
}
END_TEST

/* Without FMA, finding the error of this root's square overflows. */
START_TEST(a_norm_is_right_when_its_square_nearly_overflows) {
    static sums all = {SW_NORM2, SW_F64, SW_F64, 4, 64, .result_step = 64, .element_step = 1};
    const double norm = 0x1p512 - 0x1p472;
    for (int64_t i = 0; i < all.count; i++) {
        store(all.elements, i * all.length, SW_F64, norm / 5 * 3);
        store(all.elements, i * all.length + 1, SW_F64, norm / 5 * 4);
    }
    double results[4];
    reduce_axis(test_device, &all, 0, results);
    for (int64_t i = 0; i < all.count; i++) {
        ck_assert_double_eq(results[i], norm);
    }
}
END_TEST

/* The first block is exact. The second is estimated, and lies below the sum's leading bits. */
START_TEST(a_distant_estimate_breaks_a_tie) {
    static sums all = {SW_SUM, SW_F32, SW_F32, 1, 2048, .result_step = 2048, .element_step = 1};
    store(all.elements, 0, SW_F32, 0x1p100);
    store(all.elements, 1, SW_F32, 0x1p76);
    store(all.elements, 2046, SW_F32, 0x1p-40);
    store(all.elements, 2047, SW_F32, 0x1p-100);
    float result = 0;
    reduce_axis(test_device, &all, 0, &result);
    ck_assert_float_eq(result, 0x1p100F + 0x1p77F);
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_loop_test(tests, axes_give_the_results_of_the_reference, 0, LENGTH(types));
    tcase_add_loop_test(tests, segments_give_the_results_of_the_reference, 0, LENGTH(types));
    tcase_add_loop_test(tests, thin_chunks_give_the_cells_of_the_reference, 0, LENGTH(types));
    tcase_add_loop_test(tests, scatters_give_the_results_of_the_reference, 0, LENGTH(types));
    tcase_add_loop_test(tests, weights_give_the_results_of_the_reference, 0, LENGTH(types));
    tcase_add_loop_test(tests, a_table_of_plain_sums_takes_an_odd_term_at_any_time, 0,
                        LENGTH(types) - 1);
    tcase_add_loop_test(tests, squares_beyond_the_range_give_the_results_of_the_reference, 0, 2);
    tcase_add_test(tests, a_norm_is_right_when_its_square_nearly_overflows);
    tcase_add_test(tests, a_distant_estimate_breaks_a_tie);
}
