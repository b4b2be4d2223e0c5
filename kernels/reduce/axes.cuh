/* These two kernels reduce along axes, for any operation. axes.h has the scheme.
 *
 * An operation has static members:
 *   loader_t, padding                          read the elements, and give one that adds nothing
 *   total_t                                    starts empty
 *   add(args, fragment, count, where, total)   takes in `count` elements; where(i) is a position
 *   merge(args, total, other)
 *   fetched(args, total, fetch)                gives another lane's, through a wave operation
 *   finish(args, total, result, writes)        writes the result, or returns false if it is in
 * doubt redo(args, first, sharer)                  does those of a tile; the whole block calls it
 *
 * A fragment's elements lie at the top of their registers, where their signs and fields are
 * cheapest to reach. */
#pragma once

#include "kernels/block/loader.cuh"
#include "kernels/reduce/axes.h"

struct sw_doubts {
    uint32_t count;
    uint16_t results[SW_AXES_MOST_SHORT * SW_AXES_THREADS]; /* They count within the tile. */
};

static_assert(sizeof(sw_doubts) <= SW_AXES_DOUBTS_BYTES);

/* This is shared memory for the merging of totals, and then for the operation. */
template <class Element>
SW_DEVICE Element *sw_shared_after_doubts() {
    return reinterpret_cast<Element *>(sw_shared<char>() + SW_AXES_DOUBTS_BYTES);
}

template <class Operation>
class sw_axis_reducer {
  public:
    SW_DEVICE static void reduce_long(const sw_axes_args &given) {
        if (given.stage == SW_AXES_MERGE) {
            sw_wait_for_previous_kernel();
        } else if (given.stage == SW_AXES_CHUNKS) {
            sw_let_next_kernel_start();
            sw_each_position(0, given.accumulator_words,
                             [&](uint64_t word) { given.accumulators[word] = 0; });
        }
        each_tile(given, [&](uint64_t first, uint64_t sharer) {
            const sw_lane_bits bits = sw_in_place(given).lanes;
            uint32_t thread = threadIdx.x;
            uint32_t lane = take_bits(&thread, bits.low);
            uint32_t mine = take_bits(&thread, bits.neighbours);
            lane |= take_bits(&thread, bits.high) << bits.low;
            mine |= thread << bits.neighbours;

            const bool exists = first + mine < sw_in_place(given).kept.count;
            total_t total;
            if (exists) {
                read(sw_in_place(given), first + mine, lane, sharer, &total);
            }
            merge_lanes(sw_in_place(given), &total);
            const sw_axes_args &args = sw_in_place(given);
            if (exists && lane == 0 && args.stage == SW_AXES_CHUNKS) {
                totals_of(args, first + mine)[sharer] = total;
            } else if (exists && lane == 0) {
                finish(args, total, first, mine, sharer == 0);
            }
        });
    }

    SW_DEVICE static void reduce_short(const sw_axes_args &given) {
        each_tile(given, [&](uint64_t first, uint64_t) {
            if (given.reduced.count <= SW_AXES_LONGEST_SHORT / 2) {
                take_short<SW_AXES_LONGEST_SHORT / 2>(sw_in_place(given), first);
            } else {
                take_short<SW_AXES_LONGEST_SHORT>(sw_in_place(given), first);
            }
        });
    }

  private:
    using total_t = typename Operation::total_t;
    using loader_t = typename Operation::loader_t;
    using bits_t = typename loader_t::element_t;
    static constexpr int width = loader_t::width;
    static constexpr int unused_bits = 8 * (int{sizeof(bits_t)} - width);
    static constexpr uint32_t at_once =
        width == 8 ? SW_AXES_FRAGMENT_BYTES / 8 : SW_AXES_MOST_ELEMENTS;
    static constexpr uint32_t in_vector = SW_VECTOR_BYTES / width;

    SW_DEVICE static uint32_t take_bits(uint32_t *from, uint32_t count) {
        const uint32_t taken = *from & ((1U << count) - 1);
        *from >>= count;
        return taken;
    }

    template <class Fragment>
    SW_DEVICE static Fragment raised(Fragment fragment) {
        SW_UNROLL
        for (bits_t &bits : fragment.bits) {
            bits <<= unused_bits;
        }
        return fragment;
    }

    SW_DEVICE static total_t *totals_of(const sw_axes_args &args, uint64_t result) {
        return reinterpret_cast<total_t *>(args.totals) + result * args.chunks;
    }

    SW_DEVICE static loader_t start_of(const sw_axes_args &args, uint64_t result) {
        return loader_t{args.input} + sw_offsets_from(&args.kept, 0, result).first;
    }

    /* This calls visit(first result, which of the tile's blocks this is). */
    template <class Visitor>
    SW_DEVICE static void each_tile(const sw_axes_args &given, Visitor visit) {
        if (threadIdx.x == 0) {
            sw_shared<sw_doubts>()->count = 0;
        }
        sw_each_tile(0, given.tiles.value * given.sharers, 1, [&](uint64_t sharer) {
            const sw_axes_args &args = sw_in_place(given);
            const uint64_t first = sw_take_remainder(&sharer, &args.tiles) * args.tile;
            __syncthreads();
            visit(first, sharer);
            Operation::redo(sw_in_place(given), first, sharer);
        });
    }

