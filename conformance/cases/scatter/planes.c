/* A backend may add scattered floats as integers, in digits that it places by the largest value.
 * These cases need one such digit, two, or the type's whole range, and the flags for what no digit
 * holds. */
#include "conformance/cases/scatter/index_draws.h"

static void add_terms(conf_list *list, sw_type type, conf_pattern terms, conf_pattern indices) {
    static const int64_t widths[] = {1, 1, 3, 131};
    const int64_t width = DRAW_FROM(list, "width", widths);
    const int64_t count = conf_by_tier(list, 900, 40000) / width + conf_draw(list, "count", 5);
    conf_recipe plan = conf_draw_mode_recipe(list, MODE_ADD_FLOATS, count, width);
    conf_set_combine(list, &plan, SW_COMBINE_ADD, type);
    conf_set_workspace(&plan.call, 0);
    plan.pattern = indices;
    plan.slots = 1 + count / (1 + conf_draw(list, "crowding", 12));
    plan.terms = terms;
    /* One hard element then decides the digits of all the others. */
    plan.terms_odds = conf_draw_one_in(list, "rare", 3) ? plan.slots * width : 0;
    conf_emit_recipe(list, plan);
}

void conf_plane_cases(conf_list *list) {
    static const conf_pattern terms[] = {
        PATTERN_NARROW,   PATTERN_TIE,  PATTERN_NEAR_TIE,    PATTERN_CANCEL,
        PATTERN_OUTLIERS, PATTERN_SPAN, PATTERN_SUBNORMAL,   PATTERN_HUGE,
        PATTERN_ZEROS,    PATTERN_NANS, PATTERN_MINUS_ZEROS, PATTERN_INFINITIES};
    static const conf_pattern indices[] = {PATTERN_RANDOM, PATTERN_ONE_SLOT, PATTERN_POPULAR};
    conf_begin(list, "planes");
    for (size_t i = 0; i < COUNT_OF(conf_float_types) * COUNT_OF(terms); i++) {
        for (size_t k = 0; k < COUNT_OF(indices); k++) {
            add_terms(list, conf_float_types[i / COUNT_OF(terms)], terms[i % COUNT_OF(terms)],
                      indices[k]);
        }
    }
}
