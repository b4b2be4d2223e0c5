/* Random fills. A sequence's elements form groups of 16 bytes, each made of whole Philox blocks,
 * and a thread draws one group a turn. So an element depends on its number alone, and not on the
 * grid.
 *
 * Where the groups do not fall on the output's 16-byte boundaries, each lane takes the missing
 * bytes from the lane before it, and a wave's first lane draws only for that. */
#include "philox.cuh"
#include "random.h"

#include <spanwide/random.h>

namespace {

using wide = unsigned __int128;

SW_DEVICE uint64_t half_of(const sw_vector &block, int half) {
    return uint64_t{block.words[2 * half + 1]} << 32 | block.words[2 * half];
}

/* ---- Drawing a group ------------------------------------------------------------------------ */

struct bits {
    static SW_DEVICE sw_vector draw(const sw_random_args &args, uint64_t group) {
        return sw_philox<true>(args.problem.seed, args.problem.sequence, group);
    }
};

template <sw_distribution Distribution>
struct doubles {
    static SW_DEVICE sw_vector draw(const sw_random_args &args, uint64_t group) {
        const sw_vector block = bits::draw(args, group);
        struct {
            double values[2];
        } pair = {{sw_uniform_f64(half_of(block, 0)), sw_uniform_f64(half_of(block, 1))}};
        if constexpr (Distribution == SW_RANDOM_NORMAL) {
            sw_normal_pair_f64(half_of(block, 0), half_of(block, 1), pair.values);
        }
        return sw_bit_cast<sw_vector>(pair);
    }
};

template <sw_distribution Distribution>
struct floats {
    static SW_DEVICE sw_vector draw(const sw_random_args &args, uint64_t group) {
        sw_vector block = sw_philox<false>(args.problem.seed, args.problem.sequence, group);
        SW_UNROLL
        for (int i = 0; i < 4; i += 2) {
            float pair[2] = {sw_uniform_f32(block.words[i]), sw_uniform_f32(block.words[i + 1])};
            if constexpr (Distribution == SW_RANDOM_NORMAL) {
                sw_normal_pair_f32(block.words[i], block.words[i + 1], pair);
            }
            block.words[i] = sw_bit_cast<uint32_t>(pair[0]);
            block.words[i + 1] = sw_bit_cast<uint32_t>(pair[1]);
        }
        return block;
    }
};

template <sw_distribution Distribution, sw_type Type>
struct halves {
    static SW_DEVICE sw_vector draw(const sw_random_args &args, uint64_t group) {
        const auto narrow = [](uint32_t word) {
            return sw_narrow_random(Distribution, Type, sw_bit_cast<float>(word));
        };
        sw_vector packed;
        SW_UNROLL
        for (uint32_t i = 0; i < 2; i++) {
            const sw_vector four = floats<Distribution>::draw(args, 2 * group + i);
            packed.words[2 * i] = narrow(four.words[1]) << 16 | narrow(four.words[0]);
            packed.words[2 * i + 1] = narrow(four.words[3]) << 16 | narrow(four.words[2]);
        }
        return packed;
    }
};

struct integers {
    static SW_DEVICE sw_vector draw(const sw_random_args &args, uint64_t group) {
        const uint32_t count = uint32_t{SW_VECTOR_BYTES} >> args.width_log2;
        const uint32_t width_bits = 8U << args.width_log2;
        wide packed = 0;
        SW_NO_UNROLL
        for (uint32_t i = 0; i < count; i++) {
            const sw_vector block = bits::draw(args, group * count + i);
            const uint64_t value =
                args.problem.lo +
                sw_bounded_integer(half_of(block, 0), half_of(block, 1), args.problem.span);
            packed = packed >> width_bits | wide{value << (64 - width_bits)} << 64;
        }
        return sw_bit_cast<sw_vector>(packed);
    }
};

/* ---- Storing it ----------------------------------------------------------------------------- */

/* The previous lane's last `shift` bytes, 1 to 15, and then this lane's first ones. The whole wave
 * must call it. */
SW_DEVICE sw_vector shifted(const sw_vector &own, uint32_t shift) {
    const uint32_t dropped = SW_VECTOR_BYTES - shift;
    uint32_t words[8];
    SW_UNROLL
    for (int i = 0; i < 4; i++) {
        words[i] = sw_wave_read(own.words[i], (threadIdx.x - 1) % SW_WAVE);
        words[i + 4] = own.words[i];
    }
    SW_UNROLL
    for (int i = 0; i < 6; i++) {
        words[i] = dropped & 8 ? words[i + 2] : words[i];
    }
    SW_UNROLL
    for (int i = 0; i < 5; i++) {
        words[i] = dropped & 4 ? words[i + 1] : words[i];
    }
    sw_vector joined;
    SW_UNROLL
    for (int i = 0; i < 4; i++) {
        joined.words[i] =
            static_cast<uint32_t>((uint64_t{words[i + 1]} << 32 | words[i]) >> dropped % 4 * 8);
    }
    return joined;
}

/* `position` is that of the vector's first element. One before the array has wrapped round. */
SW_DEVICE void store_each(const sw_random_args &args, uint64_t position, const sw_vector &vector) {
    const uint32_t width = 1U << args.width_log2;
    auto rest = sw_bit_cast<wide>(vector);
    SW_NO_UNROLL
    for (uint32_t done = 0; done < SW_VECTOR_BYTES; done += width, position++) {
        if (position < static_cast<uint64_t>(args.problem.layout.count)) {
            sw_store_bits(static_cast<char *>(args.problem.to) +
                              sw_offsets_at(&args.problem.layout, position).first,
                          width, static_cast<uint64_t>(rest));
        }
        rest >>= 8 * width;
    }
}

template <class Source>
SW_KERNEL(SW_RANDOM_THREADS) fill_random(const sw_random_args arguments) {
    const sw_random_args &args = sw_in_place(arguments);
    const sw_random_problem &problem = args.problem;
    const uint64_t counter = problem.counter ? *problem.counter : 0;
    if (!sw_counter_suffices(&problem, counter)) {
        if (blockIdx.x == 0 && threadIdx.x == 0) {
            sw_report(args.faults, SW_FAULT_COUNTER, 1, 0);
        }
        return;
    }
    /* Vector v lies at byte 16 v - lead of the output, and ends in group first_group + v. */
    const uint64_t number = problem.offset + counter;
    const uint64_t first_group = number >> (4 - args.width_log2);
    const uint32_t skipped = static_cast<uint32_t>(number << args.width_log2) % SW_VECTOR_BYTES;
    const auto address = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(problem.to));
    const uint32_t shift = args.contiguous ? (address - skipped) % SW_VECTOR_BYTES : 0;
    const uint32_t lead = skipped + shift;
    const uint64_t bytes = static_cast<uint64_t>(problem.layout.count) << args.width_log2;
    const uint64_t whole_starts = args.contiguous ? bytes - sw_min(bytes, SW_VECTOR_BYTES - 1) : 0;

