/* This bounds the sums of a sparse product's chunks and segments. */
#include "kernels/block/dispatch.cuh"
#include "kernels/block/fault_tally.cuh"
#include "kernels/block/fragments.cuh"
#include "kernels/block/grid_loops.cuh"
#include "kernels/exact/bounds.cuh"
#include "kernels/sparse/sparse_args.h"

namespace {

static_assert(sizeof(sw_bounds) == SW_BOUNDS_BYTES);
static_assert(sizeof(sw_precise_bounds) == SW_PRECISE_BOUNDS_BYTES);

/* This is one lane's part in a job. */
template <class Row, sw_sparse_kind Kind>
class sparse_lane {
  public:
    static constexpr bool is_general = Kind == SW_SPARSE_GENERAL;
    static constexpr bool is_precise = is_general || Row::width == 8;
    static constexpr int resident =
        Kind == SW_SPARSE_USUAL ? (is_precise ? SW_SPARSE_RESIDENT : SW_SPARSE_LIGHT_RESIDENT)
                                : (is_precise ? SW_SPARSE_PRECISE_RESIDENT : SW_SPARSE_RESIDENT);
    using count_t = std::conditional_t<is_general, uint64_t, uint32_t>; /* See sw_sparse_kind. */

    /* This returns true, and does nothing, if the job is too long for a group. The whole wave must
     * call it. */
    SW_DEVICE bool take(const sw_sparse_args &given, count_t job, bool has_wave) {
        uint64_t divided = job;
        column = static_cast<count_t>(sw_take_remainder(&divided, &given.tiles));
        column =
            ((column << given.across_bits) + threadIdx.x % (1U << given.across_bits)) * columns;
        auto number = static_cast<count_t>(divided);
        along_bits = has_wave ? sw_log2<SW_WAVE> - given.across_bits : given.along_bits;
        along = (threadIdx.x >> given.across_bits) % (1U << along_bits);
        bool is_mine = job < count_of(given.jobs) && column < count_of(given.row.count);
        count_t begin = 0;
        count_t end = 0;
        if (is_mine && !given.sums_chunks) {
            is_mine = find_segment(sw_in_place(given), &number, &begin, &end);
        } else if (is_mine && given.wanted[number] != 0) {
            begin = number << given.chunk_bits;
            end = (number + 1) << given.chunk_bits;
        }
        const bool is_too_long = !has_wave && end - begin > count_of(given.longest);
        is_mine = is_mine && !is_too_long && !(given.sums_chunks && begin == end);
        if (is_mine) {
            add_segment(sw_in_place(given), number, begin, end);
        }
        SW_NO_UNROLL
        for (uint32_t bit = 0; bit < along_bits; bit++) {
            SW_UNROLL
            for (bounds_t &total : totals) {
                total.merge(sw_shuffle_xor(total, 1U << (given.across_bits + bit)));
            }
        }
        if (is_mine && along == 0 && given.sums_chunks) {
            SW_UNROLL
            for (uint32_t i = 0; i < columns; i++) {
                totals_of(sw_in_place(given), number)[i] = totals[i];
            }
        } else if (is_mine && along == 0) {
            finish(sw_in_place(given), number, begin == end);
        }
        return is_too_long;
    }

  private:
    static constexpr int width = Row::width;
    static constexpr uint32_t columns = Kind == SW_SPARSE_PACKED ? SW_PACKED_COLUMNS(width) : 1;
    static constexpr int batch =
        columns > 1 || is_general ? SW_SPARSE_PACKED_BATCH : SW_SPARSE_BATCH;
    using bits_t = sw_bits_t<width>;
    using bounds_t = std::conditional_t<is_precise, sw_precise_bounds, sw_bounds>;

    bounds_t totals[columns];
    count_t column = 0;
    count_t along = 0;
    uint32_t along_bits = 0;

    SW_DEVICE static count_t count_of(uint64_t number) {
        return static_cast<count_t>(number);
    }

    /* The compiler finds the one instruction for this only if both factors have 32 bits. */
    SW_DEVICE static const char *nth(const sw_sparse_args &args, const void *first, count_t number,
                                     sw_sparse_stride which, uint32_t spread = 0) {
        return static_cast<const char *>(first) +
               (is_general ? static_cast<int64_t>(uint64_t{number} << spread) * args.strides[which]
                           : static_cast<int64_t>(uint64_t{number} *
                                                  (args.narrow_strides[which] << spread)));
    }

