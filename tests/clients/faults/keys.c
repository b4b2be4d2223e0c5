/* Faults in reductions by key. */
#include "backend_cpu_ref/ref_element.h"
#include "tests/clients/faults/planted.h"

/* Counts each position among its group's rows, as a segment's would be. */
static void count_within_groups(const sw_by_key_problem *problem) {
    const sw_reduce_problem *reduction = problem->reduction;
    for (int64_t result = 0; result < problem->groups * reduction->columns; result++) {
        int64_t *position = (int64_t *)((char *)reduction->position +
                                        sw_layout_offset(&reduction->kept_second, 1, result));
        for (int64_t row = *position - 1; row >= 0; row--) {
            const char *key = (const char *)problem->keys + row * problem->keys_stride;
            *position -= ref_load_integer(problem->keys_type, key) - problem->keys_base !=
                         result / reduction->columns;
        }
    }
}

/* 2^14 is to the scaled cases what 2^32 is to the large. */
static sw_status reduce_by_key(const sw_call *call, const sw_by_key_problem *given) {
    sw_reduce_problem reduction = *given->reduction;
    sw_by_key_problem problem = *given;
    problem.reduction = &reduction;
    const int64_t modulus = is_planted("keys", "wraps-2p14") ? 1 << 14 : planted_wrap("keys");
    if (modulus != 0) {
        reduction.layout.count = reduction.layout.shape[0] = reduction.layout.count % modulus;
        problem.groups %= modulus;
    }
    plant_dropped_tail("keys", &reduction.layout);
    problem.keys_base = is_planted("keys", "ignores-base") ? 0 : problem.keys_base;
    if (is_planted("keys", "narrows-keys") && sw_type_bytes(problem.keys_type) == 8) {
        problem.keys_type = SW_I32;
    }
    reduction.ddof = is_planted("keys", "ignores-ddof") ? 0 : reduction.ddof;
    reduction.flags = is_planted("keys", "ignores-skip-nan") ? 0 : reduction.flags;
    sw_fault unseen = {0};
    sw_call changed = *call;
    changed.fault = is_planted("keys", "hides-faults") ? &unseen : call->fault;
    const sw_status status = sw_cpu_ref_backend.reduce_by_key(&changed, &problem);
    if (is_planted("keys", "positions-in-groups") && reduction.position) {
        count_within_groups(&problem);
    }
    return status;
}

void plant_keys(sw_backend *table) {
    table->reduce_by_key = reduce_by_key;
}
