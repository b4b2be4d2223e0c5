/* This is spanwide.torch._tensors, which _tensors.pyi describes. */
#include "python/native_torch/queues.h"

typedef struct optional_array {
    sw_array array;
    const sw_array *given; /* It is NULL for None. */
} optional_array;

static bool describe_optional(PyObject *tensor, torch_device **on, optional_array *optional) {
    optional->given = tensor == Py_None ? NULL : &optional->array;
    return tensor == Py_None || describe_tensor(tensor, on, &optional->array);
}

/* ---- Reductions ----------------------------------------------------------------------------- */

typedef struct reduction {
    sw_reduce_op op;
    sw_array result;
    sw_array input;
    sw_array factor; /* This is for a dot. */
    optional_array offsets;
    sw_reduce_options options;
    int32_t axis; /* This is for a scan. */
} reduction;

static sw_status queue_reduction(sw_stream *stream, const void *work) {
    const reduction *asked = work;
    return sw_reduce(stream, asked->op, &asked->result, &asked->input, &asked->options);
}

static PyObject *py_reduce(PyObject *Py_UNUSED(module), PyObject *arguments) {
    reduction asked = {.options.size = sizeof asked.options};
    PyObject *result = NULL;
    PyObject *input = NULL;
    PyObject *offsets = Py_None;
    torch_device *on = NULL;
    if (!PyArg_ParseTuple(arguments, "iOOII|O", &asked.op, &result, &input, &asked.options.axes,
                          &asked.options.flags, &offsets) ||
        !describe_tensor(input, &on, &asked.input) ||
        !describe_tensor(result, &on, &asked.result) ||
        !describe_optional(offsets, &on, &asked.offsets)) {
        return NULL;
    }
    asked.options.offsets = asked.offsets.given;
    return run_for_torch(on, queue_reduction, &asked, offsets != Py_None);
}

static PyObject *py_deviation(PyObject *Py_UNUSED(module), PyObject *arguments) {
    reduction asked = {.options.size = sizeof asked.options};
    PyObject *given[3] = {0};
    optional_array mean;
    torch_device *on = NULL;
    if (!PyArg_ParseTuple(arguments, "iOOOIL", &asked.op, &given[0], &given[1], &given[2],
                          &asked.options.axes, &asked.options.ddof) ||
        !describe_tensor(given[2], &on, &asked.input) ||
        !describe_tensor(given[0], &on, &asked.result) ||
        !describe_optional(given[1], &on, &mean)) {
        return NULL;
    }
    asked.options.value = mean.given;
    return run_for_torch(on, queue_reduction, &asked, false);
}

static sw_status queue_dot(sw_stream *stream, const void *work) {
    const reduction *asked = work;
    return sw_dot(stream, &asked->result, &asked->input, &asked->factor, &asked->options);
}

static PyObject *py_dot(PyObject *Py_UNUSED(module), PyObject *arguments) {
    reduction asked = {.options.size = sizeof asked.options};
    PyObject *given[3] = {0};
    torch_device *on = NULL;
    return PyArg_ParseTuple(arguments, "OOOI", &given[0], &given[1], &given[2],
                            &asked.options.axes) &&
                   describe_tensor(given[1], &on, &asked.input) &&
                   describe_tensor(given[2], &on, &asked.factor) &&
                   describe_tensor(given[0], &on, &asked.result)
               ? run_for_torch(on, queue_dot, &asked, false)
               : NULL;
}

static sw_status queue_scan(sw_stream *stream, const void *work) {
    const reduction *asked = work;
    const sw_scan_options options = {.size = sizeof options, .axis = asked->axis};
    return sw_scan(stream, SW_SUM, &asked->result, &asked->input, &options);
}

static PyObject *py_running_sums(PyObject *Py_UNUSED(module), PyObject *arguments) {
    reduction asked = {0};
    PyObject *result = NULL;
    PyObject *input = NULL;
    torch_device *on = NULL;
    return PyArg_ParseTuple(arguments, "OOi", &result, &input, &asked.axis) &&
                   describe_tensor(input, &on, &asked.input) &&
                   describe_tensor(result, &on, &asked.result)
               ? run_for_torch(on, queue_scan, &asked, false)
               : NULL;
}

/* ---- Scatter and gather --------------------------------------------------------------------- */

