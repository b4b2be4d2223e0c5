/* sw_accumulator_update: where a chunk lies in the whole, and so which cells it reaches. */
#include "api/accumulator/accumulator_state.h"
#include "api/core/layout.h"
#include "api/ops/joint_histogram.h"

#include <inttypes.h>

typedef struct placed_chunk {
    const sw_accumulator *accumulator;
    const sw_array *array;
    sw_update_options options;
    int64_t count;
    bool is_flat; /* A flat chunk stands for a stretch of the whole array's one axis. */
} placed_chunk;

static sw_status check_box(const placed_chunk *chunk) {
    const sw_accumulator_spec *spec = &chunk->accumulator->spec;
    const int64_t *origin = chunk->options.origin;
    if (!chunk->is_flat && chunk->array->ndim != spec->ndim) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "chunk has %" PRId32 " axes, and the accumulator's array has %" PRId32,
                       chunk->array->ndim, spec->ndim);
    }
    /* Each step along the axis of any length has this many elements. The product wraps only if a
     * later length is 0. */
    uint64_t others = 1;
    for (int32_t axis = 0; axis < spec->ndim; axis++) {
        others *= spec->shape[axis] == SW_ANY_LENGTH ? 1 : (uint64_t)spec->shape[axis];
    }
    const int64_t longest = INT64_MAX / (others > 0 ? (int64_t)others : 1);
    for (int32_t axis = 0; axis < SW_MAX_DIMS; axis++) {
        const int64_t length = axis >= spec->ndim ? 0
                               : chunk->is_flat   ? chunk->count
                                                  : chunk->array->shape[axis];
        const int64_t end = spec->shape[axis] == SW_ANY_LENGTH ? longest : spec->shape[axis];
        if (origin[axis] < 0 || origin[axis] > end - length) {
            return SW_FAIL(SW_ERROR_ARGUMENT,
                           "options.origin[%" PRId32 "] is %" PRId64 " and chunk has %" PRId64
                           " along that axis, where the accumulator's array has room for %" PRId64,
                           axis, origin[axis], length, end);
        }
    }
    return SW_OK;
}

/* Narrows an array whose first axes are the kept ones to the chunk's share of those. */
static sw_array share_of(const placed_chunk *chunk, sw_array view) {
    const sw_accumulator_spec *spec = &chunk->accumulator->spec;
    for (int32_t axis = 0, kept = 0; axis < spec->ndim; axis++) {
        if (!sw_selects_axis(spec->axes, axis)) {
            view.shape[kept] = chunk->array->shape[axis];
            if (view.shape[kept] > 0 && chunk->accumulator->cells > 0) {
                view.data = (int64_t *)view.data + chunk->options.origin[axis] * view.strides[kept];
            }
            kept++;
        }
    }
    return view;
}

static uint32_t axes_of(const placed_chunk *chunk) {
    return chunk->is_flat ? 0 : chunk->accumulator->spec.axes;
}

/* ---- Histograms ----------------------------------------------------------------------------- */

static sw_status update_histogram(sw_stream *stream, const placed_chunk *chunk) {
    const sw_accumulator *self = chunk->accumulator;
    sw_bins bins[SW_MAX_VARIABLES];
    sw_array edges[SW_MAX_VARIABLES];
    sw_variable variables[SW_MAX_VARIABLES];
    for (int32_t i = 0; i < self->spec.variable_count; i++) {
        bins[i] = self->bins[i];
        if (bins[i].edges) {
            edges[i] = sw_view_table(self, i);
            bins[i].edges = &edges[i];
        }
        variables[i] = (sw_variable){&chunk->array[i], &bins[i]};
    }
    sw_array counts = share_of(chunk, sw_view_cells(self, &self->result));
    counts.type = sw_is_weighted(self) ? SW_I64 : SW_U64;
    const sw_array outside = share_of(chunk, sw_view_counters(self));
    const sw_histogram_options options = {.size = sizeof options,
                                          .resources = chunk->options.resources,
                                          .outside = &outside,
                                          .flags = SW_ACCUMULATE | self->spec.flags,
                                          .axes = axes_of(chunk),
                                          .weights = chunk->options.weights};
    return sw_count_chunk(stream, &counts, variables, self->spec.variable_count, &options,
                          sw_is_weighted(self) ? &self->form : NULL);
}

