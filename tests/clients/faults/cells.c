/* Faults in the accumulators' slots. */
#include "tests/clients/faults/planted.h"

static sw_status accumulate(const sw_call *call, const sw_accumulate_problem *given) {
    sw_accumulate_problem problem = *given;
    problem.first = is_planted("accumulate", "local-positions") ? 0 : problem.first;
    sw_reduce_problem chunk = *given->chunk;
    chunk.factor = is_planted("accumulate", "forgets-the-factor") ? NULL : chunk.factor;
    problem.chunk = &chunk;
    return sw_cpu_ref_backend.accumulate(call, &problem);
}

static sw_status merge_cells(const sw_call *call, const sw_merge_problem *problem) {
    int64_t *cell = problem->into;
    if (is_planted("accumulate", "keeps-the-first-tie") && problem->from &&
        problem->form.op == SW_ARGMAX && cell[SW_CELL_SEEN] &&
        cell[SW_CELL_KEY] == problem->from[SW_CELL_KEY]) {
        return SW_OK;
    }
    const sw_status status = sw_cpu_ref_backend.merge_cells(call, problem);
    if (is_planted("accumulate", "leaves-a-carry") && problem->from &&
        problem->form.words > SW_CELL_LIMBS) {
        cell[SW_CELL_LIMBS] += INT64_C(1) << 32;
        cell[SW_CELL_LIMBS + 1] -= 1;
    }
    return status;
}

static sw_status round_cells(const sw_call *call, const sw_round_problem *given) {
    sw_round_problem problem = *given;
    problem.ddof = is_planted("accumulate", "ignores-ddof") ? 0 : problem.ddof;
    return sw_cpu_ref_backend.round_cells(call, &problem);
}

void plant_cells(sw_backend *table) {
    table->round_cells = round_cells;
    table->accumulate = accumulate;
    table->merge_cells = merge_cells;
}
