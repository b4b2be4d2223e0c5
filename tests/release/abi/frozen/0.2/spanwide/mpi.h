/* libspanwide_mpi: reductions, dots and histograms across the ranks of an MPI communicator.
 *
 * Every function but the last is collective: each rank calls it, in the same order. If it fails on
 * one rank it fails on all, with the same status and the same message, which names that rank. So no
 * rank is left waiting. Data passes through host memory, so any MPI will do. See docs/mpi.md. */
#ifndef SPANWIDE_MPI_H
#define SPANWIDE_MPI_H

#include <mpi.h>
#include <spanwide/accumulator.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Calls sw_open_nth with the rank's number among those on its machine, so that they take its GPUs
 * in turn. Ranks may choose different backends. */
SW_API SW_CHECKED sw_status sw_mpi_open(MPI_Comm ranks, const char *choice, sw_device **device);

/* Returns SW_OK if every rank passes that. Otherwise it returns the status of the lowest rank that
 * does not, with its `message`, or its sw_last_error() for NULL. Call it after work that one rank
 * alone may fail. */
SW_API SW_CHECKED sw_status sw_mpi_agree(MPI_Comm ranks, sw_status status, const char *message);

/* Gives every rank what sw_reduce would give for the ranks' shares, joined along axis 0 in the
 * order of the ranks. The shares have one type, and may differ in that length alone, which may be
 * 0. `result`, the axes and any offsets are those of the joined array. It is done in an
 * accumulator, so bad offsets are an error, segments need one axis, and `resources`,
 * `offsets_base`, `keys` and `keys_base` must be zero. It waits for the stream, and a fault that
 * sw_sync would report is a failure. */
SW_API SW_CHECKED sw_status sw_mpi_reduce(MPI_Comm ranks, sw_stream *stream, sw_reduce_op op,
                                          const sw_array *result, const sw_array *share,
                                          const sw_reduce_options *options);

/* Does the same for sw_dot, with this rank's shares of both operands. */
SW_API SW_CHECKED sw_status sw_mpi_dot(MPI_Comm ranks, sw_stream *stream, const sw_array *result,
                                       const sw_array *a, const sw_array *b,
                                       const sw_reduce_options *options);

/* Sets each element of `result`, on every rank, to the SW_SUM of that element of the ranks' arrays:
 * exact, and then rounded once. The arrays and the results have one shape. The arrays have one
 * type, and the results have one that such a sum may have. `result` may be `array` itself. It waits
 * as sw_mpi_reduce does, and if an integer sum overflows, no result is written. */
SW_API SW_CHECKED sw_status sw_mpi_sum_arrays(MPI_Comm ranks, sw_stream *stream,
                                              const sw_array *result, const sw_array *array);

/* Merges the accumulators of all ranks, and leaves the result in each. They must have one spec. It
 * waits for the stream, and a fault that sw_sync would report is a failure. */
SW_API SW_CHECKED sw_status sw_mpi_allreduce(MPI_Comm ranks, sw_stream *stream,
                                             sw_accumulator *accumulator);

/* Does the same for a histogram's `counts` or `outside`, which are SW_U64 on the device, of one
 * shape on all ranks. Only the shape can be compared, so an accumulator is safer where ranks might
 * differ in bins. */
SW_API SW_CHECKED sw_status sw_mpi_allreduce_counts(MPI_Comm ranks, sw_stream *stream,
                                                    const sw_array *counts);

/* Returns the message of this thread's last failed sw_mpi_ call, or "" if none has failed. Right
 * after the call, sw_last_error() gives it too. */
SW_API const char *sw_mpi_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
