#include "ledger.h"

#include "log.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* The host's allocator may hand on what it got from sw_alloc or sw_pinned_alloc, so one address can
 * be held once in each of these ways. */
typedef enum kind {
    POOLED,
    HOSTS,
    PINNED
} kind;

typedef struct sw_entry {
    sw_block block;
    kind held_as;
    LIST_ENTRY(sw_entry) of_owner;
} entry;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

/* A child must not inherit the lock from a thread that it does not have. */
__attribute__((constructor)) static void hold_across_forks(void) {
    pthread_atfork(lock, unlock, unlock);
}

static int compare_numbers(uintptr_t one, uintptr_t other) {
    return (one > other) - (one < other);
}

/* Two devices may use one address. */
static int compare(const void *left, const void *right) {
    const sw_block *one = left;
    const sw_block *other = right;
    const int kinds = (int)((const entry *)left)->held_as - (int)((const entry *)right)->held_as;
    if (kinds != 0) {
        return kinds;
    }
    if (one->memory != other->memory) {
        return compare_numbers((uintptr_t)one->memory, (uintptr_t)other->memory);
    }
    const int backends =
        compare_numbers((uintptr_t)one->owner->source.table, (uintptr_t)other->owner->source.table);
    return backends != 0 ? backends : one->owner->ordinal - other->owner->ordinal;
}

bool sw_ledger_add(const sw_block *block) {
    entry *added = malloc(sizeof *added);
    if (!added) {
        return false;
    }
    added->block = *block;
    added->held_as = block->pinned ? PINNED : block->allocator.alloc ? HOSTS : POOLED;
    lock();
    entry **place = tsearch(added, &tree, compare);
    if (place && *place != added) {
        /* The address was freed behind our back, as when a graph that allocated it is destroyed. */
        sw_write_off(&(*place)->block);
        LIST_REMOVE(*place, of_owner);
        free(*place);
        *place = added;
    }
    if (place) {
        LIST_INSERT_HEAD(&block->owner->account.holdings, added, of_owner);
    } else {
        free(added);
    }
    unlock();
    return place != NULL;
}

static void erase(entry *listed) {
    tdelete(listed, &tree, compare);
    LIST_REMOVE(listed, of_owner);
    free(listed);
}

sw_status sw_ledger_remove(const sw_device *device, void *memory, bool pinned, sw_block *block) {
    entry wanted = {.block = {.memory = memory, .owner = (sw_device *)device},
                    .held_as = pinned ? PINNED : HOSTS};
    lock();
    entry **place = tfind(&wanted, &tree, compare);
    if (!place && !pinned) {
        wanted.held_as = POOLED;
        place = tfind(&wanted, &tree, compare);
    }
    const bool found = place != NULL;
    if (found) {
        *block = (*place)->block;
        erase(*place);
    }
    unlock();
    return found ? SW_OK
                 : SW_FAIL(SW_ERROR_ARGUMENT,
                           "memory is %p, which %s did not give on device %s:%" PRId32
                           ", or which is freed already",
                           memory, pinned ? "sw_pinned_alloc" : "sw_alloc", device->table.name,
                           device->ordinal);
}

void sw_ledger_close(sw_device *device) {
    uint64_t blocks = 0;
    uint64_t bytes = 0;
    lock();
    for (entry *each = LIST_FIRST(&device->account.holdings), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, of_owner);
        blocks++;
        bytes += each->block.bytes;
        erase(each);
    }
    unlock();
    if (blocks > 0) {
        sw_log(SW_LOG_WARNING,
               "%s:%" PRId32 " is closed with allocations that were not freed: %" PRIu64
               ", of %" PRIu64 " bytes",
               device->table.name, device->ordinal, blocks, bytes);
    }
}
