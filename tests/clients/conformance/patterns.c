/* The suite's own inputs are what they claim to be. A backend that agrees with the reference on an
 * input which misses its aim has shown nothing. */
#include "conformance/cases/histogram/histogram_cases.h"
#include "conformance/cases/reduce/reduce_cases.h"
#include "conformance/cases/scatter/scatter_cases.h"
#include "conformance/harness/buffer_formula.h"
#include "conformance/harness/inputs.h"
#include "tests/support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LENGTH = 1000,
    SEEDS = 50
};

static void generate(conf_case *test, int role, conf_pattern pattern, int seed, void *storage) {
    snprintf(test->name, sizeof test->name, "seed %d", seed);
    test->operands[role].pattern = pattern;
    conf_write_input(test, role, storage);
}

static conf_operand vector(sw_type type) {
    return conf_dense(type, SHAPE(LENGTH));
}

/* Removes the pairs that cancel, and returns how many nonzero terms are left at the front. */
static int remove_pairs(float *terms) {
    int left = 0;
    for (int i = 0; i < LENGTH; i++) {
        for (int k = i + 1; k < LENGTH && terms[i] != 0; k++) {
            if (terms[k] == -terms[i]) {
                terms[i] = terms[k] = 0;
            }
        }
        if (terms[i] != 0) {
            terms[left++] = terms[i];
        }
    }
    return left;
}

static int by_magnitude(const void *a, const void *b) {
    const float first = fabsf(*(const float *)a);
    const float second = fabsf(*(const float *)b);
    return (first < second) - (first > second);
}

START_TEST(ties_are_halfway) {
    for (int seed = 0; seed < SEEDS; seed++) {
        conf_case test = conf_reduce_case(SW_SUM, vector(SW_F32));
        float terms[LENGTH];
        const bool near = seed % 2 != 0;
        generate(&test, ROLE_IN, near ? PATTERN_NEAR_TIE : PATTERN_TIE, seed, terms);
        const int left = remove_pairs(terms);
        ck_assert_int_eq(left, near ? 3 : 2);
        qsort(terms, (size_t)left, sizeof(float), by_magnitude);
        const float value = fabsf(terms[0]);
        ck_assert(2 * terms[1] == nextafterf(value, INFINITY) - value);
        ck_assert(!near || fabsf(terms[2]) == 0x1p-149F);
    }
}
END_TEST

START_TEST(spans_are_exact_and_leave_the_low_terms) {
    for (int span = 1; span < SEEDS; span++) {
        conf_case test = conf_reduce_case(SW_SUM, vector(SW_F32));
        test.operands[ROLE_IN].span = span;
        float terms[LENGTH];
        generate(&test, ROLE_IN, PATTERN_SPAN, span, terms);
        qsort(terms, LENGTH, sizeof(float), by_magnitude);
        const int low = ilogbf(terms[LENGTH - 1]);
        ck_assert_int_eq(ilogbf(terms[0]), low + span);
        ck_assert_int_gt(remove_pairs(terms), 10);
        ck_assert_int_eq(ilogbf(terms[0]), low);
    }
}
END_TEST

START_TEST(samples_hit_each_edge_and_both_its_neighbours) {
    const int64_t bins = 7;
    conf_case test =
        conf_histogram_case(vector(SW_F64), bins, sw_bound_f64(0.9), sw_bound_f64(1.1));
    double samples[LENGTH];
    generate(&test, ROLE_IN, PATTERN_EDGES, 0, samples);
    for (int64_t i = 0; i <= bins; i++) {
        const double edge = i == bins ? 1.1 : 0.9 + (double)i * ((1.1 - 0.9) / (double)bins);
        int found = 0;
        for (int k = 0; k < LENGTH; k++) {
            found |= (samples[k] == nextafter(edge, 0)) | (samples[k] == edge) << 1 |
                     (samples[k] == nextafter(edge, 2)) << 2;
        }
        ck_assert_int_eq(found, 7);
    }
}
END_TEST

static long double value_at(sw_type type, const unsigned char *elements, int64_t i) {
    uint64_t words[2] = {0};
    memcpy(words, elements + i * conf_width(type), sw_type_bytes(type));
    const uint64_t bits = words[0];
    return conf_is_float(type) ? (long double)conf_float_value(type, bits)
                               : (long double)conf_integer_value(type, bits);
}

