/* A histogram checks the edges, clears the outputs, and cuts the rows into groups whose slots fit
 * the cache. Threads take whole groups if there are enough, and otherwise share each one. */
#include "backend_cpu/histogram/row_groups.h"

#include "arithmetic/edges.h"
#include "backend_cpu/exact/slot_sums.h"
#include "backend_cpu/runtime/cpu_slots.h"
#include "backend_cpu/runtime/threads.h"

enum {
    LONG_ROW = 1024,           /* A row of this many samples is a group of its own. */
    GROUP_COUNTERS = 1 << 15,  /* Shorter or interleaved rows are grouped up to this. */
    GROUP_SUM_BYTES = 1 << 21, /* Weights get more, as few of a sum's bytes are touched. */
    MOST_THRESHOLDS = 1 << 24, /* The limit is for each variable. */
    EDGES_WORTH_A_SAMPLE = 16, /* Converting so many takes as long as one plain search. */
    GROUPS_FOR_A_THREAD = 4,   /* No thread then waits long for the last. */
    SAMPLE_COST = 8,           /* This many bytes could be read meanwhile. */
    MOST_SCRATCH = 1 << 30     /* The groups that are counted at once share this. */
};

typedef struct grouping {
    cpu_points points;
    int64_t rows; /* A full group has this many. */
    int64_t groups;
    int64_t workers;         /* Each takes groups of its own. */
    cpu_resources resources; /* Each worker has these. */
    cpu_faults overflows;
} grouping;

static void plan_groups(grouping *plan, const cpu_device *device,
                        const sw_histogram_problem *problem) {
    const cpu_points *points = &plan->points;
    cpu_describe_points(&plan->points, problem);
    const int64_t length = problem->counted.count;
    const bool has_weights = problem->weights.data != NULL;
    const int64_t slots =
        has_weights ? GROUP_SUM_BYTES / cpu_weights_slot_bytes(points) : GROUP_COUNTERS;
    plan->rows = length >= LONG_ROW && !points->rows_are_inner
                     ? 1
                     : cpu_min(cpu_max(slots / points->places, 1), problem->kept.count);
    plan->groups = cpu_divide_up(problem->kept.count, plan->rows);

    const int64_t cost = SAMPLE_COST * (problem->variable_count + (has_weights ? 3 : 0));
    const int64_t for_all = cpu_threads_for(device, problem->kept.count * length, cost);
    const int64_t for_one = cpu_threads_for(device, plan->rows * length, cost);
    const bool shares_groups =
        plan->groups >= GROUPS_FOR_A_THREAD * for_all || cpu_min(plan->groups, for_all) > for_one;
    plan->workers = shares_groups ? cpu_min(plan->groups, for_all) : 1;
    plan->resources = (cpu_resources){.device = device, .threads = shares_groups ? 1 : for_one};
}

static sw_scratch group_scratch(const grouping *plan) {
    const sw_scratch bytes = plan->points.problem.weights.data
                                 ? cpu_weights_scratch(&plan->points, plan->rows, &plan->resources)
                                 : cpu_counts_scratch(&plan->points, plan->rows, &plan->resources);
    return (sw_scratch){(uint64_t)cpu_whole_lines((int64_t)bytes.least),
                        (uint64_t)cpu_whole_lines((int64_t)bytes.preferred)};
}

/* Returns 0 if the variable does without thresholds. */
static int64_t threshold_bytes(const sw_histogram_problem *problem, int32_t variable) {
    const int64_t edges = problem->variables[variable].bins + 1;
    const bool pays = problem->variables[variable].edges && edges <= MOST_THRESHOLDS &&
                      edges / EDGES_WORTH_A_SAMPLE < problem->kept.count * problem->counted.count;
    return pays ? cpu_whole_lines(edges * (int64_t)sizeof(double)) : 0;
}

sw_scratch cpu_histogram_scratch(void *device, const sw_histogram_problem *problem) {
    if (problem->kept.count == 0 || problem->counted.count == 0) {
        return (sw_scratch){0, 0};
    }
    grouping plan;
    plan_groups(&plan, device, problem);
    sw_scratch scratch = group_scratch(&plan);
    const int64_t most =
        problem->weights.data
            ? cpu_summing_limit(plan.workers * plan.rows * problem->counted.count,
                                problem->kept.count * plan.points.bins.count, problem->counts.type)
            : MOST_SCRATCH;
    scratch.preferred = sw_max(scratch.preferred,
                               sw_min(scratch.preferred * (uint64_t)plan.workers, (uint64_t)most));
    for (int32_t i = 0; i < problem->variable_count; i++) {
        scratch.preferred += (uint64_t)threshold_bytes(problem, i);
    }
    return scratch;
}

