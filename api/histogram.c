#include "float_mode.h"
#include "layout.h"
#include "memory.h"
#include "operation.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    COUNTS,
    SAMPLES,
    OUTSIDE
};

typedef struct histogram_work {
    const sw_array *counts;
    const sw_array *outside;
    sw_histogram_problem problem; /* with no layout if there are no samples */
} histogram_work;

typedef struct bound_text {
    char chars[32];
} bound_text;

static __int128 integer_of(sw_bound bound) {
    return (__int128)bound.high * ((__int128)1 << 64) + bound.low;
}

static bound_text text_of(sw_bound bound) {
    bound_text text = {"18446744073709551616"};
    if (bound.kind == SW_BOUND_FLOAT) {
        snprintf(text.chars, sizeof text.chars, "%.17g", bound.real);
    } else if (bound.high < 0) {
        snprintf(text.chars, sizeof text.chars, "%" PRId64, (int64_t)bound.low);
    } else if (bound.high == 0) {
        snprintf(text.chars, sizeof text.chars, "%" PRIu64, bound.low);
    }
    return text;
}

static sw_status check_bound(const char *name, sw_bound bound) {
    if (bound.kind == SW_BOUND_FLOAT) {
        return isfinite(bound.real)
                   ? SW_OK
                   : SW_FAIL(SW_ERROR_ARGUMENT, "%s is %g, and must be finite", name, bound.real);
    }
    if (bound.kind != SW_BOUND_INTEGER) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s.kind is %d, which is not an sw_bound_kind", name,
                       (int)bound.kind);
    }
    if (integer_of(bound) < INT64_MIN || integer_of(bound) > (__int128)1 << 64) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "%s is %" PRId32 " * 2^64 + %" PRIu64 ", and must lie in [-2^63, 2^64]",
                       name, bound.high, bound.low);
    }
    return SW_OK;
}

static sw_bound as_float(sw_bound bound) {
    return bound.kind == SW_BOUND_FLOAT ? bound : sw_bound_f64((double)integer_of(bound));
}

/* Not inlined, so that its arithmetic stays between the two changes of floating-point mode. */
__attribute__((noinline)) static sw_status settle_range(const sw_bins *bins,
                                                        sw_histogram_problem *problem) {
    SW_TRY(check_bound("bins.lo", bins->lo));
    SW_TRY(check_bound("bins.hi", bins->hi));
    const bool exact = bins->lo.kind == SW_BOUND_INTEGER && bins->hi.kind == SW_BOUND_INTEGER &&
                       sw_type_kind_of(problem->type) != SW_KIND_FLOAT;
    problem->lo = exact ? bins->lo : as_float(bins->lo);
    problem->hi = exact ? bins->hi : as_float(bins->hi);
    if (exact ? integer_of(problem->lo) >= integer_of(problem->hi)
              : problem->lo.real >= problem->hi.real) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "bins.lo is %s, and must be below bins.hi, %s%s",
                       text_of(bins->lo).chars, text_of(bins->hi).chars, exact ? "" : ", as f64");
    }
    return SW_OK;
}

static sw_status read_bins(const sw_bins *bins, sw_histogram_problem *problem) {
    SW_TRY(sw_require(bins, "bins"));
    sw_bins known;
    SW_TRY(sw_read_sized("bins", bins, &known, sizeof known));
    SW_TRY(sw_check_flags("bins.flags", known.flags, SW_CLOSED));
    if (known.count < 1) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "bins.count is %" PRId64 ", and must be at least 1",
                       known.count);
    }
    problem->bins = known.count;
    problem->flags = (uint32_t)known.flags;

    const sw_float_mode host_mode = sw_swap_float_mode(SW_DEFAULT_FLOAT_MODE);
    const sw_status status = settle_range(&known, problem);
    sw_swap_float_mode(host_mode);
    return status;
}

static sw_status check_counters(const sw_stream *stream, const char *name, const sw_array *array,
                                int64_t length, sw_operand *operand) {
    SW_TRY(sw_check_operand(stream, name, array, SW_WRITE, operand));
    SW_TRY(sw_check_type(name, array, SW_U64));
    return sw_check_shape(name, array, 1, &length);
}

static sw_status queue_histogram(const sw_stream *stream, const sw_call *call, const void *work) {
    const histogram_work *histogram = work;
    SW_TRY(sw_fill_zero(stream, histogram->counts));
    if (histogram->outside) {
        SW_TRY(sw_fill_zero(stream, histogram->outside));
    }
    if (histogram->problem.layout.count == 0) {
        return SW_OK;
    }
    const sw_device *device = stream->device;
    return sw_slot_status(device, device->table.histogram(call, &histogram->problem), call->why);
}

sw_status sw_histogram(sw_stream *stream, const sw_array *counts, const sw_array *samples,
                       const sw_bins *bins, const sw_histogram_options *options) {
    sw_histogram_options known;
    SW_TRY(sw_read_sized("options", options, &known, sizeof known));
    sw_operands operands = {0};
    SW_TRY(sw_check_operand(stream, "samples", samples, SW_READ, &operands.at[SAMPLES]));
    SW_TRY(sw_check_real("samples", samples->type));

    histogram_work work = {counts, known.outside, {.size = sizeof work.problem}};
    sw_histogram_problem *problem = &work.problem;
    problem->type = samples->type;
    SW_TRY(read_bins(bins, problem));
    SW_TRY(check_counters(stream, "counts", counts, problem->bins, &operands.at[COUNTS]));
    problem->counts = counts->data;
    problem->counts_stride = problem->bins > 1 ? counts->strides[0] : 1;
    if (known.outside) {
        SW_TRY(check_counters(stream, "options.outside", known.outside, SW_OUTSIDE_COUNT,
                              &operands.at[OUTSIDE]));
        problem->outside = known.outside->data;
        problem->outside_stride = known.outside->strides[0];
    }
    const sw_device *device = stream->device;
    SW_TRY(sw_check_supported(stream, SW_OPERATION_HISTOGRAM, device->table.histogram != NULL));

    sw_job job = {.operation = SW_OPERATION_HISTOGRAM,
                  .resources = &known.resources,
                  .queue = queue_histogram,
                  .work = &work};
    if (operands.at[SAMPLES].count > 0) {
        char *start = NULL;
        problem->layout = sw_layout_in_memory_order(samples, &start);
        problem->samples = start;
        if (device->table.histogram_scratch) {
            SW_IN_DEFAULT_FLOAT_MODE(job.scratch =
                                         device->table.histogram_scratch(device->handle, problem));
        }
    }
    return sw_run(stream, &operands, &job);
}
