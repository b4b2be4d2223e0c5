/* Between histogram.c, which plans histograms, and their kernels. */
#ifndef SW_KERNELS_HISTOGRAM_H
#define SW_KERNELS_HISTOGRAM_H

#include "binning.h"
#include "gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sw_histogram_args {
    sw_source source;
    sw_binning binning;
    /* Slots from this one on are counted in shared memory: all of them, or only those outside. */
    uint64_t first_shared;
    uint64_t *counts;
    uint64_t counts_stride;
    uint64_t *outside; /* may be NULL */
    uint64_t outside_stride;
} sw_histogram_args;

/* Whether there is a tiled kernel for this type and method. The general one takes any. */
static inline bool sw_has_tiled_histogram(const sw_binning *binning) {
    return binning->method == SW_BIN_MULTIPLY || binning->method == SW_BIN_ESTIMATE32 ||
           (binning->method == SW_BIN_CORRECT && binning->width == 8) ||
           (binning->method == SW_BIN_ESTIMATE64 && binning->type == SW_F64);
}

/* Needs contiguous samples, and every slot in shared memory. */
sw_gpu_error sw_launch_tiled_histogram(const sw_launch *launch, const sw_histogram_args *args);

/* Takes any method but SW_BIN_ESTIMATE32. */
sw_gpu_error sw_launch_general_histogram(const sw_launch *launch, const sw_histogram_args *args);

#ifdef __cplusplus
}
#endif

#endif
