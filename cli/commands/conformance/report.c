/* `spanwide report` writes a conformance report with more keys, for a device's owner to send in. */
#include "cli/commands/conformance/conformance_run.h"
#include "cli/commands/conformance/report_benchmark.h"
#include "cli/commands/conformance/report_digests.h"
#include "cli/commands/info.h"

#include <sys/utsname.h>
#include <time.h>

static const char help[] =
    "Usage: spanwide report [OPTION...]\n"
    "Says whether this device gives the same bits as the release, and times it. One file gets\n"
    "the conformance report, the devices' facts and the times. Nothing is sent anywhere.\n"
    "If no GPU opens, it checks the CPU, and says why.\n"
    "\n"
    "  -o, --output FILE    (default: spanwide-report-DATE-TIME.json)\n"
    "  --tier TIER          quick (the default), which takes seconds; full; or all\n";

static json_t *describe_host(void) {
    struct utsname host = {0};
    uname(&host);
    return json_pack("{so so}", "kernel", text_to_json(host.release), "processor",
                     text_to_json(host.machine));
}

/* A skipped quick case changes its operation's digest too. */
static const char *verdict_on(const json_t *run) {
    if (report_count(run, CONF_FAILED) > 0) {
        return "NOT THE SAME";
    }
    if (json_array_size(json_object_get(run, "differing")) == 0) {
        return "SAME";
    }
    return report_count(run, CONF_SKIPPED) > 0 ? "INCOMPLETE" : "NOT THE SAME";
}

static void print_verdict(const json_t *run, const json_t *selected) {
    printf("%s: %s on %s, beside the bits of spanwide %s", text_at(run, "verdict"),
           text_at(run, "backend"), text_at(run, "device"), sw_version());
    if (report_count(run, CONF_SKIPPED) > 0) {
        printf(", with %lld cases skipped", report_count(run, CONF_SKIPPED));
    }
    size_t i = 0;
    const json_t *name = NULL;
    json_array_foreach(json_object_get(run, "differing"), i, name) {
        printf("%s%s", i == 0 ? "\n  Not confirmed: " : ", ", json_string_value(name));
    }
    putchar('\n');
    if (strncmp(text_at(run, "backend"), "cpu", 3) == 0) {
        printf("No GPU was checked. Why: %s\n", text_at(selected, "why"));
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
    json_object_set_new(run, "verdict", json_string(verdict_on(run)));
    if (!plan->quiet) {
        print_verdict(run, json_object_get(info, "selected"));
    }
    /* If the device has broken down, its verdicts must still be stored. */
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
    const char *verdict = text_at(json_array_get(json_object_get(report, "runs"), 0), "verdict");
    if (status == EXIT_OK && strcmp(verdict, "SAME") != 0) {
        status = FAIL("the verdict is %s", verdict);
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
