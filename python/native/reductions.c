/* Reductions of whole arrays, of axes and of segments. */
#include "python/native/native.h"

typedef struct reduce_work {
    sw_reduce_op op;
    reduction_outputs outputs;
    sw_array input;
    sw_reduce_options options;
} reduce_work;

static sw_status queue_reduce(sw_stream *stream, void *work) {
    const reduce_work *asked = work;
    return sw_reduce(stream, asked->op, &asked->outputs.written, &asked->input, &asked->options);
}

bool make_outputs(call_object *call, sw_reduce_op op, sw_type elements, const dimensions *shape,
                  sw_type asked, array_object *out, bool is_pair, reduction_outputs *made) {
    sw_type written = SW_U8;
    if (!check_real(elements) || !is_ok(sw_reduce_type(op, elements, &written))) {
        return false;
    }
    /* NumPy counts in int64, and the library in uint64. No count reaches 2^63. */
    const bool counts = elements == SW_BOOL && op == SW_SUM;
    const sw_type usual = counts ? SW_I64 : written;
    const sw_type wanted = asked ? asked : out ? out->array.type : usual;
    const bool is_rounded = is_float_type(usual) && op != SW_MIN && op != SW_MAX && op != SW_MINMAX;
    if (wanted != usual && !(is_rounded && is_float_type(wanted))) {
        PyErr_Format(PyExc_TypeError, "the result for %S is %S, not %S", dtype_name(elements),
                     dtype_name(usual), dtype_name(wanted));
        return false;
    }
    made->first = call_output(call, shape, wanted, out);
    if (!made->first) {
        return false;
    }
    made->written = made->first->array;
    made->written.type = counts ? written : wanted;
    made->second = is_pair ? call_allocate(call, shape, elements, false) : NULL;
    return !is_pair || made->second;
}

/* ---- Extremes that the host needs ----------------------------------------------------------- */

typedef struct extremes_work {
    const sw_array *input;
    uint32_t flags;
    sw_array both;       /* This is on the device. */
    uint64_t on_host[2]; /* This has room for two real elements. */
} extremes_work;

static sw_status queue_extremes(sw_stream *stream, void *work) {
    extremes_work *asked = work;
    const sw_array least = {
        .data = asked->both.data, .device = asked->both.device, .type = asked->both.type};
    sw_array greatest = least;
    greatest.data = (char *)least.data + sw_type_bytes(least.type);
    const sw_reduce_options options = {
        .size = sizeof options, .flags = asked->flags, .value = &greatest};
    const sw_status status = sw_reduce(stream, SW_MINMAX, &least, asked->input, &options);
    if (status != SW_OK || least.data == asked->on_host) {
        return status == SW_OK ? sw_sync(stream, NULL) : status;
    }
    sw_array to = asked->both;
    to.data = asked->on_host;
    to.device = NULL;
    return sw_copy(stream, &to, &asked->both); /* A copy to pageable memory waits. */
}

bool find_extremes(call_object *call, const sw_array *array, bool skips_nan,
                   PyObject *extremes[2]) {
    extremes_work asked = {.input = array, .flags = skips_nan ? SW_SKIP_NAN : 0};
    if (!check_real(array->type)) {
        return false;
    }
    if (is_host(call->device)) {
        asked.both =
            (sw_array){.data = asked.on_host, .device = array->device, .type = array->type};
    } else {
        const array_object *both = call_allocate(call, &(dimensions){1, {2}}, array->type, false);
        if (!both) {
            return false;
        }
        asked.both = both->array;
    }
    const char *found = (const char *)asked.on_host;
    return call_queue(call, queue_extremes, &asked) &&
           (extremes[0] = call_keep(call, number_at(array->type, found))) &&
           (extremes[1] =
                call_keep(call, number_at(array->type, found + sw_type_bytes(array->type))));
}

/* ---- The functions -------------------------------------------------------------------------- */

/* These are the places of the arguments. Two of them mean something else for segments. */
enum {
    OP,
    IS_PAIR,
    SKIP_NAN,
    DTYPE,
    INPUT,
    OUT,
    AXIS,
    KEEPDIMS,
    DDOF, /* This one may be left out. */
    ARGUMENT_COUNT,
    OFFSETS = AXIS,
    BASE = KEEPDIMS
};

bool choose_axes(PyObject *given, PyObject *keepdims, sw_array *input, sw_reduce_options *options,
                 dimensions *shape) {
    bool keeps_axes = false;
    if (!read_axes(given, input->ndim, &options->axes) || !to_flag(keepdims, &keeps_axes)) {
        return false;
    }
    for (int32_t axis = 0; axis < input->ndim; axis++) {
        const bool is_reduced = options->axes >> axis & 1;
        if (!is_reduced || keeps_axes) {
            shape->at[shape->count++] = is_reduced ? 1 : input->shape[axis];
        }
    }
    if (options->axes) {
        return true;
    }
    /* The library would take no axes to mean all of them. */
    dimensions longer = *shape;
    options->axes = 1U << input->ndim;
    return append_length(&longer, 1) &&
           is_ok(sw_view_reshape(input, longer.count, longer.at, input));
}

