/* This is one pass of a stable radix sort. Places come from exact counts, and sw_keyed has the
 * bound that keeps them in 32 bits. A block sorts a tile in shared memory first, so that it writes
 * each digit's items side by side. Neighbouring tiles are in progress together, so the L2 cache
 * joins their writes into whole lines. No block waits for another. */
#include "kernels/block/grid_loops.cuh"
#include "kernels/block/radix_rank.cuh"
#include "kernels/scatter/items.cuh"
#include "kernels/scatter/scatter_radix.h"

namespace {

constexpr uint32_t digits = 1U << SW_RADIX_BITS;
constexpr uint32_t tile_items = SW_RADIX_THREADS * SW_RADIX_ITEMS;

/* No card has under 64 KiB of shared memory. So if a tile of narrow items takes at most 48, which
 * leaves room for the counters, the planner never halves it and no kernel is made for that. */
constexpr uint32_t most_narrow_rounds = tile_items * 2 * sizeof(uint32_t) > (48 << 10) ? 2 : 1;

SW_DEVICE uint32_t digit_of(const sw_radix_args &args, uint32_t key) {
    return key >> args.shift & args.digit_mask;
}

SW_CROWDED_KERNEL(SW_RADIX_THREADS, SW_RADIX_RESIDENT) count_digits(const sw_radix_args argument) {
    const sw_radix_args &given = SW_ARGUMENT(argument);
    sw_follow_previous_kernel();
    if (sw_is_shut(given.from.gate)) {
        return;
    }
    uint32_t *counts = sw_shared<uint32_t>();
    sw_clear_shared(counts, digits);
    if (blockIdx.x == 0 && threadIdx.x < SW_DRAWN_WORDS) {
        given.drawn[threadIdx.x] = 0;
    }
    uint32_t so_far = 0;
    sw_fault_tally faults;
    const uint32_t end = sw_lesser((blockIdx.x + 1) * given.strip, given.tiles);
    SW_NO_UNROLL
    for (uint32_t tile = blockIdx.x * given.strip; tile < end; tile++) {
        const sw_radix_args &args = sw_in_place(given);
        const uint64_t first = args.from.begin + tile * tile_items + threadIdx.x;
        const sw_slots<uint32_t, SW_RADIX_ITEMS> keys(args.from, first, SW_RADIX_THREADS,
                                                      args.from.end);
        __syncthreads();
        uint32_t highest = 0;
        SW_UNROLL
        for (const uint32_t key : keys.of) {
            highest = sw_greater(highest, key);
            if (key != SW_NO_KEY) {
                atomicAdd(&counts[digit_of(args, key)], 1U);
            }
        }
        if (highest == SW_NO_KEY) {
            keys.note_faults(first, SW_RADIX_THREADS, faults);
        }
        __syncthreads();
        if (threadIdx.x < digits) {
            args.before_tile[tile * digits + threadIdx.x] = so_far;
            so_far = counts[threadIdx.x];
        }
    }
    if (threadIdx.x < digits) {
        given.before_strip[blockIdx.x * digits + threadIdx.x] = so_far;
    }
    sw_report_indices(sw_in_place(given).from, faults);
}

/* A block for each digit turns the strips' counts into the sums of those before. */
SW_KERNEL(SW_RADIX_MOST_STRIPS) scan_digits(const sw_radix_args args) {
    sw_follow_previous_kernel();
    if (sw_is_shut(args.from.gate)) {
        return;
    }
    uint32_t *column = args.before_strip + blockIdx.x;
    const uint32_t count = threadIdx.x < args.strips ? column[threadIdx.x * digits] : 0;
    const uint32_t before = sw_block_exclusive_scan(count, sw_shared<uint32_t>());
    if (threadIdx.x < args.strips) {
        column[threadIdx.x * digits] = before;
    }
    if (threadIdx.x + 1 == args.strips) {
        column[args.strips * digits] = before + count;
    }
}

/* This is a block's work on its tiles. A wave takes a stretch of a tile, and its lanes take turns.
 * With two rounds, the tiles here are halves of those that were counted. */
template <class Payload, uint32_t Rounds>
class tile_sorter {
  public:
    static constexpr uint32_t each = SW_RADIX_ITEMS / Rounds;
    static constexpr uint32_t tile = SW_RADIX_THREADS * each;
    using keys_t = sw_slots<uint32_t, each>;

