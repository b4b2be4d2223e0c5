/* Checking an sw_accumulator_spec, and working out its cells. */
#include "api/accumulator/accumulator_state.h"
#include "api/ops/bins.h"
#include "api/ops/bound.h"
#include "arithmetic/exact.h"

#include <inttypes.h>

static const sw_bins_names bins_names[SW_MAX_VARIABLES] = {
#define NAMES(i)                                                                                   \
    { "spec.bins[" #i "]", "spec.bins[" #i "].flags", "spec.bins[" #i "].edges" }
    NAMES(0), NAMES(1), NAMES(2)
#undef NAMES
};

/* A cell has room for 2^63 of the largest term, and then a limb for the sign alone. */
static sw_cell_form form_of_sum(sw_reduce_op op, sw_type type, uint32_t flags) {
    const sw_type_traits traits = sw_traits_of_type(type);
    const bool is_float = traits.exponent_bits > 0;
    const int32_t power = sw_op_has(op, SW_OP_SQUARES) ? 2 : 1;
    /* Terms are multiples of 2^unit, and below 2^top. */
    const int32_t unit = power * sw_unit_exponent(type);
    const int32_t top = power * (is_float ? 1 << (traits.exponent_bits - 1) : traits.value_bits);
    return (sw_cell_form){op, type, flags, SW_CELL_LIMBS + sw_window_between(unit, top).limbs,
                          unit};
}

static sw_status read_shape(sw_accumulator_spec *spec) {
    SW_TRY(sw_check_ndim("spec", spec->ndim));
    if (spec->ndim == 0) {
        spec->ndim = 1;
        spec->shape[0] = SW_ANY_LENGTH;
    }
    SW_TRY(sw_check_axes("spec.axes", spec->axes, "spec.shape", spec->ndim));
    spec->axes = spec->axes != 0 ? spec->axes : (1U << spec->ndim) - 1;
    int64_t lengths[SW_MAX_DIMS];
    for (int32_t axis = 0; axis < SW_MAX_DIMS; axis++) {
        spec->shape[axis] = axis < spec->ndim ? spec->shape[axis] : 0;
        lengths[axis] = spec->shape[axis];
        if (lengths[axis] == SW_ANY_LENGTH && axis != __builtin_ctz(spec->axes)) {
            return sw_explain_axes(SW_FAIL(SW_ERROR_ARGUMENT,
                                           "spec.shape[%" PRId32
                                           "] is SW_ANY_LENGTH, which only the first of "
                                           "spec.axes, axis %d, may be",
                                           axis, __builtin_ctz(spec->axes)),
                                   "spec.axes", spec->axes);
        }
        lengths[axis] = lengths[axis] == SW_ANY_LENGTH ? 1 : lengths[axis];
    }
    sw_array whole;
    int64_t count = 0;
    return sw_describe_row_major("spec", NULL, SW_U8, spec->ndim, lengths, &whole, &count);
}

/* Copies the description of a table, and counts its words. */
static sw_status adopt_table(sw_accumulator *self, int32_t table, const char *name,
                             const sw_array **array) {
    sw_operand operand;
    SW_TRY(sw_check_array(name, *array, SW_READ, &operand));
    self->tables[table] = **array;
    *array = &self->tables[table];
    if (operand.count > INT64_MAX / 64) {
        return SW_FAIL(SW_ERROR_SIZE_OVERFLOW, "%s has %" PRId64 " elements, and a copy overflows",
                       name, operand.count);
    }
    self->table_words += operand.count;
    return SW_OK;
}

static sw_status read_reduction(sw_accumulator *self, sw_array *result) {
    sw_accumulator_spec *spec = &self->spec;
    SW_TRY(sw_check_real("spec", spec->type));
    SW_TRY(sw_reduce_type(spec->op, spec->type, &result->type));
    if (spec->variable_count != 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "spec.variable_count is %" PRId32 ", and a reduction has no variables",
                       spec->variable_count);
    }
    if (spec->offsets) {
        SW_TRY(adopt_table(self, 0, "spec.offsets", &spec->offsets));
        SW_TRY(sw_check_offsets_array("spec.offsets", spec->offsets));
        if (spec->ndim != 1) {
            return SW_FAIL(SW_ERROR_ARGUMENT,
                           "spec.ndim is %" PRId32 ", and an accumulator's segments need 1 axis",
                           spec->ndim);
        }
        result->shape[result->ndim++] = spec->offsets->shape[0] - 1;
    }
    const int32_t extreme_words =
        sw_finds_position(spec->op) || sw_finds_both_extremes(spec->op) ? 3 : 2;
    self->form = sw_finds_extreme(spec->op)
                     ? (sw_cell_form){spec->op, spec->type, spec->flags, extreme_words, 0}
                     : form_of_sum(spec->op, spec->type, spec->flags);
    if (sw_is_dot(self)) {
        self->form = form_of_sum(SW_SUMSQ, spec->type, 0);
        self->form.op = SW_SUM;
    } else if (sw_op_has(spec->op, SW_OP_DEVIATES)) {
        self->form = form_of_sum(SW_MEAN, spec->type, spec->flags);
        self->squares = form_of_sum(SW_SUMSQ, spec->type, spec->flags);
    } else if (sw_is_count(self)) {
        self->form = form_of_sum(SW_MEAN, spec->type, SW_SKIP_NAN);
    }
    return SW_OK;
}

