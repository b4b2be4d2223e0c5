/* Plain values, to and from Python. */
#include "python/native/native.h"

PyObject *tuple_of(int32_t count, const int64_t *values) {
    PyObject *tuple = PyTuple_New(count);
    for (int32_t i = 0; tuple && i < count; i++) {
        PyObject *item = PyLong_FromLongLong(values[i]);
        if (!item || PyTuple_SetItem(tuple, i, item) != 0) {
            Py_CLEAR(tuple);
        }
    }
    return tuple;
}

int32_t count_items(PyObject *tuple, int32_t most, const char *what) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count == 0 || count > most) {
        PyErr_Format(PyExc_ValueError, "there are %zd %s, and there must be 1 to %d", count, what,
                     most);
        return -1;
    }
    return (int32_t)count;
}

bool check_argument_count(Py_ssize_t count, Py_ssize_t wanted) {
    return count == wanted ||
           PyErr_Format(PyExc_TypeError, "%zd arguments were given, and not %zd", count, wanted);
}

int to_flag(PyObject *object, void *flag) {
    const int truth = PyObject_IsTrue(object);
    *(bool *)flag = truth > 0;
    return truth >= 0;
}

/* The package passes only the library's enumerators and flags this way. */
int to_int32(PyObject *object, void *value) {
    return (*(int32_t *)value = (int32_t)PyLong_AsLong(object)) != -1 || !PyErr_Occurred();
}

int to_uint64(PyObject *object, void *value) {
    return (*(uint64_t *)value = PyLong_AsUnsignedLong(object)) != UINT64_MAX || !PyErr_Occurred();
}

bool read_in_range(const char *name, PyObject *given, uint64_t least, uint64_t most,
                   uint64_t *value) {
    if (PyLong_CheckExact(given) && to_uint64(given, value) && least <= *value && *value <= most) {
        return true;
    }
    PyErr_Clear();
    PyObject *plain = PyObject_CallFunction(python.in_range, "sOKK", name, given, least, most);
    const bool is_read = plain && to_uint64(plain, value);
    Py_XDECREF(plain);
    return is_read;
}

int read_choice(const char *name, PyObject *given, const char *const *choices) {
    for (int i = 0; PyUnicode_Check(given) && choices[i]; i++) {
        if (PyUnicode_CompareWithASCIIString(given, choices[i]) == 0) {
            return i;
        }
    }
    PyObject *message =
        PyUnicode_FromFormat("%s is %R, and must be one of %s", name, given, choices[0]);
    for (int i = 1; message && choices[i]; i++) {
        PyUnicode_AppendAndDel(&message, PyUnicode_FromFormat(", %s", choices[i]));
    }
    if (message) {
        PyErr_SetObject(PyExc_ValueError, message);
        Py_DECREF(message);
    }
    return -1;
}

/* ---- Shapes and axes ------------------------------------------------------------------------ */

dimensions shape_of(const sw_array *array) {
    dimensions shape = {.count = array->ndim};
    memcpy(shape.at, array->shape, sizeof shape.at);
    return shape;
}

static bool check_ndim(int64_t ndim) {
    return ndim <= SW_MAX_DIMS ||
           PyErr_Format(PyExc_ValueError, "an array would have %lld axes, and the limit is %d",
                        (long long)ndim, SW_MAX_DIMS);
}

bool append_length(dimensions *shape, int64_t length) {
    if (!check_ndim(shape->count + 1)) {
        return false;
    }
    shape->at[shape->count++] = length;
    return true;
}

/* Gives an integer, or any sequence of them, as a new tuple. */
static PyObject *as_tuple(PyObject *given) {
    return PyTuple_CheckExact(given)  ? Py_NewRef(given)
           : PyLong_CheckExact(given) ? PyTuple_Pack(1, given)
                                      : PyObject_CallFunctionObjArgs(python.shape_of, given, NULL);
}

static bool read_lengths(PyObject *object, dimensions *found) {
    const Py_ssize_t count = PyTuple_Size(object);
    if (count > SW_MAX_DIMS) {
        PyErr_Format(PyExc_ValueError, "%R has %zd axes, and the limit is %d", object, count,
                     SW_MAX_DIMS);
        return false;
    }
    *found = (dimensions){.count = (int32_t)count};
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++) {
        int overflows = 0;
        found->at[i] = PyLong_AsLongLongAndOverflow(PyTuple_GetItem(object, i), &overflows);
        if (overflows) {
            PyErr_Format(PyExc_ValueError, "%R has a number that does not fit 64 bits", object);
        }
    }
    return !PyErr_Occurred();
}