    Payload *payloads = sw_shared<Payload>();
    uint32_t *keys = reinterpret_cast<uint32_t *>(payloads + tile);
    /* They lead from a digit's places in the tile to those in scratch. */
    uint32_t *offsets = keys + tile;
    uint32_t *digit_starts = offsets + digits; /* They are places in scratch. */
    uint32_t *wave_sums = digit_starts + digits;
    uint32_t *mailbox = wave_sums + SW_SCAN_BYTES / sizeof(uint32_t);
    sw_radix_rank<SW_RADIX_THREADS, digits> rank = {reinterpret_cast<uint16_t *>(mailbox + 2)};

    /* The whole block must call the functions that are not static. This one gives the number of
     * good indices. */
    SW_DEVICE uint32_t start(const sw_radix_args &args) {
        const uint32_t total =
            threadIdx.x < digits ? args.before_strip[args.strips * digits + threadIdx.x] : 0;
        const uint32_t before = sw_block_exclusive_scan(total, wave_sums);
        if (threadIdx.x < digits) {
            digit_starts[threadIdx.x] = before;
        }
        if (threadIdx.x < digits && blockIdx.x == 0) {
            args.ends[threadIdx.x] = before + total;
        }
        return sw_from_last_thread<SW_RADIX_THREADS>(before + total, wave_sums);
    }

    /* This calls visit(first, keys, places) with the thread's first item of each tile, its keys,
     * and their ranks among the wave's keys of the same digit. */
    template <class Visitor>
    SW_DEVICE void each_tile(const sw_radix_args &given, uint32_t kernel, Visitor visit) {
        sw_each_in_order(given.tiles, given.drawn + kernel, mailbox, [&](uint32_t number) {
            const sw_radix_args &args = sw_in_place(given);
            if (threadIdx.x < digits) {
                next_place = digit_starts[threadIdx.x] +
                             args.before_strip[number / args.strip * digits + threadIdx.x] +
                             args.before_tile[number * digits + threadIdx.x];
            }
            SW_NO_UNROLL
            for (uint32_t begin = 0; begin < tile_items; begin += tile) {
                const sw_items &from = sw_in_place(given).from;
                const uint64_t first =
                    from.begin + (number * tile_items + begin +
                                  threadIdx.x / SW_WAVE * (SW_WAVE * each) + threadIdx.x % SW_WAVE);
                const keys_t mine(from, first, SW_WAVE, from.end);
                prefetch(sw_in_place(given), (number + SW_RADIX_TILES_AHEAD) * tile_items + begin);
                uint32_t places[each];
                const sw_radix_args &now = sw_in_place(given);
                rank.rank_in_wave(
                    places, [&](uint32_t i) { return digit_of(now, mine.of[i]); },
                    [&](uint32_t i) { return mine.of[i] != SW_NO_KEY; });
                visit(first, mine, places);
            }
        });
    }

    SW_DEVICE static uint32_t own_place(uint32_t i) {
        return i * SW_RADIX_THREADS + threadIdx.x;
    }

