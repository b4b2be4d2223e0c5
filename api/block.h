/* Blocks of device memory: taking them from the pool or the host's allocator, within the limit. */
#ifndef SW_API_BLOCK_H
#define SW_API_BLOCK_H

#include "stream.h"

typedef struct sw_block {
    void *memory;   /* NULL for no bytes */
    uint64_t bytes; /* rounded up */
    sw_device *owner;
    sw_allocator allocator; /* zeroed if it is the backend's */
    bool pinned;
} sw_block;

/* To a multiple of SW_ALLOC_ALIGNMENT. */
SW_CHECKED sw_status sw_round_up(uint64_t bytes, uint64_t *rounded);

SW_CHECKED sw_status sw_take(const sw_stream *stream, uint64_t bytes, sw_block *block);

/* When memory is short, less scratch means more pieces and the same bits. */
SW_CHECKED sw_status sw_take_scratch(const sw_stream *stream, sw_scratch wanted, sw_block *block,
                                     uint64_t *bytes);

/* A stream's own few bytes come from the pool, and outside the account. */
SW_CHECKED sw_status sw_take_uncounted(const sw_stream *stream, uint64_t bytes, void **memory);

/* Pinned blocks too. The stream may be of another opening of the owner. */
sw_status sw_give_back(const sw_stream *stream, const sw_block *block);

/* Takes a block that is gone off its owner's account. */
void sw_write_off(const sw_block *block);

/* After a wait: a pool grows past the limit if one stream allocates before another's free has run.
 */
SW_CHECKED sw_status sw_trim_to_limit(const sw_stream *stream);

#endif
