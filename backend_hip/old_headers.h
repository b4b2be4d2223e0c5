/* This supplies what old HIP headers expect, and a newer compiler or its device libraries no longer
 * provide. The build includes this before each source for AMD's platform. */
#pragma once

/* Clang 22 no longer defines the wave size. */
#ifndef __AMDGCN_WAVEFRONT_SIZE
#if defined(__GFX9__) || !defined(__HIP_DEVICE_COMPILE__)
#define __AMDGCN_WAVEFRONT_SIZE 64
#elif defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define __AMDGCN_WAVEFRONT_SIZE 32
#endif
#endif

#include <cstring>
#include <hip/hip_runtime.h>

/* HIP's own memcpy is a loop over bytes, which leaves a cast of bits as dozens of instructions. */
#define memcpy(to, from, bytes) __builtin_memcpy(to, from, bytes)

#if HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR == 2

/* Older Clangs' headers had these reciprocals. HIP's headers mention them; no kernel calls them. */
#define __llvm_amdgcn_rcp_f16(value) (_Float16{1} / (value))
#define __llvm_amdgcn_rcp_2f16(pair) (_Float16{1} / static_cast<_Float16_2>(pair))

/* Barriers and fences call this function, which ROCm 6's device libraries lack. */
extern "C" __device__ __forceinline__ void
__atomic_work_item_fence(__cl_mem_fence_flags, __memory_order order, __memory_scope scope) {
    if (scope == __memory_scope_work_group && order == __memory_order_release) {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    } else if (scope == __memory_scope_work_group && order == __memory_order_acquire) {
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
    } else if (scope == __memory_scope_device) {
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent");
    } else {
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "");
    }
}

#endif