    /* This turns the ranks into places in the sorted tile, and puts the keys there. It gives their
     * number. A barrier must follow. */
    SW_DEVICE uint32_t place(const keys_t &mine, uint32_t (&places)[each]) {
        const uint32_t total = rank.scan_digits(wave_sums, [&](uint32_t start, uint32_t count) {
            offsets[threadIdx.x] = next_place - start;
            next_place += count;
        });
        SW_UNROLL
        for (uint32_t i = 0; i < each; i++) {
            const uint32_t place = rank.place_of(places[i]);
            /* A tile that lacks a key has its last place to spare. */
            places[i] = mine.of[i] != SW_NO_KEY ? place : tile - 1;
        }
        SW_UNROLL
        for (uint32_t i = 0; i < each; i++) {
            if (places[i] < total) {
                keys[places[i]] = mine.of[i];
            }
        }
        return total;
    }

    /* This calls visit(i, place in scratch, key) for the thread's places in the tile,
     * own_place(i). */
    template <class Visitor>
    SW_DEVICE void each_sorted(const sw_radix_args &args, uint32_t count, Visitor visit) const {
        const auto visit_below = [&](uint32_t end) {
            SW_UNROLL
            for (uint32_t i = 0; i < each; i++) {
                if (end == tile || own_place(i) < end) {
                    const uint32_t key = keys[own_place(i)];
                    visit(i, offsets[digit_of(args, key)] + own_place(i), key);
                }
            }
        };
        /* With no branch between them, a whole tile's accesses overlap. */
        if (count == tile) {
            visit_below(tile);
        } else {
            visit_below(count);
        }
    }

  private:
    /* This is the next place in scratch for the digit that has this thread's number. */
    uint32_t next_place = 0;