    const uint32_t spare = shift != 0;
    const bool stores = threadIdx.x % SW_WAVE >= spare;
    const uint64_t mine = threadIdx.x - uint64_t{spare} * (threadIdx.x / SW_WAVE + 1);
    const uint32_t share = SW_RANDOM_THREADS / SW_WAVE * (SW_WAVE - spare);
    sw_each_tile(0, sw_divide_up(bytes + lead, SW_VECTOR_BYTES), share, [&](uint64_t first) {
        sw_vector vector = Source::draw(args, first_group + mine + first);
        if (spare) {
            vector = shifted(vector, shift);
        }
        const uint64_t byte = (first + mine) * SW_VECTOR_BYTES - lead;
        if (stores && byte < whole_starts) {
            *reinterpret_cast<sw_vector *>(static_cast<char *>(problem.to) + byte) = vector;
        } else if (stores) {
            store_each(args, static_cast<uint64_t>(static_cast<int64_t>(byte) >> args.width_log2),
                       vector);
        }
    });
}

SW_KERNEL(SW_RANDOM_THREADS) advance(const sw_random_args args) {
    const sw_random_problem &problem = args.problem;
    if (threadIdx.x == 0 && sw_counter_suffices(&problem, *problem.counter)) {
        *problem.counter += static_cast<uint64_t>(problem.layout.count);
    }
}

template <sw_distribution Distribution>
auto kernel_for(sw_type type) {
    return type == SW_F64   ? fill_random<doubles<Distribution>>
           : type == SW_F32 ? fill_random<floats<Distribution>>
           : type == SW_F16 ? fill_random<halves<Distribution, SW_F16>>
                            : fill_random<halves<Distribution, SW_BF16>>;
}

} // namespace

sw_gpu_error sw_launch_random(const sw_launch *launch, const sw_random_args *args) {
    switch (args->problem.distribution) {
    case SW_RANDOM_UNIFORM:
        return sw_start(kernel_for<SW_RANDOM_UNIFORM>(args->problem.type), launch, args);
    case SW_RANDOM_NORMAL:
        return sw_start(kernel_for<SW_RANDOM_NORMAL>(args->problem.type), launch, args);
    case SW_RANDOM_INTEGERS:
        return sw_start(fill_random<integers>, launch, args);
    default:
        return sw_start(fill_random<bits>, launch, args);
    }
}

sw_gpu_error sw_launch_advance(const sw_launch *launch, const sw_random_args *args) {
    return sw_start(advance, launch, args);
}
