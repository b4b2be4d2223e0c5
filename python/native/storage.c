/* A consumer deletes a tensor as soon as its own references end, with its kernels still queued, on
 * streams that may since have been destroyed. So GPU memory that was lent is only reused after a
 * wait for the whole device. And a deleter may run where calls to the driver are forbidden, so it
 * only puts the memory on a list, for a later call to free. */
#include "storage.h"

/* A wait for the whole device stalls unrelated streams, so one serves for this much. */
#define MOST_LENT_BYTES (UINT64_C(64) << 20)

struct storage {
    _Atomic int64_t references;
    atomic_bool was_lent;
    void (*release)(void *owner);
    void *owner;
    open_device *device; /* NULL unless the memory is ours */
    void *memory;
    uint64_t bytes;
    storage *next;
};

storage *storage_new(void (*release)(void *owner), void *owner) {
    storage *self = malloc(sizeof *self);
    if (self) {
        *self = (storage){.references = 1, .release = release, .owner = owner};
    }
    return self;
}

sw_status storage_allocate(storage *self, open_device *device, sw_stream *stream, bool zeroed,
                           sw_array *array) {
    int64_t count = 0;
    sw_status status = (zeroed ? sw_array_alloc_zeroed : sw_array_alloc)(
        stream, array->type, array->ndim, array->shape, array);
    if (status == SW_OK && array->data) {
        self->device = device;
        self->memory = array->data;
        status = sw_array_count(array, &count);
        self->bytes = (uint64_t)count * sw_type_bytes(array->type) + SW_ALLOC_ALIGNMENT;
    }
    return status;
}

storage *storage_share(storage *self) {
    self->references++;
    return self;
}

storage *storage_lend(storage *self) {
    self->was_lent = true;
    return storage_share(self);
}

static void push(_Atomic(storage *) *list, storage *self) {
    self->next = *list;
    while (!atomic_compare_exchange_weak(list, &self->next, self)) {
    }
}

static void put_in_quarantine(storage *self) {
    self->device->lent_bytes += self->bytes;
    push(&self->device->lent, self);
}

static sw_status free_all(sw_stream *stream, storage *list) {
    sw_status status = SW_OK;
    for (storage *next = NULL; list; list = next) {
        const sw_status freed = sw_free(stream, list->memory);
        status = freed == SW_OK ? status : freed;
        next = list->next;
        free(list);
    }
    return status;
}

void storage_release(void *released) {
    storage *self = released;
    if (--self->references > 0) {
        return;
    }
    open_device *device = self->device;
    if (!device) {
        if (self->release) {
            self->release(self->owner);
        }
        free(self);
        return;
    }
    sw_stream *stream = sw_default_stream(device->dlpack.device);
    const bool has_streams = sw_stream_native(stream) != NULL;
    if (has_streams && self->was_lent) {
        put_in_quarantine(self);
        return;
    }
    push(&device->dropped, self);
    if (!has_streams && !atomic_flag_test_and_set(&device->is_freeing)) {
        (void)free_all(stream, atomic_exchange(&device->dropped, NULL)); /* no one to tell */
        atomic_flag_clear(&device->is_freeing);
    }
}

static sw_status end_quarantine(open_device *device) {
    storage *list = atomic_exchange(&device->lent, NULL);
    const sw_status status = list ? sw_device_sync(device->dlpack.device) : SW_OK;
    for (storage *next = NULL; list; list = next) {
        next = list->next;
        device->lent_bytes -= status == SW_OK ? list->bytes : 0;
        push(status == SW_OK ? &device->dropped : &device->lent, list);
    }
    return status;
}

sw_status storage_collect(open_device *device, sw_stream *stream, bool thorough) {
    const bool is_due = thorough || device->lent_bytes > MOST_LENT_BYTES;
    const sw_status status = is_due ? end_quarantine(device) : SW_OK;
    return status == SW_OK ? free_all(stream, atomic_exchange(&device->dropped, NULL)) : status;
}

bool storage_has_garbage(open_device *device) {
    return device->lent || device->dropped;
}
