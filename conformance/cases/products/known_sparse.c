/* Sparse products with their answers written out, and those past 2^31 and 2^32. */
#include "conformance/cases/literal.h"
#include "conformance/cases/products/product_cases.h"
#include "conformance/cases/scale.h"

static const struct {
    const char *label;
    sw_type type;
    sw_type result_type;
    const char *offsets;
    const char *indices;
    const char *weights;
    const char *table;
    const char *result;
    const char *old;
    int64_t base;
    int64_t columns;
    sw_fault fault;
} rows[] = {
    {"vector", SW_F32, SW_F32, "0 2 2 3", "2 0 1", "2 3 -1", "1 10 100", .result = "203 0 -10"},
    {"bags", SW_BF16, SW_BF16, "0 2 3", "1 0 1", NULL, "1 2 10 20", "11 22 10 20", .columns = 2},
    {"base-1", SW_F64, SW_F64, "1 3", "2 1", "2 3", "1 10", "23", .base = 1},
    {"f64-keeps-low-bits", SW_F64, SW_F64, "0 2", "0 1", "0x1.00000004p0 -1", "0x0.fffffffcp0 1",
     .result = "-0x1p-60"},
    {"f64-overflows-on-the-way", SW_F64, SW_F64, "0 3", "0 0 1", "1e200 -1e200 1", "1e200 1",
     .result = "1"},
    {"f64-underflows-on-the-way", SW_F64, SW_F64, "0 3", "0 0 0", "0x1p-600 0x1p-600 0x1p-600",
     "0x1p-475", .result = "0x1p-1073"},
    {"f32-ties", SW_F32, SW_F32, "0 2 5", "0 1 0 1 2", NULL, "0x1p24 1 0x1p-100",
     .result = "16777216 16777218"},
    {"f32-rounds-to-minus-zero", SW_F32, SW_F32, "0 3", "0 1 0", "1 -0x1p-100 -1", "1 0x1p-100",
     .result = "-0"},
    {"specials", SW_F32, SW_F32, "0 1 2 4", "0 0 0 0", "0 -2 1 -1", "inf",
     .result = "nan -inf nan"},
    {"zeros", SW_F64, SW_F64, "0 2 4 4", "0 0 0 0", "-1 -2 -1 2", "0", .result = "-0 0 0"},
    {"old-is-a-term", SW_F32, SW_F32, "0 1 1", "0", "1", "0x1p-100", "16777218 -0",
     .old = "16777218 -0"},
    {"old-is-not-added-last", SW_F32, SW_F32, "0 2", "0 1", NULL, "1 0x1p-100", "16777218",
     .old = "0x1p24"},
    {"f16-to-wide-old", SW_F16, SW_F64, "0 1 2", "0 0", "1 -1", "1", "1e300 -0x1p-53",
     .old = "1e300 0x0.fffffffffffff8p0"},
    {"bad-indices", SW_F32, SW_F32, "0 2 4", "0 2 -1 1", "2 inf 3 4", "1 2 10 20", "2 4 40 80",
     .columns = 2, .fault = {SW_FAULT_INDEX, 2, 1, 0}},
    {"empty-table", SW_F32, SW_F32, "0 1", "0", NULL, "", "0", .fault = {SW_FAULT_INDEX, 1, 0, 0}},
    {"no-entries", SW_F16, SW_F16, "0 0 1", "", "", "1", "0 0",
     .fault = {SW_FAULT_OFFSET, 1, 1, 0}},
    {"bad-offsets-hide-bad-indices", SW_F32, SW_F32, "0 2 1 3", "0 9 0", NULL, "5", "5 0 5",
     .fault = {SW_FAULT_OFFSET, 1, 1, 0}},
};

/* A GPU takes a long segment early, by where it begins. A bad offset lets two begin together. */
static void add_overlapping_segments(conf_list *list) {
    conf_case test =
        conf_sparse_case(conf_vector_of(SW_I64, "0 100 1 100 100 100 100 100 100"),
                         filled(SW_I32, 100, 0), (conf_operand){0}, conf_vector_of(SW_F32, "1"));
    test.fault = (sw_fault){SW_FAULT_OFFSET, 1, 1, 0};
    conf_state_answer(&test, ROLE_OUT, "100 0 99 0 0 0 0 0");
    conf_emit_literal(list, test, "long-segments-overlap");
}

