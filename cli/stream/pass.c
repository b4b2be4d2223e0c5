#include "cli/stream/pass.h"

#include "cli/progress.h"
#include "cli/stream/job_inputs.h"
#include "cli/stream/job_output.h"
#include "cli/stream/outcome_check.h"
#include "cli/stream/uploader.h"

#include <string.h>

/* The selected backend has one of these, and under --check so does the reference. */
typedef struct backend_state {
    uploader chunks;
    sw_accumulator *state;
    outcome piece;
} backend_state;

typedef struct pass_state {
    job *job;
    const team *ranks;
    const pass *request;
    chunk_plan plan;
    prefetcher *prefetched;
    backend_state backends[2];
    size_t backend_count;
    outcome ahead; /* This rank's next block of one chunk waits here for its turn. */
    block ahead_block;
    outcome patch;      /* It gathers the results of the blocks of one patch. */
    int64_t next_round; /* In a round, each rank has one chunk. */
    bool input_ended;
    sw_fault fault; /* It covers all the pieces so far. */
} pass_state;

static sw_stream *stream_of(const backend_state *self) {
    return sw_default_stream(self->chunks.target->device);
}

static exit_status backend_status(const backend_state *self, sw_status status) {
    return executor_status(self->chunks.target, status);
}

/* ---- Planning ------------------------------------------------------------------------------- */

/* A reduction's result has one element, and a histogram's has one for each bin. */
static int64_t elements_per_result(const pass *request, const host_array *result) {
    return result->shape.ndim > request->kept_shape.ndim
               ? result->shape.lengths[request->kept_shape.ndim]
               : 1;
}

/* Only the library knows the size of an exact state, so it is asked for one. A backend without
 * accumulators leaves *bytes as it was. */
static exit_status measure_state(const pass_state *self, int64_t *bytes) {
    const pass *request = self->request;
    const backend_state *selected = &self->backends[0];
    int64_t cell_bytes = sizeof(uint64_t);
    if (request->spec.type != 0) {
        sw_accumulator_spec one = {.size = sizeof one,
                                   .op = request->spec.op != 0 ? request->spec.op : SW_SUM,
                                   .type = request->spec.type,
                                   .flags = request->spec.flags};
        sw_accumulator *state = NULL;
        sw_accumulator_info info = {.size = sizeof info};
        const sw_status created = sw_accumulator_create(stream_of(selected), &one, &state);
        if (created != SW_OK) {
            return created == SW_ERROR_UNSUPPORTED ? EXIT_OK : backend_status(selected, created);
        }
        exit_status status = backend_status(selected, sw_accumulator_get_info(state, &info));
        sw_accumulator_destroy(stream_of(selected), state);
        TRY(status);
        cell_bytes *= info.words.shape[0];
    }
    int64_t cells = elements_per_result(request, &request->op.results[0]);
    *bytes = MIN(cells, ENDLESS / cell_bytes) * cell_bytes;
    return EXIT_OK;
}

static exit_status make_plan(pass_state *self) {
    const pass *request = self->request;
    chunk_plan *plan = &self->plan;
    *plan = (chunk_plan){.data = request->data,
                         .weights = request->weights,
                         .offsets = request->offsets,
                         .axes = request->spec.axes,
                         .result_count = volume_of(&request->kept_shape),
                         .buffer_bytes = self->job->buffer_bytes,
                         .spool_bytes = (int64_t)job_spool_limit(self->job),
                         .rank_count = self->ranks->size};
    for (size_t i = 0; i < MAX_RESULTS && request->op.results[i].name != NULL; i++) {
        const host_array *result = &request->op.results[i];
        plan->result_bytes += MIN(elements_per_result(request, result), ENDLESS / 16) *
                              (int64_t)element_bytes(result->type);
    }
    plan_start(plan);
    if (plan_has_choices(plan)) {
        int64_t state_bytes = ENDLESS;
        TRY(measure_state(self, &state_bytes));
        plan_choose(plan, state_bytes);
    }
    source *const inputs[] = {plan->data, plan->weights};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (!plan_can_read(plan, inputs[i])) {
            TRY(source_make_seekable(inputs[i], job_spool_limit(self->job)));
        }
    }
    return EXIT_OK;
}

