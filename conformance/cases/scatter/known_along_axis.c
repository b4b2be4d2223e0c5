/* Literal and large scatters and gathers along an axis, and large ones that count from the end. */
#include "conformance/cases/literal.h"
#include "conformance/cases/scale.h"
#include "conformance/cases/scatter/scatter_cases.h"

static conf_case along(const conf_operation *op, int32_t axis, conf_operand table,
                       conf_operand index, conf_operand values) {
    conf_case test = conf_index_case(op, table, index, values);
    test.is_along_axis = true;
    test.axis = axis;
    return test;
}

static sw_fault bad_indices(int64_t count, int64_t position) {
    return (sw_fault){.kind = SW_FAULT_INDEX, .count = (uint64_t)count, .position = position};
}

/* Every table is two rows of three. An index of one column is broadcast if the values have more. */
void conf_literal_along_axis_cases(conf_list *list) {
    static const struct {
        const char *label;
        const conf_operation *op;
        sw_combine combine;
        int32_t axis;
        uint32_t flags;
        int64_t rows;
        int64_t columns;
        const char *table;
        const char *index;
        const char *values;
        const char *answer;
        int64_t faults;
        int64_t first_fault;
    } rows[] = {
        {"along-add", &conf_scatter, SW_COMBINE_ADD, 1, 0, 2, 1, "0 0 0 0 0 0", "2 0", "1 2",
         "0 0 1 2 0 0", 0, 0},
        {"along-add-rounds-once", &conf_scatter, SW_COMBINE_ADD, -1, 0, 2, 2,
         "16777216 0 0 16777216 0 0", "0 0 0 1", "1 1 1 1", "16777218 0 0 16777216 1 0", 0, 0},
        {"along-last-wins", &conf_scatter, SW_COMBINE_REPLACE, 0, 0, 2, 3, "1 2 3 4 5 6",
         "1 0 0 1 1 0", "11 12 13 14 15 16", "1 12 16 14 15 6", 0, 0},
        {"along-stays-in-its-row", &conf_scatter, SW_COMBINE_MAX, 1, 0, 2, 2, "1 2 3 4 5 6",
         "0 3 -1 2", "7 8 9 10", "7 2 3 4 5 10", 2, 1},
        {"along-nothing", &conf_scatter, SW_COMBINE_MIN, 1, SW_ALL_OR_NOTHING, 2, 1, "1 2 3 4 5 6",
         "0 3", "0 0", "1 2 3 4 5 6", 1, 1},
        {"along-broadcast-index", &conf_scatter, SW_COMBINE_ADD, 0, 0, 3, 3, "1 2 3 4 5 6", "1 2 1",
         "1 2 3 4 5 6 7 8 9", "1 2 3 12 15 18", 3, 3},
        {"along-rows", &conf_gather, SW_COMBINE_REPLACE, 1, 0, 2, 2, "1 2 3 4 5 6", "2 0 3 1",
         "9 9 9 9", "3 1 0 5", 1, 2},
        {"along-columns-from-end", &conf_gather, SW_COMBINE_REPLACE, -2, SW_FROM_END, 1, 3,
         "1 2 3 4 5 6", "-1 -2 -3", "9 9 9", "4 2 0", 1, 2},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const conf_shape shape = SHAPE(rows[i].rows, rows[i].columns);
        conf_operand index = conf_matrix_of(SW_I64, shape, rows[i].index);
        if (index.before.mark_count < conf_count(&shape)) {
            index.strides[0] = 1;
            index.strides[1] = 0;
        }
        conf_case test =
            along(rows[i].op, rows[i].axis, conf_matrix_of(SW_F32, SHAPE(2, 3), rows[i].table),
                  index, conf_matrix_of(SW_F32, shape, rows[i].values));
        test.combine = rows[i].combine;
        test.flags = rows[i].flags;
        conf_state_answer(&test, ROLE_OUT, rows[i].answer);
        if (rows[i].faults > 0) {
            test.fault = bad_indices(rows[i].faults, rows[i].first_fault);
        }
        conf_emit_literal(list, test, rows[i].label);
    }
}

