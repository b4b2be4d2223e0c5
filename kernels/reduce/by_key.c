/* This plans reductions by key. by_key.h has the scheme. */
#include "kernels/reduce/by_key.h"

#include "vendor.h"

enum {
    MOST_WORDS = 1 << 30,     /* The kernels number them in an int. */
    TERMS_FOR_LIMBS = 1 << 30 /* The planes of so many terms have digits of 32 bits. */
};

_Static_assert((int)SW_MOST_PER_BLOCK <= TERMS_FOR_LIMBS, "a limb has room for a launch's terms");

static uint64_t results_of(const sw_by_key_problem *problem) {
    return (uint64_t)(problem->groups * problem->reduction->columns);
}

/* ---- Counting the rows ---------------------------------------------------------------------- */

/* A histogram of many keys is several times quicker than an atomic for each element. This gives the
 * bytes of its counts, or 0 if it would not pay. */
static uint64_t row_counts_bytes(const sw_by_key_problem *problem, const sw_group_rules *rules) {
    const sw_reduce_problem *reduction = problem->reduction;
    const bool pays = rules->needs_count && problem->groups <= reduction->layout.count &&
                      problem->groups <= MOST_WORDS &&
                      reduction->layout.count * reduction->columns >= SW_SORT_FEWEST_SAMPLES;
    return pays ? sw_divide_up(rules->groups * sizeof(uint64_t), SW_TILE_ALIGNMENT) *
                      SW_TILE_ALIGNMENT
                : 0;
}

static sw_histogram_problem histogram_of(const sw_by_key_problem *problem, void *counts) {
    const int64_t keys = problem->reduction->layout.count;
    return (sw_histogram_problem){
        .size = sizeof(sw_histogram_problem),
        .flags = SW_ACCUMULATE,
        .variable_count = 1,
        .counted = {keys, 1, {keys}},
        .kept = {1, 1, {1}},
        .variables = {{.samples = {.data = (void *)problem->keys,
                                   .type = problem->keys_type,
                                   .counted = {problem->keys_stride}},
                       .bins = problem->groups,
                       .lo = sw_bound_i64(problem->keys_base),
                       .hi = sw_bound_i64(problem->keys_base + problem->groups),
                       .bin_stride = sizeof(uint64_t)}},
        .counts = {.data = counts, .type = SW_U64}};
}

/* ---- Launching ------------------------------------------------------------------------------ */

static sw_by_key_args args_of(const sw_call *call, const sw_by_key_problem *problem) {
    const sw_reduce_problem *reduction = problem->reduction;
    return (sw_by_key_args){.key_width = (uint32_t)sw_type_bytes(problem->keys_type),
                            .results = results_of(problem),
                            .keys = problem->keys,
                            .input = reduction->input,
                            .strides = {problem->keys_stride, reduction->layout.strides[0][0]},
                            .columns = sw_divisor_of((uint64_t)reduction->columns),
                            .value = reduction->value,
                            .second = sw_second_output_of(reduction),
                            .faults = {call->fault, call->ticket},
                            .survey = sw_plan_planes(reduction->type, TERMS_FOR_LIMBS),
                            .cells = sw_single_plane(),
                            .rules = sw_group_rules_of(problem),
                            .kept = sw_divide_layout(&reduction->kept),
                            .kept_second = sw_divide_layout(&reduction->kept_second)};
}

static sw_status survey(const sw_call *call, const sw_reduce_problem *problem,
                        sw_by_key_args *args) {
    sw_planes *planes = &args->survey;
    if (!planes->type.is_float) {
        planes->known.top = (uint32_t)sw_widest_group_cell(&args->rules).span * SW_DIGIT_BITS;
    }
    if (!sw_surveys_terms(&args->rules) || problem->layout.count == 0) {
        return SW_OK;
    }
    sw_surveyed terms = sw_surveyed_at(problem->input);
    sw_add_surveyed_axes(&terms, 1, problem->layout.shape, problem->layout.strides[0]);
    sw_add_surveyed_axes(&terms, problem->kept.ndim, problem->kept.shape, problem->kept.strides[0]);
    planes->surveys = call->scratch;
    return sw_start_planes(call, planes, &terms, NULL);
}

static sw_status visit_groups(const sw_call *call, sw_by_key_args *args, sw_by_key_stage stage) {
    const sw_planes cells = {.sums = (uint32_t)sw_max(sw_min(args->results, args->cells.sums), 1)};
    const sw_launch launch = sw_plan_readers(call, &cells);
    args->stage = stage;
    return sw_gpu_check(sw_launch_visit_groups(&launch, args), "the groups' kernel", call->why);
}

