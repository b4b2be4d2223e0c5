/* Small inputs of the kinds that have broken other libraries, with their answers written out. */
#include "catalogue.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void emit(conf_list *list, conf_case *test, const char *label) {
    conf_emit_known(list, test, "literal", label);
}

/* Marks the numbers in `text`. Each follows the one before, unless it is written POSITION:VALUE.
 * Returns the position after the last. */
static int64_t mark_numbers(conf_formula *formula, sw_type type, const char *text) {
    int64_t position = 0;
    for (char *end = NULL; *text != '\0'; text = end) {
        const int64_t prefix = strtoll(text, &end, 10);
        if (*end == ':') {
            position = prefix;
            text = end + 1;
        }
        conf_add_mark(formula, (conf_mark){position++, 1, 1, conf_parse(type, text, &end)});
    }
    return position;
}

static conf_operand vector_of(sw_type type, const char *text) {
    conf_formula numbers = {0};
    conf_operand vector = conf_array(type, SHAPE(mark_numbers(&numbers, type, text)), LAYOUT_DENSE);
    vector.before = numbers;
    return vector;
}

/* What `text` leaves out is zero. */
static void expect(conf_case *test, int role, const char *text) {
    conf_operand *output = &test->operands[role];
    output->after = conf_constant(0);
    mark_numbers(&output->after, output->type, text);
}

/* ---- Sizes ---------------------------------------------------------------------------------- */

static void add_sizes(conf_list *list) {
    const int64_t two_31 = (int64_t)1 << 31;
    const int64_t two_40 = (int64_t)1 << 40;
    const struct {
        const char *label;
        conf_shape shape;
        sw_status status;
    } shapes[] = {
        {"2p32x2p32", SHAPE(2 * two_31, 2 * two_31), SW_ERROR_SIZE_OVERFLOW},
        {"product-2p64+4", SHAPE(2, 2, 5, 5581, 8681, 49477, 384773), SW_ERROR_SIZE_OVERFLOW},
        {"bytes-2p64", SHAPE(two_31, two_31), SW_ERROR_SIZE_OVERFLOW},
        {"2p31x0", SHAPE(two_31, 0), SW_OK},
        {"0x2p31", SHAPE(0, two_31), SW_OK},
        {"2p40x0x2p40", SHAPE(two_40, 0, two_40), SW_OK},
        {"2p40x2p40x0", SHAPE(two_40, two_40, 0), SW_OK},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        conf_case test = conf_alloc_case(0);
        test.block_type = SW_F32;
        test.block_shape = shapes[i].shape;
        test.status = shapes[i].status;
        emit(list, &test, shapes[i].label);
        if (shapes[i].status == SW_OK) {
            const conf_operand empty = conf_array(SW_F32, shapes[i].shape, LAYOUT_DENSE);
            test = conf_fill_case(empty);
            emit(list, &test, shapes[i].label);
            test = conf_copy_case(empty, empty);
            emit(list, &test, shapes[i].label);
            test = conf_reduce_case(SW_SUM, empty);
            expect(&test, ROLE_OUT, "0");
            emit(list, &test, shapes[i].label);
        }
    }
    conf_case test = conf_alloc_case(UINT64_MAX - 3);
    test.status = SW_ERROR_SIZE_OVERFLOW;
    emit(list, &test, "2p64-4-bytes");
}

/* ---- Reductions ----------------------------------------------------------------------------- */

static const struct {
    const char *label;
    sw_reduce_op op;
    sw_type type;
    const char *input;
    const char *result;
    const char *value; /* argmin and argmax */
    uint32_t flags;
    bool overflows;
} reductions[] = {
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
     .overflows = true},
    {"u64-overflows", SW_SUM, SW_U64, "18446744073709551615 1", "18446744073709551615",
     .overflows = true},
};

static void add_reductions(conf_list *list) {
    for (size_t i = 0; i < COUNT_OF(reductions); i++) {
        const sw_type type = reductions[i].type;
        conf_case test = conf_reduce_case(reductions[i].op, vector_of(type, reductions[i].input));
        test.flags = reductions[i].flags;
        expect(&test, ROLE_OUT, reductions[i].result);
        if (reductions[i].value != NULL) {
            test.operands[ROLE_EXTRA] = conf_array(type, SCALAR, LAYOUT_DENSE);
            expect(&test, ROLE_EXTRA, reductions[i].value);
        }
        if (reductions[i].overflows) {
            test.fault = (sw_fault){.kind = SW_FAULT_OVERFLOW, .count = 1};
        }
        emit(list, &test, reductions[i].label);
    }

    conf_case test = conf_reduce_case(SW_SUM, conf_array(SW_F32, SHAPE(1, 0), LAYOUT_DENSE));
    test.axes = 1U << 1;
    test.operands[ROLE_OUT] = vector_of(SW_F32, "7");
    expect(&test, ROLE_OUT, "0");
    emit(list, &test, "empty-row-overwrites");

    conf_operand input = conf_array(SW_I32, SHAPE(2, 1024, 16), LAYOUT_FLIPPED);
    input.before = conf_ramp(1, 1);
    test = conf_reduce_case(SW_SUM, input);
    expect(&test, ROLE_OUT, "536887296");
    emit(list, &test, "first-axis-reversed");
    test = conf_reduce_case(SW_ARGMAX, input);
    expect(&test, ROLE_OUT, "16383");
    emit(list, &test, "first-axis-reversed");

    input = conf_array(SW_I32, SHAPE(1024, 1024), LAYOUT_SLIDING);
    input.before = conf_ramp(1, 1);
    test = conf_reduce_case(SW_SUM, input);
    expect(&test, ROLE_OUT, "1073741824");
    emit(list, &test, "row-plus-column");
}

