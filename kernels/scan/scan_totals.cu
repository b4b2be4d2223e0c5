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

/* This gives each thread the total of those before it. The whole block must call it. */
template <class Op>
SW_DEVICE sw_state_t<Op> before_thread(sw_state_t<Op> mine) {
    using state_t = sw_state_t<Op>;
    const uint32_t lane = threadIdx.x % SW_WAVE;
    state_t *of_waves = sw_shared<state_t>();
    mine = sw_scan_wave<Op>(mine);
    __syncthreads();
    if (lane == SW_WAVE - 1) {
        of_waves[threadIdx.x / SW_WAVE] = mine;
    }
    __syncthreads();
    mine = sw_shuffle(mine, (lane - 1) % SW_WAVE);
    mine = lane > 0 ? mine : state_t{};
    SW_NO_UNROLL
    for (uint32_t wave = threadIdx.x / SW_WAVE; wave > 0; wave--) {
        mine = sw_followed_by<Op>(of_waves[wave - 1], mine);
    }
    return mine;
}

/* A thread takes one total of a group, for one line and one word. */
template <class Op>
SW_KERNEL(SW_SCAN_GROUP) scan_totals(const sw_scan_args argument) {
    const sw_scan_args &given = SW_ARGUMENT(argument);
    using state_t = sw_state_t<Op>;
    if (!sw_is_due(given)) {
        return;
    }
    /* Scratch has room for under 2^32 totals. */
    sw_each_tile(0, given.lines.value * given.words * given.groups, 1, [&](uint64_t number) {
        const sw_scan_args &args = sw_in_place(given);
        const uint32_t row = static_cast<uint32_t>(number) / args.groups;
        const uint32_t group = static_cast<uint32_t>(number) % args.groups;
        const uint32_t chunk = group * SW_SCAN_GROUP + threadIdx.x;
        state_t *totals = reinterpret_cast<state_t *>(args.totals) + row * args.chunks;
        state_t *of_groups = reinterpret_cast<state_t *>(args.of_groups);
        const state_t own = chunk < args.chunks ? totals[chunk] : state_t{};
        state_t before = before_thread<Op>(own);
        if (args.totals_groups) {
            if (threadIdx.x == SW_SCAN_GROUP - 1) {
                of_groups[number] = sw_followed_by<Op>(before, own);
            }
            return;
        }
        if (group > 0) {
            const state_t earlier = before_thread<Op>(
                threadIdx.x < group ? of_groups[row * args.groups + threadIdx.x] : state_t{});
            __syncthreads();
            if (threadIdx.x == group) {
                *sw_shared<state_t>() = earlier;
            }
            __syncthreads();
            before = sw_followed_by<Op>(*sw_shared<state_t>(), before);
        }
        sw_tidy(before.total);
        if (chunk < args.chunks) {
            totals[chunk] = before;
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
