#include "element.h"
#include "planted.h"

static void count(const sw_histogram_problem *problem, int64_t bin) {
    const int64_t inside = bin < 0 ? 0 : bin < problem->bins ? bin : problem->bins - 1;
    problem->counts[inside * problem->counts_stride]++;
}

/* The bin of an i16 sample, with both differences taken in i16. */
static bool bin_in_sample_type(const sw_histogram_problem *problem, const void *element,
                               int64_t *bin) {
    const int64_t lo = (int64_t)problem->lo.low;
    const int64_t hi = (int64_t)problem->hi.low;
    const int64_t sample = *(const int16_t *)element;
    if (lo < INT16_MIN || hi > INT16_MAX || sample < lo || sample >= hi) {
        return false;
    }
    *bin = (int16_t)(sample - lo) * problem->bins / (int16_t)(hi - lo);
    return true;
}

/* The usual estimate, which is not then checked against the edges. */
static bool bin_by_estimate(const sw_histogram_problem *problem, const void *element,
                            int64_t *bin) {
    const double sample = ref_load_float(problem->type, element);
    const double range = problem->hi.real - problem->lo.real;
    if (!(sample >= problem->lo.real && sample < problem->hi.real && range > 0.1 && range < 1e3)) {
        return false;
    }
    *bin = (int64_t)((sample - problem->lo.real) / range * (double)problem->bins);
    return true;
}

/* The reference takes the samples that `choose` declines. */
static sw_status count_each(const sw_call *call, const sw_histogram_problem *problem,
                            bool (*choose)(const sw_histogram_problem *, const void *, int64_t *)) {
    sw_histogram_problem one = *problem;
    one.layout = (sw_layout){1, 1, {1}, {{0}}};
    sw_status status = SW_OK;
    for (int64_t i = 0; status == SW_OK && i < problem->layout.count; i++) {
        one.samples = ref_element(problem->samples, &problem->layout, i);
        int64_t bin = 0;
        if (choose(problem, one.samples, &bin)) {
            count(problem, bin);
        } else {
            status = sw_cpu_ref_backend.histogram(call, &one);
        }
    }
    return status;
}

sw_status planted_histogram(const sw_call *call, const sw_histogram_problem *problem) {
    if (is_planted("histogram", "levels-in-sample-type") && problem->type == SW_I16 &&
        problem->lo.kind == SW_BOUND_INTEGER && problem->hi.high <= 0) {
        return count_each(call, problem, bin_in_sample_type);
    }
    if (is_planted("histogram", "estimates-bins") && problem->type == SW_F64) {
        return count_each(call, problem, bin_by_estimate);
    }
    sw_layout layout = problem->layout;
    plant_dropped_tail("histogram", &layout);
    sw_histogram_problem part = *problem;
    if (is_planted("histogram", "never-closed")) {
        part.flags &= ~SW_CLOSED;
    }
    sw_status status = SW_OK;
    for (int64_t done = 0; status == SW_OK && done < layout.count; done += part.layout.count) {
        int64_t offsets[2];
        part.layout = next_run(&layout, done, planted_wrap("histogram"), offsets);
        part.samples = (const char *)problem->samples + offsets[0];
        status = sw_cpu_ref_backend.histogram(call, &part);
    }
    if (is_planted("histogram", "32-bit-counters")) {
        for (int64_t bin = 0; bin < problem->bins; bin++) {
            problem->counts[bin * problem->counts_stride] &= UINT32_MAX;
        }
    }
    plant_overrun("histogram", problem->counts,
                  ((problem->bins - 1) * problem->counts_stride + 1) * (int64_t)sizeof(uint64_t));
    return status;
}
