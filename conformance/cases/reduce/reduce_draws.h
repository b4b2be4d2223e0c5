/* Draws that the generated reductions share. */
#pragma once

#include "conformance/cases/reduce/reduce_cases.h"

/* Released cases draw from these lists, so they never change: a new op gets groups of its own. */
extern const sw_reduce_op conf_reduce_ops[9];
extern const sw_type conf_offset_types[4];

sw_reduce_op conf_draw_reduce_op(const conf_list *list);

conf_pattern conf_draw_any_values(const conf_list *list, sw_type type);

/* Draws a pattern under which a lost, repeated or misplaced element changes a result. */
conf_pattern conf_draw_sensitive_values(const conf_list *list, sw_reduce_op op, sw_type type);

conf_operand conf_draw_input(const conf_list *list, sw_type type, conf_shape shape,
                             conf_layout layout, conf_pattern pattern);

/* These draw the outputs' types and layouts, the flags, and the way to make the call. */
conf_case conf_draw_reduce_options(const conf_list *list, conf_case test);
conf_case conf_draw_axes_case(const conf_list *list, sw_reduce_op op, sw_type type,
                              conf_shape shape, conf_layout layout, conf_pattern pattern,
                              uint32_t axes);
conf_case conf_draw_dense(const conf_list *list, sw_reduce_op op, sw_type type, int64_t length,
                          conf_pattern pattern);

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that tables read best */
typedef struct conf_segments {
    conf_pattern pattern;
    int64_t span;
    int64_t count;
    sw_type offsets_type; /* 0 draws one */
} conf_segments;

conf_case conf_draw_segments_case(const conf_list *list, sw_reduce_op op, sw_type type,
                                  conf_pattern values, conf_segments segments);

/* Each element becomes a row. */
conf_case conf_draw_segment_rows_case(const conf_list *list, sw_reduce_op op, sw_type type,
                                      conf_pattern values, conf_segments segments, conf_shape row,
                                      conf_layout layout);

typedef enum conf_arrangement {
    AS_ROWS,
    AS_COLUMNS,
    AS_SEGMENTS,
    ARRANGEMENT_COUNT
} conf_arrangement;

/* There are `count` results of `length` elements each, or of about that many in segments. */
typedef struct conf_parts {
    conf_arrangement arrangement;
    int64_t count;
    int64_t length;
} conf_parts;

conf_case conf_draw_parts_case(const conf_list *list, sw_reduce_op op, sw_type type,
                               conf_pattern values, conf_parts parts);

/* Draws a box in any layout, and some or all of its axes. */
conf_case conf_draw_box_case(const conf_list *list, sw_reduce_op op, sw_type type,
                             conf_pattern values);

/* The kinds are each pattern of offsets, of elements and of rows; and a few giants among many tiny
 * segments. */
enum {
    CONF_SEGMENT_KINDS = 30
};

conf_case conf_draw_segment_kind_case(const conf_list *list, sw_reduce_op op, sw_type type,
                                      conf_pattern values, int kind);

/* Draws a number of at least 2, next to the size of a wave, a block or a batch, whose product with
 * `other` suits the tier. */
int64_t conf_draw_side(const conf_list *list, const char *what, int64_t other);

/* Gives the first output another type, in the same layout. */
void conf_set_result_type(conf_case *test, sw_type type);
