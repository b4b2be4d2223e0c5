/* Exporting an accumulator, and checking the bytes that are imported. */
#include "api/accumulator/accumulator_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A body has the number of bodies that were added to make it, the state, and the two halves of its
 * checksum. */
enum {
    WORD_BYTES = sizeof(int64_t),
    BODY_OTHER_WORDS = 3,
    MOST_PARTS = 1 << 30
};

uint64_t sw_export_bytes(const sw_accumulator *self) {
    return (uint64_t)(self->head_words + self->words.shape[0] + BODY_OTHER_WORDS) * WORD_BYTES;
}

/* The checksum starts from the head's, once for each part, so a sum of bodies of different specs
 * fails it. */
static int64_t body_checksum(const sw_accumulator *self, const char *body) {
    const __int128 start = (__int128)sw_word_at(body, 0) * self->head[self->head_words - 1];
    return sw_checksum((int64_t)(start % SW_CHECKSUM_PRIME), body + WORD_BYTES,
                       self->words.shape[0]);
}

sw_status sw_accumulator_export(sw_stream *stream, const sw_accumulator *self, void *bytes,
                                uint64_t capacity) {
    sw_operand state;
    SW_TRY(sw_check_accumulator(stream, "accumulator", self, &state));
    SW_TRY(sw_require(bytes, "bytes"));
    if (capacity < sw_export_bytes(self)) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "capacity is %" PRIu64 ", and the export takes %" PRIu64 " bytes", capacity,
                       sw_export_bytes(self));
    }
    SW_TRY(sw_refuse_if_captured(stream, "an export, which waits for the device"));
    SW_TRY(sw_accumulator_carry(stream, (sw_accumulator *)self)); /* A carry keeps the value. */
    char *body = (char *)bytes + self->head_words * WORD_BYTES;
    if (state.count > 0) {
        SW_TRY(SW_CALL_SLOT(stream, download, body + WORD_BYTES, self->words.data, state.bytes));
    }
    SW_TRY(sw_stream_wait(stream));
    memcpy(bytes, self->head, (size_t)self->head_words * WORD_BYTES);
    memcpy(body, &(int64_t){1}, WORD_BYTES);
    const int64_t checksum = body_checksum(self, body);
    const int64_t halves[] = {checksum & SW_DIGIT_MASK, checksum >> 32};
    memcpy(body + WORD_BYTES + state.bytes, halves, sizeof halves);
    return sw_sync(stream, NULL);
}

/* ---- Importing ------------------------------------------------------------------------------ */

#define DAMAGED(...) SW_FAIL(SW_ERROR_ARGUMENT, "the exported accumulator is damaged: " __VA_ARGS__)

static sw_status check_frame(const char *bytes, uint64_t count) {
    if (count < WORD_BYTES || memcmp(bytes, SW_HEAD_MAGIC_BYTES, WORD_BYTES) != 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "the %" PRIu64 " bytes are not an exported accumulator",
                       count);
    }
    if (count < SW_HEAD_SPEC * WORD_BYTES) {
        return DAMAGED("it ends after %" PRIu64 " bytes", count);
    }
    const uint64_t head_words = (uint64_t)sw_word_at(bytes, SW_HEAD_WORDS);
    if (head_words <= SW_HEAD_SPEC || head_words > count / WORD_BYTES) {
        return DAMAGED("it has %" PRIu64 " bytes, and says that its head has %" PRIu64 " words",
                       count, head_words);
    }
    const int64_t last = (int64_t)head_words - 1;
    if (sw_word_at(bytes, last) != sw_checksum(1, bytes, last)) {
        return DAMAGED("its head fails its checksum");
    }
    if (sw_word_at(bytes, SW_HEAD_VERSION) != SW_ACCUMULATOR_FORMAT) {
        return SW_FAIL(SW_ERROR_UNSUPPORTED,
                       "the exported accumulator has format %" PRId64
                       ", and spanwide %s reads formats up to %d",
                       sw_word_at(bytes, SW_HEAD_VERSION), sw_version(), SW_ACCUMULATOR_FORMAT);
    }
    return SW_OK;
}

