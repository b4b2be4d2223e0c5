/* Reductions by key. The keys have ROLE_INDEX. */
#include "conformance/cases/literal.h"
#include "conformance/cases/reduce/reduce_draws.h"
#include "conformance/cases/scale.h"
#include "conformance/harness/inputs.h"

#include <stdlib.h>
#include <string.h>

/* ---- The operation -------------------------------------------------------------------------- */

static bool reduce(const conf_call *call) {
    const sw_reduce_options options = {.size = sizeof options,
                                       .resources = call->resources,
                                       .flags = call->test->flags,
                                       .value = conf_optional(call, ROLE_EXTRA),
                                       .ddof = call->test->ddof,
                                       .keys = &call->arrays[ROLE_INDEX],
                                       .keys_base = call->test->base};
    return CONF_QUEUE(call, sw_reduce, call->test->reduce_op, &call->arrays[ROLE_OUT],
                      &call->arrays[ROLE_IN], &options);
}

static void name_options(conf_case *test) {
    conf_reduce.name_options(test);
}

static conf_source source_of(const conf_case *test, int role) {
    conf_source source = conf_source_of(test, role);
    source.steps = conf_reduction_of(test->reduce_op).steps;
    source.extent = test->operands[ROLE_OUT].shape.lengths[0];
    source.base = test->base;
    return source;
}

/* Gives the elements of each result the pattern afresh. */
static bool write_groups(const conf_case *test, const conf_source *values, unsigned char *first) {
    const conf_source keys = source_of(test, ROLE_INDEX);
    const conf_walk down = conf_walk_over(&test->operands[ROLE_IN], 1, true);
    const conf_walk across = conf_walk_over(&test->operands[ROLE_IN], 1, false);
    const int64_t columns = conf_count(&across.shape);
    /* Each row leads to its group's next. Each group's first row and its length follow those. */
    int64_t *next = calloc((size_t)(keys.count + 2 * keys.extent), sizeof *next);
    if (next == NULL) {
        return false;
    }
    int64_t *starts = next + keys.count;
    int64_t *lengths = starts + keys.extent;
    for (int64_t row = keys.count - 1; row >= 0; row--) {
        const conf_wide group =
            conf_integer_value(keys.type, conf_index_at(&keys, row)) - keys.base;
        if (group >= 0 && group < keys.extent) {
            next[row] = starts[group];
            starts[group] = row;
            lengths[group]++;
        }
    }
    for (int64_t result = 0; result < keys.extent * columns; result++) {
        const int64_t length = lengths[result / columns];
        if (length == 0) {
            continue;
        }
        const conf_source part = conf_part_of(values, result, length);
        unsigned char *column = first + conf_walk_offset(&across, result % columns);
        for (int64_t i = 0, row = starts[result / columns]; i < length; i++, row = next[row]) {
            const conf_element element = conf_element_at(&part, i);
            memcpy(column + row * down.strides[0], &element, sw_type_bytes(part.type));
        }
    }
    free(next);
    return true;
}

/* The rows of bad keys hold any bits. */
static bool write_pattern(const conf_case *test, int role, unsigned char *first) {
    const conf_source source = source_of(test, role);
    conf_source whole = source;
    whole.pattern = role == ROLE_IN ? PATTERN_BITS : source.pattern;
    conf_write_whole(whole, &test->operands[role], first);
    return role != ROLE_IN || write_groups(test, &source, first);
}

static const conf_operation by_key = {.roles = {"result", "value", "input", "input keys"},
                                      .call = reduce,
                                      .name_options = name_options,
                                      .write_pattern = write_pattern};

static conf_case keyed(sw_reduce_op op, conf_operand input, conf_operand keys, int64_t groups) {
    conf_case test = conf_segments_case(op, input, vector(SW_I64, groups + 1));
    test.op = &by_key;
    test.operands[ROLE_INDEX] = keys;
    return test;
}

/* ---- Literal -------------------------------------------------------------------------------- */

typedef struct row {
    const char *label;
    sw_reduce_op op;
    sw_type type;
    const char *input;
    const char *keys;
    int64_t groups;
    const char *result;
    const char *second;
    int64_t ddof;
    int64_t base;
    uint32_t flags;
    sw_fault fault;
} row;

