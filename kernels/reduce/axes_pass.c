/* This shares one pass over some axes among lanes and blocks, and launches it. */
#include "kernels/reduce/axes_pass.h"

#include <stdlib.h>

enum {
    SHORTEST_LINE = 64, /* Lanes would rather go along a longer axis than a denser one. */
    FEWEST_UNALIGNED_BYTES = 1024, /* In a shorter line, the ends cost more than vectors save. */
    FINE_ROUNDS = 8,
    ELEMENTS_FOR_EACH_SHARER = 1 << 15,
    INPUT_FOR_EACH_CLEARED = 128 /* Accumulators that are seldom needed must be cheap to clear. */
};

/* So many blocks fit a unit at once. */
uint64_t sw_axes_resident(const sw_axes_args *args) {
    if (args->factor && args->moments.addends.type.width == 8) {
        return SW_WIDE_DOT_RESIDENT;
    }
    return args->has_moments ? SW_MOMENTS_RESIDENT : SW_AXES_RESIDENT;
}

static sw_ranking ranking_of(sw_type type, bool lowest, bool skips_nan) {
    const uint64_t width = sw_type_bytes(type);
    const uint32_t register_bits = width == 8 ? 64 : 32;
    const uint32_t shift = register_bits - 8 * (uint32_t)width;
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): every type has a width */
    const uint64_t all_bits = UINT64_MAX >> (64 - 8 * width) << shift;
    const uint64_t one = UINT64_C(1) << shift;
    sw_ranking ranking = {.flip = sw_integer_sign_bit(type) << shift ^ (lowest ? all_bits : 0),
                          .most = all_bits};
    if (sw_type_kind_of(type) == SW_KIND_FLOAT) {
        const sw_format format = sw_format_of(type);
        const uint64_t nans = ((UINT64_C(1) << format.fraction_bits) - 1) << shift; /* of a sign */
        ranking.flip ^= sw_format_sign(format) << shift;
        ranking.flip_negative = (sw_format_sign(format) - 1) << shift;
        ranking.offset = skips_nan ? nans : 0 - nans;
        ranking.bound = skips_nan ? 2 * nans - one : all_bits - 2 * nans + one;
        ranking.bound_bits = sw_format_nan(format);
        *(skips_nan ? &ranking.least : &ranking.most) = ranking.bound;
    } else if (type == SW_BOOL) {
        ranking.bound = lowest ? all_bits - one : one;
        ranking.bound_bits = 1;
        *(lowest ? &ranking.least : &ranking.most) = ranking.bound;
    }
    ranking.is_bounded = ranking.bound_bits != 0;
    return ranking;
}

static uint64_t spacing_of(const sw_divided_axis *axis) {
    return (uint64_t)llabs(axis->strides.first);
}

static void move_axis(sw_divided_axis *axes, int32_t from, int32_t to) {
    const sw_divided_axis moved = axes[from];
    memmove(&axes[to + 1], &axes[to], (size_t)(from - to) * sizeof moved);
    axes[to] = moved;
}

/* The lines' axis comes first, and then the others from the densest on. */
static sw_divided_layout reduced_axes(const sw_reduce_problem *problem) {
    sw_divided_layout reduced = sw_divide_layout(&problem->layout);
    sw_divided_axis *axes = reduced.axes;
    uint64_t weight = 1;
    for (int32_t axis = 0; axis < reduced.ndim; axis++) {
        axes[axis].strides.second =
            sw_has_moments(problem) ? axes[axis].strides.second : (int64_t)weight;
        weight *= axes[axis].length.value;
        int32_t place = axis;
        while (place > 0 && spacing_of(&axes[place - 1]) > spacing_of(&axes[axis])) {
            place--;
        }
        move_axis(axes, axis, place);
    }
    int32_t along = 0;
    for (int32_t axis = 1; axis < reduced.ndim; axis++) {
        const uint64_t length = axes[along].length.value;
        along = length < SHORTEST_LINE && axes[axis].length.value > length ? axis : along;
    }
    move_axis(axes, along, 0);
    return reduced;
}

