/* Wraps the public API in flat arguments, so that Python need not repeat its structs. */
#include <spanwide.h>
#include <stdio.h>

typedef struct target {
    sw_device *device;
    sw_stream *stream;
} target;

static sw_array vector(const target *on, void *data, sw_type type, int64_t count) {
    return (sw_array){data, on->device, type, 1, {count}, {1}};
}

static sw_array matrix(const target *on, void *data, sw_type type, int64_t rows, int64_t columns) {
    return (sw_array){data, on->device, type, 2, {rows, columns}, {columns, 1}};
}

SW_API sw_status ours_open(target *on, const char *choice, void *stream) {
    sw_status status = sw_open(choice, &on->device);
    /* The pool keeps its scratch, because PyTorch does too and CUB is given it beforehand. */
    status = status == SW_OK ? sw_memory_set_cache_limit(on->device, SW_NO_LIMIT) : status;
    return status == SW_OK ? sw_stream_wrap(on->device, stream, &on->stream) : status;
}

SW_API sw_status ours_sync(const target *on) {
    return sw_sync(on->stream, NULL);
}

/* Reduces the axes in the mask `axes`, or all of them if it is 0. The output is contiguous. */
SW_API sw_status ours_reduce_view(const target *on, sw_reduce_op op, void *input, sw_type type,
                                  int32_t ndim, const int64_t *shape, const int64_t *strides,
                                  uint32_t axes, uint32_t flags, void *output,
                                  sw_type output_type) {
    sw_array from = {input, on->device, type, ndim, {0}, {0}};
    sw_array to = {output, on->device, output_type, ndim, {0}, {0}};
    int64_t results = 1;
    /* The library refuses too many axes, but they must not be written here first. */
    for (int32_t k = (ndim < SW_MAX_DIMS ? ndim : SW_MAX_DIMS) - 1; k >= 0; k--) {
        from.shape[k] = shape[k];
        from.strides[k] = strides[k];
        to.shape[k] = axes == 0 || (axes >> k & 1U) ? 1 : shape[k];
        to.strides[k] = results;
        results *= to.shape[k];
    }
    const sw_reduce_options options = {.size = sizeof options, .flags = flags, .axes = axes};
    return sw_reduce(on->stream, op, &to, &from, &options);
}

SW_API sw_status ours_reduce(const target *on, sw_reduce_op op, void *input, sw_type type,
                             int64_t count, void *output, sw_type output_type) {
    const int64_t stride = 1;
    return ours_reduce_view(on, op, input, type, 1, &count, &stride, 0, 0, output, output_type);
}

SW_API sw_status ours_reduce_axis(const target *on, sw_reduce_op op, void *input, sw_type type,
                                  int64_t rows, int64_t columns, int axis, void *output,
                                  sw_type output_type) {
    const int64_t shape[] = {rows, columns};
    const int64_t strides[] = {columns, 1};
    return ours_reduce_view(on, op, input, type, 2, shape, strides, 1U << axis, 0, output,
                            output_type);
}

/* Multiplies each row of a matrix by one vector. */
SW_API sw_status ours_dot(const target *on, void *input, void *factors, sw_type type, int64_t rows,
                          int64_t columns, void *output) {
    const sw_array a = matrix(on, input, type, rows, columns);
    const sw_array b = {factors, on->device, type, 2, {rows, columns}, {0, 1}};
    const sw_array to = vector(on, output, type, rows);
    const sw_reduce_options options = {.size = sizeof options, .axes = 1U << 1};
    return sw_dot(on->stream, &to, &a, &b, &options);
}

SW_API sw_status ours_reduce_segments(const target *on, sw_reduce_op op, void *input, sw_type type,
                                      int64_t count, void *offsets, sw_type offset_type,
                                      int64_t segments, void *output, sw_type output_type) {
    const sw_array from = vector(on, input, type, count);
    const sw_array cuts = vector(on, offsets, offset_type, segments + 1);
    const sw_array to = vector(on, output, output_type, segments);
    const sw_reduce_options options = {.size = sizeof options, .offsets = &cuts};
    return sw_reduce(on->stream, op, &to, &from, &options);
}

SW_API sw_status ours_reduce_row_segments(const target *on, sw_reduce_op op, void *input,
                                          sw_type type, int64_t rows, int64_t width, void *offsets,
                                          int64_t segments, void *output) {
    const sw_array from = matrix(on, input, type, rows, width);
    const sw_array cuts = vector(on, offsets, SW_I64, segments + 1);
    const sw_array to = matrix(on, output, type, segments, width);
    const sw_reduce_options options = {.size = sizeof options, .offsets = &cuts};
    return sw_reduce(on->stream, op, &to, &from, &options);
}

