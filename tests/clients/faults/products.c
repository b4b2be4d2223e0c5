/* Faults in sparse products and multiply-adds. */
#include "tests/clients/faults/planted.h"

static bool has(const char *fault) {
    return is_planted("sparse", fault);
}

/* This is what a library does that adds the old result to a rounded product. */
static sw_status add_old_last(const sw_call *call, const sw_sparse_problem *problem) {
    sw_sparse_problem plain = *problem;
    plain.flags = 0;
    const float old = *(float *)problem->result;
    const sw_status status = sw_cpu_ref_backend.sparse_product(call, &plain);
    *(float *)problem->result += old;
    return status;
}

sw_status planted_sparse_product(const sw_call *call, const sw_sparse_problem *problem) {
    sw_sparse_problem wrong = *problem;
    if (has("adds-old-last") && wrong.flags != 0 && wrong.result_type == SW_F32 &&
        wrong.segments == 1) {
        return add_old_last(call, problem);
    }
    wrong.flags = has("ignores-old") ? 0 : wrong.flags;
    wrong.weights = has("ignores-weights") ? NULL : wrong.weights;
    wrong.base = has("ignores-base") ? 0 : wrong.base;
    wrong.slots = has("14-bit-slots") ? wrong.slots % (1 << 14) : wrong.slots;
    wrong.entries = has("14-bit-entries") ? wrong.entries % (1 << 14) : wrong.entries;
    wrong.segments = has("14-bit-segments") ? wrong.segments % (1 << 14) : wrong.segments;
    return sw_cpu_ref_backend.sparse_product(call, &wrong);
}

sw_status planted_fma(const sw_call *call, const sw_fma_problem *problem) {
    sw_fma_problem wrong = *problem;
    wrong.layouts[0].count %= is_planted("fma", "14-bit-count") ? 1 << 14 : INT64_MAX;
    if (wrong.type != SW_F32 || !(is_planted("fma", "in-f64") || is_planted("fma", "unfused"))) {
        return sw_cpu_ref_backend.fma(call, &wrong);
    }
    const sw_layout *layouts = problem->layouts;
    for (int64_t i = 0; i < layouts[0].count; i++) {
        const float a = *(const float *)((const char *)wrong.a + sw_layout_offset(layouts, 1, i));
        const float x =
            *(const float *)((const char *)wrong.x + sw_layout_offset(layouts + 1, 0, i));
        const float y =
            *(const float *)((const char *)wrong.y + sw_layout_offset(layouts + 1, 1, i));
        *(float *)((char *)wrong.result + sw_layout_offset(layouts, 0, i)) =
            is_planted("fma", "unfused") ? a * x + y : (float)((double)a * x + y);
    }
    return SW_OK;
}
