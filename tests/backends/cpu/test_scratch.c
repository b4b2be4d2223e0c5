/* Scratch keeps to the bounds that the manual states. Only queries are made, so no array is
 * touched. */
#include "tests/backends/cpu/large_sum.h"

#define KIB(count) ((int64_t)(count) << 10)
#define MIB(count) ((int64_t)(count) << 20)

static const char *const thread_counts[] = {"1", "2", "16", "1024"};
static const int exponents[] = {1, 3, 7, 9, 12, 16, 20, 24, 33};

static int64_t threads;
static sw_scratch asked;

static void open_for(int turn) {
    test_device = open_with_threads("cpu", thread_counts[turn]);
    test_stream = sw_default_stream(test_device);
    threads = strtoll(thread_counts[turn], NULL, 10);
}

/* Each operand has a place of its own, far from the others. */
static sw_array operand(uintptr_t place, sw_type type, int32_t ndim, const int64_t *shape) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return wrapped(test_device, (void *)(place << 56), type, ndim, shape);
}

#define ASSERT_ASKS(call, most_least, most_preferred)                                              \
    do {                                                                                           \
        MUST(call);                                                                                \
        ck_assert_int_le((int64_t)asked.least, most_least);                                        \
        ck_assert_int_le((int64_t)asked.preferred, most_preferred);                                \
    } while (0)

static int64_t most_for_sums(int64_t values) {
    return 2 * values > MIB(1024) ? 2 * values + KIB(1) : MIB(1024) + KIB(1);
}

static void ask_to_reduce(sw_reduce_op op, sw_type type, int64_t rows, int64_t columns) {
    sw_type result_type = type;
    MUST(sw_reduce_type(op, type, &result_type));
    const sw_array matrix = operand(1, type, SHAPE(rows, columns));
    sw_array result = operand(2, result_type, 0, NULL);
    sw_reduce_options options = {.size = sizeof options, .resources.query = &asked};
    ASSERT_ASKS(sw_reduce(test_stream, op, &result, &matrix, &options), 0, KIB(2) * threads);
    for (options.axes = 1; options.axes <= 2; options.axes++) {
        result = operand(2, result_type, SHAPE(options.axes == 1 ? columns : rows));
        ASSERT_ASKS(sw_reduce(test_stream, op, &result, &matrix, &options), KIB(512),
                    MIB(2) * threads);
    }
    const sw_array vector = operand(1, type, SHAPE(rows * columns));
    const sw_array offsets = operand(3, SW_I64, SHAPE(rows + 1));
    options.axes = 0;
    options.offsets = &offsets;
    ASSERT_ASKS(sw_reduce(test_stream, op, &result, &vector, &options), KIB(512), MIB(2) * threads);
}

static void ask_to_count(int64_t bins, int64_t samples) {
    const sw_array values = operand(1, SW_F64, SHAPE(samples));
    const sw_array edges = operand(3, SW_F64, SHAPE(bins + 1));
    const sw_bins even = {sizeof even, bins, sw_bound_f64(0), sw_bound_f64(1), 0, NULL};
    const sw_bins given = {.size = sizeof given, .count = bins, .edges = &edges};
    sw_histogram_options options = {.size = sizeof options, .resources.query = &asked};
    sw_array counts = operand(2, SW_U64, SHAPE(bins));
    const int64_t tallies = (4 * bins > KIB(128) ? 4 * bins : KIB(128)) + 256;
    const int64_t most = tallies * threads < MIB(256) ? tallies * threads : MIB(256);
    ASSERT_ASKS(sw_histogram(test_stream, &counts, &values, &even, &options), 0, most);
    ASSERT_ASKS(sw_histogram(test_stream, &counts, &values, &given, &options), 0,
                most + (bins < POW2(24) ? 8 * bins + 64 : 0));
    counts.type = SW_F64;
    options.weights = &values;
    ASSERT_ASKS(sw_histogram(test_stream, &counts, &values, &even, &options), KIB(64) + samples / 8,
                most_for_sums(samples) + (int64_t)asked.least);
}

