#include "backend_cpu_ref/exact_sum.h"
#include "tests/clients/faults/planted.h"

#include <math.h>
#include <stdlib.h>

static double sample(const sw_reduce_problem *problem, int64_t i) {
    return ref_load_float(problem->type, ref_element(problem->input, &problem->layout, i));
}

/* ---- Faults in one result, of a whole array, along axes or of a segment --------------------- */

/* Replaces only finite, nonzero results, so that nothing but rounding gives the fault away. */
static void replace_result(const sw_reduce_problem *problem, double result) {
    ref_sum sum = {0};
    ref_sum_add_float(&sum, result);
    const uint64_t bits = ref_sum_round(&sum, SW_SUM, ref_format_of(problem->value_type));
    const double rounded = ref_load_float(problem->value_type, &bits);
    if (isfinite(rounded) && rounded != 0) {
        ref_store_bits(problem->value_type, problem->value, bits);
    }
}

static void sum_inexactly(const sw_reduce_problem *problem, bool in_double) {
    float narrow = 0;
    double wide = 0;
    for (int64_t i = 0; i < problem->layout.count; i++) {
        narrow += (float)sample(problem, i);
        wide += sample(problem, i);
    }
    replace_result(problem, in_double ? wide : narrow);
}

static double rounded_to_f64(const sw_call *call, sw_reduce_problem problem, sw_reduce_op op) {
    double total = 0;
    problem.op = op;
    problem.value = &total;
    problem.value_type = SW_F64;
    return sw_cpu_ref_backend.reduce(call, &problem) == SW_OK ? total : NAN;
}

static bool has_nan(const sw_reduce_problem *problem) {
    bool found = false;
    for (int64_t i = 0;
         sw_type_kind_of(problem->type) == SW_KIND_FLOAT && i < problem->layout.count; i++) {
        found |= isnan(sample(problem, i)) != 0;
    }
    return found;
}

static double sum_of_rounded_squares(const sw_reduce_problem *problem) {
    ref_sum sum = {0};
    for (int64_t i = 0; i < problem->layout.count; i++) {
        ref_sum_add_float(&sum, sample(problem, i) * sample(problem, i));
    }
    const uint64_t bits = ref_sum_round(&sum, SW_SUM, ref_format_of(SW_F64));
    return ref_load_float(SW_F64, &bits);
}

static void move_to_last_tie(const sw_reduce_problem *problem) {
    const char *first = ref_element(problem->input, &problem->layout, *problem->position);
    for (int64_t i = *problem->position; i < problem->layout.count; i++) {
        const char *element = ref_element(problem->input, &problem->layout, i);
        if (memcmp(element, first, sw_type_bytes(problem->type)) == 0) {
            *problem->position = i;
        }
    }
}

/* `problem` has one result, which the reference has written. */
static void spoil_result(const char *slot, const sw_call *call, const sw_reduce_problem *problem) {
    const sw_reduce_op op = problem->op;
    if (op == SW_SUM && problem->type == SW_F32 && problem->value_type == SW_F32 &&
        (is_planted(slot, "sums-in-double") || is_planted(slot, "sums-in-float"))) {
        sum_inexactly(problem, is_planted(slot, "sums-in-double"));
    }
    if (op == SW_MEAN &&
        is_planted(slot, has_nan(problem) ? "counts-skipped-nans" : "divides-rounded-sum")) {
        replace_result(problem,
                       rounded_to_f64(call, *problem, SW_SUM) / (double)problem->layout.count);
    }
    if (op == SW_NORM2 && is_planted(slot, "roots-rounded-sum")) {
        const double squares = rounded_to_f64(call, *problem, SW_SUMSQ);
        replace_result(problem, isnormal(squares) ? sqrt(squares) : 0);
    }
    if (op == SW_SUMSQ && problem->type == SW_F64 && is_planted(slot, "rounds-squares")) {
        replace_result(problem, sum_of_rounded_squares(problem));
    }
    if (problem->position != NULL && *problem->position >= 0 && is_planted(slot, "last-tie-wins")) {
        move_to_last_tie(problem);
    }
}

