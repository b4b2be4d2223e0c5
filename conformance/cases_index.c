/* Generated cases for scatter and gather. */
#include "catalogue.h"

typedef enum method {
    GATHER,
    LAST_WINS,
    UNIQUE,
    METHOD_COUNT
} method;

typedef struct recipe {
    method method;
    sw_type type;
    sw_type index_type;
    conf_pattern pattern;
    int64_t slots;
    conf_shape index;
    conf_shape row; /* the table's other axes */
    conf_layout table_layout;
    conf_layout index_layout;
    conf_layout values_layout;
    uint32_t call;
} recipe;

static const conf_pattern patterns[] = {CONF_INDEX_PATTERNS(CONF_ENUMERATOR)};

static bool is_distinct(conf_pattern pattern) {
    return pattern <= PATTERN_SHUFFLED_BAD;
}

/* Dense operands, and rows of one element. */
static recipe draw_recipe(const conf_list *list, method how, int64_t length) {
    static const sw_type wide_indices[] = {SW_I32, SW_I64, SW_I64, SW_U32, SW_U64};
    const int64_t choices =
        how == UNIQUE ? PATTERN_SHUFFLED_BAD - PATTERN_ASCENDING + 1 : (int64_t)COUNT_OF(patterns);
    const int64_t slots[] = {length, length + 5, 3 * length + 1, length / 3 + 1, 40};
    return (recipe){
        .method = how,
        .type = DRAW_FROM(list, "type", conf_types),
        .index_type = length > 100 ? DRAW_FROM(list, "index type", wide_indices)
                                   : conf_types[conf_draw(list, "index type", INTEGER_TYPE_COUNT)],
        .pattern = patterns[conf_draw(list, "pattern", choices)],
        .slots = slots[conf_draw(list, "slots", how == UNIQUE ? 3 : (int64_t)COUNT_OF(slots))],
        .index = SHAPE(length),
        .call = conf_draw_call(list, length)};
}

static void add(conf_list *list, const recipe *plan) {
    const bool gathers = plan->method == GATHER;
    const int64_t base = conf_draw_one_in(list, "base", 3);
    conf_shape index = plan->index;
    const int64_t reachable = conf_reachable_slots(plan->slots, plan->index_type, base);
    if (plan->method == UNIQUE && conf_count(&index) > reachable) {
        index = SHAPE(reachable);
    }
    conf_shape table = SHAPE(plan->slots);
    for (int axis = 0; axis < plan->row.ndim; axis++) {
        table.lengths[table.ndim++] = plan->row.lengths[axis];
    }
    conf_case test = conf_index_case(
        gathers ? OP_GATHER : OP_SCATTER,
        conf_draw_array(list, "table", plan->type, table, plan->table_layout,
                        gathers ? PATTERN_BITS : PATTERN_NONE),
        conf_draw_array(list, "index", plan->index_type, index, plan->index_layout, plan->pattern),
        conf_draw_array(list, "values", plan->type, conf_values_shape(&table, &index),
                        plan->values_layout, gathers ? PATTERN_NONE : PATTERN_BITS));
    test.base = base;
    test.flags = plan->method == UNIQUE ? SW_UNIQUE : 0;
    test.locality = (sw_locality)conf_draw(list, "locality", SW_LOCALITY_RANDOM + 1);
    test.call = plan->call;
    conf_emit_generated(list, &test);
}

static void add_length(conf_list *list, int64_t length) {
    for (int i = 0; i < (list->tier == CONF_QUICK ? 2 : 4) * METHOD_COUNT; i++) {
        const recipe plan = draw_recipe(list, (method)(i % METHOD_COUNT), length);
        add(list, &plan);
    }
}

static void add_index_type(conf_list *list, method how, sw_type index_type) {
    /* A narrow index that loses its sign or its high bits lands inside the longer tables. */
    static const int64_t slots[] = {1, 100, 127, 128, 255, 256, 300, 32768, 65535, 70000};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (how != UNIQUE || is_distinct(patterns[i])) {
            recipe plan = draw_recipe(list, how, 1 + conf_draw(list, "length", 1500));
            plan.index_type = index_type;
            plan.pattern = patterns[i];
            plan.slots = DRAW_FROM(list, "slots", slots);
            add(list, &plan);
        }
    }
}

static void add_rows(conf_list *list, method how, sw_type type) {
    static const int64_t widths[] = {0, 1, 2, 3, 4, 8, 16, 17, 48, 257, 1024, 5000};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const int64_t most = conf_min(20000 / (widths[i] + 1), 600);
        recipe plan = draw_recipe(list, how, 2 + conf_draw(list, "length", most));
        plan.type = type;
        plan.slots = conf_min(plan.slots, 3 * most);
        plan.row = SHAPE(widths[i]);
        add(list, &plan);
    }
}

