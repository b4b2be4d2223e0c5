/* The memory behind arrays. Nothing here needs the GIL, since a consumer may call a tensor's
 * deleter on any thread, and after the interpreter has gone. */
#pragma once

#include <spanwide/dlpack.h>
#include <stdatomic.h>
#include <stdbool.h>

/* A wait for the whole device stalls unrelated streams, so there is one for this many bytes. */
#define MOST_LENT_BYTES (UINT64_C(64) << 20)

typedef struct storage storage;

/* A device that has been used is never closed, because its memory may outlive the interpreter. */
typedef struct open_device {
    sw_dlpack_device dlpack;
    atomic_flag is_freeing;     /* This guards the default stream. */
    _Atomic(storage *) dropped; /* Nothing uses these. */
    _Atomic(storage *) lent;    /* A consumer's stream may still use these. */
    _Atomic uint64_t dropped_bytes;
    _Atomic uint64_t lent_bytes;
    /* Called, on the thread of a last release, when those two lists hold too much. */
    void (*reclaim)(void *reclaimer);
    void *reclaimer;
} open_device;

/* New storage has one reference. For another library's memory, the last release calls
 * release(owner). NULL if the host has no memory. */
storage *storage_new(void (*release)(void *owner), void *owner);

/* Gives new storage the memory for the array's type and shape, and fills in the rest of that. */
SW_CHECKED sw_status storage_allocate(storage *self, open_device *device, sw_stream *stream,
                                      bool zeroed, sw_array *array);

/* Gives dropped storage that has as much memory as the array would get, and fills in the rest of
 * that, or else gives NULL. It saves a loop two trips to the pool for each result. */
storage *storage_reuse(open_device *device, sw_array *array);

storage *storage_share(storage *self);

/* A reference that keeps the array's memory for a consumer whose streams are unknown. It may be to
 * other storage, which holds the same memory. NULL serves for an array with no elements. */
storage *storage_lend(storage *self, DLDevice place, const sw_array *array);

/* A loan to a consumer that counts on the elements not changing behind its back. */
typedef struct read_loan read_loan;

/* Takes over `owner`, from storage_lend, unless the host has no memory and it gives NULL. Calls of
 * this and of storage_has_readers must not overlap. */
read_loan *read_loan_begin(storage *self, storage *owner);
void read_loan_end(void *ended);
bool storage_has_readers(storage *self);

/* Whether another library has the memory too, or once had it. */
bool storage_is_shared(storage *self);

/* The storage may be NULL. */
void storage_release(void *released);

/* Frees what nothing refers to. What was lent takes a wait for the whole device. */
SW_CHECKED sw_status storage_collect(open_device *device, sw_stream *stream, bool takes_lent);

/* Whether enough that was lent is dead to repay that wait. */
static inline bool storage_is_overdue(open_device *device) {
    return device->lent_bytes > MOST_LENT_BYTES;
}
