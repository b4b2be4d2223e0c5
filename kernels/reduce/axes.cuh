/* These two kernels reduce along axes, for any operation. axes.h has the scheme.
 *
 * An operation is a class whose members are static, and take the arguments first:
 *   loader_t, padding                    read the elements, and give one that adds nothing
 *   total_t                              starts empty
 *   add(fragment, count, where, total)   takes in `count` elements, at the positions where(i)
 *   start(fragment, count, total)        takes in all of a short result's elements
 *   start_again(fragment, total)         does that more carefully, if it can
 *   is_quick(), finish_quickly(...)      write such a result at once, if they can
 *   merge(total, other)                  joins two totals
 *   fetched(total, fetch)                gives another lane's, through a wave operation on words
 *   finish(total, ...)                   writes the result, or returns false if it is in doubt
 *   redo(first, sharer)                  writes a tile's doubtful ones; the whole block calls it
 *
 * An operation with any but the plain loader has no short results, and in place of `add` has:
 *   result_count()                       may be below the planned one
 *   open(result, sharer, piece, end)     gives a result's loader, and may change its range of
 * pieces read(share, total)                   takes in a lane's share of a line
 *
 * A fragment's elements lie at the top of their registers, where their fields are quickest to
 * reach. */
#pragma once

#include "kernels/block/loader.cuh"
#include "kernels/reduce/axes.h"

struct sw_doubts {
    uint32_t count;
    uint16_t results[SW_AXES_MOST_SHORT * SW_AXES_THREADS]; /* See sw_offsets_in_tile. */
};

