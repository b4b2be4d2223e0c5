/* The reference's slots, and its one way to report a fault. */
#pragma once

#include <spanwide/backend.h>

sw_status ref_alloc(const sw_call *call, uint64_t bytes, void **memory);
sw_status ref_free(const sw_call *call, void *memory);
sw_status ref_memory_info(const sw_call *call, uint64_t *free_bytes, uint64_t *total_bytes);
sw_status ref_transfer(const sw_call *call, void *to, const void *from, uint64_t bytes);
sw_status ref_fill(const sw_call *call, const sw_fill_problem *problem);
sw_status ref_copy(const sw_call *call, const sw_copy_problem *problem);
sw_status ref_reduce(const sw_call *call, const sw_reduce_problem *problem);
sw_scratch ref_reduce_by_key_scratch(void *device, const sw_by_key_problem *problem);
sw_status ref_reduce_by_key(const sw_call *call, const sw_by_key_problem *problem);
sw_status ref_accumulate(const sw_call *call, const sw_accumulate_problem *problem);
sw_status ref_merge_cells(const sw_call *call, const sw_merge_problem *problem);
sw_status ref_round_cells(const sw_call *call, const sw_round_problem *problem);
sw_scratch ref_histogram_scratch(void *device, const sw_histogram_problem *problem);
sw_status ref_histogram(const sw_call *call, const sw_histogram_problem *problem);
sw_scratch ref_scatter_scratch(void *device, const sw_index_problem *problem);
sw_status ref_scatter(const sw_call *call, const sw_index_problem *problem);
sw_status ref_gather(const sw_call *call, const sw_index_problem *problem);
sw_status ref_scan(const sw_call *call, const sw_scan_problem *problem);
sw_status ref_sparse_product(const sw_call *call, const sw_sparse_problem *problem);
sw_status ref_fma(const sw_call *call, const sw_fma_problem *problem);
sw_status ref_random(const sw_call *call, const sw_random_problem *problem);

static inline void ref_report(const sw_call *call, sw_fault_kind kind, int64_t position) {
    sw_fault *record = call->fault;
    if (record->ticket == 0) {
        *record = (sw_fault){.kind = kind, .position = position, .ticket = call->ticket};
    }
    if (record->ticket == call->ticket) {
        record->count++;
        record->position = position < record->position ? position : record->position;
    }
}