int to_dimensions(PyObject *object, void *values) {
    PyObject *lengths = as_tuple(object);
    const bool is_read = lengths && read_lengths(lengths, values);
    Py_XDECREF(lengths);
    return is_read;
}

bool read_axis(PyObject *given, int32_t ndim, int32_t *axis) {
    int overflows = 0;
    const long value = PyLong_AsLongAndOverflow(given, &overflows);
    if (value == -1 && PyErr_Occurred()) {
        return false;
    }
    if (overflows || value < -ndim || value >= ndim) {
        PyErr_Format(python.AxisError, "axis %S is out of bounds for an array of %d dimensions",
                     given, ndim);
        return false;
    }
    *axis = (int32_t)(value < 0 ? value + ndim : value);
    return true;
}

bool read_axes(PyObject *given, int32_t ndim, uint32_t *axes) {
    if (given == Py_None) {
        *axes = (1U << ndim) - 1;
        return true;
    }
    *axes = 0;
    PyObject *items = as_tuple(given);
    const Py_ssize_t count = items ? PyTuple_Size(items) : 0;
    bool is_read = items != NULL;
    for (Py_ssize_t i = 0; is_read && i < count; i++) {
        int32_t axis = 0;
        is_read = read_axis(PyTuple_GetItem(items, i), ndim, &axis);
        *axes |= 1U << axis;
    }
    Py_XDECREF(items);
    return is_read &&
           (__builtin_popcount(*axes) == count ||
            PyErr_Format(PyExc_ValueError, "axis is %S, which names an axis twice", given));
}

static PyObject *py_mask_of_axes(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *given = NULL;
    int32_t ndim = 0;
    uint32_t axes = 0;
    return PyArg_ParseTuple(arguments, "Oi", &given, &ndim) && check_ndim(ndim) &&
                   read_axes(given, ndim, &axes)
               ? PyLong_FromUnsignedLong(axes)
               : NULL;
}

/* ---- Types ---------------------------------------------------------------------------------- */

/* These are places in a DType. */
enum {
    DTYPE_NAME = 0,
    DTYPE_CODE = 1
};

PyObject *dtype_object(sw_type type) {
    PyObject *code = PyLong_FromLong(type); /* A small integer exists already. */
    PyObject *found = PyDict_GetItem(python.BY_CODE, code);
    Py_DECREF(code);
    return found;
}

PyObject *dtype_name(sw_type type) {
    return PyTuple_GetItem(dtype_object(type), DTYPE_NAME);
}

bool read_dtype(PyObject *given, sw_type *type) {
    *type = 0;
    if (given == Py_None) {
        return true;
    }
    PyObject *found = PyObject_CallFunctionObjArgs(python.dtype_of, given, NULL);
    const bool is_read = found && to_int32(PyTuple_GetItem(found, DTYPE_CODE), type);
    Py_XDECREF(found);
    return is_read;
}

bool check_real(sw_type type) {
    return sw_type_kind_of(type) != SW_KIND_COMPLEX ||
           succeeded(PyObject_CallFunctionObjArgs(python.real, dtype_object(type), NULL));
}

/* ---- Bounds and bins ------------------------------------------------------------------------ */

bool read_bound(const char *name, PyObject *given, sw_bound *bound) {
    if (given == Py_None || PyFloat_Check(given)) {
        *bound = given == Py_None ? (sw_bound){0} : sw_bound_f64(PyFloat_AsDouble(given));
        return true;
    }
    int overflows = 0;
    *bound = sw_bound_i64(PyLong_AsLongLongAndOverflow(given, &overflows));
    if (!overflows) {
        return !PyErr_Occurred();
    }
    PyObject *end = PyLong_FromDouble(0x1p64);
    PyObject *plain =
        end ? PyObject_CallFunction(python.in_range, "sOLO", name, given, (long long)INT64_MIN, end)
            : NULL;
    if (plain) {
        const uint64_t low = PyLong_AsUnsignedLongLongMask(plain);
        *bound = low == 0 ? sw_bound_u64_end() : sw_bound_u64(low);
    }
    Py_XDECREF(end);
    return succeeded(plain);
}

/* Bins are the tuple (count, lo, hi, flags, edges). */
int to_bins(PyObject *object, void *bins) {
    sw_bins *found = bins;
    *found = (sw_bins){.size = sizeof *found};
    PyObject *lo = NULL;
    PyObject *hi = NULL;
    return PyArg_ParseTuple(object, "LOOKO&", &found->count, &lo, &hi, &found->flags,
                            to_optional_input, &found->edges) &&
           read_bound("lo", lo, &found->lo) && read_bound("hi", hi, &found->hi);
}

PyMethodDef argument_functions[] = {FUNCTION(mask_of_axes), {0}};
