/* Gather and scatter, of rows or along an axis. */
#include "python/native/native.h"

typedef struct index_work {
    sw_array table;
    sw_array index;
    sw_array values;
    int32_t axis;
    bool is_along_axis;
    sw_index_options options;
    fault_policy faults;
} index_work;

static sw_status queue_scatter(sw_stream *stream, void *work) {
    const index_work *asked = work;
    return asked->is_along_axis
               ? sw_scatter_along_axis(stream, &asked->table, &asked->index, &asked->values,
                                       asked->axis, &asked->options)
               : sw_scatter(stream, &asked->table, &asked->index, &asked->values, &asked->options);
}

static sw_status queue_gather(sw_stream *stream, void *work) {
    const index_work *asked = work;
    return asked->is_along_axis
               ? sw_gather_along_axis(stream, &asked->values, &asked->table, &asked->index,
                                      asked->axis, &asked->options)
               : sw_gather(stream, &asked->values, &asked->table, &asked->index, &asked->options);
}

/* These are the places of the arguments. The operands come first. */
enum {
    TABLE,
    INDICES,
    VALUES, /* A gather has `out` here. */
    OPERAND_COUNT,
    AXIS = OPERAND_COUNT,
    IS_ALONG_AXIS,
    MODE,
    BASE,
    FROM_END,
    LOCALITY,
    GATHER_ARGUMENT_COUNT,
    COMBINE = GATHER_ARGUMENT_COUNT,
    UNIQUE,
    SCATTER_ARGUMENT_COUNT
};

static bool read_options(PyObject *const *arguments, bool scatters, index_work *asked) {
    static const char *const localities[] = {[SW_LOCALITY_AUTO] = "auto",
                                             [SW_LOCALITY_LOCAL] = "local",
                                             [SW_LOCALITY_RANDOM] = "random",
                                             NULL};
    static const char *const combines[] = {[SW_COMBINE_REPLACE] = "replace",
                                           [SW_COMBINE_ADD] = "add",
                                           [SW_COMBINE_MIN] = "min",
                                           [SW_COMBINE_MAX] = "max",
                                           NULL};
    const char *const modes[] = {"raise", scatters ? "drop" : "fill", NULL};
    const int mode = read_choice("mode", arguments[MODE], modes);
    const int locality = mode < 0 ? -1 : read_choice("locality", arguments[LOCALITY], localities);
    int combine = SW_COMBINE_REPLACE;
    uint64_t base = 0;
    bool is_unique = false;
    bool from_end = false;
    if (locality < 0 || !read_in_range("base", arguments[BASE], 0, 1, &base) ||
        !to_flag(arguments[FROM_END], &from_end)) {
        return false;
    }
    if (from_end && base != 0) {
        PyErr_SetString(PyExc_ValueError, "from_end needs base 0, and base is 1");
        return false;
    }
    if (scatters) {
        combine = read_choice("combine", arguments[COMBINE], combines);
        if (combine < 0 || !to_flag(arguments[UNIQUE], &is_unique)) {
            return false;
        }
    }
    asked->axis = 0;
    asked->is_along_axis = arguments[IS_ALONG_AXIS] == Py_True;
    asked->faults = mode == 0 ? RAISES_FAULTS : IGNORES_BAD_INDICES;
    /* A new result is thrown away after a fault, so it needs no check of the indices first. */
    const bool keeps_output = asked->faults == RAISES_FAULTS && arguments[VALUES] != Py_None;
    asked->options = (sw_index_options){
        .size = sizeof asked->options,
        .flags = (keeps_output ? SW_ALL_OR_NOTHING : 0) | (is_unique ? SW_UNIQUE : 0) |
                 (from_end ? SW_FROM_END : 0),
        .locality = (sw_locality)locality,
        .base = (int64_t)base,
        .combine = (uint64_t)combine,
    };
    return true;
}

static bool read_operands(call_object *call, const array_object *table, PyObject *indices,
                          index_work *asked) {
    const array_object *index = table ? call_read_integers(call, "indices", indices, 1) : NULL;
    if (index) {
        asked->table = table->array;
        asked->index = index->array;
    }
    return index != NULL;
}

static bool refuse_shapes(call_object *call, const index_work *asked, const char *why) {
    PyObject *table = call_keep(call, tuple_of(asked->table.ndim, asked->table.shape));
    PyObject *index =
        table ? call_keep(call, tuple_of(asked->index.ndim, asked->index.shape)) : NULL;
    if (index) {
        PyErr_Format(PyExc_ValueError, "a has shape %S and indices has %S, %s", table, index, why);
    }
    return false;
}

/* The index is broadcast along the other axes, and so is a table that is only read. The values then
 * have the index's shape. */
