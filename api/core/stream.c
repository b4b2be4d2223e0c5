#include "api/core/stream.h"

sw_reason *sw_thread_reason(void) {
    static _Thread_local sw_reason reason;
    return &reason;
}

sw_call sw_call_on(const sw_stream *stream) {
    sw_reason *why = sw_thread_reason();
    why->text[0] = '\0';
    return (sw_call){.size = sizeof(sw_call),
                     .device = stream->device->handle,
                     .stream = stream->native,
                     .why = why};
}

sw_status sw_stream_wait(const sw_stream *stream) {
    const sw_device *device = stream->device;
    const sw_call call = sw_call_on(stream);
    return device->table.stream_wait
               ? sw_slot_status(device, device->table.stream_wait(&call), call.why)
               : SW_OK;
}

sw_status sw_is_captured(const sw_stream *stream, bool *captured) {
    int32_t answer = 0;
    if (stream->device->table.stream_is_captured) {
        SW_TRY(SW_CALL_SLOT(stream, stream_is_captured, &answer));
    }
    *captured = answer != 0;
    return SW_OK;
}

sw_status sw_refuse_if_captured(const sw_stream *stream, const char *what) {
    bool captured = false;
    SW_TRY(sw_is_captured(stream, &captured));
    return captured ? SW_FAIL(SW_ERROR_CAPTURE,
                              "the stream is being captured, which cannot hold %s", what)
                    : SW_OK;
}

sw_stream *sw_default_stream(sw_device *device) {
    return device ? device->default_stream : NULL;
}

void *sw_stream_native(const sw_stream *stream) {
    return stream ? stream->native : NULL;
}

const sw_fault *sw_stream_fault_record(const sw_stream *stream) {
    return stream ? stream->fault : NULL;
}
