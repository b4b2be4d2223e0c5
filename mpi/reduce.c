/* Reducing or dotting the ranks' shares: each goes into an accumulator, and those are merged. */
#include "mpi/allreduce.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct reduction {
    sw_reduce_op op;
    bool is_dot;
    const sw_array *result;
    const sw_array *share;
    const sw_array *factor;
    const sw_reduce_options *given;
    sw_reduce_options options; /* These are `given`, in this release's struct. */
    int64_t origin;            /* The share starts at this place on the joined axis. */
    int64_t length;            /* The joined axis has this length, which may be SW_ANY_LENGTH. */
} reduction;

static sw_status read_arguments(reduction *self) {
    const char *name = self->is_dot ? "a" : "share";
    if (!self->share || (self->is_dot && !self->factor)) {
        return sw_mpi_fail(SW_ERROR_ARGUMENT, "%s is NULL", self->share ? "b" : name);
    }
    int64_t count = 0;
    SW_MPI_TRY(sw_mpi_from_library(sw_array_count(self->share, &count)));
    if (self->share->ndim == 0) {
        return sw_mpi_fail(SW_ERROR_ARGUMENT, "%s has no axes, and is joined along axis 0", name);
    }
    const sw_reduce_options *options = &self->options;
    if (self->given) {
        const size_t size = self->given->size;
        if (size <= sizeof size || size > sizeof *options) {
            return sw_mpi_fail(SW_ERROR_ARGUMENT,
                               "options.size is %zu: set it to the struct's sizeof, %zu", size,
                               sizeof *options);
        }
        memcpy(&self->options, self->given, size);
    }
    const sw_resources *resources = &options->resources;
    const char *refused = resources->workspace || resources->fault || resources->query ? "resources"
                          : options->offsets_base ? "offsets_base"
                          : options->keys         ? "keys"
                          : options->keys_base    ? "keys_base"
                                                  : NULL;
    return refused ? sw_mpi_fail(SW_ERROR_ARGUMENT,
                                 "options.%s is set, and must be zero across ranks", refused)
                   : SW_OK;
}

static bool keeps_joined_axis(const reduction *self) {
    return self->options.axes != 0 && (self->options.axes & 1) == 0;
}

/* An extreme has a position, and is an error if every share is empty. */
static bool needs_place(const reduction *self) {
    const sw_reduce_op op = self->op;
    return op == SW_MIN || op == SW_MAX || op == SW_MINMAX || op == SW_ARGMIN || op == SW_ARGMAX ||
           keeps_joined_axis(self) || self->options.offsets;
}

static sw_status find_place(MPI_Comm ranks, reduction *self) {
    static const sw_mpi_terms terms = {"an extreme, segments or a reduction that keeps axis 0"};
    SW_MPI_TRY(sw_mpi_agree_on(ranks, SW_OK, sw_mpi_fingerprint(&terms), terms.text));
    /* The halves of the lengths are added apart, so that fewer than 2^31 ranks cannot overflow. */
    const int64_t own = self->share->shape[0];
    const int64_t halves[] = {own >> 32, own & UINT32_MAX};
    int64_t total[2];
    SW_MPI_CALL(MPI_Allreduce, halves, total, 2, MPI_INT64_T, MPI_SUM, ranks);
    const __int128 length = ((__int128)total[0] << 32) + total[1];
    if (length > INT64_MAX) {
        return sw_mpi_fail(SW_ERROR_SIZE_OVERFLOW, "the shares have 2^63 rows or more in all");
    }
    self->length = (int64_t)length;
    SW_MPI_CALL(MPI_Scan, &own, &self->origin, 1, MPI_INT64_T, MPI_SUM, ranks);
    self->origin -= own;
    return SW_OK;
}

/* An accumulator does not hold its ddof, so the merge would not compare them. */
static sw_status agree_on_ddof(MPI_Comm ranks, const reduction *self) {
    sw_mpi_terms terms = {{0}};
    snprintf(terms.text, sizeof terms.text, "a variance with ddof %" PRId64, self->options.ddof);
    return sw_mpi_agree_on(ranks, SW_OK, sw_mpi_fingerprint(&terms), terms.text);
}

