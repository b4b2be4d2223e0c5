/* spanwide-mpi: the commands that stream, run by every rank of an MPI job. */
#include "cli/commands/program.h"
#include "mpi/command/world.h"

int main(int argc, char **argv) {
    static const command *const commands[] = {&reduce_command, &dot_command, &histogram_command};
    static const program spanwide_mpi = {
        "Usage: mpirun -n N spanwide-mpi COMMAND [OPTION...] [OPERAND...]\n"
        "Shares out files among the ranks, and gives the bits of one spanwide process.\n"
        "Every rank reads the same regular files, on its own backend. Rank 0 prints and writes.\n",
        commands,
        COUNT_OF(commands),
    };
    prepare_process();
    run_program(&spanwide_mpi, join_world(), argc, argv);
}
