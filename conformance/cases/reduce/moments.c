/* Variances, standard deviations and counts. */
#include "conformance/cases/literal.h"
#include "conformance/cases/reduce/reduce_draws.h"
#include "conformance/cases/scale.h"

/* ---- Literal -------------------------------------------------------------------------------- */

typedef struct row {
    const char *label;
    sw_reduce_op op;
    sw_type type;
    const char *input;
    const char *result;
    const char *mean;
    const char *offsets;
    int64_t ddof;
    uint32_t flags;
} row;

#define TIMESTAMPS "1000000004 1000000007 1000000013 1000000016"

static const row rows[] = {
    {"f64-large-mean", SW_VAR, SW_F64, TIMESTAMPS, "22.5", .mean = "1000000010"},
    {"f64-large-mean-ddof-1", SW_VAR, SW_F64, TIMESTAMPS, "30", .ddof = 1},
    {"f64-overflows", SW_VAR, SW_F64, "-1e308 1e308", "inf", .mean = "0"},
    {"f64-overflows-on-the-way", SW_STD, SW_F64, "-1e308 1e308", .result = "1e308"},
    {"f64-underflows-on-the-way", SW_STD, SW_F64, "0 0x6p-1074", .result = "0x3p-1074"},
    {"f64-subnormal-tie", SW_STD, SW_F64, "0 0x3p-1074", .result = "0x2p-1074"},
    {"f64-underflows", SW_VAR, SW_F64, "0 0x1p-600", .result = "0"},
    {"f32-tie", SW_STD, SW_F32, "-1 0x1p24", .result = "0x1p23"},
    {"f32-tie-goes-up", SW_STD, SW_F32, "-3 0x1p24", .result = "8388610"},
    {"f32-tie", SW_VAR, SW_F32, "0 8194", .result = "16785408"},
    {"f32-above-tie", SW_VAR, SW_F32, "-0x1p-149 8194", .result = "16785410"},
    {"i64-large-mean", SW_VAR, SW_I64, "9223372036854775807 9223372036854775804", "2.25",
     .mean = "0x1p63"},
    {"i64-limits", SW_STD, SW_I64, "9223372036854775807 -9223372036854775808", "0x1p63",
     .mean = "-0.5"},
    {"u64-limits", SW_VAR, SW_U64, "0 18446744073709551615", .result = "0x1p126"},
    {"bool", SW_VAR, SW_BOOL, "255 0 2 128", "0.1875", .mean = "0.75"},
    {"constant", SW_STD, SW_F32, "0.1 0.1 0.1", "0", .mean = "0.1"},
    {"minus-zeros", SW_VAR, SW_F32, "-0 -0 -0", "0", .mean = "-0"},
    {"zeros", SW_VAR, SW_F32, "-0 0 -0", "0", .mean = "0"},
    {"one-element", SW_VAR, SW_F16, "5", .result = "0"},
    {"too-few", SW_VAR, SW_F16, "5 7", "nan", "6", .ddof = 2},
    {"empty", SW_STD, SW_I32, "", "nan", .mean = "nan"},
    {"infinity", SW_VAR, SW_F32, "1 -inf 2", "nan", .mean = "-inf"},
    {"nan", SW_VAR, SW_F32, "1 nan 3", "nan", .mean = "nan"},
    {"skip-nan", SW_VAR, SW_F32, "nan 1 nan 3 nan", "2", "2", .ddof = 1, .flags = SW_SKIP_NAN},
    {"skip-all", SW_STD, SW_F64, "nan nan", "nan", "nan", .flags = SW_SKIP_NAN},
    {"segments", SW_STD, SW_BF16, "1 7 3", "3 nan 0", "4 nan 3", .offsets = "0 2 2 3"},
    {"nans", SW_COUNT, SW_F32, "1 nan inf -nan 0", .result = "3"},
    {"integers", SW_COUNT, SW_I8, "0 -1 0", .result = "3"},
    {"empty", SW_COUNT, SW_F64, "", .result = "0"},
    {"segments", SW_COUNT, SW_F16, "1 nan 3", "1 0 1", .offsets = "0 2 2 3"},
};

void conf_literal_moment_cases(conf_list *list) {
    for (const row *each = rows; each < rows + COUNT_OF(rows); each++) {
        const conf_operand input = conf_vector_of(each->type, each->input);
        conf_case test =
            each->offsets != NULL
                ? conf_segments_case(each->op, input, conf_vector_of(SW_I32, each->offsets))
                : conf_reduce_case(each->op, input);
        test.flags = each->flags;
        test.ddof = each->ddof;
        if (each->mean != NULL) {
            test.operands[ROLE_EXTRA] = test.operands[ROLE_OUT];
            conf_state_answer(&test, ROLE_EXTRA, each->mean);
        }
        conf_state_answer(&test, ROLE_OUT, each->result);
        conf_emit_literal(list, test, each->label);
    }
}

