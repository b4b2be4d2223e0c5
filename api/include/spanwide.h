/* spanwide: array primitives that give the same bits on every backend, at any size.
 *
 * This header is the API reference. docs/contract.md defines each operation's one right answer.
 *
 * A device is opened from a backend, such as cuda or cpu. Arrays describe the device's memory, and
 * operations on them are queued on one of its streams. An application is the program that uses the
 * library. A capture is a stream's recording into a CUDA or HIP graph.
 *
 * These rules hold for every call:
 * - It returns a status. After a failure, sw_last_error() names the cause.
 * - A call that is refused changes nothing.
 * - Operations are queued on a stream and write to device memory. They do not wait for the device.
 * - Threads may share a device. A stream serves one thread at a time.
 * - A struct that begins with `size` only grows at its end. Zero it, then set `size` to its
 *   sizeof. Zero is every field's default, and a NULL options pointer means all defaults.
 *
 * spanwide/accumulator.h has reductions and histograms in chunks. An application that uses dlopen
 * gets all the functions from spanwide/api.h.
 */
#ifndef SPANWIDE_H
#define SPANWIDE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SW_VERSION_MAJOR 0
#define SW_VERSION_MINOR 2
#define SW_VERSION_PATCH 0

#define SW_API __attribute__((visibility("default")))
#define SW_CHECKED __attribute__((warn_unused_result))

/* Returns the version of the library that is loaded, as "MAJOR.MINOR.PATCH". */
SW_API const char *sw_version(void);

/* ---- Statuses ------------------------------------------------------------------------------- */

#define SW_STATUSES(X)                                                                             \
    X(SW_OK, 0, "success")                                                                         \
    X(SW_ERROR_ARGUMENT, 1, "invalid argument")                                                    \
    X(SW_ERROR_SIZE_OVERFLOW, 2, "a size overflows")                                               \
    X(SW_ERROR_TOO_MANY_ELEMENTS, 3, "more elements than the backend can address")                 \
    X(SW_ERROR_OUT_OF_MEMORY, 4, "out of memory")                                                  \
    X(SW_ERROR_UNSUPPORTED, 5, "not supported")                                                    \
    X(SW_ERROR_UNAVAILABLE, 6, "the backend is unavailable")                                       \
    X(SW_ERROR_SETTING, 7, "invalid environment variable")                                         \
    X(SW_ERROR_CAPTURE, 8, "not possible while the stream is captured")                            \
    X(SW_ERROR_DEVICE, 9, "the device or its runtime failed")                                      \
    X(SW_ERROR_FAULT, 10, "an operation found a fault in its data")

typedef enum sw_status {
#define SW_STATUS_ENUMERATOR(name, value, text) name = (value),
    SW_STATUSES(SW_STATUS_ENUMERATOR)
#undef SW_STATUS_ENUMERATOR
} sw_status;

SW_API const char *sw_status_text(sw_status status);

/* Returns the message of this thread's last failed call, or "" if none has failed. */
SW_API const char *sw_last_error(void);

/* Sets what sw_last_error() returns on this thread. It is for libraries built on this one. */
SW_API void sw_set_last_error(const char *message);

/* ---- Element types -------------------------------------------------------------------------- */

typedef enum sw_type_kind {
    SW_KIND_NONE = 0, /* The value is not a type. */
    SW_KIND_SIGNED = 1,
    SW_KIND_UNSIGNED = 2,
    SW_KIND_FLOAT = 3,
    /* These can be copied, filled, gathered and scattered, but not computed on. */
    SW_KIND_COMPLEX = 4,
    SW_KIND_BOOL = 5 /* Any byte but 0 counts as 1. These cannot be indices, offsets or edges. */
} sw_type_kind;

/* A row has a type's enumerator, value, name, kind and width in bytes. */
#define SW_TYPES(X)                                                                                \
    X(SW_I8, 1, "i8", SW_KIND_SIGNED, 1)                                                           \
    X(SW_I16, 2, "i16", SW_KIND_SIGNED, 2)                                                         \
    X(SW_I32, 3, "i32", SW_KIND_SIGNED, 4)                                                         \
    X(SW_I64, 4, "i64", SW_KIND_SIGNED, 8)                                                         \
    X(SW_U8, 5, "u8", SW_KIND_UNSIGNED, 1)                                                         \
    X(SW_U16, 6, "u16", SW_KIND_UNSIGNED, 2)                                                       \
    X(SW_U32, 7, "u32", SW_KIND_UNSIGNED, 4)                                                       \
    X(SW_U64, 8, "u64", SW_KIND_UNSIGNED, 8)                                                       \
    X(SW_F16, 9, "f16", SW_KIND_FLOAT, 2)                                                          \
    X(SW_BF16, 10, "bf16", SW_KIND_FLOAT, 2)                                                       \
    X(SW_F32, 11, "f32", SW_KIND_FLOAT, 4)                                                         \
    X(SW_F64, 12, "f64", SW_KIND_FLOAT, 8)                                                         \
    X(SW_C64, 13, "c64", SW_KIND_COMPLEX, 8)                                                       \
    X(SW_C128, 14, "c128", SW_KIND_COMPLEX, 16)                                                    \
    X(SW_BOOL, 15, "bool", SW_KIND_BOOL, 1)

