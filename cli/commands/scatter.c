#include "cli/commands/job_options.h"
#include "cli/format/parse_number.h"
#include "cli/stream/job_inputs.h"
#include "cli/stream/job_output.h"

#include <inttypes.h>
#include <strings.h>

enum {
    OPTION_INDEX_DTYPE = OPTION_FIRST_OF_JOB,
    OPTION_BASE,
    OPTION_ALL_OR_NOTHING,
    OPTION_COMBINE,
    OPTION_UNIQUE
};

/* clang-format off */
#define INDEX_OPTIONS                                                                              \
    {"index-dtype", required_argument, NULL, OPTION_INDEX_DTYPE},                                  \
    {"base", required_argument, NULL, OPTION_BASE},                                                \
    {"all-or-nothing", no_argument, NULL, OPTION_ALL_OR_NOTHING},                                  \
    FILE_OPTIONS
/* clang-format on */

#define INDEX_HELP                                                                                 \
    "  --base 0|1           the index of the first row (default: 0)\n"                             \
    "  --all-or-nothing     have the backend write nothing if an index is bad, which --check\n"    \
    "                       then tests. The command gives no result either way\n"                  \
    "  --index-dtype TYPE   the type of a raw INDEX\n" JOB_HELP

typedef struct indexing {
    sw_index_options options;
    type_option index_dtype;
    host_array *table;
    host_array *index;
    array_shape values_shape; /* It is the index's shape, then that of one row of the table. */
} indexing;

static const char *const combine_names[] = {
    [SW_COMBINE_REPLACE] = "replace",
    [SW_COMBINE_ADD] = "add",
    [SW_COMBINE_MIN] = "min",
    [SW_COMBINE_MAX] = "max",
};

static exit_status parse_combine(const char *text, uint64_t *combine) {
    for (size_t i = 0; i < COUNT_OF(combine_names); i++) {
        if (strcasecmp(text, combine_names[i]) == 0) {
            *combine = i;
            return EXIT_OK;
        }
    }
    return FAIL_USAGE("--combine takes replace, add, min or max, not '%s'", text);
}

static exit_status parse_options(invocation *call, job *self, const struct option *options,
                                 indexing *how) {
    *how = (indexing){.options.size = sizeof how->options, .index_dtype.name = "--index-dtype"};
    for (int code; (code = next_job_option(call, self, options)) != OPTIONS_END;) {
        if (code == OPTION_INDEX_DTYPE) {
            TRY(parse_type_option(&how->index_dtype, optarg));
        } else if (code == OPTION_BASE) {
            TRY(parse_integer_option("--base", optarg, 0, 1, &how->options.base));
        } else if (code == OPTION_COMBINE) {
            TRY(parse_combine(optarg, &how->options.combine));
        } else {
            how->options.flags |= code == OPTION_UNIQUE ? SW_UNIQUE : SW_ALL_OR_NOTHING;
        }
    }
    return EXIT_OK;
}

static exit_status load_table_and_index(invocation *call, job *self, const char *table_role,
                                        indexing *how) {
    TRY(job_load(self, table_role, call->operands[0], &self->dtype, &how->table));
    TRY(job_load(self, "index", call->operands[1], &how->index_dtype, &how->index));
    const host_array *table = how->table;
    const host_array *index = how->index;
    if (index->type == SW_BOOL) {
        return FAIL("%s: an index cannot be bool, which NumPy would take as a mask; "
                    "numpy.flatnonzero(mask) gives its indices",
                    index->name);
    }
    if (!sw_is_integer(index->type)) {
        return FAIL("%s: an index must have an integer type, not %s", index->name,
                    sw_type_name(index->type));
    }
    if (table->shape.ndim == 0) {
        return FAIL("%s: a scalar has no rows to index", table->name);
    }
    int32_t ndim = index->shape.ndim + table->shape.ndim - 1;
    if (ndim > SW_MAX_DIMS) {
        return FAIL("the rows of %s at %s have %d dimensions together, and the limit is %d",
                    table->name, index->name, ndim, SW_MAX_DIMS);
    }
    how->values_shape = index->shape;
    for (int32_t axis = 1; axis < table->shape.ndim; axis++) {
        how->values_shape.lengths[how->values_shape.ndim++] = table->shape.lengths[axis];
    }
    return EXIT_OK;
}

static void explain_bad_index(const operation *op, const sw_fault *fault) {
    const indexing *how = op->parameters;
    const host_array *index = how->index;
    int64_t rows = how->table->shape.lengths[0];
    const number_text value = format_faulty_element(index, fault);
    print_error("%s: %" PRIu64 " %s out of range. The first, at position %" PRId64
                ", is %s, but %s has %" PRId64 " row%s, numbered from %" PRId64,
                index->name, fault->count, fault->count == 1 ? "index is" : "indices are",
                fault->position, value.text, how->table->name, rows, rows == 1 ? "" : "s",
                how->options.base);
}

