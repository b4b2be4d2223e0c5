/* Every planner, with the tuning that is shipped, against the limits of the cards that it is
 * shipped for. The calls are drawn from a fixed seed, with made-up addresses. */
#include "tests/backends/kernels/dry_run/dry_run.h"
#include "tests/support/arrays.h"

#include <spanwide/accumulator.h>

#include <string.h>

/* Shared memory is the most that a block can ask for. Units are those of the card in the comment.
 */
static const struct {
    const char *name;
    sw_limits limits;
} cards[] = {
#ifdef DRY_CUDA
    {"sm_75", {40, INT32_MAX, UINT64_MAX, 64 << 10}},    /* T4 */
    {"sm_80", {108, INT32_MAX, UINT64_MAX, 163 << 10}},  /* A100 */
    {"sm_86", {82, INT32_MAX, UINT64_MAX, 99 << 10}},    /* RTX 3090 */
    {"sm_90", {132, INT32_MAX, UINT64_MAX, 227 << 10}},  /* H100 */
    {"sm_100", {148, INT32_MAX, UINT64_MAX, 227 << 10}}, /* B200 */
    {"sm_120", {170, INT32_MAX, UINT64_MAX, 99 << 10}},  /* RTX 5090 */
#else
    {"gfx90a", {104, INT32_MAX, UINT32_MAX, 64 << 10}},  /* MI210 */
    {"gfx942", {304, INT32_MAX, UINT32_MAX, 64 << 10}},  /* MI300X */
    {"gfx950", {256, INT32_MAX, UINT32_MAX, 160 << 10}}, /* MI355X */
    {"gfx1100", {48, INT32_MAX, UINT32_MAX, 64 << 10}},  /* RX 7900 XTX; HIP counts pairs */
#endif
};

enum {
    DRAWS = 10000,  /* of each kind of call, for each card */
    MOST_BITS = 36, /* of an array's count */
    REAL_TYPES = SW_F64,
    INTEGER_TYPES = SW_U64
};

static int card;
static int draw;
static uint64_t random_state;
static uintptr_t operands_made;

/* ---- Drawing -------------------------------------------------------------------------------- */

static int64_t below(int64_t bound) {
    random_state = random_state * UINT64_C(6364136223846793005) + 1;
    return (int64_t)((random_state >> 24) % (uint64_t)bound);
}

static bool one_in(int64_t chances) {
    return below(chances) == 0;
}

static sw_type type_up_to(int last) {
    return (sw_type)(1 + below(last));
}

/* Every magnitude is as likely. Plans change at powers of two, and where shared memory fills up. */
static int64_t length_within(int64_t bits) {
    const int64_t power = POW2(below(bits + 1));
    int64_t length = power + (one_in(2) ? below(3) - 1 : below(power));
    if (one_in(8)) {
        length = ((int64_t)cards[card].limits.shared_bytes >> below(6)) + below(17) - 12;
    }
    return length < 1 ? 1 : (int64_t)sw_min((uint64_t)length, (uint64_t)POW2(bits));
}

typedef struct shape {
    int32_t ndim;
    int64_t of[SW_MAX_DIMS];
} shape;

static shape shape_within(int64_t most_axes, int64_t bits) {
    shape drawn = {(int32_t)(1 + below(most_axes)), {0}};
    const int64_t first = below(drawn.ndim);
    for (int32_t i = 0; i < drawn.ndim; i++) {
        const int64_t length = length_within(bits);
        drawn.of[(first + i) % drawn.ndim] = length;
        bits -= sw_floor_log2((uint64_t)length);
    }
    return drawn;
}

/* Some empty calls still reach a planner, which must not ask for a grid of no blocks. */
static shape or_empty(shape lengths) {
    lengths.of[below(lengths.ndim)] *= one_in(32) ? 0 : 1;
    return lengths;
}

static shape vector_of(int64_t length) {
    return (shape){1, {length}};
}

static shape with_axis(shape before, int64_t length) {
    before.of[before.ndim++] = length;
    return before;
}

