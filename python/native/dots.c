/* Dots along axes and of segments, whose operands are broadcast against each other. */
#include "python/native/native.h"

typedef struct dot_work {
    sw_array factors[2];
    reduction_outputs outputs;
    sw_reduce_options options;
} dot_work;

/* These are the places of the arguments. Two of them mean something else for segments. */
enum {
    DTYPE,
    FIRST,
    SECOND,
    OUT,
    AXIS,
    KEEPDIMS,
    ARGUMENT_COUNT,
    OFFSETS = AXIS,
    BASE = KEEPDIMS
};

static sw_status queue_dot(sw_stream *stream, void *work) {
    const dot_work *asked = work;
    return sw_dot(stream, &asked->outputs.written, &asked->factors[0], &asked->factors[1],
                  &asked->options);
}

static bool read_as(call_object *call, PyObject *const *given, sw_type type, sw_array factors[2]) {
    for (int i = 0; i < 2; i++) {
        const array_object *read = call_read(call, given[i], (reading){.values_as = type});
        if (!read) {
            return false;
        }
        factors[i] = read->array;
    }
    return true;
}

static bool have_one_float_type(const sw_array factors[2]) {
    return factors[0].type == factors[1].type && is_float_type(factors[0].type);
}

/* A number or a list takes the type of an array beside it, and is otherwise f64. */
static bool read_factors(call_object *call, PyObject *const *given, sw_array factors[2]) {
    if (!read_as(call, given, 0, factors)) {
        return false;
    }
    if (have_one_float_type(factors)) {
        return true;
    }
    sw_type type = SW_F64;
    for (int i = 0; i < 2; i++) {
        const PyObject *is_value =
            call_keep(call, PyObject_CallFunctionObjArgs(python.is_value, given[i], NULL));
        if (!is_value || !check_real(factors[i].type)) {
            return false;
        }
        type = is_value == Py_False && is_float_type(factors[i].type) ? factors[i].type : type;
    }
    return read_as(call, given, type, factors) &&
           (have_one_float_type(factors) ||
            PyErr_Format(PyExc_TypeError, "x1 is %S and x2 is %S, and they need one float type",
                         dtype_name(factors[0].type), dtype_name(factors[1].type)));
}

static bool refuse_shapes(call_object *call, const sw_array given[2], const char *why) {
    PyObject *first = call_keep(call, tuple_of(given[0].ndim, given[0].shape));
    PyObject *second = first ? call_keep(call, tuple_of(given[1].ndim, given[1].shape)) : NULL;
    return second && PyErr_Format(PyExc_ValueError, "x1 has shape %S and x2 has %S, which %s",
                                  first, second, why);
}

/* Adds leading axes of length 1, and then moves the array's own axis `from` to the place `to`. */
static sw_array padded(const sw_array *array, int32_t ndim, int32_t from, int32_t to) {
    sw_array view = *array;
    view.ndim = ndim;
    for (int32_t axis = ndim - 1, next = array->ndim - 1; axis >= 0; axis--) {
        next -= axis != to && next == from;
        const int32_t own = axis == to ? from : next--;
        view.shape[axis] = own >= 0 ? array->shape[own] : 1;
        view.strides[axis] = own >= 0 ? array->strides[own] : 0;
    }
    return view;
}

/* As in NumPy, one axis is counted in each operand by itself, and is not broadcast. `axis` is NULL
 * if there is no such axis. */
static bool broadcast(call_object *call, PyObject *axis, sw_array factors[2]) {
    const sw_array given[2] = {factors[0], factors[1]};
    const int32_t ndim = given[0].ndim > given[1].ndim ? given[0].ndim : given[1].ndim;
    int32_t to = -1;
    for (int i = 0; i < 2; i++) {
        int32_t from = SW_MAX_DIMS;
        if (axis && !(read_axis(axis, given[i].ndim, &from) && read_axis(axis, ndim, &to))) {
            return false;
        }
        factors[i] = padded(&given[i], ndim, from, to);
    }
    for (int32_t each = 0; each < ndim; each++) {
        if (factors[0].shape[each] == factors[1].shape[each]) {
            continue;
        }
        const int repeated = factors[1].shape[each] == 1;
        if (each == to || factors[repeated].shape[each] != 1) {
            return refuse_shapes(call, given,
                                 each == to ? "differ along the axis" : "do not broadcast");
        }
        factors[repeated].shape[each] = factors[!repeated].shape[each];
        factors[repeated].strides[each] = 0;
    }
    return true;
}

static bool choose_terms(call_object *call, PyObject *const *arguments, bool has_segments,
                         dot_work *asked, dimensions *shape) {
    sw_array *factors = asked->factors;
    PyObject *axis = arguments[AXIS];
    const bool is_one_axis = !has_segments && axis != Py_None && !PyTuple_Check(axis);
    if (!broadcast(call, is_one_axis ? axis : NULL, factors)) {
        return false;
    }
    if (has_segments) {
        return choose_segments(call, arguments[OFFSETS], arguments[BASE], factors, &asked->options,
                               shape);
    }
    /* Choosing no axis at all gives the first operand one more. */
    return choose_axes(axis, arguments[KEEPDIMS], factors, &asked->options, shape) &&
           (factors[1].ndim == factors[0].ndim ||
            is_ok(sw_view_reshape(&factors[1], factors->ndim, factors->shape, &factors[1])));
}

static PyObject *dot(call_object *call, PyObject *const *arguments, bool has_segments) {
    dot_work asked;
    asked.options = (sw_reduce_options){.size = sizeof asked.options};
    dimensions shape = {0};
    array_object *out = NULL;
    sw_type type = 0;
    const bool is_done =
        read_factors(call, arguments + FIRST, asked.factors) &&
        choose_terms(call, arguments, has_segments, &asked, &shape) &&
        call_write_out(call, arguments[OUT], &out) && read_dtype(arguments[DTYPE], &type) &&
        make_outputs(call, SW_SUM, asked.factors->type, &shape, type, out, false, &asked.outputs) &&
        (!out || !has_segments || call_restore_on_error(call, out)) &&
        call_run(call, queue_dot, &asked, has_segments ? RAISES_FAULTS : EXPECTS_NO_FAULT);
    return is_done ? Py_NewRef((PyObject *)asked.outputs.first) : NULL;
}

static PyObject *begin_dot(PyObject *const *arguments, Py_ssize_t count, bool has_segments) {
    call_object *call = check_argument_count(count, ARGUMENT_COUNT)
                            ? call_begin(arguments + FIRST, has_segments ? 4 : 3, NULL)
                            : NULL;
    return call ? call_end(call, dot(call, arguments, has_segments)) : NULL;
}

static PyObject *py_dot(PyObject *Py_UNUSED(module), PyObject *const *arguments, Py_ssize_t count) {
    return begin_dot(arguments, count, false);
}

static PyObject *py_dot_segments(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                 Py_ssize_t count) {
    return begin_dot(arguments, count, true);
}

PyMethodDef dot_functions[] = {FAST_FUNCTION(dot), FAST_FUNCTION(dot_segments), {0}};