#define SKIPS .flags = SW_SKIP_NAN
#define FAULT(what, how_many, first)                                                               \
    .fault = {.kind = (what), .count = (how_many), .position = (first)}
#define HIGHEST "9223372036854775807"

static const row rows[] = {
    {"keys-skip-nan", SW_MEAN, SW_F64, "1 nan 4 2", "2 2 0 2", 3, "4 nan 1.5", SKIPS},
    {"keys-nan", SW_MEAN, SW_F32, "1 nan 4 2", "2 2 0 2", 3, .result = "4 nan nan"},
    {"keys-cancel", SW_SUM, SW_F32, "1e30 5 1 -1e30", "1 0 1 1", 3, .result = "5 1 0"},
    {"keys-zeros", SW_SUM, SW_F16, "-0 -0 0 -0 nan", "0 1 1 2 2", 4, "-0 0 -0 0", SKIPS},
    {"keys-infinities", SW_SUM, SW_BF16, "inf -inf -inf 1", "0 0 1 1", 2, .result = "nan -inf"},
    {"keys-infinities", SW_SUMSQ, SW_F32, "inf -inf -0 nan", "0 0 1 2", 3, .result = "inf 0 nan"},
    {"keys-overflows-on-the-way", SW_NORM2, SW_F64, "0x3p1000 0x1p-1074 0x4p1000", "1 0 1", 2,
     .result = "0x1p-1074 0x5p1000"},
    {"keys-large-mean", SW_VAR, SW_F64, "1000000004 3 1000000007 1000000013 1000000016",
     "1 2 1 1 1", 3, "nan 30 nan", "nan 1000000010 3", .ddof = 1},
    {"keys-limits", SW_STD, SW_I64, HIGHEST " 4 -9223372036854775808", "0 1 0", 2,
     .result = "0x1p63 0"},
    {"keys-nans", SW_COUNT, SW_F32, "1 nan inf nan", "0 0 0 2", 3, .result = "2 0 0"},
    {"keys-positions", SW_ARGMAX, SW_F32, "7 9 nan 9 7", "0 1 2 1 0", 4, "0 1 -1 -1",
     "7 9 nan -inf", SKIPS},
    {"keys-positions", SW_ARGMIN, SW_U8, "3 255 255", "0 2 2", 3, "0 -1 1", .second = "3 255 255"},
    {"keys-empty-group", SW_MINMAX, SW_I8, "3 -5", "1 1", 2, "127 -5", .second = "-128 3"},
    {"keys-bool", SW_SUM, SW_BOOL, "255 0 2", "1 0 1", 2, .result = "0 2"},
    {"keys-none", SW_MIN, SW_F32, "", "", 2, .result = "inf inf"},
    {"keys-base-1", SW_SUM, SW_I8, "1 2 4 8", "2 0 1 3", 2, "4 1", .base = 1,
     FAULT(SW_FAULT_INDEX, 2, 1)},
    {"keys-no-groups", SW_MEAN, SW_F32, "1 2", "0 -1", 0, "", FAULT(SW_FAULT_INDEX, 2, 0)},
    {"keys-overflow", SW_SUM, SW_I64, HIGHEST " 5 1", "1 0 1", 2, "5 " HIGHEST,
     FAULT(SW_FAULT_OVERFLOW, 1, 1)},
    {"keys-bad-before-overflow", SW_SUM, SW_I64, HIGHEST " 1 5", "0 0 -1", 1, HIGHEST,
     FAULT(SW_FAULT_INDEX, 1, 2)},
};

void conf_literal_key_cases(conf_list *list) {
    for (const row *each = rows; each < rows + COUNT_OF(rows); each++) {
        conf_case test = keyed(each->op, conf_vector_of(each->type, each->input),
                               conf_vector_of(SW_I32, each->keys), each->groups);
        test.flags = each->flags;
        test.ddof = each->ddof;
        test.base = each->base;
        test.fault = each->fault;
        if (each->second != NULL) {
            test.operands[ROLE_EXTRA] = vector(each->type, each->groups);
            conf_state_answer(&test, ROLE_EXTRA, each->second);
        }
        conf_state_answer(&test, ROLE_OUT, each->result);
        conf_emit_literal(list, test, each->label);
    }
}

