/* Scans with their answers written out, and scans past 2^31 and 2^32. */
#include "conformance/cases/literal.h"
#include "conformance/cases/scale.h"
#include "conformance/cases/scan/scan_cases.h"

static const struct {
    const char *label;
    sw_reduce_op op;
    sw_type type;
    const char *input;
    const char *result;
    uint32_t flags;
    bool is_by_column; /* The input is then a matrix of two rows. */
    const char *offsets;
    sw_fault fault;
} rows[] = {
    {"f32-cancels", SW_SUM, SW_F32, "1e30 1 -1e30", .result = "1e30 1e30 1"},
    {"f32-tie", SW_SUM, SW_F32, "0x1p24 1 1", .result = "0x1p24 0x1p24 16777218"},
    {"f32-above-tie", SW_SUM, SW_F32, "0x1p24 1 0x1p-100", .result = "0x1p24 0x1p24 16777218"},
    {"f64-overflows-on-the-way", SW_SUM, SW_F64, "1e308 1e308 -1e308", .result = "1e308 inf 1e308"},
    {"f64-three-scales", SW_SUM, SW_F64, "-1e300 -1e100 -1 1e300 1e100 1",
     .result = "-1e300 -1e300 -1e300 -1e100 -1 0"},
    {"f16-below-overflow", SW_SUM, SW_F16, "65504 16 -0x1p-24", .result = "65504 inf 65504"},
    {"zeros", SW_SUM, SW_F32, "-0 -0 0 -0", .result = "-0 -0 0 0"},
    {"infinities", SW_SUM, SW_F64, "1 -inf 1 inf 1", .result = "1 -inf -inf nan nan"},
    {"skip-nan", SW_SUM, SW_F32, "nan -0 2 nan", "0 -0 2 2", .flags = SW_SKIP_NAN},
    {"exclusive", SW_SUM, SW_I8, "100 100 -7", "0 100 200", .flags = SW_EXCLUSIVE},
    {"bool", SW_SUM, SW_BOOL, "255 0 2", .result = "1 1 2"},
    {"nan", SW_MAX, SW_F32, "-0 0 -1 nan 5", .result = "-0 0 0 nan nan"},
    {"min-skip-nan", SW_MIN, SW_F64, "nan 3 nan 1", "nan 3 3 1", .flags = SW_SKIP_NAN},
    {"min-exclusive", SW_MIN, SW_BF16, "2 3 1", "inf 2 2", .flags = SW_EXCLUSIVE},
    {"max-exclusive", SW_MAX, SW_I16, "-5 7 1", "-32768 -5 7", .flags = SW_EXCLUSIVE},
    {"columns", SW_SUM, SW_U8, "1 2 3 10 20 30", "1 2 3 11 22 33", .is_by_column = true},
    {"segments", SW_SUM, SW_F32, "1 2 3 4 5 6 7", "1 3 3 4 9 6 13", .offsets = "2 3 3 5"},
    {"one-offset", SW_SUM, SW_F32, "1 2 3 4", "1 3 3 7", .offsets = "2"},
    {"exclusive-segments", SW_SUM, SW_I32, "1 2 3 4", "0 1 0 3", SW_EXCLUSIVE, .offsets = "0 2 4"},
    {"overflow", SW_SUM, SW_I64, "9223372036854775807 1 1 -3",
     "9223372036854775807 9223372036854775807 9223372036854775807 9223372036854775806",
     .fault = {SW_FAULT_OVERFLOW, 2, 1, 0}},
    {"overflow-in-a-column", SW_SUM, SW_U64, "1 18446744073709551615 1 1 1 1",
     "1 18446744073709551615 1 2 18446744073709551615 2", .is_by_column = true,
     .fault = {SW_FAULT_OVERFLOW, 1, 4, 0}},
    {"bad-offsets", SW_SUM, SW_I64, "1 2 3", "7 7 7", .offsets = "0 2 1 4",
     .fault = {SW_FAULT_OFFSET, 2, 1, 0}},
    {"one-bad-offset", SW_MAX, SW_I32, "1 2 3", "7 7 7", .offsets = "4",
     .fault = {SW_FAULT_OFFSET, 1, 0, 0}},
};

