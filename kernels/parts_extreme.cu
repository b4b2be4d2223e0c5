/* Extremes along axes and segments: the operation for parts.cuh.
 *
 * An accumulator is just the position of the best element so far, for each extreme sought. That
 * fits one atomic word for every type, and its zero is already a true candidate. To compare with
 * it, a thread reads that element again. */
#include "keys.cuh"
#include "parts.cuh"

namespace {

template <int Width, bool IsFloat>
class seeking {
  public:
    using bits_t = sw_bits_t<Width>;
    static constexpr int width = Width;
    static constexpr bits_t padding = 0; /* never looked at */

    SW_DEVICE seeking(const sw_parts_args &arguments, void *memory, uint32_t columns)
        : args(arguments), positions(static_cast<uint64_t *>(memory)) {
        for (uint32_t i = threadIdx.x; i < 2 * columns; i += SW_PARTS_THREADS) {
            positions[i] = 0;
        }
    }

    SW_DEVICE void run(sw_span span, sw_lane lane, uint32_t column) const {
        sw_candidate best = {0, 0};
        sw_candidate second_best = {0, 0};
        sw_each_run(args, span, lane, [&](sw_run run, uint64_t position) {
            const auto part = sw_load_run<Width, SW_PARTS_ELEMENTS>(run, padding);
            const auto improve = [&](sw_candidate &kept, const sw_ordering &ordering) {
                const sw_candidate found = best_of(part, run.count, ordering);
                if (found.key > kept.key) {
                    kept = {found.key, position + (found.position << lane.count_bits)};
                }
            };
            improve(best, args.search.first);
            if (args.search.has_second) {
                improve(second_best, args.search.second);
            }
        });
        /* Settling within the wave first keeps ascending data from queueing at the atomic. */
        const uint32_t together = sw_lesser(lane.spacing << lane.count_bits, SW_WAVE);
        const bool leads = (threadIdx.x & (together - 1)) < lane.spacing;
        each_extreme([&](uint32_t which, const sw_ordering &ordering) {
            const sw_candidate mine =
                sw_best_of_lanes(which == 0 ? best : second_best, lane.spacing, together);
            if (leads && mine.key > 0) {
                offer(&positions[2 * column + which], mine, span.start, ordering);
            }
        });
    }

    SW_DEVICE void merge(const sw_job &job, sw_replicas replicas, int64_t *to) const {
        each_extreme([&](uint32_t which, const sw_ordering &ordering) {
            offer(reinterpret_cast<uint64_t *>(to + which), take(job, replicas, which, ordering),
                  job.span.start, ordering);
        });
    }

    SW_DEVICE void load(uint32_t column, const int64_t *from) const {
        positions[2 * column] = static_cast<uint64_t>(from[0]);
        positions[2 * column + 1] = static_cast<uint64_t>(from[1]);
    }

    SW_DEVICE void finish(const sw_job &job, sw_replicas replicas) const {
        each_extreme([&](uint32_t which, const sw_ordering &ordering) {
            const bool empty = job.span.end == 0;
            write(job.result, which, ordering, empty,
                  empty ? sw_candidate{0, 0} : take(job, replicas, which, ordering));
        });
    }

    template <class Part>
    SW_DEVICE bool finish_tiny(uint64_t result, const Part &part, uint32_t length) const {
        each_extreme([&](uint32_t which, const sw_ordering &ordering) {
            write(result, which, ordering, length == 0, best_of(part, length, ordering));
        });
        return true;
    }

  private:
    const sw_parts_args &args;
    uint64_t *positions;

    /* The second ordering is the first, flipped. */
    template <class Visitor>
    SW_DEVICE void each_extreme(Visitor visit) const {
        sw_ordering ordering = args.search.first;
        SW_NO_UNROLL
        for (uint32_t which = 0; which < (args.search.has_second ? 2U : 1U); which++) {
            visit(which, ordering);
            ordering.flip = args.search.second.flip;
            ordering.identity = args.search.second.identity;
        }
    }

    /* The position counts within the part. */
    template <class Part>
    SW_DEVICE static sw_candidate best_of(const Part &part, uint32_t count,
                                          const sw_ordering &ordering) {
        bits_t best = 0;
        uint32_t best_at = 0;
        SW_UNROLL
        for (uint32_t i = 0; i < Part::elements; i++) {
            const bits_t key = sw_key_of(part.bits[i], ordering, Width, IsFloat);
            if (i < count && key > best) {
                best = key;
                best_at = i;
            }
        }
        return {best, best_at};
    }

    SW_DEVICE sw_candidate candidate_at(int64_t start, uint64_t position,
                                        const sw_ordering &ordering) const {
        const char *element = args.input + (start + sw_offsets_at(&args.reduced, position).first);
        const auto bits = static_cast<bits_t>(sw_load_bits(element, Width));
        return {sw_key_of(bits, ordering, Width, IsFloat), position};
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

    SW_DEVICE sw_candidate take(const sw_job &job, sw_replicas replicas, uint32_t which,
                                const sw_ordering &ordering) const {
        uint64_t &accumulator = positions[2 * replicas.first + which];
        const uint64_t position = accumulator;
        accumulator = 0;
        return candidate_at(job.span.start, position, ordering);
    }

    SW_DEVICE void write(uint64_t result, uint32_t which, const sw_ordering &ordering, bool empty,
                         sw_candidate winner) const {
        const uint64_t value = empty ? ordering.identity : sw_value_of(winner.key, ordering);
        if (which == 0 && args.value) {
            sw_store_bits(args.value + sw_offsets_at(&args.kept, result).second, Width, value);
        }
        if (args.second && which == (args.search.has_second ? 1 : 0)) {
            char *to = args.second + sw_offsets_at(&args.kept_second, result).second;
            if (which == 1) {
                sw_store_bits(to, Width, value);
            } else {
                *reinterpret_cast<int64_t *>(to) = empty ? -1 : sw_position_of(winner, ordering);
            }
        }
    }
};

template <int Width, bool IsFloat>
SW_KERNEL(SW_PARTS_THREADS) seek_in_parts(const sw_parts_args args) {
    sw_parts<seeking<Width, IsFloat>>(args).run();
}

} // namespace

sw_gpu_error sw_launch_part_extremes(const sw_launch *launch, const sw_parts_args *args) {
    return sw_for_keys(args->search.first, [&](auto width, auto is_float) {
        return sw_start(seek_in_parts<decltype(width)::value, decltype(is_float)::value>, launch,
                        args);
    });
}