/* ---- Whole arrays --------------------------------------------------------------------------- */

static sw_status reduce_flushed(const sw_call *call, sw_reduce_problem problem) {
    float *flushed = malloc((size_t)problem.layout.count * sizeof(float));
    if (flushed == NULL) {
        return SW_ERROR_OUT_OF_MEMORY;
    }
    for (int64_t i = 0; i < problem.layout.count; i++) {
        const float value = (float)sample(&problem, i);
        flushed[i] = fpclassify(value) == FP_SUBNORMAL ? copysignf(0, value) : value;
    }
    problem.input = flushed;
    problem.layout =
        (sw_layout){problem.layout.count, 1, {problem.layout.count}, {{sizeof(float)}}};
    const sw_status status = sw_cpu_ref_backend.reduce(call, &problem);
    free(flushed);
    return status;
}

static sw_status sum_wrapped(const sw_call *call, const sw_reduce_problem *problem) {
    sw_reduce_problem part = *problem;
    sw_status status = SW_OK;
    uint64_t total = 0;
    for (int64_t done = 0; status == SW_OK && done < problem->layout.count;
         done += part.layout.count) {
        int64_t offsets[2];
        part.layout = next_run(&problem->layout, done, planted_wrap("reduce"), offsets);
        part.input = (const char *)problem->input + offsets[0];
        status = sw_cpu_ref_backend.reduce(call, &part);
        total += *(const uint64_t *)problem->value;
    }
    *(uint64_t *)problem->value = total;
    return status;
}

sw_status planted_reduce(const sw_call *call, const sw_reduce_problem *problem) {
    if (problem->op >= SW_VAR) {
        return planted_moment(call, problem);
    }
    unsigned char *scratch = call->scratch;
    sw_reduce_problem changed = *problem;
    plant_dropped_tail("reduce", &changed.layout);
    if (is_planted("reduce", "ignores-skip-nan")) {
        changed.flags &= ~SW_SKIP_NAN;
    }
    if (is_planted("reduce", "flushes-subnormals") && problem->type == SW_F32) {
        return reduce_flushed(call, changed);
    }
    if (planted_wrap("reduce") != 0 && problem->op == SW_SUM && problem->type == SW_U8) {
        return sum_wrapped(call, problem);
    }
    const sw_status status = sw_cpu_ref_backend.reduce(call, &changed);

    spoil_result("reduce", call, problem);
    if (problem->value != NULL) {
        plant_overrun("reduce", problem->value, (int64_t)sw_type_bytes(problem->value_type));
    }
    /* Both of these go unnoticed with the pool's scratch, which is roomy and here looks zeroed. */
    if (is_planted("reduce", "overruns-least-scratch")) {
        scratch[SCRATCH_BYTES] = 0;
    }
    if (is_planted("reduce", "trusts-zeroed-scratch") && call->scratch_bytes == SCRATCH_BYTES &&
        problem->position != NULL) {
        *problem->position += scratch[0];
    }
    if (is_planted("reduce", "changes-input")) {
        *(unsigned char *)problem->input ^= 1;
    }
    return status;
}

/* ---- Axes and segments ---------------------------------------------------------------------- */

static void *moved(void *start, const sw_layout *kept, int64_t result) {
    return start != NULL ? (char *)start + sw_layout_offset(kept, 1, result) : NULL;
}

/* Returns one result as a whole array, which the caller may still have to narrow to a segment. */
static sw_reduce_problem part_of(const sw_reduce_problem *problem, int64_t result) {
    sw_reduce_problem part = *problem;
    part.input = ref_element(problem->input, &problem->kept, result);
    part.value = moved(problem->value, &problem->kept, result);
    part.position = moved(problem->position, &problem->kept_second, result);
    part.maximum = moved(problem->maximum, &problem->kept_second, result);
    part.kept = part.kept_second = (sw_layout){.count = 1, .ndim = 1, .shape = {1}};
    part.offsets = NULL;
    return part;
}