typedef struct indexing {
    sw_array table;
    sw_array index;
    sw_array values;
    int32_t axis;
    bool gathers;
    bool names_slices; /* Otherwise the index has an element for each value. */
    sw_index_options options;
} indexing;

/* PyTorch indexes a scalar as it does one element in one axis. */
static void give_an_axis(sw_array *array) {
    if (array->ndim == 0) {
        array->ndim = 1;
        array->shape[0] = array->strides[0] = 1;
    }
}

static bool parse_indexing(PyObject *arguments, torch_device **on, indexing *asked) {
    PyObject *table = NULL;
    PyObject *index = NULL;
    PyObject *values = NULL;
    if (!PyArg_ParseTuple(arguments, "OiOO|KI", &table, &asked->axis, &index, &values,
                          &asked->options.combine, &asked->options.flags) ||
        !describe_tensor(table, on, &asked->table) || !describe_tensor(index, on, &asked->index) ||
        !describe_tensor(values, on, &asked->values)) {
        return false;
    }
    give_an_axis(&asked->table);
    give_an_axis(&asked->index);
    give_an_axis(&asked->values);
    const int32_t ndim = asked->table.ndim;
    if (asked->axis < -ndim || asked->axis >= ndim) {
        return PyErr_Format(torch.refused, "dim is %d, and the tensor has %d", asked->axis, ndim);
    }
    asked->axis += asked->axis < 0 ? ndim : 0;
    return true;
}

/* This makes an index of one axis name whole slices. The library knows best how to walk those. */
static void repeat_index(indexing *asked) {
    const sw_array given = asked->index;
    asked->index.ndim = asked->values.ndim;
    for (int32_t axis = 0; axis < asked->values.ndim; axis++) {
        asked->index.shape[axis] = axis == asked->axis ? given.shape[0] : asked->values.shape[axis];
        asked->index.strides[axis] = axis == asked->axis ? given.strides[0] : 0;
    }
}

/* PyTorch lets the index be smaller than the other operands, and uses their first elements. */
static void cut_to_index(indexing *asked) {
    for (int32_t axis = 0; axis < asked->index.ndim; axis++) {
        const int64_t length = asked->index.shape[axis];
        if (axis < asked->values.ndim && asked->values.shape[axis] > length) {
            asked->values.shape[axis] = length;
        }
        if (axis < asked->table.ndim && axis != asked->axis && asked->table.shape[axis] > length) {
            asked->table.shape[axis] = length;
        }
    }
}

static sw_status queue_indexing(sw_stream *stream, const void *work) {
    const indexing *asked = work;
    const sw_array *table = &asked->table;
    const sw_array *index = &asked->index;
    const sw_array *values = &asked->values;
    const sw_index_options *options = &asked->options;
    if (asked->names_slices && asked->axis == 0) {
        return asked->gathers ? sw_gather(stream, values, table, index, options)
                              : sw_scatter(stream, table, index, values, options);
    }
    return asked->gathers
               ? sw_gather_along_axis(stream, values, table, index, asked->axis, options)
               : sw_scatter_along_axis(stream, table, index, values, asked->axis, options);
}

static PyObject *run_indexing(PyObject *arguments, bool gathers, bool names_slices) {
    torch_device *on = NULL;
    indexing asked = {
        .gathers = gathers, .names_slices = names_slices, .options.size = sizeof asked.options};
    if (!parse_indexing(arguments, &on, &asked)) {
        return NULL;
    }
    if (!names_slices) {
        cut_to_index(&asked);
    } else if (asked.axis > 0) {
        repeat_index(&asked);
    }
    return run_with_index(on, queue_indexing, &asked,
                          (torch_index){&asked.index, asked.table.shape[asked.axis]});
}

static PyObject *py_scatter(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return run_indexing(arguments, false, false);
}

static PyObject *py_scatter_slices(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return run_indexing(arguments, false, true);
}

static PyObject *py_gather(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return run_indexing(arguments, true, false);
}

static PyObject *py_gather_slices(PyObject *Py_UNUSED(module), PyObject *arguments) {
    return run_indexing(arguments, true, true);
}

/* ---- Sparse products ------------------------------------------------------------------------ */

typedef struct multiplying {
    sw_array result;
    sw_array offsets;
    sw_array indices;
    optional_array weights;
    sw_array table;
    int adds;
} multiplying;

