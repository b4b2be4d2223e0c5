/* Indices for scatter and gather, aimed at the case's table. */
#include "case.h"

/* A prime above any number of slots in a generated case, so its multiples visit each slot once. */
static const int64_t SHUFFLING_PRIME = 2654435761;

static int64_t table_rows(const conf_case *test) {
    return test->operands[test->op == OP_SCATTER ? ROLE_OUT : ROLE_IN].shape.lengths[0];
}

int64_t conf_reachable_slots(int64_t slots, sw_type index_type, int64_t base) {
    const conf_wide named = conf_highest(index_type) + 1 - base;
    return named < slots ? (int64_t)named : slots;
}

/* An index just outside the table, or one that a narrowing or a lost sign would bring inside.
 * Where the type cannot hold the one that was drawn, the good index stays. */
static uint64_t spoiled(const conf_source *source, uint64_t word, int64_t good) {
    const int64_t base = source->test->base;
    const int64_t end = base + table_rows(source->test);
    const conf_wide one = 1;
    const conf_wide candidates[] = {
        end,
        base - 1,
        -1,
        -good,
        good - (end - base),
        good + (one << 16),
        good + (one << 31),
        good + (one << 32),
        good - (one << 32),
        good + (one << 61),
        good + (one << 63),
        source->lowest,
        source->highest,
    };
    const conf_wide bad =
        conf_clamp(source->type, candidates[conf_mix(word, 0) % COUNT_OF(candidates)]);
    return (uint64_t)(bad < base || bad >= end ? bad : good);
}

static int64_t slot_at(const conf_source *source, int64_t i, uint64_t word, int64_t slots) {
    switch (source->pattern) {
    case PATTERN_ASCENDING:
        return i % slots;
    case PATTERN_DESCENDING:
        return slots - 1 - i % slots;
    case PATTERN_SHUFFLED:
    case PATTERN_SHUFFLED_BAD:
        return (i * SHUFFLING_PRIME + conf_below(source->choices[0], slots)) % slots;
    case PATTERN_CROWDED:
        return conf_below(source->choices[conf_below(word, 3)], slots);
    case PATTERN_RUNS:
        return conf_below(conf_mix(source->seed, (uint64_t)(i / 45)), slots);
    case PATTERN_MULTIPLES: {
        const int64_t spacing = (int64_t)16 << conf_below(source->choices[0], 9);
        return conf_below(word, slots) / spacing * spacing;
    }
    default:
        return conf_below(word, slots);
    }
}

uint64_t conf_index_at(const conf_source *source, int64_t i) {
    const conf_case *test = source->test;
    const uint64_t word = conf_mix(source->seed, (uint64_t)i);
    const int64_t slots = conf_reachable_slots(table_rows(test), source->type, test->base);
    const int64_t good = test->base + slot_at(source, i, word, conf_max(slots, 1));
    const bool some_bad =
        source->pattern == PATTERN_SHUFFLED_BAD || source->pattern == PATTERN_RANDOM_BAD;
    const bool bad = source->pattern == PATTERN_ALL_BAD || (some_bad && word % 16 == 0) ||
                     (source->pattern == PATTERN_LAST_BAD && i == source->count - 1);
    return bad ? spoiled(source, word, good) : (uint64_t)good;
}
