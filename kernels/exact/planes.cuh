/* These add to the sums of planes.h, and read them. The kernels that use them may start early, and
 * each finds the planes in use only when the one before has ended. */
#pragma once

#include "kernels/block/privatized.cuh"
#include "kernels/block/wave.cuh"
#include "kernels/exact/planes.h"

/* An extent travels as one word: 12 bits of top, 12 of depth, and then the needs. */
SW_DEVICE uint32_t sw_pack_extent(sw_extent_of_terms extent) {
    return extent.needs << 24 | extent.depth << 12 | extent.top;
}

SW_DEVICE uint32_t sw_join_extents(uint32_t one, uint32_t other) {
    return sw_greater(one & 0xfff, other & 0xfff) | sw_greater(one & 0xfff000, other & 0xfff000) |
           ((one | other) & 0xff000000);
}

struct sw_planes_in_use {
    int top;
    uint32_t count; /* The flags come after these. */
    uint32_t needs;

    /* The whole wave must call it. */
    SW_DEVICE explicit sw_planes_in_use(const sw_planes &planes) {
        sw_let_next_kernel_start();
        sw_wait_for_previous_kernel();
        uint32_t extent = sw_pack_extent(planes.known);
        for (uint32_t i = threadIdx.x % SW_WAVE; i < planes.survey_count; i += SW_WAVE) {
            extent = sw_join_extents(extent, planes.surveys[i]);
        }
        extent = sw_wave_reduce(extent, sw_join_extents);
        top = static_cast<int>(extent & 0xfff);
        needs = extent >> 24;
        count = above(planes, SW_DEEPEST - static_cast<int>(extent >> 12 & 0xfff) + 1) + 1;
    }

    /* This counts the planes that have no bit below `bit`. */
    SW_DEVICE uint32_t above(const sw_planes &planes, int bit) const {
        return static_cast<uint32_t>(sw_greater(top - bit, 0)) * planes.digit_reciprocal >> 20;
    }

    SW_DEVICE int lowest_bit_of(const sw_planes &planes, uint32_t plane) const {
        return top - static_cast<int>((plane + 1) * planes.digit_bits);
    }
};

/* This is a block's way into the planes. It keeps the busiest words in shared memory. */
class sw_plane_writer {
  public:
    /* The whole block must call it. */
    SW_DEVICE sw_plane_writer(const sw_planes &planes, const sw_privatization &plan)
        : privatized(plan, sizeof(int64_t)), used(planes) {}

    SW_DEVICE void add(const sw_planes &planes, uint32_t sum, sw_term term) const {
        if ((used.needs & SW_NEEDS_ALL_FLAGS) ||
            (term.flags > SW_SAW_NEGATIVE && (used.needs & SW_NEEDS_FLAGS))) {
            const uint32_t word = used.count * planes.sums + sum;
            if (int64_t *own = entry_for(word)) {
                atomicOr(reinterpret_cast<uint32_t *>(own), term.flags);
            } else {
                atomicOr(sw_atomic(planes.words + word), term.flags);
            }
        }
        uint32_t plane = used.above(planes, term.shift + planes.precision);
        int below =
            used.lowest_bit_of(planes, plane) - term.shift; /* So many bits are left over. */
        /* Only a host that changes the terms meanwhile can run out of planes. */
        SW_NO_UNROLL
        for (; term.magnitude != 0 && plane < used.count; plane++) {
            const uint64_t digit = below > 0 ? term.magnitude >> below : term.magnitude << -below;
            term.magnitude = below > 0 ? term.magnitude - (digit << below) : 0;
            below -= static_cast<int>(planes.digit_bits);
            if (digit != 0) {
                add_to_word(planes, plane * planes.sums + sum,
                            term.flags == SW_SAW_NEGATIVE ? 0 - digit : digit);
            }
        }
    }

    SW_DEVICE void add_to_word(const sw_planes &planes, uint32_t word, uint64_t addend) const {
        if (int64_t *own = entry_for(word)) {
            sw_add_to_shared(*own, static_cast<int64_t>(addend));
        } else {
            atomicAdd(sw_atomic(planes.words + word), addend);
        }
    }

    /* A writer either adds, or only does this. `is_narrow` says that no value has over 32 bits. */
    SW_DEVICE void raise_word(const sw_planes &planes, uint32_t word, uint64_t least,
                              bool is_narrow) const {
        int64_t *own = entry_for(word);
        if (!own) {
            atomicMax(sw_atomic(planes.words + word), least);
        } else if (is_narrow) {
            atomicMax(reinterpret_cast<uint32_t *>(own), static_cast<uint32_t>(least));
        } else {
            atomicMax(sw_atomic(own), least);
        }
    }

