#include "cli/commands/conformance/report_digests.h"

#include "cli/commands/conformance/conformance_report.h"

/* The test conformance_report prints these lines anew when the cases have changed. */
static const char *const released[][2] = {
    {"alloc", "64cec3d2e84a912d7994217e182db6a0"},
    {"fill", "1269dc44ac507da48f0166857671fb8b"},
    {"copy", "6a4eaa1d489735fd09b84b9ce13974ea"},
    {"sum", "e6c52addee2d1a89605e977a7f0c418f"},
    {"mean", "0b972b20a7db93574bab4aa4c921530c"},
    {"argmax", "41279443cf152d91f7c4641650d49af7"},
    {"min", "c6e188e5d5a98e4ba228676bc1a4ede0"},
    {"chunked-sum", "d4d81a0293db527e83dfb838c6597e04"},
    {"chunked-min", "1384b45820c078c7c409e2702aed6005"},
    {"max", "8b279898dfa9dad4b0306aaa4cb72fdf"},
    {"chunked-max", "4401e097196fc0935c94b5f5cd32fc1f"},
    {"argmin", "60047f41ccd820d982740947aed8b4c4"},
    {"chunked-argmin", "73b1cc672185cec37132c63d80753e82"},
    {"chunked-argmax", "ce5f07bde907c06e2d306f9da96025de"},
    {"minmax", "3e8d8479d8fbbe3e64b83651ff957177"},
    {"chunked-minmax", "32d813f5ec1384ad031c80835d44581a"},
    {"chunked-mean", "cd30a97eb0e29b831ec8186c021372e0"},
    {"sumsq", "a6ad7c2bb8be8f6c63e3608cc86ed82c"},
    {"chunked-sumsq", "b4d3fa924ad29879ccc548a8494f1021"},
    {"norm2", "b72b700d8e42176d26a21bebd961c058"},
    {"chunked-norm2", "1d39dbde08bbdf674bc5d6589fd33820"},
    {"dot", "b14608cbabc6bc3eefa7ae6076f0dbd5"},
    {"chunked-dot", "69c7185534eb9dad460cfeb6d78bfec7"},
    {"var", "1c05f465ee2e061d8e42f5c350919cb4"},
    {"chunked-var", "7afb572ae3249e3b84eaae79d5c88f52"},
    {"std", "6cddffd2bbbb32c145f4ed05f8f8d0b3"},
    {"chunked-std", "4e63b1306e02905c0649b5a95f4c086a"},
    {"count", "e450617b5f65fb782e4b74c315d21a71"},
    {"chunked-count", "d3966bd80eaa785736d4f4d17585126b"},
    {"histogram", "9670027e1846568e4b55a757141bf415"},
    {"chunked-histogram", "0340f3f8a6255aec2df7dd789c7d1ae7"},
    {"scatter", "cc6cddb6b4ba52315ad209ac54268d6a"},
    {"gather", "bac0ece8a91be2f6115bb05bdc783f2c"},
    {"random", "deba542222ac0a65688fcc80e13a6870"},
    {"scan", "7f246338ca64897b859b4d15399ba2ad"},
    {"sparse", "abf79bf440d57206031f3ecdde07c630"},
    {"fma", "5251f1bca05253aeb3ec4c7e6af8b8d3"},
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
