/* An accumulator's life: making, clearing and destroying it. */
#include "api/accumulator/accumulator_state.h"

#include "api/memory/fill.h"

#include <stdlib.h>

/* ---- Views of its memory -------------------------------------------------------------------- */

static sw_array view_words(const sw_accumulator *self, int64_t first, int64_t words_each,
                           const sw_array *like) {
    sw_array view = *like;
    view.device = self->words.device;
    view.type = SW_I64;
    view.data = self->words.data ? (int64_t *)self->words.data + first : NULL;
    for (int32_t axis = view.ndim - 1; axis >= 0; axis--) {
        view.strides[axis] = words_each;
        words_each *= self->cells > 0 ? view.shape[axis] : 1;
    }
    return view;
}

sw_array sw_view_cells(const sw_accumulator *self, const sw_array *like) {
    return view_words(self, 0, self->form.words, like);
}

sw_array sw_view_squares(const sw_accumulator *self, const sw_array *like) {
    return view_words(self, self->cells * self->form.words, self->squares.words, like);
}

sw_array sw_view_counters(const sw_accumulator *self) {
    sw_array view = view_words(self, self->cells * self->form.words, 1, &self->outside);
    view.type = SW_U64;
    return view;
}

static const int64_t *host_tables(const sw_accumulator *self) {
    return self->head + self->head_words - 1 - self->table_words;
}

sw_array sw_view_table(const sw_accumulator *self, int32_t table) {
    sw_array view = self->tables[table];
    view.device = self->words.device;
    view.data = (int64_t *)self->words.data + self->words.shape[0] +
                ((const int64_t *)view.data - host_tables(self));
    return view;
}

/* ---- Making and destroying ------------------------------------------------------------------ */

static sw_status check_backend(const sw_stream *stream, const sw_accumulator *self) {
    const sw_accumulator_spec *spec = &self->spec;
    const sw_reduce_op op = sw_is_count(self) ? self->form.op : spec->op;
    const sw_needs needs = {.features = sw_is_weighted(self) ? SW_FEATURE_CELLS
                                        : sw_is_dot(self) || sw_is_variance(self)
                                            ? SW_FEATURE_MOMENT_CELLS
                                            : 0,
                            .reductions = sw_is_histogram(self) ? 0 : SW_KNOWN(op),
                            .variant = sw_reduce_op_name(spec->op)};
    SW_TRY(sw_check_support(stream, SW_OPERATION_ACCUMULATE, &needs));
    if (sw_is_variance(self)) {
        const sw_needs of_cells = {.reductions = SW_KNOWN(SW_MEAN) | SW_KNOWN(SW_SUMSQ),
                                   .variant = "mean or sumsq"};
        SW_TRY(sw_check_support(stream, SW_OPERATION_ACCUMULATE, &of_cells));
    }
    for (int32_t i = 0; i < spec->variable_count; i++) {
        SW_TRY(sw_check_known_type(stream, "spec.sample_types", spec->sample_types[i]));
    }
    return spec->type != 0 ? sw_check_known_type(stream, "spec", spec->type) : SW_OK;
}

sw_status sw_plan_accumulator(sw_stream *stream, const sw_accumulator_spec *spec,
                              sw_accumulator **accumulator) {
    sw_accumulator *self = *accumulator = calloc(1, sizeof *self);
    if (!self) {
        return SW_FAIL(SW_ERROR_OUT_OF_MEMORY, "no host memory for an accumulator");
    }
    SW_TRY(sw_read_spec(spec, self));
    SW_TRY(check_backend(stream, self));
    SW_TRY(sw_refuse_if_captured(stream, "making an accumulator, which waits for the device"));
    SW_TRY(sw_write_head(stream, self));
    SW_TRY(sw_check_own_offsets(self));
    sw_describe_accumulator(self);
    return SW_OK;
}

void sw_forget_accumulator(sw_accumulator *self) {
    if (self) {
        free(self->head);
        free(self);
    }
}

