/* This plans scatters that sort their items by slot. The sort is stable, so the last of a run of
 * equal slots is the last in index order. The cost follows the items, however they are spread.
 *
 * When scratch is short, the items are taken in pieces, in order. Adding floats cannot do that, as
 * each piece would round, and takes the table's path instead. */
#include "kernels/scatter/scatter_sorted.h"

#include "kernels/runtime/strided.h"
#include "kernels/scatter/scatter_findings.h"
#include "kernels/scatter/scatter_table.h"
#include "vendor.h"

enum {
    MOST_LANES = 32, /* At most so many share a row, because no wave is narrower. */
    FEWEST_STEPS = 2 * SW_SORTED_BATCH,
    MOST_SUM_WORDS = 1 << 30,   /* The kernels number them in 32 bits. */
    MOST_SUMS_BYTES = 512 << 20 /* Beyond that, wide rows are reduced some columns at a time. */
};

/* This says how a piece of the items is sorted and reduced. Scratch is laid out in this order. */
typedef struct plan {
    uint64_t piece;
    uint32_t payload_bytes;
    sw_sorted_args runs;
    uint64_t radix_bytes;
    uint64_t keyed_bytes; /* Each of two copies takes this. */
    uint64_t cuts_bytes;
    uint64_t word_sums_bytes; /* Each word of the row that a launch takes needs this. */
} plan;

static void plan_runs(const sw_limits *limits, const sw_indexing *work, plan *made) {
    sw_sorted_args *runs = &made->runs;
    const uint64_t words = (uint64_t)runs->items.row.count;
    runs->lane_bits = sw_ceil_log2(sw_min(words, MOST_LANES));
    const uint64_t side_by_side = MOST_LANES >> runs->lane_bits;
    const uint64_t all_steps = made->piece / side_by_side * sw_divide_up(words, MOST_LANES);
    const uint64_t steps = sw_min(all_steps / (limits->units * SW_SORTED_WAVES_TO_FILL),
                                  words > 1 ? SW_SORTED_MOST_STEPS : SW_SORTED_MOST_STEPS / 4);
    runs->range = (uint32_t)(sw_max(steps, FEWEST_STEPS) * side_by_side);
    const uint64_t ranges = sw_divide_up(made->piece, runs->range);
    made->cuts_bytes = ranges * sizeof(sw_cut);
    made->word_sums_bytes = sw_divide_up(ranges, 2) * sw_elements_in_word(runs) *
                            sw_sum_bytes(work->combiner.recipe.window);
}

static plan plan_for(const sw_limits *limits, const sw_indexing *work, uint64_t piece) {
    const bool has_vectors =
        work->combiner.adds_floats && work->items.word_bytes == SW_VECTOR_BYTES;
    plan made = {.piece = piece,
                 .runs = {.items = sw_replaces(work) || has_vectors ? work->items
                                                                    : sw_items_by_element(work),
                          .combiner = work->combiner},
                 .radix_bytes = sw_radix_scratch(limits, piece)};
    const sw_items *items = &made.runs.items;
    made.runs.payloads_are_values = sw_has_payloads(items);
    made.payload_bytes = made.runs.payloads_are_values && items->word_bytes == 8 ? 8 : 4;
    made.keyed_bytes = sw_divide_up(piece, 32) * 32 * (sizeof(uint32_t) + made.payload_bytes);
    if (!sw_replaces(work)) {
        plan_runs(limits, work, &made);
    }
    return made;
}

static uint64_t bytes_before_sums(const plan *made) {
    return made->radix_bytes + 2 * made->keyed_bytes + made->cuts_bytes;
}

/* A launch takes as many as there is room for, but enough for the lanes of a wave. */
static uint64_t words_at_once(const plan *made, uint64_t sums_bytes) {
    const uint64_t room = sw_min(sums_bytes, MOST_SUMS_BYTES) / sw_max(made->word_sums_bytes, 1);
    return sw_min((uint64_t)made->runs.items.row.count,
                  sw_max(room / MOST_LANES * MOST_LANES, MOST_LANES));
}

