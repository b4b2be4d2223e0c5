#include "bins.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const wide_integer two_to_the_64 = (wide_integer)1 << 64;

static wide_integer integer_of(sw_bound bound) {
    return bound.high * two_to_the_64 + bound.low;
}

static double real_of(sw_bound bound) {
    return bound.kind == SW_BOUND_FLOAT ? bound.real : (double)integer_of(bound);
}

static exit_status parse_bound(const char *text, sw_bound *bound) {
    wide_integer integer = 0;
    if (parse_integer(text, &integer)) {
        if (integer < INT64_MIN || integer > two_to_the_64) {
            return FAIL_USAGE("--range: the integer %s is outside [-2^63, 2^64]; write it with a "
                              "decimal point to make it a float",
                              text);
        }
        *bound = integer < 0               ? sw_bound_i64((int64_t)integer)
                 : integer < two_to_the_64 ? sw_bound_u64((uint64_t)integer)
                                           : sw_bound_u64_end();
        return EXIT_OK;
    }
    char *end = NULL;
    double real = strtod(text, &end);
    /* strtod would make a float of 0xff, which looks like an integer. */
    bool hex_integer = strpbrk(text, "xX") != NULL && strpbrk(text, ".pP") == NULL;
    if (end == text || end[strspn(end, " ")] != '\0' || hex_integer) {
        return FAIL_USAGE("--range takes two decimal numbers, and '%s' is not one", text);
    }
    if (!isfinite(real)) {
        return FAIL_USAGE("--range: %s is not a finite f64", text);
    }
    *bound = sw_bound_f64(real);
    return EXIT_OK;
}

exit_status bins_parse_range(sw_bins *bins, const char *lo, const char *hi) {
    TRY(parse_bound(lo, &bins->lo));
    TRY(parse_bound(hi, &bins->hi));
    if (bins->lo.kind == SW_BOUND_FLOAT || bins->hi.kind == SW_BOUND_FLOAT) {
        return bins_use_floats(bins);
    }
    if (integer_of(bins->lo) >= integer_of(bins->hi)) {
        return FAIL_USAGE("--range: LO must be below HI, but they are %s and %s", lo, hi);
    }
    return EXIT_OK;
}

exit_status bins_use_floats(sw_bins *bins) {
    double lo = real_of(bins->lo);
    double hi = real_of(bins->hi);
    if (lo >= hi) {
        return FAIL_USAGE("--range: LO must be below HI, but as f64 they are %s and %s",
                          format_real(SW_F64, lo).text, format_real(SW_F64, hi).text);
    }
    bins->lo = sw_bound_f64(lo);
    bins->hi = sw_bound_f64(hi);
    return EXIT_OK;
}

void bins_cover(sw_bins *bins, long double least, long double most) {
    double widening = least == most ? 0.5 : 0.0;
    double lo = (double)least - widening;
    double hi = (double)most + widening;
    /* f64 may round a 64-bit integer inward, and may be too coarse to widen by 0.5. */
    bool collapsed = lo == hi && least == most;
    if (collapsed || lo > least) {
        lo = nextafter(lo, -DBL_MAX);
    }
    if (collapsed || hi < most) {
        hi = nextafter(hi, DBL_MAX);
    }
    bins->lo = sw_bound_f64(lo);
    bins->hi = sw_bound_f64(hi);
    bins->flags |= SW_CLOSED;
}

static wide_integer integer_edge(const sw_bins *bins, int64_t edge) {
    /* The range is under 2^65 and the edge under 2^63, so the product fits. */
    unsigned __int128 range = (unsigned __int128)(integer_of(bins->hi) - integer_of(bins->lo));
    uint64_t count = (uint64_t)bins->count;
    return integer_of(bins->lo) + (wide_integer)((range * (uint64_t)edge + count - 1) / count);
}

static double float_edge(const sw_bins *bins, int64_t edge) {
    if (edge == bins->count) {
        return bins->hi.real;
    }
    double scale = isinf(bins->hi.real - bins->lo.real) ? 2 : 1;
    double lo = bins->lo.real / scale;
    double step = (bins->hi.real / scale - lo) / (double)bins->count;
    return (lo + (double)edge * step) * scale;
}

number_text format_edge(const sw_bins *bins, int64_t edge) {
    return bins->lo.kind == SW_BOUND_INTEGER ? format_integer(integer_edge(bins, edge))
                                             : format_real(SW_F64, float_edge(bins, edge));
}

json_t *bound_to_json(sw_bound bound) {
    if (bound.kind == SW_BOUND_FLOAT) {
        return real_to_json(bound.real);
    }
    return bound.high < 0    ? signed_to_json((int64_t)bound.low)
           : bound.high == 0 ? unsigned_to_json(bound.low)
                             : json_string(format_integer(two_to_the_64).text);
}
