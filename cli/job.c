#include "job.h"

#include "npy.h"
#include "number.h"

#include <inttypes.h>
#include <string.h>

#define REFERENCE "cpu_ref"

enum {
    PIECE_BYTES = 1 << 20
};

exit_status run_job(invocation *call, exit_status (*steps)(job *self)) {
    job self = {
        .call = call,
        .dtype.name = "--dtype",
        .report = json_pack("{ss}", "command", call->command->name),
    };
    exit_status status = steps(&self);
    output_discard(&self.output);
    worker_close(&self.reference);
    worker_close(&self.selected);
    outcome_release(&self.outcome);
    for (size_t i = 0; i < self.input_count; i++) {
        storage_release(&self.inputs[i].memory);
    }
    json_decref(self.report);
    return status;
}

int next_job_option(job *self, const struct option *options) {
    for (;;) {
        int code = next_option(self->call, options);
        switch (code) {
        case OPTION_OUTPUT:
            self->output_path = optarg;
            break;
        case OPTION_CHECK:
            self->check = true;
            break;
        case OPTION_DTYPE:
            if (parse_element_type(self->dtype.name, optarg, &self->dtype.type) != EXIT_OK) {
                finish(EXIT_USAGE);
            }
            break;
        case OPTIONS_END:
            if (self->call->json && self->output_path != NULL &&
                is_standard_output(self->output_path)) {
                finish(FAIL_USAGE("--json and -o %s would both go to standard output",
                                  self->output_path));
            }
            return code;
        default:
            return code;
        }
    }
}

static json_t *describe_array(const host_array *array) {
    json_t *shape = json_array();
    for (int32_t axis = 0; axis < array->shape.ndim; axis++) {
        json_array_append_new(shape, signed_to_json(array->shape.lengths[axis]));
    }
    return json_pack("{ssso}", "dtype", element_type_name(array->type), "shape", shape);
}

exit_status job_load(job *self, const char *role, const char *path, const type_option *type,
                     host_array **array) {
    if (strcmp(path, "-") == 0) {
        if (self->read_standard_input) {
            return FAIL_USAGE("only one file can come from standard input");
        }
        self->read_standard_input = true;
    }
    *array = &self->inputs[self->input_count++];
    TRY(load_array(path, type, *array));
    json_t *description = describe_array(*array);
    set_json_path(description, "file", path);
    json_object_set_new(self->report, role, description);
    return EXIT_OK;
}

exit_status job_load_real(job *self, const char *role, const char *path, const type_option *type,
                          host_array **array) {
    TRY(job_load(self, role, path, type, array));
    if (sw_type_kind_of((*array)->type.stored) == SW_KIND_COMPLEX) {
        return FAIL("%s: it is complex (%s), and %s takes only integers and floats", (*array)->name,
                    element_type_name((*array)->type), self->call->command->name);
    }
    return EXIT_OK;
}

exit_status job_load_numbers(job *self, const char *path, host_array **array) {
    return job_load_real(self, "input", path, &self->dtype, array);
}

/* Comes after the files are loaded, so that a bad one does not wait for a GPU driver to start. */
static exit_status start(job *self) {
    if (self->output_path != NULL) {
        TRY(output_open(&self->output, self->output_path));
    }
    TRY(worker_open(&self->selected, self->call->backend));
    return self->check ? worker_open(&self->reference, REFERENCE) : EXIT_OK;
}

static number_text format_bits(sw_type type, const unsigned char *element) {
    number_text result = {"0x"};
    size_t width = sw_type_bytes(type);
    for (size_t i = 0; i < width; i++) {
        sprintf(result.text + 2 + 2 * i, "%02x", element[NATIVE_ORDER == '<' ? width - 1 - i : i]);
    }
    return result;
}

static exit_status compare_arrays(const char *backend, int64_t first, const host_array *got,
                                  const host_array *wanted) {
    if (memcmp(got->data, wanted->data, got->bytes) == 0) {
        return EXIT_OK;
    }
    size_t byte = 0;
    while (got->data[byte] == wanted->data[byte]) {
        byte++;
    }
    sw_type type = got->type.stored;
    int64_t position = (int64_t)(byte / element_bytes(got->type));
    const void *ours = host_array_at(got, position);
    const void *theirs = host_array_at(wanted, position);
    return FAIL("check failed at position %" PRId64 " of %s: %s gives %s (%s), but " REFERENCE
                " gives %s (%s)",
                first + position, got->name, backend, format_element(type, ours).text,
                format_bits(type, ours).text, format_element(type, theirs).text,
                format_bits(type, theirs).text);
}

