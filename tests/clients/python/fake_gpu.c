/* The reference under the names "cuda" and "hip", with two devices and with streams. It tells the
 * test before each step, so that fake_gpu.py can run the work that frameworks have queued. */
#include "backend_cpu_ref/cpu_ref.h"

#include <stdlib.h>

static void (*tell)(const char *step, void *subject, uint64_t detail);
static int (*holds_gil)(void);

static void step(const char *name, const sw_call *call) {
    tell(name, call->stream, (uint64_t)holds_gil());
}

static sw_status count_devices(int32_t *count, sw_reason *why) {
    (void)why;
    *count = 2;
    return SW_OK;
}

static sw_status open_device(int32_t ordinal, void **device, sw_device_description *description,
                             sw_reason *why) {
    const sw_status status = sw_cpu_ref_backend.open(ordinal, device, description, why);
    description->host_memory = 0;
    return status;
}

static sw_status stream_create(const sw_call *call, void **stream) {
    return sw_cpu_ref_backend.alloc(call, SW_ALLOC_ALIGNMENT, stream);
}

static void stream_destroy(const sw_call *call) {
    (void)sw_cpu_ref_backend.free(call, call->stream);
}

static sw_status stream_wait(const sw_call *call) {
    step("stream_wait", call);
    return SW_OK;
}

static sw_status device_wait(const sw_call *call) {
    step("device_wait", call);
    return SW_OK;
}

static sw_status stream_is_captured(const sw_call *call, int32_t *captured) {
    (void)call;
    *captured = 0;
    return SW_OK;
}

static sw_status allocate(const sw_call *call, uint64_t bytes, void **memory) {
    const sw_status status = sw_cpu_ref_backend.alloc(call, bytes, memory);
    if (status == SW_OK) {
        tell("alloc", *memory, bytes);
    }
    return status;
}

static sw_status release(const sw_call *call, void *memory) {
    tell("free", memory, 0);
    return sw_cpu_ref_backend.free(call, memory);
}

static sw_status download(const sw_call *call, void *to, const void *from, uint64_t bytes) {
    step("download", call);
    return sw_cpu_ref_backend.download(call, to, from, bytes);
}

static sw_status upload(const sw_call *call, void *to, const void *from, uint64_t bytes) {
    step("upload", call);
    return sw_cpu_ref_backend.upload(call, to, from, bytes);
}

#define TOLD(slot, problem_type)                                                                   \
    static sw_status told_##slot(const sw_call *call, const problem_type *problem) {               \
        step(#slot, call);                                                                         \
        return sw_cpu_ref_backend.slot(call, problem);                                             \
    }

TOLD(fill, sw_fill_problem)
TOLD(copy, sw_copy_problem)
TOLD(reduce, sw_reduce_problem)
TOLD(reduce_parts, sw_reduce_problem)
TOLD(histogram, sw_histogram_problem)
TOLD(scatter, sw_index_problem)
TOLD(gather, sw_index_problem)
TOLD(random, sw_random_problem)
TOLD(accumulate, sw_accumulate_problem)

SW_API sw_status register_fake_gpus(void (*callback)(const char *, void *, uint64_t),
                                    int (*gil_check)(void)) {
    static sw_backend cuda;
    static sw_backend hip;
    tell = callback;
    holds_gil = gil_check;
    cuda = sw_cpu_ref_backend;
    cuda.count_devices = count_devices;
    cuda.open = open_device;
    cuda.stream_create = stream_create;
    cuda.stream_destroy = stream_destroy;
    cuda.stream_wait = stream_wait;
    cuda.device_wait = device_wait;
    cuda.stream_is_captured = stream_is_captured;
    cuda.alloc = allocate;
    cuda.free = release;
    cuda.download = download;
    cuda.upload = upload;
    cuda.fill = told_fill;
    cuda.copy = told_copy;
    cuda.reduce = told_reduce;
    cuda.reduce_parts = told_reduce_parts;
    cuda.histogram = told_histogram;
    cuda.scatter = told_scatter;
    cuda.gather = told_gather;
    cuda.random = told_random;
    cuda.accumulate = told_accumulate;
    hip = cuda;
    cuda.name = "cuda";
    hip.name = "hip";
    const sw_status status = sw_register_backend(&cuda);
    return status == SW_OK ? sw_register_backend(&hip) : status;
}
