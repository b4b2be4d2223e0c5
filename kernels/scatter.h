/* Between scatter.c, which plans scatter and gather, and their kernels. */
#ifndef SW_KERNELS_SCATTER_H
#define SW_KERNELS_SCATTER_H

#include "gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sw_move_mode {
    SW_MOVE_GATHER,
    SW_MOVE_SCATTER,        /* every item writes */
    SW_MOVE_SCATTER_WINNERS /* only the items in `winners` write */
} sw_move_mode;

/* For each slot that a piece of the items names, the last item that does. An entry is 0, or the
 * item's number within the piece plus 1; a piece has at most 2^31 items. */
typedef struct sw_winners {
    uint32_t *entries;
    /* 0: there is an entry for every slot. Otherwise the entries are an open hash table of mask +
     * 1, at most half full, and an entry's slot is found by reading its item's index. */
    uint32_t hash_mask;
} sw_winners;

typedef struct sw_index_args {
    char *table;
    char *values;
    const char *index;
    sw_layout items;
    sw_layout row;  /* of words */
    uint64_t begin; /* the items of this piece */
    uint64_t end;
    uint64_t slots;
    int64_t slot_stride;
    uint64_t index_sign_bit; /* 0 for an unsigned type */
    uint64_t base;
    uint32_t index_width;
    uint32_t word_bytes;
    sw_move_mode mode;
    sw_winners winners;
    sw_fault_sink faults;
} sw_index_args;

/* For contiguous 32- or 64-bit indices and contiguous one-word rows. It has no winners. */
sw_gpu_error sw_launch_move_dense(const sw_launch *launch, const sw_index_args *args);
sw_gpu_error sw_launch_move_rows(const sw_launch *launch, const sw_index_args *args);
sw_gpu_error sw_launch_claim_slots(const sw_launch *launch, const sw_index_args *args);

#ifdef __cplusplus
}
#endif

#endif
