/* This is the operation with which axes.cuh finds dots, variances and counts, along axes or of
 * segments. A result stands only where moment_estimates.h proves it, and the block sums any other
 * again, exactly. An accumulator's dots skip the estimate, and are all in doubt. */
#include "kernels/block/fault_tally.cuh"
#include "kernels/exact/moment_terms.cuh"
#include "kernels/exact/sum_bank.cuh"
#include "kernels/reduce/axes.cuh"

#include "arithmetic/cells.h"

namespace {

static_assert(SW_AXES_THREADS <= 256, "the bound in sw_bank_sink::count, for four digits");

/* This leads to one result's elements, and to their factors in a dot. */
template <int Width>
struct part_loader {
    static constexpr int width = Width;
    using element_t = sw_bits_t<Width>;
    const char *address;
    const char *factor;
    uint64_t length;
    element_t pivot;

    SW_DEVICE part_loader operator+(int64_t offset) const {
        return {address + offset, factor, length, pivot};
    }
};

template <class Terms>
class moments {
  public:
    static constexpr int resident =
        Terms::is_dot && Terms::width == 8 ? SW_WIDE_DOT_RESIDENT : SW_MOMENTS_RESIDENT;
    using loader_t = part_loader<Terms::width>;
    struct total_t : sw_moments {
        SW_DEVICE total_t() : sw_moments(sw_no_moments()) {}
    };

    SW_DEVICE static uint64_t result_count(const sw_axes_args &args) {
        const sw_result_list &list = args.segments.taken;
        return list.count ? sw_min(*list.count, args.kept.count) : args.kept.count;
    }

    /* This also narrows a segment's pieces to one block's chunk of them. */
    SW_DEVICE static loader_t open(const sw_axes_args &given, uint64_t number, uint64_t sharer,
                                   uint64_t *piece, uint64_t *end) {
        loader_t part = locate(given, result_of(given, number));
        const sw_axes_args &args = sw_in_place(given);
        if (args.segments.offsets) {
            const uint32_t piece_bits = sw_log2<Terms::batch> + args.along_bits;
            const uint64_t pieces = part.length > args.segments.longest
                                        ? 0
                                        : (part.length + (1U << piece_bits) - 1) >> piece_bits;
            uint64_t chunk = pieces + args.chunks - 1;
            sw_take_remainder(&chunk, &args.segments.chunks);
            *piece = sharer * chunk;
            *end = sw_min(*piece + chunk, pieces);
        }
        if constexpr (is_dot) {
            *end = args.cells.words > 0 ? 0 : *end;
        } else {
            *end = !Terms::is_float && args.moments.counts ? 0 : *end;
            part.pivot = *piece < *end ? pivot_of(sw_in_place(given), part) : 0;
        }
        return part;
    }

    template <class Share>
    SW_DEVICE static void read(const sw_axes_args &given, const Share &mine, total_t *total) {
        const sw_divided_axis &axis = given.reduced.axes[0];
        const uint32_t in_word = given.packed ? in_vector : 1;
        const uint64_t length = given.segments.offsets ? mine.line.length : axis.length.value;
        const auto first = static_cast<int64_t>(mine.first * in_word);
        const char *address = mine.line.address + first * axis.strides.first;
        const char *factor = is_dot ? mine.line.factor + (static_cast<int64_t>(mine.position) +
                                                          first * axis.strides.second)
                                    : nullptr;
        uint32_t left = mine.count(given, given.packed ? length / in_vector : length);
        SW_NO_UNROLL
        while (left > 0) {
            const sw_axes_args &args = sw_in_place(given);
            const sw_offsets strides = args.reduced.axes[0].strides;
            const int64_t lanes = int64_t{1} << args.along_bits;
            fragment_t elements;
            fragment_t factors;
            const element_t padding = is_dot ? Terms::minus_zero : mine.line.pivot;
            if (args.packed) {
                const uint32_t count = sw_lesser(left, vectors);
                const auto loaded = load_vectors(address, 1U << args.along_bits, count, padding);
                if constexpr (is_dot) {
                    factors = unpacked(load_vectors(factor, 1U << args.along_bits, count, 0));
                }
                elements = unpacked(loaded);
                left -= count;
            } else {
                const uint32_t count = sw_lesser<uint32_t>(left, Terms::batch);
                elements = sw_load_spaced<width, Terms::batch>(address, strides.first * lanes,
                                                               count, padding);
                if constexpr (is_dot) {
                    factors = sw_load_spaced<width, Terms::batch>(factor, strides.second * lanes,
                                                                  count, 0);
                }
                left -= count;
            }
            address += strides.first * lanes * Terms::batch;
            factor += is_dot ? strides.second * lanes * Terms::batch : 0;
            if constexpr (is_dot) {
                Terms::add_products(args.moments, elements, factors, total);
            } else {
                Terms::add_deviations(args.moments, elements, mine.line.pivot, total);
            }
        }
    }

