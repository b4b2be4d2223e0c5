/* Constant strides let the compiler make vectors of the usual runs. */
#include "arithmetic/multiply_add.h"
#include "backend_cpu/fma/fma_run.h"

CPU_INLINE void run_with(int64_t width, cpu_fma_run run, int64_t to, int64_t a, int64_t x,
                         int64_t y) {
    CPU_INDEPENDENT_TURNS
    for (int64_t i = 0; i < run.count; i++) {
        if (width == 8) {
            *(double *)(run.result + i * to) =
                sw_fma_f64(*(const double *)(run.a + i * a), *(const double *)(run.x + i * x),
                           *(const double *)(run.y + i * y));
        } else {
            *(float *)(run.result + i * to) =
                sw_fma_f32(*(const float *)(run.a + i * a), *(const float *)(run.x + i * x),
                           *(const float *)(run.y + i * y));
        }
    }
}

CPU_INLINE void run_of_width(int64_t width, const cpu_fma_run *run) {
    const int64_t *strides = run->strides;
    const bool is_packed = strides[0] == width && strides[2] == width && strides[3] == width;
    if (is_packed && strides[1] == 0) {
        run_with(width, *run, width, 0, width, width);
    } else if (is_packed && strides[1] == width) {
        run_with(width, *run, width, width, width, width);
    } else {
        run_with(width, *run, strides[0], strides[1], strides[2], strides[3]);
    }
}

void CPU_SIMD(cpu_multiply_add)(sw_type type, const cpu_fma_run *run) {
    if (type == SW_F64) {
        run_of_width(8, run);
    } else {
        run_of_width(4, run);
    }
}
