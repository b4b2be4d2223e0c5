#include "cli/commands/grouping.h"

#include "arithmetic/element.h"
#include "cli/commands/result_type.h"
#include "cli/format/number.h"
#include "cli/stream/job_inputs.h"
#include "cli/stream/job_output.h"

#include <inttypes.h>

typedef struct keyed_reduction {
    sw_reduce_op op;
    sw_reduce_options options;
    host_array *input;
    host_array *keys;
    int64_t groups;
} keyed_reduction;

static exit_status load(job *self, const char *path, const grouping *by, keyed_reduction *how) {
    TRY(job_load(self, "input", path, &self->dtype, &how->input));
    TRY(job_expect_real(self, how->input));
    TRY(job_load(self, "keys", by->keys_path, &by->keys_dtype, &how->keys));
    const host_array *input = how->input;
    const host_array *keys = how->keys;
    if (!sw_is_integer(keys->type)) {
        return FAIL("%s: keys must have an integer type, not %s", keys->name,
                    sw_type_name(keys->type));
    }
    if (input->shape.ndim == 0) {
        return FAIL("%s: a scalar has no rows to group", input->name);
    }
    if (keys->shape.ndim != 1 || keys->count != input->shape.lengths[0]) {
        return FAIL("%s has shape %s, but it needs (%" PRId64 ",): one key for each row of %s",
                    keys->name, format_shape(&keys->shape).text, input->shape.lengths[0],
                    input->name);
    }
    return EXIT_OK;
}

/* Negative keys are left for the reduction to report. */
static int64_t groups_named_by(const host_array *keys, int64_t base) {
    const uint64_t sign_bit = sw_integer_sign_bit(keys->type);
    const size_t width = element_bytes(keys->type);
    int64_t groups = 0;
    for (size_t offset = 0; offset < keys->bytes; offset += width) {
        const uint64_t key = sw_load_bits(keys->data + offset, (uint32_t)width);
        groups = key & sign_bit ? groups : MAX(groups, (int64_t)MIN(key, INT64_MAX - 1) + 1 - base);
    }
    return groups;
}

/* minmax stacks its two results on a new first axis. */
static exit_status describe_results(const keyed_reduction *how, sw_type out_type,
                                    host_array *results) {
    const host_array *input = how->input;
    const int32_t stacks = sw_finds_both_extremes(how->op);
    if (stacks + input->shape.ndim > SW_MAX_DIMS) {
        return FAIL(
            "%s: it has %d dimensions, which leaves none for minmax to stack its results on",
            input->name, SW_MAX_DIMS);
    }
    array_shape shape = {stacks + input->shape.ndim, {2}};
    memcpy(shape.lengths + stacks, input->shape.lengths,
           (size_t)input->shape.ndim * sizeof(int64_t));
    shape.lengths[stacks] = how->groups;
    results[0] = (host_array){.name = "the result for each group", .shape = shape};
    if (sw_finds_position(how->op)) {
        results[1] = (host_array){.name = "the extreme", .type = input->type, .shape = shape};
    }
    return choose_result_type(how->op, input, out_type, &results[0].type);
}

static sw_status view_layer(const sw_array *stack, int64_t layer, sw_array *view) {
    const sw_status status = sw_view_slice(stack, 0, layer, layer + 1, 1, view);
    return status == SW_OK ? sw_view_reshape(view, stack->ndim - 1, stack->shape + 1, view)
                           : status;
}

static sw_status queue_reduce(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                              const void *parameters) {
    const keyed_reduction *how = parameters;
    sw_array outputs[2] = {results[0], results[1]};
    const bool stacks = sw_finds_both_extremes(how->op);
    sw_status status = SW_OK;
    for (int64_t layer = 0; stacks && status == SW_OK && layer < 2; layer++) {
        status = view_layer(&results[0], layer, &outputs[layer]);
    }
    sw_reduce_options options = how->options;
    options.keys = &inputs[1];
    options.value = stacks || sw_finds_position(how->op) ? &outputs[1] : NULL;
    return status == SW_OK ? sw_reduce(stream, how->op, &outputs[0], &inputs[0], &options) : status;
}

static void explain_fault(const operation *op, const sw_fault *fault) {
    const keyed_reduction *how = op->parameters;
    const host_array *keys = how->keys;
    if (fault->kind == SW_FAULT_OVERFLOW) {
        explain_overflow(how->input->name, &op->results[0], fault);
        return;
    }
    const number_text value = format_faulty_element(keys, fault);
    print_error("%s: %" PRIu64 " %s out of range. The first, at position %" PRId64
                ", is %s, but there %s %" PRId64 " group%s, numbered from %" PRId64,
                keys->name, fault->count, fault->count == 1 ? "key is" : "keys are",
                fault->position, value.text, how->groups == 1 ? "is" : "are", how->groups,
                how->groups == 1 ? "" : "s", how->options.keys_base);
}

exit_status reduce_groups(const invocation *call, job *self, const grouping *by, sw_reduce_op op,
                          sw_reduce_options options, sw_type out_type) {
    if (self->team->size > 1) {
        return FAIL_USAGE("--by runs in one process, so several ranks cannot share it");
    }
    TRY(expect_operands(call, 2, "OP FILE, with --by"));
    keyed_reduction how = {.op = op, .options = options};
    how.options.keys_base = by->base;
    TRY(load(self, call->operands[1], by, &how));
    how.groups = by->groups >= 0 ? by->groups : groups_named_by(how.keys, by->base);
    json_object_set_new(self->report, "groups", signed_to_json(how.groups));
    operation work = {.inputs = {how.input, how.keys},
                      .parameters = &how,
                      .queue = queue_reduce,
                      .explain = explain_fault};
    TRY(describe_results(&how, out_type, work.results));
    self->result_type = work.results[0].type;
    TRY(job_compute(self, &work));
    if (sw_finds_position(op) && job_lists_elements(self)) {
        TRY(job_expect(self, 1, &self->outcome.results[1]));
        TRY(job_store(self, 1, &self->outcome.results[1]));
        job_report_stored(self, "value", 1, 0, 1);
    }
    return job_write_outcome(self);
}
