/* This sorts the segments of a moment into passes by their lengths, which the host never reads. */
#include "kernels/reduce/axes_pass.h"

enum {
    FAR_ABOVE = 16, /* A segment that is so many times the usual holds up its block. */
    MOST_PASSES = 6
};

/* A pass takes the segments that are longer than the last pass's longest, up to its own. */
typedef struct segment_pass {
    uint64_t usual; /* It is the length to plan for. */
    uint64_t longest;
    uint64_t results; /* It may have so many. */
} segment_pass;

/* Only bad offsets let segments overlap, and so overfill a list. The lists take at most half of the
 * scratch. This returns the number of passes. */
static int cut_passes(const sw_reduce_problem *problem, uint64_t scratch_bytes,
                      segment_pass *passes) {
    const uint64_t rows = (uint64_t)problem->layout.count;
    const uint64_t columns = (uint64_t)problem->columns;
    const uint64_t results = (uint64_t)problem->kept.count;
    const uint64_t mean = sw_max(rows / (results / columns), 1);
    const uint64_t longest =
        sw_max(sw_min(mean, rows / FAR_ABOVE + 1) * FAR_ABOVE, SW_MOMENTS_LONG_SEGMENT);
    passes[0] = (segment_pass){mean, sw_min(longest, rows), results};
    uint64_t room = scratch_bytes / 2 / sizeof(uint64_t);
    int count = 1;
    for (; passes[count - 1].longest < rows; count++) {
        const uint64_t shortest = passes[count - 1].longest;
        const bool is_last =
            count + 1 == MOST_PASSES || rows / SW_MOMENTS_LONGER_SEGMENTS < shortest;
        passes[count].longest = is_last ? rows : shortest * SW_MOMENTS_LONGER_SEGMENTS;
        passes[count].usual = sw_min(shortest, passes[count].longest / FAR_ABOVE + 1) * FAR_ABOVE;
        passes[count].results =
            sw_max(sw_min(sw_min(rows / shortest, results / columns) * columns, room / 2), 1);
        room -= sw_min(passes[count].results, room);
    }
    return count;
}

/* The scratch starts with a count for each pass, and then their lists. */
static uint64_t lists_bytes(const segment_pass *passes, int count) {
    uint64_t words = count > 1 ? MOST_PASSES : 0;
    for (int pass = 1; pass < count; pass++) {
        words += passes[pass].results;
    }
    return words * sizeof(uint64_t);
}

/* A list is seldom near full, so its results get the lanes that one segment would. */
static sw_axes_args plan_pass(const sw_limits *limits, const sw_reduce_problem *problem,
                              const segment_pass *pass, bool is_listed, uint64_t scratch_bytes) {
    sw_reduce_problem usual = *problem;
    usual.layout.count = usual.layout.shape[0] = (int64_t)pass->usual;
    sw_axes_args args = sw_axes_args_of(&usual);
    args.results_are_denser &= problem->columns > 1;
    args.kept.count = is_listed ? sw_min((uint64_t)problem->columns, pass->results) : pass->results;
    sw_axes_share_out(limits, &args, (uint32_t)sw_type_bytes(problem->type));
    args.kept.count = pass->results;
    sw_axes_set_tile(&args, args.tile);
    if (is_listed) {
        const uint64_t pieces = args.pieces * (pass->longest / pass->usual);
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a pass has at least one result */
        const uint64_t room = scratch_bytes / 2 / sizeof(sw_moments) / pass->results;
        const uint64_t most = sw_min(room, limits->units * sw_axes_resident(&args));
        args.sharers = args.chunks = sw_max(sw_min(pieces / SW_AXES_FEWEST_PIECES, most), 1);
        args.stage = args.chunks > 1 ? SW_AXES_CHUNKS : SW_AXES_WHOLE;
    } else {
        sw_axes_cut_chunks(limits, problem, &args, scratch_bytes);
    }
    args.pieces_along.value = UINT64_MAX;
    args.segments = (sw_axes_segments){.offsets = problem->offsets,
                                       .stride = problem->offsets_stride,
                                       .type = sw_real_type_of(problem->offsets_type),
                                       .base = (uint64_t)problem->offsets_base,
                                       .rows = (uint64_t)problem->layout.count,
                                       .columns = sw_divisor_of((uint64_t)problem->columns),
                                       .chunks = sw_divisor_of(args.chunks),
                                       .longest = pass->longest};
    sw_axes_plan_exact_sums(limits, problem, &args, scratch_bytes);
    return args;
}

uint64_t sw_axes_segments_scratch(const sw_limits *limits, const sw_reduce_problem *problem) {
    segment_pass passes[MOST_PASSES];
    const int count = cut_passes(problem, SW_AXES_MOST_SCRATCH, passes);
    const uint64_t lists = lists_bytes(passes, count);
    uint64_t most = 0;
    for (int pass = 0; pass < count; pass++) {
        const sw_axes_args args =
            plan_pass(limits, problem, &passes[pass], pass > 0, SW_AXES_MOST_SCRATCH - lists);
        most = sw_max(most, sw_axes_pass_scratch(problem, &args));
    }
    return sw_min(sw_max(lists + most, 4 * lists), SW_AXES_MOST_SCRATCH);
}

sw_status sw_axes_reduce_segments(const sw_call *call, const sw_reduce_problem *problem,
                                  uint64_t scratch_bytes, sw_cell_form cells) {
    segment_pass passes[MOST_PASSES];
    const int count = cut_passes(problem, scratch_bytes, passes);
    const uint64_t lists = lists_bytes(passes, count);
    uint64_t *words = call->scratch;
    if (count > 1) {
        SW_GPU_CALL(call->why, MemsetAsync, words, 0, MOST_PASSES * sizeof *words, call->stream);
    }
    sw_result_list list = {0};
    uint64_t used = MOST_PASSES;
    for (int pass = 0; pass < count; pass++) {
        sw_axes_args args = plan_pass(sw_limits_of(call->device), problem, &passes[pass], pass > 0,
                                      scratch_bytes - lists);
        args.segments.faults = (sw_fault_sink){call->fault, call->ticket};
        args.segments.taken = list;
        args.cells = cells;
        if (pass + 1 < count) {
            list = (sw_result_list){words + pass, words + used, passes[pass + 1].results};
            used += list.capacity;
            args.segments.deferred = list;
        }
        SW_GPU_PASS(sw_axes_run(call, problem, &args, lists));
    }
    return SW_OK;
}