sw_axes_args sw_axes_args_of(const sw_reduce_problem *problem) {
    sw_axes_args args = {.input = problem->input,
                         .value = problem->value,
                         .second = problem->position ? (char *)problem->position : problem->maximum,
                         .sharers = 1,
                         .chunks = 1,
                         .kept = sw_divide_layout(&problem->kept),
                         .reduced = reduced_axes(problem),
                         .finds_maximum_too = sw_finds_both_extremes(problem->op),
                         .finds_position = problem->position != NULL,
                         .kept_second = problem->kept_second};
    args.lines = args.reduced.count / args.reduced.axes[0].length.value;
    args.results_are_denser =
        args.kept.count > 1 && spacing_of(&args.kept.axes[0]) < spacing_of(&args.reduced.axes[0]);
    if (sw_has_moments(problem)) {
        args.has_moments = true;
        args.second = problem->mean;
        args.factor = problem->factor;
        args.moments = sw_moment_recipe_of(problem);
        args.recipe = args.moments.result;
        args.kept_other = sw_divide_layout(&problem->kept_second);
        args.segments.offsets = problem->offsets;
    } else if (sw_is_sum(problem->op)) {
        args.recipe = sw_recipe_of(problem->op, problem->type, problem->value_type, problem->flags);
    } else {
        args.skips_nan =
            (problem->flags & SW_SKIP_NAN) && sw_type_kind_of(problem->type) == SW_KIND_FLOAT;
        args.rankings[0] =
            ranking_of(problem->type, sw_op_has(problem->op, SW_OP_LOWEST), args.skips_nan);
        args.rankings[1] = ranking_of(problem->type, false, args.skips_nan);
    }
    return args;
}

/* ---- Sharing out the work ------------------------------------------------------------------- */

static uint32_t lesser(uint32_t one, uint32_t other) {
    return one < other ? one : other;
}

void sw_axes_set_tile(sw_axes_args *args, uint32_t results) {
    args->tile = results;
    args->tiles = sw_divisor_of(sw_divide_up(args->kept.count, results));
}

static bool has_factor_vectors(const sw_axes_args *args, uint64_t width) {
    uint64_t alignment = (uintptr_t)args->factor;
    for (int32_t axis = 0; axis < args->kept_other.ndim && args->kept.count > 1; axis++) {
        alignment |= (uint64_t)args->kept_other.axes[axis].strides.second;
    }
    for (int32_t axis = 1; axis < args->reduced.ndim; axis++) {
        alignment |= (uint64_t)args->reduced.axes[axis].strides.second;
    }
    return args->reduced.axes[0].strides.second == (int64_t)width &&
           alignment % SW_VECTOR_BYTES == 0;
}

static bool reads_vectors(const sw_axes_args *args, uint64_t width) {
    const sw_divided_axis *along = &args->reduced.axes[0];
    const uint64_t bytes = along->length.value * width;
    uint64_t alignment = (uintptr_t)args->input | bytes;
    for (int32_t axis = 0; axis < args->kept.ndim && args->kept.count > 1; axis++) {
        alignment |= spacing_of(&args->kept.axes[axis]);
    }
    for (int32_t axis = 1; axis < args->reduced.ndim; axis++) {
        alignment |= spacing_of(&args->reduced.axes[axis]);
    }
    /* Moments take no ends of a line apart. */
    const bool takes_ends = !args->has_moments && bytes >= FEWEST_UNALIGNED_BYTES;
    return along->strides.first == (int64_t)width && !args->segments.offsets &&
           (!args->factor || has_factor_vectors(args, width)) &&
           (alignment % SW_VECTOR_BYTES == 0 || takes_ends);
}

static uint64_t shifted_up(uint64_t count, uint32_t bits) {
    return ((count - 1) >> bits) + 1;
}

