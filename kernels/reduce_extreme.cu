/* The extremes of a contiguous array.
 *
 * The first kernel only remembers in which tile a key was first seen, so a position costs nothing
 * for each element. The second picks the best block's candidate and looks through that one tile. */
#include "keys.cuh"

namespace {

/* Every thread of the block must call it, and gets the answer. */
SW_DEVICE sw_candidate best_in_block(sw_candidate mine) {
    auto *of_wave = sw_shared<sw_candidate>();
    mine = sw_best_of_lanes(mine, 1, SW_WAVE);
    __syncthreads(); /* any earlier use of shared memory is over */
    if (sw_leads_wave()) {
        of_wave[threadIdx.x / SW_WAVE] = mine;
    }
    __syncthreads();
    const uint32_t waves = blockDim.x / SW_WAVE;
    return sw_best_of_lanes(of_wave[threadIdx.x % waves], 1, waves);
}

/* If no key is above 0, every element has that key, and so position 0 is right. */
template <int Width, bool IsFloat>
struct running_best {
    sw_bits_t<Width> key = 0;
    uint64_t position = 0;

    template <class Part>
    SW_DEVICE void offer(const Part &part, uint64_t first, const sw_ordering &ordering) {
        sw_bits_t<Width> largest = 0;
        part.each([&](sw_bits_t<Width> bits) {
            largest = sw_greater(largest, sw_key_of(bits, ordering, Width, IsFloat));
        });
        if (largest > key) {
            key = largest;
            position = first;
        }
    }

    SW_DEVICE void publish(sw_candidate *candidates) const {
        const sw_candidate winner = best_in_block({key, position});
        if (threadIdx.x == 0) {
            candidates[blockIdx.x] = winner;
        }
    }
};

template <int Width, bool IsFloat>
SW_KERNEL(SW_EXTREME_THREADS) find_candidates(const sw_extreme_args args) {
    running_best<Width, IsFloat> best;
    running_best<Width, IsFloat> second_best;
    const auto offer = [&](const auto &part, uint64_t first) {
        best.offer(part, first, args.search.first);
        if (args.search.has_second) {
            second_best.offer(part, 0, args.search.second); /* minmax gives no positions */
        }
        return true;
    };
    sw_read<Width, SW_EXTREME_THREADS, SW_EXTREME_VECTORS>(
        args.input, args.sweep,
        [&](sw_bits_t<Width> bits, uint64_t position) {
            offer(sw_few<Width, 1>{{bits}}, position);
        },
        offer);
    best.publish(args.candidates);
    if (args.search.has_second) {
        second_best.publish(args.candidates + args.candidate_count);
    }
}

/* Every thread of the block must call it. */
SW_DEVICE sw_candidate locate(sw_candidate winner, const sw_extreme_args &args) {
    const sw_ordering &ordering = args.search.first;
    const uint64_t end = sw_min(winner.position + args.tile, args.sweep.end);
    sw_candidate found = {0, winner.position};
    for (uint64_t at = winner.position + threadIdx.x; at < end; at += SW_EXTREME_FINISH_THREADS) {
        const uint64_t bits = sw_load_bits(args.input + at * ordering.width, ordering.width);
        found =
            sw_better(found, {sw_key_of(bits, ordering, ordering.width, ordering.is_float), at});
    }
    return best_in_block(found);
}

SW_KERNEL(SW_EXTREME_FINISH_THREADS) finish_extreme(const sw_extreme_args args) {
    const sw_candidate *candidates = args.candidates + blockIdx.x * args.candidate_count;
    sw_candidate winner = {0, 0};
    for (uint64_t i = threadIdx.x; i < args.candidate_count; i += SW_EXTREME_FINISH_THREADS) {
        winner = sw_better(winner, candidates[i]);
    }
    winner = best_in_block(winner);
    if (args.position) {
        winner = locate(winner, args);
    }
    const sw_search &search = args.search;
    if (threadIdx.x == 0 && blockIdx.x == 1) {
        sw_store_bits(args.maximum, search.second.width, sw_value_of(winner.key, search.second));
    } else if (threadIdx.x == 0) {
        if (args.value) {
            sw_store_bits(args.value, search.first.width, sw_value_of(winner.key, search.first));
        }
        if (args.position) {
            *args.position = sw_position_of(winner, search.first);
        }
    }
}

} // namespace

sw_gpu_error sw_launch_extreme(const sw_launch *launch, const sw_extreme_args *args) {
    return sw_for_keys(args->search.first, [&](auto width, auto is_float) {
        return sw_start(find_candidates<decltype(width)::value, decltype(is_float)::value>, launch,
                        args);
    });
}

sw_gpu_error sw_launch_extreme_finish(const sw_launch *launch, const sw_extreme_args *args) {
    return sw_start(finish_extreme, launch, args);
}
