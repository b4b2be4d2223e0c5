#include "tests/release/fuzz/array_calls.h"

#include <spanwide/accumulator.h>

static void give(call *asked, int operand, sw_type type, sw_array shape) {
    asked->has[operand] = true;
    asked->at[operand] = shape;
    asked->at[operand].type = type;
}

static sw_array with_axis(sw_array array, int64_t length) {
    if (array.ndim < SW_MAX_DIMS) {
        array.shape[array.ndim++] = length;
    }
    return array;
}

static sw_array choose_kept_axes(choices *from, call *asked) {
    const sw_array *input = &asked->at[INPUT];
    sw_array kept = {0};
    asked->axes = (uint32_t)choose(from, rarely(from) ? 256 : 1 << input->ndim);
    for (int axis = 0; asked->axes != 0 && axis < input->ndim; axis++) {
        kept = asked->axes >> axis & 1U ? kept : with_axis(kept, input->shape[axis]);
    }
    return kept;
}

static sw_type result_type(sw_reduce_op op, sw_type input) {
    sw_type type = input;
    return sw_reduce_type(op, input, &type) == SW_OK ? type : input;
}

static void choose_reduction(choices *from, call *asked) {
    const sw_type type = asked->at[INPUT].type;
    sw_array kept = choose_kept_axes(from, asked);
    asked->variant = SW_SUM + choose(from, SW_NORM2);
    asked->flags = choose(from, 2) ? SW_SKIP_NAN : 0;
    asked->number = choose_number(from, 3);
    if (asked->at[INPUT].ndim > 0 && asked->axes <= 1 && choose(from, 2)) {
        const int64_t segments = choose_number(from, 5) & (INT64_MAX - 1);
        kept = asked->at[INPUT];
        kept.shape[0] = segments;
        give(asked, INDEX, choose(from, 2) ? SW_I32 : SW_U64,
             with_axis((sw_array){0}, segments + 1));
        asked->has_keys = asked->operation == REDUCE && choose(from, 2);
    }
    if (asked->has_keys) {
        asked->variant = SW_SUM + choose(from, SW_COUNT);
        give(asked, INDEX, choose_type(from), with_axis((sw_array){0}, asked->at[INPUT].shape[0]));
    }
    give(asked, OUTPUT, result_type((sw_reduce_op)asked->variant, type), kept);
    if (asked->variant == SW_MINMAX || asked->variant == SW_ARGMAX) {
        give(asked, SECOND_OUTPUT, type, kept);
    }
}

static void choose_histogram(choices *from, call *asked) {
    const sw_array kept = choose_kept_axes(from, asked);
    asked->number = choose_number(from, 5) ^ 1;
    asked->flags = choose(from, 2) ? SW_ACCUMULATE : 0;
    give(asked, OUTPUT, SW_U64, with_axis(kept, asked->number));
    if (choose(from, 2)) {
        give(asked, SECOND_OUTPUT, SW_U64, with_axis(kept, SW_OUTSIDE_COUNT));
    }
    if (choose(from, 2)) {
        give(asked, INDEX, choose_type(from),
             with_axis((sw_array){0}, (int64_t)((uint64_t)asked->number + 1)));
    }
    if (choose(from, 2)) {
        give(asked, WEIGHTS, choose_type(from), asked->at[INPUT]);
        asked->at[OUTPUT].type = result_type(SW_SUM, asked->at[WEIGHTS].type);
    }
}

static void choose_indexing(choices *from, call *asked) {
    const sw_array table = asked->at[INPUT];
    const bool scatters = asked->operation == SCATTER;
    sw_array values = choose_shape(from);
    const sw_type index_type = values.type;
    asked->is_along_axis = table.ndim > 0 && choose(from, 2);
    if (asked->is_along_axis) {
        asked->axes = (uint32_t)choose(from, table.ndim);
        values = table;
        values.shape[asked->axes] = choose_number(from, 5);
    }
    give(asked, INDEX, index_type, values);
    for (int axis = 1; !asked->is_along_axis && axis < table.ndim; axis++) {
        values = with_axis(values, table.shape[axis]);
    }
    give(asked, OUTPUT, table.type, scatters ? table : values);
    give(asked, INPUT, table.type, scatters ? values : table);
    asked->variant = scatters ? choose(from, SW_COMBINE_MAX + 1) : SW_COMBINE_REPLACE;
    asked->flags = choose(from, 2) ? SW_ALL_OR_NOTHING : 0;
    asked->flags |= choose(from, 2) ? SW_FROM_END : 0;
    asked->number = choose_number(from, 2);
}

