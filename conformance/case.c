#include "case.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int64_t conf_count(const conf_shape *shape) {
    uint64_t count = 1; /* unsigned, because it may wrap on its way to a zero */
    for (int axis = 0; axis < shape->ndim; axis++) {
        count *= (uint64_t)shape->lengths[axis];
    }
    return (int64_t)count;
}

conf_operand conf_array(sw_type type, conf_shape shape, conf_layout layout) {
    conf_operand operand = {.type = type, .shape = shape, .layout = layout};
    int64_t stride = layout == LAYOUT_STEPPED ? 3 : 1;
    for (int step = 0; step < shape.ndim; step++) {
        const int axis = layout == LAYOUT_TRANSPOSED ? step : shape.ndim - 1 - step;
        if (layout == LAYOUT_BROADCAST || (layout == LAYOUT_SAME_ROWS && axis == 0) ||
            (layout == LAYOUT_SAME_COLUMNS && step == 0)) {
            continue;
        }
        const bool backward = layout == LAYOUT_REVERSED || (layout == LAYOUT_FLIPPED && axis == 0);
        operand.strides[axis] = backward ? -stride : stride;
        if (layout != LAYOUT_SLIDING) {
            stride = stride * shape.lengths[axis] + (layout == LAYOUT_PADDED && step == 0 ? 3 : 0);
        }
    }
    return operand;
}

void conf_add_pitch(conf_operand *operand, int64_t pitch) {
    operand->pitch = pitch;
    operand->strides[0] += operand->strides[0] < 0 ? -pitch : pitch;
}

conf_storage conf_storage_of(const conf_operand *operand) {
    if (operand->type == 0 || conf_count(&operand->shape) == 0) {
        return (conf_storage){0, 0};
    }
    conf_storage storage = {1, 0};
    for (int axis = 0; axis < operand->shape.ndim; axis++) {
        const int64_t reach = operand->strides[axis] * (operand->shape.lengths[axis] - 1);
        storage.count += conf_max(reach, -reach);
        storage.origin += conf_max(-reach, 0);
    }
    return storage;
}

void conf_set(conf_formula *formula, sw_type type, int64_t position, int64_t value) {
    conf_add_mark(formula, (conf_mark){position, 1, 1, conf_from_integer(type, value)});
}

/* ---- Calls ---------------------------------------------------------------------------------- */

conf_case conf_alloc_case(uint64_t bytes) {
    const conf_shape ends = SHAPE(bytes < 128 ? (int64_t)bytes : 128);
    conf_case test = conf_copy_case(conf_array(SW_U8, ends, LAYOUT_DENSE),
                                    conf_array(SW_U8, ends, LAYOUT_DENSE));
    test.op = OP_ALLOC;
    test.block_bytes = bytes;
    test.operands[ROLE_IN].before = test.operands[ROLE_OUT].after = conf_ramp(1, 1);
    return test;
}

conf_case conf_fill_case(conf_operand to) {
    conf_case test = conf_copy_case(to, conf_array(to.type, SCALAR, LAYOUT_DENSE));
    test.op = OP_FILL;
    test.operands[ROLE_IN].place = ON_HOST;
    return test;
}

conf_case conf_copy_case(conf_operand to, conf_operand from) {
    return (conf_case){.op = OP_COPY, .operands = {[ROLE_OUT] = to, [ROLE_IN] = from}};
}

/* Stated apart from sw_reduce_type, which the suite also judges. */
static sw_type default_result(sw_reduce_op op, sw_type input) {
    if (conf_finds_position(op)) {
        return SW_I64;
    }
    if (conf_finds_extreme(op) || conf_is_float(input)) {
        return input;
    }
    if (op != SW_SUM) {
        return SW_F64;
    }
    return sw_type_kind_of(input) == SW_KIND_SIGNED ? SW_I64 : SW_U64;
}

static conf_case reduction(sw_reduce_op op, conf_operand input, conf_shape results) {
    conf_case test = {.op = OP_REDUCE, .reduce_op = op, .operands = {[ROLE_IN] = input}};
    test.operands[ROLE_OUT] = conf_array(default_result(op, input.type), results, LAYOUT_DENSE);
    if (op == SW_MINMAX) {
        test.operands[ROLE_EXTRA] = test.operands[ROLE_OUT];
    }
    return test;
}

conf_case conf_reduce_case(sw_reduce_op op, conf_operand input) {
    return conf_axes_case(op, input, 0);
}

conf_case conf_axes_case(sw_reduce_op op, conf_operand input, uint32_t axes) {
    conf_shape kept = SCALAR;
    bool has_no_terms = false;
    for (int axis = 0; axis < input.shape.ndim; axis++) {
        if (conf_reduces_axis(axes, axis)) {
            has_no_terms = has_no_terms || input.shape.lengths[axis] == 0;
        } else {
            kept.lengths[kept.ndim++] = input.shape.lengths[axis];
        }
    }
    conf_case test = reduction(op, input, kept);
    test.axes = axes;
    test.status = has_no_terms && conf_finds_extreme(op) ? SW_ERROR_ARGUMENT : SW_OK;
    return test;
}