static bool report_bad_edges(const sw_call *call, const sw_histogram_problem *problem) {
    cpu_faults faults = {0};
    for (int32_t i = 0; i < problem->variable_count; i++) {
        if (problem->variables[i].edges) {
            const sw_edges edges = sw_plan_binning(&problem->variables[i], false).edges;
            for (int64_t edge = 0; edge <= problem->variables[i].bins; edge++) {
                cpu_add_faults(&faults, sw_is_bad_edge(&edges, (uint64_t)edge), edge);
            }
        }
    }
    cpu_report_faults(call, SW_FAULT_EDGE, &faults);
    return faults.count > 0;
}

static void append_axes(sw_layout *layout, const sw_axes *axes, const int64_t *strides) {
    for (int64_t axis = 0; axis < axes->ndim; axis++) {
        layout->ndim -= layout->count == 1; /* Only a lone axis may have length 1. */
        if (layout->count == 1 || axes->shape[axis] > 1) {
            layout->shape[layout->ndim] = axes->shape[axis];
            layout->strides[0][layout->ndim++] = strides[axis];
            layout->count *= axes->shape[axis];
        }
    }
}

static sw_status clear(const sw_call *call, const sw_axes *kept, const sw_histogram_operand *output,
                       const sw_axes *row, const int64_t *row_strides) {
    sw_fill_problem zeros = {.size = sizeof zeros,
                             .to = output->data,
                             .layout = {.count = 1, .ndim = 1},
                             .width = (int64_t)sw_type_bytes(output->type)};
    append_axes(&zeros.layout, kept, output->kept);
    append_axes(&zeros.layout, row, row_strides);
    return output->data ? cpu_fill(call, &zeros) : SW_OK;
}

static sw_status clear_outputs(const sw_call *call, const cpu_points *points) {
    static const sw_axes three = {SW_OUTSIDE_COUNT, 1, {SW_OUTSIDE_COUNT}};
    const sw_histogram_problem *problem = &points->problem;
    const int64_t outside_strides[SW_MAX_DIMS] = {problem->outside_stride};
    const sw_status status =
        clear(call, &problem->kept, &problem->counts, &points->bins, points->bin_strides);
    return status == SW_OK ? clear(call, &problem->kept, &problem->outside, &three, outside_strides)
                           : status;
}

/* Thresholds come first, where they leave the least for a group. The workers split the rest. */
static void share_scratch(grouping *plan, const sw_call *call) {
    const sw_histogram_problem *problem = &plan->points.problem;
    const int64_t least = (int64_t)group_scratch(plan).least;
    cpu_resources rest = cpu_means_of(call, plan->resources.threads);
    for (int32_t i = 0; i < problem->variable_count; i++) {
        const int64_t bytes = threshold_bytes(problem, i);
        double *thresholds = NULL;
        if (bytes > 0 && bytes <= rest.bytes - least) {
            thresholds = (double *)rest.scratch;
            rest.scratch += bytes;
            rest.bytes -= bytes;
        }
        plan->points.binners[i] = cpu_binner_of(rest.device, &problem->variables[i], thresholds);
    }
    if (least > 0) {
        plan->workers = cpu_min(plan->workers, rest.bytes / least);
    }
    rest.bytes = rest.bytes / plan->workers & -CPU_LINE_BYTES;
    plan->resources = rest;
}

static void fill_groups(void *context, int64_t first, int64_t count, int64_t worker) {
    grouping *plan = context;
    const sw_histogram_problem *problem = &plan->points.problem;
    cpu_resources resources = plan->resources;
    resources.scratch = resources.bytes > 0 ? resources.scratch + worker * resources.bytes : NULL;
    for (int64_t group = first; group < first + count; group++) {
        const int64_t row = group * plan->rows;
        const cpu_range rows = {row, cpu_min(plan->rows, problem->kept.count - row)};
        if (problem->weights.data) {
            cpu_sum_weights(&plan->points, rows, &resources, &plan->overflows);
        } else {
            cpu_count_rows(&plan->points, rows, &resources);
        }
    }
}

sw_status cpu_histogram(const sw_call *call, const sw_histogram_problem *problem) {
    if (report_bad_edges(call, problem) || problem->kept.count == 0) {
        return SW_OK;
    }
    grouping plan = {0};
    plan_groups(&plan, call->device, problem);
    const sw_status status =
        problem->flags & SW_ACCUMULATE ? SW_OK : clear_outputs(call, &plan.points);
    if (status == SW_OK && problem->counted.count > 0) {
        share_scratch(&plan, call);
        cpu_run_ranges(plan.workers, plan.groups, 1, fill_groups, &plan);
        cpu_report_faults(call, SW_FAULT_OVERFLOW, &plan.overflows);
    }
    return status;
}
