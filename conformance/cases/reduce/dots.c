/* Dots of whole arrays, along axes and of segments. */
#include "conformance/cases/literal.h"
#include "conformance/cases/reduce/reduce_draws.h"
#include "conformance/cases/scale.h"

static conf_case dot_of(conf_case sum, conf_operand factors) {
    sum.op = &conf_dot;
    sum.flags = 0;
    sum.operands[ROLE_WEIGHTS] = factors;
    return sum;
}

/* ---- Literal -------------------------------------------------------------------------------- */

void conf_literal_dot_cases(conf_list *list) {
    static const struct {
        const char *label;
        const char *a;
        const char *b;
        const char *answer;
        sw_type type;
        sw_type result_type;
    } rows[] = {
        {"f64-keeps-low-bits", "0x1.00000004p0 -1", "0x0.fffffffcp0 1", "-0x1p-60", SW_F64, SW_F64},
        {"f64-overflows-on-the-way", "1e200 1e200 1", "1e200 -1e200 1", "1", SW_F64, SW_F64},
        {"f64-underflows-on-the-way", "0x1p-600 0x1p-600 0x1p-600", "0x1p-475 0x1p-475 0x1p-475",
         "0x1p-1073", SW_F64, SW_F64},
        {"f64-rounds-to-minus-zero", "0x1p-600 0", "-0x1p-600 1", "-0", SW_F64, SW_F64},
        {"f64-overflows", "1e200 1", "-1e200 1", "-inf", SW_F64, SW_F64},
        {"f64-infinity-beats-overflow", "1e200 inf", "-1e200 0x1p-1074", "inf", SW_F64, SW_F64},
        {"f64-above-tie", "0x1p27 1 0x1p-1074", "0x1p26 1 0x1p-1074", "9007199254740994", SW_F64,
         SW_F64},
        {"zero-times-infinity", "0 1", "inf 1", "nan", SW_F32, SW_F32},
        {"opposite-infinities", "inf inf", "2 -2", "nan", SW_F16, SW_F16},
        {"infinity", "-inf 3", "inf 5", "-inf", SW_BF16, SW_BF16},
        {"minus-zeros", "-0 0 -3", "1 -1 0", "-0", SW_F32, SW_F32},
        {"zeros", "-0 -0", "1 -1", "0", SW_F32, SW_F32},
        {"cancels-to-zero", "-2 3", "3 2", "0", SW_F32, SW_F32},
        {"empty", "", "", "0", SW_F32, SW_F32},
        {"f32-tie", "4096 1", "4096 1", "16777216", SW_F32, SW_F32},
        {"f32-above-tie", "4096 1 0x1p-149", "4096 1 0x1p-149", "16777218", SW_F32, SW_F32},
        {"f32-to-f64", "0x1p127 0x1p100", "0x1p127 0x1p102", "0x1.0000000000001p254", SW_F32,
         SW_F64},
        {"f16-to-f32", "65504 0x1p-24", "2 0x1p-24", "131008", SW_F16, SW_F32},
        {"bf16-tie-goes-up", "129 1", "2 1", "260", SW_BF16, SW_BF16},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        conf_case test = dot_of(conf_reduce_case(SW_SUM, conf_vector_of(rows[i].type, rows[i].a)),
                                conf_vector_of(rows[i].type, rows[i].b));
        test.operands[ROLE_OUT].type = rows[i].result_type;
        conf_state_answer(&test, ROLE_OUT, rows[i].answer);
        conf_emit_literal(list, test, rows[i].label);
    }

    /* An infinity is far from a NaN that has an overflow beside it. */
    conf_operand apart = holding(vector(SW_F64, 500), conf_constant(1));
    const conf_formula marks = conf_vector_of(SW_F64, "inf 498:1e308 nan").before;
    for (int i = 0; i < marks.mark_count; i++) {
        conf_add_mark(&apart.before, marks.marks[i]);
    }
    conf_case hidden = dot_of(conf_reduce_case(SW_SUM, apart), apart);
    conf_state_answer(&hidden, ROLE_OUT, "nan");
    conf_emit_literal(list, hidden, "f64-nan-beside-overflow");

    const conf_operand matrix = conf_matrix_of(SW_F32, SHAPE(2, 3), "1 2 3 4 5 6");
    conf_case test =
        dot_of(conf_axes_case(SW_SUM, matrix, 2),
               holding(conf_array(SW_F32, matrix.shape, LAYOUT_SAME_ROWS), conf_ramp(1, 1)));
    conf_state_answer(&test, ROLE_OUT, "14 32");
    conf_emit_literal(list, test, "matrix-times-vector");

    test = dot_of(conf_segments_case(SW_SUM, matrix, conf_vector_of(SW_I32, "0 2 3")), matrix);
    test.fault = (sw_fault){SW_FAULT_OFFSET, 1, 1, 0};
    conf_state_answer(&test, ROLE_OUT, "17 29 45 0 0 0");
    conf_emit_literal(list, test, "segment-rows-fault-once");
}

