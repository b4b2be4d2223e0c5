/* These survey the offsets of a sparse product, and bound the sums of its chunks and segments. */
#include "kernels/block/dispatch.cuh"
#include "kernels/block/fault_tally.cuh"
#include "kernels/block/fragments.cuh"
#include "kernels/block/grid_loops.cuh"
#include "kernels/exact/bounds.cuh"
#include "kernels/sparse/sparse_args.h"

namespace {

static_assert(sizeof(sw_bounds) == SW_BOUNDS_BYTES);
static_assert(sizeof(sw_precise_bounds) == SW_PRECISE_BOUNDS_BYTES);

/* These chunks lie wholly within a segment. There are none unless first < end. */
struct chunk_range {
    uint64_t first;
    uint64_t end;
};

SW_DEVICE chunk_range chunks_within(const sw_sparse_args &args, const sw_entries &entries) {
    return {(entries.begin + ((1U << args.chunk_bits) - 1)) >> args.chunk_bits,
            entries.end >> args.chunk_bits};
}

SW_KERNEL(SW_SPARSE_THREADS) survey(const sw_sparse_args args) {
    sw_let_next_kernel_start();
    const auto segments = static_cast<uint64_t>(args.problem.segments);
    sw_fault_tally bad_offsets;
    sw_each_tile(0, segments, SW_SPARSE_THREADS * SW_CHECK_ITEMS, [&](uint64_t first) {
        sw_entries batch[SW_CHECK_ITEMS];
        SW_UNROLL
        for (uint32_t i = 0; i < SW_CHECK_ITEMS; i++) {
            const uint64_t segment = first + i * SW_SPARSE_THREADS + threadIdx.x;
            batch[i] = sw_entries_of(&args.problem, &args.recipe, sw_min(segment, segments - 1));
        }
        SW_UNROLL
        for (uint32_t i = 0; i < SW_CHECK_ITEMS; i++) {
            const uint64_t segment = first + i * SW_SPARSE_THREADS + threadIdx.x;
            if (batch[i].is_bad && segment < segments) {
                bad_offsets.note(segment);
            }
            const chunk_range mine = chunks_within(args, batch[i]);
            SW_NO_UNROLL
            for (sw_lanes left = sw_wave_ballot(mine.first < mine.end && segment < segments);
                 left != 0; left &= left - 1) {
                const chunk_range range = sw_shuffle(mine, sw_first_lane(left));
                SW_NO_UNROLL
                for (uint64_t chunk = range.first + threadIdx.x % SW_WAVE; chunk < range.end;
                     chunk += SW_WAVE) {
                    args.wanted[chunk] = 1;
                }
            }
        }
    });
    bad_offsets.report(args.faults, SW_FAULT_OFFSET);
}

/* This is one lane's part in a job. */
template <class Row, class Bounds, int Columns>
class sparse_lane {
  public:
    /* This returns true, and does nothing, if the job is longer than `longest`. The whole wave must
     * call it. */
    SW_DEVICE bool take(const sw_sparse_args &given, uint64_t job, uint32_t lane_bits,
                        uint64_t longest) {
        uint64_t number = job;
        column = sw_take_remainder(&number, &given.tiles) << given.across_bits;
        column = (column + threadIdx.x % (1U << given.across_bits)) * Columns;
        along_bits = lane_bits;
        along = (threadIdx.x >> given.across_bits) % (1U << along_bits);
        bool is_mine = job < given.jobs && column < given.row.count;
        sw_entries entries = {0, 0, false};
        if (is_mine && !given.sums_chunks) {
            const sw_sparse_args &args = sw_in_place(given);
            entries = sw_entries_of(&args.problem, &args.recipe, number);
        } else if (is_mine && (is_mine = given.wanted[number] != 0)) {
            entries = {number << given.chunk_bits, (number + 1) << given.chunk_bits, false};
        }
        const bool is_too_long = entries.end - entries.begin > longest;
        if (is_mine && !is_too_long) {
            add_segment(sw_in_place(given), entries);
        }
        SW_NO_UNROLL
        for (uint32_t bit = 0; bit < along_bits; bit++) {
            SW_UNROLL
            for (Bounds &total : totals) {
                total.merge(sw_shuffle_xor(total, 1U << (given.across_bits + bit)));
            }
        }
        if (is_mine && !is_too_long && along == 0) {
            finish(sw_in_place(given), number, entries.begin == entries.end);
        }
        return is_too_long;
    }

  private:
    static constexpr int width = Row::width;
    static constexpr int batch = Columns > 1 ? SW_SPARSE_PACKED_BATCH : SW_SPARSE_BATCH;
    static constexpr uint64_t sign_bit = uint64_t{1} << (8 * width - 1);
    using bits_t = sw_bits_t<width>;

    Bounds totals[static_cast<size_t>(Columns)];
    uint64_t column = 0;
    uint32_t along = 0;
    uint32_t along_bits = 0;

