#include "conformance/cases/scatter/index_draws.h"

conf_recipe conf_draw_recipe(const conf_list *list, conf_method method, int64_t length) {
    static const conf_pattern patterns[] = {CONF_INDEX_PATTERNS(CONF_ENUMERATOR)};
    static const sw_type wide_indices[] = {SW_I32, SW_I64, SW_I64, SW_U32, SW_U64};
    const bool is_unique = method == UNIQUE;
    const int64_t choices =
        is_unique ? PATTERN_SHUFFLED_BAD - PATTERN_ASCENDING + 1 : (int64_t)COUNT_OF(patterns);
    const int64_t slots[] = {length, length + 5, 3 * length + 1, length / 3 + 1, 40};
    return (conf_recipe){
        .method = method,
        .locality = (sw_locality)conf_draw(list, "locality", SW_LOCALITY_RANDOM + 1),
        .call = conf_draw_call(list, length),
        .type = DRAW_FROM(list, "type", conf_types),
        .index_type = length > 100 ? DRAW_FROM(list, "index type", wide_indices)
                                   : conf_types[conf_draw(list, "index type", INTEGER_TYPE_COUNT)],
        .index = SHAPE(length),
        .pattern = patterns[conf_draw(list, "pattern", choices)],
        .base = conf_draw_one_in(list, "base", 3),
        .slots = slots[conf_draw(list, "slots", is_unique ? 3 : (int64_t)COUNT_OF(slots))],
        .terms = PATTERN_BITS};
}

conf_recipe conf_draw_view_recipe(const conf_list *list, conf_method method, int64_t count) {
    const int row_ndim = (int)conf_draw(list, "row ndim", 4);
    const int64_t width = row_ndim == 0 ? 1 : 1 + conf_draw(list, "width", 40);
    const int64_t length = count / width + 1;
    const int ndim = (int)conf_draw(list, "ndim", SW_MAX_DIMS - row_ndim + 1);
    conf_recipe plan = conf_draw_recipe(list, method, length);
    plan.index = conf_draw_shape(list, "index shape", length, ndim);
    plan.row = conf_draw_shape(list, "row", width, row_ndim);
    plan.table_layout =
        conf_draw_layout(list, "table", method == GATHER ? LAYOUT_COUNT : LAYOUT_OUTPUT_LIMIT);
    plan.values_layout =
        conf_draw_layout(list, "values", method == GATHER ? LAYOUT_OUTPUT_LIMIT : LAYOUT_COUNT);
    plan.index_layout =
        conf_draw_layout(list, "index", method == UNIQUE ? LAYOUT_SAME_ROWS : LAYOUT_COUNT);
    return plan;
}

conf_method conf_method_of(conf_mode mode) {
    if (mode == MODE_COMBINE_UNIQUE || mode == MODE_REPLACE_UNIQUE) {
        return UNIQUE;
    }
    return mode == MODE_GATHER ? GATHER : REPEATS;
}

/* A lost or repeated value shows under each of these. */
void conf_set_combine(const conf_list *list, conf_recipe *plan, sw_combine combine, sw_type type) {
    static const conf_pattern for_sums[] = {PATTERN_NARROW, PATTERN_NARROW,   PATTERN_ASSORTED,
                                            PATTERN_CANCEL, PATTERN_ASSORTED, PATTERN_NEAR_TIE,
                                            PATTERN_SPAN};
    static const conf_pattern for_the_rest[] = {PATTERN_WIDE, PATTERN_WIDE, PATTERN_ASSORTED};
    plan->combine = combine;
    plan->type = type;
    plan->terms = combine == SW_COMBINE_ADD && conf_is_float(type)
                      ? DRAW_FROM(list, "terms", for_sums)
                      : DRAW_FROM(list, "terms", for_the_rest);
    plan->old = PATTERN_TERM;
}

void conf_set_mode(const conf_list *list, conf_recipe *plan, conf_mode mode) {
    static const sw_combine combines[] = {SW_COMBINE_ADD, SW_COMBINE_ADD, SW_COMBINE_MIN,
                                          SW_COMBINE_MAX};
    if (mode >= COMBINING_MODE_COUNT) {
        return;
    }
    const sw_type type = mode == MODE_ADD_FLOATS ? DRAW_FROM(list, "float", conf_float_types)
                         : mode == MODE_ADD_INTEGERS
                             ? conf_types[conf_draw(list, "integer", INTEGER_TYPE_COUNT)]
                             : conf_draw_real_type(list);
    conf_set_combine(
        list, plan,
        mode == MODE_COMBINE_UNIQUE ? DRAW_FROM(list, "combine", combines) : combines[mode], type);
}

