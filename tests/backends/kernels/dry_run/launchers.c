/* A stand-in for each launcher, which refuses what a driver would. One that is missing from the
 * list fails the link. */
#include "tests/backends/kernels/dry_run/dry_run.h"

#include "kernels/copy/copy.h"
#include "kernels/copy/transpose.h"
#include "kernels/fma/fma_args.h"
#include "kernels/histogram/histogram.h"
#include "kernels/random/random_args.h"
#include "kernels/reduce/accumulate.h"
#include "kernels/reduce/axes.h"
#include "kernels/reduce/by_key.h"
#include "kernels/reduce/parts.h"
#include "kernels/scan/scan_args.h"
#include "kernels/scatter/scatter_findings.h"
#include "kernels/scatter/scatter_small.h"
#include "kernels/scatter/scatter_sorted.h"
#include "kernels/scatter/scatter_table.h"
#include "kernels/sparse/sparse_args.h"
#include "vendor.h"

#include <inttypes.h>
#include <stdio.h>

/* Name, argument, and the threads that its kernels are compiled for. TYPED ones take a type too. */
#define LAUNCHERS(PLAIN, TYPED)                                                                    \
    PLAIN(absorb, sw_absorb_args *args, SW_STRIDED_THREADS)                                        \
    PLAIN(merge_cells, sw_merge_problem *args, SW_STRIDED_THREADS)                                 \
    PLAIN(round_cells, sw_round_args *args, SW_STRIDED_THREADS)                                    \
    PLAIN(round_variances, sw_variance_args *args, SW_STRIDED_THREADS)                             \
    PLAIN(take_by_key, sw_by_key_args *args, SW_PLANES_THREADS)                                    \
    PLAIN(visit_groups, sw_by_key_args *args, SW_STRIDED_THREADS)                                  \
    PLAIN(check_edges, sw_check_edges_args *args, SW_STRIDED_THREADS)                              \
    PLAIN(clear_tallies, sw_tallies *tallies, SW_STRIDED_THREADS)                                  \
    PLAIN(count_points, sw_points_args *args, SW_POINTS_THREADS)                                   \
    PLAIN(add_weights, sw_weights_args *args, SW_PLANES_THREADS)                                   \
    PLAIN(finish_weights, sw_weights_args *args, SW_STRIDED_THREADS)                               \
    PLAIN(survey, sw_survey_args *args, SW_SURVEY_THREADS)                                         \
    PLAIN(clear_planes, sw_planes *planes, SW_STRIDED_THREADS)                                     \
    PLAIN(count_bytes, sw_bytes_args *args, SW_HISTOGRAM_THREADS)                                  \
    PLAIN(count_runs, sw_runs_args *args, SW_HISTOGRAM_THREADS)                                    \
    PLAIN(sort_tiles, sw_sort_args *args, SW_SORT_THREADS)                                         \
    PLAIN(count_buckets, sw_sort_args *args, SW_BUCKET_THREADS)                                    \
    PLAIN(fill_bytes, sw_fill_bytes_args *args, SW_FILL_THREADS)                                   \
    PLAIN(move_words, sw_move_words_args *args, SW_STRIDED_THREADS)                                \
    PLAIN(transpose, sw_transpose_args *args, SW_TRANSPOSE_THREADS)                                \
    TYPED(part_sums, sw_parts_args *args, SW_PARTS_THREADS)                                        \
    TYPED(segment_estimates, sw_parts_args *args, SW_ESTIMATE_THREADS)                             \
    PLAIN(segment_extremes, sw_parts_args *args, SW_PARTS_THREADS)                                 \
    PLAIN(check_offsets, sw_parts_args *args, SW_STRIDED_THREADS)                                  \
    PLAIN(random, sw_random_args *args, SW_RANDOM_THREADS)                                         \
    PLAIN(advance, sw_random_args *args, SW_RANDOM_THREADS)                                        \
    TYPED(sum, sw_sum_args *args, SW_SUM_THREADS)                                                  \
    PLAIN(sum_finish, sw_sum_args *args, SW_SUM_THREADS)                                           \
    TYPED(small_sum, sw_small_args *args, SW_SMALL_THREADS)                                        \
    TYPED(axis_sums, sw_axes_args *args, SW_AXES_THREADS)                                          \
    TYPED(axis_moments, sw_axes_args *args, SW_AXES_THREADS)                                       \
    TYPED(axis_extremes, sw_axes_args *args, SW_AXES_THREADS)                                      \
    PLAIN(mark_restarts, sw_scan_args *args, SW_STRIDED_THREADS)                                   \
    PLAIN(total_chunks, sw_scan_args *args, SW_SCAN_THREADS)                                       \
    PLAIN(scan_totals, sw_scan_args *args, SW_SCAN_GROUP)                                          \
    PLAIN(scan_chunks, sw_scan_args *args, SW_SCAN_THREADS)                                        \
    PLAIN(total_exactly, sw_scan_args *args, SW_SCAN_EXACT_THREADS)                                \
    PLAIN(scan_exactly, sw_scan_args *args, SW_SCAN_EXACT_THREADS)                                 \
    PLAIN(sparse_survey, sw_sparse_args *args, SW_SPARSE_THREADS)                                  \
    PLAIN(sparse_sums, sw_sparse_args *args, SW_SPARSE_THREADS)                                    \
    PLAIN(sparse_exact, sw_sparse_args *args, SW_SPARSE_THREADS)                                   \
    PLAIN(fma, sw_fma_args *args, SW_FILL_THREADS)                                                 \
    PLAIN(find_bad_indices, sw_items *items, SW_STRIDED_THREADS)                                   \
    PLAIN(copy_if_in_order, sw_radix_args *args, SW_STRIDED_THREADS)                               \
    PLAIN(scatter_small, sw_owner_args *args, SW_OWNER_THREADS)                                    \
    PLAIN(sample_indices, sw_items *items, SW_SAMPLE_THREADS)                                      \
    PLAIN(move_dense, sw_move_args *args, SW_DENSE_THREADS)                                        \
    PLAIN(move_narrow, sw_narrow_args *args, SW_DENSE_THREADS)                                     \
    PLAIN(move_rows, sw_move_args *args, SW_DENSE_THREADS)                                         \
    PLAIN(count_digits, sw_radix_args *args, SW_RADIX_THREADS)                                     \
    PLAIN(scan_digits, sw_radix_args *args, SW_RADIX_MOST_STRIPS)                                  \
    PLAIN(place_items, sw_radix_args *args, SW_RADIX_THREADS)                                      \
    PLAIN(fetch_items, sw_radix_args *args, SW_RADIX_THREADS)                                      \
    PLAIN(move_keyed, sw_keyed_args *args, SW_KEYED_THREADS)                                       \
    PLAIN(find_cuts, sw_sorted_args *args, SW_STRIDED_THREADS)                                     \
    PLAIN(clear_cut_runs, sw_sorted_args *args, SW_STRIDED_THREADS)                                \
    PLAIN(reduce_runs, sw_sorted_args *args, SW_SORTED_THREADS)                                    \
    PLAIN(finish_cut_runs, sw_sorted_args *args, SW_STRIDED_THREADS)                               \
    PLAIN(claim_slots, sw_table_args *args, SW_STRIDED_THREADS)                                    \
    PLAIN(add_to_table, sw_table_args *args, SW_PLANES_THREADS)                                    \
    PLAIN(finish_table, sw_table_args *args, SW_STRIDED_THREADS)

