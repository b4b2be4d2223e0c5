/* Small scatters and gathers of the kinds that have broken other libraries, with their answers. */
#include "conformance/cases/literal.h"
#include "conformance/cases/scatter/scatter_cases.h"

#include <stdio.h>

#define ONLY(type) (1U << (unsigned)(type))
#define FLOATS (ONLY(SW_F16) | ONLY(SW_BF16) | ONLY(SW_F32) | ONLY(SW_F64))
#define SAMPLE (ONLY(SW_I32) | ONLY(SW_F16) | ONLY(SW_F64))
#define NARROW (ONLY(SW_I8) | ONLY(SW_I16) | ONLY(SW_F16) | ONLY(SW_BF16))
#define REAL UINT32_MAX

typedef struct indexing {
    const char *label;
    uint32_t types;
    const char *table;
    const char *index;
    const char *values; /* a scatter's input, or what a gather's output holds beforehand */
    const char *answer;
    uint64_t faults;
    int64_t first_fault;
} indexing;

#define ROWS(table) (table), COUNT_OF(table)

static const indexing replacing[] = {
    {"last-wins", REAL, "1 2 3 4 5 6 7 8 9", "0 1 1 1 2", "11 12 13 14 15", "11 14 15 4 5 6 7 8 9",
     0, 0},
    {"negative-index", SAMPLE, "1 2 3 4", "0 1 0 1 2 -1", "1 2 3 4 5 6", "3 4 5 4", 1, 5},
    {"index-8-of-8", REAL, "1 2 3 4 5 6 7 8", "8", "9", "1 2 3 4 5 6 7 8", 1, 0},
    {"last-of-9", SAMPLE, "1 2 3 4 5 6 7 8 9", "8", "-1", "1 2 3 4 5 6 7 8 -1", 0, 0},
};

static const indexing gathering[] = {
    {"index-8-of-8", SAMPLE, "1 2 3 4 5 6 7 8", "8", "9", "0", 1, 0},
    {"bad-indices", SAMPLE, "1 2 3 4", "3 -1 0 4294967296 4", "9 9 9 9 9", "4 0 1 0 0", 3, 1},
};

/* "-nan" is a NaN that is not the canonical one. */
static const indexing adding[] = {
    {"add-negative-index", REAL, "1 2 3 4", "0 1 0 1 2 -1", "1 2 3 4 5 6", "5 8 8 4", 1, 5},
    {"add-at-both-ends", NARROW, "1 2 3 4", "0 3 0 3", "10 20 30 40", "41 2 3 64", 0, 0},
    {"add-wraps", ONLY(SW_I8), "127 -128 5", "0 1 1", "1 -1 -1", "-128 126 5", 0, 0},
    {"add-wraps", ONLY(SW_U16), "65535 7", "0 0", "65535 3", "1 7", 0, 0},
    {"add-wraps", ONLY(SW_I64), "9223372036854775807", "0", "1", "-9223372036854775808", 0, 0},
    {"add-rounds-once", ONLY(SW_F16), "2048 2048", "0 1 0", "1 1 1", "2050 2048", 0, 0},
    {"add-rounds-once", ONLY(SW_BF16), "256 258", "0 1 0", "1 1 1", "258 260", 0, 0},
    {"add-rounds-once", ONLY(SW_F32), "16777216 1", "0 1 0 1", "1 16777216 1 0x1p-149",
     "16777218 16777218", 0, 0},
    {"add-rounds-once", ONLY(SW_F64), "0x1p53 0x1p-1074", "0 1 0 1", "1 0x1p53 1 1",
     "9007199254740994 9007199254740994", 0, 0},
    {"add-overflows-on-the-way", ONLY(SW_F16), "65504 65504", "0 0 1", "65504 -65504 16",
     "65504 inf", 0, 0},
    {"add-overflows-on-the-way", ONLY(SW_F64), "1e308 1e308", "0 0 0 0 1",
     "1e308 -1e308 -1e308 1 1e308", "1 inf", 0, 0},
    {"add-zeros", FLOATS, "-0 -0 0 -0 1", "0 1 2 0 4", "-0 0 -0 -0 -1", "-0 0 0 -0 0", 0, 0},
    {"add-nans", FLOATS, "-nan -nan 1 inf inf", "0 2 3 4", "1 -nan -inf 1", "nan -nan nan nan inf",
     0, 0},
};