/* This divides the lanes between a line and the lines, so that the fewest pieces are left. */
static void cut_pieces(sw_axes_args *args, uint64_t fragments_along, uint32_t least_along) {
    const uint32_t lane_bits = args->lanes.low + args->lanes.high;
    args->pieces = UINT64_MAX;
    for (uint32_t bits = least_along; bits <= args->lanes.high; bits++) {
        const uint64_t pieces =
            shifted_up(fragments_along, bits) * shifted_up(args->lines, lane_bits - bits);
        if (pieces <= args->pieces) {
            args->pieces = pieces;
            args->along_bits = bits;
        }
    }
    args->chunk = args->pieces;
    args->pieces_along = sw_divisor_of(shifted_up(fragments_along, args->along_bits));
}

/* Few lanes have little to merge. So a result gets only as many as make a wave read whole cache
 * lines, occupy the GPU, and keep the blocks short enough to end together. */
void sw_axes_share_out(const sw_limits *limits, sw_axes_args *args, uint32_t width) {
    const uint32_t thread_bits = sw_floor_log2(SW_AXES_THREADS);
    const sw_divided_axis *along = &args->reduced.axes[0];
    const sw_divided_axis *across = &args->reduced.axes[args->reduced.ndim > 1];
    const sw_divided_axis *kept = &args->kept.axes[0];
    args->stage = SW_AXES_WHOLE;
    args->packed = reads_vectors(args, width);
    const uint64_t fragments_along =
        sw_divide_up(along->length.value, sw_fragment_elements(width, args->packed));
    const uint64_t fragments = fragments_along * args->lines;

    const bool lines_are_densest =
        spacing_of(across) < spacing_of(along) &&
        (!args->results_are_denser || spacing_of(across) < spacing_of(kept));
    const uint32_t low = lines_are_densest ? lesser(sw_ceil_log2(across->length.value), 5) : 0;
    const uint32_t least_along = lines_are_densest || args->results_are_denser
                                     ? 0
                                     : lesser(sw_floor_log2(fragments_along), args->packed ? 3 : 5);
    const uint32_t most_neighbours =
        args->results_are_denser ? sw_ceil_log2(kept->length.value) : 0;
    const uint32_t least_neighbours =
        lesser(lesser(most_neighbours, thread_bits - low),
               sw_floor_log2(SW_AXES_ADJACENT_BYTES / sw_max(spacing_of(kept), width)));

    const uint64_t resident = limits->units * sw_axes_resident(args) * SW_AXES_THREADS;
    const uint64_t to_fill = sw_min(resident / args->kept.count, fragments);
    const uint64_t to_balance =
        sw_min(resident * SW_AXES_ROUNDS / args->kept.count, fragments / SW_AXES_FEWEST_PIECES);
    const uint32_t lane_bits =
        lesser((uint32_t)sw_max(sw_floor_log2(sw_max(to_fill, to_balance)), low + least_along),
               thread_bits - least_neighbours);
    args->lanes =
        (sw_lane_bits){low, lesser(most_neighbours, thread_bits - lane_bits), lane_bits - low};
    sw_axes_set_tile(args, SW_AXES_THREADS >> lane_bits);
    cut_pieces(args, fragments_along, least_along);
}

static uint64_t total_bytes(const sw_reduce_problem *problem) {
    return sw_has_moments(problem)  ? sizeof(sw_moments)
           : sw_is_sum(problem->op) ? SW_COMPENSATED_BYTES
                                    : SW_CANDIDATE_BYTES;
}

/* Chunks fill the GPU a whole number of times, or so often that the last time matters little. Their
 * totals take at most half of the scratch. */
void sw_axes_cut_chunks(const sw_limits *limits, const sw_reduce_problem *problem,
                        sw_axes_args *args, uint64_t scratch_bytes) {
    const uint64_t resident = limits->units * sw_axes_resident(args);
    const uint64_t all_pieces = args->tiles.value * args->pieces;
    const uint64_t rounds =
        sw_max(sw_min(all_pieces / (resident * SW_AXES_CHUNK_PIECES), SW_AXES_CHUNK_ROUNDS), 1);
    const uint64_t room = scratch_bytes / 2 / total_bytes(problem) / args->kept.count;
    const uint64_t tiles = args->tiles.value;
    const bool has_long_tail =
        tiles > resident && args->pieces >= FINE_ROUNDS * SW_AXES_CHUNK_PIECES;
    const uint64_t chunks = sw_min(
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a pass has at least one result */
        sw_min((has_long_tail ? FINE_ROUNDS : rounds) * resident / tiles, args->pieces), room);
    if (chunks > 1 && args->pieces - args->pieces / chunks > SW_AXES_PIECES_FOR_A_LAUNCH) {
        args->stage = SW_AXES_CHUNKS;
        args->chunk = sw_divide_up(args->pieces, chunks);
        args->sharers = args->chunks = sw_divide_up(args->pieces, args->chunk);
    }
}

