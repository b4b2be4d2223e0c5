/* A call's operands: where they lie, and their way in.
 *
 * Our own arrays, NumPy's buffers and PyTorch's table of C functions are dealt with here. Any other
 * operand goes to spanwide/_operands.py, and so does one of those that cannot be used as it lies.
 */
#include "python/native/native.h"

enum {
    MOST_KNOWN_TYPES = 128 /* A program may make types without end. */
};

typedef struct protocol {
    enum {
        FAILED,
        OURS,
        BUFFER,
        EXCHANGE,
        OTHER
    } kind;
    const tensor_exchange *exchange;
    PyObject *note_write; /* This is borrowed, for use before any other Python runs. */
} protocol;

static protocol protocol_of(PyObject *given) {
    static PyObject *known;
    if (Py_IS_TYPE(given, (PyTypeObject *)python.Array)) {
        return (protocol){.kind = OURS};
    }
    PyObject *type = (PyObject *)Py_TYPE(given);
    known = known ? known : PyDict_New();
    PyObject *answer = known ? PyDict_GetItemWithError(known, type) : NULL;
    if (!answer) {
        answer =
            PyErr_Occurred() ? NULL : PyObject_CallFunctionObjArgs(python.protocol_of, type, NULL);
        if (answer && PyDict_Size(known) >= MOST_KNOWN_TYPES) {
            PyDict_Clear(known);
        }
        const bool is_known = answer && PyDict_SetItem(known, type, answer) == 0;
        Py_XDECREF(answer);
        if (!is_known) {
            return (protocol){.kind = FAILED};
        }
    }
    if (answer == Py_True || answer == Py_False) {
        return (protocol){.kind = answer == Py_True ? BUFFER : OTHER};
    }
    const tensor_exchange *exchange =
        PyCapsule_GetPointer(PyTuple_GetItem(answer, 0), TENSOR_EXCHANGE_CAPSULE);
    if (!exchange) { /* It is not DLPack's table, and `__dlpack__` will serve. */
        PyErr_Clear();
    }
    while (exchange && exchange->major != 1) {
        exchange = exchange->older;
    }
    return (protocol){exchange && exchange->describe ? EXCHANGE : OTHER, exchange,
                      PyTuple_GetItem(answer, 1)};
}

/* After a failure here, Python tries again in its own way, and names the cause if it fails too. */
static bool forgets_error(void) {
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception)) {
        return false;
    }
    PyErr_Clear();
    return true;
}

/* ---- Where they lie ------------------------------------------------------------------------- */

typedef struct whereabouts {
    python_device *device; /* This is NULL for a number or a list. */
    const tensor_exchange *pytorch;
    bool needs_our_stream;
} whereabouts;

static bool find_whereabouts(PyObject *given, whereabouts *found) {
    protocol by = protocol_of(given);
    DLTensor tensor = {.device = {kDLCPU, 0}};
    if (by.kind == OURS) {
        const array_object *array = (array_object *)given;
        found->device = array->device;
        by = array->lender && is_gpu(array->device) ? protocol_of(array->lender) : by;
        found->pytorch = by.kind == EXCHANGE ? by.exchange : NULL;
        return by.kind != FAILED;
    }
    if (by.kind == BUFFER || (by.kind == EXCHANGE && by.exchange->describe(given, &tensor) == 0)) {
        found->pytorch = by.exchange;
        return (found->device = device_at(tensor.device)) != NULL;
    }
    if (by.kind == FAILED || !forgets_error()) {
        return false;
    }
    PyObject *device = PyObject_CallFunctionObjArgs(python.device_of, given, NULL);
    found->needs_our_stream = device != Py_None;
    const bool is_found = device && (device == Py_None || to_device(device, &found->device));
    Py_XDECREF(device);
    return is_found;
}

python_device *locate(PyObject *const *operands, Py_ssize_t count, python_device *device,
                      const tensor_exchange **pytorch) {
    /* An Array names a backend, and another library's array only names its memory. */
    for (Py_ssize_t i = 0; !device && i < count; i++) {
        if (Py_IS_TYPE(operands[i], (PyTypeObject *)python.Array)) {
            device = ((array_object *)operands[i])->device;
        }
    }
    bool needs_our_stream = false;
    for (Py_ssize_t i = 0; i < count; i++) {
        whereabouts found = {0};
        if (operands[i] != Py_None && !find_whereabouts(operands[i], &found)) {
            return NULL;
        }
        device = device ? device : found.device;
        if (found.device && !shares_memory(device, found.device)) {
            PyErr_Format(PyExc_ValueError,
                         "one operand is on %S and another on %S: asarray(a, device=...) moves one",
                         device->object, found.device->object);
            return NULL;
        }
        *pytorch = found.pytorch ? found.pytorch : *pytorch;
        needs_our_stream |= found.needs_our_stream;
    }
    if (!device || !is_gpu(device) || needs_our_stream) {
        *pytorch = NULL;
    }
    return device ? device : device_at((DLDevice){kDLCPU, 0});
}

/* ---- Their way in --------------------------------------------------------------------------- */

static array_object *take_ours(call_object *call, array_object *array) {
    const python_device *device = array->device;
    /* A framework that shares the memory may have queued work on it since the exchange. */
    if (is_gpu(device) && storage_is_shared(array->storage) &&
        !succeeded(PyObject_CallFunction(python.wait_for_current_streams, "iO",
                                         device->memory.dlpack.place.device_id,
                                         call->on->is_pytorchs ? Py_False : Py_True))) {
        return NULL;
    }
    return call_keep(
        call, device == call->device
                  ? Py_NewRef((PyObject *)array)
                  : PyObject_CallMethod((PyObject *)array, "to_device", "O", call->device->object));
}

