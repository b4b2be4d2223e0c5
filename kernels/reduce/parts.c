/* This plans reductions of segments, and exact sums along axes. parts.h has the scheme. */
#include "kernels/reduce/parts.h"

#include "kernels/runtime/strided.h"

#include <stdlib.h>

enum {
    LEAST_SCRATCH = 64 << 10, /* With less, a few long results would leave most of the GPU idle. */
    MOST_SCRATCH = 32 << 20,
    EXTREME_WORDS = 2,
    LIST_HEAD_BYTES = 2 * sizeof(uint64_t),
    SHORTEST_CHUNK_FRAGMENTS = 4 /* Each lane gets at least so many. */
};

static sw_parts_args args_of(const sw_reduce_problem *problem) {
    sw_parts_args args = {.input = problem->input,
                          .inner_stride = problem->layout.strides[0][problem->layout.ndim - 1],
                          .words = EXTREME_WORDS,
                          .value = problem->value,
                          .second =
                              problem->position ? (char *)problem->position : problem->maximum,
                          .reduced = problem->layout,
                          .kept = problem->kept,
                          .kept_second = problem->kept_second,
                          .sums = sw_is_sum(problem->op)};
    if (args.sums) {
        args.recipe = sw_recipe_of(problem->op, problem->type, problem->value_type, problem->flags);
        args.words = sw_exact_words(args.recipe.window);
    } else {
        args.search = sw_search_of(problem->op, problem->type, problem->flags);
    }
    if (problem->offsets) {
        const uint64_t sign_bit = sw_integer_sign_bit(problem->offsets_type);
        args.segments =
            (sw_segments){.offsets = problem->offsets,
                          .stride = problem->offsets_stride,
                          .sign_bit = sign_bit,
                          .bias = sign_bit + (uint64_t)problem->offsets_base,
                          .width = (uint32_t)sw_type_bytes(problem->offsets_type),
                          .reports_faults = !problem->can_overflow && problem->columns == 1,
                          .count = (uint64_t)(problem->kept.count / problem->columns),
                          .columns = sw_divisor_of((uint64_t)problem->columns)};
    }
    if (sw_has_rows(&args)) {
        args.kept_of_rows = sw_divide_layout(&problem->kept);
    }
    return args;
}

static uint64_t accumulator_bytes(const sw_parts_args *args) {
    return args->words * sizeof(int64_t);
}

/* ---- Sharing out a batch -------------------------------------------------------------------- */

typedef struct workload {
    uint64_t jobs;
    uint64_t length;     /* It is that of a typical job's runs of evenly spaced elements. */
    uint64_t neighbours; /* So many jobs have elements closer to each other's than to their own. */
} workload;

static sw_sharing share_out(const sw_limits *limits, const sw_parts_args *args, workload work) {
    const uint32_t thread_bits = sw_floor_log2(SW_PARTS_THREADS);
    const uint32_t column_bits =
        sw_floor_log2(sw_min(SW_PARTS_THREADS, SW_PARTS_BANK_BYTES / accumulator_bytes(args)));
    const uint32_t adjacent_bits = (uint32_t)sw_min(sw_ceil_log2(work.neighbours), column_bits);

    /* Each lane gets a few fragments. It gets fewer while that puts more lanes on one cache line,
     * or while there are too few jobs to occupy the GPU. */
    const uint64_t dense_lanes = sw_min(work.length / (SW_PARTS_ELEMENTS / 2), 8U >> adjacent_bits);
    const uint64_t idle_lanes =
        sw_min(work.length / 4, limits->units * SW_PARTS_THREADS / work.jobs);
    const uint64_t busy_lanes = work.length / (4 * SW_PARTS_ELEMENTS);
    uint32_t lane_bits = sw_floor_log2(sw_max(busy_lanes, sw_max(dense_lanes, idle_lanes)));
    lane_bits = (uint32_t)sw_max(lane_bits, thread_bits - column_bits);
    lane_bits = (uint32_t)sw_min(lane_bits, thread_bits - adjacent_bits);

    /* At most four of 32 neighbouring threads meet on one accumulator, if there are enough. */
    const uint32_t pass_bits = thread_bits - lane_bits;
    const uint64_t lanes_that_meet = sw_min(1U << lane_bits, 32U >> adjacent_bits);
    const uint32_t replica_bits =
        args->sums ? (uint32_t)sw_min(sw_floor_log2(lanes_that_meet / 4), column_bits - pass_bits)
                   : 0;

    const uint64_t fair_batch = work.jobs / (limits->units * SW_PARTS_BLOCKS_TO_FILL);
    const uint64_t batch_bits =
        sw_max(pass_bits, sw_min(sw_floor_log2(fair_batch), column_bits - replica_bits));
    return (sw_sharing){adjacent_bits, lane_bits, replica_bits, 1U << batch_bits};
}

