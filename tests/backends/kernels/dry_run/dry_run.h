/* A backend that runs the GPU planners and nothing else. Its launchers only check sizes, so no
 * address is ever touched. */
#pragma once

#include "kernels/runtime/plan.h"

/* Registers the backend, whose one device has these limits, and opens that. */
sw_device *dry_open(const sw_limits *limits);

/* The name of a launcher that no call has reached, or NULL. */
const char *dry_unreached_launcher(void);

/* Starts counting a call's launches. With its least scratch, a huge call makes millions that are
 * alike, so it is ended after the first few hundred, and fails with this status. */
void dry_begin_call(void);
#define DRY_CUT_SHORT SW_ERROR_UNAVAILABLE

/* How many launches have been made since then. */
uint64_t dry_launches(void);
