/* Indices for scatter and gather, aimed at the case's table. */
#include "conformance/patterns/pattern_source.h"

/* The prime is above any generated case's slots, so its multiples visit each slot once. */
static const int64_t SHUFFLING_PRIME = 2654435761;

int64_t conf_reachable_slots(int64_t slots, sw_type index_type, int64_t base) {
    const conf_wide named = conf_highest(index_type) + 1 - base;
    return named < slots ? (int64_t)named : slots;
}

/* A bad index is just outside the table, or a narrowing or a lost sign would bring it inside. Where
 * the type cannot hold the one that was drawn, the good index stays. */
static uint64_t bad_index(const conf_source *source, uint64_t word, int64_t good) {
    const int64_t base = source->base;
    const int64_t end = base + source->extent;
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
    const conf_wide drawn = candidates[conf_mix(word, 0) % COUNT_OF(candidates)];
    const int64_t start = source->from_end ? -source->extent : base;
    const conf_wide bad = conf_clamp(source->type, drawn < 0 ? drawn + start - base : drawn);
    return (uint64_t)(bad < start || bad >= end ? bad : good);
}

/* The good index stays only if every value of the type is in range. */
static uint64_t surely_bad(const conf_source *source, int64_t good) {
    const int64_t base = source->base;
    const int64_t end = base + source->extent;
    const bool has_one_below = base > source->lowest && !source->from_end;
    return (uint64_t)(end <= source->highest ? end : has_one_below ? base - 1 : good);
}

/* Where the type cannot name the same slot from the end, this takes one that only a negative index
 * reaches, so distinct slots stay distinct. */
static int64_t from_the_end(const conf_source *source, int64_t slot) {
    return slot - source->extent >= source->lowest ? slot - source->extent
           : source->extent >= -2 * source->lowest ? -1 - slot
                                                   : slot;
}

/* Permutes [0, count). Each step permutes the numbers of so many bits, and the steps are repeated
 * until they lead back into the range. */
static int64_t permuted(uint64_t seed, int64_t i, int64_t count) {
    const int64_t bits = conf_bit_length(count - 1);
    const uint64_t mask = ((uint64_t)1 << bits) - 1;
    uint64_t at = (uint64_t)(i % count);
    do {
        for (uint64_t round = 0; round < 3; round++) {
            const uint64_t key = conf_mix(seed, round);
            at = (at * (key | 1) + (key >> 32)) & mask;
            at ^= at >> (bits / 2 + 1);
        }
    } while (at >= (uint64_t)count);
    return (int64_t)at;
}

/* The k-th most popular slot is named about 1 / k as often as the first. */
static int64_t popular(const conf_source *source, uint64_t word, int64_t slots) {
    const int64_t magnitude = (int64_t)((word & 0xffff) % (uint64_t)conf_bit_length(slots));
    const int64_t power = (int64_t)1 << magnitude;
    return permuted(source->choices[0], power - 1 + conf_below(word, power), slots);
}

/* A sort that skips a digit, or takes one too few, brings two of these together. */
static int64_t from_digits(uint64_t word, int64_t slots) {
    static const int64_t digits[] = {0, 0, 0, 1, 128, 255};
    int64_t slot = 0;
    for (int64_t shift = 0; (slots - 1) >> shift != 0; shift += 8) {
        const int64_t digit = digits[conf_mix(word, (uint64_t)shift) % COUNT_OF(digits)];
        slot += slot + (digit << shift) < slots ? digit << shift : 0;
    }
    return word % 16 == 0 ? slots - 1 : slot;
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
    case PATTERN_PERMUTED:
        return permuted(source->choices[0], i, slots);
    case PATTERN_PACKED: {
        const int64_t stretch = conf_min(source->count, slots);
        return conf_below(source->choices[1], slots - stretch + 1) +
               permuted(source->choices[0], i, stretch);
    }
    case PATTERN_TEAMS:
        return permuted(source->choices[0],
                        permuted(source->choices[1], i, source->count) / source->span, slots);
    case PATTERN_ONE_SLOT:
        return conf_below(source->choices[0], slots);
    case PATTERN_POPULAR:
        return popular(source, word, slots);
    case PATTERN_STAIRS: {
        const int64_t tread = 2 + conf_below(source->choices[0], 40);
        const int64_t first = i / tread * tread;
        const int64_t cut = first + conf_below(conf_mix(source->seed, (uint64_t)first), tread);
        return (i < cut ? first : cut) * slots / source->count;
    }
    case PATTERN_DIGITS:
        return from_digits(word, slots);
    default:
        return conf_below(word, slots);
    }
}

uint64_t conf_index_at(const conf_source *source, int64_t i) {
    const uint64_t word = conf_mix(source->seed, (uint64_t)i);
    const int64_t slots = conf_reachable_slots(source->extent, source->type, source->base);
    const int64_t good = source->base + slot_at(source, i, word, conf_max(slots, 1));
    const bool some_bad =
        source->pattern == PATTERN_SHUFFLED_BAD || source->pattern == PATTERN_RANDOM_BAD;
    const bool bad = source->pattern == PATTERN_ALL_BAD || (some_bad && word % 16 == 0) ||
                     (source->pattern == PATTERN_LAST_BAD && i == source->count - 1);
    if (source->odds != 0 && i == conf_below(source->choices[2], source->count)) {
        return surely_bad(source, good);
    }
    const bool by_odds = source->odds != 0 && conf_below(conf_mix(word, 1), source->odds) == 0;
    if (bad || by_odds) {
        return bad_index(source, word, good);
    }
    return (uint64_t)(source->from_end && conf_mix(word, 2) % 2 == 0 ? from_the_end(source, good)
                                                                     : good);
}
