/* One pass of a stable radix sort. See sw_radix_args. A block sorts a tile in shared memory first,
 * so that it writes each digit's items side by side. No block waits for another. */
#include "items.cuh"
#include "scatter.h"

namespace {

constexpr uint32_t digits = 1U << SW_RADIX_BITS;
constexpr uint32_t no_key = UINT32_MAX;

SW_DEVICE uint32_t digit_of(const sw_radix_args &args, uint32_t key) {
    return key >> args.shift & args.digit_mask;
}

/* Calls visit(first, end) for the tiles of the block's span. */
template <class Visitor>
SW_DEVICE void each_tile_of_span(const sw_radix_args &args, uint32_t tile, Visitor visit) {
    const uint64_t begin = sw_block_start(args.from.begin, blockIdx.x, args.span);
    const uint64_t end = sw_min(begin + args.span, args.from.end);
    SW_NO_UNROLL
    for (uint64_t first = begin; first < end; first += tile) {
        visit(first, end);
    }
}

SW_CROWDED_KERNEL(SW_RADIX_THREADS, SW_RADIX_RESIDENT) count_digits(const sw_radix_args given) {
    if (sw_is_shut(given.from.gate)) {
        return;
    }
    uint32_t *counts = sw_shared<uint32_t>();
    sw_clear_shared(counts, digits);
    __syncthreads();
    sw_fault_tally faults;
    each_tile_of_span(given, SW_RADIX_THREADS * SW_RADIX_ITEMS, [&](uint64_t first, uint64_t end) {
        const sw_radix_args &args = sw_in_place(given);
        const sw_slots<uint32_t, SW_RADIX_ITEMS> keys(args.from, first + threadIdx.x,
                                                      SW_RADIX_THREADS, end);
        uint32_t highest = 0;
        SW_UNROLL
        for (const uint32_t key : keys.of) {
            highest = sw_greater(highest, key);
            if (key != no_key) {
                atomicAdd(&counts[digit_of(args, key)], 1U);
            }
        }
        if (highest == no_key) {
            keys.note_faults(first + threadIdx.x, SW_RADIX_THREADS, faults);
        }
    });
    __syncthreads();
    if (threadIdx.x < digits) {
        given.counts[blockIdx.x * digits + threadIdx.x] = counts[threadIdx.x];
    }
    sw_report_indices(sw_in_place(given).from, faults);
}

/* A block for each digit turns its counts into the sums of those before, and adds the total. */
SW_KERNEL(SW_RADIX_MOST_BLOCKS) scan_digits(const sw_radix_args args) {
    if (sw_is_shut(args.from.gate)) {
        return;
    }
    uint32_t *column = args.counts + blockIdx.x;
    const uint32_t count = threadIdx.x < args.blocks ? column[threadIdx.x * digits] : 0;
    const uint32_t before = sw_sum_before(count, sw_shared<uint32_t>());
    if (threadIdx.x < args.blocks) {
        column[threadIdx.x * digits] = before;
    }
    if (threadIdx.x + 1 == args.blocks) {
        column[args.blocks * digits] = before + count;
    }
}

/* The lanes that have a key with this one's digit. The whole wave must call it. */
SW_DEVICE sw_lanes lanes_alike(uint32_t digit, bool has_key) {
    sw_lanes alike = sw_wave_ballot(has_key);
    SW_UNROLL
    for (uint32_t bit = 1; bit < digits; bit *= 2) {
        const sw_lanes set = sw_wave_ballot((digit & bit) != 0);
        alike &= (digit & bit) != 0 ? set : ~set;
    }
    return alike;
}

/* A block's work on its tiles. A wave takes a stretch of a tile, and its lanes take turns. */
template <class Payload>
class tile_sorter {
  public:
    static constexpr uint32_t each = SW_RADIX_ITEMS * sizeof(uint32_t) / sizeof(Payload);
    static constexpr uint32_t tile = SW_RADIX_THREADS * each;
    using keys_t = sw_slots<uint32_t, each>;

    Payload *payloads = sw_shared<Payload>();
    uint32_t *keys = reinterpret_cast<uint32_t *>(payloads + tile);
    uint32_t *offsets = keys + tile; /* from a digit's places in the tile to those in scratch */
    uint32_t *wave_sums = offsets + digits;
    uint16_t *counters = reinterpret_cast<uint16_t *>(wave_sums + SW_SCAN_BYTES / sizeof(uint32_t));