static sw_status upload_words(sw_stream *stream, int64_t *to, const void *from, int64_t count) {
    return count > 0 ? SW_CALL_SLOT(stream, upload, to, from, (uint64_t)count * sizeof *to) : SW_OK;
}

static sw_status fill_memory(sw_stream *stream, sw_accumulator *self, const void *words) {
    int64_t *memory = self->words.data;
    const int64_t count = self->words.shape[0];
    if (self->table_words > 0) {
        SW_TRY(upload_words(stream, memory + count, host_tables(self), self->table_words));
    }
    if (words) {
        SW_TRY(upload_words(stream, memory, words, count));
    }
    SW_TRY(words ? sw_accumulator_carry(stream, self) : sw_accumulator_reset(stream, self));
    return sw_stream_wait(stream);
}

sw_status sw_house_accumulator(sw_stream *stream, sw_accumulator *self, const void *words) {
    sw_array memory;
    const int64_t count = self->words.shape[0] + self->table_words;
    SW_TRY(sw_array_alloc(stream, SW_I64, 1, &count, &memory));
    self->words.data = memory.data;
    self->words.device = stream->device;
    const sw_status status = fill_memory(stream, self, words);
    if (status != SW_OK) {
        sw_free(stream, memory.data);
    }
    return status;
}

sw_status sw_accumulator_create(sw_stream *stream, const sw_accumulator_spec *spec,
                                sw_accumulator **accumulator) {
    SW_TRY(sw_require(stream, "stream"));
    SW_TRY(sw_require(accumulator, "accumulator"));
    sw_accumulator *self = NULL;
    sw_status status = sw_plan_accumulator(stream, spec, &self);
    if (status == SW_OK) {
        status = sw_house_accumulator(stream, self, NULL);
    }
    if (status == SW_OK) {
        *accumulator = self;
    } else {
        sw_forget_accumulator(self);
    }
    return status;
}

sw_status sw_check_accumulator(const sw_stream *stream, const char *name,
                               const sw_accumulator *self, sw_operand *operand) {
    SW_TRY(sw_require(self, name));
    return sw_check_typed_operand(stream, name, &self->words, SW_WRITE, SW_I64, operand);
}

sw_status sw_accumulator_destroy(sw_stream *stream, sw_accumulator *self) {
    if (self) {
        sw_operand operand;
        SW_TRY(sw_check_accumulator(stream, "accumulator", self, &operand));
        SW_TRY(sw_free(stream, self->words.data));
        sw_forget_accumulator(self);
    }
    return SW_OK;
}

sw_status sw_accumulator_reset(sw_stream *stream, sw_accumulator *self) {
    sw_operand operand;
    SW_TRY(sw_check_accumulator(stream, "accumulator", self, &operand));
    return operand.count > 0 ? sw_fill_zero(stream, &self->words) : SW_OK;
}

sw_status sw_accumulator_get_info(const sw_accumulator *self, sw_accumulator_info *info) {
    SW_TRY(sw_require(self, "accumulator"));
    SW_TRY(sw_require(info, "info"));
    SW_TRY(sw_check_struct_size("info", info->size, sizeof *info));
    const sw_reduce_op op = self->spec.op;
    const sw_accumulator_info known = {.spec = &self->spec,
                                       .description = self->description.chars,
                                       .fingerprint = (uint64_t)self->head[self->head_words - 1],
                                       .words = self->words,
                                       .result = self->result,
                                       .export_bytes = sw_export_bytes(self),
                                       .head_bytes = (uint64_t)self->head_words * sizeof(int64_t),
                                       .merge_rule = sw_finds_position(op)  ? SW_MERGE_MAX_BY_KEY
                                                     : sw_finds_extreme(op) ? SW_MERGE_MAX
                                                                            : SW_MERGE_ADD};
    sw_write_sized(info, &known, sizeof known);
    return SW_OK;
}
