/* Reductions past 2^31 and 2^32, with answers in closed form. */
#include "conformance/cases/reduce/reduce_cases.h"
#include "conformance/cases/scale.h"

#include <stdio.h>

enum {
    FIRST_AXIS = 1,
    LAST_AXIS = 2,
    MARKER = 255 /* above every other u8 here */
};

/* A 32-bit count goes wrong at one of these lengths. */
static const char *const limit_labels[] = {"2p31-1", "2p31", "2p32-1", "2p32+512"};

static int64_t limit_at(const conf_scale *at, size_t number) {
    return (const int64_t[]){at->p31 - 1, at->p31, at->p32 - 1, at->past}[number];
}

static conf_operand matrix(sw_type type, int64_t rows, int64_t columns, conf_formula contents) {
    return holding(conf_dense(type, SHAPE(rows, columns)), contents);
}

static conf_operand offsets_at(sw_type type, conf_shape places) {
    conf_operand offsets = vector(type, places.ndim);
    for (int i = 0; i < places.ndim; i++) {
        mark(&offsets, i, places.lengths[i]);
    }
    return offsets;
}

/* Sums `count` elements of a cycle, or their squares, `stride` apart. It ignores the marks. */
static int64_t sum_of(const conf_formula *cycle, int64_t start, int64_t stride, int64_t count,
                      bool squared) {
    int64_t sum = 0;
    for (int64_t i = 0; i < conf_min(count, cycle->modulus); i++) {
        const int64_t value =
            cycle->offset + (cycle->first + cycle->step * (start + i * stride)) % cycle->modulus;
        sum += (squared ? value * value : value) * ((count - 1 - i) / cycle->modulus + 1);
    }
    return sum;
}

/* Both numbers are below 2^53, so the division is the only rounding. */
static void expect_mean(conf_case *test, int64_t position, int64_t sum, int64_t count) {
    const conf_element mean = {{conf_float_bits(SW_F64, (double)sum / (double)count)}};
    conf_add_mark(&test->operands[ROLE_OUT].after, (conf_mark){position, 1, 1, mean});
}

/* Gigabytes of results take longer to check than to compute, so some are checked in windows. */
static void emit_sparse(const conf_scale *at, conf_case test, const char *label) {
    test.operands[ROLE_OUT].sparse = true;
    test.operands[ROLE_EXTRA].sparse = true;
    emit(at, test, label);
}

/* ---- Whole arrays --------------------------------------------------------------------------- */

/* Float sums go to f64, which holds these exactly. */
static conf_case reduction(sw_reduce_op op, conf_operand input, int64_t result) {
    conf_case test = conf_reduce_case(op, input);
    if (op == SW_SUM && conf_is_float(input.type)) {
        test.operands[ROLE_OUT].type = SW_F64;
    }
    expect(&test, conf_constant(result));
    return test;
}

static void add_reduction(const conf_scale *at, const char *label, sw_reduce_op op,
                          conf_operand input, int64_t result) {
    emit(at, reduction(op, input, result), label);
}

/* The values run from 2 to 98, and a marker is the last element in memory. */
static void add_marked(const conf_scale *at, const char *label, conf_operand input) {
    const int64_t period = 97;
    const int64_t stored = conf_storage_of(&input).count;
    const int64_t position = input.layout == LAYOUT_REVERSED ? 0 : stored - 1;
    const int64_t rest = (stored - 1) % period;
    const int64_t sum = (stored - 1) / period * (period * (period - 1) / 2) +
                        rest * (rest - 1) / 2 + 2 * (stored - 1);
    input.before = conf_cycle(0, 1, period, 2);
    conf_operand low = input;
    mark_last(&low, 1);
    mark_last(&input, 120);
    add_reduction(at, label, SW_SUM, input, sum + 120);
    add_reduction(at, label, SW_MIN, low, 1);
    add_reduction(at, label, SW_MAX, input, 120);
    add_reduction(at, label, SW_ARGMIN, low, position);
    add_reduction(at, label, SW_ARGMAX, input, position);
}