    /* The whole block must call the functions that are not static. Gives the number of good
     * indices. */
    SW_DEVICE uint32_t start(const sw_radix_args &args) {
        const bool has_digit = threadIdx.x < digits;
        const uint32_t total = has_digit ? args.counts[args.blocks * digits + threadIdx.x] : 0;
        const uint32_t before = sw_sum_before(total, wave_sums);
        next_place = before + (has_digit ? args.counts[blockIdx.x * digits + threadIdx.x] : 0);
        return share_total(before + total);
    }

    SW_DEVICE static uint64_t first_item(uint64_t of_tile) {
        return of_tile + threadIdx.x / SW_WAVE * (SW_WAVE * each) + threadIdx.x % SW_WAVE;
    }

    SW_DEVICE static uint32_t own_place(uint32_t i) {
        return i * SW_RADIX_THREADS + threadIdx.x;
    }

    /* Gives each key its rank among the wave's keys of that digit. */
    SW_DEVICE void rank(const sw_radix_args &args, const keys_t &mine, uint32_t (&places)[each]) {
        uint16_t *of_wave = wave_counters();
        SW_UNROLL
        for (uint32_t pair = 0; pair < digits / 2; pair += SW_WAVE) {
            reinterpret_cast<uint32_t *>(of_wave)[pair + threadIdx.x % SW_WAVE] = 0;
        }
        const sw_lanes earlier_lanes = (sw_lanes{1} << threadIdx.x % SW_WAVE) - 1;
        SW_UNROLL
        for (uint32_t i = 0; i < each; i++) {
            const uint32_t digit = digit_of(args, mine.of[i]);
            const sw_lanes alike = lanes_alike(digit, mine.of[i] != no_key);
            sw_wave_sync();
            const uint32_t before = of_wave[digit];
            places[i] = before + sw_count_lanes(alike & earlier_lanes);
            sw_wave_sync();
            if ((alike & ~earlier_lanes) == earlier_lanes + 1) { /* the last of them */
                of_wave[digit] = static_cast<uint16_t>(places[i] + 1);
            }
        }
    }

    /* Turns those into places in the sorted tile, and puts the keys there. Gives their number. A
     * barrier must follow. */
    SW_DEVICE uint32_t place(const sw_radix_args &args, const keys_t &mine,
                             uint32_t (&places)[each]) {
        constexpr uint32_t waves = SW_RADIX_THREADS / SW_WAVE;
        __syncthreads();
        uint32_t total = 0;
        if (threadIdx.x < digits) {
            SW_UNROLL
            for (uint32_t wave = 0; wave < waves; wave++) {
                total += counters[wave * digits + threadIdx.x];
            }
        }
        uint32_t before = sw_sum_before(total, wave_sums);
        if (threadIdx.x < digits) {
            offsets[threadIdx.x] = next_place - before;
            next_place += total;
            SW_UNROLL
            for (uint32_t wave = 0; wave < waves; wave++) {
                uint16_t &counter = counters[wave * digits + threadIdx.x];
                before += counter;
                counter = static_cast<uint16_t>(before - counter);
            }
        }
        total = share_total(before);
        SW_UNROLL
        for (uint32_t i = 0; i < each; i++) {
            if (mine.of[i] != no_key) {
                places[i] += wave_counters()[digit_of(args, mine.of[i])];
                keys[places[i]] = mine.of[i];
            } else {
                places[i] = tile - 1; /* a tile that lacks a key has this place to spare */
            }
        }
        return total;
    }

    /* Calls visit(i, place in scratch, key) for the thread's places in the tile, own_place(i). */
    template <class Visitor>
    SW_DEVICE void each_sorted(const sw_radix_args &args, uint32_t count, Visitor visit) const {
        SW_UNROLL
        for (uint32_t i = 0; i < each; i++) {
            if (const uint32_t place = own_place(i); place < count) {
                const uint32_t key = keys[place];
                visit(i, offsets[digit_of(args, key)] + place, key);
            }
        }
    }

