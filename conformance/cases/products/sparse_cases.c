/* The sparse product's descriptor, and its generated cases. Each segment's weights get their
 * pattern afresh, so with a table of ones they aim at its result. */
#include "conformance/cases/products/product_cases.h"
#include "conformance/cases/reduce/reduce_draws.h"
#include "conformance/harness/case_name.h"
#include "conformance/harness/inputs.h"

static bool multiply(const conf_call *call) {
    const sw_sparse_options options = {.size = sizeof options,
                                       .resources = call->resources,
                                       .flags = call->test->flags,
                                       .base = call->test->base};
    return CONF_QUEUE(call, sw_sparse_product, &call->arrays[ROLE_OUT], &call->arrays[ROLE_INDEX],
                      &call->arrays[ROLE_IN], conf_optional(call, ROLE_WEIGHTS),
                      &call->arrays[ROLE_OTHER], &options);
}

static void name_options(conf_case *test) {
    conf_append_word(test, ',', (test->flags & SW_ACCUMULATE) != 0, "accumulate");
    conf_append_word(test, ',', test->base == 1, "base1");
}

static bool write_pattern(const conf_case *test, int role, unsigned char *first) {
    conf_source source = conf_source_of(test, role);
    if (role == ROLE_INDEX || role == ROLE_WEIGHTS) {
        conf_write_by_result(test, role, source, first);
    } else {
        source.extent = test->operands[ROLE_OTHER].shape.lengths[0];
        source.base = test->base;
        conf_write_whole(source, &test->operands[role], first);
    }
    return true;
}

static const conf_operation operation = {
    .name = "sparse",
    .roles = {"result", NULL, "input indices", "input offsets", "input weights", "input table"},
    .call = multiply,
    .name_options = name_options,
    .write_pattern = write_pattern};

conf_case conf_sparse_case(conf_operand offsets, conf_operand indices, conf_operand weights,
                           conf_operand table) {
    conf_shape shape = table.shape;
    shape.lengths[0] = conf_count(&offsets.shape) - 1;
    return (conf_case){.op = &operation,
                       .operands = {[ROLE_OUT] = conf_dense(table.type, shape),
                                    [ROLE_IN] = indices,
                                    [ROLE_INDEX] = offsets,
                                    [ROLE_WEIGHTS] = weights,
                                    [ROLE_OTHER] = table}};
}

/* Half of the cases have only dense and aligned arrays, as the fastest paths need. */
static conf_operand draw_operand(const conf_list *list, const char *what, sw_type type,
                                 conf_shape shape, conf_layout limit, conf_pattern pattern) {
    const bool is_plain = conf_draw_one_in(list, "plain", 2);
    conf_operand operand =
        conf_draw_array(list, what, type, shape,
                        is_plain ? LAYOUT_DENSE : conf_draw_layout(list, what, limit), pattern);
    operand.misalignment = is_plain ? 0 : operand.misalignment;
    operand.span = conf_draw(list, "span", 40);
    return operand;
}