/* Edges that were bad by accident would leave their case with no sample counted. */
static void check_edges(void *checked, const conf_case *test) {
    for (int number = ROLE_EDGES; number < conf_operand_count(test); number += ROLE_COUNT) {
        const conf_operand *edges = conf_operand_at(test, number);
        if (!conf_is_for_edges(edges->pattern)) {
            continue;
        }
        const conf_storage storage = conf_storage_of(edges);
        ck_assert(storage.count > 0);
        void *elements = calloc((size_t)storage.count, sizeof(double)); /* None is wider. */
        conf_write_input(test, number, elements);
        bool is_bad = false;
        long double before = -INFINITY;
        for (int64_t i = 0; i < conf_count(&edges->shape); i++) {
            const long double edge =
                value_at(edges->type, elements, storage.origin + i * edges->strides[0]);
            is_bad = is_bad || !(edge >= before);
            before = edge;
        }
        free(elements);
        ck_assert_msg(is_bad == (edges->odds != 0), "%s, operand %d", test->name, number);
        ((int *)checked)[is_bad]++;
    }
}

START_TEST(edges_are_bad_only_where_they_should_be) {
    int checked[2] = {0, 0};
    conf_visit_cases(CONF_QUICK, 1, check_edges, checked);
    ck_assert_int_gt(checked[false], 300);
    ck_assert_int_gt(checked[true], 30);
}
END_TEST

START_TEST(samples_hit_each_explicit_edge_and_both_its_neighbours) {
    conf_case test = conf_histogram_case(vector(SW_I64), 7, sw_bound_f64(0), sw_bound_f64(0x1p62));
    test.operands[ROLE_EDGES] = conf_dense(SW_U64, SHAPE(8));
    int64_t edges[8];
    int64_t samples[LENGTH];
    generate(&test, ROLE_EDGES, PATTERN_GEOMETRIC, 0, edges);
    generate(&test, ROLE_IN, PATTERN_EDGES, 0, samples);
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        int found = 0;
        for (int k = 0; k < LENGTH; k++) {
            found |= llabs(samples[k] - edges[i]) <= 1 ? 1 << (samples[k] - edges[i] + 1) : 0;
        }
        ck_assert_int_eq(found, 7);
    }
}
END_TEST

START_TEST(each_group_of_weights_is_a_tie) {
    const int32_t groups = 7;
    int ties = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        conf_case test = conf_unit_bins_case(vector(SW_I32), groups);
        conf_weigh(&test, vector(SW_F32), 0);
        test.operands[ROLE_IN].span = groups;
        int32_t samples[LENGTH];
        float weights[LENGTH];
        generate(&test, ROLE_IN, seed % 2 == 0 ? PATTERN_GROUPED : PATTERN_DEALT, seed, samples);
        generate(&test, ROLE_WEIGHTS, PATTERN_TIE, seed, weights);
        for (int32_t bin = 0; bin < groups; bin++) {
            float terms[LENGTH];
            for (int i = 0; i < LENGTH; i++) {
                terms[i] = samples[i] == bin ? weights[i] : 0;
            }
            if (remove_pairs(terms) == 2) {
                qsort(terms, 2, sizeof(float), by_magnitude);
                ties += 2 * terms[1] == nextafterf(fabsf(terms[0]), INFINITY) - fabsf(terms[0]);
            }
        }
    }
    ck_assert_int_gt(ties, SEEDS * groups * 7 / 8); /* one group in sixteen goes astray */
}
END_TEST

START_TEST(each_slot_of_a_scatter_is_a_tie_with_its_old_value) {
    const int team = 9;
    for (int seed = 0; seed < SEEDS; seed++) {
        conf_case test =
            conf_index_case(&conf_scatter, vector(SW_F32), vector(SW_I32), vector(SW_F32));
        test.combine = SW_COMBINE_ADD;
        test.operands[ROLE_INDEX].span = team;
        test.operands[ROLE_OUT].pattern = PATTERN_TERM;
        int32_t index[LENGTH];
        float values[LENGTH];
        float table[LENGTH];
        generate(&test, ROLE_INDEX, PATTERN_TEAMS, seed, index);
        generate(&test, ROLE_IN, PATTERN_TIE, seed, values);
        generate(&test, ROLE_OUT, PATTERN_TERM, seed, table);
        float terms[LENGTH] = {table[index[seed]]};
        int count = 0;
        for (int i = 0; i < LENGTH; i++) {
            if (index[i] == index[seed]) {
                terms[++count] = values[i];
            }
        }
        ck_assert(count == team || count == LENGTH % team);
        ck_assert_int_eq(remove_pairs(terms), 2);
        qsort(terms, 2, sizeof(float), by_magnitude);
        ck_assert(2 * terms[1] == nextafterf(fabsf(terms[0]), INFINITY) - fabsf(terms[0]));
    }
}
END_TEST

