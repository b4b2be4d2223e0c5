/* This plans scans. scan_args.h has the scheme. */
#include "kernels/runtime/strided.h"
#include "kernels/scan/scan_args.h"

#include <stdlib.h>

enum {
    LEAST_TOTALS_BYTES = 1 << 20,
    MOST_TOTALS_BYTES = 32 << 20,
    FINDINGS_BYTES = SW_WORKSPACE_ALIGNMENT,
    WIDEST_STEP = 64 * SW_SCAN_ITEMS, /* No wave is wider. */
    FEWEST_SIDE_BY_SIDE = 8,          /* Threads would waste most of each sector on fewer lines. */
    SHORTEST_FOR_A_WAVE = 64,
    LONGEST_JOINED = 4 * WIDEST_STEP /* A wave leaves little of its last step empty after that. */
};

static bool follow_one_another(const sw_scan_problem *problem) {
    const sw_layout *lines = &problem->lines;
    return lines->ndim == 1 && lines->count > 1 && !problem->offsets &&
           problem->length <= LONGEST_JOINED &&
           (problem->inner_lines == 1 || !problem->can_overflow) &&
           lines->strides[0][0] == problem->length * problem->input_stride &&
           lines->strides[1][0] == problem->length * problem->result_stride;
}

static sw_scan_args args_of(const sw_scan_problem *given) {
    sw_scan_args args = {
        .problem = *given, .scanner = sw_scanner_of(given), .kind = sw_running_kind_of(given)};
    sw_scan_problem *problem = &args.problem;
    sw_layout *lines = &problem->lines;
    if (follow_one_another(problem)) {
        args.period = sw_divisor_of((uint64_t)problem->length);
        problem->length *= lines->count;
        lines->count = lines->shape[0] = 1;
    }
    args.lines = sw_divisor_of((uint64_t)lines->count);
    const int64_t last = lines->ndim - 1;
    const bool are_side_by_side = lines->shape[last] >= FEWEST_SIDE_BY_SIDE &&
                                  llabs(lines->strides[1][last]) < problem->result_stride;
    args.is_by_wave = !are_side_by_side && problem->length >= SHORTEST_FOR_A_WAVE;
    return args;
}

static uint64_t chunk_bytes(const sw_scan_args *args) {
    return args->is_exact ? args->words * SW_SCAN_WORD_BYTES : SW_SCAN_TOTAL_BYTES;
}

/* Cutting a line costs two launches and a reading, so a short one or one of many stays whole. */
static sw_scan_args cut(const sw_limits *limits, sw_scan_args args, bool is_exact, uint64_t room) {
    args.is_exact = is_exact;
    args.is_by_wave &= !is_exact;
    args.words = is_exact ? sw_sum_words(args.scanner.recipe.window) : 1;
    const uint64_t length = (uint64_t)args.problem.length;
    const uint64_t step = args.is_by_wave ? WIDEST_STEP : SW_SCAN_ITEMS;
    const uint64_t wanted =
        limits->units * (args.is_by_wave ? SW_SCAN_WAVES_PER_UNIT : SW_SCAN_THREADS_PER_UNIT);
    const uint64_t fewest =
        args.is_by_wave ? SW_SCAN_FEWEST_WAVE_CHUNKS : SW_SCAN_FEWEST_THREAD_CHUNKS;
    const uint64_t share = sw_min(wanted / args.lines.value, SW_SCAN_MOST_CHUNKS);
    /* The fuller that whole lines keep the GPU, the more steps a cut must save. */
    const bool is_whole =
        share < fewest || length <= (is_exact ? WIDEST_STEP : step) * SW_SCAN_MOST_UNCUT_STEPS +
                                        step * fewest * fewest / share;
    /* The groups' totals take at most half as much again. */
    const uint64_t fitting = room / 3 * 2 / chunk_bytes(&args) / args.lines.value;
    const uint64_t chunks = is_whole ? 1 : sw_max(sw_min(share, fitting), 1);
    args.chunk = sw_divide_up(sw_divide_up(length, chunks), step) * step;
    args.chunks = (uint32_t)sw_divide_up(length, args.chunk);
    args.groups = (uint32_t)sw_divide_up(args.chunks, SW_SCAN_GROUP);
    args.of_groups = args.groups > 1 && args.totals
                         ? args.totals + args.lines.value * args.chunks * chunk_bytes(&args)
                         : NULL;
    return args;
}

static uint64_t totals_bytes(const sw_scan_args *args) {
    return args->chunks > 1 ? args->lines.value * args->chunks * chunk_bytes(args) / 2 * 3 + 3 : 0;
}

