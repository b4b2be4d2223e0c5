/* Sparse products and multiply-adds, each result as one exact sum. */
#include "backend_cpu_ref/exact_sum.h"
#include "backend_cpu_ref/ref_slots.h"

typedef struct segment {
    int64_t begin;
    int64_t end;
    bool is_bad;
} segment;

static ref_integer offset_at(const sw_sparse_problem *problem, int64_t number) {
    return ref_load_integer(problem->offsets_type,
                            (const char *)problem->offsets + number * problem->offsets_stride) -
           problem->base;
}

static segment segment_at(const sw_sparse_problem *problem, int64_t number) {
    const ref_integer begin = offset_at(problem, number);
    const ref_integer end = offset_at(problem, number + 1);
    return begin < 0 || begin > end || end > problem->entries
               ? (segment){0, 0, true}
               : (segment){(int64_t)begin, (int64_t)end, false};
}

/* Returns -1 for a bad index. */
static int64_t slot_at(const sw_sparse_problem *problem, int64_t entry) {
    const ref_integer slot =
        ref_load_integer(problem->index_type,
                         (const char *)problem->indices + entry * problem->index_stride) -
        problem->base;
    return slot >= 0 && slot < problem->slots ? (int64_t)slot : -1;
}

static void store_product(const sw_sparse_problem *problem, int64_t number, int64_t column) {
    const segment entries = segment_at(problem, number);
    char *result = (char *)problem->result + number * problem->result_stride +
                   sw_layout_offset(&problem->row, 1, column);
    ref_sum sum = {0};
    if (problem->flags & SW_ACCUMULATE) {
        ref_sum_add_float(&sum, ref_load_float(problem->result_type, result));
    }
    for (int64_t entry = entries.begin; entry < entries.end; entry++) {
        const int64_t slot = slot_at(problem, entry);
        if (slot < 0) {
            ref_sum_add_float(&sum, 0);
            continue;
        }
        const char *row = (const char *)problem->table + slot * problem->slot_stride;
        const double weight =
            problem->weights ? ref_load_float(problem->type, (const char *)problem->weights +
                                                                 entry * problem->weight_stride)
                             : 1;
        ref_sum_add_product(&sum, weight,
                            ref_load_float(problem->type, ref_element(row, &problem->row, column)));
    }
    ref_store_sum(problem->result_type, result, &sum, SW_SUM);
}

sw_status ref_sparse_product(const sw_call *call, const sw_sparse_problem *problem) {
    bool any_bad_offsets = false;
    for (int64_t number = 0; number < problem->segments; number++) {
        if (segment_at(problem, number).is_bad) {
            ref_report(call, SW_FAULT_OFFSET, number);
            any_bad_offsets = true;
        }
    }
    for (int64_t number = 0; number < problem->segments; number++) {
        const segment entries = segment_at(problem, number);
        for (int64_t entry = entries.begin; entry < entries.end && !any_bad_offsets; entry++) {
            if (slot_at(problem, entry) < 0) {
                ref_report(call, SW_FAULT_INDEX, entry);
            }
        }
        for (int64_t column = 0; column < problem->row.count; column++) {
            store_product(problem, number, column);
        }
    }
    return SW_OK;
}

sw_status ref_fma(const sw_call *call, const sw_fma_problem *problem) {
    (void)call;
    const sw_layout *layouts = problem->layouts;
    for (int64_t i = 0; i < layouts[0].count; i++) {
        const char *a = (const char *)problem->a + sw_layout_offset(&layouts[0], 1, i);
        const char *x = (const char *)problem->x + sw_layout_offset(&layouts[1], 0, i);
        const char *y = (const char *)problem->y + sw_layout_offset(&layouts[1], 1, i);
        ref_sum sum = {0};
        ref_sum_add_product(&sum, ref_load_float(problem->type, a),
                            ref_load_float(problem->type, x));
        ref_sum_add_float(&sum, ref_load_float(problem->type, y));
        ref_store_sum(problem->type, (char *)problem->result + sw_layout_offset(&layouts[0], 0, i),
                      &sum, SW_SUM);
    }
    return SW_OK;
}
