/* Which elements make each result of a reduction or histogram: --axis and --offsets. */
#ifndef SPANWIDE_CLI_PARTITION_H
#define SPANWIDE_CLI_PARTITION_H

#include "job.h"

typedef struct partition {
    /* As the user gave them. */
    int64_t given_axes[SW_MAX_DIMS];
    size_t given_axis_count;
    const char *offsets_path;
    type_option offsets_dtype;

    /* Set by partition_resolve. */
    uint32_t axes;       /* as in sw_reduce_options */
    host_array *offsets; /* NULL without --offsets */
    array_shape results; /* it has fewer than SW_MAX_DIMS axes */
    int32_t empty_axis;  /* one that is reduced and has length 0; otherwise -1 */
} partition;

exit_status partition_add_axis(partition *parts, const char *text);

/* Checks the axes against the input, loads the offsets, and adds both to the job's report. */
exit_status partition_resolve(partition *parts, job *self, const host_array *input);

/* Prints the error for an SW_FAULT_OFFSET. */
void partition_explain(const partition *parts, const host_array *input, const sw_fault *fault);

#endif
