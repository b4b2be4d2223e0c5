/* Usage: mpirun -n N ranks BACKEND...
 *
 * Tests libspanwide_mpi. The ranks take the backends in turn, and rank 1 gets no data. Check is not
 * used, because it forks. */
#include "tests/clients/mpi/ranks.h"

#include "backend_cpu_ref/cpu_ref.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BINS = 9,
    MOST_BYTES = 1 << 16
};

int rank;
int size;
sw_stream *stream;
static sw_device *device;

void expect(int holds, const char *what, const char *file, int line) {
    if (!holds) {
        fprintf(stderr, "rank %d, %s:%d: %s\n  %s\n  %s\n", rank, file, line, what,
                sw_mpi_last_error(), sw_last_error());
        exit(EXIT_FAILURE);
    }
}

sw_array new_input(sw_type type) {
    static uint64_t words[COUNT];
    unsigned short state[3] = {1, 2, (unsigned short)type};
    for (int i = 0; i < COUNT; i++) {
        const double real = ldexp(erand48(state) - 0.5, (int)(nrand48(state) % 600) - 300);
        words[i] = (uint64_t)jrand48(state) << 32 ^ (uint64_t)nrand48(state);
        if (type == SW_F64) {
            memcpy(&words[i], &real, sizeof real);
        }
        if (i >= COUNT / 2) {
            words[i] = words[i - COUNT / 2] ^ (i % 3 == 0 ? 0 : UINT64_C(1) << 63);
        }
    }
    sw_array input;
    MUST(sw_array_alloc(stream, type, 2, (int64_t[]){ROWS, COLUMNS}, &input));
    MUST(sw_upload(stream, &input, words));
    return input;
}

/* In the reverse order of the ranks, so that the lowest rank does not win ties by chance. */
static int64_t first_row_of(int some_rank) {
    const int64_t holders = size > 1 ? size - 1 : 1;
    const int64_t holders_so_far = some_rank > 0 ? some_rank : 1;
    return ROWS - ROWS * holders_so_far / holders;
}

static sw_accumulator *holding(const sw_accumulator_spec *spec, const sw_array *input,
                               int64_t first, int64_t end) {
    sw_accumulator *accumulator = NULL;
    sw_array rows;
    MUST(sw_accumulator_create(stream, spec, &accumulator));
    MUST(sw_view_slice(input, 0, first, end, 1, &rows));
    const sw_update_options options = {.size = sizeof options,
                                       .origin = {first},
                                       .weights = spec->op == 0 && spec->type != 0 ? &rows : NULL};
    MUST(sw_accumulator_update(stream, accumulator, &rows, &options));
    return accumulator;
}

static sw_accumulator *holding_share(const sw_accumulator_spec *spec, const sw_array *input) {
    return holding(spec, input, first_row_of(rank), rank > 0 ? first_row_of(rank - 1) : ROWS);
}

static int are_equal(const sw_accumulator *one, const sw_accumulator *other) {
    static char bytes[2][MOST_BYTES];
    memset(bytes, 0, sizeof bytes);
    MUST(sw_accumulator_export(stream, one, bytes[0], MOST_BYTES));
    MUST(sw_accumulator_export(stream, other, bytes[1], MOST_BYTES));
    return memcmp(bytes[0], bytes[1], MOST_BYTES) == 0;
}

static void check_merger(const sw_accumulator_spec *spec, const sw_array *input) {
    sw_accumulator *whole = holding(spec, input, 0, ROWS);
    sw_accumulator *share = holding_share(spec, input);
    EXPECT(rank != 1 || !are_equal(share, whole));
    MUST(sw_mpi_allreduce(MPI_COMM_WORLD, stream, share));
    EXPECT(are_equal(share, whole));
    MUST(sw_accumulator_destroy(stream, whole));
    MUST(sw_accumulator_destroy(stream, share));
}

static sw_bins even_bins(int64_t count) {
    return (sw_bins){sizeof(sw_bins), count, sw_bound_f64(-1e18), sw_bound_f64(4e18), 0, NULL};
}

