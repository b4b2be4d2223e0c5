/* Reductions with their answers written out. */
#include "conformance/cases/literal.h"
#include "conformance/cases/reduce/reduce_cases.h"

typedef struct row {
    const char *label;
    sw_reduce_op op;
    sw_type type;
    const char *input;
    const char *result;
    const char *value; /* of argmin, argmax and minmax */
    const char *offsets;
    uint32_t axes; /* if set, the input is a matrix of two rows */
    uint32_t flags;
    sw_fault fault;
} row;

static void add_rows(conf_list *list, const row *rows, size_t count) {
    for (const row *each = rows; each < rows + count; each++) {
        conf_operand input = conf_vector_of(each->type, each->input);
        if (each->axes != 0) {
            input = conf_matrix_of(each->type, SHAPE(2, conf_count(&input.shape) / 2), each->input);
        }
        conf_case test =
            each->offsets != NULL
                ? conf_segments_case(each->op, input, conf_vector_of(SW_I32, each->offsets))
                : conf_axes_case(each->op, input, each->axes);
        test.flags = each->flags;
        test.fault = each->fault;
        conf_state_answer(&test, ROLE_OUT, each->result);
        if (each->value != NULL) {
            test.operands[ROLE_EXTRA] = conf_dense(each->type, test.operands[ROLE_OUT].shape);
            conf_state_answer(&test, ROLE_EXTRA, each->value);
        }
        conf_emit_literal(list, test, each->label);
    }
}

