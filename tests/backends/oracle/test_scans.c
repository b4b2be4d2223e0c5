/* Every result of a scan equals what MPFR works out for the elements up to it. */
#include "tests/backends/oracle/answers.h"
#include "tests/backends/oracle/seeded.h"
#include "tests/backends/oracle/view.h"

#include <math.h>

enum {
    MOST_OFFSETS = 6
};

typedef struct scan {
    sw_reduce_op op;
    sw_scan_options options;
    int64_t offsets[MOST_OFFSETS]; /* These count from 0. */
    int64_t offset_count;
} scan;

typedef struct overflows {
    int64_t count;
    int64_t first;
} overflows;

/* An extreme uses at most two `elements`, and a sum uses the rest. */
typedef struct prefix {
    numbers elements;
    mpfr_t sum;
    int64_t terms;
} prefix;

static void extend(const scan *asked, prefix *so_far, uint64_t bits) {
    const sw_type type = so_far->elements.type;
    if (asked->op != SW_SUM) {
        /* The extreme so far stands for the elements before. */
        if (so_far->elements.count == 2) {
            so_far->elements.bits[0] =
                expected_extreme(&so_far->elements, asked->op == SW_MAX, asked->options.flags).bits;
            so_far->elements.count = 1;
        }
        so_far->elements.bits[so_far->elements.count++] = bits;
    } else if (!is_nan(type, bits) || !(asked->options.flags & SW_SKIP_NAN)) {
        MPFR_DECL_INIT(term, EXACT_BITS);
        get_exact(term, type, bits);
        if (so_far->terms++ == 0 ? mpfr_set(so_far->sum, term, MPFR_RNDN)
                                 : mpfr_add(so_far->sum, so_far->sum, term, MPFR_RNDN)) {
            ck_abort_msg("TOTAL_BITS does not hold the sum");
        }
    }
}

static answer expected_result(const scan *asked, const prefix *so_far, sw_type type) {
    if (asked->op != SW_SUM) {
        return expected_extreme(&so_far->elements, asked->op == SW_MAX, asked->options.flags);
    }
    if (is_float(type)) {
        return (answer){.bits = rounded_quotient(type, so_far->sum, 1)};
    }
    mpz_t whole;
    mpz_init(whole);
    mpfr_get_z(whole, so_far->sum, MPFR_RNDN);
    answer sum = {.bits = nearest_integer(type, whole)};
    get_integer(whole, type, sum.bits);
    sum.overflows = mpfr_cmp_z(so_far->sum, whole) != 0;
    mpz_clear(whole);
    return sum;
}

static int restarts_at(const scan *asked, int64_t place) {
    int restarts = place == 0;
    for (int64_t i = 0; i < asked->offset_count; i++) {
        restarts |= asked->offsets[i] == place;
    }
    return restarts;
}

/* The line's elements are at the row-major positions first + i * step. */
static void model_line(const scan *asked, const view *result, const view *input, int64_t first,
                       int64_t step, overflows *found) {
    const int is_exclusive = (asked->options.flags & SW_EXCLUSIVE) != 0;
    prefix so_far = {.elements = {input->array.type, 0, (uint64_t[2]){0}}};
    mpfr_init2(so_far.sum, TOTAL_BITS);
    for (int64_t i = 0; i < input->array.shape[asked->options.axis]; i++) {
        const int64_t position = first + i * step;
        if (restarts_at(asked, i)) {
            so_far.elements.count = so_far.terms = 0;
            mpfr_set_zero(so_far.sum, 1);
        } else if (is_exclusive) {
            extend(asked, &so_far, bits_at(input, position - step));
        }
        if (!is_exclusive) {
            extend(asked, &so_far, bits_at(input, position));
        }
        const answer expected = expected_result(asked, &so_far, result->array.type);
        set_element(result, position, expected.bits);
        if (expected.overflows && (found->count++ == 0 || position < found->first)) {
            found->first = position;
        }
    }
    mpfr_clear(so_far.sum);
}

static void check_scan(scan asked, const view *input, sw_type result_type, int round) {
    extents size = {.ndim = input->array.ndim};
    int64_t step = 1;
    for (int32_t axis = 0; axis < size.ndim; axis++) {
        size.shape[axis] = input->array.shape[axis];
        step *= axis > asked.options.axis ? size.shape[axis] : 1;
    }
    const view result = published_output(result_type, size);
    overflows found = {0};
    for (int64_t first = 0; first < input->count; first++) {
        if (first / step % size.shape[asked.options.axis] == 0) {
            model_line(&asked, &result, input, first, step, &found);
        }
    }
    int64_t given[MOST_OFFSETS];
    for (int64_t i = 0; i < asked.offset_count; i++) {
        given[i] = asked.offsets[i] + asked.options.offsets_base;
    }
    const sw_array offsets = new_vector(test_stream, SW_I64, asked.offset_count, given);
    asked.options.size = sizeof asked.options;
    asked.options.offsets = asked.offset_count > 0 ? &offsets : NULL;
    ASSERT_OK(sw_scan(test_stream, asked.op, &result.array, &input->array, &asked.options));
    check_fault(SW_FAULT_OVERFLOW, found.count, found.first, round);
    check_and_free(&result, sw_reduce_op_name(asked.op), round);
    check_and_free(input, "the input", round);
    free_array(test_stream, &offsets);
}