/* ---- Generated ------------------------------------------------------------------------------ */

static sw_type draw_type(const conf_list *list) {
    return DRAW_FROM(list, "type", conf_float_types);
}

static void emit_with(conf_list *list, conf_case sum, conf_layout layout, conf_pattern pattern) {
    const conf_operand *input = &sum.operands[ROLE_IN];
    conf_operand factors =
        conf_draw_array(list, "factors", input->type, input->shape, layout, pattern);
    factors.span = conf_draw(list, "factors' span", 40);
    if (conf_draw_one_in(list, "aligned", 2)) {
        factors.misalignment = sum.operands[ROLE_IN].misalignment = 0;
    }
    conf_emit_generated(list, dot_of(sum, factors));
}

static void emit_dot(conf_list *list, conf_case sum) {
    static const conf_pattern patterns[] = {PATTERN_NARROW, PATTERN_NARROW, PATTERN_CONSTANT,
                                            PATTERN_FEW, PATTERN_SPAN};
    emit_with(list, sum, conf_draw_layout(list, "factors", LAYOUT_COUNT),
              DRAW_FROM(list, "factors' pattern", patterns));
}

static conf_pattern draw_values(const conf_list *list) {
    return conf_draw_one_in(list, "plain", 2) ? PATTERN_NARROW : conf_draw_sensitive_terms(list);
}

static void add_length(conf_list *list, int64_t length) {
    for (size_t type = 0; type < COUNT_OF(conf_float_types); type++) {
        emit_with(list,
                  conf_draw_dense(list, SW_SUM, conf_float_types[type], length, draw_values(list)),
                  LAYOUT_DENSE, PATTERN_NARROW);
    }
}

static void add_patterns(conf_list *list) {
    for (int number = 0; number < 2 * conf_value_pattern_count(SW_F64); number++) {
        const sw_type type = number % 2 == 0 ? SW_F64 : draw_type(list);
        const conf_parts parts = {
            (conf_arrangement)conf_draw(list, "arrangement", ARRANGEMENT_COUNT), 9,
            1 + conf_draw(list, "length", 70)};
        emit_with(
            list,
            conf_draw_parts_case(list, SW_SUM, type, conf_value_pattern(type, number / 2), parts),
            LAYOUT_DENSE, conf_draw_any_values(list, type));
    }
}

/* Factors of 1 or -1 keep the ties and the cancellation of a sum, which no estimate settles. They
 * are in many short results, and in long ones that blocks and threads share. */
static void add_certificates(conf_list *list) {
    static const conf_pattern hard[] = {PATTERN_TIE, PATTERN_NEAR_TIE, PATTERN_CANCEL,
                                        PATTERN_SPAN};
    static const int64_t lengths[] = {3, 200, 70001};
    for (size_t i = 0; i < COUNT_OF(conf_float_types) * COUNT_OF(hard) * COUNT_OF(lengths); i++) {
        const sw_type type = conf_float_types[i % COUNT_OF(conf_float_types)];
        const size_t kind = i / COUNT_OF(conf_float_types);
        const int64_t length = lengths[kind / COUNT_OF(hard)];
        const conf_parts parts = {
            (conf_arrangement)conf_draw(list, "arrangement", ARRANGEMENT_COUNT), 1 + 1500 / length,
            length};
        const conf_case sum =
            conf_draw_parts_case(list, SW_SUM, type, hard[kind % COUNT_OF(hard)], parts);
        conf_operand ones = conf_dense(type, sum.operands[ROLE_IN].shape);
        conf_set_run(&ones.before, type, 0, conf_count(&ones.shape), 1,
                     conf_draw_one_in(list, "minus", 2) ? -1 : 1);
        conf_emit_generated(list, dot_of(sum, ones));
    }
}