static const indexing minima[] = {
    {"min-last-of-9", REAL, "1 2 3 4 5 6 7 8 9", "8 8 0", "3 5 2", "1 2 3 4 5 6 7 8 3", 0, 0},
    {"min-nans", FLOATS, "1 1 -nan -nan", "0 0 1 1 2", "-nan 5 5 -nan 5", "nan nan nan -nan", 0, 0},
    {"min-zeros", FLOATS, "0 -0 1", "0 1 2 2", "-0 0 -0 0", "-0 -0 -0", 0, 0},
    {"min-signs", ONLY(SW_I8) | ONLY(SW_I64) | ONLY(SW_F32), "1 -2", "0 1 1", "-1 -3 4", "-1 -3", 0,
     0},
};

static const indexing maxima[] = {
    {"max-nan-and-5", FLOATS, "1 1 -nan -nan", "0 0 1 1 2", "-nan 5 5 -nan 5", "nan nan nan -nan",
     0, 0},
    {"max-zeros", FLOATS, "0 -0 -1", "0 1 2 2", "-0 0 0 -0", "0 0 0", 0, 0},
    {"max-high-bit", ONLY(SW_U8) | ONLY(SW_U32) | ONLY(SW_U64), "1 -1", "0 1", "-2 1", "-2 -1", 0,
     0},
};

static const indexing replacing_all[] = {
    {"nothing", SAMPLE, "1 2 3 4", "0 4 1 -1", "5 6 7 8", "1 2 3 4", 2, 1},
    {"all", ONLY(SW_I32), "1 2 3 4", "0 3 0", "5 6 7", "7 2 3 6", 0, 0},
};

static const indexing adding_all[] = {
    {"add-nothing", SAMPLE, "1 2 3 4", "0 1 0 1 2 -1", "1 2 3 4 5 6", "1 2 3 4", 1, 5},
};

static const indexing gathering_all[] = {
    {"nothing", SAMPLE, "1 2 3 4", "0 4 1 -1", "5 6 7 8", "5 6 7 8", 2, 1},
    {"all", ONLY(SW_I32), "1 2 3 4", "0 3 0", "5 6 7", "1 4 1", 0, 0},
};

static const indexing adding_from_end[] = {
    {"add-from-end", SAMPLE, "1 2 3 4", "-1 3 -4 -5 4", "10 20 30 40 50", "31 2 3 34", 2, 3},
};

static const indexing gathering_from_end[] = {
    {"from-end", SAMPLE, "1 2 3 4", "-1 -4 -5 -9223372036854775808 2", "9 9 9 9 9", "4 1 0 0 3", 2,
     2},
};

typedef struct mode {
    const conf_operation *op;
    sw_combine combine;
    uint32_t flags;
    const indexing *rows;
    size_t count;
} mode;

static const mode modes[] = {
    {&conf_scatter, SW_COMBINE_REPLACE, 0, ROWS(replacing)},
    {&conf_gather, SW_COMBINE_REPLACE, 0, ROWS(gathering)},
    {&conf_scatter, SW_COMBINE_ADD, 0, ROWS(adding)},
    {&conf_scatter, SW_COMBINE_MIN, 0, ROWS(minima)},
    {&conf_scatter, SW_COMBINE_MAX, 0, ROWS(maxima)},
    {&conf_scatter, SW_COMBINE_REPLACE, SW_ALL_OR_NOTHING, ROWS(replacing_all)},
    {&conf_scatter, SW_COMBINE_ADD, SW_ALL_OR_NOTHING, ROWS(adding_all)},
    {&conf_gather, SW_COMBINE_REPLACE, SW_ALL_OR_NOTHING, ROWS(gathering_all)},
    {&conf_scatter, SW_COMBINE_ADD, SW_FROM_END, ROWS(adding_from_end)},
    {&conf_gather, SW_COMBINE_REPLACE, SW_FROM_END, ROWS(gathering_from_end)},
};