static const row wholes[] = {
    {"f32-cancels", SW_SUM, SW_F32, "1e30 1 -1e30", .result = "1"},
    {"f64-overflows-on-the-way", SW_SUM, SW_F64, "1e308 1e308 -1e308", .result = "1e308"},
    {"f64-overflows", SW_SUM, SW_F64, "-1e308 -1e308", .result = "-inf"},
    {"f16-below-overflow", SW_SUM, SW_F16, "65504 16 -0x1p-24", .result = "65504"},
    {"f16-ties-to-overflow", SW_SUM, SW_F16, "65504 16", .result = "inf"},
    {"f32-tie", SW_SUM, SW_F32, "0x1p24 1", .result = "0x1p24"},
    {"f32-above-tie", SW_SUM, SW_F32, "0x1p24 1 0x1p-100", .result = "16777218"},
    {"bf16-tie-goes-up", SW_SUM, SW_BF16, "258 1", .result = "260"},
    {"f32-subnormals", SW_SUM, SW_F32, "0x1p-149 0x1p-149 0x1p-148", .result = "0x1p-147"},
    {"f64-subnormals", SW_SUM, SW_F64, "0x1p-1022 -0x1.8p-1023", .result = "0x1p-1024"},
    {"opposite-infinities", SW_SUM, SW_F32, "inf 1 -inf", .result = "nan"},
    {"nan", SW_SUM, SW_F32, "3 -nan 1 5", .result = "nan"},
    {"nan", SW_MIN, SW_F32, "3 nan 1 5", .result = "nan"},
    {"nan", SW_MAX, SW_F32, "3 nan 1 5", .result = "nan"},
    {"nan", SW_ARGMIN, SW_F32, "3 nan 1 5", "1", .value = "nan"},
    {"nan", SW_ARGMAX, SW_F32, "3 nan 1 5", "1", .value = "nan"},
    {"skip-nan", SW_SUM, SW_F32, "3 nan 1 5", "9", .flags = SW_SKIP_NAN},
    {"skip-nan", SW_ARGMIN, SW_F32, "3 nan 1 5", "2", "1", .flags = SW_SKIP_NAN},
    {"skip-nan", SW_ARGMAX, SW_F32, "3 nan 1 5", "3", "5", .flags = SW_SKIP_NAN},
    {"skip-all", SW_SUM, SW_F64, "nan nan", "0", .flags = SW_SKIP_NAN},
    {"skip-all", SW_ARGMAX, SW_F64, "nan nan", "-1", "nan", .flags = SW_SKIP_NAN},
    {"first-of-three", SW_ARGMAX, SW_I64, "2 3 0 3 3", "1", .value = "3"},
    {"first-of-two", SW_ARGMAX, SW_I64, "1 3 1 3 1", "1", .value = "3"},
    {"first-of-three", SW_ARGMIN, SW_I64, "1 3 1 3 1", "0", .value = "1"},
    {"zeros", SW_MAX, SW_F32, "-0 0 -0", .result = "0"},
    {"zeros", SW_MIN, SW_F32, "-0 0 -0", .result = "-0"},
    {"zeros", SW_SUM, SW_F32, "-0 0 -0", .result = "0"},
    {"minus-zeros", SW_SUM, SW_F32, "-0 -0", .result = "-0"},
    {"i64-overflows-on-the-way", SW_SUM, SW_I64, "9223372036854775807 1 -2",
     .result = "9223372036854775806"},
    {"i64-overflows", SW_SUM, SW_I64, "-9223372036854775808 -1", "-9223372036854775808",
     .fault = {SW_FAULT_OVERFLOW, 1, 0, 0}},
    {"u64-overflows", SW_SUM, SW_U64, "18446744073709551615 1", "18446744073709551615",
     .fault = {SW_FAULT_OVERFLOW, 1, 0, 0}},
    {"nan", SW_MINMAX, SW_F32, "3 nan 1 5", "nan", .value = "nan"},
    {"skip-nan", SW_MINMAX, SW_F32, "3 nan 1 5", "1", "5", .flags = SW_SKIP_NAN},
    {"skip-all", SW_MINMAX, SW_F16, "nan nan", "nan", "nan", .flags = SW_SKIP_NAN},
    {"zeros", SW_MINMAX, SW_F32, "-0 0 -0", "-0", .value = "0"},
    {"skip-nan", SW_MEAN, SW_F32, "3 nan 1 5", "3", .flags = SW_SKIP_NAN},
    {"skip-all", SW_MEAN, SW_F32, "nan nan", "nan", .flags = SW_SKIP_NAN},
    {"empty", SW_MEAN, SW_I32, "", .result = "nan"},
    {"minus-zeros", SW_MEAN, SW_F32, "-0 -0", .result = "-0"},
    {"f32-rounds-to-minus-zero", SW_MEAN, SW_F32, "-0x1p-149 0", .result = "-0"},
    {"f32-subnormal-tie", SW_MEAN, SW_F32, "0x1p-149 0x1p-148", .result = "0x1p-148"},
    {"f32-rounded-once", SW_MEAN, SW_F32, "50331648 3 0", .result = "16777216"},
    {"f32-above-tie", SW_MEAN, SW_F32, "50331648 3 0x1p-100", .result = "16777218"},
    {"f64-overflows-on-the-way", SW_MEAN, SW_F64, "1e308 1e308 1e308", .result = "1e308"},
    {"u64-overflows-on-the-way", SW_MEAN, SW_U64, "18446744073709551615 1", .result = "0x1p63"},
    {"i64-above-tie", SW_MEAN, SW_I64, "9007199254740993 9007199254740994",
     .result = "9007199254740994"},
    {"f32-tie", SW_SUMSQ, SW_F32, "4096 -1", .result = "16777216"},
    {"f32-above-tie", SW_SUMSQ, SW_F32, "4096 -1 0x1p-149", .result = "16777218"},
    {"f64-squares-underflow", SW_SUMSQ, SW_F64, "0x1p-538 0x1p-538 0x1p-538",
     .result = "0x1p-1074"},
    {"i64-lowest", SW_SUMSQ, SW_I64,
     "-9223372036854775808 -9223372036854775808 -9223372036854775808 -9223372036854775808",
     .result = "0x1p128"},
    {"minus-zeros", SW_SUMSQ, SW_F32, "-0 -0", .result = "0"},
    {"opposite-infinities", SW_SUMSQ, SW_F32, "inf 1 -inf", .result = "inf"},
    {"skip-all", SW_SUMSQ, SW_F64, "nan nan", "0", .flags = SW_SKIP_NAN},
    {"empty", SW_NORM2, SW_F32, "", .result = "0"},
    {"infinity-and-nan", SW_NORM2, SW_F32, "inf nan", .result = "nan"},
    {"skip-nan", SW_NORM2, SW_F32, "3 nan -4", "5", .flags = SW_SKIP_NAN},
    {"f64-overflows-on-the-way", SW_NORM2, SW_F64, "0x3p1021 0x4p1021", .result = "0x5p1021"},
    {"f64-subnormals", SW_NORM2, SW_F64, "0x3p-1074 0x4p-1074", .result = "0x5p-1074"},
    /* 32^2 + 255^2 = 257^2, which is halfway between 256 and 258. */
    {"bf16-tie", SW_NORM2, SW_BF16, "32 255", .result = "256"},
    {"bf16-above-tie", SW_NORM2, SW_BF16, "32 255 0x1p-133", .result = "258"},
    {"bool", SW_SUM, SW_BOOL, "255 0 255", .result = "2"},
    {"bool", SW_MEAN, SW_BOOL, "255 0 128 2", .result = "0.75"},
    {"bool", SW_SUMSQ, SW_BOOL, "255 0 128 2", .result = "3"},
    {"bool", SW_NORM2, SW_BOOL, "255 0 128 2 3", .result = "2"},
    {"bool", SW_ARGMAX, SW_BOOL, "0 2 255 1", "1", .value = "1"},
    {"bool", SW_ARGMIN, SW_BOOL, "255 2 1", "0", .value = "1"},
    {"bool", SW_MIN, SW_BOOL, "255 2 128", .result = "1"},
    {"bool", SW_MAX, SW_BOOL, "0 128 0", .result = "1"},
};

