/* Other arrays on the same memory. */
#include "python/native/native.h"

static array_object *view_of(const array_object *source, python_device *device, sw_status status,
                             const sw_array *array) {
    array_object *view =
        is_ok(status) ? new_array(device, array, storage_share(source->storage)) : NULL;
    if (view) {
        view->lender = Py_XNewRef(source->lender);
        view->is_read_only = source->is_read_only;
    }
    return view;
}

static PyObject *derive(const array_object *source, sw_status status, const sw_array *array) {
    return (PyObject *)view_of(source, source->device, status, array);
}

static PyObject *with_shape(PyObject *arguments, sw_status (*make)(const sw_array *, int32_t,
                                                                   const int64_t *, sw_array *)) {
    array_object *source = NULL;
    dimensions shape;
    sw_array array;
    return PyArg_ParseTuple(arguments, "O&O&", to_array, &source, to_dimensions, &shape)
               ? derive(source, make(&source->array, shape.count, shape.at, &array), &array)
               : NULL;
}

static PyObject *py_reshape(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return with_shape(arguments, sw_view_reshape);
}

static PyObject *py_broadcast(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return with_shape(arguments, sw_view_broadcast);
}

static PyObject *py_transpose(PyObject *Py_UNUSED(module), PyObject *arguments) {
    array_object *source = NULL;
    dimensions given;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_array, &source, to_dimensions, &given)) {
        return NULL;
    }
    int32_t axes[SW_MAX_DIMS];
    for (int32_t i = 0; i < SW_MAX_DIMS; i++) {
        axes[i] = (int32_t)given.at[i];
    }
    sw_array array;
    return derive(source, sw_view_transpose(&source->array, axes, &array), &array);
}

static PyObject *py_narrow(PyObject *Py_UNUSED(module), PyObject *arguments) {
    array_object *source = NULL;
    int32_t axis = 0;
    int64_t start = 0;
    int64_t stop = 0;
    int64_t step = 0;
    sw_array array;
    return PyArg_ParseTuple(arguments, "O&iLLL", to_array, &source, &axis, &start, &stop, &step)
               ? derive(source, sw_view_slice(&source->array, axis, start, stop, step, &array),
                        &array)
               : NULL;
}

/* The same elements, for another device that has the same memory, or as a type of their width. */
static PyObject *py_reinterpret(PyObject *Py_UNUSED(module), PyObject *arguments) {
    array_object *source = NULL;
    python_device *device = NULL;
    sw_type type = SW_U8;
    if (!PyArg_ParseTuple(arguments, "O&O&i", to_array, &source, to_device, &device, &type)) {
        return NULL;
    }
    if (sw_type_bytes(type) != sw_type_bytes(source->array.type)) {
        return PyErr_Format(PyExc_ValueError, "a view cannot change the width of %s",
                            sw_type_name(source->array.type));
    }
    sw_array array = source->array;
    array.device = device->memory.dlpack.device;
    array.type = type;
    int64_t count = 0;
    return (PyObject *)view_of(source, device, sw_array_count(&array, &count), &array);
}

PyMethodDef view_functions[] = {
    FUNCTION(reshape), FUNCTION(broadcast),   FUNCTION(transpose),
    FUNCTION(narrow),  FUNCTION(reinterpret), {0},
};