/* The table starts one element past a boundary, so a narrow one shares a word with its guard. */
static void add_indexing(conf_list *list, const mode *kind, const indexing *row, sw_type type) {
    conf_operand table = conf_vector_of(type, row->table);
    table.misalignment = conf_width(type);
    conf_case test = conf_index_case(kind->op, table, conf_vector_of(SW_I64, row->index),
                                     conf_vector_of(type, row->values));
    test.combine = kind->combine;
    test.flags = kind->flags;
    conf_state_answer(&test, ROLE_OUT, row->answer);
    if (row->faults > 0) {
        test.fault = (sw_fault){SW_FAULT_INDEX, row->faults, row->first_fault, 0};
    }
    if (type == SW_F16) {
        test.call = CALL_RECORD | CALL_LEAST;
    } else if (type == SW_F64 && kind->combine != SW_COMBINE_ADD) {
        test.call = CALL_TWICE;
    }
    char label[64];
    snprintf(label, sizeof label, "%s-%s", sw_type_name(type), row->label);
    conf_emit_literal(list, test, label);
}

static void add_reversed_rows(conf_list *list) {
    const int64_t rows = 65536;
    conf_operand table = conf_dense(SW_I32, SHAPE(rows, 1));
    conf_operand values = table;
    conf_operand index = conf_dense(SW_I64, SHAPE(rows));
    table.before = conf_ramp(0, 1);
    index.before = values.after = conf_ramp(rows - 1, -1);
    conf_emit_literal(list, conf_index_case(&conf_gather, table, index, values),
                      "65536-rows-reversed");
}

/* The same bits are -1 in one type and 255 in the other. */
static void add_narrow_from_end(conf_list *list, const char *label, sw_type index_type,
                                const char *index, const char *answer) {
    conf_operand table = conf_dense(SW_I32, SHAPE(1000));
    table.before = conf_ramp(0, 1);
    conf_case test = conf_index_case(&conf_gather, table, conf_vector_of(index_type, index),
                                     conf_dense(SW_I32, SHAPE(3)));
    test.flags = SW_FROM_END;
    conf_state_answer(&test, ROLE_OUT, answer);
    conf_emit_literal(list, test, label);
}

static void add_booleans(conf_list *list) {
    static const struct {
        const char *label;
        sw_combine combine;
        const char *table;
    } rows[] = {{"bool-replace-keeps-bytes", SW_COMBINE_REPLACE, "128 0 255 0 7"},
                {"bool-add-is-or", SW_COMBINE_ADD, "1 1 1 0 7"},
                {"bool-min", SW_COMBINE_MIN, "0 0 1 0 7"},
                {"bool-max", SW_COMBINE_MAX, "1 1 1 0 7"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        conf_case test = conf_index_case(&conf_scatter, conf_vector_of(SW_BOOL, "0 2 3 0 7"),
                                         conf_vector_of(SW_I32, "0 0 1 2 3"),
                                         conf_vector_of(SW_BOOL, "128 128 0 255 0"));
        test.combine = rows[i].combine;
        conf_state_answer(&test, ROLE_OUT, rows[i].table);
        conf_emit_literal(list, test, rows[i].label);
    }
}

void conf_literal_scatter_cases(conf_list *list) {
    for (const mode *kind = modes; kind < modes + COUNT_OF(modes); kind++) {
        for (const indexing *row = kind->rows; row < kind->rows + kind->count; row++) {
            for (size_t i = 0; i < REAL_TYPE_COUNT; i++) {
                if ((row->types & ONLY(conf_types[i])) != 0) {
                    add_indexing(list, kind, row, conf_types[i]);
                }
            }
        }
    }
    add_reversed_rows(list);
    add_narrow_from_end(list, "i8-index-from-end", SW_I8, "-1 -128 127", "999 872 127");
    add_narrow_from_end(list, "u8-index-from-end", SW_U8, "255 128 127", "255 128 127");
    add_booleans(list);
    conf_literal_along_axis_cases(list);
}