conf_case conf_segments_case(sw_reduce_op op, conf_operand input, conf_operand offsets) {
    conf_case test = reduction(op, input, SHAPE(conf_count(&offsets.shape) - 1));
    test.operands[ROLE_INDEX] = offsets;
    return test;
}

conf_case conf_histogram_case(conf_operand samples, int64_t bins, sw_bound lo, sw_bound hi) {
    return (conf_case){
        .op = OP_HISTOGRAM,
        .operands = {[ROLE_OUT] = conf_array(SW_U64, SHAPE(bins), LAYOUT_DENSE),
                     [ROLE_EXTRA] = conf_array(SW_U64, SHAPE(SW_OUTSIDE_COUNT), LAYOUT_DENSE),
                     [ROLE_IN] = samples},
        .bins = {.size = sizeof(sw_bins), .count = bins, .lo = lo, .hi = hi}};
}

conf_case conf_unit_bins_case(conf_operand samples, int64_t bins) {
    return conf_histogram_case(samples, bins, sw_bound_i64(0), sw_bound_i64(bins));
}

void conf_count_along(conf_case *test, uint32_t axes) {
    const conf_shape *samples = &test->operands[ROLE_IN].shape;
    conf_shape counts = SCALAR;
    for (int axis = 0; axis < samples->ndim; axis++) {
        if (!conf_reduces_axis(axes, axis)) {
            counts.lengths[counts.ndim++] = samples->lengths[axis];
        }
    }
    conf_shape outside = counts;
    outside.lengths[outside.ndim++] = SW_OUTSIDE_COUNT;
    for (int variable = 0; variable <= test->other_count; variable++) {
        counts.lengths[counts.ndim++] = conf_member(test, variable)->bins.count;
    }
    test->axes = axes;
    test->operands[ROLE_OUT] = conf_array(test->operands[ROLE_OUT].type, counts, LAYOUT_DENSE);
    test->operands[ROLE_EXTRA] = conf_array(SW_U64, outside, LAYOUT_DENSE);
}

void conf_weigh(conf_case *test, conf_operand weights, sw_type result) {
    test->operands[ROLE_WEIGHTS] = weights;
    test->operands[ROLE_OUT].type = result != 0 ? result : default_result(SW_SUM, weights.type);
}

void conf_join(conf_op op, conf_case *members, int count) {
    members->op = op;
    members->others = members + 1;
    members->other_count = count - 1;
    for (int i = 1; i < count; i++) {
        conf_operand *operands = members[i].operands;
        if (op == OP_JOINT) {
            operands[ROLE_OUT] = operands[ROLE_EXTRA] = (conf_operand){0};
        } else {
            operands[ROLE_IN] = (conf_operand){0};
        }
    }
    if (op == OP_JOINT) {
        conf_count_along(members, members->axes);
    }
}

conf_case conf_index_case(conf_op op, conf_operand table, conf_operand index, conf_operand values) {
    return (conf_case){.op = op,
                       .operands = {[ROLE_OUT] = op == OP_SCATTER ? table : values,
                                    [ROLE_IN] = op == OP_SCATTER ? values : table,
                                    [ROLE_INDEX] = index}};
}

conf_shape conf_values_shape(const conf_shape *table, const conf_shape *index) {
    conf_shape values = *index;
    for (int axis = 1; axis < table->ndim; axis++) {
        values.lengths[values.ndim++] = table->lengths[axis];
    }
    return values;
}

/* ---- Names ---------------------------------------------------------------------------------- */

const char *conf_case_name(const conf_case *test) {
    return test->name;
}

__attribute__((format(printf, 2, 3))) static void append(conf_case *test, const char *format, ...) {
    const size_t used = strlen(test->name);
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it starts on the line above */
    vsnprintf(test->name + used, sizeof test->name - used, format, arguments);
    va_end(arguments);
}

static void append_word(conf_case *test, char separator, bool applies, const char *word) {
    if (applies && word[0] != '\0') {
        append(test, "%c%s", separator, word);
    }
}

