/* Lists the families of cases. */
#include "conformance/cases/copy/copy_cases.h"
#include "conformance/cases/histogram/histogram_cases.h"
#include "conformance/cases/products/product_cases.h"
#include "conformance/cases/random/random_cases.h"
#include "conformance/cases/reduce/reduce_cases.h"
#include "conformance/cases/scan/scan_cases.h"
#include "conformance/cases/scatter/scatter_cases.h"

static const struct {
    void (*literal)(conf_list *list);
    void (*generated)(conf_list *list);
    void (*large)(const conf_scale *at);
} families[] = {
    {conf_literal_copy_cases, conf_copy_cases, conf_large_copy_cases},
    {conf_literal_reduce_cases, conf_reduce_cases, conf_large_reduce_cases},
    {conf_literal_dot_cases, conf_dot_cases, conf_large_dot_cases},
    {conf_literal_moment_cases, conf_moment_cases, conf_large_moment_cases},
    {conf_literal_key_cases, conf_key_cases, conf_large_key_cases},
    {conf_literal_histogram_cases, conf_histogram_cases, conf_large_histogram_cases},
    {conf_literal_scatter_cases, conf_scatter_cases, conf_large_scatter_cases},
    {conf_literal_random_cases, conf_random_cases, conf_large_random_cases},
    {conf_literal_scan_cases, conf_scan_cases, conf_large_scan_cases},
    {conf_literal_sparse_cases, conf_sparse_cases, conf_large_sparse_cases},
    {conf_literal_fma_cases, conf_fma_cases, conf_large_fma_cases},
};

/* These four families share one group, so a fifth would renumber its cases. */
static void add_booleans(conf_list *list) {
    conf_boolean_reductions(list);
    conf_boolean_histograms(list);
    conf_boolean_scatters(list);
    conf_boolean_copies(list);
}

void conf_visit_cases(conf_tier tier, uint64_t seed, conf_visitor visit, void *user) {
    conf_list list = {.tier = tier, .seed = seed, .visit = visit, .user = user};
    for (size_t i = 0; tier == CONF_QUICK && i < COUNT_OF(families); i++) {
        families[i].literal(&list);
    }
    if (tier != CONF_LARGE) {
        for (size_t i = 0; i < COUNT_OF(families); i++) {
            families[i].generated(&list);
        }
        conf_sweep(&list, "booleans", 2, add_booleans);
    }
    static const int64_t sides[CONF_TIER_COUNT] = {1 << 7, 1 << 10, 1 << 16};
    const int64_t side = sides[tier];
    const conf_scale at = {&list, side, side * side / 2, side * side, side * side + 512};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        families[i].large(&at);
    }
}
