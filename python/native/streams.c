/* The streams that calls borrow from a device.
 *
 * A call on PyTorch's tensors runs on PyTorch's current stream, which orders it with no event. Any
 * other runs on one of ours. None is ever destroyed: producers have been given our handles, and
 * PyTorch's may be gone. An idle one has no work, so it also serves a later stream that comes to
 * have the same handle. */
#include "python/native/native.h"

enum {
    /* PyTorch has fewer streams of its own, but a program may give it any number of others. */
    MOST_WRAPPED_STREAMS = 256
};

static call_stream *take_idle(python_device *device, bool is_pytorchs, void *native) {
    call_stream **link = &device->idle_streams;
    while (*link && !((*link)->is_pytorchs == is_pytorchs &&
                      (!is_pytorchs || sw_stream_native((*link)->stream) == native))) {
        link = &(*link)->next;
    }
    call_stream *found = *link;
    if (found) {
        *link = found->next;
    }
    return found;
}

void return_stream(python_device *device, call_stream *stream) {
    stream->next = device->idle_streams;
    device->idle_streams = stream;
}

static call_stream *create(python_device *device, bool is_pytorchs, void *native) {
    call_stream *made = calloc(1, sizeof *made);
    if (!made) {
        return (call_stream *)PyErr_NoMemory();
    }
    sw_device *opened = device->memory.dlpack.device;
    PyThreadState *thread = PyEval_SaveThread();
    sw_status status = is_pytorchs ? sw_stream_wrap(opened, native, &made->stream)
                                   : sw_stream_create(opened, &made->stream);
    made->faultless = made->stream;
    if (status == SW_OK && (is_pytorchs || sw_stream_native(made->stream))) {
        status = sw_stream_wrap(opened, sw_stream_native(made->stream), &made->faultless);
    }
    if (status != SW_OK) {
        sw_stream_destroy(made->stream);
    }
    PyEval_RestoreThread(thread);
    if (status != SW_OK) {
        free(made);
        return (call_stream *)raise_last_error(status);
    }
    made->is_pytorchs = is_pytorchs;
    device->wrapped_streams += is_pytorchs;
    return made;
}

static bool check_gpu(const python_device *device) {
    sw_memory_stats stats = {.size = sizeof stats};
    /* The latter fails if the process has gained a second HIP runtime, before that sees a stream.
     */
    return succeeded(PyObject_CallNoArgs(python.refuse_capture)) &&
           (device->memory.dlpack.place.device_type != kDLROCM ||
            is_ok(sw_memory_get_stats(device->memory.dlpack.device, &stats)));
}

call_stream *take_stream(python_device *device, const tensor_exchange *pytorch) {
    if (is_gpu(device) && !check_gpu(device)) {
        return NULL;
    }
    if (pytorch) {
        const DLDevice place = device->memory.dlpack.place;
        void *native = NULL;
        /* The GPU need not be the current one. Its legacy stream, NULL, is never captured. */
        if (pytorch->current_stream(place.device_type, place.device_id, &native) != 0 ||
            (native &&
             !succeeded(PyObject_CallFunction(python.refuse_capture_on, "i", place.device_id)))) {
            return NULL;
        }
        call_stream *idle = take_idle(device, true, native);
        if (idle || device->wrapped_streams < MOST_WRAPPED_STREAMS) {
            return idle ? idle : create(device, true, native);
        }
    }
    call_stream *idle = take_idle(device, false, NULL);
    return idle ? idle : create(device, false, NULL);
}
