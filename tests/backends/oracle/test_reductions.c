/* Reductions of random views, over random axes or segments, into random views. The answers come
 * from loops over the caller's own shape and strides, and so test the library's simplifier too. */
#include "tests/backends/oracle/answers.h"
#include "tests/backends/oracle/seeded.h"
#include "tests/backends/oracle/view.h"

#include <stdlib.h>

enum {
    MAX_ELEMENTS = 6000,
    MAX_SEGMENT_BITS = 10
};

/* A call's input and options, and the elements of each of its results. */
typedef struct trial {
    int round;
    const view *input;
    sw_reduce_options options;
    extents kept; /* a reduced axis has length 1 here */
    int64_t count;
    numbers *parts;
    int lacks_extremes; /* it reduces an axis of length 0 */
    sw_fault bad_offsets;
} trial;

static const sw_fault no_fault = {.kind = SW_FAULT_NONE, .position = -1};

static void note_fault(sw_fault *fault, sw_fault_kind kind, int64_t position) {
    if (fault->count++ == 0) {
        fault->kind = kind;
        fault->position = position;
    }
}

static trial new_trial(const view *input, extents kept, int round) {
    trial made = {.round = round,
                  .input = input,
                  .options = {.size = sizeof made.options, .flags = one_in(2) ? SW_SKIP_NAN : 0},
                  .kept = kept,
                  .count = 1,
                  .bad_offsets = no_fault};
    for (int32_t axis = 0; axis < kept.ndim; axis++) {
        made.count *= kept.shape[axis];
    }
    made.parts = calloc((size_t)made.count + 1, sizeof *made.parts);
    ck_assert_ptr_nonnull(made.parts);
    return made;
}

/* Keeps all the axes of length 1, or none, or drops some and adds others. */
static extents result_extents(const extents *kept) {
    const int64_t style = random_between(0, 2);
    extents size = {0};
    for (int32_t axis = 0; axis < kept->ndim; axis++) {
        if (style == 2 && size.ndim + kept->ndim - axis < SW_MAX_DIMS && one_in(3)) {
            size.shape[size.ndim++] = 1;
        }
        if (kept->shape[axis] != 1 || style == 0 || (style == 2 && one_in(2))) {
            size.shape[size.ndim++] = kept->shape[axis];
        }
    }
    return size;
}

static int finds_position(sw_reduce_op op) {
    return op == SW_ARGMIN || op == SW_ARGMAX;
}

static int finds_extreme(sw_reduce_op op) {
    return op == SW_MIN || op == SW_MAX || op == SW_MINMAX || finds_position(op);
}

static sw_type random_result_type(sw_reduce_op op, sw_type input) {
    if (finds_extreme(op)) {
        return finds_position(op) ? SW_I64 : input;
    }
    return op == SW_SUM && !is_float(input) ? integer_sum_type(input)
                                            : (sw_type)random_between(SW_F16, SW_F64);
}

/* Writes the answers to the models, and returns the fault. `second` may be NULL. */
static sw_fault model(sw_reduce_op op, const trial *of, const view *result, const view *second) {
    const uint32_t flags = of->options.flags;
    sw_fault overflows = no_fault;
    for (int64_t i = 0; i < of->count; i++) {
        const numbers *part = &of->parts[i];
        const answer first = finds_extreme(op)
                                 ? expected_extreme(part, op == SW_MAX || op == SW_ARGMAX, flags)
                                 : expected_sum(op, part, result->array.type, flags);
        set_element(result, i, finds_position(op) ? (uint64_t)first.position : first.bits);
        if (second != NULL) {
            set_element(second, i,
                        op == SW_MINMAX ? expected_extreme(part, 1, flags).bits : first.bits);
        }
        if (first.overflows) {
            note_fault(&overflows, SW_FAULT_OVERFLOW, i);
        }
    }
    return of->bad_offsets.count > 0 ? of->bad_offsets : overflows;
}

static void try_op(sw_reduce_op op, const trial *of) {
    const sw_type type = of->input->array.type;
    const view result = published_output(random_result_type(op, type), result_extents(&of->kept));
    const view second = published_output(type, result_extents(&of->kept));
    const sw_array record =
        new_vector(test_stream, SW_U8, sizeof(sw_fault), &(sw_fault){9, 9, 9, 9});
    sw_reduce_options options = of->options;
    options.value = op == SW_MINMAX || (finds_position(op) && one_in(2)) ? &second.array : NULL;
    options.resources.fault = one_in(2) ? record.data : NULL;

    const int refused = finds_extreme(op) && of->lacks_extremes;
    ASSERT_STATUS(sw_reduce(test_stream, op, &result.array, &of->input->array, &options),
                  refused ? SW_ERROR_ARGUMENT : SW_OK);
    sw_fault for_stream =
        refused ? no_fault : model(op, of, &result, options.value ? &second : NULL);
    if (options.resources.fault != NULL && !refused) {
        sw_fault found;
        ASSERT_OK(sw_download(test_stream, &found, &record));
        ASSERT_FAULT(found, for_stream.kind, for_stream.count, for_stream.position);
        for_stream = no_fault;
    }
    check_fault((sw_fault_kind)for_stream.kind, (int64_t)for_stream.count, for_stream.position,
                of->round);
    free_array(test_stream, &record);
    check_and_free(&result, sw_reduce_op_name(op), of->round);
    check_and_free(&second, "a second result", of->round);
}

