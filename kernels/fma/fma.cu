/* This multiplies and adds, element by element, with one rounding. */
#include "kernels/block/grid_loops.cuh"
#include "kernels/fma/fma_args.h"

#include "arithmetic/multiply_add.h"

namespace {

template <class Real>
struct alignas(SW_VECTOR_BYTES) reals {
    static constexpr uint32_t count = SW_VECTOR_BYTES / sizeof(Real);
    Real of[count];
};

template <class Real>
SW_DEVICE Real element_at(const char *start, int64_t offset) {
    return *reinterpret_cast<const Real *>(start + offset);
}

template <class Real>
SW_DEVICE reals<Real> vector_at(const char *start, int64_t stride, uint64_t number) {
    if (stride != 0) {
        return reinterpret_cast<const reals<Real> *>(start)[number];
    }
    reals<Real> repeated;
    SW_UNROLL
    for (Real &each : repeated.of) {
        each = element_at<Real>(start, 0);
    }
    return repeated;
}

SW_DEVICE float multiply_add(float a, float x, float y) {
    return sw_fma_f32(a, x, y);
}

SW_DEVICE double multiply_add(double a, double x, double y) {
    return sw_fma_f64(a, x, y);
}

template <class Real>
SW_KERNEL(SW_FILL_THREADS) multiply_adds(const sw_fma_args args) {
    const sw_fma_args &given = SW_ARGUMENT(args);
    sw_each_position(0, given.vectors, [&](uint64_t number) {
        const auto a = vector_at<Real>(given.a, given.layouts[0].axes[0].strides.second, number);
        const auto x = vector_at<Real>(given.x, given.layouts[1].axes[0].strides.first, number);
        auto y = vector_at<Real>(given.y, given.layouts[1].axes[0].strides.second, number);
        SW_UNROLL
        for (uint32_t i = 0; i < reals<Real>::count; i++) {
            y.of[i] = multiply_add(a.of[i], x.of[i], y.of[i]);
        }
        reinterpret_cast<reals<Real> *>(given.result)[number] = y;
    });
    sw_each_position(given.vectors * reals<Real>::count, given.layouts[0].count, [&](uint64_t i) {
        const sw_fma_args &now = sw_in_place(given);
        const sw_offsets first = sw_offsets_from(&now.layouts[0], 0, i);
        const sw_offsets second = sw_offsets_from(&now.layouts[1], 0, i);
        *reinterpret_cast<Real *>(now.result + first.first) = multiply_add(
            element_at<Real>(now.a, first.second), element_at<Real>(now.x, second.first),
            element_at<Real>(now.y, second.second));
    });
}

} // namespace

SW_LAUNCHER sw_launch_fma(const sw_launch *launch, const sw_fma_args *args) {
    return sw_start(args->type == SW_F64 ? multiply_adds<double> : multiply_adds<float>, launch,
                    args);
}