static sw_accumulator_spec spec_of(sw_reduce_op op, sw_type type, uint32_t axes) {
    return (sw_accumulator_spec){.size = sizeof(sw_accumulator_spec),
                                 .op = op,
                                 .type = type,
                                 .axes = axes,
                                 .shape = {ROWS, COLUMNS},
                                 .ndim = 2};
}

static sw_accumulator_spec histogram_of(sw_type samples, const sw_bins *bins, uint32_t axes) {
    sw_accumulator_spec spec = spec_of(0, 0, axes);
    spec.variable_count = 1;
    spec.bins[0] = bins;
    spec.sample_types[0] = samples;
    return spec;
}

static void every_merger_is_the_single_process(sw_type type) {
    const sw_array input = new_input(type);
    const sw_bins bins = even_bins(BINS);
    for (uint32_t axes = 0; axes < 2; axes++) {
        for (sw_reduce_op op = SW_SUM; op <= SW_NORM2; op++) {
            const sw_accumulator_spec spec = spec_of(op, type, axes);
            check_merger(&spec, &input);
        }
        sw_accumulator_spec spec = histogram_of(type, &bins, axes);
        check_merger(&spec, &input);
        spec.type = type;
        check_merger(&spec, &input);
    }
    MUST(sw_free(stream, input.data));
}

static void counts_add_up_and_gaps_stay(void) {
    uint64_t host[] = {UINT64_C(1) << 40, 7, (uint64_t)rank, 7};
    sw_array all;
    sw_array counts;
    MUST(sw_array_alloc(stream, SW_U64, 1, (int64_t[]){4}, &all));
    MUST(sw_upload(stream, &all, host));
    MUST(sw_view_slice(&all, 0, 0, 4, 2, &counts));
    MUST(sw_mpi_allreduce_counts(MPI_COMM_WORLD, stream, &counts));
    MUST(sw_download(stream, host, &all));
    const uint64_t expected[] = {(uint64_t)size << 40, 7, (uint64_t)(size * (size - 1) / 2), 7};
    EXPECT(memcmp(host, expected, sizeof host) == 0);

    counts.type = rank == size - 1 ? SW_F64 : SW_U64;
    REFUSED(sw_mpi_allreduce_counts(MPI_COMM_WORLD, stream, &counts), SW_ERROR_ARGUMENT,
            "type f64");
    counts.type = SW_U64;
    if (size > 1) {
        REFUSED(sw_mpi_allreduce_counts(MPI_COMM_WORLD, stream, rank == 1 ? &all : &counts),
                SW_ERROR_ARGUMENT,
                "rank 0 has counts of shape (2); rank 1 has counts of shape (4)");
    }
    MUST(sw_free(stream, all.data));
}

/* The last rank has the odd spec. No accumulator may change. */
static void check_disagreement(sw_accumulator_spec usual, sw_accumulator_spec odd,
                               const char *text) {
    const sw_accumulator_spec *spec = rank == size - 1 ? &odd : &usual;
    const sw_array input = new_input(spec->op != 0 ? spec->type : spec->sample_types[0]);
    sw_accumulator *before = holding_share(spec, &input);
    sw_accumulator *after = holding_share(spec, &input);
    REFUSED(sw_mpi_allreduce(MPI_COMM_WORLD, stream, after), SW_ERROR_ARGUMENT, text);
    EXPECT(are_equal(before, after));
    MUST(sw_accumulator_destroy(stream, before));
    MUST(sw_accumulator_destroy(stream, after));
    MUST(sw_free(stream, input.data));
}

static void ranks_that_disagree_all_fail(void) {
    const sw_bins bins = even_bins(BINS);
    sw_bins other = even_bins(BINS + 1);
    check_disagreement(spec_of(SW_SUM, SW_I64, 0), spec_of(SW_SUM, SW_U64, 0),
                       "has the sum of u64");
    check_disagreement(spec_of(SW_SUM, SW_F64, 0), spec_of(SW_ARGMAX, SW_F64, 0), "the argmax");
    check_disagreement(histogram_of(SW_F64, &bins, 0), histogram_of(SW_F64, &other, 0), "10 bins");
    other = bins;
    other.hi.real = 5;
    check_disagreement(histogram_of(SW_F64, &bins, 0), histogram_of(SW_F64, &other, 0), ", 5)");
}

