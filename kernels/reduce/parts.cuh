/* This kernel reduces along axes and segments, for any operation. parts.h has the scheme.
 *
 * An operation is a class with:
 *   loader_t, padding                read the elements, and give one that changes no result
 *   args                             a pointer to the kernel's
 *   (args, memory, columns)          clears that many accumulators in shared memory
 *   run(extent, lane, column)        takes in a lane's share of a job; the whole block calls it
 *   merge(job, replicas, to)         moves an accumulator into one in scratch
 *   load(column, from)               the reverse
 *   finish(job, replicas)            writes the result, and clears the accumulator
 *   finish_tiny(result, fragment, n) writes a tiny job's result from registers, if it can
 */
#pragma once

#include "kernels/block/fault_tally.cuh"
#include "kernels/block/fragments.cuh"
#include "kernels/block/grid_loops.cuh"
#include "kernels/reduce/parts_jobs.cuh"
#include "kernels/reduce/parts_runs.cuh"

template <class Operation>
class sw_parts {
  public:
    SW_DEVICE explicit sw_parts(const sw_parts_args &arguments)
        : args(&arguments), header(sw_shared<sw_parts_header>()),
          operation(*args, sw_shared<char>() + sw_parts_accumulators_at(args->sharing.batch),
                    args->sharing.batch << args->sharing.replica_bits) {
        if (threadIdx.x == 0) {
            *header = {0, 0};
        }
        /* The analyzer gives up before it has followed the constructor of `operation`.
         * NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject) */
        __syncthreads();
    }

    SW_DEVICE void run() {
        sw_follow_previous_kernel();
        if (sorts_segments() && sw_has_rows(args)) {
            sw_clear_listed_rows(*args);
        }
        const uint64_t jobs = sw_job_count(*args);
        const uint64_t begin = args->tries_short_cut ? take_short_cut(jobs) : 0;
        sw_each_tile(0, jobs, args->turn, [&](uint64_t first) {
            const uint64_t end = first < begin ? first : sw_min(first + args->turn, jobs);
            SW_NO_UNROLL
            for (; first < end; first += args->sharing.batch) {
                run_batch(first, static_cast<uint32_t>(sw_min(end - first, args->sharing.batch)));
            }
        });
        bad_offsets.report(args->faults, SW_FAULT_OFFSET);
    }

  private:
    const sw_parts_args *args;
    sw_parts_header *header;
    Operation operation;
    sw_fault_tally bad_offsets;

    /* A call between phases lets each hold in registers only the arguments that it uses. */
    SW_DEVICE void next_phase() {
        args = operation.args = &sw_in_place(*args);
    }

    /* Results of a few elements each need no accumulators and no barriers. This returns the first
     * turn at which that failed for some thread, and from which the block must do its jobs in
     * full. */
    SW_DEVICE uint64_t take_short_cut(uint64_t jobs) {
        bool failed = false;
        sw_each_tile(0, jobs, args->turn, [&](uint64_t first) {
            if (!failed && !finish_tiny_jobs(first + threadIdx.x, jobs)) {
                failed = true;
                atomicMax(sw_atomic(&header->jobs_to_redo), jobs - first);
            }
        });
        __syncthreads();
        return jobs - header->jobs_to_redo;
    }

    /* Each thread takes several, so that enough loads are in flight. */
    SW_DEVICE bool finish_tiny_jobs(uint64_t first, uint64_t jobs) {
        constexpr int count = SW_PARTS_TINY_JOBS;
        int64_t starts[count];
        uint32_t lengths[count];
        bool can = true;
        next_phase();
        sw_with_jobs(*args, [&](auto job_of) {
            SW_UNROLL
            for (uint32_t i = 0; i < count; i++) {
                const sw_parts_job job = job_of(sw_min(first + i * SW_PARTS_THREADS, jobs - 1));
                can &= !job.bad && job.extent.end <= SW_PARTS_TINY_ELEMENTS;
                starts[i] = job.extent.start;
                lengths[i] = static_cast<uint32_t>(job.extent.end);
            }
        });
        if (!can) {
            return false;
        }
        const typename Operation::loader_t input = {args->input};
        sw_fragment<Operation::loader_t::width, SW_PARTS_TINY_ELEMENTS> fragments[count];
        SW_UNROLL
        for (uint32_t i = 0; i < count; i++) {
            fragments[i] = (input + starts[i])
                               .template spaced<SW_PARTS_TINY_ELEMENTS>(
                                   args->inner_stride, lengths[i], Operation::padding);
        }
        next_phase();
        /* Moving the others up lets this loop stay rolled, with everything in registers. */
        SW_NO_UNROLL
        for (uint32_t left = count; can && left > 0 && first < jobs; left--) {
            can = operation.finish_tiny(first, fragments[0], lengths[0]);
            first += SW_PARTS_THREADS;
            SW_UNROLL
            for (uint32_t i = 0; i + 1 < count; i++) {
                fragments[i] = fragments[i + 1];
                lengths[i] = lengths[i + 1];
            }
        }
        return can;
    }

