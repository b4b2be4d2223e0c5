/* A wave sums a row of segments as differences of prefix sums. Every lane then reads as much as the
 * others, however uneven the segments are. The results stand only if all that the wave has read
 * lies so close together that no addition can have rounded. */
#pragma once

#include "kernels/exact/estimate.cuh"
#include "kernels/reduce/parts_jobs.cuh"

template <class Terms>
class sw_segment_prefixes {
  public:
    /* Each lane takes SW_PREFIX_SEGMENTS neighbours, from its `first` on. This writes all of the
     * wave's results, or none and returns false. The whole wave must call it, with SW_PREFIX_BYTES
     * of `memory` for each 32 lanes. */
    SW_DEVICE static bool write(const sw_parts_args &given, void *memory, uint64_t first) {
        uint32_t cuts[segments + 1];
        int64_t start = 0;
        if (sw_wave_any(first + segments > given.jobs) ||
            !find_cuts(sw_in_place(given), first, cuts, &start)) {
            return false;
        }
        const uint32_t end = sw_wave_read(cuts[segments], SW_WAVE - 1);
        if (const uint32_t ahead = (lane() + 1) * SW_TILE_ALIGNMENT; ahead < end * width) {
            sw_prefetch(given.input + (start + ahead));
        }
        auto *prefixes = static_cast<double *>(memory);
        double sums[segments + 1] = {}; /* They are of the elements before each cut. */
        sw_estimator<Terms> all;
        int32_t lowest = 0; /* As an integer, a -0 is the lowest of all. */
        SW_NO_UNROLL
        for (uint32_t done = 0; done < end; done += stretch) {
            const uint32_t mine = done + lane() * each;
            const auto fragment =
                load(sw_in_place(given), start + mine * width, mine < end ? end - mine : 0);
            double values[each];
            SW_UNROLL
            for (uint32_t i = 0; i < each; i++) {
                values[i] = all.note(fragment.bits[i]);
                lowest =
                    sw_lesser(lowest, static_cast<int32_t>(fragment.bits[i] << (32 - 8 * width)));
            }
            if (sw_wave_any(!all.is_exact(false))) {
                return false;
            }
            store_prefixes(values, prefixes);
            SW_UNROLL
            for (uint32_t i = 0; i <= segments; i++) {
                sums[i] += prefixes[place_of(sw_lesser(sw_greater(cuts[i], done) - done, stretch))];
            }
        }
        all.state.size = sw_wave_reduce(all.state.size);
        all.state.smallest = sw_wave_reduce(all.state.smallest, sw_lesser<uint32_t>);
        bool has_zero = false;
        SW_UNROLL
        for (uint32_t i = 0; i < segments; i++) {
            sums[i] = sums[i + 1] - sums[i];
            cuts[i] = cuts[i + 1] - cuts[i];
            has_zero |= sums[i] == 0 && cuts[i] > 0;
        }
        if (!all.is_exact(false) || (sw_wave_any(lowest == INT32_MIN) && sw_wave_any(has_zero))) {
            return false;
        }
        store_results(sw_in_place(given), first, sums, cuts);
        return true;
    }

  private:
    static_assert(SW_PARTS_LONGEST_MEDIUM <= 1 << 12, "the bound in sw_quotient");
    static constexpr uint32_t width = Terms::width;
    static constexpr uint32_t segments = SW_PREFIX_SEGMENTS;
    static constexpr uint32_t each = SW_PREFIX_ELEMENTS;
    static constexpr uint32_t stretch = each * SW_WAVE;
    static constexpr uint32_t ahead_bytes = SW_WAVE * SW_TILE_ALIGNMENT;

    SW_DEVICE static uint32_t lane() {
        return threadIdx.x % SW_WAVE;
    }