/* Each index names its own column, from the end, but the last is bad. A row is not whole periods,
 * so a wrong one shows. */
static void add_own_columns(const conf_scale *at, const char *label, const conf_operation *op,
                            sw_combine combine, uint32_t flags) {
    const int64_t width = PERIOD / 2;
    const int64_t rows = at->past / width + 1;
    const conf_operand block = conf_dense(SW_U8, SHAPE(rows, width));
    conf_case test =
        along(op, 1, block,
              holding(conf_dense(SW_I8, block.shape), conf_cycle(0, 1, width, -width)), block);
    test.operands[ROLE_IN].before = counting();
    test.operands[ROLE_OUT].before = conf_constant(3);
    expect(&test, conf_cycle(0, 1, PERIOD, combine == SW_COMBINE_ADD ? 3 : 0));
    test.combine = combine;
    test.flags = flags | SW_FROM_END;
    mark_last(&test.operands[ROLE_INDEX], width);
    expect_at(&test, ROLE_OUT, rows * width - 1, op == &conf_scatter ? 3 : 0);
    test.fault = bad_indices(1, rows * width - 1);
    emit(at, test, label);
}

/* The table's rows start at 0, just past 2^31 and just past 2^32, and each gets two terms. */
static void add_far_rows(const conf_scale *at) {
    conf_operand table = holding(conf_dense(SW_BF16, SHAPE(3, 5)), conf_constant(1));
    table.strides[0] = at->p31 + 5;
    table.sparse = true;
    conf_case test =
        along(&conf_scatter, 1, table, conf_matrix_of(SW_I32, SHAPE(3, 2), "4 4 0 0 2 2"),
              conf_matrix_of(SW_BF16, SHAPE(3, 2), "1 2 3 4 5 6"));
    test.combine = SW_COMBINE_ADD;
    expect(&test, conf_constant(1));
    expect_at(&test, ROLE_OUT, 4, 4);
    expect_at(&test, ROLE_OUT, table.strides[0], 8);
    expect_at(&test, ROLE_OUT, 2 * table.strides[0] + 2, 12);
    emit(at, test, "bf16-along-far-rows");
}

/* One bad index is broadcast along the last of more than 2^32 elements. */
static void add_broadcast_fault(const conf_scale *at) {
    const int64_t width = 3 * PERIOD;
    const int64_t rows = at->p32 / width + 2;
    conf_operand index =
        holding(conf_array(SW_I32, SHAPE(rows, width), LAYOUT_SAME_COLUMNS), conf_constant(1));
    mark_last(&index, 2);
    conf_case test = along(&conf_gather, 0, holding(conf_dense(SW_U8, SHAPE(2, width)), counting()),
                           index, conf_dense(SW_U8, index.shape));
    expect(&test, counting());
    expect_run(&test, (rows - 1) * width, width, 1, 0);
    test.fault = bad_indices(width, (rows - 1) * width);
    emit(at, test, "u8-along-broadcast-fault-past-2p32");
}

static void add_far_from_end(const conf_scale *at) {
    conf_operand table = holding(vector(SW_U8, at->past), counting());
    table.sparse = true;
    conf_case test =
        conf_index_case(&conf_gather, table, holding(vector(SW_I32, 2), conf_ramp(-1, 1 - at->p31)),
                        vector(SW_U8, 2));
    test.flags = SW_FROM_END;
    expect_at(&test, ROLE_OUT, 0, (at->past - 1) % PERIOD);
    expect_at(&test, ROLE_OUT, 1, (at->past - at->p31) % PERIOD);
    emit(at, test, "u8-far-from-end");
}

void conf_large_along_axis_cases(const conf_scale *at) {
    add_own_columns(at, "u8-along-2p32", &conf_gather, SW_COMBINE_REPLACE, 0);
    add_own_columns(at, "u8-along-2p32-unique", &conf_scatter, SW_COMBINE_REPLACE, SW_UNIQUE);
    add_own_columns(at, "u8-along-2p32-add", &conf_scatter, SW_COMBINE_ADD, 0);
    add_far_rows(at);
    add_broadcast_fault(at);
    add_far_from_end(at);
}