void conf_literal_sparse_cases(conf_list *list) {
    add_overlapping_segments(list);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        conf_operand table = conf_vector_of(rows[i].type, rows[i].table);
        if (rows[i].columns > 0) {
            const int64_t slots = conf_count(&table.shape) / rows[i].columns;
            table = conf_matrix_of(rows[i].type, SHAPE(slots, rows[i].columns), rows[i].table);
        }
        conf_case test = conf_sparse_case(
            conf_vector_of(SW_I64, rows[i].offsets), conf_vector_of(SW_I32, rows[i].indices),
            rows[i].weights ? conf_vector_of(rows[i].type, rows[i].weights) : (conf_operand){0},
            table);
        test.operands[ROLE_OUT].type = rows[i].result_type;
        if (rows[i].old) {
            test.operands[ROLE_OUT] = conf_vector_of(rows[i].result_type, rows[i].old);
            test.flags = SW_ACCUMULATE;
        }
        test.base = rows[i].base;
        test.fault = rows[i].fault;
        conf_state_answer(&test, ROLE_OUT, rows[i].result);
        conf_emit_literal(list, test, rows[i].label);
    }
}

void conf_large_sparse_cases(const conf_scale *at) {
    const conf_operand no_weights = {0};
    const int64_t past = at->past;

    conf_operand offsets = filled(SW_I64, 3, 0);
    mark(&offsets, 1, at->p31 + 5);
    mark(&offsets, 2, past);
    conf_operand weights = filled(SW_BF16, past, 1);
    mark(&weights, at->p31 + 4, 2);
    mark(&weights, at->p32 + 5, 8);
    conf_case test = conf_sparse_case(offsets, repeated(SW_I32, SHAPE(past), 2), weights,
                                      holding(vector(SW_BF16, 3), conf_ramp(1, 1)));
    test.operands[ROLE_OUT].type = SW_F64;
    expect(&test, conf_constant(3 * (at->p31 + 6)));
    expect_at(&test, ROLE_OUT, 1, 3 * (past - at->p31 + 2));
    emit(at, test, "entries-2p32+512");

    conf_operand indices = filled(SW_U32, past, 0);
    indices.sparse = true;
    mark(&indices, at->p32 + 7, 1);
    offsets = holding(vector(SW_U64, 2), conf_ramp(at->p32 + 5, 4));
    test = conf_sparse_case(offsets, indices, no_weights, filled(SW_F32, 1, 5));
    expect(&test, conf_constant(15));
    test.fault = (sw_fault){SW_FAULT_INDEX, 1, at->p32 + 7, 0};
    emit(at, test, "bad-index-past-2p32");

    conf_operand table = holding(vector(SW_F16, past), counting());
    table.sparse = true;
    test =
        conf_sparse_case(holding(vector(SW_I32, 4), conf_ramp(0, 1)),
                         holding(vector(SW_I64, 3), conf_ramp(0, at->p31 + 5)), no_weights, table);
    expect(&test, conf_cycle(0, at->p31 + 5, PERIOD, 0));
    emit(at, test, "slots-2p32+512");

    offsets = filled(SW_I32, past + 1, 0);
    mark_last(&offsets, 1);
    test = conf_sparse_case(offsets, filled(SW_I32, 1, 0), no_weights, filled(SW_F16, 1, 7));
    expect(&test, conf_constant(0));
    expect_at(&test, ROLE_OUT, past - 1, 7);
    test.operands[ROLE_OUT].sparse = true;
    emit(at, test, "segments-2p32+512");

    /* Every row of the result is the table's one row, which holds whole periods. */
    const int64_t columns = (at->side / (4 * PERIOD) + 1) * 4 * PERIOD;
    const int64_t segments = past / columns + 1;
    test = conf_sparse_case(holding(vector(SW_I32, segments + 1), conf_ramp(0, 1)),
                            filled(SW_I32, segments, 0), no_weights,
                            holding(conf_dense(SW_F16, SHAPE(1, columns)), counting()));
    expect(&test, counting());
    test.operands[ROLE_OUT].sparse = true;
    emit(at, test, "results-past-2p32");
}