static uint64_t bytes_of(const plan *made, uint64_t sums_bytes) {
    return bytes_before_sums(made) + words_at_once(made, sums_bytes) * made->word_sums_bytes;
}

static bool is_worth_sorting(const sw_indexing *work, uint64_t piece, uint64_t bytes) {
    if (!sw_fits_keys(&work->items) || sw_table_is_fastest(work, bytes) ||
        (work->combiner.adds_floats && piece < work->items.end)) {
        return false;
    }
    return sw_replaces(work)
               ? sw_has_payloads(&work->items) && piece >= SW_SORTED_FEWEST_REPLACED
               : piece * (uint64_t)work->row_of_elements.count >= SW_SORTED_FEWEST_COMBINED;
}

/* This plans the largest piece that fits, or none if that is not worth sorting. */
static plan plan_within(const sw_limits *limits, const sw_indexing *work, uint64_t bytes) {
    const uint64_t most = (uint64_t)SW_SORTED_MOST_ITEMS * (work->combiner.adds_floats ? 4 : 1);
    for (uint64_t piece = sw_min(work->items.end, most); is_worth_sorting(work, piece, bytes);
         piece /= 2) {
        const plan made = plan_for(limits, work, piece);
        if (bytes_of(&made, 0) <=
            sw_min(bytes, bytes_before_sums(&made) + MOST_SUM_WORDS * sizeof(int64_t))) {
            return made;
        }
    }
    return (plan){0};
}

uint64_t sw_sorting_scratch(const sw_limits *limits, const sw_indexing *work) {
    const plan made = plan_within(limits, work, UINT64_MAX);
    return made.piece > 0 ? bytes_of(&made, MOST_SUMS_BYTES) : 0;
}

bool sw_can_sort(const sw_call *call, const sw_indexing *work) {
    return plan_within(sw_limits_of(call->device), work, call->scratch_bytes).piece > 0;
}

static sw_keyed keyed_at(const sw_call *call, const plan *made, uint32_t copy) {
    char *start = (char *)call->scratch + made->radix_bytes + copy * made->keyed_bytes;
    const uint64_t items = made->keyed_bytes / (sizeof(uint32_t) + made->payload_bytes);
    return (sw_keyed){(uint32_t *)start, start + items * sizeof(uint32_t)};
}

static uint32_t passes_for(uint32_t key_bits) {
    return (uint32_t)sw_max(sw_divide_up(key_bits, SW_RADIX_BITS), 1);
}

/* What a pass leaves becomes the items of the next. */
static sw_items items_after(const sw_radix_args *args) {
    sw_items items = args->from;
    items.end -= items.begin;
    items.begin = 0;
    items.index = (const char *)args->to.keys;
    items.index_width = sizeof(uint32_t);
    items.places = items.slots;
    items.base = items.from_end_bit = 0;
    items.batches.layout.ndim = 0;
    items.values = args->to.payloads;
    items.word_bytes = args->payload_bytes;
    items.layout = (sw_layout){.count = (int64_t)items.end,
                               .ndim = 1,
                               .shape = {(int64_t)items.end},
                               .strides = {{sizeof(uint32_t)}, {args->payload_bytes}}};
    items.faults.record = NULL;
    return items;
}

