/* A random sequence's elements form groups of 16 bytes, each made of whole Philox blocks, and a
 * thread draws one group a turn. So an element depends on its number alone, and not on the grid.
 *
 * Where the groups do not fall on the output's 16-byte boundaries, each lane takes the missing
 * bytes from the lane before it, and a wave's first lane draws only for that. */
#include "kernels/block/dispatch.cuh"
#include "kernels/block/fault_tally.cuh"
#include "kernels/block/grid_loops.cuh"
#include "kernels/random/philox.cuh"
#include "kernels/random/random_args.h"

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

/* A span that is known to fit 32 bits takes half the multiplications. */
template <bool Far, class Span>
SW_DEVICE uint64_t draw_integer(const sw_random_problem &problem, uint64_t number) {
    const sw_vector block = sw_philox<Far>(problem.seed, problem.sequence, number);
    return problem.lo + sw_bounded_integer(half_of(block, 0), half_of(block, 1),
                                           static_cast<Span>(problem.span));
}

struct narrow_integers {
    static SW_DEVICE sw_vector draw(const sw_random_args &args, uint64_t group) {
        const uint32_t count = uint32_t{SW_VECTOR_BYTES} >> args.width_log2;
        const uint32_t width_bits = 8U << args.width_log2;
        sw_vector packed = {};
        SW_NO_UNROLL
        for (uint32_t i = 0; i < count; i++) {
            const uint64_t value = draw_integer<true, uint32_t>(args.problem, group * count + i);
            SW_UNROLL
            for (int word = 0; word < 4; word++) {
                const uint64_t above = word < 3 ? packed.words[(word + 1) % 4] : value;
                packed.words[word] =
                    static_cast<uint32_t>((above << 32 | packed.words[word]) >> width_bits);
            }
        }
        return packed;
    }
};

struct wide_integers {
    static SW_DEVICE sw_vector draw(const sw_random_args &args, uint64_t group) {
        const sw_random_problem &problem = args.problem;
        uint64_t pair[2] = {};
        if ((2 * group >> SW_NEAR_BLOCK_BITS | problem.span >> 32) == 0) {
            pair[0] = draw_integer<false, uint32_t>(problem, 2 * group);
            pair[1] = draw_integer<false, uint32_t>(problem, 2 * group + 1);
        } else {
            SW_NO_UNROLL
            for (uint32_t i = 0; i < 2; i++) {
                sw_shift_out(
                    pair, draw_integer<true, uint64_t>(sw_in_place(args).problem, 2 * group + i));
            }
        }
        return sw_bit_cast<sw_vector>(wide{pair[1]} << 64 | pair[0]);
    }
};

/* ---- Storing it ----------------------------------------------------------------------------- */

/* Given two elements of an array, `?:` chooses an address, and Clang keeps the array in memory. */
SW_DEVICE uint32_t chosen(bool condition, uint32_t if_true, uint32_t if_false) {
    return condition ? if_true : if_false;
}

/* This gives the previous lane's last `shift` bytes, 1 to 15, and then this lane's first ones. The
 * whole wave must call it. */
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
        words[i] = chosen(dropped & 8, words[i + 2], words[i]);
    }
    SW_UNROLL
    for (int i = 0; i < 5; i++) {
        words[i] = chosen(dropped & 4, words[i + 1], words[i]);
    }
    sw_vector joined;
    SW_UNROLL
    for (int i = 0; i < 4; i++) {
        joined.words[i] =
            static_cast<uint32_t>((uint64_t{words[i + 1]} << 32 | words[i]) >> dropped % 4 * 8);
    }
    return joined;
}

