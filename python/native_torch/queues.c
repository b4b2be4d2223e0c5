/* The devices here are opened apart from the package's others, as their scratch is PyTorch's. */
#include "python/native_torch/queues.h"

#include "python/native_torch/gpu_streams.h"

#include <pthread.h>

torch_facts torch;

struct torch_device {
    sw_dlpack_device dlpack; /* It has no device if that could not be opened. */
    sw_reason why_not;
    pthread_mutex_t lock; /* It guards `streams`, and is taken without the GIL. */
    gpu_streams streams;
    torch_device *next;
};

static torch_device *devices; /* The GIL guards the list. */

/* ---- Scratch -------------------------------------------------------------------------------- */

/* An operation takes one block, and frees it before it returns. */
static _Thread_local sw_dlpack_managed *scratch;

/* The library asks again for less, and at last reports the shortage itself. */
static void ignore_error(void *Py_UNUSED(context), const char *Py_UNUSED(kind),
                         const char *Py_UNUSED(message)) {}

static void *take_scratch(void *device, uint64_t bytes, void *Py_UNUSED(stream)) {
    DLTensor prototype = {.device = ((torch_device *)device)->dlpack.place,
                          .ndim = 1,
                          .dtype = {kDLUInt, 8, 1},
                          .shape = &(int64_t){(int64_t)bytes}};
    return torch.exchange->allocate(&prototype, &scratch, NULL, ignore_error) == 0
               ? scratch->dl_tensor.data
               : NULL;
}

/* PyTorch's allocator keeps the block for later work on the same stream. */
static void free_scratch(void *Py_UNUSED(device), void *Py_UNUSED(memory),
                         uint64_t Py_UNUSED(bytes), void *Py_UNUSED(stream)) {
    scratch->deleter(scratch);
}

/* ---- Devices and tensors -------------------------------------------------------------------- */

static PyObject *raise_failure(sw_status status, const char *message) {
    const bool is_refusal = status == SW_ERROR_ARGUMENT || status == SW_ERROR_UNSUPPORTED ||
                            status == SW_ERROR_UNAVAILABLE;
    return PyErr_Format(is_refusal                         ? torch.refused
                        : status == SW_ERROR_OUT_OF_MEMORY ? torch.out_of_memory
                                                           : PyExc_RuntimeError,
                        "%s", message);
}

static torch_device *open_place(DLDevice place) {
    torch_device *made = calloc(1, sizeof *made);
    if (!made) {
        return (torch_device *)PyErr_NoMemory();
    }
    sw_status status = sw_dlpack_open(place, &made->dlpack, &made->why_not);
    if (status == SW_OK && place.device_type != kDLCPU) {
        const sw_allocator allocator = {sizeof allocator, made, take_scratch, free_scratch};
        status =
            sw_dlpack_explain(sw_set_allocator(made->dlpack.device, &allocator), &made->why_not);
    }
    /* A missing backend is remembered, and anything else is an error that may pass. */
    if (status != SW_OK && status != SW_ERROR_UNAVAILABLE && status != SW_ERROR_UNSUPPORTED) {
        raise_failure(status, made->why_not.text);
        sw_close(made->dlpack.device);
        free(made);
        return NULL;
    }
    made->dlpack.place = place;
    made->streams.device = made->dlpack.device;
    pthread_mutex_init(&made->lock, NULL);
    made->next = devices;
    devices = made;
    const bool stops = status != SW_OK && PyErr_WarnFormat(PyExc_RuntimeWarning, 1, "spanwide: %s",
                                                           made->why_not.text) != 0;
    return stops ? NULL : made;
}

static torch_device *device_at(DLDevice place) {
    torch_device *found = devices;
    while (found && (found->dlpack.place.device_type != place.device_type ||
                     found->dlpack.place.device_id != place.device_id)) {
        found = found->next;
    }
    found = found ? found : open_place(place);
    return found && !found->dlpack.device
               ? (torch_device *)raise_failure(SW_ERROR_UNAVAILABLE, found->why_not.text)
               : found;
}

bool describe_tensor(PyObject *tensor, torch_device **on, sw_array *array) {
    if (!PyObject_TypeCheck(tensor, torch.tensor_type)) {
        return raise_failure(SW_ERROR_ARGUMENT, "an operand is not a tensor");
    }
    DLTensor described;
    if (torch.exchange->describe(tensor, &described) != 0) {
        PyErr_Clear();
        return raise_failure(SW_ERROR_UNSUPPORTED, "DLPack cannot describe a tensor");
    }
    if (!*on && !(*on = device_at(sw_dlpack_home(described.device)))) {
        return false;
    }
    sw_reason why;
    const sw_status status = sw_array_from_dlpack(&(*on)->dlpack, &described, array, &why);
    return status == SW_OK || raise_failure(status, why.text);
}