/* Whether DLPack describes the tensor in full. If not, there may be an exception. */
static bool is_plain_tensor(PyObject *tensor, sw_type type) {
    static PyObject *requires_grad;
    static PyObject *is_neg;
    static PyObject *is_conj;
    if (!is_conj && !((requires_grad = PyUnicode_InternFromString("requires_grad")) &&
                      (is_neg = PyUnicode_InternFromString("is_neg")) &&
                      (is_conj = PyUnicode_InternFromString("is_conj")))) {
        return false;
    }
    /* Only floats and complex numbers can have gradients, and only the latter a conjugate. */
    const bool is_complex = sw_type_kind_of(type) == SW_KIND_COMPLEX;
    PyObject *answer = is_complex || is_float_type(type) ? PyObject_GetAttr(tensor, requires_grad)
                                                         : Py_NewRef(Py_False);
    bool is_plain =
        answer == Py_False || (answer && succeeded(PyObject_CallNoArgs(python.refuse_gradients)));
    Py_XDECREF(answer);
    for (int i = 0; is_plain && i <= is_complex; i++) {
        answer = PyObject_CallMethodObjArgs(tensor, i == 0 ? is_neg : is_conj, NULL);
        is_plain = answer == Py_False;
        Py_XDECREF(answer);
    }
    return is_plain;
}

/* Gives NULL with no exception for an operand that is left to Python. */
static array_object *take_in_place(call_object *call, PyObject *given) {
    const protocol by = protocol_of(given);
    array_object *array = NULL;
    if (by.kind == OURS || by.kind == FAILED) {
        return by.kind == OURS ? take_ours(call, (array_object *)given) : NULL;
    }
    if (by.kind == BUFFER) {
        array = borrow_buffer(call->device, given, 0);
    } else if (by.kind == EXCHANGE && (is_host(call->device) || call->on->is_pytorchs)) {
        array = borrow_tensor(call->device, given, by.exchange);
        if (array && !is_plain_tensor(given, array->array.type)) {
            Py_CLEAR(array);
        }
    }
    if (!array) {
        (void)forgets_error();
    }
    return call_keep(call, array);
}

array_object *call_read_in_place(call_object *call, PyObject *given) {
    const protocol by = protocol_of(given);
    whereabouts found = {0};
    const bool is_here = by.kind != FAILED && by.kind != OTHER && find_whereabouts(given, &found) &&
                         found.device == call->device;
    return is_here ? take_in_place(call, given) : NULL;
}

array_object *call_read(call_object *call, PyObject *given, reading how) {
    array_object *array = take_in_place(call, given);
    return array || PyErr_Occurred()
               ? array
               : call_keep(call, PyObject_CallFunctionObjArgs(
                                     python.read_other, call, given,
                                     how.values_as ? dtype_object(how.values_as) : Py_None,
                                     how.rounds ? Py_True : Py_False,
                                     how.refuses_copy ? Py_False : Py_True, NULL));
}

/* A list of booleans is refused too, since NumPy would take it for a mask. */
array_object *call_read_integers(call_object *call, const char *name, PyObject *given,
                                 size_t least_width) {
    array_object *array = call_read(call, given, (reading){0});
    if (array && size_of(&array->array) == 0) { /* An empty list has no type of its own. */
        const PyObject *is_list =
            call_keep(call, PyObject_CallFunctionObjArgs(python.is_value, given, NULL));
        if (is_list != Py_False) {
            return is_list ? call_read(call, given, (reading){.values_as = SW_I64}) : NULL;
        }
    }
    if (array &&
        (!is_integer_type(array->array.type) || sw_type_bytes(array->array.type) < least_width)) {
        PyErr_Format(PyExc_TypeError,
                     least_width > 1 ? "%s is %S, and must have integers of at least %zu bits"
                                     : "%s is %S, and must have integers",
                     name, dtype_name(array->array.type), 8 * least_width);
        return NULL;
    }
    return array;
}

array_object *call_write(call_object *call, const char *name, PyObject *given) {
    if (call->written_count == MOST_WRITTEN) {
        return (array_object *)PyErr_Format(PyExc_RuntimeError, "a call has too many outputs");
    }
    array_object *array = take_in_place(call, given);
    if (!array && !PyErr_Occurred()) {
        array =
            call_keep(call, PyObject_CallFunction(python.write_other, "OsO", call, name, given));
    }
    if (!array ||
        ((array->is_read_only || storage_has_readers(array->storage)) &&
         !succeeded(PyObject_CallMethod((PyObject *)array, "_check_writable", "s", name)))) {
        return NULL;
    }
    return call->written[call->written_count++] = array;
}

bool call_write_out(call_object *call, PyObject *given, array_object **out) {
    *out = given == Py_None ? NULL : call_write(call, "out", given);
    return given == Py_None || *out;
}

bool note_write(PyObject *lender) {
    const protocol by = protocol_of(lender);
    PyObject *note = Py_NewRef(by.kind == EXCHANGE ? by.note_write : python.note_write);
    const bool is_noted =
        by.kind != FAILED && succeeded(PyObject_CallFunctionObjArgs(note, lender, NULL));
    Py_DECREF(note);
    return is_noted;
}

bool call_flatten(call_object *call, sw_array *array) {
    const int64_t size = size_of(array);
    if (sw_view_reshape(array, 1, &size, array) == SW_OK) {
        return true;
    }
    const dimensions shape = shape_of(array); /* No strides can express the flat shape. */
    const array_object *copy = call_allocate(call, &shape, array->type, false);
    return copy && call_copy(call, &copy->array, array) &&
           is_ok(sw_view_reshape(&copy->array, 1, &size, array));
}
