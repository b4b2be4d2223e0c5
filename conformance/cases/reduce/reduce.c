/* Generated cases for the sum and the extremes of a whole array. */
#include "conformance/cases/reduce/reduce_draws.h"

static const sw_reduce_op ops[] = {SW_SUM, SW_MIN, SW_MAX, SW_ARGMIN, SW_ARGMAX};

/* These groups leave out CONF_MORE_VALUE_PATTERNS. */
static int pattern_count(sw_type type) {
    return (conf_is_float(type) ? PATTERN_RISING : PATTERN_TIE) - PATTERN_NARROW;
}

/* Under these patterns, a lost or repeated element changes the result. */
static conf_pattern draw_sensitive_pattern(const conf_list *list, sw_reduce_op op, sw_type type) {
    static const conf_pattern for_sums[] = {PATTERN_CANCEL, PATTERN_SPAN, PATTERN_NARROW};
    static const conf_pattern for_extremes[] = {PATTERN_ENDS, PATTERN_ENDS_SWAPPED, PATTERN_TWINS};
    if (op != SW_SUM) {
        return DRAW_FROM(list, "pattern", for_extremes);
    }
    return conf_is_float(type) ? DRAW_FROM(list, "pattern", for_sums) : PATTERN_NARROW;
}

static void add_sensitive(conf_list *list, sw_reduce_op op, sw_type type, conf_shape shape,
                          conf_layout layout) {
    conf_emit_generated(list, conf_draw_axes_case(list, op, type, shape, layout,
                                                  draw_sensitive_pattern(list, op, type), 0));
}

static sw_reduce_op draw_extreme(const conf_list *list) {
    return ops[1 + conf_draw(list, "op", COUNT_OF(ops) - 1)];
}

static void add_length(conf_list *list, int64_t length) {
    for (size_t i = 0; i < REAL_TYPE_COUNT; i++) {
        add_sensitive(list, SW_SUM, conf_types[i], SHAPE(length), LAYOUT_DENSE);
        add_sensitive(list, draw_extreme(list), conf_types[i], SHAPE(length), LAYOUT_DENSE);
    }
}

static void add_patterns(conf_list *list, sw_reduce_op op, sw_type type) {
    for (int i = 0; i < pattern_count(type); i++) {
        const conf_pattern pattern = conf_value_pattern(type, i);
        const bool has_nans = conf_has_nans(pattern);
        for (int skip = 0; skip <= has_nans; skip++) {
            conf_case test =
                conf_draw_dense(list, op, type, conf_draw_length(list, "length"), pattern);
            if (has_nans) {
                test.flags = skip ? SW_SKIP_NAN : 0;
            }
            conf_emit_generated(list, test);
        }
    }
}

/* The extremes are the first and last elements, which the vectors leave to a head and a tail. */
static void add_alignments(conf_list *list, sw_type type) {
    for (int64_t offset = 0; offset < 16; offset += conf_width(type)) {
        for (int round = 0; round < 2; round++) {
            const sw_reduce_op op = round == 0 ? SW_SUM : draw_extreme(list);
            const conf_pattern pattern =
                conf_draw_one_in(list, "swap", 2) ? PATTERN_ENDS : PATTERN_ENDS_SWAPPED;
            conf_case test =
                conf_draw_dense(list, op, type, 1 + conf_draw(list, "length", 70), pattern);
            test.operands[ROLE_IN].misalignment = offset;
            conf_emit_generated(list, test);
        }
    }
}

static void add_roundings(conf_list *list, sw_type type, sw_type result) {
    static const conf_pattern patterns[] = {PATTERN_TIE,      PATTERN_TIE,       PATTERN_NEAR_TIE,
                                            PATTERN_NEAR_TIE, PATTERN_SUBNORMAL, PATTERN_WIDE};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        conf_case test =
            conf_draw_dense(list, SW_SUM, type, 2 + conf_draw_length(list, "length"), patterns[i]);
        test.operands[ROLE_OUT] = conf_dense(result, SCALAR);
        conf_emit_generated(list, test);
    }
}

/* A fast path that holds a window of binades must give way at exactly the right span. */
static void add_spans(conf_list *list, sw_type type, int64_t first, int64_t last) {
    for (int64_t span = first; span <= last; span++) {
        conf_case test = conf_draw_dense(list, SW_SUM, type, 8000 + conf_draw(list, "length", 9000),
                                         PATTERN_SPAN);
        test.operands[ROLE_IN].span = span;
        test.operands[ROLE_OUT] = conf_dense(SW_F64, SCALAR);
        conf_emit_generated(list, test);
    }
}

