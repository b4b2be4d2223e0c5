/* This plans scatters whose slots gather their items in scratch: the number of the last item, or a
 * sum for each element. The table there has a row for each slot, or, if the items are far fewer or
 * scratch is short, for each item of a piece. So its cost never follows a huge target.
 *
 * Pieces run in order. When floats are added, a slot must be rounded only once. A piece then takes
 * the slots that it is the first to name, with every item that names them, and so reads all the
 * items again. */
#include "kernels/scatter/scatter_table.h"

#include "kernels/runtime/strided.h"
#include "vendor.h"

enum {
    LEAST_BYTES = 64 << 10, /* Less would spend all the time launching pieces. */
    /* The least scratch grows to keep to about so many readings of the indices. */
    MOST_READINGS = 1024,
    WIDEST_STRETCH = 128,     /* It counts columns. */
    MOST_ENTRIES_PER_ROW = 4, /* The winners take twice the items, up to a power of two. */
    ENTRY_BYTES = sizeof(uint32_t),
    /* Planes are chosen for their speed only if they take no more than sorting, or than this, which
     * the default memory cache keeps between calls. */
    MOST_BYTES_FOR_SPEED = 192 << 20,
    SORTING_BYTES_PER_ITEM = 16,
    MOST_RANGES = 8 /* Hashing the items costs about as much as reading them so often. */
};

#define MOST_BYTES (UINT64_C(8) << 30)

static uint64_t columns_of(const sw_indexing *work) {
    return sw_replaces(work) ? 0 : (uint64_t)work->row_of_elements.count;
}

static sw_planes planes_of(const sw_indexing *work) {
    const sw_combiner *combiner = &work->combiner;
    return combiner->adds_floats ? sw_plan_planes(combiner->type.type, work->items.end)
                                 : sw_single_plane();
}

static uint64_t sum_bytes(const sw_indexing *work) {
    const sw_planes planes = planes_of(work);
    return sw_bytes_for_each_sum(&planes);
}

static uint64_t surveys_bytes(const sw_indexing *work) {
    return work->combiner.adds_floats ? SW_SURVEYS_BYTES : 0;
}

/* Scratch has a row for each slot unless the items are far fewer. */
static bool has_row_for_each_slot(const sw_indexing *work) {
    return work->items.slots / 2 <= work->items.end;
}

/* This gives the bytes of the sums for that many rows, or UINT64_MAX. */
static uint64_t all_sums_bytes(const sw_indexing *work, uint64_t rows) {
    uint64_t bytes = 0;
    return __builtin_mul_overflow(rows * columns_of(work), sum_bytes(work), &bytes) ? UINT64_MAX
                                                                                    : bytes;
}

static uint64_t entries_for(uint64_t items) {
    return UINT64_C(2) << sw_ceil_log2(items);
}

/* Along an axis, the outermost batches may each have a range of the slots to themselves. This gives
 * that axis, or NULL. A range of whole batches then reads only its own items. */
static const sw_divided_axis *separate_batches(const sw_items *items) {
    const sw_divided_layout *layout = &items->batches.layout;
    const sw_divided_axis *outer = layout->ndim > 1 ? &layout->axes[layout->ndim - 1] : NULL;
    return outer && outer->strides.first > 0 &&
                   items->slots <= outer->length.value * (uint64_t)outer->strides.first
               ? outer
               : NULL;
}

/* This gives the rows that scratch should hold at once, if it has one for each slot. */
static uint64_t slots_at_once(const sw_indexing *work) {
    const sw_planes planes = planes_of(work);
    const uint64_t columns = columns_of(work);
    const sw_divided_axis *batches = separate_batches(&work->items);
    const uint64_t room =
        sw_min(MOST_BYTES_FOR_SPEED / sum_bytes(work), SW_PLANES_MOST_SUMS) / columns;
    if (batches && room >= (uint64_t)batches->strides.first) {
        return sw_min(room - room % (uint64_t)batches->strides.first, work->items.slots);
    }
    const uint64_t sums = work->items.slots * columns;
    return sw_divide_up(sw_sums_at_once(&planes, sums, work->items.end * columns), columns);
}

bool sw_table_is_fastest(const sw_indexing *work, uint64_t scratch_bytes) {
    if (scratch_bytes < sw_table_scratch(work).preferred) {
        return false;
    }
    if (sw_replaces(work)) {
        return work->items.slots <= SW_MOST_WINNER_ENTRIES;
    }
    const uint64_t columns = columns_of(work);
    const uint64_t values = work->items.end * columns;
    const uint64_t row_bytes = columns * work->combiner.type.width;
    /* The sorted kernel streams wide rows of floats, which repays its sort if they are many. */
    const bool streams = work->combiner.adds_floats && row_bytes >= SW_TILE_ALIGNMENT &&
                         values >= SW_SORTED_FEWEST_STREAMED;
    return has_row_for_each_slot(work) && !streams &&
           slots_at_once(work) * columns <= SW_PLANES_MOST_SUMS &&
           all_sums_bytes(work, slots_at_once(work)) <=
               sw_max(MOST_BYTES_FOR_SPEED, work->items.end * SORTING_BYTES_PER_ITEM);
}

