/* The spanwide command: finds the subcommand and runs it. */
#include "command.h"
#include "json.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const command *const commands[] = {
    &info_command,        &reduce_command, &histogram_command,
    &scatter_command,     &gather_command, &random_command,
#ifdef SPANWIDE_HAS_CONFORMANCE
    &conformance_command,
#endif
};

static void print_overview(void) {
    puts("Usage: spanwide COMMAND [OPTION...] [OPERAND...]\n"
         "Array primitives that give the same bits on every backend, at any size.\n"
         "\nCommands:");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        printf("  %-20s %s\n", commands[i]->name, commands[i]->summary);
    }
    print_help("\n'spanwide COMMAND --help' describes one command.\n");
}

static exit_status dispatch(invocation *call) {
    bool help = read_leading_options(call);
    if (call->argc == 0) {
        if (!help) {
            return FAIL_USAGE("no command given");
        }
        print_overview();
        return EXIT_OK;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(call->argv[0], commands[i]->name) == 0) {
            call->command = commands[i];
        }
    }
    if (call->command == NULL) {
        return FAIL_USAGE("unknown command '%s'", call->argv[0]);
    }
    if (help) {
        print_help(call->command->help);
        return EXIT_OK;
    }
    return call->command->run(call);
}

/* An output file must not get the number of a closed standard stream, and with it what is printed.
 * The placeholders are opened the wrong way, so that using the stream still fails. */
static void reserve_standard_descriptors(void) {
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0) {
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

int main(int argc, char **argv) {
    reserve_standard_descriptors();
    /* A file size limit then fails the write, which is reported like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    start_json();
    invocation call = {.argc = argc, .argv = argv};
    finish(dispatch(&call));
}
