/* Finding HIP's GPUs, and making one current. */
#include "vendor.h"

#include <stdio.h>
#include <string.h>

sw_status sw_vendor_count_devices(int32_t *count, sw_reason *why) {
    const hipError_t error = hipGetDeviceCount(count);
    if (error == hipErrorNoDevice) {
        *count = 0;
        return SW_OK;
    }
    const sw_status status = sw_gpu_check((sw_gpu_error)error, "hipGetDeviceCount", why);
    return error == hipErrorInsufficientDriver ? SW_ERROR_UNAVAILABLE : status;
}

#ifdef __HIP_PLATFORM_NVIDIA__

/* Nobody may take a result from this build for one from an AMD GPU. */
static sw_status identify(const hipDeviceProp_t *properties, sw_device_description *description,
                          sw_reason *why) {
    int driver = 0;
    SW_GPU_CALL(why, DriverGetVersion, &driver);
    snprintf(description->name, sizeof description->name, "HIP on NVIDIA: %.200s (sm_%d%d)",
             properties->name, properties->major, properties->minor);
    snprintf(description->driver, sizeof description->driver, "CUDA %d.%d", driver / 1000,
             driver % 1000 / 10);
    snprintf(description->runtime, sizeof description->runtime, "HIP %d.%d on CUDA %d.%d",
             HIP_VERSION_MAJOR, HIP_VERSION_MINOR, CUDART_VERSION / 1000,
             CUDART_VERSION % 1000 / 10);
    return SW_OK;
}

#else

static void write_version(char *text, size_t size, int version) {
    snprintf(text, size, "HIP %d.%d", version / 10000000, version / 100000 % 100);
}

/* AMD's machine code has no portable form to fall back on, so a GPU that the plugin was not built
 * for is refused here, with the cure, and not at its first launch. */
static sw_status check_target(const char *target, sw_reason *why) {
    char word[64];
    snprintf(word, sizeof word, " %.*s ", (int)strcspn(target, ":"), target);
    if (strstr(" " SW_HIP_TARGETS " ", word) || strstr(SW_HIP_TARGETS, "generic")) {
        return SW_OK;
    }
    snprintf(why->text, sizeof why->text,
             "the plugin has code for " SW_HIP_TARGETS ", so add%sto CMAKE_HIP_ARCHITECTURES",
             word);
    return SW_ERROR_UNAVAILABLE;
}

static sw_status identify(const hipDeviceProp_t *properties, sw_device_description *description,
                          sw_reason *why) {
    int driver = 0;
    int runtime = 0;
    SW_GPU_CALL(why, DriverGetVersion, &driver);
    SW_GPU_CALL(why, RuntimeGetVersion, &runtime);
    snprintf(description->name, sizeof description->name, "%.180s (%.60s)", properties->name,
             properties->gcnArchName);
    write_version(description->driver, sizeof description->driver, driver);
    write_version(description->runtime, sizeof description->runtime, runtime);
    return check_target(properties->gcnArchName, why);
}

#endif

sw_status sw_vendor_describe(sw_gpu *gpu, sw_device_description *description, sw_reason *why) {
    hipDeviceProp_t properties;
    SW_GPU_CALL(why, GetDeviceProperties, &properties, gpu->ordinal);
    gpu->memory_bytes = properties.totalGlobalMem;
    /* AMD's dispatch packet holds blocks x threads in 32 bits, whatever maxGridSize says. The
     * NVIDIA platform keeps to that too, so that it runs the launches that AMD's would. */
    gpu->limits = (sw_limits){.units = (uint64_t)properties.multiProcessorCount,
                              .max_blocks = (uint64_t)properties.maxGridSize[0],
                              .max_threads = UINT32_MAX,
                              .shared_bytes = properties.sharedMemPerBlock};
    return identify(&properties, description, why);
}

/* On AMD's platform the host shares this runtime. An error of ours is cleared, so that the host
 * does not take it for its own. HIP has no call to put one back. */
sw_status sw_vendor_enter(const sw_gpu *gpu, sw_host_state *host, sw_reason *why) {
    host->had_error = hipPeekAtLastError() != hipSuccess;
    SW_GPU_CALL(why, GetDevice, &host->device);
    host->switched = host->device != gpu->ordinal;
    if (host->switched) {
        SW_GPU_CALL(why, SetDevice, gpu->ordinal);
    }
    enum hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    (void)hipThreadExchangeStreamCaptureMode(&mode);
    host->capture_mode = (int)mode;
    return SW_OK;
}

void sw_vendor_leave(const sw_host_state *host) {
    enum hipStreamCaptureMode mode = (enum hipStreamCaptureMode)host->capture_mode;
    (void)hipThreadExchangeStreamCaptureMode(&mode);
    if (host->switched) {
        (void)hipSetDevice(host->device);
    }
    if (!host->had_error) {
        (void)hipGetLastError();
    }
}

char *sw_vendor_map(const void *host) {
    hipPointerAttribute_t found;
    if (hipPointerGetAttributes(&found, host) != hipSuccess) {
        return NULL; /* HIP 5's answer for pageable memory */
    }
#if HIP_VERSION_MAJOR < 6
    const bool pinned = found.memoryType == hipMemoryTypeHost;
#else
    const bool pinned = found.type == hipMemoryTypeHost;
#endif
    return pinned ? found.devicePointer : NULL;
}