  private:
    uint32_t next_place = 0; /* in scratch, for the digit that has this thread's number */

    SW_DEVICE uint16_t *wave_counters() const {
        return counters + threadIdx.x / SW_WAVE * digits;
    }

    /* The last thread's value. It borrows the last wave's sum, which no wave reads. */
    SW_DEVICE uint32_t share_total(uint32_t value) const {
        uint32_t &shared = wave_sums[SW_RADIX_THREADS / SW_WAVE - 1];
        if (threadIdx.x == SW_RADIX_THREADS - 1) {
            shared = value;
        }
        __syncthreads();
        return shared;
    }
};

template <int Width, class Payload, uint32_t Count>
SW_DEVICE void load_values(const sw_items &from, uint64_t first, uint32_t count,
                           Payload (&payloads)[Count]) {
    const int64_t stride = from.layout.strides[1][0];
    const auto loaded = sw_load_spaced<Width, Count>(
        from.values + (count > 0 ? static_cast<int64_t>(first) * stride : 0),
        count > 1 ? SW_WAVE * stride : 0, count, 0);
    SW_UNROLL
    for (uint32_t i = 0; i < Count; i++) {
        payloads[i] = loaded.bits[i];
    }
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

template <class Payload>
SW_CROWDED_KERNEL(SW_RADIX_THREADS, SW_RADIX_RESIDENT)
place_items(const sw_radix_args given) {
    using sorter_t = tile_sorter<Payload>;
    if (sw_is_shut(given.from.gate)) {
        return;
    }
    sorter_t sorter;
    sw_each_position(sorter.start(given), given.from.end - given.from.begin, [&](uint64_t place) {
        given.to.keys[place] = no_key;
        if (given.payload != SW_PAYLOAD_NONE) {
            reinterpret_cast<Payload *>(given.to.payloads)[place] = 0;
        }
    });
    each_tile_of_span(given, sorter_t::tile, [&](uint64_t of_tile, uint64_t end) {
        const uint64_t first = sorter_t::first_item(of_tile);
        const typename sorter_t::keys_t keys(sw_in_place(given).from, first, SW_WAVE, end);
        uint32_t places[sorter_t::each];
        sorter.rank(sw_in_place(given), keys, places);
        Payload payloads[sorter_t::each] = {};
        load_payloads(sw_in_place(given), first, keys.count, payloads);
        const uint32_t count = sorter.place(sw_in_place(given), keys, places);
        SW_UNROLL
        for (uint32_t i = 0; i < sorter_t::each; i++) {
            if (keys.of[i] != no_key) {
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

template <class Payload>
SW_CROWDED_KERNEL(SW_RADIX_THREADS, SW_RADIX_RESIDENT)
fetch_items(const sw_radix_args given) {
    using sorter_t = tile_sorter<Payload>;
    if (sw_is_shut(given.from.gate)) {
        return;
    }
    sorter_t sorter;
    sorter.start(given);
    each_tile_of_span(given, sorter_t::tile, [&](uint64_t of_tile, uint64_t end) {
        const uint64_t first = sorter_t::first_item(of_tile);
        const typename sorter_t::keys_t keys(sw_in_place(given).from, first, SW_WAVE, end);
        uint32_t places[sorter_t::each];
        sorter.rank(sw_in_place(given), keys, places);
        const uint32_t count = sorter.place(sw_in_place(given), keys, places);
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

} // namespace

sw_gpu_error sw_launch_count_digits(const sw_launch *launch, const sw_radix_args *args) {
    return sw_start(count_digits, launch, args);
}

sw_gpu_error sw_launch_scan_digits(const sw_launch *launch, const sw_radix_args *args) {
    return sw_start(scan_digits, launch, args);
}

sw_gpu_error sw_launch_place_items(const sw_launch *launch, const sw_radix_args *args) {
    return args->payload_bytes == 4 ? sw_start(place_items<uint32_t>, launch, args)
                                    : sw_start(place_items<uint64_t>, launch, args);
}

sw_gpu_error sw_launch_fetch_items(const sw_launch *launch, const sw_radix_args *args) {
    return args->payload_bytes == 4 ? sw_start(fetch_items<uint32_t>, launch, args)
                                    : sw_start(fetch_items<uint64_t>, launch, args);
}
