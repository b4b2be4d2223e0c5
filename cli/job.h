/* The course that every command on arrays takes: load, compute, check, then write or print. */
#ifndef SPANWIDE_CLI_JOB_H
#define SPANWIDE_CLI_JOB_H

#include "array_file.h"
#include "json.h"
#include "output_file.h"
#include "worker.h"

enum {
    OPTION_OUTPUT = 'o',
    OPTION_CHECK = OPTION_FIRST_OWN,
    OPTION_DTYPE,
    OPTION_FIRST_OF_JOB /* a command on arrays numbers its long options from here */
};

/* The last rows of its table of options, and the last lines of its help. */
/* clang-format off */
#define JOB_OPTIONS                                                                                \
    {"output", required_argument, NULL, OPTION_OUTPUT},                                            \
    {"check", no_argument, NULL, OPTION_CHECK},                                                    \
    {"dtype", required_argument, NULL, OPTION_DTYPE},                                              \
    COMMON_OPTIONS
/* clang-format on */

#define JOB_RESULT_HELP                                                                            \
    "  -o, --output OUT.npy write the result to this file instead of printing it\n"                \
    "  --check              also run the reference, cpu_ref, and compare the bits\n"

#define JOB_HELP                                                                                   \
    JOB_RESULT_HELP                                                                                \
    "  --dtype TYPE         the type of raw data: i8 to i64, u8 to u64, f16, bf16, f32, f64,\n"    \
    "                       c64, c128, bool, or NumPy's name for one, such as float32\n"           \
    "\nFiles are .npy, or raw bytes with --dtype. The name - is standard input or output.\n"

typedef struct job {
    invocation *call;
    type_option dtype;
    const char *output_path; /* NULL: print the result */
    bool check;
    json_t *report; /* what --json prints; commands add to it */
    host_array inputs[MAX_INPUTS];
    size_t input_count;
    bool read_standard_input;
    output_file output;
    worker selected;
    worker reference;
    outcome outcome; /* of the last job_compute */
} job;

/* Runs `steps` on a new job, and releases whatever that then holds. */
exit_status run_job(invocation *call, exit_status (*steps)(job *self));

/* Like next_option, but it takes the JOB_OPTIONS itself. */
int next_job_option(job *self, const struct option *options);

/* Loads a file, which the report lists under `role`. The job owns the array. */
exit_status job_load(job *self, const char *role, const char *path, const type_option *type,
                     host_array **array);

/* The same, for a file that is computed on, which rules out complex numbers. */
exit_status job_load_real(job *self, const char *role, const char *path, const type_option *type,
                          host_array **array);

/* job_load_real of a command's main file. */
exit_status job_load_numbers(job *self, const char *path, host_array **array);

/* Sets self->outcome. A fault, or a difference from the reference under --check, is a failure. */
exit_status job_compute(job *self, const operation *op);

/* Writes the outcome's first result with -o, and prints the report with --json. */
exit_status job_deliver(job *self);

/* Computes, checks and delivers a result of any size in little memory: `op` makes each piece of
 * `whole`, which is measured and has no data, and `op->first` says which. */
exit_status job_deliver_in_pieces(job *self, operation *op, const host_array *whole);

/* Whether the command is to print its result as text, having neither -o nor --json. */
bool job_prints_text(const job *self);

/* With --json and without -o, adds a result to the report as one flat list. */
void job_report_elements(job *self, const char *key, const host_array *array);

#endif
