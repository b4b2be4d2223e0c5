/* A case is data: one call, its operands, and where its right answer comes from.
 *
 * A generated case draws its inputs from patterns and is compared with the reference.
 * A known case states its inputs and its answer as formulas, and never runs the reference. Where
 * its answer is too long to state, its operation has another way to check it. */
#pragma once

#include "conformance/harness/case_operand.h"

#include <spanwide/conformance.h>

/* Each operand has a role. A new role goes last, and is an input. */
enum {
    ROLE_OUT,   /* what the operation writes: a scatter's table, a gather's values */
    ROLE_EXTRA, /* its optional second output: an extreme, or the counts outside the range */
    ROLE_IN,    /* what it reads: a fill's value, a scatter's values, a gather's table */
    ROLE_INDEX, /* indices, keys, or the offsets of segments */
    ROLE_WEIGHTS,
    ROLE_OTHER, /* a sparse product's table, or what a multiply-add adds */
    ROLE_COUNT,
    MAX_OPERANDS = SW_MAX_CHANNELS * ROLE_COUNT
};

/* These ways to make the call must not change its results. */
enum {
    CALL_LEAST = 1,   /* with a workspace of exactly the least size */
    CALL_BETWEEN = 2, /* with one of an odd size between the least and the preferred */
    CALL_RECORD = 4,  /* with the caller's fault record */
    CALL_TWICE = 8,   /* twice before the wait: only the first call's faults may be reported */
    CALL_STREAM = 16  /* on a new stream */
};

typedef struct conf_random {
    sw_distribution distribution;
    uint64_t seed;
    uint64_t sequence;
    uint64_t offset;
    uint64_t counter; /* what ROLE_COUNTER holds before the call */
    sw_bound lo;
    sw_bound hi;
    int64_t split; /* if set, a second call fills the array from this row on */
} conf_random;

struct conf_case {
    char name[256];
    const struct conf_operation *op;
    conf_operand operands[ROLE_COUNT];
    uint32_t flags; /* SW_SKIP_NAN and the other flags of the call's options */
    uint32_t call;  /* CALL_LEAST and the rest */

    /* The variables or channels of a histogram are its members. The case itself is the first. Of
     * the others, only the bins and operands count: samples and edges, or outputs and edges. */
    conf_case *others;
    int other_count;

    sw_reduce_op reduce_op;
    int64_t ddof;
    uint32_t axes;
    sw_locality locality;
    sw_combine combine;
    sw_type block_type; /* if set, the block comes from sw_array_alloc */
    conf_shape block_shape;
    uint64_t block_bytes;
    int64_t base; /* of indices or offsets */
    sw_bins bins; /* with edges, its bounds only guide the patterns */
    conf_random random;
    int32_t order[SW_MAX_DIMS];
    int32_t axis;
    bool is_along_axis; /* a scatter or gather replaces the coordinate `axis` */
    bool transposes;    /* a copy reads the view of its input that has the axes in `order` */

    bool in_chunks; /* see chunks.h */
    bool known;
    bool unstated;    /* the case is known, but its operation checks ROLE_OUT itself */
    sw_status status; /* what the call returns */
    sw_fault fault;   /* what a known case reports */
    int64_t boundary; /* 2^31 in a large case, and less where that is scaled down */
};

static inline const conf_case *conf_member(const conf_case *test, int member) {
    return member == 0 ? test : &test->others[member - 1];
}

/* The operands of all the members are numbered in turn, so the first's numbers are its roles. */
static inline int conf_operand_count(const conf_case *test) {
    return (1 + test->other_count) * ROLE_COUNT;
}

static inline const conf_operand *conf_operand_at(const conf_case *test, int number) {
    return &conf_member(test, number / ROLE_COUNT)->operands[number % ROLE_COUNT];
}

/* This number seeds an operand's pattern and poison. Released digests count five roles for each
 * member, so the operands of any later role are numbered after all of those. */
static inline int conf_seed_number(int number) {
    _Static_assert(ROLE_WEIGHTS == 4 && SW_MAX_CHANNELS <= 16, "released seeds keep their numbers");
    const int member = number / ROLE_COUNT;
    const int role = number % ROLE_COUNT;
    return role <= ROLE_WEIGHTS ? 5 * member + role : 16 * role + member;
}

static inline bool conf_is_output(int number) {
    return number % ROLE_COUNT < ROLE_IN;
}