static conf_case draw_case(const conf_list *list, sw_type type, conf_segments segments,
                           conf_shape row, conf_pattern weighted, conf_pattern tabled) {
    static const conf_pattern aims[] = {PATTERN_RANDOM,    PATTERN_RANDOM,     PATTERN_RANDOM,
                                        PATTERN_ASCENDING, PATTERN_RANDOM_BAD, PATTERN_ALL_BAD,
                                        PATTERN_POPULAR,   PATTERN_LAST_BAD};
    const conf_shape entries =
        SHAPE(conf_segments_length(segments.pattern, segments.span, segments.count) +
              conf_draw(list, "spare", 2) * 23);
    conf_operand offsets =
        draw_operand(list, "offsets", DRAW_FROM(list, "offsets type", conf_offset_types),
                     SHAPE(segments.count + 1), LAYOUT_SAME_ROWS, segments.pattern);
    offsets.span = segments.span;
    offsets.odds = conf_draw_one_in(list, "bad", 10) ? 16 : 0;
    conf_case test = conf_sparse_case(
        offsets,
        draw_operand(list, "indices", DRAW_FROM(list, "index type", conf_offset_types), entries,
                     LAYOUT_SAME_ROWS, DRAW_FROM(list, "aim", aims)),
        weighted == PATTERN_NONE
            ? (conf_operand){0}
            : draw_operand(list, "weights", type, entries, LAYOUT_COUNT, weighted),
        draw_operand(list, "table", type, conf_joined(SHAPE(1 + conf_draw(list, "slots", 90)), row),
                     LAYOUT_COUNT, tabled));
    test.flags = conf_draw_one_in(list, "accumulate", 4) ? SW_ACCUMULATE : 0;
    test.operands[ROLE_OUT] = draw_operand(list, "result",
                                           conf_draw_one_in(list, "converts", 4)
                                               ? DRAW_FROM(list, "result type", conf_float_types)
                                               : type,
                                           test.operands[ROLE_OUT].shape, LAYOUT_OUTPUT_LIMIT,
                                           test.flags == 0                        ? PATTERN_NONE
                                           : conf_draw_one_in(list, "any old", 2) ? PATTERN_BITS
                                                                                  : PATTERN_NARROW);
    test.base = conf_draw_one_in(list, "base", 4);
    test.call = conf_draw_call(list, entries.lengths[0]);
    return test;
}

static void add_drawn(conf_list *list, conf_segments segments, conf_shape row) {
    static const conf_pattern weights[] = {PATTERN_NONE, PATTERN_NARROW, PATTERN_NARROW,
                                           PATTERN_FEW, PATTERN_CANCEL};
    static const conf_pattern tables[] = {PATTERN_NARROW, PATTERN_NARROW, PATTERN_SPAN,
                                          PATTERN_CONSTANT};
    conf_emit_generated(list, draw_case(list, DRAW_FROM(list, "type", conf_float_types), segments,
                                        row, DRAW_FROM(list, "weights", weights),
                                        DRAW_FROM(list, "table", tables)));
}

static conf_shape draw_row(const conf_list *list) {
    static const int64_t widths[] = {2, 3, 4, 8, 13, 16, 40};
    return conf_draw_one_in(list, "vector", 2)  ? SCALAR
           : conf_draw_one_in(list, "boxed", 5) ? SHAPE(2, 1 + conf_draw(list, "width", 4))
                                                : SHAPE(DRAW_FROM(list, "width", widths));
}

static conf_segments draw_segments(const conf_list *list, conf_pattern pattern, int64_t span,
                                   int64_t columns) {
    const int64_t most = conf_by_tier(list, 6000, 100000) / (span + 3) / columns;
    return (conf_segments){pattern, span, 1 + conf_draw(list, "count", 3 + most), 0};
}

static void add_segments(conf_list *list) {
    static const int64_t spans[] = {1, 5, 27, 130, 700, 3000};
    for (int pattern = PATTERN_EQUAL; pattern <= PATTERN_ZIGZAG; pattern++) {
        for (size_t each = 0; each < COUNT_OF(spans); each++) {
            const conf_shape row = spans[each] > 700 ? SCALAR : draw_row(list);
            add_drawn(list,
                      draw_segments(list, (conf_pattern)pattern, spans[each], conf_count(&row)),
                      row);
        }
    }
}

static void add_widths(conf_list *list) {
    static const int64_t widths[] = {1, 2, 4, 6, 7, 12, 31, 32, 33, 64, 100, 128, 132, 259, 516};
    for (size_t each = 0; each < 3 * COUNT_OF(widths); each++) {
        const int64_t width = widths[each / 3];
        add_drawn(list,
                  each % 3 == 0 && width <= 132
                      ? (conf_segments){PATTERN_GIANTS, conf_by_tier(list, 500, 5000), 1, 0}
                      : draw_segments(list, PATTERN_POWER_LAW, 60, width / 4 + 1),
                  SHAPE(width));
    }
}

