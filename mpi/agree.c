#include "mpi/agree.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[2 * SW_MPI_TEXT_BYTES];

const char *sw_mpi_last_error(void) {
    return last_error;
}

sw_status sw_mpi_fail(sw_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it starts on the line above */
    vsnprintf(last_error, sizeof last_error, format, arguments);
    va_end(arguments);
    sw_set_last_error(last_error);
    return status;
}

sw_status sw_mpi_from_library(sw_status status) {
    return status == SW_OK ? SW_OK : sw_mpi_fail(status, "%s", sw_last_error());
}

/* MPI only returns an error if the communicator's handler lets it. */
sw_status sw_mpi_from_mpi(int code, const char *function) {
    if (code == MPI_SUCCESS) {
        return SW_OK;
    }
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, text, &length);
    return sw_mpi_fail(SW_ERROR_DEVICE, "%s failed: %s", function, text);
}

void sw_mpi_append(sw_mpi_terms *terms, const char *format, ...) {
    const size_t used = strlen(terms->text);
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it starts on the line above */
    vsnprintf(terms->text + used, sizeof terms->text - used, format, arguments);
    va_end(arguments);
}

void sw_mpi_append_shape(sw_mpi_terms *terms, int32_t ndim, const int64_t *shape) {
    sw_mpi_append(terms, "shape (");
    for (int32_t axis = 0; axis < ndim; axis++) {
        sw_mpi_append(terms, "%s%" PRId64, axis > 0 ? ", " : "", shape[axis]);
    }
    sw_mpi_append(terms, ")");
}

/* This is the FNV-1a hash. */
uint64_t sw_mpi_fingerprint(const sw_mpi_terms *terms) {
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const char *letter = terms->text; *letter; letter++) {
        hash = (hash ^ (unsigned char)*letter) * UINT64_C(0x100000001b3);
    }
    return hash;
}

/* MPI would end the process over any of these. */
static sw_status check_communicator(MPI_Comm ranks) {
    int has_begun = 0;
    int has_ended = 0;
    SW_MPI_CALL(MPI_Initialized, &has_begun);
    SW_MPI_CALL(MPI_Finalized, &has_ended);
    if (!has_begun || has_ended) {
        return sw_mpi_fail(SW_ERROR_ARGUMENT, "MPI is not running: the call comes %s",
                           has_ended ? "after MPI_Finalize" : "before MPI_Init");
    }
    if (ranks == MPI_COMM_NULL) {
        return sw_mpi_fail(SW_ERROR_ARGUMENT, "ranks is MPI_COMM_NULL");
    }
    int is_inter = 0;
    SW_MPI_CALL(MPI_Comm_test_inter, ranks, &is_inter);
    return is_inter ? sw_mpi_fail(SW_ERROR_ARGUMENT, "ranks is an intercommunicator") : SW_OK;
}

typedef struct report {
    int32_t status;
    char text[SW_MPI_TEXT_BYTES];
} report;

static sw_status hear_from(MPI_Comm ranks, int speaker, sw_status status, const char *text,
                           report *heard) {
    *heard = (report){.status = (int32_t)status};
    memcpy(heard->text, text, strnlen(text, sizeof heard->text - 1));
    SW_MPI_CALL(MPI_Bcast, heard, sizeof *heard, MPI_BYTE, speaker, ranks);
    return SW_OK;
}

static sw_status name_disagreement(MPI_Comm ranks, int rank, uint64_t fingerprint,
                                   const char *what) {
    uint64_t first = fingerprint;
    SW_MPI_CALL(MPI_Bcast, &first, 1, MPI_UINT64_T, 0, ranks);
    int odd = fingerprint == first ? INT_MAX : rank;
    SW_MPI_CALL(MPI_Allreduce, MPI_IN_PLACE, &odd, 1, MPI_INT, MPI_MIN, ranks);
    report one;
    report other;
    SW_MPI_TRY(hear_from(ranks, 0, SW_OK, what, &one));
    SW_MPI_TRY(hear_from(ranks, odd, SW_OK, what, &other));
    return sw_mpi_fail(SW_ERROR_ARGUMENT, "the ranks disagree: rank 0 has %s; rank %d has %s",
                       one.text, odd, other.text);
}

static sw_status agree(MPI_Comm ranks, sw_status status, const char *message, uint64_t fingerprint,
                       const char *what) {
    SW_MPI_TRY(check_communicator(ranks));
    int rank = 0;
    SW_MPI_CALL(MPI_Comm_rank, ranks, &rank);
    /* The least of a number and of its complement give both ends of its range. */
    int64_t least[] = {status == SW_OK ? INT_MAX : rank, (int64_t)fingerprint,
                       (int64_t)~fingerprint};
    SW_MPI_CALL(MPI_Allreduce, MPI_IN_PLACE, least, 3, MPI_INT64_T, MPI_MIN, ranks);
    if (least[0] != INT_MAX) {
        report failure;
        SW_MPI_TRY(hear_from(ranks, (int)least[0], status, message, &failure));
        return sw_mpi_fail((sw_status)failure.status, "rank %d: %s", (int)least[0], failure.text);
    }
    return least[1] == ~least[2] ? SW_OK : name_disagreement(ranks, rank, fingerprint, what);
}

sw_status sw_mpi_agree(MPI_Comm ranks, sw_status status, const char *message) {
    return agree(ranks, status, message ? message : sw_last_error(), 0, "nothing to merge");
}

sw_status sw_mpi_share(MPI_Comm ranks, sw_status status) {
    return sw_mpi_agree(ranks, status, last_error);
}

sw_status sw_mpi_agree_on(MPI_Comm ranks, sw_status status, uint64_t fingerprint,
                          const char *what) {
    return agree(ranks, status, last_error, fingerprint, what);
}