static scan random_scan(sw_reduce_op op, const view *input, int32_t axis) {
    scan asked = {.op = op,
                  .options.flags = (one_in(2) ? SW_SKIP_NAN : 0) | (one_in(3) ? SW_EXCLUSIVE : 0),
                  .options.axis = axis};
    if (one_in(3)) {
        asked.offset_count = random_between(1, MOST_OFFSETS);
        asked.options.offsets_base = random_between(0, 1);
    }
    const int64_t length = input->array.shape[axis];
    for (int64_t i = 0, least = 0; i < asked.offset_count; i++) {
        least = asked.offsets[i] = random_between(least, one_in(2) ? length : (least + length) / 2);
    }
    return asked;
}

static sw_type random_sum_type(sw_type type) {
    return !is_float(type) ? integer_sum_type(type)
           : one_in(3)     ? (sw_type)random_between(SW_F16, SW_F64)
                           : type;
}

START_TEST(scans_of_any_layout_equal_mpfr) {
    static const sw_reduce_op ops[] = {SW_SUM, SW_SUM, SW_MIN, SW_MAX};
    const sw_type type = (sw_type)_i;
    for (int round = 0, end = rounds(24); round < end; round++) {
        const extents line = {1, {random_size(5)}};
        const view input = random_input(type, joined(random_extents(3, 40), line));
        const sw_reduce_op op = ops[round % LENGTH(ops)];
        const int32_t axis = (int32_t)random_between(0, input.array.ndim - 1);
        check_scan(random_scan(op, &input, axis), &input,
                   op == SW_SUM ? random_sum_type(type) : type, round);
    }
}
END_TEST

/* ---- Lines that are hard to round ----------------------------------------------------------- */

enum {
    FEW_BINADES,
    MANY_BINADES,
    TIES,
    NEAR_TIES,
    CANCELLING,
    NEAR_OVERFLOW,
    SUBNORMAL,
    ZEROS,
    KINDS
};

static uint64_t hard_element(int kind, const view *line, int64_t place) {
    const sw_type type = line->array.type;
    const int digits = format_of(type).fraction_bits + 1;
    const uint64_t sign = one_in(2) ? top_bit(type) : 0;
    const uint64_t any_finite = random_bits() % infinity_bits(type) | sign;
    if (kind == FEW_BINADES || kind == MANY_BINADES) {
        const int64_t lowest = kind == FEW_BINADES ? 0 : -2 * digits;
        return nearest_element(
            type, ldexp((double)(int64_t)random_bits(), (int)random_between(lowest, 0) - 60));
    }
    if (kind == TIES || kind == NEAR_TIES) {
        /* Every odd sum is then a tie, until a far smaller term breaks it. */
        const double tiny = ldexp(1, -(int)random_between(digits, 4 * digits));
        return place == 0                        ? nearest_element(type, ldexp(1.5, digits))
               : kind == NEAR_TIES && one_in(99) ? nearest_element(type, tiny) | sign
                                                 : nearest_element(type, 1) | sign;
    }
    if (kind == CANCELLING) {
        return place % 8 < 4 ? any_finite : bits_at(line, place - 4) ^ top_bit(type);
    }
    if (kind == NEAR_OVERFLOW) {
        return place % 4 < 2 ? (infinity_bits(type) - (uint64_t)random_between(1, 3)) | sign
                             : bits_at(line, place - 2) ^ top_bit(type);
    }
    if (kind == SUBNORMAL) {
        return (uint64_t)random_between(0, 3) | sign;
    }
    return one_in(300) ? 0 : one_in(40) ? quiet_nan_bits(type) : top_bit(type);
}

START_TEST(hard_lines_equal_mpfr) {
    const sw_type type = (sw_type)_i;
    for (int round = 0, end = rounds(6 * KINDS); round < end; round++) {
        const view line =
            random_view(test_device, type, (extents){1, {random_between(1, 600)}}, OUTPUT);
        const int has_specials = one_in(6);
        for (int64_t i = 0; i < line.count; i++) {
            set_element(&line, i,
                        has_specials && one_in(40) ? random_element(type)
                                                   : hard_element(round % KINDS, &line, i));
        }
        publish(&line);
        check_scan(random_scan(SW_SUM, &line, 0), &line, random_sum_type(type), round);
    }
}
END_TEST

/* The sums leave the range of their type now and then, and come back. */
START_TEST(sums_near_their_limits_equal_mpfr) {
    const sw_type type = _i == 0 ? SW_I64 : SW_U64;
    for (int round = 0, end = rounds(12); round < end; round++) {
        const uint64_t near_limit =
            type == SW_U64 ? UINT64_MAX - 400 : top_bit(type) + (uint64_t)random_between(-9, 9);
        const view line =
            random_view(test_device, type, (extents){1, {random_between(1, 600)}}, OUTPUT);
        for (int64_t i = 0; i < line.count; i++) {
            set_element(&line, i,
                        i == 0 ? near_limit : (uint64_t)random_between(type == SW_I64 ? -3 : 0, 3));
        }
        publish(&line);
        check_scan(random_scan(SW_SUM, &line, 0), &line, type, round);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_loop_test(tests, scans_of_any_layout_equal_mpfr, SW_I8, SW_F64 + 1);
    tcase_add_loop_test(tests, hard_lines_equal_mpfr, SW_F16, SW_F64 + 1);
    tcase_add_loop_test(tests, sums_near_their_limits_equal_mpfr, 0, 2);
}
