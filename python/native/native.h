/* What the files of spanwide._native share. spanwide/_native.pyi describes the module to Python.
 *
 * A function that gives false or NULL has set an exception. Arrays that come from a call belong to
 * it, and last until it ends, so an operation counts no references. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "python/native/storage.h"
#include "python/native/tensor_exchange.h"

#include <spanwide/accumulator.h>

/* ---- The package's Python ------------------------------------------------------------------- */

/* A row has a module and one of its names. They deal with what is rare, or is a framework's. */
#define PYTHON_PARTS(X)                                                                            \
    X(_arguments, AxisError)                                                                       \
    X(_arguments, in_range)                                                                        \
    X(_arguments, shape_of)                                                                        \
    X(_array, Array)                                                                               \
    X(_bins, count_or_edges)                                                                       \
    X(_device, device_at)                                                                          \
    X(_dtypes, BY_CODE)                                                                            \
    X(_dtypes, dtype_of)                                                                           \
    X(_dtypes, real)                                                                               \
    X(_frameworks, note_write)                                                                     \
    X(_frameworks, refuse_capture)                                                                 \
    X(_frameworks, refuse_capture_on)                                                              \
    X(_frameworks, refuse_gradients)                                                               \
    X(_frameworks, wait_for_current_streams)                                                       \
    X(_operands, device_of)                                                                        \
    X(_operands, protocol_of)                                                                      \
    X(_operands, read_other)                                                                       \
    X(_operands, write_other)                                                                      \
    X(_values, exact_float)                                                                        \
    X(_values, is_value)

typedef struct python_parts {
#define PYTHON_PART(module, name) PyObject *name;
    PYTHON_PARTS(PYTHON_PART)
#undef PYTHON_PART
} python_parts;

extern python_parts python;

/* Drops what a Python function gave, and says whether it gave anything. */
static inline bool succeeded(PyObject *result) {
    Py_XDECREF(result);
    return result != NULL;
}

/* These set an exception, and return NULL. */
PyObject *raise_status(sw_status status, const char *message);
PyObject *raise_last_error(sw_status status);

static inline bool is_ok(sw_status status) {
    return status == SW_OK || raise_last_error(status);
}

/* ---- Devices and their streams -------------------------------------------------------------- */

/* A stream, which serves one call at a time. */
typedef struct call_stream {
    sw_stream *stream;
    /* This wraps the same native stream, for work that has no faults. Once a stream has had work
     * that may have them, each wait for it also copies its fault record to the host. */
    sw_stream *faultless;
    bool is_pytorchs;
    struct call_stream *next;
} call_stream;

/* The GIL guards all but `memory`. */
typedef struct python_device {
    open_device memory;
    PyObject *object; /* This is the spanwide.Device. */
    PyObject *dead_accumulators;
    call_stream *idle_streams;
    int64_t wrapped_streams;
    struct python_device *next_chosen;
} python_device;

static inline bool is_host(const python_device *device) {
    return device->memory.dlpack.place.device_type == kDLCPU;
}

/* Whether frameworks have streams on the device. */
static inline bool is_gpu(const python_device *device) {
    return !is_host(device) && device->memory.dlpack.place.device_type != kDLExtDev;
}

/* Gives the device that works on a producer's memory. */
python_device *device_at(DLDevice place);

bool shares_memory(const python_device *one, const python_device *other);

/* Takes PyTorch's current stream if `pytorch` is not NULL and there is room, or else one of ours.
 */
call_stream *take_stream(python_device *device, const tensor_exchange *pytorch);
void return_stream(python_device *device, call_stream *stream);

/* Notes that this thread is the program's, and so may call the driver when it drops a result. */
void reclaim_on_this_thread(void);
void reclaim(void *reclaimer);

/* ---- Arrays --------------------------------------------------------------------------------- */

/* This is the base of spanwide.Array. It never changes once Python has seen it. */
typedef struct array_object {
    PyObject base;
    sw_array array;
    storage *storage;
    python_device *device;
    PyObject *lender; /* NULL, or the framework's array that has a say in writes to the memory */
    bool is_read_only;
} array_object;

/* Gives a new reference. It takes over the one to the storage, even on failure. */
array_object *new_array(python_device *device, const sw_array *array, storage *memory);

int64_t size_of(const sw_array *array);

/* These give new references. A `type` of 0 is found from the buffer's format. */
array_object *borrow_buffer(python_device *device, PyObject *given, sw_type type);
array_object *borrow_tensor(python_device *device, PyObject *given,
                            const tensor_exchange *exchange);

/* ---- Plain values --------------------------------------------------------------------------- */