/* The axes that a reduction or a histogram leaves. */
static shape kept_of(const shape *whole, uint32_t axes) {
    shape kept = {0};
    for (int32_t i = 0; axes != 0 && i < whole->ndim; i++) {
        kept = axes >> i & 1 ? kept : with_axis(kept, whole->of[i]);
    }
    return kept;
}

/* Far from every other operand of the call. */
static char *made_up(void) {
    return (char *)((1 + operands_made++ % 63) << 56); // NOLINT(performance-no-int-to-ptr)
}

/* Mostly row-major and aligned; or column-major, stepped or off the cache line. */
static sw_array array_of(sw_type type, shape lengths) {
    sw_array array = {made_up(), test_device, type, lengths.ndim, {0}, {0}};
    array.data = (char *)array.data + (one_in(4) ? sw_type_bytes(type) : 0);
    const bool is_transposed = one_in(4);
    int64_t stride = 1;
    for (int32_t i = 0; i < lengths.ndim; i++) {
        const int32_t axis = is_transposed ? i : lengths.ndim - 1 - i;
        array.shape[axis] = lengths.of[axis];
        array.strides[axis] = stride * (one_in(8) ? 2 : 1);
        stride = array.strides[axis] * array.shape[axis];
    }
    return array;
}

/* ---- Calling -------------------------------------------------------------------------------- */

/* Check's own assertions write to a file even when they hold, which would take most of the time. */
static void expect_fit(sw_status status) {
    if (status != SW_OK && status != DRY_CUT_SHORT) {
        ck_abort_msg("%s, draw %d: %s", cards[card].name, draw, sw_last_error());
    }
    dry_begin_call();
}

/* Sets the resources for a call's next run: a query, and then its least scratch, some more, and its
 * preferred. False when all have run. */
static bool next_run(sw_resources *resources) {
    static sw_scratch scratch;
    static int run;
    if (run == 0) {
        *resources = (sw_resources){.query = &scratch};
    } else if (run < 4) {
        const uint64_t spare = scratch.preferred - scratch.least;
        const uint64_t extras[] = {0, spare >> (1 + below(8)), spare};
        *resources = (sw_resources){made_up(), scratch.least + extras[run - 1], NULL, NULL};
    }
    run = (run + 1) % 5;
    return run != 0;
}

static void fill_and_copy(void) {
    const sw_type type = type_up_to(SW_C128);
    const shape lengths = shape_within(3, MOST_BITS);
    const sw_array to = array_of(type, lengths);
    sw_array from = array_of(type, lengths);
    from.strides[below(lengths.ndim)] *= one_in(8) ? 0 : 1;
    expect_fit(sw_fill(test_stream, &to, (uint64_t[2]){0}));
    expect_fit(sw_copy(test_stream, &to, &from));
}

static void fill_randomly(void) {
    const sw_type type = type_up_to(REAL_TYPES);
    const sw_array to = array_of(type, shape_within(2, MOST_BITS));
    const sw_array counter = array_of(SW_U64, (shape){0});
    const sw_random_options options = {
        .size = sizeof options, .flags = one_in(2) ? SW_ADVANCE : 0, .counter = &counter};
    expect_fit(sw_random(test_stream, SW_RANDOM_BITS, &to, &options));
}

static sw_type result_type_of(sw_reduce_op op, sw_type input) {
    sw_type type = 0;
    expect_fit(sw_reduce_type(op, input, &type));
    const bool is_sum = op == SW_SUM || op >= SW_MEAN;
    return is_sum && sw_type_kind_of(type) == SW_KIND_FLOAT && one_in(4) ? SW_F64 : type;
}