    SW_DEVICE static void merge(const sw_axes_args &, total_t *total, const total_t &other) {
        sw_merge_moments(total, &other, is_dot);
    }

    template <class Fetch>
    SW_DEVICE static total_t fetched(const sw_axes_args &args, const total_t &total, Fetch fetch) {
        total_t other;
        const auto both = static_cast<int32_t>(
            fetch(static_cast<uint32_t>(total.finest) << 4 | total.infinities));
        other.finest = both >> 4;
        other.infinities = static_cast<uint32_t>(both & 0xf);
        other.products = sw_from_lane(total.products, fetch);
        if constexpr (!is_dot) {
            other.sum = sw_from_lane(total.sum, fetch);
            other.skipped = args.moments.result.skip_nan ? sw_from_lane(total.skipped, fetch) : 0;
        }
        return other;
    }

    SW_DEVICE static bool finish(const sw_axes_args &given, const total_t &total, uint64_t number,
                                 int64_t, bool writes) {
        const uint64_t result = result_of(given, number);
        const loader_t part = locate(sw_in_place(given), result, writes);
        if (given.segments.offsets && part.length > given.segments.longest) {
            return defer(sw_in_place(given).segments.deferred, result);
        }
        if (is_dot && given.cells.words > 0) {
            return part.length == 0;
        }
        uint64_t bits = 0;
        uint64_t mean_bits = 0;
        bool is_certain = false;
        if constexpr (is_dot) {
            is_certain = sw_settle_dot(&total, &sw_in_place(given).moments, part.length, &bits);
        } else {
            sw_halves pivot = {0, 0};
            if (given.moments.has_mean && part.length > 0) {
                const sw_axes_args &args = sw_in_place(given);
                pivot = Terms::halves_of(args.moments, pivot_of(args, part));
            }
            is_certain = sw_settle_variance(&total, &sw_in_place(given).moments, part.length, pivot,
                                            &bits, &mean_bits);
        }
        if (is_certain && writes) {
            store(sw_in_place(given), result, bits, mean_bits);
        }
        return is_certain;
    }

    /* The results in doubt take the bank's columns in turns. A few get several each. A variance has
     * its plain sum in the bank's second half. */
    SW_DEVICE static void redo(const sw_axes_args &given, uint64_t first, uint64_t sharer) {
        sw_doubts *doubts = sw_shared<sw_doubts>();
        __syncthreads();
        const uint32_t count = doubts->count;
        if (count == 0) {
            return;
        }
        const uint32_t column_bits = given.column_bits - !is_dot;
        const auto bits = sw_lesser(static_cast<uint32_t>(64 - __clzll(count - 1)), column_bits);
        const uint32_t replica_bits = sw_lesser(column_bits - bits, most_replica_bits);
        SW_NO_UNROLL
        for (uint32_t done = 0; done < count; done += 1U << bits) {
            const uint32_t now = sw_lesser(count - done, 1U << bits);
            const uint32_t half = 1U << (bits + replica_bits);
            const sw_bank bank(sw_shared_after_doubts<char>(),
                               sw_in_place(given).moments.result.window, half * sums);
            __syncthreads();
            if (threadIdx.x == 0) {
                doubts->count = 0;
            }
            const sw_axes_args &args = sw_in_place(given);
            const uint32_t lane_bits = sw_log2<SW_AXES_THREADS> - bits;
            const bool is_inner = args.results_are_denser;
            const uint32_t mine = is_inner ? threadIdx.x % (1U << bits) : threadIdx.x >> lane_bits;
            const uint32_t lane = is_inner ? threadIdx.x >> bits : threadIdx.x % (1U << lane_bits);
            if (mine < now) {
                add_exactly(args,
                            locate(args, result_of(args, first + doubts->results[done + mine])),
                            bank, mine + (lane % (1U << replica_bits) << bits), half,
                            (sharer << lane_bits) + lane, lane_bits);
            }
            __syncthreads();
            const sw_replicas replicas = {threadIdx.x, 1U << bits, 1U << replica_bits};
            if (threadIdx.x < now) {
                const uint64_t number = first + doubts->results[done + threadIdx.x];
                if (gather(sw_in_place(given), number, bank, replicas, half)) {
                    finish_exactly(sw_in_place(given), number, bank, half);
                }
            }
            __syncthreads();
        }
    }