typedef struct dimensions {
    int32_t count;
    int64_t at[SW_MAX_DIMS];
} dimensions;

dimensions shape_of(const sw_array *array);
bool append_length(dimensions *shape, int64_t length);
PyObject *tuple_of(int32_t count, const int64_t *values);

/* Reads the argument `name`, which is an integer from `least` to `most`. */
bool read_in_range(const char *name, PyObject *given, uint64_t least, uint64_t most,
                   uint64_t *value);

/* Gives the place of a string among the choices, which end with NULL; or -1, with an exception. */
int read_choice(const char *name, PyObject *given, const char *const *choices);

/* Reads None, a float or an integer. */
bool read_bound(const char *name, PyObject *given, sw_bound *bound);

bool read_axis(PyObject *given, int32_t ndim, int32_t *axis);
/* Gives a mask. None stands for every axis. */
bool read_axes(PyObject *given, int32_t ndim, uint32_t *axes);

/* Gives a borrowed DType, and its name. */
PyObject *dtype_object(sw_type type);
PyObject *dtype_name(sw_type type);
/* Takes any of a type's spellings, and gives 0 for None. */
bool read_dtype(PyObject *given, sw_type *type);
bool check_real(sw_type type);

static inline bool is_integer_type(sw_type type) {
    return sw_type_kind_of(type) == SW_KIND_SIGNED || sw_type_kind_of(type) == SW_KIND_UNSIGNED;
}

static inline bool is_float_type(sw_type type) {
    return sw_type_kind_of(type) == SW_KIND_FLOAT;
}

/* Gives one element in host memory as a Python number. */
PyObject *number_at(sw_type type, const void *element);

/* The length of a tuple of 1 to `most` items; or -1, with an exception. */
int32_t count_items(PyObject *tuple, int32_t most, const char *what);

/* Converters for "O&". The last three give `const sw_array *`. */
int to_flag(PyObject *object, void *flag);
int to_int32(PyObject *object, void *value);
int to_uint64(PyObject *object, void *value);
int to_dimensions(PyObject *object, void *values);
int to_bins(PyObject *object, void *bins);
int to_handle(PyObject *object, void *device);
int to_device(PyObject *object, void *device);
int to_call(PyObject *object, void *call);
int to_array(PyObject *object, void *found);
int to_input(PyObject *object, void *array);
int to_optional_input(PyObject *object, void *array);
int to_output(PyObject *object, void *array);

/* ---- Calls ---------------------------------------------------------------------------------- */

enum {
    MOST_WRITTEN = 2, /* A histogram that is added to has two outputs. */
    USUAL_KEPT = 8
};

/* One call's device, its stream, and what must last until it ends. */
typedef struct call_object {
    PyObject base;
    python_device *device;
    call_stream *on;     /* This is NULL once the call has ended. */
    sw_stream *unwaited; /* This is NULL unless work of ours may be pending. */
    int32_t written_count;
    array_object *written[MOST_WRITTEN];
    array_object *backups[MOST_WRITTEN];
    int32_t kept_count;
    PyObject *kept[USUAL_KEPT];
    PyObject *more_kept;
} call_object;

/* Runs where the operands lie, unless `device` says where. Numbers, lists and None lie nowhere. */
call_object *call_begin(PyObject *const *operands, Py_ssize_t count, python_device *device);

/* Gives the device for the operands, and PyTorch's table if the call can run on its stream. */
python_device *locate(PyObject *const *operands, Py_ssize_t count, python_device *device,
                      const tensor_exchange **pytorch);

/* Tells the framework whose array has been written. */
bool note_write(PyObject *lender);

/* Waits for the call's work, so that none outlives its operands, and then drops them. */
bool call_close(call_object *call, bool has_failed);

/* Closes and drops the call, and passes on `result`, which is NULL after a failure. */
PyObject *call_end(call_object *call, PyObject *result);

/* Takes over a new reference, which may be NULL, until the call ends. */
void *call_keep(call_object *call, void *object);

/* Runs without the GIL, and queues something on the stream. */
typedef sw_status (*queuer)(sw_stream *stream, void *work);

typedef enum fault_policy {
    EXPECTS_NO_FAULT, /* A fault would still be raised, but would slow later calls. */
    RAISES_FAULTS,
    IGNORES_BAD_INDICES
} fault_policy;

/* Queues work that cannot have a fault. */
bool call_queue(call_object *call, queuer queue, void *work);

/* Queues the work, if `queue` is not NULL, and waits, so that a fault belongs to this call. */
bool call_run(call_object *call, queuer queue, void *work, fault_policy faults);

