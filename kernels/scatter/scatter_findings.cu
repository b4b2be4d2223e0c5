/* These look at the indices, so that later kernels know whether to run. A finding is one bit that
 * is ORed in, so the order does not matter. See sw_gate. */
#include "kernels/block/grid_loops.cuh"
#include "kernels/scatter/items.cuh"
#include "kernels/scatter/scatter_findings.h"

namespace {

constexpr uint32_t tile = SW_STRIDED_THREADS * SW_CHECK_ITEMS;
using slots_t = sw_slots<uint64_t, SW_CHECK_ITEMS>;

SW_KERNEL(SW_STRIDED_THREADS) find_bad_indices(const sw_items argument) {
    const sw_items &given = SW_ARGUMENT(argument);
    sw_fault_tally faults;
    sw_each_tile(given.begin, given.end, tile, [&](uint64_t first) {
        const sw_items &items = sw_in_place(given);
        const slots_t slots(items, first + threadIdx.x, SW_STRIDED_THREADS, items.end);
        slots.note_faults(first + threadIdx.x, SW_STRIDED_THREADS, faults);
    });
    if (sw_wave_any(faults.count != 0) && sw_leads_wave()) {
        atomicOr(given.gate.findings, uint32_t{SW_FOUND_BAD_INDEX});
    }
    sw_report_indices(sw_in_place(given), faults);
}

/* Each wave stops at its first, so unsorted indices are hardly read. */
SW_KERNEL(SW_STRIDED_THREADS) find_descent(const sw_items argument) {
    const sw_items &given = SW_ARGUMENT(argument);
    sw_let_next_kernel_start();
    SW_NO_UNROLL
    for (uint64_t first = sw_block_start(given.begin, blockIdx.x, tile); first < given.end;
         first += sw_grid_step(gridDim.x, tile)) {
        const sw_items &items = sw_in_place(given);
        const slots_t slots(items, first + threadIdx.x, SW_STRIDED_THREADS, items.end);
        const slots_t next(items, first + threadIdx.x + 1, SW_STRIDED_THREADS, items.end);
        bool descends = false;
        SW_UNROLL
        for (uint32_t i = 0; i < SW_CHECK_ITEMS; i++) {
            descends |= next.of[i] < slots.of[i];
        }
        if (sw_wave_any(descends)) {
            if (sw_leads_wave()) {
                atomicOr(items.gate.findings, uint32_t{SW_FOUND_DESCENT});
            }
            return;
        }
    }
}

/* This guesses whether the caches would serve the items as they come. They would if many an item
 * points near its neighbour, or if a few thousand samples already name some cache lines twice:
 * those are then so few, or so popular, that the L2 cache holds them. This guess only ever changes
 * the speed. */
SW_KERNEL(SW_SAMPLE_THREADS) sample_indices(const sw_items argument) {
    const sw_items &given = SW_ARGUMENT(argument);
    constexpr uint32_t samples = SW_SAMPLE_PLACES / 2;
    const sw_items &items = sw_in_place(given);
    uint32_t *near = sw_shared<uint32_t>();
    uint32_t *repeats = near + 1;
    uint32_t *lines = near + 2;
    sw_clear_shared(near, 2 + SW_SAMPLE_PLACES);
    __syncthreads();
    const uint64_t stride = static_cast<uint64_t>(items.slot_stride);
    const uint64_t share = sw_divide_up(items.end, samples);
    SW_NO_UNROLL
    for (uint32_t sample = threadIdx.x; sample < samples; sample += SW_SAMPLE_THREADS) {
        /* The steps are uneven, because patterns in indices have periods. */
        const uint64_t item = sample * share + sample * 0x9e3779b1U % share;
        if (item + 1 >= items.end) {
            continue;
        }
        const uint64_t slot = sw_slot_of_item(items, item);
        const uint64_t next = sw_slot_of_item(items, item + 1);
        if ((sw_max(slot, next) - sw_min(slot, next)) * stride < SW_GROUP_NEAR_BYTES) {
            atomicAdd(near, 1U);
        }
        const auto line = static_cast<uint32_t>(slot * stride / SW_TILE_ALIGNMENT) + 1;
        const uint32_t place = line * 0x9e3779b1U / (UINT32_MAX / SW_SAMPLE_PLACES + 1);
        if (slot < items.slots && atomicExch(&lines[place], line) == line) {
            atomicAdd(repeats, 1U);
        }
    }
    __syncthreads();
    if (threadIdx.x == 0 && *near < samples / 2 && *repeats < SW_GROUP_FEWEST_REPEATS) {
        atomicOr(items.gate.findings, uint32_t{SW_FOUND_SCATTERED});
    }
}

} // namespace

SW_PLAIN_LAUNCHER(sw_launch_find_bad_indices, find_bad_indices, sw_items)
SW_PLAIN_LAUNCHER(sw_launch_find_descent, find_descent, sw_items)
SW_PLAIN_LAUNCHER(sw_launch_sample_indices, sample_indices, sw_items)
