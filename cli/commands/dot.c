#include "cli/commands/job_options.h"
#include "cli/commands/partition.h"
#include "cli/format/number.h"
#include "cli/stream/job_inputs.h"
#include "cli/stream/job_output.h"
#include "cli/stream/pass.h"

typedef struct dotting {
    type_option out_dtype;
    partition parts;
    source *a;
    source *b;
} dotting;

static exit_status parse_arguments(invocation *call, job *self, dotting *how) {
    enum {
        OPTION_AXIS = OPTION_FIRST_OF_JOB,
        OPTION_OUT_DTYPE
    };
    static const struct option options[] = {
        {"axis", required_argument, NULL, OPTION_AXIS},
        {"out-dtype", required_argument, NULL, OPTION_OUT_DTYPE},
        STREAMING_OPTIONS,
    };
    for (int code; (code = next_job_option(call, self, options)) != OPTIONS_END;) {
        TRY(code == OPTION_AXIS ? partition_add_axis(&how->parts, optarg)
                                : parse_type_option(&how->out_dtype, optarg));
    }
    const sw_type wanted = how->out_dtype.type;
    if (wanted != 0 && sw_type_kind_of(wanted) != SW_KIND_FLOAT) {
        return FAIL_USAGE("--out-dtype %s: a dot can only have a float type", sw_type_name(wanted));
    }
    return expect_operands(call, 2, "A B");
}

static exit_status match_shapes(const void *parameters) {
    const dotting *how = parameters;
    const host_array *a = &how->a->whole;
    const host_array *b = &how->b->whole;
    if (!source_take_shape(how->b, a)) {
        return FAIL("%s: it has shape %s, but %s has %s, and a dot needs one shape", b->name,
                    format_shape(&b->shape).text, a->name, format_shape(&a->shape).text);
    }
    return EXIT_OK;
}

static exit_status open_operands(job *self, const char *const *paths, dotting *how) {
    TRY(job_open(self, "a", &paths[0], 1, &self->dtype, &how->a));
    TRY(job_open(self, "b", &paths[1], 1, &self->dtype, &how->b));
    const host_array *a = &how->a->whole;
    const host_array *b = &how->b->whole;
    if (a->type != b->type || sw_type_kind_of(a->type) != SW_KIND_FLOAT) {
        return FAIL("%s holds %s and %s holds %s, but a dot needs one float type", a->name,
                    sw_type_name(a->type), b->name, sw_type_name(b->type));
    }
    TRY(source_prepare_pair(how->a, how->b, job_spool_limit(self)));
    return how->a->open_ended || how->b->open_ended ? EXIT_OK : match_shapes(how);
}

static sw_status queue_dot(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                           const void *parameters) {
    const dotting *how = parameters;
    const sw_reduce_options options = {.size = sizeof options, .axes = how->parts.axes};
    return sw_dot(stream, &results[0], &inputs[INPUT_DATA], &inputs[INPUT_WEIGHTS], &options);
}

/* A single number is short enough to report even with -o. */
static exit_status write_results(job *self) {
    const host_array result = job_stored(self, 0);
    if (result.shape.ndim == 0) {
        json_object_set_new(self->report, "result", element_to_json(result.type, result.data));
    } else if (job_lists_elements(self)) {
        job_report_stored(self, "result", 0, 0, 1);
    }
    return job_write_stored(self);
}

static exit_status dot(invocation *call, job *self) {
    dotting how = {.out_dtype.name = "--out-dtype"};
    TRY(parse_arguments(call, self, &how));
    TRY(open_operands(self, (const char *const *)call->operands, &how));
    TRY(partition_resolve(&how.parts, self, how.a));
    const sw_type type = how.a->whole.type;
    self->result_type = how.out_dtype.type != 0 ? how.out_dtype.type : type;
    json_object_set_new(self->must_match, "--out-dtype",
                        json_string(sw_type_name(self->result_type)));
    const pass request = {
        .data = how.a,
        .weights = how.b,
        .op = {.results = {{.name = "the result",
                            .type = self->result_type,
                            .shape = how.parts.results}},
               .parameters = &how,
               .queue = queue_dot},
        .spec = {.size = sizeof request.spec,
                 .op = SW_SUM,
                 .type = type,
                 .flags = SW_PRODUCTS,
                 .axes = how.parts.axes},
        .kept_shape = how.parts.results,
        .verify = match_shapes,
    };
    TRY(job_expect(self, 0, &request.op.results[0]));
    TRY(run_pass(self, &request));
    return self->team->rank == 0 ? write_results(self) : EXIT_OK;
}

const command dot_command = {
    .name = "dot",
    .summary = "sum the exact products of two arrays, whole or along axes",
    .help = "Usage: spanwide dot A B [--axis K]... [OPTION...]\n"
            "Sums the products of two arrays of one float type and one shape. The products and\n"
            "their sum are exact, and the result is rounded once.\n\n"
            "  --axis K             sum along this axis, where -1 is the last; repeat it for more\n"
            "  --out-dtype TYPE     the float type to round to (default: the inputs')\n" CHUNK_HELP,
    .run_job = dot,
};