    /* Entries are read once, so the caches should keep a table of elements instead. */
    template <int Width>
    SW_DEVICE static uint64_t load_entry(const char *address) {
        using word_t = std::conditional_t<Width == 2, uint16_t, sw_bits_t<Width>>;
        const auto *word = reinterpret_cast<const word_t *>(address);
        return Kind == SW_SPARSE_USUAL ? sw_load_passing(word) : *word;
    }

    /* A number that count_t cannot hold becomes one that is out of every range. */
    template <int Width>
    SW_DEVICE static count_t number_at(const char *address) {
        const uint64_t bits = load_entry<Width>(address);
        return is_general || bits >> 32 == 0 ? count_of(bits) : UINT32_MAX;
    }

    SW_DEVICE static void find_entries(const sw_sparse_args &args, count_t segment, count_t *begin,
                                       count_t *end) {
        const sw_sparse_problem &problem = args.problem;
        const char *from = nth(args, problem.offsets, segment, SW_OFFSETS_STRIDE);
        const char *next = nth(args, from, 1, SW_OFFSETS_STRIDE);
        const bool is_wide = args.recipe.offset_width == 8;
        const auto base = static_cast<count_t>(problem.base);
        const count_t first = (is_wide ? number_at<8>(from) : number_at<4>(from)) - base;
        const count_t last = (is_wide ? number_at<8>(next) : number_at<4>(next)) - base;
        const bool is_good = first <= last && last <= count_of(args.recipe.last_offset);
        *begin = is_good ? first : 0;
        *end = is_good ? last : 0;
    }

    /* This turns a job's number into its segment's, and returns false if it has none. Segments
     * overlap if an offset is bad, so one that is long enough may still not be the leader. */
    SW_DEVICE static bool find_segment(const sw_sparse_args &args, count_t *number, count_t *begin,
                                       count_t *end) {
        const bool is_stretch = *number < count_of(args.stretches);
        if (!is_stretch) {
            *number -= count_of(args.stretches);
        } else if (const count_t mark = count_of(args.leaders[*number]); mark != 0) {
            *number = mark - 1;
        } else {
            return false;
        }
        find_entries(args, *number, begin, end);
        if (!is_stretch && (*end - *begin) >> args.stretch_bits != 0 &&
            count_of(args.leaders[*begin >> args.stretch_bits]) == *number + 1) {
            *end = *begin;
            return false;
        }
        return true;
    }

    SW_DEVICE bounds_t *totals_of(const sw_sparse_args &args, count_t chunk) const {
        return reinterpret_cast<bounds_t *>(args.totals) +
               (uint64_t{chunk} * count_of(args.row.count) + column);
    }

    SW_DEVICE const char *in_row(const sw_sparse_args &args, const void *row,
                                 bool of_result) const {
        if constexpr (is_general) {
            const sw_offsets offsets = sw_offsets_from(&args.row, 0, column);
            return static_cast<const char *>(row) + (of_result ? offsets.second : offsets.first);
        } else {
            return nth(args, row, column, of_result ? SW_RESULT_COLUMN_STRIDE : SW_COLUMN_STRIDE);
        }
    }

    /* The chunks come last, because their totals may not be ready. A segment that has some reads
     * its offsets again, which leaves more registers to all the others. */
    SW_DEVICE void add_segment(const sw_sparse_args &given, count_t segment, count_t begin,
                               count_t end) {
        const bool has_chunks = (end - begin) >> given.chunk_bits != 0 && !given.sums_chunks;
        if (has_chunks) {
            const sw_sparse_args &args = sw_in_place(given);
            end = count_of(sw_chunks_within(&args, begin, end).first << args.chunk_bits);
        }
        SW_NO_UNROLL
        for (bool is_head = has_chunks;; is_head = false) {
            if (begin + along < end) {
                add_entries(sw_in_place(given), begin + along,
                            (static_cast<uint32_t>(end - begin - along - 1) >> along_bits) + 1);
            }
            if (!is_head) {
                break;
            }
            const sw_sparse_args &args = sw_in_place(given);
            find_entries(args, segment, &begin, &end);
            begin = end >> args.chunk_bits << args.chunk_bits;
        }
        if (has_chunks) {
            const sw_sparse_args &args = sw_in_place(given);
            find_entries(args, segment, &begin, &end);
            const sw_chunk_range chunks = sw_chunks_within(&args, begin, end);
            add_chunks(args, count_of(chunks.first), count_of(chunks.end));
        }
    }

