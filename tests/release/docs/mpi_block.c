/* The C in docs/mpi.md. Only an exact merge keeps the ones between the large terms. */
#include <spanwide/mpi.h>
#include <stdio.h>

static int fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    return 1;
}

static int sum_over_ranks(int rank) {
    float values[] = {1e30F * (float)(rank - 1), 1};
    float sum = 0;
    /* The block opens the device, so the arrays can only be described after that. */
#define my_rows ((sw_array){values, device, SW_F32, 1, {2}, {1}})
#define total ((sw_array){&sum, device, .type = SW_F32})
#include "mpi_1.inc"
    sw_close(device);
    return sum == 3 ? 0 : fail("three ranks did not sum to 3");
}

int main(int argc, char **argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int status = sum_over_ranks(rank);
    MPI_Finalize();
    return status;
}
