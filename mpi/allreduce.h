/* The two halves of sw_mpi_allreduce, for calls that do more between them. */
#pragma once

#include "mpi/agree.h"

/* Merges carried accumulators, and returns a status that every rank has. `prepared` is how this
 * rank has fared so far. After SW_OK, `stored` is the library's status for this rank alone. */
SW_CHECKED sw_status sw_mpi_merge(MPI_Comm ranks, sw_stream *stream, sw_accumulator *accumulator,
                                  sw_status prepared, sw_status *stored);

/* Waits for the stream, unless the library's `status` is a failure, and agrees on the outcome. */
SW_CHECKED sw_status sw_mpi_finish(MPI_Comm ranks, sw_stream *stream, sw_status status);