/* Queues a copy. One side may be in host memory. */
bool call_copy(call_object *call, const sw_array *to, const sw_array *from);

/* Numbers and lists become `values_as`, unless that is 0. */
typedef struct reading {
    sw_type values_as;
    bool rounds;
    bool refuses_copy;
} reading;

array_object *call_read(call_object *call, PyObject *given, reading how);
/* Gives NULL with no exception unless the array is on the call's device, and needs no Python. */
array_object *call_read_in_place(call_object *call, PyObject *given);
/* This gives the array one axis, through a copy if its strides allow no view. */
bool call_flatten(call_object *call, sw_array *array);

array_object *call_read_integers(call_object *call, const char *name, PyObject *given,
                                 size_t least_width);

/* Takes an output, which is always the operand's own memory. */
array_object *call_write(call_object *call, const char *name, PyObject *given);

/* The same for `out`, which may be None, and then gives NULL. */
bool call_write_out(call_object *call, PyObject *given, array_object **out);

array_object *call_allocate(call_object *call, const dimensions *shape, sw_type type, bool zeroed);

/* Gives `out` after checking it, or a new array if it is NULL. */
array_object *call_output(call_object *call, const dimensions *shape, sw_type type,
                          array_object *out);

/* Backs up an output, for an operation that finds a fault only as it writes. */
bool call_restore_on_error(call_object *call, array_object *written);

/* ---- What operations share ------------------------------------------------------------------ */

#define MOST_BINS (INT64_MAX - 1) /* There is an edge more than there are bins. */

typedef struct reduction_outputs {
    array_object *first;
    array_object *second; /* the maximum of minmax, or the extreme of argmin and argmax */
    sw_array written;     /* `first`, as the library's type */
} reduction_outputs;

/* `asked` is 0 for the default type, and `out` may be NULL. */
bool make_outputs(call_object *call, sw_reduce_op op, sw_type elements, const dimensions *shape,
                  sw_type asked, array_object *out, bool is_pair, reduction_outputs *made);

/* These two read which elements go into each result, and give the results' shape. The first may add
 * an axis of length 1 to the input. */
bool choose_axes(PyObject *given, PyObject *keepdims, sw_array *input, sw_reduce_options *options,
                 dimensions *shape);
bool choose_segments(call_object *call, PyObject *given, PyObject *base, const sw_array *input,
                     sw_reduce_options *options, dimensions *shape);

bool read_ddof(PyObject *given, sw_reduce_op op, int64_t *ddof);

/* This is make_outputs for counts, or for sums of `weights` if that type is not 0. */
bool make_counts(call_object *call, sw_type weights, const dimensions *shape, sw_type asked,
                 array_object *out, reduction_outputs *made);

/* Gives the least and the greatest element as Python numbers, which belong to the call. */
bool find_extremes(call_object *call, const sw_array *array, bool skips_nan, PyObject *extremes[2]);

/* Reads `bins` and `range` as NumPy's histogram does. `edges` is NULL for even bins. */
bool choose_bins(call_object *call, const sw_array *samples, PyObject *bins, PyObject *range,
                 bool skips_nan, sw_bins *chosen, array_object **edges);

bool destroy_dead_accumulators(call_object *call);

/* ---- The module's tables -------------------------------------------------------------------- */

#define FUNCTION(name)                                                                             \
    { #name, py_##name, METH_VARARGS, NULL }

/* A small call's function takes its arguments as they lie, and checks their number itself. */
#define FAST_FUNCTION(name)                                                                        \
    { #name, (PyCFunction)(void (*)(void))py_##name, METH_FASTCALL, NULL }

bool check_argument_count(Py_ssize_t count, Py_ssize_t wanted);

/* ISO C has no conversion from a function to `void *`, and POSIX has. */
#define SLOT(name, function)                                                                       \
    { Py_##name, __extension__(void *)(function) }

extern PyType_Spec array_spec;
extern PyType_Spec call_spec;
extern PyTypeObject *call_type;

extern PyMethodDef accumulator_functions[];
extern PyMethodDef argument_functions[];
extern PyMethodDef copy_functions[];
extern PyMethodDef device_functions[];
extern PyMethodDef dot_functions[];
extern PyMethodDef exchange_functions[];
extern PyMethodDef histogram_functions[];
extern PyMethodDef index_functions[];
extern PyMethodDef key_functions[];
extern PyMethodDef product_functions[];
extern PyMethodDef random_functions[];
extern PyMethodDef reduction_functions[];
extern PyMethodDef scan_functions[];
extern PyMethodDef view_functions[];
