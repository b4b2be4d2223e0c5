/* These wrap the streams of one of PyTorch's GPUs, and watch their faults without waiting. Nothing
 * here needs the GIL, and one thread at a time may use a GPU. */
#pragma once

#include <spanwide.h>
#include <stdbool.h>

typedef struct wrapped_stream wrapped_stream;

typedef struct gpu_streams {
    sw_device *device;
    wrapped_stream *wrapped;
    sw_fault *copies; /* They are in pinned memory. */
    uint64_t count;
    int64_t last_look; /* It is a time in nanoseconds. */
} gpu_streams;

/* A stream is wrapped once, and for good, because a graph may use its fault record at any time. */
sw_status find_stream(gpu_streams *gpu, void *native, bool can_fault, sw_stream **stream);

/* This reports a fault that an earlier look has found, and waits only then. */
sw_status look_for_faults(gpu_streams *gpu, sw_fault *fault);

/* This waits for the GPU, reports one of its streams' faults, and clears the others. */
sw_status wait_for_faults(gpu_streams *gpu, sw_fault *fault);
