/* These run the chosen conformance cases on one backend after another. */
#pragma once

#include "cli/commands/conformance/conformance_report.h"

/* --tier chooses the tiers from `first` to `last`. */
typedef struct tier_choice {
    const char *name;
    conf_tier first;
    conf_tier last;
} tier_choice;

extern const tier_choice quick_tier;

exit_status parse_tier(const char *text, tier_choice *tiers);

typedef struct conformance_plan {
    tier_choice tiers;
    uint64_t seed;
    const char **filters;
    int filter_count;
    const char **backends; /* NULL stands for the default one. */
    int backend_count;
    bool no_skips;
    bool fail_fast;
    bool verbose;
    bool quiet; /* Standard output carries a report. */
} conformance_plan;

/* Visits the cases that the tiers and filters choose. */
void visit_chosen(const conformance_plan *plan, conf_visitor visit, void *user);

/* Adds a run to the report for each backend. It fails only if a backend cannot be opened. */
exit_status run_conformance(const conformance_plan *plan, json_t *report);