typedef enum sw_type {
#define SW_TYPE_ENUMERATOR(type, value, name, kind, bytes) type = (value),
    SW_TYPES(SW_TYPE_ENUMERATOR)
#undef SW_TYPE_ENUMERATOR
} sw_type;

/* For a value that is not a type, these give NULL, SW_KIND_NONE and 0. They are inline so that
 * plugins, which do not link the library, have them too. */
static inline const char *sw_type_name(sw_type type) {
#define SW_TYPE_NAME(enumerator, value, name, kind, bytes) type == (enumerator) ? (name):
    return SW_TYPES(SW_TYPE_NAME) NULL;
#undef SW_TYPE_NAME
}

static inline sw_type_kind sw_type_kind_of(sw_type type) {
#define SW_TYPE_KIND(enumerator, value, name, kind, bytes) type == (enumerator) ? (kind):
    return SW_TYPES(SW_TYPE_KIND) SW_KIND_NONE;
#undef SW_TYPE_KIND
}

static inline size_t sw_type_bytes(sw_type type) {
#define SW_TYPE_BYTES(enumerator, value, name, kind, bytes) type == (enumerator) ? (size_t)(bytes):
    return SW_TYPES(SW_TYPE_BYTES) 0;
#undef SW_TYPE_BYTES
}

/* ---- Backends and devices ------------------------------------------------------------------- */

typedef struct sw_device sw_device;

/* Opens a device. `choice` is one of
 *   NULL or ""       whatever SPANWIDE_BACKEND says, and "auto" if it is unset or empty
 *   "auto"           the first of cuda, hip, cpu and cpu_ref that has a device
 *   "cuda", "hip:1"  that backend's first device, or the numbered one
 *   "hip,cpu_ref"    the first of these that opens
 *   "/opt/x.so:1"    anything with a slash: that plugin file, with an optional device number
 * Spaces around entries and the case of names do not matter. There is no fallback beyond the list:
 * the error names each file tried and why it failed. It also reads the other settings. */
SW_API SW_CHECKED sw_status sw_open(const char *choice, sw_device **device);

/* This is sw_open for one of several processes on a machine. An entry without a device number means
 * device `n` of its backend, modulo the number of devices. */
SW_API SW_CHECKED sw_status sw_open_nth(const char *choice, uint64_t n, sw_device **device);

/* Waits for the default stream and releases the device. Free its memory and destroy its other
 * streams first. NULL is allowed. */
SW_API void sw_close(sw_device *device);

/* The strings last until the device is closed. */
typedef struct sw_device_info {
    size_t size;
    const char *backend;   /* The backend gives itself this name. */
    const char *path;      /* This is the plugin file, or "" if built in or registered. */
    const char *name;      /* This names the device's model. */
    const char *driver;    /* This is the driver's version, or "" if there is no driver. */
    const char *runtime;   /* This is the vendor's runtime and its version, or "". */
    const char *selection; /* This says why the device was chosen, and what was passed over. */
    uint64_t max_elements; /* One array may have at most this many elements. */
    uint64_t memory_total; /* This is in bytes, and is 0 if the backend cannot tell. */
    uint64_t memory_free;  /* sw_alloc could give this many bytes now. It is 0 if unknown. */
    int32_t ordinal;
    int32_t host_memory; /* If this is nonzero, any host pointer is valid as device memory. */
    /* This is a sentence for the user if "auto" passed over a much faster device or backend, and is
     * otherwise NULL. */
    const char *warning;
} sw_device_info;

SW_API SW_CHECKED sw_status sw_device_get_info(sw_device *device, sw_device_info *info);

/* The strings last until the visitor returns. */
typedef struct sw_backend_info {
    size_t size;
    const char *name;
    const char *path;     /* This is the plugin file that loaded, or "". */
    const char *problem;  /* This says why the backend is unavailable, and is "" if it is not. */
    int64_t device_count; /* This is 0 if the backend is unavailable. */
} sw_backend_info;

typedef void (*sw_backend_visitor)(void *user, const sw_backend_info *backend);

/* Visits the backends that "auto" tries, then every other one that is registered or installed.
 * This loads each plugin and so starts each GPU driver. */
SW_API SW_CHECKED sw_status sw_list_backends(sw_backend_visitor visit, void *user);

typedef struct sw_setting_info {
    size_t size;
    const char *name;  /* This names the environment variable. */
    const char *value; /* This is NULL if the library sees the variable as unset. */
    const char *help;
} sw_setting_info;

typedef void (*sw_setting_visitor)(void *user, const sw_setting_info *setting);

/* Visits each environment variable that the library reads. */
SW_API SW_CHECKED sw_status sw_list_settings(sw_setting_visitor visit, void *user);

/* Reads a size as the settings do: "4096", "2048MB", "8GiB", "1.5 gib". See docs/settings.md. */
SW_API SW_CHECKED sw_status sw_parse_size(const char *text, uint64_t *bytes);

/* ---- Log and trace -------------------------------------------------------------------------- */

/* Each level includes those before it. */
typedef enum sw_log_level {
    SW_LOG_OFF = 0,
    SW_LOG_WARNING = 1, /* It logs what no status can report, such as a trace's dropped events. */
    SW_LOG_INFO = 2,    /* It logs the loader's decisions. */
    SW_LOG_DEBUG = 3    /* It logs operations that make do with less scratch. */
} sw_log_level;

typedef void (*sw_log_callback)(void *user, sw_log_level level, const char *message);