  private:
    using element_t = typename loader_t::element_t;
    using fragment_t = typename Terms::fragment_t;
    static constexpr int width = Terms::width;
    static constexpr bool is_dot = Terms::is_dot;
    static constexpr uint32_t sums = is_dot ? 1 : 2;
    static constexpr uint32_t in_vector = SW_VECTOR_BYTES / width;
    static constexpr uint32_t vectors = Terms::batch / in_vector;
    static constexpr uint32_t most_replica_bits = 5;
    static constexpr uint32_t exact_batch = 4;

    /* ---- Finding the elements --------------------------------------------------------------- */

    SW_DEVICE static uint64_t result_of(const sw_axes_args &args, uint64_t number) {
        return args.segments.taken.count ? args.segments.taken.results[number] : number;
    }

    /* An offset that is negative, or below the base, comes out past the end of any input. */
    SW_DEVICE static uint64_t offset_at(const sw_axes_segments &segments, uint64_t index) {
        const char *from = segments.offsets + static_cast<int64_t>(index) * segments.stride;
        const uint64_t bits =
            segments.type.width == 8 ? sw_load_bits(from, 8) : sw_load_bits(from, 4);
        return bits & segments.type.sign_bit ? UINT64_MAX : bits - segments.base;
    }

    /* A segment with bad offsets is empty, and its first column reports it. */
    SW_DEVICE static loader_t locate(const sw_axes_args &given, uint64_t result,
                                     bool reports = false) {
        loader_t part = {given.input + sw_offsets_from(&given.kept, 0, result).first, nullptr,
                         given.reduced.count, 0};
        if constexpr (is_dot) {
            const sw_axes_args &args = sw_in_place(given);
            part.factor = args.factor + sw_offsets_from(&args.kept_other, 0, result).second;
        }
        if (given.segments.offsets) {
            const sw_axes_args &args = sw_in_place(given);
            uint64_t segment = result;
            const uint64_t column = sw_take_remainder(&segment, &args.segments.columns);
            const uint64_t begin = offset_at(args.segments, segment);
            const uint64_t end = offset_at(args.segments, segment + 1);
            const bool is_bad = begin > end || end > args.segments.rows;
            if (is_bad && reports && column == 0) {
                sw_report(args.segments.faults, SW_FAULT_OFFSET, 1, segment);
            }
            part.length = is_bad ? 0 : end - begin;
            const auto start = static_cast<int64_t>(part.length > 0 ? begin : 0);
            part.address += start * args.reduced.axes[0].strides.first;
            part.factor += is_dot ? start * args.reduced.axes[0].strides.second : 0;
        }
        return part;
    }

    SW_DEVICE static element_t element_at(const char *address) {
        return static_cast<element_t>(sw_load_bits(address, width));
    }

    /* Every lane and block of a result comes to the same one. */
    SW_DEVICE static element_t pivot_of(const sw_axes_args &args, const loader_t &part) {
        const auto sample = [&](uint64_t position) {
            return element_at(part.address + sw_offsets_from(&args.reduced, 0, position).first);
        };
        return Terms::choose_pivot(args.moments, element_at(part.address), sample(part.length / 2),
                                   sample(part.length - 1));
    }

