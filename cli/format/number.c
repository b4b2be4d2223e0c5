#include "cli/format/number.h"

#include "arithmetic/element.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold every 64-bit integer");

long double element_value(sw_type type, const void *element) {
    const sw_real_type real = sw_real_type_of(type);
    const uint64_t bits = sw_load_bits(element, real.width);
    if (real.is_float) {
        return sw_float_as_f64(type, bits);
    }
    return real.is_bool ? bits != 0 : (long double)(bits ^ real.sign_bit) - real.sign_bit;
}

sw_bound bound_of_integer(wide_integer value) {
    return value < 0               ? sw_bound_i64((int64_t)value)
           : value < TWO_TO_THE_64 ? sw_bound_u64((uint64_t)value)
                                   : sw_bound_u64_end();
}

number_text format_integer(wide_integer value) {
    const int64_t split = INT64_C(1000000000000000000);
    int64_t high = (int64_t)(value / split);
    int64_t low = (int64_t)(value % split);
    number_text result;
    if (high == 0) {
        sprintf(result.text, "%" PRId64, low);
    } else {
        sprintf(result.text, "%" PRId64 "%018" PRId64, high, low < 0 ? -low : low);
    }
    return result;
}

json_t *integer_to_json(wide_integer value) {
    return value <= INT64_MAX ? signed_to_json((int64_t)value)
                              : json_string(format_integer(value).text);
}

static int least_normal_exponent(sw_format format) {
    return sw_format_lowest(format) + format.fraction_bits;
}

/* `value` is not 0. A tie does not count as rounding to it, since readers may break it wrongly. */
static bool rounds_to(sw_format format, double read, double value) {
    const int least = least_normal_exponent(format);
    const int exponent = ilogb(value);
    bool narrower_below = exponent > least && fabs(value) == ldexp(1, exponent);
    double half_gap = ldexp(1, MAX(exponent, least) - format.fraction_bits - 1);
    double excess = fabs(read) - fabs(value);
    return excess < half_gap && -excess < (narrower_below ? half_gap / 2 : half_gap);
}

/* Readers of the narrow types go through f64, or f32, and so round twice. */
static bool reads_back(sw_type type, const char *text, double value) {
    double read = strtod(text, NULL);
    if (type == SW_F64) {
        return read == value;
    }
    const sw_format format = sw_format_of(type);
    return rounds_to(format, read, value) && rounds_to(format, (float)read, value);
}

number_text format_real(sw_type type, double value) {
    number_text result = {"nan"};
    if (isnan(value)) {
        return result;
    }
    if (isinf(value) || (value == trunc(value) && fabs(value) < 1e16)) {
        snprintf(result.text, sizeof result.text, "%.0f", value);
        return result;
    }
    /* A normal number keeps 0.3 decimal digits for each bit of its fraction. Since %g drops
     * trailing zeros, trying fewer would find nothing shorter. */
    const sw_format format = sw_format_of(type);
    int digits = ilogb(value) < least_normal_exponent(format) ? 1 : format.fraction_bits * 3 / 10;
    for (; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, value);
        if (reads_back(type, result.text, value)) {
            break;
        }
    }
    return result;
}

/* Part 0 is real, and part 1 imaginary. */
static double complex_part(sw_type type, const void *element, size_t part) {
    const char *scalar = (const char *)element + part * sw_type_bytes(part_type(type));
    return (double)element_value(part_type(type), scalar);
}

number_text format_element(sw_type type, const void *element) {
    if (sw_is_integer(type) || type == SW_BOOL) {
        return format_integer((wide_integer)element_value(type, element));
    }
    if (sw_type_kind_of(type) == SW_KIND_FLOAT) {
        return format_real(type, (double)element_value(type, element));
    }
    number_text real = format_real(part_type(type), complex_part(type, element, 0));
    number_text imaginary = format_real(part_type(type), complex_part(type, element, 1));
    number_text result;
    sprintf(result.text, "%.30s%s%.30sj", real.text, imaginary.text[0] == '-' ? "" : "+",
            imaginary.text);
    return result;
}

/* The position comes from a plugin, which may be the thing under test. */
number_text format_faulty_element(const host_array *array, const sw_fault *fault) {
    if (fault->position < 0 || fault->position >= array->count) {
        return (number_text){"unknown"};
    }
    return format_element(array->type, host_array_at(array, fault->position));
}

json_t *element_to_json(sw_type type, const void *element) {
    sw_type_kind kind = sw_type_kind_of(type);
    if (kind == SW_KIND_COMPLEX) {
        return json_pack("[oo]", real_to_json(complex_part(type, element, 0)),
                         real_to_json(complex_part(type, element, 1)));
    }
    long double value = element_value(type, element);
    return type == SW_BOOL            ? json_boolean(value != 0)
           : kind == SW_KIND_SIGNED   ? signed_to_json((int64_t)value)
           : kind == SW_KIND_UNSIGNED ? unsigned_to_json((uint64_t)value)
                                      : real_to_json((double)value);
}

void print_piece(const host_array *piece, const array_shape *whole) {
    int64_t per_line = whole->ndim > 1 ? whole->lengths[whole->ndim - 1] : 1;
    for (int64_t i = 0; i < piece->count && !ferror(stdout); i++) {
        fputs(format_element(piece->type, host_array_at(piece, i)).text, stdout);
        putchar((piece->first + i + 1) % per_line == 0 ? '\n' : ' ');
    }
}
