/* Large scatters that combine or are all or nothing, and large permutations. */
#include "conformance/cases/scale.h"
#include "conformance/cases/scatter/scatter_cases.h"

static conf_case scatter(sw_combine combine, conf_operand table, conf_operand index,
                         conf_operand values) {
    table.after = table.before;
    conf_case test = conf_index_case(&conf_scatter, table, index, values);
    test.combine = combine;
    return test;
}

static sw_fault bad_indices(uint64_t count, int64_t position) {
    return (sw_fault){.kind = SW_FAULT_INDEX, .count = count, .position = position};
}

/* ---- More than 2^32 indices, into few slots ------------------------------------------------- */

/* Slot s gets the value s + 1 in each round, and starts as 3s. */
static void add_rounds(const conf_scale *at, const char *label, sw_type type) {
    const int64_t rounds = at->past / PERIOD + 1;
    conf_case test = scatter(SW_COMBINE_ADD, holding(vector(type, PERIOD), conf_ramp(0, 3)),
                             holding(vector(SW_U8, rounds * PERIOD), counting()),
                             holding(vector(type, rounds * PERIOD), conf_cycle(0, 1, PERIOD, 1)));
    expect(&test, conf_ramp(rounds, rounds + 3));
    emit(at, test, label);
}

static void add_into_one_slot(const conf_scale *at, const char *label, conf_operand values,
                              int64_t old, int64_t sum) {
    conf_case test = scatter(SW_COMBINE_ADD, filled(values.type, 3, old),
                             repeated(SW_I32, values.shape, 1), values);
    expect_at(&test, ROLE_OUT, 1, sum);
    emit(at, test, label);
}

static void add_long_sums(const conf_scale *at) {
    add_rounds(at, "u8-add-2p32-into-251-slots", SW_U8);
    add_rounds(at, "f32-add-2p32-into-251-slots", SW_F32);
    add_into_one_slot(at, "i64-add-2p32+512-ones", repeated(SW_I64, SHAPE(at->past), 1), 5,
                      at->past + 5);
    /* The old value is half a unit in the last place, so the one term past 2^32 breaks a tie. */
    add_into_one_slot(at, "bf16-add-2p32+1-ones", repeated(SW_BF16, SHAPE(at->p32 + 1), 1),
                      at->p32 / 256, at->p32 + at->p32 / 128);

    /* Each period sums to zero. Two giants, 2^32 apart, take the places of two zeros. */
    const int64_t periods = at->past / PERIOD + 1;
    const int64_t giant = (int64_t)1 << 62;
    conf_operand values =
        holding(vector(SW_F32, periods * PERIOD), conf_cycle(0, 1, PERIOD, -(PERIOD / 2)));
    mark(&values, PERIOD / 2, giant);
    mark(&values, (periods - 1) * PERIOD + PERIOD / 2, -giant);
    mark(&values, periods * PERIOD - 1, PERIOD / 2 + 4);
    add_into_one_slot(at, "f32-add-2p32-cancelling", values, 7, 7 + 4);
}

/* Two slots take turns. One has its extreme past 2^32, and the other just past 2^31. */
static void add_long_extreme(const conf_scale *at, const char *label, sw_combine combine,
                             sw_type type, int64_t extreme) {
    conf_operand values = holding(vector(type, at->past), conf_cycle(0, 1, 97, 10));
    mark(&values, at->p32 + 100, extreme);
    mark(&values, at->p31 + 1, extreme + 1);
    conf_case test = scatter(combine, filled(type, 3, 50),
                             holding(vector(SW_U8, at->past), conf_cycle(0, 1, 2, 0)), values);
    expect_at(&test, ROLE_OUT, 0, extreme);
    expect_at(&test, ROLE_OUT, 1, extreme + 1);
    emit(at, test, label);
}

/* Every index is 0, but for two bad ones past 2^32. */
static void add_late_faults(const conf_scale *at) {
    const int64_t bad = at->p32 + 7;
    conf_operand index = filled(SW_U8, at->past, 0);
    conf_set_run(&index.before, SW_U8, bad, 2, 300, 2);
    const struct {
        const char *label;
        sw_combine combine;
        sw_type type;
        uint32_t flags;
        int64_t first_slot;
    } rows[] = {
        {"f64-add-faults-past-2p32", SW_COMBINE_ADD, SW_F64, 0, 9 + at->past - 2},
        {"f32-add-nothing-past-2p32", SW_COMBINE_ADD, SW_F32, SW_ALL_OR_NOTHING, 9},
        {"u8-nothing-past-2p32", SW_COMBINE_REPLACE, SW_U8, SW_ALL_OR_NOTHING, 9},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        conf_case test = scatter(rows[i].combine, filled(rows[i].type, 2, 9), index,
                                 repeated(rows[i].type, index.shape, 1));
        test.flags = rows[i].flags;
        test.fault = bad_indices(2, bad);
        expect_at(&test, ROLE_OUT, 0, rows[i].first_slot);
        emit(at, test, rows[i].label);
    }

    conf_case test =
        conf_index_case(&conf_gather, filled(SW_U8, 2, 1), index, vector(SW_U8, at->past));
    test.operands[ROLE_OUT].sparse = true;
    test.flags = SW_ALL_OR_NOTHING;
    test.fault = bad_indices(2, bad);
    emit(at, test, "u8-nothing-past-2p32");
}