static void try_every_op(const trial *of) {
    /* test_moments.c has the others. */
    for (sw_reduce_op op = SW_SUM; op <= SW_NORM2; op++) {
        try_op(op, of);
    }
    free(of->parts);
    check_and_free(of->input, "an input", of->round);
}

/* The result that the input's element at a row-major position goes to. */
static int64_t result_of(const trial *of, int64_t position) {
    const sw_array *input = &of->input->array;
    int64_t result = 0;
    int64_t step = 1;
    for (int32_t axis = input->ndim - 1; axis >= 0; axis--) {
        result += position % input->shape[axis] % of->kept.shape[axis] * step;
        step *= of->kept.shape[axis];
        position /= input->shape[axis];
    }
    return result;
}

static void try_axes(sw_type type, int round) {
    const extents size = random_extents(SW_MAX_DIMS, MAX_ELEMENTS);
    const view input = random_input(type, size);
    const uint32_t axes = one_in(6) ? 0 : (uint32_t)random_between(0, POW2(size.ndim) - 1);
    extents kept = size;
    int64_t length = 1;
    for (int32_t axis = 0; axis < size.ndim; axis++) {
        if (axes == 0 || (axes >> axis & 1U)) {
            length *= size.shape[axis];
            kept.shape[axis] = 1;
        }
    }
    trial made = new_trial(&input, kept, round);
    made.options.axes = axes;
    made.lacks_extremes = length == 0;

    const numbers list = elements(&input);
    const numbers grouped = new_numbers(type, list.count);
    for (int64_t i = 0; i < made.count; i++) {
        made.parts[i] = (numbers){type, 0, grouped.bits + i * length};
    }
    for (int64_t position = 0; position < list.count; position++) {
        numbers *part = &made.parts[result_of(&made, position)];
        part->bits[part->count++] = list.bits[position];
    }
    try_every_op(&made);
    free(list.bits);
    free(grouped.bits);
}

START_TEST(over_axes) {
    for (int round = 0, end = rounds(180); round < end; round++) {
        try_axes((sw_type)(SW_I8 + round % SW_F64), round);
    }
}
END_TEST

/* Segments of about even length, with empty and long ones among them. */
static void choose_offsets(const view *offsets, int64_t length) {
    const sw_type type = offsets->array.type;
    const int64_t bad_odds = one_in(3) ? 1 + random_size(7) : INT32_MAX;
    const int64_t long_odds = one_in(2) ? offsets->count : INT32_MAX;
    int64_t at = one_in(2) ? 0 : random_between(0, length / 2);
    for (int64_t i = 0; i < offsets->count; i++) {
        const uint64_t good = (uint64_t)(at < length ? at : length);
        /* After a descent, good segments overlap. The last two look good cut short or unsigned. */
        const uint64_t bad[] = {good - 1,
                                (uint64_t)random_between(0, length),
                                (uint64_t)length + 1,
                                random_element(type),
                                good + POW2(32),
                                good | top_bit(type)};
        set_element(offsets, i, one_in(bad_odds) ? RANDOM_ITEM(bad) : good);
        at += random_between(0, one_in(long_odds) ? length : 1 + 2 * length / offsets->count);
    }
    publish(offsets);
}

static void try_segments(sw_type type, int round) {
    static const sw_type offset_types[] = {SW_I32, SW_U32, SW_I64, SW_U64};
    const int64_t length = one_in(30) ? 0 : random_size(13);
    const int64_t segments = one_in(30) ? 0 : random_size(MAX_SEGMENT_BITS);
    const view input = random_input(type, (extents){1, {length}});
    const view offsets =
        random_view(test_device, RANDOM_ITEM(offset_types), (extents){1, {segments + 1}}, INPUT);
    choose_offsets(&offsets, length);
    trial made = new_trial(&input, (extents){1, {segments}}, round);
    made.options.offsets = &offsets.array;
    made.options.axes = (uint32_t)one_in(2);

    const numbers list = elements(&input);
    const numbers ends = elements(&offsets);
    for (int64_t i = 0; i < segments; i++) {
        /* The bits of a negative offset are far above any length here. */
        const uint64_t begin = ends.bits[i];
        const uint64_t end = ends.bits[i + 1];
        if (begin <= end && end <= (uint64_t)length) {
            made.parts[i] = (numbers){type, (int64_t)(end - begin), list.bits + begin};
        } else {
            made.parts[i] = (numbers){.type = type};
            note_fault(&made.bad_offsets, SW_FAULT_OFFSET, i);
        }
    }
    try_every_op(&made);
    check_and_free(&offsets, "the offsets", round);
    free(list.bits);
    free(ends.bits);
}

START_TEST(over_segments) {
    for (int round = 0, end = rounds(120); round < end; round++) {
        try_segments((sw_type)(SW_I8 + round % SW_F64), round);
    }
}
END_TEST

void add_tests(TCase *tests) {
    use_device(tests, NULL);
    tcase_add_test(tests, over_axes);
    tcase_add_test(tests, over_segments);
}