/* Sends the process's messages, up to `level`, to `callback` in place of what SPANWIDE_LOG says.
 * NULL goes back to that. The callback runs on one thread at a time, and must not call the library.
 * Once this returns, the previous one is not called again. */
SW_API SW_CHECKED sw_status sw_set_log(sw_log_level level, sw_log_callback callback, void *user);

/* Adds the operations that have finished to the file of SPANWIDE_TRACE, and empties the buffer.
 * sw_close and the end of the process do that too. Without a trace it does nothing. */
SW_API SW_CHECKED sw_status sw_trace_flush(void);

/* ---- Streams and faults --------------------------------------------------------------------- */

typedef struct sw_stream sw_stream;

typedef enum sw_fault_kind {
    SW_FAULT_NONE = 0,
    SW_FAULT_INDEX = 1,    /* An index is out of range. Positions count indices, row-major. */
    SW_FAULT_OVERFLOW = 2, /* An integer result does not fit. Positions count results. */
    SW_FAULT_OFFSET = 3,   /* Offsets descend or leave the input. Positions count segments. */
    SW_FAULT_EDGE = 4,     /* An edge is NaN, or below the one before. Positions count edges. */
    SW_FAULT_COUNTER = 5   /* A random fill's counter ran out. It counts once, at position 0. */
} sw_fault_kind;

/* A fault is an error in an operation's data, which only the device can find. The operation still
 * finishes, as docs/contract.md says, and notes its faults in a record like this one. */
typedef struct sw_fault {
    uint64_t kind; /* This is an sw_fault_kind. */
    uint64_t count;
    int64_t position; /* This is the lowest position of a fault, or -1 if there was none. */
    uint64_t ticket;  /* This is for the library's own use. */
} sw_fault;

/* Returns the stream that is opened and closed with the device, or NULL for a NULL device. */
SW_API sw_stream *sw_default_stream(sw_device *device);

SW_API SW_CHECKED sw_status sw_stream_create(sw_device *device, sw_stream **stream);

/* Wraps the caller's own cudaStream_t or hipStream_t, which must belong to the device and outlive
 * the wrapper. It may be in a capture. Wrap the per-thread stream once for each thread, and use and
 * destroy each wrapper only on that thread. */
SW_API SW_CHECKED sw_status sw_stream_wrap(sw_device *device, void *native, sw_stream **stream);

/* Returns the stream's cudaStream_t or hipStream_t, or NULL on a backend without streams. */
SW_API void *sw_stream_native(const sw_stream *stream);

/* Returns the record, in device memory, that sw_sync reports and clears. An application that must
 * not wait can copy it to pinned memory, and call sw_sync once its count is not 0. It is valid
 * after the work that was queued when the stream was created or wrapped. */
SW_API const sw_fault *sw_stream_fault_record(const sw_stream *stream);

/* Destroys a stream. Queued work still runs, but its faults go unreported. NULL and default streams
 * are ignored. This frees the stream's fault record, so call it after a capture has ended, and
 * after the last replay of any operation that was captured without a record of its own. */
SW_API void sw_stream_destroy(sw_stream *stream);

/* Waits for the stream. If operations without a fault record of their own found faults since the
 * last sw_sync, it returns SW_ERROR_FAULT, once, for the earliest of them. `fault`, in host memory,
 * may be NULL. The stream stays usable. */
SW_API SW_CHECKED sw_status sw_sync(sw_stream *stream, sw_fault *fault);

/* Waits for every stream of the device, the caller's own too. Use it for memory that was lent to
 * code whose streams are unknown. Faults are left for sw_sync. No stream of the device may be in a
 * capture. */
SW_API SW_CHECKED sw_status sw_device_sync(sw_device *device);

/* ---- Events --------------------------------------------------------------------------------- */

/* An event marks a point in a stream's work. Threads may share an event, but not while it is being
 * recorded. */
typedef struct sw_event sw_event;

SW_API SW_CHECKED sw_status sw_event_create(sw_device *device, sw_event **event);

/* Call it before the device is closed. Streams that wait for it still do. NULL is allowed. */
SW_API void sw_event_destroy(sw_event *event);

/* Returns the event's cudaEvent_t or hipEvent_t, which the caller's streams can wait for, or NULL
 * on a backend without streams. */
SW_API void *sw_event_native(const sw_event *event);

/* Moves the event to the end of the work queued so far on a stream of its device. Until then, it
 * counts as done. Recorded in a capture, it only serves to join other streams to that capture. */
SW_API SW_CHECKED sw_status sw_event_record(sw_stream *stream, sw_event *event);

/* Makes later work on the stream wait for the event, as it was last recorded. For an event of
 * another backend the call itself waits. A capture can only wait for an event that was recorded in
 * it. */
SW_API SW_CHECKED sw_status sw_stream_wait_event(sw_stream *stream, const sw_event *event);

SW_API SW_CHECKED sw_status sw_event_is_done(const sw_event *event, int32_t *done);

/* Waits for the event. Faults are left for sw_sync. */
SW_API SW_CHECKED sw_status sw_event_sync(const sw_event *event);

/* Waits for two recorded events of one device, and gives the time between them on the device. */
SW_API SW_CHECKED sw_status sw_event_elapsed(const sw_event *start, const sw_event *end,
                                             int64_t *nanoseconds);

/* ---- Memory --------------------------------------------------------------------------------- */

