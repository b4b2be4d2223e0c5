/* The exact sum of the ranks' arrays. Each rank is sent one shard of every array, and sums those on
 * its device. The sums are then gathered, so this moves as many bytes as an inexact all-reduce. */
#include "mpi/allreduce.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A round takes about this many elements. That bounds the device's memory, and MPI's int. */
    ROUND_ELEMENTS = 1 << 20
};

typedef struct summation {
    int rank;
    int size;
    int64_t count;
    int64_t shard; /* Each rank sums at most this many elements in a round. */
    /* These are on the host. The first two have zeros after `count`, to fill the last shards. */
    char *terms;
    char *sums;
    char *received;
    sw_array device_terms; /* This has a row for each rank. */
    sw_array device_sums;
} summation;

static sw_status describe(const sw_array *result, const sw_array *array, int64_t *count,
                          sw_mpi_terms *terms) {
    if (!result || !array) {
        return sw_mpi_fail(SW_ERROR_ARGUMENT, "%s is NULL", result ? "array" : "result");
    }
    SW_MPI_TRY(sw_mpi_from_library(sw_array_count(result, count)));
    SW_MPI_TRY(sw_mpi_from_library(sw_array_count(array, count)));
    sw_mpi_append(terms, "an array of %s with ", sw_type_name(array->type));
    sw_mpi_append_shape(terms, array->ndim, array->shape);
    sw_mpi_append(terms, " and a result of %s with ", sw_type_name(result->type));
    sw_mpi_append_shape(terms, result->ndim, result->shape);
    if (result->ndim != array->ndim ||
        memcmp(result->shape, array->shape, (size_t)array->ndim * sizeof(int64_t)) != 0) {
        return sw_mpi_fail(SW_ERROR_ARGUMENT, "%s need one shape", terms->text);
    }
    return SW_OK;
}

static sw_status sum_rows(sw_stream *stream, const sw_array *sums, const sw_array *terms,
                          sw_scratch *query) {
    const sw_reduce_options options = {.size = sizeof options, .resources.query = query, .axes = 1};
    return sw_reduce(stream, SW_SUM, sums, terms, &options);
}

static sw_status prepare_device(sw_stream *stream, summation *self, const sw_array *result,
                                const sw_array *array) {
    const int64_t shape[] = {self->size, self->shard};
    SW_MPI_TRY(sw_array_alloc(stream, array->type, 2, shape, &self->device_terms));
    SW_MPI_TRY(sw_array_alloc(stream, result->type, 1, &self->shard, &self->device_sums));
    SW_MPI_TRY(sum_rows(stream, &self->device_sums, &self->device_terms, &(sw_scratch){0}));
    return sw_download(stream, self->terms, array);
}

static int64_t shard_of(const summation *self, int64_t elements) {
    return ((elements < ROUND_ELEMENTS ? elements : ROUND_ELEMENTS) + self->size - 1) / self->size;
}

static char *zeros_on_host(size_t count, sw_type type) {
    const size_t width = sw_type_bytes(type);
    return width > 0 ? calloc(count + 1, width) : NULL;
}

static sw_status prepare(MPI_Comm ranks, sw_stream *stream, summation *self, const sw_array *result,
                         const sw_array *array) {
    SW_MPI_CALL(MPI_Comm_rank, ranks, &self->rank);
    SW_MPI_CALL(MPI_Comm_size, ranks, &self->size);
    self->shard = shard_of(self, self->count);
    const size_t padded = (size_t)self->count + (size_t)self->size;
    self->terms = zeros_on_host(padded, array->type);
    self->sums = zeros_on_host(padded, result->type);
    self->received = zeros_on_host((size_t)(self->size * self->shard), array->type);
    if (!self->terms || !self->sums || !self->received) {
        return sw_mpi_fail(SW_ERROR_OUT_OF_MEMORY, "no host memory for %" PRId64 " elements",
                           self->count);
    }
    return sw_mpi_from_library(prepare_device(stream, self, result, array));
}

/* Sums what was received, into the elements [first, first + shard). */
static sw_status sum_shard(sw_stream *stream, const summation *self, int64_t first, int64_t shard) {
    sw_array terms = self->device_terms;
    sw_array sums = self->device_sums;
    terms.shape[1] = terms.strides[0] = sums.shape[0] = shard;
    sw_fault fault = {0};
    sw_status status = sw_upload(stream, &terms, self->received);
    status = status == SW_OK ? sum_rows(stream, &sums, &terms, NULL) : status;
    status = status == SW_OK ? sw_sync(stream, &fault) : status;
    if (fault.kind == SW_FAULT_OVERFLOW) {
        return sw_mpi_fail(status, "overflow: the sum at position %" PRId64 " does not fit in %s",
                           first + fault.position, sw_type_name(sums.type));
    }
    char *to = self->sums + (size_t)first * sw_type_bytes(sums.type);
    return sw_mpi_from_library(status == SW_OK ? sw_download(stream, to, &sums) : status);
}

/* A rank that has failed goes on exchanging, so that no other is left waiting. */
static sw_status run_rounds(MPI_Comm ranks, sw_stream *stream, const summation *self) {
    const int64_t term_bytes = (int64_t)sw_type_bytes(self->device_terms.type);
    const int64_t sum_bytes = (int64_t)sw_type_bytes(self->device_sums.type);
    sw_status own = SW_OK;
    for (int64_t done = 0; done < self->count;) {
        const int64_t shard = shard_of(self, self->count - done);
        SW_MPI_CALL(MPI_Alltoall, self->terms + done * term_bytes, (int)(shard * term_bytes),
                    MPI_BYTE, self->received, (int)(shard * term_bytes), MPI_BYTE, ranks);
        own = own == SW_OK ? sum_shard(stream, self, done + self->rank * shard, shard) : own;
        SW_MPI_CALL(MPI_Allgather, MPI_IN_PLACE, 0, MPI_BYTE, self->sums + done * sum_bytes,
                    (int)(shard * sum_bytes), MPI_BYTE, ranks);
        done += self->size * shard;
    }
    return sw_mpi_share(ranks, own);
}

sw_status sw_mpi_sum_arrays(MPI_Comm ranks, sw_stream *stream, const sw_array *result,
                            const sw_array *array) {
    summation self = {0};
    sw_mpi_terms terms = {""};
    const sw_status described = describe(result, array, &self.count, &terms);
    SW_MPI_TRY(sw_mpi_agree_on(ranks, described, sw_mpi_fingerprint(&terms), terms.text));
    const sw_status prepared =
        described == SW_OK ? prepare(ranks, stream, &self, result, array) : described;
    sw_status status = sw_mpi_share(ranks, prepared);
    if (status == SW_OK && prepared == SW_OK) {
        status = run_rounds(ranks, stream, &self);
    }
    if (status == SW_OK) {
        status = sw_mpi_finish(ranks, stream, sw_upload(stream, result, self.sums));
    }
    sw_free(stream, self.device_terms.data);
    sw_free(stream, self.device_sums.data);
    free(self.terms);
    free(self.sums);
    free(self.received);
    return status;
}