static void make_dense(conf_operand *operand, sw_type type) {
    const conf_pattern pattern = operand->pattern;
    *operand = conf_dense(type, operand->shape);
    operand->pattern = pattern;
}

/* A GPU takes a few long segments ahead of the rest. Here they meet several tiles of columns, in
 * words, in elements and converted, and each must add to its old result once. */
static void add_skewed(conf_list *list) {
    static const int roles[] = {ROLE_IN, ROLE_INDEX, ROLE_WEIGHTS, ROLE_OTHER};
    const conf_segments segments = {PATTERN_GIANTS, 300, 100, 0};
    for (int each = 0; each < 3; each++) {
        conf_case test = draw_case(list, SW_F32, segments, SHAPE(each == 0 ? 132 : 35),
                                   PATTERN_NARROW, PATTERN_NARROW);
        for (size_t i = 0; i < COUNT_OF(roles); i++) {
            make_dense(&test.operands[roles[i]], test.operands[roles[i]].type);
        }
        make_dense(&test.operands[ROLE_OUT], each == 2 ? SW_F64 : SW_F32);
        test.operands[ROLE_INDEX].span = segments.span;
        test.operands[ROLE_IN].pattern = PATTERN_RANDOM;
        test.operands[ROLE_OUT].pattern = PATTERN_NARROW;
        test.flags = SW_ACCUMULATE;
        conf_emit_generated(list, test);
    }
}

/* Each type meets each result type, in elements and in words. */
static void add_types(conf_list *list) {
    for (size_t each = 0; each < 2 * 16; each++) {
        conf_case test =
            draw_case(list, conf_float_types[each / 8], (conf_segments){PATTERN_RAGGED, 6, 20, 0},
                      each % 2 ? SHAPE(8) : SCALAR, PATTERN_NARROW, PATTERN_NARROW);
        make_dense(&test.operands[ROLE_OUT], conf_float_types[each / 2 % 4]);
        make_dense(&test.operands[ROLE_OTHER], conf_float_types[each / 8]);
        conf_emit_generated(list, test);
    }
}

static void add_patterns(conf_list *list) {
    for (int number = 0; number < 4 * conf_value_pattern_count(SW_F64); number++) {
        const sw_type type = number % 2 ? SW_F64 : conf_float_types[conf_draw(list, "type", 3)];
        const conf_pattern pattern = conf_value_pattern(type, number / 4);
        const conf_segments segments = {PATTERN_ABOUT, 2 + conf_draw(list, "length", 50), 9, 0};
        const conf_shape row = conf_draw_one_in(list, "rows", 3) ? SHAPE(4) : SCALAR;
        conf_case test = draw_case(list, type, segments, row, pattern, pattern);
        if (number / 2 % 2) {
            conf_operand *table = &test.operands[ROLE_OTHER];
            table->pattern = PATTERN_NONE;
            table->before = conf_constant(1);
            conf_set(&table->before, type, 0, 1); /* A generated case needs a mark to use it. */
        }
        conf_emit_generated(list, test);
    }
}

void conf_sparse_cases(conf_list *list) {
    conf_sweep(list, "segments", 6, add_segments);
    conf_sweep(list, "widths", 4, add_widths);
    conf_sweep(list, "skewed", 4, add_skewed);
    conf_sweep(list, "types", 4, add_types);
    conf_sweep(list, "patterns", 4, add_patterns);
    for (int left = conf_begin_random(list, "sparse") / 4; left > 0; left--) {
        const conf_shape row = draw_row(list);
        const int64_t span = 1 + conf_draw(list, "length", 80);
        add_drawn(list, draw_segments(list, PATTERN_RAGGED, span, conf_count(&row)), row);
    }
}