static void add_empty(conf_list *list, const char *label, conf_shape shape) {
    conf_case test = conf_reduce_case(SW_SUM, conf_dense(SW_F32, shape));
    conf_state_answer(&test, ROLE_OUT, "0");
    conf_emit_literal(list, test, label);
}

static void add_views(conf_list *list) {
    add_empty(list, "2p31x0", SHAPE(INT64_C(1) << 31, 0));
    add_empty(list, "0x2p31", SHAPE(0, INT64_C(1) << 31));
    add_empty(list, "2p40x0x2p40", SHAPE(INT64_C(1) << 40, 0, INT64_C(1) << 40));
    add_empty(list, "2p40x2p40x0", SHAPE(INT64_C(1) << 40, INT64_C(1) << 40, 0));

    conf_case test = conf_reduce_case(SW_SUM, conf_dense(SW_F32, SHAPE(1, 0)));
    test.axes = 1U << 1;
    test.operands[ROLE_OUT] = conf_vector_of(SW_F32, "7");
    conf_state_answer(&test, ROLE_OUT, "0");
    conf_emit_literal(list, test, "empty-row-overwrites");

    conf_operand input = conf_array(SW_I32, SHAPE(2, 1024, 16), LAYOUT_FLIPPED);
    input.before = conf_ramp(1, 1);
    test = conf_reduce_case(SW_SUM, input);
    conf_state_answer(&test, ROLE_OUT, "536887296");
    conf_emit_literal(list, test, "first-axis-reversed");
    test = conf_reduce_case(SW_ARGMAX, input);
    conf_state_answer(&test, ROLE_OUT, "16383");
    conf_emit_literal(list, test, "first-axis-reversed");

    input = conf_array(SW_I32, SHAPE(1024, 1024), LAYOUT_SLIDING);
    input.before = conf_ramp(1, 1);
    test = conf_reduce_case(SW_SUM, input);
    conf_state_answer(&test, ROLE_OUT, "1073741824");
    conf_emit_literal(list, test, "row-plus-column");
}

#define I64_HIGHEST "9223372036854775807"

