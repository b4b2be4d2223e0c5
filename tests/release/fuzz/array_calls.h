/* These draw a call of any operation, with arrays whose types and shapes mostly suit it. */
#pragma once

#include "tests/release/fuzz/array_model.h"

typedef enum operation {
    REDUCE,
    HISTOGRAM,
    SCATTER,
    GATHER,
    RANDOM,
    ACCUMULATE, /* Only this one makes several calls. */
    COPY,       /* These two have no query. */
    FILL,
    OPERATION_COUNT
} operation;

/* The first two are written. */
enum {
    OUTPUT,
    SECOND_OUTPUT,
    INPUT,
    INDEX, /* It also stands for offsets or edges. */
    WEIGHTS,
    OPERAND_COUNT
};

typedef struct call {
    operation operation;
    sw_array at[OPERAND_COUNT];
    bool has[OPERAND_COUNT];
    int variant;   /* It picks the reduction, the combine or the distribution. */
    bool has_keys; /* A reduction's index holds keys, and not offsets. */
    bool is_along_axis;
    uint32_t axes; /* It is a mask, or the one axis of a scatter or gather. */
    uint32_t flags;
    int64_t number; /* It is the bins, the base, the offset or the origin. */
} call;

/* The arrays have no layout yet. */
call choose_call(choices *from);

sw_status make_call(sw_stream *stream, const call *asked, sw_scratch *query);
