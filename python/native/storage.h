/* The memory behind arrays. Nothing here needs the GIL, since a consumer may call a tensor's
 * deleter on any thread, and after the interpreter has gone. */
#ifndef SW_PYTHON_STORAGE_H
#define SW_PYTHON_STORAGE_H

#include <spanwide/dlpack.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct storage storage;

/* Once used it is never closed, because its memory may outlive the interpreter. */
typedef struct open_device {
    sw_dlpack_device dlpack;
    atomic_flag is_freeing;     /* guards the default stream */
    _Atomic(storage *) dropped; /* nothing uses these */
    _Atomic(storage *) lent;    /* a consumer's stream may still use these */
    _Atomic uint64_t lent_bytes;
} open_device;

/* With one reference. For another library's memory, the last release calls release(owner).
 * NULL if the host has no memory. */
storage *storage_new(void (*release)(void *owner), void *owner);

/* Gives new storage the memory for the array's type and shape, and fills in the rest of that. */
SW_CHECKED sw_status storage_allocate(storage *self, open_device *device, sw_stream *stream,
                                      bool zeroed, sw_array *array);

storage *storage_share(storage *self);

/* The same, for a consumer whose streams are unknown. */
storage *storage_lend(storage *self);

void storage_release(void *released);

/* Frees what nothing refers to. Unless `thorough`, it leaves a little of what was lent. */
SW_CHECKED sw_status storage_collect(open_device *device, sw_stream *stream, bool thorough);

/* Whether a thorough collection has anything to free. */
bool storage_has_garbage(open_device *device);

#endif
