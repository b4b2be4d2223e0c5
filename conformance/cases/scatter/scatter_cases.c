#include "conformance/cases/scatter/scatter_cases.h"

#include "conformance/harness/case_name.h"

static bool scatter_or_gather(const conf_call *call) {
    const sw_index_options options = {.size = sizeof options,
                                      .resources = call->resources,
                                      .flags = call->test->flags,
                                      .locality = call->test->locality,
                                      .base = call->test->base,
                                      .combine = call->test->combine};
    const sw_array *out = &call->arrays[ROLE_OUT];
    const sw_array *in = &call->arrays[ROLE_IN];
    const sw_array *index = &call->arrays[ROLE_INDEX];
    const int32_t axis = call->test->axis;
    if (call->test->is_along_axis) {
        return call->test->op == &conf_scatter
                   ? CONF_QUEUE(call, sw_scatter_along_axis, out, index, in, axis, &options)
                   : CONF_QUEUE(call, sw_gather_along_axis, out, in, index, axis, &options);
    }
    return call->test->op == &conf_scatter ? CONF_QUEUE(call, sw_scatter, out, index, in, &options)
                                           : CONF_QUEUE(call, sw_gather, out, in, index, &options);
}

static void name_axes(conf_case *test) {
    const conf_operand *index = &test->operands[ROLE_INDEX];
    conf_append(test, ",along%d", (int)test->axis);
    const char *prefix = ",broadcast";
    for (int axis = 0; axis < index->shape.ndim; axis++) {
        if (index->strides[axis] == 0) {
            conf_append(test, "%s%d", prefix, axis);
            prefix = "+";
        }
    }
}

static void name_options(conf_case *test) {
    if (test->is_along_axis) {
        name_axes(test);
    }
    conf_append_word(test, ',', (test->flags & SW_FROM_END) != 0, "from-end");
    conf_append_word(test, ',', test->combine == SW_COMBINE_ADD, "add");
    conf_append_word(test, ',', test->combine == SW_COMBINE_MIN, "min");
    conf_append_word(test, ',', test->combine == SW_COMBINE_MAX, "max");
    conf_append_word(test, ',', (test->flags & SW_UNIQUE) != 0, "unique");
    conf_append_word(test, ',', (test->flags & SW_ALL_OR_NOTHING) != 0, "all-or-nothing");
    conf_append_word(test, ',', test->base == 1, "base1");
    conf_append_word(test, ',', test->locality == SW_LOCALITY_LOCAL, "hint-local");
    conf_append_word(test, ',', test->locality == SW_LOCALITY_RANDOM, "hint-random");
}

const conf_operation conf_scatter = {"scatter",
                                     {"table", NULL, "input values", "input index"},
                                     .call = scatter_or_gather,
                                     .name_options = name_options,
                                     .write_pattern = conf_write_index_input};
const conf_operation conf_gather = {"gather",
                                    {"values", NULL, "input table", "input index"},
                                    .call = scatter_or_gather,
                                    .name_options = name_options,
                                    .write_pattern = conf_write_index_input};

conf_case conf_index_case(const conf_operation *op, conf_operand table, conf_operand index,
                          conf_operand values) {
    return (conf_case){.op = op,
                       .operands = {[ROLE_OUT] = op == &conf_scatter ? table : values,
                                    [ROLE_IN] = op == &conf_scatter ? values : table,
                                    [ROLE_INDEX] = index}};
}
