/* `reduce --by` reduces the rows of an array by their keys. It holds both in memory. */
#pragma once

#include "cli/commands/command.h"
#include "cli/stream/job.h"

typedef struct grouping {
    const char *keys_path;
    type_option keys_dtype;
    int64_t groups; /* It is -1 if the largest key decides. */
    int64_t base;
} grouping;

/* The input is the call's second operand. `options` has the flags and the ddof. */
exit_status reduce_groups(const invocation *call, job *self, const grouping *by, sw_reduce_op op,
                          sw_reduce_options options, sw_type out_type);