static void add_sums_and_extremes(const conf_scale *at) {
    for (size_t i = 0; i < COUNT_OF(limit_labels); i++) {
        const int64_t length = limit_at(at, i);
        char label[32];
        snprintf(label, sizeof label, "u8-%s", limit_labels[i]);
        add_marked(at, label, vector(SW_U8, length));
        snprintf(label, sizeof label, "i8-%s-rows", limit_labels[i]);
        conf_operand rows =
            holding(conf_array(SW_I8, SHAPE(length, 2), LAYOUT_SAME_COLUMNS), conf_constant(1));
        mark_last(&rows, 9);
        add_reduction(at, label, SW_SUM, rows, 2 * (length + 8));
        add_reduction(at, label, SW_ARGMAX, rows, 2 * (length - 1));
    }
    add_marked(at, "i8-2p32+512-reversed", conf_array(SW_I8, SHAPE(at->past), LAYOUT_REVERSED));
    add_marked(at, "f16-12x2p14x2p14", conf_dense(SW_F16, f16_block(at)));
    add_marked(at, "f32-2p32+512", vector(SW_F32, at->past));
    add_marked(at, "f64-2p31+512", vector(SW_F64, at->p31 + 512));

    add_reduction(at, "i8-2x2p31+5", SW_SUM,
                  holding(conf_dense(SW_I8, SHAPE(2, at->p31 + 5)), conf_constant(1)),
                  at->p32 + 10);
    const conf_shape square = SHAPE(at->side, at->side);
    add_reduction(at, "u8-broadcast", SW_SUM, repeated(SW_U8, square, 1), at->p32);
    /* The terms have every bit of an f32 set, so an accumulator's spare bits fill up soonest. */
    add_reduction(at, "f32-broadcast", SW_SUM, repeated(SW_F32, square, (1 << 24) - 1),
                  at->p32 * ((1 << 24) - 1));
    conf_case test =
        reduction(SW_SUM, repeated(SW_I64, square, INT64_MAX / at->p32 + 1), INT64_MAX);
    test.fault = (sw_fault){.kind = SW_FAULT_OVERFLOW, .count = 1};
    emit(at, test, "i64-broadcast-overflows");

    conf_operand tied = holding(vector(SW_U8, at->past), counting());
    mark(&tied, at->p31 + 3, 255);
    mark(&tied, at->p32 + 1, 255);
    add_reduction(at, "u8-tie-across-2p32", SW_ARGMAX, tied, at->p31 + 3);

    add_reduction(at, "u8-far", SW_SUM, holding(far_view(at, SW_U8), counting()),
                  far_value(at, 1) + far_value(at, 2));
}

static void add_booleans(const conf_scale *at) {
    add_reduction(at, "bool-2p32+512", SW_SUM, holding(vector(SW_BOOL, at->past), counting()),
                  true_count(at));
    add_reduction(at, "bool-broadcast", SW_SUM, repeated(SW_BOOL, SHAPE(at->side, at->side), 255),
                  at->p32);

    conf_operand input = filled(SW_BOOL, at->past, 0);
    mark(&input, at->p32 + 1, 2);
    mark(&input, at->p32 + 300, 255);
    add_reduction(at, "bool-true-past-2p32", SW_ARGMAX, input, at->p32 + 1);
    add_reduction(at, "bool-true-past-2p32", SW_MAX, input, 1);

    input.before = conf_cycle(100, 1, PERIOD, 2);
    add_reduction(at, "bool-all-true", SW_MIN, input, 1);
    add_reduction(at, "bool-all-true", SW_ARGMIN, input, 0);
    mark_last(&input, 0);
    add_reduction(at, "bool-last-false", SW_ARGMIN, input, at->past - 1);
}

static conf_case to_f64(sw_reduce_op op, conf_operand input) {
    conf_case test = conf_reduce_case(op, input);
    test.operands[ROLE_OUT].type = SW_F64;
    return test;
}

