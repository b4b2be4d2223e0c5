/* What one opening of a device has allocated, and where its next allocation comes from. */
#ifndef SW_API_ACCOUNT_H
#define SW_API_ACCOUNT_H

#include <spanwide.h>
#include <stdatomic.h>
#include <sys/queue.h>

typedef struct sw_account {
    _Atomic uint64_t limit;
    _Atomic uint64_t claimed; /* in use, or on its way: what the limit is held against */
    _Atomic uint64_t in_use;
    _Atomic uint64_t peak;
    _Atomic uint64_t pinned;
    sw_allocator allocator;         /* zeroed for the backend's pool */
    LIST_HEAD(, sw_entry) holdings; /* the ledger's */
} sw_account;

static inline uint64_t sw_account_room(const sw_account *account) {
    const uint64_t limit = account->limit;
    const uint64_t claimed = account->claimed;
    return claimed < limit ? limit - claimed : 0;
}

#endif
