/* hipRAND's device API. It is all in the header, which only the random fills need. */
#ifndef SW_HIP_VENDOR_RANDOM_CUH
#define SW_HIP_VENDOR_RANDOM_CUH

#include "vendor.h"

/* rocRAND warns on each target that it has no assembly for. */
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-W#warnings"
#endif
#include <hiprand/hiprand_kernel.h>
#ifdef __clang__
#pragma clang diagnostic pop
#endif

#define GPU_RAND(name) hiprand##name

#endif
