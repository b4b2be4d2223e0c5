#include "cli/commands/conformance/conformance_run.h"

#include "cli/progress.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30
};

/* ---- Choosing ------------------------------------------------------------------------------- */

const tier_choice quick_tier = {"quick", CONF_QUICK, CONF_QUICK};

exit_status parse_tier(const char *text, tier_choice *tiers) {
    const tier_choice tier_choices[] = {quick_tier,
                                        {"full", CONF_QUICK, CONF_FULL},
                                        {"large", CONF_LARGE, CONF_LARGE},
                                        {"all", CONF_QUICK, CONF_LARGE}};
    for (size_t i = 0; i < COUNT_OF(tier_choices); i++) {
        if (strcasecmp(text, tier_choices[i].name) == 0) {
            *tiers = tier_choices[i];
            return EXIT_OK;
        }
    }
    return FAIL_USAGE("--tier takes quick, full, large or all, not '%s'", text);
}

typedef struct filtering {
    const conformance_plan *plan;
    conf_visitor visit;
    void *user;
} filtering;

static void visit_if_chosen(void *user, const conf_case *test) {
    const filtering *state = user;
    bool chosen = state->plan->filter_count == 0;
    for (int i = 0; i < state->plan->filter_count; i++) {
        chosen = chosen || fnmatch(state->plan->filters[i], conf_case_name(test), 0) == 0;
    }
    if (chosen) {
        state->visit(state->user, test);
    }
}

static void visit_tier(const conformance_plan *plan, conf_tier tier, conf_visitor visit,
                       void *user) {
    conf_visit_cases(tier, plan->seed, visit_if_chosen, &(filtering){plan, visit, user});
}

void visit_chosen(const conformance_plan *plan, conf_visitor visit, void *user) {
    for (conf_tier tier = plan->tiers.first; tier <= plan->tiers.last; tier++) {
        visit_tier(plan, tier, visit, user);
    }
}

/* ---- One tier on one backend ---------------------------------------------------------------- */

typedef struct progress {
    const conformance_plan *plan;
    const conf_devices *devices;
    const char *backend; /* This choice opens the tested device again. */
    json_t *report;
    json_t *run;
    conf_tier tier;
    bool has_bar;
    double drawn_at;
    int64_t total;
    int64_t counts[CONF_VERDICT_COUNT];
    bool *stopped; /* --fail-fast sets it. */
} progress;

static int64_t cases_done(const progress *state) {
    return state->counts[CONF_PASSED] + state->counts[CONF_FAILED] + state->counts[CONF_SKIPPED];
}

static void draw_bar(progress *state) {
    if (!state->has_bar || monotonic_seconds() - state->drawn_at < 0.1) {
        return;
    }
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', (size_t)(cases_done(state) * BAR_WIDTH / state->total));
    fprintf(stderr, "\r%s [%-*s] %" PRId64 "/%" PRId64 "\033[K", conf_tier_name(state->tier),
            BAR_WIDTH, bar, cases_done(state), state->total);
    state->drawn_at = monotonic_seconds();
}

static void erase_bar(progress *state) {
    if (state->has_bar) {
        fputs("\r\033[K", stderr);
        state->drawn_at = 0;
    }
}

/* Quotes the word for a shell, if it needs that. */
static void print_word(const char *word) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                "0123456789_-+./:,";
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0') {
        fputs(word, stdout);
        return;
    }
    putchar('\'');
    for (; *word != '\0'; word++) {
        if (*word == '\'') {
            fputs("'\\'", stdout);
        }
        putchar(*word);
    }
    putchar('\'');
}

static void print_problem(const progress *state, const char *name, const conf_outcome *outcome) {
    if (outcome->verdict == CONF_SKIPPED) {
        printf("SKIP %s\n  %s\n", name, outcome->reason);
        return;
    }
    printf("FAIL %s\n  %s\n  repeat: ", name, outcome->reason);
    print_word(program_invocation_name);
    fputs(" conformance --backend ", stdout);
    print_word(state->backend);
    printf(" --tier %s --seed %" PRIu64 "%s --filter ", conf_tier_name(state->tier),
           state->plan->seed, state->plan->no_skips ? " --no-skips" : "");
    print_word(name);
    putchar('\n');
}

