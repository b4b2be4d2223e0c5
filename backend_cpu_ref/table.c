#include "backend_cpu_ref/cpu_ref.h"
#include "backend_cpu_ref/ref_slots.h"

#include <stdio.h>

static sw_status count_devices(int32_t *count, sw_reason *why) {
    (void)why;
    *count = 1;
    return SW_OK;
}

static sw_status open_device(int32_t ordinal, void **device, sw_device_description *description,
                             sw_reason *why) {
    (void)ordinal;
    (void)why;
    *device = NULL;
    snprintf(description->name, sizeof description->name, "CPU reference, one thread");
    description->host_memory = 1;
    return SW_OK;
}

static void close_device(void *device) {
    (void)device;
}

const sw_backend sw_cpu_ref_backend = {
    .size = sizeof(sw_backend),
    .abi = SW_BACKEND_ABI,
    .name = "cpu_ref",
    .count_devices = count_devices,
    .open = open_device,
    .close = close_device,
    .alloc = ref_alloc,
    .free = ref_free,
    .upload = ref_transfer,
    .download = ref_transfer,
    .fill = ref_fill,
    .copy = ref_copy,
    .memory_info = ref_memory_info,
    .reduce = ref_reduce,
    .histogram_scratch = ref_histogram_scratch,
    .histogram = ref_histogram,
    .scatter_scratch = ref_scatter_scratch,
    .scatter = ref_scatter,
    .gather = ref_gather,
    .reduce_parts = ref_reduce,
    .reduce_by_key_scratch = ref_reduce_by_key_scratch,
    .reduce_by_key = ref_reduce_by_key,
    .features = SW_FEATURE_EDGES | SW_FEATURE_WEIGHTS | SW_FEATURE_JOINT | SW_FEATURE_ROWS |
                SW_FEATURE_COMBINE | SW_FEATURE_ALL_OR_NOTHING | SW_FEATURE_CELLS |
                SW_FEATURE_SKIP_NAN_WEIGHTS | SW_FEATURE_FROM_END | SW_FEATURE_ALONG_AXIS |
                SW_FEATURE_SEGMENT_ROWS | SW_FEATURE_OFFSETS_BASE | SW_FEATURE_MOMENT_CELLS,
    .scan = ref_scan,
    .sparse_product = ref_sparse_product,
    .fma = ref_fma,
    .random = ref_random,
    .accumulate = ref_accumulate,
    .merge_cells = ref_merge_cells,
    .round_cells = ref_round_cells,
    .types = SW_TYPES_0_1 | SW_KNOWN(SW_BOOL),
    .reductions = SW_REDUCTIONS_0_1 | SW_KNOWN(SW_VAR) | SW_KNOWN(SW_STD) | SW_KNOWN(SW_COUNT),
    .dot = ref_reduce,
};