/* Long results get a wave each, even for a few chunks, so that many blocks could sum them again. */
static uint32_t lane_bits_of_merge(const sw_axes_args *args) {
    const uint64_t to_sum_again =
        sw_min(args->reduced.count * SW_AXES_THREADS / ELEMENTS_FOR_EACH_SHARER, 32);
    return lesser(sw_ceil_log2(sw_max(args->chunks / 2, to_sum_again)),
                  sw_floor_log2(SW_AXES_THREADS));
}

/* This counts the blocks that stand by for each tile of the merge, in case a sum is in doubt. */
static uint64_t sharers_of_merge(const sw_limits *limits, const sw_axes_args *args) {
    const uint64_t tiles =
        sw_divide_up(args->kept.count, SW_AXES_THREADS >> lane_bits_of_merge(args));
    const uint64_t elements = args->reduced.count * args->kept.count;
    return sw_min(limits->units * sw_axes_resident(args), elements / ELEMENTS_FOR_EACH_SHARER) /
           tiles;
}

static uint64_t totals_bytes(const sw_reduce_problem *problem, const sw_axes_args *args) {
    return args->chunks > 1 ? args->kept.count * args->chunks * total_bytes(problem) : 0;
}

void sw_axes_plan_exact_sums(const sw_limits *limits, const sw_reduce_problem *problem,
                             sw_axes_args *args, uint64_t scratch_bytes) {
    const uint64_t words = sw_exact_words(args->recipe.window);
    const uint64_t bank_bytes = sw_min(
        SW_AXES_BANK_BYTES, limits->shared_bytes / sw_axes_resident(args) - SW_AXES_DOUBTS_BYTES);
    args->column_bits =
        sw_floor_log2(sw_min(bank_bytes / (words * sizeof(int64_t)), SW_AXES_THREADS));
    const uint64_t cleared_words = (sw_is_moment(problem->op) ? 2 : 1) * words + 1;
    const uint64_t cleared_bytes = cleared_words * sizeof(int64_t);
    /* Blocks could not agree on whether a list had room. */
    if (args->chunks > 1 && args->segments.longest == args->segments.rows &&
        sharers_of_merge(limits, args) > 1 &&
        args->reduced.count * sw_type_bytes(problem->type) / INPUT_FOR_EACH_CLEARED >=
            cleared_bytes &&
        args->kept.count * cleared_bytes <= scratch_bytes - totals_bytes(problem, args)) {
        args->accumulator_words = args->kept.count * cleared_words;
    }
}

/* A thread's results lie a fixed way apart, along the longest kept axis. If that does not divide
 * evenly, a few are written twice, with the same bits. */
