/* Memory and streams. CUDA's and HIP's runtimes differ here only in their prefix, which GPU() adds.
 */
#include "gpu.h"
#include "vendor.h"

#include <stdio.h>

sw_status sw_gpu_check(sw_gpu_error error, const char *what, sw_reason *why) {
    const GPU(Error_t) code = (GPU(Error_t))error;
    if (code == GPU(Success)) {
        return SW_OK;
    }
    snprintf(why->text, sizeof why->text, "%s failed with %s (%d): %s", what,
             GPU(GetErrorName)(code), error, GPU(GetErrorString)(code));
    return code == GPU(ErrorMemoryAllocation) ? SW_ERROR_OUT_OF_MEMORY : SW_ERROR_DEVICE;
}

/* A pool of our own leaves the settings of the host's default pool alone. */
sw_status sw_gpu_create_pool(sw_gpu *gpu, sw_reason *why) {
    const struct GPU(MemPoolProps)
        properties = {.allocType = GPU(MemAllocationTypePinned),
                      .location = {.type = GPU(MemLocationTypeDevice), .id = gpu->ordinal}};
    GPU(MemPool_t) pool = NULL;
    SW_GPU_CALL(why, MemPoolCreate, &pool, &properties);
    gpu->pool = pool;
    /* Otherwise each wait returns scratch to the driver, and the next operation maps it again. */
    uint64_t keep_all = UINT64_MAX;
    SW_GPU_CALL(why, MemPoolSetAttribute, pool, GPU(MemPoolAttrReleaseThreshold), &keep_all);
    return SW_OK;
}

void sw_gpu_destroy_pool(sw_gpu *gpu) {
    if (gpu->pool) {
        (void)GPU(MemPoolDestroy)(gpu->pool);
    }
}

static GPU(Error_t) try_alloc(const sw_call *call, uint64_t bytes, void **memory) {
    const sw_gpu *gpu = call->device;
    GPU(Error_t) error = GPU_POOL_ALLOC(memory, bytes, gpu->pool, call->stream);
    if (error == GPU(Success) && !*memory) {
        error = GPU(ErrorMemoryAllocation); /* HIP 5 gives no error */
    }
    if (error == GPU(ErrorMemoryAllocation)) {
        (void)GPU(MemPoolTrimTo)(gpu->pool, 0); /* what it took in trying is the host's again */
    }
    return error;
}

sw_status sw_gpu_alloc(const sw_call *call, uint64_t bytes, void **memory) {
    const sw_gpu *gpu = call->device;
    if (bytes > gpu->memory_bytes) {
        return SW_ERROR_OUT_OF_MEMORY; /* before the pool takes all there is in trying */
    }
    GPU(Error_t) error = try_alloc(call, bytes, memory);
    if (GPU_POOL_OF_BLOCKS && error == GPU(ErrorMemoryAllocation)) {
        error = try_alloc(call, bytes, memory); /* the cache may have been in the way */
    }
    return sw_gpu_check((sw_gpu_error)error, SW_VENDOR_NAME "MallocFromPoolAsync", call->why);
}

sw_status sw_gpu_free(const sw_call *call, void *memory) {
    return sw_gpu_check((sw_gpu_error)GPU_POOL_FREE(memory, call->stream),
                        SW_VENDOR_NAME "FreeAsync", call->why);
}

static sw_status measure_pool(const sw_call *call, uint64_t *used, uint64_t *cached) {
    const sw_gpu *gpu = call->device;
    uint64_t pooled = 0;
    SW_GPU_CALL(call->why, MemPoolGetAttribute, gpu->pool, GPU(MemPoolAttrReservedMemCurrent),
                &pooled);
    SW_GPU_CALL(call->why, MemPoolGetAttribute, gpu->pool, GPU(MemPoolAttrUsedMemCurrent), used);
    *cached = pooled - sw_min(*used, pooled);
    return SW_OK;
}

sw_status sw_gpu_pool_cached(const sw_call *call, uint64_t *bytes) {
    uint64_t used = 0;
    return measure_pool(call, &used, bytes);
}

sw_status sw_gpu_pool_trim(const sw_call *call, uint64_t keep) {
    const sw_gpu *gpu = call->device;
    uint64_t used = 0;
    uint64_t cached = 0;
    SW_GPU_PASS(measure_pool(call, &used, &cached));
    if (cached > keep) {
        SW_GPU_CALL(call->why, MemPoolTrimTo, gpu->pool, GPU_POOL_OF_BLOCKS ? keep : used + keep);
    }
    return SW_OK;
}

sw_status sw_gpu_memory_info(const sw_call *call, uint64_t *free_bytes, uint64_t *total_bytes) {
    size_t unclaimed = 0;
    size_t total = 0;
    uint64_t cached = 0;
    SW_GPU_CALL(call->why, MemGetInfo, &unclaimed, &total);
    SW_GPU_PASS(sw_gpu_pool_cached(call, &cached));
    *free_bytes = unclaimed + cached;
    *total_bytes = total;
    return SW_OK;
}

sw_status sw_gpu_pinned_alloc(const sw_call *call, uint64_t bytes, void **memory) {
    return sw_gpu_check((sw_gpu_error)GPU_PINNED_ALLOC(memory, bytes), "pinning memory", call->why);
}

sw_status sw_gpu_pinned_free(const sw_call *call, void *memory) {
    return sw_gpu_check((sw_gpu_error)GPU_PINNED_FREE(memory), "freeing pinned memory", call->why);
}

sw_status sw_gpu_pinned_map(const sw_call *call, const void *host, uint64_t bytes, void **mapped) {
    (void)call;
    char *first = sw_vendor_map(host);
    const bool whole = first && sw_vendor_map((const char *)host + bytes - 1) == first + bytes - 1;
    *mapped = whole ? first : NULL;
    return SW_OK;
}

sw_status sw_gpu_upload(const sw_call *call, void *to, const void *from, uint64_t bytes) {
    SW_GPU_CALL(call->why, MemcpyAsync, to, from, bytes, GPU(MemcpyHostToDevice), call->stream);
    return SW_OK;
}

sw_status sw_gpu_download(const sw_call *call, void *to, const void *from, uint64_t bytes) {
    SW_GPU_CALL(call->why, MemcpyAsync, to, from, bytes, GPU(MemcpyDeviceToHost), call->stream);
    return SW_OK;
}

sw_status sw_gpu_stream_create(const sw_call *call, void **stream) {
    GPU(Stream_t) created = NULL;
    SW_GPU_CALL(call->why, StreamCreateWithFlags, &created, GPU(StreamNonBlocking));
    *stream = created;
    return SW_OK;
}

sw_status sw_gpu_stream_destroy(const sw_call *call) {
    SW_GPU_CALL(call->why, StreamDestroy, call->stream);
    return SW_OK;
}

sw_status sw_gpu_stream_wait(const sw_call *call) {
    SW_GPU_CALL(call->why, StreamSynchronize, call->stream);
    return SW_OK;
}

sw_status sw_gpu_device_wait(const sw_call *call) {
    return sw_gpu_check((sw_gpu_error)GPU(DeviceSynchronize)(), SW_VENDOR_NAME "DeviceSynchronize",
                        call->why);
}

sw_status sw_gpu_stream_is_captured(const sw_call *call, int32_t *captured) {
    enum GPU(StreamCaptureStatus) status = GPU(StreamCaptureStatusNone);
    SW_GPU_CALL(call->why, StreamIsCapturing, call->stream, &status);
    *captured = status != GPU(StreamCaptureStatusNone);
    return SW_OK;
}