static void add_sweeps(conf_list *list, int rounds) {
    conf_begin(list, "patterns");
    for (size_t i = 0; i < (size_t)rounds * REAL_TYPE_COUNT; i++) {
        for (size_t op = 0; op < COUNT_OF(ops); op++) {
            add_patterns(list, ops[op], conf_types[i % REAL_TYPE_COUNT]);
        }
    }
    conf_begin(list, "alignments");
    for (size_t i = 0; i < (size_t)rounds * REAL_TYPE_COUNT; i++) {
        add_alignments(list, conf_types[i % REAL_TYPE_COUNT]);
    }
    conf_begin(list, "roundings");
    for (size_t i = 0; i < (size_t)rounds * COUNT_OF(conf_float_types); i++) {
        for (size_t result = 0; result < COUNT_OF(conf_float_types); result++) {
            add_roundings(list, conf_float_types[i % COUNT_OF(conf_float_types)],
                          conf_float_types[result]);
        }
    }
    conf_begin(list, "layouts");
    for (size_t i = 0; i < (size_t)rounds * 2 * COUNT_OF(ops); i++) {
        for (conf_layout layout = LAYOUT_STEPPED; layout < LAYOUT_COUNT; layout++) {
            add_sensitive(list, ops[i % COUNT_OF(ops)], conf_draw_real_type(list),
                          conf_draw_block(list), layout);
        }
    }
}

/* These take hundreds of blocks, and in the full tier several turns of a grid-stride loop. */
static void add_long(conf_list *list) {
    static const conf_pattern hard[] = {PATTERN_DRIFT, PATTERN_OUTLIERS, PATTERN_NEAR_TIE,
                                        PATTERN_HUGE};
    const bool quick = list->tier == CONF_QUICK;
    for (size_t i = 0; i < REAL_TYPE_COUNT; i++) {
        const sw_type type = conf_types[i];
        const int64_t length =
            quick ? 300007 : conf_min((48 << 20) / conf_width(type), 12 << 20) + 77;
        add_sensitive(list, SW_SUM, type, SHAPE(length), LAYOUT_DENSE);
        add_sensitive(list, draw_extreme(list), type, SHAPE(length), LAYOUT_DENSE);
        add_sensitive(list, DRAW_FROM(list, "op", ops), type, SHAPE(length / 4084, 1021),
                      LAYOUT_PADDED);
        /* Narrow partial sums of the highest value overflow soonest. */
        conf_emit_generated(list,
                            conf_draw_dense(list, SW_SUM, type, length / 2, PATTERN_ALL_HIGHEST));
        for (size_t k = 0; k < COUNT_OF(hard) && conf_is_float(type); k++) {
            conf_emit_generated(list, conf_draw_dense(list, SW_SUM, type, length / 4, hard[k]));
        }
    }
}

/* A GPU estimates up to 2^22 elements before it sums them exactly. */
static void add_estimate_limit(conf_list *list) {
    static const conf_pattern patterns[] = {PATTERN_NARROW, PATTERN_NEAR_TIE};
    for (int64_t length = (1 << 22) - 1; length <= (1 << 22) + 1; length++) {
        for (size_t i = 0; i < COUNT_OF(patterns); i++) {
            conf_emit_generated(
                list, conf_reduce_case(SW_SUM, conf_draw_input(list, SW_F32, SHAPE(length),
                                                               LAYOUT_DENSE, patterns[i])));
        }
    }
}

void conf_reduce_cases(conf_list *list) {
    const bool quick = list->tier == CONF_QUICK;
    conf_sweep_lengths(list, "lengths", add_length);
    add_sweeps(list, quick ? 1 : 3);

    conf_begin(list, "spans");
    if (quick) {
        add_spans(list, SW_F32, 20, 32);
        add_spans(list, SW_F64, 38, 54);
        add_spans(list, SW_BF16, 36, 46);
    }
    for (size_t i = 0; i < 3 * COUNT_OF(conf_float_types) && !quick; i++) {
        const sw_type type = conf_float_types[i % COUNT_OF(conf_float_types)];
        add_spans(list, type, 0, type == SW_F16 ? 29 : 70);
    }

    conf_sweep(list, "long", 1, add_long);
    if (!quick) {
        conf_sweep(list, "estimate-limit", 1, add_estimate_limit);
    }

    for (int left = conf_begin_random(list, "reduce"); left > 0; left--) {
        const sw_type type = conf_draw_real_type(list);
        conf_emit_generated(
            list,
            conf_draw_axes_case(
                list, conf_draw_one_in(list, "sum", 2) ? SW_SUM : draw_extreme(list), type,
                conf_draw_block(list), conf_draw_layout(list, "input", LAYOUT_COUNT),
                conf_value_pattern(type, (int)conf_draw(list, "pattern", pattern_count(type))), 0));
    }
    conf_statistics_cases(list);
    conf_parts_cases(list);
    conf_axes_cases(list);
    conf_segments_cases(list);
    conf_segment_row_cases(list);
    conf_certificate_cases(list);
}