SW_API sw_status ours_reduce_by_key(const target *on, sw_reduce_op op, void *input, sw_type type,
                                    int64_t count, void *keys, int64_t groups, void *output) {
    const sw_array from = vector(on, input, type, count);
    const sw_array by = vector(on, keys, SW_I64, count);
    const sw_array to = vector(on, output, type, groups);
    const sw_reduce_options options = {.size = sizeof options, .keys = &by};
    return sw_reduce(on->stream, op, &to, &from, &options);
}

SW_API sw_status ours_segment_sums(const target *on, void *input, int64_t count, void *offsets,
                                   int64_t segments, void *output) {
    return ours_reduce_segments(on, SW_SUM, input, SW_F32, count, offsets, SW_I32, segments, output,
                                SW_F32);
}

SW_API sw_status ours_running_sums(const target *on, void *input, sw_type type, int64_t rows,
                                   int64_t columns, int axis, void *output) {
    const sw_array from = matrix(on, input, type, rows, columns);
    const sw_array to = matrix(on, output, type, rows, columns);
    const sw_scan_options options = {.size = sizeof options, .axis = axis};
    return sw_scan(on->stream, SW_SUM, &to, &from, &options);
}

SW_API sw_status ours_sparse_product(const target *on, void *offsets, int64_t segments,
                                     void *indices, void *weights, int64_t entries, void *table,
                                     int64_t slots, int64_t columns, sw_type type, void *output) {
    const sw_array cuts = vector(on, offsets, SW_I32, segments + 1);
    const sw_array index = vector(on, indices, SW_I32, entries);
    const sw_array factors = vector(on, weights, type, entries);
    const sw_array rows = matrix(on, table, type, slots, columns);
    const sw_array to = matrix(on, output, type, segments, columns);
    return sw_sparse_product(on->stream, &to, &cuts, &index, &factors, &rows, NULL);
}

SW_API sw_status ours_axpy(const target *on, void *a, void *x, void *y, sw_type type, int64_t count,
                           void *output) {
    const sw_array factor = {a, on->device, type, 1, {count}, {0}};
    const sw_array scaled = vector(on, x, type, count);
    const sw_array added = vector(on, y, type, count);
    const sw_array to = vector(on, output, type, count);
    return sw_fma(on->stream, &to, &factor, &scaled, &added);
}

static sw_bins even_bins(int64_t count, int64_t lo, int64_t hi) {
    return (sw_bins){
        .size = sizeof(sw_bins), .count = count, .lo = sw_bound_i64(lo), .hi = sw_bound_i64(hi)};
}

SW_API sw_status ours_histogram(const target *on, void *samples, sw_type type, int64_t length,
                                int64_t rows, void *counts, int64_t bin_count, int64_t lo,
                                int64_t hi) {
    const sw_array from = matrix(on, samples, type, rows, length);
    const sw_array to = matrix(on, counts, SW_U64, rows, bin_count);
    const sw_bins bins = even_bins(bin_count, lo, hi);
    const sw_histogram_options options = {.size = sizeof options, .axes = 1U << 1};
    return sw_histogram(on->stream, &to, &from, &bins, &options);
}

SW_API sw_status ours_edges(const target *on, void *samples, int64_t count, void *counts,
                            void *edges, int64_t bin_count) {
    const sw_array from = vector(on, samples, SW_F32, count);
    const sw_array to = vector(on, counts, SW_U64, bin_count);
    const sw_array cuts = vector(on, edges, SW_F32, bin_count + 1);
    const sw_bins bins = {.size = sizeof bins, .count = bin_count, .edges = &cuts};
    return sw_histogram(on->stream, &to, &from, &bins, NULL);
}

SW_API sw_status ours_colours(const target *on, void *image, int64_t pixels, uint64_t *counts) {
    const sw_array from = matrix(on, image, SW_U8, pixels, 4);
    const sw_bins bins = even_bins(256, 0, 256);
    sw_array to[3];
    sw_channel channels[4] = {0};
    for (int i = 0; i < 3; i++) {
        to[i] = vector(on, counts + 256 * i, SW_U64, 256);
        channels[i] = (sw_channel){&to[i], &bins, NULL};
    }
    return sw_channel_histograms(on->stream, channels, &from, NULL);
}

SW_API sw_status ours_joint(const target *on, void *x, void *y, int64_t count, void *counts,
                            int64_t side) {
    const sw_array from[] = {vector(on, x, SW_F32, count), vector(on, y, SW_F32, count)};
    const sw_array to = matrix(on, counts, SW_U64, side, side);
    const sw_bins bins = even_bins(side, 0, side);
    const sw_variable variables[] = {{&from[0], &bins}, {&from[1], &bins}};
    return sw_joint_histogram(on->stream, &to, variables, 2, NULL);
}

