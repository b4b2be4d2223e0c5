/* A reduction by key gives each result a cell of group_cells.h. If there are many rows for each
 * group, each thread takes a share of them into its own copy of the cells. Otherwise each owns some
 * of the cells, and reads every key. */
#include "backend_cpu/by_key/group_loops.h"
#include "backend_cpu/runtime/cpu_slots.h"
#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/runtime/walk.h"

enum {
    ELEMENT_COST = 32, /* This many bytes could be read meanwhile. */
    RESULT_COST = 512,
    ROWS_FOR_A_COPY = 8, /* A copy must get so many for each group. */
    ROWS_BETWEEN_CARRIES = 1 << 30,
    MOST_SURVEYORS = 64,
    MOST_COPIES_BYTES = 1 << 30
};

typedef struct keyed_job {
    const cpu_device *device;
    cpu_group_table table; /* It is the first copy. */
    int64_t copies;
    int64_t copy_words;
    int64_t owners;
    cpu_faults bad_keys;
    cpu_faults overflows;
} keyed_job;

/* ---- The survey ----------------------------------------------------------------------------- */

typedef struct survey_job {
    const cpu_device *device;
    const sw_reduce_problem *problem;
    sw_layout layout;
    int64_t tasks;
    cpu_float_survey found[MOST_SURVEYORS];
} survey_job;

/* Broadcast axes are left out, and axes that continue the one before are merged with it. */
static void append_axis(sw_layout *layout, int64_t length, int64_t stride) {
    if (stride == 0 || length == 1) {
        return;
    }
    const int64_t last = layout->ndim - 1;
    const bool continues =
        layout->count == 1 || layout->strides[0][last] == (__int128)length * stride;
    layout->shape[last + !continues] = continues ? layout->shape[last] * length : length;
    layout->strides[0][last + !continues] = stride;
    layout->ndim += !continues;
    layout->count *= length;
}

static void survey_share(void *context, int64_t task, int64_t worker) {
    (void)worker;
    survey_job *job = context;
    const cpu_range share = cpu_share_of(job->layout.count, task, job->tasks);
    cpu_float_survey found = {.smallest = UINT32_MAX};
    for (cpu_walk run = cpu_walk_from(&job->layout, share.first, share.count); run.length > 0;
         cpu_walk_on(&run)) {
        CPU_PICK(job->device, cpu_survey_floats)
        (job->problem->type, (const char *)job->problem->input + run.offsets[0], run.strides[0],
         run.length, &found);
    }
    job->found[task] = found;
}

static sw_group_cell survey(const cpu_device *device, const sw_reduce_problem *problem,
                            const sw_group_rules *rules) {
    if (!sw_surveys_terms(rules) || problem->layout.count == 0) {
        return sw_widest_group_cell(rules);
    }
    survey_job job = {device, problem, .layout = {.count = 1, .ndim = 1, .shape = {1}}};
    append_axis(&job.layout, problem->layout.count, problem->layout.strides[0][0]);
    for (int64_t axis = 0; axis < problem->kept.ndim; axis++) {
        append_axis(&job.layout, problem->kept.shape[axis], problem->kept.strides[0][axis]);
    }
    const int64_t threads =
        cpu_threads_for(device, job.layout.count, (int64_t)sw_type_bytes(problem->type));
    job.tasks = cpu_min(threads, MOST_SURVEYORS);
    cpu_run_tasks(job.tasks, job.tasks, survey_share, &job);
    cpu_float_survey all = job.found[0];
    for (int64_t task = 1; task < job.tasks; task++) {
        all.largest = (uint32_t)sw_max(all.largest, job.found[task].largest);
        all.smallest = (uint32_t)sw_min(all.smallest, job.found[task].smallest);
        all.specials |= job.found[task].specials;
    }
    const sw_format format = sw_format_of(problem->type);
    const int field_bit = 32 - format.exponent_bits;
    const int highest = (int)sw_max(all.largest >> field_bit, 1);
    const int lowest = (int)sw_max(sw_min(all.smallest, all.largest) >> field_bit, 1);
    const int bits = highest - lowest + format.fraction_bits + 1;
    return sw_group_cell_of(rules, sw_format_lowest(format) + highest + format.fraction_bits,
                            (bits + SW_DIGIT_BITS - 1) / SW_DIGIT_BITS, all.specials != 0);
}

/* ---- A pass --------------------------------------------------------------------------------- */

static void fill_cells(void *context, int64_t task, int64_t worker) {
    (void)worker;
    keyed_job *job = context;
    const int64_t copy = task / job->owners;
    const cpu_range own = cpu_share_of(job->table.results.count, task % job->owners, job->owners);
    cpu_group_table table = job->table;
    table.results = (cpu_range){table.results.first + own.first, own.count};
    table.words += copy * job->copy_words + own.first * table.cell.words;
    memset(table.words, 0, (size_t)(own.count * table.cell.words) * sizeof(int64_t));

    const bool reports = job->table.results.first == 0 && task % job->owners == 0;
    const int64_t all_rows = table.problem->reduction->layout.count;
    const int64_t piece = cpu_tuned(job->device, ROWS_BETWEEN_CARRIES);
    const cpu_range rows = cpu_share_of(all_rows, copy, job->copies);
    for (int64_t done = 0; done < rows.count; done += piece) {
        const cpu_range now = {rows.first + done, cpu_min(piece, rows.count - done)};
        CPU_PICK(job->device, cpu_take_by_key)(&table, now, reports ? &job->bad_keys : NULL);
        for (int64_t i = 0; all_rows > piece && i < own.count; i++) {
            sw_carry_group(table.words + i * table.cell.words, 1, &table.cell);
        }
    }
}