static const row parts[] = {
    {"i64-rows", SW_ARGMAX, SW_I64, "2 3 0 3 3 1 3 1 3 1", "1 1", "3 3", .axes = 2},
    {"i64-columns", SW_ARGMAX, SW_I64, "2 3 0 3 3 1 3 1 3 1", "0 0 1 0 0", .axes = 1},
    {"f32-rows-cancel", SW_SUM, SW_F32, "1e30 1 -1e30 0x1p24 1 0x1p-100", "1 16777218", .axes = 2},
    {"f32-columns-of-zeros", SW_SUM, SW_F32, "-0 -0 1 -0 0 -1", "-0 0 0", .axes = 1},
    {"rows-skip-nan", SW_ARGMIN, SW_F32, "nan nan nan 3 nan 1", "-1 2", "nan 1", .axes = 2,
     .flags = SW_SKIP_NAN},
    {"columns-skip-nan", SW_MEAN, SW_F16, "nan 1 2 nan nan 3", "nan 1 2.5", .axes = 1,
     .flags = SW_SKIP_NAN},
    {"i64-column-overflows", SW_SUM, SW_I64, "1 " I64_HIGHEST " 2 1", "3 " I64_HIGHEST, .axes = 1,
     .fault = {SW_FAULT_OVERFLOW, 1, 1, 0}},

    {"segments", SW_SUM, SW_F32, "9 1e30 1 -1e30 -0 9", "1 0 -0", .offsets = "1 4 4 5"},
    {"segments", SW_MEAN, SW_I8, "1 2 4", "1.5 nan 4", .offsets = "0 2 2 3"},
    {"segments", SW_SUMSQ, SW_I8, "3 -4 -128", "25 0 16384", .offsets = "0 2 2 3"},
    {"segments", SW_NORM2, SW_F16, "3 -4 -7", "5 0 7", .offsets = "0 2 2 3"},
    {"segments", SW_MIN, SW_F32, "3 1 5", "1 inf 5", .offsets = "0 2 2 3"},
    {"segments", SW_MAX, SW_I16, "3 1 5", "3 -32768 5", .offsets = "0 2 2 3"},
    {"segments", SW_MINMAX, SW_U8, "3 1 5", "1 255 5", "3 0 5", .offsets = "0 2 2 3"},
    {"segments", SW_ARGMAX, SW_F32, "1 3 2 7 7", "1 -1 1", "3 -inf 7", .offsets = "0 2 2 5"},
    {"segment-of-the-identity", SW_ARGMIN, SW_U8, "255 255", "-1 0", "255 255", .offsets = "0 0 2"},
    {"segment-all-skipped", SW_ARGMIN, SW_F32, "nan nan 2", "-1 -1 1", "nan inf 2",
     .offsets = "0 1 1 3", .flags = SW_SKIP_NAN},
    {"segments-of-nothing", SW_MIN, SW_I8, "", "127 127", .offsets = "0 0 0"},
    {"offsets-descend", SW_SUM, SW_I32, "1 2 4 8", "7 0 14", .offsets = "0 3 1 4",
     .fault = {SW_FAULT_OFFSET, 1, 1, 0}},
    {"offset-is-negative", SW_SUM, SW_F32, "1 2 4 8", "1 0 0 12", .offsets = "0 1 -1 2 4",
     .fault = {SW_FAULT_OFFSET, 2, 1, 0}},
    {"offset-leaves-the-input", SW_ARGMAX, SW_F32, "1 2 4 8", "3 -1 -1 -1", .offsets = "0 4 4 5 5",
     .fault = {SW_FAULT_OFFSET, 2, 2, 0}},
    {"segment-overflows", SW_SUM, SW_I64, "5 " I64_HIGHEST " 1", "5 " I64_HIGHEST,
     .offsets = "0 1 3", .fault = {SW_FAULT_OVERFLOW, 1, 1, 0}},
    {"bad-offset-hides-overflow", SW_SUM, SW_I64, I64_HIGHEST " 1", I64_HIGHEST " 0",
     .offsets = "0 2 3", .fault = {SW_FAULT_OFFSET, 1, 1, 0}},
    {"bool-segments", SW_MINMAX, SW_BOOL, "2 128 0 255 0", "1 1 0 0", "1 0 1 0",
     .offsets = "0 2 2 4 5"},
    {"bool-segments", SW_ARGMIN, SW_BOOL, "128 2 255 0", "-1 0 1", "1 1 0", .offsets = "0 0 2 4"},
};

static void add_columns(conf_list *list, const char *label, sw_reduce_op op, conf_operand input,
                        conf_formula answer) {
    conf_case test = conf_axes_case(op, input, 1U << (input.shape.ndim - 2));
    test.operands[ROLE_OUT].after = answer;
    conf_emit_literal(list, test, label);
}

static void add_matrices(conf_list *list) {
    conf_operand input = conf_dense(SW_F32, SHAPE(1, 524281));
    input.before = conf_ramp(-1000, 1);
    add_columns(list, "f32-1x524281-columns", SW_SUM, input, input.before);

    /* With rows one period and one element apart, x[r][c] = r + 1 + c. */
    input = conf_dense(SW_I32, SHAPE(1024, 1024));
    input.strides[0] = 2049;
    input.before = conf_cycle(0, 1, 2048, 1);
    add_columns(list, "i32-1024x1024-columns", SW_SUM, input, conf_ramp(524800, 1024));
    add_columns(list, "i32-1024x1024-columns", SW_MIN, input, conf_ramp(1, 1));
    add_columns(list, "i32-1024x1024-columns", SW_MAX, input, conf_ramp(1024, 1));

    input = conf_array(SW_I32, SHAPE(2, 1024, 16), LAYOUT_FLIPPED);
    input.before = conf_ramp(1, 1);
    conf_formula sums = conf_ramp(25158656, 1024);
    for (int64_t column = 0; column < 16; column++) {
        conf_set(&sums, SW_I64, 16 + column, 8381440 + 1024 * column);
    }
    add_columns(list, "first-axis-reversed-middle-axis", SW_SUM, input, sums);

    input = conf_dense(SW_F32, SHAPE(3, 257));
    input.before = conf_ramp(0, 1);
    add_columns(list, "nothing-past-column-257", SW_SUM, input, conf_ramp(771, 3));
}

void conf_literal_reduce_cases(conf_list *list) {
    conf_literal_segment_row_cases(list);
    add_rows(list, wholes, COUNT_OF(wholes));
    add_views(list);
    add_rows(list, parts, COUNT_OF(parts));
    add_matrices(list);
}