    SW_DEVICE Bounds *totals_of(const sw_sparse_args &args, uint64_t chunk) const {
        return reinterpret_cast<Bounds *>(args.totals) + (chunk * args.row.count + column);
    }

    SW_DEVICE sw_offsets offsets_in_row(const sw_sparse_args &args) const {
        const auto place = static_cast<int64_t>(column);
        return Columns > 1   ? sw_offsets{place * width, place * args.recipe.result.result_width}
               : column == 0 ? sw_offsets{0, 0}
                             : sw_offsets_from(&args.row, 0, column);
    }

    SW_DEVICE void add_segment(const sw_sparse_args &given, sw_entries entries) {
        SW_NO_UNROLL
        while (entries.begin < entries.end) {
            const sw_sparse_args &args = sw_in_place(given);
            const chunk_range chunks = chunks_within(args, entries);
            const bool has_chunks = chunks.first < chunks.end && !args.sums_chunks;
            const uint64_t stop = has_chunks ? chunks.first << args.chunk_bits : entries.end;
            if (has_chunks) {
                add_chunks(args, chunks);
            }
            const uint64_t first = entries.begin + along;
            entries.begin = has_chunks ? chunks.end << args.chunk_bits : entries.end;
            if (first < stop) {
                add_entries(args, first,
                            (static_cast<uint32_t>(stop - first - 1) >> along_bits) + 1);
            }
        }
    }

    SW_DEVICE void add_chunks(const sw_sparse_args &args, chunk_range chunks) {
        constexpr uint32_t at_once = Columns > 1 ? 2 : 4;
        SW_NO_UNROLL
        for (uint64_t first = chunks.first + along; first < chunks.end;
             first += at_once << along_bits) {
            Bounds loaded[at_once * Columns];
            SW_UNROLL
            for (uint32_t i = 0; i < at_once * Columns; i++) {
                if (const uint64_t chunk = first + (i / Columns << along_bits);
                    chunk < chunks.end) {
                    loaded[i] = totals_of(args, chunk)[i % Columns];
                }
            }
            SW_UNROLL
            for (uint32_t i = 0; i < at_once * Columns; i++) {
                totals[i % Columns].merge(loaded[i]);
            }
        }
    }

    /* Neighbouring jobs together fetch all that those so far ahead will read. */
    SW_DEVICE void prefetch(const sw_sparse_args &args, uint64_t entry) const {
        const sw_sparse_problem &problem = args.problem;
        entry += args.ahead + along * (batch - 1);
        if (Columns == 1 && entry < static_cast<uint64_t>(problem.entries)) {
            sw_prefetch(sw_nth(problem.indices, entry, problem.index_stride));
            if (problem.weights) {
                sw_prefetch(sw_nth(problem.weights, entry, problem.weight_stride));
            }
        }
    }

    /* A word that is not loaded has -0 in each column, which adds nothing. */
    template <int IndexWidth>
    SW_DEVICE uint32_t load_words(const sw_sparse_args &args, uint64_t entry, uint32_t count,
                                  const char *table, sw_vector *words) const {
        using index_t = sw_bits_t<IndexWidth>;
        constexpr uint64_t minus_zeros = width == 2   ? sign_bit * 0x1000100010001
                                         : width == 4 ? sign_bit * 0x100000001
                                                      : sign_bit;
        constexpr auto low = static_cast<uint32_t>(minus_zeros);
        constexpr auto high = static_cast<uint32_t>(minus_zeros >> 32);
        const sw_sparse_problem &problem = args.problem;
        const auto indices =
            sw_load_spaced<IndexWidth, batch>(sw_nth(problem.indices, entry, problem.index_stride),
                                              problem.index_stride * (1 << along_bits), count, 0);
        uint32_t bad = 0;
        SW_UNROLL
        for (uint32_t i = 0; i < batch; i++) {
            const uint64_t slot = uint64_t{indices.bits[i]} - static_cast<index_t>(problem.base);
            words[i] = {{low, high, low, high}};
            if (i < count && slot < args.recipe.slots) {
                words[i] = sw_load_word(sw_nth(table, slot, problem.slot_stride), width * Columns);
            } else if (i < count) {
                bad |= 1U << i;
            }
        }
        return bad;
    }