static bool match_other_axes(call_object *call, index_work *asked, bool scatters,
                             dimensions *shape) {
    sw_array *table = &asked->table;
    sw_array *index = &asked->index;
    if (index->ndim != table->ndim) {
        return refuse_shapes(call, asked, "and they need the same number of axes");
    }
    dimensions whole = shape_of(table);
    *shape = shape_of(index);
    for (int32_t k = 0; k < table->ndim; k++) {
        if (k == asked->axis || shape->at[k] == whole.at[k]) {
            continue;
        }
        if (shape->at[k] == 1) {
            shape->at[k] = whole.at[k];
        } else if (whole.at[k] == 1 && !scatters) {
            whole.at[k] = shape->at[k];
        } else {
            return refuse_shapes(call, asked, "which do not match along the other axes");
        }
    }
    return (scatters || is_ok(sw_view_broadcast(table, whole.count, whole.at, table))) &&
           is_ok(sw_view_broadcast(index, shape->count, shape->at, index));
}

/* The values have the table's shape, with the index's in place of the axis. */
static bool find_shape(call_object *call, index_work *asked, bool scatters, dimensions *shape) {
    if (asked->is_along_axis) {
        return match_other_axes(call, asked, scatters, shape);
    }
    const int32_t axis = asked->axis;
    *shape = (dimensions){0};
    bool fits = true;
    for (int32_t k = 0; k < asked->table.ndim; k++) {
        const int64_t *lengths = k == axis ? asked->index.shape : &asked->table.shape[k];
        for (int32_t i = 0; fits && i < (k == axis ? asked->index.ndim : 1); i++) {
            fits = append_length(shape, lengths[i]);
        }
    }
    return fits;
}

/* The library indexes a table's first axis. */
static void move_to_front(sw_array *array, int32_t first, int32_t count) {
    const sw_array given = *array;
    for (int32_t to = 0; to < first + count; to++) {
        const int32_t from = to < count ? first + to : to - count;
        array->shape[to] = given.shape[from];
        array->strides[to] = given.strides[from];
    }
}

static bool run(call_object *call, queuer queue, index_work *asked) {
    if (!asked->is_along_axis && asked->axis > 0) {
        move_to_front(&asked->table, asked->axis, 1);
        move_to_front(&asked->values, asked->axis, asked->index.ndim);
    }
    return call_run(call, queue, asked, asked->faults);
}

static PyObject *gather(call_object *call, PyObject *const *arguments, index_work *asked) {
    dimensions shape;
    array_object *values = NULL;
    if (!read_operands(call, call_read(call, arguments[TABLE], (reading){0}), arguments[INDICES],
                       asked) ||
        !(arguments[AXIS] == Py_None
              ? call_flatten(call, &asked->table)
              : read_axis(arguments[AXIS], asked->table.ndim, &asked->axis)) ||
        !find_shape(call, asked, false, &shape) ||
        !call_write_out(call, arguments[VALUES], &values)) {
        return NULL;
    }
    values = call_output(call, &shape, asked->table.type, values);
    if (!values) {
        return NULL;
    }
    asked->values = values->array;
    return run(call, queue_gather, asked) ? Py_NewRef((PyObject *)values) : NULL;
}

static PyObject *scatter(call_object *call, PyObject *const *arguments, index_work *asked) {
    if (!read_operands(call, call_write(call, "a", arguments[TABLE]), arguments[INDICES], asked)) {
        return NULL;
    }
    const sw_type type = asked->table.type;
    const uint64_t combine = asked->options.combine;
    const array_object *sent = call_read(
        call, arguments[VALUES], (reading){.values_as = type, .rounds = combine != SW_COMBINE_ADD});
    if (!sent) {
        return NULL;
    }
    if (sent->array.type != type) {
        return PyErr_Format(PyExc_TypeError, "a is %S and values is %S, and nothing converts",
                            dtype_name(type), dtype_name(sent->array.type));
    }
    dimensions shape;
    return (combine == SW_COMBINE_REPLACE || check_real(type)) &&
                   read_axis(arguments[AXIS], asked->table.ndim, &asked->axis) &&
                   find_shape(call, asked, true, &shape) &&
                   is_ok(sw_view_broadcast(&sent->array, shape.count, shape.at, &asked->values)) &&
                   run(call, queue_scatter, asked)
               ? Py_NewRef(Py_None)
               : NULL;
}

static PyObject *begin_indexing(PyObject *const *arguments, Py_ssize_t count, bool scatters) {
    index_work asked;
    call_object *call =
        check_argument_count(count, scatters ? SCATTER_ARGUMENT_COUNT : GATHER_ARGUMENT_COUNT) &&
                read_options(arguments, scatters, &asked)
            ? call_begin(arguments, OPERAND_COUNT, NULL)
            : NULL;
    return call ? call_end(call, (scatters ? scatter : gather)(call, arguments, &asked)) : NULL;
}

static PyObject *py_gather(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                           Py_ssize_t count) {
    return begin_indexing(arguments, count, false);
}

static PyObject *py_scatter(PyObject *Py_UNUSED(module), PyObject *const *arguments,
                            Py_ssize_t count) {
    return begin_indexing(arguments, count, true);
}

PyMethodDef index_functions[] = {FAST_FUNCTION(gather), FAST_FUNCTION(scatter), {0}};