static void merge_copies(const keyed_job *job, int64_t *words) {
    const sw_group_rules *rules = job->table.rules;
    const int count = job->table.cell.words;
    for (int64_t copy = 1; copy < job->copies; copy++) {
        const int64_t *other = words + copy * job->copy_words;
        if (rules->finds_extreme) {
            cpu_raise_group((uint64_t *)words, (uint64_t)other[SW_GROUP_KEY],
                            (uint64_t)other[count - 1], rules->finds_position,
                            rules->search.has_second);
            continue;
        }
        for (int word = 0; word < count; word++) {
            words[word] += other[word];
        }
    }
}

static void finish_cells(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    keyed_job *job = context;
    const cpu_group_table *table = &job->table;
    const sw_group_rules *rules = table->rules;
    const sw_reduce_problem *problem = table->problem->reduction;
    char *second = sw_second_output_of(problem);
    for (int64_t i = first; i < first + count; i++) {
        int64_t *words = table->words + i * table->cell.words;
        merge_copies(job, words);
        const sw_group_result found = rules->finds_extreme
                                          ? sw_finish_group_extreme(words, 1, rules)
                                          : sw_finish_group_sums(words, 1, &table->cell, rules,
                                                                 (uint64_t)words[SW_GROUP_COUNT]);
        const int64_t result = table->results.first + i;
        if (problem->value) {
            sw_store_bits((char *)problem->value + sw_layout_offset(&problem->kept, 1, result),
                          rules->moments.result.result_width, found.value);
        }
        if (second) {
            sw_store_bits(second + sw_layout_offset(&problem->kept_second, 1, result),
                          rules->second_width, found.second);
        }
        cpu_add_faults(&job->overflows, found.overflows, result);
    }
}

/* ---- The slots ------------------------------------------------------------------------------ */

static int64_t threads_for(const cpu_device *device, const sw_reduce_problem *problem) {
    return cpu_threads_for(device, problem->layout.count * problem->columns, ELEMENT_COST);
}

static int64_t copies_worth(const cpu_device *device, const sw_by_key_problem *problem) {
    const int64_t rows = problem->reduction->layout.count;
    return cpu_max(cpu_min(threads_for(device, problem->reduction),
                           rows / ROWS_FOR_A_COPY / cpu_max(problem->groups, 1)),
                   1);
}

sw_scratch cpu_reduce_by_key_scratch(void *device, const sw_by_key_problem *problem) {
    const sw_group_rules rules = sw_group_rules_of(problem);
    sw_scratch scratch =
        sw_group_cells_scratch(&rules, (uint64_t)(problem->groups * problem->reduction->columns));
    const uint64_t all_copies =
        (uint64_t)copies_worth(device, problem) * (scratch.preferred + 2 * CPU_LINE_BYTES);
    scratch.preferred = sw_max(scratch.preferred, sw_min(all_copies, MOST_COPIES_BYTES));
    return scratch;
}

sw_status cpu_reduce_by_key(const sw_call *call, const sw_by_key_problem *problem) {
    const cpu_device *device = call->device;
    const sw_group_rules rules = sw_group_rules_of(problem);
    keyed_job job = {device, .table = {problem, &rules, survey(device, problem->reduction, &rules),
                                       .words = call->scratch}};
    const int64_t results = problem->groups * problem->reduction->columns;
    const int64_t room = (int64_t)(call->scratch_bytes / sizeof(int64_t));
    const int64_t in_pass = cpu_min(results, room / job.table.cell.words);
    /* No two copies share a cache line. */
    job.copy_words = in_pass * job.table.cell.words + CPU_LINE_BYTES / (int64_t)sizeof(int64_t);
    job.copies = cpu_max(cpu_min(copies_worth(device, problem), room / job.copy_words), 1);
    job.owners = cpu_max(cpu_min(threads_for(device, problem->reduction) / job.copies, in_pass), 1);
    cpu_range *taken = &job.table.results;
    do {
        taken->count = cpu_min(in_pass, results - taken->first);
        cpu_run_tasks(job.copies * job.owners, job.copies * job.owners, fill_cells, &job);
        cpu_run_ranges(cpu_threads_for(device, taken->count, RESULT_COST), taken->count, 1,
                       finish_cells, &job);
        taken->first += taken->count;
    } while (taken->first < results);
    const bool has_bad_keys = job.bad_keys.count > 0;
    cpu_report_faults(call, has_bad_keys ? SW_FAULT_INDEX : SW_FAULT_OVERFLOW,
                      has_bad_keys ? &job.bad_keys : &job.overflows);
    return SW_OK;
}
