/* `spanwide conformance` reads its options and writes its output files here. */
#include "cli/commands/conformance/conformance_run.h"
#include "cli/format/parse_number.h"
#include "cli/io/disk.h"

#include <stdlib.h>

static const char help[] =
    "Usage: spanwide conformance [OPTION...]\n"
    "       spanwide conformance --compare REPORT.json...\n"
    "Runs cases on a backend and compares every byte with the reference or a known answer.\n"
    "\n"
    "  --tier TIER          quick (the default), full (which includes quick), large (only the\n"
    "                       cases past 2^31 and 2^32 elements), or all\n"
    "  --filter GLOB        only the cases whose names match, as in 'sum/*'; may be repeated\n"
    "  --seed N             chooses the random cases (default: 1)\n"
    "  --list               print the names of the chosen cases, and run nothing\n"
    "  --no-skips           a case that the backend cannot run is a failure\n"
    "  --fail-fast          stop at the first failure\n"
    "  --verbose            name each case on standard error as it starts\n"
    "  --report FILE.json   record the device and a digest of each case's results\n"
    "  --junit FILE.xml     write the verdicts for a CI system\n"
    "  --compare            set reports side by side, and fail on a difference\n"
    "\n"
    "Repeat --backend to test several backends, one after another.\n";

enum {
    OPTION_TIER = OPTION_FIRST_OWN,
    OPTION_FILTER,
    OPTION_SEED,
    OPTION_LIST,
    OPTION_NO_SKIPS,
    OPTION_FAIL_FAST,
    OPTION_VERBOSE,
    OPTION_REPORT,
    OPTION_JUNIT,
    OPTION_COMPARE,
    OPTION_EACH_BACKEND
};

typedef struct request {
    conformance_plan plan;
    bool list;
    bool compare;
    bool has_run_options;
    const char *report_path;
    const char *junit_path;
} request;

static exit_status parse_seed(const char *text, uint64_t *seed) {
    wide_integer value = 0;
    if (!parse_whole_number(text, &value) || value < 0 || value > UINT64_MAX) {
        return FAIL_USAGE("--seed takes a whole number from 0 to 2^64 - 1, not '%s'", text);
    }
    *seed = (uint64_t)value;
    return EXIT_OK;
}

static exit_status read_options(invocation *call, request *asked) {
    static const struct option options[] = {
        {"tier", required_argument, NULL, OPTION_TIER},
        {"filter", required_argument, NULL, OPTION_FILTER},
        {"seed", required_argument, NULL, OPTION_SEED},
        {"list", no_argument, NULL, OPTION_LIST},
        {"no-skips", no_argument, NULL, OPTION_NO_SKIPS},
        {"fail-fast", no_argument, NULL, OPTION_FAIL_FAST},
        {"verbose", no_argument, NULL, OPTION_VERBOSE},
        {"report", required_argument, NULL, OPTION_REPORT},
        {"junit", required_argument, NULL, OPTION_JUNIT},
        {"compare", no_argument, NULL, OPTION_COMPARE},
        /* This row comes before the common one, which keeps only the last backend. */
        {"backend", required_argument, NULL, OPTION_EACH_BACKEND},
        COMMON_OPTIONS};
    conformance_plan *plan = &asked->plan;
    if (call->backend != NULL) {
        plan->backends[plan->backend_count++] = call->backend;
    }
    for (int code; (code = next_option(call, options)) != OPTIONS_END;) {
        asked->has_run_options |= code != OPTION_COMPARE;
        asked->compare |= code == OPTION_COMPARE;
        asked->list |= code == OPTION_LIST;
        plan->no_skips |= code == OPTION_NO_SKIPS;
        plan->fail_fast |= code == OPTION_FAIL_FAST;
        plan->verbose |= code == OPTION_VERBOSE;
        if (code == OPTION_TIER) {
            TRY(parse_tier(optarg, &plan->tiers));
        } else if (code == OPTION_SEED) {
            TRY(parse_seed(optarg, &plan->seed));
        } else if (code == OPTION_FILTER) {
            plan->filters[plan->filter_count++] = optarg;
        } else if (code == OPTION_EACH_BACKEND) {
            plan->backends[plan->backend_count++] = optarg;
        } else if (code == OPTION_REPORT) {
            asked->report_path = optarg;
        } else if (code == OPTION_JUNIT) {
            asked->junit_path = optarg;
        }
    }
    if (plan->backend_count == 0) {
        plan->backends[plan->backend_count++] = NULL;
    }
    return EXIT_OK;
}

/* ---- Filters and --list --------------------------------------------------------------------- */

static void note_match(void *matched, const conf_case *test) {
    (void)test;
    *(bool *)matched = true;
}

static exit_status check_filters(const conformance_plan *plan) {
    conformance_plan one = *plan;
    one.filter_count = 1;
    for (; one.filters < plan->filters + plan->filter_count; one.filters++) {
        bool matched = false;
        visit_chosen(&one, note_match, &matched);
        if (!matched) {
            return FAIL_USAGE("--filter '%s' matches no case of --tier %s; --list shows the names",
                              one.filters[0], plan->tiers.name);
        }
    }
    return EXIT_OK;
}

