/* These look at the indices, so that later kernels know whether to run. */
#pragma once

#include "kernels/scatter/scatter_radix.h"

/* This reports any bad indices, and makes the items' gate depend on there being none. */
sw_status sw_shut_on_bad_indices(const sw_call *call, sw_items *items);
/* This leaves what a sort would, unless it adds SW_FOUND_DESCENT to the findings of the items'
 * gate. */
sw_status sw_copy_if_in_order(const sw_call *call, const sw_radix_args *args);
/* This may add SW_FOUND_SCATTERED to them. */
sw_status sw_look_if_scattered(const sw_call *call, const sw_items *items);

SW_LAUNCHER sw_launch_find_bad_indices(const sw_launch *launch, const sw_items *items);
SW_LAUNCHER sw_launch_copy_if_in_order(const sw_launch *launch, const sw_radix_args *args);
SW_LAUNCHER sw_launch_sample_indices(const sw_launch *launch, const sw_items *items);

enum {
    SW_SAMPLE_THREADS = 1024, /* One block of so many samples them. */
    SW_SAMPLE_PLACES = 8192   /* So many words of shared memory follow two counters. */
};
