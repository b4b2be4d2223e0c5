#include "conformance/cases/reduce/reduce_cases.h"

#include "conformance/harness/case_name.h"
#include "conformance/harness/inputs.h"

#include <inttypes.h>

conf_reduction conf_reduction_of(sw_reduce_op op) {
    switch (op) {
    case SW_SUM:
        break;
    case SW_MEAN:
        return (conf_reduction){.steps.divides = true};
    case SW_SUMSQ:
        return (conf_reduction){.steps.squares = true};
    case SW_NORM2:
        return (conf_reduction){.steps = {.squares = true, .takes_root = true}};
    case SW_VAR:
    case SW_STD:
        return (conf_reduction){.deviates = true};
    case SW_COUNT:
        return (conf_reduction){.counts = true};
    case SW_MIN:
    case SW_MAX:
        return (conf_reduction){.finds_extreme = true};
    case SW_MINMAX:
        return (conf_reduction){.finds_extreme = true, .has_two_results = true};
    case SW_ARGMIN:
    case SW_ARGMAX:
        return (conf_reduction){.finds_extreme = true, .finds_position = true};
    }
    return (conf_reduction){0};
}

static bool reduce(const conf_call *call) {
    const sw_reduce_options options = {.size = sizeof options,
                                       .resources = call->resources,
                                       .flags = call->test->flags,
                                       .axes = call->test->axes,
                                       .value = conf_optional(call, ROLE_EXTRA),
                                       .offsets = conf_optional(call, ROLE_INDEX),
                                       .offsets_base = call->test->base,
                                       .ddof = call->test->ddof};
    if (call->test->op == &conf_dot) {
        return CONF_QUEUE(call, sw_dot, &call->arrays[ROLE_OUT], &call->arrays[ROLE_IN],
                          &call->arrays[ROLE_WEIGHTS], &options);
    }
    return CONF_QUEUE(call, sw_reduce, call->test->reduce_op, &call->arrays[ROLE_OUT],
                      &call->arrays[ROLE_IN], &options);
}

static void name_options(conf_case *test) {
    conf_append_axes(test);
    conf_append_word(test, ',', (test->flags & SW_SKIP_NAN) != 0, "skip-nan");
    conf_append_word(test, ',', test->base == 1, "base1");
    if (test->ddof != 0) {
        conf_append(test, ",ddof%" PRId64, test->ddof);
    }
}

static bool write_pattern(const conf_case *test, int role, unsigned char *first) {
    conf_source source = conf_source_of(test, role);
    source.steps = conf_reduction_of(test->reduce_op).steps;
    conf_write_by_result(test, role, source, first);
    return true;
}

static void describe_accumulator(const conf_call *call, sw_accumulator_spec *spec, sw_bins *bins) {
    (void)bins;
    spec->op = call->test->reduce_op;
    spec->flags |= call->test->op == &conf_dot ? SW_PRODUCTS : 0;
    spec->type = call->arrays[ROLE_IN].type;
    spec->offsets = conf_optional(call, ROLE_INDEX);
}

const conf_operation conf_reduce = {.roles = {"result", "value", "input", "input offsets"},
                                    .call = reduce,
                                    .name_options = name_options,
                                    .write_pattern = write_pattern,
                                    .describe_accumulator = describe_accumulator};

const conf_operation conf_dot = {.name = "dot",
                                 .roles = {"result", NULL, "input a", "input offsets", "input b"},
                                 .call = reduce,
                                 .name_options = name_options,
                                 .write_pattern = write_pattern,
                                 .describe_accumulator = describe_accumulator};

/* The suite states this apart from sw_reduce_type, which it also judges. */
static sw_type default_result(conf_reduction row, sw_type input) {
    if (row.finds_extreme) {
        return row.finds_position ? SW_I64 : input;
    }
    if (row.counts) {
        return SW_I64;
    }
    const bool is_plain = !row.steps.squares && !row.steps.divides && !row.deviates;
    return is_plain || conf_is_float(input) ? conf_sum_type(input) : SW_F64;
}

static conf_case reduction(sw_reduce_op op, conf_operand input, conf_shape results) {
    conf_case test = {.op = &conf_reduce, .reduce_op = op, .operands = {[ROLE_IN] = input}};
    test.operands[ROLE_OUT] =
        conf_dense(default_result(conf_reduction_of(op), input.type), results);
    if (conf_reduction_of(op).has_two_results) {
        test.operands[ROLE_EXTRA] = test.operands[ROLE_OUT];
    }
    return test;
}

conf_case conf_reduce_case(sw_reduce_op op, conf_operand input) {
    return conf_axes_case(op, input, 0);
}

conf_case conf_axes_case(sw_reduce_op op, conf_operand input, uint32_t axes) {
    conf_case test = reduction(op, input, conf_kept_shape(&input.shape, axes));
    test.axes = axes;
    for (int axis = 0; conf_reduction_of(op).finds_extreme && axis < input.shape.ndim; axis++) {
        if (conf_reduces_axis(axes, axis) && input.shape.lengths[axis] == 0) {
            test.status = SW_ERROR_ARGUMENT;
        }
    }
    return test;
}

conf_case conf_segments_case(sw_reduce_op op, conf_operand input, conf_operand offsets) {
    conf_shape results = input.shape;
    results.lengths[0] = conf_count(&offsets.shape) - 1;
    conf_case test = reduction(op, input, results);
    test.operands[ROLE_INDEX] = offsets;
    return test;
}
