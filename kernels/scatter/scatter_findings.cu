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

template <int Width, class Payload>
SW_DEVICE void copy_values(const sw_radix_args &args, uint64_t first, uint32_t count) {
    Payload *to = reinterpret_cast<Payload *>(args.to.payloads) + (first - args.from.begin);
    sw_load_along<Width, SW_CHECK_ITEMS>(args.from.values, args.from.layout.strides[1][0], first,
                                         SW_STRIDED_THREADS, count,
                                         [&](uint32_t i, Payload bits, bool exists) {
                                             if (exists) {
                                                 to[i * SW_STRIDED_THREADS] = bits;
                                             }
                                         });
}

SW_DEVICE void copy_items(const sw_radix_args &args, uint64_t first,
                          const sw_slots<uint32_t, SW_CHECK_ITEMS> &keys) {
    SW_UNROLL
    for (uint32_t i = 0; i < SW_CHECK_ITEMS; i++) {
        const auto place = static_cast<uint32_t>(first - args.from.begin) + i * SW_STRIDED_THREADS;
        if (i < keys.count) {
            args.to.keys[place] = keys.of[i];
        }
        if (i < keys.count && args.payload == SW_PAYLOAD_ITEM) {
            reinterpret_cast<uint32_t *>(args.to.payloads)[place] = place;
        }
    }
    if (args.payload == SW_PAYLOAD_ITEM) {
        return;
    }
    if (args.from.word_bytes == 8) {
        copy_values<8, uint64_t>(args, first, keys.count);
    } else if (args.from.word_bytes == 4) {
        copy_values<4, uint32_t>(args, first, keys.count);
    } else if (args.from.word_bytes == 2) {
        copy_values<2, uint32_t>(args, first, keys.count);
    } else {
        copy_values<1, uint32_t>(args, first, keys.count);
    }
}

/* Each wave stops at its first descent, so unsorted indices are hardly read. A bad index counts as
 * one, which leaves it for the sort to report. */
SW_KERNEL(SW_STRIDED_THREADS) copy_if_in_order(const sw_radix_args argument) {
    const sw_radix_args &given = SW_ARGUMENT(argument);
    sw_let_next_kernel_start();
    if (blockIdx.x == 0 && threadIdx.x < SW_DRAWN_WORDS) {
        given.drawn[threadIdx.x] = 0;
    }
    SW_NO_UNROLL
    for (uint64_t first = sw_block_start(given.from.begin, blockIdx.x, tile) + threadIdx.x;
         first - threadIdx.x < given.from.end; first += sw_grid_step(gridDim.x, tile)) {
        const sw_items &items = sw_in_place(given).from;
        const sw_slots<uint32_t, SW_CHECK_ITEMS> keys(items, first, SW_STRIDED_THREADS, items.end);
        const sw_slots<uint32_t, SW_CHECK_ITEMS> next(items, first + 1, SW_STRIDED_THREADS,
                                                      items.end);
        bool descends = false;
        SW_UNROLL
        for (uint32_t i = 0; i < SW_CHECK_ITEMS; i++) {
            descends |= next.of[i] < keys.of[i] || (i < keys.count && keys.of[i] == SW_NO_KEY);
        }
        if (sw_wave_any(descends)) {
            if (sw_leads_wave()) {
                atomicOr(items.gate.findings, uint32_t{SW_FOUND_DESCENT});
            }
            return;
        }
        copy_items(sw_in_place(given), first, keys);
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
SW_PLAIN_LAUNCHER(sw_launch_copy_if_in_order, copy_if_in_order, sw_radix_args)
SW_PLAIN_LAUNCHER(sw_launch_sample_indices, sample_indices, sw_items)
