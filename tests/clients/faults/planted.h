/* A backend that is the reference but for one planted fault. PLANTED_FAULT chooses it, as
 * "OPERATION:FAULT"; without the variable, the backend is right. */
#pragma once

#include "backend_cpu_ref/cpu_ref.h"

#include <stdbool.h>

/* An operation asks for this much when one of its faults involves scratch. */
enum {
    SCRATCH_BYTES = 48
};

bool is_planted(const char *operation, const char *fault);

/* Returns the modulus of offsets, which is 0 unless "wraps-2p31" or "wraps-2p32" is planted. */
int64_t planted_wrap(const char *operation);

/* With "drops-tail", a long run of elements is cut to a multiple of 4. */
void plant_dropped_tail(const char *operation, sw_layout *layout);

/* With "past-the-end" or "before-the-start", it changes the byte next to a dense output. */
void plant_overrun(const char *operation, void *output, int64_t bytes);

/* Finds the longest run of a layout with one axis, from `position`, in which no offset wraps, and
 * its wrapped offsets. Other layouts, and all without a modulus, are one run. */
sw_layout next_run(const sw_layout *layout, int64_t position, int64_t modulus, int64_t offsets[2]);

sw_status planted_fill(const sw_call *call, const sw_fill_problem *problem);
sw_status planted_copy(const sw_call *call, const sw_copy_problem *problem);
sw_status planted_reduce(const sw_call *call, const sw_reduce_problem *problem);
sw_status planted_reduce_parts(const sw_call *call, const sw_reduce_problem *problem);
sw_status planted_moment(const sw_call *call, const sw_reduce_problem *given);
sw_status planted_histogram(const sw_call *call, const sw_histogram_problem *problem);
sw_status planted_channels(const sw_call *call, const sw_histogram_problem *const *problems,
                           int32_t count);
sw_status planted_scatter(const sw_call *call, const sw_index_problem *problem);
sw_status planted_gather(const sw_call *call, const sw_index_problem *problem);
sw_status planted_scan(const sw_call *call, const sw_scan_problem *problem);
sw_status planted_sparse_product(const sw_call *call, const sw_sparse_problem *problem);
sw_status planted_fma(const sw_call *call, const sw_fma_problem *problem);
sw_status planted_random(const sw_call *call, const sw_random_problem *problem);

/* Gives the table pinned memory, and with "zeroed:trusts-the-pool" a pool of one block. */
void plant_blocks(sw_backend *table);

void plant_dot(sw_backend *table);
void plant_keys(sw_backend *table);
void plant_cells(sw_backend *table);
void plant_booleans(sw_backend *table);

/* This comes from a compiler that may fuse, and needs a processor that can. */
void fused_normal_pair(uint32_t radial, uint32_t angular, float *pair);

typedef sw_status (*planted_index_slot)(const sw_call *call, const sw_index_problem *problem);

/* Calls `good`, but with the faults of "add", "extremes", "combine" and "all-or-nothing". */
sw_status planted_modes(planted_index_slot good, const sw_call *call, sw_index_problem problem);
