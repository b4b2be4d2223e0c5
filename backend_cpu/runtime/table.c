#include "arithmetic/traits.h"
#include "backend_cpu/runtime/cpu_slots.h"
#include "backend_cpu/runtime/processors.h"
#include "backend_cpu/runtime/thread_pool.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The tests' builds set these. */
#ifndef CPU_NAME
#define CPU_NAME "cpu"
#define CPU_SHRINK 0
#define CPU_MAY_USE_AVX2 true
#define CPU_MAY_USE_INEXACT_FLAG true
#endif

static sw_status count_devices(int32_t *count, sw_reason *why) {
    (void)why;
    *count = 1;
    return SW_OK;
}

static sw_status open_device(int32_t ordinal, void **handle, sw_device_description *description,
                             sw_reason *why) {
    (void)ordinal;
    cpu_device *device = malloc(sizeof *device);
    if (!device) {
        snprintf(why->text, sizeof why->text, "no host memory for a device");
        return SW_ERROR_OUT_OF_MEMORY;
    }
    const int64_t asked = description->threads; /* It is 0 if the choice is the backend's. */
    *device = (cpu_device){
        .threads = cpu_min(asked > 0 ? asked : cpu_count_processors("/"), SW_MAX_THREADS),
        .avx2 = CPU_MAY_USE_AVX2 && cpu_has_avx2(),
        .has_inexact_flag = CPU_MAY_USE_INEXACT_FLAG && cpu_has_inexact_flag(),
        .shrink = CPU_SHRINK};
    cpu_pool_join(device->threads, asked > 0);
    cpu_get_model(description->name, sizeof description->name);
    snprintf(description->runtime, sizeof description->runtime, "%" PRId64 " thread%s, %s",
             device->threads, device->threads == 1 ? "" : "s",
             device->avx2 ? "AVX2" : "portable SIMD");
    description->host_memory = 1;
    *handle = device;
    return SW_OK;
}

static void close_device(void *device) {
    cpu_pool_leave();
    free(device);
}

const sw_backend *sw_backend_entry(uint64_t abi, sw_reason *why) {
    static const sw_backend table = {
        .size = sizeof table,
        .abi = SW_BACKEND_ABI,
        .name = CPU_NAME,
        .count_devices = count_devices,
        .open = open_device,
        .close = close_device,
        .alloc = cpu_alloc,
        .free = cpu_free,
        .upload = cpu_transfer,
        .download = cpu_transfer,
        .fill = cpu_fill,
        .copy = cpu_copy,
        .memory_info = cpu_memory_info,
        .reduce_scratch = cpu_reduce_scratch,
        .reduce = cpu_reduce,
        .reduce_parts_scratch = cpu_reduce_scratch,
        .reduce_parts = cpu_reduce,
        .reduce_by_key_scratch = cpu_reduce_by_key_scratch,
        .reduce_by_key = cpu_reduce_by_key,
        .histogram_scratch = cpu_histogram_scratch,
        .histogram = cpu_histogram,
        .scatter_scratch = cpu_scatter_scratch,
        .scatter = cpu_scatter,
        .gather = cpu_gather,
        .scan = cpu_scan,
        .sparse_product = cpu_sparse_product,
        .fma = cpu_fma,
        .random = cpu_random,
        .accumulate_scratch = cpu_accumulate_scratch,
        .accumulate = cpu_accumulate,
        .merge_cells = cpu_merge_cells,
        .round_cells = cpu_round_cells,
        .features = SW_FEATURE_EDGES | SW_FEATURE_WEIGHTS | SW_FEATURE_JOINT | SW_FEATURE_ROWS |
                    SW_FEATURE_COMBINE | SW_FEATURE_ALL_OR_NOTHING | SW_FEATURE_CELLS |
                    SW_FEATURE_SKIP_NAN_WEIGHTS | SW_FEATURE_FROM_END | SW_FEATURE_ALONG_AXIS |
                    SW_FEATURE_SEGMENT_ROWS | SW_FEATURE_OFFSETS_BASE | SW_FEATURE_MOMENT_CELLS,
        .types = SW_EVERY_TYPE,
        .reductions = SW_EVERY_REDUCTION,
        .dot_scratch = cpu_reduce_scratch,
        .dot = cpu_reduce,
    };
    (void)why;
    return abi >= SW_BACKEND_ABI ? &table : NULL;
}
