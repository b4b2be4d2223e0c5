/* `spanwide` has every command, and runs it in a team of one. */
#include "cli/commands/program.h"

static const command *const commands[] = {
    &info_command,        &reduce_command,  &dot_command,    &scan_command,
    &histogram_command,   &scatter_command, &gather_command, &random_command,
#ifdef SPANWIDE_HAS_CONFORMANCE
    &conformance_command, &report_command,
#endif
};

static exit_status compare(json_t *settings) {
    (void)settings;
    return EXIT_OK;
}

static exit_status merge(sw_stream *stream, sw_accumulator *accumulator) {
    (void)stream;
    (void)accumulator;
    return EXIT_OK;
}

static exit_status send_to_root(int64_t owner, outcome *piece) {
    (void)owner;
    (void)piece;
    return EXIT_OK;
}

static exit_status agree(void) {
    return EXIT_OK;
}

int main(int argc, char **argv) {
    static const team alone = {0, 1, compare, open_chosen_device, merge, send_to_root, agree};
    static const program spanwide = {
        "Usage: spanwide COMMAND [OPTION...] [OPERAND...]\n"
        "Array primitives that give the same bits on every backend, at any size.\n",
        commands,
        COUNT_OF(commands),
    };
    prepare_process();
    run_program(&spanwide, &alone, argc, argv);
}
