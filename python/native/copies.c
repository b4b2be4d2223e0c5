/* New arrays, copies, fills, and elements as Python's values. */
#include "python/native/native.h"

#include <math.h>

/* The arguments are the device, the shape, the type and whether it is zeroed. */
static PyObject *py_create(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                           Py_ssize_t count) {
    python_device *device = NULL;
    dimensions shape;
    sw_type type = SW_U8;
    call_object *call = check_argument_count(count, 4) && to_device(arguments[0], &device) &&
                                to_dimensions(arguments[1], &shape) && to_int32(arguments[2], &type)
                            ? call_begin(NULL, 0, device)
                            : NULL;
    return call ? call_end(call, Py_XNewRef((PyObject *)call_allocate(call, &shape, type,
                                                                      arguments[3] == Py_True)))
                : NULL;
}

static sw_status queue_copy(sw_stream *stream, void *work) {
    const sw_array *sides = work;
    return sw_copy(stream, &sides[0], &sides[1]);
}

/* The side that is not on the call's device is host memory. Naming its device would make the copy
 * use that one's default stream, which other threads may be using. */
bool call_copy(call_object *call, const sw_array *to, const sw_array *from) {
    sw_device *device = call->device->memory.dlpack.device;
    sw_array sides[] = {*to, *from};
    for (sw_array *side = sides; side < sides + 2; side++) {
        side->device = side->device == device || is_host(call->device) ? device : NULL;
    }
    return call_queue(call, queue_copy, sides);
}

/* `from` is one element in host memory. */
static sw_status queue_fill(sw_stream *stream, void *work) {
    const sw_array *sides = work;
    return sw_fill(stream, &sides[0], sides[1].data);
}

static PyObject *assign(PyObject *arguments, bool is_fill) {
    call_object *call = NULL;
    const sw_array *to = NULL;
    const sw_array *from = NULL;
    return PyArg_ParseTuple(arguments, "O&O&O&", to_call, &call, to_output, &to, to_input, &from) &&
                   (is_fill ? call_queue(call, queue_fill, (sw_array[]){*to, *from})
                            : call_copy(call, to, from)) &&
                   call_run(call, NULL, NULL, EXPECTS_NO_FAULT)
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *py_copy(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return assign(arguments, false);
}

static PyObject *py_fill(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return assign(arguments, true);
}

/* ---- Python's values ------------------------------------------------------------------------ */

static double value_of_half(uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    const double size = exponent == 0    ? ldexp(fraction, -24)
                        : exponent == 31 ? (fraction ? NAN : INFINITY)
                                         : ldexp(fraction + 1024, exponent - 25);
    return copysign(size, bits >> 15 ? -1 : 1);
}

PyObject *number_at(sw_type type, const void *element) {
    union {
        uint64_t bits; /* The host is little-endian, so this holds any narrower integer. */
        float singles[2];
        double doubles[2];
    } value = {0};
    const size_t width = sw_type_bytes(type);
    memcpy(&value, element, width);
    const uint64_t sign = UINT64_C(1) << ((8 * width - 1) % 64);
    switch (sw_type_kind_of(type)) {
    case SW_KIND_SIGNED:
        return PyLong_FromLongLong((int64_t)((value.bits ^ sign) - sign));
    case SW_KIND_UNSIGNED:
        return PyLong_FromUnsignedLongLong(value.bits);
    case SW_KIND_FLOAT:
        value.bits <<= type == SW_BF16 ? 16 : 0; /* Its bits are the top of a float's. */
        return PyFloat_FromDouble(type == SW_F16   ? value_of_half((uint16_t)value.bits)
                                  : type == SW_F64 ? value.doubles[0]
                                                   : value.singles[0]);
    case SW_KIND_COMPLEX:
        return type == SW_C64 ? PyComplex_FromDoubles(value.singles[0], value.singles[1])
                              : PyComplex_FromDoubles(value.doubles[0], value.doubles[1]);
    case SW_KIND_BOOL:
    case SW_KIND_NONE:
        break;
    }
    return PyBool_FromLong(value.bits != 0);
}

static PyObject *download(call_object *call, PyObject *given) {
    const array_object *read = call_read(call, given, (reading){0});
    if (!read) {
        return NULL;
    }
    const sw_array *from = &read->array;
    Py_ssize_t size = 0; /* A broadcast array may have more bytes than addresses. */
    PyObject *bytes = __builtin_mul_overflow(size_of(from), sw_type_bytes(from->type), &size)
                          ? PyErr_NoMemory()
                          : call_keep(call, PyBytes_FromStringAndSize(NULL, size));
    sw_array to;
    return bytes && (size == 0 || (is_ok(sw_array_wrap(NULL, PyBytes_AsString(bytes), from->type,
                                                       from->ndim, from->shape, &to)) &&
                                   call_copy(call, &to, from)))
               ? Py_NewRef(bytes)
               : NULL;
}

static PyObject *py_to_bytes(PyObject *Py_UNUSED(module), PyObject *array) {
    call_object *call = call_begin(&array, 1, NULL);
    return call ? call_end(call, download(call, array)) : NULL;
}

static PyObject *py_to_numbers(PyObject *module, PyObject *given) {
    const sw_array *array = NULL;
    PyObject *bytes = to_input(given, &array) ? py_to_bytes(module, given) : NULL;
    if (!bytes) {
        return NULL;
    }
    const int64_t count = size_of(array);
    const char *element = PyBytes_AsString(bytes);
    PyObject *numbers = PyList_New(count);
    for (int64_t i = 0; numbers && i < count; i++, element += sw_type_bytes(array->type)) {
        PyObject *number = number_at(array->type, element);
        if (!number || PyList_SetItem(numbers, i, number) != 0) {
            Py_CLEAR(numbers);
        }
    }
    Py_DECREF(bytes);
    return numbers;
}

static PyObject *py_to_number(PyObject *module, PyObject *given) {
    array_object *self = NULL;
    if (!to_array(given, &self)) {
        return NULL;
    }
    if (size_of(&self->array) != 1) {
        PyObject *shape = tuple_of(self->array.ndim, self->array.shape);
        if (shape) {
            PyErr_Format(PyExc_ValueError, "an array of shape %S is not one number", shape);
            Py_DECREF(shape);
        }
        return NULL;
    }
    if (is_host(self->device)) {
        return number_at(self->array.type, self->array.data);
    }
    PyObject *bytes = py_to_bytes(module, given);
    PyObject *number = bytes ? number_at(self->array.type, PyBytes_AsString(bytes)) : NULL;
    Py_XDECREF(bytes);
    return number;
}

PyMethodDef copy_functions[] = {
    FAST_FUNCTION(create),
    FUNCTION(copy),
    FUNCTION(fill),
    {"to_bytes", py_to_bytes, METH_O, NULL},
    {"to_number", py_to_number, METH_O, NULL},
    {"to_numbers", py_to_numbers, METH_O, NULL},
    {0},
};