/* ---- One block ------------------------------------------------------------------------------ */

/* Narrows the operation to the results of one block. */
static operation piece_of(const pass *request, const block *within) {
    operation op = request->op;
    for (size_t i = 0; i < MAX_RESULTS; i++) {
        host_array *result = &op.results[i];
        result->part_of = &request->op.results[i].shape;
        result->first += within->first_result * elements_per_result(request, result);
        for (int32_t axis = 0; axis < within->results.ndim; axis++) {
            result->shape.lengths[axis] = within->results.lengths[axis];
        }
    }
    return op;
}

static exit_status run_on(backend_state *self, const operation *op) {
    outcome_release(&self->piece);
    TRY(executor_run(self->chunks.target, op, &self->piece));
    if (self->piece.fault.kind == SW_FAULT_OVERFLOW) {
        self->piece.fault.position = position_in_whole(&op->results[0], self->piece.fault.position);
    }
    return EXIT_OK;
}

/* Moves the selected backend's piece to `to`, once the reference agrees with it. */
static exit_status take_checked_piece(pass_state *self, outcome *to) {
    *to = self->backends[0].piece;
    self->backends[0].piece = (outcome){0};
    return self->backend_count > 1
               ? compare_outcomes(self->job->selected.info.backend, to, &self->backends[1].piece)
               : EXIT_OK;
}

static void finish_chunk(pass_state *self, const chunk *done) {
    self->input_ended = done->cut_short;
    progress_add(done->inputs[INPUT_DATA].bytes);
    prefetcher_pop(self->prefetched);
}

/* All ranks compute at the start of a round. Any that did so later would keep the rest waiting. */
static exit_status work_ahead(pass_state *self, const block *current) {
    const int64_t round = current->first_chunk / self->ranks->size;
    const bool starts_round = round >= self->next_round;
    self->next_round = round + 1;
    if (!starts_round || self->ahead.count > 0) {
        return EXIT_OK;
    }
    const chunk *next = NULL;
    TRY(prefetcher_peek(self->prefetched, &next));
    if (next == NULL || next->within.accumulated) {
        return EXIT_OK;
    }
    if (!next->cut_short) {
        const operation op = piece_of(self->request, &next->within);
        for (backend_state *each = self->backends; each < self->backends + self->backend_count;
             each++) {
            TRY(uploader_lend(&each->chunks, next, prefetcher_following(self->prefetched)));
            TRY(run_on(each, &op));
            TRY(uploader_reclaim(&each->chunks));
        }
        self->ahead_block = next->within;
        TRY(take_checked_piece(self, &self->ahead));
    }
    finish_chunk(self, next);
    return EXIT_OK;
}

/* The readers find the blocks for themselves, from the same offsets. */
static exit_status expect_block(const block *found, const block *wanted) {
    if (found == NULL || found->first_chunk != wanted->first_chunk ||
        found->first_result != wanted->first_result ||
        volume_of(&found->results) != volume_of(&wanted->results)) {
        return FAIL("the offsets have changed during the run");
    }
    return EXIT_OK;
}

static exit_status collect(pass_state *self, const block *current, outcome *piece) {
    const team *ranks = self->ranks;
    const int64_t owner = current->first_chunk % ranks->size;
    if (owner == ranks->rank) {
        TRY(expect_block(self->ahead.count > 0 ? &self->ahead_block : NULL, current));
        *piece = self->ahead;
        self->ahead = (outcome){0};
    } else if (ranks->rank == 0) {
        const operation op = piece_of(self->request, current);
        TRY(outcome_allocate(piece, &op));
    }
    return ranks->send_to_root(owner, piece);
}

