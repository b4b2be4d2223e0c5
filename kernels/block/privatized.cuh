/* This takes points, a few at a time, through a block's privatized entries. */
#pragma once

#include "kernels/block/atomics.cuh"
#include "kernels/block/grid_loops.cuh"
#include "kernels/block/privatized.h"

/* The block's shared memory holds the keys, if there are any, and then the entries' words. */
class sw_private_entries {
  public:
    static constexpr uint32_t none = ~0U;

    /* The whole block must call it. */
    SW_DEVICE sw_private_entries(sw_privatization plan, uint32_t entry_bytes) : privatized(plan) {
        const uint32_t bytes =
            entry_bytes + (privatized.has_keys ? uint32_t{sizeof(sw_atomic64)} : 0);
        sw_clear_shared(sw_shared<uint32_t>(), privatized.entries * bytes / 4);
        __syncthreads();
    }

    template <class Word>
    SW_DEVICE Word *words() const {
        return reinterpret_cast<Word *>(keys() + (privatized.has_keys ? privatized.entries : 0));
    }

    /* This is for entries without keys. */
    SW_DEVICE uint32_t entry_of(uint64_t slot) const {
        return static_cast<uint32_t>(slot) << privatized.replica_bits |
               threadIdx.x % (1U << privatized.replica_bits);
    }

    SW_DEVICE uint32_t claim(uint64_t slot) const {
        if (!privatized.has_keys) {
            return entry_of(slot);
        }
        /* Each block mixes in its own way, so two busy slots do not collide in all of them. */
        const uint32_t mixed =
            static_cast<uint32_t>(slot ^ slot >> 29) * (0x9e3779b1U + blockIdx.x * 0x3c6ef372U);
        const auto entry = static_cast<uint32_t>(uint64_t{mixed} * privatized.entries >> 32);
        const sw_atomic64 holder = atomicCAS(&keys()[entry], 0, slot + 1);
        return holder == 0 || holder == slot + 1 ? entry : none;
    }

    /* This shares [begin, stop) among the grid's threads: add(first, count) gets up to a batch of
     * positions, a block's width apart. After each turn, the block gets flush(entry, slot), which
     * must clear the entry. */
    template <uint32_t Batch, class Add, class Flush>
    SW_DEVICE void run(uint64_t begin, uint64_t stop, Add add, Flush flush) const {
        sw_each_tile(begin, stop, privatized.turn, [&](uint64_t first) {
            sw_each_batch<SW_POINTS_THREADS, Batch>(first, sw_min(first + privatized.turn, stop),
                                                    add);
            __syncthreads();
            SW_NO_UNROLL
            for (uint32_t entry = threadIdx.x; entry < privatized.entries; entry += blockDim.x) {
                const uint64_t key =
                    privatized.has_keys ? keys()[entry] : (entry >> privatized.replica_bits) + 1;
                if (key != 0) {
                    flush(entry, key - 1);
                }
                if (privatized.has_keys) {
                    keys()[entry] = 0;
                }
            }
            __syncthreads();
        });
    }

  private:
    sw_privatization privatized;

    SW_DEVICE static sw_atomic64 *keys() {
        return sw_shared<sw_atomic64>();
    }
};