static workload axes_workload(const sw_reduce_problem *problem) {
    const sw_layout *reduced = &problem->layout;
    const sw_layout *kept = &problem->kept;
    const bool results_are_denser =
        llabs(kept->strides[0][kept->ndim - 1]) < llabs(reduced->strides[0][reduced->ndim - 1]);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the library has checked the type */
    const uint64_t most_neighbours = SW_PARTS_ADJACENT_BYTES / sw_type_bytes(problem->type);
    return (workload){
        (uint64_t)kept->count, (uint64_t)reduced->shape[reduced->ndim - 1],
        results_are_denser ? sw_min((uint64_t)kept->shape[kept->ndim - 1], most_neighbours) : 1};
}

/* ---- Launching ------------------------------------------------------------------------------ */

static sw_status launch(const sw_call *call, sw_type type, sw_parts_args *args, sw_stage stage,
                        uint64_t jobs) {
    const sw_sharing *sharing = &args->sharing;
    args->stage = stage;
    args->jobs = jobs;
    args->tries_short_cut &= stage == SW_STAGE_RESULTS && !args->totals;
    args->turn = args->tries_short_cut ? SW_PARTS_THREADS * SW_PARTS_TINY_JOBS : sharing->batch;
    sw_launch grid =
        sw_plan_launch(call, jobs, args->turn, SW_PARTS_THREADS, SW_PARTS_BLOCKS_PER_UNIT);
    const uint32_t columns = sharing->batch << sharing->replica_bits;
    grid.shared_bytes = sw_parts_accumulators_at(sharing->batch) +
                        (args->sums ? sw_bank_bytes(args->recipe.window, columns)
                                    : columns * (uint32_t)accumulator_bytes(args));
    return sw_gpu_check(args->sums ? sw_launch_part_sums(&grid, type, args)
                                   : sw_launch_segment_extremes(&grid, args),
                        "the reduction kernel", call->why);
}

static sw_status finish(const sw_call *call, sw_type type, sw_parts_args *args, uint64_t jobs) {
    args->sharing = share_out(sw_limits_of(call->device), args, (workload){jobs, 1, 1});
    return launch(call, type, args, SW_STAGE_FINISH, jobs);
}