static uint64_t cleared_bytes(const sw_scan_args *args) {
    const uint64_t bits = args->problem.offsets ? (uint64_t)args->problem.length : 0;
    const uint64_t restarts =
        sw_divide_up(bits, 8 * SW_WORKSPACE_ALIGNMENT) * SW_WORKSPACE_ALIGNMENT;
    return bits > 0 || args->kind == SW_RUNNING_FLOAT ? FINDINGS_BYTES + restarts : 0;
}

sw_scratch sw_gpu_scan_scratch(void *device, const sw_scan_problem *problem) {
    const sw_scan_args args = args_of(problem);
    const sw_scan_args first = cut(sw_limits_of(device), args, false, MOST_TOTALS_BYTES);
    const sw_scan_args again =
        cut(sw_limits_of(device), args, args.kind == SW_RUNNING_FLOAT, MOST_TOTALS_BYTES);
    const uint64_t totals = sw_max(totals_bytes(&first), totals_bytes(&again));
    return (sw_scratch){cleared_bytes(&args) + sw_min(totals, LEAST_TOTALS_BYTES),
                        cleared_bytes(&args) + totals};
}

static sw_launch plan_chunks(const sw_call *call, const sw_scan_args *args) {
    const uint32_t threads = args->is_exact ? SW_SCAN_EXACT_THREADS : SW_SCAN_THREADS;
    /* A block has at least so many waves, and its loop serves if there are fewer. */
    const uint32_t each = args->is_by_wave ? threads / 32 : threads;
    sw_launch launch =
        sw_plan_launch(call, args->lines.value * args->chunks, each, threads,
                       args->is_exact ? SW_SCAN_EXACT_BLOCKS_PER_UNIT : SW_SCAN_BLOCKS_PER_UNIT);
    const uint32_t slot_bytes =
        sw_sums_to_own_type(args, SW_F32) ? sizeof(uint32_t) : sizeof(uint64_t);
    launch.shared_bytes = threads * (args->is_exact ? (args->words - 1) * (uint32_t)sizeof(int64_t)
                                                    : (SW_SCAN_ITEMS + 1) * slot_bytes);
    return launch;
}

static sw_status scan_totals(const sw_call *call, sw_scan_args args, bool totals_groups) {
    args.totals_groups = totals_groups;
    /* The block is whole waves, of any size. */
    const uint32_t threads = (uint32_t)sw_min(sw_divide_up(args.chunks, 64) * 64, SW_SCAN_GROUP);
    sw_launch launch = sw_plan_launch(call, args.lines.value * args.words * args.groups, 1, threads,
                                      SW_SCAN_EXACT_BLOCKS_PER_UNIT);
    launch.shared_bytes = threads / 32 * SW_SCAN_TOTAL_BYTES;
    return sw_gpu_check(sw_launch_scan_totals(&launch, &args), "the scan's second kernel",
                        call->why);
}

static sw_status queue_steps(const sw_call *call, const sw_scan_args *args) {
    const sw_launch scan = plan_chunks(call, args);
    if (args->chunks > 1) {
        sw_launch total = scan;
        total.shared_bytes = args->is_exact ? scan.shared_bytes : 0;
        SW_GPU_TRY(
            (args->is_exact ? sw_launch_total_exactly : sw_launch_total_chunks)(&total, args),
            "the scan's first kernel", call->why);
        SW_GPU_PASS(args->groups > 1 ? scan_totals(call, *args, true) : SW_OK);
        SW_GPU_PASS(scan_totals(call, *args, false));
    }
    return sw_gpu_check(
        (args->is_exact ? sw_launch_scan_exactly : sw_launch_scan_chunks)(&scan, args),
        "the scan's last kernel", call->why);
}

sw_status sw_gpu_scan(const sw_call *call, const sw_scan_problem *problem) {
    const sw_limits *limits = sw_limits_of(call->device);
    sw_scan_args args = args_of(problem);
    const uint64_t cleared = cleared_bytes(&args);
    const uint64_t room = sw_min(call->scratch_bytes - cleared, MOST_TOTALS_BYTES);
    args.faults = (sw_fault_sink){call->fault, call->ticket};
    args.totals = room > 0 ? (char *)call->scratch + cleared : NULL;
    if (cleared > 0) {
        args.findings = call->scratch;
        SW_GPU_CALL(call->why, MemsetAsync, call->scratch, 0, cleared, call->stream);
    }
    if (problem->offsets) {
        args.restarts = (uint32_t *)((char *)call->scratch + FINDINGS_BYTES);
        const sw_launch launch = sw_plan_strided(call, (uint64_t)problem->segments + 1, 1);
        SW_GPU_TRY(sw_launch_mark_restarts(&launch, &args), "the offsets' kernel", call->why);
    }
    const sw_scan_args first = cut(limits, args, false, room);
    SW_GPU_PASS(queue_steps(call, &first));
    const sw_scan_args again = cut(limits, args, true, room);
    return args.kind == SW_RUNNING_FLOAT ? queue_steps(call, &again) : SW_OK;
}
