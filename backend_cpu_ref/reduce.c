#include "exact_sum.h"
#include "slots.h"

#include <math.h>

static const char *element_at(const sw_reduce_problem *problem, int64_t position) {
    return ref_element(problem->input, &problem->layout, position);
}

static void sum_floats(const sw_reduce_problem *problem) {
    ref_sum sum = {0};
    for (int64_t i = 0; i < problem->layout.count; i++) {
        const double term = ref_load_float(problem->type, element_at(problem, i));
        if (!(isnan(term) && (problem->flags & SW_SKIP_NAN))) {
            ref_sum_add(&sum, term);
        }
    }
    ref_store_bits(problem->value_type, problem->value,
                   ref_sum_round(&sum, ref_format_of(problem->value_type)));
}

static void sum_integers(const sw_call *call, const sw_reduce_problem *problem) {
    ref_integer sum = 0;
    for (int64_t i = 0; i < problem->layout.count; i++) {
        sum += ref_load_integer(problem->type, element_at(problem, i));
    }
    const ref_integer lowest = problem->value_type == SW_I64 ? INT64_MIN : 0;
    const ref_integer highest = problem->value_type == SW_I64 ? (uint64_t)INT64_MAX : UINT64_MAX;
    if (sum < lowest || sum > highest) {
        sum = sum < lowest ? lowest : highest;
        ref_report(call, SW_FAULT_OVERFLOW, 0);
    }
    ref_store_bits(problem->value_type, problem->value, (uint64_t)sum);
}

static bool is_below(double one, double other) {
    return one < other || (one == other && signbit(one) && !signbit(other));
}

/* -1 if every element is a skipped NaN. */
static int64_t find_float(const sw_reduce_problem *problem, bool lowest) {
    int64_t found = -1;
    double best = 0;
    for (int64_t i = 0; i < problem->layout.count; i++) {
        const double value = ref_load_float(problem->type, element_at(problem, i));
        if (isnan(value)) {
            if (!(problem->flags & SW_SKIP_NAN)) {
                return i;
            }
        } else if (found < 0 || (lowest ? is_below(value, best) : is_below(best, value))) {
            found = i;
            best = value;
        }
    }
    return found;
}

static int64_t find_integer(const sw_reduce_problem *problem, bool lowest) {
    int64_t found = 0;
    ref_integer best = ref_load_integer(problem->type, element_at(problem, 0));
    for (int64_t i = 1; i < problem->layout.count; i++) {
        const ref_integer value = ref_load_integer(problem->type, element_at(problem, i));
        if (lowest ? value < best : value > best) {
            found = i;
            best = value;
        }
    }
    return found;
}

static void find_extreme(const sw_reduce_problem *problem, bool is_float) {
    const sw_type type = problem->type;
    const bool lowest = problem->op == SW_MIN || problem->op == SW_ARGMIN;
    const int64_t found = is_float ? find_float(problem, lowest) : find_integer(problem, lowest);
    if (problem->position) {
        *problem->position = found;
    }
    if (!problem->value) {
        return;
    }
    if (found < 0 || (is_float && isnan(ref_load_float(type, element_at(problem, found))))) {
        ref_store_bits(type, problem->value, ref_nan_bits(ref_format_of(type)));
    } else {
        memcpy(problem->value, element_at(problem, found), sw_type_bytes(type));
    }
}

sw_status ref_reduce(const sw_call *call, const sw_reduce_problem *problem) {
    const bool is_float = sw_type_kind_of(problem->type) == SW_KIND_FLOAT;
    if (problem->op != SW_SUM) {
        find_extreme(problem, is_float);
    } else if (is_float) {
        sum_floats(problem);
    } else {
        sum_integers(call, problem);
    }
    return SW_OK;
}