static void add_statistics(const conf_scale *at, sw_type type) {
    char label[32];
    snprintf(label, sizeof label, "%s-2p32+512", sw_type_name(type));
    const conf_formula values = conf_cycle(0, 1, 97, 2);
    conf_operand input = holding(vector(type, at->past), values);
    mark_last(&input, 120);

    conf_case test = to_f64(SW_MEAN, input);
    expect_mean(&test, 0, sum_of(&values, 0, 1, at->past - 1, false) + 120, at->past);
    emit(at, test, label);
    test = to_f64(SW_SUMSQ, input);
    expect_at(&test, ROLE_OUT, 0, sum_of(&values, 0, 1, at->past - 1, true) + 14400);
    emit(at, test, label);

    mark(&input, at->p31 + 3, 1);
    test = conf_reduce_case(SW_MINMAX, input);
    expect_at(&test, ROLE_OUT, 0, 1);
    expect_at(&test, ROLE_EXTRA, 0, 120);
    emit(at, test, label);

    /* The input is a square number of threes, whose last four give way to one six. */
    const int64_t count = (at->side + 1) * (at->side + 1);
    input = filled(type, count, 3);
    conf_set_run(&input.before, type, count - 4, 3, 1, 0);
    mark_last(&input, 6);
    test = to_f64(SW_NORM2, input);
    expect_at(&test, ROLE_OUT, 0, 3 * (at->side + 1));
    snprintf(label, sizeof label, "%s-past-2p32", sw_type_name(type));
    emit(at, test, label);
}

static void add_broadcast_statistics(const conf_scale *at) {
    /* These sums need 96 bits. */
    const conf_shape square = SHAPE(at->side, at->side);
    conf_case test = to_f64(SW_NORM2, repeated(SW_U32, square, UINT32_MAX));
    expect_at(&test, ROLE_OUT, 0, UINT32_MAX * at->side);
    emit(at, test, "u32-broadcast");
    test = to_f64(SW_MEAN, repeated(SW_I64, square, INT64_MIN));
    expect_at(&test, ROLE_OUT, 0, INT64_MIN);
    emit(at, test, "i64-broadcast");

    /* Of three rows, the middle one is NaN. More than 2^32 elements are left to count. */
    conf_operand rows =
        holding(conf_array(SW_F16, SHAPE(3, at->p31 + 5), LAYOUT_SAME_COLUMNS), conf_ramp(1, 1));
    conf_add_mark(&rows.before, (conf_mark){1, 1, 1, conf_parse(SW_F16, "nan", NULL)});
    test = to_f64(SW_MEAN, rows);
    test.flags = SW_SKIP_NAN;
    expect_at(&test, ROLE_OUT, 0, 2);
    emit(at, test, "f16-skip-nan-counts-past-2p32");
}

/* ---- Axes ----------------------------------------------------------------------------------- */

/* Row r holds 2r and 2r + 1, modulo twice a prime. */
static conf_operand pairs(int64_t rows) {
    conf_operand input = matrix(SW_U8, rows, 2, conf_cycle(0, 1, 254, 0));
    mark_last(&input, MARKER);
    return input;
}

/* The second row starts on a whole period, so the two are alike but for the marker. */
static conf_operand twin_rows(int64_t columns) {
    conf_operand input = matrix(SW_U8, 2, columns, counting());
    input.strides[0] = (columns / PERIOD + 1) * PERIOD;
    mark_last(&input, MARKER);
    return input;
}

static void add_limit(const conf_scale *at, size_t i) {
    const int64_t length = limit_at(at, i);
    const int64_t last = length - 1;
    char label[32];
    snprintf(label, sizeof label, "u8-%sx2-axis1", limit_labels[i]);
    conf_case test = conf_axes_case(SW_MAX, pairs(length), LAST_AXIS);
    expect(&test, conf_cycle(0, 2, 254, 1));
    expect_at(&test, ROLE_OUT, last, MARKER);
    (length == at->past ? emit : emit_sparse)(at, test, label);

    snprintf(label, sizeof label, "u8-2x%s-axis1", limit_labels[i]);
    const conf_formula values = counting();
    test = conf_axes_case(SW_SUM, twin_rows(length), LAST_AXIS);
    expect_at(&test, ROLE_OUT, 0, sum_of(&values, 0, 1, length, false));
    expect_at(&test, ROLE_OUT, 1, sum_of(&values, 0, 1, last, false) + MARKER);
    emit(at, test, label);
}

