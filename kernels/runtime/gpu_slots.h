/* This is the one list of the functions in a GPU plugin's sw_backend. For each row, sw_gpu_NAME
 * does the work and expects its GPU to be current. table.c wraps it and puts it in the table. */
#pragma once

#include <spanwide/backend.h>

/* A row is X(name, parameters, arguments). */
#define SW_GPU_RUNTIME_SLOTS(X)                                                                    \
    X(alloc, (const sw_call *call, uint64_t bytes, void **memory), (call, bytes, memory))          \
    X(free, (const sw_call *call, void *memory), (call, memory))                                   \
    X(memory_info, (const sw_call *call, uint64_t *free_bytes, uint64_t *total_bytes),             \
      (call, free_bytes, total_bytes))                                                             \
    X(pool_cached, (const sw_call *call, uint64_t *bytes), (call, bytes))                          \
    X(pool_trim, (const sw_call *call, uint64_t keep), (call, keep))                               \
    X(pool_keep, (const sw_call *call, uint64_t in_use, uint64_t cached), (call, in_use, cached))  \
    X(pinned_alloc, (const sw_call *call, uint64_t bytes, void **memory), (call, bytes, memory))   \
    X(pinned_free, (const sw_call *call, void *memory), (call, memory))                            \
    X(pinned_map, (const sw_call *call, const void *from, uint64_t bytes, void **mapped),          \
      (call, from, bytes, mapped))                                                                 \
    X(upload, (const sw_call *call, void *to, const void *from, uint64_t bytes),                   \
      (call, to, from, bytes))                                                                     \
    X(download, (const sw_call *call, void *to, const void *from, uint64_t bytes),                 \
      (call, to, from, bytes))                                                                     \
    X(stream_create, (const sw_call *call, void **stream), (call, stream))                         \
    X(stream_wait, (const sw_call *call), (call))                                                  \
    X(device_wait, (const sw_call *call), (call))                                                  \
    X(stream_is_captured, (const sw_call *call, int32_t *captured), (call, captured))              \
    X(stream_wait_event, (const sw_call *call, void *event), (call, event))                        \
    X(event_create, (const sw_call *call, void **event), (call, event))                            \
    X(event_destroy, (const sw_call *call, void *event), (call, event))                            \
    X(event_record, (const sw_call *call, void *event), (call, event))                             \
    X(event_is_done, (const sw_call *call, void *event, int32_t *done), (call, event, done))       \
    X(event_wait, (const sw_call *call, void *event), (call, event))                               \
    X(event_elapsed, (const sw_call *call, void *start, void *end, int64_t *nanoseconds),          \
      (call, start, end, nanoseconds))

/* A row of an operation names its problem. WITH_SCRATCH gives it sw_gpu_NAME_scratch too. */
#define SW_GPU_OPERATION_SLOTS(X, PLAIN, WITH_SCRATCH)                                             \
    PLAIN(fill, sw_fill_problem)                                                                   \
    PLAIN(copy, sw_copy_problem)                                                                   \
    WITH_SCRATCH(reduce, sw_reduce_problem)                                                        \
    WITH_SCRATCH(reduce_parts, sw_reduce_problem)                                                  \
    WITH_SCRATCH(dot, sw_reduce_problem)                                                           \
    WITH_SCRATCH(reduce_by_key, sw_by_key_problem)                                                 \
    WITH_SCRATCH(histogram, sw_histogram_problem)                                                  \
    WITH_SCRATCH(scatter, sw_index_problem)                                                        \
    WITH_SCRATCH(gather, sw_index_problem)                                                         \
    WITH_SCRATCH(scan, sw_scan_problem)                                                            \
    WITH_SCRATCH(sparse_product, sw_sparse_problem)                                                \
    PLAIN(fma, sw_fma_problem)                                                                     \
    PLAIN(random, sw_random_problem)                                                               \
    WITH_SCRATCH(accumulate, sw_accumulate_problem)                                                \
    PLAIN(merge_cells, sw_merge_problem)                                                           \
    PLAIN(round_cells, sw_round_problem)                                                           \
    X(histogram_channels,                                                                          \
      (const sw_call *call, const sw_histogram_problem *const *problems, int32_t count),           \
      (call, problems, count))

#define SW_DECLARE_SLOT(name, parameters, arguments) sw_status sw_gpu_##name parameters;
#define SW_DECLARE_PLAIN(name, type)                                                               \
    sw_status sw_gpu_##name(const sw_call *call, const type *problem);
#define SW_DECLARE_WITH_SCRATCH(name, type)                                                        \
    SW_DECLARE_PLAIN(name, type)                                                                   \
    sw_scratch sw_gpu_##name##_scratch(void *device, const type *problem);

SW_GPU_RUNTIME_SLOTS(SW_DECLARE_SLOT)
SW_GPU_OPERATION_SLOTS(SW_DECLARE_SLOT, SW_DECLARE_PLAIN, SW_DECLARE_WITH_SCRATCH)

/* This one is not in the list, because the table's function returns nothing. */
sw_status sw_gpu_stream_destroy(const sw_call *call);
