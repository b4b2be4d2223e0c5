#include "cli/commands/bin_options.h"
#include "cli/commands/chart.h"
#include "cli/commands/data_range.h"
#include "cli/commands/density.h"
#include "cli/commands/job_options.h"
#include "cli/commands/partition.h"
#include "cli/commands/result_type.h"
#include "cli/format/parse_number.h"
#include "cli/stream/job_inputs.h"
#include "cli/stream/job_output.h"
#include "cli/stream/outcome_check.h"
#include "cli/stream/pass.h"

typedef struct optional_file {
    const char *path;
    type_option dtype;
} optional_file;

typedef struct counting {
    sw_bins bins; /* It lacks the edges, of which each device has its own copy. */
    optional_file edges_file;
    optional_file weights_file;
    type_option out_dtype;
    bool skip_nan;
    bool density;
    sw_device *host; /* It adds up the bins of a density. */
    partition parts;
    source *samples;
    source *weights; /* The weights and the edges may be NULL. */
    host_array *edges;
} counting;

static exit_status check_combination(const counting *how) {
    const sw_bins *bins = &how->bins;
    if (how->edges_file.path != NULL && (bins->count > 0 || bins->lo.kind != 0)) {
        return FAIL_USAGE("--edges takes the place of %s", bins->count > 0 ? "--bins" : "--range");
    }
    if (how->edges_file.path == NULL && bins->count == 0) {
        return FAIL_USAGE("histogram needs --bins N or --edges FILE");
    }
    if (how->edges_file.path == NULL && how->edges_file.dtype.type != 0) {
        return FAIL_USAGE("--edges-dtype needs --edges FILE");
    }
    const type_option *of_weights =
        how->out_dtype.type != 0 ? &how->out_dtype : &how->weights_file.dtype;
    if (how->weights_file.path == NULL && of_weights->type != 0) {
        return FAIL_USAGE("%s needs --weights FILE", of_weights->name);
    }
    if (how->density && how->out_dtype.type != 0 && how->out_dtype.type != SW_F64) {
        return FAIL_USAGE("--out-dtype %s: a density can only be f64",
                          sw_type_name(how->out_dtype.type));
    }
    return EXIT_OK;
}

static exit_status parse_arguments(invocation *call, job *self, counting *how) {
    enum {
        OPTION_BINS = OPTION_FIRST_OF_JOB,
        OPTION_RANGE,
        OPTION_CLOSED,
        OPTION_DENSITY,
        OPTION_SKIP_NAN,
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
        {"density", no_argument, NULL, OPTION_DENSITY},
        {"skip-nan", no_argument, NULL, OPTION_SKIP_NAN},
        {"axis", required_argument, NULL, OPTION_AXIS},
        {"edges", required_argument, NULL, OPTION_EDGES},
        {"weights", required_argument, NULL, OPTION_WEIGHTS},
        {"edges-dtype", required_argument, NULL, OPTION_EDGES_DTYPE},
        {"weights-dtype", required_argument, NULL, OPTION_WEIGHTS_DTYPE},
        {"out-dtype", required_argument, NULL, OPTION_OUT_DTYPE},
        STREAMING_OPTIONS,
    };
    for (int code; (code = next_job_option(call, self, options)) != OPTIONS_END;) {
        if (code == OPTION_BINS) {
            TRY(parse_integer_option("--bins", optarg, 1, INT64_MAX, &how->bins.count));
        } else if (code == OPTION_RANGE) {
            const char *hi = NULL;
            TRY(take_range_end(call, &hi));
            TRY(bins_parse_range(&how->bins, optarg, hi));
        } else if (code == OPTION_CLOSED) {
            how->bins.flags |= SW_CLOSED;
        } else if (code == OPTION_DENSITY) {
            how->density = true;
        } else if (code == OPTION_SKIP_NAN) {
            how->skip_nan = true;
        } else if (code == OPTION_AXIS) {
            TRY(partition_add_axis(&how->parts, optarg));
        } else if (code == OPTION_EDGES) {
            how->edges_file.path = optarg;
        } else if (code == OPTION_WEIGHTS) {
            how->weights_file.path = optarg;
        } else {
            type_option *given = code == OPTION_EDGES_DTYPE     ? &how->edges_file.dtype
                                 : code == OPTION_WEIGHTS_DTYPE ? &how->weights_file.dtype
                                                                : &how->out_dtype;
            TRY(parse_type_option(given, optarg));
        }
    }
    TRY(expect_at_least(call, 1, "FILE"));
    return check_combination(how);
}

