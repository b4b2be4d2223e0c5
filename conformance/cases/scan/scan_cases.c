/* The scan's descriptor, and its generated cases. Each line or segment gets its pattern afresh, so
 * its last result is the one that a tie aims at. */
#include "conformance/cases/scan/scan_cases.h"

#include "conformance/harness/case_name.h"
#include "conformance/harness/inputs.h"

static bool scan(const conf_call *call) {
    const sw_scan_options options = {.size = sizeof options,
                                     .resources = call->resources,
                                     .flags = call->test->flags,
                                     .axis = __builtin_ctz(call->test->axes),
                                     .offsets = conf_optional(call, ROLE_INDEX),
                                     .offsets_base = call->test->base};
    return CONF_QUEUE(call, sw_scan, call->test->reduce_op, &call->arrays[ROLE_OUT],
                      &call->arrays[ROLE_IN], &options);
}

static void name_options(conf_case *test) {
    conf_append(test, "/%s", sw_reduce_op_name(test->reduce_op));
    conf_append_axes(test);
    conf_append_word(test, ',', (test->flags & SW_EXCLUSIVE) != 0, "exclusive");
    conf_append_word(test, ',', (test->flags & SW_SKIP_NAN) != 0, "skip-nan");
    conf_append_word(test, ',', test->base == 1, "base1");
}

static bool write_pattern(const conf_case *test, int role, unsigned char *first) {
    conf_write_by_result(test, role, conf_source_of(test, role), first);
    return true;
}

static const conf_operation operation = {.name = "scan",
                                         .roles = {"result", NULL, "input", "input offsets"},
                                         .call = scan,
                                         .name_options = name_options,
                                         .write_pattern = write_pattern};

conf_case conf_scan_case(sw_reduce_op op, conf_operand input, int axis) {
    conf_case test = {.op = &operation, .reduce_op = op, .axes = 1U << axis};
    test.operands[ROLE_IN] = input;
    test.operands[ROLE_OUT] =
        conf_dense(op == SW_SUM ? conf_sum_type(input.type) : input.type, input.shape);
    return test;
}

static sw_reduce_op draw_op(const conf_list *list) {
    static const sw_reduce_op ops[] = {SW_SUM, SW_SUM, SW_SUM, SW_SUM, SW_MIN, SW_MAX};
    return DRAW_FROM(list, "op", ops);
}

/* Sums of f32 and f64 have the most paths. */
static sw_type draw_type(const conf_list *list) {
    return conf_draw_one_in(list, "usual", 3) ? (conf_draw_one_in(list, "f64", 2) ? SW_F64 : SW_F32)
                                              : conf_draw_real_type(list);
}

static conf_pattern draw_pattern(const conf_list *list, sw_type type) {
    static const conf_pattern plain[] = {PATTERN_NARROW, PATTERN_NARROW, PATTERN_WIDE};
    return conf_draw_one_in(list, "plain", 2)
               ? DRAW_FROM(list, "pattern", plain)
               : conf_value_pattern(
                     type, (int)conf_draw(list, "pattern", conf_value_pattern_count(type)));
}

static conf_case draw_case(const conf_list *list, sw_reduce_op op, sw_type type, conf_shape shape,
                           int axis, conf_pattern pattern) {
    const conf_layout layout = conf_draw_layout(list, "input", LAYOUT_COUNT);
    conf_case test =
        conf_scan_case(op, conf_draw_array(list, "input", type, shape, layout, pattern), axis);
    test.operands[ROLE_IN].span = conf_draw(list, "span", 60);
    const bool converts =
        op == SW_SUM && conf_is_float(type) && conf_draw_one_in(list, "converts", 4);
    const sw_type result =
        converts ? DRAW_FROM(list, "result type", conf_float_types) : test.operands[ROLE_OUT].type;
    test.operands[ROLE_OUT] =
        conf_draw_array(list, "result", result, shape,
                        conf_draw_layout(list, "result", LAYOUT_OUTPUT_LIMIT), PATTERN_NONE);
    test.flags = (conf_draw_one_in(list, "exclusive", 3) ? SW_EXCLUSIVE : 0) |
                 (conf_draw_one_in(list, "skip", conf_has_nans(pattern) ? 2 : 8) ? SW_SKIP_NAN : 0);
    test.call = conf_draw_call(list, conf_count(&shape));
    return test;
}

static void add_drawn(conf_list *list, conf_shape shape, int axis) {
    const sw_type type = draw_type(list);
    conf_emit_generated(
        list, draw_case(list, draw_op(list), type, shape, axis, draw_pattern(list, type)));
}

static void add_length(conf_list *list, int64_t length) {
    add_drawn(list, SHAPE(length), 0);
}

static void add_patterns(conf_list *list) {
    static const sw_reduce_op ops[] = {SW_MIN, SW_MAX};
    for (int each = 0; each < REAL_TYPE_COUNT; each++) {
        const sw_type type = conf_types[each];
        for (int number = 0; number < conf_value_pattern_count(type); number++) {
            const conf_pattern pattern = conf_value_pattern(type, number);
            const sw_reduce_op op =
                conf_draw_one_in(list, "extreme", 4) ? DRAW_FROM(list, "op", ops) : SW_SUM;
            conf_emit_generated(
                list,
                draw_case(list, op, type, SHAPE(conf_draw_length(list, "length")), 0, pattern));
        }
    }
    for (int pattern = PATTERN_HALF_TRUE; pattern <= PATTERN_FEW_FALSE; pattern++) {
        for (int op = SW_SUM; op <= SW_MAX; op++) {
            conf_emit_generated(list, draw_case(list, (sw_reduce_op)op, SW_BOOL,
                                                SHAPE(3, conf_draw_length(list, "length") / 3), 1,
                                                (conf_pattern)pattern));
        }
    }
}

