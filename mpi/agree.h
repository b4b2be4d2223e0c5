/* Failing on one rank, and then on all. */
#pragma once

#include <spanwide/mpi.h>

enum {
    SW_MPI_TEXT_BYTES = 4096
};

#define SW_MPI_TRY(call)                                                                           \
    do {                                                                                           \
        const sw_status tried_ = (call);                                                           \
        if (tried_ != SW_OK) {                                                                     \
            return tried_;                                                                         \
        }                                                                                          \
    } while (0)

/* These three set this rank's message, if they return a failure. The other ranks do not know. */
__attribute__((format(printf, 2, 3))) sw_status sw_mpi_fail(sw_status status, const char *format,
                                                            ...);
sw_status sw_mpi_from_library(sw_status status);
sw_status sw_mpi_from_mpi(int code, const char *function);

#define SW_MPI_CALL(function, ...) SW_MPI_TRY(sw_mpi_from_mpi(function(__VA_ARGS__), #function))

/* Calls sw_mpi_agree with this rank's message. */
SW_CHECKED sw_status sw_mpi_share(MPI_Comm ranks, sw_status status);

/* This is what the ranks must have in common, in words. Start with a zeroed one. */
typedef struct sw_mpi_terms {
    char text[512]; /* This holds two shapes, and a sentence about them. */
} sw_mpi_terms;

__attribute__((format(printf, 2, 3))) void sw_mpi_append(sw_mpi_terms *terms, const char *format,
                                                         ...);
void sw_mpi_append_shape(sw_mpi_terms *terms, int32_t ndim, const int64_t *shape);
uint64_t sw_mpi_fingerprint(const sw_mpi_terms *terms);

/* This is sw_mpi_share, but also needs the ranks to have equal fingerprints. `what` describes this
 * rank's. */
SW_CHECKED sw_status sw_mpi_agree_on(MPI_Comm ranks, sw_status status, uint64_t fingerprint,
                                     const char *what);
