/* This is the short benchmark of `spanwide report`. */
#pragma once

#include "cli/exit_status.h"
#include "cli/format/json.h"

/* Adds a member to `rows` for each operation, with its speed or its "problem". */
exit_status run_short_benchmark(const char *backend, json_t *rows);

void print_short_benchmark(json_t *rows);
