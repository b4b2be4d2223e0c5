/* Scatters and gathers with the sizes at which a backend sorts, partitions or works in pieces. The
 * quick tier has them for an emulated device, whose thresholds are low. */
#include "conformance/cases/scatter/index_draws.h"

static int64_t draw_sorted_count(const conf_list *list) {
    return conf_by_tier(list, 1100, 66000) +
           conf_draw(list, "count", conf_by_tier(list, 1400, 9000));
}

/* The call gets all the scratch it likes, no promise of locality, and a wide enough index. */
static conf_recipe draw_unhindered(const conf_list *list, conf_mode mode, int64_t count,
                                   int64_t width) {
    conf_recipe plan = conf_draw_mode_recipe(list, mode, count, width);
    plan.call &= CALL_RECORD;
    plan.locality = conf_draw_one_in(list, "hint", 2) ? SW_LOCALITY_RANDOM : SW_LOCALITY_AUTO;
    plan.index_type = conf_width(plan.index_type) < 4 ? SW_I32 : plan.index_type;
    return plan;
}

static conf_mode draw_exact_mode(const conf_list *list) {
    static const conf_mode modes[] = {MODE_ADD_INTEGERS, MODE_MIN, MODE_MAX};
    return DRAW_FROM(list, "mode", modes);
}

/* ---- Sorting -------------------------------------------------------------------------------- */

/* Once sorted, the indices form runs of one length: near a lane's share, a wave, and a tile. A
 * sparse table is sorted even by a backend that would rather keep a sum for each slot. */
static void add_runs(conf_list *list, int64_t length, bool is_sparse) {
    const struct {
        conf_mode mode;
        int width;
        conf_pattern terms; /* unless they are drawn */
    } kinds[] = {{MODE_ADD_FLOATS, 1, PATTERN_NARROW},
                 {MODE_ADD_FLOATS, 1, length > 100 ? PATTERN_NEAR_TIE : PATTERN_ASSORTED},
                 {MODE_ADD_FLOATS, 8, PATTERN_ASSORTED},
                 {draw_exact_mode(list), length % 2 == 0 ? 1 : 4, PATTERN_NONE},
                 {MODE_REPLACE, 1, PATTERN_NONE}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const int64_t width = kinds[i].width;
        const int64_t count = conf_max(draw_sorted_count(list) / width, 2 * length + length / 4);
        conf_recipe plan = draw_unhindered(list, kinds[i].mode, count, width);
        plan.pattern = PATTERN_TEAMS;
        plan.team = length;
        plan.slots = is_sparse ? 3 * count : count / length + conf_long_table(list) / width;
        plan.terms = kinds[i].terms != PATTERN_NONE ? kinds[i].terms : plan.terms;
        plan.is_aligned = width > 1;
        conf_emit_recipe(list, plan);
    }
}

/* The last slot is the first to need one more digit, or the last not to. */
static void add_digits(conf_list *list, conf_mode mode, int64_t slots) {
    const bool is_long = slots > 1 << 20;
    const int64_t width = slots < 1000 ? conf_long_table(list) / 256 / 8 * 8 : 1;
    const int64_t count = mode == MODE_REPLACE && is_long
                              ? conf_by_tier(list, 9000, (1 << 19) + 77)
                              : conf_max(draw_sorted_count(list) / width, 60);
    conf_recipe plan = draw_unhindered(list, mode, count, width);
    plan.pattern = PATTERN_DIGITS;
    plan.slots = slots;
    plan.bad_odds = conf_draw_one_in(list, "bad", 2) ? 50 : 0;
    if (is_long) { /* poison is far quicker to write than any pattern */
        plan.old = PATTERN_NONE;
        plan.type = mode != MODE_ADD_FLOATS ? SW_U8 : SW_BF16;
    }
    conf_emit_recipe(list, plan);
}

