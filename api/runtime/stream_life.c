#include "api/runtime/stream_life.h"

#include "api/memory/block.h"
#include "api/runtime/fault.h"

#include <stdatomic.h>
#include <stdlib.h>

static void release(sw_stream *stream, bool waits) {
    const sw_backend *table = &stream->device->table;
    const sw_call call = sw_call_on(stream);
    if (stream->fault) {
        /* Calling the slot directly keeps the last error, which may be why the stream is
         * released. */
        (void)table->free(&call, stream->fault);
    }
    if (waits) {
        (void)sw_stream_wait(stream); /* No one is left to hear of a failure. */
    }
    if (stream->owns_native) {
        table->stream_destroy(&call);
    }
    free(stream);
}

static sw_status equip(sw_stream *stream, bool needs_native) {
    if (needs_native) {
        SW_TRY(SW_CALL_SLOT(stream, stream_create, &stream->native));
        stream->owns_native = true;
    }
    void *record = NULL;
    SW_TRY(sw_take_uncounted(stream, SW_ALLOC_ALIGNMENT + SW_STREAM_SCRATCH_BYTES, &record));
    stream->fault = record;
    stream->scratch = (char *)record + SW_ALLOC_ALIGNMENT;
    return sw_clear_fault(stream, stream->fault);
}

static sw_status create(sw_device *device, void *native, bool needs_native, sw_stream **stream) {
    SW_TRY(sw_require(stream, "stream"));
    sw_stream *created = malloc(sizeof *created);
    if (!created) {
        return SW_FAIL(SW_ERROR_OUT_OF_MEMORY, "no host memory for a stream");
    }
    static _Atomic uint64_t streams_created;
    *created = (sw_stream){.device = device, .native = native, .number = ++streams_created};
    const sw_status status = equip(created, needs_native);
    if (status == SW_OK) {
        *stream = created;
    } else {
        release(created, false);
    }
    return status;
}

sw_status sw_stream_create(sw_device *device, sw_stream **stream) {
    SW_TRY(sw_require(device, "device"));
    return create(device, NULL, device->table.stream_create != NULL, stream);
}

/* A capture cannot hold the making of a fault record, so a passing stream of our own does that. */
static sw_status wrap_captured(sw_device *device, void *native, sw_stream **stream) {
    SW_TRY(sw_require(stream, "stream"));
    sw_stream *created = NULL;
    SW_TRY(create(device, NULL, true, &created));
    const sw_status status = sw_stream_wait(created);
    if (status != SW_OK) {
        release(created, false);
        return status;
    }
    const sw_call call = sw_call_on(created);
    device->table.stream_destroy(&call);
    created->native = native;
    created->owns_native = false;
    *stream = created;
    return SW_OK;
}

sw_status sw_stream_wrap(sw_device *device, void *native, sw_stream **stream) {
    SW_TRY(sw_require(device, "device"));
    if (native && !device->table.stream_create) {
        return SW_FAIL(SW_ERROR_UNSUPPORTED, "native is %p, and the backend %s has no streams",
                       native, device->table.name);
    }
    bool captured = false;
    SW_TRY(sw_is_captured(&(sw_stream){.device = device, .native = native}, &captured));
    return captured ? wrap_captured(device, native, stream) : create(device, native, false, stream);
}

void sw_stream_destroy(sw_stream *stream) {
    if (stream && stream != stream->device->default_stream) {
        release(stream, false);
    }
}

void sw_stream_retire(sw_stream *stream) {
    release(stream, true);
}
