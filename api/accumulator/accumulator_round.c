/* sw_accumulator_round turns an accumulator's cells into results. */
#include "api/accumulator/accumulator_state.h"
#include "api/core/layout.h"

enum {
    ACCUMULATOR,
    RESULT,
    SECOND,
    OPERAND_COUNT
};

typedef struct rounding {
    const sw_accumulator *accumulator;
    const sw_array *result;
    sw_round_options options;
} rounding;

static sw_layout pair_with(const sw_array *words, const sw_array *output) {
    return sw_layout_make(words->ndim, words->shape, sw_strides_of(words, 0),
                          sw_strides_of(output, 0));
}

static sw_status copy_counters(const sw_stream *stream, const sw_array *to, const sw_array *from) {
    const sw_copy_problem problem = {sizeof problem, to->data, from->data, pair_with(to, from),
                                     sizeof(uint64_t)};
    return SW_CALL_SLOT(stream, copy, &problem);
}

/* The outputs may differ in their axes of length 1, so the cells take the shape of each. */
static sw_layout cells_with(const sw_accumulator *self, const sw_array *output) {
    const sw_array cells = sw_view_cells(self, output);
    return pair_with(&cells, output);
}

static sw_status round_cells(const sw_stream *stream, const sw_call *call, const rounding *asked) {
    const sw_accumulator *self = asked->accumulator;
    const bool finds_position = sw_finds_position(self->form.op);
    const sw_array *value = finds_position ? asked->options.value : asked->result;
    const sw_array *second = finds_position ? asked->result : asked->options.value;
    const sw_round_problem problem = {.size = sizeof problem,
                                      .form = self->form,
                                      .cells = self->words.data,
                                      .value = value ? value->data : NULL,
                                      .position = finds_position ? second->data : NULL,
                                      .maximum = second && !finds_position ? second->data : NULL,
                                      .kept = cells_with(self, value ? value : asked->result),
                                      .kept_second =
                                          cells_with(self, second ? second : asked->result),
                                      .value_type = value ? value->type : self->form.type};
    return sw_slot_status(stream->device, stream->device->table.round_cells(call, &problem),
                          call->why);
}

/* The mean is that of its own cells. */
static sw_status round_variances(const sw_stream *stream, const sw_call *call,
                                 const rounding *asked) {
    const sw_accumulator *self = asked->accumulator;
    if (asked->options.value) {
        SW_TRY(round_cells(stream, call,
                           &(rounding){.accumulator = self, .result = asked->options.value}));
    }
    const sw_array squares = sw_view_squares(self, asked->result);
    sw_round_problem problem = {.size = sizeof problem,
                                .form = self->squares,
                                .cells = squares.data,
                                .value = asked->result->data,
                                .kept = pair_with(&squares, asked->result),
                                .value_type = asked->result->type,
                                .sum_form = self->form,
                                .sums = self->words.data,
                                .ddof = asked->options.ddof};
    problem.form.op = self->spec.op;
    problem.kept_second = problem.kept;
    return sw_slot_status(stream->device, stream->device->table.round_cells(call, &problem),
                          call->why);
}

static sw_status queue_round(const sw_stream *stream, const sw_call *call, const void *work) {
    const rounding *asked = work;
    const sw_accumulator *self = asked->accumulator;
    if (self->cells == 0) {
        return SW_OK;
    }
    if (asked->options.outside) {
        const sw_array counters = sw_view_counters(self);
        SW_TRY(copy_counters(stream, asked->options.outside, &counters));
    }
    if (self->form.op != 0 && !sw_is_count(self)) {
        return (sw_is_variance(self) ? round_variances : round_cells)(stream, call, asked);
    }
    const sw_array cells = sw_view_cells(self, asked->result);
    return copy_counters(stream, asked->result, &cells);
}

static sw_status check_histogram(const sw_stream *stream, const rounding *asked,
                                 sw_operand *operands) {
    const sw_accumulator *self = asked->accumulator;
    const sw_array *outside = asked->options.outside;
    SW_TRY(sw_check_operand(stream, "result", asked->result, SW_WRITE, &operands[RESULT]));
    SW_TRY(sw_check_sum_type("result", asked->result, self->result.type));
    SW_TRY(sw_check_shape("result", asked->result, self->result.ndim, self->result.shape));
    if (outside) {
        SW_TRY(sw_check_typed_operand(stream, "options.outside", outside, SW_WRITE, SW_U64,
                                      &operands[SECOND]));
        SW_TRY(sw_check_shape("options.outside", outside, self->outside.ndim, self->outside.shape));
    }
    return SW_OK;
}

static sw_status check_reduction(const sw_stream *stream, const rounding *asked,
                                 sw_operand *operands) {
    const sw_accumulator *self = asked->accumulator;
    const sw_reduction reduction = {.op = self->spec.op,
                                    .result = asked->result,
                                    .input = &(sw_array){.type = self->spec.type},
                                    .options = {.value = asked->options.value}};
    return sw_check_results(stream, &reduction, &self->result, &operands[RESULT]);
}

sw_status sw_accumulator_round(sw_stream *stream, sw_accumulator *self, const sw_array *result,
                               const sw_round_options *options) {
    rounding asked = {.accumulator = self, .result = result};
    sw_operand operands[OPERAND_COUNT] = {0};
    SW_TRY(sw_read_sized("options", options, &asked.options, sizeof asked.options));
    SW_TRY(sw_check_accumulator(stream, "accumulator", self, &operands[ACCUMULATOR]));
    const bool is_histogram = sw_is_histogram(self);
    if (is_histogram ? asked.options.value : asked.options.outside) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.%s is set, and the accumulator is for %s",
                       is_histogram ? "value" : "outside", self->description.chars);
    }
    SW_TRY(sw_check_ddof(self->spec.op, asked.options.ddof));
    SW_TRY((is_histogram ? check_histogram : check_reduction)(stream, &asked, operands));
    const sw_request request = {.operation = SW_OPERATION_ROUND,
                                .label = "round",
                                .subject = result,
                                .resources = &asked.options.resources,
                                .can_fault = sw_op_has(self->form.op, SW_OP_INTEGRAL) &&
                                             sw_type_kind_of(self->form.type) != SW_KIND_FLOAT,
                                .queue = queue_round,
                                .work = &asked};
    return sw_submit(stream, operands, OPERAND_COUNT, &request);
}
