/* Between reduce.c, which plans reductions, and their kernels. */
#ifndef SW_KERNELS_REDUCE_H
#define SW_KERNELS_REDUCE_H

#include "exact.h"
#include "gpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Sums ----------------------------------------------------------------------------------- */

typedef struct sw_sum_args {
    sw_source source;
    sw_exact *total;
    sw_window window;
    uint64_t sign_bit; /* of a signed integer type; otherwise 0 */
    bool skip_nan;
} sw_sum_args;

/* Carries the total, and rounds it if there is a result. */
typedef struct sw_sum_finish_args {
    sw_exact *total;
    sw_window window;
    void *result;
    sw_type result_type;
    uint32_t result_width;
    sw_fault_sink faults;
} sw_sum_finish_args;

sw_gpu_error sw_launch_sum(const sw_launch *launch, sw_type type, const sw_sum_args *args);
sw_gpu_error sw_launch_sum_finish(const sw_launch *launch, const sw_sum_finish_args *args);

/* ---- Extremes ------------------------------------------------------------------------------- */

/* Maps an element's bits to an unsigned key, so that the element sought has the largest. */
typedef struct sw_ordering {
    uint32_t width;
    bool is_float;
    uint64_t flip; /* XORed in last: the sign bit of a signed type, and all bits for a minimum */
    uint64_t infinity; /* floats: larger magnitudes are NaN */
    uint64_t nan_key;  /* floats: all ones, or 0 if NaNs are skipped. No number has either key */
} sw_ordering;

/* A key, and a position at most one tile before the first element that has it. */
typedef struct sw_candidate {
    uint64_t key;
    uint64_t position;
} sw_candidate;

typedef struct sw_extreme_args {
    sw_source source;
    sw_ordering ordering;
    sw_candidate *candidates; /* one for each block */
    uint64_t candidate_count;
    uint64_t tile;
    uint64_t nan_bits;
    void *value;
    int64_t *position;
} sw_extreme_args;

sw_gpu_error sw_launch_extreme(const sw_launch *launch, const sw_extreme_args *args);
sw_gpu_error sw_launch_extreme_finish(const sw_launch *launch, const sw_extreme_args *args);

#ifdef __cplusplus
}
#endif

#endif