/* This launches segments_estimate.cu as the first stage, for segments of that mean length. */
static sw_status estimate(const sw_call *call, sw_type type, sw_parts_args *args, uint64_t length) {
    const sw_recipe *recipe = &args->recipe;
    args->stage = SW_STAGE_RESULTS;
    args->jobs = (uint64_t)args->kept.count;
    args->empty_result = sw_float_result((sw_total){.terms = 0}, recipe);

    /* A wave takes its longer jobs in turn, so it gets fewer if they are very long, or scarce. */
    const uint64_t spare_threads =
        sw_limits_of(call->device)->units * SW_ESTIMATE_THREADS * SW_ESTIMATE_RESIDENT / args->jobs;
    const uint64_t spacing = sw_max(length / SW_ESTIMATE_LONGEST_IN_GROUP, spare_threads);
    const uint32_t spacing_bits = length > SW_ESTIMATE_ALONE_ELEMENTS && !sw_has_rows(args)
                                      ? sw_floor_log2(sw_min(spacing, 32))
                                      : 0;
    args->sharing =
        (sw_sharing){.lane_bits = spacing_bits, .batch = SW_ESTIMATE_THREADS >> spacing_bits};
    args->tries_short_cut = length <= SW_ESTIMATE_LONGEST_FOR_PREFIXES && spare_threads == 0 &&
                            type != SW_F64 && !recipe->squares && !recipe->skip_nan &&
                            !sw_has_rows(args);
    args->are_tiny = length <= SW_PARTS_TINY_ELEMENTS && recipe->rounds == SW_ROUNDS_SUM &&
                     recipe->result_type == SW_F32;
    args->turn = args->sharing.batch * (args->tries_short_cut ? SW_PREFIX_SEGMENTS : 1);

    sw_launch grid = sw_plan_launch(call, args->jobs, args->turn, SW_ESTIMATE_THREADS,
                                    SW_ESTIMATE_BLOCKS_PER_UNIT);
    grid.shared_bytes = SW_ESTIMATE_THREADS / 32 * sw_estimate_bytes(recipe->window);
    return sw_gpu_check(sw_launch_segment_estimates(&grid, type, args), "the estimate kernel",
                        call->why);
}

/* ---- Axes ----------------------------------------------------------------------------------- */

/* This gives the length of a chunk, which is the whole result's if there are enough results. */
static uint64_t chunk_of_axes(const sw_limits *limits, const sw_parts_args *args) {
    const uint64_t results = (uint64_t)args->kept.count;
    const uint64_t length = (uint64_t)args->reduced.count;
    const uint64_t fragment = (uint64_t)SW_PARTS_ELEMENTS << args->sharing.lane_bits;
    const uint64_t jobs_to_fill = limits->units * SW_PARTS_BLOCKS_TO_FILL * args->sharing.batch;
    const uint64_t chunks =
        sw_min(jobs_to_fill / results, length / (SHORTEST_CHUNK_FRAGMENTS * fragment));
    if (chunks < 2 || results > MOST_SCRATCH / accumulator_bytes(args)) {
        return length;
    }
    return sw_divide_up(sw_divide_up(length, chunks), fragment) * fragment;
}

static sw_status reduce_axes(const sw_call *call, const sw_reduce_problem *problem,
                             sw_parts_args *args) {
    const sw_limits *limits = sw_limits_of(call->device);
    const uint64_t results = (uint64_t)args->kept.count;
    const uint64_t length = (uint64_t)args->reduced.count;
    args->sharing = share_out(limits, args, axes_workload(problem));
    args->chunk = chunk_of_axes(limits, args);
    if (args->chunk >= length || results * accumulator_bytes(args) > call->scratch_bytes) {
        args->tries_short_cut = length <= SW_PARTS_TINY_ELEMENTS && args->reduced.ndim == 1;
        return launch(call, problem->type, args, SW_STAGE_RESULTS, results);
    }
    const uint64_t adjacent = 1U << args->sharing.adjacent_bits;
    args->jobs_per_chunk = sw_divide_up(results, adjacent) * adjacent;
    args->accumulators = call->scratch;
    SW_GPU_CALL(call->why, MemsetAsync, call->scratch, 0, results * accumulator_bytes(args),
                call->stream);
    SW_GPU_PASS(launch(call, problem->type, args, SW_STAGE_CHUNKS,
                       args->jobs_per_chunk * sw_divide_up(length, args->chunk)));
    return finish(call, problem->type, args, results);
}

/* ---- Segments ------------------------------------------------------------------------------- */

static uint64_t entry_bytes(const sw_parts_args *args) {
    const uint64_t columns =
        sw_min(args->segments.columns.value, MOST_SCRATCH); /* More never fit. */
    return sizeof(sw_list_entry) + columns * accumulator_bytes(args);
}