/* ---- Reductions ----------------------------------------------------------------------------- */

/* A chunk may start within one segment, hold some whole, and end within another. A variance takes
 * each of those twice: into the cells of its means, and into those of its squares. */
typedef struct reduction_work {
    const sw_cell_form *form;
    sw_array cells;
    size_t count;
    sw_reduce_problem chunks[2 * 3];
    sw_accumulate_problem problems[2 * 3];
} reduction_work;

/* Positions count row-major from 0, unless the caller then changes that. */
static sw_accumulate_problem *add_problem(reduction_work *work, const sw_array *input,
                                          const sw_array *factor, uint32_t axes,
                                          const sw_array *offsets, const sw_array *cells) {
    const sw_cell_form *form = work->form;
    const sw_reduction asked = {
        .op = form->op,
        .result = cells,
        .input = input,
        .factor = factor,
        .options = {.flags = form->flags, .axes = axes, .value = cells, .offsets = offsets}};
    sw_reduce_problem *chunk = &work->chunks[work->count];
    sw_simplify_reduction(&asked, chunk);
    chunk->value_type = input->type;
    chunk->position = chunk->maximum = NULL;
    chunk->can_overflow = 0;
    sw_accumulate_problem *problem = &work->problems[work->count++];
    *problem = (sw_accumulate_problem){
        .size = sizeof *problem,
        .form = *form,
        .chunk = chunk,
        .positions = {chunk->layout.count, 1, {chunk->layout.count}, {{1}}}};
    return problem;
}

static void plan_box(reduction_work *work, const placed_chunk *chunk) {
    const sw_accumulator *self = chunk->accumulator;
    const sw_array cells = share_of(chunk, work->cells);
    sw_accumulate_problem *problem =
        add_problem(work, chunk->array, chunk->options.weights, axes_of(chunk), NULL, &cells);
    int64_t lengths[SW_MAX_DIMS];
    int64_t steps[SW_MAX_DIMS];
    int64_t step = 1;
    for (int32_t axis = self->spec.ndim - 1; axis >= 0; axis--) {
        const bool is_reduced = sw_selects_axis(self->spec.axes, axis);
        lengths[axis] = !is_reduced ? 1 : chunk->is_flat ? chunk->count : chunk->array->shape[axis];
        steps[axis] = step;
        if (is_reduced) {
            problem->first += chunk->options.origin[axis] * step;
            step *= self->spec.shape[axis];
        }
    }
    sw_layout_set(&problem->positions, self->spec.ndim, lengths, (sw_strides){steps, 1},
                  (sw_strides){0});
}

/* Views elements [first, first + count) of an array of one axis. */
static sw_array stretch_of(sw_array array, int64_t first, int64_t count) {
    array.data = (char *)array.data + first * array.strides[0] * (int64_t)sw_type_bytes(array.type);
    array.shape[0] = count;
    return array;
}

/* Adds the problem of the elements [begin, end) of the whole array. */
static sw_accumulate_problem *add_stretch(reduction_work *work, const placed_chunk *chunk,
                                          int64_t begin, int64_t end, const sw_array *offsets,
                                          const sw_array *cells) {
    const sw_array *factors = chunk->options.weights;
    const int64_t first = begin - chunk->options.origin[0];
    const sw_array input = stretch_of(*chunk->array, first, end - begin);
    const sw_array factor = factors ? stretch_of(*factors, first, end - begin) : input;
    return add_problem(work, &input, factors ? &factor : NULL, 0, offsets, cells);
}