call choose_call(choices *from) {
    call asked = {.operation = (operation)choose(from, OPERATION_COUNT), .has[INPUT] = true};
    asked.at[INPUT] = choose_shape(from);
    if (asked.operation == REDUCE || asked.operation == ACCUMULATE) {
        choose_reduction(from, &asked);
    } else if (asked.operation == HISTOGRAM) {
        choose_histogram(from, &asked);
    } else if (asked.operation == SCATTER || asked.operation == GATHER) {
        choose_indexing(from, &asked);
    } else {
        give(&asked, OUTPUT, asked.at[INPUT].type, asked.at[INPUT]);
        asked.has[INPUT] = asked.operation == COPY;
        asked.variant = SW_RANDOM_BITS + choose(from, 3);
        asked.number = choose_number(from, 9);
    }
    return asked;
}

/* The input is a chunk that starts at `number`, along an axis of any length. */
static sw_status accumulate(sw_stream *stream, const call *asked, const sw_array *const *at,
                            sw_resources resources) {
    const int open_axis = asked->axes ? __builtin_ctz(asked->axes) : 0;
    sw_accumulator_spec spec = {.size = sizeof spec,
                                .op = (sw_reduce_op)asked->variant,
                                .type = at[INPUT]->type,
                                .flags = asked->flags,
                                .axes = asked->axes,
                                .ndim = at[INPUT]->ndim,
                                .offsets = at[INDEX]};
    sw_update_options update = {.size = sizeof update, .resources = resources};
    const sw_round_options round = {sizeof round, resources, at[SECOND_OUTPUT], NULL, 0};
    memcpy(spec.shape, at[INPUT]->shape, sizeof spec.shape);
    spec.shape[open_axis] = SW_ANY_LENGTH;
    update.origin[open_axis] = asked->number;

    sw_accumulator *state = NULL;
    sw_status status = sw_accumulator_create(stream, &spec, &state);
    status = status ? status : sw_accumulator_update(stream, state, at[INPUT], &update);
    status = status ? status : sw_accumulator_round(stream, state, at[OUTPUT], &round);
    REQUIRE_OK(sw_accumulator_destroy(stream, state));
    return status;
}

sw_status make_call(sw_stream *stream, const call *asked, sw_scratch *query) {
    const sw_resources resources = {.query = query};
    const sw_array *at[OPERAND_COUNT];
    for (int i = 0; i < OPERAND_COUNT; i++) {
        at[i] = asked->has[i] ? &asked->at[i] : NULL;
    }
    sw_reduce_options reduce = {sizeof reduce, resources, asked->flags, asked->axes,
                                .value = at[SECOND_OUTPUT]};
    *(asked->has_keys ? &reduce.keys : &reduce.offsets) = at[INDEX];
    *(asked->has_keys ? &reduce.keys_base : &reduce.offsets_base) =
        at[INDEX] ? asked->number & 1 : 0;
    const sw_histogram_options histogram = {sizeof histogram, resources,   at[SECOND_OUTPUT],
                                            asked->flags,     asked->axes, at[WEIGHTS]};
    const sw_index_options index = {sizeof index,     resources,     asked->flags,
                                    SW_LOCALITY_AUTO, asked->number, (uint64_t)asked->variant};
    const sw_random_options random = {
        .size = sizeof random, .resources = resources, .offset = (uint64_t)asked->number};
    sw_bins bins = {.size = sizeof bins, .count = asked->number, .edges = at[INDEX]};
    if (!bins.edges) {
        bins.lo = sw_bound_i64(-1);
        bins.hi = sw_bound_i64(6);
    }
    switch (asked->operation) {
    case REDUCE:
        return sw_reduce(stream, (sw_reduce_op)asked->variant, at[OUTPUT], at[INPUT], &reduce);
    case HISTOGRAM:
        return sw_histogram(stream, at[OUTPUT], at[INPUT], &bins, &histogram);
    case SCATTER:
        return asked->is_along_axis ? sw_scatter_along_axis(stream, at[OUTPUT], at[INDEX],
                                                            at[INPUT], (int32_t)asked->axes, &index)
                                    : sw_scatter(stream, at[OUTPUT], at[INDEX], at[INPUT], &index);
    case GATHER:
        return asked->is_along_axis ? sw_gather_along_axis(stream, at[OUTPUT], at[INPUT], at[INDEX],
                                                           (int32_t)asked->axes, &index)
                                    : sw_gather(stream, at[OUTPUT], at[INPUT], at[INDEX], &index);
    case RANDOM:
        return sw_random(stream, (sw_distribution)asked->variant, at[OUTPUT], &random);
    case ACCUMULATE:
        return accumulate(stream, asked, at, resources);
    case COPY:
        return sw_copy(stream, at[OUTPUT], at[INPUT]);
    default:
        return sw_fill(stream, at[OUTPUT], "sixteen letters.");
    }
}