/* ---- Generated ------------------------------------------------------------------------------ */

static const sw_reduce_op ops[] = {SW_SUM,   SW_MEAN, SW_VAR, SW_STD,    SW_SUMSQ,  SW_NORM2,
                                   SW_COUNT, SW_MIN,  SW_MAX, SW_MINMAX, SW_ARGMIN, SW_ARGMAX};

/* A pattern or a type of 0 is drawn. */
typedef struct recipe {
    sw_reduce_op op;
    sw_type type;
    conf_pattern values;
    conf_pattern keys;
    conf_shape shape;
    int64_t groups;
} recipe;

static conf_operand draw_keys(const conf_list *list, const recipe *plan) {
    static const conf_pattern patterns[] = {PATTERN_RANDOM,    PATTERN_RANDOM, PATTERN_SHUFFLED,
                                            PATTERN_POPULAR,   PATTERN_STAIRS, PATTERN_CROWDED,
                                            PATTERN_RANDOM_BAD};
    const sw_type type = plan->groups > INT8_MAX
                             ? DRAW_FROM(list, "key type", conf_offset_types)
                             : conf_types[conf_draw(list, "key type", INTEGER_TYPE_COUNT)];
    return conf_draw_array(list, "keys", type, SHAPE(plan->shape.lengths[0]),
                           conf_draw_layout(list, "keys", LAYOUT_SAME_ROWS),
                           plan->keys ? plan->keys : DRAW_FROM(list, "key pattern", patterns));
}

static conf_case draw_case(const conf_list *list, recipe plan) {
    const sw_reduce_op op = plan.op ? plan.op : DRAW_FROM(list, "op", ops);
    const sw_type type = plan.type ? plan.type : conf_draw_real_type(list);
    const conf_pattern values =
        plan.values ? plan.values : conf_draw_sensitive_values(list, op, type);
    const conf_layout layout = conf_draw_layout(
        list, "layout", conf_draw_one_in(list, "any layout", 4) ? LAYOUT_COUNT : LAYOUT_SAME_ROWS);
    conf_case test = conf_draw_reduce_options(
        list, keyed(op, conf_draw_input(list, type, plan.shape, layout, values),
                    draw_keys(list, &plan), plan.groups));
    test.base = conf_draw_one_in(list, "base", 3);
    if (conf_has_nans(values) && conf_draw_one_in(list, "skips NaNs", 2)) {
        test.flags = SW_SKIP_NAN;
    }
    if (conf_reduction_of(op).deviates) {
        test.ddof = conf_draw(list, "ddof", 3);
    }
    if (conf_reduction_of(op).deviates && conf_draw_one_in(list, "has mean", 2)) {
        test.operands[ROLE_EXTRA] =
            conf_draw_array(list, "mean", DRAW_FROM(list, "mean type", conf_float_types),
                            test.operands[ROLE_OUT].shape,
                            conf_draw_layout(list, "mean", LAYOUT_OUTPUT_LIMIT), PATTERN_NONE);
    }
    return test;
}

static void emit_recipe(conf_list *list, recipe plan) {
    conf_emit_generated(list, draw_case(list, plan));
}

static void add_length(conf_list *list, int64_t length) {
    emit_recipe(list,
                (recipe){.shape = SHAPE(length), .groups = 1 + conf_draw(list, "groups", 100)});
}

static void add_types(conf_list *list) {
    for (size_t i = 0; i < (size_t)conf_by_tier(list, 4, REAL_TYPE_COUNT) * COUNT_OF(ops); i++) {
        const sw_type type = conf_types[(i + i / COUNT_OF(ops) * 5) % REAL_TYPE_COUNT];
        emit_recipe(list, (recipe){ops[i % COUNT_OF(ops)], type, .shape = SHAPE(150), .groups = 9});
    }
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        emit_recipe(list, (recipe){ops[i], SW_BOOL, i % 2 ? PATTERN_HALF_TRUE : PATTERN_FEW_TRUE,
                                   .shape = SHAPE(40), .groups = 9});
    }
}

