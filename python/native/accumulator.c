/* Accumulators. Destroying one takes a stream, so a dead one waits in a list for the next call. */
#include "python/native/native.h"

static const char accumulator_name[] = "spanwide.accumulator";

typedef struct accumulator_work {
    sw_accumulator *self;
    const sw_accumulator *other;
    const sw_array *result;
    sw_accumulator_spec spec;
    sw_bins bins[SW_MAX_VARIABLES];
    sw_array chunks[SW_MAX_VARIABLES];
    sw_update_options update;
    sw_round_options round;
    char *bytes;
    Py_ssize_t byte_count;
} accumulator_work;

static int to_accumulator(PyObject *object, void *self) {
    return (*(void **)self = PyCapsule_GetPointer(object, accumulator_name)) != NULL;
}

static PyObject *run(call_object *call, queuer queue, void *work) {
    return call_run(call, queue, work, RAISES_FAULTS) ? Py_NewRef(Py_None) : NULL;
}

/* ---- Beginning and ending ------------------------------------------------------------------- */

static PyObject *create_with(call_object *call, queuer queue, accumulator_work *asked) {
    PyObject *capsule = call_run(call, queue, asked, RAISES_FAULTS)
                            ? PyCapsule_New(asked->self, accumulator_name, NULL)
                            : NULL;
    if (!capsule) {
        sw_accumulator_destroy(call->on->stream, asked->self);
    }
    return capsule;
}

static sw_status queue_create(sw_stream *stream, void *work) {
    accumulator_work *asked = work;
    return sw_accumulator_create(stream, &asked->spec, &asked->self);
}

static PyObject *py_accumulator_create(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    PyObject *variables = NULL;
    dimensions shape;
    accumulator_work asked = {.spec.size = sizeof asked.spec};
    sw_accumulator_spec *spec = &asked.spec;
    if (!PyArg_ParseTuple(arguments, "O&iiIIO&OO&", to_call, &call, &spec->op, &spec->type,
                          &spec->flags, &spec->axes, to_dimensions, &shape, &variables,
                          to_optional_input, &spec->offsets)) {
        return NULL;
    }
    spec->ndim = shape.count;
    memcpy(spec->shape, shape.at, sizeof shape.at);
    spec->variable_count = spec->op ? 0 : count_items(variables, SW_MAX_VARIABLES, "variables");
    for (int32_t i = 0; i < spec->variable_count; i++) {
        spec->bins[i] = &asked.bins[i];
        if (!PyArg_ParseTuple(PyTuple_GetItem(variables, i), "iO&", &spec->sample_types[i], to_bins,
                              &asked.bins[i])) {
            return NULL;
        }
    }
    return spec->variable_count >= 0 ? create_with(call, queue_create, &asked) : NULL;
}

static sw_status queue_import(sw_stream *stream, void *work) {
    accumulator_work *asked = work;
    return sw_accumulator_import(stream, asked->bytes, (uint64_t)asked->byte_count, &asked->self);
}

static PyObject *py_accumulator_import(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    accumulator_work asked = {0};
    return PyArg_ParseTuple(arguments, "O&y#", to_call, &call, &asked.bytes, &asked.byte_count)
               ? create_with(call, queue_import, &asked)
               : NULL;
}

static sw_status queue_destroy(sw_stream *stream, void *self) {
    return sw_accumulator_destroy(stream, self);
}

bool destroy_dead_accumulators(call_object *call) {
    PyObject *dead = call->device->dead_accumulators;
    for (Py_ssize_t count = 0; (count = PyList_Size(dead)) > 0;) {
        sw_accumulator *self = NULL;
        if (!to_accumulator(PyList_GetItem(dead, count - 1), &self) ||
            PyList_SetSlice(dead, count - 1, count, NULL) != 0 ||
            !call_run(call, queue_destroy, self, EXPECTS_NO_FAULT)) {
            return false;
        }
    }
    return true;
}

static sw_status queue_reset(sw_stream *stream, void *self) {
    return sw_accumulator_reset(stream, self);
}

static PyObject *py_accumulator_reset(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    sw_accumulator *self = NULL;
    return PyArg_ParseTuple(arguments, "O&O&", to_call, &call, to_accumulator, &self)
               ? run(call, queue_reset, self)
               : NULL;
}

/* ---- Taking in ------------------------------------------------------------------------------ */

static sw_status queue_update(sw_stream *stream, void *work) {
    const accumulator_work *asked = work;
    return sw_accumulator_update(stream, asked->self, asked->chunks, &asked->update);
}

static PyObject *py_accumulator_update(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    PyObject *chunks = NULL;
    dimensions origin;
    accumulator_work asked = {.update.size = sizeof asked.update};
    if (!PyArg_ParseTuple(arguments, "O&O&OO&O&", to_call, &call, to_accumulator, &asked.self,
                          &chunks, to_dimensions, &origin, to_optional_input,
                          &asked.update.weights)) {
        return NULL;
    }
    memcpy(asked.update.origin, origin.at, sizeof origin.at);
    const int32_t count = count_items(chunks, SW_MAX_VARIABLES, "variables");
    for (int32_t i = 0; i < count; i++) {
        const sw_array *chunk = NULL;
        if (!to_input(PyTuple_GetItem(chunks, i), &chunk)) {
            return NULL;
        }
        asked.chunks[i] = *chunk;
    }
    return count > 0 ? run(call, queue_update, &asked) : NULL;
}

