/* spanwide histogram */
#include "bins.h"
#include "chart.h"
#include "partition.h"
#include "result_type.h"

#include <math.h>

/* A file that an option names. */
typedef struct optional_file {
    const char *path;
    type_option dtype;
    host_array *array; /* once it is loaded */
} optional_file;

typedef struct counting {
    sw_bins bins; /* without its edges, which each device has its own copy of */
    optional_file edges;
    optional_file weights;
    type_option out_dtype;
    partition parts;
} counting;

static exit_status check_combination(const counting *how) {
    const sw_bins *bins = &how->bins;
    if (how->edges.path != NULL && (bins->count > 0 || bins->lo.kind != 0)) {
        return FAIL_USAGE("--edges takes the place of %s", bins->count > 0 ? "--bins" : "--range");
    }
    if (how->edges.path == NULL && bins->count == 0) {
        return FAIL_USAGE("histogram needs --bins N or --edges FILE");
    }
    if (how->edges.path == NULL && how->edges.dtype.type.stored != 0) {
        return FAIL_USAGE("--edges-dtype needs --edges FILE");
    }
    const type_option *of_weights =
        how->out_dtype.type.stored != 0 ? &how->out_dtype : &how->weights.dtype;
    if (how->weights.path == NULL && of_weights->type.stored != 0) {
        return FAIL_USAGE("%s needs --weights FILE", of_weights->name);
    }
    return EXIT_OK;
}

static exit_status parse_range(invocation *call, sw_bins *bins) {
    const char *hi = NULL;
    TRY(take_range_end(call, &hi));
    return bins_parse_range(bins, optarg, hi);
}

static exit_status parse_arguments(job *self, counting *how) {
    enum {
        OPTION_BINS = OPTION_FIRST_OF_JOB,
        OPTION_RANGE,
        OPTION_CLOSED,
        OPTION_AXIS,
        OPTION_EDGES,
        OPTION_WEIGHTS,
        OPTION_EDGES_DTYPE,
        OPTION_WEIGHTS_DTYPE,
        OPTION_OUT_DTYPE
    };
    static const struct option options[] = {
        {"bins", required_argument, NULL, OPTION_BINS},
        {"range", required_argument, NULL, OPTION_RANGE},
        {"closed", no_argument, NULL, OPTION_CLOSED},
        {"axis", required_argument, NULL, OPTION_AXIS},
        {"edges", required_argument, NULL, OPTION_EDGES},
        {"weights", required_argument, NULL, OPTION_WEIGHTS},
        {"edges-dtype", required_argument, NULL, OPTION_EDGES_DTYPE},
        {"weights-dtype", required_argument, NULL, OPTION_WEIGHTS_DTYPE},
        {"out-dtype", required_argument, NULL, OPTION_OUT_DTYPE},
        JOB_OPTIONS,
    };
    for (int code; (code = next_job_option(self, options)) != OPTIONS_END;) {
        if (code == OPTION_BINS) {
            TRY(parse_integer_option("--bins", optarg, 1, INT64_MAX, &how->bins.count));
        } else if (code == OPTION_RANGE) {
            TRY(parse_range(self->call, &how->bins));
        } else if (code == OPTION_CLOSED) {
            how->bins.flags |= SW_CLOSED;
        } else if (code == OPTION_AXIS) {
            TRY(partition_add_axis(&how->parts, optarg));
        } else if (code == OPTION_EDGES) {
            how->edges.path = optarg;
        } else if (code == OPTION_WEIGHTS) {
            how->weights.path = optarg;
        } else {
            type_option *given = code == OPTION_EDGES_DTYPE     ? &how->edges.dtype
                                 : code == OPTION_WEIGHTS_DTYPE ? &how->weights.dtype
                                                                : &how->out_dtype;
            TRY(parse_element_type(given->name, optarg, &given->type));
        }
    }
    TRY(expect_operands(self->call, 1, "FILE"));
    return check_combination(how);
}

static exit_status load_weights(job *self, counting *how, const host_array *samples,
                                element_type *sum_type) {
    optional_file *weights = &how->weights;
    TRY(job_load_real(self, "weights", weights->path, &weights->dtype, &weights->array));
    if (!host_array_take_shape(weights->array, samples)) {
        return FAIL("%s: it has shape %s, and the weights of %s need %s", weights->array->name,
                    format_shape(&weights->array->shape).text, samples->name,
                    format_shape(&samples->shape).text);
    }
    return choose_result_type(SW_SUM, weights->array, how->out_dtype.type, sum_type);
}

static sw_status queue_extremes(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                                const void *parameters) {
    (void)parameters;
    sw_reduce_options options = {.size = sizeof options, .value = &results[1]};
    return sw_reduce(stream, SW_MINMAX, &results[0], &inputs[0], &options);
}

static exit_status take_range_from_data(job *self, const host_array *samples, sw_bins *bins) {
    if (samples->count == 0) {
        bins_cover(bins, 0, 1);
        return EXIT_OK;
    }
    sw_type type = samples->type.stored;
    operation op = {
        .inputs = {samples},
        .results = {{.name = "the minimum", .type.stored = type},
                    {.name = "the maximum", .type.stored = type}},
        .queue = queue_extremes,
    };
    TRY(job_compute(self, &op));
    long double least = element_value(type, self->outcome.results[0].data);
    long double most = element_value(type, self->outcome.results[1].data);
    if (!isfinite(least) || !isfinite(most)) {
        return FAIL("%s: the range of the data is not finite, because it holds %s; give --range",
                    samples->name, isnan(least) ? "NaN" : "an infinity");
    }
    bins_cover(bins, least, most);
    return EXIT_OK;
}