/* ---- More than 2^32 indices, into as many slots --------------------------------------------- */

/* The index runs backward through the table. The values are 1 to 251. */
static void add_reversals(const conf_scale *at) {
    static const struct {
        const char *label;
        const conf_operation *op;
        sw_combine combine;
        sw_type type;
        uint32_t flags;
        sw_locality locality;
        int old;
    } rows[] = {
        {"u8-2p32+512-add", &conf_scatter, SW_COMBINE_ADD, SW_U8, 0, SW_LOCALITY_AUTO, 3},
        {"bf16-2p32+512-add", &conf_scatter, SW_COMBINE_ADD, SW_BF16, 0, SW_LOCALITY_AUTO, 3},
        {"f16-2p32+512-add-unique", &conf_scatter, SW_COMBINE_ADD, SW_F16, SW_UNIQUE,
         SW_LOCALITY_LOCAL, 3},
        {"u8-2p32+512-min", &conf_scatter, SW_COMBINE_MIN, SW_U8, 0, SW_LOCALITY_AUTO, 255},
        {"u8-2p32+512-max-all", &conf_scatter, SW_COMBINE_MAX, SW_U8, SW_ALL_OR_NOTHING,
         SW_LOCALITY_AUTO, 0},
        {"u8-2p32+512-unique-hint-random", &conf_scatter, SW_COMBINE_REPLACE, SW_U8, SW_UNIQUE,
         SW_LOCALITY_RANDOM, 0},
        {"u8-2p32+512-all-hint-random", &conf_gather, SW_COMBINE_REPLACE, SW_U8, SW_ALL_OR_NOTHING,
         SW_LOCALITY_RANDOM, 0},
    };
    const conf_operand index = holding(vector(SW_I64, at->past), conf_ramp(at->past - 1, -1));
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const conf_operand array = vector(rows[i].type, at->past);
        const int64_t added = rows[i].combine == SW_COMBINE_ADD ? rows[i].old : 0;
        conf_case test = conf_index_case(rows[i].op, array, index, array);
        conf_operand *output = &test.operands[ROLE_OUT];
        test.combine = rows[i].combine;
        test.flags = rows[i].flags;
        test.locality = rows[i].locality;
        test.operands[ROLE_IN].before = conf_cycle(0, 1, PERIOD, 1);
        output->before = conf_constant(rows[i].old);
        output->after = conf_cycle(at->past - 1, -1, PERIOD, 1 + added);
        if (test.combine == SW_COMBINE_MIN || test.combine == SW_COMBINE_MAX) {
            mark(output, at->p32 + 9, 255 - rows[i].old);
            expect_at(&test, ROLE_OUT, at->p32 + 9, 255 - rows[i].old);
        }
        emit(at, test, rows[i].label);
    }
}

/* ---- Few indices, into more than 2^32 slots ------------------------------------------------- */

/* Three slots take turns, and get the values 2, 3 and 4 in each round. The rounds are a power of
 * two, so that every type holds the sums. No slot keeps its old value. */
static void add_far(const conf_scale *at, const char *label, sw_combine combine, sw_type type,
                    int64_t rounds) {
    const int64_t step = at->p31 + 5;
    const int64_t old = combine == SW_COMBINE_ADD ? rounds : combine == SW_COMBINE_MIN ? 8 : 1;
    conf_operand table = filled(type, at->past, old);
    table.sparse = true;
    conf_case test = scatter(combine, table,
                             holding(vector(SW_I64, 3 * rounds), conf_cycle(0, step, 3 * step, 7)),
                             holding(vector(type, 3 * rounds), conf_cycle(0, 1, 3, 2)));
    for (int64_t value = 2; value <= 4; value++) {
        expect_at(&test, ROLE_OUT, 7 + (value - 2) * step,
                  combine == SW_COMBINE_ADD ? old + rounds * value : value);
    }
    if (combine == SW_COMBINE_REPLACE) {
        mark_last(&test.operands[ROLE_IN], 9);
        expect_at(&test, ROLE_OUT, 7 + 2 * step, 9);
    }
    emit(at, test, label);
}