/* This leaves them in copy 0. */
static sw_status sort_items(const sw_call *call, const plan *made, const sw_items *items,
                            sw_locality locality) {
    const uint32_t key_bits = sw_ceil_log2(items->slots);
    sw_radix_args pass = {.from = *items,
                          .to = keyed_at(call, made, 0),
                          .payload =
                              made->runs.payloads_are_values ? SW_PAYLOAD_VALUE : SW_PAYLOAD_ITEM,
                          .payload_bytes = made->payload_bytes,
                          .drawn = call->scratch};
    if (passes_for(key_bits) > 1 && locality != SW_LOCALITY_RANDOM &&
        made->piece >= SW_SORTED_FEWEST_CHECKED) {
        SW_GPU_PASS(sw_copy_if_in_order(call, &pass));
        pass.from.gate = sw_gate_if(items->gate, SW_FOUND_DESCENT, true);
    }
    for (uint32_t left = passes_for(key_bits); left > 0; left--) {
        const uint32_t bits = (uint32_t)sw_divide_up(key_bits - pass.shift, left);
        pass.to = keyed_at(call, made, (left - 1) % 2);
        pass.digit_mask = (1U << bits) - 1;
        SW_GPU_PASS(sw_radix_pass(call, &pass));
        pass.from = items_after(&pass);
        pass.payload = SW_PAYLOAD_VALUE;
        pass.shift += bits;
    }
    return SW_OK;
}

static sw_status reduce_words(const sw_call *call, const sw_sorted_args *args) {
    const uint32_t waves = SW_SORTED_THREADS / 32; /* There may be fewer. */
    const uint64_t jobs = args->ranges * sw_divide_up(args->words, 1U << args->lane_bits);
    sw_launch reduce =
        sw_plan_launch(call, jobs, waves, SW_SORTED_THREADS, SW_SORTED_BLOCKS_PER_UNIT);
    reduce.shared_bytes = waves * sw_sum_bytes(args->combiner.recipe.window);
    const sw_launch sums = sw_plan_strided(call, args->sum_count, 1);
    SW_GPU_TRY(sw_launch_clear_cut_runs(&sums, args), "the clearing kernel", call->why);
    SW_GPU_TRY(sw_launch_reduce_runs(&reduce, args), "the run reducing kernel", call->why);
    return sw_gpu_check(sw_launch_finish_cut_runs(&sums, args), "the rounding kernel", call->why);
}

static sw_status reduce_runs(const sw_call *call, const plan *made, const sw_items *items) {
    sw_sorted_args args = made->runs;
    args.items = *items;
    args.sorted = keyed_at(call, made, 0);
    args.ranges = (uint32_t)sw_divide_up(items->end - items->begin, args.range);
    args.sums = (int64_t *)((char *)call->scratch + bytes_before_sums(made));
    args.cuts = (sw_cut *)((char *)args.sums - made->cuts_bytes);
    const sw_launch cuts = sw_plan_strided(call, args.ranges, 1);
    SW_GPU_TRY(sw_launch_find_cuts(&cuts, &args), "the cutting kernel", call->why);

    const uint64_t words = (uint64_t)items->row.count;
    const uint64_t at_once = words_at_once(made, call->scratch_bytes - bytes_before_sums(made));
    for (; args.first_word < words; args.first_word += args.words) {
        args.words = (uint32_t)sw_min(at_once, words - args.first_word);
        args.sum_count =
            (uint32_t)(sw_divide_up(args.ranges, 2) * args.words * sw_elements_in_word(&args));
        SW_GPU_PASS(reduce_words(call, &args));
    }
    return SW_OK;
}

static sw_status move_last(const sw_call *call, const plan *made, const sw_items *items) {
    const sw_keyed_args args = {.items = *items,
                                .keyed = keyed_at(call, made, 0),
                                .move = SW_KEYED_REPLACE_LAST,
                                .drawn = (uint32_t *)call->scratch + SW_DRAWN_TO_MOVE};
    return sw_move_keyed(call, &args);
}

sw_status sw_scatter_sorted(const sw_call *call, const sw_indexing *work) {
    const plan made = plan_within(sw_limits_of(call->device), work, call->scratch_bytes);
    sw_items items = made.runs.items;
    for (; items.begin < work->items.end; items.begin = items.end) {
        items.end = sw_min(items.begin + made.piece, work->items.end);
        SW_GPU_PASS(sort_items(call, &made, &items, work->locality));
        SW_GPU_PASS(sw_replaces(work) ? move_last(call, &made, &items)
                                      : reduce_runs(call, &made, &items));
    }
    return SW_OK;
}
