/* The commands that compute on arrays share these options, and their help. */
#pragma once

#include "cli/commands/command.h"
#include "cli/stream/job.h"

enum {
    OPTION_OUTPUT = 'o',
    OPTION_CHECK = OPTION_FIRST_OWN,
    OPTION_DTYPE,
    OPTION_RAW,
    OPTION_BUFFER,
    OPTION_READERS,
    OPTION_FIRST_OF_JOB /* Such a command numbers its long options from here. */
};

/* Its table of options and its help end with these. */
/* clang-format off */
#define JOB_OPTIONS                                                                                \
    {"output", required_argument, NULL, OPTION_OUTPUT},                                            \
    {"check", no_argument, NULL, OPTION_CHECK},                                                    \
    {"dtype", required_argument, NULL, OPTION_DTYPE},                                              \
    COMMON_OPTIONS

#define FILE_OPTIONS                                                                               \
    {"raw", no_argument, NULL, OPTION_RAW},                                                        \
    JOB_OPTIONS

#define STREAMING_OPTIONS                                                                          \
    {"buffer", required_argument, NULL, OPTION_BUFFER},                                            \
    {"readers", required_argument, NULL, OPTION_READERS},                                          \
    FILE_OPTIONS
/* clang-format on */

#define JOB_RESULT_HELP                                                                            \
    "  -o, --output OUT.npy write the result to this file instead of printing it. A name such\n"   \
    "                       as OUT.safetensors, OUT.raw or OUT.f32 chooses that format\n"          \
    "  --check              also run the reference, cpu_ref, and compare the bits\n"

#define JOB_HELP                                                                                   \
    JOB_RESULT_HELP                                                                                \
    "  --dtype TYPE         the type of raw data: i8 to i64, u8 to u64, f16, bf16, f32, f64,\n"    \
    "                       c64, c128, bool, or NumPy's name for one, such as float32\n"           \
    "  --raw                read each file whose type is given as raw data, whatever it looks "    \
    "like\n"                                                                                       \
    "\nFiles are .npy, .safetensors (FILE:NAME is one tensor), or raw numbers with --dtype.\n"     \
    "Text and other formats are refused. The name - is standard input or output.\n"

#define CHUNK_HELP                                                                                 \
    "  --buffer SIZE        read this much at a time (default: 4MiB); memory use follows it\n"     \
    "  --readers N          read with N threads (default: one for each CPU, up to 8)\n" JOB_HELP

#define STREAMING_HELP CHUNK_HELP "Several FILEs are joined along their first axis.\n"

/* This is next_option, but it stores the options above in the job. */
int next_job_option(invocation *call, job *self, const struct option *options);
