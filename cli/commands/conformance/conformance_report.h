/* A report records conformance runs. It is stored, and docs/conformance.md defines its format. */
#pragma once

#include "cli/commands/command.h"
#include "cli/format/json.h"
#include "cli/io/output_file.h"

#include <spanwide/conformance.h>
#include <stdio.h>
#include <string.h>

/* It takes over `filters`, an array of globs. */
json_t *report_new(const char *tier, uint64_t seed, json_t *filters);

/* Adds a run without cases, which the report owns. */
json_t *report_add_run(json_t *report, const sw_device_info *device);

void report_add_case(json_t *run, const char *name, const conf_outcome *outcome, double seconds);

/* Tells whether any run has passed the case, and gives that run's digest. */
bool report_find_digest(const json_t *report, const char *name, conf_digest *digest);

/* Counts the cases of a run that have this verdict. */
json_int_t report_count(const json_t *run, conf_verdict verdict);

/* Writes the report to an open file, and commits that. */
exit_status report_store(const json_t *report, output_file *file);

/* Reads a report and checks everything that a comparison relies on. */
exit_status report_load(const char *path, json_t **report);

/* Returns the string at `key`, or "" if there is none. */
const char *text_at(const json_t *object, const char *key);

static inline bool has_verdict(const json_t *entry, conf_verdict verdict) {
    return strcmp(text_at(entry, "verdict"), conf_verdict_name(verdict)) == 0;
}

void write_junit(const json_t *report, FILE *stream);

/* Runs --compare on the command's operands. */
exit_status compare_reports(const invocation *call);
