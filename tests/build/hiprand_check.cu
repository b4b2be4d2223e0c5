/* Compiled and never run: backend_hip's vendor.h must leave hipRAND's real header usable on HIP's
 * NVIDIA platform. */
#include "vendor.h"

#include <hiprand/hiprand_kernel.h>

SW_KERNEL(64) draw_philox(uint4 *blocks) {
    hiprandStatePhilox4_32_10_t state;
    hiprand_init(42, 0, 4ULL * threadIdx.x, &state);
    blocks[threadIdx.x] = hiprand4(&state);
}