/* This stands in for the joined array, in a call that only checks its arguments. */
static sw_array like_joined(const reduction *self, sw_array share) {
    if (keeps_joined_axis(self) && share.shape[0] == self->share->shape[0]) {
        share.shape[0] = self->length;
        share.strides[0] = 0;
    }
    return share;
}

/* The call of a single process is asked first, because its messages have the caller's words. */
static sw_status check_as_one_call(sw_stream *stream, const reduction *self) {
    if (self->share->shape[0] == 0 && self->length > 0) {
        return SW_OK; /* There is no element to stand in for the others'. */
    }
    sw_scratch scratch;
    sw_reduce_options options = self->options;
    options.size = sizeof options;
    options.resources.query = &scratch;
    const sw_array input = like_joined(self, *self->share);
    if (!self->is_dot) {
        return sw_reduce(stream, self->op, self->result, &input, &options);
    }
    const sw_array factor = like_joined(self, *self->factor);
    return sw_dot(stream, self->result, &input, &factor, &options);
}

static sw_status round_results(sw_stream *stream, const reduction *self, sw_accumulator *state,
                               sw_scratch *query) {
    const sw_round_options options = {.size = sizeof options,
                                      .resources.query = query,
                                      .value = self->options.value,
                                      .ddof = self->options.ddof};
    return sw_accumulator_round(stream, state, self->result, &options);
}

static sw_status accumulate(sw_stream *stream, const reduction *self, sw_accumulator **state) {
    SW_MPI_TRY(check_as_one_call(stream, self));
    sw_accumulator_spec spec = {.size = sizeof spec,
                                .op = self->op,
                                .type = self->share->type,
                                .flags = self->options.flags | (self->is_dot ? SW_PRODUCTS : 0),
                                .axes = self->options.axes,
                                .ndim = self->share->ndim,
                                .offsets = self->options.offsets};
    memcpy(spec.shape, self->share->shape, sizeof spec.shape);
    spec.shape[0] = self->length;
    SW_MPI_TRY(sw_accumulator_create(stream, &spec, state));
    /* No rank may write its result if another's will be refused. */
    SW_MPI_TRY(round_results(stream, self, *state, &(sw_scratch){0}));
    const sw_update_options options = {
        .size = sizeof options, .origin = {self->origin}, .weights = self->factor};
    return sw_accumulator_update(stream, *state, self->share, &options);
}

/* Each step opens with an agreement, so ranks that differ in which step
 * comes first still meet, and fail. */
static sw_status reduce(MPI_Comm ranks, sw_stream *stream, reduction *self) {
    self->length = SW_ANY_LENGTH;
    sw_status prepared = read_arguments(self);
    sw_accumulator *state = NULL;
    if (prepared == SW_OK) {
        SW_MPI_TRY(self->options.ddof != 0 ? agree_on_ddof(ranks, self) : SW_OK);
        SW_MPI_TRY(needs_place(self) ? find_place(ranks, self) : SW_OK);
        prepared = sw_mpi_from_library(accumulate(stream, self, &state));
    }
    sw_status own = SW_OK;
    sw_status status = sw_mpi_merge(ranks, stream, state, prepared, &own);
    if (status == SW_OK) {
        own = own == SW_OK ? round_results(stream, self, state, NULL) : own;
        status = sw_mpi_finish(ranks, stream, own);
    }
    sw_accumulator_destroy(stream, state);
    return status;
}

sw_status sw_mpi_reduce(MPI_Comm ranks, sw_stream *stream, sw_reduce_op op, const sw_array *result,
                        const sw_array *share, const sw_reduce_options *options) {
    reduction self = {.op = op, .result = result, .share = share, .given = options};
    return reduce(ranks, stream, &self);
}

sw_status sw_mpi_dot(MPI_Comm ranks, sw_stream *stream, const sw_array *result, const sw_array *a,
                     const sw_array *b, const sw_reduce_options *options) {
    reduction self = {
        .op = SW_SUM, .is_dot = true, .result = result, .share = a, .factor = b, .given = options};
    return reduce(ranks, stream, &self);
}
