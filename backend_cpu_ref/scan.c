/* Scans, which round an exact total afresh for each element. */
#include "backend_cpu_ref/exact_sum.h"
#include "backend_cpu_ref/ref_slots.h"

/* A prefix is the elements since the last restart. Only the members for its operation are used. */
typedef struct prefix {
    int64_t count;
    ref_sum sum;
    ref_integer total;
    const char *extreme; /* It is NULL if every element was skipped. */
} prefix;

static ref_integer offset_at(const sw_scan_problem *problem, int64_t index) {
    return ref_load_integer(problem->offsets_type,
                            (const char *)problem->offsets + index * problem->offsets_stride) -
           problem->offsets_base;
}

static bool is_nan(sw_type type, const char *element) {
    return ref_is_float(type) && isnan(ref_load_float(type, element));
}

static bool is_below(sw_type type, const char *one, const char *other) {
    return ref_is_float(type) ? ref_is_below(ref_load_float(type, one), ref_load_float(type, other))
                              : ref_load_integer(type, one) < ref_load_integer(type, other);
}

static void extend(const sw_scan_problem *problem, prefix *so_far, const char *element) {
    const sw_type type = problem->type;
    so_far->count++;
    if (is_nan(type, element) && (problem->flags & SW_SKIP_NAN)) {
        return;
    }
    if (problem->op == SW_SUM && ref_is_float(type)) {
        ref_sum_add_float(&so_far->sum, ref_load_float(type, element));
    } else if (problem->op == SW_SUM) {
        so_far->total += ref_load_integer(type, element);
    } else if (!so_far->extreme || is_nan(type, element) ||
               (problem->op == SW_MIN ? is_below(type, element, so_far->extreme)
                                      : is_below(type, so_far->extreme, element))) {
        so_far->extreme = element;
    }
}

/* Returns false if the result overflows. */
static bool store(const sw_scan_problem *problem, const prefix *so_far, char *to) {
    const sw_type type = problem->result_type;
    if (problem->op == SW_SUM && !ref_is_float(type)) {
        return ref_store_nearest(type, to, so_far->total);
    }
    if (problem->op == SW_SUM) {
        ref_store_sum(type, to, &so_far->sum, SW_SUM);
    } else if (so_far->count == 0) {
        ref_store_bits(type, to, ref_identity_bits(type, problem->op == SW_MIN));
    } else if (!so_far->extreme || is_nan(type, so_far->extreme)) {
        ref_store_bits(type, to, ref_nan_bits(ref_format_of(type)));
    } else if (ref_is_float(type)) {
        memcpy(to, so_far->extreme, sw_type_bytes(type));
    } else {
        ref_store_bits(type, to, (uint64_t)ref_load_integer(type, so_far->extreme));
    }
    return true;
}

static void scan_line(const sw_call *call, const sw_scan_problem *problem, int64_t line) {
    const char *from = ref_element(problem->input, &problem->lines, line);
    char *to = (char *)problem->result + sw_layout_offset(&problem->lines, 1, line);
    const int64_t inner = problem->inner_lines;
    prefix so_far = {0};
    for (int64_t i = 0, next = 0; i < problem->length; i++) {
        for (; problem->offsets && next <= problem->segments && offset_at(problem, next) == i;
             next++) {
            so_far = (prefix){0};
        }
        if (!(problem->flags & SW_EXCLUSIVE)) {
            extend(problem, &so_far, from + i * problem->input_stride);
        }
        if (!store(problem, &so_far, to + i * problem->result_stride)) {
            ref_report(call, SW_FAULT_OVERFLOW,
                       (line / inner * problem->length + i) * inner + line % inner);
        }
        if (problem->flags & SW_EXCLUSIVE) {
            extend(problem, &so_far, from + i * problem->input_stride);
        }
    }
}

sw_status ref_scan(const sw_call *call, const sw_scan_problem *problem) {
    bool any_bad_offsets = false;
    for (int64_t segment = 0; segment < problem->segments; segment++) {
        const ref_integer begin = offset_at(problem, segment);
        const ref_integer end = offset_at(problem, segment + 1);
        if (begin < 0 || begin > end || end > problem->length) {
            ref_report(call, SW_FAULT_OFFSET, segment);
            any_bad_offsets = true;
        }
    }
    for (int64_t line = 0; line < problem->lines.count && !any_bad_offsets; line++) {
        scan_line(call, problem, line);
    }
    return SW_OK;
}