    SW_DEVICE void add_chunks(const sw_sparse_args &args, count_t first, count_t end) {
        constexpr uint32_t at_once = columns > 1 ? 2 : 4;
        sw_wait_for_previous_kernel();
        SW_NO_UNROLL
        for (first += along; first < end; first += at_once << along_bits) {
            bounds_t loaded[at_once * columns];
            SW_UNROLL
            for (uint32_t i = 0; i < at_once * columns; i++) {
                if (const count_t chunk = first + (i / columns << along_bits); chunk < end) {
                    loaded[i] = totals_of(args, chunk)[i % columns];
                }
            }
            SW_UNROLL
            for (uint32_t i = 0; i < at_once * columns; i++) {
                totals[i % columns].merge(loaded[i]);
            }
        }
    }

    /* A load in vain costs less than a test before it, so the last entry fills up the batch. */
    template <class Number, class Load>
    SW_DEVICE void load_batch(const sw_sparse_args &args, const void *array, sw_sparse_stride which,
                              count_t entry, uint32_t left, Number (&to)[batch], Load load) const {
        const char *first = nth(args, array, entry, which);
        SW_UNROLL
        for (uint32_t i = 0; i < batch; i++) {
            to[i] = static_cast<Number>(
                load(nth(args, first, sw_lesser(i, left - 1), which, along_bits)));
        }
    }

    SW_DEVICE void drop_bad_indices(const sw_sparse_args &args, count_t entry, uint32_t left,
                                    const count_t (&slots)[batch], bits_t (&weights)[batch],
                                    sw_vector (&words)[batch]) const {
        uint32_t bad = 0;
        SW_UNROLL
        for (uint32_t i = 0; i < batch; i++) {
            if (i < left && slots[i] >= count_of(args.recipe.slots)) {
                weights[i] = 0;
                words[i] = {};
                bad |= 1U << i;
            }
        }
        if (column == 0) {
            sw_report(args.faults, SW_FAULT_INDEX, sw_count_lanes(bad),
                      entry + (sw_first_lane(bad) << along_bits));
        }
    }

    SW_DEVICE void add_entries(const sw_sparse_args &given, count_t entry, uint32_t left) {
        const char *table = in_row(given, given.problem.table, false);
        SW_NO_UNROLL
        for (;; left -= batch, entry += uint32_t{batch} << along_bits) {
            const sw_sparse_args &args = sw_in_place(given);
            const sw_sparse_problem &problem = args.problem;
            bits_t weights[batch];
            if (problem.weights) {
                load_batch(args, problem.weights, SW_WEIGHT_STRIDE, entry, left, weights,
                           [](const char *from) { return load_entry<width>(from); });
            } else {
                SW_UNROLL
                for (bits_t &weight : weights) {
                    weight = static_cast<bits_t>(args.recipe.one);
                }
            }
            count_t slots[batch];
            if (args.recipe.index_width == 4) {
                load_batch(args, problem.indices, SW_INDEX_STRIDE, entry, left, slots,
                           [](const char *from) { return number_at<4>(from); });
            } else {
                load_batch(args, problem.indices, SW_INDEX_STRIDE, entry, left, slots,
                           [](const char *from) { return number_at<8>(from); });
            }
            const count_t limit = count_of(args.recipe.slots);
            count_t highest = 0;
            sw_vector words[batch];
            SW_UNROLL
            for (uint32_t i = 0; i < batch; i++) {
                slots[i] -= static_cast<count_t>(problem.base);
                highest = sw_greater(highest, slots[i]);
                words[i] =
                    sw_load_word(nth(args, table, sw_lesser(slots[i], limit - 1), SW_SLOT_STRIDE),
                                 width * columns);
            }
            if (highest >= limit) {
                drop_bad_indices(sw_in_place(given), entry, left, slots, weights, words);
            }
            SW_UNROLL
            for (uint32_t i = 0; i < batch; i++) {
                const double weight = sw_float_as_f64(Row::type, weights[i]);
                uint32_t next = 0;
                sw_each_element<width>(words[i], [&](bits_t bits) {
                    if (next < columns && (i == 0 || i < left)) {
                        totals[next].add(weight, sw_float_as_f64(Row::type, bits));
                    }
                    next++;
                });
            }
            if (left <= batch) {
                break;
            }
        }
    }

    SW_DEVICE static sw_vector word_of(uint64_t low, uint64_t high) {
        return {{static_cast<uint32_t>(low), static_cast<uint32_t>(low >> 32),
                 static_cast<uint32_t>(high), static_cast<uint32_t>(high >> 32)}};
    }