static void add_views(conf_list *list, method how) {
    const int row_ndim = (int)conf_draw(list, "row ndim", 4);
    const int64_t width = row_ndim == 0 ? 1 : 1 + conf_draw(list, "width", 40);
    const int64_t length = conf_draw_length(list, "count") / width + 1;
    const int ndim = (int)conf_draw(list, "ndim", SW_MAX_DIMS - row_ndim + 1);
    recipe plan = draw_recipe(list, how, length);
    plan.index = conf_draw_shape(list, "index shape", length, ndim);
    plan.row = conf_draw_shape(list, "row", width, row_ndim);
    plan.table_layout =
        conf_draw_layout(list, "table", how == GATHER ? LAYOUT_COUNT : LAYOUT_OUTPUT_LIMIT);
    plan.values_layout =
        conf_draw_layout(list, "values", how == GATHER ? LAYOUT_OUTPUT_LIMIT : LAYOUT_COUNT);
    plan.index_layout =
        conf_draw_layout(list, "index", how == UNIQUE ? LAYOUT_SAME_ROWS : LAYOUT_COUNT);
    add(list, &plan);
}

/* The last writer must win across pieces, in tables both shorter and longer than a piece. */
static void add_pieces(conf_list *list, int64_t length, uint32_t call) {
    static const struct {
        conf_pattern pattern;
        int64_t slots_per_thousand;
    } mixes[] = {{PATTERN_RANDOM, 1},     {PATTERN_RANDOM_BAD, 300}, {PATTERN_RANDOM, 3000},
                 {PATTERN_CROWDED, 2500}, {PATTERN_MULTIPLES, 4000}, {PATTERN_RUNS, 700}};
    for (size_t i = 0; i < COUNT_OF(mixes); i++) {
        recipe plan = draw_recipe(list, LAST_WINS, length);
        plan.type = conf_width_types[conf_draw(list, "type", 3)];
        plan.pattern = mixes[i].pattern;
        plan.slots = length * mixes[i].slots_per_thousand / 1000;
        plan.call = (plan.call & CALL_RECORD) | call;
        add(list, &plan);
    }
}

static void add_long(conf_list *list) {
    const bool quick = list->tier == CONF_QUICK;
    add_pieces(list, quick ? 40009 : 500009, CALL_LEAST);
    add_pieces(list, quick ? 40009 : 1000003, CALL_BETWEEN);
    add_pieces(list, quick ? 100003 : (2 << 21) + 3, 0);
    for (int i = 0; i < 2 * METHOD_COUNT; i++) {
        const int64_t around_a_piece = (1 << 21) + i / METHOD_COUNT;
        recipe plan =
            draw_recipe(list, (method)(i % METHOD_COUNT), quick ? 200003 : around_a_piece);
        plan.type = conf_width_types[conf_draw(list, "type", 4)];
        add(list, &plan);
    }
}

static void add_sweeps(conf_list *list, int rounds) {
    conf_begin(list, "indices");
    for (int i = 0; i < rounds * METHOD_COUNT; i++) {
        for (size_t type = 0; type < INTEGER_TYPE_COUNT; type++) {
            add_index_type(list, (method)(i % METHOD_COUNT), conf_types[type]);
        }
    }
    conf_begin(list, "rows");
    for (int i = 0; i < rounds * METHOD_COUNT; i++) {
        for (size_t type = 0; type < COUNT_OF(conf_width_types); type++) {
            add_rows(list, (method)(i % METHOD_COUNT), conf_width_types[type]);
        }
    }
    conf_begin(list, "layouts");
    for (int i = 0; i < rounds * 40 * METHOD_COUNT; i++) {
        add_views(list, (method)(i % METHOD_COUNT));
    }
    conf_begin(list, "no-slots");
    for (int i = 0; i < rounds * 8; i++) {
        recipe plan = draw_recipe(list, i % 2 == 0 ? GATHER : LAST_WINS, 1 + 70 * (i / 2));
        plan.slots = 0;
        plan.row = i % 8 < 4 ? SCALAR : SHAPE(3);
        add(list, &plan);
    }
}

void conf_index_cases(conf_list *list) {
    conf_begin(list, "lengths");
    conf_each_length(list, add_length);
    add_sweeps(list, list->tier == CONF_QUICK ? 1 : 4);

    conf_begin(list, "long");
    add_long(list);

    for (int left = conf_begin_random(list, "index"); left > 0; left--) {
        add_views(list, (method)conf_draw(list, "method", METHOD_COUNT));
    }
}