/* `position` is that of the group's first element. One before the array has wrapped round. */
SW_DEVICE void store_each(const sw_random_args &args, uint64_t position, const sw_vector &group) {
    const uint32_t width = 1U << args.width_log2;
    auto rest = sw_bit_cast<wide>(group);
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

/* This fills whole tiles from `to` on, as far as they go into `room` vectors, and returns their
 * vectors. The first of them ends in `group`. */
template <class Source, bool Shifts>
SW_DEVICE uint64_t fill_tiles(const sw_random_args &args, uint64_t group, uint32_t shift,
                              sw_vector *to, uint64_t room) {
    constexpr uint32_t tile = SW_RANDOM_THREADS / SW_WAVE * (SW_WAVE - Shifts);
    const uint64_t end = room / tile * tile;
    const int64_t mine = int64_t{threadIdx.x} - (Shifts ? threadIdx.x / SW_WAVE + 1 : 0);
    sw_each_tile(0, end, tile, [&](uint64_t first) {
        const uint64_t place = first + static_cast<uint64_t>(mine);
        const sw_vector drawn = Source::draw(args, group + place);
        const sw_vector vector = Shifts ? shifted(drawn, shift) : drawn;
        if (!Shifts || !sw_leads_wave()) {
            to[place] = vector;
        }
    });
    return end;
}

template <class Source>
SW_KERNEL(SW_RANDOM_THREADS) fill_random(const sw_random_args arguments) {
    const sw_random_args &args = SW_ARGUMENT(arguments);
    const sw_random_problem &problem = args.problem;
    const uint64_t counter = problem.counter ? *problem.counter : 0;
    if (!sw_counter_suffices(&problem, counter)) {
        if (blockIdx.x == 0 && threadIdx.x == 0) {
            sw_report(args.faults, SW_FAULT_COUNTER, 1, 0);
        }
        return;
    }
    /* Groups count from the one that holds the first element, `skipped` bytes into it. */
    const uint64_t number = problem.offset + counter;
    const uint32_t group_log2 = sw_log2<SW_VECTOR_BYTES> - args.width_log2;
    const uint64_t first_group = number >> group_log2;
    const uint32_t skipped = static_cast<uint32_t>(number << args.width_log2) % SW_VECTOR_BYTES;
    const uint64_t bytes = static_cast<uint64_t>(problem.layout.count) << args.width_log2;

    /* Tiles make groups [head, tail) whole. */
    uint64_t head = 0;
    uint64_t tail = 0;
    const auto unaligned =
        static_cast<uint32_t>(0 - reinterpret_cast<uintptr_t>(problem.to)) % SW_VECTOR_BYTES;
    if (args.contiguous && bytes > unaligned) {
        auto *to = reinterpret_cast<sw_vector *>(static_cast<char *>(problem.to) + unaligned);
        const uint64_t room = (bytes - unaligned) / SW_VECTOR_BYTES;
        const uint32_t shift = (0 - skipped - unaligned) % SW_VECTOR_BYTES;
        head = (skipped + unaligned + shift) / SW_VECTOR_BYTES;
        const uint64_t group = first_group + head;
        tail = shift == 0 ? head + fill_tiles<Source, false>(args, group, 0, to, room)
                          : head + fill_tiles<Source, true>(args, group, shift, to, room) - 1;
    }
    const uint64_t whole = sw_max(head, tail) - head;
    sw_each_position(0, sw_divide_up(skipped + bytes, SW_VECTOR_BYTES) - whole, [&](uint64_t left) {
        const uint64_t group = left < head ? left : left + whole;
        store_each(args, (group << group_log2) - (skipped >> args.width_log2),
                   Source::draw(args, first_group + group));
    });
}

SW_KERNEL(SW_RANDOM_THREADS) advance(const sw_random_args args) {
    const sw_random_problem &problem = args.problem;
    if (threadIdx.x == 0 && sw_counter_suffices(&problem, *problem.counter)) {
        *problem.counter += static_cast<uint64_t>(problem.layout.count);
    }
}

template <sw_distribution Distribution>
sw_gpu_error start_floats(const sw_launch *launch, const sw_random_args *args) {
    return sw_for_float(args->problem.type, [&](auto row) {
        using row_t = decltype(row);
        using narrow = std::conditional_t<row_t::width == 4, floats<Distribution>,
                                          halves<Distribution, row_t::type>>;
        using source = std::conditional_t<row_t::width == 8, doubles<Distribution>, narrow>;
        return sw_start(fill_random<source>, launch, args);
    });
}

} // namespace

SW_LAUNCHER sw_launch_random(const sw_launch *launch, const sw_random_args *args) {
    switch (args->problem.distribution) {
    case SW_RANDOM_BITS:
        return sw_start(fill_random<bits>, launch, args);
    case SW_RANDOM_UNIFORM:
        return start_floats<SW_RANDOM_UNIFORM>(launch, args);
    case SW_RANDOM_NORMAL:
        return start_floats<SW_RANDOM_NORMAL>(launch, args);
    case SW_RANDOM_INTEGERS:
        return sw_start(args->width_log2 == 3 ? fill_random<wide_integers>
                                              : fill_random<narrow_integers>,
                        launch, args);
    }
    return SW_NO_KERNEL;
}

SW_PLAIN_LAUNCHER(sw_launch_advance, advance, sw_random_args)
