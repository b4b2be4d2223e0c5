/* Merging accumulators. A carry is a merge with nothing. */
#include "api/accumulator/accumulator_state.h"

#include <string.h>

/* `from` is on the accumulator's device, or NULL to carry. */
static sw_status merge_words(sw_stream *stream, const sw_accumulator *self, const int64_t *from,
                             const sw_operand *operands, size_t count) {
    int64_t *into = self->words.data;
    sw_merge_problem problems[2];
    sw_request request = {.operation = SW_OPERATION_MERGE,
                          .label = from ? "merge" : "carry",
                          .subject = &self->words,
                          .resources = &(sw_resources){0},
                          .problems = problems};
    if (self->cells > 0 && (from || self->form.words > SW_CELL_LIMBS)) {
        problems[request.problem_count++] =
            (sw_merge_problem){sizeof *problems, self->form, into, from, self->cells};
    }
    const int64_t first = self->cells * self->form.words;
    if (self->cells > 0 && sw_is_variance(self)) {
        problems[request.problem_count++] = (sw_merge_problem){
            sizeof *problems, self->squares, into + first, from ? from + first : NULL, self->cells};
    } else if (self->counters > 0 && from) {
        problems[request.problem_count++] = (sw_merge_problem){
            sizeof *problems, sw_counter_form, into + first, from + first, self->counters};
    }
    return sw_submit(stream, operands, count, &request);
}

sw_status sw_accumulator_carry(sw_stream *stream, sw_accumulator *self) {
    sw_operand operand;
    SW_TRY(sw_check_accumulator(stream, "accumulator", self, &operand));
    return merge_words(stream, self, NULL, &operand, 1);
}

sw_status sw_accumulator_merge(sw_stream *stream, sw_accumulator *into,
                               const sw_accumulator *from) {
    sw_operand operands[2];
    SW_TRY(sw_check_accumulator(stream, "into", into, &operands[0]));
    SW_TRY(sw_require(from, "from"));
    if (into == from) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "into and from are the same accumulator");
    }
    if (into->head_words != from->head_words ||
        memcmp(into->head, from->head, (size_t)into->head_words * sizeof *into->head) != 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "into and from differ: into is for %s; from is for %s",
                       into->description.chars, from->description.chars);
    }
    if (sw_same_device(from->words.device, stream->device)) {
        SW_TRY(sw_check_array("from", &from->words, SW_READ, &operands[1]));
        return merge_words(stream, into, from->words.data, operands, 2);
    }
    SW_TRY(sw_refuse_if_captured(stream, "a merge from another device, which waits"));
    sw_array copy;
    SW_TRY(sw_array_alloc(stream, SW_I64, 1, from->words.shape, &copy));
    sw_status status = sw_copy(stream, &copy, &from->words);
    if (status == SW_OK) {
        status = merge_words(stream, into, copy.data, operands, 1);
    }
    const sw_status freed = sw_free(stream, copy.data);
    return status == SW_OK ? freed : status;
}
