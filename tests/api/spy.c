#include "spy.h"

#include "cpu_ref.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ARENA_BYTES = 1 << 30,
    POISON = 0xa5
};

spy_state spy;

static const sw_backend *const reference = &sw_cpu_ref_backend;
static unsigned char *arena;
static uint64_t arena_used;

static void unlock(void) {
    ck_assert_int_eq(mprotect(arena, ARENA_BYTES, PROT_READ | PROT_WRITE), 0);
}

static sw_status lock(sw_status status) {
    ck_assert_int_eq(mprotect(arena, ARENA_BYTES, PROT_NONE), 0);
    return status;
}

static void assert_on_device(const void *memory) {
    ck_assert_msg((uintptr_t)memory - (uintptr_t)arena < arena_used, "not device memory");
}

static sw_status count_devices(int32_t *count, sw_reason *why) {
    (void)why;
    *count = 2;
    return SW_OK;
}

static sw_status open_spy(int32_t ordinal, void **device, sw_device_description *description,
                          sw_reason *why) {
    (void)ordinal;
    const sw_status status = reference->open(0, device, description, why);
    description->host_memory = 0;
    return status;
}

static sw_status allocate(const sw_call *call, uint64_t bytes, void **memory) {
    ck_assert(bytes > 0 && bytes % SW_ALLOC_ALIGNMENT == 0);
    if (bytes > ARENA_BYTES - arena_used || (spy.largest_alloc > 0 && bytes > spy.largest_alloc)) {
        snprintf(call->why->text, sizeof call->why->text, "the arena is full");
        return SW_ERROR_OUT_OF_MEMORY;
    }
    unlock();
    *memory = memset(arena + arena_used, POISON, bytes);
    arena_used += bytes;
    spy.allocs++;
    return lock(SW_OK);
}

static sw_status release(const sw_call *call, void *memory) {
    (void)call;
    assert_on_device(memory);
    spy.frees++;
    return SW_OK;
}

static sw_status stream_create(const sw_call *call, void **stream) {
    (void)call;
    *stream = calloc(1, sizeof(spy_stream));
    spy.streams++;
    return SW_OK;
}

static void stream_destroy(const sw_call *call) {
    free(call->stream);
    spy.streams--;
}

static sw_status stream_is_captured(const sw_call *call, int32_t *captured) {
    *captured = ((const spy_stream *)call->stream)->captured;
    return SW_OK;
}

static sw_status stream_wait(const sw_call *call) {
    ck_assert_msg(!((const spy_stream *)call->stream)->captured, "waited during a capture");
    spy.waits++;
    return SW_OK;
}

/* Unlocks the memory, unless the spy is failing. */
static int launch(const sw_call *call) {
    if (spy.failing) {
        snprintf(call->why->text, sizeof call->why->text, "the spy fell over at 100%%s");
        return 0;
    }
    spy.launches++;
    spy.last_stream = call->stream;
    unlock();
    return 1;
}

static int launch_operation(const sw_call *call) {
    ck_assert_int_eq(fegetround(), FE_TONEAREST);
    ck_assert_uint_ge(call->scratch_bytes, spy.scratch.least);
    ck_assert_uint_eq((uintptr_t)call->scratch % SW_WORKSPACE_ALIGNMENT, 0);
    spy.last_scratch = call->scratch;
    spy.last_scratch_bytes = call->scratch_bytes;
    const int launched = launch(call);
    if (launched && call->scratch_bytes > 0) {
        assert_on_device((char *)call->scratch + call->scratch_bytes - 1);
        memset(call->scratch, POISON, call->scratch_bytes);
    }
    return launched;
}

static sw_status upload(const sw_call *call, void *to, const void *from, uint64_t bytes) {
    assert_on_device(to);
    stream_wait(call);
    return launch(call) ? lock(reference->upload(call, to, from, bytes)) : SW_ERROR_DEVICE;
}

static sw_status download(const sw_call *call, void *to, const void *from, uint64_t bytes) {
    assert_on_device(from);
    stream_wait(call);
    unlock();
    return lock(reference->download(call, to, from, bytes));
}

static sw_status fill(const sw_call *call, const sw_fill_problem *problem) {
    assert_on_device(problem->to);
    return launch(call) ? lock(reference->fill(call, problem)) : SW_ERROR_DEVICE;
}

static sw_status copy(const sw_call *call, const sw_copy_problem *problem) {
    assert_on_device(problem->to);
    assert_on_device(problem->from);
    return launch(call) ? lock(reference->copy(call, problem)) : SW_ERROR_DEVICE;
}

static sw_scratch with_spy_scratch(sw_scratch own) {
    return (sw_scratch){own.least + spy.scratch.least, own.preferred + spy.scratch.preferred};
}

#define OPERATION_SLOTS(name, problem_type)                                                        \
    static sw_scratch name##_scratch(void *device, const problem_type *problem) {                  \
        ck_assert_int_eq(fegetround(), FE_TONEAREST);                                              \
        return reference->name##_scratch                                                           \
                   ? with_spy_scratch(reference->name##_scratch(device, problem))                  \
                   : spy.scratch;                                                                  \
    }                                                                                              \
    static sw_status name(const sw_call *call, const problem_type *problem) {                      \
        return launch_operation(call) ? lock(reference->name(call, problem)) : SW_ERROR_DEVICE;    \
    }

OPERATION_SLOTS(reduce, sw_reduce_problem)
OPERATION_SLOTS(reduce_parts, sw_reduce_problem)
OPERATION_SLOTS(histogram, sw_histogram_problem)
OPERATION_SLOTS(scatter, sw_index_problem)
OPERATION_SLOTS(gather, sw_index_problem)

static void register_spy(void) {
    static sw_backend table;
    table = (sw_backend){.size = sizeof table,
                         .abi = SW_BACKEND_ABI,
                         .name = "spy",
                         .count_devices = count_devices,
                         .open = open_spy,
                         .close = reference->close,
                         .alloc = allocate,
                         .free = release,
                         .upload = upload,
                         .download = download,
                         .fill = fill,
                         .copy = copy,
                         .stream_create = stream_create,
                         .stream_destroy = stream_destroy,
                         .stream_wait = stream_wait,
                         .stream_is_captured = stream_is_captured,
                         .reduce_scratch = reduce_scratch,
                         .reduce = reduce,
                         .histogram_scratch = histogram_scratch,
                         .histogram = histogram,
                         .scatter_scratch = scatter_scratch,
                         .scatter = scatter,
                         .gather_scratch = gather_scratch,
                         .gather = gather,
                         .reduce_parts_scratch = reduce_parts_scratch,
                         .reduce_parts = reduce_parts,
                         .features = reference->features};
    arena = mmap(NULL, ARENA_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(arena, MAP_FAILED);
    ASSERT_OK(sw_register_backend(&table));
}

static void assert_nothing_leaked(void) {
    ck_assert_int_eq(spy.allocs, spy.frees);
    ck_assert_int_eq(spy.streams, 0);
}

void use_spy(TCase *tests) {
    tcase_add_checked_fixture(tests, register_spy, assert_nothing_leaked);
    use_device(tests, "spy");
}