static void add_sorts(conf_list *list) {
    conf_begin(list, "sorted-runs");
    static const int64_t lengths[] = {1, 2, 5, 8, 31, 32, 33, 300, 2100};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        add_runs(list, lengths[i], false);
    }
    conf_begin(list, "sorted-sparse");
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        add_runs(list, lengths[i], true);
    }

    conf_begin(list, "sorted-digits");
    for (int64_t power = 1 << 8; power <= 1 << 24; power <<= 8) {
        for (int64_t slots = power - (power < 1 << 24); slots <= power + 1; slots++) {
            add_digits(list, MODE_ADD_FLOATS, slots);
            add_digits(list, slots == power ? draw_exact_mode(list) : MODE_REPLACE, slots);
        }
    }
    if (list->tier == CONF_FULL) {
        add_digits(list, MODE_REPLACE, (1 << 22) + 1);
        add_digits(list, MODE_REPLACE, 1 << 24);
        add_digits(list, MODE_ADD_FLOATS, 40000003);
    }

    /* These span several tiles, with runs of every length among them. */
    conf_begin(list, "sorted-tiles");
    static const conf_pattern patterns[] = {PATTERN_POPULAR, PATTERN_RANDOM, PATTERN_STAIRS,
                                            PATTERN_ONE_SLOT};
    for (size_t i = 0; i < 3 * COUNT_OF(patterns); i++) {
        const conf_mode modes[] = {MODE_ADD_FLOATS, draw_exact_mode(list), MODE_REPLACE};
        const int64_t count = conf_by_tier(list, 1 << 14, 1 << 19) - 1 + conf_draw(list, "more", 3);
        conf_recipe plan = draw_unhindered(list, modes[i % 3], count + (i % 3 == 2), 1);
        plan.pattern = patterns[i / 3];
        plan.slots = conf_long_table(list);
        if (plan.combine == SW_COMBINE_REPLACE) {
            plan.type = conf_width_types[conf_draw(list, "type", 3)];
            plan.slots = conf_by_tier(list, 70000, (1 << 22) + 9);
        }
        plan.bad_odds = conf_draw_one_in(list, "bad", 3) ? 100 : 0;
        conf_emit_recipe(list, plan);
    }
}

static void add_embedding(conf_list *list, sw_type type) {
    const int64_t width = conf_by_tier(list, 64, 768);
    conf_recipe plan = draw_unhindered(list, MODE_ADD_FLOATS, conf_by_tier(list, 300, 1500), width);
    conf_set_combine(list, &plan, SW_COMBINE_ADD, type);
    plan.pattern = PATTERN_POPULAR;
    plan.slots = 503;
    plan.terms = PATTERN_ASSORTED;
    plan.terms_odds = 50;
    plan.is_aligned = true;
    conf_emit_recipe(list, plan);
}

/* ---- Partitioning --------------------------------------------------------------------------- */

/* Single elements go to distinct slots, or come from them, in no order. */
static void add_permutations(conf_list *list, conf_mode mode, sw_type type) {
    const struct {
        conf_pattern pattern;
        int64_t slots_per_index;
        sw_locality locality;
    } kinds[] = {{PATTERN_PERMUTED, 1, SW_LOCALITY_AUTO},
                 {PATTERN_PERMUTED, 5, SW_LOCALITY_RANDOM},
                 {PATTERN_PACKED, 15, SW_LOCALITY_RANDOM}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const int64_t least = i == 0 ? conf_max(17000 / conf_width(type), 4200) : 4200;
        const int64_t count = conf_by_tier(list, least, 40 * least) + conf_draw(list, "count", 900);
        conf_recipe plan = draw_unhindered(list, mode, count, 1);
        plan.type = type;
        plan.pattern = kinds[i].pattern;
        plan.slots = count * kinds[i].slots_per_index;
        plan.locality = kinds[i].locality;
        plan.flags = conf_draw_one_in(list, "unique", 2) ? SW_UNIQUE : 0;
        if (i > 0) {
            plan.bad_odds = conf_draw_one_in(list, "bad", 2) ? 40 : 0;
            plan.flags |= conf_draw_one_in(list, "all or nothing", 4) ? SW_ALL_OR_NOTHING : 0;
            conf_set_workspace(&plan.call, conf_draw_one_in(list, "between", 3) ? CALL_BETWEEN : 0);
        }
        conf_emit_recipe(list, plan);
    }
}

