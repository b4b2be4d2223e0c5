/* Histograms of one variable or several, of channels, and their edges. */
#include "python/native/native.h"

typedef struct joint_work {
    int32_t count;
    sw_variable variables[SW_MAX_VARIABLES];
    sw_bins bins[SW_MAX_VARIABLES];
    array_object *even_edges[SW_MAX_VARIABLES]; /* Those that are not NULL are written too. */
    array_object *weights;
    sw_histogram_options options;
    reduction_outputs counts;
    reduction_outputs outside;
} joint_work;

static sw_status queue_edges(sw_stream *stream, const sw_bins *bins, const array_object *edges) {
    const int64_t count = edges->array.shape[0];
    if (is_host(edges->device)) {
        return sw_bin_edges(bins, 0, count, SW_F64, edges->array.data);
    }
    double *on_host = malloc((size_t)count * sizeof *on_host);
    if (!on_host) {
        sw_set_last_error("no host memory for the edges");
        return SW_ERROR_OUT_OF_MEMORY;
    }
    sw_status status = sw_bin_edges(bins, 0, count, SW_F64, on_host);
    status = status == SW_OK ? sw_upload(stream, &edges->array, on_host) : status;
    free(on_host);
    return status;
}

static sw_status queue_joint(sw_stream *stream, void *work) {
    const joint_work *asked = work;
    const sw_array *counts = &asked->counts.written;
    sw_status status = asked->count == 1 ? sw_histogram(stream, counts, asked->variables[0].samples,
                                                        asked->bins, &asked->options)
                                         : sw_joint_histogram(stream, counts, asked->variables,
                                                              asked->count, &asked->options);
    for (int32_t i = 0; status == SW_OK && i < asked->count; i++) {
        if (asked->even_edges[i]) {
            status = queue_edges(stream, &asked->bins[i], asked->even_edges[i]);
        }
    }
    return status;
}

bool make_counts(call_object *call, sw_type weights, const dimensions *shape, sw_type asked,
                 array_object *out, reduction_outputs *made) {
    if (!weights && asked) {
        PyErr_SetString(PyExc_TypeError,
                        "dtype is that of sums of weights, and there are no weights");
        return false;
    }
    /* A count is a sum of booleans. */
    return make_outputs(call, SW_SUM, weights ? weights : SW_BOOL, shape, weights ? asked : SW_I64,
                        out, false, made);
}

static bool read_weights(call_object *call, PyObject *given, joint_work *asked) {
    return given == Py_None || (asked->weights = call_read(call, given, (reading){0}));
}

static sw_type widened_sums(const joint_work *asked) {
    return asked->weights && is_float_type(asked->weights->array.type) ? SW_F64 : 0;
}

/* Counts the variables that `asked` has. `outputs` is NULL, or else it has what to add the counts
 * and the samples outside to, or None for each, and both are given. */
static bool count(call_object *call, joint_work *asked, PyObject *axis, sw_type type,
                  PyObject *const *outputs, bool skips_nan) {
    const sw_array *first = asked->variables[0].samples;
    sw_histogram_options *options = &asked->options;
    if (!read_axes(axis, first->ndim, &options->axes)) {
        return false;
    }
    if (first->ndim > 0 && !options->axes) {
        PyErr_SetString(PyExc_ValueError, "axis is empty, and must name the axes to count along");
        return false;
    }
    dimensions kept = {0};
    for (int32_t k = 0; k < first->ndim; k++) {
        if (!(options->axes >> k & 1)) {
            kept.at[kept.count++] = first->shape[k];
        }
    }
    const sw_type weights = asked->weights ? asked->weights->array.type : 0;
    const bool may_overflow = weights && !is_float_type(weights);
    bool may_fault = may_overflow;
    dimensions shape = kept;
    for (int32_t i = 0; i < asked->count; i++) {
        asked->variables[i].bins = &asked->bins[i];
        may_fault |= asked->bins[i].edges != NULL;
        if (!check_real(asked->variables[i].samples->type) ||
            !append_length(&shape, asked->bins[i].count)) {
            return false;
        }
    }
    array_object *old[2] = {NULL, NULL};
    if ((outputs && !(call_write_out(call, outputs[0], &old[0]) &&
                      call_write_out(call, outputs[1], &old[1]))) ||
        !make_counts(call, weights, &shape, type, old[0], &asked->counts) ||
        (outputs && !(append_length(&kept, SW_OUTSIDE_COUNT) &&
                      make_counts(call, 0, &kept, 0, old[1], &asked->outside)))) {
        return false;
    }
    for (int i = 0; may_overflow && i < 2; i++) {
        if (old[i] && !call_restore_on_error(call, old[i])) {
            return false;
        }
    }
    options->size = sizeof *options;
    options->flags |= weights && skips_nan ? SW_SKIP_NAN : 0;
    options->weights = weights ? &asked->weights->array : NULL;
    options->outside = outputs ? &asked->outside.written : NULL;
    return call_run(call, queue_joint, asked, may_fault ? RAISES_FAULTS : EXPECTS_NO_FAULT);
}

