#include "conformance/harness/chunks.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum {
    MOST_CELLS = 1 << 16,
    ACCUMULATORS = 3,
    LONG_CUTS = 4, /* boxes along one axis, and along another */
    SHORT_CUTS = 2,
    BOXES = LONG_CUTS * SHORT_CUTS
};

bool conf_can_chunk(const conf_case *test) {
    /* Bad offsets and edges are met when an accumulator is made, and with each chunk. */
    bool has_bad_tables =
        test->fault.kind != SW_FAULT_NONE && test->fault.kind != SW_FAULT_OVERFLOW;
    for (int member = 0; member <= test->other_count; member++) {
        const conf_operand *table = &conf_member(test, member)->operands[ROLE_INDEX];
        has_bad_tables |= table->odds != 0 || table->pattern == PATTERN_ZIGZAG ||
                          table->pattern == PATTERN_BACKWARD;
    }
    const bool has_plain_segments = test->reduce_op == 0 || test->operands[ROLE_INDEX].type == 0 ||
                                    (test->operands[ROLE_IN].shape.ndim == 1 && test->base == 0);
    return test->op->describe_accumulator != NULL && has_plain_segments && test->status == SW_OK &&
           !has_bad_tables && (test->flags & SW_ACCUMULATE) == 0 &&
           conf_count(&test->operands[ROLE_OUT].shape) <= MOST_CELLS;
}

typedef struct chunking {
    const conf_call *call;
    conf_outcome *outcome;
    sw_bins bins[SW_MAX_VARIABLES];
    sw_accumulator_spec spec;
    sw_accumulator *accumulators[ACCUMULATORS];
} chunking;

static int64_t draw(const chunking *self, uint64_t what, int64_t limit) {
    return conf_below(conf_mix(conf_hash_text(self->call->test->name), what), limit);
}

static bool begin(chunking *self, int count) {
    const conf_call *call = self->call;
    const conf_case *test = call->test;
    const sw_array *input = &call->arrays[ROLE_IN];
    sw_accumulator_spec *spec = &self->spec;
    *spec = (sw_accumulator_spec){
        .size = sizeof *spec, .flags = test->flags, .axes = test->axes, .ndim = input->ndim};
    memcpy(spec->shape, input->shape, sizeof spec->shape);
    const int first_axis = test->axes != 0 ? __builtin_ctz(test->axes) : 0;
    spec->shape[first_axis] = draw(self, 0, 2) == 0 ? SW_ANY_LENGTH : spec->shape[first_axis];
    test->op->describe_accumulator(call, spec, self->bins);
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        ok = CONF_OK(self->outcome, sw_accumulator_create, call->stream, spec,
                     &self->accumulators[i]);
    }
    return ok;
}

static bool end(chunking *self, bool ok) {
    for (int i = 0; i < ACCUMULATORS; i++) {
        ok = CONF_OK(self->outcome, sw_accumulator_destroy, self->call->stream,
                     self->accumulators[i]) &&
             ok;
    }
    return ok;
}

typedef struct box {
    int64_t begin[SW_MAX_DIMS];
    int64_t end[SW_MAX_DIMS];
} box;

static box whole_box(const sw_array *input) {
    box whole = {{0}, {0}};
    memcpy(whole.end, input->shape, sizeof whole.end);
    return whole;
}

/* Keeps part `part` of `parts`. Cut k is anywhere in the k-th even share, so some parts are empty.
 */
static void narrow(const chunking *self, box *of, int axis, int part, int parts) {
    const int64_t first = of->begin[axis];
    const int64_t length = of->end[axis] - first;
    const int64_t share = length / (parts - 1);
    for (int cut = 0; cut < parts - 1; cut++) {
        const int64_t at =
            first + cut * share + draw(self, 10 * (uint64_t)parts + (uint64_t)cut, share + 1);
        of->begin[axis] = cut == part - 1 ? at : of->begin[axis];
        of->end[axis] = cut == part ? at : of->end[axis];
    }
}

static box box_at(const chunking *self, int number) {
    const sw_array *input = &self->call->arrays[ROLE_IN];
    box found = whole_box(input);
    if (input->ndim > 0) {
        narrow(self, &found, (int)draw(self, 1, input->ndim), number % LONG_CUTS, LONG_CUTS);
        narrow(self, &found, (int)draw(self, 2, input->ndim), number / LONG_CUTS, SHORT_CUTS);
    }
    return found;
}

static bool view_box(const chunking *self, const box *part, int slot, sw_array *view) {
    *view = self->call->arrays[slot];
    bool ok = true;
    for (int axis = 0; ok && axis < view->ndim; axis++) {
        ok = CONF_OK(self->outcome, sw_view_slice, view, axis, part->begin[axis], part->end[axis],
                     1, view);
    }
    return ok;
}

