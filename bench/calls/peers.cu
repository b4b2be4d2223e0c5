/* Wraps CUB, cuSPARSE and cuRAND for the benchmark. Each function returns its library's error code.
 * Given no scratch, a wrapper of CUB only reports how much it needs, as CUB does. */
#include <spanwide.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <curand.h>
#include <cusparse.h>

#include <climits>

namespace {

/* CUB is tuned for 32-bit offsets, so it gets them wherever they suffice. */
template <class Call>
cudaError_t with_count(int64_t count, Call call) {
    return count <= INT_MAX ? call(static_cast<int>(count)) : call(count);
}

template <class Real>
cudaError_t sum(void *scratch, size_t *bytes, cudaStream_t stream, const void *input, int64_t count,
                void *output) {
    return with_count(count, [&](auto n) {
        return cub::DeviceReduce::Sum(scratch, *bytes, static_cast<const Real *>(input),
                                      static_cast<Real *>(output), n, stream);
    });
}

template <class Number>
cudaError_t running_sums(void *scratch, size_t *bytes, cudaStream_t stream, const void *input,
                         int count, void *output) {
    return cub::DeviceScan::InclusiveSum(scratch, *bytes, static_cast<const Number *>(input),
                                         static_cast<Number *>(output), count, stream);
}

#if CUB_VERSION >= 300100
/* This sum has the same bits on every NVIDIA GPU, but is not correctly rounded. It allocates its
 * own scratch. */
template <class Real>
cudaError_t reproducible_sum(cudaStream_t stream, const void *input, int64_t count, void *output) {
    const cuda::std::execution::env environment{
        cuda::stream_ref{stream},
        cuda::execution::require(cuda::execution::determinism::gpu_to_gpu)};
    return cub::DeviceReduce::Sum(static_cast<const Real *>(input), static_cast<Real *>(output),
                                  static_cast<int>(count), environment);
}
#endif

template <class Sample, class Level, class Counter>
cudaError_t histogram(void *scratch, size_t *bytes, cudaStream_t stream, const void *samples,
                      int64_t count, void *counts, int64_t bins, int64_t lo, int64_t hi) {
    return cub::DeviceHistogram::HistogramEven(
        scratch, *bytes, static_cast<const Sample *>(samples), static_cast<Counter *>(counts),
        static_cast<int>(bins + 1), static_cast<Level>(lo), static_cast<Level>(hi), count, stream);
}

template <class Counter>
auto histogram_of(sw_type type) {
    return type == SW_F32   ? histogram<float, float, Counter>
           : type == SW_I32 ? histogram<int, int, Counter>
                            : histogram<unsigned char, int, Counter>;
}

__global__ void do_nothing() {}

} // namespace

