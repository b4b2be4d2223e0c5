/* This plans a sparse product. sparse_args.h has the scheme. */
#include "kernels/exact/sum_sizes.h"
#include "kernels/sparse/sparse_args.h"

enum {
    LEAST_FOR_CHUNKS = 256 << 10, /* With less, a long segment would leave most of the GPU idle. */
    MOST_FOR_CHUNKS = 64 << 20,
    ALIGNMENT = 16
};

static uint64_t aligned(uint64_t bytes) {
    return sw_divide_up(bytes, ALIGNMENT) * ALIGNMENT;
}

static bool is_narrow(const sw_sparse_args *args) {
    const sw_sparse_problem *problem = &args->problem;
    const uint64_t most_stretches =
        sw_min((uint64_t)problem->entries, (SW_SPARSE_MOST_CHUNKS + 1) << SW_SPARSE_STRETCH_BITS);
    const __int128 most_jobs = ((__int128)problem->segments + most_stretches) *
                               ((problem->row.count >> SW_SPARSE_GROUP_BITS) + 1);
    uint64_t strides = 0;
    for (int i = 0; i < SW_SPARSE_STRIDES; i++) {
        strides |= (uint64_t)args->strides[i];
    }
    return problem->row.ndim == 1 && strides >> 26 == 0 &&
           (most_jobs | problem->entries | problem->slots | problem->row.count) <= INT32_MAX;
}

static sw_sparse_kind kind_of(const sw_sparse_args *args) {
    const sw_sparse_problem *problem = &args->problem;
    const uint64_t width = sw_type_bytes(problem->type);
    const uint64_t alignment = (uintptr_t)problem->table | (uint64_t)problem->slot_stride |
                               (uintptr_t)problem->result | (uint64_t)problem->result_stride |
                               (uint64_t)problem->row.count * width;
    if (!is_narrow(args) ||
        (problem->result_type != problem->type && (problem->result_type != SW_F32 || width > 2))) {
        return SW_SPARSE_GENERAL;
    }
    return sw_is_contiguous(&problem->row, 0, width) &&
                   sw_is_contiguous(&problem->row, 1, sw_type_bytes(problem->result_type)) &&
                   alignment % (width * SW_PACKED_COLUMNS(width)) == 0
               ? SW_SPARSE_PACKED
               : SW_SPARSE_USUAL;
}

static uint64_t chunk_count(const sw_sparse_args *args) {
    return (uint64_t)args->problem.entries >> args->chunk_bits;
}

static uint64_t doubts_bytes(const sw_sparse_args *args) {
    return aligned(args->words * sizeof *args->doubts);
}

/* These are the leaders and the marks of wanted chunks. */
static uint64_t marks_bytes(const sw_sparse_args *args) {
    return aligned(args->stretches * sizeof *args->leaders + chunk_count(args));
}

/* Broadcast operands can make it more than any memory holds. */
static uint64_t chunks_bytes(const sw_sparse_args *args) {
    const unsigned __int128 totals =
        (unsigned __int128)chunk_count(args) * args->row.count *
        (args->recipe.is_precise || args->kind == SW_SPARSE_GENERAL ? SW_PRECISE_BOUNDS_BYTES
                                                                    : SW_BOUNDS_BYTES);
    return marks_bytes(args) + (totals >> 62 ? UINT64_C(1) << 62 : (uint64_t)totals);
}

static sw_sparse_args plan(const sw_sparse_problem *problem) {
    sw_sparse_args args = {.problem = *problem,
                           .recipe = sw_sparse_recipe_of(problem),
                           .row = sw_divide_layout(&problem->row),
                           .strides = {problem->result_stride, problem->offsets_stride,
                                       problem->index_stride, problem->weight_stride,
                                       problem->slot_stride, problem->row.strides[0][0],
                                       problem->row.strides[1][0]},
                           .columns = sw_divisor_of((uint64_t)problem->row.count)};
    for (int i = 0; i < SW_SPARSE_STRIDES; i++) {
        args.narrow_strides[i] = (uint32_t)args.strides[i];
    }
    args.kind = kind_of(&args);
    args.words = sw_divide_up((uint64_t)problem->segments * args.row.count, SW_SPARSE_WORD_BITS);
    const uint64_t lanes =
        args.row.count /
        (args.kind == SW_SPARSE_PACKED ? SW_PACKED_COLUMNS(args.recipe.table.type.width) : 1);
    args.across_bits = (uint32_t)sw_min(sw_ceil_log2(lanes), SW_SPARSE_GROUP_BITS);
    args.tiles = sw_divisor_of(sw_divide_up(lanes, UINT64_C(1) << args.across_bits));
    return args;
}

/* A segment of about the mean length gains nothing by leading. */
static void cut_at(sw_sparse_args *args, uint64_t chunk_bits) {
    const uint64_t entries = (uint64_t)args->problem.entries;
    const uint64_t mean_bits = sw_ceil_log2(entries / (uint64_t)args->problem.segments);
    args->chunk_bits = (uint32_t)chunk_bits;
    args->stretch_bits = (uint32_t)sw_min(
        sw_max(chunk_bits - SW_SPARSE_STRETCH_BITS, mean_bits + 2), SW_SPARSE_MOST_CHUNK_BITS);
    args->stretches = entries >> args->stretch_bits;
}

