/* Threads share the lines of a scan. Lines that lie side by side in memory are taken together, a
 * stretch of each in turn, so that they share their cache lines. */
#include "backend_cpu/runtime/cpu_slots.h"
#include "backend_cpu/runtime/faults.h"
#include "backend_cpu/runtime/threads.h"
#include "backend_cpu/scan/quick_sums.h"

#include <stdlib.h>

enum {
    MOST_TOGETHER = 32,
    SHORTEST_TRIED = 4,        /* Fewer floats would not fill a vector. */
    STRETCH_BESIDE_OTHERS = 8, /* More rows at a stride of 2^k would outnumber a cache's ways. */
    ELEMENT_COST = 32          /* This many bytes could be read meanwhile. */
};

typedef struct scanning {
    const sw_scan_problem *problem;
    sw_scanner scanner;
    cpu_float_stretch_loop *try_float_sums;
    int64_t together;
    cpu_faults overflows;
} scanning;

typedef struct totals {
    sw_running_float sum;
    sw_running_integer integer;
    sw_running_extreme extreme;
} totals;

typedef struct line {
    int64_t number;
    const char *input;
    char *result;
    totals running;
    /* The exact sum catches up only for a result in doubt. It has [start, exact_end). */
    int64_t start;
    int64_t exact_end;
    sw_running_exact exact;
    int64_t overflows;
    int64_t first_overflow;
} line;

static __attribute__((noinline)) uint64_t round_exactly(const scanning *work, line *of,
                                                        int64_t end) {
    if (of->exact_end <= of->start) {
        sw_clear_exact(&work->scanner, &of->exact);
        of->exact_end = of->start;
    }
    for (; of->exact_end < end; of->exact_end++) {
        const char *element = of->input + of->exact_end * work->problem->input_stride;
        sw_add_exact(&work->scanner, &of->exact,
                     sw_load_bits(element, work->scanner.ordering.width));
    }
    return sw_round_exact(&work->scanner, &of->exact);
}

/* Each caller gives a constant kind, and the usual ones a constant type for input and result. */
static inline __attribute__((always_inline)) void scan_as(sw_running_kind kind, sw_type both,
                                                          const scanning *work, line *of,
                                                          int64_t begin, int64_t end) {
    sw_scanner scanner = work->scanner;
    const sw_type type = both ? both : scanner.addends.type.type;
    scanner.recipe.result_type = both ? both : scanner.recipe.result_type;
    const uint32_t width = both ? (uint32_t)sw_type_bytes(both) : scanner.ordering.width;
    const uint32_t result_width = both ? width : scanner.recipe.result_width;
    const int64_t input_stride = work->problem->input_stride;
    const int64_t result_stride = work->problem->result_stride;
    /* An exclusive result comes one place after its last element. */
    const int64_t lag = scanner.is_exclusive;
    const int64_t first_with_element = of->start + lag;
    const char *input = of->input;
    char *result = of->result;
    totals now = of->running;
    for (int64_t i = begin; i < end; i++) {
        if (i >= first_with_element) {
            const uint64_t element = sw_load_bits(input + (i - lag) * input_stride, width);
            if (kind == SW_RUNNING_FLOAT) {
                sw_add_float(&scanner, &now.sum, sw_float_as_f64(type, element));
            } else if (kind == SW_RUNNING_INTEGER) {
                sw_add_integer(&scanner, &now.integer, element);
            } else {
                sw_add_extreme(&scanner, &now.extreme, element);
            }
        }
        uint64_t bits = 0;
        if (kind == SW_RUNNING_EXTREME) {
            bits = sw_settle_extreme(&scanner.ordering, now.extreme);
        } else if (kind == SW_RUNNING_FLOAT && !sw_settle_float(&scanner.recipe, now.sum, &bits)) {
            bits = round_exactly(work, of, i + 1 - lag);
        } else if (kind == SW_RUNNING_INTEGER &&
                   !sw_settle_integer(&scanner.recipe, now.integer, &bits)) {
            of->first_overflow = of->overflows++ == 0 ? i : of->first_overflow;
        }
        sw_store_bits(result + i * result_stride, result_width, bits);
    }
    sw_tidy_float(&now.sum);
    of->running = now;
}

static void scan_carefully(const scanning *work, line *of, int64_t begin, int64_t end) {
    const sw_scan_problem *problem = work->problem;
    const sw_running_kind kind = sw_running_kind_of(problem);
    const sw_type both = problem->type == problem->result_type ? problem->type : 0;
    if (kind == SW_RUNNING_EXTREME) {
        scan_as(SW_RUNNING_EXTREME, 0, work, of, begin, end);
    } else if (kind == SW_RUNNING_INTEGER) {
        scan_as(SW_RUNNING_INTEGER, 0, work, of, begin, end);
    } else if (both == SW_F32) {
        scan_as(SW_RUNNING_FLOAT, SW_F32, work, of, begin, end);
    } else if (both == SW_F64) {
        scan_as(SW_RUNNING_FLOAT, SW_F64, work, of, begin, end);
    } else {
        scan_as(SW_RUNNING_FLOAT, 0, work, of, begin, end);
    }
}

