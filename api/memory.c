/* Allocation and fill. */
#include "memory.h"

#include "array.h"
#include "layout.h"
#include "stream.h"

#include <inttypes.h>
#include <string.h>

/* Follows the failed `alloc` at once, while the thread still holds the backend's reason. */
static sw_status explain_shortage(const sw_stream *stream, uint64_t bytes) {
    const sw_reason cause = *sw_thread_reason();
    const sw_backend *table = &stream->device->table;
    const sw_call call = sw_call_on(stream);
    sw_text message = {""};
    sw_append(&message, "%s: out of memory: %" PRIu64 " bytes were asked for", table->name, bytes);
    uint64_t free_bytes = 0;
    uint64_t total_bytes = 0;
    if (table->memory_info && table->memory_info(&call, &free_bytes, &total_bytes) == SW_OK) {
        sw_append(&message, ", and %" PRIu64 " of %" PRIu64 " are free", free_bytes, total_bytes);
    }
    if (cause.text[0]) {
        sw_append(&message, "; %.*s", (int)sizeof cause.text, cause.text);
    }
    return SW_FAIL(SW_ERROR_OUT_OF_MEMORY, "%s", message.chars);
}

/* Running out of memory leaves the last error alone, because the caller may manage with less. */
static sw_status try_alloc(const sw_stream *stream, uint64_t bytes, void **memory) {
    const uint64_t mask = SW_ALLOC_ALIGNMENT - 1;
    const uint64_t limit = INT64_MAX & ~mask;
    if (bytes > limit) {
        return SW_FAIL(SW_ERROR_SIZE_OVERFLOW,
                       "bytes is %" PRIu64 ", which overflows: the limit is %" PRIu64, bytes,
                       limit);
    }
    void *allocated = NULL;
    if (bytes > 0) {
        const sw_device *device = stream->device;
        const sw_call call = sw_call_on(stream);
        const sw_status status = device->table.alloc(&call, (bytes + mask) & ~mask, &allocated);
        SW_TRY(status == SW_ERROR_OUT_OF_MEMORY ? status
                                                : sw_slot_status(device, status, call.why));
    }
    *memory = allocated;
    return SW_OK;
}

sw_status sw_alloc(sw_stream *stream, uint64_t bytes, void **memory) {
    SW_TRY(sw_require(stream, "stream"));
    SW_TRY(sw_require(memory, "memory"));
    const sw_status status = try_alloc(stream, bytes, memory);
    return status == SW_ERROR_OUT_OF_MEMORY ? explain_shortage(stream, bytes) : status;
}

sw_status sw_alloc_scratch(sw_stream *stream, sw_scratch wanted, void **scratch, uint64_t *bytes) {
    for (*bytes = wanted.preferred; *bytes > wanted.least; *bytes /= 2) {
        const sw_status status = try_alloc(stream, *bytes, scratch);
        if (status != SW_ERROR_OUT_OF_MEMORY) {
            return status;
        }
    }
    *bytes = wanted.least;
    return sw_alloc(stream, *bytes, scratch);
}

sw_status sw_free(sw_stream *stream, void *memory) {
    SW_TRY(sw_require(stream, "stream"));
    return memory ? SW_CALL_SLOT(stream, free, memory) : SW_OK;
}

static sw_status queue_fill(const sw_stream *stream, void *to, const sw_layout *layout,
                            int64_t width, const void *value) {
    sw_fill_problem problem = {.size = sizeof problem, .to = to, .layout = *layout, .width = width};
    memcpy(problem.value, value, (size_t)width);
    return SW_CALL_SLOT(stream, fill, &problem);
}

sw_status sw_fill_checked(const sw_stream *stream, const sw_array *array, const void *value) {
    char *start = NULL;
    const sw_layout layout = sw_layout_in_memory_order(array, &start);
    return queue_fill(stream, start, &layout, (int64_t)sw_type_bytes(array->type), value);
}

sw_status sw_fill_one(const sw_stream *stream, void *to, int64_t width, const void *value) {
    const sw_layout layout = sw_layout_make(0, NULL, (sw_strides){.width = width}, (sw_strides){0});
    return queue_fill(stream, to, &layout, width, value);
}

sw_status sw_fill_zero(const sw_stream *stream, const sw_array *array) {
    static const uint64_t zero[2];
    return sw_fill_checked(stream, array, zero);
}

sw_status sw_fill(sw_stream *stream, const sw_array *array, const void *value) {
    sw_operand operand;
    SW_TRY(sw_check_operand(stream, "array", array, SW_WRITE, &operand));
    SW_TRY(sw_require(value, "value"));
    return operand.count > 0 ? sw_fill_checked(stream, array, value) : SW_OK;
}