static void add_matrices(conf_list *list) {
    for (int i = 0; i < 24; i++) {
        const int64_t rows = conf_draw_side(list, "rows", 8);
        const conf_shape shape = SHAPE(rows, conf_draw_side(list, "columns", rows));
        const conf_layout vector_layout = i % 2 == 0 ? LAYOUT_SAME_ROWS : LAYOUT_SAME_COLUMNS;
        const bool is_first = i % 3 == 0;
        emit_with(list,
                  conf_draw_axes_case(list, SW_SUM, draw_type(list), shape,
                                      is_first ? vector_layout : LAYOUT_DENSE, PATTERN_NARROW,
                                      i % 2 == 0 ? 2 : 1),
                  is_first ? LAYOUT_DENSE : vector_layout, PATTERN_NARROW);
    }
}

static void add_box(conf_list *list) {
    emit_dot(list, conf_draw_box_case(list, SW_SUM, draw_type(list), draw_values(list)));
}

static void add_segments(conf_list *list) {
    for (int kind = 0; kind < CONF_SEGMENT_KINDS; kind++) {
        emit_dot(list, conf_draw_segment_kind_case(list, SW_SUM, draw_type(list), draw_values(list),
                                                   kind));
    }
}

void conf_dot_cases(conf_list *list) {
    conf_sweep_lengths(list, "dot-lengths", add_length);
    conf_sweep(list, "dot-patterns", 6, add_patterns);
    conf_sweep(list, "dot-certificates", 4, add_certificates);
    conf_sweep(list, "dot-matrices", 5, add_matrices);
    conf_sweep(list, "dot-segments", 5, add_segments);
    for (int left = conf_begin_random(list, "dots"); left > 0; left--) {
        add_box(list);
    }
}

/* ---- Large ---------------------------------------------------------------------------------- */

static void emit_in_f64(const conf_scale *at, conf_case test, conf_formula answer,
                        const char *label) {
    test.operands[ROLE_OUT].type = SW_F64;
    expect(&test, answer);
    emit(at, test, label);
}

void conf_large_dot_cases(const conf_scale *at) {
    const int64_t rest = at->past % PERIOD;
    const int64_t squares = at->past / PERIOD * ((PERIOD - 1) * PERIOD * (2 * PERIOD - 1) / 6) +
                            (rest - 1) * rest * (2 * rest - 1) / 6;
    const conf_operand cycle = holding(vector(SW_F16, at->past), counting());
    emit_in_f64(at, dot_of(conf_reduce_case(SW_SUM, cycle), cycle), conf_constant(squares),
                "f16-2p32+512");

    emit_in_f64(at,
                dot_of(conf_reduce_case(SW_SUM, repeated(SW_F16, cycle.shape, 3)),
                       repeated(SW_F16, cycle.shape, 5)),
                conf_constant(15 * at->past), "f16-2p32+512-broadcast");

    /* The second segment starts past 2^32. */
    conf_operand ones = filled(SW_BF16, at->past, 1);
    mark_last(&ones, 9);
    conf_operand offsets = vector(SW_I64, 3);
    mark(&offsets, 0, 0);
    mark(&offsets, 1, at->p32 + 1);
    mark(&offsets, 2, at->past);
    conf_formula answer = conf_constant(3 * (at->p32 + 1));
    conf_set(&answer, SW_F64, 1, 3 * (at->past - at->p32 - 1 + 8));
    emit_in_f64(at,
                dot_of(conf_segments_case(SW_SUM, ones, offsets), repeated(SW_BF16, ones.shape, 3)),
                answer, "bf16-segment-past-2p32");

    /* The first two products cancel, and hide all the others from an estimate. */
    const conf_element huge = {{conf_float_bits(SW_BF16, 0x1p120)}};
    const conf_element minus_huge = {{conf_float_bits(SW_BF16, -0x1p120)}};
    conf_add_mark(&ones.before, (conf_mark){0, 1, 1, huge});
    conf_add_mark(&ones.before, (conf_mark){1, 1, 1, minus_huge});
    emit_in_f64(at, dot_of(conf_reduce_case(SW_SUM, ones), repeated(SW_BF16, ones.shape, 255)),
                conf_constant(255 * (at->past + 6)), "bf16-2p32+512-cancels");

    const conf_shape shape = SHAPE(at->side + 1, at->side);
    conf_operand matrix = holding(conf_dense(SW_F16, shape), conf_constant(2));
    mark_last(&matrix, 7);
    answer = conf_constant(6 * at->side);
    conf_set(&answer, SW_F64, at->side, 6 * at->side + 15);
    emit_in_f64(at,
                dot_of(conf_axes_case(SW_SUM, matrix, 2),
                       holding(conf_array(SW_F16, shape, LAYOUT_SAME_ROWS), conf_constant(3))),
                answer, "f16-matrix-past-2p32");
}
