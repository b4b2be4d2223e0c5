/* These add to the sums of planes.h, and read them. The kernels that use them may start early, and
 * each finds the planes in use only when the one before has ended. */
#pragma once

#include "kernels/block/atomics.cuh"
#include "kernels/block/fragments.cuh"
#include "kernels/block/grid_loops.cuh"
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

SW_DEVICE int sw_unit_of(const sw_planes &planes) {
    return planes.type.is_float ? SW_PLANES_FLOAT_UNIT : 0;
}

struct sw_planes_in_use {
    int top = 0;
    uint32_t count = 0; /* The flags come after these. */
    uint32_t needs = 0;

    sw_planes_in_use() = default;

    /* The whole wave must call it. */
    SW_DEVICE explicit sw_planes_in_use(const sw_planes &planes) {
        sw_follow_previous_kernel();
        uint32_t extent = sw_pack_extent(planes.known);
        uint32_t found[SW_MOST_SURVEYS / SW_WAVE] = {};
        SW_UNROLL
        for (uint32_t i = 0; i < SW_MOST_SURVEYS / SW_WAVE; i++) {
            if (const uint32_t block = i * SW_WAVE + threadIdx.x % SW_WAVE;
                block < planes.survey_count) {
                found[i] = planes.surveys[block];
            }
        }
        SW_UNROLL
        for (const uint32_t each : found) {
            extent = sw_join_extents(extent, each);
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

/* A kernel takes the terms of one kind. Each turns an element into a term whose magnitude has at
 * most `precision` bits. */
struct sw_narrow_kind {
    using bits_t = uint32_t;
    static constexpr int precision = 24;

    SW_DEVICE static sw_term term_of(const sw_real_type &type, uint32_t bits) {
        const uint32_t word =
            type.width == 4 ? bits : sw_bit_cast<uint32_t>(sw_as_f32(type.type, bits));
        const uint32_t shift = sw_greater(word * 2 >> 24, 1U) - 1;
        if (shift == 0xfe) {
            return sw_special_term(word << 9 != 0, word >> 31 != 0);
        }
        return {(word & 0x7fffffff) - (shift << 23),
                static_cast<int>(shift) - 149 - SW_PLANES_FLOAT_UNIT,
                SW_SAW_POSITIVE + (word >> 31)};
    }
};

struct sw_wide_kind {
    using bits_t = uint64_t;
    static constexpr int precision = 53;

    SW_DEVICE static sw_term term_of(const sw_real_type &, uint64_t bits) {
        return bits * 2 >> 53 == 0x7ff ? sw_special_term(bits << 12 != 0, bits >> 63 != 0)
                                       : sw_term_of_image(bits);
    }
};

struct sw_integer_kind {
    using bits_t = uint64_t;
    static constexpr int precision = 64;

    SW_DEVICE static sw_term term_of(const sw_real_type &type, uint64_t bits) {
        return sw_term_of_integer(type.sign_bit, bits);
    }
};

/* This calls `visit` with the type's kind. */
template <class Visitor>
sw_gpu_error sw_for_kind(const sw_real_type &type, Visitor visit) {
    return !type.is_float    ? visit(sw_integer_kind{})
           : type.width == 8 ? visit(sw_wide_kind{})
                             : visit(sw_narrow_kind{});
}

/* This is a block's way into the planes. A word that comes twice in a row to an entry of its cache
 * keeps that for the turn. So busy words seldom reach global memory, and others do not crowd them
 * out. Shared memory has the entries' values, then their owners, and then their last visitors. */
class sw_plane_writer {
  public:
    /* The whole block must call it. */
    SW_DEVICE explicit sw_plane_writer(const sw_planes &planes) : entries(1U << planes.cache_bits) {
        static_assert(SW_CACHED_WORD_BYTES == sizeof(sw_vector));
        sw_let_next_kernel_start();
        SW_NO_UNROLL
        for (uint32_t i = threadIdx.x; i < entries; i += SW_PLANES_THREADS) {
            sw_shared<sw_vector>()[i] = {};
        }
    }

    /* The whole wave must call it before it adds, or ends. It may load its terms first. */
    SW_DEVICE void wait_for(const sw_planes &planes) {
        if (used.count == 0) {
            used = sw_planes_in_use(planes);
        }
    }

    SW_DEVICE uint32_t planes_in_use() const {
        return used.count;
    }

    template <class Kind>
    SW_DEVICE void add(const sw_planes &planes, uint32_t sum, sw_term term) const {
        if (used.needs != 0 &&
            (term.flags > SW_SAW_NEGATIVE || (used.needs & SW_NEEDS_ALL_FLAGS))) {
            add_flags(planes, sum, term.flags);
        }
        uint32_t plane = used.above(planes, term.shift + Kind::precision);
        int below =
            used.lowest_bit_of(planes, plane) - term.shift; /* So many bits are left over. */
        auto rest = static_cast<typename Kind::bits_t>(term.magnitude);
        /* Only a host that changes the terms meanwhile can run out of planes. */
        SW_NO_UNROLL
        for (; rest != 0 && plane < used.count; plane++) {
            const int dropped = sw_greater(below, 0);
            const auto kept = rest >> dropped;
            const uint64_t digit = uint64_t{kept} << (dropped - below);
            rest -= kept << dropped;
            below -= static_cast<int>(planes.digit_bits);
            if (digit != 0) {
                add_to_word(planes, plane * planes.sums + sum,
                            term.flags == SW_SAW_NEGATIVE ? 0 - digit : digit);
            }
        }
    }

    SW_DEVICE void add_flags(const sw_planes &planes, uint32_t sum, uint32_t flags) const {
        const uint32_t word = used.count * planes.sums + sum;
        if (int64_t *own = entry_for(planes, word)) {
            atomicOr(reinterpret_cast<uint32_t *>(own), flags);
        } else {
            atomicOr(sw_atomic(planes.words + word), flags);
        }
    }

    SW_DEVICE void add_to_word(const sw_planes &planes, uint32_t word, uint64_t addend) const {
        if (int64_t *own = entry_for(planes, word)) {
            sw_add_to_shared(*own, static_cast<int64_t>(addend));
        } else {
            atomicAdd(sw_atomic(planes.words + word), addend);
        }
    }

    /* A writer either adds, or only does this. `is_narrow` says that no value has over 32 bits. */
    SW_DEVICE void raise_word(const sw_planes &planes, uint32_t word, uint64_t least,
                              bool is_narrow) const {
        int64_t *own = entry_for(planes, word);
        if (!own) {
            atomicMax(sw_atomic(planes.words + word), least);
        } else if (is_narrow) {
            atomicMax(reinterpret_cast<uint32_t *>(own), static_cast<uint32_t>(least));
        } else {
            atomicMax(sw_atomic(own), least);
        }
    }

    /* The grid's blocks share the turns, and empty their caches after each take(turn). */
    template <class Take>
    SW_DEVICE void run(const sw_planes &given, bool raises, uint64_t turns, Take take) const {
        sw_each_tile(0, turns, 1, [&](uint64_t turn) {
            __syncthreads();
            take(turn);
            __syncthreads();
            const sw_planes &planes = sw_in_place(given);
            SW_NO_UNROLL
            for (uint32_t entry = threadIdx.x; entry < entries; entry += SW_PLANES_THREADS) {
                sw_atomic64 &own = sw_shared<sw_atomic64>()[entry];
                const uint32_t word = owners()[entry] - 1;
                if (own != 0 && raises) {
                    atomicMax(sw_atomic(planes.words + word), own);
                } else if (own != 0 && word >= used.count * planes.sums) {
                    atomicOr(sw_atomic(planes.words + word), own);
                } else if (own != 0) {
                    atomicAdd(sw_atomic(planes.words + word), own);
                }
                own = owners()[entry] = 0;
            }
        });
    }

  private:
    uint32_t entries;
    sw_planes_in_use used;

    /* Each is a word's number plus 1, or 0. */
    SW_DEVICE uint32_t *owners() const {
        return sw_shared<uint32_t>() + 2 * entries;
    }

    /* Neighbouring words get neighbouring entries. Each block mixes the rest in its own way, so two
     * busy words do not collide in all of them. */
    SW_DEVICE int64_t *entry_for(const sw_planes &planes, uint32_t word) const {
        const uint32_t mixed =
            (word >> planes.cache_bits) * (0x9e3779b1U + blockIdx.x * 0x3c6ef372U);
        const uint32_t entry = (word + (mixed >> 16)) & (entries - 1);
        uint32_t owner = *static_cast<volatile uint32_t *>(owners() + entry);
        if (owner == 0 && atomicExch(owners() + entries + entry, word + 1) == word + 1) {
            owner = atomicCAS(owners() + entry, 0U, word + 1);
            owner = owner == 0 ? word + 1 : owner;
        }
        return owner == word + 1 ? sw_shared<int64_t>() + entry : nullptr;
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
        top_word = *word(planes, 0);
        next_word = used.count > 1 ? *word(planes, 1) : 0;
        flags = used.needs != 0 ? static_cast<uint64_t>(*word(planes, used.count)) : 0;
        has_lower = used.count > 2 && *word(planes, 2) != 0;
        SW_NO_UNROLL
        for (uint32_t plane = 3; plane < used.count; plane++) {
            has_lower |= *word(planes, plane) != 0;
        }
        is_empty = (top_word | next_word) == 0 && !has_lower && flags == 0;
        flags |= used.needs & SW_NEEDS_ALL_FLAGS ? 0 : SW_SAW_POSITIVE;
    }

    SW_DEVICE const int64_t *word(const sw_planes &planes, uint32_t plane) const {
        return planes.words + (plane * planes.sums + sum);
    }

    /* This gives the sum with one more term. The two mostly fit 128 bits. */
    SW_DEVICE sw_total total_with(const sw_planes &planes, sw_term old) const {
        int bit = used.lowest_bit_of(planes, 1);
        const int shift = old.magnitude != 0 ? old.shift - bit : 0;
        wide value = 0;
        if (!has_lower && shift >= 0 &&
            shift < 62 + __clzll(static_cast<long long>(old.magnitude))) {
            const wide shifted = wide{old.magnitude} << shift;
            value = (static_cast<wide>(top_word) << planes.digit_bits) +
                    static_cast<wide>(next_word) +
                    (old.flags == SW_SAW_NEGATIVE ? 0 - shifted : shifted);
        } else {
            value = leading_bits_with(planes, old, &bit);
        }
        return {sw_leading_of(static_cast<__int128>(value), sw_unit_of(planes) + bit),
                flags | old.flags, 0, 1};
    }

  private:
    using wide = unsigned __int128;
    sw_planes_in_use used;
    uint32_t sum;
    int64_t top_word;
    int64_t next_word;
    bool has_lower = false;

    /* From the lowest up, each word becomes a digit of either sign, of which the highest that is
     * not 0 cannot be cancelled. So it is enough to keep over 64 bits below that one, and whether
     * any were lost. */
    SW_DEVICE wide leading_bits_with(const sw_planes &planes, sw_term old, int *last_bit) const {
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
                const bool loses = static_cast<wide>(lowered) << gap != static_cast<wide>(kept);
                kept = (lowered | loses) + __int128{at_top} * (int64_t{1} << 62);
                kept_bit = bit;
            }
        }
        *last_bit = kept_bit + digit_bits - 126;
        return static_cast<wide>(kept);
    }
};
