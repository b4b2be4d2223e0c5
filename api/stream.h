/* A stream, and calling a backend on it. */
#ifndef SW_API_STREAM_H
#define SW_API_STREAM_H

#include "device.h"

/* The operations that take resources. A fault's ticket ends in one of these. */
typedef enum sw_operation {
    SW_OPERATION_REDUCE = 1,
    SW_OPERATION_HISTOGRAM,
    SW_OPERATION_SCATTER,
    SW_OPERATION_GATHER,
    SW_OPERATION_END
} sw_operation;

struct sw_stream {
    sw_device *device;
    void *native;
    bool owns_native;
    sw_fault *fault; /* device memory */
    /* Never reset, because a captured graph can replay its operations without telling us. */
    uint64_t tickets_issued;
};

const char *sw_operation_name(sw_operation operation);

/* A call with no scratch and no fault record, whose reason is the thread's own buffer. */
sw_call sw_call_on(const sw_stream *stream);

/* Calls a slot that needs no more than that. A failure sets the last error. */
#define SW_CALL_SLOT(stream, slot, ...)                                                            \
    sw_slot_status((stream)->device,                                                               \
                   (stream)->device->table.slot((sw_call[]){sw_call_on(stream)}, __VA_ARGS__),     \
                   sw_thread_reason())

sw_reason *sw_thread_reason(void);

/* Waits, and leaves any fault for sw_sync. */
sw_status sw_stream_wait(const sw_stream *stream);

/* Destroys a default stream once all its work is done, the freeing of its fault record included.
 * A GPU's pool that is destroyed with a free still queued keeps its memory for the time being. */
void sw_stream_retire(sw_stream *stream);

/* `what` names an action that waits for the device, which a capture cannot hold. */
SW_CHECKED sw_status sw_refuse_if_captured(const sw_stream *stream, const char *what);

/* Queues the reset of a fault record in device memory. */
SW_CHECKED sw_status sw_clear_fault(const sw_stream *stream, sw_fault *record);

/* The ticket with which the next operation may claim the stream's fault record. */
uint64_t sw_issue_ticket(sw_stream *stream, sw_operation operation);

#endif
