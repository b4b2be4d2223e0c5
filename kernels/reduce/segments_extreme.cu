/* This is the operation with which parts.cuh finds the extremes of segments.
 *
 * An accumulator is just the position of the best element so far, for each extreme sought. That
 * fits one atomic word for every type, and its zero is already a true candidate. To compare with
 * it, a thread reads that element again. */
#include "kernels/block/loader.cuh"
#include "kernels/reduce/candidates.cuh"
#include "kernels/reduce/parts.cuh"

namespace {

template <int Width, bool IsFloat, bool IsBool>
class seeking {
  public:
    using bits_t = sw_bits_t<Width>;
    using loader_t = sw_plain_loader<Width>;
    static constexpr bits_t padding = 0; /* It is never looked at. */
    const sw_parts_args *args;

    SW_DEVICE seeking(const sw_parts_args &arguments, void *memory, uint32_t columns)
        : args(&arguments), positions(static_cast<uint64_t *>(memory)) {
        for (uint32_t i = threadIdx.x; i < 2 * columns; i += SW_PARTS_THREADS) {
            positions[i] = 0;
        }
    }

    SW_DEVICE void run(sw_extent extent, sw_lane lane, uint32_t column) const {
        finds found = seek(extent, lane);
        /* Settling within the wave first keeps ascending data from queueing at the atomic. */
        const uint32_t together = sw_lesser(lane.spacing << lane.count_bits, SW_WAVE);
        const bool leads = (threadIdx.x & (together - 1)) < lane.spacing;
        each_extreme([&](uint32_t which, const sw_ordering &ordering) {
            const sw_candidate mine = sw_best_of_lanes(found.best, lane.spacing, together);
            take_turn(&found);
            if (leads && mine.key > 0) {
                offer(&positions[2 * column + which], mine, extent.start, ordering);
            }
        });
    }

    SW_DEVICE void merge(const sw_parts_job &job, sw_replicas replicas, int64_t *to) const {
        each_extreme([&](uint32_t which, const sw_ordering &ordering) {
            offer(reinterpret_cast<uint64_t *>(to + which), take(job, replicas, which, ordering),
                  job.extent.start, ordering);
        });
    }

    SW_DEVICE void load(uint32_t column, const int64_t *from) const {
        positions[2 * column] = static_cast<uint64_t>(from[0]);
        positions[2 * column + 1] = static_cast<uint64_t>(from[1]);
    }

    SW_DEVICE void finish(const sw_parts_job &job, sw_replicas replicas) const {
        each_extreme([&](uint32_t which, const sw_ordering &ordering) {
            const bool empty = job.extent.end == 0;
            write(job.result, which, ordering, empty,
                  empty ? sw_candidate{0, 0} : take(job, replicas, which, ordering));
        });
    }

    template <class Fragment>
    SW_DEVICE bool finish_tiny(uint64_t result, const Fragment &fragment, uint32_t length) const {
        each_best(fragment, length,
                  [&](uint32_t which, const sw_ordering &ordering, sw_candidate best) {
                      write(result, which, ordering, length == 0, best);
                  });
        return true;
    }

    /* One thread does the whole job, with no accumulator. */
    SW_DEVICE void finish_alone(const sw_parts_job &job) const {
        finds found = seek(job.extent, {0, 0, 1});
        each_extreme([&](uint32_t which, const sw_ordering &ordering) {
            write(job.result, which, ordering, job.extent.end == 0, found.best);
            take_turn(&found);
        });
    }

  private:
    uint64_t *positions;

    /* The extremes take turns in the first place, which keeps the loops over them rolled. */
    struct finds {
        sw_candidate best;
        sw_candidate other;
    };

    SW_DEVICE void take_turn(finds *found) const {
        if (args->search.has_second) {
            *found = {found->other, found->best};
        }
    }

    SW_DEVICE finds seek(sw_extent extent, sw_lane lane) const {
        finds found = {};
        sw_each_run<loader_t>(*args, extent, lane, [&](sw_run<loader_t> run, uint64_t position) {
            each_best(run.load(padding), run.count,
                      [&](uint32_t, const sw_ordering &, sw_candidate in_run) {
                          if (in_run.key > found.best.key) {
                              const auto element = static_cast<uint32_t>(in_run.position);
                              found.best = {in_run.key, position + run.distance_to(element, lane)};
                          }
                          take_turn(&found);
                      });
        });
        return found;
    }

    SW_DEVICE static bits_t key_of(bits_t bits, const sw_ordering &ordering) {
        return sw_key_of(IsBool ? sw_lesser<bits_t>(bits, 1) : bits, ordering, Width, IsFloat);
    }

    /* The second ordering is the first, flipped. */
    template <class Visitor>
    SW_DEVICE void each_extreme(Visitor visit) const {
        sw_ordering ordering = args->search.first;
        SW_NO_UNROLL
        for (uint32_t which = 0; which < (args->search.has_second ? 2U : 1U); which++) {
            visit(which, ordering);
            ordering.flip = args->search.second.flip;
            ordering.identity = args->search.second.identity;
        }
    }