/* `number` counts the tile's results, and then again for each further short one of a thread. */
SW_DEVICE sw_offsets sw_offsets_in_tile(const sw_axes_args &args, uint64_t first, uint32_t number) {
    const sw_offsets offsets = sw_offsets_from(&args.kept, 0, first + number % SW_AXES_THREADS);
    const int64_t further = number / SW_AXES_THREADS;
    return {offsets.first + further * args.short_strides.first,
            offsets.second + further * args.short_strides.second};
}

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

            const bool exists = first + mine < result_count(sw_in_place(given));
            total_t total;
            if (exists) {
                read(sw_in_place(given), first + mine, lane, sharer, &total);
            }
            merge_lanes(sw_in_place(given), &total);
            const sw_axes_args &args = sw_in_place(given);
            if (exists && lane == 0 && args.stage == SW_AXES_CHUNKS) {
                totals_of(args, first + mine)[sharer] = total;
            } else if (exists && lane == 0) {
                const int64_t offset = sw_offsets_from(&args.kept, 0, first + mine).second;
                if (!Operation::finish(args, total, first + mine, offset, sharer == 0)) {
                    note_doubt(mine);
                }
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
    static constexpr uint32_t in_flight = SW_AXES_FRAGMENT_BYTES / SW_VECTOR_BYTES;
    static constexpr uint32_t in_vector = SW_VECTOR_BYTES / width;

    static constexpr bool is_plain = std::is_same_v<loader_t, sw_plain_loader<width>>;

    SW_DEVICE static uint64_t result_count(const sw_axes_args &args) {
        if constexpr (is_plain) {
            return args.kept.count;
        } else {
            return Operation::result_count(args);
        }
    }

    SW_DEVICE static uint32_t take_bits(uint32_t *from, uint32_t count) {
        const uint32_t taken = *from & ((1U << count) - 1);
        *from >>= count;
        return taken;
    }

    SW_DEVICE static total_t *totals_of(const sw_axes_args &args, uint64_t result) {
        return reinterpret_cast<total_t *>(args.totals) + result * args.chunks;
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
            if (!is_plain && first >= result_count(args)) {
                return;
            }
            __syncthreads();
            visit(first, sharer);
            Operation::redo(sw_in_place(given), first, sharer);
        });
    }

    SW_DEVICE static void note_doubt(uint32_t number) {
        sw_doubts *doubts = sw_shared<sw_doubts>();
        doubts->results[atomicAdd(&doubts->count, 1U)] = static_cast<uint16_t>(number);
    }

    /* ---- Long results ----------------------------------------------------------------------- */

    /* A lane takes every 2^along_bits-th word of a line, from `first` to below `end`. A word is an
     * element or a vector, and there are under 2^32 between those two. */
    struct share {
        loader_t line;
        uint64_t position; /* It is that of the line's start. */
        uint64_t first;
        uint64_t end;

        SW_DEVICE uint32_t count(const sw_axes_args &args, uint64_t words) const {
            const uint64_t last = sw_min(end, words);
            return first < last ? (static_cast<uint32_t>(last - first - 1) >> args.along_bits) + 1
                                : 0;
        }

        SW_DEVICE uint64_t position_of(const sw_axes_args &args, uint64_t along) const {
            return position + along * static_cast<uint64_t>(args.reduced.axes[0].strides.second);
        }
    };

    SW_DEVICE static void read(const sw_axes_args &given, uint64_t result, uint32_t lane,
                               uint64_t sharer, total_t *total) {
        if (given.stage == SW_AXES_MERGE) {
            SW_NO_UNROLL
            for (uint64_t chunk = lane; chunk < given.chunks; chunk += 1U << given.lanes.high) {
                Operation::merge(given, total, totals_of(given, result)[chunk]);
            }
            return;
        }
        loader_t start = {};
        if constexpr (is_plain) {
            start = loader_t{given.input} + sw_offsets_from(&given.kept, 0, result).first;
        }
        uint64_t piece = sharer * given.chunk;
        uint64_t end = sw_min(piece + given.chunk, given.pieces);
        if constexpr (!is_plain) {
            start = Operation::open(given, result, sharer, &piece, &end);
        }
        SW_NO_UNROLL
        while (piece < end) {
            const sw_axes_args &args = sw_in_place(given);
            const uint32_t across_bits = args.lanes.low + args.lanes.high - args.along_bits;
            const bool lines_are_low = args.lanes.low > 0;
            uint32_t high = lane;
            const uint32_t low = take_bits(&high, lines_are_low ? across_bits : args.along_bits);
            uint64_t line = 0;
            uint64_t in_line = piece;
            sw_offsets offsets = {0, 0};
            if (args.reduced.ndim > 1) {
                line = piece;
                in_line = sw_take_remainder(&line, &args.pieces_along);
                line = (line << across_bits) + (lines_are_low ? low : high);
                offsets = sw_offsets_from(&args.reduced, 1, sw_min(line, args.lines - 1));
            }
            const uint64_t pieces = sw_min(sw_min(end - piece, args.pieces_along.value - in_line),
                                           UINT32_MAX / (at_once * SW_AXES_THREADS));
            const uint32_t in_piece = (args.packed ? in_flight : at_once) << args.along_bits;
            const share mine = {start + offsets.first, static_cast<uint64_t>(offsets.second),
                                in_line * in_piece + (lines_are_low ? high : low),
                                (in_line + pieces) * in_piece};
            if constexpr (!is_plain) {
                if (line < args.lines) {
                    Operation::read(sw_in_place(given), mine, total);
                }
            } else if (line < args.lines && args.packed) {
                read_vectors(sw_in_place(given), mine, total);
            } else if (line < args.lines) {
                read_elements(sw_in_place(given), mine, total);
            }
            piece += pieces;
        }
    }

    SW_DEVICE static void read_elements(const sw_axes_args &args, const share &mine,
                                        total_t *total) {
        const sw_divided_axis &axis = args.reduced.axes[0];
        const auto step = static_cast<uint64_t>(axis.strides.first) << args.along_bits;
        const uint32_t count = mine.count(args, axis.length.value);
        uint64_t offset = mine.first * static_cast<uint64_t>(axis.strides.first);
        SW_NO_UNROLL
        for (uint32_t done = 0; done < count; done += at_once, offset += at_once * step) {
            const loader_t next = mine.line + static_cast<int64_t>(offset);
            const uint32_t left = sw_lesser(count - done, at_once);
            /* The constant saves a test for each element. */
            const auto fragment =
                left == at_once
                    ? next.template spaced<at_once>(static_cast<int64_t>(step), at_once, {})
                    : next.template spaced<at_once>(static_cast<int64_t>(step), left,
                                                    Operation::padding);
            const auto where = [&](uint32_t i) {
                return mine.position_of(args, mine.first + ((done + i) << args.along_bits));
            };
            Operation::add(args, sw_raised(fragment), left, where, total);
        }
    }

    SW_DEVICE static void read_vectors(const sw_axes_args &args, const share &mine,
                                       total_t *total) {
        constexpr uint32_t in_part = at_once / in_vector;
        const uint64_t length = args.reduced.axes[0].length.value;
        const auto head =
            static_cast<uint32_t>(0 - reinterpret_cast<uintptr_t>(mine.line.address)) %
            SW_VECTOR_BYTES / width;
        const uint64_t vectors = (length - head) / in_vector;
        const uint32_t lanes = 1U << args.along_bits;
        /* The lanes of a line's first piece also take the elements outside its vectors. */
        const auto ends = static_cast<uint32_t>(length - vectors * in_vector);
        SW_NO_UNROLL
        for (uint32_t end = mine.first < lanes ? static_cast<uint32_t>(mine.first) : ends;
             end < ends; end += lanes) {
            const uint64_t along = end < head ? end : end + vectors * in_vector;
            Operation::add(
                args, sw_raised(sw_fragment<width, 1>{{(mine.line + along * width).element()}}), 1,
                [&](uint32_t) { return mine.position_of(args, along); }, total);
        }
        const loader_t first = (mine.line + head * width).after_vectors(mine.first);
        const uint32_t count = mine.count(args, vectors);
        SW_NO_UNROLL
        for (uint32_t done = 0; done < count; done += in_flight) {
            const loader_t next = first.after_vectors(done * lanes);
            const uint32_t left = sw_lesser(count - done, in_flight);
            const auto loaded =
                left == in_flight
                    ? next.template packed<in_flight>(static_cast<int>(lanes))
                    : next.template some_packed<in_flight>(lanes, left, Operation::padding);
            SW_UNROLL
            for (uint32_t used = 0; used < in_flight; used += in_part) {
                sw_fragment<width, at_once> part;
                bits_t *to = part.bits;
                SW_UNROLL
                for (uint32_t i = 0; i < in_part; i++) {
                    sw_each_element<width>(loaded.vectors[used + i],
                                           [&](bits_t bits) { *to++ = bits << unused_bits; });
                }
                const auto where = [&](uint32_t i) {
                    const uint64_t vector = mine.first + (done + used + i / in_vector) * lanes;
                    return mine.position_of(args, head + vector * in_vector + i % in_vector);
                };
                if (used == 0 || used < left) {
                    Operation::add(args, part, (left - used) * in_vector, where, total);
                }
            }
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
        constexpr uint32_t room = SW_AXES_FRAGMENT_BYTES / width / Length;
        constexpr uint32_t most = room < SW_AXES_MOST_SHORT ? room : uint32_t{SW_AXES_MOST_SHORT};
        constexpr uint32_t shortest = Length < SW_AXES_LONGEST_SHORT ? 1 : Length / 2 + 1;
        const auto length = static_cast<uint32_t>(given.reduced.count);
        const uint64_t result = first + threadIdx.x;
        if (result >= given.kept.count) {
            return;
        }
        const sw_offsets offsets = sw_offsets_from(&given.kept, 0, result);
        const loader_t start = loader_t{given.input} + offsets.first;
        sw_fragment<width, Length> fragments[most];
        SW_UNROLL
        for (uint32_t i = 0; i < most * Length; i++) {
            /* A load in vain costs less than a test before it. */
            fragments[i / Length].bits[i % Length] = (start + given.short_offsets[i]).element();
        }
        SW_UNROLL
        for (uint32_t i = 0; i < most * Length; i++) {
            bits_t &bits = fragments[i / Length].bits[i % Length];
            bits = (i % Length < shortest || i % Length < length ? bits : Operation::padding)
                   << unused_bits;
        }
        if (Operation::is_quick(sw_in_place(given))) {
            const sw_axes_args &args = sw_in_place(given);
            bool is_done = true;
            char *to = args.value + offsets.second;
            SW_UNROLL
            for (uint32_t job = 0; job < most; job++) {
                if (job == 0 || job < args.shorts) {
                    is_done &= Operation::finish_quickly(args, fragments[job], length, to);
                    to += args.short_strides.second;
                }
            }
            if (is_done) {
                return;
            }
        }
        SW_NO_UNROLL
        for (uint32_t done = 0; done < given.shorts; done++) {
            const sw_axes_args &args = sw_in_place(given);
            total_t total;
            const auto fragment = sw_shift_out(fragments);
            const int64_t offset = offsets.second + done * args.short_strides.second;
            Operation::start(args, fragment, length, &total);
            SW_NO_UNROLL
            for (bool is_last = false; !Operation::finish(args, total, result, offset, true);
                 is_last = true) {
                if (is_last || !Operation::start_again(args, fragment, &total)) {
                    note_doubt(done * SW_AXES_THREADS + threadIdx.x);
                    break;
                }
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