static void add_partitions(conf_list *list) {
    conf_begin(list, "permutations");
    for (size_t i = 0; i < 4; i++) {
        add_permutations(list, MODE_REPLACE_UNIQUE, conf_width_types[i]);
        add_permutations(list, MODE_GATHER, conf_width_types[i]);
    }
    /* A partition must not lose the combining, nor assume that a gather's indices are distinct. */
    static const conf_pattern repeating[] = {PATTERN_ONE_SLOT, PATTERN_POPULAR};
    for (size_t i = 0; i < 6; i++) {
        const bool gathers = i < COUNT_OF(repeating);
        const int64_t count = conf_by_tier(list, 4500, 100003);
        conf_recipe plan =
            draw_unhindered(list, gathers ? MODE_GATHER : MODE_COMBINE_UNIQUE, count, 1);
        plan.type = gathers ? SW_F32 : plan.type;
        plan.pattern = gathers ? repeating[i] : PATTERN_PERMUTED;
        plan.slots = 4 * count;
        plan.locality = SW_LOCALITY_RANDOM;
        conf_emit_recipe(list, plan);
    }
}

/* ---- Pieces --------------------------------------------------------------------------------- */

/* More slots are named than the scratch has accumulators for. None may be rounded twice. */
static void add_pieces(conf_list *list, conf_mode mode, uint32_t workspace) {
    static const struct {
        conf_pattern pattern;
        int64_t slots_per_ten;
        int64_t width;
    } mixes[] = {{PATTERN_RANDOM, 9, 1},
                 {PATTERN_TEAMS, 70, 1},
                 {PATTERN_POPULAR, 30, 1},
                 {PATTERN_RANDOM, 8, 24}};
    const int64_t values = mode == MODE_ADD_FLOATS ? conf_by_tier(list, 4500, 70000)
                                                   : conf_by_tier(list, 18000, 200000);
    for (size_t i = 0; i < COUNT_OF(mixes); i++) {
        const int64_t count = values / mixes[i].width + conf_draw(list, "more", 20);
        conf_recipe plan = draw_unhindered(list, mode, count, mixes[i].width);
        plan.pattern = mixes[i].pattern;
        plan.team = 2;
        plan.slots = count * mixes[i].slots_per_ten / 10;
        plan.bad_odds = conf_draw_one_in(list, "bad", 3) ? 200 : 0;
        conf_set_workspace(&plan.call, workspace);
        conf_emit_recipe(list, plan);
    }
}

/* The bad index comes after the first piece, which must not have been written. */
static void add_late_fault(conf_list *list, conf_mode mode) {
    const int64_t count = conf_by_tier(list, mode == MODE_ADD_FLOATS ? 4500 : 18000, 70000);
    conf_recipe plan = draw_unhindered(list, mode, count, 1);
    plan.pattern = PATTERN_LAST_BAD;
    plan.index_type = SW_I64;
    plan.slots = count;
    plan.flags = SW_ALL_OR_NOTHING;
    conf_set_workspace(&plan.call, CALL_LEAST);
    conf_emit_recipe(list, plan);
}

static void add_few_indices(conf_list *list, conf_mode mode) {
    conf_recipe plan = draw_unhindered(list, mode, 3 + conf_draw(list, "count", 200), 1);
    plan.slots = conf_by_tier(list, 300007, 5000011);
    plan.old = PATTERN_NONE;
    conf_set_workspace(&plan.call, conf_draw_one_in(list, "least", 2) ? CALL_LEAST : 0);
    conf_emit_recipe(list, plan);
}

/* ---- Thresholds ----------------------------------------------------------------------------- */

