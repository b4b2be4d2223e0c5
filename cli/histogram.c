/* spanwide histogram */
#include "bins.h"
#include "job.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const outside_names[SW_OUTSIDE_COUNT] = {
    [SW_OUTSIDE_BELOW] = "below",
    [SW_OUTSIDE_ABOVE] = "above",
    [SW_OUTSIDE_NAN] = "nan",
};

static exit_status parse_arguments(job *self, sw_bins *bins) {
    enum {
        OPTION_BINS = OPTION_FIRST_OF_JOB,
        OPTION_RANGE,
        OPTION_CLOSED
    };
    static const struct option options[] = {
        {"bins", required_argument, NULL, OPTION_BINS},
        {"range", required_argument, NULL, OPTION_RANGE},
        {"closed", no_argument, NULL, OPTION_CLOSED},
        JOB_OPTIONS,
    };
    invocation *call = self->call;
    for (int code; (code = next_job_option(self, options)) != OPTIONS_END;) {
        if (code == OPTION_BINS) {
            TRY(parse_integer_option("--bins", optarg, 1, INT64_MAX, &bins->count));
        } else if (code == OPTION_CLOSED) {
            bins->flags |= SW_CLOSED;
        } else if (optind < call->argc) {
            /* HI is taken from getopt, which would read a negative one as an option. */
            TRY(bins_parse_range(bins, optarg, call->argv[optind++]));
        } else {
            return FAIL_USAGE("--range needs two values, LO and HI");
        }
    }
    TRY(expect_operands(call, 1, "FILE"));
    return bins->count > 0 ? EXIT_OK : FAIL_USAGE("histogram needs --bins N");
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

static sw_status queue_histogram(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                                 const void *bins) {
    sw_histogram_options options = {.size = sizeof options, .outside = &results[1]};
    return sw_histogram(stream, &results[0], &inputs[0], bins, &options);
}

/* Widths are in characters, and a number has under 64. */
typedef struct chart_columns {
    int edge;
    int count;
    uint64_t tallest;
} chart_columns;

static void widen(int *width, number_text number) {
    int length = (int)strlen(number.text);
    *width = length > *width ? length : *width;
}

static chart_columns measure_chart(const sw_bins *bins, const uint64_t *counts,
                                   const uint64_t *outside) {
    chart_columns columns = {0};
    for (int64_t bin = 0; bin < bins->count; bin++) {
        widen(&columns.edge, format_edge(bins, bin));
        columns.tallest = counts[bin] > columns.tallest ? counts[bin] : columns.tallest;
    }
    widen(&columns.edge, format_edge(bins, bins->count));
    widen(&columns.count, format_integer(columns.tallest));
    for (size_t i = 0; i < SW_OUTSIDE_COUNT; i++) {
        widen(&columns.count, format_integer(outside[i]));
    }
    return columns;
}

static void print_chart(const sw_bins *bins, const uint64_t *counts, const uint64_t *outside) {
    static const char full_bar[] = "########################################";
    chart_columns columns = measure_chart(bins, counts, outside);
    number_text upper = format_edge(bins, 0);
    for (int64_t bin = 0; bin < bins->count; bin++) {
        number_text lower = upper;
        upper = format_edge(bins, bin + 1);
        bool closed = bin == bins->count - 1 && (bins->flags & SW_CLOSED) != 0;
        printf("[%*s, %*s%c  %*" PRIu64, columns.edge, lower.text, columns.edge, upper.text,
               closed ? ']' : ')', columns.count, counts[bin]);
        if (counts[bin] > 0) {
            /* Rounded up, so that only an empty bin has no bar. */
            double share = (double)counts[bin] / (double)columns.tallest;
            printf("  %.*s", (int)ceil(share * (sizeof full_bar - 1)), full_bar);
        }
        putchar('\n');
    }
    for (size_t i = 0; i < SW_OUTSIDE_COUNT; i++) {
        printf("%-*s  %*" PRIu64 "\n", 2 * columns.edge + (int)strlen("[, )"), outside_names[i],
               columns.count, outside[i]);
    }
}

static void add_to_report(job *self, const sw_bins *bins, const uint64_t *outside) {
    json_object_update_new(self->report,
                           json_pack("{sos[oo]sssb}", "bins", signed_to_json(bins->count), "range",
                                     bound_to_json(bins->lo), bound_to_json(bins->hi), "rule",
                                     bins->lo.kind == SW_BOUND_INTEGER ? "integer" : "float",
                                     "closed", (bins->flags & SW_CLOSED) != 0));
    for (size_t i = 0; i < SW_OUTSIDE_COUNT; i++) {
        json_object_set_new(self->report, outside_names[i], unsigned_to_json(outside[i]));
    }
    job_report_elements(self, "counts", &self->outcome.results[0]);
}

static exit_status histogram(job *self) {
    sw_bins bins = {.size = sizeof bins};
    host_array *samples = NULL;
    TRY(parse_arguments(self, &bins));
    TRY(job_load_numbers(self, self->call->operands[0], &samples));
    if (bins.lo.kind == 0) {
        TRY(take_range_from_data(self, samples, &bins));
    } else if (!is_integer_type(samples->type.stored)) {
        TRY(bins_use_floats(&bins));
    }
    operation op = {
        .inputs = {samples},
        .results = {{.name = "the counts", .type.stored = SW_U64, .shape = {1, {bins.count}}},
                    {.name = "the counts below, above and of NaNs",
                     .type.stored = SW_U64,
                     .shape = {1, {SW_OUTSIDE_COUNT}}}},
        .parameters = &bins,
        .queue = queue_histogram,
    };
    TRY(job_compute(self, &op));

    const uint64_t *outside = host_array_at(&self->outcome.results[1], 0);
    add_to_report(self, &bins, outside);
    if (job_prints_text(self)) {
        print_chart(&bins, host_array_at(&self->outcome.results[0], 0), outside);
    }
    return job_deliver(self);
}

static exit_status run_histogram(invocation *call) {
    return run_job(call, histogram);
}

const command histogram_command = {
    .name = "histogram",
    .summary = "count an array's elements into even bins",
    .help = "Usage: spanwide histogram FILE --bins N [--range LO HI] [--closed] [OPTION...]\n"
            "Counts the elements into N even bins. It prints a bar chart with the counts below\n"
            "the range, above it and of NaNs, or writes the bins' counts as u64.\n\n"
            "  --bins N             the number of bins\n"
            "  --range LO HI        bin [LO, HI). Integer data with two integer bounds (0 100) is\n"
            "                       binned exactly; otherwise (0.0 100.0) the edges are NumPy's.\n"
            "                       The default is the data's range, as floats, closed\n"
            "  --closed             count HI in the last bin, as NumPy does\n" JOB_HELP,
    .run = run_histogram,
};