/* ---- Histograms ----------------------------------------------------------------------------- */

static void add_histogram(conf_list *list, const char *label, conf_case test, uint64_t flags,
                          const char *counts, const char *outside) {
    test.bins.flags = flags;
    expect(&test, ROLE_OUT, counts);
    expect(&test, ROLE_EXTRA, outside);
    emit(list, &test, label);
}

static conf_case integer_bins(conf_operand samples, int64_t bins, int64_t lo, int64_t hi) {
    return conf_histogram_case(samples, bins, sw_bound_i64(lo), sw_bound_i64(hi));
}

static conf_case real_bins(conf_operand samples, int64_t bins, double lo, double hi) {
    return conf_histogram_case(samples, bins, sw_bound_f64(lo), sw_bound_f64(hi));
}

static void add_integer_histograms(conf_list *list) {
    static const struct {
        const char *label;
        sw_type type;
        const char *samples;
        int64_t bins, lo, hi;
        const char *counts;
        const char *outside;
    } rows[] = {
        {"i16-range-exceeds-type", SW_I16, "-32768 0 32766", 100, -32768, 32767, "0:1 50:1 99:1",
         ""},
        {"i32-range-exceeds-type", SW_I32, "-1500000000 0 1499999999", 100, -1500000000, 1500000000,
         "0:1 50:1 99:1", ""},
        {"i16-range-times-bins", SW_I16, "32766", 1 << 17, -32768, 32767, "131069:1", ""},
        {"i64-range-exceeds-type", SW_I64, "-9223372036854775808 -1 0 9223372036854775806", 2,
         INT64_MIN, INT64_MAX, "2 2", ""},
        {"i32-uneven-widths", SW_I32, "2 6 7 2 3 0 2 2 6 999", 7, 0, 12, "1 5 0 2 1 0 0", "0 1 0"},
        {"u8-bound-exceeds-type", SW_U8, "0 255", 256, 0, 256, "0:1 255:1", ""},
        {"integer-rule-on-an-edge", SW_I32, "50", 22, 0, 100, "11:1", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const conf_operand samples = vector_of(rows[i].type, rows[i].samples);
        add_histogram(list, rows[i].label,
                      integer_bins(samples, rows[i].bins, rows[i].lo, rows[i].hi), 0,
                      rows[i].counts, rows[i].outside);
    }

    /* Three RGBA pixels. Each channel is a view that starts at its own first sample. */
    static const struct {
        const char *label;
        const char *from_channel;
        int64_t bins, lo, hi;
        const char *counts;
        const char *outside;
    } channels[] = {
        {"rgba-red", "-32768 10 -5 77 0 255 -1 77 32766", 100, -32768, 32767, "0:1 50:1 99:1", ""},
        {"rgba-green", "10 -5 77 0 255 -1 77 32766 256", 16, 0, 256, "0:1 15:1", "0 1 0"},
        {"rgba-blue", "-5 77 0 255 -1 77 32766 256 3", 3, -4, 5, "0 1 1", "1 0 0"},
    };
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        conf_operand samples = vector_of(SW_I16, channels[i].from_channel);
        samples.shape = SHAPE(3);
        samples.strides[0] = 4;
        samples.misalignment = 2 * (int64_t)i;
        add_histogram(list, channels[i].label,
                      integer_bins(samples, channels[i].bins, channels[i].lo, channels[i].hi), 0,
                      channels[i].counts, channels[i].outside);
    }
}

