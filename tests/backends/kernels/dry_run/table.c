/* The planners as a backend's table, over memory that does not exist. */
#include "arithmetic/traits.h"
#include "tests/backends/kernels/dry_run/dry_run.h"

#include "tests/support/arrays.h"
#include "vendor.h"

static sw_gpu gpu;

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): most of these slots have nothing to do */

static sw_status count_devices(int32_t *count, sw_reason *why) {
    *count = 1;
    return SW_OK;
}

static sw_status open_gpu(int32_t ordinal, void **device, sw_device_description *description,
                          sw_reason *why) {
    *device = &gpu;
    return SW_OK;
}

static void close_gpu(void *device) {}

static sw_status make_up_memory(const sw_call *call, uint64_t bytes, void **memory) {
    static uintptr_t next = POW2(62);
    *memory = (void *)next; // NOLINT(performance-no-int-to-ptr)
    next += bytes;
    return SW_OK;
}

static sw_status free_nothing(const sw_call *call, void *memory) {
    return SW_OK;
}

static sw_status move_nothing(const sw_call *call, void *to, const void *from, uint64_t bytes) {
    return SW_OK;
}

static sw_status create_stream(const sw_call *call, void **stream) {
    *stream = call->device;
    return SW_OK;
}

static void destroy_stream(const sw_call *call) {}

static sw_status wait_for_nothing(const sw_call *call) {
    return SW_OK;
}

static sw_status is_captured(const sw_call *call, int32_t *captured) {
    *captured = 0;
    return SW_OK;
}

/* NOLINTEND(misc-unused-parameters) */

#define ENTRY(name, ...) .name = sw_gpu_##name,
#define ENTRY_WITH_SCRATCH(name, type) ENTRY(name, type).name##_scratch = sw_gpu_##name##_scratch,

static const sw_backend table = {.size = sizeof table,
                                 .abi = SW_BACKEND_ABI,
                                 .name = SW_VENDOR_NAME,
                                 .count_devices = count_devices,
                                 .reductions = SW_EVERY_REDUCTION,
                                 .open = open_gpu,
                                 .close = close_gpu,
                                 .alloc = make_up_memory,
                                 .free = free_nothing,
                                 .upload = move_nothing,
                                 .download = move_nothing,
                                 .stream_create = create_stream,
                                 .stream_destroy = destroy_stream,
                                 .stream_wait = wait_for_nothing,
                                 .stream_is_captured = is_captured,
                                 .features = UINT64_MAX,
                                 SW_GPU_OPERATION_SLOTS(ENTRY, ENTRY, ENTRY_WITH_SCRATCH)};

sw_device *dry_open(const sw_limits *limits) {
    gpu.limits = *limits;
    ASSERT_OK(sw_register_backend(&table));
    return open_device(SW_VENDOR_NAME);
}
