/* The interface between libspanwide and a backend. docs/writing-a-backend.md walks through it.
 *
 * A plugin is a file libspanwide-NAME.so that exports sw_backend_entry and does not link
 * libspanwide. It gives the library a table of functions, which are called slots. The library
 * checks a call's arguments and simplifies them into a problem, and it settles the empty cases. So
 * a slot gets a valid problem with at least one element, and checks nothing again.
 *
 * - Slots may be called from many threads at once.
 * - A slot queues its work on call->stream and does not wait for the device, unless its comment
 *   says so. A backend without streams does the work before it returns.
 * - A slot that fails returns a status and writes the cause to call->why. It never aborts or
 *   prints, and it leaves the thread's current device as it found it.
 * - Operations and their scratch slots run in the default floating-point mode, not the caller's.
 * - The table and each struct that begins with `size` only grow at the end. Check `size` before
 *   reading a field that is newer than the oldest library you support.
 */
#ifndef SPANWIDE_BACKEND_H
#define SPANWIDE_BACKEND_H

#include <spanwide.h>

#ifdef __cplusplus
extern "C" {
#endif

/* This changes only if the interface changes in a way that growing a struct cannot express. */
#define SW_BACKEND_ABI 1U

typedef struct sw_reason {
    char text[512];
} sw_reason;

/* ---- Problems ------------------------------------------------------------------------------- */

/* One spare axis lets a backend split elements into narrower words. */
#define SW_LAYOUT_DIMS (SW_MAX_DIMS + 1)

/* A layout has the axes that one or two operands share, merged where possible, with strides in
 * BYTES. Positions count row-major. There is at least one axis, and only a lone axis has length 1.
 * Contiguous operands have one axis, whose stride is the element's width. */
typedef struct sw_layout {
    int64_t count; /* This is the product of the shape. */
    int64_t ndim;
    int64_t shape[SW_LAYOUT_DIMS];
    int64_t strides[2][SW_LAYOUT_DIMS];
} sw_layout;

/* Returns the byte offset of the element at `position`, for operand 0 or 1. */
static inline int64_t sw_layout_offset(const sw_layout *layout, int operand, int64_t position) {
    int64_t offset = 0;
    for (int64_t axis = layout->ndim - 1; axis > 0; axis--) {
        offset += position % layout->shape[axis] * layout->strides[operand][axis];
        position /= layout->shape[axis];
    }
    return offset + position * layout->strides[operand][0];
}

typedef struct sw_fill_problem {
    size_t size;
    void *to;
    sw_layout layout;
    /* An element has 1, 2, 4, 8 or 16 bytes. `to` may be aligned to only half of that. */
    int64_t width;
    unsigned char value[16];
} sw_fill_problem;

typedef struct sw_copy_problem {
    size_t size;
    void *to;
    const void *from;
    sw_layout layout; /* Operand 0 is `to`, and 1 is `from`. */
    int64_t width;    /* This is as for a fill. */
} sw_copy_problem;

/* An accumulator is a row of cells, one for each result or bin, and each of `words` int64. A cell
 * of zeros holds nothing. docs/accumulators.md defines every word. A slot may get cells that have
 * been added together, and leaves those that it writes carried, so all backends give the same
 * words. */
typedef struct sw_cell_form {
    sw_reduce_op op; /* This is SW_SUM for a weighted bin, and 0 for a counter. */
    sw_type type;    /* The elements or weights have this type. */
    uint32_t flags;  /* SW_SKIP_NAN */
    int32_t words;   /* A cell has at most 139. */
    int64_t unit;    /* A sum's first limb counts in units of 2^unit. */
} sw_cell_form;

/* These are the words of a sum, mean, sumsq or norm2. */
enum {
    /* A mean counts its terms here, but no skipped NaN. Other sums have 1 if there is any. */
    SW_CELL_TERMS,
    SW_CELL_NOT_MINUS_ZERO, /* It is 1 if some term is not -0. */
    SW_CELL_PLUS_INFINITY,  /* It is 1 if some term is +inf or NaN. */
    SW_CELL_MINUS_INFINITY, /* It is 1 if some term is -inf or NaN. */
    SW_CELL_LIMBS /* The finite terms' sum starts here, in 32-bit limbs. The last has the sign. */
};

/* These are the words of an extreme, as uint64. */
enum {
    SW_CELL_SEEN,  /* It is 1 if there was an element, even a skipped one. */
    SW_CELL_KEY,   /* It is the key of the extreme, which for minmax is the minimum. */
    SW_CELL_SECOND /* It is the maximum's key, or INT64_MAX less the position, or else 0. */
};

/* The slot `reduce` gets a whole array, and `reduce_parts` gets many results. `dot` gets either, as
 * an SW_SUM. */
typedef struct sw_reduce_problem {
    size_t size;
    sw_reduce_op op;
    uint32_t flags;
    sw_type type;
    sw_type value_type;
    const void *input;
    /* These axes are reduced. They are in the caller's order if `position` is set, and otherwise in
     * any. With offsets, it is the input's first axis, which may be empty. */
    sw_layout layout;
    /* This is the result, or minmax's minimum. For argmin and argmax it may be NULL. */
    void *value;
    int64_t *position; /* This is NULL but for argmin and argmax. */
    void *maximum;     /* This is NULL but for minmax. */

    /* These lay out the results, of which a whole array has one. In both layouts, operand 0 says
     * where in the input a result's elements start, before any offset is applied. If there are
     * offsets or the operation can fault, results are in the caller's order. */
    sw_layout kept;        /* Operand 1 is `value`. */
    sw_layout kept_second; /* Operand 1 is `position`, `maximum`, `mean` or `factor`. */

    const void *offsets;    /* There is one more than segments, unchecked. NULL reduces axes. */
    int64_t offsets_stride; /* bytes */
    sw_type offsets_type;
    int32_t can_overflow; /* This is nonzero for an integer sum whose result might not fit. */
    /* Subtract this from each offset. It is 0 except in `accumulate` and with
     * SW_FEATURE_OFFSETS_BASE. */
    int64_t offsets_base;
    /* Result r belongs to segment r / columns. This is 1 except with SW_FEATURE_SEGMENT_ROWS. */
    int64_t columns;

    /* This is NULL but in `dot`. It multiplies `input`, and is operand 1 of `layout`. */
    const void *factor;
    /* These three are for var and std. `mean` may be NULL. */
    int64_t ddof;
    void *mean;
    sw_type mean_type;
} sw_reduce_problem;

/* Item i is a key and the element, or row, at position i of `layout`. */
typedef struct sw_by_key_problem {
    size_t size;
    /* This is laid out as for segments, but has no offsets: result r is column r % columns of group
     * r / columns. There may be no items. */
    const sw_reduce_problem *reduction;
    int64_t groups;      /* With 0, every key is bad, and no output is a valid pointer. */
    const void *keys;    /* They are unchecked. */
    int64_t keys_stride; /* bytes */
    int64_t keys_base;
    sw_type keys_type;
} sw_by_key_problem;

/* The slot reduces a chunk, and merges each result into a cell. */
typedef struct sw_accumulate_problem {
    size_t size;
    sw_cell_form form;
    /* `value` is the first cell, and operand 1 of `kept` leads to the others. There are no other
     * outputs. Axes are in the caller's order for argmin and argmax. Any offsets are good, and
     * are contiguous SW_I64. With SW_FEATURE_MOMENT_CELLS, it may have a `factor`. */
    const sw_reduce_problem *chunk;
    /* Position p of a result's elements is first + sw_layout_offset(&positions, 0, p) in the whole
     * array, which keeps their order. */
    int64_t first;
    sw_layout positions;
} sw_accumulate_problem;

typedef struct sw_merge_problem {
    size_t size;
    sw_cell_form form;
    int64_t *into;
    const int64_t *from; /* With NULL, the slot only carries. */
    int64_t count;       /* This counts cells. */
} sw_merge_problem;

/* The slot writes the results of cells that are not counters. It may rewrite a cell, if that keeps
 * its value. */
typedef struct sw_round_problem {
    size_t size;
    sw_cell_form form;
    int64_t *cells;
    void *value; /* These three are as in sw_reduce_problem. */
    int64_t *position;
    void *maximum;
    sw_layout kept; /* Operand 0 is `cells`, in their order, and 1 is `value`. */
    sw_layout kept_second;
    sw_type value_type;

    /* These three are for var and std, which need SW_FEATURE_MOMENT_CELLS. `cells` then hold sums
     * of squares, and each has a mean's cell at the same place in `sums`. */
    sw_cell_form sum_form;
    const int64_t *sums;
    int64_t ddof;
} sw_round_problem;

/* Many operands share these axes, which are merged where all of them allow it. Positions count
 * row-major. There is at least one axis, and only a lone axis has a length below 2. */
typedef struct sw_axes {
    int64_t count; /* This is the product of the shape. */
    int64_t ndim;
    int64_t shape[SW_MAX_DIMS];
} sw_axes;

/* An operand of a histogram has strides in BYTES along the problem's two sets of axes. */
typedef struct sw_histogram_operand {
    void *data; /* This is NULL if there is no such operand. */
    sw_type type;
    int64_t kept[SW_MAX_DIMS];
    int64_t counted[SW_MAX_DIMS]; /* These are 0 for outputs. */
} sw_histogram_operand;

static inline int64_t sw_axes_offset(const sw_axes *axes, const int64_t *strides,
                                     int64_t position) {
    int64_t offset = 0;
    for (int64_t axis = axes->ndim - 1; axis > 0; axis--) {
        offset += position % axes->shape[axis] * strides[axis];
        position /= axes->shape[axis];
    }
    return offset + position * strides[0];
}

typedef struct sw_histogram_variable {
    sw_histogram_operand samples;
    int64_t bins;
    uint64_t flags; /* SW_CLOSED */
    /* Without edges, lo < hi. Both have one kind, which is float if the samples are. */
    sw_bound lo;
    sw_bound hi;
    const void *edges;    /* There are bins + 1, unchecked. NULL means even bins. */
    int64_t edges_stride; /* bytes */
    sw_type edges_type;
    int64_t bin_stride; /* This counts bytes in `counts`. */
} sw_histogram_variable;

/* Without edges or weights, the library has cleared the outputs if they needed it, and
 * SW_ACCUMULATE is always set. With edges, `counted` may be empty, or both it and `kept`: the
 * edges must still be checked. An empty operand has zero strides, and `data` that is not NULL but
 * must not be touched. */
typedef struct sw_histogram_problem {
    size_t size;
    uint32_t flags; /* SW_ACCUMULATE; SW_SKIP_NAN, only with float weights */
    int32_t variable_count;
    sw_axes counted; /* These may be in any order. */
    /* Each position has a histogram. With integer weights they are in the caller's order. */
    sw_axes kept;
    sw_histogram_variable variables[SW_MAX_VARIABLES];
    sw_histogram_operand weights;
    sw_histogram_operand counts;
    sw_histogram_operand outside;
    int64_t outside_stride; /* bytes */
    /* If it has words, there are weights and SW_ACCUMULATE is set, and each element of `counts` is
     * the start of a cell, which takes in the bin's weights. Nothing is rounded. */
    sw_cell_form cells;
} sw_histogram_problem;

/* In a scatter or a gather, item i pairs an index with a row of `values`. */
typedef struct sw_index_problem {
    size_t size;
    void *table;  /* A gather only reads this. */
    void *values; /* A scatter only reads this. */
    const void *index;
    sw_layout items;     /* Operand 0 is `index`, and 1 is `values`. */
    sw_layout row;       /* Operand 0 is `table`, and 1 is `values`. */
    int64_t slots;       /* The table has this many rows. With 0, `table` is not a valid pointer. */
    int64_t slot_stride; /* bytes */
    int64_t width;       /* This is as for a fill. */
    int64_t base;
    sw_type index_type;
    sw_locality locality;
    uint64_t flags;     /* SW_UNIQUE, SW_ALL_OR_NOTHING, SW_FROM_END */
    sw_type type;       /* `table` and `values` have this type. It is complex only for a replace. */
    sw_combine combine; /* A gather has SW_COMBINE_REPLACE. */

    /* The rest matters only with SW_FEATURE_ALONG_AXIS. An index must name one of `length` places.
     * If `batches` has no axes, those are the slots. Otherwise place p of item i is the slot
     * first_slot + p * place_step + sw_layout_offset(&batches, 0, i). Slots that no place has lie
     * between the table's elements: they may be read, and must not be written. */
    int64_t length;
    int64_t first_slot;
    int64_t place_step;
    sw_layout batches; /* Its strides count slots. */
    /* A bad index at item i is `fault_copies` faults, the first at position i * fault_step. */
    int64_t fault_copies;
    int64_t fault_step;
} sw_index_problem;

/* A line is the elements along the scanned axis. */
typedef struct sw_scan_problem {
    size_t size;
    sw_reduce_op op; /* This is SW_SUM, SW_MIN or SW_MAX. */
    uint32_t flags;  /* SW_SKIP_NAN, SW_EXCLUSIVE */
    sw_type type;
    sw_type result_type;
    const void *input;
    void *result;
    int64_t length;
    int64_t input_stride;  /* bytes */
    int64_t result_stride; /* bytes */
    /* Operand 0 is `input`, and 1 is `result`. If a sum can overflow, the lines are in the caller's
     * order, and element p of line l has the position
     * (l / inner_lines * length + p) * inner_lines + l % inner_lines. */
    sw_layout lines;
    int64_t inner_lines;
    const void *offsets; /* There are segments + 1, unchecked. This is NULL if there is none. */
    int64_t segments;
    int64_t offsets_stride; /* bytes */
    int64_t offsets_base;
    sw_type offsets_type;
    int32_t can_overflow;
} sw_scan_problem;

/* Offsets and indices are unchecked, and have 32 or 64 bits. Strides count bytes. */
typedef struct sw_sparse_problem {
    size_t size;
    uint64_t flags; /* SW_ACCUMULATE */
    sw_type type;   /* `weights` and `table` have this float type. */
    sw_type result_type;
    sw_type offsets_type;
    sw_type index_type;
    void *result;
    const void *offsets;
    const void *indices;
    const void *weights; /* NULL stands for ones. */
    const void *table;
    int64_t segments;
    int64_t entries; /* There are this many indices, which may be 0. */
    int64_t slots;   /* The table has this many rows. With 0, `table` is not a valid pointer. */
    int64_t base;    /* Subtract this from each offset and each index. */
    int64_t result_stride;
    int64_t offsets_stride;
    int64_t index_stride;
    int64_t weight_stride;
    int64_t slot_stride;
    sw_layout row; /* Operand 0 is `table`, and 1 is `result`. */
} sw_sparse_problem;

/* An input either lies apart from the result, or has its address and strides. */
typedef struct sw_fma_problem {
    size_t size;
    sw_type type; /* This is SW_F32 or SW_F64. */
    void *result;
    const void *a;
    const void *x;
    const void *y;
    sw_layout layouts[2]; /* They have one shape. Their operands are `result`, `a`, `x` and `y`. */
} sw_fma_problem;

/* spanwide/random.h has the conversions. */
typedef struct sw_random_problem {
    size_t size;
    sw_distribution distribution;
    sw_type type;
    void *to;
    sw_layout layout; /* This is in the caller's order. */
    uint64_t seed;
    uint64_t sequence;
    uint64_t offset;   /* offset + layout.count is at most 2^64. */
    uint64_t *counter; /* This is in device memory and unchecked, or NULL. */
    uint64_t flags;    /* SW_ADVANCE */
    uint64_t lo;       /* Integers start here, in two's complement. */
    uint64_t span;     /* This is hi - lo - 1. */
} sw_random_problem;

/* ---- Calls ---------------------------------------------------------------------------------- */

typedef struct sw_call {
    size_t size;
    void *device; /* This came from `open`. */
    void *stream; /* This came from `stream_create`, or is the application's own. */
    sw_reason *why;
    /* The scratch has at least the `least` bytes that the operation's scratch slot asked for. It is
     * uninitialised, and aligned to SW_WORKSPACE_ALIGNMENT. */
    void *scratch;
    uint64_t scratch_bytes;
    /* The record is in device memory. To report faults: if fault->ticket is 0, set it to `ticket`.
     * Then, only if it equals `ticket`, set the kind, add to the count and lower the position,
     * comparing it as unsigned. A record that holds another ticket belongs to an earlier
     * operation. */
    sw_fault *fault;
    uint64_t ticket;
} sw_call;

#define SW_MAX_THREADS 1024

/* The library zeroes this, except for `threads`. Strings must end in a NUL. */
typedef struct sw_device_description {
    size_t size;
    char name[256];
    char driver[64];
    char runtime[64];
    int64_t host_memory; /* If this is nonzero, any host pointer is valid as device memory. */
    /* `open` reads this. It is SPANWIDE_THREADS, or 0 if the backend may choose. */
    int64_t threads;
} sw_device_description;

/* ---- The table ------------------------------------------------------------------------------ */

/* A feature is a kind of problem that a slot has to be written for. The library refuses, as
 * unsupported, a call that needs a feature that the table does not declare. Every new flag or field
 * that changes a result comes with a new one, so a plugin never gets a problem that is newer than
 * itself. */
#define SW_FEATURE_EDGES 0x1U             /* histograms with explicit edges */
#define SW_FEATURE_WEIGHTS 0x2U           /* histograms with weights */
#define SW_FEATURE_JOINT 0x4U             /* histograms of more than one variable */
#define SW_FEATURE_ROWS 0x8U              /* histograms with a kept.count other than 1 */
#define SW_FEATURE_COMBINE 0x10U          /* scatters that add, or take the minimum or maximum */
#define SW_FEATURE_ALL_OR_NOTHING 0x20U   /* scatters and gathers with that flag */
#define SW_FEATURE_CELLS 0x40U            /* histograms with weights, into cells */
#define SW_FEATURE_SKIP_NAN_WEIGHTS 0x80U /* histograms with SW_SKIP_NAN */
#define SW_FEATURE_FROM_END 0x100U        /* scatters and gathers with that flag */
#define SW_FEATURE_ALONG_AXIS 0x200U      /* scatters and gathers along an axis */
#define SW_FEATURE_SEGMENT_ROWS 0x400U    /* segments of an input of several axes */
#define SW_FEATURE_OFFSETS_BASE 0x800U    /* segments whose offsets count from 1 */
#define SW_FEATURE_MOMENT_CELLS 0x1000U   /* accumulators of dots and variances */

/* This is the bit of a type, a reduction, a combine or a distribution in a table's masks. */
#define SW_KNOWN(enumerator) (UINT64_C(1) << (enumerator))

/* A mask of 0 stands for what version 0.1 has. These never grow. */
#define SW_TYPES_0_1 (2 * SW_KNOWN(SW_C128) - SW_KNOWN(SW_I8))
#define SW_REDUCTIONS_0_1 (2 * SW_KNOWN(SW_NORM2) - SW_KNOWN(SW_SUM))
#define SW_COMBINES_0_1 (2 * SW_KNOWN(SW_COMBINE_MAX) - SW_KNOWN(SW_COMBINE_REPLACE))
#define SW_DISTRIBUTIONS_0_1 (2 * SW_KNOWN(SW_RANDOM_INTEGERS) - SW_KNOWN(SW_RANDOM_BITS))

typedef struct sw_backend {
    size_t size;
    uint64_t abi;          /* SW_BACKEND_ABI */
    const char *name;      /* 1 to 31 of a-z, 0-9, _ and - */
    uint64_t max_elements; /* One array may have this many elements. 0 means no limit. */

    /* These slots are required. */

    /* Starts the driver, if there is one. A machine without devices gives SW_OK and 0. */
    sw_status (*count_devices)(int32_t *count, sw_reason *why);
    /* This may be called again for a device that is open, and the two must accept each other's
     * memory. */
    sw_status (*open)(int32_t ordinal, void **device, sw_device_description *description,
                      sw_reason *why);
    void (*close)(void *device);
    /* `bytes` is a positive multiple of SW_ALLOC_ALIGNMENT, which the memory must have. */
    sw_status (*alloc)(const sw_call *call, uint64_t bytes, void **memory);
    sw_status (*free)(const sw_call *call, void *memory);
    /* These two copy between host and device memory, and may wait. */
    sw_status (*upload)(const sw_call *call, void *to, const void *from, uint64_t bytes);
    sw_status (*download)(const sw_call *call, void *to, const void *from, uint64_t bytes);
    sw_status (*fill)(const sw_call *call, const sw_fill_problem *problem);
    sw_status (*copy)(const sw_call *call, const sw_copy_problem *problem);

    /* The slots from here on are optional: each may be NULL, or lie past `size`. */

    sw_status (*memory_info)(const sw_call *call, uint64_t *free_bytes, uint64_t *total_bytes);

    /* A backend has all four of these or none. */
    sw_status (*stream_create)(const sw_call *call, void **stream);
    void (*stream_destroy)(const sw_call *call); /* Queued work must still run. */
    sw_status (*stream_wait)(const sw_call *call);
    sw_status (*stream_is_captured)(const sw_call *call, int32_t *captured);

    /* A missing operation gives SW_ERROR_UNSUPPORTED. A missing scratch slot means no scratch. */
    sw_scratch (*reduce_scratch)(void *device, const sw_reduce_problem *problem);
    sw_status (*reduce)(const sw_call *call, const sw_reduce_problem *problem);
    sw_scratch (*histogram_scratch)(void *device, const sw_histogram_problem *problem);
    sw_status (*histogram)(const sw_call *call, const sw_histogram_problem *problem);
    sw_scratch (*scatter_scratch)(void *device, const sw_index_problem *problem);
    sw_status (*scatter)(const sw_call *call, const sw_index_problem *problem);
    sw_scratch (*gather_scratch)(void *device, const sw_index_problem *problem);
    sw_status (*gather)(const sw_call *call, const sw_index_problem *problem);
    sw_scratch (*reduce_parts_scratch)(void *device, const sw_reduce_problem *problem);
    sw_status (*reduce_parts)(const sw_call *call, const sw_reduce_problem *problem);

    uint64_t features;

    /* This slot is only for speed. It does what `histogram` would do with each problem in turn,
     * given the most scratch that any asks for. There are 2 to SW_MAX_CHANNELS. They have one
     * variable, no weights and one kept position, and their samples differ only in `data`. */
    sw_status (*histogram_channels)(const sw_call *call,
                                    const sw_histogram_problem *const *problems, int32_t count);

    sw_status (*random)(const sw_call *call, const sw_random_problem *problem);

    /* A backend has both of these or neither. They count and release the bytes that `free` has kept
     * for the next `alloc`. The pool should be left with no more than `keep` such bytes. */
    sw_status (*pool_cached)(const sw_call *call, uint64_t *bytes);
    sw_status (*pool_trim)(const sw_call *call, uint64_t keep);

    /* A backend has all three of these or none. Pinned memory is aligned as `alloc`'s is, and the
     * first two may wait. `pinned_map` gives the address at which `copy` can reach these bytes of
     * host memory, or NULL if they are not pinned. With bytes that are, `upload` and `download`
     * must not wait. */
    sw_status (*pinned_alloc)(const sw_call *call, uint64_t bytes, void **memory);
    sw_status (*pinned_free)(const sw_call *call, void *memory);
    sw_status (*pinned_map)(const sw_call *call, const void *host, uint64_t bytes, void **mapped);

    /* A backend has all seven of these or none, and only with streams. An event may outlive the
     * stream that recorded it. The last four get only events that have been recorded, and the last
     * only ones that are done. `stream_wait_event` may get an event of another of the backend's
     * devices. */
    sw_status (*event_create)(const sw_call *call, void **event);
    sw_status (*event_destroy)(const sw_call *call, void *event);
    sw_status (*event_record)(const sw_call *call, void *event);
    sw_status (*stream_wait_event)(const sw_call *call, void *event);
    sw_status (*event_is_done)(const sw_call *call, void *event, int32_t *done);
    sw_status (*event_wait)(const sw_call *call, void *event); /* This one waits. */
    sw_status (*event_elapsed)(const sw_call *call, void *start, void *end, int64_t *nanoseconds);

    /* These are for accumulators. A backend has the last three, or none of them. */
    sw_scratch (*accumulate_scratch)(void *device, const sw_accumulate_problem *problem);
    sw_status (*accumulate)(const sw_call *call, const sw_accumulate_problem *problem);
    sw_status (*merge_cells)(const sw_call *call, const sw_merge_problem *problem);
    sw_status (*round_cells)(const sw_call *call, const sw_round_problem *problem);

    /* Waits for all the streams of the device, whoever made them. */
    sw_status (*device_wait)(const sw_call *call);

    /* Some pools shrink by themselves when the application waits through the vendor's runtime. This
     * tells such a pool that about `in_use` of its bytes are allocated, and it may cache `cached`
     * more. */
    sw_status (*pool_keep)(const sw_call *call, uint64_t in_use, uint64_t cached);

    /* These masks of SW_KNOWN bits declare what the slots know. The library refuses the rest as
     * unsupported. Fills and copies have no type. Booleans that are only moved or drawn arrive as
     * SW_U8. */
    uint64_t types;
    uint64_t reductions;
    uint64_t combines; /* Any but SW_COMBINE_REPLACE needs SW_FEATURE_COMBINE too. */
    uint64_t distributions;

    sw_scratch (*scan_scratch)(void *device, const sw_scan_problem *problem);
    sw_status (*scan)(const sw_call *call, const sw_scan_problem *problem);

    sw_scratch (*dot_scratch)(void *device, const sw_reduce_problem *problem);
    sw_status (*dot)(const sw_call *call, const sw_reduce_problem *problem);

    sw_scratch (*reduce_by_key_scratch)(void *device, const sw_by_key_problem *problem);
    sw_status (*reduce_by_key)(const sw_call *call, const sw_by_key_problem *problem);

    sw_scratch (*sparse_product_scratch)(void *device, const sw_sparse_problem *problem);
    sw_status (*sparse_product)(const sw_call *call, const sw_sparse_problem *problem);
    sw_status (*fma)(const sw_call *call, const sw_fma_problem *problem);
} sw_backend;

/* This is a plugin's one exported symbol. `abi` is the newest version that the library speaks. It
 * returns a table, valid forever, for that version or an older one; or NULL, with the cause in
 * `why`. It may be called many times, and must not start a driver. */
SW_API const sw_backend *sw_backend_entry(uint64_t abi, sw_reason *why);

/* Makes an application's own table available to sw_open under its name, ahead of any plugin. The
 * table must stay valid for the life of the process. Registering it again does nothing. */
SW_API SW_CHECKED sw_status sw_register_backend(const sw_backend *table);

#ifdef __cplusplus
}
#endif

#endif