static void add_many_results(const conf_scale *at) {
    const int64_t last = at->past - 1;
    conf_case test = conf_axes_case(SW_SUM, pairs(at->past), LAST_AXIS);
    expect(&test, conf_cycle(0, 4, 508, 1));
    expect_at(&test, ROLE_OUT, last, 2 * last % 254 + MARKER);
    emit_sparse(at, test, "u8-2p32+512x2-axis1");

    test = conf_axes_case(SW_MINMAX, twin_rows(at->past), FIRST_AXIS);
    test.operands[ROLE_OUT].after = test.operands[ROLE_EXTRA].after = counting();
    expect_at(&test, ROLE_EXTRA, last, MARKER);
    test.operands[ROLE_OUT].sparse = true;
    emit(at, test, "u8-2x2p32+512-axis0");

    test = conf_axes_case(SW_ARGMAX, twin_rows(at->past), FIRST_AXIS);
    expect(&test, conf_constant(0));
    expect_at(&test, ROLE_OUT, last, 1);
    emit_sparse(at, test, "u8-2x2p32+512-axis0");

    /* The two rows are equal, so the sums are twice the elements. */
    conf_operand input = conf_array(SW_F16, SHAPE(2, at->past), LAYOUT_SAME_ROWS);
    test = conf_axes_case(SW_SUM, holding(input, counting()), FIRST_AXIS);
    expect(&test, conf_cycle(0, 2, 2 * PERIOD, 0));
    emit_sparse(at, test, "f16-2x2p32+512-axis0");

    /* Only the results from 2^32 on overflow. */
    input = conf_array(SW_I64, SHAPE(at->side + 1, at->side, 2), LAYOUT_BROADCAST);
    input.strides[0] = 1;
    input.before = conf_constant(3);
    mark_last(&input, INT64_MAX);
    test = conf_axes_case(SW_SUM, input, 1U << 2);
    expect(&test, conf_constant(6));
    expect_run(&test, at->p32, at->side, 1, INT64_MAX);
    test.fault = (sw_fault){SW_FAULT_OVERFLOW, (uint64_t)at->side, at->p32, 0};
    emit_sparse(at, test, "i64-overflows-past-result-2p32");
}

static void add_long_results(const conf_scale *at) {
    const int64_t last = at->past - 1;
    conf_case test = conf_axes_case(SW_ARGMAX, twin_rows(at->past), LAST_AXIS);
    mark(&test.operands[ROLE_IN], at->p31 + 3, MARKER);
    mark(&test.operands[ROLE_IN], at->p32 + 1, MARKER);
    expect_at(&test, ROLE_OUT, 0, at->p31 + 3);
    expect_at(&test, ROLE_OUT, 1, last);
    emit(at, test, "u8-2x2p32+512-axis1");

    const conf_operand input = pairs(at->past);
    test = conf_axes_case(SW_MEAN, input, FIRST_AXIS);
    expect_mean(&test, 0, sum_of(&input.before, 0, 2, at->past, false), at->past);
    expect_mean(&test, 1, sum_of(&input.before, 1, 2, last, false) + MARKER, at->past);
    emit(at, test, "u8-2p32+512x2-axis0");

    test = conf_axes_case(SW_ARGMAX, input, FIRST_AXIS);
    expect_at(&test, ROLE_OUT, 0, 126);
    expect_at(&test, ROLE_OUT, 1, last);
    emit(at, test, "u8-2p32+512x2-axis0");
}