static sw_status queue_product(sw_stream *stream, const void *work) {
    const multiplying *asked = work;
    const sw_sparse_options options = {sizeof options, .flags = asked->adds ? SW_ACCUMULATE : 0};
    return sw_sparse_product(stream, &asked->result, &asked->offsets, &asked->indices,
                             asked->weights.given, &asked->table, &options);
}

static PyObject *py_sparse_product(PyObject *Py_UNUSED(module), PyObject *arguments) {
    multiplying asked = {0};
    PyObject *given[5] = {0};
    torch_device *on = NULL;
    return PyArg_ParseTuple(arguments, "OOOOOp", &given[0], &given[1], &given[2], &given[3],
                            &given[4], &asked.adds) &&
                   describe_tensor(given[0], &on, &asked.result) &&
                   describe_tensor(given[1], &on, &asked.offsets) &&
                   describe_tensor(given[2], &on, &asked.indices) &&
                   describe_optional(given[3], &on, &asked.weights) &&
                   describe_tensor(given[4], &on, &asked.table)
               ? run_with_index(on, queue_product, &asked,
                                (torch_index){&asked.indices, asked.table.shape[0]})
               : NULL;
}

/* ---- Copies --------------------------------------------------------------------------------- */

static sw_status queue_copy(sw_stream *stream, const void *work) {
    const sw_array *sides = work;
    return sw_copy(stream, &sides[0], &sides[1]);
}

static PyObject *py_copy(PyObject *Py_UNUSED(module), PyObject *arguments) {
    PyObject *to = NULL;
    PyObject *from = NULL;
    sw_array sides[2];
    torch_device *on = NULL;
    return PyArg_ParseTuple(arguments, "OO", &to, &from) && describe_tensor(to, &on, &sides[0]) &&
                   describe_tensor(from, &on, &sides[1])
               ? run_for_torch(on, queue_copy, sides, false)
               : NULL;
}

/* ---- Histograms ----------------------------------------------------------------------------- */

typedef struct counting {
    sw_array counts;
    sw_array samples;
    optional_array weights;
    optional_array edges;
} counting;

static sw_status queue_histogram(sw_stream *stream, const void *work) {
    const counting *asked = work;
    const sw_histogram_options options = {sizeof options, .weights = asked->weights.given};
    const sw_bins bins = {sizeof bins, asked->counts.shape[0], .flags = SW_CLOSED,
                          .edges = asked->edges.given};
    return bins.edges ? sw_histogram(stream, &asked->counts, &asked->samples, &bins, &options)
                      : sw_bincount(stream, &asked->counts, &asked->samples, &options);
}

static PyObject *py_histogram(PyObject *Py_UNUSED(module), PyObject *arguments) {
    counting asked = {0};
    PyObject *given[4] = {0};
    torch_device *on = NULL;
    return PyArg_ParseTuple(arguments, "OOOO", &given[0], &given[1], &given[2], &given[3]) &&
                   describe_tensor(given[0], &on, &asked.counts) &&
                   describe_tensor(given[1], &on, &asked.samples) &&
                   describe_optional(given[2], &on, &asked.weights) &&
                   describe_optional(given[3], &on, &asked.edges)
               ? run_for_torch(on, queue_histogram, &asked, asked.edges.given != NULL)
               : NULL;
}

/* ---- Random fills --------------------------------------------------------------------------- */

typedef struct drawing {
    sw_distribution distribution;
    sw_array array;
    optional_array counter;
    sw_random_options options;
} drawing;

static sw_status queue_draw(sw_stream *stream, const void *work) {
    const drawing *asked = work;
    return sw_random(stream, asked->distribution, &asked->array, &asked->options);
}

static PyObject *py_random(PyObject *Py_UNUSED(module), PyObject *arguments) {
    drawing asked = {.options.size = sizeof asked.options};
    sw_random_options *options = &asked.options;
    PyObject *out = NULL;
    PyObject *counter = NULL;
    int64_t low = 0;
    int64_t high = 0;
    torch_device *on = NULL;
    if (!PyArg_ParseTuple(arguments, "OKiKKOLL", &out, &options->sequence, &asked.distribution,
                          &options->seed, &options->offset, &counter, &low, &high) ||
        !describe_tensor(out, &on, &asked.array) ||
        !describe_optional(counter, &on, &asked.counter)) {
        return NULL;
    }
    if (asked.distribution == SW_RANDOM_INTEGERS) {
        options->lo = sw_bound_i64(low);
        options->hi = sw_bound_i64(high);
    }
    options->counter = asked.counter.given;
    options->flags = options->counter ? SW_ADVANCE : 0;
    return run_for_torch(on, queue_draw, &asked, options->counter != NULL);
}