static void append_operand(conf_case *test, const conf_operand *operand) {
    static const char *const layouts[] = {CONF_LAYOUTS(CONF_NAME)};
    append(test, "/%s", sw_type_name(operand->type));
    for (int axis = 0; axis < operand->shape.ndim; axis++) {
        append(test, "%c%" PRId64, axis == 0 ? '.' : 'x', operand->shape.lengths[axis]);
    }
    append_word(test, '.', true, layouts[operand->layout]);
    if (operand->pitch != 0) {
        append(test, ".pitch%" PRId64, operand->pitch);
    }
    if (operand->misalignment != 0) {
        append(test, "+%" PRId64, operand->misalignment);
    }
    append_word(test, '.', operand->place == ON_HOST, "host");
    append_word(test, '.', operand->place == ON_PEER, "peer");
    append_word(test, '.', true, conf_pattern_name(operand->pattern));
    if (operand->pattern == PATTERN_SPAN || conf_is_for_offsets(operand->pattern) ||
        conf_makes_groups(operand->pattern) || operand->pattern == PATTERN_TEAMS) {
        append(test, "%" PRId64, operand->span);
    }
    if (operand->odds != 0) {
        const bool spoils = conf_is_for_offsets(operand->pattern) ||
                            conf_is_for_edges(operand->pattern) ||
                            conf_is_for_indices(operand->pattern);
        append(test, ".%s1in%" PRId64, spoils ? "bad" : "", operand->odds);
    }
}

static void append_bound(conf_case *test, const char *prefix, sw_bound bound) {
    if (bound.kind == SW_BOUND_FLOAT) {
        append(test, "%s%.17gf", prefix, bound.real);
    } else if (bound.high > 0) {
        append(test, "%s18446744073709551616", prefix);
    } else {
        append(test, "%s%s%" PRIu64, prefix, bound.high < 0 ? "-" : "",
               bound.high < 0 ? 0 - bound.low : bound.low);
    }
}

static void append_options(conf_case *test) {
    if (test->op == OP_HISTOGRAM) {
        append_bound(test, "/", test->bins.lo);
        append_bound(test, ":", test->bins.hi);
    }
    append_word(test, '/', test->op == OP_BINCOUNT, "bincount");
    append_word(test, '/', test->op == OP_CHANNELS, "channels");
    append_word(test, '/', test->op == OP_JOINT, "joint");
    for (int i = 0; test->op == OP_JOINT && i < test->other_count; i++) {
        append(test, "+%s", sw_type_name(test->others[i].operands[ROLE_IN].type));
    }
    const char *prefix = "/axes";
    for (int axis = 0; axis < SW_MAX_DIMS; axis++) {
        if ((test->axes >> axis & 1) != 0) {
            append(test, "%s%d", prefix, axis);
            prefix = "+";
        }
    }
    append_word(test, ',', (test->bins.flags & SW_CLOSED) != 0, "closed");
    append_word(test, ',', (test->flags & SW_SKIP_NAN) != 0, "skip-nan");
    append_word(test, ',', test->combine == SW_COMBINE_ADD, "add");
    append_word(test, ',', test->combine == SW_COMBINE_MIN, "min");
    append_word(test, ',', test->combine == SW_COMBINE_MAX, "max");
    append_word(test, ',', (test->flags & SW_UNIQUE) != 0, "unique");
    append_word(test, ',', (test->flags & SW_ALL_OR_NOTHING) != 0, "all-or-nothing");
    append_word(test, ',', (test->flags & SW_ACCUMULATE) != 0, "accumulate");
    append_word(test, ',', test->base == 1, "base1");
    append_word(test, ',', test->locality == SW_LOCALITY_LOCAL, "hint-local");
    append_word(test, ',', test->locality == SW_LOCALITY_RANDOM, "hint-random");
    append_word(test, ',', (test->call & CALL_LEAST) != 0, "least");
    append_word(test, ',', (test->call & CALL_BETWEEN) != 0, "between");
    append_word(test, ',', (test->call & CALL_RECORD) != 0, "record");
    append_word(test, ',', (test->call & CALL_TWICE) != 0, "twice");
    append_word(test, ',', (test->call & CALL_STREAM) != 0, "stream");
}

void conf_name_case(conf_case *test, const char *group, const char *label) {
    static const char *const ops[] = {
        [OP_ALLOC] = "alloc",         [OP_FILL] = "fill",       [OP_COPY] = "copy",
        [OP_HISTOGRAM] = "histogram", [OP_SCATTER] = "scatter", [OP_GATHER] = "gather"};
    static const int inputs_first[] = {ROLE_IN, ROLE_INDEX, ROLE_WEIGHTS, ROLE_OUT, ROLE_EXTRA};
    const conf_op op = conf_is_histogram(test->op) ? OP_HISTOGRAM : test->op;
    test->name[0] = '\0';
    append(test, "%s/%s", op == OP_REDUCE ? sw_reduce_op_name(test->reduce_op) : ops[op], group);
    if (label != NULL) {
        append(test, "/%s", label);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(inputs_first); i++) {
        if (test->operands[inputs_first[i]].type != 0) {
            append_operand(test, &test->operands[inputs_first[i]]);
        }
    }
    append_options(test);
}
