/* Samples for histograms, aimed at the case's bins. */
#include "case.h"

static double real_edge(const sw_bins *bins, int64_t edge) {
    const double lo = conf_bound_real(bins->lo);
    const double hi = conf_bound_real(bins->hi);
    if (edge == bins->count) {
        return hi;
    }
    const double scale = hi - lo > 0x1.fffffffffffffp1023 ? 2.0 : 1.0;
    const double step = (hi / scale - lo / scale) / (double)bins->count;
    return (lo / scale + (double)edge * step) * scale;
}

/* The value of the sample type that is `steps` away from `value`. */
static uint64_t beside(const conf_source *source, double value, int64_t steps) {
    if (!source->is_float) {
        const double bounded = value < -0x1p65 ? -0x1p65 : value > 0x1p65 ? 0x1p65 : value;
        return (uint64_t)conf_clamp(source->type, (conf_wide)bounded + steps);
    }
    const uint64_t bits = conf_float_bits(source->type, value);
    const int64_t magnitude = (int64_t)(bits & ~source->format.sign) + steps;
    const uint64_t sign = bits & source->format.sign;
    return magnitude < 0 ? (sign ^ source->format.sign) | (uint64_t)-magnitude
                         : sign | (uint64_t)magnitude;
}

static bool has_integer_rule(const conf_source *source) {
    const sw_bins *bins = &source->test->bins;
    return !source->is_float && bins->lo.kind == SW_BOUND_INTEGER &&
           bins->hi.kind == SW_BOUND_INTEGER;
}

/* `steps` away from the point that is part / whole of the way through integer bounds. */
static uint64_t integer_part_way(const conf_source *source, int64_t part, int64_t whole,
                                 int64_t steps) {
    const conf_wide lo = conf_bound_integer(source->test->bins.lo);
    const conf_wide range = conf_bound_integer(source->test->bins.hi) - lo;
    return (uint64_t)conf_clamp(source->type, lo + range * part / whole + steps);
}

static uint64_t near_edge(const conf_source *source, uint64_t word) {
    const sw_bins *bins = &source->test->bins;
    const int64_t steps = (int64_t)(word & 0xff) % 5 - 2;
    const bool outermost = (word & 0xf00) == 0;
    const int64_t edge =
        outermost ? conf_below(word, 2) * bins->count : conf_below(word, bins->count + 1);
    return has_integer_rule(source) ? integer_part_way(source, edge, bins->count, steps)
                                    : beside(source, real_edge(bins, edge), steps);
}

static uint64_t spread(const conf_source *source, uint64_t word) {
    const int64_t whole = (int64_t)1 << 40;
    const int64_t part = conf_below(word, whole + whole / 8) - whole / 16;
    if (has_integer_rule(source)) {
        return integer_part_way(source, part, whole, (int64_t)(word & 1));
    }
    const double lo = conf_bound_real(source->test->bins.lo);
    const double half_range = conf_bound_real(source->test->bins.hi) / 2 - lo / 2;
    const double half_way = half_range * ((double)part / (double)whole);
    return beside(source, lo + half_way + half_way, (int64_t)(word & 1));
}

static uint64_t special(const conf_source *source, uint64_t word) {
    const conf_float_format *format = &source->format;
    const uint64_t floats[] = {0, 1, format->infinity - 1, format->infinity, format->infinity + 1};
    const conf_wide integers[] = {source->lowest, source->lowest + 1, -1, 0, source->highest};
    const int64_t choice = conf_below(conf_mix(word, 0), 10);
    if (choice >= 5) {
        return choice >= 8 ? near_edge(source, word) : word;
    }
    return source->is_float ? floats[choice] | (word & format->sign) : (uint64_t)integers[choice];
}

uint64_t conf_sample_at(const conf_source *source, int64_t i) {
    const uint64_t word = conf_mix(source->seed, (uint64_t)i);
    switch (source->pattern) {
    case PATTERN_EDGES:
        return near_edge(source, word);
    case PATTERN_SKEW:
        return spread(source, word % 10 == 0 ? word : source->choices[0]);
    case PATTERN_SPECIAL:
        return special(source, word);
    default:
        return spread(source, word);
    }
}