/* `weights` is NULL for plain counts, and otherwise has the type of the bins. */
SW_API sw_status ours_bincount(const target *on, void *samples, sw_type type, void *weights,
                               int64_t count, void *bins, sw_type bin_type, int64_t bin_count) {
    const sw_array from = vector(on, samples, type, count);
    const sw_array terms = vector(on, weights, bin_type, count);
    const sw_array to = vector(on, bins, bin_type, bin_count);
    const sw_histogram_options options = {.size = sizeof options,
                                          .weights = weights ? &terms : NULL};
    return sw_bincount(on->stream, &to, &from, &options);
}

SW_API sw_status ours_index(const target *on, int scatters, void *table, sw_type type,
                            int64_t slots, int64_t width, void *index, void *values, int64_t count,
                            sw_combine combine, int unique, sw_locality locality) {
    const sw_array table_array = matrix(on, table, type, slots, width);
    const sw_array index_array = vector(on, index, SW_I64, count);
    const sw_array values_array = matrix(on, values, type, count, width);
    const sw_index_options options = {.size = sizeof options,
                                      .flags = unique ? SW_UNIQUE : 0,
                                      .locality = locality,
                                      .combine = combine};
    return scatters ? sw_scatter(on->stream, &table_array, &index_array, &values_array, &options)
                    : sw_gather(on->stream, &values_array, &table_array, &index_array, &options);
}

static sw_array box(const target *on, void *data, sw_type type, const int64_t *shape) {
    return (sw_array){data,
                      on->device,
                      type,
                      3,
                      {shape[0], shape[1], shape[2]},
                      {shape[1] * shape[2], shape[2], 1}};
}

/* Indexes the middle of three axes. The values have the shape, and only the index has strides. */
SW_API sw_status ours_index_along(const target *on, int scatters, void *table, sw_type type,
                                  int64_t slots, void *index, const int64_t *strides, void *values,
                                  const int64_t *shape, sw_combine combine) {
    const sw_array table_array = box(on, table, type, (int64_t[]){shape[0], slots, shape[2]});
    const sw_array index_array = {index,
                                  on->device,
                                  SW_I64,
                                  3,
                                  {shape[0], shape[1], shape[2]},
                                  {strides[0], strides[1], strides[2]}};
    const sw_array values_array = box(on, values, type, shape);
    const sw_index_options options = {.size = sizeof options, .combine = combine};
    return scatters ? sw_scatter_along_axis(on->stream, &table_array, &index_array, &values_array,
                                            1, &options)
                    : sw_gather_along_axis(on->stream, &values_array, &table_array, &index_array, 1,
                                           &options);
}

SW_API sw_status ours_fill(const target *on, void *output, int64_t count, float value) {
    const sw_array to = vector(on, output, SW_F32, count);
    return sw_fill(on->stream, &to, &value);
}

/* Copies a rows x columns matrix. If `transposes`, the input is stored column by column. */
SW_API sw_status ours_copy(const target *on, void *output, void *input, sw_type type, int64_t rows,
                           int64_t columns, int transposes) {
    const sw_array to = matrix(on, output, type, rows, columns);
    sw_array from = to;
    from.data = input;
    if (transposes) {
        from.strides[0] = 1;
        from.strides[1] = rows;
    }
    return sw_copy(on->stream, &to, &from);
}

/* `bound` is 0 unless the distribution is `integers`. */
SW_API sw_status ours_random(const target *on, void *output, int64_t count, uint64_t offset,
                             sw_distribution distribution, sw_type type, uint64_t seed,
                             int64_t bound) {
    const sw_array to = vector(on, output, type, count);
    sw_random_options options = {.size = sizeof options, .seed = seed, .offset = offset};
    if (bound > 0) {
        options.lo = sw_bound_i64(0);
        options.hi = sw_bound_i64(bound);
    }
    return sw_random(on->stream, distribution, &to, &options);
}

SW_API sw_status ours_allocate(const target *on, uint64_t bytes, int64_t repeats,
                               uint64_t *peak_and_left) {
    sw_status status = sw_memory_reset_peak(on->device);
    for (int64_t i = 0; i < repeats && status == SW_OK; i++) {
        void *memory = NULL;
        status = sw_alloc(on->stream, bytes, &memory);
        status = status == SW_OK ? sw_free(on->stream, memory) : status;
    }
    sw_memory_stats stats = {.size = sizeof stats};
    status = status == SW_OK ? sw_memory_get_stats(on->device, &stats) : status;
    peak_and_left[0] = stats.peak;
    peak_and_left[1] = stats.in_use;
    return status;
}

/* `text` has room for 512 bytes. */
SW_API sw_status ours_describe(const target *on, char *text) {
    sw_device_info info = {.size = sizeof info};
    const sw_status status = sw_device_get_info(on->device, &info);
    if (status == SW_OK) {
        snprintf(text, 512, "%s; %s", info.name, info.runtime);
    }
    return status;
}
