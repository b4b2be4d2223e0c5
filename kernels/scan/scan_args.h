/* A scan cuts each line into chunks. One kernel totals the chunks, a second turns the totals into
 * those of all that came before, and a third scans each chunk from there. So no block waits for
 * another. A chunk belongs to a wave, or to a thread if the lines lie side by side.
 *
 * A sum of floats that leaves any result in doubt is then done again in the same three steps, with
 * exact sums. The host queues those kernels too, and they return at once if there is no doubt. */
#pragma once

#include "arithmetic/running.h"
#include "kernels/runtime/divided_layout.h"
#include "kernels/runtime/gpu.h"

enum {
    SW_SCAN_ITEMS =
        16, /* A thread takes so many neighbours, and a word of restarts has their bits. */
    SW_SCAN_TOTAL_BYTES = 40, /* This holds any running total, and whether it has a restart. */
    SW_SCAN_WORD_BYTES = 16,  /* This holds one word of an exact sum in the same way. */
    SW_SCAN_MOST_CHUNKS = UINT16_MAX, /* An exact sum's flags are counted in 16 bits each. */
    SW_SCAN_GROUP = 256,              /* Its square is above that. */
    SW_SCAN_BAD_OFFSETS = 1,          /* These two are findings. */
    SW_SCAN_DOUBT = 2
};

typedef struct sw_scan_args {
    sw_scan_problem problem; /* Short lines that follow one another have been joined. */
    sw_scanner scanner;
    sw_divisor period;  /* The scan restarts at each multiple, unless this is 0. */
    uint32_t *restarts; /* With offsets, this has a bit for each place in a line. */
    uint32_t *findings; /* It is NULL if there can be none. */
    sw_fault_sink faults;
    sw_divisor lines;
    uint64_t chunk; /* It is a multiple of what a wave, or a thread, takes in one step. */
    uint32_t chunks;
    uint32_t words; /* A chunk has so many totals: 1, or the words of an exact sum. */
    char *totals;   /* Those of one line and one word are neighbours. */
    /* The second kernel's blocks take a group of chunks each. If there are several, an earlier
     * launch of it leaves the groups' totals here. */
    char *of_groups;
    uint32_t groups;
    bool totals_groups;
    bool is_by_wave;
    bool is_exact;
    sw_running_kind kind;
} sw_scan_args;

/* Such sums of f32 and of f64 have kernels of their own. */
static inline bool sw_sums_to_own_type(const sw_scan_args *args, sw_type type) {
    return args->kind == SW_RUNNING_FLOAT && args->problem.type == type &&
           args->problem.result_type == type;
}

SW_LAUNCHER sw_launch_mark_restarts(const sw_launch *launch, const sw_scan_args *args);
SW_LAUNCHER sw_launch_total_chunks(const sw_launch *launch, const sw_scan_args *args);
SW_LAUNCHER sw_launch_scan_totals(const sw_launch *launch, const sw_scan_args *args);
SW_LAUNCHER sw_launch_scan_chunks(const sw_launch *launch, const sw_scan_args *args);
SW_LAUNCHER sw_launch_total_exactly(const sw_launch *launch, const sw_scan_args *args);
SW_LAUNCHER sw_launch_scan_exactly(const sw_launch *launch, const sw_scan_args *args);