/* Each pattern gets a sum or a mean, and then any reduction. */
static void add_patterns(conf_list *list) {
    for (int i = 0; i < 2 * conf_value_pattern_count(SW_F64); i++) {
        const sw_type type = DRAW_FROM(list, "type", conf_float_types);
        emit_recipe(list,
                    (recipe){i % 2 ? 0 : ops[conf_draw(list, "op", 2)], type,
                             conf_value_pattern(type, i / 2), .shape = SHAPE(200), .groups = 7});
    }
    static const conf_pattern limits[] = {PATTERN_HUGE, PATTERN_ALL_HIGHEST, PATTERN_ALL_LOWEST};
    for (size_t i = 0; i < 2 * COUNT_OF(limits); i++) {
        emit_recipe(list, (recipe){SW_SUM, i % 2 ? SW_U64 : SW_I64, limits[i / 2],
                                   .shape = SHAPE(30, 3), .groups = 11});
    }
}

static void add_rows(conf_list *list) {
    const conf_shape shapes[] = {SHAPE(300, 2),   SHAPE(70, 33), SHAPE(9, 300),
                                 SHAPE(40, 3, 5), SHAPE(0, 4),   SHAPE(5, 0)};
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++) {
        emit_recipe(list,
                    (recipe){.shape = shapes[i / 2], .groups = 1 + conf_draw(list, "groups", 6)});
    }
}

static void add_bad_keys(conf_list *list) {
    static const conf_pattern patterns[] = {PATTERN_RANDOM_BAD, PATTERN_LAST_BAD, PATTERN_ALL_BAD};
    for (size_t i = 0; i < 4 * COUNT_OF(patterns); i++) {
        emit_recipe(list, (recipe){.keys = patterns[i / 4],
                                   .shape = i % 2 ? SHAPE(1100) : SHAPE(100, 3),
                                   .groups = i % 4 == 3 ? 0 : 20});
    }
}

/* The least workspace holds only some of the results, and fewer if the terms are widely spread. */
static void add_passes(conf_list *list) {
    static const recipe plans[] = {{SW_VAR, SW_F64, PATTERN_WIDE, .groups = 90},
                                   {SW_STD, SW_F64, PATTERN_NARROW, .groups = 90},
                                   {SW_MEAN, SW_F32, PATTERN_NANS, .groups = 2100},
                                   {SW_SUM, SW_I64, PATTERN_WIDE, .groups = 2100},
                                   {SW_ARGMIN, SW_F16, PATTERN_FEW, .groups = 4200}};
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        recipe plan = plans[i];
        const int64_t columns = conf_draw_one_in(list, "rows", 2) ? 3 : 1;
        plan.groups = plan.groups * conf_by_tier(list, 1, 20) / columns;
        plan.shape = SHAPE(2 * plan.groups, columns);
        conf_case test = draw_case(list, plan);
        conf_set_workspace(&test.call, CALL_LEAST);
        conf_emit_generated(list, test);
    }
}

/* From so many elements on, a GPU counts the keys with a histogram. */
static void add_long(conf_list *list) {
    static const recipe plans[] = {{SW_MEAN, SW_F32, PATTERN_NANS, .groups = 100},
                                   {SW_VAR, SW_BF16, PATTERN_NARROW, .groups = 70000},
                                   {SW_COUNT, SW_F16, PATTERN_NANS, .groups = 3},
                                   {SW_MEAN, SW_F64, PATTERN_NEAR_TIE, .groups = 1000}};
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        recipe plan = plans[i];
        const int64_t columns = i < 2 ? 1 : 5;
        plan.groups = conf_min(plan.groups, conf_by_tier(list, 300, INT64_MAX));
        plan.shape = SHAPE(conf_by_tier(list, 13000, 1 << 22) / columns + 77, columns);
        conf_case test = draw_case(list, plan);
        test.flags = SW_SKIP_NAN;
        conf_set_workspace(&test.call, 0);
        conf_emit_generated(list, test);
    }
}