bool choose_segments(call_object *call, PyObject *given, PyObject *base, const sw_array *input,
                     sw_reduce_options *options, dimensions *shape) {
    const array_object *read = call_read_integers(call, "offsets", given, 4);
    if (!read) {
        return false;
    }
    const sw_array *offsets = options->offsets = &read->array;
    if (offsets->ndim != 1 || offsets->shape[0] == 0) {
        PyObject *has = call_keep(call, tuple_of(offsets->ndim, offsets->shape));
        return has && PyErr_Format(PyExc_ValueError,
                                   "offsets has shape %S, and needs one axis, not empty", has);
    }
    if (input->ndim == 0) {
        return PyErr_Format(PyExc_ValueError, "the input has no axes, and offsets cut its first");
    }
    *shape = shape_of(input);
    shape->at[0] = offsets->shape[0] - 1;
    return read_in_range("base", base, 0, 1, (uint64_t *)&options->offsets_base);
}

bool read_ddof(PyObject *given, sw_reduce_op op, int64_t *ddof) {
    return read_in_range("ddof", given, 0, INT64_MAX, (uint64_t *)ddof) &&
           (*ddof == 0 || op == SW_VAR || op == SW_STD ||
            PyErr_Format(PyExc_ValueError, "ddof is %S, and only var and std take one", given));
}

static bool check_positions(call_object *call, const sw_array *positions) {
    PyObject *extremes[2];
    return size_of(positions) == 0 ||
           (find_extremes(call, positions, false, extremes) &&
            (PyLong_AsLongLong(extremes[0]) >= 0 ||
             PyErr_Format(PyExc_ValueError, "a slice has only NaNs, and so no position")));
}

static PyObject *reduce(call_object *call, PyObject *const *arguments, PyObject *ddof,
                        bool has_segments) {
    reduce_work asked;
    asked.options = (sw_reduce_options){.size = sizeof asked.options};
    const array_object *input = call_read(call, arguments[INPUT], (reading){0});
    if (!input) {
        return NULL;
    }
    asked.input = input->array;
    const sw_type elements = asked.input.type;
    reduction_outputs *made = &asked.outputs;
    dimensions shape = {0};
    array_object *out = NULL;
    sw_type type = 0;
    bool skips_nan = false;
    if (!to_int32(arguments[OP], &asked.op) || !to_flag(arguments[SKIP_NAN], &skips_nan) ||
        (ddof && !read_ddof(ddof, asked.op, &asked.options.ddof)) ||
        !(has_segments ? choose_segments(call, arguments[OFFSETS], arguments[BASE], &asked.input,
                                         &asked.options, &shape)
                       : choose_axes(arguments[AXIS], arguments[KEEPDIMS], &asked.input,
                                     &asked.options, &shape)) ||
        !call_write_out(call, arguments[OUT], &out) || !read_dtype(arguments[DTYPE], &type) ||
        !make_outputs(call, asked.op, elements, &shape, type, out, arguments[IS_PAIR] == Py_True,
                      made)) {
        return NULL;
    }
    asked.options.flags = skips_nan ? SW_SKIP_NAN : 0;
    asked.options.value = made->second ? &made->second->array : NULL;
    const bool may_fault = has_segments || (asked.op == SW_SUM && is_integer_type(elements));
    const bool may_lack_position = !has_segments && skips_nan && is_float_type(elements) &&
                                   (asked.op == SW_ARGMIN || asked.op == SW_ARGMAX);
    if ((out && (may_fault || may_lack_position) && !call_restore_on_error(call, out)) ||
        !call_run(call, queue_reduce, &asked, may_fault ? RAISES_FAULTS : EXPECTS_NO_FAULT) ||
        (may_lack_position && !check_positions(call, &made->written))) {
        return NULL;
    }
    return made->second ? PyTuple_Pack(2, made->first, made->second)
                        : Py_NewRef((PyObject *)made->first);
}

static PyObject *begin_reduction(PyObject *const *arguments, Py_ssize_t count, bool has_segments) {
    call_object *call = count == DDOF || check_argument_count(count, ARGUMENT_COUNT)
                            ? call_begin(arguments + INPUT, has_segments ? 3 : 2, NULL)
                            : NULL;
    PyObject *ddof = count == ARGUMENT_COUNT ? arguments[DDOF] : NULL;
    return call ? call_end(call, reduce(call, arguments, ddof, has_segments)) : NULL;
}

static PyObject *py_reduce(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                           Py_ssize_t count) {
    return begin_reduction(arguments, count, false);
}

static PyObject *py_reduce_segments(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                    Py_ssize_t count) {
    return begin_reduction(arguments, count, true);
}

PyMethodDef reduction_functions[] = {FAST_FUNCTION(reduce), FAST_FUNCTION(reduce_segments), {0}};