    SW_DEVICE static auto load_vectors(const char *address, uint32_t distance, uint32_t count,
                                       element_t padding) {
        return sw_plain_loader<width>{address}.template some_packed<vectors>(distance, count,
                                                                             padding);
    }

    SW_DEVICE static fragment_t unpacked(const sw_packed_fragment<width, vectors> &loaded) {
        fragment_t fragment;
        element_t *to = fragment.bits;
        loaded.each([&](element_t bits) { *to++ = bits; });
        return fragment;
    }

    /* If the list is full, the result is left in doubt, and so this block sums it. */
    SW_DEVICE static bool defer(const sw_result_list &list, uint64_t result) {
        const uint64_t place = atomicAdd(sw_atomic(list.count), 1);
        if (place < list.capacity) {
            list.results[place] = result;
        }
        return place < list.capacity;
    }

    SW_DEVICE static void store(const sw_axes_args &given, uint64_t result, uint64_t bits,
                                uint64_t mean_bits) {
        sw_store_bits(given.value + sw_offsets_from(&given.kept, 0, result).second,
                      given.moments.result.result_width, bits);
        if (!is_dot && given.moments.has_mean) {
            const sw_axes_args &args = sw_in_place(given);
            sw_store_bits(args.second + sw_offsets_from(&args.kept_other, 0, result).second,
                          args.moments.mean.result_width, mean_bits);
        }
    }

    /* ---- Results in doubt ------------------------------------------------------------------- */

    SW_DEVICE static void add_exactly(const sw_axes_args &given, const loader_t &part,
                                      const sw_bank &bank, uint32_t column, uint32_t half,
                                      uint64_t position, uint32_t lane_bits) {
        sw_bank_sink products(bank);
        sw_bank_sink sum(bank);
        products.start(column);
        sum.start(column + half);
        SW_NO_UNROLL
        while (position < part.length) {
            const sw_axes_args &args = sw_in_place(given);
            element_t elements[exact_batch] = {};
            element_t factors[exact_batch] = {};
            uint32_t count = 0;
            SW_UNROLL
            for (uint32_t i = 0; i < exact_batch; i++) {
                const sw_offsets offsets =
                    sw_offsets_from(&args.reduced, 0, sw_min(position, part.length - 1));
                elements[i] = element_at(part.address + offsets.first);
                factors[i] = is_dot ? element_at(part.factor + offsets.second) : 0;
                count += position < part.length;
                position += args.sharers << lane_bits;
            }
            SW_NO_UNROLL
            for (; count > 0; count--) {
                const sw_moment_recipe &recipe = sw_in_place(given).moments;
                const sw_term term = Terms::term_of(recipe, sw_shift_out(elements));
                sw_product product = sw_product_of(
                    term, is_dot ? Terms::term_of(recipe, sw_shift_out(factors)) : term);
                if constexpr (is_dot) {
                    products.note(product.flags);
                } else {
                    Terms::add_term(recipe, term, sum);
                }
                SW_NO_UNROLL
                while (product.magnitude != 0) {
                    const int shift = product.shift;
                    products.add(sw_take_piece(&product), shift);
                }
            }
            products.count(exact_batch);
            if constexpr (!is_dot) {
                sum.count(exact_batch);
            }
        }
        (is_dot ? products : sum).stop();
    }

