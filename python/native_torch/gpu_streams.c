/* Now and then, the library's own stream copies each fault record to pinned memory. That stream is
 * never captured and is not ordered with PyTorch's, so it also sees the faults of graphs. */
#include "python/native_torch/gpu_streams.h"

#include <stdlib.h>
#include <time.h>

enum {
    NANOSECONDS_BETWEEN_LOOKS = 10 * 1000 * 1000,
    COPIES_AT_ONCE = 128 /* Pinning is slow, so one block serves so many streams. */
};

struct wrapped_stream {
    void *native;
    sw_stream *stream;
    sw_event *cleared; /* The record is garbage until this is done. It is then NULL. */
    bool can_fault;
    sw_fault *copy;
    wrapped_stream *next;
};

static sw_status wrap(gpu_streams *gpu, wrapped_stream *made) {
    sw_status status = SW_OK;
    if (gpu->count % COPIES_AT_ONCE == 0) {
        status =
            sw_pinned_alloc(gpu->device, COPIES_AT_ONCE * sizeof(sw_fault), (void **)&gpu->copies);
    }
    status = status == SW_OK ? sw_stream_wrap(gpu->device, made->native, &made->stream) : status;
    status = status == SW_OK ? sw_event_create(gpu->device, &made->cleared) : status;
    return status == SW_OK ? sw_event_record(made->stream, made->cleared) : status;
}

sw_status find_stream(gpu_streams *gpu, void *native, bool can_fault, sw_stream **stream) {
    wrapped_stream *found = gpu->wrapped;
    while (found && found->native != native) {
        found = found->next;
    }
    if (!found) {
        wrapped_stream made = {.native = native, .next = gpu->wrapped};
        const sw_status status = wrap(gpu, &made);
        found = status == SW_OK ? malloc(sizeof *found) : NULL;
        if (!found) {
            sw_event_destroy(made.cleared);
            sw_stream_destroy(made.stream);
            return status == SW_OK ? SW_ERROR_OUT_OF_MEMORY : status;
        }
        *found = made;
        found->copy = &gpu->copies[gpu->count++ % COPIES_AT_ONCE];
        found->copy->count = 0;
        gpu->wrapped = found;
    }
    found->can_fault |= can_fault;
    *stream = found->stream;
    return SW_OK;
}

/* A stream that was wrapped in a capture had its record cleared at once. */
static bool has_valid_record(wrapped_stream *wrapped) {
    int32_t done = 0;
    if (wrapped->cleared &&
        (sw_event_is_done(wrapped->cleared, &done) == SW_ERROR_CAPTURE || done)) {
        sw_event_destroy(wrapped->cleared);
        wrapped->cleared = NULL;
    }
    return !wrapped->cleared;
}

static sw_status queue_copies(const gpu_streams *gpu) {
    sw_status status = SW_OK;
    for (wrapped_stream *each = gpu->wrapped; each && status == SW_OK; each = each->next) {
        if (each->can_fault && has_valid_record(each)) {
            const sw_array from = {(void *)&sw_stream_fault_record(each->stream)->count,
                                   gpu->device, .type = SW_U64};
            const sw_array to = {&each->copy->count, .type = SW_U64};
            status = sw_copy(sw_default_stream(gpu->device), &to, &from);
        }
    }
    return status;
}

/* A stream that is being captured keeps its fault for later. */
static sw_status report_copies(const gpu_streams *gpu, sw_fault *fault) {
    for (wrapped_stream *each = gpu->wrapped; each; each = each->next) {
        if (__atomic_load_n(&each->copy->count, __ATOMIC_RELAXED) != 0) {
            __atomic_store_n(&each->copy->count, 0, __ATOMIC_RELAXED);
            const sw_status status = sw_sync(each->stream, fault);
            if (status != SW_OK && status != SW_ERROR_CAPTURE) {
                return status;
            }
        }
    }
    return SW_OK;
}

sw_status look_for_faults(gpu_streams *gpu, sw_fault *fault) {
    const sw_status status = report_copies(gpu, fault);
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    const int64_t now = (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
    if (status != SW_OK || now - gpu->last_look < NANOSECONDS_BETWEEN_LOOKS) {
        return status;
    }
    gpu->last_look = now;
    return queue_copies(gpu);
}

sw_status wait_for_faults(gpu_streams *gpu, sw_fault *fault) {
    const wrapped_stream *risky = gpu->wrapped;
    while (risky && !risky->can_fault) {
        risky = risky->next;
    }
    if (!risky) {
        return SW_OK;
    }
    sw_status status = sw_device_sync(gpu->device);
    status = status == SW_OK ? queue_copies(gpu) : status;
    status = status == SW_OK ? sw_sync(sw_default_stream(gpu->device), NULL) : status;
    status = status == SW_OK ? report_copies(gpu, fault) : status;
    for (sw_status other = status; other == SW_ERROR_FAULT;) {
        other = report_copies(gpu, fault);
    }
    return status;
}
