/* The product of a sparse matrix, in compressed rows, and a table. */
#include "api/core/layout.h"
#include "api/ops/operation.h"
#include "api/ops/reduce_checks.h"

#include <inttypes.h>
#include <string.h>

enum {
    RESULT,
    OFFSETS,
    INDICES,
    WEIGHTS,
    TABLE,
    OPERAND_COUNT
};

typedef struct sparse_arrays {
    const sw_array *result;
    const sw_array *offsets;
    const sw_array *indices;
    const sw_array *weights;
    const sw_array *table;
} sparse_arrays;

static sw_status check_matrix(const sw_stream *stream, sparse_arrays arrays, sw_operand *operands) {
    const sw_array *indices = arrays.indices;
    SW_TRY(sw_check_operand(stream, "offsets", arrays.offsets, SW_READ, &operands[OFFSETS]));
    SW_TRY(sw_check_offsets_array("offsets", arrays.offsets));
    SW_TRY(sw_check_operand(stream, "indices", indices, SW_READ, &operands[INDICES]));
    if (!sw_is_integer(indices->type) || sw_type_bytes(indices->type) < 4) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "indices has type %s, and must have a 32- or 64-bit integer type",
                       sw_type_name(indices->type));
    }
    if (indices->ndim != 1) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "indices: ndim is %" PRId32 ", and must be 1",
                       indices->ndim);
    }
    if (!arrays.weights) {
        return SW_OK;
    }
    SW_TRY(sw_check_operand(stream, "weights", arrays.weights, SW_READ, &operands[WEIGHTS]));
    SW_TRY(sw_check_type("weights", arrays.weights, arrays.table->type));
    return sw_check_shape("weights", arrays.weights, 1, indices->shape);
}

static sw_status check_arrays(const sw_stream *stream, sparse_arrays arrays, sw_operand *operands) {
    const sw_array *table = arrays.table;
    SW_TRY(sw_check_operand(stream, "table", table, SW_READ, &operands[TABLE]));
    if (sw_type_kind_of(table->type) != SW_KIND_FLOAT) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "table has type %s, and must have a float type",
                       sw_type_name(table->type));
    }
    if (table->ndim == 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "table: ndim is 0, and indexing needs at least 1 axis");
    }
    SW_TRY(check_matrix(stream, arrays, operands));
    SW_TRY(sw_check_operand(stream, "result", arrays.result, SW_WRITE, &operands[RESULT]));
    SW_TRY(sw_check_sum_type("result", arrays.result, table->type));
    int64_t shape[SW_MAX_DIMS];
    memcpy(shape, table->shape, sizeof shape);
    shape[0] = arrays.offsets->shape[0] - 1;
    return sw_check_shape("result", arrays.result, table->ndim, shape);
}

/* A stride that leads to no element has not been checked, and may be anything. */
static int64_t first_stride(const sw_array *array) {
    return array && array->shape[0] > 1 ? array->strides[0] * (int64_t)sw_type_bytes(array->type)
                                        : 0;
}

static void describe(sparse_arrays arrays, const sw_sparse_options *options,
                     sw_sparse_problem *problem) {
    const sw_array *table = arrays.table;
    *problem = (sw_sparse_problem){.size = sizeof *problem,
                                   .flags = options->flags,
                                   .type = table->type,
                                   .result_type = arrays.result->type,
                                   .offsets_type = arrays.offsets->type,
                                   .index_type = arrays.indices->type,
                                   .result = arrays.result->data,
                                   .offsets = arrays.offsets->data,
                                   .indices = arrays.indices->data,
                                   .weights = arrays.weights ? arrays.weights->data : NULL,
                                   .table = table->data,
                                   .segments = arrays.result->shape[0],
                                   .entries = arrays.indices->shape[0],
                                   .slots = table->shape[0],
                                   .base = options->base,
                                   .result_stride = first_stride(arrays.result),
                                   .offsets_stride = first_stride(arrays.offsets),
                                   .index_stride = first_stride(arrays.indices),
                                   .weight_stride = first_stride(arrays.weights),
                                   .slot_stride = first_stride(table)};
    sw_layout_set(&problem->row, table->ndim - 1, table->shape + 1,
                  problem->slots > 0 ? sw_strides_of(table, 1) : (sw_strides){0},
                  sw_strides_of(arrays.result, 1));
}

sw_status sw_sparse_product(sw_stream *stream, const sw_array *result, const sw_array *offsets,
                            const sw_array *indices, const sw_array *weights, const sw_array *table,
                            const sw_sparse_options *options) {
    const sparse_arrays arrays = {result, offsets, indices, weights, table};
    sw_sparse_options known;
    SW_TRY(sw_read_sized("options", options, &known, sizeof known));
    SW_TRY(sw_check_flags("options.flags", known.flags, SW_ACCUMULATE));
    if (known.base != 0 && known.base != 1) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "options.base is %" PRId64 ", and must be 0 or 1",
                       known.base);
    }
    sw_operand operands[OPERAND_COUNT] = {0};
    SW_TRY(check_arrays(stream, arrays, operands));
    sw_sparse_problem problem;
    if (operands[RESULT].count > 0) {
        describe(arrays, &known, &problem);
    }
    const sw_request request = {.operation = SW_OPERATION_SPARSE_PRODUCT,
                                .can_fault = true,
                                .label = "sparse product",
                                .subject = result,
                                .resources = &known.resources,
                                .problems = &problem,
                                .problem_count = operands[RESULT].count > 0};
    return sw_submit(stream, operands, OPERAND_COUNT, &request);
}