#define SW_ALLOC_ALIGNMENT 256
#define SW_NO_LIMIT UINT64_MAX
#define SW_DEFAULT_CACHE_LIMIT (UINT64_C(256) << 20)

/* Allocates device memory, which work queued on the stream from now on can use. Zero bytes give
 * NULL. */
SW_API SW_CHECKED sw_status sw_alloc(sw_stream *stream, uint64_t bytes, void **memory);

SW_API SW_CHECKED sw_status sw_alloc_zeroed(sw_stream *stream, uint64_t bytes, void **memory);

/* Frees what sw_alloc, sw_array_alloc or their zeroed forms gave, after the work queued so far on
 * the stream, which may be any stream of that device. NULL is allowed, and any other pointer is
 * refused. */
SW_API sw_status sw_free(sw_stream *stream, void *memory);

/* Pinned memory is host memory that the device can copy without waiting, aligned to
 * SW_ALLOC_ALIGNMENT. It is plain memory on a backend that has no such thing. Both calls are slow,
 * and may wait for the device. */
SW_API SW_CHECKED sw_status sw_pinned_alloc(sw_device *device, uint64_t bytes, void **memory);
SW_API sw_status sw_pinned_free(sw_device *device, void *memory);

/* These are bytes, counted for one sw_open of a device. Each allocation is rounded up to
 * SW_ALLOC_ALIGNMENT. */
typedef struct sw_memory_stats {
    size_t size;
    uint64_t in_use;      /* Allocations and scratch count here until the call that frees them. */
    uint64_t peak;        /* This is the most in use since sw_open or sw_memory_reset_peak. */
    uint64_t cached;      /* The pool holds these bytes, and nothing uses them. */
    uint64_t limit;       /* This bounds in_use. It is SW_NO_LIMIT if there is no limit. */
    uint64_t pinned;      /* These come from sw_pinned_alloc, and count in no other field. */
    uint64_t cache_limit; /* This bounds what stays cached after a wait. */
} sw_memory_stats;

SW_API SW_CHECKED sw_status sw_memory_get_stats(sw_device *device, sw_memory_stats *stats);

SW_API SW_CHECKED sw_status sw_memory_reset_peak(sw_device *device);

/* Overrides SPANWIDE_MEMORY_LIMIT for this device. What is in use already stays. */
SW_API SW_CHECKED sw_status sw_memory_set_limit(sw_device *device, uint64_t bytes);

/* Overrides SPANWIDE_MEMORY_CACHE for this device: the most that stays cached after a wait. A loop
 * whose scratch is larger than SW_DEFAULT_CACHE_LIMIT runs faster with more. */
SW_API SW_CHECKED sw_status sw_memory_set_cache_limit(sw_device *device, uint64_t bytes);

/* Returns cached memory to the driver, except for `keep` bytes. Memory counts as cached once the
 * stream that freed it has been waited for. */
SW_API SW_CHECKED sw_status sw_memory_trim(sw_device *device, uint64_t keep);

/* A caller can supply its own allocator of device memory. `stream` is the cudaStream_t or
 * hipStream_t, or NULL on a backend without streams. Both functions run on the thread that called
 * the library, with its current device unchanged, and may run on many at once. */
typedef struct sw_allocator {
    size_t size;
    void *user;
    /* Returns memory that work queued on the stream from now on can use, or NULL if there is none.
     * It must be aligned to SW_ALLOC_ALIGNMENT, of which `bytes` is a positive multiple. */
    void *(*alloc)(void *user, uint64_t bytes, void *stream);
    /* Work that is queued on the stream may still use the memory. */
    void (*free)(void *user, void *memory, uint64_t bytes, void *stream);
} sw_allocator;

/* The device's allocations and scratch come from `allocator` from now on; NULL goes back to the
 * pool. Memory is always freed by the allocator that gave it. No other thread may be using the
 * device during this call. */
SW_API SW_CHECKED sw_status sw_set_allocator(sw_device *device, const sw_allocator *allocator);

/* ---- Arrays --------------------------------------------------------------------------------- */

#define SW_MAX_DIMS 8

/* Make one with sw_array_wrap or sw_array_alloc, which set the strides. In a struct that is filled
 * in by hand, strides that are left out are 0: a valid broadcast, which repeats the first element.
 *
 * Element (i, j, ...) is at data + (i * strides[0] + j * strides[1] + ...) * sw_type_bytes(type).
 * `data` needs the alignment of its scalar: half an element, for complex types.
 * An input's strides may be zero or negative. An output's must be positive and must nest, which
 * means that each is larger than the reach of all the smaller ones. An output's range of bytes must
 * not overlap another operand's. */
typedef struct sw_array {
    void *data;
    sw_device *device; /* NULL means host memory, which only sw_copy takes. */
    sw_type type;
    int32_t ndim; /* This is 0, for a scalar, to SW_MAX_DIMS. */
    int64_t shape[SW_MAX_DIMS];
    int64_t strides[SW_MAX_DIMS];
} sw_array;

/* Describes existing memory as a row-major array. */
SW_API SW_CHECKED sw_status sw_array_wrap(sw_device *device, void *data, sw_type type, int32_t ndim,
                                          const int64_t *shape, sw_array *array);

/* Allocates a row-major array, uninitialised. Free it with sw_free(stream, array.data). */
SW_API SW_CHECKED sw_status sw_array_alloc(sw_stream *stream, sw_type type, int32_t ndim,
                                           const int64_t *shape, sw_array *array);