int64_t conf_draw_value_count(const conf_list *list) {
    const bool is_rare = conf_draw_one_in(list, "rare size", 3);
    if (list->tier == CONF_QUICK) {
        return is_rare ? 2 + conf_draw(list, "count", 900) : 1100 + conf_draw(list, "count", 1400);
    }
    return is_rare ? 66000 + conf_draw(list, "count", 9000) : 2 + conf_draw(list, "count", 12000);
}

int64_t conf_long_table(const conf_list *list) {
    return conf_by_tier(list, 17000, 70000);
}

conf_recipe conf_draw_mode_recipe(const conf_list *list, conf_mode mode, int64_t count,
                                  int64_t width) {
    static const conf_pattern distinct[] = {PATTERN_PERMUTED, PATTERN_PERMUTED, PATTERN_PACKED,
                                            PATTERN_ASCENDING};
    static const conf_pattern repeating[] = {PATTERN_RANDOM, PATTERN_POPULAR, PATTERN_POPULAR,
                                             PATTERN_STAIRS, PATTERN_TEAMS,   PATTERN_TEAMS};
    conf_recipe plan = conf_draw_recipe(list, conf_method_of(mode), count);
    conf_set_mode(list, &plan, mode);
    plan.pattern = plan.method == UNIQUE ? DRAW_FROM(list, "pattern", distinct)
                                         : DRAW_FROM(list, "pattern", repeating);
    plan.team = 2 + conf_draw(list, "team", (int64_t)4 << conf_draw(list, "team's scale", 6));
    if (conf_draw_one_in(list, "long table", 3)) {
        plan.slots += conf_long_table(list) / width;
    }
    if (width != 1) {
        plan.row = SHAPE(width);
    }
    /* Floats that are added with little scratch take many passes. */
    if (conf_draw_one_in(list, "pool", 2)) {
        conf_set_workspace(&plan.call, 0);
    }
    return plan;
}

static conf_operand draw_index(const conf_list *list, const conf_recipe *plan, conf_shape shape) {
    conf_shape stored = shape;
    for (int axis = 0; axis < shape.ndim; axis++) {
        stored.lengths[axis] = plan->broadcast_axes >> axis & 1 ? 1 : shape.lengths[axis];
    }
    conf_operand index =
        conf_draw_array(list, "index", plan->index_type, stored, plan->index_layout, plan->pattern);
    index.shape = shape;
    for (int axis = 0; axis < shape.ndim; axis++) {
        index.strides[axis] = plan->broadcast_axes >> axis & 1 ? 0 : index.strides[axis];
    }
    return index;
}

void conf_emit_recipe(conf_list *list, conf_recipe plan) {
    const bool gathers = plan.method == GATHER;
    conf_shape index_shape = plan.index;
    const int64_t reachable = conf_reachable_slots(plan.slots, plan.index_type, plan.base);
    if (plan.method == UNIQUE && conf_count(&index_shape) > reachable) {
        index_shape = SHAPE(reachable);
    }
    const conf_shape table_shape =
        conf_joined(conf_joined(plan.outer, SHAPE(plan.slots)), plan.row);
    const conf_shape values_shape = conf_joined(conf_joined(plan.outer, index_shape), plan.row);

    conf_operand table = conf_draw_array(list, "table", plan.type, table_shape, plan.table_layout,
                                         gathers ? PATTERN_BITS : plan.old);
    conf_operand index = draw_index(list, &plan, plan.is_along_axis ? values_shape : index_shape);
    conf_operand values = conf_draw_array(list, "values", plan.type, values_shape,
                                          plan.values_layout, gathers ? PATTERN_NONE : plan.terms);
    index.span = plan.team;
    index.odds = plan.bad_odds;
    values.span = conf_draw(list, "span", 90);
    values.odds = plan.terms_odds;
    if (plan.is_aligned) {
        table.misalignment = values.misalignment = 0;
    }

    conf_case test = conf_index_case(gathers ? &conf_gather : &conf_scatter, table, index, values);
    test.combine = plan.combine;
    test.is_along_axis = plan.is_along_axis;
    if (plan.is_along_axis) {
        test.axis =
            plan.outer.ndim - (conf_draw_one_in(list, "last axes", 3) ? table_shape.ndim : 0);
    }
    test.base = plan.base;
    test.flags = plan.flags | (plan.method == UNIQUE ? SW_UNIQUE : 0);
    test.locality = plan.locality;
    test.call = plan.call;
    conf_emit_generated(list, test);
}