void conf_key_cases(conf_list *list) {
    conf_sweep_lengths(list, "key-lengths", add_length);
    conf_sweep(list, "key-types", 3, add_types);
    conf_sweep(list, "key-patterns", 10, add_patterns);
    conf_sweep(list, "key-rows", 10, add_rows);
    conf_sweep(list, "key-faults", 6, add_bad_keys);
    conf_sweep(list, "key-passes", 4, add_passes);
    conf_sweep(list, "key-long", 1, add_long);
    for (int left = conf_begin_random(list, "keys") / 4; left > 0; left--) {
        const sw_type type = conf_draw_real_type(list);
        const int64_t count =
            conf_min(conf_draw_length(list, "count"), conf_by_tier(list, 2000, INT64_MAX));
        const conf_shape shape =
            conf_draw_shape(list, "shape", count, 1 + (int)conf_draw(list, "ndim", 4));
        emit_recipe(list, (recipe){.type = type,
                                   .values = conf_draw_any_values(list, type),
                                   .shape = shape,
                                   .groups = 1 + conf_draw(list, "groups", shape.lengths[0] + 3)});
    }
}

/* ---- Large ---------------------------------------------------------------------------------- */

static void add_long_groups(const conf_scale *at) {
    /* Group 0 has every row but the last, and a bad key. */
    conf_operand keys = filled(SW_U8, at->past, 0);
    mark_last(&keys, 1);
    mark(&keys, at->p32 + 7, 3);
    const sw_fault fault = {.kind = SW_FAULT_INDEX, .count = 1, .position = at->p32 + 7};
    conf_case test = keyed(SW_SUM, repeated(SW_U32, keys.shape, UINT32_MAX / 3), keys, 2);
    test.fault = fault;
    expect(&test, conf_constant(UINT32_MAX / 3));
    expect_at(&test, ROLE_OUT, 0, (at->past - 2) * (UINT32_MAX / 3));
    emit(at, test, "u32-keys-2p32+512");

    test = keyed(SW_COUNT, repeated(SW_F16, keys.shape, 1), keys, 2);
    test.fault = fault;
    expect(&test, conf_constant(1));
    expect_at(&test, ROLE_OUT, 0, at->past - 2);
    emit(at, test, "f16-keys-2p32+512");

    /* The elements are 249 and 255 in turn, so their squares overfill a limb. */
    test = keyed(SW_STD, holding(vector(SW_F16, at->past), conf_cycle(0, 6, 12, 249)),
                 repeated(SW_I64, keys.shape, 0), 1);
    test.operands[ROLE_EXTRA] = test.operands[ROLE_OUT];
    test.operands[ROLE_EXTRA].after = conf_constant(252);
    expect(&test, conf_constant(3));
    emit(at, test, "f16-keys-2p32+512");

    /* Two groups take turns. One has its extreme past 2^32, and the other just past 2^31. */
    conf_operand values = holding(vector(SW_U8, at->past), conf_cycle(0, 1, 97, 10));
    mark(&values, at->p32 + 100, 200);
    mark(&values, at->p31 + 1, 201);
    mark_last(&values, 201);
    test = keyed(SW_ARGMAX, values, holding(vector(SW_U8, at->past), conf_cycle(0, 1, 2, 0)), 2);
    expect(&test, conf_constant(at->p32 + 100));
    expect_at(&test, ROLE_OUT, 1, at->p31 + 1);
    emit(at, test, "u8-keys-2p32+512");
}

static void add_many_groups(const conf_scale *at) {
    const conf_operand keys =
        holding(vector(SW_I64, 3), conf_ramp(2 * (at->p31 + 5), -(at->p31 + 5)));
    conf_case test = keyed(SW_MAX, holding(vector(SW_U8, 3), conf_ramp(7, 1)), keys, at->past);
    expect(&test, conf_constant(0));
    for (int64_t i = 0; i < 3; i++) {
        expect_at(&test, ROLE_OUT, (2 - i) * (at->p31 + 5), 7 + i);
    }
    emit(at, test, "u8-keys-2p32+512-groups");
}

void conf_large_key_cases(const conf_scale *at) {
    add_long_groups(at);
    add_many_groups(at);
}
