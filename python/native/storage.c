/* A consumer deletes a tensor as soon as its own references end, with its kernels still queued, on
 * streams that may since have been destroyed. So GPU memory that was lent is only reused after a
 * wait for the whole device. And a deleter may run where calls to the driver are forbidden, so it
 * only puts the memory on a list, for a later call or the device's reclaimer to free. */
#include "python/native/storage.h"

#include <pthread.h>
#include <search.h>

/* Less than this is left for the next call, which frees it at no extra cost. */
#define MOST_DROPPED_BYTES (UINT64_C(16) << 20)
/* A device without streams frees at once, but for this much that the next call may reuse. */
#define MOST_SPARE_BYTES 4096

/* The addresses from an array's first byte to its last. */
typedef struct extent {
    DLDevice place;
    uintptr_t first;
    uintptr_t last;
} extent;

struct storage {
    extent on_loan; /* It comes first, since it is the key in `relent`. */
    _Atomic int64_t references;
    atomic_bool was_lent;
    void (*release)(void *owner);
    void *owner;
    open_device *device; /* NULL unless the memory is ours */
    void *memory;
    uint64_t bytes;
    storage *next;
    _Atomic int64_t *readers; /* NULL, or 1 more than the read loans, which may outlive this */
};

storage *storage_new(void (*release)(void *owner), void *owner) {
    storage *self = malloc(sizeof *self);
    if (self) {
        *self = (storage){.references = 1, .release = release, .owner = owner};
    }
    return self;
}

/* Gives what the library allocates for the type and the shape, or 0 if it would refuse them. */
static uint64_t bytes_for(const sw_array *array) {
    int64_t bytes = (int64_t)sw_type_bytes(array->type);
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] < 0 || __builtin_mul_overflow(bytes, array->shape[axis], &bytes)) {
            return 0;
        }
    }
    return ((uint64_t)bytes + SW_ALLOC_ALIGNMENT - 1) / SW_ALLOC_ALIGNMENT * SW_ALLOC_ALIGNMENT;
}

sw_status storage_allocate(storage *self, open_device *device, sw_stream *stream, bool zeroed,
                           sw_array *array) {
    const sw_status status = (zeroed ? sw_array_alloc_zeroed : sw_array_alloc)(
        stream, array->type, array->ndim, array->shape, array);
    if (status == SW_OK && array->data) {
        self->device = device;
        self->memory = array->data;
        self->bytes = bytes_for(array);
    }
    return status;
}

storage *storage_share(storage *self) {
    self->references++;
    return self;
}

/* ---- Loans that forbid writes --------------------------------------------------------------- */

struct read_loan {
    storage *owner;
    _Atomic int64_t *readers;
};

static void release_readers(_Atomic int64_t *readers) {
    if (readers && --*readers == 0) {
        free((void *)readers);
    }
}

read_loan *read_loan_begin(storage *self, storage *owner) {
    if (!self->readers && (self->readers = malloc(sizeof *self->readers))) {
        atomic_init(self->readers, 1);
    }
    read_loan *loan = self->readers ? malloc(sizeof *loan) : NULL;
    if (loan) {
        *loan = (read_loan){owner, self->readers};
        ++*self->readers;
    }
    return loan;
}

void read_loan_end(void *ended) {
    read_loan *loan = ended;
    release_readers(loan->readers);
    storage_release(loan->owner);
    free(loan);
}

bool storage_has_readers(storage *self) {
    return self->readers && *self->readers > 1;
}

/* ---- Lending what was borrowed -------------------------------------------------------------- */

/* A consumer's array that is borrowed back and lent again would hold the one before it, and a loop
 * would build a chain without end. But arrays whose extents meet lie in one allocation, which any
 * of their owners keeps. So the first owner that was lent serves for all of them.
 *
 * This tree has those first owners. The lock also guards the last release of borrowed storage. */
static void *relent;
static pthread_mutex_t relent_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_relent(void) {
    pthread_mutex_lock(&relent_lock);
}

static void unlock_relent(void) {
    pthread_mutex_unlock(&relent_lock);
}

__attribute__((constructor)) static void keep_lock_across_forks(void) {
    pthread_atfork(lock_relent, unlock_relent, unlock_relent);
}

/* Extents that meet compare equal. */
static int compare_extents(const void *left, const void *right) {
    const extent *one = left;
    const extent *other = right;
    if (one->place.device_type != other->place.device_type) {
        return one->place.device_type < other->place.device_type ? -1 : 1;
    }
    if (one->place.device_id != other->place.device_id) {
        return one->place.device_id < other->place.device_id ? -1 : 1;
    }
    return (one->first > other->last) - (one->last < other->first);
}

static extent extent_of(DLDevice place, const sw_array *array) {
    const int64_t width = (int64_t)sw_type_bytes(array->type);
    extent found = {place, (uintptr_t)array->data, (uintptr_t)array->data + (uintptr_t)width - 1};
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        const int64_t reach = (array->shape[axis] - 1) * array->strides[axis] * width;
        *(reach < 0 ? &found.first : &found.last) += (uintptr_t)reach;
    }
    return found;
}