static void add_far_slots(const conf_scale *at) {
    const int64_t many = 4 * at->side;
    add_far(at, "u8-far-add", SW_COMBINE_ADD, SW_U8, 2);
    add_far(at, "u8-far-min", SW_COMBINE_MIN, SW_U8, 2);
    add_far(at, "u8-far-max-many", SW_COMBINE_MAX, SW_U8, many);
    add_far(at, "u8-far-many", SW_COMBINE_REPLACE, SW_U8, many);
    add_far(at, "bf16-far-add", SW_COMBINE_ADD, SW_BF16, 2);
    add_far(at, "bf16-far-add-many", SW_COMBINE_ADD, SW_BF16, many);
}

/* ---- Rows ----------------------------------------------------------------------------------- */

/* Few indices add more than 2^32 elements, in rows of whole periods and vectors. */
static void add_rows(const conf_scale *at) {
    const int64_t width = 8 * PERIOD;
    const int64_t rows = at->p32 / width + 2;
    const conf_operand block = conf_dense(SW_BF16, SHAPE(rows, width));
    conf_case test =
        scatter(SW_COMBINE_ADD, holding(block, conf_constant(3)),
                holding(vector(SW_I64, rows), conf_ramp(rows - 1, -1)), holding(block, counting()));
    expect(&test, conf_cycle(0, 1, PERIOD, 3));
    emit(at, test, "bf16-rows-add");
}

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The step visits each of `count` slots once and never lands near its last few, because it is close
 * to the golden section. It is 1 more than a multiple of `period`, a prime that divides `count`, so
 * the slot and the position agree modulo the period. */
static int64_t leaping_step(int64_t count, int64_t period) {
    int64_t step = count / period * 618034 / 1000000 * period + 1;
    while (common_divisor(step, count) != 1) {
        step += period;
    }
    return step;
}

/* About 2^20 rows of 768 go into 50,257, which is 29 * 1733. The values repeat every 29 elements
 * and average 1. Each cold slot gets one row 16 times. The hot slots get a half, a quarter and so
 * on of the remaining rows, and start as minus their sum, so that one lost row shows. */
static void add_embedding(const conf_scale *at) {
    enum {
        CYCLE = 29,
        LOWEST = 1 - CYCLE / 2,
        ROUNDS = 16,
        HOT_SLOTS = 5
    };
    const int64_t width = conf_max(3 * at->side / 256, 8);
    const int64_t slots = CYCLE * (1733 * at->side / 65536);
    const int64_t cold = slots - CYCLE;
    const int64_t hot_rows = CYCLE * at->side / 8;
    const int64_t rows = ROUNDS * cold + hot_rows;
    conf_case test = scatter(
        SW_COMBINE_ADD, holding(conf_dense(SW_BF16, SHAPE(slots, width)), conf_constant(ROUNDS)),
        holding(vector(SW_I64, rows), conf_cycle(0, leaping_step(cold, CYCLE), cold, 0)),
        holding(conf_dense(SW_BF16, SHAPE(rows, width)), conf_cycle(0, 1, CYCLE, LOWEST)));
    conf_operand *table = &test.operands[ROLE_OUT];
    table->after = conf_cycle(0, ROUNDS, ROUNDS * CYCLE, ROUNDS * (LOWEST + 1));
    conf_set_run(&table->after, SW_BF16, cold * width, CYCLE * width, 1, ROUNDS);
    for (int64_t rank = 0; rank < HOT_SLOTS; rank++) {
        const int64_t slot = cold + 3 * rank;
        const int64_t stride = (int64_t)2 << conf_min(rank, HOT_SLOTS - 2);
        const int64_t first = ROUNDS * cold + ((int64_t)1 << rank) - 1;
        const int64_t count = hot_rows / stride;
        conf_set_run(&test.operands[ROLE_INDEX].before, SW_I64, first, count, stride, slot);
        conf_set_run(&table->before, SW_BF16, slot * width, width, 1, -count);
        conf_add_mark(&table->after, (conf_mark){slot * width, width, 1, {{0}}});
    }
    emit(at, test, "bf16-embedding-gradient");
}

/* ---- Permutations --------------------------------------------------------------------------- */

