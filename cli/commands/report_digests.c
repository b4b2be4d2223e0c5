#include "cli/commands/report_digests.h"

#include "cli/commands/conformance_report.h"

/* The test conformance_report prints these lines anew when the cases have changed. */
static const char *const released[][2] = {
#include "cli/commands/released_digests.inc"
};

typedef struct folding {
    const json_t *report;
    json_t *digests;
} folding;

/* A case's digest covers its name, so no two cancel in an exclusive or. */
static void fold_case(void *user, const conf_case *test) {
    static const char digits[] = "0123456789abcdef";
    const folding *state = user;
    const char *name = conf_case_name(test);
    const size_t length = strcspn(name, "/");
    conf_digest digest;
    if (!report_find_digest(state->report, name, &digest)) {
        return;
    }
    const char *so_far = json_string_value(json_object_getn(state->digests, name, length));
    for (size_t i = 0; so_far != NULL && so_far[i] != '\0'; i++) {
        digest.hex[i] =
            digits[(strchr(digits, digest.hex[i]) - digits) ^ (strchr(digits, so_far[i]) - digits)];
    }
    json_object_setn_new(state->digests, name, length, json_string(digest.hex));
}

json_t *digests_by_operation(const json_t *report) {
    folding state = {report, json_object()};
    conf_visit_cases(CONF_QUICK, 1, fold_case, &state);
    return state.digests;
}

json_t *differing_operations(json_t *digests) {
    json_t *names = json_array();
    for (size_t i = 0; i < COUNT_OF(released); i++) {
        if (strcmp(text_at(digests, released[i][0]), released[i][1]) != 0) {
            json_array_append_new(names, json_string(released[i][0]));
        }
    }
    return names;
}