static void run_case(void *user, const conf_case *test) {
    progress *state = user;
    const conformance_plan *plan = state->plan;
    const char *name = conf_case_name(test);
    if (*state->stopped) {
        return;
    }
    draw_bar(state);
    if (plan->verbose) {
        /* The name comes first, so that a crash or a hang shows its case. */
        fprintf(stderr, "%s ", name);
    }
    conf_digest trusted;
    const bool has_passed_before = report_find_digest(state->report, name, &trusted);
    const double start = monotonic_seconds();
    conf_outcome outcome = conf_run_case(state->devices, test, has_passed_before ? &trusted : NULL);
    const double seconds = monotonic_seconds() - start;
    if (outcome.verdict == CONF_SKIPPED && plan->no_skips) {
        outcome.verdict = CONF_FAILED;
    }
    if (plan->verbose) {
        fprintf(stderr, "%s in %.3f s\n", conf_verdict_name(outcome.verdict), seconds);
    }
    report_add_case(state->run, name, &outcome, seconds);
    state->counts[outcome.verdict]++;
    *state->stopped = plan->fail_fast && outcome.verdict == CONF_FAILED;
    if (outcome.verdict != CONF_PASSED && !plan->quiet) {
        erase_bar(state);
        print_problem(state, name, &outcome);
        fflush(stdout);
    }
}

static void count_case(void *total, const conf_case *test) {
    (void)test;
    ++*(int64_t *)total;
}

static void run_tier(progress state) {
    const double start = monotonic_seconds();
    visit_tier(state.plan, state.tier, count_case, &state.total);
    if (state.total == 0) {
        return;
    }
    visit_tier(state.plan, state.tier, run_case, &state);
    erase_bar(&state);
    const double seconds = monotonic_seconds() - start;
    const char *tier = conf_tier_name(state.tier);
    json_object_set_new(json_object_get(state.run, "seconds"), tier, json_real(seconds));
    if (!state.plan->quiet) {
        printf("%s: %" PRId64 " passed, %" PRId64 " failed, %" PRId64 " skipped", tier,
               state.counts[CONF_PASSED], state.counts[CONF_FAILED], state.counts[CONF_SKIPPED]);
        if (cases_done(&state) < state.total) {
            printf(", %" PRId64 " not run", state.total - cases_done(&state));
        }
        printf(" in %.1f s\n", seconds);
        fflush(stdout);
    }
}

/* ---- Backends ------------------------------------------------------------------------------- */

static exit_status run_backend(progress state) {
    sw_device_info info = {.size = sizeof info};
    TRY(library_status(sw_device_get_info(state.devices->tested, &info)));
    state.run = report_add_run(state.report, &info);
    if (!state.plan->quiet) {
        printf("Conformance of %s:%d, %s\n", info.backend, (int)info.ordinal, info.name);
        fflush(stdout);
    }
    json_t *exact = json_sprintf("%s:%d", info.backend, (int)info.ordinal);
    const char *setting = getenv("SPANWIDE_BACKEND");
    if (state.backend == NULL) {
        state.backend =
            setting != NULL && strchr(setting, '/') != NULL ? setting : json_string_value(exact);
    }
    for (conf_tier tier = state.plan->tiers.first;
         tier <= state.plan->tiers.last && !*state.stopped; tier++) {
        state.tier = tier;
        run_tier(state);
    }
    json_decref(exact);
    return EXIT_OK;
}

static exit_status open_and_run(const conformance_plan *plan, json_t *report, sw_device **tested,
                                conf_devices *devices) {
    for (int i = 0; i < plan->backend_count; i++) {
        TRY(open_chosen_device(plan->backends[i], &tested[i]));
    }
    TRY(library_status(sw_open("cpu_ref", &devices->reference)));
    TRY(library_status(sw_open("cpu_ref", &devices->peer)));
    bool stopped = false;
    for (int i = 0; i < plan->backend_count && !stopped; i++) {
        devices->tested = tested[i];
        TRY(run_backend((progress){.plan = plan,
                                   .devices = devices,
                                   .backend = plan->backends[i],
                                   .report = report,
                                   .has_bar = !plan->verbose && isatty(STDERR_FILENO),
                                   .stopped = &stopped}));
        /* The next backend may need the memory that this one's pool holds. */
        sw_close(tested[i]);
        tested[i] = NULL;
    }
    return EXIT_OK;
}

exit_status run_conformance(const conformance_plan *plan, json_t *report) {
    sw_device **tested = or_exit(calloc((size_t)plan->backend_count, sizeof(sw_device *)));
    conf_devices devices = {0};
    const exit_status status = open_and_run(plan, report, tested, &devices);
    for (int i = 0; i < plan->backend_count; i++) {
        sw_close(tested[i]);
    }
    sw_close(devices.peer);
    sw_close(devices.reference);
    free(tested);
    return status;
}