/* Nothing that could send it down another path is left to a draw. */
static conf_recipe draw_steered(const conf_list *list, conf_mode mode, sw_type type, int64_t values,
                                int64_t width) {
    conf_recipe plan = draw_unhindered(list, mode, values / width + 77, width);
    plan.type = type;
    plan.index_type = SW_I32;
    plan.pattern = PATTERN_RANDOM;
    plan.locality = SW_LOCALITY_AUTO;
    plan.is_aligned = true;
    return plan;
}

static void add_least_sorted_sum(conf_list *list, sw_type type, int64_t width, int64_t elements) {
    const conf_mode mode = conf_is_float(type) ? MODE_ADD_FLOATS : MODE_ADD_INTEGERS;
    conf_recipe plan = draw_steered(list, mode, type, 1 << 16, width);
    conf_set_combine(list, &plan, SW_COMBINE_ADD, type);
    plan.pattern = PATTERN_POPULAR;
    plan.slots = elements / width;
    conf_emit_recipe(list, plan);
}

static void add_least_sorted_move(conf_list *list, sw_type type, int64_t count,
                                  conf_pattern pattern) {
    conf_recipe plan = draw_steered(list, MODE_REPLACE, type, count, 1);
    plan.pattern = pattern;
    plan.slots = (1 << 22) + 9;
    conf_emit_recipe(list, plan);
}

static void add_least_grouped_gather(conf_list *list, sw_type type) {
    conf_recipe plan = draw_steered(list, MODE_GATHER, type, 1 << 21, 1);
    plan.slots = (128 << 20) / conf_width(type) + 3;
    conf_emit_recipe(list, plan);
}

static void add_least_sorted_sums(conf_list *list, int64_t elements) {
    for (size_t i = 0; i < COUNT_OF(conf_float_types); i++) {
        add_least_sorted_sum(list, conf_float_types[i], 1, elements);
        add_least_sorted_sum(list, conf_float_types[i], 8, elements);
    }
    add_least_sorted_sum(list, SW_I32, 1, elements);
}

/* Each problem is just large enough for a real GPU to choose one kernel that sorts or groups, or
 * for a table with about as many elements as values, not to. */
static void add_thresholds(conf_list *list) {
    conf_begin(list, "thresholds-sparse");
    add_least_sorted_sums(list, 2 * conf_long_table(list));

    conf_begin(list, "thresholds");
    add_least_sorted_sums(list, conf_long_table(list));
    add_least_sorted_move(list, SW_U8, 1 << 22, PATTERN_STAIRS); /* whose order is checked first */
    add_least_sorted_move(list, SW_F16, 1 << 19, PATTERN_RANDOM);
    add_least_sorted_move(list, SW_I64, 1 << 19, PATTERN_RANDOM);
    add_least_grouped_gather(list, SW_F32);
    add_least_grouped_gather(list, SW_I64);
}

void conf_index_size_cases(conf_list *list) {
    add_sorts(list);

    conf_begin(list, "embedding");
    add_embedding(list, SW_BF16);
    add_embedding(list, SW_F32);

    add_partitions(list);

    conf_begin(list, "pieces");
    add_pieces(list, MODE_ADD_FLOATS, CALL_LEAST);
    add_pieces(list, MODE_ADD_FLOATS, CALL_BETWEEN);
    add_pieces(list, MODE_ADD_INTEGERS, CALL_LEAST);
    add_pieces(list, MODE_MIN, list->tier == CONF_QUICK ? CALL_LEAST : CALL_BETWEEN);
    add_late_fault(list, MODE_ADD_FLOATS);
    add_late_fault(list, MODE_MAX);
    add_late_fault(list, MODE_REPLACE);
    add_late_fault(list, MODE_GATHER);

    conf_begin(list, "few-indices");
    for (conf_mode mode = 0; mode <= MODE_REPLACE; mode++) {
        add_few_indices(list, mode);
    }

    if (list->tier == CONF_FULL) {
        add_thresholds(list);
    }
}