    /* A result in doubt keeps its old value, which may be one of its terms. */
    SW_DEVICE void finish_as(sw_type type, uint32_t result_width, const sw_sparse_args &args,
                             count_t segment, bool is_empty) {
        const sw_sparse_problem &problem = args.problem;
        char *to = const_cast<char *>(
            in_row(args, nth(args, problem.result, segment, SW_RESULT_STRIDE), true));
        if (is_empty || (problem.flags & SW_ACCUMULATE)) {
            SW_UNROLL
            for (uint32_t i = 0; i < columns; i++) {
                const uint64_t old = problem.flags & SW_ACCUMULATE
                                         ? sw_load_bits(to + i * result_width, result_width)
                                         : 0;
                totals[i].add(1, sw_float_as_f64(type, old));
            }
        }
        uint64_t bits[columns];
        bool is_certain = true;
        SW_UNROLL
        for (uint32_t i = 0; i < columns; i++) {
            is_certain &= totals[i].settle(type, &bits[i]);
        }
        if (!is_certain) {
            const uint64_t result = segment * args.row.count + column;
            atomicOr(&args.doubts[result / SW_SPARSE_WORD_BITS],
                     ((1U << columns) - 1) << result % SW_SPARSE_WORD_BITS);
        } else if (result_width == width) {
            uint64_t halves[2] = {0, 0};
            SW_UNROLL
            for (uint32_t i = 0; i < columns; i++) {
                halves[i * width / 8] |= bits[i] << (i * width % 8 * 8);
            }
            sw_store_word(to, width * columns, word_of(halves[0], halves[1]));
        } else {
            SW_UNROLL
            for (uint32_t i = 0; i < columns; i++) {
                sw_store_bits(to + i * result_width, result_width, bits[i]);
            }
        }
    }

    /* A constant type saves most of the instructions. */
    SW_DEVICE void finish(const sw_sparse_args &args, count_t segment, bool is_empty) {
        const sw_recipe &recipe = args.recipe.result;
        if (is_general) {
            finish_as(recipe.result_type, recipe.result_width, args, segment, is_empty);
        } else if (width > 2 || recipe.result_type == Row::type) {
            finish_as(Row::type, width, args, segment, is_empty);
        } else {
            finish_as(SW_F32, 4, args, segment, is_empty);
        }
    }
};

/* Segments start beside the chunks, once the survey has ended. They wait for the chunks only when
 * they need their totals, and one block does so that this launch ends last. */
template <class Lane>
SW_CROWDED_KERNEL(SW_SPARSE_THREADS, Lane::resident)
sum_jobs(const sw_sparse_args args) {
    const sw_sparse_args &given = SW_ARGUMENT(args);
    using count_t = typename Lane::count_t;
    if (!given.follows_chunks || blockIdx.x == 0) {
        sw_wait_for_previous_kernel();
    }
    sw_let_next_kernel_start();
    const uint32_t group_bits = given.across_bits + given.along_bits;
    sw_each_tile(0, given.jobs, SW_SPARSE_THREADS >> group_bits, [&](uint64_t first) {
        uint32_t thread = threadIdx.x;
        sw_lanes waiting = 0;
        SW_NO_UNROLL
        for (bool has_wave = false;; has_wave = true) {
            const bool is_too_long = Lane{}.take(
                sw_in_place(given), static_cast<count_t>(first) + (thread >> group_bits), has_wave);
            waiting |= sw_wave_ballot(is_too_long && thread % (1U << group_bits) == 0);
            if (waiting == 0) {
                break;
            }
            thread = threadIdx.x / SW_WAVE * SW_WAVE + sw_first_lane(waiting);
            waiting &= waiting - 1;
        }
    });
}

} // namespace

SW_LAUNCHER sw_launch_sparse_sums(const sw_launch *launch, const sw_sparse_args *args) {
    return sw_for_float(args->problem.type, [&](auto row) {
        using row_t = decltype(row);
        return sw_start_early(
            args->kind == SW_SPARSE_PACKED  ? sum_jobs<sparse_lane<row_t, SW_SPARSE_PACKED>>
            : args->kind == SW_SPARSE_USUAL ? sum_jobs<sparse_lane<row_t, SW_SPARSE_USUAL>>
                                            : sum_jobs<sparse_lane<row_t, SW_SPARSE_GENERAL>>,
            launch, args);
    });
}
