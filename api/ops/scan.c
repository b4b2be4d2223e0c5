/* Scans along an axis. */
#include "api/core/layout.h"
#include "api/ops/operation.h"
#include "api/ops/reduce_checks.h"

#include <inttypes.h>

enum {
    RESULT,
    INPUT,
    OFFSETS,
    OPERAND_COUNT
};

static const char *label_of(sw_reduce_op op) {
    return op == SW_SUM ? "scan sum" : op == SW_MIN ? "scan min" : op == SW_MAX ? "scan max" : NULL;
}

static sw_status check_arrays(const sw_stream *stream, sw_reduce_op op, const sw_array *result,
                              const sw_array *input, sw_operand *operands) {
    SW_TRY(sw_check_operand(stream, "input", input, SW_READ, &operands[INPUT]));
    SW_TRY(sw_check_operand(stream, "result", result, SW_WRITE, &operands[RESULT]));
    sw_type expected = input->type;
    SW_TRY(sw_reduce_type(op, input->type, &expected));
    if (!label_of(op)) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "op is %s, and a scan takes sum, min or max",
                       sw_reduce_op_name(op));
    }
    SW_TRY((op == SW_SUM ? sw_check_sum_type : sw_check_type)("result", result, expected));
    return sw_check_shape("result", result, input->ndim, input->shape);
}

static void simplify(const sw_array *result, const sw_array *input, const sw_scan_options *options,
                     sw_scan_problem *problem) {
    const int32_t axis = options->axis;
    const sw_strides from = sw_strides_of(input, 0);
    const sw_strides to = sw_strides_of(result, 0);
    problem->length = input->shape[axis];
    problem->input_stride = problem->length > 1 ? input->strides[axis] * from.width : from.width;
    problem->result_stride = problem->length > 1 ? result->strides[axis] * to.width : to.width;
    problem->can_overflow = sw_can_overflow(problem->op, input->type, problem->length);
    int64_t shape[SW_MAX_DIMS];
    problem->inner_lines = 1;
    for (int32_t each = 0; each < input->ndim; each++) {
        shape[each] = each == axis ? 1 : input->shape[each];
        problem->inner_lines *= each > axis ? shape[each] : 1;
    }
    sw_layout_set(&problem->lines, input->ndim, shape, from, to);
    char *starts[2] = {input->data, result->data};
    if (!problem->can_overflow) {
        sw_layout_reorder(&problem->lines, 1, starts);
    }
    problem->input = starts[0];
    problem->result = starts[1];
    const sw_array *offsets = options->offsets;
    if (offsets && offsets->shape[0] > 0) {
        /* A lone offset is read twice, as an empty segment, so that it is checked too. */
        const bool is_lone = offsets->shape[0] == 1;
        problem->offsets = offsets->data;
        problem->segments = is_lone ? 1 : offsets->shape[0] - 1;
        problem->offsets_stride =
            is_lone ? 0 : offsets->strides[0] * (int64_t)sw_type_bytes(offsets->type);
        problem->offsets_base = options->offsets_base;
        problem->offsets_type = offsets->type;
    }
}

sw_status sw_scan(sw_stream *stream, sw_reduce_op op, const sw_array *result, const sw_array *input,
                  const sw_scan_options *options) {
    sw_scan_options known;
    SW_TRY(sw_read_sized("options", options, &known, sizeof known));
    SW_TRY(sw_check_flags("options.flags", known.flags, SW_SKIP_NAN | SW_EXCLUSIVE));
    SW_TRY(sw_check_offsets_base(known.offsets, known.offsets_base));
    sw_operand operands[OPERAND_COUNT] = {0};
    SW_TRY(check_arrays(stream, op, result, input, operands));
    SW_TRY(sw_check_axis("options.axis", &known.axis, "an input", input));
    if (known.offsets) {
        SW_TRY(sw_check_operand(stream, "options.offsets", known.offsets, SW_READ,
                                &operands[OFFSETS]));
        SW_TRY(sw_check_offsets_vector("options.offsets", known.offsets));
    }
    sw_scan_problem problem = {.size = sizeof problem,
                               .op = op,
                               .flags = known.flags,
                               .type = input->type,
                               .result_type = result->type};
    if (operands[INPUT].count > 0) {
        simplify(result, input, &known, &problem);
    }
    const sw_request request = {.operation = SW_OPERATION_SCAN,
                                .can_fault = problem.can_overflow || problem.offsets,
                                .label = label_of(op),
                                .subject = input,
                                .resources = &known.resources,
                                .problems = &problem,
                                .problem_count = operands[INPUT].count > 0};
    return sw_submit(stream, operands, OPERAND_COUNT, &request);
}