    /* Waiting for a tile's loads would take a third of the time, so it starts a later tile's. */
    SW_DEVICE static void prefetch(const sw_radix_args &args, uint32_t first) {
        const sw_items &from = args.from;
        const uint64_t item = from.begin + (first + threadIdx.x * each);
        if (from.layout.ndim == 1 && item < from.end) {
            sw_prefetch(from.index + static_cast<int64_t>(item) * from.layout.strides[0][0]);
            if (args.payload == SW_PAYLOAD_VALUE) {
                sw_prefetch(from.values + static_cast<int64_t>(item) * from.layout.strides[1][0]);
            }
        }
    }
};

template <int Width, class Payload, uint32_t Count>
SW_DEVICE void load_values(const sw_items &from, uint64_t first, uint32_t count,
                           Payload (&payloads)[Count]) {
    sw_load_along<Width, Count>(from.values, from.layout.strides[1][0], first, SW_WAVE, count,
                                [&](uint32_t i, Payload bits, bool) { payloads[i] = bits; });
}

template <class Payload, uint32_t Count>
SW_DEVICE void load_payloads(const sw_radix_args &args, uint64_t first, uint32_t count,
                             Payload (&payloads)[Count]) {
    if (args.payload != SW_PAYLOAD_VALUE) {
        SW_UNROLL
        for (uint32_t i = 0; i < Count; i++) {
            payloads[i] = static_cast<uint32_t>(first - args.from.begin) + i * SW_WAVE;
        }
    } else if (args.from.word_bytes == sizeof(Payload)) {
        load_values<sizeof(Payload)>(args.from, first, count, payloads);
    } else if (sizeof(Payload) == 4 && args.from.word_bytes == 2) {
        load_values<2>(args.from, first, count, payloads);
    } else if (sizeof(Payload) == 4) {
        load_values<1>(args.from, first, count, payloads);
    }
}

template <class Payload, uint32_t Rounds>
SW_CROWDED_KERNEL(SW_RADIX_THREADS, SW_RADIX_RESIDENT)
place_items(const sw_radix_args argument) {
    const sw_radix_args &given = SW_ARGUMENT(argument);
    using sorter_t = tile_sorter<Payload, Rounds>;
    sw_follow_previous_kernel();
    if (sw_is_shut(given.from.gate)) {
        return;
    }
    sorter_t sorter;
    sw_each_position(sorter.start(given), given.from.end - given.from.begin, [&](uint64_t place) {
        given.to.keys[place] = SW_NO_KEY;
        if (given.payload != SW_PAYLOAD_NONE) {
            reinterpret_cast<Payload *>(given.to.payloads)[place] = 0;
        }
    });
    sorter.each_tile(given, SW_DRAWN_TO_PLACE, [&](uint64_t first, const auto &keys, auto &places) {
        Payload payloads[sorter_t::each] = {};
        const uint32_t count = sorter.place(keys, places);
        load_payloads(sw_in_place(given), first, keys.count, payloads);
        SW_UNROLL
        for (uint32_t i = 0; i < sorter_t::each; i++) {
            if (places[i] < count) {
                sorter.payloads[places[i]] = payloads[i];
            }
        }
        __syncthreads();
        const sw_radix_args &args = sw_in_place(given);
        sorter.each_sorted(args, count, [&](uint32_t i, uint32_t place, uint32_t key) {
            args.to.keys[place] = key;
            if (args.payload != SW_PAYLOAD_NONE) {
                reinterpret_cast<Payload *>(args.to.payloads)[place] =
                    sorter.payloads[sorter_t::own_place(i)];
            }
        });
    });
}

template <class Payload, uint32_t Rounds>
SW_CROWDED_KERNEL(SW_RADIX_THREADS, SW_RADIX_RESIDENT)
fetch_items(const sw_radix_args argument) {
    const sw_radix_args &given = SW_ARGUMENT(argument);
    using sorter_t = tile_sorter<Payload, Rounds>;
    sw_follow_previous_kernel();
    if (sw_is_shut(given.from.gate)) {
        return;
    }
    sorter_t sorter;
    sorter.start(given);
    sorter.each_tile(given, SW_DRAWN_TO_FETCH, [&](uint64_t first, const auto &keys, auto &places) {
        const uint32_t count = sorter.place(keys, places);
        __syncthreads();
        const sw_radix_args &args = sw_in_place(given);
        Payload fetched[sorter_t::each] = {};
        sorter.each_sorted(args, count, [&](uint32_t i, uint32_t place, uint32_t) {
            fetched[i] = reinterpret_cast<const Payload *>(args.to.payloads)[place];
        });
        SW_UNROLL
        for (uint32_t i = 0; i < sorter_t::each; i++) {
            sorter.payloads[sorter_t::own_place(i)] = fetched[i];
        }
        __syncthreads();
        const int64_t stride = args.from.layout.strides[1][0];
        SW_UNROLL
        for (uint32_t i = 0; i < sorter_t::each; i++) {
            if (i < keys.count) {
                sw_store_bits(args.from.values + static_cast<int64_t>(first + i * SW_WAVE) * stride,
                              sizeof(Payload) == 8 ? 8 : sw_lesser(args.from.word_bytes, 4U),
                              sorter.payloads[places[i]]);
            }
        }
    });
}

using radix_kernel = void (*)(sw_radix_args);

sw_gpu_error start_sorter(radix_kernel whole, radix_kernel halved, radix_kernel wide,
                          const sw_launch *launch, const sw_radix_args *args) {
    return sw_start_early(args->payload_bytes == 8 ? wide
                          : args->sorts_halves     ? halved
                                                   : whole,
                          launch, args);
}

} // namespace

SW_EARLY_LAUNCHER(sw_launch_count_digits, count_digits, sw_radix_args)
SW_EARLY_LAUNCHER(sw_launch_scan_digits, scan_digits, sw_radix_args)

SW_LAUNCHER sw_launch_place_items(const sw_launch *launch, const sw_radix_args *args) {
    return start_sorter(place_items<uint32_t, 1>, place_items<uint32_t, most_narrow_rounds>,
                        place_items<uint64_t, 2>, launch, args);
}

SW_LAUNCHER sw_launch_fetch_items(const sw_launch *launch, const sw_radix_args *args) {
    return start_sorter(fetch_items<uint32_t, 1>, fetch_items<uint32_t, most_narrow_rounds>,
                        fetch_items<uint64_t, 2>, launch, args);
}