/* The cache is planned for the words that most terms reach. */
static sw_status take_elements(const sw_call *call, sw_by_key_args *args, sw_by_key_stage stage) {
    const sw_group_rules *rules = &args->rules;
    const uint64_t digits = rules->moments.addends.type.width == 8 ? 2 : 1;
    const uint64_t busy =
        2 + (rules->adds_terms ? digits : 0) + (rules->adds_squares ? 2 * digits : 0);
    sw_planes cached = {
        .sums = (uint32_t)sw_min(sw_min(args->results, MOST_WORDS) * busy, args->cells.sums)};
    const sw_launch launch = sw_plan_writers(call, &cached, args->end - args->begin, &args->turns);
    args->stage = stage;
    args->cells.cache_bits = cached.cache_bits;
    args->turn = sw_divide_up(args->end - args->begin, args->turns);
    return sw_gpu_check(sw_launch_take_by_key(&launch, args), "the keyed reduction kernel",
                        call->why);
}

static sw_status run_pass(const sw_call *call, sw_by_key_args *args, uint64_t rows) {
    const sw_group_rules *rules = &args->rules;
    const uint64_t elements = rows * args->columns.value;
    const bool carries = rules->adds_terms || rules->adds_squares;
    const uint64_t piece = (carries ? sw_min(rows, SW_MOST_PER_BLOCK) : rows) * args->columns.value;
    SW_GPU_PASS(visit_groups(call, args, SW_BY_KEY_CLEAR));
    for (args->begin = 0; args->begin < elements; args->begin = args->end) {
        args->end = sw_min(args->begin + piece, elements);
        SW_GPU_PASS(take_elements(call, args, SW_BY_KEY_TAKE));
        if (rules->finds_position) {
            SW_GPU_PASS(take_elements(call, args, SW_BY_KEY_LOCATE));
        }
        if (args->end < elements) {
            SW_GPU_PASS(visit_groups(call, args, SW_BY_KEY_CARRY));
        }
    }
    return visit_groups(call, args, SW_BY_KEY_FINISH);
}

/* ---- The slots ------------------------------------------------------------------------------ */

/* Scratch has the survey, any counts of rows, and then the cells. The histogram borrows those. */
sw_scratch sw_gpu_reduce_by_key_scratch(void *device, const sw_by_key_problem *problem) {
    const sw_group_rules rules = sw_group_rules_of(problem);
    const uint64_t counts_bytes = row_counts_bytes(problem, &rules);
    sw_scratch cells = sw_group_cells_scratch(&rules, results_of(problem));
    if (counts_bytes > 0) {
        const sw_histogram_problem counting = histogram_of(problem, NULL);
        cells.preferred =
            sw_max(cells.preferred, sw_gpu_histogram_scratch(device, &counting).preferred);
    }
    return (sw_scratch){SW_SURVEYS_BYTES + cells.least,
                        SW_SURVEYS_BYTES + counts_bytes + cells.preferred};
}

sw_status sw_gpu_reduce_by_key(const sw_call *call, const sw_by_key_problem *problem) {
    sw_by_key_args args = args_of(call, problem);
    sw_call rest = *call;
    rest.scratch = (char *)call->scratch + SW_SURVEYS_BYTES;
    rest.scratch_bytes -= SW_SURVEYS_BYTES;
    const uint64_t counts_bytes = row_counts_bytes(problem, &args.rules);
    if (counts_bytes > 0 &&
        counts_bytes + sw_group_cells_scratch(&args.rules, args.results).preferred <=
            rest.scratch_bytes) {
        const sw_histogram_problem counting = histogram_of(problem, rest.scratch);
        args.rows = rest.scratch;
        SW_GPU_CALL(call->why, MemsetAsync, rest.scratch, 0, counts_bytes, call->stream);
        rest.scratch = (char *)rest.scratch + counts_bytes;
        rest.scratch_bytes -= counts_bytes;
        SW_GPU_PASS(sw_gpu_histogram(&rest, &counting));
    }
    SW_GPU_PASS(survey(call, problem->reduction, &args));
    args.cells.words = rest.scratch;
    args.cells.sums = (uint32_t)sw_min(rest.scratch_bytes / sizeof(int64_t), MOST_WORDS);
    const uint64_t in_pass = args.cells.sums / (uint32_t)sw_widest_group_cell(&args.rules).words;
    do {
        SW_GPU_PASS(run_pass(call, &args, (uint64_t)problem->reduction->layout.count));
    } while (++args.pass * in_pass < args.results);
    return SW_OK;
}
