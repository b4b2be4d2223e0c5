/* All-reducing words of device memory. Only MPI's own operations on integers are used, which are
 * exact in any order, and which a network may do itself. */
#include "mpi/allreduce.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    /* This bounds a call's words, because MPI counts in an int and takes buffers of its own. */
    MOST_AT_ONCE = 1 << 24,
    POSITION_CELL_WORDS = 3,
    KEY = 1
};

typedef struct exchange {
    sw_array array; /* This is on the device, and has 8-byte elements. */
    uint64_t rule;
    uint64_t fingerprint;
    const char *what;
    int64_t count;
    uint64_t *words; /* These are on the host. Room for the rule's keys follows them. */
} exchange;

static sw_status fetch(sw_stream *stream, exchange *self) {
    SW_MPI_TRY(sw_mpi_from_library(sw_array_count(&self->array, &self->count)));
    const int64_t keys = self->rule == SW_MERGE_MAX_BY_KEY ? self->count / POSITION_CELL_WORDS : 0;
    self->words = calloc((size_t)(self->count + keys) + 1, sizeof *self->words);
    if (!self->words) {
        return sw_mpi_fail(SW_ERROR_OUT_OF_MEMORY, "no host memory for %" PRId64 " words",
                           self->count + keys);
    }
    return sw_mpi_from_library(sw_download(stream, self->words, &self->array));
}

static sw_status combine(MPI_Comm ranks, uint64_t *words, int64_t count, MPI_Datatype type,
                         MPI_Op op) {
    for (int64_t done = 0; done < count; done += MOST_AT_ONCE) {
        const int piece = (int)(count - done < MOST_AT_ONCE ? count - done : MOST_AT_ONCE);
        SW_MPI_CALL(MPI_Allreduce, MPI_IN_PLACE, words + done, piece, type, op, ranks);
    }
    return SW_OK;
}

static void flip_top_bits(uint64_t *words, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        words[i] ^= UINT64_C(1) << 63;
    }
}

/* The words are compared as signed, because some releases of MPI do that to unsigned ones
 * anyway. */
static sw_status take_largest(MPI_Comm ranks, uint64_t *words, int64_t count) {
    flip_top_bits(words, count);
    SW_MPI_TRY(combine(ranks, words, count, MPI_INT64_T, MPI_MAX));
    flip_top_bits(words, count);
    return SW_OK;
}

/* Only the ranks that hold the best key of a cell keep its position. */
static sw_status drop_beaten_positions(MPI_Comm ranks, const exchange *self) {
    const int64_t cells = self->count / POSITION_CELL_WORDS;
    uint64_t *best = self->words + self->count;
    for (int64_t i = 0; i < cells; i++) {
        best[i] = self->words[POSITION_CELL_WORDS * i + KEY];
    }
    SW_MPI_TRY(take_largest(ranks, best, cells));
    for (int64_t i = 0; i < cells; i++) {
        uint64_t *cell = self->words + POSITION_CELL_WORDS * i;
        cell[KEY + 1] = cell[KEY] == best[i] ? cell[KEY + 1] : 0;
    }
    return SW_OK;
}

static sw_status merge_words(MPI_Comm ranks, const exchange *self) {
    if (self->rule == SW_MERGE_ADD) {
        return combine(ranks, self->words, self->count, MPI_UINT64_T, MPI_SUM);
    }
    SW_MPI_TRY(self->rule == SW_MERGE_MAX_BY_KEY ? drop_beaten_positions(ranks, self) : SW_OK);
    return take_largest(ranks, self->words, self->count);
}

/* Returns a status that every rank has. `prepared` is how this rank has fared so far, and `stored`
 * is then how it fared in keeping the merged words. */
static sw_status allreduce(MPI_Comm ranks, sw_stream *stream, exchange *self, sw_status prepared,
                           sw_status *stored) {
    prepared = prepared == SW_OK ? fetch(stream, self) : prepared;
    sw_status status = sw_mpi_agree_on(ranks, prepared, self->fingerprint, self->what);
    if (status == SW_OK && prepared == SW_OK) {
        status = merge_words(ranks, self);
    }
    if (status == SW_OK) {
        *stored = sw_upload(stream, &self->array, self->words);
    }
    free(self->words);
    return status;
}

sw_status sw_mpi_merge(MPI_Comm ranks, sw_stream *stream, sw_accumulator *accumulator,
                       sw_status prepared, sw_status *stored) {
    sw_accumulator_info info = {.size = sizeof info, .description = ""};
    if (prepared == SW_OK) {
        prepared = sw_mpi_from_library(sw_accumulator_get_info(accumulator, &info));
    }
    exchange self = {info.words, info.merge_rule, info.fingerprint, info.description, 0, NULL};
    SW_MPI_TRY(allreduce(ranks, stream, &self, prepared, stored));
    *stored = *stored == SW_OK ? sw_accumulator_carry(stream, accumulator) : *stored;
    return SW_OK;
}

sw_status sw_mpi_finish(MPI_Comm ranks, sw_stream *stream, sw_status status) {
    return sw_mpi_agree(ranks, status == SW_OK ? sw_sync(stream, NULL) : status, NULL);
}

sw_status sw_mpi_allreduce(MPI_Comm ranks, sw_stream *stream, sw_accumulator *accumulator) {
    const sw_status carried = sw_mpi_from_library(sw_accumulator_carry(stream, accumulator));
    sw_status stored = SW_OK;
    SW_MPI_TRY(sw_mpi_merge(ranks, stream, accumulator, carried, &stored));
    return sw_mpi_finish(ranks, stream, stored);
}

static sw_status check_counts(const sw_array *counts) {
    int64_t count = 0;
    if (!counts) {
        return sw_mpi_fail(SW_ERROR_ARGUMENT, "counts is NULL");
    }
    SW_MPI_TRY(sw_mpi_from_library(sw_array_count(counts, &count)));
    return counts->type == SW_U64
               ? SW_OK
               : sw_mpi_fail(SW_ERROR_ARGUMENT,
                             "counts has type %s, and must have type u64. Weighted bins are merged "
                             "exactly only in an accumulator",
                             sw_type_name(counts->type));
}

sw_status sw_mpi_allreduce_counts(MPI_Comm ranks, sw_stream *stream, const sw_array *counts) {
    sw_mpi_terms terms = {"counts of "};
    exchange self = {.rule = SW_MERGE_ADD, .what = terms.text};
    const sw_status checked = check_counts(counts);
    if (checked == SW_OK) {
        self.array = *counts;
        sw_mpi_append_shape(&terms, counts->ndim, counts->shape);
        self.fingerprint = sw_mpi_fingerprint(&terms);
    }
    sw_status stored = SW_OK;
    SW_MPI_TRY(allreduce(ranks, stream, &self, checked, &stored));
    return sw_mpi_finish(ranks, stream, stored);
}
