/* Seeded inputs for the cases that are compared with the reference. */
#ifndef SPANWIDE_CONFORMANCE_PATTERN_H
#define SPANWIDE_CONFORMANCE_PATTERN_H

#include "number.h"

#include <spanwide/conformance.h>

/* For every real type. */
#define CONF_VALUE_PATTERNS(X)                                                                     \
    X(PATTERN_NARROW, "narrow")        /* a few binades, or small integers */                      \
    X(PATTERN_WIDE, "wide")            /* any finite value */                                      \
    X(PATTERN_FEW, "few")              /* three values, so the extremes are tied */                \
    X(PATTERN_CONSTANT, "constant")    /* one value */                                             \
    X(PATTERN_ENDS, "ends")            /* the least comes first and the greatest last */           \
    X(PATTERN_ENDS_SWAPPED, "swapped") /* the other way round */                                   \
    X(PATTERN_TWINS, "twins")          /* each extreme twice, anywhere */                          \
    X(PATTERN_CANCEL, "cancel")        /* wide pairs that cancel, round a few small terms */       \
    X(PATTERN_HUGE, "huge")            /* partial sums overflow; the sum does not */               \
    X(PATTERN_ALL_HIGHEST, "highest")  /* the greatest finite value */                             \
    X(PATTERN_ALL_LOWEST, "lowest")    /* the least finite value */

#define CONF_FLOAT_PATTERNS(X)                                                                     \
    X(PATTERN_TIE, "tie")             /* the sum is halfway between two results */                 \
    X(PATTERN_NEAR_TIE, "near-tie")   /* and one tiny term settles it */                           \
    X(PATTERN_SUBNORMAL, "subnormal") /* with the least normal binade */                           \
    X(PATTERN_SPAN, "span")           /* two binades, the operand's `span` apart */                \
    X(PATTERN_OUTLIERS, "outliers")   /* narrow, with rare wide pairs that cancel */               \
    X(PATTERN_DRIFT, "drift")         /* narrow locally, wide as a whole */                        \
    X(PATTERN_ZEROS, "zeros")         /* of both signs */                                          \
    X(PATTERN_MINUS_ZEROS, "minus-zeros")                                                          \
    X(PATTERN_NANS, "nans") /* a few, with signs and payloads */                                   \
    X(PATTERN_ALL_NANS, "all-nans")                                                                \
    X(PATTERN_NANS_AND_ONE, "nans-and-one") /* NaNs, and a single infinity or -0 */                \
    X(PATTERN_INFINITY, "infinity")         /* of one sign */                                      \
    X(PATTERN_INFINITIES, "infinities")     /* of both */                                          \
    X(PATTERN_ALL_INFINITE, "all-infinite")

/* Relative to the case's bins. */
#define CONF_SAMPLE_PATTERNS(X)                                                                    \
    X(PATTERN_SPREAD, "spread")   /* over the range and a little beyond */                         \
    X(PATTERN_EDGES, "edges")     /* on an edge or next to one */                                  \
    X(PATTERN_SKEW, "skew")       /* nine in ten are equal */                                      \
    X(PATTERN_SPECIAL, "special") /* the type's limits, zeros, NaNs and any bits */

/* Relative to the case's table. The first four repeat no slot if there are enough of them. */
#define CONF_INDEX_PATTERNS(X)                                                                     \
    X(PATTERN_ASCENDING, "ascending")                                                              \
    X(PATTERN_DESCENDING, "descending")                                                            \
    X(PATTERN_SHUFFLED, "shuffled")                                                                \
    X(PATTERN_SHUFFLED_BAD, "shuffled-bad") /* some are out of range */                            \
    X(PATTERN_RANDOM, "random")                                                                    \
    X(PATTERN_RANDOM_BAD, "random-bad")                                                            \
    X(PATTERN_LAST_BAD, "last-bad")                                                                \
    X(PATTERN_ALL_BAD, "all-bad")                                                                  \
    X(PATTERN_CROWDED, "crowded")     /* three slots */                                            \
    X(PATTERN_RUNS, "runs")           /* neighbours are equal */                                   \
    X(PATTERN_MULTIPLES, "multiples") /* of a power of two, which weak hashes confuse */

#define CONF_PATTERNS(X)                                                                           \
    X(PATTERN_NONE, "")     /* the operand's formula applies */                                    \
    X(PATTERN_BITS, "bits") /* any bits, in any type */                                            \
    CONF_VALUE_PATTERNS(X)                                                                         \
    CONF_FLOAT_PATTERNS(X)                                                                         \
    CONF_SAMPLE_PATTERNS(X)                                                                        \
    CONF_INDEX_PATTERNS(X)

#define CONF_ENUMERATOR(enumerator, name) enumerator,
#define CONF_NAME(enumerator, name) name,

typedef enum conf_pattern {
    CONF_PATTERNS(CONF_ENUMERATOR)
} conf_pattern;

const char *conf_pattern_name(conf_pattern pattern);

/* Writes one operand's elements into its storage, and leaves the gaps between them alone. */
void conf_write_pattern(const conf_case *test, int role, unsigned char *storage);

/* ---- Between pattern.c and the three families ----------------------------------------------- */

enum {
    CONF_CHOICES = 4
};

typedef struct conf_source {
    const conf_case *test;
    conf_pattern pattern;
    sw_type type;
    bool is_float;
    conf_float_format format; /* if is_float */
    conf_wide lowest;         /* otherwise */
    conf_wide highest;
    int64_t span;
    int64_t count;
    uint64_t seed;
    uint64_t choices[CONF_CHOICES]; /* random words that hold for the whole operand */
} conf_source;

/* Each gives the bits of element `i`. */
uint64_t conf_value_at(const conf_source *source, int64_t i);
uint64_t conf_sample_at(const conf_source *source, int64_t i);
uint64_t conf_index_at(const conf_source *source, int64_t i);

#endif
