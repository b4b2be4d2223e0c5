/* Usage: mpirun -n N deposit [PARTICLES [CELLS_PER_SIDE]]
 *
 * Deposits the charges of random particles on a cubic grid, in two ways, and prints a checksum of
 * each grid and the time that it took. Only the first is the same on any number of ranks. */
#include <inttypes.h>
#include <spanwide/mpi.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct particles {
    sw_array position[3];
    sw_array charge;
} particles;

/* Each cell holds an exact sum until the ranks' sums have been merged, and is then rounded once. */
static sw_status deposit_exactly(sw_stream *stream, const sw_array *grid, const particles *mine,
                                 const sw_bins *side) {
    const sw_accumulator_spec spec = {.size = sizeof spec,
                                      .type = SW_F64,
                                      .variable_count = 3,
                                      .bins = {side, side, side},
                                      .sample_types = {SW_F64, SW_F64, SW_F64}};
    const sw_update_options charges = {.size = sizeof charges, .weights = &mine->charge};
    sw_accumulator *cells = NULL;
    sw_status status = sw_accumulator_create(stream, &spec, &cells);
    status = status ? status : sw_accumulator_update(stream, cells, mine->position, &charges);
    status = sw_mpi_agree(MPI_COMM_WORLD, status, NULL);
    status = status ? status : sw_mpi_allreduce(MPI_COMM_WORLD, stream, cells);
    status = status ? status : sw_accumulator_round(stream, cells, grid, NULL);
    sw_accumulator_destroy(stream, cells);
    return status;
}

/* Each rank rounds a grid of its own, so the total depends on which rank has which particle. */
static sw_status deposit_rounding_twice(sw_stream *stream, const sw_array *grid,
                                        const particles *mine, const sw_bins *side) {
    const sw_variable axes[] = {
        {&mine->position[0], side}, {&mine->position[1], side}, {&mine->position[2], side}};
    const sw_histogram_options charges = {.size = sizeof charges, .weights = &mine->charge};
    sw_status status = sw_joint_histogram(stream, grid, axes, 3, &charges);
    status = sw_mpi_agree(MPI_COMM_WORLD, status, NULL);
    return status ? status : sw_mpi_sum_arrays(MPI_COMM_WORLD, stream, grid, grid);
}

static void check(sw_status status) {
    if (status != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

/* A random fill depends only on each element's number, whichever rank makes it. */
static sw_array draw(sw_stream *stream, sw_distribution distribution, uint64_t sequence,
                     int64_t first, int64_t count) {
    const sw_random_options options = {
        .size = sizeof options, .sequence = sequence, .offset = (uint64_t)first};
    sw_array array = {0};
    check(sw_array_alloc(stream, SW_F64, 1, &count, &array));
    check(sw_random(stream, distribution, &array, &options));
    return array;
}

static uint64_t checksum_of(sw_stream *stream, const sw_array *grid) {
    int64_t count = 0;
    check(sw_array_count(grid, &count));
    uint64_t *bits = calloc((size_t)count, sizeof *bits);
    uint64_t checksum = 0;
    check(sw_download(stream, bits, grid));
    for (int64_t i = 0; bits && i < count; i++) {
        checksum = (checksum + bits[i]) * UINT64_C(0x9e3779b97f4a7c15);
    }
    free(bits);
    return checksum;
}

int main(int argc, char **argv) {
    int rank = 0;
    int ranks = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int64_t total = argc > 1 ? strtoll(argv[1], NULL, 10) : 1 << 22;
    const int64_t length = argc > 2 ? strtoll(argv[2], NULL, 10) : 32;
    const int64_t first = total / ranks * rank;
    const int64_t count = rank == ranks - 1 ? total - first : total / ranks;

    sw_device *device = NULL;
    check(sw_mpi_open(MPI_COMM_WORLD, NULL, &device));
    sw_stream *stream = sw_default_stream(device);
    const sw_bins side = {sizeof side, length, sw_bound_f64(0), sw_bound_f64(1), 0, NULL};
    sw_array grid = {0};
    check(sw_array_alloc(stream, SW_F64, 3, (int64_t[]){length, length, length}, &grid));
    particles mine = {.charge = draw(stream, SW_RANDOM_NORMAL, 3, first, count)};
    for (uint64_t axis = 0; axis < 3; axis++) {
        mine.position[axis] = draw(stream, SW_RANDOM_UNIFORM, axis, first, count);
    }

    for (int way = 0; way < 2; way++) {
        check(sw_mpi_agree(MPI_COMM_WORLD, sw_sync(stream, NULL), NULL));
        const double start = MPI_Wtime();
        check((way == 0 ? deposit_exactly : deposit_rounding_twice)(stream, &grid, &mine, &side));
        check(sw_sync(stream, NULL));
        const double seconds = MPI_Wtime() - start;
        const uint64_t checksum = checksum_of(stream, &grid);
        if (rank == 0) {
            printf("%016" PRIx64 " in %.1f ms, rounded %s\n", checksum, 1e3 * seconds,
                   way == 0 ? "once" : "twice");
        }
    }

    for (int axis = 0; axis < 3; axis++) {
        sw_free(stream, mine.position[axis].data);
    }
    sw_free(stream, mine.charge.data);
    sw_free(stream, grid.data);
    sw_close(device);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