static bool try_sums(const scanning *work, line *of, int64_t begin, int64_t end) {
    const sw_scan_problem *problem = work->problem;
    const sw_running_kind kind = sw_running_kind_of(problem);
    const int64_t first_element = begin - work->scanner.is_exclusive;
    const cpu_stretch stretch = {problem, of->input + first_element * problem->input_stride,
                                 of->result + begin * problem->result_stride, end - begin};
    return kind == SW_RUNNING_INTEGER
               ? cpu_try_integer_sums(&stretch, &of->running.integer)
               : kind == SW_RUNNING_FLOAT && stretch.count >= SHORTEST_TRIED &&
                     work->try_float_sums(&stretch, &of->running.sum);
}

static void scan_stretch(const scanning *work, line *of, int64_t begin, int64_t end) {
    if (work->scanner.is_exclusive && begin == of->start) { /* This result has no element. */
        scan_carefully(work, of, begin, begin + 1);
        begin++;
    }
    if (begin < end && !try_sums(work, of, begin, end)) {
        scan_carefully(work, of, begin, end);
    }
}

static void scan_together(const scanning *work, line *lines, int64_t count) {
    const sw_scan_problem *problem = work->problem;
    const int64_t stretch = count > 1 ? STRETCH_BESIDE_OTHERS : CPU_LONGEST_STRETCH;
    const uint64_t offsets = problem->offsets ? (uint64_t)problem->segments + 1 : 0;
    uint64_t next = 0;
    for (int64_t begin = 0, end = 0; begin < problem->length; begin = end) {
        bool restarts = false;
        for (; next < offsets && sw_scan_offset(problem, next) == (uint64_t)begin; next++) {
            restarts = true;
        }
        end = next < offsets ? (int64_t)sw_scan_offset(problem, next) : problem->length;
        end = cpu_min(end, begin + stretch);
        for (line *each = lines; each < lines + count; each++) {
            if (restarts) {
                each->running = (totals){0};
                each->start = begin;
            }
            scan_stretch(work, each, begin, end);
        }
    }
}

static void scan_lines(void *context, int64_t first, int64_t count, int64_t worker) {
    (void)worker;
    scanning *work = context;
    const sw_scan_problem *problem = work->problem;
    int64_t limbs[MOST_TOGETHER][SW_EXACT_MOST_LIMBS];
    line lines[MOST_TOGETHER];
    for (int64_t done = 0; done < count; done += work->together) {
        const int64_t together = cpu_min(count - done, work->together);
        for (int64_t k = 0; k < together; k++) {
            const sw_offsets starts = sw_offsets_at(&problem->lines, (uint64_t)(first + done + k));
            lines[k] = (line){first + done + k, (const char *)problem->input + starts.first,
                              (char *)problem->result + starts.second,
                              .exact = {.limbs = limbs[k], .stride = 1}};
        }
        scan_together(work, lines, together);
        for (const line *each = lines; problem->can_overflow && each < lines + together; each++) {
            cpu_add_faults(&work->overflows, each->overflows,
                           (int64_t)sw_scan_position(problem, (uint64_t)each->number,
                                                     (uint64_t)each->first_overflow));
        }
    }
}

sw_status cpu_scan(const sw_call *call, const sw_scan_problem *problem) {
    cpu_faults bad_offsets = {0};
    for (int64_t segment = 0; segment < problem->segments; segment++) {
        cpu_add_faults(&bad_offsets, sw_is_bad_scan_segment(problem, (uint64_t)segment), segment);
    }
    cpu_report_faults(call, SW_FAULT_OFFSET, &bad_offsets);
    if (bad_offsets.count > 0) {
        return SW_OK;
    }
    const cpu_device *device = call->device;
    const sw_layout *lines = &problem->lines;
    const bool are_side_by_side =
        llabs(lines->strides[1][lines->ndim - 1]) < problem->result_stride;
    scanning work = {problem, sw_scanner_of(problem), CPU_PICK(device, cpu_try_float_sums),
                     .together = are_side_by_side ? MOST_TOGETHER : 1};
    const int64_t threads = cpu_threads_for(device, lines->count * problem->length, ELEMENT_COST);
    cpu_run_ranges(threads, lines->count, work.together, scan_lines, &work);
    cpu_report_faults(call, SW_FAULT_OVERFLOW, &work.overflows);
    return SW_OK;
}
