/* Arrays from and to DLPack's tensors, and from the buffer protocol. */
#include "python/native/native.h"

enum {
    KNOWN_MAJOR_VERSION = 1 /* Another major version has another layout. */
};

static const char legacy_name[] = "dltensor";
static const char versioned_name[] = "dltensor_versioned";

/* ---- Borrowing ------------------------------------------------------------------------------ */

/* These three leak once the interpreter is ending, when its objects can no longer be released. */
static void release_legacy(void *owner) {
    DLManagedTensor *managed = owner;
    if (Py_IsInitialized() && managed->deleter) {
        managed->deleter(managed);
    }
}

static void release_versioned(void *owner) {
    sw_dlpack_managed *managed = owner;
    if (Py_IsInitialized() && managed->deleter) {
        managed->deleter(managed);
    }
}

static void release_buffer(void *owner) {
    if (Py_IsInitialized()) {
        const PyGILState_STATE state = PyGILState_Ensure();
        PyBuffer_Release(owner);
        PyGILState_Release(state);
    }
    free(owner);
}

/* CuPy, up to 14.2, divides a negative stride's bytes by the width as unsigned numbers. No real
 * stride is that large. */
static DLTensor with_signed_strides(DLTensor tensor, int64_t strides[SW_MAX_DIMS]) {
    const uint64_t width = tensor.dtype.bits / 8U;
    if (!tensor.strides || tensor.ndim > SW_MAX_DIMS || width < 2) {
        return tensor;
    }
    for (int32_t axis = 0; axis < tensor.ndim; axis++) {
        const uint64_t stride = (uint64_t)tensor.strides[axis];
        const bool is_wrapped = tensor.device.device_type != kDLCPU && stride > INT64_MAX / width &&
                                stride <= UINT64_MAX / width;
        strides[axis] = is_wrapped ? (int64_t)(stride * width) / (int64_t)width : (int64_t)stride;
    }
    tensor.strides = strides;
    return tensor;
}

/* Storage comes last, because the tensor stays its producer's if anything fails. */
static array_object *adopt(python_device *device, void *managed, bool is_versioned) {
    const sw_dlpack_managed *versioned = managed;
    if (is_versioned && versioned->version.major != KNOWN_MAJOR_VERSION) {
        PyErr_Format(PyExc_BufferError, "the tensor is of DLPack %u.%u, and only 1.x works",
                     versioned->version.major, versioned->version.minor);
        return NULL;
    }
    int64_t strides[SW_MAX_DIMS];
    const DLTensor tensor = with_signed_strides(
        is_versioned ? versioned->dl_tensor : ((DLManagedTensor *)managed)->dl_tensor, strides);
    sw_array array;
    sw_reason why;
    const sw_status status = sw_array_from_dlpack(&device->memory.dlpack, &tensor, &array, &why);
    if (status != SW_OK) {
        return (array_object *)(status == SW_ERROR_UNSUPPORTED
                                    ? PyErr_Format(PyExc_TypeError, "%s", why.text)
                                    : raise_status(status, why.text));
    }
    array_object *made = new_array(device, &array, NULL);
    if (!made) {
        return NULL;
    }
    made->is_read_only = is_versioned && (versioned->flags & SW_DLPACK_READ_ONLY);
    made->storage = storage_new(is_versioned ? release_versioned : release_legacy, managed);
    if (!made->storage) {
        Py_DECREF((PyObject *)made);
        return (array_object *)PyErr_NoMemory();
    }
    return made;
}

array_object *borrow_tensor(python_device *device, PyObject *given,
                            const tensor_exchange *exchange) {
    sw_dlpack_managed *managed = NULL;
    if (exchange->share(given, &managed) != 0) {
        return NULL;
    }
    array_object *made = adopt(device, managed, true);
    if (made) {
        made->lender = Py_NewRef(given);
    } else {
        PyObject *pending[3];
        PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
        release_versioned(managed);
        PyErr_Restore(pending[0], pending[1], pending[2]);
    }
    return made;
}