/* ---- Running -------------------------------------------------------------------------------- */

static PyObject *exception_for(const sw_fault *fault) {
    return fault->kind == SW_FAULT_INDEX ? torch.bad_index : PyExc_RuntimeError;
}

/* Raising it here would stop an unrelated operator between two of its steps. */
static bool note_late_fault(sw_status status, const sw_fault *fault) {
    if (status != SW_ERROR_FAULT) {
        return status == SW_OK || raise_failure(status, sw_last_error());
    }
    PyObject *error = PyObject_CallFunction(
        exception_for(fault), "N",
        PyUnicode_FromFormat("in an earlier call on the GPU: %s", sw_last_error()));
    const bool is_noted = error && PyList_Append(torch.late_faults, error) == 0;
    Py_XDECREF(error);
    return is_noted;
}

/* Each call has a stream of its own, so that threads work side by side. */
static sw_status run_on_host(torch_device *on, torch_queuer queue, const void *work,
                             sw_fault *fault) {
    sw_stream *stream = NULL;
    sw_status status = sw_stream_create(on->dlpack.device, &stream);
    status = status == SW_OK ? queue(stream, work) : status;
    status = status == SW_OK ? sw_sync(stream, fault) : status;
    sw_stream_destroy(stream);
    return status;
}

static PyObject *raise_bad_index(const torch_index *index, const sw_fault *fault) {
    const sw_array *array = index->array;
    int64_t offset = 0;
    int64_t rest = fault->position;
    for (int32_t axis = array->ndim - 1; axis >= 0; rest /= array->shape[axis--]) {
        offset += rest % array->shape[axis] * array->strides[axis];
    }
    const long long value = array->type == SW_I32 ? ((const int32_t *)array->data)[offset]
                                                  : ((const int64_t *)array->data)[offset];
    return PyErr_Format(torch.bad_index, "index %lld is out of bounds for size %lld (%s)", value,
                        (long long)index->length, sw_last_error());
}

static PyObject *run(torch_device *on, torch_queuer queue, const void *work, bool can_fault,
                     const torch_index *index) {
    const DLDevice place = on->dlpack.place;
    void *native = NULL;
    if (place.device_type != kDLCPU &&
        torch.exchange->current_stream(place.device_type, place.device_id, &native) != 0) {
        return NULL;
    }
    sw_fault fault = {0};
    sw_status status = SW_OK;
    PyThreadState *thread = PyEval_SaveThread();
    if (place.device_type == kDLCPU) {
        status = run_on_host(on, queue, work, &fault);
    } else {
        sw_stream *stream = NULL;
        pthread_mutex_lock(&on->lock);
        status = find_stream(&on->streams, native, can_fault, &stream);
        status = status == SW_OK ? queue(stream, work) : status;
        status = status == SW_OK ? look_for_faults(&on->streams, &fault) : status;
        pthread_mutex_unlock(&on->lock);
    }
    PyEval_RestoreThread(thread);
    if (status == SW_ERROR_FAULT && place.device_type == kDLCPU) {
        const bool can_name = index && fault.kind == SW_FAULT_INDEX &&
                              (index->array->type == SW_I32 || index->array->type == SW_I64);
        return can_name ? raise_bad_index(index, &fault)
                        : PyErr_Format(exception_for(&fault), "%s", sw_last_error());
    }
    return note_late_fault(status, &fault) ? Py_NewRef(Py_None) : NULL;
}

PyObject *run_for_torch(torch_device *on, torch_queuer queue, const void *work, bool can_fault) {
    return run(on, queue, work, can_fault, NULL);
}

PyObject *run_with_index(torch_device *on, torch_queuer queue, const void *work,
                         torch_index index) {
    return run(on, queue, work, true, &index);
}

PyObject *find_late_faults(void) {
    for (torch_device *on = devices; on; on = on->next) {
        sw_fault fault = {0};
        PyThreadState *thread = PyEval_SaveThread();
        pthread_mutex_lock(&on->lock);
        const sw_status status = wait_for_faults(&on->streams, &fault);
        pthread_mutex_unlock(&on->lock);
        PyEval_RestoreThread(thread);
        if (!note_late_fault(status, &fault)) {
            return NULL;
        }
    }
    Py_RETURN_NONE;
}
