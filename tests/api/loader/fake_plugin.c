/* The reference as a plugin with two devices and one flaw, FLAW. It takes its name from its file,
 * so a test can install it under any name. */
#include "backend_cpu_ref/cpu_ref.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef enum flaw {
    NONE,
    NO_ENTRY, /* the build renames the entry */
    REFUSES,
    WRONG_VERSION,
    CUT_IN_REQUIRED,
    CUT_AFTER_REQUIRED,
    LONGER,
    EMPTY_SLOT,
    FAILS_TO_START,
    NO_DEVICES,
    FAILS_TO_OPEN,
    RUNS_NO_KERNEL,
    LIMITED
} flaw;

static const flaw planted = FLAW;

static char name[32];

/* The slots past `size` stay filled, so a library that ignores `size` behaves differently. */
static struct {
    sw_backend known;
    unsigned char newer[256];
} table;

static sw_status count_devices(int32_t *count, sw_reason *why) {
    if (planted == FAILS_TO_START) {
        snprintf(why->text, sizeof why->text, "the driver is 100%%s asleep");
        return SW_ERROR_DEVICE;
    }
    *count = planted == NO_DEVICES ? 0 : 2;
    return SW_OK;
}

static sw_status open_device(int32_t ordinal, void **device, sw_device_description *description,
                             sw_reason *why) {
    if (planted == FAILS_TO_OPEN) {
        snprintf(why->text, sizeof why->text, "the device is busy");
        return SW_ERROR_DEVICE;
    }
    const sw_status status = sw_cpu_ref_backend.open(0, device, description, why);
    snprintf(description->name, sizeof description->name, "fake device %d", (int)ordinal);
    return status;
}

static sw_status refuse_to_fill(const sw_call *call, const sw_fill_problem *problem) {
    (void)problem;
    snprintf(call->why->text, sizeof call->why->text, "there is no code for this card");
    return SW_ERROR_DEVICE;
}

static size_t table_size(void) {
    switch (planted) {
    case CUT_IN_REQUIRED:
        return offsetof(sw_backend, copy);
    case CUT_AFTER_REQUIRED:
        return offsetof(sw_backend, memory_info);
    case LONGER:
        return sizeof table;
    default:
        return sizeof table.known;
    }
}

__attribute__((constructor)) static void make_table(void) {
    Dl_info self;
    const char *file = dladdr(name, &self) ? strrchr(self.dli_fname, '/') : NULL;
    if (file == NULL || sscanf(file, "/libspanwide-%31[a-z0-9_-]", name) != 1) {
        snprintf(name, sizeof name, "fake");
    }
    memset(table.newer, 0xff, sizeof table.newer);
    table.known = sw_cpu_ref_backend;
    table.known.size = table_size();
    table.known.abi = planted == WRONG_VERSION ? 977 : SW_BACKEND_ABI;
    table.known.name = name;
    table.known.max_elements = planted == LIMITED ? INT32_MAX : 0;
    table.known.count_devices = count_devices;
    table.known.open = open_device;
    if (planted == RUNS_NO_KERNEL) {
        table.known.fill = refuse_to_fill;
    }
    if (planted == EMPTY_SLOT) {
        table.known.download = NULL;
    }
}

const sw_backend *sw_backend_entry(uint64_t abi, sw_reason *why) {
    if (planted == REFUSES) {
        snprintf(why->text, sizeof why->text, "version %d is too old for me", (int)abi);
        return NULL;
    }
    return &table.known;
}
