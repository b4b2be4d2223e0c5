/* This is the first stage of float sums of contiguous segments, and of segments of rows. A result
 * stands only where its estimate proves it, and the wave sums any other exactly.
 *
 * A wave first tries many short segments at once, mostly by segment_prefixes.cuh. Otherwise each
 * segment belongs to a thread, which finds it and writes its result. A short one it reads alone; a
 * longer one it hands to a group of its wave's lanes, or to all of them. In rows, each thread reads
 * a column alone. Waves never wait for each other. Lengths are 32 bits wide: longer segments than
 * SW_ESTIMATE_LONGEST are left to the exact sum. */
#include "kernels/block/fault_tally.cuh"
#include "kernels/exact/compensated.cuh"
#include "kernels/reduce/parts_jobs.cuh"
#include "kernels/reduce/segment_prefixes.cuh"

namespace {

/* The plain estimate is the quicker to merge, but cannot take an f64 or skip a NaN. */
template <class Terms, bool Compensates, bool HasRows>
class estimating {
  public:
    SW_DEVICE explicit estimating(const sw_parts_args &arguments) : args(&arguments) {}

    SW_DEVICE void run() {
        sw_let_next_kernel_start();
        sw_each_tile(0, args->jobs, args->turn, [&](uint64_t first) {
            const uint32_t lane = threadIdx.x % SW_WAVE;
            const uint32_t rounds = args->tries_short_cut ? SW_PREFIX_SEGMENTS : 1;
            first += (threadIdx.x - lane) * rounds >> args->sharing.lane_bits;
            if constexpr (!Compensates) {
                if (args->tries_short_cut &&
                    (write_tiny(first + lane) ||
                     sw_segment_prefixes<Terms>::write(*args, memory_of_wave(),
                                                       first + lane * rounds))) {
                    return;
                }
            }
            SW_NO_UNROLL
            for (uint32_t round = 0; round < rounds; round++) {
                next_phase();
                const uint32_t spacing_bits = args->sharing.lane_bits;
                const uint64_t result = first + round * SW_WAVE + (lane >> spacing_bits);
                run_job(result, result < args->jobs && lane % (1U << spacing_bits) == 0);
            }
        });
    }

    SW_DEVICE void run_rows() {
        sw_let_next_kernel_start();
        sw_clear_listed_rows(*args);
        sw_each_tile(0, args->jobs, SW_ESTIMATE_THREADS, [&](uint64_t first) {
            next_phase();
            const uint64_t result = first + threadIdx.x;
            sw_parts_job job = job_of(sw_min(result, args->jobs - 1));
            if (result >= args->jobs || sw_is_listed_column(*args, job)) {
                job = {};
            }
            const elements mine = elements_of(job);
            const bool is_short = Compensates || mine.length <= SW_ESTIMATE_ALONE_ELEMENTS;
            /* NOLINTNEXTLINE(bugprone-branch-clone): the two read fragments of different sizes */
            const estimator sum = is_short ? read<1, SW_ESTIMATE_ALONE_ELEMENTS>(mine)
                                           : read<1, SW_ESTIMATE_WAVE_ELEMENTS>(mine);
            finish(job, sum);
        });
    }

  private:
    using estimator = std::conditional_t<Compensates, sw_compensated, sw_estimator<Terms>>;
    using loader_t = typename Terms::loader_t;
    static constexpr int width = Terms::width;
    const sw_parts_args *args;

    struct elements {
        loader_t first;
        uint32_t length;
    };

    SW_DEVICE loader_t input_at(int64_t offset) const {
        return loader_t{args->input} + offset;
    }

    SW_DEVICE auto stride() const {
        if constexpr (HasRows) {
            return args->inner_stride;
        } else {
            return uint32_t{width};
        }
    }

    SW_DEVICE sw_parts_job job_of(uint64_t result) const {
        return HasRows ? sw_job_of_column(*args, result)
                       : sw_job_of_segment(*args, result, args->segments.width);
    }

    /* A job that is too long gets none. */
    SW_DEVICE elements elements_of(const sw_parts_job &job) const {
        return {input_at(job.extent.start),
                job.extent.end > SW_ESTIMATE_LONGEST ? 0 : static_cast<uint32_t>(job.extent.end)};
    }

    /* A call between phases lets each hold in registers only the arguments that it uses. */
    SW_DEVICE void next_phase() {
        args = &sw_in_place(*args);
    }

    SW_DEVICE char *place_of(uint64_t result) const {
        return args->value + (HasRows ? sw_offsets_from(&args->kept_of_rows, 0, result).second
                                      : static_cast<int64_t>(result) * args->kept.strides[1][0]);
    }