/* Long lines are cut into chunks, and their hard sums done again exactly. */
static void add_long_lines(conf_list *list) {
    static const conf_pattern hard[] = {PATTERN_NARROW,   PATTERN_CANCEL,    PATTERN_NEAR_TIE,
                                        PATTERN_OUTLIERS, PATTERN_HUGE,      PATTERN_MINUS_ZEROS,
                                        PATTERN_NANS,     PATTERN_INFINITIES};
    for (size_t each = 0; each < COUNT_OF(hard); each++) {
        for (int lines = 1; lines <= 9; lines += 8) {
            const int64_t length =
                (conf_by_tier(list, 9000, 200000) + conf_draw(list, "length", 3000)) /
                (lines > 1 ? 2 : 1);
            const sw_type type = conf_draw_one_in(list, "f64", 2) ? SW_F64 : SW_F32;
            conf_emit_generated(list,
                                draw_case(list, SW_SUM, type, SHAPE(length, lines), 0, hard[each]));
        }
        add_drawn(list, SHAPE(conf_by_tier(list, 20000, 1000000) + conf_draw(list, "length", 3000)),
                  0);
    }
}

/* The short cut for f32 proves its sums exact by the span of their exponents. */
static void add_spans(conf_list *list) {
    for (int64_t span = 14; span <= 32; span++) {
        conf_case test = conf_scan_case(
            SW_SUM,
            conf_draw_array(list, "input", SW_F32, SHAPE(5000 + conf_draw(list, "length", 999)),
                            LAYOUT_DENSE, PATTERN_SPAN),
            0);
        test.operands[ROLE_IN].span = span;
        test.flags = conf_draw_one_in(list, "exclusive", 2) ? SW_EXCLUSIVE : 0;
        conf_emit_generated(list, test);
    }
}

static void add_axes(conf_list *list) {
    static const int64_t sides[] = {1, 2, 3, 7, 16, 17, 33, 64, 100, 513, 1025, 4099};
    for (size_t each = 0; each < 4 * COUNT_OF(sides); each++) {
        const int64_t side = sides[each / 4];
        const int64_t other = 1 + conf_draw(list, "other", conf_by_tier(list, 9000, 90000) / side);
        add_drawn(list, each % 2 ? SHAPE(other, side) : SHAPE(side, other), (int)(each / 2 % 2));
        const conf_shape box = conf_draw_box(list, 3);
        add_drawn(list, box, (int)conf_draw(list, "axis", box.ndim));
    }
}

static void add_segments(conf_list *list) {
    static const sw_type offset_types[] = {SW_I32, SW_U32, SW_I64, SW_U64};
    static const int64_t spans[] = {1, 5, 40, 700, 5000};
    static const int64_t widths[] = {1, 1, 1, 2, 9, 40};
    for (int pattern = PATTERN_EQUAL; pattern <= PATTERN_ZIGZAG; pattern++) {
        for (size_t each = 0; each < 2 * COUNT_OF(spans); each++) {
            const int64_t span = spans[each / 2];
            const int64_t width = span > 700 ? 1 : DRAW_FROM(list, "width", widths);
            const int64_t count =
                1 +
                conf_draw(list, "count", 3 + conf_by_tier(list, 8000, 80000) / (span + 3) / width);
            const int64_t length = conf_segments_length((conf_pattern)pattern, span, count) +
                                   conf_draw(list, "spare", 2) * 23;
            const sw_type type = draw_type(list);
            conf_case test = draw_case(list, draw_op(list), type, SHAPE(length, width), 0,
                                       draw_pattern(list, type));
            conf_operand *offsets = &test.operands[ROLE_INDEX];
            *offsets = conf_draw_array(
                list, "offsets", DRAW_FROM(list, "offsets type", offset_types), SHAPE(count + 1),
                conf_draw_one_in(list, "stepped", 4) ? LAYOUT_STEPPED : LAYOUT_DENSE,
                (conf_pattern)pattern);
            offsets->span = span;
            offsets->odds = conf_draw_one_in(list, "bad", 8) ? 16 : 0;
            test.base = conf_draw_one_in(list, "base", 4);
            conf_emit_generated(list, test);
        }
    }
}

void conf_scan_cases(conf_list *list) {
    conf_sweep_lengths(list, "lengths", add_length);
    conf_sweep(list, "patterns", 3, add_patterns);
    conf_sweep(list, "long", 1, add_long_lines);
    conf_sweep(list, "spans", 3, add_spans);
    conf_sweep(list, "axes", 4, add_axes);
    conf_sweep(list, "segments", 4, add_segments);
    for (int left = conf_begin_random(list, "scans"); left > 0; left--) {
        const conf_shape shape = conf_draw_box(list, 1);
        add_drawn(list, shape, (int)conf_draw(list, "axis", shape.ndim));
    }
}