sw_scratch sw_table_scratch(const sw_indexing *work) {
    const bool adds_floats = work->combiner.adds_floats;
    const bool is_dense = has_row_for_each_slot(work);
    const uint64_t rows = is_dense ? work->items.slots : work->items.end;
    /* Only adding floats pays for its pieces, so the others keep to a size that is still quick. */
    const uint64_t most = adds_floats         ? MOST_BYTES
                          : sw_replaces(work) ? (uint64_t)SW_MOST_WINNER_ENTRIES * ENTRY_BYTES
                                              : SW_PLANES_MOST_SUMS * sizeof(int64_t);
    uint64_t wanted =
        sw_min(rows, most) * ENTRY_BYTES * (is_dense ? sw_replaces(work) : MOST_ENTRIES_PER_ROW);
    if (!sw_replaces(work)) {
        wanted += sw_min(all_sums_bytes(work, is_dense ? slots_at_once(work) : rows), most);
    }
    wanted = surveys_bytes(work) + sw_min(wanted, most);
    const uint64_t elements = sw_min(work->items.slots, work->items.end) * columns_of(work);
    const uint64_t share = elements / MOST_READINGS * sw_sum_bytes(work->combiner.recipe.window);
    return (sw_scratch){sw_min(sw_max(LEAST_BYTES, adds_floats ? share : 0), wanted), wanted};
}

/* Scratch holds the winners, and then sums for `columns` elements of each of `rows` rows. */
typedef struct plan {
    uint64_t rows;
    uint64_t columns;
    uint64_t entries;
    bool is_hashed;
} plan;

static plan plan_winners(const sw_items *items, bool is_dense, uint64_t bytes) {
    if (is_dense && items->slots <= bytes / ENTRY_BYTES) {
        return (plan){.rows = items->slots, .entries = items->slots};
    }
    const uint64_t entries =
        sw_min(entries_for(items->end), UINT64_C(1) << sw_floor_log2(bytes / ENTRY_BYTES));
    return (plan){.rows = entries / 2, .entries = entries, .is_hashed = true};
}

static plan plan_sums(const sw_indexing *work, uint64_t bytes) {
    const sw_items *items = &work->items;
    /* Fewer columns would waste most of each cache line that they read. */
    const uint64_t line = sw_min(SW_TILE_ALIGNMENT / work->combiner.type.width, columns_of(work));
    const uint64_t row_bytes = line * sum_bytes(work);
    plan made = {.rows = sw_min(items->slots, bytes / row_bytes)};
    if (has_row_for_each_slot(work) && made.rows >= slots_at_once(work)) {
        made.rows = slots_at_once(work);
    } else if (!has_row_for_each_slot(work) ||
               (!work->combiner.adds_floats && made.rows * MOST_RANGES < items->slots)) {
        made.rows = sw_min(items->end, bytes / (row_bytes + MOST_ENTRIES_PER_ROW * ENTRY_BYTES));
        made.entries = entries_for(made.rows);
        made.is_hashed = true;
    }
    made.columns = sw_min(columns_of(work),
                          (bytes - made.entries * ENTRY_BYTES) / (made.rows * sum_bytes(work)));
    return made;
}

static sw_status claim_slots(const sw_call *call, sw_table_args *args) {
    const sw_items *items = &args->items;
    /* A thread's claims follow one another, and probing makes each a long wait. */
    args->claims_for_thread = args->winners.is_hashed ? 1 : SW_CHECK_ITEMS;
    const sw_launch launch =
        sw_plan_strided(call, items->end - items->begin, args->claims_for_thread);
    args->winners.first_item = items->begin;
    SW_GPU_CALL(call->why, MemsetAsync, args->winners.entries, 0,
                args->winners.count * sizeof(uint32_t), call->stream);
    SW_GPU_TRY(sw_launch_claim_slots(&launch, args), "the claiming kernel", call->why);
    args->items.faults.record = NULL;
    return SW_OK;
}

static sw_status start_planes(const sw_call *call, const sw_indexing *work, sw_planes *planes) {
    const sw_items *items = &work->items;
    const sw_layout *row = &work->row_of_elements;
    sw_surveyed values = sw_surveyed_at(items->values);
    sw_add_surveyed_axes(&values, items->layout.ndim, items->layout.shape,
                         items->layout.strides[1]);
    sw_add_surveyed_axes(&values, row->ndim, row->shape, row->strides[1]);
    if (work->combiner.adds_floats && !has_row_for_each_slot(work)) {
        planes->known.needs = SW_NEEDS_ALL_FLAGS;
        return sw_start_planes(call, planes, &values, NULL);
    }
    sw_surveyed table = sw_surveyed_at(items->table);
    sw_add_surveyed_axes(&table, 1, &(int64_t){(int64_t)items->slots}, &items->slot_stride);
    sw_add_surveyed_axes(&table, row->ndim, row->shape, row->strides[0]);
    return sw_start_planes(call, planes, &values, &table);
}

