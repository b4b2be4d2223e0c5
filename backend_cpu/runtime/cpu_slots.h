/* The families define these functions, and table.c puts them in the backend's table. */
#pragma once

#include <spanwide/backend.h>

sw_status cpu_alloc(const sw_call *call, uint64_t bytes, void **memory);
sw_status cpu_free(const sw_call *call, void *memory);
sw_status cpu_memory_info(const sw_call *call, uint64_t *free_bytes, uint64_t *total_bytes);
sw_status cpu_transfer(const sw_call *call, void *to, const void *from, uint64_t bytes);
sw_status cpu_fill(const sw_call *call, const sw_fill_problem *problem);
sw_status cpu_copy(const sw_call *call, const sw_copy_problem *problem);
sw_scratch cpu_reduce_scratch(void *device, const sw_reduce_problem *problem);
sw_status cpu_reduce(const sw_call *call, const sw_reduce_problem *problem);
sw_scratch cpu_reduce_by_key_scratch(void *device, const sw_by_key_problem *problem);
sw_status cpu_reduce_by_key(const sw_call *call, const sw_by_key_problem *problem);
sw_scratch cpu_histogram_scratch(void *device, const sw_histogram_problem *problem);
sw_status cpu_histogram(const sw_call *call, const sw_histogram_problem *problem);
sw_scratch cpu_scatter_scratch(void *device, const sw_index_problem *problem);
sw_status cpu_scatter(const sw_call *call, const sw_index_problem *problem);
sw_status cpu_gather(const sw_call *call, const sw_index_problem *problem);
sw_status cpu_sparse_product(const sw_call *call, const sw_sparse_problem *problem);
sw_status cpu_fma(const sw_call *call, const sw_fma_problem *problem);
sw_status cpu_scan(const sw_call *call, const sw_scan_problem *problem);
sw_status cpu_random(const sw_call *call, const sw_random_problem *problem);
sw_scratch cpu_accumulate_scratch(void *device, const sw_accumulate_problem *problem);
sw_status cpu_accumulate(const sw_call *call, const sw_accumulate_problem *problem);
sw_status cpu_merge_cells(const sw_call *call, const sw_merge_problem *problem);
sw_status cpu_round_cells(const sw_call *call, const sw_round_problem *problem);
