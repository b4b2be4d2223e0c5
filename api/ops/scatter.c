/* Scatter and gather, which differ only in the operand that is written. */
#include "api/ops/index_problem.h"
#include "api/ops/operation.h"

#include <inttypes.h>
#include <string.h>

enum {
    TABLE,
    INDEX,
    VALUES,
    OPERAND_COUNT
};

static const struct {
    const char *name;
    const char *label; /* A trace shows this name. */
} combines[] = {[SW_COMBINE_REPLACE] = {"SW_COMBINE_REPLACE", "scatter"},
                [SW_COMBINE_ADD] = {"SW_COMBINE_ADD", "scatter add"},
                [SW_COMBINE_MIN] = {"SW_COMBINE_MIN", "scatter min"},
                [SW_COMBINE_MAX] = {"SW_COMBINE_MAX", "scatter max"}};

static sw_status check_options(const sw_index_options *options) {
    SW_TRY(sw_check_flags("options.flags", options->flags,
                          SW_UNIQUE | SW_ALL_OR_NOTHING | SW_FROM_END));
    if (options->locality != SW_LOCALITY_AUTO && options->locality != SW_LOCALITY_LOCAL &&
        options->locality != SW_LOCALITY_RANDOM) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.locality is %d, which is not an sw_locality",
                       (int)options->locality);
    }
    if (options->base != 0 && options->base != 1) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.base is %" PRId64 ", and must be 0 or 1",
                       options->base);
    }
    if (options->base == 1 && (options->flags & SW_FROM_END)) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.base is 1, and SW_FROM_END needs base 0");
    }
    return SW_OK;
}

static sw_status check_combine(uint64_t combine, bool scatters, const sw_array *table) {
    if (combine == SW_COMBINE_REPLACE) {
        return SW_OK;
    }
    if (combine >= sizeof combines / sizeof *combines) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "options.combine is %" PRIu64 ", which is not an sw_combine", combine);
    }
    if (!scatters) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "options.combine is %s, and a gather only takes SW_COMBINE_REPLACE",
                       combines[combine].name);
    }
    return sw_check_real("table", table->type);
}

/* Booleans that are only moved are handed over as bytes, so that every backend can move them. */
static sw_type type_for_backend(const sw_array *table, const sw_index_options *options) {
    return table->type == SW_BOOL && options->combine == SW_COMBINE_REPLACE ? SW_U8 : table->type;
}

static sw_status check_values_shape(sw_index_arrays arrays) {
    const int32_t index_axes = arrays.index->ndim;
    const int32_t row_axes = arrays.table->ndim - 1;
    if (index_axes + row_axes > SW_MAX_DIMS) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "index has %" PRId32 " axes and a row of table has %" PRId32
                       ", so values would need more than the limit of %d",
                       index_axes, row_axes, SW_MAX_DIMS);
    }
    int64_t shape[SW_MAX_DIMS];
    memcpy(shape, arrays.index->shape, (size_t)index_axes * sizeof *shape);
    memcpy(shape + index_axes, arrays.table->shape + 1, (size_t)row_axes * sizeof *shape);
    return sw_check_shape("values", arrays.values, index_axes + row_axes, shape);
}

/* This also makes a negative axis count from the start. */
static sw_status check_shapes_along(sw_index_arrays arrays, int32_t *axis) {
    const int32_t ndim = arrays.table->ndim;
    SW_TRY(sw_check_axis("axis", axis, "a table", arrays.table));
    if (arrays.index->ndim != ndim) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "index: ndim is %" PRId32 ", and must be the table's, %" PRId32,
                       arrays.index->ndim, ndim);
    }
    int64_t shape[SW_MAX_DIMS];
    memcpy(shape, arrays.table->shape, (size_t)ndim * sizeof *shape);
    shape[*axis] = arrays.index->shape[*axis];
    SW_TRY(sw_check_shape("index", arrays.index, ndim, shape));
    return sw_check_shape("values", arrays.values, ndim, shape);
}

