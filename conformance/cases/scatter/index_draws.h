/* Draws that the generated scatters and gathers share. */
#pragma once

#include "conformance/cases/scatter/scatter_cases.h"

typedef enum conf_method {
    GATHER,
    REPEATS, /* a scatter whose indices may repeat */
    UNIQUE,
    METHOD_COUNT
} conf_method;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by operand */
typedef struct conf_recipe {
    conf_method method;
    sw_combine combine;
    uint32_t flags; /* but for SW_UNIQUE, which the method implies */
    sw_locality locality;
    uint32_t call;
    sw_type type;
    bool is_aligned; /* the table and the values */

    sw_type index_type;
    conf_shape index;
    conf_layout index_layout;
    conf_pattern pattern;
    int64_t team;     /* with PATTERN_TEAMS */
    int64_t bad_odds; /* if set, one index is bad, and so is one in so many of the rest */
    int64_t base;

    int64_t slots;
    conf_shape row; /* the table's other axes */
    conf_layout table_layout;
    conf_pattern old; /* what a scatter's table holds */

    /* Along an axis, the index has one, and the values' other axes are added to it. */
    bool is_along_axis;
    conf_shape outer;        /* the table's axes before that one */
    uint32_t broadcast_axes; /* a mask of the index's */

    conf_layout values_layout;
    conf_pattern terms; /* the values that are combined in each element */
    int64_t terms_odds; /* if set, only one element in so many gets that pattern */
} conf_recipe;

/* The recipe only moves data, with dense operands and rows of one element. */
conf_recipe conf_draw_recipe(const conf_list *list, conf_method method, int64_t length);

/* Draws any shapes and layouts, for about `count` values. */
conf_recipe conf_draw_view_recipe(const conf_list *list, conf_method method, int64_t count);

/* A backend may have a path of its own for each mode. */
typedef enum conf_mode {
    MODE_ADD_FLOATS,
    MODE_ADD_INTEGERS,
    MODE_MIN,
    MODE_MAX,
    MODE_COMBINE_UNIQUE,
    MODE_REPLACE,
    MODE_REPLACE_UNIQUE,
    MODE_GATHER,
    MODE_COUNT,
    COMBINING_MODE_COUNT = MODE_REPLACE
} conf_mode;

conf_method conf_method_of(conf_mode mode);

/* Makes a recipe combine values of a real type, and draws patterns to suit. */
void conf_set_combine(const conf_list *list, conf_recipe *plan, sw_combine combine, sw_type type);

/* Does the same with a drawn type, if the mode combines. */
void conf_set_mode(const conf_list *list, conf_recipe *plan, conf_mode mode);

/* Draws `count` indices of any pattern that the mode allows, into rows of `width` elements. */
conf_recipe conf_draw_mode_recipe(const conf_list *list, conf_mode mode, int64_t count,
                                  int64_t width);

/* The count lies on either side of that from which a backend of the tier sorts values. */
int64_t conf_draw_value_count(const conf_list *list);

/* A long table has more elements than a block's shared memory has accumulators for. */
int64_t conf_long_table(const conf_list *list);

void conf_emit_recipe(conf_list *list, conf_recipe plan);