    SW_DEVICE sw_extent *extents() const {
        return reinterpret_cast<sw_extent *>(header + 1);
    }

    SW_DEVICE uint32_t *queue() const {
        return reinterpret_cast<uint32_t *>(extents() + args->sharing.batch);
    }

    /* Accumulators lie as the threads do, so that neighbouring threads use neighbouring ones. */
    SW_DEVICE sw_replicas replicas_of(uint32_t index) const {
        const sw_sharing &sharing = args->sharing;
        const uint32_t adjacent = 1U << sharing.adjacent_bits;
        const uint32_t neighbour = index & (adjacent - 1);
        return {((index - neighbour) << sharing.replica_bits) + neighbour, adjacent,
                1U << sharing.replica_bits};
    }

    SW_DEVICE bool sorts_segments() const {
        return args->segments.offsets && args->stage == SW_STAGE_RESULTS;
    }

    /* Thread i finds job i, and keeps it until it has written the result. */
    SW_DEVICE sw_parts_job post_job(uint64_t number) {
        sw_parts_job job = sw_job_at(*args, number);
        if (sorts_segments()) {
            const sw_segments &segments = args->segments;
            if (job.bad && segments.reports_faults) {
                bad_offsets.note(number);
            }
            if (sw_has_rows(args)
                    ? sw_is_listed_column(*args, job)
                    : job.extent.end > segments.longest_medium && sw_put_on_list(*args, job)) {
                job = {};
            } else if (job.extent.end > segments.longest_short) {
                queue()[atomicAdd(&header->queued, 1U)] = threadIdx.x;
            }
        }
        extents()[threadIdx.x] = job.extent;
        if (args->stage == SW_STAGE_FINISH) {
            operation.load(replicas_of(threadIdx.x).first, accumulator_of(job));
        }
        return job;
    }

    SW_DEVICE int64_t *accumulator_of(const sw_parts_job &job) const {
        return args->accumulators + job.accumulator * args->words;
    }

    /* Each job first gets the lanes that were planned, and then each queued one gets a wave. */
    SW_DEVICE void read_jobs(uint32_t count) {
        SW_NO_UNROLL
        for (int from_queue = 0; from_queue < 2; from_queue++) {
            /* It is 0 if there is a queue. */
            const uint32_t adjacent_bits = args->sharing.adjacent_bits;
            const uint32_t lane_bits =
                from_queue ? uint32_t{sw_log2<SW_WAVE>} : args->sharing.lane_bits;
            const sw_lane lane = {threadIdx.x >> adjacent_bits & ((1U << lane_bits) - 1), lane_bits,
                                  1U << adjacent_bits};
            const uint32_t mine = (threadIdx.x >> (adjacent_bits + lane_bits) << adjacent_bits) +
                                  (threadIdx.x & (lane.spacing - 1));
            const uint32_t end = from_queue ? header->queued : count;
            SW_NO_UNROLL
            for (uint32_t first = 0; first < end; first += SW_PARTS_THREADS >> lane_bits) {
                uint32_t index = first + mine;
                sw_extent extent = {0, 0, 0};
                if (index < end) {
                    index = from_queue ? queue()[index] : index;
                    extent = extents()[index];
                }
                if (!from_queue && sorts_segments() && extent.end > args->segments.longest_short) {
                    extent.end = 0;
                }
                const sw_replicas replicas = replicas_of(index);
                operation.run(extent, lane,
                              replicas.first +
                                  (lane.number & (replicas.count - 1)) * replicas.step);
            }
        }
    }

    SW_DEVICE void run_batch(uint64_t first, uint32_t count) {
        sw_parts_job job;
        next_phase();
        if (threadIdx.x < count) {
            job = post_job(first + threadIdx.x);
        }
        __syncthreads();
        next_phase();
        if (args->stage != SW_STAGE_FINISH) {
            read_jobs(count);
        }
        __syncthreads();
        next_phase();
        if (threadIdx.x == 0) {
            header->queued = 0;
        }
        if (job.active) {
            job.extent = extents()[threadIdx.x]; /* So it need not stay in registers. */
            const bool is_chunk = args->stage == SW_STAGE_CHUNKS;
            if (is_chunk || args->totals) {
                operation.merge(job, replicas_of(threadIdx.x),
                                is_chunk ? accumulator_of(job)
                                         : args->totals + job.result * args->words);
            } else {
                operation.finish(job, replicas_of(threadIdx.x));
            }
        }
        __syncthreads();
    }
};

/* A later stage has little to do until the one before has ended, so it may start early. */
inline sw_gpu_error sw_start_parts(void (*kernel)(sw_parts_args), const sw_launch *launch,
                                   const sw_parts_args *args) {
    if (args->stage == SW_STAGE_FINISH ||
        (args->stage == SW_STAGE_CHUNKS && args->segments.offsets)) {
        return sw_start_early(kernel, launch, args);
    }
    return sw_start(kernel, launch, args);
}