/* Counts the offsets that are below `limit`. */
static int64_t offsets_below(const sw_array *table, uint64_t limit) {
    const uint64_t *offsets = table->data;
    int64_t low = 0;
    for (int64_t high = table->shape[0]; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (offsets[middle] < limit) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void plan_part_of_segment(reduction_work *work, const placed_chunk *chunk, int64_t segment) {
    const sw_accumulator *self = chunk->accumulator;
    if (segment < 0 || segment >= self->cells) {
        return;
    }
    const int64_t *offsets = (const int64_t *)self->spec.offsets->data + segment;
    const int64_t origin = chunk->options.origin[0];
    const int64_t begin = offsets[0] > origin ? offsets[0] : origin;
    const int64_t end = offsets[1] < origin + chunk->count ? offsets[1] : origin + chunk->count;
    if (begin < end) {
        const sw_array cell = stretch_of(work->cells, segment, 1);
        add_stretch(work, chunk, begin, end, NULL, &cell)->first = begin - offsets[0];
    }
}

static void plan_segments(reduction_work *work, const placed_chunk *chunk) {
    const sw_accumulator *self = chunk->accumulator;
    const int64_t *offsets = self->spec.offsets->data;
    const int64_t origin = chunk->options.origin[0];
    /* Offsets `first` to `last` lie within the chunk or at its ends. There are none if first >
     * last. */
    const int64_t first = offsets_below(self->spec.offsets, (uint64_t)origin);
    const int64_t last =
        offsets_below(self->spec.offsets, (uint64_t)(origin + chunk->count) + 1) - 1;
    plan_part_of_segment(work, chunk, first - 1);
    if (first < last && offsets[first] < offsets[last]) {
        const sw_array own = stretch_of(sw_view_table(self, 0), first, last - first + 1);
        const sw_array cells = stretch_of(work->cells, first, last - first);
        add_stretch(work, chunk, offsets[first], offsets[last], &own, &cells);
        work->chunks[work->count - 1].offsets_base = offsets[first];
    }
    if (first <= last) {
        plan_part_of_segment(work, chunk, last);
    }
}

static sw_status update_reduction(sw_stream *stream, const placed_chunk *chunk,
                                  sw_operand operands[3]) {
    const sw_accumulator *self = chunk->accumulator;
    const sw_array *factors = chunk->options.weights;
    if (factors) {
        SW_TRY(sw_check_operand(stream, "options.weights", factors, SW_READ, &operands[2]));
        SW_TRY(sw_check_shape("options.weights", factors, chunk->array->ndim, chunk->array->shape));
    }
    reduction_work work;
    work.count = 0;
    for (int turn = 0; chunk->count > 0 && turn <= sw_is_variance(self); turn++) {
        work.form = turn == 0 ? &self->form : &self->squares;
        work.cells = (turn == 0 ? sw_view_cells : sw_view_squares)(self, &self->result);
        (self->spec.offsets ? plan_segments : plan_box)(&work, chunk);
    }
    const sw_request request = {.operation = SW_OPERATION_ACCUMULATE,
                                .label = "accumulate",
                                .subject = chunk->array,
                                .resources = &chunk->options.resources,
                                .problems = work.problems,
                                .problem_count = work.count};
    return sw_submit(stream, operands, 3, &request);
}

/* ---- The call ------------------------------------------------------------------------------- */

static sw_status check_types(const sw_stream *stream, const placed_chunk *chunk) {
    const sw_accumulator_spec *spec = &chunk->accumulator->spec;
    const sw_array *weights = chunk->options.weights;
    sw_operand operand;
    for (int32_t i = 0; i < spec->variable_count; i++) {
        SW_TRY(sw_check_typed_operand(stream, "chunk", &chunk->array[i], SW_READ,
                                      spec->sample_types[i], &operand));
    }
    if (sw_is_weighted(chunk->accumulator) || sw_is_dot(chunk->accumulator)) {
        SW_TRY(sw_check_typed_operand(stream, "options.weights", weights, SW_READ, spec->type,
                                      &operand));
    } else if (weights) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.weights is set, and the accumulator is for %s",
                       chunk->accumulator->description.chars);
    }
    return sw_is_histogram(chunk->accumulator) ? SW_OK
                                               : sw_check_type("chunk", chunk->array, spec->type);
}

sw_status sw_accumulator_update(sw_stream *stream, sw_accumulator *self, const sw_array *array,
                                const sw_update_options *options) {
    placed_chunk chunk = {.accumulator = self, .array = array};
    sw_operand operands[3] = {0};
    SW_TRY(sw_read_sized("options", options, &chunk.options, sizeof chunk.options));
    SW_TRY(sw_check_accumulator(stream, "accumulator", self, &operands[0]));
    SW_TRY(sw_check_operand(stream, "chunk", array, SW_READ, &operands[1]));
    chunk.count = operands[1].count;
    chunk.is_flat = self->spec.ndim == 1 && !self->spec.offsets;
    SW_TRY(check_types(stream, &chunk));
    SW_TRY(check_box(&chunk));
    return sw_is_histogram(self) ? update_histogram(stream, &chunk)
                                 : update_reduction(stream, &chunk, operands);
}