/* One wave reads a chunk's entries in series, and another a long segment's chunks. So the best
 * length grows with the root of the entries, until there is enough other work to hide both. */
static void cut_chunks(sw_sparse_args *args, uint64_t room) {
    const uint64_t root_bits = sw_ceil_log2((uint64_t)args->problem.entries / 16) / 2;
    cut_at(args, sw_min(sw_max(root_bits, SW_SPARSE_FEWEST_CHUNK_BITS), SW_SPARSE_CHUNK_BITS) +
                     (SW_SPARSE_GROUP_BITS - args->across_bits) / 2);
    while (args->chunk_bits < SW_SPARSE_MOST_CHUNK_BITS &&
           (chunk_count(args) > SW_SPARSE_MOST_CHUNKS || chunks_bytes(args) > room)) {
        cut_at(args, args->chunk_bits + 1);
    }
}

sw_scratch sw_gpu_sparse_product_scratch(void *device, const sw_sparse_problem *problem) {
    (void)device;
    sw_sparse_args args = plan(problem);
    cut_chunks(&args, LEAST_FOR_CHUNKS);
    const uint64_t least = doubts_bytes(&args) + chunks_bytes(&args);
    cut_chunks(&args, MOST_FOR_CHUNKS);
    return (sw_scratch){least, doubts_bytes(&args) + chunks_bytes(&args)};
}

/* Each lane gets about a batch of a usual segment's entries. */
static sw_status sum(const sw_call *call, sw_sparse_args *args, uint64_t count, uint64_t length) {
    const uint64_t batch = args->kind == SW_SPARSE_USUAL ? SW_SPARSE_BATCH : SW_SPARSE_PACKED_BATCH;
    args->along_bits = (uint32_t)sw_min(sw_ceil_log2(length / (batch + 1) + 1),
                                        SW_SPARSE_GROUP_BITS - args->across_bits);
    const uint32_t group_bits = args->across_bits + args->along_bits;
    args->longest = group_bits < SW_SPARSE_GROUP_BITS
                        ? batch * SW_SPARSE_GROUP_STEPS << args->along_bits
                        : UINT64_MAX;
    args->jobs = count * args->tiles.value;
    const sw_launch launch =
        sw_plan_launch(call, args->jobs, SW_SPARSE_THREADS >> group_bits, SW_SPARSE_THREADS,
                       args->sums_chunks ? SW_SPARSE_RESIDENT * 2 : SW_SPARSE_BLOCKS_PER_UNIT);
    return sw_gpu_check(sw_launch_sparse_sums(&launch, args), "the sparse kernel", call->why);
}

static sw_status sum_exactly(const sw_call *call, sw_sparse_args *args) {
    const uint64_t blocks = sw_limits_of(call->device)->units * SW_SPARSE_RESIDENT;
    args->words_per_block = (uint32_t)sw_min(sw_divide_up(args->words, blocks), SW_SPARSE_THREADS);
    sw_launch launch = sw_plan_launch(call, args->words, args->words_per_block, SW_SPARSE_THREADS,
                                      SW_SPARSE_RESIDENT);
    launch.shared_bytes =
        SW_SPARSE_LIST_BYTES + sw_bank_bytes(args->recipe.result.window, SW_SPARSE_WORD_BITS);
    return sw_gpu_check(sw_launch_sparse_exact(&launch, args), "the exact sparse kernel",
                        call->why);
}

sw_status sw_gpu_sparse_product(const sw_call *call, const sw_sparse_problem *problem) {
    const uint64_t segments = (uint64_t)problem->segments;
    sw_sparse_args args = plan(problem);
    cut_chunks(&args, sw_min(call->scratch_bytes - doubts_bytes(&args), MOST_FOR_CHUNKS));
    const uint64_t chunks = chunk_count(&args);
    args.faults = (sw_fault_sink){call->fault, call->ticket};
    args.doubts = call->scratch;
    if (problem->slots == 0) { /* A bad index is read as the last good one, and then dropped. */
        args.problem.table = call->scratch;
    }
    const uint64_t cleared = doubts_bytes(&args) + marks_bytes(&args);
    args.leaders = (uint64_t *)call->scratch + doubts_bytes(&args) / sizeof *args.leaders;
    args.wanted = (uint8_t *)(args.leaders + args.stretches);
    args.totals = (char *)call->scratch + cleared;
    SW_GPU_CALL(call->why, MemsetAsync, call->scratch, 0, cleared, call->stream);
    const sw_launch survey =
        sw_plan_launch(call, segments, (uint64_t)SW_SPARSE_THREADS * SW_CHECK_ITEMS,
                       SW_SPARSE_THREADS, SW_STRIDED_BLOCKS_PER_UNIT);
    SW_GPU_TRY(sw_launch_sparse_survey(&survey, &args), "the offsets kernel", call->why);
    if (chunks > 0) {
        args.sums_chunks = true;
        SW_GPU_PASS(sum(call, &args, chunks, UINT64_C(1) << args.chunk_bits));
        args.sums_chunks = false;
        args.follows_chunks = true;
    }
    SW_GPU_PASS(sum(call, &args, args.stretches + segments, (uint64_t)problem->entries / segments));
    return sum_exactly(call, &args);
}
