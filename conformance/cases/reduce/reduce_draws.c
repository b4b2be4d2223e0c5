#include "conformance/cases/reduce/reduce_draws.h"

const sw_reduce_op conf_reduce_ops[9] = {SW_SUM,    SW_MIN,  SW_MAX,   SW_ARGMIN, SW_ARGMAX,
                                         SW_MINMAX, SW_MEAN, SW_SUMSQ, SW_NORM2};
const sw_type conf_offset_types[4] = {SW_I32, SW_U32, SW_I64, SW_U64};

sw_reduce_op conf_draw_reduce_op(const conf_list *list) {
    return conf_draw_one_in(list, "sum", 5) ? SW_SUM : DRAW_FROM(list, "op", conf_reduce_ops);
}

conf_pattern conf_draw_any_values(const conf_list *list, sw_type type) {
    return conf_value_pattern(type,
                              (int)conf_draw(list, "pattern", conf_value_pattern_count(type)));
}

conf_pattern conf_draw_sensitive_values(const conf_list *list, sw_reduce_op op, sw_type type) {
    static const conf_pattern for_extremes[] = {PATTERN_WIDE,    PATTERN_WIDE, PATTERN_TWINS,
                                                PATTERN_FEW,     PATTERN_ENDS, PATTERN_ENDS_SWAPPED,
                                                PATTERN_ASSORTED};
    static const conf_pattern for_integers[] = {PATTERN_NARROW, PATTERN_WIDE};
    static const conf_pattern for_squares[] = {PATTERN_NARROW, PATTERN_NARROW, PATTERN_TIE,
                                               PATTERN_NEAR_TIE, PATTERN_ASSORTED};
    if (conf_reduction_of(op).finds_extreme) {
        return DRAW_FROM(list, "pattern", for_extremes);
    }
    if (!conf_is_float(type)) {
        return DRAW_FROM(list, "pattern", for_integers);
    }
    return conf_reduction_of(op).steps.squares ? DRAW_FROM(list, "pattern", for_squares)
                                               : conf_draw_sensitive_terms(list);
}

conf_operand conf_draw_input(const conf_list *list, sw_type type, conf_shape shape,
                             conf_layout layout, conf_pattern pattern) {
    conf_operand input = conf_draw_array(list, "input", type, shape, layout, pattern);
    input.span = conf_draw(list, "span", 60);
    return input;
}

/* A third of the outputs along axes keep the reduced ones, with length 1. */
static conf_operand draw_output(const conf_list *list, const char *what, const conf_case *test,
                                sw_type type, conf_shape shape) {
    const conf_layout layout =
        shape.ndim > 0 ? conf_draw_layout(list, what, LAYOUT_OUTPUT_LIMIT) : LAYOUT_DENSE;
    if (test->axes != 0 && conf_draw_one_in(list, what, 3)) {
        shape = test->operands[ROLE_IN].shape;
        for (int axis = 0; axis < shape.ndim; axis++) {
            shape.lengths[axis] = conf_reduces_axis(test->axes, axis) ? 1 : shape.lengths[axis];
        }
    }
    return conf_draw_array(list, what, type, shape, layout, PATTERN_NONE);
}

conf_case conf_draw_reduce_options(const conf_list *list, conf_case test) {
    const sw_reduce_op op = test.reduce_op;
    const conf_operand *input = &test.operands[ROLE_IN];
    const conf_shape results = test.operands[ROLE_OUT].shape;
    sw_type type = test.operands[ROLE_OUT].type;
    if (!conf_reduction_of(op).finds_extreme && conf_is_float(type) &&
        conf_draw_one_in(list, "convert", 2)) {
        type = DRAW_FROM(list, "result type", conf_float_types);
    }
    test.operands[ROLE_OUT] = draw_output(list, "result", &test, type, results);
    if (conf_reduction_of(op).has_two_results ||
        (conf_reduction_of(op).finds_position && conf_draw_one_in(list, "has value", 2))) {
        test.operands[ROLE_EXTRA] = draw_output(list, "value", &test, input->type, results);
    }
    test.flags = conf_draw_one_in(list, "skip", 4) ? SW_SKIP_NAN : 0;
    test.call = test.status == SW_OK ? conf_draw_call(list, conf_count(&input->shape)) : 0;
    return test;
}

conf_case conf_draw_axes_case(const conf_list *list, sw_reduce_op op, sw_type type,
                              conf_shape shape, conf_layout layout, conf_pattern pattern,
                              uint32_t axes) {
    const conf_operand input = conf_draw_input(list, type, shape, layout, pattern);
    return conf_draw_reduce_options(list, conf_axes_case(op, input, axes));
}

conf_case conf_draw_dense(const conf_list *list, sw_reduce_op op, sw_type type, int64_t length,
                          conf_pattern pattern) {
    return conf_draw_axes_case(list, op, type, SHAPE(length), LAYOUT_DENSE, pattern, 0);
}

/* In these layouts, each element has an address of its own. */
static conf_layout draw_vector_layout(const conf_list *list, const char *what) {
    static const conf_layout layouts[] = {LAYOUT_DENSE, LAYOUT_DENSE,   LAYOUT_DENSE,
                                          LAYOUT_DENSE, LAYOUT_STEPPED, LAYOUT_REVERSED};
    return DRAW_FROM(list, what, layouts);
}

conf_case conf_draw_segments_case(const conf_list *list, sw_reduce_op op, sw_type type,
                                  conf_pattern values, conf_segments segments) {
    return conf_draw_segment_rows_case(list, op, type, values, segments, SCALAR,
                                       draw_vector_layout(list, "layout"));
}

