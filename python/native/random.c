/* Random fills. */
#include "python/native/native.h"

typedef struct random_work {
    sw_distribution distribution;
    const sw_array *array;
    sw_random_options options;
} random_work;

static sw_status queue_random(sw_stream *stream, void *work) {
    const random_work *asked = work;
    return sw_random(stream, asked->distribution, asked->array, &asked->options);
}

/* These are the places of the arguments. */
enum {
    DISTRIBUTION,
    DEVICE,
    SEED,
    SEQUENCES,
    SIZE,
    DTYPE,
    OUT,
    OFFSET,
    LO,
    HI,
    ARGUMENT_COUNT
};

static bool choose_type(sw_distribution distribution, PyObject *dtype, const array_object *out,
                        sw_type *type) {
    const bool is_bits = distribution == SW_RANDOM_BITS;
    const bool is_integers = distribution == SW_RANDOM_INTEGERS;
    if (!read_dtype(dtype, type)) {
        return false;
    }
    if (!*type) {
        *type = out ? out->array.type : is_bits ? SW_U32 : is_integers ? SW_I64 : SW_F64;
    }
    return (is_float_type(*type) ? !is_integers
                                 : is_integer_type(*type) && (is_bits || is_integers)) ||
           PyErr_Format(PyExc_TypeError, "this distribution has no %S values", dtype_name(*type));
}

/* A draw that is refused takes no sequence, so its arguments are checked first. */
static bool take_sequence(call_object *call, PyObject *sequences, random_work *asked) {
    sw_scratch unused;
    asked->options.resources.query = &unused;
    const sw_status status = queue_random(call->on->faultless, asked);
    asked->options.resources.query = NULL;
    PyObject *sequence = is_ok(status) ? call_keep(call, PyIter_Next(sequences)) : NULL;
    if (!sequence && !PyErr_Occurred()) {
        PyErr_SetString(PyExc_ValueError, "the generator has used its last sequence, 2**64 - 1");
    }
    return sequence && to_uint64(sequence, &asked->options.sequence);
}

static PyObject *draw(call_object *call, PyObject *const *arguments) {
    random_work asked = {.options.size = sizeof asked.options};
    sw_random_options *options = &asked.options;
    array_object *array = NULL;
    sw_type type = 0;
    if (!to_int32(arguments[DISTRIBUTION], &asked.distribution) ||
        !to_uint64(arguments[SEED], &options->seed) ||
        !read_in_range("offset", arguments[OFFSET], 0, UINT64_MAX, &options->offset) ||
        !read_bound("low", arguments[LO], &options->lo) ||
        !read_bound("high", arguments[HI], &options->hi) ||
        !call_write_out(call, arguments[OUT], &array) ||
        !choose_type(asked.distribution, arguments[DTYPE], array, &type)) {
        return NULL;
    }
    dimensions shape = array ? shape_of(&array->array) : (dimensions){0};
    array = arguments[SIZE] == Py_None || to_dimensions(arguments[SIZE], &shape)
                ? call_output(call, &shape, type, array)
                : NULL;
    if (!array) {
        return NULL;
    }
    asked.array = &array->array;
    return take_sequence(call, arguments[SEQUENCES], &asked) &&
                   call_run(call, queue_random, &asked, EXPECTS_NO_FAULT)
               ? Py_NewRef((PyObject *)array)
               : NULL;
}

static PyObject *py_random(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                           Py_ssize_t count) {
    python_device *device = NULL;
    call_object *call = check_argument_count(count, ARGUMENT_COUNT) &&
                                (arguments[OUT] != Py_None || to_device(arguments[DEVICE], &device))
                            ? call_begin(&arguments[OUT], 1, device)
                            : NULL;
    return call ? call_end(call, draw(call, arguments)) : NULL;
}

PyMethodDef random_functions[] = {FAST_FUNCTION(random), {0}};