static exit_status settle_bins(job *self, counting *how, const host_array *samples) {
    optional_file *edges = &how->edges;
    if (edges->path != NULL) {
        return bins_load_edges(&how->bins, self, edges->path, &edges->dtype, &edges->array);
    }
    if (how->bins.lo.kind == 0) {
        return take_range_from_data(self, samples, &how->bins);
    }
    return is_integer_type(samples->type.stored) ? EXIT_OK : bins_use_floats(&how->bins);
}

/* The inputs are the samples, and then whichever there are of the weights and the edges. */
static size_t slot_of_edges(const counting *how) {
    return how->weights.array != NULL ? 2 : 1;
}

static sw_status queue_histogram(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                                 const void *parameters) {
    const counting *how = parameters;
    sw_bins bins = how->bins;
    bins.edges = how->edges.array != NULL ? &inputs[slot_of_edges(how)] : NULL;
    sw_histogram_options options = {.size = sizeof options,
                                    .outside = &results[1],
                                    .axes = how->parts.axes,
                                    .weights = how->weights.array != NULL ? &inputs[1] : NULL};
    return sw_histogram(stream, &results[0], &inputs[0], &bins, &options);
}

static void explain_fault(const operation *op, const sw_fault *fault) {
    const counting *how = op->parameters;
    if (how->weights.array == NULL || (how->edges.array != NULL && fault->kind == SW_FAULT_EDGE)) {
        explain_bad_edges(how->edges.array, fault);
    } else {
        explain_overflow(how->weights.array, &op->results[0], fault);
    }
}

static array_shape with_last_axis(array_shape kept, int64_t length) {
    kept.lengths[kept.ndim++] = length;
    return kept;
}

/* A number for one histogram, and a flat list if there are kept axes. */
static json_t *outside_to_json(const host_array *outside, int64_t side) {
    const uint64_t *counters = host_array_at(outside, 0);
    if (outside->shape.ndim == 1) {
        return unsigned_to_json(counters[side]);
    }
    json_t *list = json_array();
    for (int64_t i = side; i < outside->count; i += SW_OUTSIDE_COUNT) {
        json_array_append_new(list, unsigned_to_json(counters[i]));
    }
    return list;
}

static void show_outcome(job *self, const counting *how) {
    const host_array *counts = &self->outcome.results[0];
    const host_array *outside = &self->outcome.results[1];
    if (self->call->json) {
        bins_report(&how->bins, how->edges.array, self->report);
        for (int64_t side = 0; side < SW_OUTSIDE_COUNT; side++) {
            json_object_set_new(self->report, outside_names[side], outside_to_json(outside, side));
        }
        job_report_elements(self, "counts", counts);
    } else if (job_prints_text(self) && counts->shape.ndim == 1) {
        print_chart(&how->bins, how->edges.array, counts, host_array_at(outside, 0));
    } else if (job_prints_text(self)) {
        print_elements(counts);
    }
}

static exit_status histogram(job *self) {
    counting how = {.bins.size = sizeof how.bins,
                    .edges.dtype.name = "--edges-dtype",
                    .weights.dtype.name = "--weights-dtype",
                    .out_dtype.name = "--out-dtype"};
    host_array *samples = NULL;
    element_type type = {.stored = SW_U64};
    TRY(parse_arguments(self, &how));
    TRY(job_load_numbers(self, self->call->operands[0], &samples));
    TRY(partition_resolve(&how.parts, self, samples));
    if (how.weights.path != NULL) {
        TRY(load_weights(self, &how, samples, &type));
    }
    TRY(settle_bins(self, &how, samples));

    operation op = {
        .inputs = {samples, how.weights.array},
        .results = {{.name = "the counts",
                     .type = type,
                     .shape = with_last_axis(how.parts.results, how.bins.count)},
                    {.name = "the counts below, above and of NaNs",
                     .type.stored = SW_U64,
                     .shape = with_last_axis(how.parts.results, SW_OUTSIDE_COUNT)}},
        .parameters = &how,
        .queue = queue_histogram,
        .explain = how.edges.array != NULL || how.weights.array != NULL ? explain_fault : NULL,
    };
    op.inputs[slot_of_edges(&how)] = how.edges.array;
    TRY(job_compute(self, &op));
    show_outcome(self, &how);
    return job_deliver(self);
}

static exit_status run_histogram(invocation *call) {
    return run_job(call, histogram);
}

const command histogram_command = {
    .name = "histogram",
    .summary = "count an array's elements into bins, or sum their weights",
    .help = "Usage: spanwide histogram FILE --bins N [--range LO HI] [OPTION...]\n"
            "       spanwide histogram FILE --edges FILE [OPTION...]\n"
            "Counts the elements into bins. It prints a bar chart with the counts below the\n"
            "range, above it and of NaNs, or writes the bins' counts as u64.\n\n"
            "  --bins N             the number of even bins\n"
            "  --range LO HI        bin [LO, HI). Integer data with two integer bounds (0 100) is\n"
            "                       binned exactly; otherwise (0.0 100.0) the edges are NumPy's.\n"
            "                       The default is the data's range, as floats, closed\n"
            "  --edges FILE         bin each [FILE[i], FILE[i + 1]), of any real type\n"
            "  --edges-dtype TYPE   the type of raw edges\n"
            "  --closed             count HI or the last edge in the last bin, as NumPy does\n"
            "  --weights FILE       one for each element: a bin is their exact sum, rounded once\n"
            "  --weights-dtype TYPE the type of raw weights\n"
            "  --out-dtype TYPE     the float type to round to (default: the weights')\n"
            "  --axis K             count along this axis, where -1 is the last; repeat it for\n"
            "                       more. Each place in the other axes has a histogram\n" JOB_HELP,
    .run = run_histogram,
};