/* The terms have every bit of an f32 set, so that a result's accumulator fills up soonest. */
static void add_long_float_results(const conf_scale *at) {
    const int64_t full = (1 << 24) - 1;
    conf_case test = conf_axes_case(SW_SUM, repeated(SW_F32, SHAPE(2, at->p32), full), LAST_AXIS);
    expect(&test, conf_constant(at->p32 * full));
    emit(at, test, "f32-broadcast-rows");
    test = conf_segments_case(SW_NORM2, repeated(SW_F32, SHAPE(at->past), full),
                              offsets_at(SW_I64, SHAPE(3, 7, at->p32 + 7)));
    expect_at(&test, ROLE_OUT, 0, 2 * full);
    expect_at(&test, ROLE_OUT, 1, at->side * full);
    emit(at, test, "f32-broadcast-segment-of-2p32");

    conf_operand input = matrix(SW_F16, at->past, 2, counting());
    mark_last(&input, MARKER);
    test = conf_axes_case(SW_SUMSQ, input, FIRST_AXIS);
    test.operands[ROLE_OUT].type = SW_F64;
    expect_at(&test, ROLE_OUT, 0, sum_of(&input.before, 0, 2, at->past, true));
    expect_at(&test, ROLE_OUT, 1,
              sum_of(&input.before, 1, 2, at->past - 1, true) + (int64_t)MARKER * MARKER);
    emit(at, test, "f16-2p32+512x2-axis0");
}

/* Neither side is long, and their product is. */
static void add_blocks(const conf_scale *at) {
    conf_case test =
        conf_axes_case(SW_SUM, matrix(SW_F32, at->p31 / 200 + 2, 200, conf_constant(1)), LAST_AXIS);
    expect(&test, conf_constant(200));
    emit(at, test, "f32-10737420x200-axis1");

    const int64_t side = at->side * 225 / 1024;
    test = conf_axes_case(
        SW_SUM, holding(conf_dense(SW_F32, SHAPE(5, side, side)), conf_constant(1)), FIRST_AXIS);
    expect(&test, conf_constant(5));
    emit(at, test, "f32-5x14400x14400-axis0");

    const int64_t columns = at->p32 / 1024 + 1;
    conf_operand input = matrix(SW_F64, 64, columns, conf_constant(0));
    conf_set_run(&input.before, SW_F64, 32 * columns, columns, 1, 1);
    test = conf_axes_case(SW_ARGMAX, input, FIRST_AXIS);
    expect(&test, conf_constant(32));
    emit(at, test, "f64-64x2p22+1-axis0");

    /* Each row is whole periods, so each column is constant. */
    const int64_t width = (at->side / PERIOD + 1) * PERIOD;
    input = matrix(SW_U8, at->side + 1, width, counting());
    mark_last(&input, MARKER);
    test = conf_axes_case(SW_SUM, input, FIRST_AXIS);
    expect(&test, conf_cycle(0, at->side + 1, (at->side + 1) * PERIOD, 0));
    expect_at(&test, ROLE_OUT, width - 1, at->side * (PERIOD - 1) + MARKER);
    emit(at, test, "u8-square-axis0");
    test = conf_axes_case(SW_ARGMAX, input, LAST_AXIS);
    expect(&test, conf_constant(PERIOD - 1));
    expect_at(&test, ROLE_OUT, at->side, width - 1);
    emit(at, test, "u8-square-axis1");

    input = holding(far_view(at, SW_U8), counting());
    input.shape = SHAPE(3, 2);
    input.strides[1] = 1;
    test = conf_axes_case(SW_SUM, input, LAST_AXIS);
    for (int64_t row = 0; row < 3; row++) {
        expect_at(&test, ROLE_OUT, row, sum_of(&input.before, row * input.strides[0], 1, 2, false));
    }
    emit(at, test, "u8-far-rows");
}

/* ---- Segments ------------------------------------------------------------------------------- */

