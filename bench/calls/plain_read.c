/* Measures the CPU's read limit, as the fastest of several plain ways to read an array once. */
#include <pthreadpool.h>
#include <spanwide.h>
#include <stdatomic.h>
#include <time.h>

enum {
    PIECE_BYTES = 1 << 20,
    STYLES = 4, /* A style reads one stream or four, with prefetching or without. */
    AHEAD_BYTES = 4096
};

typedef uint64_t words __attribute__((vector_size(32), aligned(1)));

typedef struct reading {
    const char *from;
    size_t streams;
    int prefetches;
    _Atomic uint64_t checksum;
} reading;

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
static void
read_piece(void *context, size_t piece) {
    reading *job = context;
    const size_t length = PIECE_BYTES / job->streams;
    const char *from = job->from + piece * PIECE_BYTES;
    const int prefetches = job->prefetches;
    words sum = {0};
    for (size_t at = 0; at < length; at += 2 * sizeof sum) {
        for (size_t line = at; line < PIECE_BYTES; line += length) {
            if (prefetches) {
                __builtin_prefetch(from + line + (at + AHEAD_BYTES < length ? AHEAD_BYTES : 0));
            }
            sum += *(const words *)(from + line) + *(const words *)(from + line + sizeof sum);
        }
    }
    job->checksum += sum[0] + sum[1] + sum[2] + sum[3];
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* `bytes` is a multiple of 1 MiB. The checksum is the sum of the 64-bit words, once for each of the
 * four styles. */
SW_API double plain_read_seconds(const void *from, uint64_t bytes, uint64_t threads,
                                 uint64_t *checksum) {
    pthreadpool_t pool = pthreadpool_create(threads);
    reading job = {.from = from};
    double best = 0;
    for (int style = 0; style < STYLES; style++) {
        job.streams = style / 2 ? 4 : 1;
        job.prefetches = style % 2;
        const double start = seconds_now();
        pthreadpool_parallelize_1d(pool, read_piece, &job, bytes / PIECE_BYTES, 0);
        const double seconds = seconds_now() - start;
        best = style == 0 || seconds < best ? seconds : best;
    }
    pthreadpool_destroy(pool);
    *checksum = job.checksum;
    return best;
}