static exit_status match_weights(const void *parameters) {
    const counting *how = parameters;
    const host_array *samples = &how->samples->whole;
    const host_array *weights = &how->weights->whole;
    if (!source_take_shape(how->weights, samples)) {
        return FAIL("%s: it has shape %s, and the weights of %s need %s", weights->name,
                    format_shape(&weights->shape).text, samples->name,
                    format_shape(&samples->shape).text);
    }
    return EXIT_OK;
}

static exit_status open_weights(job *self, counting *how, sw_type *sum_type) {
    optional_file *file = &how->weights_file;
    TRY(job_open(self, "weights", &file->path, 1, &file->dtype, &how->weights));
    TRY(job_expect_real(self, &how->weights->whole));
    TRY(source_prepare_pair(how->samples, how->weights, job_spool_limit(self)));
    if (!how->samples->open_ended && !how->weights->open_ended) {
        TRY(match_weights(how));
    }
    sw_type wanted = how->out_dtype.type;
    if (how->density) {
        wanted = sw_type_kind_of(how->weights->whole.type) == SW_KIND_FLOAT ? SW_F64 : 0;
    }
    return choose_result_type(SW_SUM, &how->weights->whole, wanted, sum_type);
}

static exit_status choose_bins(job *self, counting *how) {
    const optional_file *file = &how->edges_file;
    const bool from_data = file->path == NULL && how->bins.lo.kind == 0;
    if (file->path != NULL) {
        TRY(bins_load_edges(&how->bins, self, file->path, &file->dtype, &how->edges));
    } else if (!from_data && sw_type_kind_of(how->samples->whole.type) == SW_KIND_FLOAT) {
        TRY(bins_use_floats(&how->bins));
    }
    bins_report(&how->bins, how->edges, self->must_match);
    if (!from_data) {
        return EXIT_OK;
    }
    json_object_set_new(self->must_match, "range", json_string("that of the data"));
    return bins_cover_data(&how->bins, self, how->samples, how->skip_nan);
}

static uint32_t weight_flags(const counting *how) {
    return how->skip_nan && how->weights != NULL ? SW_SKIP_NAN : 0;
}

static sw_status queue_histogram(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                                 const void *parameters) {
    const counting *how = parameters;
    sw_bins bins = how->bins;
    bins.edges = how->edges != NULL ? &inputs[INPUT_EDGES] : NULL;
    sw_histogram_options options = {.size = sizeof options,
                                    .flags = weight_flags(how),
                                    .outside = &results[1],
                                    .axes = how->parts.axes,
                                    .weights =
                                        how->weights != NULL ? &inputs[INPUT_WEIGHTS] : NULL};
    return sw_histogram(stream, &results[0], &inputs[INPUT_DATA], &bins, &options);
}

static void explain_fault(const operation *op, const sw_fault *fault) {
    const counting *how = op->parameters;
    explain_overflow(how->weights->whole.name, &op->results[0], fault);
}

static exit_status convert_to_density(const void *parameters, host_array *piece) {
    const counting *how = parameters;
    return make_densities(how->host, &how->bins, how->edges, piece);
}

static array_shape with_last_axis(array_shape kept, int64_t length) {
    kept.lengths[kept.ndim++] = length;
    return kept;
}

static exit_status count(job *self, const counting *how, sw_type type) {
    const array_shape *kept_shape = &how->parts.results;
    sw_bins bins = how->bins;
    sw_array edges;
    if (how->edges != NULL) {
        TRY(library_status(host_array_view(how->edges, NULL, how->edges->data, &edges)));
        bins.edges = &edges;
    }
    const pass request = {
        .data = how->samples,
        .weights = how->weights,
        .op = {.inputs[INPUT_EDGES] = how->edges,
               .results = {{.name = "the counts",
                            .type = type,
                            .shape = with_last_axis(*kept_shape, bins.count)},
                           {.name = "the counts below, above and of NaNs",
                            .type = SW_U64,
                            .shape = with_last_axis(*kept_shape, SW_OUTSIDE_COUNT)}},
               .parameters = how,
               .queue = queue_histogram,
               .explain = how->weights != NULL ? explain_fault : NULL},
        .spec = {.size = sizeof request.spec,
                 .type = how->weights != NULL ? how->weights->whole.type : 0,
                 .flags = weight_flags(how),
                 .axes = how->parts.axes,
                 .variable_count = 1,
                 .bins = {&bins},
                 .sample_types = {how->samples->whole.type}},
        .kept_shape = *kept_shape,
        .verify = how->weights != NULL ? match_weights : NULL,
        .convert = how->density ? convert_to_density : NULL,
    };
    const bool shows_outside = self->json || kept_shape->ndim == 0;
    host_array whole = request.op.results[0];
    whole.type = self->result_type;
    TRY(job_expect(self, 0, &whole));
    TRY(job_expect(self, 1, shows_outside ? &request.op.results[1] : NULL));
    return run_pass(self, &request);
}

