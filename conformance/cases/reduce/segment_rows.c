/* Segments of rows, and offsets that count from 1. */
#include "conformance/cases/literal.h"
#include "conformance/cases/reduce/reduce_draws.h"
#include "conformance/cases/scale.h"

/* ---- Literal -------------------------------------------------------------------------------- */

/* Every input is three rows of two. */
void conf_literal_segment_row_cases(conf_list *list) {
    static const struct {
        const char *label;
        sw_reduce_op op;
        sw_type type;
        int64_t base;
        const char *input;
        const char *offsets;
        const char *answer;
        sw_fault fault;
    } rows[] = {
        {"segment-rows", SW_SUM, SW_F32, 0, "1e30 1 1 2 -1e30 3", "0 3 3", "1 6 0 0", {0}},
        {"segment-rows", SW_MEAN, SW_I8, 0, "1 2 4 8 5 6", "0 2 2 3", "2.5 5 nan nan 5 6", {0}},
        {"segment-rows", SW_ARGMAX, SW_F16, 0, "9 9 1 7 2 7", "1 1 3", "-1 -1 1 0", {0}},
        {"segment-rows-base-1", SW_MIN, SW_I16, 1, "1 4 3 2 5 6", "1 3 4", "1 2 5 6", {0}},
        {"segment-rows-offset-0-of-base-1",
         SW_SUM,
         SW_F64,
         1,
         "1 2 3 4 5 6",
         "0 2 4",
         "0 0 8 10",
         {SW_FAULT_OFFSET, 1, 0, 0}},
        {"segment-rows-fault-once",
         SW_SUM,
         SW_I32,
         0,
         "1 2 3 4 5 6",
         "0 1 4",
         "1 2 0 0",
         {SW_FAULT_OFFSET, 1, 1, 0}},
        {"segment-rows-overflow",
         SW_SUM,
         SW_I64,
         0,
         "1 2 3 9223372036854775807 5 1",
         "0 1 3",
         "1 2 8 9223372036854775807",
         {SW_FAULT_OVERFLOW, 1, 3, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        conf_case test =
            conf_segments_case(rows[i].op, conf_matrix_of(rows[i].type, SHAPE(3, 2), rows[i].input),
                               conf_vector_of(SW_I32, rows[i].offsets));
        test.base = rows[i].base;
        test.fault = rows[i].fault;
        conf_state_answer(&test, ROLE_OUT, rows[i].answer);
        conf_emit_literal(list, test, rows[i].label);
    }
}

/* ---- Generated ------------------------------------------------------------------------------ */

static const conf_pattern patterns[] = {CONF_OFFSET_PATTERNS(CONF_ENUMERATOR)};

/* From about here, backends share a segment of rows between threads. */
static const int64_t LONG_SEGMENT = 256;

static conf_segments draw_segments(const conf_list *list, conf_pattern pattern, int64_t columns) {
    static const int64_t means[] = {1, 2, 4, 8, 9, 17, 33, 70};
    if (pattern == PATTERN_POWER_LAW || pattern == PATTERN_GIANTS) {
        return (conf_segments){pattern, LONG_SEGMENT + conf_draw(list, "longest", 200),
                               conf_draw_side(list, "count", 16 * columns), 0};
    }
    const int64_t span = DRAW_FROM(list, "mean", means);
    return (conf_segments){pattern, span, conf_draw_side(list, "count", span * columns), 0};
}

static conf_case draw_rows(const conf_list *list, sw_reduce_op op, sw_type type,
                           conf_segments segments, conf_shape row, conf_layout layout) {
    conf_case test = conf_draw_segment_rows_case(
        list, op, type, conf_draw_sensitive_values(list, op, type), segments, row, layout);
    test.base = conf_draw_one_in(list, "base", 3);
    return test;
}

static void draw_bad_offsets(const conf_list *list, conf_case *test, int64_t odds) {
    if (conf_draw_one_in(list, "bad", odds)) {
        test->operands[ROLE_INDEX].odds = conf_draw_one_in(list, "many bad", 2) ? 4 : 1000;
    }
}

static void add_widths(conf_list *list) {
    static const int64_t widths[] = {2, 3, 8, 16, 33, 130, 1100};
    for (size_t i = 0; i < COUNT_OF(widths) * COUNT_OF(conf_reduce_ops); i++) {
        const int64_t width = widths[i % COUNT_OF(widths)];
        conf_pattern pattern = DRAW_FROM(list, "lengths", patterns);
        pattern = pattern == PATTERN_GIANTS && width > 100 ? PATTERN_RAGGED : pattern;
        conf_case test =
            draw_rows(list, conf_reduce_ops[i / COUNT_OF(widths)], conf_draw_real_type(list),
                      draw_segments(list, pattern, width), SHAPE(width), LAYOUT_DENSE);
        draw_bad_offsets(list, &test, 4);
        conf_emit_generated(list, test);
    }
}

/* There are more long segments than a short list holds, and more that overlap than any does. */
static void add_long(conf_list *list) {
    const int64_t more = conf_rounds(list, 6);
    const conf_segments kinds[] = {{PATTERN_ABOUT, LONG_SEGMENT + 1, 5 * more, 0},
                                   {PATTERN_ZIGZAG, LONG_SEGMENT + 50, 7 * more, 0},
                                   {PATTERN_GIANTS, 700 * more, 9, 0}};
    static const int64_t widths[] = {2, 5, 20, 40};
    for (size_t i = 0; i < COUNT_OF(kinds) * COUNT_OF(conf_reduce_ops); i++) {
        conf_case test = draw_rows(list, conf_reduce_ops[i / COUNT_OF(kinds)],
                                   conf_draw_real_type(list), kinds[i % COUNT_OF(kinds)],
                                   SHAPE(DRAW_FROM(list, "width", widths)), LAYOUT_DENSE);
        conf_set_workspace(&test.call, conf_draw_one_in(list, "least", 3) ? CALL_LEAST : 0);
        conf_emit_generated(list, test);
    }
}

/* No estimate settles these, in short segments or in long ones, and in narrow rows or wide. */
static void add_hard_sums(conf_list *list) {
    static const conf_pattern terms[] = {PATTERN_CANCEL, PATTERN_NEAR_TIE, PATTERN_ASSORTED};
    static const conf_segments kinds[] = {{PATTERN_RAGGED, 12, 30, 0}, {PATTERN_ABOUT, 300, 3, 0}};
    for (size_t type = 0; type < COUNT_OF(conf_float_types); type++) {
        for (size_t i = 0; i < COUNT_OF(terms) * COUNT_OF(kinds); i++) {
            const int64_t width = conf_draw_one_in(list, "narrow", 2) ? 3 : 35;
            conf_case test = conf_draw_segment_rows_case(
                list, SW_SUM, conf_float_types[type], terms[i % COUNT_OF(terms)],
                kinds[i / COUNT_OF(terms)], SHAPE(width), LAYOUT_DENSE);
            conf_set_result_type(&test, conf_float_types[type]);
            conf_emit_generated(list, test);
        }
    }
}

/* Sums overflow in short and long segments, and count only if no offset is bad. */
static void add_overflows(conf_list *list) {
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        conf_case test =
            conf_draw_segment_rows_case(list, SW_SUM, i % 2 == 0 ? SW_I64 : SW_U64, PATTERN_WIDE,
                                        draw_segments(list, patterns[i], 12), SHAPE(3, 4),
                                        conf_draw_layout(list, "layout", LAYOUT_SAME_ROWS));
        draw_bad_offsets(list, &test, 3);
        conf_emit_generated(list, test);
    }
}

/* A row has any axes and any layout. It may be one element, or none. */
static void add_view(conf_list *list) {
    const int ndim =
        (int)conf_draw(list, "ndim", conf_draw_one_in(list, "many axes", 4) ? SW_MAX_DIMS : 3);
    conf_shape row = conf_draw_shape(list, "row", 1 + conf_draw(list, "columns", 40), ndim);
    conf_segments segments =
        draw_segments(list, DRAW_FROM(list, "lengths", patterns), conf_count(&row));
    if (conf_draw_one_in(list, "no rows", 20)) {
        segments = (conf_segments){PATTERN_EQUAL, 0, 5, 0};
    }
    row.lengths[0] = conf_draw_one_in(list, "no columns", 30) ? 0 : row.lengths[0];
    const sw_reduce_op op = conf_draw_reduce_op(list);
    const bool has_booleans = conf_draw_one_in(list, "booleans", 12);
    const sw_type type = has_booleans ? SW_BOOL : conf_draw_real_type(list);
    conf_case test = conf_draw_segment_rows_case(
        list, op, type, has_booleans ? PATTERN_HALF_TRUE : conf_draw_any_values(list, type),
        segments, row, conf_draw_layout(list, "layout", LAYOUT_COUNT));
    test.base = conf_draw_one_in(list, "base", 2);
    draw_bad_offsets(list, &test, 4);
    conf_emit_generated(list, test);
}

static void add_views(conf_list *list) {
    for (int i = 0; i < 60; i++) {
        add_view(list);
    }
}

void conf_segment_row_cases(conf_list *list) {
    conf_sweep(list, "row-segment-widths", 4, add_widths);
    conf_sweep(list, "row-segment-long", 2, add_long);
    conf_sweep(list, "row-segment-sums", 3, add_hard_sums);
    conf_sweep(list, "row-segment-overflows", 3, add_overflows);
    conf_sweep(list, "row-segment-layouts", 5, add_views);
    for (int left = conf_begin_random(list, "row-segments") / 2; left > 0; left--) {
        add_view(list);
    }
}

/* ---- Large ---------------------------------------------------------------------------------- */

/* There are more than 2^32 elements, and column c holds c in every row. */
void conf_large_segment_row_cases(const conf_scale *at) {
    const int64_t rows = at->past / PERIOD + 2;
    conf_operand input = holding(conf_dense(SW_U8, SHAPE(rows, PERIOD)), counting());

    /* Each row is a segment, but the last offset is bad. */
    conf_operand offsets = holding(vector(SW_I64, rows + 1), conf_ramp(1, 1));
    mark_last(&offsets, 0);
    conf_case test = conf_segments_case(SW_MAX, input, offsets);
    test.base = 1;
    expect(&test, counting());
    expect_run(&test, (rows - 1) * PERIOD, PERIOD, 1, 0);
    test.fault = (sw_fault){SW_FAULT_OFFSET, 1, rows - 1, 0};
    emit(at, test, "u8-segment-rows-2p32-results");

    /* One segment has them all. */
    offsets = holding(vector(SW_U32, 2), conf_ramp(0, rows));
    mark_last(&input, UINT8_MAX);
    test = conf_segments_case(SW_ARGMAX, input, offsets);
    expect(&test, conf_constant(0));
    expect_at(&test, ROLE_OUT, PERIOD - 1, rows - 1);
    emit(at, test, "u8-segment-rows-past-2p32");

    test =
        conf_segments_case(SW_SUM, holding(conf_dense(SW_F16, input.shape), counting()), offsets);
    test.operands[ROLE_OUT].type = SW_F64;
    expect(&test, conf_ramp(0, rows));
    emit(at, test, "f16-segment-rows-past-2p32");

    /* Each pair of rows is a segment. */
    test = conf_segments_case(SW_MEAN, holding(conf_dense(SW_BF16, input.shape), counting()),
                              holding(vector(SW_I32, rows / 2 + 1), conf_ramp(0, 2)));
    expect(&test, counting());
    emit(at, test, "bf16-segment-rows-in-pairs");
}
