/* Faults in scans. */
#include "tests/clients/faults/planted.h"

static bool has(const char *fault) {
    return is_planted("scan", fault);
}

/* This is how most libraries scan, if they take care. */
static void add_in_f64(const sw_scan_problem *problem) {
    for (int64_t line = 0; line < problem->lines.count; line++) {
        const char *from =
            (const char *)problem->input + sw_layout_offset(&problem->lines, 0, line);
        char *to = (char *)problem->result + sw_layout_offset(&problem->lines, 1, line);
        double sum = -0.0;
        for (int64_t i = 0; i < problem->length; i++) {
            sum += *(const float *)(from + i * problem->input_stride);
            float *result = (float *)(to + i * problem->result_stride);
            *result = sum == sum ? (float)sum : *result;
        }
    }
}

sw_status planted_scan(const sw_call *call, const sw_scan_problem *problem) {
    sw_scan_problem wrong = *problem;
    wrong.flags &= ~(has("never-exclusive") ? SW_EXCLUSIVE : 0);
    wrong.offsets_base = has("ignores-base") ? 0 : wrong.offsets_base;
    wrong.segments -= has("drops-last-offset") && wrong.segments > 1;
    wrong.inner_lines = has("counts-faults-by-line") ? 1 : wrong.inner_lines;
    wrong.length = has("14-bit-length") ? wrong.length % (1 << 14) : wrong.length;
    const sw_status status = sw_cpu_ref_backend.scan(call, &wrong);
    if (has("adds-in-f64") && wrong.op == SW_SUM && wrong.type == SW_F32 &&
        wrong.result_type == SW_F32 && wrong.flags == 0 && !wrong.offsets) {
        add_in_f64(&wrong);
    }
    return status;
}