static exit_status compute_and_write(job *self, const operation *op) {
    self->result_type = op->results[0].type;
    TRY(job_compute(self, op));
    return job_write_outcome(self);
}

/* ---- Scatter -------------------------------------------------------------------------------- */

static exit_status check_combine(uint64_t combine, const host_array *table) {
    if (combine != SW_COMBINE_REPLACE && sw_type_kind_of(table->type) == SW_KIND_COMPLEX) {
        return FAIL("%s: it is complex (%s), and --combine %s takes only integers and floats",
                    table->name, sw_type_name(table->type), combine_names[combine]);
    }
    return EXIT_OK;
}

static exit_status fit_values(const indexing *how, host_array *values) {
    if (values->type != how->table->type) {
        return FAIL("%s is %s, but %s is %s; scatter does not convert", values->name,
                    sw_type_name(values->type), how->table->name, sw_type_name(how->table->type));
    }
    host_array needed = {.name = values->name, .type = values->type, .shape = how->values_shape};
    TRY(host_array_measure(&needed));
    if (!host_array_take_shape(values, &needed)) {
        return FAIL("%s has shape %s, but it needs %s: one row of %s for each index in %s",
                    values->name, format_shape(&values->shape).text,
                    format_shape(&needed.shape).text, how->table->name, how->index->name);
    }
    return EXIT_OK;
}

static sw_status queue_scatter(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                               const void *parameters) {
    const indexing *how = parameters;
    return sw_scatter(stream, &results[0], &inputs[0], &inputs[1], &how->options);
}

static exit_status scatter(invocation *call, job *self) {
    static const struct option options[] = {
        {"combine", required_argument, NULL, OPTION_COMBINE},
        {"unique", no_argument, NULL, OPTION_UNIQUE},
        INDEX_OPTIONS,
    };
    indexing how;
    host_array *values = NULL;
    TRY(parse_options(call, self, options, &how));
    TRY(expect_operands(call, 3, "TARGET INDEX VALUES"));
    json_object_set_new(self->report, "combine", json_string(combine_names[how.options.combine]));
    TRY(load_table_and_index(call, self, "target", &how));
    TRY(check_combine(how.options.combine, how.table));
    TRY(job_load(self, "values", call->operands[2], &self->dtype, &values));
    TRY(fit_values(&how, values));
    operation op = {
        .inputs = {how.index, values},
        .results = {{.name = "the result", .type = how.table->type, .shape = how.table->shape}},
        .initial = how.table,
        .parameters = &how,
        .queue = queue_scatter,
        .explain = explain_bad_index,
    };
    return compute_and_write(self, &op);
}

const command scatter_command = {
    .name = "scatter",
    .summary = "put or add values into a copy of an array, at the given indices",
    .help =
        "Usage: spanwide scatter TARGET INDEX VALUES [OPTION...]\n"
        "Gives TARGET after TARGET[INDEX[i]] = VALUES[i], along its first axis. The last of\n"
        "equal indices wins. One out of range is an error. The file TARGET changes only if\n"
        "-o names it.\n\n"
        "  --combine HOW        replace (the default), or the add, min or max of the old value\n"
        "                       and all that are sent to it. A float sum is rounded once, and\n"
        "                       an integer sum wraps\n"
        "  --unique             promise that no index repeats, which is faster\n" INDEX_HELP,
    .run_job = scatter,
};

/* ---- Gather --------------------------------------------------------------------------------- */

static sw_status queue_gather(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                              const void *parameters) {
    const indexing *how = parameters;
    return sw_gather(stream, &results[0], &inputs[0], &inputs[1], &how->options);
}

static exit_status gather(invocation *call, job *self) {
    static const struct option options[] = {INDEX_OPTIONS};
    indexing how;
    TRY(parse_options(call, self, options, &how));
    TRY(expect_operands(call, 2, "SOURCE INDEX"));
    TRY(load_table_and_index(call, self, "source", &how));
    operation op = {
        .inputs = {how.table, how.index},
        .results = {{.name = "the result", .type = how.table->type, .shape = how.values_shape}},
        /* A gather that writes nothing must leave the same bits on every backend. */
        .starts_zeroed = how.options.flags & SW_ALL_OR_NOTHING,
        .parameters = &how,
        .queue = queue_gather,
        .explain = explain_bad_index,
    };
    return compute_and_write(self, &op);
}

const command gather_command = {
    .name = "gather",
    .summary = "take the elements or rows of an array at the given indices",
    .help = "Usage: spanwide gather SOURCE INDEX [OPTION...]\n"
            "Gives SOURCE[INDEX[i]] for each i, along its first axis. An index out of range,\n"
            "such as a negative one, is an error.\n\n" INDEX_HELP,
    .run_job = gather,
};
