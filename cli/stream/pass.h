/* A pass reads a job's input once, chunk by chunk, for a reduction, a dot or a histogram. */
#pragma once

#include "cli/stream/job.h"
#include "cli/stream/prefetcher.h"

/* The chunks leave this one of an operation's inputs free. */
enum {
    INPUT_EDGES = CHUNK_INPUTS
};

typedef struct pass {
    source *data;
    source *weights; /* The weights and the offsets may be NULL. */
    source *offsets;
    /* A block of one chunk runs this operation, whose results are described whole. */
    operation op;
    /* A block of several chunks gets an accumulator of this spec, with the block's shape. */
    sw_accumulator_spec spec;
    int64_t ddof; /* It is rounded with this. */
    /* The results begin with these axes. Each position in them has one reduction or histogram. */
    array_shape kept_shape;
    bool stacked; /* The second result is stored as a part of the first, from its `first` on. */
    /* If set, it checks what had to wait for the length of open-ended sources. It is given the
     * operation's parameters, and must fail if the plan went past the end of one. */
    exit_status (*verify)(const void *parameters);
    /* If set, it changes each checked piece of the first result before that is stored. */
    exit_status (*convert)(const void *parameters, host_array *piece);
} pass;

/* Stores the expected results on rank 0, and those of the whole input on every rank. */
exit_status run_pass(job *self, const pass *request);