static sw_status read_variable(sw_accumulator *self, int32_t i) {
    sw_bins *bins = &self->bins[i];
    SW_TRY(sw_check_real("spec.sample_types", self->spec.sample_types[i]));
    SW_TRY(sw_read_bins(&bins_names[i], self->spec.bins[i], self->spec.sample_types[i], bins));
    bins->size = sizeof *bins;
    self->spec.bins[i] = bins;
    if (bins->edges) {
        SW_TRY(adopt_table(self, i, bins_names[i].edges, &bins->edges));
        SW_TRY(sw_check_edges_array(&bins_names[i], bins));
    }
    return SW_OK;
}

static sw_status read_histogram(sw_accumulator *self, sw_array *result) {
    const sw_accumulator_spec *spec = &self->spec;
    if (spec->variable_count < 1 || spec->variable_count > SW_MAX_VARIABLES) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "spec.op is 0, for a histogram, so spec.variable_count must be 1 to %d, and "
                       "it is %" PRId32,
                       SW_MAX_VARIABLES, spec->variable_count);
    }
    if (spec->offsets) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "spec.offsets is set, and a histogram takes none");
    }
    if (result->ndim + spec->variable_count > SW_MAX_DIMS) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "the histogram keeps %" PRId32 " axes and there are %" PRId32
                       " variables, and the result can have at most %d axes",
                       result->ndim, spec->variable_count, SW_MAX_DIMS);
    }
    result->shape[result->ndim] = SW_OUTSIDE_COUNT;
    SW_TRY(sw_describe_row_major("the counts outside the bins", NULL, SW_U64, result->ndim + 1,
                                 result->shape, &self->outside, &self->counters));
    for (int32_t i = 0; i < spec->variable_count; i++) {
        SW_TRY(read_variable(self, i));
        result->shape[result->ndim++] = self->bins[i].count;
    }
    result->type = SW_U64;
    self->form = sw_counter_form;
    if (spec->type != 0) {
        SW_TRY(sw_check_real("spec", spec->type));
        SW_TRY(sw_reduce_type(SW_SUM, spec->type, &result->type));
        self->form = form_of_sum(SW_SUM, spec->type, 0);
    }
    return SW_OK;
}

