/* Placing the samples of any histogram, a point at a time, through a block's sw_cache. */
#ifndef SW_KERNELS_POINTS_CUH
#define SW_KERNELS_POINTS_CUH

#include "edges.cuh"
#include "tallies.cuh"

struct sw_point {
    uint64_t row;
    uint64_t sample;
    uint64_t slot; /* within its row */
};

SW_DEVICE uint64_t sw_load_at(const sw_points_args &args, const sw_histogram_operand &operand,
                              uint32_t width, const sw_point &point) {
    return sw_load_bits(static_cast<const char *>(operand.data) +
                            sw_offset_along(&args.tallies.kept, operand.kept, point.row) +
                            sw_offset_along(&args.points.counted, operand.counted, point.sample),
                        width);
}

SW_DEVICE sw_point sw_place(const sw_points_args &args, uint64_t position) {
    const sw_points &points = args.points;
    sw_point point = {points.first_row, position, 0};
    if (points.rows > 1) {
        const uint64_t inner =
            points.rows_are_inner ? points.rows : static_cast<uint64_t>(points.counted.count);
        const uint64_t outer = position / inner;
        const uint64_t along = position - outer * inner;
        point.row += points.rows_are_inner ? along : outer;
        point.sample = points.rows_are_inner ? outer : along;
    }
    uint32_t outside = SW_OUTSIDE_COUNT;
    SW_NO_UNROLL
    for (int32_t i = 0; i < args.tallies.variable_count; i++) {
        const sw_binning &binning = points.binnings[i];
        const uint64_t slot = sw_slot_of_any(
            binning, sw_load_at(args, points.samples[i], binning.samples.width, point));
        point.slot = point.slot * binning.bins + slot;
        if (slot >= binning.bins &&
            (outside == SW_OUTSIDE_COUNT || slot == binning.bins + SW_OUTSIDE_NAN)) {
            outside = static_cast<uint32_t>(slot - binning.bins);
        }
    }
    if (outside != SW_OUTSIDE_COUNT) {
        point.slot = args.tallies.bins + outside;
    }
    return point;
}

/* The block's shared memory: the keys, if there are any, and then the entries' words. */
class sw_cached {
  public:
    static constexpr uint32_t none = ~0U;

    /* The whole block must call it. */
    SW_DEVICE sw_cached(sw_cache plan, uint32_t entry_bytes) : cache(plan) {
        const uint32_t bytes = entry_bytes + (cache.has_keys ? uint32_t{sizeof(sw_atomic64)} : 0);
        sw_clear_shared(sw_shared<uint32_t>(), cache.entries * bytes / 4);
        __syncthreads();
    }

    template <class Word>
    SW_DEVICE Word *words() const {
        return reinterpret_cast<Word *>(keys() + (cache.has_keys ? cache.entries : 0));
    }

    SW_DEVICE uint32_t claim(uint64_t slot) const {
        if (!cache.has_keys) {
            return static_cast<uint32_t>(slot) << cache.replica_bits |
                   threadIdx.x % (1U << cache.replica_bits);
        }
        /* Each block mixes in its own way, so two busy slots do not collide in all of them. */
        const uint32_t mixed =
            static_cast<uint32_t>(slot ^ slot >> 29) * (0x9e3779b1U + blockIdx.x * 0x3c6ef372U);
        const auto entry = static_cast<uint32_t>(uint64_t{mixed} * cache.entries >> 32);
        const sw_atomic64 holder = atomicCAS(&keys()[entry], 0, slot + 1);
        return holder == 0 || holder == slot + 1 ? entry : none;
    }

    /* Shares the points among the grid's threads: add(position). After each turn, the block gets
     * flush(entry, slot), which must clear the entry. */
    template <class Add, class Flush>
    SW_DEVICE void run(const sw_points &points, Add add, Flush flush) const {
        sw_each_tile(points.begin, points.end, points.turn, [&](uint64_t first) {
            const uint64_t end = sw_min(first + points.turn, points.end);
            SW_NO_UNROLL
            for (uint64_t position = first + threadIdx.x; position < end; position += blockDim.x) {
                add(position);
            }
            __syncthreads();
            SW_NO_UNROLL
            for (uint32_t entry = threadIdx.x; entry < cache.entries; entry += blockDim.x) {
                const uint64_t key =
                    cache.has_keys ? keys()[entry] : (entry >> cache.replica_bits) + 1;
                if (key != 0) {
                    flush(entry, key - 1);
                }
                if (cache.has_keys) {
                    keys()[entry] = 0;
                }
            }
            __syncthreads();
        });
    }

  private:
    sw_cache cache;

    SW_DEVICE static sw_atomic64 *keys() {
        return sw_shared<sw_atomic64>();
    }
};

#endif
