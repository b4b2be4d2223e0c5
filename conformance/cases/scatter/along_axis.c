/* Generated scatters and gathers along an axis, and those whose indices count from the end. */
#include "conformance/cases/scatter/index_draws.h"

static void count_from_end(conf_recipe *plan) {
    plan->flags |= SW_FROM_END;
    plan->base = 0;
}

static void draw_faults(const conf_list *list, conf_recipe *plan) {
    if (conf_draw_one_in(list, "bad", 3)) {
        plan->bad_odds = conf_draw_one_in(list, "many bad", 2) ? 5 : 1000;
    }
    plan->flags |= conf_draw_one_in(list, "all or nothing", 5) ? SW_ALL_OR_NOTHING : 0;
}

static void draw_layouts(const conf_list *list, conf_recipe *plan) {
    const bool gathers = plan->method == GATHER;
    plan->table_layout =
        conf_draw_layout(list, "table", gathers ? LAYOUT_COUNT : LAYOUT_OUTPUT_LIMIT);
    plan->values_layout =
        conf_draw_layout(list, "values", gathers ? LAYOUT_OUTPUT_LIMIT : LAYOUT_COUNT);
    plan->index_layout =
        conf_draw_layout(list, "index", plan->method == UNIQUE ? LAYOUT_SAME_ROWS : LAYOUT_COUNT);
}

/* ---- From the end --------------------------------------------------------------------------- */

/* The tables lie on each side of what a narrow index reaches from the start, and from both ends. */
static void add_from_end(conf_list *list) {
    static const int64_t slots[] = {1, 100, 128, 200, 1000, 40000, 70000};
    static const int64_t widths[] = {1, 1, 3, 40};
    for (conf_mode mode = 0; mode < MODE_COUNT; mode++) {
        for (int type = 0; type < INTEGER_TYPE_COUNT; type++) {
            const int64_t table = DRAW_FROM(list, "table's length", slots);
            const int64_t width = table > 1000 ? 1 : DRAW_FROM(list, "width", widths);
            conf_recipe plan =
                conf_draw_mode_recipe(list, mode, conf_draw_value_count(list) / width + 1, width);
            plan.index_type = conf_types[type];
            plan.slots = table;
            count_from_end(&plan);
            draw_faults(list, &plan);
            conf_emit_recipe(list, plan);
        }
    }
}

/* ---- Along an axis -------------------------------------------------------------------------- */

static conf_recipe draw_along(const conf_list *list, conf_mode mode, conf_shape outer,
                              conf_shape inner, int64_t values) {
    const int64_t lines = conf_count(&outer) * conf_count(&inner);
    conf_recipe plan = conf_draw_mode_recipe(list, mode, values / lines + 1, lines);
    plan.is_along_axis = true;
    plan.outer = outer;
    plan.row = inner;
    if (conf_draw_one_in(list, "from the end", 3)) {
        count_from_end(&plan);
    }
    draw_faults(list, &plan);
    return plan;
}

/* Each axis of a matrix and of a box has the index, which is whole or broadcast along any others.
 */
static void add_dense(conf_list *list) {
    static const struct {
        int outer_axes;
        int inner_axes;
        uint32_t broadcast_axes;
    } shapes[] = {{0, 1, 0}, {0, 1, 2}, {1, 0, 0}, {1, 0, 1}, {1, 1, 0},
                  {1, 1, 4}, {1, 1, 1}, {2, 0, 2}, {0, 2, 4}};
    static const int64_t lengths[] = {2, 3, 4, 7, 16, 33};
    for (conf_mode mode = 0; mode < MODE_COUNT; mode++) {
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            conf_shape outer = SHAPE(DRAW_FROM(list, "outer", lengths), 3);
            conf_shape inner = SHAPE(DRAW_FROM(list, "inner", lengths), 4);
            outer.ndim = shapes[i].outer_axes;
            inner.ndim = shapes[i].inner_axes;
            conf_recipe plan = draw_along(list, mode, outer, inner, conf_draw_value_count(list));
            plan.broadcast_axes = shapes[i].broadcast_axes;
            conf_emit_recipe(list, plan);
        }
    }
}

