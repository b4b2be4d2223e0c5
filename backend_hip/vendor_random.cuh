/* hipRAND's device API. It is all in the header, which only the random fills need. */
#ifndef SW_HIP_VENDOR_RANDOM_CUH
#define SW_HIP_VENDOR_RANDOM_CUH

#include "vendor.h"

#include <hiprand/hiprand_kernel.h>

#define GPU_RAND(name) hiprand##name

#endif