    /* This leaves each sum in its first replica. If blocks share a result, they merge in scratch,
     * and only the last to do so gets the whole back, and returns true. */
    SW_DEVICE static bool gather(const sw_axes_args &args, uint64_t number, const sw_bank &bank,
                                 sw_replicas replicas, uint32_t half) {
        const uint32_t words = sw_exact_words(args.moments.result.window);
        const auto each_word = [&](auto visit) {
            SW_NO_UNROLL
            for (uint32_t i = 0; i < sums * words; i++) {
                visit(i, static_cast<int>(i < words ? i : i - words),
                      replicas.first + (i < words ? 0 : half));
            }
        };
        each_word([&](uint32_t, int word, uint32_t column) {
            bank.at(word, column) = bank.take(word, {column, replicas.step, replicas.count});
        });
        if (args.sharers == 1) {
            return true;
        }
        int64_t *whole = args.accumulators + number * (sums * words + 1);
        each_word([&](uint32_t i, int word, uint32_t column) {
            bank.merge_word(word, bank.at(word, column), whole + (i < words ? 0 : words));
        });
        __threadfence();
        if (atomicAdd(sw_atomic(whole + sums * words), 1) + 1 < args.sharers) {
            return false;
        }
        __threadfence();
        each_word([&](uint32_t i, int word, uint32_t column) {
            bank.at(word, column) = *static_cast<volatile int64_t *>(whole + i);
        });
        return true;
    }

    SW_DEVICE static void finish_exactly(const sw_axes_args &given, uint64_t number,
                                         const sw_bank &bank, uint32_t half) {
        const uint64_t result = result_of(given, number);
        const uint64_t length = locate(sw_in_place(given), result).length;
        const sw_moment_recipe &recipe = sw_in_place(given).moments;
        const sw_recipe &plain = is_dot ? recipe.result : recipe.mean;
        const uint32_t column = threadIdx.x + (is_dot ? 0 : half);
        const auto stride = static_cast<int>(half * sums);
        int64_t *sum = &bank.limb(0, column);
        if (is_dot && given.cells.words > 0) {
            const sw_axes_args &args = sw_in_place(given);
            const sw_partial_sum partial = {sum,
                                            stride,
                                            args.moments.result.window,
                                            static_cast<uint64_t>(bank.at(SW_WORD_FLAGS, column)),
                                            0,
                                            length};
            char *cell = args.value + sw_offsets_from(&args.kept, 0, result).second;
            sw_add_to_sum_cell(reinterpret_cast<int64_t *>(cell), &partial, &args.cells);
            return;
        }
        /* Carries may have taken the sign of a plain sum past its own window. */
        const sw_window window = {plain.window.unit, recipe.result.window.limbs};
        const sw_total total = {sw_leading_of_limbs(sum, stride, window),
                                static_cast<uint64_t>(bank.at(SW_WORD_FLAGS, column)),
                                static_cast<uint64_t>(bank.at(SW_WORD_NANS, column)), length};
        const uint64_t rounded = sw_float_result(total, &plain);
        uint64_t bits = rounded;
        if constexpr (!is_dot) {
            const sw_moment_recipe &now = sw_in_place(given).moments;
            bits = now.counts
                       ? length - total.nans
                       : sw_exact_variance(&bank.limb(0, threadIdx.x), sum, stride, total, &now);
        }
        store(sw_in_place(given), result, bits, rounded);
    }
};

template <class Terms>
SW_CROWDED_KERNEL(SW_AXES_THREADS, moments<Terms>::resident)
sw_reduce_moments(const sw_axes_args args) {
    sw_axis_reducer<moments<Terms>>::reduce_long(SW_ARGUMENT(args));
}

template <class Terms>
sw_gpu_error start(const sw_launch *launch, const sw_axes_args *args) {
    if (args->stage == SW_AXES_MERGE) {
        return sw_start_early(sw_reduce_moments<Terms>, launch, args);
    }
    return sw_start(sw_reduce_moments<Terms>, launch, args);
}

} // namespace

SW_LAUNCHER sw_launch_axis_moments(const sw_launch *launch, sw_type type,
                                   const sw_axes_args *args) {
    if (!args->moments.addends.type.is_float) {
        return sw_for_width(sw_type_bytes(type), [&](auto width) {
            return start<
                sw_moment_terms<sw_type_row<SW_U64, 8 * decltype(width)::value, 0>, false>>(launch,
                                                                                            args);
        });
    }
    return sw_for_float(type, [&](auto row) {
        return args->factor ? start<sw_moment_terms<decltype(row), true>>(launch, args)
                            : start<sw_moment_terms<decltype(row), false>>(launch, args);
    });
}