sw_status sw_read_spec(const sw_accumulator_spec *given, sw_accumulator *self) {
    sw_accumulator_spec *spec = &self->spec;
    SW_TRY(sw_require(given, "spec"));
    SW_TRY(sw_read_sized("spec", given, spec, sizeof *spec));
    SW_TRY(sw_check_flags("spec.flags", spec->flags, SW_SKIP_NAN | SW_PRODUCTS));
    if (sw_is_dot(self) && (spec->flags != SW_PRODUCTS || spec->op != SW_SUM ||
                            sw_type_kind_of(spec->type) != SW_KIND_FLOAT)) {
        return SW_FAIL(
            SW_ERROR_ARGUMENT,
            "spec.flags has SW_PRODUCTS, which needs SW_SUM, a float type and no other flag");
    }
    if (spec->reserved != 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "spec.reserved is %" PRIu32 ", and must be 0",
                       spec->reserved);
    }
    spec->size = sizeof *spec;
    SW_TRY(read_shape(spec));
    sw_array result = {0};
    for (int32_t axis = 0; axis < spec->ndim; axis++) {
        if (!sw_selects_axis(spec->axes, axis)) {
            result.shape[result.ndim++] = spec->shape[axis];
        }
    }
    SW_TRY(sw_is_histogram(self) ? read_histogram(self, &result) : read_reduction(self, &result));
    for (int32_t i = spec->variable_count; i < SW_MAX_VARIABLES; i++) {
        spec->bins[i] = NULL;
        spec->sample_types[i] = 0;
    }
    SW_TRY(sw_describe_row_major("the result", NULL, result.type, result.ndim, result.shape,
                                 &self->result, &self->cells));
    const int32_t cell_words = self->form.words + self->squares.words;
    /* This leaves room for the tables, and for the rest of the exported form. */
    const __int128 words = (__int128)self->cells * cell_words + self->counters;
    if (words > INT64_MAX / 16) {
        return SW_FAIL(SW_ERROR_SIZE_OVERFLOW,
                       "a result of shape %s, with %" PRId32 " words for each element, overflows",
                       sw_tuple(result.ndim, result.shape).chars, cell_words);
    }
    self->words = (sw_array){.type = SW_I64, .ndim = 1, .shape = {(int64_t)words}, .strides = {1}};
    return SW_OK;
}

sw_status sw_check_own_offsets(const sw_accumulator *self) {
    const sw_array *table = self->spec.offsets;
    const int64_t length = self->spec.shape[0] == SW_ANY_LENGTH ? INT64_MAX : self->spec.shape[0];
    for (int64_t i = 0, least = 0; table && i < table->shape[0]; i++) {
        const int64_t offset = ((const int64_t *)table->data)[i];
        if (offset < least || offset > length) {
            return SW_FAIL(SW_ERROR_ARGUMENT,
                           "spec.offsets[%" PRId64 "] is %" PRId64 " as i64, and must be %" PRId64
                           " to %" PRId64 ": offsets may not descend or leave the array",
                           i, offset, least, length);
        }
        least = offset;
    }
    return SW_OK;
}

static void describe_table(sw_text *text, const sw_array *table, const char *what) {
    sw_append(text, "%s of checksum %016" PRIx64, what,
              sw_checksum(1, table->data, table->shape[0]));
}

static void describe_histogram(const sw_accumulator *self, sw_text *text) {
    for (int32_t i = 0; i < self->spec.variable_count; i++) {
        const sw_bins *bins = &self->bins[i];
        sw_append(text, "%s %s in %" PRId64 " bins ", i == 0 ? "a histogram of" : " and",
                  sw_type_name(self->spec.sample_types[i]), bins->count);
        if (bins->edges) {
            sw_append(text, "%swith %s ", bins->flags & SW_CLOSED ? "(closed) " : "",
                      sw_type_name(bins->edges->type));
            describe_table(text, bins->edges, "edges");
        } else {
            sw_append(text, "on the %s range [%s, %s%c",
                      bins->lo.kind == SW_BOUND_FLOAT ? "float" : "integer",
                      sw_bound_text_of(bins->lo).chars, sw_bound_text_of(bins->hi).chars,
                      bins->flags & SW_CLOSED ? ']' : ')');
        }
    }
    if (self->spec.type != 0) {
        sw_append(text, ", with %s weights", sw_type_name(self->spec.type));
    }
}

void sw_describe_accumulator(sw_accumulator *self) {
    const sw_accumulator_spec *spec = &self->spec;
    sw_text *text = &self->description;
    if (sw_is_histogram(self)) {
        describe_histogram(self, text);
    } else {
        sw_append(text, "the %s of %s", sw_is_dot(self) ? "dot" : sw_reduce_op_name(spec->op),
                  sw_type_name(spec->type));
    }
    if (spec->flags & SW_SKIP_NAN) {
        sw_append(text, ", skipping NaNs");
    }
    if (spec->offsets) {
        sw_append(text, ", in %" PRId64 " segments with ", self->cells);
        describe_table(text, spec->offsets, "offsets");
    }
    if (spec->ndim > 1 || spec->shape[0] != SW_ANY_LENGTH) {
        sw_append(text, ", along ");
        sw_append_axes(text, spec->axes);
        sw_append(text, " of shape %s", sw_tuple(spec->ndim, spec->shape).chars);
    }
}
