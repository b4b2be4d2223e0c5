/* This is a GPU plugin's table. Each slot makes its GPU current, and then restores the host's. */
#include "arithmetic/traits.h"
#include "kernels/runtime/pool.h"
#include "vendor.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static bool forked; /* Only a new child writes it, and that has one thread. */

static void note_fork(void) {
    forked = true;
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, note_fork);
}

/* The runtime's threads and mappings are gone in a child, where a call to it may hang or crash. */
static sw_status refuse_if_forked(sw_reason *why) {
    if (forked) {
        *why = (sw_reason){"a GPU cannot be used after a fork from a process that has started its "
                           "driver: fork before sw_open, or exec a new program"};
    }
    return forked ? SW_ERROR_UNAVAILABLE : SW_OK;
}

static sw_status count_gpus(int32_t *count, sw_reason *why) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    SW_GPU_PASS(refuse_if_forked(why));
    return sw_vendor_count_devices(count, why);
}

static sw_status enter(const sw_gpu *gpu, sw_host_state *host, sw_reason *why) {
    SW_GPU_PASS(refuse_if_forked(why));
    return sw_vendor_enter(gpu, host, why);
}

/* This defines the slot NAME from sw_gpu_NAME. */
#define ON_GPU(name, parameters, arguments)                                                        \
    static sw_status name##_on_gpu parameters {                                                    \
        sw_host_state host = {0};                                                                  \
        sw_status status = enter(call->device, &host, call->why);                                  \
        if (status == SW_OK) {                                                                     \
            status = sw_gpu_##name arguments;                                                      \
            sw_vendor_leave(&host);                                                                \
        }                                                                                          \
        return status;                                                                             \
    }

#define OPERATION_ON_GPU(name, type)                                                               \
    ON_GPU(name, (const sw_call *call, const type *problem), (call, problem))

SW_GPU_RUNTIME_SLOTS(ON_GPU)
SW_GPU_OPERATION_SLOTS(ON_GPU, OPERATION_ON_GPU, OPERATION_ON_GPU)
ON_GPU(stream_destroy, (const sw_call *call), (call))

static void destroy_stream(const sw_call *call) {
    (void)stream_destroy_on_gpu(call);
}

static void close_gpu(void *device) {
    sw_gpu *gpu = device;
    sw_reason ignored;
    sw_host_state host = {0};
    if (enter(gpu, &host, &ignored) == SW_OK) {
        gpu->pool_kind->destroy(gpu);
        sw_vendor_leave(&host);
    }
    free(gpu);
}

static sw_status open_gpu(int32_t ordinal, void **device, sw_device_description *description,
                          sw_reason *why) {
    sw_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        return SW_ERROR_OUT_OF_MEMORY;
    }
    gpu->ordinal = ordinal;
    sw_host_state host = {0};
    sw_status status = sw_vendor_describe(gpu, description, why);
    if (status == SW_OK) {
        status = enter(gpu, &host, why);
    }
    if (status != SW_OK) {
        free(gpu);
        return status;
    }
    status = gpu->pool_kind->create(gpu, why);
    sw_vendor_leave(&host);
    if (status == SW_OK) {
        *device = gpu;
    } else {
        close_gpu(gpu);
    }
    return status;
}

#define ENTRY(name, ...) .name = name##_on_gpu,
#define ENTRY_WITH_SCRATCH(name, type) ENTRY(name, type).name##_scratch = sw_gpu_##name##_scratch,

static const sw_backend table = {
    .size = sizeof table,
    .abi = SW_BACKEND_ABI,
    .name = SW_VENDOR_NAME,
    .count_devices = count_gpus,
    .open = open_gpu,
    .close = close_gpu,
    .stream_destroy = destroy_stream,
    .features = SW_FEATURE_EDGES | SW_FEATURE_WEIGHTS | SW_FEATURE_JOINT | SW_FEATURE_ROWS |
                SW_FEATURE_COMBINE | SW_FEATURE_ALL_OR_NOTHING | SW_FEATURE_CELLS |
                SW_FEATURE_SKIP_NAN_WEIGHTS | SW_FEATURE_FROM_END | SW_FEATURE_ALONG_AXIS |
                SW_FEATURE_SEGMENT_ROWS | SW_FEATURE_OFFSETS_BASE | SW_FEATURE_MOMENT_CELLS,
    .types = SW_EVERY_TYPE,
    .reductions = SW_EVERY_REDUCTION,
    SW_GPU_RUNTIME_SLOTS(ENTRY) SW_GPU_OPERATION_SLOTS(ENTRY, ENTRY, ENTRY_WITH_SCRATCH)};

const sw_backend *sw_backend_entry(uint64_t abi, sw_reason *why) {
    if (abi < SW_BACKEND_ABI) {
        snprintf(why->text, sizeof why->text, "it needs a library with interface version %u",
                 SW_BACKEND_ABI);
        return NULL;
    }
    return &table;
}