static void ask_to_scatter(int64_t slots, int64_t items) {
    const sw_array table = operand(1, SW_F64, SHAPE(slots));
    const sw_array index = operand(2, SW_I64, SHAPE(items));
    const sw_array values = operand(3, SW_F64, SHAPE(items));
    sw_index_options options = {.size = sizeof options, .resources.query = &asked};
    ASSERT_ASKS(sw_gather(test_stream, &values, &table, &index, &options), 0, 0);
    ASSERT_ASKS(sw_scatter(test_stream, &table, &index, &values, &options), 0, 0);
    options.combine = SW_COMBINE_ADD;
    ASSERT_ASKS(sw_scatter(test_stream, &table, &index, &values, &options), KIB(64) + items / 8,
                most_for_sums(items));
    ck_assert_int_le((int64_t)asked.preferred, 64 * items + KIB(2) * threads);
}

START_TEST(scratch_keeps_to_its_bounds) {
    static const sw_type types[] = {SW_U8, SW_BF16, SW_F32, SW_F64};
    open_for(_i);
    for (int pair = 0; pair < LENGTH(exponents) * LENGTH(exponents); pair++) {
        const int one = exponents[pair / LENGTH(exponents)];
        const int other = exponents[pair % LENGTH(exponents)];
        for (int i = 0; one + other <= 50 && i < LENGTH(types); i++) {
            ask_to_reduce(SW_SUM, types[i], POW2(one), POW2(other));
            ask_to_reduce(SW_SUMSQ, types[i], POW2(one), POW2(other));
        }
        ask_to_count(POW2(one), POW2(other));
        ask_to_scatter(POW2(one), POW2(other));
    }
    sw_close(test_device);
}
END_TEST

/* Free memory may move meanwhile, so the bounds leave it a tenth. */
static void check_share(int64_t values, int64_t result_bytes) {
    sw_device_info info = {.size = sizeof info};
    MUST(sw_device_get_info(test_device, &info));
    const int64_t half = ((int64_t)info.memory_free - result_bytes) / 2;
    const int64_t slack = (int64_t)info.memory_free / 10;
    const int64_t preferred = (int64_t)asked.preferred;
    ck_assert_int_ge(preferred, 2 * values < half - slack ? 2 * values : half - slack);
    ck_assert(preferred <= MIB(1024) || preferred <= half + slack ||
              asked.preferred == asked.least);
}

/* Sorting reads every value again for each share that fits. */
START_TEST(scratch_for_sorting_grows_with_the_values_while_memory_is_free) {
    open_for(_i);
    for (int64_t items = POW2(28); items < POW2(36); items *= 2) {
        ask_to_scatter(POW2(26), items);
        check_share(items, 8 * POW2(26));
        ask_to_scatter(items, items);
        check_share(items, 8 * items);
    }
    /* Each thread sorts a row of its own. */
    const sw_array samples = operand(1, SW_F64, SHAPE(64, POW2(27)));
    const sw_array counts = operand(2, SW_F32, SHAPE(64, POW2(24)));
    const sw_bins bins = {sizeof bins, POW2(24), sw_bound_f64(0), sw_bound_f64(1), 0, NULL};
    const sw_histogram_options options = {
        .size = sizeof options, .axes = 2, .weights = &samples, .resources.query = &asked};
    MUST(sw_histogram(test_stream, &counts, &samples, &bins, &options));
    check_share((threads <= 16 ? threads : 1) * POW2(27), 4 * 64 * POW2(24));
    sw_close(test_device);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, scratch_for_sorting_grows_with_the_values_while_memory_is_free, 0,
                        LENGTH(thread_counts));
    tcase_add_loop_test(tests, scratch_keeps_to_its_bounds, 0, LENGTH(thread_counts));
}
