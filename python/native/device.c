/* Devices and their memory. */
#include "python/native/native.h"

static const char device_name[] = "spanwide.device";

int to_handle(PyObject *object, void *device) {
    return (*(python_device **)device = PyCapsule_GetPointer(object, device_name)) != NULL;
}

/* The object is a spanwide.Device. */
int to_device(PyObject *object, void *device) {
    static PyObject *name;
    name = name ? name : PyUnicode_InternFromString("_handle");
    PyObject *handle = name ? PyObject_GetAttr(object, name) : NULL;
    const int found = handle && to_handle(handle, device);
    Py_XDECREF(handle);
    return found;
}

static bool is_at(const python_device *device, DLDevice place) {
    const DLDevice own = device->memory.dlpack.place;
    return own.device_type == place.device_type && own.device_id == place.device_id;
}

bool shares_memory(const python_device *one, const python_device *other) {
    const DLDevice place = other->memory.dlpack.place;
    return one == other || (is_at(one, place) && place.device_type != kDLExtDev);
}

static python_device *chosen_devices;

static python_device *find_chosen(DLDevice home) {
    python_device *device = chosen_devices;
    while (device && !is_at(device, home)) {
        device = device->next_chosen;
    }
    return device;
}

python_device *device_at(DLDevice place) {
    python_device *device = find_chosen(sw_dlpack_home(place));
    if (device) {
        return device;
    }
    PyObject *object =
        PyObject_CallFunction(python.device_at, "((ii))", place.device_type, place.device_id);
    const bool is_open = object && to_device(object, &device);
    Py_XDECREF(object);
    /* Another thread may have chosen it meanwhile. */
    if (is_open && !find_chosen(device->memory.dlpack.place)) {
        device->next_chosen = chosen_devices;
        chosen_devices = device;
    }
    return device;
}

static PyObject *py_open_device(PyObject *Py_UNUSED(module), PyObject *arguments) {
    const char *choice = NULL;
    if (!PyArg_ParseTuple(arguments, "s", &choice)) {
        return NULL;
    }
    sw_device *opened = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const sw_status status = sw_open(choice, &opened);
    PyEval_RestoreThread(thread);
    if (status != SW_OK) {
        return raise_last_error(status);
    }
    python_device *device = calloc(1, sizeof *device);
    sw_reason why;
    const sw_status described =
        device ? sw_dlpack_describe(opened, &device->memory.dlpack, &why) : SW_OK;
    PyObject *capsule = !device              ? PyErr_NoMemory()
                        : described != SW_OK ? raise_status(described, why.text)
                                             : PyCapsule_New(device, device_name, NULL);
    if (!capsule) {
        sw_close(opened);
        free(device);
    }
    return capsule; /* NOLINT(clang-analyzer-unix.Malloc): the capsule has it */
}

/* These objects are kept for good, as the device is. */
static PyObject *py_attach(PyObject *Py_UNUSED(module), PyObject *arguments) {
    python_device *device = NULL;
    PyObject *object = NULL;
    PyObject *reclaimer = NULL;
    PyObject *dead_accumulators = NULL;
    if (!PyArg_ParseTuple(arguments, "O&OOO!", to_handle, &device, &object, &reclaimer,
                          &PyList_Type, &dead_accumulators)) {
        return NULL;
    }
    device->object = Py_NewRef(object);
    device->dead_accumulators = Py_NewRef(dead_accumulators);
    device->memory.reclaimer = Py_NewRef(reclaimer);
    device->memory.reclaim = reclaim;
    Py_RETURN_NONE;
}

/* The device must have no streams or memory yet. */
static PyObject *py_close_device(PyObject *Py_UNUSED(module), PyObject *capsule) {
    python_device *device = NULL;
    if (!to_handle(capsule, &device) || PyCapsule_SetName(capsule, "spanwide.closed") != 0) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    sw_close(device->memory.dlpack.device);
    PyEval_RestoreThread(thread);
    Py_XDECREF((PyObject *)device->memory.reclaimer);
    Py_XDECREF(device->object);
    Py_XDECREF(device->dead_accumulators);
    free(device);
    Py_RETURN_NONE;
}

static PyObject *py_device_info(PyObject *Py_UNUSED(module), PyObject *arguments) {
    python_device *device = NULL;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &device)) {
        return NULL;
    }
    sw_device_info info = {.size = sizeof info};
    const sw_status status = sw_device_get_info(device->memory.dlpack.device, &info);
    return status != SW_OK
               ? raise_last_error(status)
               : Py_BuildValue("siys(ii)sz", info.backend, info.ordinal, info.path, info.name,
                               device->memory.dlpack.place.device_type,
                               device->memory.dlpack.place.device_id, info.selection, info.warning);
}

static PyObject *py_dlpack_home(PyObject *Py_UNUSED(module), PyObject *arguments) {
    int type = 0;
    int id = 0;
    if (!PyArg_ParseTuple(arguments, "ii", &type, &id)) {
        return NULL;
    }
    const DLDevice home = sw_dlpack_home((DLDevice){(DLDeviceType)type, id});
    return Py_BuildValue("ii", home.device_type, home.device_id);
}

typedef struct trim_work {
    sw_device *device;
    uint64_t keep;
} trim_work;

static sw_status trim(sw_stream *Py_UNUSED(stream), void *work) {
    const trim_work *asked = work;
    return sw_memory_trim(asked->device, asked->keep);
}

static PyObject *py_trim(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    trim_work asked;
    if (!PyArg_ParseTuple(arguments, "O&K", to_call, &call, &asked.keep)) {
        return NULL;
    }
    asked.device = call->device->memory.dlpack.device;
    return call_run(call, trim, &asked, EXPECTS_NO_FAULT) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *py_memory_stats(PyObject *Py_UNUSED(module), PyObject *arguments) {
    python_device *device = NULL;
    if (!PyArg_ParseTuple(arguments, "O&", to_handle, &device)) {
        return NULL;
    }
    sw_memory_stats stats = {.size = sizeof stats};
    const sw_status status = sw_memory_get_stats(device->memory.dlpack.device, &stats);
    return status != SW_OK ? raise_last_error(status)
                           : Py_BuildValue("KKKKK", stats.in_use, stats.peak, stats.cached,
                                           stats.limit, stats.cache_limit);
}

static PyObject *set_limit(PyObject *arguments, sw_status (*set)(sw_device *, uint64_t)) {
    python_device *device = NULL;
    uint64_t bytes = 0;
    if (!PyArg_ParseTuple(arguments, "O&K", to_handle, &device, &bytes)) {
        return NULL;
    }
    const sw_status status = set(device->memory.dlpack.device, bytes);
    return status == SW_OK ? Py_NewRef(Py_None) : raise_last_error(status);
}

static PyObject *py_set_memory_limit(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return set_limit(arguments, sw_memory_set_limit);
}

static PyObject *py_set_cache_limit(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return set_limit(arguments, sw_memory_set_cache_limit);
}

PyMethodDef device_functions[] = {
    FUNCTION(open_device),     {"close_device", py_close_device, METH_O, NULL},
    FUNCTION(device_info),     FUNCTION(dlpack_home),
    FUNCTION(attach),          FUNCTION(trim),
    FUNCTION(memory_stats),    FUNCTION(set_memory_limit),
    FUNCTION(set_cache_limit), {0},
};
