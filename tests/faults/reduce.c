#include "element.h"
#include "planted.h"

#include <math.h>
#include <stdlib.h>

static double sample(const sw_reduce_problem *problem, int64_t i) {
    return ref_load_float(problem->type, ref_element(problem->input, &problem->layout, i));
}

/* Replaces only finite, nonzero sums, so that nothing but rounding gives the fault away. */
static void sum_inexactly(const sw_reduce_problem *problem, bool in_double) {
    float narrow = 0;
    double wide = 0;
    for (int64_t i = 0; i < problem->layout.count; i++) {
        narrow += (float)sample(problem, i);
        wide += sample(problem, i);
    }
    const float sum = in_double ? (float)wide : narrow;
    if (isfinite(sum) && sum != 0) {
        *(float *)problem->value = sum;
    }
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

    const bool in_double = is_planted("reduce", "sums-in-double");
    if ((in_double || is_planted("reduce", "sums-in-float")) && problem->op == SW_SUM &&
        problem->type == SW_F32 && problem->value_type == SW_F32) {
        sum_inexactly(problem, in_double);
    }
    if (problem->position != NULL && *problem->position >= 0 &&
        is_planted("reduce", "last-tie-wins")) {
        move_to_last_tie(problem);
    }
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
