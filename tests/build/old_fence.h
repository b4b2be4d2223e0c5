/* For scripts/check-new-amd-targets, which pairs HIP 5's headers with ROCm 6's device libraries.
 * The headers call this function, and the libraries no longer have it. */
#include <hip/hip_runtime.h>

extern "C" inline __device__ __attribute__((always_inline)) void
__atomic_work_item_fence(__cl_mem_fence_flags, __memory_order, __memory_scope) {
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
}
