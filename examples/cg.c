/* Usage: cg [POINTS_PER_SIDE]
 *
 * Solves Poisson's equation in a cube by conjugate gradients, for random sources, and prints the
 * iterations, the residual and a checksum of the solution. They are the same on every backend.
 * Built with -DWITH_MPI, each rank takes a slab of the cube, and they are the same on any number.
 */
#include <inttypes.h>
#include <spanwide.h>
#include <stdio.h>
#include <stdlib.h>

static sw_device *device;
static sw_stream *stream;
static int rank = 0;
static int ranks = 1;

static void check(sw_status status) {
    if (status != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        exit(EXIT_FAILURE);
    }
}

static void *host_memory(int64_t count, size_t bytes_each) {
    void *memory = calloc((size_t)count, bytes_each);
    if (!memory) {
        perror("cg");
        exit(EXIT_FAILURE);
    }
    return memory;
}

static sw_array zeros(sw_type type, int64_t count) {
    sw_array array = {0};
    check(sw_array_alloc_zeroed(stream, type, 1, &count, &array));
    return array;
}

static sw_array part_of(const sw_array *array, int64_t first, int64_t count) {
    sw_array part = {0};
    check(sw_view_slice(array, 0, first, first + count, 1, &part));
    return part;
}

/* ---- What ranks exchange -------------------------------------------------------------------- */

#ifdef WITH_MPI
#include <spanwide/mpi.h>

#define DOT(...) sw_mpi_dot(MPI_COMM_WORLD, __VA_ARGS__)