    SW_DEVICE void add_entries(const sw_sparse_args &given, uint64_t entry, uint32_t left) {
        const char *table =
            static_cast<const char *>(given.problem.table) + offsets_in_row(given).first;
        SW_NO_UNROLL
        while (left > 0) {
            const sw_sparse_args &args = sw_in_place(given);
            const sw_sparse_problem &problem = args.problem;
            const uint32_t count = sw_lesser<uint32_t>(left, batch);
            const auto one = static_cast<bits_t>(args.recipe.one);
            auto weights = sw_load_spaced<width, batch>(
                sw_nth(problem.weights, entry, problem.weight_stride),
                problem.weight_stride * (1 << along_bits), problem.weights ? count : 0, one);
            prefetch(args, entry);
            sw_vector words[batch];
            const uint32_t bad = args.recipe.index_width == 4
                                     ? load_words<4>(args, entry, count, table, words)
                                     : load_words<8>(args, entry, count, table, words);
            if (bad != 0) {
                SW_UNROLL
                for (uint32_t i = 0; i < batch; i++) {
                    weights.bits[i] = bad >> i & 1 ? one | bits_t{sign_bit} : weights.bits[i];
                }
                if (column == 0) {
                    sw_report(args.faults, SW_FAULT_INDEX, sw_count_lanes(bad),
                              entry + (sw_first_lane(bad) << along_bits));
                }
            }
            SW_UNROLL
            for (uint32_t i = 0; i < batch; i++) {
                const double weight = sw_float_as_f64(Row::type, weights.bits[i]);
                int next = 0;
                sw_each_element<width>(words[i], [&](bits_t bits) {
                    if (next < Columns) {
                        totals[next++].add(weight, sw_float_as_f64(Row::type, bits));
                    }
                });
            }
            left -= count;
            entry += uint32_t{batch} << along_bits;
        }
    }

    /* A result in doubt keeps its old value, which may be one of its terms. */
    SW_DEVICE void finish(const sw_sparse_args &args, uint64_t number, bool is_empty) {
        if (args.sums_chunks) {
            SW_UNROLL
            for (int i = 0; i < Columns; i++) {
                totals_of(args, number)[i] = totals[i];
            }
            return;
        }
        const sw_recipe &recipe = args.recipe.result;
        const bool accumulates = (args.problem.flags & SW_ACCUMULATE) != 0;
        char *to = static_cast<char *>(args.problem.result) +
                   (static_cast<int64_t>(number) * args.problem.result_stride +
                    offsets_in_row(args).second);
        uint64_t bits[static_cast<size_t>(Columns)];
        uint32_t doubts = 0;
        SW_UNROLL
        for (uint32_t i = 0; i < Columns; i++) {
            if (accumulates) {
                const uint64_t old =
                    sw_load_bits(to + i * recipe.result_width, recipe.result_width);
                totals[i].add(1, sw_float_as_f64(recipe.result_type, old));
            }
            doubts |= totals[i].settle(recipe, &bits[i]) ? 0 : 1U << i;
            bits[i] = is_empty && !accumulates ? 0 : bits[i];
        }
        if (doubts != 0) {
            const uint64_t result = number * args.row.count + column;
            atomicOr(&args.doubts[result / SW_SPARSE_WORD_BITS],
                     ((1U << Columns) - 1) << result % SW_SPARSE_WORD_BITS);
        } else if (recipe.result_width == width) {
            uint64_t halves[2] = {0, 0};
            SW_UNROLL
            for (int i = 0; i < Columns; i++) {
                halves[i * width / 8] |= bits[i] << (i * width % 8 * 8);
            }
            sw_store_word(to, width * Columns, sw_bit_cast<sw_vector>(pair{halves[0], halves[1]}));
        } else {
            SW_UNROLL
            for (uint32_t i = 0; i < Columns; i++) {
                sw_store_bits(to + i * recipe.result_width, recipe.result_width, bits[i]);
            }
        }
    }

    struct pair {
        uint64_t low;
        uint64_t high;
    };
};

template <class Lane>
SW_CROWDED_KERNEL(SW_SPARSE_THREADS, SW_SPARSE_RESIDENT)
sum_jobs(const sw_sparse_args args) {
    sw_follow_previous_kernel();
    const sw_sparse_args &given = SW_ARGUMENT(args);
    const uint32_t group_bits = given.across_bits + given.along_bits;
    sw_each_tile(0, given.jobs, SW_SPARSE_THREADS >> group_bits, [&](uint64_t first) {
        uint32_t thread = threadIdx.x;
        sw_lanes waiting = 0;
        SW_NO_UNROLL
        for (bool is_wide = false;; is_wide = true) {
            const sw_sparse_args &now = sw_in_place(given);
            const bool is_too_long =
                Lane{}.take(now, first + (thread >> group_bits),
                            is_wide ? sw_log2<SW_WAVE> - now.across_bits : now.along_bits,
                            is_wide ? UINT64_MAX : now.longest);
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

SW_PLAIN_LAUNCHER(sw_launch_sparse_survey, survey, sw_sparse_args)

SW_LAUNCHER sw_launch_sparse_sums(const sw_launch *launch, const sw_sparse_args *args) {
    return sw_for_float(args->problem.type, [&](auto row) {
        using row_t = decltype(row);
        using bounds_t = std::conditional_t<row_t::width == 8, sw_precise_bounds, sw_bounds>;
        constexpr int columns = row_t::width == 8 ? 2 : 4;
        return sw_start_early(args->packed ? sum_jobs<sparse_lane<row_t, bounds_t, columns>>
                              : args->recipe.is_precise
                                  ? sum_jobs<sparse_lane<row_t, sw_precise_bounds, 1>>
                                  : sum_jobs<sparse_lane<row_t, bounds_t, 1>>,
                              launch, args);
    });
}
