/* This plans the kernels that look at the indices. */
#include "kernels/scatter/scatter_findings.h"

#include "kernels/runtime/strided.h"
#include "vendor.h"

/* A gate that depends on a finding has been through this already. */
static sw_status clear_findings(const sw_call *call, sw_gate gate) {
    if (gate.mask == 0) {
        SW_GPU_CALL(call->why, MemsetAsync, gate.findings, 0, sizeof *gate.findings, call->stream);
    }
    return SW_OK;
}

sw_status sw_shut_on_bad_indices(const sw_call *call, sw_items *items) {
    const sw_launch launch = sw_plan_strided(call, items->end, SW_CHECK_ITEMS);
    SW_GPU_PASS(clear_findings(call, items->gate));
    SW_GPU_TRY(sw_launch_find_bad_indices(&launch, items), "the index checking kernel", call->why);
    items->gate = sw_gate_if(items->gate, SW_FOUND_BAD_INDEX, false);
    return SW_OK;
}

sw_status sw_copy_if_in_order(const sw_call *call, const sw_radix_args *args) {
    const sw_items *items = &args->from;
    const sw_launch launch = sw_plan_strided(call, items->end - items->begin, SW_CHECK_ITEMS);
    SW_GPU_PASS(clear_findings(call, items->gate));
    return sw_gpu_check(sw_launch_copy_if_in_order(&launch, args), "the order checking kernel",
                        call->why);
}

sw_status sw_look_if_scattered(const sw_call *call, const sw_items *items) {
    const sw_launch launch = {call->stream, 1, SW_SAMPLE_THREADS,
                              (2 + SW_SAMPLE_PLACES) * sizeof(uint32_t)};
    SW_GPU_PASS(clear_findings(call, items->gate));
    return sw_gpu_check(sw_launch_sample_indices(&launch, items), "the sampling kernel", call->why);
}