/* Allocates a row-major array with every bit zero. */
SW_API SW_CHECKED sw_status sw_array_alloc_zeroed(sw_stream *stream, sw_type type, int32_t ndim,
                                                  const int64_t *shape, sw_array *array);

/* Checks an array as an input and gives its number of elements, broadcast ones included. */
SW_API SW_CHECKED sw_status sw_array_count(const sw_array *array, int64_t *count);

/* Sets every element to `value`: one element of the array's type, in host memory. */
SW_API SW_CHECKED sw_status sw_fill(sw_stream *stream, const sw_array *array, const void *value);

/* Copies between arrays of one type and shape, at least one of them on the stream's device.
 * If the other is in pageable host memory or on another device, the call waits until the copy is
 * done, is refused in a capture, and uses that device's default stream. With pinned host memory,
 * the library's or the application's, it is only queued: call sw_sync before touching that memory
 * again.
 */
SW_API SW_CHECKED sw_status sw_copy(sw_stream *stream, const sw_array *to, const sw_array *from);

/* sw_copy from row-major host memory. */
SW_API SW_CHECKED sw_status sw_upload(sw_stream *stream, const sw_array *to, const void *from);

/* sw_copy to row-major host memory, then sw_sync. With SW_ERROR_FAULT the data has arrived too. */
SW_API SW_CHECKED sw_status sw_download(sw_stream *stream, void *to, const sw_array *from);

/* ---- Views ---------------------------------------------------------------------------------- */

/* A view describes the same memory in another way, by NumPy's rules. `view` may be `array`
 * itself. */

/* Keeps the elements and their row-major order. One length may be -1, and is then inferred. Strides
 * that cannot express the shape are an error: copy the array first. */
SW_API SW_CHECKED sw_status sw_view_reshape(const sw_array *array, int32_t ndim,
                                            const int64_t *shape, sw_array *view);

/* Repeats the array along new leading axes, and along those of length 1. */
SW_API SW_CHECKED sw_status sw_view_broadcast(const sw_array *array, int32_t ndim,
                                              const int64_t *shape, sw_array *view);

/* Axis k of the view is axis axes[k] of the array. NULL reverses them. Negative axes count from the
 * end, here and in a slice. */
SW_API SW_CHECKED sw_status sw_view_transpose(const sw_array *array, const int32_t *axes,
                                              sw_array *view);

/* Takes start:stop:step along one axis. Negative ends count from the axis's end, and ends beyond it
 * are moved to it, so INT64_MIN and INT64_MAX leave one open. `step` is not 0. */
SW_API SW_CHECKED sw_status sw_view_slice(const sw_array *array, int32_t axis, int64_t start,
                                          int64_t stop, int64_t step, sw_array *view);

/* ---- What every operation takes ------------------------------------------------------------- */

#define SW_WORKSPACE_ALIGNMENT 16

/* Scratch is an operation's temporary device memory. Any number of bytes from `least` up gives the
 * same bits, and `preferred` is the fastest. */
typedef struct sw_scratch {
    uint64_t least;
    uint64_t preferred;
} sw_scratch;

typedef struct sw_resources {
    void *workspace; /* This is device memory for scratch. With NULL the library finds its own. */
    uint64_t workspace_bytes;
    /* The operation overwrites this record, in device memory. With NULL, sw_sync reports its
     * faults. */
    sw_fault *fault;
    /* If this is set, the call checks its arguments, fills it in and queues nothing. */
    sw_scratch *query;
} sw_resources;

/* Each operation takes the flags that its options name, and refuses the others. */
#define SW_SKIP_NAN 0x1U        /* NaNs are left out. The other elements keep their positions. */
#define SW_CLOSED 0x2U          /* The upper bound belongs to the last bin. */
#define SW_UNIQUE 0x4U          /* The caller promises that no index repeats. */
#define SW_ACCUMULATE 0x8U      /* Outputs are added to, and not overwritten. */
#define SW_ALL_OR_NOTHING 0x10U /* One bad index leaves the output as it was. */
#define SW_ADVANCE 0x20U        /* A random fill moves its counter past what it has drawn. */
#define SW_FROM_END 0x40U       /* A negative index counts from the end, so -1 is the last. */
#define SW_EXCLUSIVE 0x80U      /* A scan leaves each element out of its own result. */
#define SW_PRODUCTS 0x100U      /* An accumulator sums products, as sw_dot does. */

/* ---- Reductions ----------------------------------------------------------------------------- */

/* A row has a reduction's enumerator, value and name. */
#define SW_REDUCE_OPS(X)                                                                           \
    X(SW_SUM, 1, "sum")                                                                            \
    X(SW_MIN, 2, "min")                                                                            \
    X(SW_MAX, 3, "max")                                                                            \
    X(SW_ARGMIN, 4, "argmin")                                                                      \
    X(SW_ARGMAX, 5, "argmax")                                                                      \
    X(SW_MINMAX, 6, "minmax")                                                                      \
    X(SW_MEAN, 7, "mean")                                                                          \
    X(SW_SUMSQ, 8, "sumsq")                                                                        \
    X(SW_NORM2, 9, "norm2")                                                                        \
    X(SW_VAR, 10, "var")                                                                           \
    X(SW_STD, 11, "std")                                                                           \
    X(SW_COUNT, 12, "count")

