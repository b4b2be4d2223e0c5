/* NumPy's `bins` and `range`, as the library's bins. */
#include "python/native/native.h"

#include <float.h>
#include <math.h>

/* Samples are compared exactly, so a 64-bit integer must not be rounded out of its own range. */
static bool round_outwards(call_object *call, PyObject *extreme, bool is_upper, double *bound) {
    *bound = PyFloat_AsDouble(extreme);
    PyObject *rounded =
        PyLong_Check(extreme) ? call_keep(call, PyFloat_FromDouble(*bound)) : extreme;
    if (!rounded) {
        return false;
    }
    if (PyObject_RichCompareBool(rounded, extreme, is_upper ? Py_LT : Py_GT) > 0) {
        *bound = nextafter(*bound, is_upper ? INFINITY : -INFINITY);
    }
    return true;
}

static bool find_range(call_object *call, const sw_array *samples, bool skips_nan,
                       double bounds[2]) {
    const bool is_empty = size_of(samples) == 0;
    PyObject *extremes[2];
    if (!is_empty && !(find_extremes(call, samples, skips_nan, extremes) &&
                       round_outwards(call, extremes[0], false, &bounds[0]) &&
                       round_outwards(call, extremes[1], true, &bounds[1]))) {
        return false;
    }
    if (is_empty || (skips_nan && isnan(bounds[0]))) { /* No sample is left. */
        bounds[0] = 0;
        bounds[1] = 1;
    }
    return !isnan(bounds[0]) ||
           PyErr_Format(PyExc_ValueError,
                        "the samples' range has a NaN: pass a range, or skip_nan=True");
}

static bool read_exactly(call_object *call, PyObject *given, double *bound) {
    if (PyFloat_CheckExact(given) || PyLong_CheckExact(given)) {
        *bound = PyFloat_AsDouble(given);
        if (PyErr_Occurred() || PyFloat_CheckExact(given) || fabs(*bound) < 0x1p53) {
            return !PyErr_Occurred();
        }
    }
    PyObject *exact =
        call_keep(call, PyObject_CallFunction(python.exact_float, "sO", "range", given));
    *bound = exact ? PyFloat_AsDouble(exact) : 0;
    return exact != NULL;
}

static bool read_range(call_object *call, PyObject *given, double bounds[2]) {
    PyObject *items = call_keep(call, PySequence_Tuple(given));
    return items &&
           (PyTuple_Size(items) == 2 ||
            PyErr_Format(PyExc_ValueError, "range is %R, and must have two bounds", items)) &&
           read_exactly(call, PyTuple_GetItem(items, 0), &bounds[0]) &&
           read_exactly(call, PyTuple_GetItem(items, 1), &bounds[1]);
}

static bool are_edges(const sw_array *given) {
    return given->ndim == 1 && given->shape[0] >= 2 &&
           (is_float_type(given->type) || is_integer_type(given->type));
}

/* Gives an int or an Array. Python reads the less usual forms, and names what is wrong. */
static PyObject *read_count_or_edges(call_object *call, PyObject *bins) {
    if (PyLong_CheckExact(bins)) {
        return bins;
    }
    array_object *edges = call_read_in_place(call, bins);
    if (PyErr_Occurred() || (edges && are_edges(&edges->array))) {
        return (PyObject *)edges;
    }
    return call_keep(call, PyObject_CallFunctionObjArgs(python.count_or_edges, bins,
                                                        call->device->object, NULL));
}

bool choose_bins(call_object *call, const sw_array *samples, PyObject *bins, PyObject *range,
                 bool skips_nan, sw_bins *chosen, array_object **edges) {
    *chosen = (sw_bins){.size = sizeof *chosen, .flags = SW_CLOSED};
    bins = read_count_or_edges(call, bins);
    if (!bins) {
        return false;
    }
    if (!PyLong_Check(bins)) {
        const sw_array *given = &((array_object *)bins)->array;
        const dimensions shape = shape_of(given);
        *edges = call_allocate(call, &shape, given->type, false); /* The caller gets a copy. */
        chosen->edges = *edges ? &(*edges)->array : NULL;
        chosen->count = given->shape[0] - 1;
        return *edges && call_copy(call, chosen->edges, given);
    }
    double bounds[2] = {0, 0};
    if (!(range == Py_None ? find_range(call, samples, skips_nan, bounds)
                           : read_range(call, range, bounds))) {
        return false;
    }
    const double lo = bounds[0];
    const double hi = bounds[1];
    if (!(isfinite(lo) && isfinite(hi) && lo <= hi)) {
        PyObject *shown = call_keep(call, Py_BuildValue("[dd]", lo, hi));
        return shown &&
               PyErr_Format(PyExc_ValueError, "%s is %R, and must be finite and must not descend",
                            range == Py_None ? "the samples' range" : "range", shown);
    }
    chosen->lo = sw_bound_f64(lo == hi ? fmin(lo - 0.5, nextafter(lo, -DBL_MAX)) : lo);
    chosen->hi = sw_bound_f64(lo == hi ? fmax(hi + 0.5, nextafter(hi, DBL_MAX)) : hi);
    return read_in_range("the number of bins", bins, 1, MOST_BINS, (uint64_t *)&chosen->count);
}
