/* spanwide reduce */
#include "job.h"
#include "number.h"

#include <strings.h>

typedef struct reduction {
    sw_reduce_op op;
    uint32_t flags;
    type_option out_dtype;
} reduction;

#define LISTED(enumerator, value, name) " " name
#define OP_NAMES SW_REDUCE_OPS(LISTED)

static bool finds_position(sw_reduce_op op) {
    return op == SW_ARGMIN || op == SW_ARGMAX;
}

static exit_status parse_op(const char *text, sw_reduce_op *op) {
#define ENUMERATED(enumerator, value, name) enumerator,
    static const sw_reduce_op ops[] = {SW_REDUCE_OPS(ENUMERATED)};
#undef ENUMERATED
    for (size_t i = 0; i < COUNT_OF(ops); i++) {
        if (strcasecmp(text, sw_reduce_op_name(ops[i])) == 0) {
            *op = ops[i];
            return EXIT_OK;
        }
    }
    return FAIL_USAGE("unknown operation '%s'. The operations are" OP_NAMES, text);
}

static exit_status parse_arguments(job *self, reduction *how) {
    enum {
        OPTION_SKIP_NAN = OPTION_FIRST_OF_JOB,
        OPTION_OUT_DTYPE
    };
    static const struct option options[] = {
        {"skip-nan", no_argument, NULL, OPTION_SKIP_NAN},
        {"out-dtype", required_argument, NULL, OPTION_OUT_DTYPE},
        JOB_OPTIONS,
    };
    for (int code; (code = next_job_option(self, options)) != OPTIONS_END;) {
        if (code == OPTION_SKIP_NAN) {
            how->flags |= SW_SKIP_NAN;
        } else {
            TRY(parse_element_type(how->out_dtype.name, optarg, &how->out_dtype.type));
        }
    }
    TRY(expect_operands(self->call, 2, "OP FILE"));
    return parse_op(self->call->operands[0], &how->op);
}

static exit_status choose_result_type(const reduction *how, const host_array *input,
                                      element_type *type) {
    TRY(library_status(sw_reduce_type(how->op, input->type.stored, &type->stored)));
    element_type wanted = how->out_dtype.type;
    if (wanted.stored == 0 || same_element_type(wanted, *type)) {
        return EXIT_OK;
    }
    bool any_float = how->op == SW_SUM && sw_type_kind_of(type->stored) == SW_KIND_FLOAT;
    if (!any_float || sw_type_kind_of(wanted.stored) != SW_KIND_FLOAT) {
        return FAIL_USAGE("--out-dtype %s: the %s of %s can only be %s", element_type_name(wanted),
                          sw_reduce_op_name(how->op), element_type_name(input->type),
                          any_float ? "a float type" : element_type_name(*type));
    }
    *type = wanted;
    return EXIT_OK;
}

static sw_status queue_reduce(sw_stream *stream, const sw_array *results, const sw_array *inputs,
                              const void *parameters) {
    const reduction *how = parameters;
    sw_reduce_options options = {
        .size = sizeof options,
        .flags = how->flags,
        .value = finds_position(how->op) ? &results[1] : NULL,
    };
    return sw_reduce(stream, how->op, &results[0], &inputs[0], &options);
}

static void explain_overflow(const operation *op, const sw_fault *fault) {
    (void)fault;
    const reduction *how = op->parameters;
    print_error("%s: overflow: the %s does not fit in %s", op->inputs[0]->name,
                sw_reduce_op_name(how->op), element_type_name(op->results[0].type));
}

static exit_status reduce(job *self) {
    reduction how = {.out_dtype.name = "--out-dtype"};
    host_array *input = NULL;
    TRY(parse_arguments(self, &how));
    json_object_set_new(self->report, "op", json_string(sw_reduce_op_name(how.op)));
    TRY(job_load_numbers(self, self->call->operands[1], &input));
    if (input->count == 0 && how.op != SW_SUM) {
        return FAIL("%s: an empty array has no %s", input->name, sw_reduce_op_name(how.op));
    }

    operation op = {
        .inputs = {input},
        .results = {{.name = "the result"}},
        .parameters = &how,
        .queue = queue_reduce,
        .explain = explain_overflow,
    };
    TRY(choose_result_type(&how, input, &op.results[0].type));
    if (finds_position(how.op)) {
        op.results[1] = (host_array){.name = "the extreme", .type.stored = input->type.stored};
    }
    TRY(job_compute(self, &op));

    const host_array *results = self->outcome.results;
    for (size_t i = 0; i < self->outcome.count; i++) {
        json_object_set_new(self->report, i == 0 ? "result" : "value",
                            element_to_json(results[i].type, results[i].data));
    }
    if (job_prints_text(self)) {
        puts(format_element(results[0].type.stored, results[0].data).text);
    }
    return job_deliver(self);
}

static exit_status run_reduce(invocation *call) {
    return run_job(call, reduce);
}

const command reduce_command = {
    .name = "reduce",
    .summary = "reduce an array to its exact sum, an extreme or its position",
    .help =
        "Usage: spanwide reduce OP FILE [OPTION...]\n"
        "Reduces the whole array. OP is one of:" OP_NAMES "\n"
        "A sum is exact, then rounded once. A position is the first, counted row-major.\n\n"
        "  --skip-nan           leave NaNs out; the other elements keep their positions\n"
        "  --out-dtype TYPE     round a float sum to this float type, not the input's\n" JOB_HELP,
    .run = run_reduce,
};
