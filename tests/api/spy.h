/* The backend "spy": the reference, behaving like a GPU and keeping count. It has two devices and
 * streams, and its memory crashes anything but its own slots that touches it. */
#ifndef SW_TESTS_SPY_H
#define SW_TESTS_SPY_H

#include "support/arrays.h"
#include "support/messages.h"

/* A native stream. Waiting for one that is captured fails the test. */
typedef struct spy_stream {
    int32_t captured;
} spy_stream;

typedef struct spy_state {
    /* Set by tests. */
    uint64_t largest_alloc; /* anything larger is out of memory; 0 for no limit */
    sw_scratch scratch;     /* what every operation asks for, on top of the reference's needs */
    int failing;            /* queuing work gives SW_ERROR_DEVICE */

    /* Set by the slots. */
    int64_t allocs;
    int64_t frees;
    int64_t streams;  /* alive now */
    int64_t launches; /* slots that write to device memory */
    int64_t waits;    /* slots that may wait */
    void *last_stream;
    void *last_scratch;
    uint64_t last_scratch_bytes;
} spy_state;

extern spy_state spy;

/* Opens the spy as test_device. Each test must free what it allocates, and so must the library. */
void use_spy(TCase *tests);

#endif