void conf_literal_scan_cases(conf_list *list) {
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        conf_operand input = conf_vector_of(rows[i].type, rows[i].input);
        if (rows[i].is_by_column) {
            input =
                conf_matrix_of(rows[i].type, SHAPE(2, conf_count(&input.shape) / 2), rows[i].input);
        }
        conf_case test = conf_scan_case(rows[i].op, input, 0);
        if (rows[i].offsets != NULL) {
            test.operands[ROLE_INDEX] = conf_vector_of(SW_I32, rows[i].offsets);
        }
        test.flags = rows[i].flags;
        test.fault = rows[i].fault;
        conf_state_answer(&test, ROLE_OUT, rows[i].result);
        if (test.fault.kind == SW_FAULT_OFFSET) {
            test.operands[ROLE_OUT].before = test.operands[ROLE_OUT].after;
        }
        conf_emit_literal(list, test, rows[i].label);
    }
}

/* Tens of gigabytes take longer to check than to compute, so they are checked in windows. */
static void emit_sparse(const conf_scale *at, conf_case test, conf_formula answer,
                        const char *label) {
    test.operands[ROLE_OUT].after = answer;
    test.operands[ROLE_OUT].sparse = true;
    emit(at, test, label);
}

static conf_case with_result(sw_type type, conf_case test) {
    test.operands[ROLE_OUT].type = type;
    return test;
}

void conf_large_scan_cases(const conf_scale *at) {
    const int64_t past = at->past;
    emit_sparse(at, conf_scan_case(SW_SUM, filled(SW_U8, past, 1), 0), conf_ramp(1, 1), "u8-ones");
    emit_sparse(at, with_result(SW_F64, conf_scan_case(SW_SUM, filled(SW_BF16, past, 2), 0)),
                conf_ramp(2, 2), "bf16-to-f64");

    /* Each row counts up from 0. */
    conf_case test =
        conf_scan_case(SW_SUM, repeated(SW_F32, SHAPE(past / PERIOD + 1, PERIOD), 1), 1);
    test.flags = SW_EXCLUSIVE;
    emit_sparse(at, test, counting(), "f32-exclusive-rows");

    test = conf_scan_case(SW_MAX, filled(SW_U8, past, 3), 0);
    mark(&test.operands[ROLE_IN], at->p31 + 5, 8);
    mark(&test.operands[ROLE_IN], at->p32 + 5, 9);
    test.operands[ROLE_INDEX] = filled(SW_I64, 2, at->p32 + 9);
    conf_formula steps = conf_constant(3);
    conf_set_run(&steps, SW_U8, at->p31 + 5, at->p31, 1, 8);
    conf_set_run(&steps, SW_U8, at->p32 + 5, 4, 1, 9);
    emit_sparse(at, test, steps, "u8-max-restarts");

    /* Two f64 cannot hold three scales, so the whole scan is done again exactly. */
    test = conf_scan_case(SW_SUM, filled(SW_F32, past, 0), 0);
    conf_formula sums = conf_constant(1);
    const double terms[] = {0x1p120, 0x1p60, 1, -0x1p120, -0x1p60};
    const double prefixes[] = {0x1p120, 0x1p120, 0x1p120, 0x1p60, 1};
    for (int i = 0; i < 5; i++) {
        conf_add_mark(&test.operands[ROLE_IN].before,
                      (conf_mark){i, 1, 1, {{conf_float_bits(SW_F32, terms[i])}}});
        conf_add_mark(&sums, (conf_mark){i, 1, 1, {{conf_float_bits(SW_F32, prefixes[i])}}});
    }
    mark(&test.operands[ROLE_IN], at->p32 + 5, 2);
    conf_set_run(&sums, SW_F32, at->p32 + 5, past - at->p32 - 5, 1, 3);
    emit_sparse(at, test, sums, "f32-in-doubt");
}