/* The arrays are rows, which may be cut into segments. */
static void moment(void) {
    const bool is_dot = one_in(2);
    const bool has_segments = one_in(2);
    const shape whole = shape_within(2, MOST_BITS);
    const sw_array input =
        array_of(is_dot ? (sw_type)(SW_F16 + below(4)) : type_up_to(REAL_TYPES), whole);
    const int64_t segments = length_within(MOST_BITS / 3);
    const sw_array offsets = array_of(SW_I64, vector_of(segments + 1));
    sw_reduce_options options = {.size = sizeof options,
                                 .axes = has_segments ? 0 : (uint32_t)below(POW2(whole.ndim)),
                                 .offsets = has_segments ? &offsets : NULL};
    shape kept = has_segments ? whole : kept_of(&whole, options.axes);
    kept.of[0] = has_segments ? segments : kept.of[0];
    const sw_array result = array_of(SW_F32, kept);
    while (next_run(&options.resources)) {
        expect_fit(is_dot ? sw_dot(test_stream, &result, &input, &input, &options)
                          : sw_reduce(test_stream, SW_VAR, &result, &input, &options));
    }
}

static void reduce(void) {
    const sw_reduce_op op = (sw_reduce_op)(1 + below(SW_NORM2));
    const bool has_segments = one_in(4);
    const shape whole =
        has_segments ? or_empty(shape_within(1, MOST_BITS)) : shape_within(3, MOST_BITS);
    const sw_array input = array_of(type_up_to(REAL_TYPES), whole);
    const int64_t segments = length_within(MOST_BITS);
    const sw_array offsets = array_of(SW_I64, vector_of(segments + 1));
    sw_reduce_options options = {.size = sizeof options,
                                 .flags = one_in(4) ? SW_SKIP_NAN : 0,
                                 .axes = has_segments ? 0 : (uint32_t)below(POW2(whole.ndim)),
                                 .offsets = has_segments ? &offsets : NULL};
    const shape kept = has_segments ? vector_of(segments) : kept_of(&whole, options.axes);
    const sw_array result = array_of(result_type_of(op, input.type), kept);
    const sw_array maximum = array_of(input.type, kept);
    options.value = op == SW_MINMAX ? &maximum : NULL;
    while (next_run(&options.resources)) {
        expect_fit(sw_reduce(test_stream, op, &result, &input, &options));
    }
}

static void reduce_by_key(void) {
    const sw_reduce_op op = (sw_reduce_op)(1 + below(SW_COUNT));
    const shape whole = or_empty(shape_within(3, MOST_BITS));
    const sw_array input = array_of(type_up_to(REAL_TYPES), whole);
    const sw_array keys = array_of(type_up_to(INTEGER_TYPES), vector_of(whole.of[0]));
    shape kept = whole;
    kept.of[0] = length_within(whole.ndim > 1 ? 14 : MOST_BITS) - 1;
    const sw_array result = array_of(result_type_of(op, input.type), kept);
    const sw_array maximum = array_of(input.type, kept);
    sw_reduce_options options = {
        .size = sizeof options, .value = op == SW_MINMAX ? &maximum : NULL, .keys = &keys};
    while (next_run(&options.resources)) {
        expect_fit(sw_reduce(test_stream, op, &result, &input, &options));
    }
}

static void accumulate(void) {
    const shape whole = shape_within(3, MOST_BITS);
    const sw_array chunk = array_of(type_up_to(REAL_TYPES), whole);
    sw_accumulator_spec spec = {.size = sizeof spec, .type = chunk.type, .ndim = whole.ndim};
    spec.op = (sw_reduce_op)(1 + below(SW_STD));
    spec.axes = (uint32_t)below(POW2(whole.ndim));
    memcpy(spec.shape, whole.of, sizeof spec.shape);
    sw_accumulator *accumulator = NULL;
    expect_fit(sw_accumulator_create(test_stream, &spec, &accumulator));
    sw_update_options update = {.size = sizeof update};
    while (next_run(&update.resources)) {
        expect_fit(sw_accumulator_update(test_stream, accumulator, &chunk, &update));
    }
    const shape kept = kept_of(&whole, spec.axes);
    const sw_array result = array_of(result_type_of(spec.op, chunk.type), kept);
    const sw_array maximum = array_of(chunk.type, kept);
    const sw_round_options round = {.size = sizeof round,
                                    .value = spec.op == SW_MINMAX ? &maximum : NULL};
    expect_fit(sw_accumulator_carry(test_stream, accumulator));
    expect_fit(sw_accumulator_round(test_stream, accumulator, &result, &round));
    expect_fit(sw_accumulator_destroy(test_stream, accumulator));
}

