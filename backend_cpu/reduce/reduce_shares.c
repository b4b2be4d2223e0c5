/* This shares a reduction out by elements. The batches are laid end to end, and cut into equal
 * tasks. A batch that is cut has a meeting place, where its pieces merge, and the last to come
 * finishes it.
 *
 * Scratch holds each thread's workspace, then the meeting places, then the cuts. They begin at its
 * first whole cache line. */
#include "backend_cpu/reduce/reduction.h"
#include "backend_cpu/runtime/threads.h"

#include <pthread.h>

enum {
    /* Threads wait half a task for the last, on average. Cutting a run costs next to nothing. */
    TASKS_FOR_A_THREAD = 8,
    RUN_TASKS_FOR_A_THREAD = 32,
    RESULTS_FOR_A_RETRY = 32,    /* A column by itself reads a cache line for each element. */
    ELEMENTS_FOR_A_SEGMENT = 32, /* Starting and finishing a segment take as long as these, */
    ROWS_FOR_A_SEGMENT = 4       /* or as these rows of columns. */
};

typedef struct meeting {
    pthread_mutex_t lock;
    int64_t arrived; /* It counts the elements of each result. */
    _Alignas(CPU_LINE_BYTES) char partials[];
} meeting;

typedef struct cut {
    int64_t batch;
    int64_t position;
    meeting *place; /* A cut at position 0 has none. */
} cut;

typedef struct shares {
    cpu_reduction *reduction;
    char *workspaces;
    int64_t workspace_bytes;
    const cut *cuts;
} shares;

/* ---- Sizes ---------------------------------------------------------------------------------- */

static int64_t tasks_for(const cpu_reduction *reduction, int64_t threads) {
    return threads * (reduction->way == CPU_RUNS ? RUN_TASKS_FOR_A_THREAD : TASKS_FOR_A_THREAD);
}

static int64_t partials_bytes(const cpu_reduction *reduction) {
    return cpu_whole_lines(reduction->batch_size * cpu_partial_bytes(&reduction->rules));
}

static bool is_short(const cpu_reduction *reduction) {
    return reduction->way == CPU_PACKED || reduction->way == CPU_ESTIMATED ||
           (reduction->way == CPU_COLUMNS && reduction->problem->layout.count <= CPU_MOST_ROWS);
}

static int64_t workspace_bytes(const cpu_reduction *reduction) {
    return reduction->way == CPU_RUNS ? 0
                                      : (int64_t)sizeof(cpu_workspace) +
                                            (is_short(reduction) ? 0 : partials_bytes(reduction));
}

static int64_t meeting_bytes(const cpu_reduction *reduction) {
    return (int64_t)sizeof(meeting) + partials_bytes(reduction);
}

/* With a batch for each task, none is cut. */
static int64_t most_meetings(const cpu_reduction *reduction, int64_t tasks) {
    if (reduction->problem->offsets && !is_short(reduction)) {
        return cpu_min(reduction->batches, tasks);
    }
    return is_short(reduction) || reduction->batches >= tasks ? 0 : reduction->batches;
}

uint64_t cpu_reduction_scratch(const cpu_reduction *reduction, int64_t threads) {
    const int64_t tasks = tasks_for(reduction, threads);
    const int64_t sharing = most_meetings(reduction, tasks) * meeting_bytes(reduction) +
                            (tasks + 1) * (int64_t)sizeof(cut);
    const int64_t bytes = threads * workspace_bytes(reduction) + (threads > 1 ? sharing : 0);
    return (uint64_t)(bytes > 0 ? bytes + CPU_LINE_BYTES - SW_WORKSPACE_ALIGNMENT : 0);
}

/* ---- Doing a share -------------------------------------------------------------------------- */

static cpu_results batch_at(const cpu_reduction *reduction, int64_t index) {
    if (reduction->batch_size == 1) {
        return cpu_single_result(reduction->problem, index);
    }
    const int64_t along = index % reduction->batches_a_line * reduction->batch_size;
    cpu_results batch = cpu_single_result(
        reduction->problem, index / reduction->batches_a_line * reduction->line_length + along);
    batch.count = cpu_min(reduction->batch_size, reduction->line_length - along);
    return batch;
}