typedef enum sw_reduce_op {
#define SW_REDUCE_ENUMERATOR(op, value, name) op = (value),
    SW_REDUCE_OPS(SW_REDUCE_ENUMERATOR)
#undef SW_REDUCE_ENUMERATOR
} sw_reduce_op;

typedef struct sw_reduce_options {
    size_t size;
    sw_resources resources;
    uint32_t flags; /* SW_SKIP_NAN */
    uint32_t axes;  /* In this mask, 1 << k reduces axis k, and 0 reduces them all. */
    /* This is a second result, of the first's shape and the input's type. For argmin and argmax it
     * is optional, and receives the extreme. For minmax it is required, and receives the
     * maximum. For var and std it is optional, has any float type, and receives the mean. */
    const sw_array *value;
    /* Offsets cut the input's first axis into segments: result i reduces the elements, or the rows,
     * [offsets[i], offsets[i + 1]). They have one axis, and a 32- or 64-bit integer type. A segment
     * whose offsets descend or leave the input counts as empty and is one SW_FAULT_OFFSET. If any
     * segment is bad, overflows are not reported. */
    const sw_array *offsets;
    int64_t offsets_base; /* The input's first element, or row, has this offset: 0 or 1. */
    int64_t ddof;         /* For n elements, var and std divide by n - ddof. It is not negative. */
    /* Keys take the place of offsets. They have one axis and any integer type, and there is one for
     * each element, or row, of the input's first axis. Result k reduces those whose key is k, and
     * the result's first axis gives the number of groups. Positions count in the input. A key that
     * names no group is skipped and is an SW_FAULT_INDEX, and overflows are then not reported. */
    const sw_array *keys;
    int64_t keys_base; /* The first group has this key: 0 or 1. */
} sw_reduce_options;

/* Returns NULL for a value that is not a reduction. */
SW_API const char *sw_reduce_op_name(sw_reduce_op op);

/* Gives the default type of the result: SW_I64 for positions, counts and signed sums, SW_U64 for
 * unsigned and boolean sums, SW_F64 for mean, sumsq, norm2, var and std of integers and booleans,
 * and otherwise the input's. Where that is a float type and the result is not an extreme, any other
 * float type will do. */
SW_API SW_CHECKED sw_status sw_reduce_type(sw_reduce_op op, sw_type input, sw_type *result);

/* The shape of `result` is that of the axes that are kept, after the number of any segments or
 * groups. Axes of length 1 may be added or left out. For minmax, `result` receives the minimum. */
SW_API SW_CHECKED sw_status sw_reduce(sw_stream *stream, sw_reduce_op op, const sw_array *result,
                                      const sw_array *input, const sw_reduce_options *options);

/* This is the SW_SUM of the exact products of `a` and `b`, which have one float type and one shape.
 * A stride of 0 broadcasts either. `result` has any float type. The options' `flags`, `value`,
 * `ddof` and `keys` must be 0. */
SW_API SW_CHECKED sw_status sw_dot(sw_stream *stream, const sw_array *result, const sw_array *a,
                                   const sw_array *b, const sw_reduce_options *options);

/* ---- Scans ---------------------------------------------------------------------------------- */

typedef struct sw_scan_options {
    size_t size;
    sw_resources resources;
    uint32_t flags; /* SW_SKIP_NAN, SW_EXCLUSIVE */
    int32_t axis;   /* A negative one counts from the end. */
    /* The scan starts afresh at each offset along the axis. They are as in sw_reduce_options, but
     * there may be none, and if any segment is bad, the result stays as it was. */
    const sw_array *offsets;
    int64_t offsets_base;
} sw_scan_options;

/* Sets each element of `result` to what sw_reduce gives for the input's elements up to it, along
 * one axis. `op` is SW_SUM, SW_MIN or SW_MAX. The result has the input's shape, and a type that
 * sw_reduce would take. */
SW_API SW_CHECKED sw_status sw_scan(sw_stream *stream, sw_reduce_op op, const sw_array *result,
                                    const sw_array *input, const sw_scan_options *options);

/* ---- Histograms ----------------------------------------------------------------------------- */

typedef enum sw_bound_kind {
    SW_BOUND_INTEGER = 1,
    SW_BOUND_FLOAT = 2
} sw_bound_kind;

/* An integer bound is high * 2^64 + low, in [-2^63, 2^64]. A float bound is `real`, and finite. */
typedef struct sw_bound {
    sw_bound_kind kind;
    int32_t high; /* -1, 0 or 1 */
    uint64_t low;
    double real;
} sw_bound;

static inline sw_bound sw_bound_i64(int64_t value) {
    sw_bound bound = {SW_BOUND_INTEGER, value < 0 ? -1 : 0, (uint64_t)value, 0.0};
    return bound;
}

static inline sw_bound sw_bound_u64(uint64_t value) {
    sw_bound bound = {SW_BOUND_INTEGER, 0, value, 0.0};
    return bound;
}

/* This bound is 2^64, the end of the u64 range. */
static inline sw_bound sw_bound_u64_end(void) {
    sw_bound bound = {SW_BOUND_INTEGER, 1, 0, 0.0};
    return bound;
}

static inline sw_bound sw_bound_f64(double value) {
    sw_bound bound = {SW_BOUND_FLOAT, 0, 0, value};
    return bound;
}

