/* Sparse products and multiply-adds. */
#include "python/native/native.h"

static bool check_alike(const char *name, const sw_array *array, const char *other, sw_type type) {
    return array->type == type ||
           PyErr_Format(PyExc_TypeError, "%s is %S and %s is %S, and nothing converts", name,
                        dtype_name(array->type), other, dtype_name(type));
}

/* ---- Sparse products ------------------------------------------------------------------------ */

/* These are the places of the arguments. The operands come first. */
enum {
    OFFSETS,
    INDICES,
    WEIGHTS,
    TABLE,
    OUT,
    OPERAND_COUNT,
    DTYPE = OPERAND_COUNT,
    ADDS,
    BASE,
    ARGUMENT_COUNT
};

typedef struct sparse_work {
    const array_object *operands[OPERAND_COUNT];
    sw_sparse_options options;
} sparse_work;

static sw_status queue_sparse(sw_stream *stream, void *work) {
    const sparse_work *asked = work;
    const array_object *const *of = asked->operands;
    return sw_sparse_product(stream, &of[OUT]->array, &of[OFFSETS]->array, &of[INDICES]->array,
                             of[WEIGHTS] ? &of[WEIGHTS]->array : NULL, &of[TABLE]->array,
                             &asked->options);
}

/* A list takes the type of the other operand, so that one is read first. */
static bool read_factors(call_object *call, PyObject *const *arguments, const array_object **of) {
    const bool has_weights = arguments[WEIGHTS] != Py_None;
    const PyObject *is_list =
        call_keep(call, PyObject_CallFunctionObjArgs(python.is_value, arguments[TABLE], NULL));
    const int first = has_weights && is_list == Py_True ? WEIGHTS : TABLE;
    const int second = first == TABLE ? WEIGHTS : TABLE;
    if (!is_list ||
        !(of[first] = call_read(call, arguments[first], (reading){.values_as = SW_F64}))) {
        return false;
    }
    const sw_type type = of[first]->array.type;
    if (!is_float_type(type)) {
        PyErr_Format(PyExc_TypeError, "%s is %S, and must have floats",
                     first == TABLE ? "table" : "weights", dtype_name(type));
        return false;
    }
    return !has_weights ||
           ((of[second] = call_read(call, arguments[second], (reading){.values_as = type})) &&
            check_alike("weights", &of[WEIGHTS]->array, "table", of[TABLE]->array.type));
}

static bool read_inputs(call_object *call, PyObject *const *arguments, const array_object **of) {
    if (!(of[OFFSETS] = call_read_integers(call, "offsets", arguments[OFFSETS], 4)) ||
        !(of[INDICES] = call_read_integers(call, "indices", arguments[INDICES], 4)) ||
        !read_factors(call, arguments, of)) {
        return false;
    }
    if (of[OFFSETS]->array.ndim != 1 || of[OFFSETS]->array.shape[0] == 0) {
        return PyErr_Format(PyExc_ValueError, "offsets must have one axis, and an element");
    }
    /* Rows that are read several times are worth making contiguous. */
    const sw_array *table = &of[TABLE]->array;
    if (table->ndim < 2 || table->strides[table->ndim - 1] == 1 ||
        size_of(&of[INDICES]->array) <= table->shape[0]) {
        return true;
    }
    const dimensions shape = shape_of(table);
    of[TABLE] = call_allocate(call, &shape, table->type, false);
    return of[TABLE] && call_copy(call, &of[TABLE]->array, table);
}

static PyObject *multiply(call_object *call, PyObject *const *arguments) {
    sparse_work asked = {.options.size = sizeof asked.options};
    array_object *out = NULL;
    sw_type type = 0;
    bool adds = false;
    if (!read_inputs(call, arguments, asked.operands) || !read_dtype(arguments[DTYPE], &type) ||
        !to_flag(arguments[ADDS], &adds) ||
        !read_in_range("base", arguments[BASE], 0, 1, (uint64_t *)&asked.options.base) ||
        !call_write_out(call, arguments[OUT], &out)) {
        return NULL;
    }
    const sw_array *table = &asked.operands[TABLE]->array;
    dimensions shape = shape_of(table);
    shape.at[0] = asked.operands[OFFSETS]->array.shape[0] - 1;
    reduction_outputs made;
    if (!make_outputs(call, SW_SUM, table->type, &shape, type, out, false, &made)) {
        return NULL;
    }
    asked.operands[OUT] = made.first;
    asked.options.flags = adds ? SW_ACCUMULATE : 0;
    return (!out || call_restore_on_error(call, out)) &&
                   call_run(call, queue_sparse, &asked, RAISES_FAULTS)
               ? Py_NewRef((PyObject *)made.first)
               : NULL;
}