/* ---- The module ----------------------------------------------------------------------------- */

static PyObject *py_find_late_faults(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    return find_late_faults();
}

static bool find_exchange(void) {
    PyObject *capsule =
        PyObject_GetAttrString((PyObject *)torch.tensor_type, TENSOR_EXCHANGE_ATTRIBUTE);
    torch.exchange = capsule ? PyCapsule_GetPointer(capsule, TENSOR_EXCHANGE_CAPSULE) : NULL;
    Py_XDECREF(capsule);
    while (torch.exchange && torch.exchange->major != 1) {
        torch.exchange = torch.exchange->older;
    }
    if (torch.exchange && torch.exchange->describe) {
        return true;
    }
    PyErr_SetString(PyExc_ImportError, "spanwide.torch needs PyTorch 2.10 or later");
    return false;
}

static bool add_exception(PyObject *module, const char *name, PyObject *bases, PyObject **made) {
    *made = bases ? PyErr_NewException(name, bases, NULL) : NULL;
    Py_XDECREF(bases);
    return *made && PyModule_AddObjectRef(module, strrchr(name, '.') + 1, *made) == 0;
}

/* PyTorch reports a bad index as a RuntimeError in some operators, so this error is both. */
static bool populate(PyObject *module) {
    PyObject *imported = PyImport_ImportModule("torch");
    const bool is_found =
        imported &&
        (torch.tensor_type = (PyTypeObject *)PyObject_GetAttrString(imported, "Tensor")) &&
        find_exchange() &&
        (torch.out_of_memory = PyObject_GetAttrString(imported, "OutOfMemoryError"));
    Py_XDECREF(imported);
#define ADD_CONSTANT(name) PyModule_AddIntConstant(module, #name, name) == 0
    return is_found && (torch.late_faults = PyList_New(0)) &&
           PyModule_AddObjectRef(module, "late_faults", torch.late_faults) == 0 &&
           ADD_CONSTANT(SW_COMBINE_REPLACE) && ADD_CONSTANT(SW_COMBINE_ADD) &&
           ADD_CONSTANT(SW_COMBINE_MIN) && ADD_CONSTANT(SW_COMBINE_MAX) &&
           ADD_CONSTANT(SW_FROM_END) &&
           add_exception(module, "spanwide.torch.Refused", PyTuple_Pack(1, PyExc_RuntimeError),
                         &torch.refused) &&
           add_exception(module, "spanwide.torch.BadIndex",
                         PyTuple_Pack(2, PyExc_IndexError, PyExc_RuntimeError), &torch.bad_index);
}

__attribute__((visibility("default"))) PyObject *PyInit__tensors(void) {
#define FUNCTION(name, convention)                                                                 \
    { #name, py_##name, convention, NULL }
    static PyMethodDef functions[] = {FUNCTION(reduce, METH_VARARGS),
                                      FUNCTION(deviation, METH_VARARGS),
                                      FUNCTION(dot, METH_VARARGS),
                                      FUNCTION(running_sums, METH_VARARGS),
                                      FUNCTION(scatter_slices, METH_VARARGS),
                                      FUNCTION(scatter, METH_VARARGS),
                                      FUNCTION(gather, METH_VARARGS),
                                      FUNCTION(gather_slices, METH_VARARGS),
                                      FUNCTION(sparse_product, METH_VARARGS),
                                      FUNCTION(copy, METH_VARARGS),
                                      FUNCTION(histogram, METH_VARARGS),
                                      FUNCTION(random, METH_VARARGS),
                                      FUNCTION(find_late_faults, METH_NOARGS),
                                      {0}};
#undef FUNCTION
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "spanwide.torch._tensors",
                                     .m_size = -1, .m_methods = functions};
    PyObject *module = PyModule_Create(&definition);
    if (module && !populate(module)) {
        Py_CLEAR(module);
    }
    return module;
}