static uint64_t list_bytes(const sw_parts_args *args, uint64_t entries) {
    return entries ? LIST_HEAD_BYTES + entries * entry_bytes(args) : 0;
}

/* A column has one thread where any other segment could have a wave. */
static uint64_t longest_medium(const sw_parts_args *args) {
    return sw_has_rows(args) ? SW_PARTS_LONGEST_COLUMN : SW_PARTS_LONGEST_MEDIUM;
}

static uint64_t list_capacity(const sw_parts_args *args, uint64_t scratch_bytes) {
    const uint64_t most_long = (uint64_t)args->reduced.count / (longest_medium(args) + 1);
    const uint64_t room =
        (sw_min(scratch_bytes, MOST_SCRATCH) - sw_min(scratch_bytes, LIST_HEAD_BYTES)) /
        entry_bytes(args);
    return sw_min(sw_min(most_long, args->segments.count), sw_min(room, SW_LIST_MOST_ENTRIES));
}

/* The columns of a row take the places of a chunk's lanes. */
static uint64_t chunk_lanes(const sw_parts_args *args) {
    return sw_max(SW_PARTS_CHUNK_LANES >>
                      sw_ceil_log2(sw_min(args->segments.columns.value, SW_PARTS_CHUNK_LANES)),
                  1);
}

/* With a short list only longer segments go on it, so that good offsets never fill it. */
static sw_status start_list(const sw_call *call, sw_parts_args *args) {
    sw_segments *segments = &args->segments;
    const uint64_t length = (uint64_t)args->reduced.count;
    const uint64_t capacity = list_capacity(args, call->scratch_bytes);
    segments->list_capacity = capacity;
    segments->longest_medium = UINT64_MAX;
    if (capacity > 0) {
        segments->longest_medium =
            sw_max(longest_medium(args), capacity < segments->count ? length / capacity : 0);
        segments->list_counter = call->scratch;
        segments->list = (sw_list_entry *)((char *)call->scratch + LIST_HEAD_BYTES);
        args->accumulators = (int64_t *)(segments->list + capacity);
        const uint64_t all_lanes =
            sw_limits_of(call->device)->units * SW_PARTS_CHUNKS_PER_UNIT * SW_PARTS_CHUNK_LANES;
        const uint64_t chunks =
            sw_min(sw_divide_up(all_lanes, segments->columns.value * chunk_lanes(args)),
                   SW_LIST_MOST_CHUNKS_EACH);
        const uint64_t shortest =
            SW_PARTS_LONGEST_MEDIUM / SW_PARTS_CHUNK_LANES * chunk_lanes(args);
        args->chunk = shortest * sw_divide_up(length, shortest * chunks);
        segments->longest_in_short_chunks =
            args->chunk * sw_divide_up(chunks, SW_PARTS_SHARE_IN_SHORT_CHUNKS);
        SW_GPU_CALL(call->why, MemsetAsync, call->scratch, 0, LIST_HEAD_BYTES, call->stream);
    }
    return SW_OK;
}

/* The host does not know how much is on the list, so it launches for the most there should be. */
static sw_status reduce_list(const sw_call *call, sw_type type, sw_parts_args *args,
                             uint64_t neighbours) {
    const uint64_t columns = args->segments.columns.value;
    const uint64_t chunks = ((uint64_t)args->reduced.count / args->chunk + 1) * columns;
    const workload work = {chunks, chunk_lanes(args) * 4 * SW_PARTS_ELEMENTS, neighbours};
    args->sharing = share_out(sw_limits_of(call->device), args, work);
    /* A dominant segment has far fewer chunks, which larger batches would leave to a few blocks. */
    args->sharing.batch =
        (uint32_t)sw_min(args->sharing.batch, 2U * SW_PARTS_THREADS >> args->sharing.lane_bits);
    SW_GPU_PASS(launch(call, type, args, SW_STAGE_CHUNKS, chunks));
    return finish(call, type, args, args->segments.list_capacity * columns);
}

