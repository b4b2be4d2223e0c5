/* accumulate.c passes these to the kernels for an accumulator's cells. */
#pragma once

#include "arithmetic/variance_cells.h"
#include "kernels/reduce/reduce.h"

/* A chunk's results wait in scratch, on their way to the cells. */
typedef struct sw_absorb_args {
    sw_cell_rules rules;
    /* Each result has an accumulator in `window`. An extreme has instead a word that starts with
     * its value, and one with its position or minmax's maximum. */
    const int64_t *partials;
    sw_window window;
    uint32_t partial_words;
    char *cells;
    const int64_t *offsets; /* Where it is NULL, each result has positions.count elements. */
    int64_t first;
    sw_layout positions;
    sw_layout kept; /* Operand 1 is `cells`. */
} sw_absorb_args;

typedef struct sw_round_args {
    sw_cell_rules rules;
    sw_round_problem problem;
    sw_fault_sink faults;
} sw_round_args;

typedef struct sw_variance_args {
    sw_moment_recipe recipe;
    sw_round_problem problem;
} sw_variance_args;

SW_LAUNCHER sw_launch_absorb(const sw_launch *launch, const sw_absorb_args *args);
SW_LAUNCHER sw_launch_merge_cells(const sw_launch *launch, const sw_merge_problem *args);
SW_LAUNCHER sw_launch_round_cells(const sw_launch *launch, const sw_round_args *args);
SW_LAUNCHER sw_launch_round_variances(const sw_launch *launch, const sw_variance_args *args);