/* There are `count` bins of equal width on [lo, hi), called even bins. Integer samples with two
 * integer bounds are binned in exact integer arithmetic. Otherwise the bounds are rounded to f64
 * and the edges are NumPy's. */
typedef struct sw_bins {
    size_t size;
    int64_t count;
    sw_bound lo;
    sw_bound hi;
    uint64_t flags; /* SW_CLOSED */
    /* Explicit edges take the place of `lo` and `hi`, which stay zeroed. There are count + 1 of
     * them on the device, in one axis, of any integer or float type. Bad edges are an
     * SW_FAULT_EDGE, and the outputs stay as they were. */
    const sw_array *edges;
} sw_bins;

/* Writes `count` edges of even bins, from edge `first` on, to HOST memory. SW_F64 gives the edges
 * that float samples are binned by, but none above `hi`. An integer type gives the least integer
 * that is not below each bin, and then `hi`. It needs integer bounds, and edges that fit. */
SW_API SW_CHECKED sw_status sw_bin_edges(const sw_bins *bins, int64_t first, int64_t count,
                                         sw_type type, void *edges);

/* These index the last axis of sw_histogram_options.outside. */
enum {
    SW_OUTSIDE_BELOW = 0,
    SW_OUTSIDE_ABOVE = 1,
    SW_OUTSIDE_NAN = 2,
    SW_OUTSIDE_COUNT = 3
};

typedef struct sw_histogram_options {
    size_t size;
    sw_resources resources;
    /* This output counts the samples that are in no bin. It is SW_U64, and has the kept axes and
     * then one of length SW_OUTSIDE_COUNT. */
    const sw_array *outside;
    uint32_t flags; /* SW_ACCUMULATE; SW_SKIP_NAN, which leaves NaN weights out of their bins */
    /* In this mask, 1 << k counts along axis k, and 0 counts along them all. The other axes are
     * kept: each place in them has a histogram of its own. */
    uint32_t axes;
    /* Weights have the samples' shape and any real type. A bin is then the SW_SUM of its samples'
     * weights, and `counts` has a type that such a sum may have. */
    const sw_array *weights;
} sw_histogram_options;

/* `counts` is SW_U64, and has the kept axes and then one of bins->count. */
SW_API SW_CHECKED sw_status sw_histogram(sw_stream *stream, const sw_array *counts,
                                         const sw_array *samples, const sw_bins *bins,
                                         const sw_histogram_options *options);

/* This is sw_histogram of integers or booleans, with the value i in bin i. `counts` sets the number
 * of bins. */
SW_API SW_CHECKED sw_status sw_bincount(sw_stream *stream, const sw_array *counts,
                                        const sw_array *samples,
                                        const sw_histogram_options *options);

#define SW_MAX_VARIABLES 3

typedef struct sw_variable {
    const sw_array *samples;
    const sw_bins *bins;
} sw_variable;

/* The samples of the variables have one shape, and any types. `counts` has the kept axes and then
 * one for each variable. A point with a NaN counts as NaN. Otherwise the first variable that is
 * outside its bins says whether the point is below or above. */
SW_API SW_CHECKED sw_status sw_joint_histogram(sw_stream *stream, const sw_array *counts,
                                               const sw_variable *variables, int32_t variable_count,
                                               const sw_histogram_options *options);

#define SW_MAX_CHANNELS 16

typedef struct sw_channel {
    const sw_array *counts; /* If this is NULL, the channel is passed over. */
    const sw_bins *bins;
    const sw_array *outside; /* This may be NULL. */
} sw_channel;

/* The last axis of `samples` holds interleaved channels, and `channels` has an entry for each.
 * Each comes out as from a sw_histogram of its own. The options have no `outside`, `axes` or
 * `weights`. */
SW_API SW_CHECKED sw_status sw_channel_histograms(sw_stream *stream, const sw_channel *channels,
                                                  const sw_array *samples,
                                                  const sw_histogram_options *options);

/* ---- Scatter and gather --------------------------------------------------------------------- */

/* Both index a table along its first axis. `index` has any integer type and any shape. The shape of
 * `values` is the index's followed by the table's other axes, and its type is the table's.
 * An index out of range is an SW_FAULT_INDEX. If `values` is empty, no index is read. */

/* This hints how close together neighbouring indices point. It never changes the result. */
typedef enum sw_locality {
    SW_LOCALITY_AUTO = 0,
    SW_LOCALITY_LOCAL = 1,
    SW_LOCALITY_RANDOM = 2
} sw_locality;

/* This says how a scatter combines an element's old value with the values that are sent there. */
typedef enum sw_combine {
    SW_COMBINE_REPLACE = 0, /* The last value wins, in the row-major order of the indices. */
    /* It takes their SW_SUM, rounded once. Integers wrap, and booleans are ORed. */
    SW_COMBINE_ADD = 1,
    SW_COMBINE_MIN = 2, /* It takes their SW_MIN. */
    SW_COMBINE_MAX = 3  /* It takes their SW_MAX. */
} sw_combine;

typedef struct sw_index_options {
    size_t size;
    sw_resources resources;
    uint32_t flags; /* SW_UNIQUE, SW_ALL_OR_NOTHING; SW_FROM_END, only with base 0 */
    sw_locality locality;
    int64_t base;     /* The table's first row has this index: 0 or 1. */
    uint64_t combine; /* This is an sw_combine. Gathers and complex types can only replace. */
} sw_index_options;