static PyObject *py_count(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    PyObject *variables = NULL;
    PyObject *weights = NULL;
    PyObject *axis = NULL;
    PyObject *dtype = NULL;
    PyObject *outputs[2];
    int skips_nan = 0;
    if (!PyArg_ParseTuple(arguments, "O&OOOOOOp", to_call, &call, &variables, &weights, &axis,
                          &dtype, &outputs[0], &outputs[1], &skips_nan)) {
        return NULL;
    }
    joint_work asked = {.count = count_items(variables, SW_MAX_VARIABLES, "variables"),
                        .options.flags = outputs[0] != Py_None ? SW_ACCUMULATE : 0};
    for (int32_t i = 0; i < asked.count; i++) {
        if (!PyArg_ParseTuple(PyTuple_GetItem(variables, i), "O&O&", to_input,
                              &asked.variables[i].samples, to_bins, &asked.bins[i])) {
            return NULL;
        }
    }
    sw_type type = 0;
    return asked.count > 0 && read_weights(call, weights, &asked) && read_dtype(dtype, &type) &&
                   count(call, &asked, axis, type, outputs, skips_nan)
               ? PyTuple_Pack(2, asked.counts.first, asked.outside.first)
               : NULL;
}

/* ---- As in NumPy ---------------------------------------------------------------------------- */

/* These are the places of histogram's arguments. Each variable then has its samples, its bins and
 * its range. */
enum {
    WEIGHTS,
    AXIS,
    SUMS_IN_FLOAT64,
    SKIP_NAN,
    VARIABLES
};

static PyObject *histogram(call_object *call, PyObject *const *arguments, int32_t variable_count) {
    joint_work asked = {.count = variable_count};
    array_object *edges[SW_MAX_VARIABLES] = {0};
    bool widens = false;
    bool skips_nan = false;
    if (!to_flag(arguments[SUMS_IN_FLOAT64], &widens) ||
        !to_flag(arguments[SKIP_NAN], &skips_nan)) {
        return NULL;
    }
    PyObject *const *variable = arguments + VARIABLES;
    for (int32_t i = 0; i < variable_count; i++, variable += 3) {
        const array_object *samples = call_read(call, variable[0], (reading){0});
        if (!samples || !choose_bins(call, &samples->array, variable[1], variable[2], skips_nan,
                                     &asked.bins[i], &edges[i])) {
            return NULL;
        }
        asked.variables[i].samples = &samples->array;
        if (!edges[i]) {
            const dimensions shape = {1, {asked.bins[i].count + 1}};
            edges[i] = asked.even_edges[i] = call_allocate(call, &shape, SW_F64, false);
        }
        if (!edges[i]) {
            return NULL;
        }
    }
    return read_weights(call, arguments[WEIGHTS], &asked) &&
                   count(call, &asked, arguments[AXIS], widens ? widened_sums(&asked) : 0, NULL,
                         skips_nan)
               ? PyTuple_Pack(1 + variable_count, asked.counts.first, edges[0], edges[1], edges[2])
               : NULL;
}

static PyObject *py_histogram(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                              Py_ssize_t given) {
    PyObject *operands[SW_MAX_VARIABLES + 1];
    int32_t variable_count = 1;
    while (variable_count < SW_MAX_VARIABLES && VARIABLES + 3 * variable_count < given) {
        variable_count++;
    }
    if (!check_argument_count(given, VARIABLES + 3 * variable_count)) {
        return NULL;
    }
    for (int32_t i = 0; i < variable_count; i++) {
        operands[i] = arguments[VARIABLES + 3 * i];
    }
    operands[variable_count] = arguments[WEIGHTS];
    call_object *call = call_begin(operands, variable_count + 1, NULL);
    return call ? call_end(call, histogram(call, arguments, variable_count)) : NULL;
}

/* Raises `length` to one more than the greatest sample. */
static bool cover_samples(call_object *call, const sw_array *samples, int64_t *length) {
    PyObject *extremes[2];
    if (!find_extremes(call, samples, false, extremes)) {
        return false;
    }
    if (PyLong_AsDouble(extremes[0]) < 0) {
        PyErr_Format(PyExc_ValueError, "x has %S, and must have no negative element", extremes[0]);
        return false;
    }
    PyObject *end = call_keep(call, PyNumber_Add(extremes[1], Py_True));
    int64_t needed = 0;
    if (!end || !read_in_range("the number of bins", end, 1, MOST_BINS, (uint64_t *)&needed)) {
        return false;
    }
    *length = needed > *length ? needed : *length;
    return true;
}

