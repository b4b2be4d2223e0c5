/* by_key.c plans reductions by key, and passes these to their kernels. Each result has a cell of
 * group_cells.h in scratch, which takes its elements by atomics. Word k of every cell lies in one
 * plane, so the few words that most data reaches stay in the L2 cache.
 *
 * Only the survey finds how many words a cell needs, and so how many results the scratch holds. The
 * host queues as many passes as the widest cells would take. Those that are not needed return at
 * once. */
#pragma once

#include "arithmetic/group_cells.h"
#include "kernels/exact/planes.h"

typedef enum sw_by_key_stage {
    SW_BY_KEY_CLEAR,
    SW_BY_KEY_TAKE,   /* The cells take the elements. */
    SW_BY_KEY_LOCATE, /* They take the positions of those that equal their extremes. */
    SW_BY_KEY_CARRY,
    SW_BY_KEY_FINISH
} sw_by_key_stage;

typedef struct sw_by_key_args {
    sw_by_key_stage stage;
    uint32_t key_width;
    uint64_t pass;
    uint64_t results;
    const char *keys;
    const char *input;
    sw_offsets strides; /* They lead from one key, and from one row, to the next. */
    sw_divisor columns;
    /* A launch takes these elements, which count row by row, in turns of `turn`. */
    uint64_t begin;
    uint64_t end;
    uint64_t turn;
    uint64_t turns;
    /* If this is set, it has each group's rows, and a cell's count only takes back skipped NaNs. */
    const uint64_t *rows;
    char *value;
    char *second;
    sw_fault_sink faults;
    sw_planes survey; /* Its digits are limbs. */
    sw_planes cells;  /* This single plane has all their words. */
    sw_group_rules rules;
    sw_divided_layout kept;
    sw_divided_layout kept_second;
} sw_by_key_args;

SW_LAUNCHER sw_launch_take_by_key(const sw_launch *launch, const sw_by_key_args *args);
SW_LAUNCHER sw_launch_visit_groups(const sw_launch *launch, const sw_by_key_args *args);