static void one_failure_reaches_all(void) {
    const int is_last = rank == size - 1;
    char expected[64];
    snprintf(expected, sizeof expected, "rank %d: its disk is full", size - 1);
    REFUSED(sw_mpi_agree(MPI_COMM_WORLD, is_last ? SW_ERROR_DEVICE : SW_OK, "its disk is full"),
            SW_ERROR_DEVICE, expected);
    REFUSED(sw_mpi_agree(MPI_COMM_WORLD, rank == 0 ? SW_ERROR_FAULT : SW_ERROR_DEVICE, "all"),
            SW_ERROR_FAULT, "rank 0: all");
    REFUSED(sw_mpi_agree(MPI_COMM_NULL, SW_OK, NULL), SW_ERROR_ARGUMENT, "MPI_COMM_NULL");

    sw_device *unopened = NULL;
    REFUSED(sw_mpi_open(MPI_COMM_WORLD, is_last ? "nothing" : "cpu_ref", &unopened),
            SW_ERROR_UNAVAILABLE, "libspanwide-nothing.so");
    EXPECT(unopened == NULL);

    /* A fault that waits on one rank's stream. */
    const sw_array input = new_input(SW_U64);
    const sw_accumulator_spec spec = spec_of(SW_SUM, SW_U64, 0);
    sw_accumulator *accumulator = holding(&spec, &input, 0, ROWS);
    REFUSED(sw_mpi_allreduce(MPI_COMM_WORLD, stream, is_last ? NULL : accumulator),
            SW_ERROR_ARGUMENT, "accumulator is NULL");
    sw_array sum = {input.data, device, SW_U64, 0, {0}, {0}};
    MUST(is_last ? sw_accumulator_round(stream, accumulator, &sum, NULL) : SW_OK);
    REFUSED(sw_mpi_allreduce(MPI_COMM_WORLD, stream, accumulator), SW_ERROR_FAULT, "overflow");
    MUST(sw_accumulator_destroy(stream, accumulator));
    MUST(sw_free(stream, input.data));
}

static sw_status count_three(int32_t *count, sw_reason *why) {
    (void)why;
    *count = 3;
    return SW_OK;
}

static int32_t ordinal_for(const char *choice) {
    sw_device *opened = NULL;
    sw_device_info info = {.size = sizeof info};
    MUST(sw_mpi_open(MPI_COMM_WORLD, choice, &opened));
    MUST(sw_device_get_info(opened, &info));
    sw_close(opened);
    return info.ordinal;
}

static void ranks_take_devices_in_turn(void) {
    static sw_backend table;
    table = sw_cpu_ref_backend;
    table.name = "three";
    table.count_devices = count_three;
    MUST(sw_register_backend(&table));
    EXPECT(ordinal_for("three") == rank % 3);
    EXPECT(ordinal_for("three:1") == 1);
}

int main(int argc, char **argv) {
    REFUSED(sw_mpi_agree(MPI_COMM_WORLD, SW_OK, NULL), SW_ERROR_ARGUMENT, "before MPI_Init");
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    EXPECT(argc > 1);
    MUST(sw_mpi_open(MPI_COMM_WORLD, argv[1 + rank % (argc - 1)], &device));
    stream = sw_default_stream(device);

    ranks_take_devices_in_turn();
    one_failure_reaches_all();
    if (size > 1) {
        ranks_that_disagree_all_fail();
    }
    counts_add_up_and_gaps_stay();
    every_merger_is_the_single_process(SW_F64);
    every_merger_is_the_single_process(SW_I64);
    every_merger_is_the_single_process(SW_U64);
    test_shares();
    test_sums_of_arrays();

    sw_memory_stats stats = {.size = sizeof stats};
    MUST(sw_memory_get_stats(device, &stats));
    EXPECT(stats.in_use == 0);
    sw_close(device);
    MPI_Finalize();
    REFUSED(sw_mpi_agree(MPI_COMM_WORLD, SW_OK, NULL), SW_ERROR_ARGUMENT, "after MPI_Finalize");
    return EXIT_SUCCESS;
}