extern "C" {

SW_API int peer_sum(void *scratch, size_t *bytes, cudaStream_t stream, const void *input,
                    sw_type type, int64_t count, void *output) {
    return (type == SW_F32 ? sum<float> : sum<double>)(scratch, bytes, stream, input, count,
                                                       output);
}

/* `count` is below 2^31. */
SW_API int peer_running_sums(void *scratch, size_t *bytes, cudaStream_t stream, const void *input,
                             sw_type type, int64_t count, void *output) {
    const auto scan = type == SW_F32   ? running_sums<float>
                      : type == SW_F64 ? running_sums<double>
                                       : running_sums<int64_t>;
    return scan(scratch, bytes, stream, input, static_cast<int>(count), output);
}

SW_API int peer_cub_version() {
    return CUB_VERSION;
}

#if CUB_VERSION >= 300100
/* `count` is below 2^31. */
SW_API int peer_reproducible_sum(cudaStream_t stream, const void *input, sw_type type,
                                 int64_t count, void *output) {
    return (type == SW_F32 ? reproducible_sum<float> : reproducible_sum<double>)(stream, input,
                                                                                 count, output);
}
#endif

SW_API int peer_segment_sums(void *scratch, size_t *bytes, cudaStream_t stream, const float *input,
                             const int *offsets, int64_t segments, float *output) {
    return cub::DeviceSegmentedReduce::Sum(scratch, *bytes, input, output, segments, offsets,
                                           offsets + 1, stream);
}

SW_API int peer_extreme(void *scratch, size_t *bytes, cudaStream_t stream, sw_reduce_op op,
                        const float *input, int64_t count, float *value, int64_t *position) {
    const auto n = static_cast<int>(count); /* No row has more than 2^30 elements. */
    switch (static_cast<int>(op)) {
    case SW_MIN:
        return cub::DeviceReduce::Min(scratch, *bytes, input, value, n, stream);
    case SW_MAX:
        return cub::DeviceReduce::Max(scratch, *bytes, input, value, n, stream);
    case SW_ARGMIN:
        return cub::DeviceReduce::ArgMin(scratch, *bytes, input, value, position, count, stream);
    case SW_ARGMAX:
        return cub::DeviceReduce::ArgMax(scratch, *bytes, input, value, position, count, stream);
    }
    return cudaErrorInvalidValue;
}

SW_API int peer_histogram(void *scratch, size_t *bytes, cudaStream_t stream, const void *samples,
                          sw_type type, int64_t count, void *counts, int is_wide, int64_t bins,
                          int64_t lo, int64_t hi) {
    const auto call =
        is_wide ? histogram_of<unsigned long long>(type) : histogram_of<unsigned>(type);
    return call(scratch, bytes, stream, samples, count, counts, bins, lo, hi);
}

SW_API int peer_edges(void *scratch, size_t *bytes, cudaStream_t stream, const float *samples,
                      int64_t count, unsigned *counts, const float *edges, int bins) {
    return cub::DeviceHistogram::HistogramRange(scratch, *bytes, samples, counts, bins + 1, edges,
                                                count, stream);
}

SW_API int peer_colours(void *scratch, size_t *bytes, cudaStream_t stream,
                        const unsigned char *image, int64_t pixels, unsigned *counts) {
    using three = cuda::std::array<int, 3>;
    return cub::DeviceHistogram::MultiHistogramEven<4, 3>(
        scratch, *bytes, image, cuda::std::array<unsigned *, 3>{counts, counts + 256, counts + 512},
        three{257, 257, 257}, three{0, 0, 0}, three{256, 256, 256}, pixels, stream);
}

SW_API int peer_memset(cudaStream_t stream, void *output, int64_t bytes) {
    return cudaMemsetAsync(output, 0x5a, static_cast<size_t>(bytes), stream);
}

SW_API int peer_random(cudaStream_t stream, void *output, sw_type type, size_t count, int normal) {
    static curandGenerator_t generator = nullptr;
    curandStatus_t status =
        generator ? CURAND_STATUS_SUCCESS
                  : curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_PHILOX4_32_10);
    if (status == CURAND_STATUS_SUCCESS) {
        status = curandSetStream(generator, stream);
    }
    if (status != CURAND_STATUS_SUCCESS) {
        return status;
    }
    auto *floats = static_cast<float *>(output);
    auto *doubles = static_cast<double *>(output);
    if (type == SW_F32) {
        return normal ? curandGenerateNormal(generator, floats, count, 0, 1)
                      : curandGenerateUniform(generator, floats, count);
    }
    return normal ? curandGenerateNormalDouble(generator, doubles, count, 0, 1)
                  : curandGenerateUniformDouble(generator, doubles, count);
}

/* The default pool is told to keep its memory, as ours does. */
SW_API int peer_allocate(cudaStream_t stream, size_t bytes, int64_t repeats) {
    static const cudaError_t prepared = [] {
        int device = 0;
        cudaMemPool_t pool = nullptr;
        uint64_t keep_all = UINT64_MAX;
        cudaGetDevice(&device);
        cudaDeviceGetDefaultMemPool(&pool, device);
        return cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
    }();
    cudaError_t error = prepared;
    for (int64_t i = 0; i < repeats && error == cudaSuccess; i++) {
        void *memory = nullptr;
        error = cudaMallocAsync(&memory, bytes, stream);
        error = error == cudaSuccess ? cudaFreeAsync(memory, stream) : error;
    }
    return error;
}

SW_API int peer_launch(cudaStream_t stream, int64_t repeats) {
    for (int64_t i = 0; i < repeats; i++) {
        do_nothing<<<1, 1, 0, stream>>>();
    }
    return cudaGetLastError();
}

SW_API int peer_index(cudaStream_t stream, int scatters, void *table, int64_t slots, void *index,
                      void *values, int64_t count) {
    static cusparseHandle_t handle = nullptr;
    cusparseSpVecDescr_t sparse = nullptr;
    cusparseDnVecDescr_t dense = nullptr;
    cusparseStatus_t status = handle ? CUSPARSE_STATUS_SUCCESS : cusparseCreate(&handle);
    if (status == CUSPARSE_STATUS_SUCCESS) {
        status = cusparseSetStream(handle, stream);
    }
    if (status == CUSPARSE_STATUS_SUCCESS) {
        status = cusparseCreateSpVec(&sparse, slots, count, index, values, CUSPARSE_INDEX_64I,
                                     CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    }
    if (status != CUSPARSE_STATUS_SUCCESS) {
        return status;
    }
    status = cusparseCreateDnVec(&dense, slots, table, CUDA_R_32F);
    if (status == CUSPARSE_STATUS_SUCCESS) {
        status = scatters ? cusparseScatter(handle, sparse, dense)
                          : cusparseGather(handle, dense, sparse);
        cusparseDestroyDnVec(dense);
    }
    cusparseDestroySpVec(sparse);
    return status;
}
}