/* Even bins of either kind, or those between `edges`, which it draws. */
static sw_bins bins_within(int64_t bits, sw_array *edges) {
    sw_bins bins = {.size = sizeof bins, .count = length_within(bits)};
    if (one_in(4)) {
        *edges = array_of(type_up_to(REAL_TYPES), vector_of(bins.count + 1));
        bins.edges = edges;
    } else {
        const int64_t hi = one_in(2) ? bins.count : length_within(MOST_BITS);
        const bool are_floats = one_in(2);
        bins.lo = are_floats ? sw_bound_f64(0) : sw_bound_i64(0);
        bins.hi = are_floats ? sw_bound_f64((double)hi) : sw_bound_i64(hi);
    }
    return bins;
}

static void count(void) {
    const shape whole = or_empty(shape_within(one_in(2) ? 1 : 3, MOST_BITS));
    sw_histogram_options options = {.size = sizeof options, .flags = one_in(2) ? SW_ACCUMULATE : 0};
    options.axes = (uint32_t)below(POW2(whole.ndim));
    shape tallies = kept_of(&whole, options.axes);
    const int32_t variable_count = one_in(4) ? 2 : 1;
    const int64_t bits = (tallies.ndim > 0 ? 14 : 34) / variable_count;
    sw_array samples[2];
    sw_array edges[2];
    sw_bins bins[2];
    sw_variable variables[2];
    for (int32_t i = 0; i < variable_count; i++) {
        samples[i] = array_of(type_up_to(REAL_TYPES), whole);
        bins[i] = bins_within(bits, &edges[i]);
        variables[i] = (sw_variable){&samples[i], &bins[i]};
        tallies = with_axis(tallies, bins[i].count);
    }
    const sw_array weights = array_of(type_up_to(REAL_TYPES), whole);
    options.weights = one_in(4) ? &weights : NULL;
    const sw_type type = options.weights ? result_type_of(SW_SUM, weights.type) : SW_U64;
    const sw_array counts = wrapped(test_device, made_up(), type, tallies.ndim, tallies.of);
    while (next_run(&options.resources)) {
        expect_fit(sw_joint_histogram(test_stream, &counts, variables, variable_count, &options));
    }
}

static void count_channels(void) {
    const int64_t channel_count = 1 + below(SW_MAX_CHANNELS);
    const sw_type type = one_in(2) ? SW_U8 : type_up_to(REAL_TYPES);
    const sw_array samples = array_of(type, with_axis(shape_within(2, MOST_BITS), channel_count));
    sw_array edges;
    const sw_bins bins = bins_within(20, &edges);
    sw_array counts[SW_MAX_CHANNELS];
    sw_channel channels[SW_MAX_CHANNELS];
    for (int64_t i = 0; i < channel_count; i++) {
        counts[i] = array_of(SW_U64, vector_of(bins.count));
        channels[i] = (sw_channel){&counts[i], &bins, NULL};
    }
    sw_histogram_options options = {.size = sizeof options};
    while (next_run(&options.resources)) {
        expect_fit(sw_channel_histograms(test_stream, channels, &samples, &options));
    }
}

static void scatter_or_gather(void) {
    const bool gathers = one_in(4);
    sw_index_options options = {.size = sizeof options, .locality = (sw_locality)below(3)};
    options.flags |= !gathers && one_in(4) ? SW_UNIQUE : 0;
    options.flags |= one_in(4) ? SW_ALL_OR_NOTHING : 0;
    options.combine = gathers ? SW_COMBINE_REPLACE : (uint64_t)below(SW_COMBINE_MAX + 1);
    const sw_type type = type_up_to(options.combine == SW_COMBINE_REPLACE ? SW_C128 : REAL_TYPES);
    const shape items = shape_within(one_in(4) ? 2 : 1, MOST_BITS);
    const int64_t columns = one_in(2) ? 1 : length_within(12);
    const sw_array index = array_of(type_up_to(INTEGER_TYPES), items);
    const sw_array table = array_of(type, with_axis(or_empty(shape_within(1, MOST_BITS)), columns));
    const sw_array values = array_of(type, with_axis(items, columns));
    while (next_run(&options.resources)) {
        expect_fit(gathers ? sw_gather(test_stream, &values, &table, &index, &options)
                           : sw_scatter(test_stream, &table, &index, &values, &options));
    }
}

