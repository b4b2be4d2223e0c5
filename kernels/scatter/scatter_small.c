/* This plans scatters that are so small that every block can read all the indices. */
#include "kernels/scatter/scatter_small.h"

#include "vendor.h"

static uint64_t shared_bytes_of(const sw_owner_args *args) {
    return ((uint64_t)args->rows << args->stretch_bits) *
               sw_sum_bytes(args->combiner.recipe.window) +
           sizeof(int64_t);
}

/* The plan has no parts if the scatter is not small. */
static sw_owner_args plan_parts(const sw_limits *limits, const sw_indexing *work) {
    sw_owner_args args = {.items = sw_replaces(work) ? work->items : sw_items_by_element(work),
                          .combiner = work->combiner};
    const sw_items *items = &args.items;
    if (items->layout.ndim > 1 || items->row.ndim > 1) {
        return args;
    }
    /* Narrow stretches give more blocks a share of a busy slot, and each thread fewer items. */
    const uint64_t columns = (uint64_t)items->row.count;
    const uint64_t narrowest = columns > 1 && items->end * 2 <= SW_OWNER_MOST_VISITS ? 2 : 1;
    args.stretch_bits = sw_ceil_log2(sw_max(sw_divide_up(columns, limits->units), narrowest));
    const uint64_t stretch = UINT64_C(1) << args.stretch_bits;
    if (stretch > SW_OWNER_THREADS || items->end > SW_OWNER_MOST_VISITS / stretch) {
        return args;
    }
    const uint64_t stretches = sw_divide_up(columns, stretch);
    args.group_bits =
        (uint32_t)sw_min(sw_ceil_log2(items->slots), sw_floor_log2(limits->units / stretches));
    args.rows =
        (uint32_t)sw_min(sw_divide_up(items->slots, UINT64_C(1) << args.group_bits), UINT32_MAX);
    const bool fits = shared_bytes_of(&args) <= sw_min(limits->shared_bytes, SW_OWNER_MOST_BYTES);
    args.parts = fits ? (uint32_t)stretches << args.group_bits : 0;
    return args;
}

bool sw_is_small_scatter(const sw_limits *limits, const sw_indexing *work) {
    return plan_parts(limits, work).parts > 0;
}

sw_status sw_scatter_small(const sw_call *call, const sw_indexing *work, bool is_all_or_nothing) {
    sw_owner_args args = plan_parts(sw_limits_of(call->device), work);
    args.is_all_or_nothing = is_all_or_nothing;
    sw_launch launch = sw_plan_launch(call, args.parts, 1, SW_OWNER_THREADS, 1);
    launch.shared_bytes = (uint32_t)shared_bytes_of(&args);
    return sw_gpu_check(sw_launch_scatter_small(&launch, &args), "the small scatter's kernel",
                        call->why);
}