/* ---- Generated ------------------------------------------------------------------------------ */

static const sw_reduce_op ops[] = {SW_VAR, SW_STD, SW_VAR, SW_STD, SW_COUNT};

static sw_reduce_op draw_op(const conf_list *list) {
    return DRAW_FROM(list, "op", ops);
}

static conf_pattern draw_values(const conf_list *list, sw_type type) {
    return conf_draw_one_in(list, "plain", 2) ? PATTERN_NARROW : conf_draw_any_values(list, type);
}

static void emit_moment(conf_list *list, conf_case test) {
    static const int64_t ddofs[] = {0, 0, 0, 1, 1, 3};
    if (test.reduce_op != SW_COUNT) {
        test.ddof = DRAW_FROM(list, "ddof", ddofs);
    }
    if (test.reduce_op != SW_COUNT && conf_draw_one_in(list, "has mean", 2)) {
        const conf_shape shape = test.operands[ROLE_OUT].shape;
        const conf_layout layout =
            shape.ndim > 0 ? conf_draw_layout(list, "mean", LAYOUT_OUTPUT_LIMIT) : LAYOUT_DENSE;
        test.operands[ROLE_EXTRA] =
            conf_draw_array(list, "mean", DRAW_FROM(list, "mean type", conf_float_types), shape,
                            layout, PATTERN_NONE);
    }
    if (conf_has_nans(test.operands[ROLE_IN].pattern) && !conf_draw_one_in(list, "keeps NaNs", 3)) {
        test.flags = SW_SKIP_NAN;
    }
    if (conf_draw_one_in(list, "aligned", 2)) {
        test.operands[ROLE_IN].misalignment = 0;
    }
    conf_emit_generated(list, test);
}

static conf_parts draw_parts(const conf_list *list, int64_t count, int64_t length) {
    return (conf_parts){(conf_arrangement)conf_draw(list, "arrangement", ARRANGEMENT_COUNT), count,
                        length};
}

static void add_length(conf_list *list, int64_t length) {
    for (int i = 0; i < 4; i++) {
        const sw_type type = conf_draw_real_type(list);
        emit_moment(list,
                    conf_draw_dense(list, draw_op(list), type, length, draw_values(list, type)));
    }
}

static void add_patterns(conf_list *list) {
    for (int i = 0; i < 4; i++) {
        for (int number = 0; number < conf_value_pattern_count(i == 0 ? SW_I8 : SW_F64); number++) {
            const sw_type type = i == 0   ? conf_types[conf_draw(list, "type", INTEGER_TYPE_COUNT)]
                                 : i == 1 ? SW_F64
                                          : DRAW_FROM(list, "type", conf_float_types);
            emit_moment(list, conf_draw_parts_case(
                                  list, draw_op(list), type, conf_value_pattern(type, number),
                                  draw_parts(list, 9, 16 * conf_draw(list, "length", 4) + 16 - i)));
        }
    }
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        emit_moment(list, conf_draw_parts_case(list, ops[i], SW_BOOL, PATTERN_HALF_TRUE,
                                               draw_parts(list, 5, 48)));
    }
}

/* The deviation of two elements is often a tie, and a tiny third or fourth one a near tie. The
 * squares of wide f64 overflow, which leaves long results in doubt too. */
static void add_certificates(conf_list *list) {
    static const conf_pattern patterns[] = {PATTERN_NARROW, PATTERN_SPAN, PATTERN_WIDE};
    for (size_t i = 0; i < REAL_TYPE_COUNT * COUNT_OF(patterns); i++) {
        const sw_type type = conf_types[i % REAL_TYPE_COUNT];
        const conf_pattern pattern = patterns[i / REAL_TYPE_COUNT];
        if (conf_is_float(type) || pattern != PATTERN_SPAN) {
            emit_moment(list, conf_draw_parts_case(list, i % 3 == 0 ? SW_VAR : SW_STD, type,
                                                   pattern, draw_parts(list, 400, 2)));
        }
    }
    static const conf_pattern extremes[] = {PATTERN_WIDE, PATTERN_SUBNORMAL, PATTERN_CANCEL,
                                            PATTERN_MINUS_ZEROS};
    for (size_t i = 0; i < 2 * COUNT_OF(extremes); i++) {
        const sw_type type = i % 2 == 0 ? SW_F64 : SW_F32;
        conf_case test = conf_draw_dense(list, SW_STD, type, 70001, extremes[i / 2]);
        conf_set_result_type(&test, type);
        test.operands[ROLE_EXTRA] = conf_dense(type, SCALAR);
        conf_emit_generated(list, test);
    }
}

