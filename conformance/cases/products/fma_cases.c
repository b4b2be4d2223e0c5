/* Multiply-adds. An input that a case lacks is the result itself. */
#include "conformance/cases/literal.h"
#include "conformance/cases/products/product_cases.h"
#include "conformance/cases/scale.h"

static const sw_array *input(const conf_call *call, int role) {
    return &call->arrays[conf_optional(call, role) ? role : ROLE_OUT];
}

static bool multiply_add(const conf_call *call) {
    return CONF_QUEUE(call, sw_fma, &call->arrays[ROLE_OUT], input(call, ROLE_WEIGHTS),
                      input(call, ROLE_IN), input(call, ROLE_OTHER));
}

static const conf_operation operation = {
    .name = "fma",
    .roles = {"result", NULL, "input x", NULL, "input a", "input y"},
    .call = multiply_add};

static conf_case fma_case(conf_operand result, conf_operand a, conf_operand x, conf_operand y) {
    return (conf_case){
        .op = &operation,
        .operands = {[ROLE_OUT] = result, [ROLE_WEIGHTS] = a, [ROLE_IN] = x, [ROLE_OTHER] = y}};
}

void conf_literal_fma_cases(conf_list *list) {
    static const struct {
        const char *label;
        sw_type type;
        const char *a;
        const char *x;
        const char *y;
        const char *result;
    } rows[] = {
        {"f64-keeps-low-bits", SW_F64, "0x1.00000004p0", "0x0.fffffffcp0", "-1", "-0x1p-60"},
        {"f32-rounds-once", SW_F32, "0x1.001p0 0x1.001p0", "0x1.001p0 0x1.001p0", "0x1p-100 0",
         "0x1.002002p0 0x1.002p0"},
        {"overflows-on-the-way", SW_F64, "0x1p1023", "3", "-0x1.8p1023", "0x1.8p1023"},
        {"subnormals", SW_F32, "0x1p-100 0x1p-149", "0x1.8p-49 2", "0 0x1p-149",
         "0x1p-148 0x3p-149"},
        {"zeros", SW_F32, "-1 -1 2 0x1p-100", "0 0 3 -0x1p-100", "-0 0 -6 0", "-0 0 0 -0"},
        {"specials", SW_F64, "0 inf 1e300 1", "inf 1 1e300 1", "1 -inf -inf -nan",
         "nan nan -inf nan"},
        {"empty", SW_F32, "", "", "", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const sw_type type = rows[i].type;
        conf_case test = fma_case(conf_vector_of(type, rows[i].y), conf_vector_of(type, rows[i].a),
                                  conf_vector_of(type, rows[i].x), (conf_operand){0});
        conf_state_answer(&test, ROLE_OUT, rows[i].result);
        conf_emit_literal(list, test, rows[i].label);
    }
}

static conf_operand draw_operand(const conf_list *list, const char *what, conf_shape shape,
                                 conf_layout limit) {
    static const conf_pattern patterns[] = {PATTERN_NARROW, PATTERN_NARROW,    PATTERN_NARROW,
                                            PATTERN_BITS,   PATTERN_SUBNORMAL, PATTERN_NANS};
    const bool is_plain = conf_draw_one_in(list, "plain", 2);
    const conf_layout plain =
        limit == LAYOUT_COUNT && conf_draw_one_in(list, what, 3) ? LAYOUT_BROADCAST : LAYOUT_DENSE;
    conf_operand operand = conf_draw_array(
        list, what, conf_draw_one_in(list, "f64", 2) ? SW_F64 : SW_F32, shape,
        is_plain ? plain : conf_draw_layout(list, what, limit),
        conf_draw_one_in(list, "narrow", 2) ? PATTERN_NARROW : DRAW_FROM(list, what, patterns));
    operand.misalignment = is_plain ? 0 : operand.misalignment;
    return operand;
}

static void add_drawn(conf_list *list, conf_shape shape) {
    static const int in_place[] = {ROLE_EXTRA, ROLE_EXTRA, ROLE_OTHER, ROLE_IN, ROLE_WEIGHTS};
    conf_case test = fma_case(draw_operand(list, "result", shape, LAYOUT_OUTPUT_LIMIT),
                              draw_operand(list, "a", shape, LAYOUT_COUNT),
                              draw_operand(list, "x", shape, LAYOUT_COUNT),
                              draw_operand(list, "y", shape, LAYOUT_COUNT));
    test.operands[DRAW_FROM(list, "in place", in_place)] = (conf_operand){0};
    conf_emit_generated(list, test);
}

static void add_length(conf_list *list, int64_t length) {
    add_drawn(list, SHAPE(length));
}

void conf_fma_cases(conf_list *list) {
    conf_sweep_lengths(list, "lengths", add_length);
    for (int left = conf_begin_random(list, "boxes") / 2; left > 0; left--) {
        add_drawn(list, conf_draw_box(list, 1));
    }
}

void conf_large_fma_cases(const conf_scale *at) {
    const conf_shape shape = SHAPE(at->past);
    conf_case test =
        fma_case(holding(vector(SW_F32, at->past), counting()), repeated(SW_F32, shape, 1),
                 (conf_operand){0}, repeated(SW_F32, shape, 7));
    expect(&test, conf_cycle(0, 1, PERIOD, 7));
    test.operands[ROLE_OUT].sparse = true;
    emit(at, test, "f32-2p32+512-in-place");

    /* A row that is broadcast leaves no vectors. */
    const conf_shape rows = SHAPE(at->past / PERIOD + 1, PERIOD);
    test = fma_case(conf_dense(SW_F32, rows), repeated(SW_F32, rows, 1),
                    holding(conf_array(SW_F32, rows, LAYOUT_SAME_ROWS), counting()),
                    repeated(SW_F32, rows, 3));
    expect(&test, conf_cycle(0, 1, PERIOD, 3));
    test.operands[ROLE_OUT].sparse = true;
    emit(at, test, "f32-rows-past-2p32");
}