static sw_status reduce_axes(const sw_call *call, const sw_reduce_problem *problem) {
    sw_reduce_problem changed = *problem;
    plant_dropped_tail("axes", &changed.layout);
    sw_status status = sw_cpu_ref_backend.reduce_parts(call, &changed);
    const int64_t modulus = planted_wrap("axes");
    for (int64_t i = 0; status == SW_OK && i < problem->kept.count; i++) {
        sw_reduce_problem part = part_of(problem, i);
        if (modulus != 0) {
            part.input =
                (const char *)problem->input + sw_layout_offset(&problem->kept, 0, i) % modulus;
            status = sw_cpu_ref_backend.reduce(call, &part);
        }
        spoil_result("axes", call, &part);
    }
    return status;
}

static ref_integer offset_at(const sw_reduce_problem *problem, int64_t i) {
    return ref_load_integer(problem->offsets_type,
                            (const char *)problem->offsets + i * problem->offsets_stride) -
           problem->offsets_base;
}

static void spoil_segment(const sw_call *call, const sw_reduce_problem *problem, int64_t i) {
    const ref_integer begin = offset_at(problem, i / problem->columns);
    ref_integer end = offset_at(problem, i / problem->columns + 1);
    const bool clamps = end > problem->layout.count && is_planted("segments", "clamps-offsets");
    end = clamps ? problem->layout.count : end;
    sw_reduce_problem part = part_of(problem, i);
    if (begin == end && part.value != NULL && is_planted("segments", "empty-is-zero")) {
        ref_store_bits(part.value_type, part.value, 0);
    }
    if (begin < 0 || begin >= end || end > problem->layout.count) {
        return;
    }
    part.input = ref_element(part.input, &problem->layout, (int64_t)begin);
    part.layout.count = part.layout.shape[0] = (int64_t)(end - begin);
    if (clamps) {
        (void)sw_cpu_ref_backend.reduce(call, &part); /* it has just taken the whole problem */
    }
    spoil_result("segments", call, &part);
    if (part.position != NULL && *part.position >= 0 &&
        is_planted("segments", "positions-from-array-start")) {
        *part.position += (int64_t)begin;
    }
}

static sw_status reduce_segments(const sw_call *call, const sw_reduce_problem *problem) {
    sw_fault unseen = {0};
    sw_call changed = *call;
    if (!problem->can_overflow && is_planted("segments", "ignores-bad-offset")) {
        changed.fault = &unseen;
    }
    sw_reduce_problem asked = *problem;
    if (is_planted("segments", "ignores-base")) {
        asked.offsets_base = 0;
    }
    if (is_planted("segments", "reads-first-column")) {
        asked.kept.strides[0][asked.kept.ndim - 1] = 0;
    }
    const uint64_t earlier = call->fault->count;
    const sw_status status = sw_cpu_ref_backend.reduce_parts(&changed, &asked);
    if (is_planted("segments", "faults-in-each-column") && call->fault->kind == SW_FAULT_OFFSET) {
        call->fault->count += (call->fault->count - earlier) * (uint64_t)(problem->columns - 1);
    }
    for (int64_t i = 0; status == SW_OK && i < problem->kept.count; i++) {
        spoil_segment(&changed, problem, i);
    }
    return status;
}

sw_status planted_reduce_parts(const sw_call *call, const sw_reduce_problem *problem) {
    if (problem->op >= SW_VAR) {
        return planted_moment(call, problem);
    }
    const sw_status status =
        problem->offsets ? reduce_segments(call, problem) : reduce_axes(call, problem);
    if (problem->value != NULL) {
        plant_overrun(problem->offsets ? "segments" : "axes", problem->value,
                      sw_layout_offset(&problem->kept, 1, problem->kept.count - 1) +
                          (int64_t)sw_type_bytes(problem->value_type));
    }
    return status;
}
