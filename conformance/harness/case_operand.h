/* An operand is one array of a case: its type, shape and layout, and what it holds. */
#pragma once

#include "conformance/patterns/formula.h"
#include "conformance/patterns/pattern.h"

typedef struct conf_shape {
    int ndim;
    int64_t lengths[SW_MAX_DIMS];
} conf_shape;

#define SHAPE(...) ((conf_shape){(int)COUNT_OF(((int64_t[]){__VA_ARGS__})), {__VA_ARGS__}})
#define SCALAR ((conf_shape){0, {0}})

int64_t conf_count(const conf_shape *shape);

/* Returns the axes of both, of which there must be at most SW_MAX_DIMS. */
conf_shape conf_joined(conf_shape first, conf_shape second);

#define CONF_OUTPUT_LAYOUTS(X)                                                                     \
    X(LAYOUT_DENSE, "")                                                                            \
    X(LAYOUT_STEPPED, "stepped") /* every third element */                                         \
    X(LAYOUT_PADDED, "padded")   /* a gap after each row */                                        \
    X(LAYOUT_TRANSPOSED, "transposed")

#define CONF_LAYOUTS(X)                                                                            \
    CONF_OUTPUT_LAYOUTS(X)                                                                         \
    X(LAYOUT_REVERSED, "reversed") /* on every axis */                                             \
    X(LAYOUT_FLIPPED, "flipped")   /* on the first axis */                                         \
    /* From here on, elements share addresses. */                                                  \
    X(LAYOUT_SAME_ROWS, "same-rows")       /* broadcast along the first axis */                    \
    X(LAYOUT_SAME_COLUMNS, "same-columns") /* along the last */                                    \
    X(LAYOUT_BROADCAST, "broadcast")       /* along all */                                         \
    X(LAYOUT_SLIDING, "sliding")           /* every stride is 1 */

typedef enum conf_layout {
    CONF_LAYOUTS(CONF_ENUMERATOR) LAYOUT_COUNT
} conf_layout;

typedef enum conf_place {
    ON_DEVICE,
    ON_HOST,
    ON_PEER,
    ON_PINNED /* in host memory from the tested device's sw_pinned_alloc */
} conf_place;

typedef struct conf_operand {
    sw_type type; /* 0 if the case has no such operand */
    conf_shape shape;
    conf_layout layout;
    int64_t strides[SW_MAX_DIMS];
    int64_t pitch;        /* elements that conf_add_pitch has put after each row */
    int64_t misalignment; /* bytes from a multiple of SW_ALLOC_ALIGNMENT to its lowest address */
    conf_place place;
    conf_pattern pattern;
    /* The span counts binades, groups, a team's indices or a segment's elements, by the pattern. */
    int64_t span;
    /* If set, only one result in so many has the pattern; or one offset, edge or index is bad. */
    int64_t odds;
    conf_formula before; /* unless it has a pattern */
    conf_formula after;  /* an output of a known case */
    bool sparse;         /* it is written and checked only in windows: see buffer_formula.h */
} conf_operand;

/* The array is poisoned, aligned and on the device. */
conf_operand conf_array(sw_type type, conf_shape shape, conf_layout layout);

static inline conf_operand conf_dense(sw_type type, conf_shape shape) {
    return conf_array(type, shape, LAYOUT_DENSE);
}

/* Lengthens the stride of the first axis. */
void conf_add_pitch(conf_operand *operand, int64_t pitch);

/* The storage runs from an operand's lowest address to its highest. Its origin is element 0. */
typedef struct conf_storage {
    int64_t count;
    int64_t origin;
} conf_storage;

conf_storage conf_storage_of(const conf_operand *operand);

static inline int64_t conf_storage_bytes(const conf_operand *operand) {
    return conf_storage_of(operand).count * conf_width(operand->type);
}

/* With no axes named, all are reduced. */
static inline bool conf_reduces_axis(uint32_t axes, int axis) {
    return axes == 0 || (axes >> axis & 1) != 0;
}

/* Returns the axes of a shape that are not reduced. */
conf_shape conf_kept_shape(const conf_shape *shape, uint32_t axes);
