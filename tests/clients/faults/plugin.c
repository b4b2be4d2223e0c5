#include "tests/clients/faults/planted.h"

#include <stdlib.h>
#include <string.h>

bool is_planted(const char *operation, const char *fault) {
    const char *choice = getenv("PLANTED_FAULT");
    const size_t length = strlen(operation);
    return choice != NULL && strncmp(choice, operation, length) == 0 && choice[length] == ':' &&
           strcmp(choice + length + 1, fault) == 0;
}

int64_t planted_wrap(const char *operation) {
    return is_planted(operation, "wraps-2p31")   ? (int64_t)1 << 31
           : is_planted(operation, "wraps-2p32") ? (int64_t)1 << 32
                                                 : 0;
}

void plant_dropped_tail(const char *operation, sw_layout *layout) {
    if (is_planted(operation, "drops-tail") && layout->ndim == 1 && layout->count > 256) {
        layout->count = layout->shape[0] = layout->count / 4 * 4;
    }
}

void plant_overrun(const char *operation, void *output, int64_t bytes) {
    unsigned char *start = output;
    if (is_planted(operation, "past-the-end")) {
        start[bytes] = 0;
    }
    if (is_planted(operation, "before-the-start")) {
        start[-1] = 0;
    }
}

sw_layout next_run(const sw_layout *layout, int64_t position, int64_t modulus, int64_t offsets[2]) {
    sw_layout run = *layout;
    offsets[0] = offsets[1] = 0;
    if (modulus == 0 || layout->ndim != 1) {
        return run;
    }
    run.count = layout->count - position;
    for (int operand = 0; operand < 2; operand++) {
        const int64_t stride = layout->strides[operand][0];
        offsets[operand] = position * stride % modulus;
        if (stride > 0 && (modulus - 1 - offsets[operand]) / stride < run.count) {
            run.count = (modulus - 1 - offsets[operand]) / stride + 1;
        }
    }
    run.shape[0] = run.count;
    return run;
}

static sw_scratch reduce_scratch(void *device, const sw_reduce_problem *problem) {
    (void)device;
    (void)problem;
    return (sw_scratch){SCRATCH_BYTES, 4 * SCRATCH_BYTES};
}

static sw_status little_memory(const sw_call *call, uint64_t *free_bytes, uint64_t *total_bytes) {
    (void)call;
    *free_bytes = *total_bytes = (uint64_t)1 << 30;
    return SW_OK;
}

static sw_status misaligned_alloc(const sw_call *call, uint64_t bytes, void **memory) {
    const sw_status status = sw_cpu_ref_backend.alloc(call, bytes + SW_ALLOC_ALIGNMENT, memory);
    if (status == SW_OK) {
        *memory = (char *)*memory + SW_WORKSPACE_ALIGNMENT;
    }
    return status;
}

static sw_status misaligned_free(const sw_call *call, void *memory) {
    return sw_cpu_ref_backend.free(call, (char *)memory - SW_WORKSPACE_ALIGNMENT);
}

/* Every report must carry these names as text. */
static sw_status open_with_odd_name(int32_t ordinal, void **device,
                                    sw_device_description *description, sw_reason *why) {
    static const char name[] = "<a> & \"b\t\r\n \x01 \xc3\xa9 \xef\xbf\xbf";
    static const char driver[] = "not UTF-8: \xff";
    const sw_status status = sw_cpu_ref_backend.open(ordinal, device, description, why);
    memcpy(description->name, name, sizeof name);
    memcpy(description->driver, driver, sizeof driver);
    return status;
}

const sw_backend *sw_backend_entry(uint64_t abi, sw_reason *why) {
    (void)abi;
    (void)why;
    static sw_backend table;
    table = sw_cpu_ref_backend;
    table.name = "planted";
    table.fill = planted_fill;
    table.copy = planted_copy;
    table.reduce_scratch = reduce_scratch;
    table.reduce = planted_reduce;
    table.reduce_parts = planted_reduce_parts;
    table.histogram = is_planted("histogram", "missing") ? NULL : planted_histogram;
    table.histogram_channels = table.histogram != NULL ? planted_channels : NULL;
    table.scatter = planted_scatter;
    table.gather = planted_gather;
    table.random = is_planted("random", "missing") ? NULL : planted_random;
    table.scan = planted_scan;
    table.sparse_product = planted_sparse_product;
    table.fma = planted_fma;
    plant_blocks(&table);
    plant_dot(&table);
    plant_cells(&table);
    plant_keys(&table);
    plant_booleans(&table);
    if (is_planted("histogram", "no-features")) {
        table.features = 0;
    }
    if (is_planted("alloc", "misaligned")) {
        table.alloc = misaligned_alloc;
        table.free = misaligned_free;
    }
    if (is_planted("device", "odd-name")) {
        table.open = open_with_odd_name;
    }
    if (is_planted("device", "little-memory")) {
        table.memory_info = little_memory;
    }
    if (is_planted("device", "32-bit-sizes")) {
        table.max_elements = INT32_MAX;
    }
    return &table;
}