static void plan_short(const sw_limits *limits, const sw_reduce_problem *problem,
                       sw_axes_args *args) {
    sw_divided_layout *kept = &args->kept;
    sw_divided_axis *longest = kept->axes;
    for (int32_t axis = 1; axis < kept->ndim; axis++) {
        longest =
            kept->axes[axis].length.value >= longest->length.value ? &kept->axes[axis] : longest;
    }
    const uint64_t length = longest->length.value;
    const uint64_t padded =
        SW_AXES_LONGEST_SHORT >> (args->reduced.count <= SW_AXES_LONGEST_SHORT / 2);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): every type has a width */
    const uint64_t in_fragment = SW_AXES_FRAGMENT_BYTES / sw_type_bytes(problem->type);
    const uint64_t room = sw_min(in_fragment / padded, SW_AXES_MOST_SHORT);
    const uint64_t to_spare =
        kept->count / (limits->units * SW_AXES_RESIDENT * SW_AXES_THREADS / 2);
    args->shorts = args->second ? 1 : (uint32_t)sw_min(sw_min(room, length), to_spare + 1);
    const int64_t step = (int64_t)(length / args->shorts);
    if (args->shorts > 1) {
        args->short_strides =
            (sw_offsets){step * longest->strides.first, step * longest->strides.second};
        longest->length = sw_divisor_of((uint64_t)step + length % args->shorts);
        kept->count = kept->count / length * longest->length.value;
    }
    for (uint64_t i = 0; i < room * padded; i++) {
        args->short_offsets[i] =
            (int64_t)sw_min(i / padded, args->shorts - 1) * args->short_strides.first +
            sw_offsets_at(&problem->layout, i % padded < args->reduced.count ? i % padded : 0)
                .first;
    }
    args->short_length = (double)args->reduced.count;
    args->short_reciprocal = 1 / args->short_length;
    sw_axes_set_tile(args, SW_AXES_THREADS);
}

sw_axes_args sw_axes_plan(const sw_limits *limits, const sw_reduce_problem *problem,
                          uint64_t scratch_bytes) {
    sw_axes_args args = sw_axes_args_of(problem);
    if (args.reduced.count <= SW_AXES_LONGEST_SHORT && !args.has_moments) {
        plan_short(limits, problem, &args);
    } else {
        sw_axes_share_out(limits, &args, (uint32_t)sw_type_bytes(problem->type));
        sw_axes_cut_chunks(limits, problem, &args, scratch_bytes);
    }
    if (sw_is_sum(problem->op) || args.has_moments) {
        sw_axes_plan_exact_sums(limits, problem, &args, scratch_bytes);
    }
    return args;
}

/* ---- Launching ------------------------------------------------------------------------------ */

static sw_status launch(const sw_call *call, const sw_reduce_problem *problem,
                        const sw_axes_args *args) {
    const bool sums = sw_is_sum(problem->op) || args->has_moments;
    /* Most of a list's tiles are empty, and a block passes over one sooner than it starts. */
    sw_launch grid =
        sw_plan_launch(call, args->tiles.value * args->sharers, 1, SW_AXES_THREADS,
                       args->segments.taken.count ? SW_MOMENTS_RESIDENT * SW_AXES_ROUNDS + 1
                                                  : SW_AXES_BLOCKS_PER_UNIT);
    grid.shared_bytes =
        SW_AXES_DOUBTS_BYTES +
        (uint32_t)sw_max(SW_AXES_THREADS * total_bytes(problem),
                         sums ? sw_bank_bytes(args->recipe.window, 1U << args->column_bits) : 0);
    return sw_gpu_check(args->has_moments ? sw_launch_axis_moments(&grid, problem->type, args)
                        : sums            ? sw_launch_axis_sums(&grid, problem->type, args)
                                          : sw_launch_axis_extremes(&grid, problem->type, args),
                        "the reduction kernel", call->why);
}

uint64_t sw_axes_pass_scratch(const sw_reduce_problem *problem, const sw_axes_args *args) {
    const uint64_t totals = totals_bytes(problem, args);
    return totals + sw_max(totals, args->accumulator_words * sizeof(int64_t));
}

sw_status sw_axes_run(const sw_call *call, const sw_reduce_problem *problem, sw_axes_args *args,
                      uint64_t scratch_offset) {
    if (args->chunks > 1) {
        args->totals = (char *)call->scratch + scratch_offset;
        args->accumulators = (int64_t *)(args->totals + totals_bytes(problem, args));
        SW_GPU_PASS(launch(call, problem, args));
        args->stage = SW_AXES_MERGE;
        args->sharers =
            args->accumulator_words > 0 ? sharers_of_merge(sw_limits_of(call->device), args) : 1;
        args->lanes = (sw_lane_bits){.high = lane_bits_of_merge(args)};
        sw_axes_set_tile(args, SW_AXES_THREADS >> args->lanes.high);
    }
    return launch(call, problem, args);
}
