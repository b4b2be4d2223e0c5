/* `spanwide conformance --compare` sets runs side by side. It passes only if it has compared
 * something, and nothing in any run failed, was skipped or differs. */
#include "cli/commands/conformance/conformance_report.h"

typedef struct comparison {
    json_t *runs;       /* Each run has its "file", "seed" and "spanwide" added. */
    json_t *problems;   /* A case with a problem has its digest or verdict in every run. */
    json_int_t common;  /* This many cases are in every run. */
    json_int_t partial; /* This many are only in some. */
} comparison;

static exit_status add_runs(comparison *all, const char *path, const json_t *report) {
    size_t i = 0;
    json_t *run = NULL;
    json_array_foreach(json_object_get(report, "runs"), i, run) {
        size_t k = 0;
        const json_t *earlier = NULL;
        json_array_foreach(all->runs, k, earlier) {
            if (strcmp(text_at(earlier, "seed"), text_at(report, "seed")) != 0) {
                return FAIL("%s has seed %s and %s has seed %s, so their random cases differ",
                            text_at(earlier, "file"), text_at(earlier, "seed"), path,
                            text_at(report, "seed"));
            }
            /* No two runs take the same nanoseconds. */
            if (json_equal(json_object_get(earlier, "seconds"), json_object_get(run, "seconds")) &&
                json_equal(json_object_get(earlier, "cases"), json_object_get(run, "cases"))) {
                return FAIL("%s and %s hold the very same run", text_at(earlier, "file"), path);
            }
        }
        set_json_path(run, "file", path);
        json_object_set(run, "seed", json_object_get(report, "seed"));
        json_object_set(run, "spanwide", json_object_get(report, "spanwide"));
        json_array_append(all->runs, run);
    }
    return EXIT_OK;
}

static void compare_case(comparison *all, const char *name) {
    json_t *row = json_array();
    const char *first_digest = NULL;
    bool agrees = true;
    bool common = true;
    size_t i = 0;
    const json_t *run = NULL;
    json_array_foreach(all->runs, i, run) {
        const json_t *entry = json_object_get(json_object_get(run, "cases"), name);
        const bool passed = has_verdict(entry, CONF_PASSED);
        const char *cell = entry == NULL ? "absent" : text_at(entry, passed ? "digest" : "verdict");
        json_array_append_new(row, json_string(cell));
        if (passed && first_digest == NULL) {
            first_digest = cell;
        }
        common = common && entry != NULL;
        agrees = agrees && (entry == NULL || (passed && strcmp(cell, first_digest) == 0));
    }
    *(common ? &all->common : &all->partial) += 1;
    if (!agrees) {
        json_object_set(all->problems, name, row);
    }
    json_decref(row);
}

static void compare_cases(comparison *all) {
    json_t *names = json_object();
    size_t i = 0;
    const json_t *run = NULL;
    json_array_foreach(all->runs, i, run) {
        json_object_update(names, json_object_get(run, "cases"));
    }
    const char *name = NULL;
    const json_t *entry = NULL;
    json_object_foreach(names, name, entry) {
        compare_case(all, name);
    }
    json_decref(names);
}

static void print_comparison(const comparison *all) {
    size_t i = 0;
    const json_t *item = NULL;
    json_array_foreach(all->runs, i, item) {
        printf("Run %zu: %s on %s (driver '%s', runtime '%s'), spanwide %s, %zu cases, from %s\n",
               i + 1, text_at(item, "backend"), text_at(item, "device"), text_at(item, "driver"),
               text_at(item, "runtime"), text_at(item, "spanwide"),
               json_object_size(json_object_get(item, "cases")), text_at(item, "file"));
    }
    const char *name = NULL;
    const json_t *row = NULL;
    json_object_foreach(all->problems, name, row) {
        printf("DIFFERS %s\n", name);
        json_array_foreach(row, i, item) {
            printf("  run %zu: %s\n", i + 1, json_string_value(item));
        }
    }
    printf("%" JSON_INTEGER_FORMAT " cases are in every run and %" JSON_INTEGER_FORMAT
           " only in some; %zu differ, failed or were skipped\n",
           all->common, all->partial, json_object_size(all->problems));
}

static void print_comparison_json(const comparison *all, bool agree) {
    size_t i = 0;
    json_t *run = NULL;
    json_array_foreach(all->runs, i, run) {
        json_object_del(run, "cases");
    }
    print_json(json_pack("{sb sI sI sO sO}", "agree", agree, "common", all->common, "partial",
                         all->partial, "runs", all->runs, "differences", all->problems));
}

static exit_status load_and_compare(const invocation *call, comparison *all) {
    for (int i = 0; i < call->operand_count; i++) {
        json_t *report = NULL;
        exit_status status = report_load(call->operands[i], &report);
        if (status == EXIT_OK) {
            status = add_runs(all, call->operands[i], report);
        }
        json_decref(report);
        TRY(status);
    }
    if (json_array_size(all->runs) < 2) {
        return FAIL_USAGE("--compare needs two reports, or one that holds two runs");
    }
    compare_cases(all);
    const bool agree = all->common > 0 && json_object_size(all->problems) == 0;
    if (call->json) {
        print_comparison_json(all, agree);
    } else {
        print_comparison(all);
    }
    if (all->common == 0) {
        return FAIL("the runs have no case in common");
    }
    return agree ? EXIT_OK : EXIT_FAILED;
}

exit_status compare_reports(const invocation *call) {
    comparison all = {.runs = json_array(), .problems = json_object()};
    const exit_status status = load_and_compare(call, &all);
    json_decref(all.problems);
    json_decref(all.runs);
    return status;
}
