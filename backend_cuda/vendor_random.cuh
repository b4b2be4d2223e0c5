/* cuRAND's device API. It is all in the header, which only the random fills need. */
#ifndef SW_CUDA_VENDOR_RANDOM_CUH
#define SW_CUDA_VENDOR_RANDOM_CUH

#include <curand_kernel.h>

#define GPU_RAND(name) curand##name

#endif