/* This fills the partials with a piece of a batch. */
static void take_piece(const cpu_reduction *reduction, cpu_workspace *space,
                       const cpu_results *batch, void *partials, int64_t first, int64_t count,
                       bool may_estimate) {
    for (int64_t i = 0; i < batch->count; i++) {
        cpu_clear_partial(cpu_partial_at(&reduction->rules, partials, i), may_estimate);
    }
    if (reduction->way == CPU_COLUMNS) {
        cpu_take_columns(reduction, space, batch, partials, first, count);
    } else if (reduction->way == CPU_BUNDLES) {
        cpu_take_bundle(reduction, space, batch, partials, first, count);
    } else {
        cpu_take_run(reduction, partials, batch->start, first, count);
    }
}

/* This does a few results that are in doubt again, and returns false if there are more. */
static bool finish_batch(cpu_reduction *reduction, const cpu_results *batch, void *partials) {
    int64_t retries = batch->count / RESULTS_FOR_A_RETRY;
    for (int64_t i = 0; i < batch->count; i++) {
        if (cpu_finish(reduction, cpu_partial_at(&reduction->rules, partials, i),
                       batch->first + i)) {
            continue;
        }
        if (retries-- == 0) {
            return false;
        }
        const cpu_results single = cpu_single_result(reduction->problem, batch->first + i);
        cpu_reduce_run(reduction, &single, false);
    }
    return true;
}

static void reduce_batches(cpu_reduction *reduction, cpu_workspace *space, int64_t first,
                           int64_t end) {
    if (reduction->way == CPU_SEGMENTS) {
        cpu_reduce_segments(reduction, space, first, end - first);
        return;
    }
    for (int64_t index = first; index < end; index++) {
        const cpu_results batch = batch_at(reduction, index);
        if (reduction->way == CPU_RUNS) {
            cpu_reduce_run(reduction, &batch, reduction->may_estimate);
        } else if (reduction->way == CPU_COLUMNS && reduction->problem->offsets &&
                   batch.length <= CPU_MOST_ROWS) {
            cpu_reduce_short_segment(reduction, space, &batch);
        } else if (is_short(reduction)) {
            cpu_reduce_short(reduction, space, &batch);
        } else {
            bool may_estimate = reduction->may_estimate;
            do {
                take_piece(reduction, space, &batch, space->partials, 0, batch.length,
                           may_estimate);
                may_estimate = false;
            } while (!finish_batch(reduction, &batch, space->partials));
        }
    }
}

/* This goes from `first` to `end`, or to the batch's own end if that is sooner. */
static void reduce_piece(cpu_reduction *reduction, cpu_workspace *space, const cut *at,
                         int64_t first, int64_t end) {
    const cpu_results batch = batch_at(reduction, at->batch);
    const int64_t count = cpu_min(end, batch.length) - first;
    if (count == 0) {
        return;
    }
    cpu_partial single;
    void *partials = space ? (void *)space->partials : &single;
    take_piece(reduction, space, &batch, partials, first, count, reduction->may_estimate);
    meeting *place = at->place;
    pthread_mutex_lock(&place->lock);
    for (int64_t i = 0; i < batch.count; i++) {
        cpu_partial *merged = cpu_partial_at(&reduction->rules, place->partials, i);
        if (place->arrived == 0) {
            cpu_clear_partial(merged, reduction->may_estimate);
        }
        cpu_merge_partials(&reduction->rules, merged,
                           cpu_partial_at(&reduction->rules, partials, i));
    }
    place->arrived += count;
    const bool is_last = place->arrived == batch.length;
    pthread_mutex_unlock(&place->lock);
    if (is_last) {
        pthread_mutex_destroy(&place->lock);
        if (!finish_batch(reduction, &batch, place->partials)) {
            reduction->is_in_doubt = true;
        }
    }
}

