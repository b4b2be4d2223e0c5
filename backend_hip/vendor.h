/* This is everything that kernels/ needs to know about HIP, on AMD's GPUs or on NVIDIA's. */
#pragma once

#ifdef __HIP_PLATFORM_NVIDIA__
#include "backend_hip/nvidia_platform.h"
#endif

#ifdef __HIPCC__
#include <hip/hip_runtime.h>
#else
#include <hip/hip_runtime_api.h>
#endif

#include "backend_hip/hip_tuning.h"
#include "kernels/runtime/gpu.h"

#define SW_VENDOR_NAME "hip"
#define GPU(name) hip##name
/* Without the last flag, AMD's GPUs may cache the memory, and miss what the host writes to it. */
#define GPU_PINNED_ALLOC(memory, bytes)                                                            \
    hipHostMalloc(memory, bytes, hipHostMallocPortable | hipHostMallocCoherent)
#define GPU_PINNED_FREE hipHostFree

#ifdef __HIPCC__

#define SW_DEVICE __device__ __forceinline__
#define SW_KERNEL(threads) __global__ void __launch_bounds__(threads)
#define SW_CROWDED_KERNEL(threads, blocks) SW_KERNEL(threads)

/* One plugin holds code for both wave sizes, so this is for device code only: the host pass gets a
 * number that means nothing. Newer compilers name the GPU's family, and older ones the size. */
#if defined(__HIP_PLATFORM_NVIDIA__) || !defined(__HIP_DEVICE_COMPILE__)
constexpr uint32_t SW_WAVE = 32;
#elif defined(__GFX9__)
constexpr uint32_t SW_WAVE = 64;
#elif defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
constexpr uint32_t SW_WAVE = 32;
#else
constexpr uint32_t SW_WAVE = __AMDGCN_WAVEFRONT_SIZE;
#endif

/* AMD's GPUs for computing have wide waves. The others are 16 to 64 times slower in f64. */
constexpr bool SW_HAS_FAST_F64 = SW_WAVE == 64;

/* AMD's waves run in step, and HIP 5 has no _sync forms for them. NVIDIA has nothing else. */
#ifdef __HIP_PLATFORM_NVIDIA__
#define SW_WAVE_CALL(name, ...) name##_sync(~0U, __VA_ARGS__)
#else
#define SW_WAVE_CALL(name, ...) name(__VA_ARGS__)
#endif

/* The whole wave must call these. */
SW_DEVICE bool sw_wave_any(bool condition) {
    return SW_WAVE_CALL(__any, condition) != 0;
}

SW_DEVICE uint32_t sw_wave_exchange(uint32_t value, uint32_t lane_mask) {
    return SW_WAVE_CALL(__shfl_xor, value, static_cast<int>(lane_mask), static_cast<int>(SW_WAVE));
}

SW_DEVICE uint32_t sw_wave_read(uint32_t value, uint32_t lane) {
    return SW_WAVE_CALL(__shfl, value, static_cast<int>(lane), static_cast<int>(SW_WAVE));
}

SW_DEVICE uint64_t sw_wave_votes(bool condition) {
    return SW_WAVE_CALL(__ballot, condition);
}

/* This gives the lanes that have this bit of their value as the caller has. */
SW_DEVICE uint64_t sw_wave_agreeing(uint32_t value, uint32_t bit) {
    return sw_wave_votes((value & bit) != 0) ^ ((value & bit) != 0 ? 0 : ~uint64_t{0});
}

/* This is a barrier for the wave alone. */
SW_DEVICE void sw_wave_sync() {
#ifdef __HIP_PLATFORM_NVIDIA__
    __syncwarp();
#else
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
#endif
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
    return *from;
}

/* Only CUDA takes these hints. */
template <class Word>
SW_DEVICE Word sw_load_passing(const Word *from) {
    return *from;
}

template <class Word>
SW_DEVICE void sw_store_passing(Word *to, Word word) {
    *to = word;
}

SW_DEVICE void sw_prefetch(const void *) {}
SW_DEVICE void sw_let_next_kernel_start() {}
SW_DEVICE void sw_wait_for_previous_kernel() {}
#define sw_start_early sw_start

/* This gives a kernel's one argument, without a copy of it for each thread. Clang makes that copy,
 * in scratch memory, as soon as it loses track of a reference. The builtin is null in any other
 * function, a lambda included, so this is a macro, and only a kernel's first statement may use
 * it. */
#ifdef __AMDGCN__
#define SW_ARGUMENT(name) (*(const decltype(name) *)__builtin_amdgcn_kernarg_segment_ptr())
#else
#define SW_ARGUMENT(name) (name)
#endif

/* This takes what SW_ARGUMENT gave, or a part of it that is the same for the whole wave, and
 * returns it by an address that the compiler cannot follow. So its fields are loaded after this
 * call and no earlier, which keeps the scalar registers from filling up with ones that are needed
 * later. */
template <class Args>
SW_DEVICE const Args &sw_in_place(const Args &args) {
#ifdef __AMDGCN__
    /* An "s" operand would fail to compile wherever the address lies in a vector register. */
    auto address = reinterpret_cast<uint64_t>(&args);
    __asm__ volatile("" : "+v"(address));
    const auto scalar_half = [&](int shift) -> uint64_t {
        const auto half = static_cast<int>(address >> shift);
        return static_cast<uint32_t>(__builtin_amdgcn_readfirstlane(half));
    };
    using constant_args = const __attribute__((address_space(4))) Args;
    return *(const Args *)reinterpret_cast<constant_args *>(scalar_half(32) << 32 | scalar_half(0));
#else
    return args;
#endif
}

template <class Args>
sw_gpu_error sw_start(void (*kernel)(Args), const sw_launch *launch, const Args *args) {
    void *parameters[] = {const_cast<Args *>(args)};
    return hipLaunchKernel(reinterpret_cast<const void *>(kernel), dim3(launch->blocks),
                           dim3(launch->threads), parameters, launch->shared_bytes,
                           static_cast<hipStream_t>(launch->stream));
}

#endif
