/* A GPU plugin's table. Each slot makes its GPU current, and then restores the host's. */
#include "gpu.h"
#include "vendor.h"

#include <stdio.h>
#include <stdlib.h>

/* Defines the slot NAME from sw_gpu_NAME. */
#define ON_GPU(name, parameters, arguments)                                                        \
    static sw_status name##_on_gpu parameters {                                                    \
        int previous = 0;                                                                          \
        sw_status status = sw_vendor_enter(call->device, &previous, call->why);                    \
        if (status == SW_OK) {                                                                     \
            status = sw_gpu_##name arguments;                                                      \
            sw_vendor_leave(call->device, previous);                                               \
        }                                                                                          \
        return status;                                                                             \
    }

ON_GPU(alloc, (const sw_call *call, uint64_t bytes, void **memory), (call, bytes, memory))
ON_GPU(free, (const sw_call *call, void *memory), (call, memory))
ON_GPU(memory_info, (const sw_call *call, uint64_t *unused, uint64_t *all), (call, unused, all))
ON_GPU(upload, (const sw_call *call, void *to, const void *from, uint64_t n), (call, to, from, n))
ON_GPU(download, (const sw_call *call, void *to, const void *from, uint64_t n), (call, to, from, n))
ON_GPU(stream_create, (const sw_call *call, void **stream), (call, stream))
ON_GPU(stream_destroy, (const sw_call *call), (call))
ON_GPU(stream_wait, (const sw_call *call), (call))
ON_GPU(stream_is_captured, (const sw_call *call, int32_t *captured), (call, captured))
ON_GPU(fill, (const sw_call *call, const sw_fill_problem *problem), (call, problem))
ON_GPU(copy, (const sw_call *call, const sw_copy_problem *problem), (call, problem))
ON_GPU(reduce, (const sw_call *call, const sw_reduce_problem *problem), (call, problem))
ON_GPU(reduce_parts, (const sw_call *call, const sw_reduce_problem *problem), (call, problem))
ON_GPU(histogram, (const sw_call *call, const sw_histogram_problem *problem), (call, problem))
ON_GPU(histogram_channels,
       (const sw_call *call, const sw_histogram_problem *const *problems, int32_t count),
       (call, problems, count))
ON_GPU(scatter, (const sw_call *call, const sw_index_problem *problem), (call, problem))
ON_GPU(gather, (const sw_call *call, const sw_index_problem *problem), (call, problem))

static void destroy_stream(const sw_call *call) {
    (void)stream_destroy_on_gpu(call);
}

static void close_gpu(void *device) {
    sw_reason ignored;
    int previous = 0;
    if (sw_vendor_enter(device, &previous, &ignored) == SW_OK) {
        sw_gpu_destroy_pool(device);
        sw_vendor_leave(device, previous);
    }
    free(device);
}

static sw_status open_gpu(int32_t ordinal, void **device, sw_device_description *description,
                          sw_reason *why) {
    sw_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        return SW_ERROR_OUT_OF_MEMORY;
    }
    gpu->ordinal = ordinal;
    int previous = 0;
    sw_status status = sw_vendor_describe(gpu, description, why);
    if (status == SW_OK) {
        status = sw_vendor_enter(gpu, &previous, why);
    }
    if (status != SW_OK) {
        free(gpu);
        return status;
    }
    status = sw_gpu_create_pool(gpu, why);
    sw_vendor_leave(gpu, previous);
    if (status == SW_OK) {
        *device = gpu;
    } else {
        close_gpu(gpu);
    }
    return status;
}

static const sw_backend table = {
    .size = sizeof table,
    .abi = SW_BACKEND_ABI,
    .name = SW_VENDOR_NAME,
    .count_devices = sw_vendor_count_devices,
    .open = open_gpu,
    .close = close_gpu,
    .alloc = alloc_on_gpu,
    .free = free_on_gpu,
    .upload = upload_on_gpu,
    .download = download_on_gpu,
    .fill = fill_on_gpu,
    .copy = copy_on_gpu,
    .memory_info = memory_info_on_gpu,
    .stream_create = stream_create_on_gpu,
    .stream_destroy = destroy_stream,
    .stream_wait = stream_wait_on_gpu,
    .stream_is_captured = stream_is_captured_on_gpu,
    .reduce_scratch = sw_gpu_reduce_scratch,
    .reduce = reduce_on_gpu,
    .histogram_scratch = sw_gpu_histogram_scratch,
    .histogram = histogram_on_gpu,
    .scatter_scratch = sw_gpu_scatter_scratch,
    .scatter = scatter_on_gpu,
    .gather_scratch = sw_gpu_gather_scratch,
    .gather = gather_on_gpu,
    .reduce_parts_scratch = sw_gpu_reduce_parts_scratch,
    .reduce_parts = reduce_parts_on_gpu,
    .features = SW_FEATURE_EDGES | SW_FEATURE_WEIGHTS | SW_FEATURE_JOINT | SW_FEATURE_ROWS |
                SW_FEATURE_COMBINE | SW_FEATURE_ALL_OR_NOTHING,
    .histogram_channels = histogram_channels_on_gpu,
};

const sw_backend *sw_backend_entry(uint64_t abi, sw_reason *why) {
    if (abi < SW_BACKEND_ABI) {
        snprintf(why->text, sizeof why->text, "it needs a library with interface version %u",
                 SW_BACKEND_ABI);
        return NULL;
    }
    return &table;
}