static void run_task(void *context, int64_t task, int64_t worker) {
    const shares *all = context;
    cpu_reduction *reduction = all->reduction;
    const cut *from = &all->cuts[task];
    const cut *to = from + 1;
    cpu_workspace *space = NULL;
    if (reduction->way != CPU_RUNS) {
        space = (cpu_workspace *)(all->workspaces + worker * all->workspace_bytes);
        cpu_prepare_workspace(reduction, space);
    }
    if (from->position > 0) {
        reduce_piece(reduction, space, from, from->position,
                     to->batch == from->batch ? to->position : INT64_MAX);
    }
    const int64_t first_whole = from->batch + (from->position > 0);
    if (first_whole < to->batch) {
        reduce_batches(reduction, space, first_whole, to->batch);
    }
    if (to->position > 0 && first_whole <= to->batch) {
        reduce_piece(reduction, space, to, 0, to->position);
    }
}

/* ---- Cutting -------------------------------------------------------------------------------- */

static __int128 work_before(const cpu_reduction *reduction, int64_t batch) {
    const sw_reduce_problem *problem = reduction->problem;
    if (!problem->offsets) {
        return (__int128)batch * problem->layout.count;
    }
    const int64_t in_segment = reduction->batches / cpu_segment_count(problem);
    const int64_t begin = cpu_offset_at(problem, batch / in_segment);
    const int64_t end = cpu_offset_at(problem, cpu_divide_up(batch, in_segment));
    return (__int128)(begin - cpu_offset_at(problem, 0)) * in_segment +
           (__int128)(end - begin) * (batch % in_segment) +
           (__int128)batch *
               (reduction->way == CPU_COLUMNS ? ROWS_FOR_A_SEGMENT : ELEMENTS_FOR_A_SEGMENT);
}

static cut cut_before(const cpu_reduction *reduction, int64_t task, int64_t tasks) {
    if (reduction->has_bad_offsets || most_meetings(reduction, tasks) == 0) {
        return (cut){.batch = (int64_t)((__int128)reduction->batches * task / tasks)};
    }
    const __int128 work = work_before(reduction, reduction->batches) * task / tasks;
    int64_t batch = 0;
    for (int64_t end = reduction->batches; end - batch > 1;) {
        const int64_t middle = batch + (end - batch) / 2;
        *(work_before(reduction, middle) <= work ? &batch : &end) = middle;
    }
    const __int128 position = work - work_before(reduction, batch);
    if (position >= batch_at(reduction, batch).length) {
        return (cut){.batch = batch + 1};
    }
    return (cut){batch, (int64_t)position & -cpu_tuned(reduction->device, CPU_MOST_ROWS), NULL};
}

void cpu_share_reduction(cpu_reduction *reduction, int64_t threads, void *scratch) {
    const cut whole[2] = {{0}, {.batch = reduction->batches}};
    shares all = {reduction, scratch, workspace_bytes(reduction), whole};
    if (scratch) {
        all.workspaces += (0 - (uintptr_t)scratch) % CPU_LINE_BYTES;
    }
    if (threads == 1) {
        run_task(&all, 0, 0);
        return;
    }
    const int64_t tasks = tasks_for(reduction, threads);
    char *unused_place = all.workspaces + threads * all.workspace_bytes;
    cut *cuts = (cut *)(unused_place + most_meetings(reduction, tasks) * meeting_bytes(reduction));
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): several threads always have scratch */
    cuts[0] = whole[0];
    cuts[tasks] = whole[1];
    for (int64_t task = 1; task < tasks; task++) {
        cut *next = &cuts[task];
        *next = cut_before(reduction, task, tasks);
        next->place = next[-1].batch == next->batch ? next[-1].place : NULL;
        if (next->position > 0 && !next->place) {
            next->place = (meeting *)unused_place;
            unused_place += meeting_bytes(reduction);
            pthread_mutex_init(&next->place->lock, NULL);
            next->place->arrived = 0;
        }
    }
    all.cuts = cuts;
    cpu_run_tasks(threads, tasks, run_task, &all);
}