static bool update(const chunking *self, sw_accumulator *accumulator, const box *part,
                   sw_resources resources) {
    const conf_call *call = self->call;
    sw_array chunk[SW_MAX_VARIABLES];
    sw_array weights;
    sw_update_options options = {.size = sizeof options, .resources = resources};
    memcpy(options.origin, part->begin, sizeof options.origin);
    bool ok = true;
    for (int i = 0; ok && i <= call->test->other_count; i++) {
        ok = view_box(self, part, i * ROLE_COUNT + ROLE_IN, &chunk[i]);
    }
    if (ok && conf_optional(call, ROLE_WEIGHTS) != NULL) {
        ok = view_box(self, part, ROLE_WEIGHTS, &weights);
        options.weights = &weights;
    }
    return ok && CONF_OK(self->outcome, sw_accumulator_update, call->stream, accumulator, chunk,
                         &options);
}

/* For a query, this gives the most that any box asks for. */
static bool update_with_boxes(const chunking *self) {
    const sw_resources *given = &self->call->resources;
    const int boxes = self->call->arrays[ROLE_IN].ndim > 0 ? BOXES : 1;
    const int first = (int)draw(self, 3, boxes);
    sw_scratch most = {0, 0};
    bool ok = true;
    for (int turn = 0; ok && turn < boxes; turn++) {
        sw_scratch asked = {0, 0};
        const box part = box_at(self, (first + 5 * turn) % boxes);
        ok = update(self, self->accumulators[turn % ACCUMULATORS], &part,
                    (sw_resources){given->workspace, given->workspace_bytes, NULL,
                                   given->query != NULL ? &asked : NULL});
        most = (sw_scratch){asked.least > most.least ? asked.least : most.least,
                            asked.preferred > most.preferred ? asked.preferred : most.preferred};
    }
    if (given->query != NULL) {
        *given->query = most;
    }
    return ok;
}

static bool get_info(const chunking *self, sw_accumulator_info *info) {
    *info = (sw_accumulator_info){.size = sizeof *info};
    return CONF_OK(self->outcome, sw_accumulator_get_info, self->accumulators[0], info);
}

static bool merge(const chunking *self, const sw_accumulator *from) {
    return CONF_OK(self->outcome, sw_accumulator_merge, self->call->stream, self->accumulators[0],
                   from);
}

static bool merge_by_way_of_peer(const chunking *self, const sw_accumulator *from) {
    sw_stream *peer = sw_default_stream(self->call->peer);
    sw_accumulator_info info;
    sw_accumulator *imported = NULL;
    unsigned char *bytes =
        get_info(self, &info) ? conf_host_memory(self->outcome, (int64_t)info.export_bytes) : NULL;
    const bool ok =
        bytes != NULL &&
        CONF_OK(self->outcome, sw_accumulator_export, self->call->stream, from, bytes,
                info.export_bytes) &&
        CONF_OK(self->outcome, sw_accumulator_import, peer, bytes, info.export_bytes, &imported) &&
        merge(self, imported);
    free(bytes);
    return CONF_OK(self->outcome, sw_accumulator_destroy, peer, imported) && ok;
}

static bool hash_state(const chunking *self) {
    sw_accumulator_info info;
    if (!get_info(self, &info)) {
        return false;
    }
    const int64_t size = info.words.shape[0] * (int64_t)sizeof(int64_t);
    unsigned char *words = conf_host_memory(self->outcome, size);
    const bool ok = words != NULL && conf_ok(self->outcome, "sw_download of the state",
                                             sw_download(self->call->stream, words, &info.words));
    *self->call->state_hash = ok ? XXH3_64bits(words, (size_t)size) : 0;
    free(words);
    return ok;
}

static bool round_result(const chunking *self) {
    const conf_call *call = self->call;
    sw_round_options options = {
        .size = sizeof options, .resources.fault = call->resources.fault, .ddof = call->test->ddof};
    *(self->spec.op != 0 ? &options.value : &options.outside) = conf_optional(call, ROLE_EXTRA);
    return CONF_OK(self->outcome, sw_accumulator_round, call->stream, self->accumulators[0],
                   &call->arrays[ROLE_OUT], &options);
}

bool conf_call_in_chunks(const conf_call *call) {
    chunking self = {.call = call, .outcome = call->outcome};
    bool ok = begin(&self, ACCUMULATORS) && update_with_boxes(&self);
    if (ok && call->resources.query == NULL) {
        ok = merge(&self, self.accumulators[1]) &&
             merge_by_way_of_peer(&self, self.accumulators[2]) && hash_state(&self) &&
             round_result(&self);
    }
    return end(&self, ok);
}

bool conf_find_state(const conf_call *call) {
    chunking self = {.call = call, .outcome = call->outcome};
    const box whole = whole_box(&call->arrays[ROLE_IN]);
    return end(&self, begin(&self, 1) &&
                          update(&self, self.accumulators[0], &whole, (sw_resources){0}) &&
                          hash_state(&self));
}