    /* This shares the points [begin, end) among the grid. sw_private_entries::run describes `add`.
     */
    template <class Add>
    SW_DEVICE void run(const sw_planes &given, bool raises, uint64_t begin, uint64_t end,
                       Add add_points) const {
        privatized.run(begin, end, add_points, [&](uint32_t entry, uint64_t word) {
            const sw_planes &planes = sw_in_place(given);
            sw_atomic64 &own = privatized.words<sw_atomic64>()[entry];
            if (own != 0) {
                sw_atomic64 *to = sw_atomic(planes.words + word);
                if (raises) {
                    atomicMax(to, own);
                } else if (word >= used.count * planes.sums) {
                    atomicOr(to, own);
                } else {
                    atomicAdd(to, own);
                }
                own = 0;
            }
        });
    }

  private:
    sw_private_entries privatized;
    sw_planes_in_use used;

    SW_DEVICE int64_t *entry_for(uint32_t word) const {
        const uint32_t entry = privatized.claim(word);
        return entry == sw_private_entries::none ? nullptr : privatized.words<int64_t>() + entry;
    }
};

/* This reads one complete sum. */
class sw_plane_reader {
  public:
    uint64_t flags = 0;
    bool is_empty = true; /* It adds nothing, not even to the sign of a zero. */

    SW_DEVICE sw_plane_reader(const sw_planes &planes, const sw_planes_in_use &in_use,
                              uint32_t number)
        : used(in_use), sum(number) {
        int64_t any = 0;
        for (uint32_t plane = 0; plane < used.count; plane++) {
            any |= *word(planes, plane);
        }
        if (used.needs != 0) {
            flags = static_cast<uint64_t>(*word(planes, used.count));
        }
        is_empty = any == 0 && flags == 0;
        flags |= used.needs & SW_NEEDS_ALL_FLAGS ? 0 : SW_SAW_POSITIVE;
    }

    SW_DEVICE const int64_t *word(const sw_planes &planes, uint32_t plane) const {
        return planes.words + (plane * planes.sums + sum);
    }

    /* This gives the sum with one more term. From the lowest up, each word becomes a digit of
     * either sign, of which the highest that is not 0 cannot be cancelled. So it is enough to keep
     * over 64 bits below that one, and whether any were lost. */
    SW_DEVICE sw_total total_with(const sw_planes &planes, sw_term old) const {
        const auto digit_bits = static_cast<int>(planes.digit_bits);
        auto plane = static_cast<int>(
            old.magnitude != 0 ? sw_greater(used.count - 1, used.above(planes, old.shift + 1))
                               : used.count - 1);
        int bit = used.lowest_bit_of(planes, static_cast<uint32_t>(plane));
        __int128 kept = 0;
        int kept_bit = bit;
        SW_NO_UNROLL
        for (int64_t carry = 0; plane >= 0 || carry != 0 || old.magnitude != 0;
             plane--, bit += digit_bits) {
            carry += plane >= 0 && plane < static_cast<int>(used.count)
                         ? *word(planes, static_cast<uint32_t>(plane))
                         : 0;
            if (const int room = bit + digit_bits - old.shift; room > 0 && old.magnitude != 0) {
                const auto part =
                    static_cast<int64_t>(old.magnitude << (64 - room) >> (64 - digit_bits));
                carry += old.flags == SW_SAW_NEGATIVE ? -part : part;
                old.magnitude >>= room;
                old.shift += room;
            }
            const auto at_top =
                static_cast<int64_t>(static_cast<uint64_t>(carry) << (64 - digit_bits));
            const int64_t digit = at_top >> (64 - digit_bits);
            carry = (carry - digit) >> digit_bits;
            if (digit != 0) {
                const int gap = sw_lesser(bit - kept_bit, 127);
                const __int128 lowered = kept >> gap;
                const bool loses = static_cast<unsigned __int128>(lowered) << gap !=
                                   static_cast<unsigned __int128>(kept);
                kept = (lowered | loses) + __int128{at_top} * (int64_t{1} << 62);
                kept_bit = bit;
            }
        }
        return {sw_leading_of(kept, planes.unit + kept_bit + digit_bits - 126), flags | old.flags,
                0, 1};
    }

  private:
    sw_planes_in_use used;
    uint32_t sum;
};
