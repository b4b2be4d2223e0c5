#include "layout.h"
#include "memory.h"
#include "operation.h"

#include <inttypes.h>

enum {
    RESULT,
    INPUT,
    VALUE
};

const char *sw_reduce_op_name(sw_reduce_op op) {
    switch (op) {
#define OP_CASE(enumerator, value, name)                                                           \
    case enumerator:                                                                               \
        return name;
        SW_REDUCE_OPS(OP_CASE)
#undef OP_CASE
    }
    return NULL;
}

static bool finds_position(sw_reduce_op op) {
    return op == SW_ARGMIN || op == SW_ARGMAX;
}

sw_status sw_reduce_type(sw_reduce_op op, sw_type input, sw_type *result) {
    SW_TRY(sw_require(result, "result"));
    if (!sw_reduce_op_name(op)) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "op is %d, which is not an sw_reduce_op", (int)op);
    }
    SW_TRY(sw_check_real("input", input));
    const sw_type_kind kind = sw_type_kind_of(input);
    if (finds_position(op) || (op == SW_SUM && kind == SW_KIND_SIGNED)) {
        *result = SW_I64;
    } else {
        *result = op == SW_SUM && kind == SW_KIND_UNSIGNED ? SW_U64 : input;
    }
    return SW_OK;
}

static sw_status check_axes(uint32_t axes, const sw_array *input) {
    if (axes >> input->ndim != 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "options.axes is 0x%" PRIx32 ", and input has only %" PRId32 " axes", axes,
                       input->ndim);
    }
    for (int32_t axis = 0; axes != 0 && axis < input->ndim; axis++) {
        if ((axes >> axis & 1U) == 0 && input->shape[axis] != 1) {
            return SW_FAIL(SW_ERROR_UNSUPPORTED,
                           "options.axes is 0x%" PRIx32 ", which keeps axis %" PRId32
                           ", and only whole arrays can be reduced",
                           axes, axis);
        }
    }
    return SW_OK;
}

static sw_status check_output(const sw_stream *stream, const char *name, const sw_array *array,
                              sw_operand *operand) {
    SW_TRY(sw_check_operand(stream, name, array, SW_WRITE, operand));
    if (operand->count != 1) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s has %" PRId64 " elements, and must have 1", name,
                       operand->count);
    }
    return SW_OK;
}

static sw_status check_arrays(const sw_stream *stream, sw_reduce_op op, const sw_array *result,
                              const sw_array *input, const sw_reduce_options *options,
                              sw_operands *operands) {
    SW_TRY(sw_check_operand(stream, "input", input, SW_READ, &operands->at[INPUT]));
    sw_type result_type = input->type;
    SW_TRY(sw_reduce_type(op, input->type, &result_type));
    SW_TRY(check_axes(options->axes, input));
    SW_TRY(check_output(stream, "result", result, &operands->at[RESULT]));
    if (op != SW_SUM || sw_type_kind_of(result_type) != SW_KIND_FLOAT ||
        sw_type_kind_of(result->type) != SW_KIND_FLOAT) {
        SW_TRY(sw_check_type("result", result, result_type));
    }
    if (options->value) {
        if (!finds_position(op)) {
            return SW_FAIL(SW_ERROR_ARGUMENT,
                           "options.value is for argmin and argmax, and op is %s",
                           sw_reduce_op_name(op));
        }
        SW_TRY(check_output(stream, "options.value", options->value, &operands->at[VALUE]));
        SW_TRY(sw_check_type("options.value", options->value, input->type));
    }
    if (operands->at[INPUT].count == 0 && op != SW_SUM) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "input is empty, and %s needs at least 1 element",
                       sw_reduce_op_name(op));
    }
    return SW_OK;
}

static sw_reduce_problem simplify(sw_reduce_op op, const sw_array *result, const sw_array *input,
                                  const sw_reduce_options *options) {
    sw_reduce_problem problem = {
        .size = sizeof problem, .op = op, .flags = options->flags, .type = input->type};
    char *start = input->data;
    if (finds_position(op)) {
        problem.layout = sw_layout_of(input);
        problem.position = result->data;
        problem.value = options->value ? options->value->data : NULL;
        problem.value_type = input->type;
    } else {
        problem.layout = sw_layout_in_memory_order(input, &start);
        problem.value = result->data;
        problem.value_type = result->type;
    }
    problem.input = start;
    return problem;
}

static sw_status queue_empty_sum(const sw_stream *stream, const sw_call *call, const void *result) {
    (void)call;
    return sw_fill_zero(stream, result);
}

static sw_status queue_reduce(const sw_stream *stream, const sw_call *call, const void *problem) {
    return sw_slot_status(stream->device, stream->device->table.reduce(call, problem), call->why);
}

sw_status sw_reduce(sw_stream *stream, sw_reduce_op op, const sw_array *result,
                    const sw_array *input, const sw_reduce_options *options) {
    sw_reduce_options known;
    SW_TRY(sw_read_sized("options", options, &known, sizeof known));
    SW_TRY(sw_check_flags("options.flags", known.flags, SW_SKIP_NAN));
    sw_operands operands = {0};
    SW_TRY(check_arrays(stream, op, result, input, &known, &operands));
    const sw_device *device = stream->device;
    SW_TRY(sw_check_supported(stream, SW_OPERATION_REDUCE, device->table.reduce != NULL));

    sw_job job = {.operation = SW_OPERATION_REDUCE,
                  .resources = &known.resources,
                  .queue = queue_empty_sum,
                  .work = result};
    sw_reduce_problem problem;
    if (operands.at[INPUT].count > 0) {
        problem = simplify(op, result, input, &known);
        job.can_fault = op == SW_SUM && sw_type_kind_of(input->type) != SW_KIND_FLOAT;
        job.queue = queue_reduce;
        job.work = &problem;
        if (device->table.reduce_scratch) {
            job.scratch = device->table.reduce_scratch(device->handle, &problem);
        }
    }
    return sw_run(stream, &operands, &job);
}