static sw_status plan_from_head(sw_stream *stream, int64_t *head, sw_accumulator **accumulator) {
    const int64_t head_words = head[SW_HEAD_WORDS];
    sw_stated_spec stated;
    if (!sw_read_head(head, head_words, &stated)) {
        return DAMAGED("its head of %" PRId64 " words is too short for its spec", head_words);
    }
    const sw_status status = sw_plan_accumulator(stream, &stated.spec, accumulator);
    if (status == SW_ERROR_ARGUMENT || status == SW_ERROR_SIZE_OVERFLOW) {
        sw_text cause = {""};
        sw_append(&cause, "%s", sw_last_error());
        return DAMAGED("%s", cause.chars);
    }
    if (status == SW_OK &&
        ((*accumulator)->head_words != head_words ||
         memcmp((*accumulator)->head, head, (size_t)head_words * WORD_BYTES) != 0)) {
        return DAMAGED("its head is not that of %s", (*accumulator)->description.chars);
    }
    return status;
}

static sw_status check_body(const sw_accumulator *self, const char *body) {
    const int64_t parts = sw_word_at(body, 0);
    if (!sw_is_within(parts, 1, sw_finds_extreme(self->spec.op) ? 1 : MOST_PARTS)) {
        return DAMAGED("it says that it is the sum of %" PRId64 " exports, of %s", parts,
                       self->description.chars);
    }
    const char *state = body + WORD_BYTES;
    const int64_t low = sw_word_at(state, self->words.shape[0]);
    const int64_t high = sw_word_at(state, self->words.shape[0] + 1);
    if (!sw_is_within(low, 0, parts * SW_DIGIT_MASK) ||
        !sw_is_within(high, 0, parts * (SW_DIGIT_MASK >> 3)) ||
        (((__int128)high << 32) + low) % SW_CHECKSUM_PRIME != body_checksum(self, body)) {
        return DAMAGED("its body fails its checksum%s",
                       parts > 1 ? ", or is a sum of exports with different specs" : "");
    }
    const sw_cell_form *later_form = sw_is_variance(self) ? &self->squares : &sw_counter_form;
    const int64_t later = sw_is_variance(self) ? self->cells : self->counters;
    for (int64_t cell = 0; cell < self->cells + later; cell++) {
        const sw_cell_form *form = cell < self->cells ? &self->form : later_form;
        if (!sw_is_possible_cell(self, cell, state, parts)) {
            return DAMAGED("no elements could give the words of cell %" PRId64, cell);
        }
        state += form->words * WORD_BYTES;
    }
    return SW_OK;
}

static sw_status import(sw_stream *stream, const char *bytes, uint64_t count,
                        sw_accumulator **accumulator) {
    SW_TRY(check_frame(bytes, count));
    const size_t head_bytes = (size_t)sw_word_at(bytes, SW_HEAD_WORDS) * WORD_BYTES;
    int64_t *aligned = malloc(head_bytes);
    if (!aligned) {
        return SW_FAIL(SW_ERROR_OUT_OF_MEMORY, "no host memory for a head of %zu bytes",
                       head_bytes);
    }
    const sw_status status =
        plan_from_head(stream, memcpy(aligned, bytes, head_bytes), accumulator);
    free(aligned);
    SW_TRY(status);
    if (count != sw_export_bytes(*accumulator)) {
        return DAMAGED("it has %" PRIu64 " bytes, and should have %" PRIu64, count,
                       sw_export_bytes(*accumulator));
    }
    SW_TRY(check_body(*accumulator, bytes + head_bytes));
    return sw_house_accumulator(stream, *accumulator, bytes + head_bytes + WORD_BYTES);
}

sw_status sw_accumulator_import(sw_stream *stream, const void *bytes, uint64_t count,
                                sw_accumulator **accumulator) {
    SW_TRY(sw_require(stream, "stream"));
    SW_TRY(sw_require(bytes, "bytes"));
    SW_TRY(sw_require(accumulator, "accumulator"));
    sw_accumulator *self = NULL;
    const sw_status status = import(stream, bytes, count, &self);
    if (status == SW_OK) {
        *accumulator = self;
    } else {
        sw_forget_accumulator(self);
    }
    return status;
}