static sw_status queue_merge(sw_stream *stream, void *work) {
    const accumulator_work *asked = work;
    return sw_accumulator_merge(stream, asked->self, asked->other);
}

static PyObject *py_accumulator_merge(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    accumulator_work asked = {0};
    return PyArg_ParseTuple(arguments, "O&O&O&", to_call, &call, to_accumulator, &asked.self,
                            to_accumulator, &asked.other)
               ? run(call, queue_merge, &asked)
               : NULL;
}

/* ---- Giving out ----------------------------------------------------------------------------- */

static sw_status queue_round(sw_stream *stream, void *work) {
    const accumulator_work *asked = work;
    return sw_accumulator_round(stream, asked->self, asked->result, &asked->round);
}

/* Gives the result, the maximum of minmax or None, and what is outside a histogram or None. */
static PyObject *py_accumulator_round(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    PyObject *dtype = NULL;
    PyObject *ddof = NULL;
    sw_type type = 0;
    accumulator_work asked = {.round.size = sizeof asked.round};
    sw_accumulator_info info = {.size = sizeof info};
    if (!PyArg_ParseTuple(arguments, "O&O&OO", to_call, &call, to_accumulator, &asked.self, &dtype,
                          &ddof) ||
        !read_dtype(dtype, &type) || !is_ok(sw_accumulator_get_info(asked.self, &info)) ||
        !read_ddof(ddof, info.spec->op, &asked.round.ddof)) {
        return NULL;
    }
    const sw_accumulator_spec *spec = info.spec;
    dimensions shape = shape_of(&info.result);
    reduction_outputs made;
    reduction_outputs outside = {0};
    if (spec->op) {
        if (!make_outputs(call, spec->op, spec->type, &shape, type, NULL, spec->op == SW_MINMAX,
                          &made)) {
            return NULL;
        }
    } else {
        dimensions kept = shape;
        kept.count -= spec->variable_count;
        if (!make_counts(call, spec->type, &shape, type, NULL, &made) ||
            !append_length(&kept, SW_OUTSIDE_COUNT) ||
            !make_counts(call, 0, &kept, 0, NULL, &outside)) {
            return NULL;
        }
        asked.round.outside = &outside.written;
    }
    asked.result = &made.written;
    asked.round.value = made.second ? &made.second->array : NULL;
    return call_run(call, queue_round, &asked, RAISES_FAULTS)
               ? PyTuple_Pack(3, made.first, made.second ? (PyObject *)made.second : Py_None,
                              outside.first ? (PyObject *)outside.first : Py_None)
               : NULL;
}

static int to_info(PyObject *object, void *info) {
    sw_accumulator *self = NULL;
    if (!to_accumulator(object, &self)) {
        return 0;
    }
    const sw_status status = sw_accumulator_get_info(self, info);
    return status == SW_OK || raise_last_error(status);
}

static PyObject *py_accumulator_info(PyObject *Py_UNUSED(module), PyObject *arguments) {
    sw_accumulator_info info = {.size = sizeof info};
    if (!PyArg_ParseTuple(arguments, "O&", to_info, &info)) {
        return NULL;
    }
    const sw_accumulator_spec *spec = info.spec;
    int64_t sample_types[SW_MAX_VARIABLES] = {0};
    for (int32_t i = 0; i < spec->variable_count; i++) {
        sample_types[i] = spec->sample_types[i];
    }
    return Py_BuildValue("siiIINNNK", info.description, spec->op, spec->type, spec->flags,
                         spec->axes, tuple_of(spec->ndim, spec->shape),
                         tuple_of(spec->variable_count, sample_types),
                         PyBool_FromLong(spec->offsets != NULL), info.export_bytes);
}

static sw_status queue_export(sw_stream *stream, void *work) {
    const accumulator_work *asked = work;
    return sw_accumulator_export(stream, asked->self, asked->bytes, (uint64_t)asked->byte_count);
}

static PyObject *py_accumulator_export(PyObject *Py_UNUSED(module), PyObject *arguments) {
    call_object *call = NULL;
    accumulator_work asked = {0};
    if (!PyArg_ParseTuple(arguments, "O&O&n", to_call, &call, to_accumulator, &asked.self,
                          &asked.byte_count)) {
        return NULL;
    }
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, asked.byte_count);
    asked.bytes = bytes ? PyBytes_AsString(bytes) : NULL;
    PyObject *done = bytes ? run(call, queue_export, &asked) : NULL;
    if (!done) {
        Py_CLEAR(bytes);
    }
    Py_XDECREF(done);
    return bytes;
}

PyMethodDef accumulator_functions[] = {
    FUNCTION(accumulator_create), FUNCTION(accumulator_import), FUNCTION(accumulator_reset),
    FUNCTION(accumulator_update), FUNCTION(accumulator_merge),  FUNCTION(accumulator_round),
    FUNCTION(accumulator_info),   FUNCTION(accumulator_export), {0},
};