/* The mean is far larger than the spread, and a few elements may lie far from both. */
static void add_large_means(conf_list *list) {
    static const sw_type types[] = {SW_F32, SW_F64, SW_I32, SW_I64, SW_U64};
    static const int powers[] = {23, 52, 30, 62, 62};
    for (size_t i = 0; i < 3 * COUNT_OF(types); i++) {
        const sw_type type = types[i / 3];
        const int64_t length = 3 + conf_draw_length(list, "length");
        conf_operand input =
            holding(vector(type, length), conf_cycle(0, 7, PERIOD, INT64_C(1) << powers[i / 3]));
        for (size_t outlier = 0; outlier < i % 3; outlier++) {
            mark(&input, outlier == 0 ? 0 : length - 1, 1);
        }
        mark(&input, 1, INT64_C(1) << powers[i / 3]);
        emit_moment(list, conf_reduce_case(i % 2 == 0 ? SW_VAR : SW_STD, input));
    }
}

static void add_segments(conf_list *list) {
    for (int kind = 0; kind < CONF_SEGMENT_KINDS; kind++) {
        const sw_type type = conf_draw_real_type(list);
        emit_moment(list, conf_draw_segment_kind_case(list, draw_op(list), type,
                                                      draw_values(list, type), kind));
    }
}

void conf_moment_cases(conf_list *list) {
    conf_sweep_lengths(list, "moment-lengths", add_length);
    conf_sweep(list, "moment-patterns", 6, add_patterns);
    conf_sweep(list, "moment-certificates", 4, add_certificates);
    conf_sweep(list, "moment-large-means", 4, add_large_means);
    conf_sweep(list, "moment-segments", 5, add_segments);
    for (int left = conf_begin_random(list, "moments"); left > 0; left--) {
        const sw_type type = conf_draw_real_type(list);
        emit_moment(list, conf_draw_box_case(list, draw_op(list), type, draw_values(list, type)));
    }
}

/* ---- Large ---------------------------------------------------------------------------------- */

/* Of n elements, one lies d above the others. So the sum of the squared deviations is d^2 (n - 1) /
 * n, and with a ddof of 1 the variance is d^2 / n. */
static void add_one_apart(const conf_scale *at, sw_type type, const char *label) {
    conf_operand input = filled(type, at->past, 100);
    mark_last(&input, 109);
    conf_case test = conf_reduce_case(SW_VAR, input);
    test.ddof = 1;
    test.operands[ROLE_OUT].type = SW_F64;
    test.operands[ROLE_EXTRA] = test.operands[ROLE_OUT];
    /* These numbers are below 2^53, so each division is the only rounding. */
    const conf_element variance = {{conf_float_bits(SW_F64, 81 / (double)at->past)}};
    const conf_element mean = {
        {conf_float_bits(SW_F64, (double)(100 * at->past + 9) / (double)at->past)}};
    conf_add_mark(&test.operands[ROLE_OUT].after, (conf_mark){0, 1, 1, variance});
    conf_add_mark(&test.operands[ROLE_EXTRA].after, (conf_mark){0, 1, 1, mean});
    emit(at, test, label);
}

void conf_large_moment_cases(const conf_scale *at) {
    add_one_apart(at, SW_U8, "u8-2p32+512");
    add_one_apart(at, SW_F16, "f16-2p32+512");

    /* The elements are 1 and 7 in turn, but for the last row's. */
    conf_operand matrix =
        holding(conf_dense(SW_BF16, SHAPE(at->side + 1, at->side)), conf_cycle(0, 6, 12, 1));
    conf_set_run(&matrix.before, SW_BF16, at->p32, at->side / 2, 2, -3);
    conf_case test = conf_axes_case(SW_STD, matrix, 2);
    expect(&test, conf_constant(3));
    expect_at(&test, ROLE_OUT, at->side, 5);
    emit(at, test, "bf16-rows-past-2p32");

    test = conf_reduce_case(SW_STD, holding(vector(SW_U8, at->past), conf_cycle(0, 6, 12, 1)));
    expect(&test, conf_constant(3));
    emit(at, test, "u8-2p32+512");

    conf_operand input = filled(SW_F16, at->past, 1);
    const conf_element nan = {{0x7e00}};
    conf_add_mark(&input.before, (conf_mark){at->past - 5, 3, 2, nan});
    test = conf_reduce_case(SW_COUNT, input);
    expect(&test, conf_constant(at->past - 3));
    emit(at, test, "f16-2p32+512");

    test = conf_reduce_case(SW_COUNT, repeated(SW_U8, input.shape, 0));
    expect(&test, conf_constant(at->past));
    emit(at, test, "u8-2p32+512-broadcast");
}
