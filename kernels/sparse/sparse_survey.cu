/* This checks the offsets of a sparse product, names the leaders, and marks the wanted chunks. */
#include "kernels/block/fault_tally.cuh"
#include "kernels/block/grid_loops.cuh"
#include "kernels/sparse/sparse_args.h"

namespace {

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
            if ((batch[i].end - batch[i].begin) >> args.stretch_bits != 0 && segment < segments) {
                args.leaders[batch[i].begin >> args.stretch_bits] = segment + 1;
            }
            const sw_chunk_range mine = sw_chunks_within(&args, batch[i].begin, batch[i].end);
            SW_NO_UNROLL
            for (sw_lanes left = sw_wave_ballot(mine.first < mine.end && segment < segments);
                 left != 0; left &= left - 1) {
                const sw_chunk_range range = sw_shuffle(mine, sw_first_lane(left));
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

} // namespace

SW_PLAIN_LAUNCHER(sw_launch_sparse_survey, survey, sw_sparse_args)