/* The reference would not notice a broken promise, but a right backend could then differ. */
static void check_promise(void *checked, const conf_case *test) {
    const conf_operand *index = &test->operands[ROLE_INDEX];
    if ((test->flags & SW_UNIQUE) == 0 || test->known) {
        return;
    }
    ck_assert_int_lt(index->layout, LAYOUT_SAME_ROWS);
    const conf_shape *table = &test->operands[test->op == &conf_scatter ? ROLE_OUT : ROLE_IN].shape;
    const int axis = (test->axis + table->ndim) % table->ndim;
    const int64_t slots = table->lengths[axis];
    const int64_t count = conf_count(&index->shape);
    /* Along an axis, each line of indices has slots of its own. */
    const int64_t length = test->is_along_axis ? index->shape.lengths[axis] : count;
    const uint32_t line_axes = test->is_along_axis ? 1U << axis : 0;
    const conf_walk line = conf_walk_over(index, line_axes, true);
    const conf_walk lines = conf_walk_over(index, line_axes, false);
    unsigned char *indices = calloc((size_t)conf_storage_bytes(index) + 1, 1);
    const unsigned char *first = indices + conf_storage_of(index).origin * conf_width(index->type);
    int64_t *taken = calloc((size_t)slots + 1, sizeof *taken); /* by the last line, plus 1 */
    conf_write_input(test, ROLE_INDEX, indices);
    bool repeats = false;
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits,
               first + conf_walk_offset(&lines, i / length) + conf_walk_offset(&line, i % length),
               sw_type_bytes(index->type));
        conf_wide slot = conf_integer_value(index->type, bits) - test->base;
        slot += slot < 0 && (test->flags & SW_FROM_END) ? slots : 0;
        if (slot >= 0 && slot < slots) {
            repeats = repeats || taken[slot] == i / length + 1;
            taken[slot] = i / length + 1;
        }
    }
    free(taken);
    free(indices);
    ck_assert_msg(!repeats, "%s repeats an index", test->name);
    ++*(int *)checked;
}

START_TEST(unique_scatters_keep_their_promise) {
    int checked = 0;
    conf_visit_cases(CONF_QUICK, 1, check_promise, &checked);
    conf_visit_cases(CONF_FULL, 1, check_promise, &checked);
    ck_assert_int_gt(checked, 1000);
}
END_TEST

START_TEST(every_16_bit_float_prints_and_reads_back) {
    static const sw_type types[] = {SW_F16, SW_BF16};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const conf_float_format format = conf_format_of(types[i]);
        int wrong = 0;
        for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
            /* Nine digits give back the float, which holds the value exactly. */
            const float value = strtof(conf_describe(types[i], &bits).text, NULL);
            const bool is_nan = (bits & ~format.sign) > format.infinity;
            wrong += is_nan ? !isnan(value) : conf_float_bits(types[i], value) != bits;
        }
        ck_assert_int_eq(wrong, 0);
    }
    ck_assert_uint_eq(conf_float_bits(SW_F16, 65504), 0x7bff);
    ck_assert_uint_eq(conf_float_bits(SW_F16, -0x1p-24), 0x8001);
    ck_assert_uint_eq(conf_float_bits(SW_BF16, 1), 0x3f80);
}
END_TEST

/* Only a large case has such a period, and checking it must not go round without advancing. */
START_TEST(a_period_longer_than_a_chunk_is_checked) {
    const conf_operand operand = conf_dense(SW_I64, SHAPE(5));
    const conf_formula written = conf_cycle(0, 3, 1 << 24, 0);
    conf_formula other = written;
    conf_set(&other, SW_I64, 4, 13);
    conf_outcome outcome = {.verdict = CONF_PASSED};
    conf_buffer buffer = {.role = "result", .operand = &operand, .outcome = &outcome};
    ck_assert_int_eq(sw_open("cpu_ref", &buffer.device), SW_OK);
    buffer.stream = sw_default_stream(buffer.device);
    ck_assert(conf_buffer_open(&buffer) && conf_buffer_build(&buffer, &written));
    ck_assert(conf_check_formula(&buffer, &written, NULL));
    ck_assert(!conf_check_formula(&buffer, &other, NULL));
    ck_assert_ptr_nonnull(strstr(outcome.reason, "element 4 is 12"));
    conf_buffer_close(&buffer);
    sw_close(buffer.device);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_period_longer_than_a_chunk_is_checked);
    tcase_add_test(tests, ties_are_halfway);
    tcase_add_test(tests, spans_are_exact_and_leave_the_low_terms);
    tcase_add_test(tests, samples_hit_each_edge_and_both_its_neighbours);
    tcase_add_test(tests, edges_are_bad_only_where_they_should_be);
    tcase_add_test(tests, samples_hit_each_explicit_edge_and_both_its_neighbours);
    tcase_add_test(tests, each_group_of_weights_is_a_tie);
    tcase_add_test(tests, each_slot_of_a_scatter_is_a_tie_with_its_old_value);
    tcase_add_test(tests, unique_scatters_keep_their_promise);
    tcase_add_test(tests, every_16_bit_float_prints_and_reads_back);
}