static PyObject *py_sparse_product(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                   Py_ssize_t count) {
    call_object *call = check_argument_count(count, ARGUMENT_COUNT)
                            ? call_begin(arguments, OPERAND_COUNT, NULL)
                            : NULL;
    return call ? call_end(call, multiply(call, arguments)) : NULL;
}

/* ---- Multiply-adds -------------------------------------------------------------------------- */

enum {
    FMA_INPUTS = 3 /* The result follows them. */
};

static const char *const fma_names[FMA_INPUTS] = {"a", "x", "y"};

static sw_status queue_fma(sw_stream *stream, void *work) {
    const sw_array *arrays = work;
    return sw_fma(stream, &arrays[FMA_INPUTS], &arrays[0], &arrays[1], &arrays[2]);
}

/* Numbers and lists take the type of the arrays, so those are read first. */
static bool read_alike(call_object *call, PyObject *const *arguments, sw_array *arrays) {
    int first = -1;
    for (int turn = 0; turn < 2 * FMA_INPUTS; turn++) {
        const int i = turn % FMA_INPUTS;
        const PyObject *is_value =
            arrays[i].type != 0 || turn >= FMA_INPUTS
                ? Py_None
                : call_keep(call,
                            PyObject_CallFunctionObjArgs(python.is_value, arguments[i], NULL));
        if (arrays[i].type != 0 || is_value == Py_True) {
            continue;
        }
        const reading how = {.values_as = first < 0 ? SW_F64 : arrays[first].type, .rounds = true};
        const array_object *read = is_value ? call_read(call, arguments[i], how) : NULL;
        if (!read) {
            return false;
        }
        arrays[i] = read->array;
        first = first < 0 ? i : first;
        if (!check_alike(fma_names[i], &arrays[i], fma_names[first], arrays[first].type)) {
            return false;
        }
    }
    return arrays->type == SW_F32 || arrays->type == SW_F64 ||
           PyErr_Format(PyExc_TypeError, "%s is %S, and must be float32 or float64",
                        fma_names[first], dtype_name(arrays->type));
}

/* Shapes that do not broadcast are refused later, when the operands are fitted to this one. */
static dimensions widest_shape(const sw_array *arrays, int count) {
    dimensions shape = {0};
    for (int i = 0; i < count; i++) {
        shape.count = arrays[i].ndim > shape.count ? arrays[i].ndim : shape.count;
    }
    for (int32_t axis = 0; axis < shape.count; axis++) {
        shape.at[axis] = 1;
        for (int i = 0; i < count && shape.at[axis] == 1; i++) {
            const int32_t own = axis - (shape.count - arrays[i].ndim);
            shape.at[axis] = own >= 0 ? arrays[i].shape[own] : 1;
        }
    }
    return shape;
}

static PyObject *multiply_add(call_object *call, PyObject *const *arguments) {
    sw_array arrays[FMA_INPUTS + 1] = {0};
    array_object *out = NULL;
    if (!read_alike(call, arguments, arrays) ||
        !call_write_out(call, arguments[FMA_INPUTS], &out)) {
        return NULL;
    }
    const dimensions shape = widest_shape(arrays, FMA_INPUTS);
    for (int i = 0; i < FMA_INPUTS; i++) {
        if (!is_ok(sw_view_broadcast(&arrays[i], shape.count, shape.at, &arrays[i]))) {
            return NULL;
        }
    }
    out = call_output(call, &shape, arrays->type, out);
    if (!out) {
        return NULL;
    }
    arrays[FMA_INPUTS] = out->array;
    return call_run(call, queue_fma, arrays, EXPECTS_NO_FAULT) ? Py_NewRef((PyObject *)out) : NULL;
}

static PyObject *py_multiply_add(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                                 Py_ssize_t count) {
    call_object *call =
        check_argument_count(count, FMA_INPUTS + 1) ? call_begin(arguments, count, NULL) : NULL;
    return call ? call_end(call, multiply_add(call, arguments)) : NULL;
}

PyMethodDef product_functions[] = {FAST_FUNCTION(sparse_product), FAST_FUNCTION(multiply_add), {0}};