/* Sends the plane at `from` to the rank `step` away, and receives one from the other side. */
static void shift_plane(const sw_array *padded, int64_t plane, int64_t from, int64_t to, int step) {
    const int target = rank + step >= 0 && rank + step < ranks ? rank + step : MPI_PROC_NULL;
    const int source = rank - step >= 0 && rank - step < ranks ? rank - step : MPI_PROC_NULL;
    const sw_array sent = part_of(padded, from, plane);
    const sw_array received = part_of(padded, to, plane);
    double *buffer = host_memory(2 * plane, sizeof *buffer);
    check(sw_download(stream, buffer, &sent));
    MPI_Sendrecv(buffer, (int)plane, MPI_DOUBLE, target, 0, buffer + plane, (int)plane, MPI_DOUBLE,
                 source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(sw_upload(stream, &received, buffer + plane));
    free(buffer);
}

static void fetch_neighbours(const sw_array *padded, int64_t plane) {
    shift_plane(padded, plane, plane, padded->shape[0] - plane, -1);
    shift_plane(padded, plane, padded->shape[0] - 2 * plane, 0, 1);
}

static uint64_t add_up_ranks(uint64_t mine) {
    MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    return mine;
}
#else
#define DOT sw_dot
#define fetch_neighbours(padded, plane) ((void)0)
#define add_up_ranks(mine) (mine)
#endif

/* ---- The matrix ----------------------------------------------------------------------------- */

/* It multiplies a slab that has a plane more at each end. Those are 0 outside the cube. */
typedef struct matrix {
    sw_array offsets;
    sw_array indices;
    sw_array weights;
} matrix;

static matrix laplacian(int64_t side, int64_t points) {
    const int64_t plane = side * side;
    int64_t *offsets = host_memory(points + 1, sizeof *offsets);
    int64_t *indices = host_memory(7 * points, sizeof *indices);
    double *weights = host_memory(7 * points, sizeof *weights);
    int64_t count = 0;
    for (int64_t point = 0; point < points; point++) {
        const int64_t x = point % side;
        const int64_t y = point / side % side;
        const int64_t steps[7] = {-plane, -side, -1, 0, 1, side, plane};
        const int is_inside[7] = {1, y > 0, x > 0, 1, x < side - 1, y < side - 1, 1};
        for (int k = 0; k < 7; k++) {
            if (is_inside[k]) {
                indices[count] = plane + point + steps[k];
                weights[count++] = steps[k] == 0 ? 6 : -1;
            }
        }
        offsets[point + 1] = count;
    }
    const matrix made = {zeros(SW_I64, points + 1), zeros(SW_I64, count), zeros(SW_F64, count)};
    check(sw_upload(stream, &made.offsets, offsets));
    check(sw_upload(stream, &made.indices, indices));
    check(sw_upload(stream, &made.weights, weights));
    free(offsets);
    free(indices);
    free(weights);
    return made;
}

/* ---- The solver ----------------------------------------------------------------------------- */

static sw_array scalar; /* Each number passes through it on its way to or from the device. */

static double dot(const sw_array *one, const sw_array *other) {
    double value = 0;
    check(DOT(stream, &scalar, one, other, NULL));
    check(sw_download(stream, &value, &scalar));
    return value;
}

/* Sets result = a * x + y. */
static void multiply_add(const sw_array *result, double a, const sw_array *x, const sw_array *y) {
    sw_array repeated = {0};
    check(sw_fill(stream, &scalar, &a));
    check(sw_view_broadcast(&scalar, 1, result->shape, &repeated));
    check(sw_fma(stream, result, &repeated, x, y));
}

/* `residual` starts as the sources. The host only divides, which rounds alike on every machine. */
static int solve(const matrix *a, int64_t plane, const sw_array *solution,
                 const sw_array *residual) {
    const int64_t points = solution->shape[0];
    const sw_array padded = zeros(SW_F64, points + 2 * plane);
    const sw_array direction = part_of(&padded, plane, points);
    const sw_array product = zeros(SW_F64, points);
    check(sw_copy(stream, &direction, residual));
    double squares = dot(residual, residual);
    int iterations = 0;
    for (const double first = squares; squares / first > 1e-20; iterations++) {
        fetch_neighbours(&padded, plane);
        check(sw_sparse_product(stream, &product, &a->offsets, &a->indices, &a->weights, &padded,
                                NULL));
        const double step = squares / dot(&direction, &product);
        multiply_add(solution, step, &direction, solution);
        multiply_add(residual, -step, &product, residual);
        const double before = squares;
        squares = dot(residual, residual);
        multiply_add(&direction, squares / before, &direction, residual);
    }
    sw_free(stream, padded.data);
    sw_free(stream, product.data);
    return iterations;
}

/* Each element's bits count by its place in the whole cube. */
static uint64_t checksum_of(const sw_array *solution, int64_t first) {
    uint64_t *bits = host_memory(solution->shape[0], sizeof *bits);
    uint64_t checksum = 0;
    check(sw_download(stream, bits, solution));
    for (int64_t i = 0; i < solution->shape[0]; i++) {
        checksum += bits[i] * (uint64_t)(2 * (first + i) + 1);
    }
    free(bits);
    return add_up_ranks(checksum);
}

int main(int argc, char **argv) {
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(sw_mpi_open(MPI_COMM_WORLD, NULL, &device));
#else
    check(sw_open(NULL, &device));
#endif
    const int64_t side = argc > 1 ? strtoll(argv[1], NULL, 10) : 32;
    if (side < ranks || side > 1 << 15) { /* MPI counts a plane's points in an int. */
        fprintf(stderr, "cg: a side must have from %d to 32768 points\n", ranks);
        return EXIT_FAILURE;
    }
    const int64_t plane = side * side;
    const int64_t first = side * rank / ranks * plane;
    const int64_t points = side * (rank + 1) / ranks * plane - first;
    stream = sw_default_stream(device);
    check(sw_array_alloc(stream, SW_F64, 0, NULL, &scalar));
    const matrix a = laplacian(side, points);
    const sw_array solution = zeros(SW_F64, points);
    const sw_array residual = zeros(SW_F64, points);
    const sw_random_options place = {.size = sizeof place, .offset = (uint64_t)first};
    check(sw_random(stream, SW_RANDOM_UNIFORM, &residual, &place));

    const int iterations = solve(&a, plane, &solution, &residual);
    const double squares = dot(&residual, &residual);
    const uint64_t checksum = checksum_of(&solution, first);
    if (rank == 0) {
        printf("%d iterations, squared residual %a, checksum %016" PRIx64 "\n", iterations, squares,
               checksum);
    }

    const sw_array owned[] = {scalar, a.offsets, a.indices, a.weights, solution, residual};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++) {
        sw_free(stream, owned[i].data);
    }
    sw_close(device);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return EXIT_SUCCESS;
}
