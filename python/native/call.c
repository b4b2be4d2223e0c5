/* A call, from taking a stream to the wait that ends it, and its failures as exceptions. */
#include "python/native/native.h"

PyObject *raise_status(sw_status status, const char *message) {
    PyObject *type = PyExc_RuntimeError;
    if (status == SW_ERROR_ARGUMENT || status == SW_ERROR_SIZE_OVERFLOW ||
        status == SW_ERROR_TOO_MANY_ELEMENTS || status == SW_ERROR_SETTING) {
        type = PyExc_ValueError;
    } else if (status == SW_ERROR_OUT_OF_MEMORY) {
        type = PyExc_MemoryError;
    } else if (status == SW_ERROR_UNSUPPORTED) {
        type = PyExc_NotImplementedError;
    }
    return PyErr_Format(type, "%s", message); /* Unlike SetString, this takes any bytes. */
}

PyObject *raise_last_error(sw_status status) {
    return raise_status(status, sw_last_error());
}

static PyObject *raise_fault(const sw_fault *fault) {
    PyObject *type = fault->kind == SW_FAULT_INDEX      ? PyExc_IndexError
                     : fault->kind == SW_FAULT_OVERFLOW ? PyExc_OverflowError
                                                        : PyExc_ValueError;
    return PyErr_Format(type, "%s", sw_last_error());
}

/* ---- Running -------------------------------------------------------------------------------- */

/* A refused operation has changed nothing, so it can be made again once there is more memory. */
static sw_status queue_or_collect(open_device *device, sw_stream *stream, queuer queue,
                                  void *work) {
    sw_status status = storage_is_overdue(device) ? storage_collect(device, stream, true) : SW_OK;
    if (status != SW_OK || !queue) {
        return status;
    }
    status = queue(stream, work);
    if (status == SW_ERROR_OUT_OF_MEMORY && device->dropped) {
        status = storage_collect(device, stream, false);
        status = status == SW_OK ? queue(stream, work) : status;
    }
    if (status == SW_ERROR_OUT_OF_MEMORY && device->lent) {
        status = storage_collect(device, stream, true);
        status = status == SW_OK ? queue(stream, work) : status;
    }
    return status;
}

bool call_queue(call_object *call, queuer queue, void *work) {
    call->unwaited = call->on->faultless;
    PyThreadState *thread = PyEval_SaveThread();
    const sw_status status = queue_or_collect(&call->device->memory, call->unwaited, queue, work);
    PyEval_RestoreThread(thread);
    return is_ok(status);
}

bool call_run(call_object *call, queuer queue, void *work, fault_policy faults) {
    open_device *device = &call->device->memory;
    sw_stream *stream = faults == EXPECTS_NO_FAULT ? call->on->faultless : call->on->stream;
    sw_fault fault = {0};
    call->unwaited = stream;
    PyThreadState *thread = PyEval_SaveThread();
    sw_status status = queue_or_collect(device, stream, queue, work);
    if (status == SW_OK) { /* Dead results are freed while the device is busy. */
        status = storage_collect(device, stream, false);
    }
    if (status == SW_OK) {
        status = sw_sync(stream, &fault);
        call->unwaited = NULL;
    }
    PyEval_RestoreThread(thread);
    if (status != SW_ERROR_FAULT) {
        return is_ok(status);
    }
    return (faults == IGNORES_BAD_INDICES && fault.kind == SW_FAULT_INDEX) || raise_fault(&fault);
}

/* ---- Beginning and ending ------------------------------------------------------------------- */

call_object *call_begin(PyObject *const *operands, Py_ssize_t count, python_device *device) {
    const tensor_exchange *pytorch = NULL;
    device = locate(operands, count, device, &pytorch);
    call_object *call = device ? (call_object *)PyType_GenericAlloc(call_type, 0) : NULL;
    if (!call) {
        return NULL;
    }
    reclaim_on_this_thread();
    call->device = device;
    call->on = take_stream(device, pytorch);
    return call->on && destroy_dead_accumulators(call) ? call : (call_object *)call_end(call, NULL);
}

void *call_keep(call_object *call, void *object) {
    if (!object) {
        return NULL;
    }
    if (call->kept_count < USUAL_KEPT) {
        return call->kept[call->kept_count++] = object;
    }
    call->more_kept = call->more_kept ? call->more_kept : PyList_New(0);
    const bool is_kept = call->more_kept && PyList_Append(call->more_kept, object) == 0;
    Py_DECREF((PyObject *)object);
    return is_kept ? object : NULL;
}

/* This frees nothing, since that can wait for the whole device, which would break a capture. */
static void drain(call_object *call) {
    if (call->unwaited) {
        PyThreadState *thread = PyEval_SaveThread();
        const sw_status ignored = sw_sync(call->unwaited, NULL); /* The first failure is told. */
        (void)ignored;
        PyEval_RestoreThread(thread);
        call->unwaited = NULL;
    }
}

static void undo(call_object *call) {
    PyObject *pending[3];
    PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
    drain(call);
    for (int32_t i = 0; i < call->written_count; i++) {
        /* An array that the library will not write has not been written. */
        if (call->backups[i] &&
            !call_copy(call, &call->written[i]->array, &call->backups[i]->array)) {
            PyErr_Clear();
        }
    }
    drain(call);
    PyErr_Restore(pending[0], pending[1], pending[2]);
}

/* An interrupt that came during the work is raised after the note, and not in place of it. */
static bool note_write_first(PyObject *lender) {
    PyObject *pending[3];
    if (!PyErr_Occurred()) {
        (void)PyErr_CheckSignals();
    }
    PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
    const bool is_noted = note_write(lender);
    if (pending[0]) {
        PyErr_Restore(pending[0], pending[1], pending[2]);
    }
    return is_noted && !pending[0];
}

bool call_close(call_object *call, bool has_failed) {
    if (!call->on) {
        return true;
    }
    bool is_closed = has_failed || !call->unwaited || call_run(call, NULL, NULL, EXPECTS_NO_FAULT);
    if (has_failed || !is_closed) {
        undo(call);
    } else {
        for (int32_t i = 0; i < call->written_count; i++) {
            is_closed &= !call->written[i]->lender || note_write_first(call->written[i]->lender);
        }
    }
    return_stream(call->device, call->on);
    call->on = NULL;
    while (call->kept_count > 0) {
        Py_DECREF(call->kept[--call->kept_count]);
    }
    Py_CLEAR(call->more_kept);
    return is_closed;
}

PyObject *call_end(call_object *call, PyObject *result) {
    if (!call_close(call, !result)) {
        Py_CLEAR(result);
    }
    Py_DECREF((PyObject *)call);
    return result;
}
