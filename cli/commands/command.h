/* A command is a word such as `reduce`. These parse its options and operands. */
#pragma once

#include "cli/exit_status.h"

#include <getopt.h>

typedef struct invocation invocation;
struct job;

typedef struct command {
    const char *name;
    const char *summary; /* This is its line in `spanwide --help`. */
    const char *help;    /* `spanwide NAME --help` prints this, then the common options. */
    /* A command has one of these. Those that compute on arrays are given a new job. */
    exit_status (*run)(invocation *call);
    exit_status (*run_job)(invocation *call, struct job *self);
} command;

struct invocation {
    const command *command;
    const struct team *team;
    int argc;
    char **argv;         /* argv[0] is the command's name. */
    const char *backend; /* It is NULL without --backend. */
    bool json;
    char **operands; /* They are complete once next_option has returned OPTIONS_END. */
    int operand_count;
};

extern const command conformance_command;
extern const command report_command;
extern const command info_command;
extern const command reduce_command;
extern const command dot_command;
extern const command histogram_command;
extern const command scatter_command;
extern const command gather_command;
extern const command scan_command;
extern const command random_command;

/* This is sw_open, with a note if "auto" had to fall back to a far slower backend. */
exit_status open_chosen_device(const char *choice, sw_device **device);

/* ---- Options -------------------------------------------------------------------------------- */

enum {
    OPTIONS_END = -1,
    OPTION_HELP = 'h',
    OPTION_VERSION = 256,
    OPTION_BACKEND,
    OPTION_JSON,
    OPTION_FIRST_OWN /* A command numbers its long options from here. */
};

/* Every command's table of options ends with these rows. */
/* clang-format off */
#define COMMON_OPTIONS                                                                             \
    {"help", no_argument, NULL, OPTION_HELP},                                                      \
    {"version", no_argument, NULL, OPTION_VERSION},                                                \
    {"backend", required_argument, NULL, OPTION_BACKEND},                                          \
    {"json", no_argument, NULL, OPTION_JSON},                                                      \
    {NULL, 0, NULL, 0}
/* clang-format on */

/* Returns the next of the command's own options, with its value in `optarg`, or OPTIONS_END. An
 * option whose code is a letter has that short form too. Common options and operands go into
 * `call`. --help, --version and wrong usage end the program. */
int next_option(invocation *call, const struct option *options);

/* Gives HI, after next_option has returned --range with LO in `optarg`. */
exit_status take_range_end(invocation *call, const char **hi);

/* Reads the common options that precede the command's name, which is then argv[0], if argc > 0.
 * Returns whether --help was among them. */
bool read_leading_options(invocation *call);

/* Prints `help`, then the common options. */
void print_help(const char *help);

/* It is wrong usage unless there are `count` operands, which `names` lists for the message. */
exit_status expect_operands(const invocation *call, int count, const char *names);

/* This allows more. */
exit_status expect_at_least(const invocation *call, int count, const char *names);