/* Sets table[index[i]] = values[i], or combines them as options.combine says. A bad index is
 * skipped, and rows that no index names keep their bits. */
SW_API SW_CHECKED sw_status sw_scatter(sw_stream *stream, const sw_array *table,
                                       const sw_array *index, const sw_array *values,
                                       const sw_index_options *options);

/* Sets values[i] = table[index[i]]. A bad index gives zeros. */
SW_API SW_CHECKED sw_status sw_gather(sw_stream *stream, const sw_array *values,
                                      const sw_array *table, const sw_array *index,
                                      const sw_index_options *options);

/* In these two, `index` and `values` have one shape, which is the table's except along `axis`. An
 * index replaces that coordinate, so with two axes and `axis` 1, values[i][j] goes with
 * table[i][index[i][j]]. A negative `axis` counts from the end. */
SW_API SW_CHECKED sw_status sw_scatter_along_axis(sw_stream *stream, const sw_array *table,
                                                  const sw_array *index, const sw_array *values,
                                                  int32_t axis, const sw_index_options *options);
SW_API SW_CHECKED sw_status sw_gather_along_axis(sw_stream *stream, const sw_array *values,
                                                 const sw_array *table, const sw_array *index,
                                                 int32_t axis, const sw_index_options *options);

/* ---- Sparse products and multiply-adds ------------------------------------------------------ */

typedef struct sw_sparse_options {
    size_t size;
    sw_resources resources;
    uint32_t flags; /* With SW_ACCUMULATE, each old result is one more term. */
    int64_t base;   /* Both the offsets and the indices count from this: 0 or 1. */
} sw_sparse_options;

/* Sets result[s] to the sum of weights[i] * table[indices[i]], for i in
 * [offsets[s], offsets[s + 1]), as sw_dot would give it. So it multiplies a matrix in compressed
 * sparse rows by a vector or a matrix.
 *
 * Offsets and indices have one axis, and 32- or 64-bit integer types. `weights` has the indices'
 * shape and the table's float type, and NULL stands for ones. `result` has a row of the table's
 * shape for each segment, and any float type. A segment with bad offsets counts as empty, and is an
 * SW_FAULT_OFFSET. A bad index adds 0, and is an SW_FAULT_INDEX unless any segment is bad. */
SW_API SW_CHECKED sw_status sw_sparse_product(sw_stream *stream, const sw_array *result,
                                              const sw_array *offsets, const sw_array *indices,
                                              const sw_array *weights, const sw_array *table,
                                              const sw_sparse_options *options);

/* Sets each result to a * x + y, rounded once. All four have one shape, and are SW_F32 or SW_F64. A
 * stride of 0 broadcasts an input. An input may be the same view as `result`. */
SW_API SW_CHECKED sw_status sw_fma(sw_stream *stream, const sw_array *result, const sw_array *a,
                                   const sw_array *x, const sw_array *y);

/* ---- Random fills --------------------------------------------------------------------------- */

/* A row has a distribution's enumerator, value and name. docs/random.md has each one's recipe. */
#define SW_DISTRIBUTIONS(X)                                                                        \
    X(SW_RANDOM_BITS, 1, "bits")         /* Philox's own words, as integers or floats */           \
    X(SW_RANDOM_UNIFORM, 2, "uniform")   /* floats in [0, 1) */                                    \
    X(SW_RANDOM_NORMAL, 3, "normal")     /* floats of mean 0 and variance 1 */                     \
    X(SW_RANDOM_INTEGERS, 4, "integers") /* in [lo, hi) */

typedef enum sw_distribution {
#define SW_DISTRIBUTION_ENUMERATOR(distribution, value, name) distribution = (value),
    SW_DISTRIBUTIONS(SW_DISTRIBUTION_ENUMERATOR)
#undef SW_DISTRIBUTION_ENUMERATOR
} sw_distribution;

typedef struct sw_random_options {
    size_t size;
    sw_resources resources;
    uint64_t flags; /* SW_ADVANCE, with a counter */
    uint64_t seed;
    uint64_t sequence; /* A seed has 2^64 independent sequences, which cuRAND calls subsequences. */
    uint64_t offset;   /* This counts elements. Added to the array's, they are at most 2^64. */
    /* The counter is one SW_U64 on the device. It is added to `offset` when the fill runs, so that
     * a replayed graph draws new values. A fill that would then pass 2^64, or advance the counter
     * to 2^64, is an SW_FAULT_COUNTER and writes nothing. An empty fill does not read it. Fills of
     * different kinds take different numbers of words for an element, so give each kind a sequence
     * of its own: a shared offset or counter does not keep them apart. */
    const sw_array *counter;
    /* Only SW_RANDOM_INTEGERS takes bounds. They are integers, and the type must hold [lo, hi). */
    sw_bound lo;
    sw_bound hi;
} sw_random_options;

/* Returns NULL for a value that is not a distribution. */
SW_API const char *sw_distribution_name(sw_distribution distribution);

/* Element i of the array, counted row-major, depends only on the distribution, the type, the seed,
 * the sequence and offset + i. It takes no scratch. */
SW_API SW_CHECKED sw_status sw_random(sw_stream *stream, sw_distribution distribution,
                                      const sw_array *array, const sw_random_options *options);

#ifdef __cplusplus
}
#endif

#endif
