/* Generated cases for even histograms. */
#include "catalogue.h"

typedef struct bounds {
    sw_bound lo;
    sw_bound hi;
} bounds;

static const conf_pattern patterns[] = {CONF_SAMPLE_PATTERNS(CONF_ENUMERATOR)};

static const double real_ranges[][2] = {
    {0, 1},
    {-3, 5},
    {0, 100},
    {0.9, 1.1},
    {-0.1, 1e-3},
    {-0.0, 255.5},
    {-65504, 65504},
    {1000, 1001},                                      /* finer than the 16-bit floats */
    {16777216, 16777218},                              /* than f32 */
    {1, 0x1.0000000000003p0},                          /* than f64: most edges are equal */
    {1e15, 1e15 + 3},                                  /* far from zero */
    {0x1p53 - 50, 0x1p53 + 100},                       /* where f64 stops holding all integers */
    {0x1p63 - 4096, 0x1p63 + 4096},                    /* round the limits of i64 */
    {-0x1p63, 0x1p64},                                 /* and of u64 */
    {-0x1p-24, 0x1p-20},                               /* subnormal in f16 */
    {-1e-44, 1e-40},                                   /* in f32 */
    {0, 0x1p-1070},                                    /* in f64, where the step rounds to zero */
    {-0x1p-1074, 0x1.8p-1060},                         /* and where it is badly rounded */
    {-1e-300, 1e-300},                                 /* 1 / step is near overflow */
    {-3.4e38, 3.4e38},                                 /* hi - lo overflows in f32 */
    {-1e300, 1},                                       /* hi is lost in hi - lo */
    {-0x1.fffffffffffffp1023, 0x1.fffffffffffffp1023}, /* hi - lo overflows in f64 */
    {-1e308, 1.5e308},
};

enum {
    INTEGER_RANGE_COUNT = 14,
    RANGE_COUNT = INTEGER_RANGE_COUNT + COUNT_OF(real_ranges)
};

static sw_bound integer_bound(conf_wide value) {
    return (sw_bound){SW_BOUND_INTEGER, value < 0 ? -1 : (int32_t)(value >> 64), (uint64_t)value,
                      0};
}

static bounds integer_range(sw_type type, int64_t which) {
    const sw_type limits = conf_is_float(type) ? SW_I16 : type;
    const conf_wide lowest = conf_lowest(limits);
    const conf_wide highest = conf_highest(limits);
    const conf_wide middle = (lowest + highest + 1) / 2;
    const conf_wide two_32 = (conf_wide)1 << 32;
    const conf_wide ranges[INTEGER_RANGE_COUNT][2] = {
        {lowest, highest + 1},
        {lowest, highest},
        {lowest + (highest - lowest) / 7, highest - (highest - lowest) / 5},
        {0, 100},
        {-7, 6},
        {highest, highest + 1},
        {lowest, lowest + 3},
        {highest - 99, highest},
        {middle - two_32 / 2, middle + two_32 / 2 - 1}, /* either side of a 32-bit range */
        {middle - two_32 / 2, middle + two_32 / 2},
        {middle - two_32 / 2, middle + two_32 / 2 + 1},
        {-1000003 * two_32 - 1, 999983 * two_32},
        {INT64_MIN, two_32 * two_32}, /* wider than 2^64 */
        {-300, -200},                 /* below every unsigned sample */
    };
    return (bounds){integer_bound(ranges[which][0]), integer_bound(ranges[which][1])};
}

static bounds range_of(sw_type type, int64_t which) {
    if (which < INTEGER_RANGE_COUNT) {
        return integer_range(type, which);
    }
    const double *range = real_ranges[which - INTEGER_RANGE_COUNT];
    return (bounds){sw_bound_f64(range[0]), sw_bound_f64(range[1])};
}

/* A range in which the type has many values. */
static bounds plain_range(const conf_list *list, sw_type type) {
    const int64_t which = conf_draw(list, "range", 3);
    return range_of(type, conf_is_float(type) ? INTEGER_RANGE_COUNT + which : which);
}

static int64_t draw_bins(const conf_list *list) {
    static const int64_t usual[] = {1, 2, 3, 7, 10, 22, 49, 100, 255, 256, 257, 1000, 4096};
    return conf_draw_one_in(list, "any bins", 3) ? conf_draw_length(list, "bins")
                                                 : DRAW_FROM(list, "bins", usual);
}

static sw_type draw_type(const conf_list *list) {
    return conf_types[conf_draw(list, "type", REAL_TYPE_COUNT)];
}

static conf_operand draw_counters(const conf_list *list, const char *what, int64_t count) {
    return conf_draw_array(list, what, SW_U64, SHAPE(count),
                           conf_draw_one_in(list, what, 4) ? LAYOUT_STEPPED : LAYOUT_DENSE,
                           PATTERN_NONE);
}

static void add(conf_list *list, conf_operand samples, int64_t bins, bounds range) {
    conf_case test = conf_histogram_case(samples, bins, range.lo, range.hi);
    test.operands[ROLE_OUT] = draw_counters(list, "counts", bins);
    test.operands[ROLE_EXTRA] = conf_draw_one_in(list, "no outside", 4)
                                    ? (conf_operand){0}
                                    : draw_counters(list, "outside", SW_OUTSIDE_COUNT);
    test.bins.flags = conf_draw_one_in(list, "closed", 2) ? SW_CLOSED : 0;
    test.call = conf_draw_call(list, conf_count(&samples.shape));
    conf_emit_generated(list, &test);
}