    /* This visits each extreme of a fragment's first `count` elements, with its position in the
     * fragment. */
    template <class Fragment, class Visitor>
    SW_DEVICE void each_best(Fragment keys, uint32_t count, Visitor visit) const {
        SW_UNROLL
        for (uint32_t i = 0; i < Fragment::elements; i++) {
            const bits_t key = key_of(keys.bits[i], args->search.first);
            keys.bits[i] = i == 0 || i < count ? key : keys.bits[0]; /* A repeat never wins. */
        }
        each_extreme([&](uint32_t which, const sw_ordering &ordering) {
            if (which == 1) {
                SW_UNROLL
                for (bits_t &key : keys.bits) {
                    key = sw_opposite_key<Width, IsFloat, IsBool>(key, ordering);
                }
            }
            bits_t best = 0;
            uint32_t best_at = 0;
            SW_UNROLL
            for (uint32_t i = 0; i < Fragment::elements; i++) {
                best_at = keys.bits[i] > best ? i : best_at;
                best = sw_greater(best, keys.bits[i]);
            }
            visit(which, ordering, sw_candidate{best, best_at});
        });
    }

    SW_DEVICE sw_candidate candidate_at(int64_t start, uint64_t position,
                                        const sw_ordering &ordering) const {
        const int64_t offset = start + static_cast<int64_t>(position) * args->inner_stride;
        return {key_of((loader_t{args->input} + offset).element(), ordering), position};
    }

    /* It starts from the guess that the holder is still 0. If it loses to that, it loses to all. */
    SW_DEVICE void offer(uint64_t *accumulator, sw_candidate mine, int64_t start,
                         const sw_ordering &ordering) const {
        uint64_t holder = 0;
        SW_NO_UNROLL
        while (sw_beats(mine, candidate_at(start, holder, ordering))) {
            const uint64_t found = atomicCAS(sw_atomic(accumulator), holder, mine.position);
            if (found == holder) {
                return;
            }
            holder = found;
        }
    }

    SW_DEVICE sw_candidate take(const sw_parts_job &job, sw_replicas replicas, uint32_t which,
                                const sw_ordering &ordering) const {
        uint64_t &accumulator = positions[2 * replicas.first + which];
        const uint64_t position = accumulator;
        accumulator = 0;
        return candidate_at(job.extent.start, position, ordering);
    }

    SW_DEVICE void write(uint64_t result, uint32_t which, const sw_ordering &ordering, bool empty,
                         sw_candidate winner) const {
        const uint64_t value = empty ? ordering.identity : sw_bits_of_key(winner.key, &ordering);
        if (which == 0 && args->value) {
            sw_store_bits(args->value + sw_offsets_at(&args->kept, result).second, Width, value);
        }
        if (args->second && which == (args->search.has_second ? 1 : 0)) {
            char *to = args->second + sw_offsets_at(&args->kept_second, result).second;
            if (which == 1) {
                sw_store_bits(to, Width, value);
            } else {
                *reinterpret_cast<int64_t *>(to) = empty ? -1 : sw_position_of(winner, ordering);
            }
        }
    }
};

template <int Width, bool IsFloat, bool IsBool>
SW_KERNEL(SW_PARTS_THREADS) seek_in_parts(const sw_parts_args args) {
    sw_parts<seeking<Width, IsFloat, IsBool>>(SW_ARGUMENT(args)).run();
}

/* This is the first stage for rows, where each thread reads a column alone. */
template <int Width, bool IsFloat, bool IsBool>
SW_KERNEL(SW_PARTS_THREADS) seek_in_columns(const sw_parts_args argument) {
    const sw_parts_args &given = SW_ARGUMENT(argument);
    sw_let_next_kernel_start();
    sw_clear_listed_rows(given);
    sw_each_tile(threadIdx.x, given.jobs, SW_PARTS_THREADS, [&](uint64_t result) {
        const sw_parts_job job = sw_job_of_column(sw_in_place(given), result);
        if (!sw_is_listed_column(given, job)) {
            seeking<Width, IsFloat, IsBool>(sw_in_place(given), nullptr, 0).finish_alone(job);
        }
    });
}

} // namespace

SW_LAUNCHER sw_launch_segment_extremes(const sw_launch *launch, const sw_parts_args *args) {
    return sw_for_keys(args->search.first, [&](auto width, auto is_float, auto is_bool) {
        constexpr int bytes = decltype(width)::value;
        constexpr bool floats = decltype(is_float)::value;
        constexpr bool booleans = decltype(is_bool)::value;
        return sw_start_parts(sw_has_rows(args) && args->stage == SW_STAGE_RESULTS
                                  ? seek_in_columns<bytes, floats, booleans>
                                  : seek_in_parts<bytes, floats, booleans>,
                              launch, args);
    });
}