static storage *lend_borrowed(storage *self, extent lent) {
    lock_relent();
    storage *const *found = tfind(&lent, &relent, compare_extents);
    if (!found && !self->was_lent) {
        self->on_loan = lent;
        self->was_lent = tsearch(self, &relent, compare_extents) != NULL;
    }
    storage *owner = storage_share(found ? *found : self);
    unlock_relent();
    return owner;
}

static void release_borrowed(storage *self) {
    /* Nothing else can reach storage that has one reference and is not in the tree. */
    bool is_last = self->references == 1 && !self->was_lent;
    if (!is_last) {
        lock_relent();
        is_last = --self->references == 0;
        if (is_last && self->was_lent) {
            tdelete(self, &relent, compare_extents);
        }
        unlock_relent();
    }
    if (is_last) {
        if (self->release) {
            self->release(self->owner);
        }
        release_readers(self->readers);
        free(self);
    }
}

storage *storage_lend(storage *self, DLDevice place, const sw_array *array) {
    int64_t count = 0;
    if (sw_array_count(array, &count) == SW_OK && count == 0) {
        return NULL;
    }
    if (!self->device) {
        return lend_borrowed(self, extent_of(place, array));
    }
    self->was_lent = true;
    return storage_share(self);
}

bool storage_is_shared(storage *self) {
    return self->release || self->was_lent;
}

/* ---- Freeing our own ------------------------------------------------------------------------ */

static void push(_Atomic(storage *) *list, storage *self) {
    self->next = *list;
    while (!atomic_compare_exchange_weak(list, &self->next, self)) {
    }
}

static void put_in_quarantine(storage *self) {
    self->device->lent_bytes += self->bytes;
    push(&self->device->lent, self);
}

static void drop(storage *self) {
    self->device->dropped_bytes += self->bytes;
    push(&self->device->dropped, self);
}

storage *storage_reuse(open_device *device, sw_array *array) {
    if (!device->dropped) {
        return NULL;
    }
    const uint64_t bytes = bytes_for(array);
    storage *found = NULL;
    for (storage *each = atomic_exchange(&device->dropped, NULL), *next = NULL; each; each = next) {
        next = each->next;
        if (!found && each->bytes == bytes &&
            sw_array_wrap(device->dlpack.device, each->memory, array->type, array->ndim,
                          array->shape, array) == SW_OK) {
            found = each;
        } else {
            push(&device->dropped, each);
        }
    }
    if (found) {
        device->dropped_bytes -= bytes;
        release_readers(found->readers);
        *found =
            (storage){.references = 1, .device = device, .memory = found->memory, .bytes = bytes};
    }
    return found;
}

static sw_status free_all(sw_stream *stream, storage *list) {
    sw_status status = SW_OK;
    for (storage *next = NULL; list; list = next) {
        const sw_status freed = sw_free(stream, list->memory);
        status = freed == SW_OK ? status : freed;
        next = list->next;
        list->device->dropped_bytes -= list->bytes;
        release_readers(list->readers);
        free(list);
    }
    return status;
}

void storage_release(void *released) {
    storage *self = released;
    if (!self) {
        return;
    }
    open_device *device = self->device;
    if (!device) {
        release_borrowed(self);
        return;
    }
    if (--self->references > 0) {
        return;
    }
    sw_stream *stream = sw_default_stream(device->dlpack.device);
    const bool has_streams = sw_stream_native(stream) != NULL;
    (has_streams && self->was_lent ? put_in_quarantine : drop)(self);
    if (!has_streams && device->dropped_bytes > MOST_SPARE_BYTES &&
        !atomic_flag_test_and_set(&device->is_freeing)) {
        (void)free_all(stream,
                       atomic_exchange(&device->dropped, NULL)); /* No caller can be told. */
        atomic_flag_clear(&device->is_freeing);
    }
    if (storage_is_overdue(device) || device->dropped_bytes > MOST_DROPPED_BYTES) {
        device->reclaim(device->reclaimer);
    }
}

static sw_status end_quarantine(open_device *device) {
    storage *list = atomic_exchange(&device->lent, NULL);
    const sw_status status = list ? sw_device_sync(device->dlpack.device) : SW_OK;
    for (storage *next = NULL; list; list = next) {
        next = list->next;
        device->lent_bytes -= list->bytes;
        (status == SW_OK ? drop : put_in_quarantine)(list);
    }
    return status;
}

sw_status storage_collect(open_device *device, sw_stream *stream, bool takes_lent) {
    const sw_status status = takes_lent ? end_quarantine(device) : SW_OK;
    return status == SW_OK && device->dropped
               ? free_all(stream, atomic_exchange(&device->dropped, NULL))
               : status;
}
