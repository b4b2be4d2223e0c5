/* A call as a context manager, for the operations that are written in Python. */
#include "python/native/native.h"

int to_call(PyObject *object, void *call) {
    *(PyObject **)call = object;
    return (Py_IS_TYPE(object, call_type) && ((call_object *)object)->on) ||
           PyErr_Format(PyExc_TypeError, "%R is not an open call", object);
}

static PyObject *new_call(PyTypeObject *Py_UNUSED(type), PyObject *operands, PyObject *keywords) {
    PyObject *choice = keywords ? PyDict_GetItemString(keywords, "device") : NULL;
    python_device *device = NULL;
    if (choice && !to_device(choice, &device)) {
        return NULL;
    }
    const Py_ssize_t count = PyTuple_Size(operands);
    PyObject **items = PyMem_Calloc((size_t)count + 1, sizeof(PyObject *));
    if (!items) {
        return PyErr_NoMemory();
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        items[i] = PyTuple_GetItem(operands, i);
    }
    call_object *call = call_begin(items, count, device);
    PyMem_Free((void *)items);
    return (PyObject *)call;
}

static void destroy_call(PyObject *self) {
    (void)call_close((call_object *)self, true); /* An interrupt may have come before `with`. */
    PyObject_Free(self);
    Py_DECREF((PyObject *)call_type);
}

static PyObject *py___enter__(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    return Py_NewRef(self);
}

/* An interrupt is no failure, since it may have come after the writing. */
static PyObject *py___exit__(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    return check_argument_count(count, 3) &&
                   call_close((call_object *)self,
                              PyErr_GivenExceptionMatches(arguments[0], PyExc_Exception))
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *py_read(PyObject *self, PyObject *arguments) {
    call_object *call = NULL;
    PyObject *given = NULL;
    reading how = {0};
    return to_call(self, &call) &&
                   PyArg_ParseTuple(arguments, "O|iO&O&", &given, &how.values_as, to_flag,
                                    &how.rounds, to_flag, &how.refuses_copy)
               ? Py_XNewRef((PyObject *)call_read(call, given, how))
               : NULL;
}

static PyObject *py_read_integers(PyObject *self, PyObject *arguments) {
    call_object *call = NULL;
    const char *name = NULL;
    PyObject *given = NULL;
    Py_ssize_t width = 0;
    return to_call(self, &call) && PyArg_ParseTuple(arguments, "sOn", &name, &given, &width)
               ? Py_XNewRef((PyObject *)call_read_integers(call, name, given, (size_t)width))
               : NULL;
}

static PyObject *py_write(PyObject *self, PyObject *arguments) {
    call_object *call = NULL;
    const char *name = NULL;
    PyObject *given = NULL;
    return to_call(self, &call) && PyArg_ParseTuple(arguments, "sO", &name, &given)
               ? Py_XNewRef((PyObject *)call_write(call, name, given))
               : NULL;
}

static PyObject *py_allocate(PyObject *self, PyObject *arguments) {
    call_object *call = NULL;
    dimensions shape;
    sw_type type = SW_U8;
    return to_call(self, &call) && PyArg_ParseTuple(arguments, "O&i", to_dimensions, &shape, &type)
               ? Py_XNewRef((PyObject *)call_allocate(call, &shape, type, false))
               : NULL;
}

static sw_status collect_all(sw_stream *stream, void *device) {
    return storage_collect(device, stream, true);
}

static PyObject *py_settle(PyObject *self, PyObject *arguments) {
    call_object *call = NULL;
    int is_thorough = 0;
    return to_call(self, &call) && PyArg_ParseTuple(arguments, "|p", &is_thorough) &&
                   call_run(call, is_thorough ? collect_all : NULL, &call->device->memory,
                            EXPECTS_NO_FAULT)
               ? Py_NewRef(Py_None)
               : NULL;
}

/* This frees nothing, since that can wait for the whole device, which would break a capture. */
static PyObject *py_wait(PyObject *self, PyObject *Py_UNUSED(arguments)) {
    call_object *call = NULL;
    if (!to_call(self, &call)) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    const sw_status status = sw_sync(call->on->faultless, NULL);
    PyEval_RestoreThread(thread);
    return is_ok(status) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *get_device(PyObject *self, void *Py_UNUSED(closure)) {
    return Py_NewRef(((call_object *)self)->device->object);
}

/* `__dlpack__` takes 1 for CUDA's legacy stream. */
static PyObject *get_stream(PyObject *self, void *Py_UNUSED(closure)) {
    call_object *call = NULL;
    if (!to_call(self, &call)) {
        return NULL;
    }
    void *native = sw_stream_native(call->on->stream);
    return !native && call->device->memory.dlpack.place.device_type == kDLCUDA
               ? PyLong_FromLong(1)
               : PyLong_FromVoidPtr(native);
}

static PyMethodDef methods[] = {
    FUNCTION(__enter__),     FAST_FUNCTION(__exit__), FUNCTION(read),
    FUNCTION(read_integers), FUNCTION(write),         FUNCTION(allocate),
    FUNCTION(settle),        FUNCTION(wait),          {0},
};

static PyGetSetDef attributes[] = {
    {.name = "device", .get = get_device}, {.name = "stream", .get = get_stream}, {0}};

static PyType_Slot slots[] = {
    SLOT(tp_new, new_call),
    SLOT(tp_dealloc, destroy_call),
    {Py_tp_methods, methods},
    {Py_tp_getset, attributes},
    {0},
};

PyType_Spec call_spec = {
    .name = "spanwide._native.Call",
    .basicsize = sizeof(call_object),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = slots,
};