conf_case conf_draw_segment_rows_case(const conf_list *list, sw_reduce_op op, sw_type type,
                                      conf_pattern values, conf_segments segments, conf_shape row,
                                      conf_layout layout) {
    const sw_type offsets_type = segments.offsets_type != 0
                                     ? segments.offsets_type
                                     : DRAW_FROM(list, "offsets type", conf_offset_types);
    conf_operand offsets =
        conf_draw_array(list, "offsets", offsets_type, SHAPE(segments.count + 1),
                        draw_vector_layout(list, "offsets layout"), segments.pattern);
    offsets.span = segments.span;
    const int64_t margins =
        conf_draw_one_in(list, "has margins", 3) ? conf_draw(list, "margins", 40) : 0;
    const int64_t length =
        conf_segments_length(segments.pattern, segments.span, segments.count) + margins;
    const conf_operand input =
        conf_draw_input(list, type, conf_joined(SHAPE(length), row), layout, values);
    return conf_draw_reduce_options(list, conf_segments_case(op, input, offsets));
}

conf_case conf_draw_parts_case(const conf_list *list, sw_reduce_op op, sw_type type,
                               conf_pattern values, conf_parts parts) {
    if (parts.arrangement == AS_SEGMENTS) {
        const conf_segments segments = {PATTERN_ABOUT, parts.length, parts.count, 0};
        return conf_draw_segments_case(list, op, type, values, segments);
    }
    const bool rows = parts.arrangement == AS_ROWS;
    const conf_shape shape =
        rows ? SHAPE(parts.count, parts.length) : SHAPE(parts.length, parts.count);
    const conf_layout layout = conf_draw_one_in(list, "strided", 2)
                                   ? conf_draw_layout(list, "input", LAYOUT_SAME_ROWS)
                                   : LAYOUT_DENSE;
    return conf_draw_axes_case(list, op, type, shape, layout, values, rows ? 2 : 1);
}

conf_case conf_draw_box_case(const conf_list *list, sw_reduce_op op, sw_type type,
                             conf_pattern values) {
    const conf_shape shape = conf_draw_box(list, 3);
    return conf_draw_axes_case(list, op, type, shape, conf_draw_layout(list, "input", LAYOUT_COUNT),
                               values, conf_draw_axes(list, shape.ndim));
}

conf_case conf_draw_segment_kind_case(const conf_list *list, sw_reduce_op op, sw_type type,
                                      conf_pattern values, int kind) {
    static const conf_segments kinds[CONF_SEGMENT_KINDS / 2] = {
        {PATTERN_EQUAL, 0, 5, 0},           {PATTERN_EQUAL, 16, 300, 0},
        {PATTERN_ABOUT, 2, 700, 0},         {PATTERN_ABOUT, 9000, 2, 0},
        {PATTERN_RAGGED, 5, 600, 0},        {PATTERN_RAGGED, 150, 40, 0},
        {PATTERN_RAGGED, 7000, 3, 0},       {PATTERN_GAPS, 40, 300, 0},
        {PATTERN_POWER_LAW, 3000, 1500, 0}, {PATTERN_GIANTS, 1500, 400, 0},
        {PATTERN_GIANTS, 9000, 900, 0},     {PATTERN_GIANTS, 300000, 20000, 0},
        {PATTERN_BACKWARD, 9, 100, 0},      {PATTERN_ZIGZAG, 30, 20, 0},
        {PATTERN_ZIGZAG, 30, 50, 0}};
    conf_segments segments = kinds[kind / 2];
    const bool has_rows = kind % 2 == 1;
    if (segments.span > 10000 && (has_rows || list->tier == CONF_QUICK)) {
        segments = (conf_segments){PATTERN_POWER_LAW, 2000, 500, 0};
    }
    const int64_t columns = 2 + conf_draw(list, "columns", segments.span > 100 ? 2 : 18);
    conf_case test = conf_draw_segment_rows_case(
        list, op, type, values, segments, has_rows ? SHAPE(columns) : SCALAR,
        conf_draw_layout(list, "layout", LAYOUT_SAME_ROWS));
    test.base = conf_draw_one_in(list, "base", 3);
    if (segments.span < 1000 && conf_draw_one_in(list, "bad", 4)) {
        test.operands[ROLE_INDEX].odds = 50;
    }
    return test;
}

int64_t conf_draw_side(const conf_list *list, const char *what, int64_t other) {
    static const int64_t sides[] = {2,    3,    4,    5,    7,    9,    16,   17,   31,  32,
                                    33,   48,   64,   65,   100,  129,  255,  256,  257, 513,
                                    1023, 1024, 1025, 2049, 3000, 4097, 8193, 20011};
    const int64_t most = conf_by_tier(list, 12500, 70000) / conf_max(other, 1);
    int64_t suitable = 2;
    while (suitable < (int64_t)COUNT_OF(sides) && sides[suitable] <= most) {
        suitable++;
    }
    /* Two in three come from the upper half, where there is more than one batch. */
    const int64_t first = conf_draw_one_in(list, "any side", 3) ? 0 : suitable / 2;
    return sides[first + conf_draw(list, what, suitable - first)];
}

void conf_set_result_type(conf_case *test, sw_type type) {
    conf_operand *result = &test->operands[ROLE_OUT];
    result->type = type;
    result->misalignment -= result->misalignment % conf_width(type);
}
