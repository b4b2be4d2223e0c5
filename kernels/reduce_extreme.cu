/* min, max, argmin and argmax: all are a search for the largest key (see sw_ordering).
 *
 * The first kernel only remembers in which tile a key was first seen, so a position costs nothing
 * for each element. The second picks the best block's candidate and looks through that one tile. */
#include "device.cuh"
#include "reduce.h"

namespace {

template <class Bits>
SW_DEVICE Bits key_of(Bits bits, const sw_ordering &ordering, uint32_t width, bool is_float) {
    const Bits flipped = bits ^ static_cast<Bits>(ordering.flip);
    if (!is_float) {
        return flipped;
    }
    const Bits magnitude_bits = (Bits{1} << (8 * width - 1)) - 1;
    if ((bits & magnitude_bits) > static_cast<Bits>(ordering.infinity)) {
        return static_cast<Bits>(ordering.nan_key);
    }
    return bits > magnitude_bits ? flipped ^ magnitude_bits : flipped;
}

SW_DEVICE sw_candidate better(sw_candidate one, sw_candidate other) {
    const bool keeps_one =
        one.key != other.key ? one.key > other.key : one.position < other.position;
    return keeps_one ? one : other;
}

SW_DEVICE sw_candidate best_in_wave(sw_candidate mine) {
    SW_UNROLL
    for (uint32_t lane_mask = SW_WAVE / 2; lane_mask > 0; lane_mask /= 2) {
        mine = better(mine, {sw_wave_exchange64(mine.key, lane_mask),
                             sw_wave_exchange64(mine.position, lane_mask)});
    }
    return mine;
}

/* Every thread of the block must call it, and gets the answer. */
SW_DEVICE sw_candidate best_in_block(sw_candidate mine) {
    auto *of_wave = sw_shared<sw_candidate>();
    mine = best_in_wave(mine);
    if (sw_leads_wave()) {
        of_wave[threadIdx.x / SW_WAVE] = mine;
    }
    __syncthreads();
    return best_in_wave(of_wave[threadIdx.x % (blockDim.x / SW_WAVE)]);
}

template <int Width, bool IsFloat>
SW_KERNEL(SW_EXTREME_THREADS) find_candidates(const sw_extreme_args args) {
    using bits_t = sw_bits_t<Width>;
    /* If no key is above 0, every element has that key, and so position 0 is right. */
    bits_t best = 0;
    uint64_t best_position = 0;
    const auto offer = [&](bits_t key, uint64_t position) {
        if (key > best) {
            best = key;
            best_position = position;
        }
    };
    sw_read<Width, SW_EXTREME_THREADS, SW_EXTREME_VECTORS>(
        args.source,
        [&](bits_t bits, uint64_t position) {
            offer(key_of(bits, args.ordering, Width, IsFloat), position);
        },
        [&](const sw_tile<Width, SW_EXTREME_VECTORS> &part, uint64_t first) {
            bits_t largest = 0;
            part.each([&](bits_t bits) {
                largest = sw_greater(largest, key_of(bits, args.ordering, Width, IsFloat));
            });
            offer(largest, first);
            return true;
        });
    const sw_candidate winner = best_in_block({best, best_position});
    if (threadIdx.x == 0) {
        args.candidates[blockIdx.x] = winner;
    }
}

/* The inverse of key_of. */
SW_DEVICE uint64_t value_of(uint64_t key, const sw_extreme_args &args) {
    const sw_ordering &ordering = args.ordering;
    const uint64_t bits = key ^ ordering.flip;
    if (!ordering.is_float) {
        return bits;
    }
    const uint64_t magnitude_bits = (uint64_t{1} << (8 * ordering.width - 1)) - 1;
    if (key == ordering.nan_key) {
        return args.nan_bits;
    }
    return bits > magnitude_bits ? bits ^ magnitude_bits : bits;
}

/* Every thread of the block must call it. Only a contiguous operand has tiles to look through. */
SW_DEVICE uint64_t first_position_of(sw_candidate winner, const sw_extreme_args &args) {
    const sw_ordering &ordering = args.ordering;
    const uint64_t end = sw_min(winner.position + args.tile, args.source.sweep.end);
    sw_candidate found = {0, winner.position};
    for (uint64_t at = winner.position + threadIdx.x; at < end; at += SW_EXTREME_FINISH_THREADS) {
        const uint64_t bits = sw_load_bits(args.source.start + at * ordering.width, ordering.width);
        found = better(found, {key_of(bits, ordering, ordering.width, ordering.is_float), at});
    }
    __syncthreads(); /* the last use of shared memory is over */
    return best_in_block(found).position;
}

SW_KERNEL(SW_EXTREME_FINISH_THREADS) finish_extreme(const sw_extreme_args args) {
    sw_candidate winner = {0, 0};
    for (uint64_t i = threadIdx.x; i < args.candidate_count; i += SW_EXTREME_FINISH_THREADS) {
        winner = better(winner, args.candidates[i]);
    }
    winner = best_in_block(winner);
    if (args.value && threadIdx.x == 0) {
        sw_store_bits(args.value, args.ordering.width, value_of(winner.key, args));
    }
    if (args.position) {
        const bool all_skipped = args.ordering.is_float && winner.key == 0;
        const uint64_t position = first_position_of(winner, args);
        if (threadIdx.x == 0) {
            *args.position = all_skipped ? -1 : static_cast<int64_t>(position);
        }
    }
}

} // namespace

sw_gpu_error sw_launch_extreme(const sw_launch *launch, const sw_extreme_args *args) {
    return sw_for_width(args->ordering.width, [&](auto constant) {
        constexpr int width = decltype(constant)::value;
        constexpr bool has_floats = width > 1;
        return args->ordering.is_float ? sw_start(find_candidates<width, has_floats>, launch, args)
                                       : sw_start(find_candidates<width, false>, launch, args);
    });
}

sw_gpu_error sw_launch_extreme_finish(const sw_launch *launch, const sw_extreme_args *args) {
    return sw_start(finish_extreme, launch, args);
}