static PyObject *bincount(call_object *call, PyObject *x, PyObject *weights, int64_t length,
                          bool skips_nan) {
    joint_work asked = {.count = 1};
    const array_object *read = call_read(call, x, (reading){.values_as = SW_I64});
    if (!read || !read_weights(call, weights, &asked)) {
        return NULL;
    }
    const sw_array *samples = asked.variables[0].samples = &read->array;
    if (!is_integer_type(samples->type) && samples->type != SW_BOOL) {
        return PyErr_Format(PyExc_TypeError, "x is %S, and must have integers",
                            dtype_name(samples->type));
    }
    if (samples->ndim != 1) {
        PyObject *shape = call_keep(call, tuple_of(samples->ndim, samples->shape));
        return shape
                   ? PyErr_Format(PyExc_ValueError, "x has shape %S, and must have one axis", shape)
                   : NULL;
    }
    if (samples->shape[0] > 0 && !cover_samples(call, samples, &length)) {
        return NULL;
    }
    const int64_t bin_count = length > 0 ? length : 1; /* The library needs at least one bin. */
    asked.bins[0] = (sw_bins){.size = sizeof(sw_bins),
                              .count = bin_count,
                              .lo = sw_bound_i64(0),
                              .hi = sw_bound_i64(bin_count)};
    if (!count(call, &asked, Py_None, widened_sums(&asked), NULL, skips_nan)) {
        return NULL;
    }
    asked.counts.first->array.shape[0] = length;
    return Py_NewRef((PyObject *)asked.counts.first);
}

/* The arguments are x, weights, minlength and skip_nan. */
static PyObject *py_bincount(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                             Py_ssize_t given) {
    uint64_t length = 0;
    bool skips_nan = false;
    call_object *call = check_argument_count(given, 4) &&
                                read_in_range("minlength", arguments[2], 0, MOST_BINS, &length) &&
                                to_flag(arguments[3], &skips_nan)
                            ? call_begin(arguments, 2, NULL)
                            : NULL;
    return call ? call_end(call,
                           bincount(call, arguments[0], arguments[1], (int64_t)length, skips_nan))
                : NULL;
}

/* ---- Channels and edges --------------------------------------------------------------------- */

typedef struct channel_work {
    const sw_array *samples;
    sw_channel channels[SW_MAX_CHANNELS];
    sw_bins bins[SW_MAX_CHANNELS];
} channel_work;

static sw_status queue_channels(sw_stream *stream, void *work) {
    const channel_work *asked = work;
    return sw_channel_histograms(stream, asked->channels, asked->samples, NULL);
}

static PyObject *py_channel_histograms(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    PyObject *channels = NULL;
    channel_work asked = {0};
    if (!PyArg_ParseTuple(arguments, "O&OO&", to_call, &call, &channels, to_input,
                          &asked.samples)) {
        return NULL;
    }
    const int32_t count = count_items(channels, SW_MAX_CHANNELS, "channels");
    for (int32_t i = 0; i < count; i++) {
        PyObject *item = PyTuple_GetItem(channels, i);
        sw_channel *channel = &asked.channels[i];
        channel->bins = &asked.bins[i];
        if (item != Py_None &&
            !PyArg_ParseTuple(item, "O&O&O&", to_output, &channel->counts, to_bins, &asked.bins[i],
                              to_output, &channel->outside)) {
            return NULL;
        }
    }
    return count > 0 && call_run(call, queue_channels, &asked, RAISES_FAULTS) ? Py_NewRef(Py_None)
                                                                              : NULL;
}

/* `edges` is contiguous host memory, with one axis. */
static PyObject *py_bin_edges(PyObject *Py_UNUSED(module), PyObject *arguments) {
    sw_bins bins;
    const sw_array *edges = NULL;
    if (!PyArg_ParseTuple(arguments, "O&O&", to_bins, &bins, to_output, &edges)) {
        return NULL;
    }
    PyThreadState *thread = PyEval_SaveThread();
    const sw_status status = sw_bin_edges(&bins, 0, edges->shape[0], edges->type, edges->data);
    PyEval_RestoreThread(thread);
    return status == SW_OK ? Py_NewRef(Py_None) : raise_last_error(status);
}

PyMethodDef histogram_functions[] = {
    FUNCTION(count),         FAST_FUNCTION(histogram),
    FAST_FUNCTION(bincount), FUNCTION(channel_histograms),
    FUNCTION(bin_edges),     {0},
};
