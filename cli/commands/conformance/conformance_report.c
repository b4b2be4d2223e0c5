#include "cli/commands/conformance/conformance_report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static const char FORMAT[] = "spanwide-conformance";

enum {
    FORMAT_VERSION = 1
};

const char *text_at(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

json_t *report_new(const char *tier, uint64_t seed, json_t *filters) {
    return json_pack("{ss si ss ss so so s[]}", "format", FORMAT, "version", FORMAT_VERSION,
                     "spanwide", sw_version(), "tier", tier, "seed", json_sprintf("%" PRIu64, seed),
                     "filters", filters, "runs");
}

json_t *report_add_run(json_t *report, const sw_device_info *device) {
    json_t *run = json_pack("{so so si so so}", "backend", text_to_json(device->backend), "device",
                            text_to_json(device->name), "ordinal", (int)device->ordinal, "driver",
                            text_to_json(device->driver), "runtime", text_to_json(device->runtime));
    set_json_path(run, "path", device->path);
    json_object_set_new(run, "seconds", json_object());
    json_object_set_new(run, "cases", json_object());
    json_array_append_new(json_object_get(report, "runs"), run);
    return run;
}

void report_add_case(json_t *run, const char *name, const conf_outcome *outcome, double seconds) {
    const bool passed = outcome->verdict == CONF_PASSED;
    json_object_set_new(json_object_get(run, "cases"), name,
                        json_pack("{ss so sI}", "verdict", conf_verdict_name(outcome->verdict),
                                  passed ? "digest" : "reason",
                                  text_to_json(passed ? outcome->digest.hex : outcome->reason),
                                  "microseconds", (json_int_t)(seconds * 1e6)));
}

bool report_find_digest(const json_t *report, const char *name, conf_digest *digest) {
    size_t i = 0;
    const json_t *run = NULL;
    json_array_foreach(json_object_get(report, "runs"), i, run) {
        const json_t *entry = json_object_get(json_object_get(run, "cases"), name);
        if (has_verdict(entry, CONF_PASSED)) {
            snprintf(digest->hex, sizeof digest->hex, "%s", text_at(entry, "digest"));
            return true;
        }
    }
    return false;
}

json_int_t report_count(const json_t *run, conf_verdict verdict) {
    json_int_t count = 0;
    const char *name = NULL;
    const json_t *entry = NULL;
    json_object_foreach(json_object_get(run, "cases"), name, entry) {
        count += has_verdict(entry, verdict);
    }
    return count;
}

exit_status report_store(const json_t *report, output_file *file) {
    json_dumpf(report, file->stream, JSON_INDENT(1));
    fputc('\n', file->stream);
    return output_commit(file);
}

static bool is_sound(const json_t *entry) {
    if (!has_verdict(entry, CONF_PASSED)) {
        return has_verdict(entry, CONF_FAILED) || has_verdict(entry, CONF_SKIPPED);
    }
    const char *digest = text_at(entry, "digest");
    const size_t digits = strspn(digest, "0123456789abcdef");
    return digits == sizeof(conf_digest) - 1 && digest[digits] == '\0';
}

static exit_status check_report(const char *path, const json_t *report) {
    const json_t *version = json_object_get(report, "version");
    if (strcmp(text_at(report, "format"), FORMAT) != 0 || !json_is_integer(version)) {
        return FAIL("%s is not a conformance report: it lacks the format name or version", path);
    }
    if (json_integer_value(version) != FORMAT_VERSION) {
        return FAIL("%s is a version %" JSON_INTEGER_FORMAT " report, and spanwide %s reads only "
                    "version %d",
                    path, json_integer_value(version), sw_version(), FORMAT_VERSION);
    }
    const json_t *runs = json_object_get(report, "runs");
    if (text_at(report, "seed")[0] == '\0' || json_array_size(runs) == 0) {
        return FAIL("%s is damaged: it lacks its seed or its runs", path);
    }
    size_t i = 0;
    const json_t *run = NULL;
    json_array_foreach(runs, i, run) {
        const char *name = NULL;
        const json_t *entry = NULL;
        json_object_foreach(json_object_get(run, "cases"), name, entry) {
            if (!is_sound(entry)) {
                return FAIL("%s is damaged: %s lacks a valid verdict or digest", path, name);
            }
        }
    }
    return EXIT_OK;
}

exit_status report_load(const char *path, json_t **report) {
    FILE *file = fopen(path, "re");
    if (file == NULL) {
        return FAIL("cannot open %s: %s", path, strerror(errno));
    }
    /* Some editors begin UTF-8 with a byte order mark, which is not JSON. */
    int next = getc(file);
    for (const char *mark = "\xef\xbb\xbf"; *mark != '\0' && next == (unsigned char)*mark; mark++) {
        next = getc(file);
    }
    ungetc(next, file);
    json_error_t error;
    *report = json_loadf(file, JSON_REJECT_DUPLICATES, &error);
    const int read_error = ferror(file) ? errno : 0;
    fclose(file);
    if (read_error != 0) {
        return FAIL("cannot read %s: %s", path, strerror(read_error));
    }
    if (*report == NULL) {
        return FAIL("%s is not a conformance report: line %d: %s", path, error.line, error.text);
    }
    return check_report(path, *report);
}
