/* These prepare a scan's chunks: they mark the restarts, and turn each chunk's total into that of
 * the chunks before it. */
#include "kernels/scan/chunks.cuh"

namespace {

SW_KERNEL(SW_STRIDED_THREADS) mark_restarts(const sw_scan_args argument) {
    const sw_scan_args &given = SW_ARGUMENT(argument);
    sw_let_next_kernel_start();
    sw_fault_tally faults;
    const auto segments = static_cast<uint64_t>(given.problem.segments);
    sw_each_position(0, segments + 1, [&](uint64_t index) {
        const sw_scan_args &args = sw_in_place(given);
        if (index < segments && sw_is_bad_scan_segment(&args.problem, index)) {
            faults.note(index);
        }
        const uint64_t place = sw_scan_offset(&args.problem, index);
        if (place < static_cast<uint64_t>(args.problem.length)) {
            atomicOr(&args.restarts[place / 32], 1U << place % 32);
        }
    });
    if (sw_wave_any(faults.count != 0) && sw_leads_wave()) {
        atomicOr(given.findings, uint32_t{SW_SCAN_BAD_OFFSETS});
    }
    faults.report(given.faults, SW_FAULT_OFFSET);
}

/* A block takes the totals of one line and one word, and each thread some neighbours of those. */
template <class Op>
SW_KERNEL(SW_SCAN_TOTALS_THREADS) scan_totals(const sw_scan_args argument) {
    const sw_scan_args &given = SW_ARGUMENT(argument);
    using state_t = sw_state_t<Op>;
    if (!sw_is_due(given)) {
        return;
    }
    const uint32_t share = (given.chunks + blockDim.x - 1) / blockDim.x;
    const uint32_t end = sw_lesser((threadIdx.x + 1) * share, given.chunks);
    const uint32_t lane = threadIdx.x % SW_WAVE;
    state_t *of_waves = sw_shared<state_t>();
    sw_each_tile(0, given.lines.value * given.words, 1, [&](uint64_t row) {
        state_t *totals = reinterpret_cast<state_t *>(given.totals) + row * given.chunks;
        state_t mine = {};
        SW_NO_UNROLL
        for (uint32_t i = threadIdx.x * share; i < end; i++) {
            mine = sw_followed_by<Op>(mine, totals[i]);
            sw_tidy(mine.total);
        }
        mine = sw_scan_wave<Op>(mine);
        __syncthreads();
        if (lane == SW_WAVE - 1) {
            of_waves[threadIdx.x / SW_WAVE] = mine;
        }
        __syncthreads();
        const state_t in_wave = sw_shuffle(mine, (lane - 1) % SW_WAVE);
        mine = sw_scan_wave<Op>(lane < threadIdx.x / SW_WAVE ? of_waves[lane] : state_t{});
        mine = sw_followed_by<Op>(sw_shuffle(mine, SW_WAVE - 1), lane > 0 ? in_wave : state_t{});
        SW_NO_UNROLL
        for (uint32_t i = threadIdx.x * share; i < end; i++) {
            const state_t own = totals[i];
            sw_tidy(mine.total);
            totals[i] = mine;
            mine = sw_followed_by<Op>(mine, own);
        }
    });
}

} // namespace

SW_PLAIN_LAUNCHER(sw_launch_mark_restarts, mark_restarts, sw_scan_args)

SW_LAUNCHER sw_launch_scan_totals(const sw_launch *launch, const sw_scan_args *args) {
    const auto start = [&](auto op) {
        return sw_start_early(scan_totals<decltype(op)>, launch, args);
    };
    return args->is_exact ? start(sw_word_scan{}) : sw_for_scan(args, start);
}
