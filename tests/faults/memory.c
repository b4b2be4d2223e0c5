#include "planted.h"

sw_status planted_fill(const sw_call *call, const sw_fill_problem *problem) {
    sw_layout layout = problem->layout;
    plant_dropped_tail("fill", &layout);
    sw_fill_problem part = *problem;
    sw_status status = SW_OK;
    for (int64_t done = 0; status == SW_OK && done < layout.count; done += part.layout.count) {
        int64_t offsets[2];
        part.layout = next_run(&layout, done, planted_wrap("fill"), offsets);
        part.to = (char *)problem->to + offsets[0];
        status = sw_cpu_ref_backend.fill(call, &part);
    }
    /* The library fills fault records of its own, which are short and have no guards. */
    if (problem->layout.count > 32) {
        plant_overrun("fill", problem->to, problem->layout.count * problem->width);
    }
    return status;
}

sw_status planted_copy(const sw_call *call, const sw_copy_problem *problem) {
    sw_layout layout = problem->layout;
    plant_dropped_tail("copy", &layout);
    sw_copy_problem part = *problem;
    sw_status status = SW_OK;
    for (int64_t done = 0; status == SW_OK && done < layout.count; done += part.layout.count) {
        int64_t offsets[2];
        part.layout = next_run(&layout, done, planted_wrap("copy"), offsets);
        part.to = (char *)problem->to + offsets[0];
        part.from = (const char *)problem->from + offsets[1];
        status = sw_cpu_ref_backend.copy(call, &part);
    }
    plant_overrun("copy", problem->to, problem->layout.count * problem->width);
    return status;
}
