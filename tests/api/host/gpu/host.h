/* A host that uses the vendor's runtime itself, beside the library, on a real GPU or on the
 * stand-in for AMD's runtime. */
#pragma once

#include "tests/api/host/gpu/vendor_runtime.h"
#include "tests/api/host/process.h"

#include <stdlib.h>

#define ASSERT_GPU(call)                                                                           \
    do {                                                                                           \
        const GPU(Error_t) error_ = (call);                                                        \
        ck_assert_msg(error_ == GPU(Success), "%s gave %s", #call, GPU(GetErrorName)(error_));     \
    } while (0)

enum {
    MIB = 1 << 20
};

/* The interpreter of AMD's code is far slower than a GPU, so it gets less of the same work. */
#define SCALED(amount) ((amount) >> (getenv("SPANWIDE_AMD_GPU") ? 5 : 0))

/* A workload has enough rows for many blocks, and for scratch from the pool. */
#define GPU_ROWS SCALED(5 << 11)

/* Wraps a non-blocking stream of the host's. It lasts until the test ends. */
sw_stream *wrap_new_stream(sw_device *device);

/* Nothing that is queued on the stream after `hold` runs before `release`, which fails the test if
 * a call has waited for it. Run each kernel once beforehand: loading one may wait for the device.
 * One stream is held at a time. */
void hold(GPU(Stream_t) stream);
void release(void);

/* This leaves time for any work that is not held to finish. */
enum {
    PAUSE_MILLISECONDS = 50
};
void pause_briefly(void);

uint64_t hosts_free_bytes(void);

/* Tells whether the library does without the vendor's pool. */
bool uses_plain_pool(void);

bool is_all(const void *bytes, size_t count, unsigned char value);

void add_stream_tests(TCase *tests);
void add_graph_tests(TCase *tests);
void add_memory_tests(TCase *tests);
void add_process_tests(TCase *tests);
void add_plain_pool_tests(TCase *tests);