    /* This does plain f32 sums of a few elements, several for each thread so that enough loads are
     * in flight. It fails if that did not work for all of the wave's. */
    SW_DEVICE bool write_tiny(uint64_t first) {
        constexpr uint32_t count = SW_PREFIX_SEGMENTS;
        if (Terms::type != SW_F32 || !args->are_tiny ||
            sw_wave_any(first + (count - 1) * SW_WAVE >= args->jobs)) {
            return false;
        }
        next_phase();
        bool settled = true;
        elements jobs[count];
        sw_with_segments(*args, [&](auto segment_of) {
            SW_UNROLL
            for (uint32_t i = 0; i < count; i++) {
                const sw_parts_job job = segment_of(first + i * SW_WAVE);
                settled &= !job.bad && job.extent.end <= SW_PARTS_TINY_ELEMENTS;
                jobs[i] = {input_at(job.extent.start), static_cast<uint32_t>(job.extent.end)};
            }
        });
        if (sw_wave_any(!settled)) {
            return false;
        }
        sw_fragment<width, SW_PARTS_TINY_ELEMENTS> fragments[count];
        SW_UNROLL
        for (uint32_t i = 0; i < count; i++) {
            fragments[i] = jobs[i].first.template spaced<SW_PARTS_TINY_ELEMENTS>(
                width, jobs[i].length, Terms::padding);
        }
        SW_UNROLL
        for (uint32_t i = 0; i < count; i++) {
            estimator sum;
            sum.add(fragments[i], false);
            const uint64_t bits = sw_narrowed(SW_F32, sum.state.sum);
            const double error = sum.error_bound(false, SW_PARTS_TINY_ELEMENTS);
            settled &= sum.is_exact(false) ||
                       (std::isfinite(error) && sw_narrowed(SW_F32, sum.state.sum - error) ==
                                                    sw_narrowed(SW_F32, sum.state.sum + error));
            sw_store_bits(place_of(first + i * SW_WAVE), 4, jobs[i].length > 0 ? bits : 0);
        }
        return !sw_wave_any(!settled);
    }

    template <uint32_t Lanes, int MostElements>
    SW_DEVICE estimator read(elements job) const {
        constexpr uint32_t count = Compensates ? SW_ESTIMATE_ALONE_ELEMENTS : MostElements;
        estimator sum;
        SW_NO_UNROLL
        for (uint32_t position = threadIdx.x % Lanes; position < job.length;
             position += Lanes * count) {
            const auto fragment =
                (job.first + position * stride())
                    .template spaced<count>(
                        Lanes * stride(), (job.length - position - 1) / Lanes + 1, Terms::padding);
            if constexpr (Compensates) {
                sum.template merge<width == 8>(
                    sw_compensating<Terms>::sum_of(args->recipe, sw_raised(fragment)));
            } else {
                sum.add(fragment, args->recipe.squares);
            }
        }
        return sum;
    }

    template <class Fetch>
    SW_DEVICE estimator fetched(const estimator &sum, Fetch fetch) const {
        if constexpr (Compensates) {
            return sum.fetched(args->recipe, fetch);
        } else {
            return {sum.fetched(fetch)};
        }
    }

    template <uint32_t Lanes>
    SW_DEVICE void merge_lanes(estimator *sum) const {
        if constexpr (Compensates) {
            SW_NO_UNROLL
            for (uint32_t mask = Lanes / 2; mask > 0; mask /= 2) {
                sum->merge(
                    fetched(*sum, [&](uint32_t word) { return sw_wave_exchange(word, mask); }));
            }
        } else {
            sum->template merge_lanes<Lanes>();
        }
    }

    SW_DEVICE bool settle(const estimator &sum, uint32_t length, uint64_t *bits) const {
        if constexpr (Compensates) {
            return sum.settle(args->recipe, length, bits);
        } else {
            return sum.settle(args->recipe, length, length, bits);
        }
    }

    SW_DEVICE void *memory_of_wave() const {
        return sw_shared<char>() +
               threadIdx.x / SW_WAVE * (SW_WAVE / 32) * sw_estimate_bytes(args->recipe.window);
    }

    /* The wave's groups of lanes take the jobs that ask for them, one each in a round. */
    template <uint32_t Lanes, int Elements>
    SW_DEVICE void read_in_groups(bool asks, elements mine, estimator *result) const {
        constexpr uint32_t groups = SW_WAVE / Lanes;
        const uint32_t lane = threadIdx.x % SW_WAVE;
        sw_lanes waiting = sw_wave_ballot(asks);
        uint32_t ahead = asks ? sw_count_lanes(waiting & ((sw_lanes{1} << lane) - 1)) : SW_WAVE;
        SW_NO_UNROLL
        for (; waiting != 0; ahead -= groups) {
            sw_lanes from_owner = 0;
            SW_UNROLL
            for (uint32_t group = 0; group < groups; group++) {
                from_owner = group == lane / Lanes ? waiting : from_owner;
                waiting &= waiting - 1;
            }
            const uint32_t owner = sw_first_lane(from_owner) % SW_WAVE;
            const uint32_t length = sw_wave_read(mine.length, owner);
            estimator sum = read<Lanes, Elements>(
                {sw_shuffle(mine.first, owner), from_owner != 0 ? length : 0});
            merge_lanes<Lanes>(&sum);
            if constexpr (groups > 1) {
                sum = fetched(sum, [&](uint32_t word) {
                    return sw_wave_read(word, ahead * Lanes % SW_WAVE);
                });
            }
            if (ahead < groups) {
                *result = sum;
            }
        }
    }

