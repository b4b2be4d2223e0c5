/* Memory, pools and streams are heap blocks, so that ASan sees overruns, stale uses and leaks. */
#include "emu_runtime.h"

#include <malloc.h>
#include <spanwide.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The signatures are the vendors', and most have arguments that mean nothing here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

static _Thread_local char last_cause[400];
static atomic_size_t allocated_bytes;

emuError_t emu_fail(emuError_t error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last_cause, sizeof last_cause, format, arguments);
    va_end(arguments);
    return error;
}

const char *emuGetErrorName(emuError_t error) {
    static const char *const names[] = {"emuSuccess", "emuErrorMemoryAllocation",
                                        "emuErrorInvalidConfiguration", "emuErrorDivergence"};
    return names[error];
}

const char *emuGetErrorString(emuError_t error) {
    return error == emuSuccess ? "no error" : last_cause;
}

static emuError_t check_handle(const void *handle) {
    return handle ? emuSuccess : emu_fail(emuErrorMemoryAllocation, "the host is out of memory");
}

emuError_t emuMemPoolCreate(emuMemPool_t *pool, const struct emuMemPoolProps *properties) {
    *pool = malloc(1);
    return check_handle(*pool);
}

emuError_t emuMemPoolDestroy(emuMemPool_t pool) {
    free(pool);
    return emuSuccess;
}

emuError_t emuMemPoolSetAttribute(emuMemPool_t pool, enum emuMemPoolAttr name, void *value) {
    return emuSuccess;
}

/* A pool keeps nothing back: what it has reserved is what is in use. */
emuError_t emuMemPoolGetAttribute(emuMemPool_t pool, enum emuMemPoolAttr name, void *value) {
    *(uint64_t *)value = name == emuMemPoolAttrReleaseThreshold ? 0 : allocated_bytes;
    return emuSuccess;
}

static size_t unallocated_bytes(void) {
    const size_t allocated = allocated_bytes;
    return allocated < EMU_MEMORY_BYTES ? EMU_MEMORY_BYTES - allocated : 0;
}

emuError_t emuMallocFromPoolAsync(void **memory, size_t bytes, emuMemPool_t pool,
                                  emuStream_t stream) {
    if (bytes > unallocated_bytes() || posix_memalign(memory, SW_ALLOC_ALIGNMENT, bytes) != 0) {
        return emu_fail(emuErrorMemoryAllocation, "no room for %zu bytes", bytes);
    }
    memset(*memory, EMU_POISON, bytes);
    allocated_bytes += malloc_usable_size(*memory);
    return emuSuccess;
}

emuError_t emuFreeAsync(void *memory, emuStream_t stream) {
    allocated_bytes -= malloc_usable_size(memory);
    free(memory);
    return emuSuccess;
}

emuError_t emuMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
    *free_bytes = unallocated_bytes();
    *total_bytes = EMU_MEMORY_BYTES;
    return emuSuccess;
}

emuError_t emuMemcpyAsync(void *to, const void *from, size_t bytes, enum emuMemcpyKind kind,
                          emuStream_t stream) {
    memcpy(to, from, bytes);
    return emuSuccess;
}

emuError_t emuMemsetAsync(void *to, int byte, size_t bytes, emuStream_t stream) {
    memset(to, byte, bytes);
    return emuSuccess;
}

emuError_t emuStreamCreateWithFlags(emuStream_t *stream, unsigned flags) {
    *stream = malloc(1);
    return check_handle(*stream);
}

emuError_t emuStreamDestroy(emuStream_t stream) {
    free(stream);
    return emuSuccess;
}

emuError_t emuStreamSynchronize(emuStream_t stream) {
    return emuSuccess;
}

emuError_t emuStreamIsCapturing(emuStream_t stream, enum emuStreamCaptureStatus *status) {
    *status = emuStreamCaptureStatusNone;
    return emuSuccess;
}

/* NOLINTEND(misc-unused-parameters) */
