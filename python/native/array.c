/* The base of spanwide.Array: an sw_array, and a reference to the memory behind it. */
#include "python/native/native.h"

array_object *new_array(python_device *device, const sw_array *array, storage *memory) {
    array_object *self = (array_object *)PyType_GenericAlloc((PyTypeObject *)python.Array, 0);
    if (!self) {
        storage_release(memory);
        return NULL;
    }
    self->array = *array;
    self->storage = memory;
    self->device = device;
    return self;
}

static void destroy_array(PyObject *object) {
    array_object *self = (array_object *)object;
    PyTypeObject *type = Py_TYPE(object);
    /* A producer's deleter may run Python, which must not meet an exception on its way up. */
    PyObject *pending[3];
    PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
    storage_release(self->storage);
    Py_XDECREF(self->lender);
    PyErr_Restore(pending[0], pending[1], pending[2]);
    (__extension__(freefunc) PyType_GetSlot(type, Py_tp_free))(object);
    Py_DECREF((PyObject *)type);
}

/* The array has been checked, so only the lengths of an empty one can overflow. */
int64_t size_of(const sw_array *array) {
    uint64_t size = 1;
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        size *= (uint64_t)array->shape[axis];
    }
    return (int64_t)size;
}

int to_array(PyObject *object, void *found) {
    *(PyObject **)found = object;
    return PyObject_TypeCheck(object, (PyTypeObject *)python.Array) ||
           PyErr_Format(PyExc_TypeError, "%R is not spanwide.Array", Py_TYPE(object));
}

int to_input(PyObject *object, void *array) {
    array_object *found = NULL;
    if (!to_array(object, &found)) {
        return 0;
    }
    *(const sw_array **)array = &found->array;
    return 1;
}

int to_output(PyObject *object, void *array) {
    return to_input(object, array) &&
           (!((array_object *)object)->is_read_only ||
            PyErr_Format(PyExc_ValueError, "the array that would be written is read-only"));
}

int to_optional_input(PyObject *object, void *array) {
    *(const sw_array **)array = NULL;
    return object == Py_None || to_input(object, array);
}

/* A row has an attribute's name, its value and its docstring. */
#define ATTRIBUTES(X)                                                                              \
    X(shape, tuple_of(self->array.ndim, self->array.shape), NULL)                                  \
    X(ndim, PyLong_FromLong(self->array.ndim), NULL)                                               \
    X(size, PyLong_FromLongLong(size_of(&self->array)), NULL)                                      \
    X(dtype, Py_NewRef(dtype_name(self->array.type)),                                              \
      "NumPy's name for the type, or \"bfloat16\".")                                               \
    X(device, Py_NewRef(self->device->object), NULL)                                               \
    X(_dtype, Py_NewRef(dtype_object(self->array.type)), NULL)                                     \
    X(_strides, tuple_of(self->array.ndim, self->array.strides), NULL)                             \
    X(_address, PyLong_FromVoidPtr(self->array.data), NULL)                                        \
    X(_lender, Py_NewRef(self->lender ? self->lender : Py_None), NULL)                             \
    X(_is_read_only, PyBool_FromLong(self->is_read_only), NULL)                                    \
    X(_is_shared, PyBool_FromLong(storage_is_shared(self->storage)), NULL)                         \
    X(_has_readers, PyBool_FromLong(storage_has_readers(self->storage)), NULL)

#define GETTER(name, value, doc)                                                                   \
    static PyObject *get_##name(PyObject *object, void *Py_UNUSED(closure)) {                      \
        const array_object *self = (array_object *)object;                                         \
        return value;                                                                              \
    }
ATTRIBUTES(GETTER)

#define ENTRY(name, value, doc) {#name, get_##name, NULL, doc, NULL},
static PyGetSetDef attributes[] = {ATTRIBUTES(ENTRY){0}};

static PyType_Slot slots[] = {SLOT(tp_dealloc, destroy_array), {Py_tp_getset, attributes}, {0}};

PyType_Spec array_spec = {
    .name = "spanwide._native.ArrayBase",
    .basicsize = sizeof(array_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = slots,
};
