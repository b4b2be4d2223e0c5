/* Runs operations on host arrays, on one device. */
#ifndef SPANWIDE_CLI_WORKER_H
#define SPANWIDE_CLI_WORKER_H

#include "host_array.h"

enum {
    MAX_INPUTS = 3,
    MAX_RESULTS = 2
};

typedef struct operation {
    const host_array *inputs[MAX_INPUTS]; /* up to the first NULL */
    host_array results[MAX_RESULTS]; /* their names, types and shapes, up to the first unnamed */
    const host_array *initial;       /* if set, results[0] starts as a copy of it */
    bool starts_zeroed;              /* the first result, if there is no `initial` */
    int64_t first; /* if the result is a piece of an array, the position where it starts */
    const void *parameters;
    sw_status (*queue)(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                       const void *parameters);
    /* Prints the error for a fault. NULL if the operation has none. */
    void (*explain)(const struct operation *op, const sw_fault *fault);
} operation;

typedef struct outcome {
    host_array results[MAX_RESULTS];
    size_t count;
    sw_fault fault;
} outcome;

typedef struct worker {
    sw_device *device;
    sw_device_info info;
    /* Inputs stay on the device for the next operation that names them. */
    const host_array *placed[MAX_INPUTS];
    sw_array inputs[MAX_INPUTS];
} worker;

exit_status worker_open(worker *self, const char *choice);

/* A fault is part of the outcome, not a failure. Release the outcome even after a failure. */
exit_status worker_run(worker *self, const operation *op, outcome *out);

/* Both take a zeroed struct too. */
void worker_close(worker *self);
void outcome_release(outcome *out);

#endif
