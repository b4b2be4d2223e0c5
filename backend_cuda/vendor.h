/* This is everything that kernels/ needs to know about CUDA. */
#pragma once

#include "kernels/runtime/default_tuning.h"
#include "kernels/runtime/gpu.h"

#include <cuda_runtime_api.h>

#define SW_VENDOR_NAME "cuda"
#define GPU(name) cuda##name
#define GPU_POOL_ALLOC sw_cuda_pool_alloc
#define GPU_POOL_FREE sw_cuda_pool_free
#define GPU_PINNED_ALLOC(memory, bytes) cudaHostAlloc(memory, bytes, cudaHostAllocPortable)
#define GPU_PINNED_FREE cudaFreeHost

/* These are the driver's own calls, which save what the runtime adds to each. */
cudaError_t sw_cuda_pool_alloc(void **memory, size_t bytes, cudaMemPool_t pool,
                               cudaStream_t stream);
cudaError_t sw_cuda_pool_free(void *memory, cudaStream_t stream);

#ifdef __CUDACC__

#define SW_DEVICE __device__ __forceinline__
#define SW_KERNEL(threads) __global__ void __launch_bounds__(threads)
/* Such a kernel keeps to so few registers that this many blocks fit a multiprocessor. */
#define SW_CROWDED_KERNEL(threads, blocks)                                                         \
    __global__ void __launch_bounds__(threads, sw_blocks_that_fit(threads, blocks))

/* A multiprocessor of sm_75 holds 1,024 threads, and the later ones at least 1,536. */
constexpr int sw_blocks_that_fit([[maybe_unused]] int threads, int blocks) {
#if __CUDA_ARCH__ == 750
    return threads * blocks > 1024 ? 1024 / threads : blocks;
#else
    return blocks;
#endif
}

constexpr uint32_t SW_WAVE = 32;

/* Only the largest GPUs do f64 at half the rate of f32. The others take 32 or 64 times as long. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
constexpr bool SW_HAS_FAST_F64 = true;
#else
constexpr bool SW_HAS_FAST_F64 = false;
#endif

/* This rounds towards +inf. A vendor that has no such instruction leaves it out. */
#define SW_FMA_UPWARDS __fma_ru

/* The whole wave must call these. */
SW_DEVICE bool sw_wave_any(bool condition) {
    return __any_sync(~0U, condition) != 0;
}

SW_DEVICE uint32_t sw_wave_exchange(uint32_t value, uint32_t lane_mask) {
    return __shfl_xor_sync(~0U, value, static_cast<int>(lane_mask));
}

SW_DEVICE uint32_t sw_wave_read(uint32_t value, uint32_t lane) {
    return __shfl_sync(~0U, value, static_cast<int>(lane));
}

SW_DEVICE uint64_t sw_wave_votes(bool condition) {
    return __ballot_sync(~0U, condition);
}

/* This gives the lanes that have this bit of their value as the caller has. From C++, nvcc makes
 * twice the instructions of it. */
SW_DEVICE uint64_t sw_wave_agreeing(uint32_t value, uint32_t bit) {
    uint32_t lanes = 0;
    asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                 "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }"
                 : "=r"(lanes)
                 : "r"(value), "r"(bit));
    return lanes;
}

/* This is a barrier for the wave alone. */
SW_DEVICE void sw_wave_sync() {
    __syncwarp();
}

/* This gives the block's shared memory, of the size that the launch gave, uninitialised. */
template <class Element>
SW_DEVICE Element *sw_shared() {
    extern __shared__ uint4 shared[];
    return reinterpret_cast<Element *>(shared);
}

/* This loads 16 bytes that no thread of this kernel writes. */
template <class Vector>
SW_DEVICE Vector sw_load_once(const Vector *from) {
    const uint4 loaded = __ldg(reinterpret_cast<const uint4 *>(from));
    return {{loaded.x, loaded.y, loaded.z, loaded.w}};
}

/* These load and store a word of up to 64 bits whose line the caches should drop first. */
template <class Word>
SW_DEVICE Word sw_load_passing(const Word *from) {
    return __ldcs(from);
}

template <class Word>
SW_DEVICE void sw_store_passing(Word *to, Word word) {
    __stcs(to, word);
}

/* This starts a cache line on its way to the L2 cache. The address is one that may be read. */
SW_DEVICE void sw_prefetch(const void *address) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/* For sw_start_early, the first kernel calls this, and the second calls the next before it
 * reads. */
SW_DEVICE void sw_let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

SW_DEVICE void sw_wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/* nvcc reads a kernel's argument where it lies, and needs no help. */
#define SW_ARGUMENT(name) (name)

template <class Args>
SW_DEVICE const Args &sw_in_place(const Args &args) {
    return args;
}

/* More than 48 KiB of shared memory has to be asked for. Asking for the most keeps two threads
 * that launch one kernel from lowering each other's limit. */
static inline cudaError_t sw_allow_shared_memory(const void *kernel, uint32_t bytes) {
    if (bytes <= 48 * 1024) {
        return cudaSuccess;
    }
    int ordinal = 0;
    int most = 0;
    cudaError_t error = cudaGetDevice(&ordinal);
    if (error == cudaSuccess) {
        error = cudaDeviceGetAttribute(&most, cudaDevAttrMaxSharedMemoryPerBlockOptin, ordinal);
    }
    return error != cudaSuccess
               ? error
               : cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most);
}

template <class Args>
sw_gpu_error sw_start(void (*kernel)(Args), const sw_launch *launch, const Args *args) {
    const auto *entry = reinterpret_cast<const void *>(kernel);
    void *parameters[] = {const_cast<Args *>(args)};
    const cudaError_t error = sw_allow_shared_memory(entry, launch->shared_bytes);
    return error != cudaSuccess
               ? error
               : cudaLaunchKernel(entry, dim3(launch->blocks), dim3(launch->threads), parameters,
                                  launch->shared_bytes, static_cast<cudaStream_t>(launch->stream));
}

/* This may start the kernel before the previous one has ended. That takes code which can wait, and
 * an old PTX has none, whatever the GPU. */
template <class Args>
sw_gpu_error sw_start_early(void (*kernel)(Args), const sw_launch *launch, const Args *args) {
    const auto *entry = reinterpret_cast<const void *>(kernel);
    cudaFuncAttributes compiled;
    cudaError_t error = cudaFuncGetAttributes(&compiled, entry);
    if (error != cudaSuccess ||
        (error = sw_allow_shared_memory(entry, launch->shared_bytes)) != cudaSuccess) {
        return error;
    }
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    /* Graphs can capture it from CUDA 12.3, which every driver for a CUDA 13 runtime is past. */
    const bool can = compiled.ptxVersion >= 90 && CUDART_VERSION >= 13000;
    const cudaLaunchConfig_t config = {dim3(launch->blocks),
                                       dim3(launch->threads),
                                       launch->shared_bytes,
                                       static_cast<cudaStream_t>(launch->stream),
                                       &early,
                                       can};
    void *parameters[] = {const_cast<Args *>(args)};
    return cudaLaunchKernelExC(&config, entry, parameters);
}

#endif