    /* A wave's reads wait for each other, so it asks early for the start of its segments, and for
     * the offsets of a wave that will run later. */
    SW_DEVICE void prefetch(const sw_parts_job &job) const {
        const sw_segments &segments = args->segments;
        const auto start = static_cast<uint64_t>(job.extent.start);
        const uint64_t line = sw_shuffle(start, 0) + threadIdx.x % SW_WAVE * SW_TILE_ALIGNMENT;
        if (line < sw_shuffle(start + job.extent.end * width, SW_WAVE - 1)) {
            sw_prefetch(args->input + line);
        }
        const uint64_t later = job.result + SW_ESTIMATE_OFFSETS_AHEAD;
        if (sw_leads_wave() && later < args->jobs) {
            sw_prefetch(segments.offsets + static_cast<int64_t>(later) * segments.stride);
        }
    }

    /* The whole wave must call it. */
    SW_DEVICE void run_job(uint64_t result, bool active) {
        sw_parts_job job;
        if (active) {
            job = job_of(result);
        }
        prefetch(job);
        if (sw_wave_any(job.bad)) {
            sw_fault_tally{job.bad, job.bad ? result : UINT64_MAX}.report(args->faults,
                                                                          SW_FAULT_OFFSET);
        }
        if (job.extent.end > args->segments.longest_medium && sw_put_on_list(*args, job)) {
            job = {};
        }
        next_phase();
        const elements mine = elements_of(job);
        const bool alone = mine.length <= SW_ESTIMATE_ALONE_ELEMENTS;
        const bool needs_wave = mine.length > SW_ESTIMATE_LONGEST_IN_GROUP;

        estimator sum = read<1, SW_ESTIMATE_ALONE_ELEMENTS>({mine.first, alone ? mine.length : 0});
        read_in_groups<SW_ESTIMATE_GROUP, SW_ESTIMATE_GROUP_ELEMENTS>(!alone && !needs_wave, mine,
                                                                      &sum);
        read_in_groups<SW_WAVE, SW_ESTIMATE_WAVE_ELEMENTS>(needs_wave, mine, &sum);
        finish(job, sum);
    }

    /* The whole wave must call it. */
    SW_DEVICE void finish(const sw_parts_job &job, const estimator &sum) {
        next_phase();
        const uint32_t length = elements_of(job).length;
        uint64_t bits = args->empty_result;
        const bool settled = length > 0 ? settle(sum, length, &bits) : job.extent.end == 0;
        if (job.active && settled) {
            sw_store_bits(place_of(job.result), args->recipe.result_width, bits);
        }
        SW_NO_UNROLL
        for (sw_lanes left = sw_wave_ballot(!settled); left != 0; left &= left - 1) {
            sum_exactly(sw_shuffle(job.result, sw_first_lane(left)));
        }
    }

    /* The whole wave must call it, for one result. */
    SW_DEVICE void sum_exactly(uint64_t result) {
        next_phase();
        const sw_extent extent = job_of(result).extent;
        const uint32_t lane = threadIdx.x % SW_WAVE;
        sw_wave_sync();
        const sw_bank bank(memory_of_wave(), args->recipe.window, SW_ESTIMATE_COLUMNS, lane,
                           SW_WAVE);
        sw_wave_sync();
        sw_add_each<Terms>(args->recipe, bank, lane % SW_ESTIMATE_COLUMNS, input_at(extent.start),
                           stride(), {lane, SW_WAVE, extent.end});
        sw_wave_sync();
        next_phase();
        if (lane == 0) {
            const sw_total total = bank.take_total({0, 1, SW_ESTIMATE_COLUMNS}, extent.end);
            sw_store_bits(place_of(result), args->recipe.result_width,
                          sw_float_result(total, &args->recipe));
        }
        sw_wave_sync();
    }
};

template <class Terms, bool Compensates, bool HasRows>
SW_CROWDED_KERNEL(SW_ESTIMATE_THREADS, SW_ESTIMATE_RESIDENT)
estimate_segments(const sw_parts_args args) {
    estimating<Terms, Compensates, HasRows> stage(SW_ARGUMENT(args));
    if constexpr (HasRows) {
        stage.run_rows();
    } else {
        stage.run();
    }
}

template <class Terms, bool Compensates>
sw_gpu_error start_estimates(const sw_launch *launch, const sw_parts_args *args) {
    return sw_start(sw_has_rows(args) ? estimate_segments<Terms, Compensates, true>
                                      : estimate_segments<Terms, Compensates, false>,
                    launch, args);
}

} // namespace

SW_LAUNCHER sw_launch_segment_estimates(const sw_launch *launch, sw_type type,
                                        const sw_parts_args *args) {
    return sw_for_float(type, [&](auto row) {
        using terms_t = sw_terms_of_float<decltype(row)>;
        return args->recipe.skip_nan ? start_estimates<terms_t, true>(launch, args)
                                     : start_estimates<terms_t, terms_t::width == 8>(launch, args);
    });
}
