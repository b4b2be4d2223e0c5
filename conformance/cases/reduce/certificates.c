/* A backend may estimate a float sum, and keep the estimate if it can prove it. These cases lie on
 * both sides of such proofs, in the shapes for which a GPU has a short cut. The quick tier's suit
 * an emulated device, which a few thousand results fill. */
#include "conformance/cases/reduce/reduce_draws.h"

static const sw_reduce_op rounding_ops[] = {SW_SUM, SW_MEAN, SW_NORM2, SW_SUMSQ};
static const conf_pattern patterns[] = {PATTERN_NARROW, PATTERN_TIE,        PATTERN_NEAR_TIE,
                                        PATTERN_CANCEL, PATTERN_OUTLIERS,   PATTERN_BRINK,
                                        PATTERN_ZEROS,  PATTERN_MINUS_ZEROS};

/* The result has the input's type, and nothing else bars a short cut. */
static conf_case unhindered(conf_case test) {
    conf_set_result_type(&test, test.operands[ROLE_IN].type);
    conf_set_workspace(&test.call, 0);
    test.flags = 0;
    return test;
}

static conf_case draw_dense_parts(const conf_list *list, sw_reduce_op op, sw_type type,
                                  conf_pattern pattern, int64_t count, int64_t length) {
    const bool rows = conf_draw_one_in(list, "rows", 2);
    const conf_shape shape = rows ? SHAPE(count, length) : SHAPE(length, count);
    return unhindered(
        conf_draw_axes_case(list, op, type, shape, LAYOUT_DENSE, pattern, rows ? 2 : 1));
}

/* Past these spans, adding 4 to 16 elements in f64 may round. */
static void add_spans(conf_list *list, sw_type type, int64_t first, int64_t last) {
    static const int64_t lengths[] = {4, 8, 16, 100};
    for (int64_t span = first; span <= last; span++) {
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            conf_case test =
                draw_dense_parts(list, rounding_ops[conf_draw(list, "op", 2)], type, PATTERN_SPAN,
                                 conf_by_tier(list, 40, 3000), lengths[i]);
            test.operands[ROLE_IN].span = span;
            conf_emit_generated(list, test);
        }
    }
}

/* A thread takes several results, whose count has no small factor. */
static void add_many_short(conf_list *list, sw_type type, conf_pattern pattern) {
    const int64_t length = 2 + conf_draw(list, "length", 7);
    const sw_reduce_op op = rounding_ops[conf_draw(list, "op", 3)];
    conf_case test =
        draw_dense_parts(list, op, type, pattern, conf_by_tier(list, 4673, 210011), length);
    if (conf_draw_one_in(list, "between", 3)) {
        const conf_shape shape = SHAPE(conf_by_tier(list, 67, 3001), length, 71);
        test = unhindered(conf_draw_axes_case(list, op, type, shape, LAYOUT_DENSE, pattern, 2));
    }
    test.operands[ROLE_IN].odds = conf_draw_one_in(list, "rare", 2) ? 200 : 0;
    conf_emit_generated(list, test);
}

/* Blocks share each result, and so must share its exact sum if it is in doubt. */
static void add_shared(conf_list *list, sw_type type, conf_pattern pattern) {
    const int64_t count = conf_draw_one_in(list, "whole", 2) && type == SW_F64 ? 1 : 2;
    const int64_t length = conf_by_tier(list, 70000, 900000) + conf_draw(list, "length", 999);
    conf_emit_generated(list, draw_dense_parts(list, DRAW_FROM(list, "op", rounding_ops), type,
                                               pattern, count, length));
}

static conf_case draw_many_segments(const conf_list *list, sw_type type, conf_pattern pattern) {
    static const conf_pattern lengths[] = {PATTERN_RAGGED, PATTERN_GAPS, PATTERN_POWER_LAW};
    const conf_pattern offsets = DRAW_FROM(list, "lengths", lengths);
    const conf_segments segments = {offsets, offsets == PATTERN_POWER_LAW ? 300 : 4,
                                    conf_by_tier(list, 3203, 140009), 0};
    conf_case test = unhindered(conf_draw_segments_case(
        list, rounding_ops[conf_draw(list, "op", 2)], type, pattern, segments));
    const conf_operand *input = &test.operands[ROLE_IN];
    test.operands[ROLE_IN] = conf_draw_input(list, type, input->shape, LAYOUT_DENSE, pattern);
    return test;
}

/* A wave's segments are settled together, so one hard or bad one must not spoil the others. */
static void add_many_segments(conf_list *list, sw_type type) {
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        conf_case test = draw_many_segments(list, type, patterns[i]);
        test.operands[ROLE_IN].odds = patterns[i] == PATTERN_NARROW ? 0 : 300;
        conf_emit_generated(list, test);
    }
    for (int64_t span = 12; span <= 24; span += 3) {
        conf_case test = draw_many_segments(list, type, PATTERN_SPAN);
        test.operands[ROLE_IN].span = span + (type == SW_BF16 ? 16 : 0);
        conf_emit_generated(list, test);
    }
    conf_case test = draw_many_segments(list, type, PATTERN_NARROW);
    test.operands[ROLE_INDEX].odds = 1000;
    conf_emit_generated(list, test);
    for (uint32_t skips = 0; skips < 2; skips++) {
        test = draw_many_segments(list, type, PATTERN_NANS);
        test.operands[ROLE_IN].odds = 500;
        test.flags = skips ? SW_SKIP_NAN : 0;
        conf_emit_generated(list, test);
    }
}

/* Squares of these overflow or underflow an f64, so an estimate must scale them. */
static void add_scaled_squares(conf_list *list, sw_reduce_op op) {
    static const conf_pattern extremes[] = {PATTERN_BAND, PATTERN_BRINK,    PATTERN_SUBNORMAL,
                                            PATTERN_WIDE, PATTERN_NEAR_TIE, PATTERN_ASSORTED};
    static const int64_t lengths[] = {3, 21, 130};
    for (size_t i = 0; i < COUNT_OF(extremes) * COUNT_OF(lengths); i++) {
        conf_case test =
            draw_dense_parts(list, op, SW_F64, extremes[i / COUNT_OF(lengths)],
                             conf_by_tier(list, 43, 2003), lengths[i % COUNT_OF(lengths)]);
        test.flags = conf_draw_one_in(list, "skips", 3) ? SW_SKIP_NAN : 0;
        conf_emit_generated(list, test);
    }
}

void conf_certificate_cases(conf_list *list) {
    conf_begin(list, "certificate-spans");
    add_spans(list, SW_F32, 23, 31);
    add_spans(list, SW_BF16, 39, 47);
    add_spans(list, SW_F64, 42, 50);

    conf_begin(list, "certificate-short");
    for (size_t i = 0; i < COUNT_OF(conf_float_types) * COUNT_OF(patterns); i++) {
        add_many_short(list, conf_float_types[i / COUNT_OF(patterns)],
                       patterns[i % COUNT_OF(patterns)]);
    }
    conf_begin(list, "certificate-shared");
    for (size_t i = 0; i < COUNT_OF(conf_float_types) * 5; i++) {
        add_shared(list, conf_float_types[i / 5], patterns[i % 5]);
    }
    conf_begin(list, "certificate-segments");
    for (size_t i = 0; i < COUNT_OF(conf_float_types); i++) {
        add_many_segments(list, conf_float_types[i]);
    }
    conf_begin(list, "certificate-scaled");
    add_scaled_squares(list, SW_NORM2);
    add_scaled_squares(list, SW_SUMSQ);
}