static void multiply(void) {
    const sw_type type = one_in(2) ? SW_F64 : SW_F32;
    const int64_t segments = length_within(24);
    const int64_t columns = one_in(2) ? 1 : length_within(12);
    const sw_array result = array_of(type, (shape){2, {segments, columns}});
    const sw_array offsets = array_of(SW_I64, vector_of(segments + 1));
    const sw_array indices = array_of(SW_I32, vector_of(length_within(MOST_BITS)));
    const sw_array table = array_of(type, (shape){2, {2, columns}});
    sw_sparse_options options = {.size = sizeof options};
    while (next_run(&options.resources)) {
        expect_fit(
            sw_sparse_product(test_stream, &result, &offsets, &indices, NULL, &table, &options));
    }
    expect_fit(sw_fma(test_stream, &result, &result, &result, &result));
}

static void scan(void) {
    const sw_reduce_op op = one_in(4) ? SW_MAX : SW_SUM;
    const shape whole = shape_within(3, MOST_BITS);
    const sw_array input = array_of(type_up_to(REAL_TYPES), whole);
    const sw_array result = array_of(result_type_of(op, input.type), whole);
    const sw_array offsets = array_of(SW_I64, vector_of(length_within(MOST_BITS)));
    sw_scan_options options = {.size = sizeof options,
                               .axis = (int32_t)below(whole.ndim),
                               .offsets = one_in(4) ? &offsets : NULL};
    while (next_run(&options.resources)) {
        expect_fit(sw_scan(test_stream, op, &result, &input, &options));
    }
}

START_TEST(every_launch_fits_the_card) {
    card = _i;
    test_device = dry_open(&cards[card].limits);
    test_stream = sw_default_stream(test_device);
    for (draw = 0; draw < DRAWS; draw++) {
        fill_and_copy();
        fill_randomly();
        reduce();
        scan();
        multiply();
        moment();
        accumulate();
        reduce_by_key();
        count();
        count_channels();
        scatter_or_gather();
    }
    const char *unreached = dry_unreached_launcher();
    ck_assert_msg(!unreached, "%s: no call reached %s", cards[card].name, unreached);
    sw_close(test_device);
}
END_TEST

/* A line that is cut has totals, and two launches to make them. */
START_TEST(a_scan_uses_the_scratch_that_it_prefers) {
    card = _i;
    test_device = dry_open(&cards[card].limits);
    test_stream = sw_default_stream(test_device);
    int cut_count = 0;
    for (int64_t length = 500; length < 40000; length += 500) {
        const sw_array line = {made_up(), test_device, SW_I64, 1, {length}, {1}};
        sw_array result = line;
        result.data = made_up();
        sw_scratch scratch;
        sw_scan_options options = {.size = sizeof options, .resources.query = &scratch};
        expect_fit(sw_scan(test_stream, SW_MAX, &result, &line, &options));
        options.resources = (sw_resources){made_up(), scratch.preferred, NULL, NULL};
        ck_assert_int_eq(sw_scan(test_stream, SW_MAX, &result, &line, &options), SW_OK);
        ck_assert_uint_eq(dry_launches(), scratch.preferred > 0 ? 3 : 1);
        cut_count += scratch.preferred > 0;
    }
    ck_assert_int_gt(cut_count, 70);
    sw_close(test_device);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_launch_fits_the_card, 0, LENGTH(cards));
    tcase_add_loop_test(tests, a_scan_uses_the_scratch_that_it_prefers, 0, LENGTH(cards));
}