static exit_status create_state(const pass_state *self, backend_state *target,
                                const block *current) {
    sw_accumulator_spec spec = self->request->spec;
    spec.ndim = current->elements.shape.ndim;
    for (int32_t axis = 0; axis < spec.ndim; axis++) {
        int64_t length = current->elements.shape.lengths[axis];
        spec.shape[axis] = length == ENDLESS ? SW_ANY_LENGTH : length;
    }
    sw_accumulator_destroy(stream_of(target), target->state);
    target->state = NULL;
    const sw_status status = sw_accumulator_create(stream_of(target), &spec, &target->state);
    if (status == SW_ERROR_UNSUPPORTED) {
        return FAIL("%s; so it needs a --buffer that holds the whole input", sw_last_error());
    }
    return backend_status(target, status);
}

static exit_status update_state(const pass_state *self, backend_state *target, const chunk *next) {
    const sw_array *inputs = target->chunks.target->inputs;
    sw_update_options options = {.size = sizeof options,
                                 .weights =
                                     self->plan.weights != NULL ? &inputs[INPUT_WEIGHTS] : NULL};
    for (int32_t axis = 0; axis < next->elements.shape.ndim; axis++) {
        options.origin[axis] = next->elements.origin[axis] - next->within.elements.origin[axis];
    }
    TRY(uploader_lend(&target->chunks, next, prefetcher_following(self->prefetched)));
    TRY(backend_status(target, sw_accumulator_update(stream_of(target), target->state,
                                                     &inputs[INPUT_DATA], &options)));
    return uploader_reclaim(&target->chunks);
}

typedef struct rounding {
    sw_accumulator *state;
    const pass *request;
} rounding;

static sw_status queue_round(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                             const void *parameters) {
    (void)inputs;
    const rounding *how = parameters;
    const sw_array *second = how->request->op.results[1].name != NULL ? &results[1] : NULL;
    const bool histogram = how->request->spec.op == 0;
    sw_round_options options = {.size = sizeof options,
                                .value = histogram ? NULL : second,
                                .outside = histogram ? second : NULL,
                                .ddof = how->request->ddof};
    return sw_accumulator_round(stream, how->state, &results[0], &options);
}

static exit_status accumulate(pass_state *self, const block *current, outcome *piece) {
    const team *ranks = self->ranks;
    backend_state *const end = self->backends + self->backend_count;
    for (backend_state *each = self->backends; each < end; each++) {
        TRY(create_state(self, each, current));
    }
    int64_t number = (ranks->rank - current->first_chunk % ranks->size + ranks->size) % ranks->size;
    for (; number < current->chunk_count && !self->input_ended; number += ranks->size) {
        const chunk *next = NULL;
        TRY(prefetcher_peek(self->prefetched, &next));
        TRY(expect_block(next != NULL ? &next->within : NULL, current));
        for (backend_state *each = self->backends; each < end; each++) {
            TRY(update_state(self, each, next));
        }
        finish_chunk(self, next);
    }
    for (backend_state *each = self->backends; each < end; each++) {
        TRY(ranks->merge(stream_of(each), each->state));
        operation op = piece_of(self->request, current);
        const rounding how = {each->state, self->request};
        op.inputs[INPUT_EDGES] = NULL;
        op.parameters = &how;
        op.queue = queue_round;
        TRY(run_on(each, &op));
    }
    return take_checked_piece(self, piece);
}

/* Copies a block's results to their place in the patch. */
static exit_status gather(pass_state *self, const block *current, const outcome *piece) {
    if (current->number == 0) {
        const block all = plan_patch_of(&self->plan, current);
        const operation op = piece_of(self->request, &all);
        outcome_release(&self->patch);
        TRY(outcome_allocate(&self->patch, &op));
    }
    for (size_t i = 0; i < piece->count; i++) {
        const host_array *patch = &self->patch.results[i];
        host_array part = piece->results[i];
        part.part_of = &patch->shape;
        part.first =
            plan_place_in_patch(&self->plan, current) * elements_per_result(self->request, patch);
        const size_t width = element_bytes(part.type);
        const int64_t run = run_length(&part.shape, part.part_of, false);
        for (int64_t done = 0; done < part.count; done += run) {
            memcpy(patch->data + (size_t)position_in_whole(&part, done) * width,
                   part.data + (size_t)done * width, (size_t)run * width);
        }
    }
    return EXIT_OK;
}