static void add_many_segments(const conf_scale *at) {
    /* Each segment has one element, but a bad offset past 2^32 empties the two that it bounds. */
    const int64_t bad = at->p32 + 7;
    conf_operand offsets = holding(vector(SW_I64, at->past + 1), conf_ramp(0, 1));
    mark(&offsets, bad, -1);
    conf_case test =
        conf_segments_case(SW_MIN, holding(vector(SW_U8, at->past), counting()), offsets);
    expect(&test, counting());
    expect_at(&test, ROLE_OUT, bad - 1, UINT8_MAX);
    expect_at(&test, ROLE_OUT, bad, UINT8_MAX);
    test.fault = (sw_fault){SW_FAULT_OFFSET, 2, bad - 1, 0};
    emit(at, test, "u8-2p32+512-segments");

    /* 32-bit offsets go round a short input, and descend once in each round. */
    const int64_t round = 8191;
    offsets = holding(vector(SW_U32, at->past + 1), conf_cycle(0, 1, round, 0));
    test = conf_segments_case(SW_SUM, holding(vector(SW_F32, round - 1), conf_ramp(1, 1)), offsets);
    expect(&test, conf_cycle(1, 1, round, 0));
    test.fault = (sw_fault){SW_FAULT_OFFSET, (uint64_t)(at->past / round), round - 1, 0};
    emit_sparse(at, test, "f32-2p32+512-segments-that-overlap");

    test = conf_segments_case(SW_MAX, repeated(SW_U8, SHAPE(4), 9),
                              repeated(SW_I32, SHAPE(at->past + 1), 5));
    expect(&test, conf_constant(0));
    test.call = CALL_RECORD;
    test.fault = (sw_fault){.kind = SW_FAULT_OFFSET, .count = (uint64_t)at->past};
    emit_sparse(at, test, "u8-2p32+512-bad-segments");
}

static void add_long_segments(const conf_scale *at) {
    const int64_t end = at->p32 + 105;
    const conf_formula values = counting();
    conf_operand input = holding(vector(SW_U8, at->past), values);
    mark(&input, end - 1, MARKER);
    mark_last(&input, MARKER);
    const conf_operand offsets = offsets_at(SW_U64, SHAPE(0, 5, end, at->past));
    const int64_t lengths[] = {5, end - 5, at->past - end};
    const int64_t sums[] = {10, sum_of(&values, 5, 1, lengths[1] - 1, false) + MARKER,
                            sum_of(&values, end, 1, lengths[2] - 1, false) + MARKER};
    conf_case sum = conf_segments_case(SW_SUM, input, offsets);
    conf_case mean = conf_segments_case(SW_MEAN, input, offsets);
    conf_case position = conf_segments_case(SW_ARGMAX, input, offsets);
    for (int64_t i = 0; i < 3; i++) {
        expect_at(&sum, ROLE_OUT, i, sums[i]);
        expect_mean(&mean, i, sums[i], lengths[i]);
        expect_at(&position, ROLE_OUT, i, lengths[i] - 1);
    }
    emit(at, sum, "u8-segment-past-2p32");
    emit(at, mean, "u8-segment-past-2p32");
    emit(at, position, "u8-segment-past-2p32");

    /* Past 2^31, a u32 offset is not negative. */
    conf_case test = conf_segments_case(SW_SUM, holding(vector(SW_F16, at->past), values),
                                        offsets_at(SW_U32, SHAPE(3, at->p31 + 7, at->p32 - 1)));
    test.operands[ROLE_OUT].type = SW_F64;
    expect_at(&test, ROLE_OUT, 0, sum_of(&values, 3, 1, at->p31 + 4, false));
    expect_at(&test, ROLE_OUT, 1, sum_of(&values, at->p31 + 7, 1, at->p31 - 8, false));
    emit(at, test, "f16-u32-offsets-past-2p31");

    /* A negative i32 offset is bad, although its bits would lie inside this input. */
    input.sparse = true;
    test = conf_segments_case(SW_SUM, input, offsets_at(SW_I32, SHAPE(0, 5, -9, -2)));
    expect(&test, conf_constant(0));
    expect_at(&test, ROLE_OUT, 0, 10);
    test.fault = (sw_fault){SW_FAULT_OFFSET, 2, 1, 0};
    emit(at, test, "u8-far-negative-offsets");
}

void conf_large_reduce_cases(const conf_scale *at) {
    add_sums_and_extremes(at);
    add_booleans(at);
    add_statistics(at, SW_U8);
    add_statistics(at, SW_F16);
    add_broadcast_statistics(at);
    for (size_t i = 0; i < COUNT_OF(limit_labels); i++) {
        add_limit(at, i);
    }
    add_many_results(at);
    add_long_results(at);
    add_long_float_results(at);
    add_blocks(at);
    add_many_segments(at);
    add_long_segments(at);
    conf_large_segment_row_cases(at);
}