static sw_status check_arrays(const sw_stream *stream, bool scatters, sw_index_arrays arrays,
                              sw_operand *operands) {
    SW_TRY(sw_check_operand(stream, "table", arrays.table, scatters ? SW_WRITE : SW_READ,
                            &operands[TABLE]));
    SW_TRY(sw_check_operand(stream, "index", arrays.index, SW_READ, &operands[INDEX]));
    SW_TRY(sw_check_operand(stream, "values", arrays.values, scatters ? SW_READ : SW_WRITE,
                            &operands[VALUES]));
    if (!sw_is_integer(arrays.index->type)) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "index has type %s, and must have an integer type",
                       sw_type_name(arrays.index->type));
    }
    SW_TRY(sw_check_type("values", arrays.values, arrays.table->type));
    if (arrays.table->ndim == 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "table: ndim is 0, and indexing needs at least 1 axis");
    }
    return SW_OK;
}

static void describe(sw_index_arrays arrays, const sw_index_options *options,
                     sw_index_problem *problem) {
    problem->size = sizeof *problem;
    problem->table = arrays.table->data;
    problem->values = arrays.values->data;
    problem->index = arrays.index->data;
    problem->width = (int64_t)sw_type_bytes(arrays.table->type);
    problem->base = options->base;
    problem->index_type = arrays.index->type;
    problem->locality = options->locality;
    problem->flags = options->flags;
    problem->type = type_for_backend(arrays.table, options);
    problem->combine = (sw_combine)options->combine;
}

static uint64_t features_of(const sw_index_options *options, bool is_along_axis) {
    return (options->combine != SW_COMBINE_REPLACE ? SW_FEATURE_COMBINE : 0) |
           (options->flags & SW_ALL_OR_NOTHING ? SW_FEATURE_ALL_OR_NOTHING : 0) |
           (options->flags & SW_FROM_END ? SW_FEATURE_FROM_END : 0) |
           (is_along_axis ? SW_FEATURE_ALONG_AXIS : 0);
}

/* Without an axis, an index names a whole row. */
static sw_status run_indexed(sw_stream *stream, sw_operation operation, sw_index_arrays arrays,
                             int32_t *axis, const sw_index_options *options) {
    const bool scatters = operation == SW_OPERATION_SCATTER;
    sw_index_options known;
    SW_TRY(sw_read_sized("options", options, &known, sizeof known));
    SW_TRY(check_options(&known));
    sw_operand operands[OPERAND_COUNT];
    SW_TRY(check_arrays(stream, scatters, arrays, operands));
    SW_TRY(axis ? check_shapes_along(arrays, axis) : check_values_shape(arrays));
    SW_TRY(check_combine(known.combine, scatters, arrays.table));
    operands[TABLE].type = type_for_backend(arrays.table, &known);
    operands[VALUES].type = 0; /* The values have the table's type. */

    sw_index_problem problem;
    const sw_request request = {.operation = operation,
                                .can_fault = true,
                                .needs = {.features = features_of(&known, axis != NULL),
                                          .combines = scatters ? SW_KNOWN(known.combine) : 0,
                                          .variant = combines[known.combine].name},
                                .label = scatters ? combines[known.combine].label : "gather",
                                .subject = arrays.values,
                                .resources = &known.resources,
                                .problems = &problem,
                                .problem_count = operands[VALUES].count > 0};
    if (request.problem_count > 0) {
        describe(arrays, &known, &problem);
        if (axis) {
            sw_lay_out_along_axis(arrays, *axis, &problem);
        } else {
            sw_lay_out_rows(arrays, &problem);
        }
    }
    return sw_submit(stream, operands, OPERAND_COUNT, &request);
}

sw_status sw_scatter(sw_stream *stream, const sw_array *table, const sw_array *index,
                     const sw_array *values, const sw_index_options *options) {
    return run_indexed(stream, SW_OPERATION_SCATTER, (sw_index_arrays){table, index, values}, NULL,
                       options);
}

sw_status sw_gather(sw_stream *stream, const sw_array *values, const sw_array *table,
                    const sw_array *index, const sw_index_options *options) {
    return run_indexed(stream, SW_OPERATION_GATHER, (sw_index_arrays){table, index, values}, NULL,
                       options);
}

sw_status sw_scatter_along_axis(sw_stream *stream, const sw_array *table, const sw_array *index,
                                const sw_array *values, int32_t axis,
                                const sw_index_options *options) {
    return run_indexed(stream, SW_OPERATION_SCATTER, (sw_index_arrays){table, index, values}, &axis,
                       options);
}

sw_status sw_gather_along_axis(sw_stream *stream, const sw_array *values, const sw_array *table,
                               const sw_array *index, int32_t axis,
                               const sw_index_options *options) {
    return run_indexed(stream, SW_OPERATION_GATHER, (sw_index_arrays){table, index, values}, &axis,
                       options);
}
