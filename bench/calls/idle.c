/* Calls into a backend that does nothing, to time the library's own checks and dispatch. */
#include <spanwide/backend.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static int64_t operations;

static sw_status count_devices(int32_t *count, sw_reason *why) {
    *count = 1;
    return SW_OK;
}

static sw_status open_idle(int32_t ordinal, void **device, sw_device_description *description,
                           sw_reason *why) {
    return SW_OK;
}

static void close_idle(void *device) {}

static sw_status allocate(const sw_call *call, uint64_t bytes, void **memory) {
    *memory = aligned_alloc(SW_ALLOC_ALIGNMENT, bytes);
    return *memory ? SW_OK : SW_ERROR_OUT_OF_MEMORY;
}

static sw_status release(const sw_call *call, void *memory) {
    free(memory);
    return SW_OK;
}

static sw_status transfer(const sw_call *call, void *to, const void *from, uint64_t bytes) {
    return SW_OK;
}

#define IDLE_SLOT(name, problem_type)                                                              \
    static sw_status idle_##name(const sw_call *call, const problem_type *problem) {               \
        operations++;                                                                              \
        return SW_OK;                                                                              \
    }

IDLE_SLOT(fill, sw_fill_problem)
IDLE_SLOT(copy, sw_copy_problem)
IDLE_SLOT(reduce, sw_reduce_problem)
IDLE_SLOT(histogram, sw_histogram_problem)
IDLE_SLOT(scatter, sw_index_problem)
IDLE_SLOT(random, sw_random_problem)

/* NOLINTEND(misc-unused-parameters) */

static const sw_backend table = {.size = sizeof table,
                                 .abi = SW_BACKEND_ABI,
                                 .name = "idle",
                                 .count_devices = count_devices,
                                 .open = open_idle,
                                 .close = close_idle,
                                 .alloc = allocate,
                                 .free = release,
                                 .upload = transfer,
                                 .download = transfer,
                                 .fill = idle_fill,
                                 .copy = idle_copy,
                                 .reduce = idle_reduce,
                                 .histogram = idle_histogram,
                                 .scatter = idle_scatter,
                                 .random = idle_random};

enum {
    LENGTH = 256
};

/* `operation` is an index into DISPATCHED, in memory.py. */
static sw_status call_once(sw_device *device, int operation) {
    static uint64_t data[3][LENGTH];
    static const sw_bins bins = {.size = sizeof bins,
                                 .count = LENGTH,
                                 .lo = {.kind = SW_BOUND_FLOAT, .real = 0},
                                 .hi = {.kind = SW_BOUND_FLOAT, .real = 1}};
    sw_stream *stream = sw_default_stream(device);
    const sw_array input = {data[0], device, SW_F32, 1, {LENGTH}, {1}};
    const sw_array integers = {data[1], device, SW_U64, 1, {LENGTH}, {1}};
    const sw_array output = {data[2], device, SW_F32, 1, {operation == 0 ? 1 : LENGTH}, {1}};
    switch (operation) {
    case 0:
        return sw_reduce(stream, SW_SUM, &output, &input, NULL);
    case 1:
        return sw_histogram(stream, &integers, &input, &bins, NULL);
    case 2:
        return sw_scatter(stream, &output, &integers, &input, NULL);
    case 3:
        return sw_random(stream, SW_RANDOM_NORMAL, &output, NULL);
    default:
        return sw_copy(stream, &output, &input);
    }
}

/* Makes `repeats` calls, and says how many operations reached the backend. */
SW_API sw_status ours_dispatch(const void *target, int operation, int64_t repeats,
                               int64_t *reached) {
    (void)target;
    static sw_device *device;
    sw_status status = device ? SW_OK : sw_register_backend(&table);
    if (status == SW_OK && !device) {
        status = sw_open("idle", &device);
    }
    operations = 0;
    for (int64_t i = 0; i < repeats && status == SW_OK; i++) {
        status = call_once(device, operation);
    }
    *reached = operations;
    return status;
}