static exit_status compare_outcomes(const char *backend, int64_t first, const outcome *got,
                                    const outcome *wanted) {
    const sw_fault *ours = &got->fault;
    const sw_fault *theirs = &wanted->fault;
    if (ours->kind != theirs->kind || ours->count != theirs->count ||
        ours->position != theirs->position) {
        return FAIL("check failed on the faults: %s reports %" PRIu64 " (kind %" PRIu64
                    ", first at position %" PRId64 "), but " REFERENCE " reports %" PRIu64
                    " (kind %" PRIu64 ", first at position %" PRId64 ")",
                    backend, ours->count, ours->kind, ours->position, theirs->count, theirs->kind,
                    theirs->position);
    }
    /* Bad edges leave the results unwritten. */
    for (size_t i = 0; i < got->count && ours->kind != SW_FAULT_EDGE; i++) {
        TRY(compare_arrays(backend, first, &got->results[i], &wanted->results[i]));
    }
    return EXIT_OK;
}

static exit_status check_outcome(job *self, const operation *op) {
    outcome wanted;
    exit_status status = worker_run(&self->reference, op, &wanted);
    if (status == EXIT_OK) {
        status = compare_outcomes(self->selected.info.backend, op->first, &self->outcome, &wanted);
    }
    outcome_release(&wanted);
    return status;
}

exit_status job_compute(job *self, const operation *op) {
    if (self->selected.device == NULL) {
        TRY(start(self));
    }
    outcome_release(&self->outcome);
    TRY(worker_run(&self->selected, op, &self->outcome));
    if (self->check) {
        TRY(check_outcome(self, op));
    }
    if (self->outcome.fault.kind != SW_FAULT_NONE) {
        op->explain(op, &self->outcome.fault);
        return EXIT_FAILED;
    }
    return EXIT_OK;
}

static void print_report(job *self, const host_array *result) {
    json_t *description = describe_array(result);
    set_json_path(description, "file", self->output_path);
    json_object_update_new(self->report,
                           json_pack("{sosssisb}", "output", description, "backend",
                                     self->selected.info.backend, "device",
                                     self->selected.info.ordinal, "checked", self->check));
    print_json(json_incref(self->report));
}

/* A failure ends the run, so that no more pieces are made for a full disk. */
static exit_status write_piece(job *self, const host_array *piece, const host_array *whole,
                               int64_t first) {
    FILE *stream = self->output.stream;
    if (first == 0) {
        npy_write_header(stream, whole);
    }
    fwrite(piece->data, 1, piece->bytes, stream);
    return ferror(stream) ? output_flush(&self->output) : EXIT_OK;
}

static exit_status conclude(job *self, const host_array *result) {
    if (self->output_path != NULL) {
        TRY(output_flush(&self->output));
    }
    if (self->call->json) {
        print_report(self, result);
    }
    /* Before the file is replaced, since a run that fails must leave it alone. */
    TRY(flush_standard_output());
    if (self->check && !self->call->json) {
        const char *backend = self->selected.info.backend;
        fprintf(stderr, "check passed: %s gives the same bits as %s\n", backend,
                strcmp(backend, REFERENCE) == 0 ? "itself; select another backend to test that one"
                                                : REFERENCE);
    }
    return self->output_path != NULL ? output_commit(&self->output) : EXIT_OK;
}

exit_status job_deliver(job *self) {
    const host_array *result = &self->outcome.results[0];
    if (self->output_path != NULL) {
        TRY(write_piece(self, result, result, 0));
    }
    return conclude(self, result);
}

static exit_status deliver_piece(job *self, const host_array *whole, int64_t first) {
    const host_array *piece = &self->outcome.results[0];
    if (self->output_path != NULL) {
        return write_piece(self, piece, whole, first);
    }
    if (job_prints_text(self)) {
        print_piece(piece, &whole->shape, first);
        return flush_standard_output();
    }
    if (first == 0) {
        json_object_set_new(self->report, "result", json_array());
    }
    json_t *elements = elements_to_json(piece);
    json_array_extend(json_object_get(self->report, "result"), elements);
    json_decref(elements);
    return EXIT_OK;
}

exit_status job_deliver_in_pieces(job *self, operation *op, const host_array *whole) {
    TRY(start(self));
    TRY(output_check_room(&self->output, whole->bytes));
    const int64_t most = PIECE_BYTES / (int64_t)element_bytes(whole->type);
    op->results[0] = *whole;
    op->first = 0;
    do {
        int64_t length = whole->count - op->first < most ? whole->count - op->first : most;
        op->results[0].shape = (array_shape){1, {length}};
        TRY(job_compute(self, op));
        TRY(deliver_piece(self, whole, op->first));
        op->first += length;
    } while (op->first < whole->count);
    return conclude(self, whole);
}

bool job_prints_text(const job *self) {
    return self->output_path == NULL && !self->call->json;
}

void job_report_elements(job *self, const char *key, const host_array *array) {
    if (self->call->json && self->output_path == NULL) {
        json_object_set_new(self->report, key, elements_to_json(array));
    }
}