/* Among about 2^28 elements, position i goes with slot 7 + i, modulo the period of the data. */
static void add_permutations(const conf_scale *at) {
    static const struct {
        const char *label;
        const conf_operation *op;
        sw_type type;
        sw_type index_type;
        sw_locality locality;
    } rows[] = {
        {"f32-2p28-permuted", &conf_scatter, SW_F32, SW_I32, SW_LOCALITY_AUTO},
        {"i64-2p28-permuted-hint-random", &conf_scatter, SW_I64, SW_I64, SW_LOCALITY_RANDOM},
        {"u8-2p28-permuted-hint-random", &conf_scatter, SW_U8, SW_U32, SW_LOCALITY_RANDOM},
        {"f32-2p28-permuted", &conf_gather, SW_F32, SW_I64, SW_LOCALITY_AUTO},
        {"f16-2p28-permuted-hint-random", &conf_gather, SW_F16, SW_I32, SW_LOCALITY_RANDOM},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const int64_t period = conf_width(rows[i].type) < 4 ? PERIOD : 1021;
        const int64_t count = (at->p32 / 16 / period + 2) * period;
        const conf_formula by_slot = conf_cycle(0, 1, period, 0);
        const conf_formula by_position = conf_cycle(7, 1, period, 0);
        const conf_operand array = vector(rows[i].type, count);
        const conf_operand index = holding(vector(rows[i].index_type, count),
                                           conf_cycle(7, leaping_step(count, period), count, 0));
        const bool scatters = rows[i].op == &conf_scatter;
        conf_case test = conf_index_case(rows[i].op, array, index, array);
        test.operands[ROLE_IN].before = scatters ? by_position : by_slot;
        test.operands[ROLE_OUT].after = scatters ? by_slot : by_position;
        test.flags = scatters ? SW_UNIQUE : 0;
        test.locality = rows[i].locality;
        emit(at, test, rows[i].label);
    }
}

/* The index names every 15th of more than 2^32 slots, in no order, and then a bad one. */
static void add_sparse_permutation(const conf_scale *at, const conf_operation *op) {
    const int64_t spacing = 15;
    const int64_t count = (at->past / spacing / PERIOD + 1) * PERIOD;
    const int64_t slots = spacing * count;
    conf_operand index = holding(vector(SW_I64, count + 1),
                                 conf_cycle(7, spacing * leaping_step(count, PERIOD), slots, 0));
    mark_last(&index, slots);
    conf_case test = conf_index_case(op, holding(vector(SW_U8, slots), counting()), index,
                                     filled(SW_U8, count + 1, 255));
    conf_formula *after = &test.operands[ROLE_OUT].after;
    if (op == &conf_scatter) {
        *after = counting();
        conf_set_run(after, SW_U8, 7, count, spacing, 255);
        test.flags = SW_UNIQUE;
    } else {
        *after = conf_cycle(7, spacing, PERIOD, 0);
        expect_at(&test, ROLE_OUT, count, 0);
    }
    test.locality = SW_LOCALITY_RANDOM;
    test.fault = bad_indices(1, count);
    emit(at, test, "u8-2p28-of-2p32-permuted");
}

/* Two slots take turns, and the third is not named. Only the last value differs from the rest. */
static void add_booleans(const conf_scale *at, const char *label, sw_combine combine, int64_t usual,
                         int64_t last) {
    conf_operand values = filled(SW_BOOL, at->past, usual);
    mark_last(&values, last);
    conf_case test = scatter(combine, filled(SW_BOOL, 3, usual),
                             holding(vector(SW_U8, at->past), conf_cycle(0, 1, 2, 0)), values);
    expect_at(&test, ROLE_OUT, 0, usual != 0);
    expect_at(&test, ROLE_OUT, 1, last != 0);
    emit(at, test, label);
}

void conf_large_scatter_cases(const conf_scale *at) {
    conf_large_move_cases(at);
    conf_large_along_axis_cases(at);
    add_booleans(at, "bool-add-2p32+512", SW_COMBINE_ADD, 0, 128);
    add_booleans(at, "bool-min-2p32+512", SW_COMBINE_MIN, 2, 0);
    add_long_sums(at);
    add_long_extreme(at, "i8-min-2p32+512-into-2-slots", SW_COMBINE_MIN, SW_I8, -9);
    add_long_extreme(at, "f16-max-2p32+512-into-2-slots", SW_COMBINE_MAX, SW_F16, 120);
    add_late_faults(at);
    add_reversals(at);
    add_far_slots(at);
    add_rows(at);
    add_embedding(at);
    add_permutations(at);
    add_sparse_permutation(at, &conf_scatter);
    add_sparse_permutation(at, &conf_gather);
}