/* A capsule that is refused keeps its name, and so still deletes its tensor. */
static PyObject *py_from_capsule(PyObject *Py_UNUSED(module), PyObject *arguments) {
    python_device *device = NULL;
    PyObject *capsule = NULL;
    PyObject *lender = NULL;
    int is_immutable = 0;
    if (!PyArg_ParseTuple(arguments, "O&OOp", to_device, &device, &capsule, &lender,
                          &is_immutable)) {
        return NULL;
    }
    const bool is_versioned = PyCapsule_IsValid(capsule, versioned_name);
    if (!is_versioned && !PyCapsule_IsValid(capsule, legacy_name)) {
        return PyErr_Format(PyExc_BufferError, "__dlpack__ gave %R, not an unused tensor", capsule);
    }
    void *managed = PyCapsule_GetPointer(capsule, is_versioned ? versioned_name : legacy_name);
    array_object *made = adopt(device, managed, is_versioned);
    if (made) {
        (void)PyCapsule_SetName(capsule,
                                is_versioned ? "used_dltensor_versioned" : "used_dltensor");
        made->lender = lender == Py_None ? NULL : Py_NewRef(lender);
        made->is_read_only |= is_immutable;
    }
    return (PyObject *)made;
}

/* Gives DLPack's code for the struct module's format of one number, or -1. */
static int code_of_format(const char *format) {
    while (*format == '@' || *format == '=' || *format == '<') {
        format++;
    }
    if (format[0] == 'Z') {
        return (format[1] == 'f' || format[1] == 'd') && !format[2] ? kDLComplex : -1;
    }
    const char letter = format[0];
    return !letter || format[1]       ? -1
           : strchr("efd", letter)    ? kDLFloat
           : strchr("bhilqn", letter) ? kDLInt
           : strchr("BHILQN", letter) ? kDLUInt
           : strchr("FD", letter)     ? kDLComplex
           : letter == '?'            ? SW_DLPACK_BOOL
                                      : -1;
}

static bool find_type(const Py_buffer *buffer, sw_type *type) {
    const char *format = buffer->format ? buffer->format : "B";
    const int code = code_of_format(format);
    const DLDataType described = {(uint8_t)code, (uint8_t)(8 * buffer->itemsize), 1};
    sw_reason why;
    return (code >= 0 && buffer->itemsize <= UINT8_MAX / 8 &&
            sw_type_from_dlpack(described, type, &why) == SW_OK) ||
           PyErr_Format(PyExc_TypeError,
                        "the elements have the format '%s', and must be numbers of at most 64 bits "
                        "in the machine's byte order",
                        format);
}

/* If the buffer's items have another width than the type, it is taken as plain bytes. */
static int describe_buffer(const Py_buffer *buffer, sw_array *array) {
    const Py_ssize_t width = (Py_ssize_t)sw_type_bytes(array->type);
    if (width == 0 || buffer->itemsize != width) {
        if (width == 0 || !PyBuffer_IsContiguous(buffer, 'C') || buffer->len % width != 0) {
            PyErr_Format(PyExc_ValueError, "a buffer of %zd bytes is not whole elements of %zd",
                         buffer->len, width);
            return 0;
        }
        array->ndim = 1;
        array->shape[0] = buffer->len / width;
        array->strides[0] = 1;
    } else {
        array->ndim = buffer->ndim;
        for (int32_t axis = 0; axis < array->ndim && axis < SW_MAX_DIMS; axis++) {
            array->shape[axis] = buffer->shape[axis];
            array->strides[axis] = buffer->strides[axis] / width;
            if (buffer->strides[axis] % width != 0 && buffer->shape[axis] > 1 && buffer->len > 0) {
                PyErr_Format(PyExc_ValueError, "a stride of %zd bytes is not whole elements of %zd",
                             buffer->strides[axis], width);
                return 0;
            }
        }
    }
    int64_t count = 0;
    return is_ok(sw_array_count(array, &count));
}

array_object *borrow_buffer(python_device *device, PyObject *given, sw_type type) {
    Py_buffer *buffer = malloc(sizeof *buffer);
    storage *memory = buffer ? storage_new(release_buffer, buffer) : NULL;
    if (!memory) {
        free(buffer);
        return (array_object *)PyErr_NoMemory();
    }
    buffer->obj = NULL;
    sw_array array = {.device = device->memory.dlpack.device, .type = type};
    if (PyObject_GetBuffer(given, buffer, PyBUF_RECORDS_RO) == 0) {
        array.data = buffer->buf;
        if ((type || find_type(buffer, &array.type)) && describe_buffer(buffer, &array)) {
            const bool is_read_only = buffer->readonly;
            array_object *made = new_array(device, &array, memory);
            if (made) {
                made->is_read_only = is_read_only;
            }
            return made;
        }
    }
    storage_release(memory);
    return NULL;
}

