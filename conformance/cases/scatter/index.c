/* Generated cases for gathers, and for scatters that replace. */
#include "conformance/cases/scatter/index_draws.h"

static const conf_pattern patterns[] = {CONF_INDEX_PATTERNS(CONF_ENUMERATOR)};

static bool is_distinct(conf_pattern pattern) {
    return pattern <= PATTERN_SHUFFLED_BAD;
}

static void add_length(conf_list *list, int64_t length) {
    for (int i = 0; i < conf_by_tier(list, 2, 4) * METHOD_COUNT; i++) {
        conf_emit_recipe(list, conf_draw_recipe(list, (conf_method)(i % METHOD_COUNT), length));
    }
}

static void add_index_type(conf_list *list, conf_method how, sw_type index_type) {
    /* A narrow index that loses its sign or its high bits lands inside the longer tables. */
    static const int64_t slots[] = {1, 100, 127, 128, 255, 256, 300, 32768, 65535, 70000};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (how != UNIQUE || is_distinct(patterns[i])) {
            conf_recipe plan = conf_draw_recipe(list, how, 1 + conf_draw(list, "length", 1500));
            plan.index_type = index_type;
            plan.pattern = patterns[i];
            plan.slots = DRAW_FROM(list, "slots", slots);
            conf_emit_recipe(list, plan);
        }
    }
}

static void add_rows(conf_list *list, conf_method how, sw_type type) {
    static const int64_t widths[] = {0, 1, 2, 3, 4, 8, 16, 17, 48, 257, 1024, 5000};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        const int64_t most = conf_min(20000 / (widths[i] + 1), 600);
        conf_recipe plan = conf_draw_recipe(list, how, 2 + conf_draw(list, "length", most));
        plan.type = type;
        plan.slots = conf_min(plan.slots, 3 * most);
        plan.row = SHAPE(widths[i]);
        conf_emit_recipe(list, plan);
    }
}

static void add_views(conf_list *list, conf_method how) {
    conf_emit_recipe(list, conf_draw_view_recipe(list, how, conf_draw_length(list, "count")));
}

/* The last writer must win across pieces, in tables both shorter and longer than a piece. */
static void add_pieces(conf_list *list, int64_t length, uint32_t call) {
    static const struct {
        conf_pattern pattern;
        int64_t slots_per_thousand;
    } mixes[] = {{PATTERN_RANDOM, 1},     {PATTERN_RANDOM_BAD, 300}, {PATTERN_RANDOM, 3000},
                 {PATTERN_CROWDED, 2500}, {PATTERN_MULTIPLES, 4000}, {PATTERN_RUNS, 700}};
    for (size_t i = 0; i < COUNT_OF(mixes); i++) {
        conf_recipe plan = conf_draw_recipe(list, REPEATS, length);
        plan.type = conf_width_types[conf_draw(list, "type", 3)];
        plan.pattern = mixes[i].pattern;
        plan.slots = length * mixes[i].slots_per_thousand / 1000;
        plan.call = (plan.call & CALL_RECORD) | call;
        conf_emit_recipe(list, plan);
    }
}

static void add_long(conf_list *list) {
    const bool quick = list->tier == CONF_QUICK;
    add_pieces(list, quick ? 40009 : 500009, CALL_LEAST);
    add_pieces(list, quick ? 40009 : 1000003, CALL_BETWEEN);
    add_pieces(list, quick ? 100003 : (2 << 21) + 3, 0);
    for (int i = 0; i < 2 * METHOD_COUNT; i++) {
        const int64_t around_a_piece = (1 << 21) + i / METHOD_COUNT;
        conf_recipe plan = conf_draw_recipe(list, (conf_method)(i % METHOD_COUNT),
                                            quick ? 200003 : around_a_piece);
        plan.type = conf_width_types[conf_draw(list, "type", 4)];
        conf_emit_recipe(list, plan);
    }
}

static void add_sweeps(conf_list *list, int rounds) {
    conf_begin(list, "indices");
    for (int i = 0; i < rounds * METHOD_COUNT; i++) {
        for (size_t type = 0; type < INTEGER_TYPE_COUNT; type++) {
            add_index_type(list, (conf_method)(i % METHOD_COUNT), conf_types[type]);
        }
    }
    conf_begin(list, "rows");
    for (int i = 0; i < rounds * METHOD_COUNT; i++) {
        for (size_t type = 0; type < COUNT_OF(conf_width_types); type++) {
            add_rows(list, (conf_method)(i % METHOD_COUNT), conf_width_types[type]);
        }
    }
    conf_begin(list, "layouts");
    for (int i = 0; i < rounds * 40 * METHOD_COUNT; i++) {
        add_views(list, (conf_method)(i % METHOD_COUNT));
    }
    conf_begin(list, "no-slots");
    for (int i = 0; i < rounds * 8; i++) {
        conf_recipe plan = conf_draw_recipe(list, i % 2 == 0 ? GATHER : REPEATS, 1 + 70 * (i / 2));
        plan.slots = 0;
        plan.row = i % 8 < 4 ? SCALAR : SHAPE(3);
        conf_emit_recipe(list, plan);
    }
}

void conf_scatter_cases(conf_list *list) {
    conf_sweep_lengths(list, "lengths", add_length);
    add_sweeps(list, conf_rounds(list, 4));

    conf_sweep(list, "long", 1, add_long);

    for (int left = conf_begin_random(list, "index"); left > 0; left--) {
        add_views(list, (conf_method)conf_draw(list, "method", METHOD_COUNT));
    }
    conf_combine_cases(list);
    conf_index_size_cases(list);
    conf_plane_cases(list);
    conf_along_axis_cases(list);
}