static void add_view(conf_list *list, conf_mode mode) {
    const int others =
        (int)conf_draw(list, "ndim", conf_draw_one_in(list, "many axes", 4) ? SW_MAX_DIMS : 4);
    const int before = (int)conf_draw(list, "axis", others + 1);
    conf_recipe plan = draw_along(list, mode, conf_draw_shape(list, "outer", 6, before),
                                  conf_draw_shape(list, "inner", 10, others - before),
                                  conf_draw_value_count(list));
    draw_layouts(list, &plan);
    if (conf_draw_one_in(list, "broadcast", 2)) {
        plan.broadcast_axes = (uint32_t)conf_draw_bits(list, "broadcast axes") & ~(1U << before);
    }
    if (plan.combine != SW_COMBINE_REPLACE && conf_draw_one_in(list, "booleans", 10)) {
        plan.type = SW_BOOL;
        plan.terms = PATTERN_HALF_TRUE;
    }
    if (conf_draw_one_in(list, "no slots", 20)) {
        plan.slots = 0;
    }
    conf_emit_recipe(list, plan);
}

static void add_views(conf_list *list) {
    for (int i = 0; i < 10 * MODE_COUNT; i++) {
        add_view(list, (conf_mode)(i % MODE_COUNT));
    }
}

/* These have enough indices to be sorted or grouped, and with the least scratch, to be taken in
 * pieces. Padding leaves slots that are no element's. */
static void add_long_tables(conf_list *list) {
    static const uint32_t calls[] = {0, 0, CALL_LEAST};
    for (conf_mode mode = 0; mode < MODE_COUNT; mode++) {
        for (size_t i = 0; i < COUNT_OF(calls); i++) {
            const int64_t values = conf_by_tier(list, 5000, 140000);
            conf_recipe plan = draw_along(list, mode, SHAPE(3), i == 1 ? SHAPE(2) : SCALAR, values);
            plan.index_type = conf_draw_one_in(list, "wide index", 2) ? SW_I64 : SW_I32;
            plan.slots = conf_draw_one_in(list, "sparse", 2) ? 2 * values : values / 2;
            plan.table_layout = conf_draw_one_in(list, "padded", 2) ? LAYOUT_PADDED : LAYOUT_DENSE;
            plan.locality = i == 0 ? SW_LOCALITY_RANDOM : SW_LOCALITY_AUTO;
            plan.flags &= ~SW_ALL_OR_NOTHING;
            plan.call = calls[i];
            conf_emit_recipe(list, plan);
        }
    }
}

/* A backend may have code of its own for each width of element and of index. */
static void add_widths(conf_list *list) {
    static const sw_type types[] = {SW_U8, SW_F16, SW_F32, SW_F64, SW_C128};
    for (size_t i = 0; i < 8 * COUNT_OF(types); i++) {
        conf_recipe plan =
            conf_draw_recipe(list, i & 1 ? GATHER : UNIQUE, 100 + conf_draw(list, "length", 20));
        plan.type = types[i / 8];
        plan.index_type = i & 2 ? SW_I32 : SW_I64;
        plan.is_aligned = plan.is_along_axis = true;
        plan.outer = SHAPE(5);
        plan.row = i & 4 ? SHAPE(3) : SCALAR;
        plan.broadcast_axes = i & 4;
        conf_emit_recipe(list, plan);
    }
}

/* Each batch has slots of its own, and with little scratch a few batches are taken at a time. */
static void add_many_batches(conf_list *list) {
    static const sw_type types[] = {SW_I32, SW_F32, SW_F64};
    for (size_t i = 0; i < 2 * COUNT_OF(types); i++) {
        conf_recipe plan = conf_draw_mode_recipe(list, MODE_ADD_FLOATS, 50, 120);
        conf_set_combine(list, &plan, SW_COMBINE_ADD, types[i / 2]);
        plan.is_along_axis = true;
        plan.outer = SHAPE(conf_by_tier(list, 120, 70000));
        plan.row = SCALAR;
        plan.slots = 11;
        plan.bad_odds = 100;
        conf_set_workspace(&plan.call, i % 2 ? CALL_LEAST : 0);
        conf_emit_recipe(list, plan);
    }
}

void conf_along_axis_cases(conf_list *list) {
    conf_sweep(list, "from-end", 3, add_from_end);
    conf_sweep(list, "along-dense", 3, add_dense);
    conf_sweep(list, "along-layouts", 4, add_views);
    conf_sweep(list, "along-long", 1, add_long_tables);
    conf_sweep(list, "along-widths", 1, add_widths);
    conf_sweep(list, "along-batches", 1, add_many_batches);
    for (int left = conf_begin_random(list, "along") / 2; left > 0; left--) {
        add_view(list, (conf_mode)conf_draw(list, "mode", MODE_COUNT));
    }
}
