/* The sum kernels add a thread's elements in f64 when their exponents are close enough for that to
 * be exact. These inputs are the worst for that claim, at every distance between the exponents.
 * They sum to zero, so that a single lost bit shows. */
#include "oracle/numbers.h"
#include "oracle/random.h"

#include <stdlib.h>

enum {
    THIRD_BYTES = 64 << 10, /* two of the sum's tiles */
    WIDEST_SPAN = 56
};

static const sw_type types[] = {SW_F16, SW_BF16, SW_F32, SW_F64};

/* Large terms of one sign, so that partial sums grow, and a few small ones with their last bit set.
 * Then the large ones negated, and then the small ones. */
static numbers cancelling_terms(sw_type type, uint64_t top_field, uint64_t span) {
    const int fraction_bits = format_of(type).fraction_bits;
    const uint64_t fraction = (uint64_t)POW2(fraction_bits) - 1;
    const int64_t third = 8 * THIRD_BYTES / (1 + format_of(type).exponent_bits + fraction_bits);
    const numbers terms = new_numbers(type, 3 * third);
    const uint64_t sign = one_in(2) ? top_bit(type) : 0;
    for (int64_t i = 0; i < third; i++) {
        const int small = one_in(16);
        /* An f64 is split in two, and a clear bit above ones makes the lower part its largest.
         * A thread's elements lie whole rows of 16-byte vectors apart, and get the same bit. */
        const uint64_t clear = type == SW_F64 ? UINT64_C(8) << i / 2 % 8 : 0;
        const uint64_t bits =
            small ? (top_field - span) << fraction_bits | (random_bits() & fraction) | 1
                  : top_field << fraction_bits | (fraction & ~clear);
        terms.bits[i] = sign | bits;
        terms.bits[i + (small ? 2 : 1) * third] = terms.bits[i] ^ top_bit(type);
    }
    return terms;
}

START_TEST(no_span_of_exponents_loses_a_bit) {
    const sw_type type = types[_i];
    const uint64_t last_field = (uint64_t)POW2(format_of(type).exponent_bits) - 2;
    const sw_array sum = new_vector(test_stream, SW_F64, 1, NULL);
    for (uint64_t span = 0; span <= WIDEST_SPAN && span <= last_field; span++) {
        /* Down among the subnormals, in the middle, and where a partial sum could overflow. */
        const uint64_t fields[] = {span + span % 2, (last_field + span) / 2,
                                   last_field - span % 12};
        for (int i = 0; i < LENGTH(fields); i++) {
            const numbers terms = cancelling_terms(type, fields[i] > span ? fields[i] : span, span);
            const sw_array input = upload_numbers(&terms);
            ASSERT_OK(sw_reduce(test_stream, SW_SUM, &sum, &input, NULL));
            ck_assert_msg(holds(test_stream, &sum, &(double){0}), "%s, field %d, span %d",
                          sw_type_name(type), (int)fields[i], (int)span);
            free_array(test_stream, &input);
            free(terms.bits);
        }
    }
    free_array(test_stream, &sum);
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_loop_test(tests, no_span_of_exponents_loses_a_bit, 0, LENGTH(types));
}