/* The counts outside are numbers for one histogram, and flat lists if there are kept axes. */
static void report_counts(job *self, const counting *how) {
    const host_array outside = job_stored(self, 1);
    bins_report(&how->bins, how->edges, self->report);
    for (int64_t side = 0; side < SW_OUTSIDE_COUNT; side++) {
        if (how->parts.results.ndim == 0) {
            json_object_set_new(self->report, outside_names[side],
                                element_to_json(outside.type, host_array_at(&outside, side)));
        } else {
            job_report_stored(self, outside_names[side], 1, side, SW_OUTSIDE_COUNT);
        }
    }
    if (job_lists_elements(self)) {
        job_report_stored(self, how->density ? "density" : "counts", 0, 0, 1);
    }
}

static exit_status write_results(job *self, const counting *how) {
    if (self->json) {
        report_counts(self, how);
    } else if (job_prints_text(self) && how->parts.results.ndim == 0) {
        const host_array counts = job_stored(self, 0);
        const host_array outside = job_stored(self, 1);
        print_chart(&how->bins, how->edges, &counts, host_array_at(&outside, 0));
        return job_conclude(self, &counts);
    }
    return job_write_stored(self);
}

static exit_status histogram(invocation *call, job *self) {
    counting how = {.bins.size = sizeof how.bins,
                    .edges_file.dtype.name = "--edges-dtype",
                    .weights_file.dtype.name = "--weights-dtype",
                    .out_dtype.name = "--out-dtype"};
    sw_type type = SW_U64;
    TRY(parse_arguments(call, self, &how));
    TRY(job_open_numbers(self, call->operands, call->operand_count, &how.samples));
    TRY(partition_resolve(&how.parts, self, how.samples));
    if (how.weights_file.path != NULL) {
        TRY(open_weights(self, &how, &type));
        json_object_set_new(self->must_match, "--out-dtype", json_string(sw_type_name(type)));
    }
    json_object_update_new(self->must_match, json_pack("{sbsb}", "--density", how.density,
                                                       "--skip-nan", how.skip_nan));
    self->result_type = how.density ? SW_F64 : type;
    TRY(choose_bins(self, &how));
    if (how.density) {
        TRY(library_status(sw_open(REFERENCE, &how.host)));
    }
    const exit_status status = count(self, &how, type);
    sw_close(how.host);
    TRY(status);
    return self->team->rank == 0 ? write_results(self, &how) : EXIT_OK;
}

const command histogram_command = {
    .name = "histogram",
    .summary = "count an array's elements into bins, or sum their weights",
    .help =
        "Usage: spanwide histogram FILE... --bins N [--range LO HI] [OPTION...]\n"
        "       spanwide histogram FILE... --edges FILE [OPTION...]\n"
        "Counts the elements into bins. It prints a bar chart with the counts below the\n"
        "range, above it and of NaNs, or writes the bins' counts as u64.\n\n"
        "  --bins N             the number of even bins\n"
        "  --range LO HI        bin [LO, HI). Integer data with two integer bounds (0 100) is\n"
        "                       binned exactly; otherwise (0.0 100.0) the edges are NumPy's.\n"
        "                       The default is the data's range, as floats, closed\n"
        "  --edges FILE         bin each [FILE[i], FILE[i + 1]), of integers or floats\n"
        "  --edges-dtype TYPE   the type of raw edges\n"
        "  --closed             count HI or the last edge in the last bin, as NumPy does\n"
        "  --density            divide each bin by its width and by the sum of the bins, in f64\n"
        "  --skip-nan           leave NaNs out of the data's range, and NaN weights out of sums\n"
        "  --weights FILE       one for each element: a bin is their exact sum, rounded once\n"
        "  --weights-dtype TYPE the type of raw weights\n"
        "  --out-dtype TYPE     the float type to round to (default: the weights')\n"
        "  --axis K             count along this axis, where -1 is the last; repeat it for\n"
        "                       more. Each place in the other axes has a "
        "histogram\n" STREAMING_HELP,
    .run_job = histogram,
};
