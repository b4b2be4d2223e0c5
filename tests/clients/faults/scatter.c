#include "backend_cpu_ref/ref_element.h"
#include "tests/clients/faults/planted.h"

/* The items go one at a time, each with its 64-bit index wrapped. */
static sw_status with_wrapped_indices(const sw_call *call, const sw_index_problem *problem,
                                      planted_index_slot good, int64_t modulus) {
    int64_t index = 0;
    sw_index_problem one = *problem;
    one.items = (sw_layout){1, 1, {1}, {{0}}};
    one.index = &index;
    sw_status status = SW_OK;
    for (int64_t i = 0; status == SW_OK && i < problem->items.count; i++) {
        index = *(const int64_t *)ref_element(problem->index, &problem->items, i) % modulus;
        one.values = (char *)problem->values + sw_layout_offset(&problem->items, 1, i);
        status = good(call, &one);
    }
    return status;
}

static void reverse_items(sw_index_problem *problem) {
    const int64_t last = problem->items.count - 1;
    problem->index = ref_element(problem->index, &problem->items, last);
    problem->values = (char *)problem->values + sw_layout_offset(&problem->items, 1, last);
    for (int64_t axis = 0; axis < problem->items.ndim; axis++) {
        problem->items.strides[0][axis] *= -1;
        problem->items.strides[1][axis] *= -1;
    }
}

static sw_status with_faults(const char *operation, planted_index_slot good, const sw_call *call,
                             sw_index_problem problem) {
    if (planted_wrap(operation) != 0 && problem.index_type == SW_I64) {
        return with_wrapped_indices(call, &problem, good, planted_wrap(operation));
    }
    plant_dropped_tail(operation, &problem.items);
    if (is_planted(operation, "first-wins")) {
        reverse_items(&problem);
    }
    if (is_planted(operation, "ignores-base")) {
        problem.base = 0;
    }
    if (is_planted(operation, "loses-index-sign") && problem.index_type == SW_I8) {
        problem.index_type = SW_U8;
    }
    if (is_planted(operation, "ignores-from-end")) {
        problem.flags &= ~(uint64_t)SW_FROM_END;
    }
    if (is_planted(operation, "stays-in-first-batch")) {
        problem.batches.ndim = 0;
    }
    if (is_planted(operation, "counts-broadcast-index-once")) {
        problem.fault_copies = 1;
    }
    if (is_planted(operation, "gives-position-of-item")) {
        problem.fault_step = 1;
    }
    sw_fault unseen = {.position = -1};
    sw_call changed = *call;
    if (is_planted(operation, "ignores-bad-index")) {
        changed.fault = &unseen;
    }
    if (is_planted(operation, "ignores-ticket") && call->fault->ticket != 0) {
        changed.ticket = call->fault->ticket;
    }
    return planted_modes(good, &changed, problem);
}

sw_status planted_scatter(const sw_call *call, const sw_index_problem *problem) {
    if (problem->slots > 0) {
        plant_overrun("scatter", problem->table, problem->slots * problem->slot_stride);
    }
    return with_faults("scatter", sw_cpu_ref_backend.scatter, call, *problem);
}

sw_status planted_gather(const sw_call *call, const sw_index_problem *problem) {
    plant_overrun("gather", problem->values,
                  problem->items.count * problem->row.count * problem->width);
    return with_faults("gather", sw_cpu_ref_backend.gather, call, *problem);
}
