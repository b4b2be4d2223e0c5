/* Reductions by key. */
#include "python/native/native.h"

typedef struct keyed_work {
    sw_reduce_op op;
    reduction_outputs outputs;
    sw_array input;
    sw_reduce_options options;
} keyed_work;

/* These are the places of the arguments. */
enum {
    OP,
    SKIP_NAN,
    DTYPE,
    VALUES,
    OUT,
    KEYS,
    GROUPS,
    BASE,
    DDOF,
    ARGUMENT_COUNT
};

static sw_status queue_reduce(sw_stream *stream, void *work) {
    const keyed_work *asked = work;
    return sw_reduce(stream, asked->op, &asked->outputs.written, &asked->input, &asked->options);
}

static bool read_keys(call_object *call, PyObject *given, keyed_work *asked) {
    const array_object *read = call_read_integers(call, "keys", given, 1);
    if (!read) {
        return false;
    }
    const sw_array *keys = asked->options.keys = &read->array;
    if (asked->input.ndim == 0) {
        return PyErr_Format(PyExc_ValueError, "values has no axes, and keys go along its first");
    }
    if (keys->ndim != 1 || keys->shape[0] != asked->input.shape[0]) {
        PyObject *has = call_keep(call, tuple_of(keys->ndim, keys->shape));
        return has &&
               PyErr_Format(PyExc_ValueError,
                            "keys has shape %S, and needs (%lld,): one for each row of values", has,
                            (long long)asked->input.shape[0]);
    }
    return true;
}

static PyObject *reduce_by_key(call_object *call, PyObject *const *arguments) {
    const array_object *input = call_read(call, arguments[VALUES], (reading){0});
    if (!input) {
        return NULL;
    }
    keyed_work asked = {.input = input->array, .options.size = sizeof asked.options};
    sw_reduce_options *options = &asked.options;
    reduction_outputs *made = &asked.outputs;
    dimensions shape = shape_of(&asked.input);
    array_object *out = NULL;
    sw_type type = 0;
    bool skips_nan = false;
    if (!to_int32(arguments[OP], &asked.op) || !to_flag(arguments[SKIP_NAN], &skips_nan) ||
        !read_keys(call, arguments[KEYS], &asked) ||
        !read_in_range("groups", arguments[GROUPS], 0, INT64_MAX, (uint64_t *)&shape.at[0]) ||
        !read_in_range("base", arguments[BASE], 0, 1, (uint64_t *)&options->keys_base) ||
        !read_ddof(arguments[DDOF], asked.op, &options->ddof) ||
        !call_write_out(call, arguments[OUT], &out) || !read_dtype(arguments[DTYPE], &type) ||
        !make_outputs(call, asked.op, asked.input.type, &shape, type, out, asked.op == SW_MINMAX,
                      made)) {
        return NULL;
    }
    options->flags = skips_nan ? SW_SKIP_NAN : 0;
    options->value = made->second ? &made->second->array : NULL;
    if ((out && !call_restore_on_error(call, out)) ||
        !call_run(call, queue_reduce, &asked, RAISES_FAULTS)) {
        return PyErr_ExceptionMatches(PyExc_IndexError)
                   ? PyErr_Format(PyExc_IndexError,
                                  "a key names none of the %lld groups, which count from %lld (%s)",
                                  (long long)shape.at[0], (long long)options->keys_base,
                                  sw_last_error())
                   : NULL;
    }
    return made->second ? PyTuple_Pack(2, made->first, made->second)
                        : Py_NewRef((PyObject *)made->first);
}

static PyObject *py_reduce_by_key(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                  Py_ssize_t count) {
    call_object *call = check_argument_count(count, ARGUMENT_COUNT)
                            ? call_begin(arguments + VALUES, 3, NULL)
                            : NULL;
    return call ? call_end(call, reduce_by_key(call, arguments)) : NULL;
}

PyMethodDef key_functions[] = {FAST_FUNCTION(reduce_by_key), {0}};
