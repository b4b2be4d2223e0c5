/* `spanwide report` writes a conformance report with more keys, for a device's owner to send in. */
#include "cli/commands/conformance_run.h"
#include "cli/commands/info.h"
#include "cli/commands/report_benchmark.h"
#include "cli/commands/report_digests.h"

#include <sys/utsname.h>
#include <time.h>

static const char help[] =
    "Usage: spanwide report [OPTION...]\n"
    "Says whether this device gives the same bits as the release, and times it. One file gets\n"
    "the conformance report, the devices' facts and the times. Nothing is sent anywhere.\n"
    "\n"
    "  -o, --output FILE    (default: spanwide-report-DATE-TIME.json)\n"
    "  --tier TIER          quick (the default), which takes seconds; full; or all\n";

static json_t *describe_host(void) {
    struct utsname host = {0};
    uname(&host);
    return json_pack("{so so}", "kernel", text_to_json(host.release), "processor",
                     text_to_json(host.machine));
}

static bool is_same(const json_t *run) {
    return json_array_size(json_object_get(run, "differing")) == 0 &&
           report_count(run, CONF_FAILED) == 0;
}

static void print_verdict(const json_t *run) {
    printf("%s: %s %s the bits of spanwide %s.\n", is_same(run) ? "SAME" : "NOT THE SAME",
           text_at(run, "device"), is_same(run) ? "gives" : "does not give all", sw_version());
    size_t i = 0;
    const json_t *name = NULL;
    json_array_foreach(json_object_get(run, "differing"), i, name) {
        printf("  %s: a case differs, or was skipped\n", json_string_value(name));
    }
    fflush(stdout);
}

static exit_status fill_in(const conformance_plan *plan, json_t *report) {
    json_t *info = NULL;
    const exit_status status = gather_info(plan->backends[0], &info);
    json_object_set_new(report, "info", info);
    json_object_set_new(report, "host", describe_host());
    TRY(status);
    TRY(run_conformance(plan, report));
    json_t *run = json_array_get(json_object_get(report, "runs"), 0);
    json_t *digests = digests_by_operation(report);
    json_t *rows = json_object();
    json_object_update_new(run, json_pack("{so so so}", "digests", digests, "differing",
                                          differing_operations(digests), "benchmark", rows));
    if (!plan->quiet) {
        print_verdict(run);
    }
    /* The verdicts of a device that has broken down are worth the most, so they are still stored.
     */
    if (run_short_benchmark(plan->backends[0], rows) == EXIT_OK && !plan->quiet) {
        print_short_benchmark(rows);
    }
    return EXIT_OK;
}

static exit_status run_report(invocation *call) {
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"tier", required_argument, NULL, OPTION_FIRST_OWN},
                                            COMMON_OPTIONS};
    char dated[64];
    strftime(dated, sizeof dated, "spanwide-report-%Y%m%d-%H%M%S.json",
             localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    const char *path = dated;
    conformance_plan plan = {
        .tiers = quick_tier, .seed = 1, .backends = &call->backend, .backend_count = 1};
    for (int code; (code = next_option(call, options)) != OPTIONS_END;) {
        if (code == 'o') {
            path = optarg;
        } else {
            TRY(parse_tier(optarg, &plan.tiers));
        }
    }
    TRY(expect_operands(call, 0, "no operands"));
    if (plan.tiers.first != CONF_QUICK) {
        return FAIL_USAGE("the release's digests are of quick cases, so use --tier all");
    }
    if (call->json && is_standard_output(path)) {
        return FAIL_USAGE("only one of --json and --output can use standard output");
    }
    plan.quiet = call->json || is_standard_output(path);

    output_file file = {0};
    TRY(output_open(&file, path));
    json_t *report = report_new(plan.tiers.name, plan.seed, json_array());
    exit_status status = fill_in(&plan, report);
    status = status == EXIT_OK ? report_store(report, &file) : status;
    output_discard(&file);
    if (status == EXIT_OK && call->json) {
        print_json(json_incref(report));
    } else if (status == EXIT_OK && !plan.quiet) {
        printf("The report is in %s\n", path);
    }
    if (status == EXIT_OK && !is_same(json_array_get(json_object_get(report, "runs"), 0))) {
        status = FAIL("the device does not give the release's bits");
    }
    json_decref(report);
    return status;
}

const command report_command = {
    .name = "report",
    .summary = "check and time this device, and write a file to send in",
    .help = help,
    .run = run_report,
};
