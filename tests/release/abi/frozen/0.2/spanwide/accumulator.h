/* Accumulators: a reduction's or a histogram's exact partial state, as a value.
 *
 * Update one with chunks of an array, merge it with others, and round it at the end. If each
 * element was taken in once, the results have the bits of one call on the whole array: for any
 * split, in any order, on any mix of backends. docs/accumulators.md has the state's words and the
 * exported form.
 *
 * The rules at the top of spanwide.h hold. An accumulator lives on the device of the stream that
 * made it, and serves one thread and one stream at a time. It holds fewer than 2^63 elements. */
#ifndef SPANWIDE_ACCUMULATOR_H
#define SPANWIDE_ACCUMULATOR_H

#include <spanwide.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sw_accumulator sw_accumulator;

/* The first axis that is reduced or counted along may have this length, because no position depends
 * on it. */
#define SW_ANY_LENGTH (-1)

/* A spec describes the one call that the chunks add up to. Its offsets and edges may be in host
 * memory or on any device: they are copied. */
typedef struct sw_accumulator_spec {
    size_t size;
    sw_reduce_op op; /* This is 0 for a histogram. */
    /* The elements have this type. For a histogram its weights do, and 0 means none. */
    sw_type type;
    /* SW_SKIP_NAN applies to the elements, or to a histogram's weights. A dot is an SW_SUM with
     * SW_PRODUCTS alone. */
    uint32_t flags;
    uint32_t axes; /* This is as in sw_reduce_options and sw_histogram_options. */
    /* This is the shape of the whole array. With 0 axes it is taken to have one, of
     * SW_ANY_LENGTH. */
    int64_t shape[SW_MAX_DIMS];
    int32_t ndim;
    int32_t variable_count; /* A histogram has 1 to SW_MAX_VARIABLES. */
    const sw_bins *bins[SW_MAX_VARIABLES];
    sw_type sample_types[SW_MAX_VARIABLES];
    uint32_t reserved; /* This must be 0. */
    /* These are as in sw_reduce_options, and index the whole array. Bad offsets are an error here,
     * not a fault. */
    const sw_array *offsets;
} sw_accumulator_spec;

/* Makes an empty accumulator. It waits for the device, and is refused in a capture. */
SW_API SW_CHECKED sw_status sw_accumulator_create(sw_stream *stream,
                                                  const sw_accumulator_spec *spec,
                                                  sw_accumulator **accumulator);

/* Frees the accumulator after the work queued so far on the stream. NULL is allowed. */
SW_API sw_status sw_accumulator_destroy(sw_stream *stream, sw_accumulator *accumulator);

/* Empties the accumulator. */
SW_API SW_CHECKED sw_status sw_accumulator_reset(sw_stream *stream, sw_accumulator *accumulator);

typedef struct sw_update_options {
    size_t size;
    sw_resources resources;
    /* This is the index, in the whole array, of the chunk's first element. It settles positions,
     * and which results or segments the chunk belongs to. */
    int64_t origin[SW_MAX_DIMS];
    /* A weighted histogram needs these, in the chunk's shape. They are also a dot's second operand.
     */
    const sw_array *weights;
} sw_update_options;

/* Takes in a chunk, which is a rectangular part of the whole array. For a joint histogram, `chunk`
 * points to an array for each variable. If the whole has one axis and no offsets, a chunk may have
 * any shape, and stands for its elements in row-major order. Bad edges are an SW_FAULT_EDGE, and
 * leave the accumulator as it was. */
SW_API SW_CHECKED sw_status sw_accumulator_update(sw_stream *stream, sw_accumulator *accumulator,
                                                  const sw_array *chunk,
                                                  const sw_update_options *options);

/* Takes in all that `from` holds. The two have the same spec. If `from` is on another device, the
 * call copies it as sw_copy does, and so waits. */
SW_API SW_CHECKED sw_status sw_accumulator_merge(sw_stream *stream, sw_accumulator *into,
                                                 const sw_accumulator *from);

typedef struct sw_round_options {
    size_t size;
    sw_resources resources;
    const sw_array *value;   /* This is as in sw_reduce_options. */
    const sw_array *outside; /* This is as in sw_histogram_options. */
    int64_t ddof;            /* This is as in sw_reduce_options. */
} sw_round_options;

/* Writes what sw_reduce would to `result`, or what a histogram would to `counts`, with their choice
 * of float types and their overflow faults. An extreme of no elements is as for an empty segment.
 * The accumulator keeps its value, and may go on taking chunks. */
SW_API SW_CHECKED sw_status sw_accumulator_round(sw_stream *stream, sw_accumulator *accumulator,
                                                 const sw_array *result,
                                                 const sw_round_options *options);

/* ---- Merging by other means ----------------------------------------------------------------- */

/* A rule says how to merge the words of accumulators that have one spec. */
typedef enum sw_merge_rule {
    /* For sums, variances, counts and histograms, add the words as int64. Up to 2^30 may be added.
     */
    SW_MERGE_ADD = 1,
    /* For min, max and minmax, take the largest of each word, as uint64. */
    SW_MERGE_MAX = 2,
    /* argmin and argmax have three words for each result. Take the largest second word, and the
     * largest first and third among the accumulators that have that second. */
    SW_MERGE_MAX_BY_KEY = 3
} sw_merge_rule;

/* The pointers last until the accumulator is destroyed. */
typedef struct sw_accumulator_info {
    size_t size;
    const sw_accumulator_spec *spec; /* Its offsets and edges are in host memory. */
    const char *description;         /* This puts the spec in words, for messages. */
    uint64_t fingerprint;            /* This is a checksum of the spec. */
    sw_array words;  /* This is the state: contiguous SW_I64 on the device, in one axis. */
    sw_array result; /* This has the shape and default type of a result, and no data. */
    uint64_t export_bytes;
    /* The exported form is a head of this many bytes, which depends on the spec alone, and a body
     * of int64. Under SW_MERGE_ADD, the sum of bodies is a body: its checksum adds up too. */
    uint64_t head_bytes;
    uint64_t merge_rule; /* This is an sw_merge_rule. */
} sw_accumulator_info;

SW_API SW_CHECKED sw_status sw_accumulator_get_info(const sw_accumulator *accumulator,
                                                    sw_accumulator_info *info);

/* Call it after adding to `words` in place, as by an all-reduce. It propagates the carries between
 * a sum's 32-bit limbs, which makes room for the next addition. The library's own calls leave them
 * carried. */
SW_API SW_CHECKED sw_status sw_accumulator_carry(sw_stream *stream, sw_accumulator *accumulator);

/* ---- Saving and sending --------------------------------------------------------------------- */

#define SW_ACCUMULATOR_FORMAT 1

/* Writes export_bytes bytes to host memory, which has `capacity` and any alignment. They depend
 * only on the spec and the elements taken in. Like sw_download it ends in sw_sync, and with
 * SW_ERROR_FAULT the bytes have arrived too. */
SW_API SW_CHECKED sw_status sw_accumulator_export(sw_stream *stream,
                                                  const sw_accumulator *accumulator, void *bytes,
                                                  uint64_t capacity);

/* Makes an accumulator from exactly the bytes of an export by this or an earlier release. Damaged
 * ones are an SW_ERROR_ARGUMENT, and a later format is SW_ERROR_UNSUPPORTED. It waits for the
 * device. */
SW_API SW_CHECKED sw_status sw_accumulator_import(sw_stream *stream, const void *bytes,
                                                  uint64_t count, sw_accumulator **accumulator);

#ifdef __cplusplus
}
#endif

#endif