    SW_DEVICE static void finish(const sw_axes_args &args, const total_t &total, uint64_t first,
                                 uint32_t mine, bool writes) {
        if (!Operation::finish(args, total, first + mine, writes)) {
            sw_doubts *doubts = sw_shared<sw_doubts>();
            doubts->results[atomicAdd(&doubts->count, 1U)] = static_cast<uint16_t>(mine);
        }
    }

    /* ---- Long results ----------------------------------------------------------------------- */

    /* A lane takes the words `first`, `first + 2^lane_bits` and so on, of one line. */
    struct share {
        loader_t line;
        uint64_t position; /* It is that of the line's start. */
        uint64_t first;
        uint32_t lane_bits;

        SW_DEVICE uint32_t count_below(uint64_t end, uint32_t most) const {
            return first + ((most - 1) << lane_bits) < end ? most
                   : first < end ? (static_cast<uint32_t>(end - first - 1) >> lane_bits) + 1
                                 : 0;
        }
    };

    SW_DEVICE static void read(const sw_axes_args &args, uint64_t result, uint32_t lane,
                               uint64_t sharer, total_t *total) {
        if (args.stage == SW_AXES_MERGE) {
            SW_NO_UNROLL
            for (uint64_t chunk = lane; chunk < args.chunks; chunk += 1U << args.lanes.high) {
                Operation::merge(args, total, totals_of(args, result)[chunk]);
            }
        } else if (args.packed) {
            each_share(args, result, lane, sharer, SW_AXES_FRAGMENT_BYTES / SW_VECTOR_BYTES,
                       [&](const share &mine) { read_vectors(sw_in_place(args), mine, total); });
        } else {
            each_share(args, result, lane, sharer, at_once,
                       [&](const share &mine) { read_elements(sw_in_place(args), mine, total); });
        }
    }

    template <class Visitor>
    SW_DEVICE static void each_share(const sw_axes_args &given, uint64_t result, uint32_t lane,
                                     uint64_t piece, uint32_t words, Visitor visit) {
        const loader_t start = start_of(given, result);
        const uint32_t along_bits = given.along_bits;
        const uint32_t across_bits = given.lanes.low + given.lanes.high - along_bits;
        const bool lines_are_low = given.lanes.low > 0;
        const uint32_t low = take_bits(&lane, lines_are_low ? across_bits : along_bits);
        const uint32_t along = lines_are_low ? lane : low;
        const uint32_t across = lines_are_low ? low : lane;
        SW_NO_UNROLL
        for (; piece < given.pieces; piece += given.sharers) {
            const sw_axes_args &args = sw_in_place(given);
            uint64_t line = across;
            uint64_t in_line = piece;
            sw_offsets offsets = {0, 0};
            if (args.reduced.ndim > 1) {
                line = piece;
                in_line = sw_take_remainder(&line, &args.pieces_along);
                line = (line << across_bits) + across;
                offsets = sw_offsets_from(&args.reduced, 1, line);
            }
            if (line < args.lines) {
                visit(share{start + offsets.first, static_cast<uint64_t>(offsets.second),
                            in_line * (words << along_bits) + along, along_bits});
            }
        }
    }

    SW_DEVICE static uint64_t position_of(const sw_axes_args &args, const share &mine,
                                          uint64_t along) {
        return mine.position + along * static_cast<uint64_t>(args.reduced.axes[0].strides.second);
    }

    SW_DEVICE static void read_elements(const sw_axes_args &args, const share &mine,
                                        total_t *total) {
        const sw_divided_axis &axis = args.reduced.axes[0];
        const uint32_t count = mine.count_below(axis.length.value, at_once);
        if (count == 0) {
            return;
        }
        const loader_t first = mine.line + static_cast<int64_t>(mine.first) * axis.strides.first;
        const auto step =
            static_cast<int64_t>(static_cast<uint64_t>(axis.strides.first) << mine.lane_bits);
        /* The constant saves a test for each element. */
        const auto fragment = count == at_once
                                  ? first.template spaced<at_once>(step, at_once, {})
                                  : first.template spaced<at_once>(step, count, Operation::padding);
        Operation::add(
            args, raised(fragment), count,
            [&](uint32_t i) { return position_of(args, mine, mine.first + (i << mine.lane_bits)); },
            total);
    }

