/* Each operation gets ever more elements, until it is slow or the memory runs out. So the benchmark
 * takes seconds on any device. */
#include "cli/commands/conformance/report_benchmark.h"

#include "cli/commands/conformance/conformance_report.h"
#include "cli/progress.h"

#include <math.h>

enum {
    FEWEST_ELEMENTS = 1 << 12,
    MOST_ELEMENTS = 1 << 28,
    OPERAND_BYTES = 12, /* They are those of x, y and index, for each element. */
    BINS = 256,
    SLOTS = 1 << 16,
    REPEATS = 4
};

static const double LONG_ENOUGH_SECONDS = 0.02;

typedef struct operands {
    sw_array x, y, index, scalar, counts, table;
} operands;

static sw_status copy(sw_stream *stream, const operands *on) {
    return sw_copy(stream, &on->y, &on->x);
}

static sw_status sum(sw_stream *stream, const operands *on) {
    return sw_reduce(stream, SW_SUM, &on->scalar, &on->x, NULL);
}

static sw_status dot(sw_stream *stream, const operands *on) {
    return sw_dot(stream, &on->scalar, &on->x, &on->y, NULL);
}

static sw_status scan(sw_stream *stream, const operands *on) {
    return sw_scan(stream, SW_SUM, &on->y, &on->x, NULL);
}

static sw_status histogram(sw_stream *stream, const operands *on) {
    const sw_bins bins = {
        .size = sizeof bins, .count = BINS, .lo = sw_bound_f64(-4), .hi = sw_bound_f64(4)};
    return sw_histogram(stream, &on->counts, &on->x, &bins, NULL);
}

static sw_status scatter_add(sw_stream *stream, const operands *on) {
    const sw_index_options options = {.size = sizeof options, .combine = SW_COMBINE_ADD};
    return sw_scatter(stream, &on->table, &on->index, &on->x, &options);
}

static sw_status normal(sw_stream *stream, const operands *on) {
    const sw_random_options options = {.size = sizeof options, .seed = 1};
    return sw_random(stream, SW_RANDOM_NORMAL, &on->y, &options);
}

typedef struct operation {
    const char *name;
    sw_status (*run)(sw_stream *stream, const operands *on);
    int64_t bytes_each;
} operation;

static const operation operations[] = {{"copy", copy, 8},
                                       {"sum", sum, 4},
                                       {"dot", dot, 8},
                                       {"scan", scan, 8},
                                       {"histogram", histogram, 4},
                                       {"scatter-add", scatter_add, 8},
                                       {"normal", normal, 4}};

static bool make_operands(sw_stream *stream, int64_t count, operands *on) {
    const sw_random_options slots = {
        .size = sizeof slots, .seed = 2, .lo = sw_bound_i64(0), .hi = sw_bound_i64(SLOTS)};
    return !(sw_array_alloc(stream, SW_F32, 1, &count, &on->x) ||
             sw_array_alloc(stream, SW_F32, 1, &count, &on->y) ||
             sw_array_alloc(stream, SW_I32, 1, &count, &on->index) ||
             sw_array_alloc(stream, SW_F32, 0, NULL, &on->scalar) ||
             sw_array_alloc(stream, SW_U64, 1, (int64_t[]){BINS}, &on->counts) ||
             sw_array_alloc_zeroed(stream, SW_F32, 1, (int64_t[]){SLOTS}, &on->table) ||
             sw_random(stream, SW_RANDOM_INTEGERS, &on->index, &slots) || normal(stream, on) ||
             sw_random(stream, SW_RANDOM_NORMAL, &on->x, NULL) || sw_sync(stream, NULL));
}

static void free_operands(sw_stream *stream, const operands *on) {
    const sw_array all[] = {on->x, on->y, on->index, on->scalar, on->counts, on->table};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        sw_free(stream, all[i].data);
    }
}

/* This gives NULL if the operation fails. */
static json_t *timed(sw_stream *stream, const operation *which, const operands *on) {
    double best = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        const double start = monotonic_seconds();
        if (which->run(stream, on) != SW_OK || sw_sync(stream, NULL) != SW_OK) {
            return NULL;
        }
        best = fmin(best, monotonic_seconds() - start);
    }
    return json_pack("{sI sI sf}", "elements", (json_int_t)on->x.shape[0], "bytes",
                     (json_int_t)on->x.shape[0] * which->bytes_each, "seconds", best);
}

static double number_at(const json_t *row, const char *key) {
    return json_number_value(json_object_get(row, key));
}

/* The host would promise more than it has, so the operands get at most half of what is free. */
static int64_t most_elements(sw_device *device) {
    sw_device_info info = {.size = sizeof info};
    const bool is_known = sw_device_get_info(device, &info) == SW_OK && info.memory_total > 0;
    const uint64_t fitting = info.memory_free / 2 / OPERAND_BYTES;
    return is_known && fitting < MOST_ELEMENTS ? (int64_t)fitting : MOST_ELEMENTS;
}

exit_status run_short_benchmark(const char *backend, json_t *rows) {
    sw_device *device = NULL;
    TRY(library_status(sw_open(backend, &device)));
    const int64_t most = most_elements(device);
    sw_stream *stream = sw_default_stream(device);
    bool wants_more = true;
    for (int64_t count = FEWEST_ELEMENTS; count <= most && wants_more; count *= 4) {
        operands on = {0};
        const bool has_operands = make_operands(stream, count, &on);
        wants_more = false;
        for (const operation *each = operations; each < operations + COUNT_OF(operations); each++) {
            const json_t *last = json_object_get(rows, each->name);
            if (number_at(last, "seconds") >= LONG_ENOUGH_SECONDS) {
                continue;
            }
            json_t *row = has_operands ? timed(stream, each, &on) : NULL;
            if (row != NULL) {
                wants_more |= number_at(row, "seconds") < LONG_ENOUGH_SECONDS;
                json_object_set_new(rows, each->name, row);
            } else if (last == NULL) {
                json_object_set_new(rows, each->name,
                                    json_pack("{so}", "problem", text_to_json(sw_last_error())));
            }
        }
        free_operands(stream, &on);
    }
    sw_close(device);
    return EXIT_OK;
}

void print_short_benchmark(json_t *rows) {
    const char *name = NULL;
    const json_t *row = NULL;
    json_object_foreach(rows, name, row) {
        if (json_object_get(row, "problem") != NULL) {
            printf("  %-12s failed: %s\n", name, text_at(row, "problem"));
        } else {
            printf("  %-12s %9.2f GB/s, on %.0f f32\n", name,
                   number_at(row, "bytes") / number_at(row, "seconds") / 1e9,
                   number_at(row, "elements"));
        }
    }
}
