/* Scans along an axis. */
#include "python/native/native.h"

typedef struct scan_work {
    sw_reduce_op op;
    reduction_outputs outputs;
    sw_array input;
    sw_scan_options options;
} scan_work;

/* These are the places of the arguments. */
enum {
    OP,
    SKIP_NAN,
    EXCLUSIVE,
    DTYPE,
    INPUT,
    OUT,
    OFFSETS,
    BASE,
    AXIS,
    ARGUMENT_COUNT
};

static sw_status queue_scan(sw_stream *stream, void *work) {
    const scan_work *asked = work;
    return sw_scan(stream, asked->op, &asked->outputs.written, &asked->input, &asked->options);
}

static bool read_options(call_object *call, PyObject *const *arguments, scan_work *asked) {
    sw_scan_options *options = &asked->options;
    bool skips_nan = false;
    bool is_exclusive = false;
    if (!to_int32(arguments[OP], &asked->op) || !to_flag(arguments[SKIP_NAN], &skips_nan) ||
        !to_flag(arguments[EXCLUSIVE], &is_exclusive) ||
        !read_in_range("base", arguments[BASE], 0, 1, (uint64_t *)&options->offsets_base) ||
        !(arguments[AXIS] == Py_None
              ? call_flatten(call, &asked->input)
              : read_axis(arguments[AXIS], asked->input.ndim, &options->axis))) {
        return false;
    }
    options->flags = (skips_nan ? SW_SKIP_NAN : 0) | (is_exclusive ? SW_EXCLUSIVE : 0);
    if (arguments[OFFSETS] == Py_None) {
        return true;
    }
    const array_object *offsets = call_read_integers(call, "offsets", arguments[OFFSETS], 4);
    options->offsets = offsets ? &offsets->array : NULL;
    return offsets != NULL;
}

static PyObject *scan(call_object *call, PyObject *const *arguments) {
    const array_object *input = call_read(call, arguments[INPUT], (reading){0});
    if (!input) {
        return NULL;
    }
    scan_work asked = {.input = input->array, .options.size = sizeof asked.options};
    array_object *out = NULL;
    sw_type type = 0;
    if (!read_options(call, arguments, &asked) || !call_write_out(call, arguments[OUT], &out) ||
        !read_dtype(arguments[DTYPE], &type)) {
        return NULL;
    }
    const dimensions shape = shape_of(&asked.input);
    /* Bad offsets leave the output as it was, so only an overflow needs a copy to restore. */
    const bool may_overflow = asked.op == SW_SUM && is_integer_type(asked.input.type);
    const bool is_done =
        make_outputs(call, asked.op, asked.input.type, &shape, type, out, false, &asked.outputs) &&
        (!out || !may_overflow || call_restore_on_error(call, out)) &&
        call_run(call, queue_scan, &asked,
                 may_overflow || asked.options.offsets ? RAISES_FAULTS : EXPECTS_NO_FAULT);
    return is_done ? Py_NewRef((PyObject *)asked.outputs.first) : NULL;
}

static PyObject *py_scan(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                         Py_ssize_t count) {
    call_object *call =
        check_argument_count(count, ARGUMENT_COUNT) ? call_begin(arguments + INPUT, 3, NULL) : NULL;
    return call ? call_end(call, scan(call, arguments)) : NULL;
}

PyMethodDef scan_functions[] = {FAST_FUNCTION(scan), {0}};
