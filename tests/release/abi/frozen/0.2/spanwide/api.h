/* The whole public API as one table, for an application that opens the library with dlopen and
 * links nothing. examples/dlopen_host.c shows it in use. */
#ifndef SPANWIDE_API_H
#define SPANWIDE_API_H

#include <spanwide.h>
#include <spanwide/accumulator.h>
#include <spanwide/backend.h>

#ifdef __cplusplus
extern "C" {
#endif

/* This rises with each release that adds functions. */
#define SW_API_VERSION 2U

/* New functions go at the end. */
#define SW_API_FUNCTIONS(X)                                                                        \
    X(sw_version)                                                                                  \
    X(sw_status_text)                                                                              \
    X(sw_last_error)                                                                               \
    X(sw_open)                                                                                     \
    X(sw_close)                                                                                    \
    X(sw_device_get_info)                                                                          \
    X(sw_list_backends)                                                                            \
    X(sw_list_settings)                                                                            \
    X(sw_parse_size)                                                                               \
    X(sw_set_log)                                                                                  \
    X(sw_trace_flush)                                                                              \
    X(sw_default_stream)                                                                           \
    X(sw_stream_create)                                                                            \
    X(sw_stream_wrap)                                                                              \
    X(sw_stream_native)                                                                            \
    X(sw_stream_destroy)                                                                           \
    X(sw_sync)                                                                                     \
    X(sw_event_create)                                                                             \
    X(sw_event_destroy)                                                                            \
    X(sw_event_native)                                                                             \
    X(sw_event_record)                                                                             \
    X(sw_stream_wait_event)                                                                        \
    X(sw_event_is_done)                                                                            \
    X(sw_event_sync)                                                                               \
    X(sw_event_elapsed)                                                                            \
    X(sw_alloc)                                                                                    \
    X(sw_alloc_zeroed)                                                                             \
    X(sw_free)                                                                                     \
    X(sw_pinned_alloc)                                                                             \
    X(sw_pinned_free)                                                                              \
    X(sw_memory_get_stats)                                                                         \
    X(sw_memory_reset_peak)                                                                        \
    X(sw_memory_set_limit)                                                                         \
    X(sw_memory_trim)                                                                              \
    X(sw_set_allocator)                                                                            \
    X(sw_array_wrap)                                                                               \
    X(sw_array_alloc)                                                                              \
    X(sw_array_alloc_zeroed)                                                                       \
    X(sw_array_count)                                                                              \
    X(sw_fill)                                                                                     \
    X(sw_copy)                                                                                     \
    X(sw_upload)                                                                                   \
    X(sw_download)                                                                                 \
    X(sw_view_reshape)                                                                             \
    X(sw_view_broadcast)                                                                           \
    X(sw_view_transpose)                                                                           \
    X(sw_view_slice)                                                                               \
    X(sw_reduce_op_name)                                                                           \
    X(sw_reduce_type)                                                                              \
    X(sw_reduce)                                                                                   \
    X(sw_bin_edges)                                                                                \
    X(sw_histogram)                                                                                \
    X(sw_bincount)                                                                                 \
    X(sw_joint_histogram)                                                                          \
    X(sw_channel_histograms)                                                                       \
    X(sw_scatter)                                                                                  \
    X(sw_gather)                                                                                   \
    X(sw_distribution_name)                                                                        \
    X(sw_random)                                                                                   \
    X(sw_register_backend)                                                                         \
    X(sw_accumulator_create)                                                                       \
    X(sw_accumulator_destroy)                                                                      \
    X(sw_accumulator_reset)                                                                        \
    X(sw_accumulator_update)                                                                       \
    X(sw_accumulator_merge)                                                                        \
    X(sw_accumulator_round)                                                                        \
    X(sw_accumulator_get_info)                                                                     \
    X(sw_accumulator_carry)                                                                        \
    X(sw_accumulator_export)                                                                       \
    X(sw_accumulator_import)                                                                       \
    X(sw_open_nth)                                                                                 \
    X(sw_device_sync)                                                                              \
    X(sw_set_last_error)                                                                           \
    X(sw_memory_set_cache_limit)                                                                   \
    X(sw_stream_fault_record)                                                                      \
    X(sw_scatter_along_axis)                                                                       \
    X(sw_gather_along_axis)                                                                        \
    X(sw_scan)                                                                                     \
    X(sw_dot)                                                                                      \
    X(sw_sparse_product)                                                                           \
    X(sw_fma)

/* Each member has the name and the type of its function: api->sw_open(NULL, &device). */
typedef struct sw_api {
    size_t size;
    uint64_t version; /* This is the library's own SW_API_VERSION. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares a member */
#ifdef __cplusplus
#define SW_API_MEMBER(function) __typeof__(::function) *function;
#else
#define SW_API_MEMBER(function) __typeof__(function) *function;
#endif
    /* NOLINTEND(bugprone-macro-parentheses) */
    SW_API_FUNCTIONS(SW_API_MEMBER)
#undef SW_API_MEMBER
} sw_api;

/* This is the one symbol to look up. Pass SW_API_VERSION. It returns a table with at least that
 * version's functions, valid for the life of the process; or NULL if the library is older. */
SW_API const sw_api *sw_get_api(uint64_t version);

#ifdef __cplusplus
}
#endif

#endif