static sw_launch plan_turns(const sw_call *call, sw_table_args *args) {
    const uint64_t items = args->items.end - args->items.begin;
    const uint64_t columns = args->columns.value;
    uint64_t turns = 0;
    sw_launch launch = sw_plan_writers(call, &args->planes, items * columns, &turns);
    const uint64_t stretches = sw_divide_up(columns, WIDEST_STRETCH);
    args->stretches = sw_divisor_of(stretches);
    args->stretch = sw_divisor_of(sw_divide_up(columns, stretches));
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a row has columns */
    args->side_by_side = (uint32_t)(launch.threads / args->stretch.value);
    const sw_layout *layout = &args->items.layout;
    const int64_t step = layout->ndim == 1 && items > args->side_by_side ? args->side_by_side : 0;
    args->steps = (sw_offsets){step * layout->strides[0][layout->ndim - 1],
                               step * layout->strides[1][layout->ndim - 1]};
    args->range =
        sw_divide_up(sw_divide_up(items, sw_max(turns / stretches, 1)), args->side_by_side) *
        args->side_by_side;
    args->turns = sw_divide_up(items, args->range) * stretches;
    args->planes_to_halve = separate_batches(&args->items)
                                ? UINT32_MAX
                                : sw_planes_beyond_cache(&args->planes, items * columns);
    launch.blocks = (uint32_t)sw_min(launch.blocks, args->turns);
    return launch;
}

/* Only the first kernel that reads an index reports it, and one survey serves every round. */
static sw_status sum_rows(const sw_call *call, const sw_indexing *work, sw_table_args *args,
                          uint64_t columns_at_once) {
    const uint64_t columns = columns_of(work);
    sw_planes *planes = &args->planes;
    for (args->first_column = 0; args->first_column < columns;
         args->first_column += args->columns.value) {
        args->columns = sw_divisor_of(sw_min(columns_at_once, columns - args->first_column));
        planes->sums = (uint32_t)(args->rows * args->columns.value);
        SW_GPU_PASS(planes->survey_count > 0 ? sw_clear_planes(call, planes)
                                             : start_planes(call, work, planes));
        const sw_launch add = plan_turns(call, args);
        const sw_launch finish = sw_plan_readers(call, planes);
        SW_GPU_TRY(sw_launch_add_to_table(&add, args), "the combining kernel", call->why);
        SW_GPU_TRY(sw_launch_finish_table(&finish, args), "the rounding kernel", call->why);
        args->items.faults.record = NULL;
    }
    return SW_OK;
}

static sw_status take_piece(const sw_call *call, const sw_indexing *work, const plan *made,
                            sw_table_args *args) {
    SW_GPU_PASS(claim_slots(call, args));
    if (sw_replaces(work)) {
        return sw_move_items(call, (sw_move_args){.items = args->items, .winners = args->winners});
    }
    args->rows = (uint32_t)(args->items.end - args->items.begin);
    if (work->combiner.adds_floats) {
        args->items.begin = 0;
        args->items.end = work->items.end;
    }
    return sum_rows(call, work, args, made->columns);
}

sw_status sw_scatter_by_table(const sw_call *call, const sw_indexing *work) {
    const uint64_t bytes =
        sw_min(call->scratch_bytes, sw_table_scratch(work).preferred) - surveys_bytes(work);
    const plan made = sw_replaces(work)
                          ? plan_winners(&work->items, has_row_for_each_slot(work), bytes)
                          : plan_sums(work, bytes);
    uint32_t *entries = (uint32_t *)((char *)call->scratch + surveys_bytes(work));
    sw_table_args args = {.items = sw_replaces(work) ? work->items : sw_items_by_element(work),
                          .combiner = work->combiner,
                          .planes = planes_of(work)};
    args.planes.surveys = call->scratch;
    args.planes.words = (int64_t *)(entries + made.entries);
    if (made.entries == 0) {
        const sw_divided_axis *batches = separate_batches(&work->items);
        for (; args.first_slot < work->items.slots; args.first_slot += args.rows) {
            args.rows = (uint32_t)sw_min(made.rows, work->items.slots - args.first_slot);
            if (batches && made.rows % (uint64_t)batches->strides.first == 0) {
                const uint64_t items = work->items.end / batches->length.value;
                args.items.begin = args.first_slot / (uint64_t)batches->strides.first * items;
                args.items.end = args.items.begin +
                                 sw_divide_up(args.rows, (uint64_t)batches->strides.first) * items;
                args.items.faults = work->items.faults;
            }
            SW_GPU_PASS(sum_rows(call, work, &args, made.columns));
        }
        return SW_OK;
    }
    args.winners = (sw_winners){entries, 0, (uint32_t)made.entries, made.is_hashed};
    const uint64_t piece = made.is_hashed ? made.rows : UINT64_C(1) << 31;
    for (uint64_t first = 0; first < work->items.end; first += piece) {
        args.items.begin = first;
        args.items.end = sw_min(first + piece, work->items.end);
        args.items.faults = work->items.faults;
        SW_GPU_PASS(take_piece(call, work, &made, &args));
    }
    return SW_OK;
}