/* After a fault there will be no result, but the run goes on to count them all. */
static exit_status store_piece(pass_state *self, const block *current, outcome *piece) {
    if (self->fault.kind == SW_FAULT_NONE) {
        self->fault = piece->fault;
    } else if (piece->fault.kind != SW_FAULT_NONE) {
        self->fault.count += piece->fault.count;
        self->fault.position = MIN(self->fault.position, piece->fault.position);
    }
    if (self->fault.kind != SW_FAULT_NONE) {
        return EXIT_OK;
    }
    if (current->number > 0 || !current->ends_patch) {
        TRY(gather(self, current, piece));
        piece = &self->patch;
    }
    for (size_t i = 0; i < piece->count && current->ends_patch; i++) {
        if (i == 0 && self->request->convert != NULL) {
            TRY(self->request->convert(self->request->op.parameters, &piece->results[0]));
        }
        TRY(job_store(self->job, self->request->stacked ? 0 : i, &piece->results[i]));
    }
    return EXIT_OK;
}

static exit_status run_block(pass_state *self, const block *current) {
    outcome *piece = &self->job->outcome;
    outcome_release(piece);
    TRY(work_ahead(self, current));
    if (self->input_ended) {
        return EXIT_OK;
    }
    TRY(current->accumulated ? accumulate(self, current, piece) : collect(self, current, piece));
    const bool stores = self->ranks->rank == 0 || self->request->kept_shape.ndim == 0;
    return stores ? store_piece(self, current, piece) : EXIT_OK;
}

/* ---- The whole input ------------------------------------------------------------------------ */

static exit_status run_blocks(pass_state *self) {
    const source *data = self->request->data;
    TRY(make_plan(self));
    TRY(prefetcher_start(&self->plan, &self->job->selected, self->ranks->rank, self->job->readers,
                         &self->prefetched));
    if (self->ranks->rank == 0) {
        progress_start(data->open_ended ? 0 : data->whole.bytes / (uint64_t)self->ranks->size);
    }
    block current = {0};
    TRY(plan_next(&self->plan, &current));
    while (current.chunk_count > 0 && !self->input_ended) {
        TRY(run_block(self, &current));
        TRY(plan_next(&self->plan, &current));
    }
    return EXIT_OK;
}

static void release(pass_state *self) {
    progress_erase();
    for (backend_state *each = self->backends; each < self->backends + self->backend_count;
         each++) {
        sw_accumulator_destroy(stream_of(each), each->state);
        outcome_release(&each->piece);
        uploader_release(&each->chunks);
    }
    outcome_release(&self->ahead);
    outcome_release(&self->patch);
    prefetcher_stop(self->prefetched);
}

exit_status run_pass(job *self, const pass *request) {
    TRY(job_start(self));
    pass_state run = {
        .job = self,
        .ranks = self->team,
        .request = request,
        .backends = {{.chunks = {.target = &self->selected, .plan = &run.plan}},
                     {.chunks = {.target = &self->reference, .plan = &run.plan}}},
        .backend_count = self->check ? 2 : 1,
    };
    exit_status status = run_blocks(&run);
    release(&run);
    TRY(status);
    TRY(source_check_length(request->data));
    if (request->weights != NULL) {
        TRY(source_check_length(request->weights));
    }
    job_report_sources(self);
    if (request->verify != NULL) {
        TRY(request->verify(request->op.parameters));
    }
    if (run.fault.kind != SW_FAULT_NONE) {
        request->op.explain(&request->op, &run.fault);
        return EXIT_FAILED;
    }
    return self->team->agree();
}
