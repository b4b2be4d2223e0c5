/* Scatter and gather, one item after another. Taking them in order makes the last of equal indices
 * win. A minimum, a maximum and a sum that wraps lose nothing by being stored after each item. A
 * sum of floats does, so that alone needs scratch. */
#include "backend_cpu_ref/ref_items.h"
#include "backend_cpu_ref/ref_slots.h"
#include "backend_cpu_ref/scatter_sums.h"

static void report_item(const sw_call *call, const sw_index_problem *problem, int64_t item) {
    for (int64_t copy = 0; copy < problem->fault_copies; copy++) {
        ref_report(call, SW_FAULT_INDEX, item * problem->fault_step);
    }
}

/* Returns true if any index is bad. */
static bool report_bad_indices(const sw_call *call, const sw_index_problem *problem) {
    bool any = false;
    for (int64_t item = 0; item < problem->items.count; item++) {
        if (ref_slot_of(problem, item) < 0) {
            report_item(call, problem, item);
            any = true;
        }
    }
    return any;
}

static void combine_integers(const sw_index_problem *problem, void *to, const void *from) {
    const ref_integer old = ref_load_integer(problem->type, to);
    const ref_integer value = ref_load_integer(problem->type, from);
    if (problem->combine == SW_COMBINE_ADD) {
        ref_store_bits(problem->type, to,
                       (uint64_t)(problem->type == SW_BOOL ? old | value : old + value));
    } else {
        const bool wins = problem->combine == SW_COMBINE_MIN ? value < old : value > old;
        ref_store_bits(problem->type, to, (uint64_t)(wins ? value : old));
    }
}

static void combine_floats(const sw_index_problem *problem, void *to, const void *from) {
    const double old = ref_load_float(problem->type, to);
    const double value = ref_load_float(problem->type, from);
    if (problem->combine == SW_COMBINE_ADD) {
        ref_sum sum = {0};
        ref_sum_add_float(&sum, value);
        ref_round_into(problem->type, to, &sum);
    } else if (isnan(old) || isnan(value)) {
        ref_store_bits(problem->type, to, ref_nan_bits(ref_format_of(problem->type)));
    } else if (problem->combine == SW_COMBINE_MIN ? ref_is_below(value, old)
                                                  : ref_is_below(old, value)) {
        ref_move(to, from, problem->width);
    }
}

static void combine(const sw_index_problem *problem, void *to, const void *from) {
    if (problem->combine == SW_COMBINE_REPLACE) {
        ref_move(to, from, problem->width);
    } else if (ref_is_float(problem->type)) {
        combine_floats(problem, to, from);
    } else {
        combine_integers(problem, to, from);
    }
}

static bool sums_repeated_floats(const sw_index_problem *problem) {
    return problem->combine == SW_COMBINE_ADD && ref_is_float(problem->type) &&
           !(problem->flags & SW_UNIQUE);
}

sw_scratch ref_scatter_scratch(void *device, const sw_index_problem *problem) {
    (void)device;
    return sums_repeated_floats(problem) ? ref_scatter_sums_scratch(problem) : (sw_scratch){0, 0};
}

static bool is_called_off(const sw_call *call, const sw_index_problem *problem) {
    return (problem->flags & SW_ALL_OR_NOTHING) && report_bad_indices(call, problem);
}

sw_status ref_scatter(const sw_call *call, const sw_index_problem *problem) {
    if (is_called_off(call, problem)) {
        return SW_OK;
    }
    if (sums_repeated_floats(problem)) {
        report_bad_indices(call, problem);
        ref_scatter_sums(call, problem);
        return SW_OK;
    }
    for (int64_t item = 0; item < problem->items.count; item++) {
        const int64_t slot = ref_slot_of(problem, item);
        if (slot < 0) {
            report_item(call, problem, item);
            continue;
        }
        for (int64_t column = 0; column < problem->row.count; column++) {
            combine(problem, ref_table_at(problem, slot, column),
                    ref_value_at(problem, item, column));
        }
    }
    return SW_OK;
}

sw_status ref_gather(const sw_call *call, const sw_index_problem *problem) {
    static const char zero[16];
    if (is_called_off(call, problem)) {
        return SW_OK;
    }
    for (int64_t item = 0; item < problem->items.count; item++) {
        const int64_t slot = ref_slot_of(problem, item);
        if (slot < 0) {
            report_item(call, problem, item);
        }
        for (int64_t column = 0; column < problem->row.count; column++) {
            ref_move(ref_value_at(problem, item, column),
                     slot < 0 ? zero : ref_table_at(problem, slot, column), problem->width);
        }
    }
    return SW_OK;
}
