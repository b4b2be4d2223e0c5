/* The conformance cases and their runner. docs/conformance.md describes what they check. */
#ifndef SPANWIDE_CONFORMANCE_H
#define SPANWIDE_CONFORMANCE_H

#include <spanwide.h>
#include <stdbool.h>

/* Each case is in exactly one of these. */
typedef enum conf_tier {
    CONF_QUICK,
    CONF_FULL,
    CONF_LARGE,
    CONF_TIER_COUNT
} conf_tier;

const char *conf_tier_name(conf_tier tier);

typedef struct conf_case conf_case;

/* A name fixes everything about its case, on every machine. It has no spaces or glob characters. */
const char *conf_case_name(const conf_case *test);

/* The case lasts until the visitor returns. */
typedef void (*conf_visitor)(void *user, const conf_case *test);

/* Visits the cases of one tier, always in the same order. `seed` chooses the random ones. */
void conf_visit_cases(conf_tier tier, uint64_t seed, conf_visitor visit, void *user);

typedef enum conf_verdict {
    CONF_PASSED,
    CONF_FAILED,
    CONF_SKIPPED,
    CONF_VERDICT_COUNT
} conf_verdict;

const char *conf_verdict_name(conf_verdict verdict);

typedef struct conf_digest {
    char hex[33];
} conf_digest;

typedef struct conf_outcome {
    conf_verdict verdict;
    conf_digest digest; /* of the case's name and results; "" unless it passed */
    char reason[768];   /* "" if it passed */
} conf_outcome;

typedef struct conf_devices {
    sw_device *tested;
    sw_device *reference; /* cpu_ref */
    sw_device *peer;      /* another handle to cpu_ref: the far end of copies between devices */
} conf_devices;

/* Runs one case. `trusted` is NULL or the digest with which this case has passed on another
 * backend: results with that digest need no second run of the reference. */
conf_outcome conf_run_case(const conf_devices *devices, const conf_case *test,
                           const conf_digest *trusted);

#endif
