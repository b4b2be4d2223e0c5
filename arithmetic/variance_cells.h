/* An accumulator keeps a variance in two cells: that of a mean, and that of a sum of squares. */
#pragma once

#include "arithmetic/cells.h"
#include "arithmetic/moments.h"

/* The window has room for the square of anything that the mean's cell can hold. */
static inline sw_moment_recipe sw_recipe_of_variance_cells(const sw_round_problem *problem) {
    sw_reduce_problem alike;
    memset(&alike, 0, sizeof alike);
    alike.op = problem->form.op;
    alike.type = problem->form.type;
    alike.value_type = problem->value_type;
    alike.ddof = problem->ddof;
    sw_moment_recipe recipe = sw_moment_recipe_of(&alike);
    const int squared = 2 * recipe.mean.window.limbs;
    recipe.result.window.limbs =
        squared > recipe.result.window.limbs ? squared : recipe.result.window.limbs;
    return recipe;
}

SW_ANYWHERE int sw_variance_scratch_words(const sw_moment_recipe *recipe) {
    return recipe->result.window.limbs + recipe->mean.window.limbs;
}

SW_ANYWHERE void sw_copy_limbs(int64_t *to, int stride, int count, const int64_t *cell, int words) {
    SW_NO_UNROLL
    for (int limb = 0; limb < count; limb++) {
        to[limb * stride] = SW_CELL_LIMBS + limb < words ? cell[SW_CELL_LIMBS + limb] : 0;
    }
}

/* This gives the bits of one of the problem's results. It works in scratch[i * stride]. */
SW_ANYWHERE uint64_t sw_round_variance_cells(const sw_round_problem *problem, int64_t result,
                                             const sw_moment_recipe *recipe, int64_t *scratch,
                                             int stride) {
    const int64_t *cell = problem->sums + result * problem->sum_form.words;
    int64_t *sum = scratch + recipe->result.window.limbs * stride;
    sw_copy_limbs(scratch, stride, recipe->result.window.limbs,
                  problem->cells + result * problem->form.words, problem->form.words);
    sw_copy_limbs(sum, stride, recipe->mean.window.limbs, cell, problem->sum_form.words);
    const bool is_finite = (cell[SW_CELL_PLUS_INFINITY] | cell[SW_CELL_MINUS_INFINITY]) == 0;
    const sw_total total = {sw_leading_of_limbs(sum, stride, recipe->mean.window),
                            is_finite ? 0 : (uint64_t)SW_SAW_POSITIVE_INFINITY, 0,
                            (uint64_t)(cell[SW_CELL_TERMS] & INT64_MAX)};
    return sw_exact_variance(scratch, sum, stride, total, recipe);
}