static void list_case(void *names, const conf_case *test) {
    if (names != NULL) {
        json_array_append_new(names, json_string(conf_case_name(test)));
    } else {
        puts(conf_case_name(test));
    }
}

static void list_cases(const conformance_plan *plan, bool as_json) {
    json_t *names = as_json ? json_array() : NULL;
    visit_chosen(plan, list_case, names);
    if (as_json) {
        print_json(json_pack("{so}", "cases", names));
    }
}

/* ---- Running -------------------------------------------------------------------------------- */

static exit_status verdict_on(const json_t *report) {
    size_t i = 0;
    const json_t *run = NULL;
    json_array_foreach(json_object_get(report, "runs"), i, run) {
        if (report_count(run, CONF_FAILED) > 0) {
            return FAIL("%s failed conformance", text_at(run, "backend"));
        }
        if (report_count(run, CONF_PASSED) == 0) {
            return FAIL("%s skipped every case", text_at(run, "backend"));
        }
    }
    return EXIT_OK;
}

static bool stat_folder_of(const char *path, struct stat *folder) {
    char *name = or_exit(strdup(path));
    name[basename(path) - path] = '\0';
    const bool found = stat(name[0] != '\0' ? name : ".", folder) == 0;
    free(name);
    return found;
}

/* Tells whether two paths are one name in one folder. The file need not exist. */
static bool is_same_entry(const char *a, const char *b) {
    struct stat folders[2];
    return strcmp(basename(a), basename(b)) == 0 && stat_folder_of(a, &folders[0]) &&
           stat_folder_of(b, &folders[1]) && is_same_file(&folders[0], &folders[1]);
}

static exit_status run_into(const request *asked, json_t *report, output_file *stored,
                            output_file *junit) {
    if (asked->report_path != NULL) {
        TRY(output_open(stored, asked->report_path));
    }
    if (asked->junit_path != NULL) {
        TRY(output_open(junit, asked->junit_path));
    }
    if (stored->replaces && junit->replaces && is_same_entry(stored->target, junit->target)) {
        return FAIL_USAGE("--report and --junit name the same file");
    }
    TRY(run_conformance(&asked->plan, report));
    if (asked->report_path != NULL) {
        TRY(report_store(report, stored));
    }
    if (asked->junit_path != NULL) {
        write_junit(report, junit->stream);
        TRY(output_commit(junit));
    }
    return EXIT_OK;
}

static exit_status run_and_report(request *asked, bool as_json) {
    const int printed = as_json +
                        (asked->report_path != NULL && is_standard_output(asked->report_path)) +
                        (asked->junit_path != NULL && is_standard_output(asked->junit_path));
    if (printed > 1) {
        return FAIL_USAGE("only one of --json, --report and --junit can use standard output");
    }
    asked->plan.quiet = printed > 0;
    json_t *filters = json_array();
    for (int i = 0; i < asked->plan.filter_count; i++) {
        json_array_append_new(filters, text_to_json(asked->plan.filters[i]));
    }
    json_t *report = report_new(asked->plan.tiers.name, asked->plan.seed, filters);
    output_file stored = {0};
    output_file junit = {0};
    exit_status status = run_into(asked, report, &stored, &junit);
    output_discard(&junit);
    output_discard(&stored);
    if (status == EXIT_OK) {
        if (as_json) {
            print_json(json_incref(report));
        }
        status = verdict_on(report);
    }
    json_decref(report);
    return status;
}

static exit_status serve(invocation *call, request *asked) {
    TRY(read_options(call, asked));
    if (asked->compare && asked->has_run_options) {
        return FAIL_USAGE("--compare takes reports and --json only");
    }
    if (asked->compare) {
        return compare_reports(call);
    }
    TRY(expect_operands(call, 0, "no operands without --compare"));
    TRY(check_filters(&asked->plan));
    if (!asked->list) {
        return run_and_report(asked, call->json);
    }
    if (asked->report_path != NULL || asked->junit_path != NULL) {
        return FAIL_USAGE("--list runs nothing, so it has nothing for --report or --junit");
    }
    list_cases(&asked->plan, call->json);
    return EXIT_OK;
}

static exit_status run(invocation *call) {
    /* There cannot be more filters or backends than there are words. */
    const size_t room = (size_t)call->argc + 1;
    const char **words = or_exit(calloc(2 * room, sizeof(const char *)));
    request asked = {
        .plan = {.tiers = quick_tier, .seed = 1, .filters = words, .backends = words + room}};
    const exit_status status = serve(call, &asked);
    free(words);
    return status;
}

const command conformance_command = {
    .name = "conformance",
    .summary = "check that a backend gives the reference's bits",
    .help = help,
    .run = run,
};
