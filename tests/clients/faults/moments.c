/* Faults in dots, variances and counts. */
#include "backend_cpu_ref/ref_element.h"
#include "tests/clients/faults/planted.h"

/* It stands for a count that has too few bits. 2^14 is to the scaled cases what 2^32 is to the
 * large. */
static void cut_short(const char *operation, sw_reduce_problem *problem) {
    const int64_t modulus = is_planted(operation, "wraps-2p14") ? 1 << 14 : planted_wrap(operation);
    plant_dropped_tail(operation, &problem->layout);
    if (modulus != 0 && problem->layout.ndim == 1 && problem->layout.count > modulus) {
        problem->layout.count = problem->layout.shape[0] = problem->layout.count % modulus;
    }
}

static bool is_whole_in_f64(const sw_reduce_problem *problem) {
    return problem->kept.count == 1 && !problem->offsets && problem->value_type == SW_F64 &&
           ref_is_float(problem->type);
}

static double element_at(const sw_reduce_problem *problem, int operand, int64_t position) {
    const char *start = operand == 0 ? problem->input : problem->factor;
    return ref_load_float(problem->type,
                          start + sw_layout_offset(&problem->layout, operand, position));
}

static sw_status dot(const sw_call *call, const sw_reduce_problem *given) {
    sw_reduce_problem problem = *given;
    cut_short("dot", &problem);
    if (is_planted("dot", "reuses-factors")) {
        memset(problem.kept_second.strides[1], 0, sizeof problem.kept_second.strides[1]);
    }
    if (is_planted("dot", "rounds-products") && is_whole_in_f64(given)) {
        long double sum = 0;
        for (int64_t i = 0; i < given->layout.count; i++) {
            sum += element_at(given, 0, i) * element_at(given, 1, i);
        }
        *(double *)given->value = (double)sum;
        return SW_OK;
    }
    return sw_cpu_ref_backend.dot(call, &problem);
}

sw_status planted_moment(const sw_call *call, const sw_reduce_problem *given) {
    sw_reduce_problem problem = *given;
    cut_short("moment", &problem);
    problem.ddof = is_planted("moment", "ignores-ddof") ? 0 : problem.ddof;
    problem.flags = is_planted("moment", "ignores-skip-nan") ? 0 : problem.flags;
    const sw_status status = sw_cpu_ref_backend.reduce(call, &problem);
    if (is_planted("moment", "subtracts-rounded-sums") && given->op == SW_VAR &&
        is_whole_in_f64(given)) {
        const double count = (double)given->layout.count;
        double sum = 0;
        double squares = 0;
        for (int64_t i = 0; i < given->layout.count; i++) {
            sum += element_at(given, 0, i);
            squares += element_at(given, 0, i) * element_at(given, 0, i);
        }
        *(double *)given->value = (squares - sum * sum / count) / (count - (double)given->ddof);
    }
    return status;
}

void plant_dot(sw_backend *table) {
    table->dot = dot;
}