static PyObject *py_from_buffer(PyObject *Py_UNUSED(module), PyObject *arguments) {
    python_device *device = NULL;
    PyObject *memory = NULL;
    sw_type type = 0;
    return PyArg_ParseTuple(arguments, "O&O!i", to_device, &device, &PyMemoryView_Type, &memory,
                            &type)
               ? (PyObject *)borrow_buffer(device, memory, type)
               : NULL;
}

/* ---- Lending -------------------------------------------------------------------------------- */

static void delete_legacy(DLManagedTensor *legacy) {
    sw_dlpack_managed *versioned = legacy->manager_ctx;
    versioned->deleter(versioned);
    free(legacy);
}

/* A consumer renames the capsule, and then calls the deleter itself. */
static void destroy_capsule(PyObject *capsule) {
    PyObject *pending[3];
    PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
    if (PyCapsule_IsValid(capsule, versioned_name)) {
        sw_dlpack_end_loan(PyCapsule_GetPointer(capsule, versioned_name));
    } else if (PyCapsule_IsValid(capsule, legacy_name)) {
        delete_legacy(PyCapsule_GetPointer(capsule, legacy_name));
    }
    PyErr_Restore(pending[0], pending[1], pending[2]);
}

static PyObject *legacy_capsule(sw_dlpack_managed *versioned) {
    DLManagedTensor *legacy = malloc(sizeof *legacy);
    if (!legacy) {
        return PyErr_NoMemory();
    }
    *legacy = (DLManagedTensor){versioned->dl_tensor, versioned, delete_legacy};
    PyObject *capsule = PyCapsule_New(legacy, legacy_name, destroy_capsule);
    if (!capsule) {
        free(legacy);
    }
    return capsule;
}

static PyObject *py_to_capsule(PyObject *Py_UNUSED(module), PyObject *arguments) {
    array_object *source = NULL;
    int is_versioned = 0;
    int is_copy = 0;
    int forbids_writes = 0;
    if (!PyArg_ParseTuple(arguments, "O&ppp", to_array, &source, &is_versioned, &is_copy,
                          &forbids_writes)) {
        return NULL;
    }
    const sw_dlpack_device *device = &source->device->memory.dlpack;
    storage *owner = storage_lend(source->storage, device->place, &source->array);
    void *loan = owner;
    void (*end_loan)(void *) = storage_release;
    if (forbids_writes && owner) {
        loan = read_loan_begin(source->storage, owner);
        end_loan = read_loan_end;
        if (!loan) {
            storage_release(owner);
            return PyErr_NoMemory();
        }
    }
    sw_dlpack_managed *lent = NULL;
    sw_reason why;
    if (sw_array_lend(device, &source->array, end_loan, loan, &lent, &why) != SW_OK) {
        end_loan(loan);
        return PyErr_Format(PyExc_BufferError, "%s", why.text);
    }
    lent->flags =
        (source->is_read_only ? SW_DLPACK_READ_ONLY : 0) | (is_copy ? SW_DLPACK_IS_COPIED : 0);
    PyObject *capsule =
        is_versioned ? PyCapsule_New(lent, versioned_name, destroy_capsule) : legacy_capsule(lent);
    if (!capsule) {
        lent->deleter(lent);
    }
    return capsule;
}

/* An object that keeps the array's memory for a consumer that takes a bare address. */
static PyObject *py_lend(PyObject *Py_UNUSED(module), PyObject *arguments) {
    array_object *source = NULL;
    if (!PyArg_ParseTuple(arguments, "O&", to_array, &source)) {
        return NULL;
    }
    const DLDevice place = source->device->memory.dlpack.place;
    return (PyObject *)new_array(source->device, &source->array,
                                 storage_lend(source->storage, place, &source->array));
}

PyMethodDef exchange_functions[] = {
    FUNCTION(from_capsule), FUNCTION(from_buffer), FUNCTION(to_capsule), FUNCTION(lend), {0}};
