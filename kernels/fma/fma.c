#include "kernels/fma/fma_args.h"

static bool has_vectors(const sw_layout *layout, int operand, const void *start, uint64_t width) {
    return (layout->ndim == 1 && layout->strides[operand][0] == 0) ||
           (sw_is_contiguous(layout, operand, width) && (uintptr_t)start % SW_VECTOR_BYTES == 0);
}

sw_status sw_gpu_fma(const sw_call *call, const sw_fma_problem *problem) {
    const sw_layout *layouts = problem->layouts;
    const uint64_t width = sw_type_bytes(problem->type);
    const uint64_t count = (uint64_t)layouts[0].count;
    const bool is_packed = has_vectors(&layouts[0], 0, problem->result, width) &&
                           has_vectors(&layouts[0], 1, problem->a, width) &&
                           has_vectors(&layouts[1], 0, problem->x, width) &&
                           has_vectors(&layouts[1], 1, problem->y, width);
    const sw_fma_args args = {problem->type,
                              problem->result,
                              problem->a,
                              problem->x,
                              problem->y,
                              is_packed ? count * width / SW_VECTOR_BYTES : 0,
                              {sw_divide_layout(&layouts[0]), sw_divide_layout(&layouts[1])}};
    const sw_launch launch = sw_plan_launch(call, args.vectors > 0 ? args.vectors : count, 0,
                                            SW_FILL_THREADS, SW_FILL_BLOCKS_PER_UNIT);
    return sw_gpu_check(sw_launch_fma(&launch, &args), "the multiply-add kernel", call->why);
}