/* This launches the first stage of extremes of rows, which has a thread for each result. */
static sw_status seek_in_columns(const sw_call *call, sw_parts_args *args) {
    args->stage = SW_STAGE_RESULTS;
    args->jobs = (uint64_t)args->kept.count;
    const sw_launch grid = sw_plan_launch(call, args->jobs, SW_PARTS_THREADS, SW_PARTS_THREADS,
                                          SW_PARTS_BLOCKS_PER_UNIT);
    return sw_gpu_check(sw_launch_segment_extremes(&grid, args), "the reduction kernel", call->why);
}

static sw_status reduce_segments(const sw_call *call, const sw_reduce_problem *problem,
                                 sw_parts_args *args) {
    sw_segments *segments = &args->segments;
    const bool has_rows = sw_has_rows(args);
    const uint64_t count = (uint64_t)args->kept.count;
    const uint64_t mean =
        sw_min((uint64_t)args->reduced.count / segments->count, longest_medium(args));
    const uint64_t neighbours = sw_min(axes_workload(problem).neighbours, segments->columns.value);
    args->sharing =
        share_out(sw_limits_of(call->device), args, (workload){count, mean, neighbours});
    args->tries_short_cut = mean <= SW_PARTS_TINY_ELEMENTS && !has_rows;
    segments->longest_short =
        neighbours > 1 ? UINT64_MAX
                       : sw_max(2 * mean, (uint64_t)SW_PARTS_ELEMENTS << args->sharing.lane_bits);
    SW_GPU_PASS(start_list(call, args));
    if (!segments->reports_faults) {
        /* Bad offsets must have the record before an overflow can claim it. */
        const sw_launch grid = sw_plan_strided(call, segments->count, 1);
        SW_GPU_TRY(sw_launch_check_offsets(&grid, args), "the offsets kernel", call->why);
    }
    /* A short list leaves segments in the first stage that are too long to estimate. */
    const bool is_list_short =
        segments->list_capacity > 0 && segments->longest_medium > SW_ESTIMATE_LONGEST;
    const bool estimates =
        sw_can_estimate(problem) && !args->totals && !is_list_short &&
        (has_rows || sw_is_contiguous(&problem->layout, 0, sw_type_bytes(problem->type)));
    SW_GPU_PASS(estimates ? estimate(call, problem->type, args, mean)
                : has_rows && !args->sums
                    ? seek_in_columns(call, args)
                    : launch(call, problem->type, args, SW_STAGE_RESULTS, count));
    return segments->list_capacity > 0 ? reduce_list(call, problem->type, args, neighbours) : SW_OK;
}

/* ---- The slots ------------------------------------------------------------------------------ */

sw_scratch sw_totals_scratch(void *device, const sw_reduce_problem *problem) {
    const sw_limits *limits = sw_limits_of(device);
    sw_parts_args args = args_of(problem);
    uint64_t bytes = 0;
    if (problem->offsets) {
        bytes = list_bytes(&args, list_capacity(&args, MOST_SCRATCH));
    } else {
        args.sharing = share_out(limits, &args, axes_workload(problem));
        if (chunk_of_axes(limits, &args) < (uint64_t)args.reduced.count) {
            bytes = (uint64_t)args.kept.count * accumulator_bytes(&args);
        }
    }
    return (sw_scratch){sw_min(bytes, LEAST_SCRATCH), bytes};
}

sw_status sw_add_to_totals(const sw_call *call, const sw_reduce_problem *problem, int64_t *totals) {
    sw_parts_args args = args_of(problem);
    args.totals = totals;
    args.faults = (sw_fault_sink){call->fault, call->ticket};
    return problem->offsets ? reduce_segments(call, problem, &args)
                            : reduce_axes(call, problem, &args);
}