    /* The cuts count elements from the byte `start`, which is aligned to a vector. This fails
     * unless the wave's offsets are good, and its segments too short for the list. */
    SW_DEVICE static bool find_cuts(const sw_parts_args &args, uint64_t first,
                                    uint32_t (&cuts)[segments + 1], int64_t *start) {
        const sw_segments &given = args.segments;
        uint64_t offsets[segments + 1];
        const char *from = given.offsets + static_cast<int64_t>(first) * given.stride;
        sw_load_batch(offsets, given.width,
                      [&](uint32_t i, uint32_t) { return from + i * given.stride; });
        if (sw_leads_wave() && first + SW_ESTIMATE_OFFSETS_AHEAD < args.jobs) {
            sw_prefetch(from + SW_ESTIMATE_OFFSETS_AHEAD * given.stride);
        }
        bool is_good = true;
        SW_UNROLL
        for (uint32_t i = 0; i <= segments; i++) {
            offsets[i] = sw_position_of_offset(given, offsets[i]);
            is_good &= i == 0 || offsets[i] - offsets[i - (i > 0)] <= SW_PARTS_LONGEST_MEDIUM;
        }
        const auto count = static_cast<uint64_t>(args.reduced.count);
        if (sw_wave_any(!is_good || offsets[0] > count || offsets[segments] > count)) {
            return false;
        }
        const uint64_t begin = sw_shuffle(offsets[0], 0);
        const auto before =
            static_cast<uint32_t>(reinterpret_cast<uintptr_t>(args.input) + begin * width) %
            SW_VECTOR_BYTES;
        *start = static_cast<int64_t>(begin * width) - before;
        SW_UNROLL
        for (uint32_t i = 0; i <= segments; i++) {
            cuts[i] = static_cast<uint32_t>(offsets[i] - begin) + before / width;
        }
        return true;
    }

    /* The wave still wants `left` elements from `offset` on. Any outside the input count as 0. */
    SW_DEVICE static sw_fragment<width, each> load(const sw_parts_args &args, int64_t offset,
                                                   uint32_t left) {
        const typename Terms::loader_t input = {args.input};
        const int64_t all_bytes = args.reduced.count * width;
        sw_fragment<width, each> fragment = {};
        if (left * width > ahead_bytes) {
            sw_prefetch(args.input + (offset + ahead_bytes));
        }
        if (left > 0 && offset >= 0 && offset + each * width <= all_bytes) {
            uint32_t *next = fragment.bits;
            (input + offset)
                .template packed<each * width / SW_VECTOR_BYTES>(1)
                .each([&](uint32_t bits) { *next++ = bits; });
        } else if (left > 0) {
            SW_NO_UNROLL
            for (uint32_t i = 0; i < each; i++, offset += width) {
                sw_shift_out(fragment.bits,
                             offset >= 0 && offset < all_bytes ? (input + offset).element() : 0);
            }
        }
        return fragment;
    }

    /* Neighbouring lanes write to neighbouring banks. */
    SW_DEVICE static uint32_t place_of(uint32_t position) {
        return position % each * (SW_WAVE + 1) + position / each;
    }

    SW_DEVICE static void store_prefixes(const double (&values)[each], double *prefixes) {
        double own = values[0];
        SW_UNROLL
        for (uint32_t i = 1; i < each; i++) {
            own += values[i];
        }
        double through = own;
        SW_UNROLL
        for (uint32_t distance = 1; distance < SW_WAVE; distance *= 2) {
            const double before = sw_shuffle(through, (lane() - distance) % SW_WAVE);
            through = lane() >= distance ? through + before : through;
        }
        double prefix = through - own;
        sw_wave_sync();
        SW_UNROLL
        for (uint32_t i = 0; i < each; i++) {
            prefixes[i * (SW_WAVE + 1) + lane()] = prefix;
            prefix += values[i];
        }
        if (lane() == SW_WAVE - 1) {
            prefixes[place_of(stretch)] = through;
        }
        sw_wave_sync();
    }

    SW_DEVICE static void store_results(const sw_parts_args &args, uint64_t first,
                                        double (&sums)[segments + 1],
                                        uint32_t (&lengths)[segments + 1]) {
        const int64_t stride = args.kept.strides[1][0];
        char *to = args.value + static_cast<int64_t>(first) * stride;
        if (args.recipe.rounds == SW_ROUNDS_SUM && args.recipe.result_type == Terms::type) {
            SW_UNROLL
            for (uint32_t i = 0; i < segments; i++) {
                sw_store_bits(to + i * stride, width, sw_narrowed(Terms::type, sums[i]));
            }
            return;
        }
        SW_NO_UNROLL
        for (uint32_t i = 0; i < segments; i++) {
            const uint32_t length = sw_shift_out(lengths);
            double sum = sw_shift_out(sums);
            if (args.recipe.rounds == SW_ROUNDS_QUOTIENT && length > 0) {
                sum = sw_quotient(sum, length, sw_reciprocal_of(length));
            }
            sw_store_bits(to + i * stride, args.recipe.result_width,
                          length > 0 ? sw_narrowed(args.recipe.result_type, sum)
                                     : args.empty_result);
        }
    }
};
