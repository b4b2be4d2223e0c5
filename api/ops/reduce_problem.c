#include "api/ops/reduce_problem.h"

#include "api/core/layout.h"

#include <stdlib.h>

/* The list has some axes of the input, none of length 1, with their strides in elements. */
typedef struct axis_list {
    int32_t count;
    int64_t lengths[SW_MAX_DIMS];
    int64_t strides[SW_MAX_DIMS];
    int64_t factor_strides[SW_MAX_DIMS];
    int32_t ranks[SW_MAX_DIMS]; /* These are the axes' places in the caller's order. */
} axis_list;

static void append(axis_list *axes, int64_t length, int64_t stride, int64_t factor_stride) {
    if (length != 1) {
        axes->lengths[axes->count] = length;
        axes->strides[axes->count] = stride;
        axes->factor_strides[axes->count] = factor_stride;
        axes->ranks[axes->count] = axes->count;
        axes->count++;
    }
}

/* The widest stride comes first, so that neighbouring results read neighbouring memory. */
static axis_list in_memory_order(const axis_list *axes) {
    axis_list sorted = {.count = axes->count};
    for (int32_t axis = 0; axis < axes->count; axis++) {
        int32_t place = 0;
        for (int32_t other = 0; other < axes->count; other++) {
            const int64_t wider = llabs(axes->strides[other]) - llabs(axes->strides[axis]);
            place += wider > 0 || (wider == 0 && other < axis);
        }
        sorted.lengths[place] = axes->lengths[axis];
        sorted.strides[place] = axes->strides[axis];
        sorted.factor_strides[place] = axes->factor_strides[axis];
        sorted.ranks[place] = axes->ranks[axis];
    }
    return sorted;
}

/* `output` may be NULL. Its axes that are longer than 1 are the kept ones, in the caller's
 * order. */
static void pair_with_output(const axis_list *kept, int64_t width, const sw_array *output,
                             sw_layout *layout) {
    axis_list own;
    own.count = 0;
    /* An output of no groups is empty, so its strides were not checked. */
    const bool has_strides = output && (output->ndim == 0 || output->shape[0] > 0);
    for (int32_t axis = 0; has_strides && axis < output->ndim; axis++) {
        append(&own, output->shape[axis], output->strides[axis], 0);
    }
    int64_t strides[SW_MAX_DIMS] = {0};
    for (int32_t axis = 0; axis < kept->count; axis++) {
        strides[axis] = kept->ranks[axis] < own.count ? own.strides[kept->ranks[axis]] : 0;
    }
    sw_layout_set(layout, kept->count, kept->lengths, (sw_strides){kept->strides, width},
                  (sw_strides){strides, output ? (int64_t)sw_type_bytes(output->type) : 0});
}

bool sw_can_overflow(sw_reduce_op op, sw_type type, int64_t terms) {
    const int bits = sw_traits_of_type(type).value_bits;
    return sw_op_has(op, SW_OP_INTEGRAL) && sw_type_kind_of(type) != SW_KIND_FLOAT &&
           (bits == 64 || terms >> (64 - bits) != 0);
}

/* Broadcast axes count once. */
static uint64_t distinct_elements(const sw_array *array) {
    uint64_t count = 1;
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        count *= array->strides[axis] != 0 ? (uint64_t)array->shape[axis] : 1;
    }
    return count;
}

void sw_simplify_reduction(const sw_reduction *asked, sw_reduce_problem *problem) {
    /* Backends follow the input through memory, so that is the larger of a dot's operands. */
    const bool swaps =
        asked->factor && distinct_elements(asked->factor) > distinct_elements(asked->input);
    const sw_array *input = swaps ? asked->factor : asked->input;
    const sw_array *factor = swaps ? asked->input : asked->factor;
    const sw_array *offsets = asked->options.offsets;
    const int64_t groups = asked->options.keys ? asked->result->shape[0] : 0;
    const int64_t width = (int64_t)sw_type_bytes(input->type);
    const bool finds_position = sw_finds_position(asked->op);
    const sw_array *value = finds_position ? asked->options.value : asked->result;
    const sw_array *second = finds_position ? asked->result : asked->options.value;
    problem->size = sizeof *problem;
    problem->op = asked->op;
    problem->flags = asked->options.flags;
    problem->type = input->type;
    problem->value_type = value ? value->type : input->type;
    problem->value = value ? value->data : NULL;
    problem->position = finds_position ? second->data : NULL;
    problem->maximum = sw_finds_both_extremes(asked->op) ? second->data : NULL;
    problem->offsets = offsets ? offsets->data : NULL;
    problem->offsets_stride =
        offsets ? offsets->strides[0] * (int64_t)sw_type_bytes(offsets->type) : 0;
    problem->offsets_type = offsets ? offsets->type : 0;
    problem->offsets_base = asked->options.offsets_base;
    problem->columns = 1;
    const sw_array *mean = sw_op_has(asked->op, SW_OP_DEVIATES) ? second : NULL;
    problem->ddof = asked->options.ddof;
    problem->mean = mean ? mean->data : NULL;
    problem->mean_type = mean ? mean->type : 0;

    axis_list reduced;
    axis_list kept;
    reduced.count = kept.count = 0;
    const bool splits = sw_splits_rows(asked);
    if (offsets) {
        append(&kept, offsets->shape[0] - 1, 0, 0);
    } else if (groups > 0) {
        append(&kept, groups, 0, 0);
    }
    const bool is_empty = splits && input->shape[0] == 0; /* Its strides were not checked. */
    for (int32_t axis = 0; axis < input->ndim; axis++) {
        append(sw_reduces_axis(asked, axis) ? &reduced : &kept, input->shape[axis],
               is_empty ? 0 : input->strides[axis],
               is_empty || !factor ? 0 : factor->strides[axis]);
        problem->columns *= splits && axis > 0 ? input->shape[axis] : 1;
    }
    sw_layout_set(&problem->layout, reduced.count, reduced.lengths,
                  (sw_strides){reduced.strides, width},
                  (sw_strides){reduced.factor_strides, width});
    problem->can_overflow = sw_can_overflow(asked->op, input->type, problem->layout.count);

    char *starts[2] = {input->data, factor ? factor->data : input->data};
    if (!splits && !finds_position) {
        sw_layout_reorder(&problem->layout, 0, starts);
    }
    problem->input = starts[0];
    /* An empty factor may have no address, and a backend knows a dot by one. */
    problem->factor = !factor ? NULL : is_empty && offsets ? offsets->data : starts[1];
    if (!problem->can_overflow && !splits && kept.count > 1) {
        kept = in_memory_order(&kept);
    }
    pair_with_output(&kept, width, value, &problem->kept);
    if (factor) {
        sw_layout_set(&problem->kept_second, kept.count, kept.lengths,
                      (sw_strides){kept.strides, width}, (sw_strides){kept.factor_strides, width});
    } else {
        pair_with_output(&kept, width, second, &problem->kept_second);
    }
}

void sw_simplify_by_key(const sw_reduction *asked, sw_reduce_problem *reduction,
                        sw_by_key_problem *problem) {
    const sw_array *keys = asked->options.keys;
    sw_simplify_reduction(asked, reduction);
    *problem = (sw_by_key_problem){.size = sizeof *problem,
                                   .reduction = reduction,
                                   .groups = asked->result->shape[0],
                                   .keys = keys->data,
                                   .keys_stride = (keys->shape[0] > 1 ? keys->strides[0] : 1) *
                                                  (int64_t)sw_type_bytes(keys->type),
                                   .keys_base = asked->options.keys_base,
                                   .keys_type = keys->type};
}