static void add_real_histograms(conf_list *list) {
    static const struct {
        const char *label;
        sw_type type;
        const char *samples;
        int64_t bins;
        double lo, hi;
        uint64_t flags;
        const char *counts;
        const char *outside;
    } rows[] = {
        {"f64-closed", SW_F64, "0.999 1.0 1.001 1.099 1.1 1.101", 10, 0.9, 1.1, SW_CLOSED,
         "4:1 5:2 9:2", "0 1 0"},
        {"f64-below-hi", SW_F64, "0.9999999999999999", 49, 0, 1, 0, "48:1", ""},
        {"f32-nan", SW_F32, "1 2 nan", 4, 0, 3, SW_CLOSED, "0 1 1 0", "0 0 1"},
        {"f32-infinities", SW_F32, "-inf inf -0 3", 4, 0, 3, 0, "1 0 0 0", "1 2 0"},
        {"bf16-neighbours", SW_BF16, "0.859375 0.86328125", 300, 0, 1, 0, "257:1 258:1", ""},
        {"float-rule-on-an-edge", SW_I32, "50", 22, 0, 100, 0, "10:1", ""},
        {"i64-compared-exactly", SW_I64, "9007199254740993", 2, 0, 0x1p53, SW_CLOSED, "", "0 1 0"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const conf_operand samples = vector_of(rows[i].type, rows[i].samples);
        add_histogram(list, rows[i].label, real_bins(samples, rows[i].bins, rows[i].lo, rows[i].hi),
                      rows[i].flags, rows[i].counts, rows[i].outside);
    }

    conf_case test = real_bins(vector_of(SW_F32, "1 inf"), 4, 1, INFINITY);
    test.status = SW_ERROR_ARGUMENT;
    emit(list, &test, "infinite-bound");
}

static void add_many_bins(conf_list *list) {
    const int64_t count = 822702;
    const int64_t bins = 14234160;
    conf_operand samples = conf_array(SW_I64, SHAPE(count), LAYOUT_DENSE);
    samples.before = conf_ramp(0, 17);
    conf_case test = integer_bins(samples, bins, 0, bins);
    expect(&test, ROLE_OUT, "");
    expect(&test, ROLE_EXTRA, "");
    conf_add_mark(&test.operands[ROLE_OUT].after,
                  (conf_mark){0, count, 17, conf_from_integer(SW_U64, 1)});
    emit(list, &test, "every-17th-of-14234160-bins");
}

/* ---- Scatter and gather --------------------------------------------------------------------- */

static const struct {
    const char *label;
    conf_op op;
    const char *table;
    const char *index;
    const char *values; /* a scatter's input, a gather's answer */
    const char *table_after;
    uint64_t faults;
    int64_t first_fault;
} indexings[] = {
    {"last-wins", OP_SCATTER, "1 2 3 4 5 6 7 8 9", "0 1 1 1 2", "11 12 13 14 15",
     "11 14 15 4 5 6 7 8 9", 0, 0},
    {"negative-index", OP_SCATTER, "1 2 3 4", "0 1 0 1 2 -1", "1 2 3 4 5 6", "3 4 5 4", 1, 5},
    {"index-8-of-8", OP_SCATTER, "1 2 3 4 5 6 7 8", "8", "9", "1 2 3 4 5 6 7 8", 1, 0},
    {"last-of-9", OP_SCATTER, "1 2 3 4 5 6 7 8 9", "8", "-1", "1 2 3 4 5 6 7 8 -1", 0, 0},
    {"index-8-of-8", OP_GATHER, "1 2 3 4 5 6 7 8", "8", "0", NULL, 1, 0},
    {"bad-indices", OP_GATHER, "1 2 3 4", "3 -1 0 4294967296 4", "4 0 1 0 0", NULL, 3, 1},
};

static void add_indexing(conf_list *list, size_t row, sw_type type, uint32_t call) {
    const bool scatters = indexings[row].op == OP_SCATTER;
    conf_operand table = vector_of(type, indexings[row].table);
    conf_operand values = vector_of(type, indexings[row].values);
    table.misalignment = conf_width(type);
    if (!scatters) {
        values.before = (conf_formula){0};
    }
    conf_case test =
        conf_index_case(indexings[row].op, table, vector_of(SW_I64, indexings[row].index), values);
    expect(&test, ROLE_OUT, scatters ? indexings[row].table_after : indexings[row].values);
    if (indexings[row].faults > 0) {
        test.fault =
            (sw_fault){SW_FAULT_INDEX, indexings[row].faults, indexings[row].first_fault, 0};
    }
    test.call = call;
    char label[64];
    snprintf(label, sizeof label, "%s-%s", sw_type_name(type), indexings[row].label);
    emit(list, &test, label);
}

static void add_indexings(conf_list *list) {
    for (size_t row = 0; row < COUNT_OF(indexings); row++) {
        add_indexing(list, row, SW_I32, 0);
        add_indexing(list, row, SW_F16, CALL_RECORD | CALL_LEAST);
        add_indexing(list, row, SW_F64, CALL_TWICE);
    }

    const int64_t rows = 65536;
    conf_operand table = conf_array(SW_I32, SHAPE(rows, 1), LAYOUT_DENSE);
    conf_operand values = table;
    conf_operand index = conf_array(SW_I64, SHAPE(rows), LAYOUT_DENSE);
    table.before = conf_ramp(0, 1);
    index.before = values.after = conf_ramp(rows - 1, -1);
    conf_case test = conf_index_case(OP_GATHER, table, index, values);
    emit(list, &test, "65536-rows-reversed");
}

void conf_literal_cases(conf_list *list) {
    if (list->tier == CONF_FULL) {
        add_many_bins(list);
        return;
    }
    add_sizes(list);
    add_reductions(list);
    add_integer_histograms(list);
    add_real_histograms(list);
    add_indexings(list);
}