static conf_operand draw_dense(const conf_list *list, sw_type type, int64_t length,
                               conf_pattern pattern) {
    return conf_draw_array(list, "samples", type, SHAPE(length), LAYOUT_DENSE, pattern);
}

static void add_plain(conf_list *list, sw_type type, int64_t length, int64_t bins) {
    add(list, draw_dense(list, type, length, DRAW_FROM(list, "pattern", patterns)), bins,
        plain_range(list, type));
}

static void add_length(conf_list *list, int64_t length) {
    static const sw_type types[] = {SW_U8, SW_I16, SW_F16, SW_I32, SW_F32, SW_U64, SW_F64};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        add_plain(list, types[i], length, draw_bins(list));
    }
}

static void add_ranges(conf_list *list, sw_type type) {
    static const conf_pattern aimed[] = {PATTERN_EDGES, PATTERN_SPECIAL, PATTERN_SPREAD};
    for (int64_t which = 0; which < RANGE_COUNT; which++) {
        if (list->tier == CONF_QUICK) {
            const conf_pattern pattern = aimed[conf_draw_one_in(list, "special", 4)];
            add(list, draw_dense(list, type, 1500, pattern), draw_bins(list),
                range_of(type, which));
            continue;
        }
        for (size_t i = 0; i < 2 * COUNT_OF(aimed); i++) {
            add(list, draw_dense(list, type, 9001, aimed[i % COUNT_OF(aimed)]), draw_bins(list),
                range_of(type, which));
        }
    }
}

/* 32-bit counters fill the shared memory of some device near each of these sizes. */
static void add_bin_counts(conf_list *list) {
    static const int64_t shared_kib[] = {32, 48, 64, 96, 99, 160, 163, 227};
    static const int64_t quick_offsets[] = {-3, 0, 1};
    static const int64_t full_offsets[] = {-300, -257, -256, -64, -8, -5, -4, -3, -2, -1, 0, 1, 2};
    const bool quick = list->tier == CONF_QUICK;
    const int64_t *offsets = quick ? quick_offsets : full_offsets;
    const size_t offset_count = quick ? COUNT_OF(quick_offsets) : COUNT_OF(full_offsets);
    for (size_t i = 0; i < COUNT_OF(shared_kib); i++) {
        for (size_t k = 0; k < offset_count; k++) {
            const int64_t bins = shared_kib[i] * 256 + offsets[k];
            add_plain(list, draw_type(list), quick ? 20011 : 300007, bins);
        }
    }
    for (size_t i = 0; i < REAL_TYPE_COUNT; i++) {
        add_plain(list, conf_types[i], quick ? 20011 : 1000003,
                  quick ? 70001 + (int64_t)i : (1 << 20) + (int64_t)i * 99991);
    }
}

static void add_view(conf_list *list, sw_type type, conf_layout layout, bounds range) {
    const conf_shape shape = conf_draw_shape(list, "shape", conf_draw_length(list, "count"),
                                             1 + (int)conf_draw(list, "ndim", 4));
    add(list,
        conf_draw_array(list, "samples", type, shape, layout, DRAW_FROM(list, "pattern", patterns)),
        draw_bins(list), range);
}

static bounds draw_range(const conf_list *list, sw_type type) {
    if (conf_draw_one_in(list, "listed range", 3)) {
        return range_of(type, conf_draw(list, "range", RANGE_COUNT));
    }
    const int64_t bits = conf_is_float(type) ? 24 : conf_min(8 * conf_width(type), 62);
    const int64_t size = (int64_t)2 << conf_draw(list, "range bits", bits);
    const int64_t lo = conf_draw(list, "lo", size) - size / 2;
    const int64_t range = 1 + conf_draw(list, "width", size / 2);
    if (!conf_is_float(type) && conf_draw(list, "rule", 3) > 0) {
        return (bounds){sw_bound_i64(lo), sw_bound_i64(lo + range)};
    }
    const double unit =
        conf_is_float(type) ? 0.1 * conf_power_of_two(conf_draw(list, "unit", 40) - 30) : 0.7;
    /* Beyond 2^53, lo + range may round to lo. */
    const double width = (double)conf_max(range, size >> 40);
    return (bounds){sw_bound_f64((double)lo * unit), sw_bound_f64(((double)lo + width) * unit)};
}

void conf_histogram_cases(conf_list *list) {
    const bool quick = list->tier == CONF_QUICK;
    conf_begin(list, "lengths");
    conf_each_length(list, add_length);

    conf_begin(list, "ranges");
    for (size_t i = 0; i < REAL_TYPE_COUNT; i++) {
        add_ranges(list, conf_types[i]);
    }

    conf_begin(list, "bins");
    add_bin_counts(list);

    conf_begin(list, "layouts");
    for (int round = 0; round < (quick ? 4 : 24); round++) {
        for (conf_layout layout = LAYOUT_STEPPED; layout < LAYOUT_COUNT; layout++) {
            const sw_type type = draw_type(list);
            add_view(list, type, layout, plain_range(list, type));
        }
    }

    conf_begin(list, "long");
    for (size_t i = 0; i < REAL_TYPE_COUNT; i++) {
        const sw_type type = conf_types[i];
        const int64_t length = quick ? 200003 : 6000011;
        add(list, draw_dense(list, type, length, i % 2 == 0 ? PATTERN_SKEW : PATTERN_SPREAD),
            draw_bins(list), plain_range(list, type));
    }

    for (int left = conf_begin_random(list, "histogram"); left > 0; left--) {
        const sw_type type = draw_type(list);
        add_view(list, type, conf_draw_layout(list, "samples", LAYOUT_COUNT),
                 draw_range(list, type));
    }
}
