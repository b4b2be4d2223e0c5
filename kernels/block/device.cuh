/* Every kernel needs the vendor's intrinsics, and these few functions of plain numbers. */
#pragma once

#include "vendor.h"

#include "arithmetic/element.h"
#include "kernels/runtime/gpu.h"

#include <string.h>
#include <type_traits>

/* This defines a launcher that has only one kernel to choose from. */
#define SW_PLAIN_LAUNCHER(name, kernel, args_type)                                                 \
    SW_LAUNCHER name(const sw_launch *launch, const args_type *args) {                             \
        return sw_start(kernel, launch, args);                                                     \
    }

/* This does the same for a kernel that begins with sw_follow_previous_kernel. */
#define SW_EARLY_LAUNCHER(name, kernel, args_type)                                                 \
    SW_LAUNCHER name(const sw_launch *launch, const args_type *args) {                             \
        return sw_start_early(kernel, launch, args);                                               \
    }

/* A kernel in a chain calls this before it touches global memory, and may then be started early. */
SW_DEVICE void sw_follow_previous_kernel() {
    sw_let_next_kernel_start();
    sw_wait_for_previous_kernel();
}

template <int Power>
constexpr int sw_log2 = 1 + sw_log2<Power / 2>;

template <>
inline constexpr int sw_log2<1> = 0;

template <class To, class From>
SW_DEVICE To sw_bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    memcpy(static_cast<void *>(&to), &from, sizeof to);
    return to;
}

template <class Number>
SW_DEVICE Number sw_lesser(Number one, Number other) {
    return one < other ? one : other;
}

template <class Number>
SW_DEVICE Number sw_greater(Number one, Number other) {
    return one > other ? one : other;
}