enum {
    MOST_BLOCK_THREADS = 1024, /* on every card */
    MOST_LAUNCHES = 200,
    REFUSED = 1,
    CUT_SHORT = 2
};

typedef struct launcher {
    const char *name;
    uint64_t threads;
    bool is_reached;
} launcher;

#define NUMBER(name, argument, threads) number_of_##name,
enum {
    LAUNCHERS(NUMBER, NUMBER) LAUNCHER_COUNT
};

#define ROW(name, argument, threads) {#name, threads, false},
static launcher launchers[] = {LAUNCHERS(ROW, ROW)};

static uint64_t launches;
static sw_reason refusal;

/* The stream is the device, so a launch that names none fails too. */
static sw_gpu_error check(launcher *called, const sw_launch *launch) {
    const sw_limits *limits = sw_limits_of(launch->stream);
    const struct {
        const char *what;
        uint64_t value;
        uint64_t least;
        uint64_t most;
    } sizes[] = {
        {"threads in a block", launch->threads, 1, sw_min(called->threads, MOST_BLOCK_THREADS)},
        {"blocks", launch->blocks, 1, limits->max_blocks},
        {"threads in a grid", (uint64_t)launch->blocks * launch->threads, 1, limits->max_threads},
        {"bytes of shared memory", launch->shared_bytes, 0, limits->shared_bytes},
    };
    called->is_reached = true;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        if (sizes[i].value < sizes[i].least || sizes[i].value > sizes[i].most) {
            snprintf(refusal.text, sizeof refusal.text,
                     "%s has %" PRIu64 " %s, and may have %" PRIu64 " to %" PRIu64, called->name,
                     sizes[i].value, sizes[i].what, sizes[i].least, sizes[i].most);
            return REFUSED;
        }
    }
    return ++launches > MOST_LAUNCHES ? CUT_SHORT : 0;
}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters): a stand-in has no use for them */

#define PLAIN(name, argument, threads)                                                             \
    sw_gpu_error sw_launch_##name(const sw_launch *launch, const argument) {                       \
        return check(&launchers[number_of_##name], launch);                                        \
    }
#define TYPED(name, argument, threads)                                                             \
    sw_gpu_error sw_launch_##name(const sw_launch *launch, sw_type type, const argument) {         \
        return check(&launchers[number_of_##name], launch);                                        \
    }
LAUNCHERS(PLAIN, TYPED)

sw_gpu_error dryMemsetAsync(void *to, int value, uint64_t bytes, void *stream) {
    return 0;
}

sw_gpu_error dryMemcpyAsync(void *to, const void *from, uint64_t bytes, int kind, void *stream) {
    return 0;
}

/* NOLINTEND(misc-unused-parameters) */

sw_status sw_gpu_check(sw_gpu_error error, const char *what, sw_reason *why) {
    if (error == REFUSED) {
        snprintf(why->text, sizeof why->text, "%s: %.400s", what, refusal.text);
        return SW_ERROR_DEVICE;
    }
    return error == CUT_SHORT ? DRY_CUT_SHORT : SW_OK;
}

void dry_begin_call(void) {
    launches = 0;
}

uint64_t dry_launches(void) {
    return launches;
}

const char *dry_unreached_launcher(void) {
    for (int i = 0; i < LAUNCHER_COUNT; i++) {
        if (!launchers[i].is_reached) {
            return launchers[i].name;
        }
    }
    return NULL;
}