    SW_DEVICE static void read_vectors(const sw_axes_args &args, const share &mine,
                                       total_t *total) {
        constexpr uint32_t most = SW_AXES_FRAGMENT_BYTES / SW_VECTOR_BYTES;
        constexpr uint32_t in_part = at_once / in_vector;
        const uint64_t length = args.reduced.axes[0].length.value;
        const auto head =
            static_cast<uint32_t>(0 - reinterpret_cast<uintptr_t>(mine.line.address)) %
            SW_VECTOR_BYTES / width;
        const uint64_t vectors = (length - head) / in_vector;
        const uint32_t count = mine.count_below(vectors, most);
        const auto loaded =
            (mine.line + head * width)
                .after_vectors(mine.first)
                .template some_packed<most>(1U << mine.lane_bits, count, Operation::padding);
        SW_UNROLL
        for (uint32_t done = 0; done < most; done += in_part) {
            if (done < count) {
                sw_fragment<width, at_once> part;
                bits_t *next = part.bits;
                SW_UNROLL
                for (uint32_t i = 0; i < in_part; i++) {
                    sw_each_element<width>(loaded.vectors[done + i],
                                           [&](bits_t bits) { *next++ = bits << unused_bits; });
                }
                const auto where = [&](uint32_t i) {
                    const uint64_t vector = mine.first + ((done + i / in_vector) << mine.lane_bits);
                    return position_of(args, mine, head + vector * in_vector + i % in_vector);
                };
                Operation::add(args, part, (count - done) * in_vector, where, total);
            }
        }
        /* The lanes of a line's first piece also take the elements outside its vectors. */
        const auto ends = static_cast<uint32_t>(length - vectors * in_vector);
        SW_NO_UNROLL
        for (uint64_t end = mine.first >> mine.lane_bits == 0 ? mine.first : ends; end < ends;
             end += 1U << mine.lane_bits) {
            const uint64_t along = end < head ? end : end + vectors * in_vector;
            Operation::add(
                args, raised(sw_fragment<width, 1>{{(mine.line + along * width).element()}}), 1,
                [&](uint32_t) { return position_of(args, mine, along); }, total);
        }
    }

    /* This leaves a result's total with its lane 0. The whole block must call it. */
    SW_DEVICE static void merge_lanes(const sw_axes_args &args, total_t *total) {
        const sw_lane_bits bits = args.lanes;
        const uint32_t lanes = ((1U << bits.low) - 1) | ((1U << bits.high) - 1)
                                                            << (bits.low + bits.neighbours);
        SW_NO_UNROLL
        for (uint32_t left = lanes % SW_WAVE; left != 0; left &= left - 1) {
            Operation::merge(args, total, Operation::fetched(args, *total, [&](uint32_t word) {
                                 return sw_wave_exchange(word, left & (0 - left));
                             }));
        }
        const uint32_t waves = lanes & ~(SW_WAVE - 1);
        if (waves != 0) {
            total_t *of_thread = sw_shared_after_doubts<total_t>();
            if ((threadIdx.x & lanes) % SW_WAVE == 0) {
                of_thread[threadIdx.x] = *total;
            }
            __syncthreads();
            SW_NO_UNROLL
            for (uint32_t other = (threadIdx.x & lanes) == 0 ? waves : 0; other != 0;
                 other = (other - 1) & waves) {
                Operation::merge(args, total, of_thread[threadIdx.x + other]);
            }
        }
    }

    /* ---- Short results ---------------------------------------------------------------------- */

    template <uint32_t Length>
    SW_DEVICE static void take_short(const sw_axes_args &given, uint64_t first) {
        constexpr uint32_t most = at_once / Length;
        const auto length = static_cast<uint32_t>(given.reduced.count);
        const auto end = static_cast<uint32_t>(sw_min(given.kept.count - first, given.tile));
        sw_fragment<width, Length> fragments[most];
        SW_UNROLL
        for (uint32_t job = 0; job < most; job++) {
            const loader_t start =
                start_of(given, first + sw_lesser(job * SW_AXES_THREADS + threadIdx.x, end - 1));
            SW_UNROLL
            for (uint32_t i = 0; i < Length; i++) {
                fragments[job].bits[i] =
                    i < length ? (start + given.short_offsets[i]).element() : Operation::padding;
            }
        }
        /* Moving the others up lets this loop stay rolled, with everything in registers. */
        SW_NO_UNROLL
        for (uint32_t mine = threadIdx.x; mine < end; mine += SW_AXES_THREADS) {
            const sw_axes_args &args = sw_in_place(given);
            total_t total;
            Operation::start(args, raised(fragments[0]), length, &total);
            finish(args, total, first, mine, true);
            SW_UNROLL
            for (uint32_t job = 1; job < most; job++) {
                fragments[job - 1] = fragments[job];
            }
        }
    }
};

template <class Operation>
SW_CROWDED_KERNEL(SW_AXES_THREADS, SW_AXES_RESIDENT)
sw_reduce_long(const sw_axes_args args) {
    sw_axis_reducer<Operation>::reduce_long(SW_ARGUMENT(args));
}

template <class Operation>
SW_CROWDED_KERNEL(SW_AXES_THREADS, SW_AXES_RESIDENT)
sw_reduce_short(const sw_axes_args args) {
    sw_axis_reducer<Operation>::reduce_short(SW_ARGUMENT(args));
}

template <class Operation>
sw_gpu_error sw_start_axes(const sw_launch *launch, const sw_axes_args *args) {
    if (args->stage == SW_AXES_MERGE) {
        return sw_start_early(sw_reduce_long<Operation>, launch, args);
    }
    return sw_start(args->stage == SW_AXES_SHORT ? sw_reduce_short<Operation>
                                                 : sw_reduce_long<Operation>,
                    launch, args);
}
