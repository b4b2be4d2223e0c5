/* emu64 stands for AMD's GPUs. */
#pragma once

#include "backend_hip/hip_tuning.h"

#define SW_VENDOR_NAME "emu64"
#define EMU_WAVE 64U
#define EMU_UNITS 3U
#define EMU_MAX_BLOCKS INT32_MAX
#define EMU_MAX_GRID_THREADS UINT32_MAX
#define EMU_SHARED_BYTES 65536U

/* Small pieces, so that small inputs need several launches. A prime puts the cuts inside tiles. */
#define SW_MOST_PER_BLOCK 6007
#define SW_SUM_MOST_PARTIALS 3
#define SW_PARTS_LONGEST_MEDIUM 256
#undef SW_SORT_MOST_SAMPLES
#define SW_SORT_MOST_SAMPLES 40000
#define SW_PLANES_LONGEST_TURN 3001
#define SW_GROUP_MOST_ITEMS 9001
#define SW_SORTED_MOST_ITEMS 5003
#undef SW_MOST_WINNER_ENTRIES
#define SW_MOST_WINNER_ENTRIES 256
