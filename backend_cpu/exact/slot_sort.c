/* This sums by sorting. The slots are cut into up to 256 buckets, and a first reading of the items
 * counts them. A second copies those of as many buckets as fit into scratch. Then a thread takes a
 * bucket, sorts it by the remaining bits, and sums each run. A bucket that does not fit by itself
 * is a smaller problem of the same kind. */
#include "backend_cpu/exact/slot_sums.h"

#include "backend_cpu/exact/slot_estimates.h"
#include "backend_cpu/runtime/threads.h"

enum {
    DIGIT_BITS = 8,
    BUCKETS = 1 << DIGIT_BITS,
    FEW_RECORDS = 32, /* So few are sorted by insertion. */
    TERMS_FOR_A_BUCKET = 4,
    ROW_SUM_BYTES = 16384, /* The stack holds the sums of the columns that are taken together. */
    ROWS_AHEAD = 4,
    LEAST_THREAD_BYTES = 8 * CPU_SORT_THREAD_BYTES
};

typedef struct record {
    uint64_t slot; /* It counts from the range's first slot. */
    union {
        uint64_t value; /* A single column's bytes lie at its start. */
        const char *row;
    };
} record;

typedef struct bucket_sizes {
    int64_t of[BUCKETS];
} bucket_sizes;

_Static_assert(CPU_SORT_ITEM_BYTES == 2 * sizeof(record), "a record, and room to sort it");
_Static_assert(CPU_SORT_THREAD_BYTES == sizeof(bucket_sizes), "one for each share of the items");

typedef struct sorting {
    const cpu_summing *work;
    const cpu_device *device;
    cpu_range slots;
    uint32_t shift; /* It turns a slot into its bucket. */
    int64_t bucket_count;
    int64_t shares;
    bucket_sizes *cursors; /* They hold each share's sizes, and then its next places. */
    record *records;
    record *spare;
    bucket_sizes sizes;
    bucket_sizes starts;
    cpu_range buckets; /* These are in scratch. */
} sorting;

/* ---- Into buckets --------------------------------------------------------------------------- */

typedef struct sharer {
    const sorting *plan;
    int64_t *cursors;
} sharer;

static void count_batch(void *state, const cpu_batch *batch) {
    const sharer self = *(const sharer *)state;
    const cpu_range slots = self.plan->slots;
    const uint32_t shift = self.plan->shift;
    for (int64_t i = 0; i < batch->count; i++) {
        if (cpu_holds(slots, batch->slots[i])) {
            self.cursors[(batch->slots[i] - (uint64_t)slots.first) >> shift]++;
        }
    }
}

static void place_batch(void *state, const cpu_batch *batch) {
    const sharer self = *(const sharer *)state;
    const sorting *plan = self.plan;
    const uint32_t shift = plan->shift;
    const uint32_t width = (uint32_t)sw_type_bytes(plan->work->type);
    const bool has_rows = plan->work->row->count > 1;
    const uint64_t origin = (uint64_t)plan->slots.first;
    const int64_t skipped = plan->buckets.first << shift;
    const cpu_range wanted = {plan->slots.first + skipped,
                              (int64_t)sw_min((uint64_t)plan->buckets.count << shift,
                                              (uint64_t)(plan->slots.count - skipped))};
    record *records = plan->records;
    const cpu_batch items = *batch;
    for (int64_t i = 0; i < items.count; i++) {
        if (cpu_holds(wanted, items.slots[i])) {
            const uint64_t slot = items.slots[i] - origin;
            const char *value = items.values + i * items.stride;
            record *to = &records[self.cursors[slot >> shift]++];
            to->slot = slot;
            if (has_rows) {
                to->row = value;
            } else {
                sw_store_bits(&to->value, width, sw_load_bits(value, width));
            }
        }
    }
}

static void read_share(void *context, int64_t share, int64_t worker) {
    (void)worker;
    const sorting *plan = context;
    const cpu_summing *work = plan->work;
    sharer self = {plan, plan->cursors[share].of};
    work->walk(work->context, cpu_share_of(work->positions, share, plan->shares),
               plan->buckets.count > 0 ? place_batch : count_batch, &self);
}

/* ---- One bucket ----------------------------------------------------------------------------- */

static void sort_by_insertion(record *records, int64_t count) {
    for (int64_t i = 1; i < count; i++) {
        const record next = records[i];
        int64_t at = i;
        for (; at > 0 && records[at - 1].slot > next.slot; at--) {
            records[at] = records[at - 1];
        }
        records[at] = next;
    }
}

/* This sorts by the low `bits` of their slots. It returns whichever of the two arrays has the
 * result. */
static record *sort(record *records, record *spare, int64_t count, uint32_t bits) {
    if (count <= FEW_RECORDS) {
        sort_by_insertion(records, count);
        return records;
    }
    for (uint32_t shift = 0; shift < bits; shift += DIGIT_BITS) {
        const uint64_t last = (UINT64_C(1) << sw_min(bits - shift, DIGIT_BITS)) - 1;
        int64_t cursors[BUCKETS];
        memset(cursors, 0, (last + 1) * sizeof *cursors);
        for (int64_t i = 0; i < count; i++) {
            cursors[records[i].slot >> shift & last]++;
        }
        for (int64_t digit = (int64_t)last, end = count; digit >= 0; digit--) {
            cursors[digit] = end -= cursors[digit];
        }
        for (int64_t i = 0; i < count; i++) {
            spare[cursors[records[i].slot >> shift & last]++] = records[i];
        }
        record *sorted = spare;
        spare = records;
        records = sorted;
    }
    return records;
}

/* These records have one slot. */
typedef struct run {
    int64_t slot;
    const record *records;
    int64_t count;
    int64_t known; /* So many records may be looked at, with those of later runs. */
} run;

/* `sums` are empty, before and after. */
static void sum_run(const cpu_summing *work, const sw_addends *addends, const run *items,
                    cpu_range columns, char *sums) {
    const int limbs = work->window.limbs;
    if (work->row->count == 1) {
        for (int64_t i = 0; i < items->count; i++) {
            const uint64_t bits = sw_load_bits(&items->records[i].value, addends->type.width);
            cpu_add_term((cpu_slot_sum *)sums, sw_term_of(addends, bits), limbs);
        }
        work->store(work->context, items->slot, 0, (cpu_slot_sum *)sums);
        cpu_clear_slot_sum((cpu_slot_sum *)sums, limbs);
        return;
    }
    const int64_t sum_bytes = cpu_slot_sum_bytes(work->window);
    const int64_t end = columns.first + columns.count;
    for (int64_t first = columns.first, width = 0; first < end; first += width) {
        width = cpu_min(ROW_SUM_BYTES / sum_bytes, end - first);
        const cpu_walk walk = cpu_walk_from(work->row, first, width);
        for (int64_t i = 0; i < items->count; i++) {
            cpu_add_row(sums, items->records[i].row, &walk, addends, work->window);
        }
        for (int64_t column = 0; column < width; column++) {
            cpu_slot_sum *sum = (cpu_slot_sum *)(sums + column * sum_bytes);
            work->store(work->context, items->slot, first + column, sum);
            cpu_clear_slot_sum(sum, limbs);
        }
    }
}

/* This writes the results of some columns of a run, but not of those that it marks as failed. */
static void estimate_run(const sorting *plan, const sw_recipe *recipe, const run *items,
                         cpu_range columns, uint8_t *failed) {
    const cpu_summing *work = plan->work;
    const int64_t width = recipe->result_width;
    const int64_t bytes = columns.count * width;
    double words[CPU_PLANES * CPU_MOST_ROUNDED];
    cpu_estimate_table table = {words,      1,     columns.count, work->type == SW_F64,
                                work->type, width, false};
    cpu_clear_estimates(&table);
    char *output = NULL;
    work->locate(work->context, (cpu_range){items->slot * work->row->count + columns.first, 1},
                 &output);
    const int64_t skipped = columns.first * width;
    for (int64_t i = 0; i < items->count; i++) {
        const bool has_later = i + ROWS_AHEAD < items->known;
        cpu_prefetch_lines(has_later ? items->records[i + ROWS_AHEAD].row + skipped : output, 0,
                           bytes);
        cpu_add_row_to_estimates(plan->device, &table, items->records[i].row + skipped);
    }
    cpu_prefetch_lines(output, bytes, bytes); /* The runs come in the table's order. */
    cpu_add_row_to_estimates(plan->device, &table, output);
    char results[CPU_MOST_ROUNDED * sizeof(double)];
    CPU_PICK(plan->device, cpu_round_estimate_table)
    (recipe, &table, !table.in_pairs, results, failed);
    const bool has_failed = memchr(failed, 1, (size_t)columns.count) != NULL;
    for (int64_t column = 0; has_failed && column < columns.count; column++) {
        if (failed[column]) {
            memcpy(results + column * width, output + column * width, (size_t)width);
        }
    }
    memcpy(output, results, (size_t)bytes);
}

static void sum_rows(const sorting *plan, const sw_addends *addends, const sw_recipe *recipe,
                     const run *items, char *sums) {
    const int64_t count = plan->work->row->count;
    uint8_t failed[CPU_MOST_ROUNDED];
    for (int64_t first = 0; first < count; first += CPU_MOST_ROUNDED) {
        const cpu_range columns = {first, cpu_min(CPU_MOST_ROUNDED, count - first)};
        estimate_run(plan, recipe, items, columns, failed);
        const uint8_t *end = failed + columns.count;
        for (const uint8_t *at = failed; (at = memchr(at, 1, (size_t)(end - at))) != NULL;) {
            cpu_range left = {first + (at - failed), 0};
            for (; at < end && *at; at++) {
                left.count++;
            }
            sum_run(plan->work, addends, items, left, sums);
        }
    }
}

static void sum_bucket(void *context, int64_t task, int64_t worker) {
    (void)worker;
    const sorting *plan = context;
    const cpu_summing *work = plan->work;
    const int64_t start = plan->starts.of[plan->buckets.first + task];
    const int64_t count = plan->sizes.of[plan->buckets.first + task];
    if (count == 0) {
        return;
    }
    const record *sorted = sort(plan->records + start, plan->spare + start, count, plan->shift);
    const sw_addends addends = sw_addends_of(work->type, work->window);
    _Alignas(cpu_slot_sum) char sums[ROW_SUM_BYTES];
    memset(sums, 0,
           (size_t)cpu_saturating_product(work->row->count, cpu_slot_sum_bytes(work->window),
                                          sizeof sums));
    const sw_recipe recipe = sw_recipe_of(SW_SUM, work->type, work->type, 0);
    const bool estimates = cpu_estimates_rows(work);
    for (int64_t first = 0; first < count;) {
        const record *head = &sorted[first];
        run items = {plan->slots.first + (int64_t)head->slot, head, 1, count - first};
        while (items.count < items.known && head[items.count].slot == head->slot) {
            items.count++;
        }
        if (items.count == 1 && work->store_lone) {
            work->store_lone(work->context, items.slot,
                             work->row->count > 1 ? head->row : (const char *)&head->value);
        } else if (estimates) {
            sum_rows(plan, &addends, &recipe, &items, sums);
        } else {
            sum_run(work, &addends, &items, (cpu_range){0, work->row->count}, sums);
        }
        first += items.count;
    }
}

/* ---- All of them ---------------------------------------------------------------------------- */

/* This takes buckets from `first` on while they fit, and returns how many records they have. */
static int64_t take_buckets(sorting *plan, int64_t first, int64_t room) {
    int64_t taken = 0;
    int64_t bucket = first;
    for (; bucket < plan->bucket_count && plan->sizes.of[bucket] <= room - taken; bucket++) {
        plan->starts.of[bucket] = taken;
        for (int64_t share = 0; share < plan->shares; share++) {
            const int64_t size = plan->cursors[share].of[bucket];
            plan->cursors[share].of[bucket] = taken;
            taken += size;
        }
    }
    plan->buckets = (cpu_range){first, bucket - first};
    return taken;
}

/* Even an empty bucket takes time, so a few items that fit in scratch together get fewer. */
static uint32_t bucket_bits_for(const cpu_summing *work, int64_t items, int64_t room) {
    const int64_t terms =
        cpu_saturating_product(items, work->row->count, (int64_t)TERMS_FOR_A_BUCKET * BUCKETS);
    return items > room ? DIGIT_BITS
                        : sw_ceil_log2((uint64_t)cpu_max(terms / TERMS_FOR_A_BUCKET, 1));
}

void cpu_sort_range(const cpu_summing *work, const cpu_resources *resources, cpu_range slots,
                    int64_t items) {
    const int64_t shares =
        cpu_max(1, cpu_min(resources->threads, resources->bytes / LEAST_THREAD_BYTES));
    const int64_t room = (resources->bytes - shares * CPU_SORT_THREAD_BYTES) / CPU_SORT_ITEM_BYTES;
    const uint32_t bits = sw_ceil_log2((uint64_t)slots.count);
    const uint32_t bucket_bits = (uint32_t)sw_min(bits, bucket_bits_for(work, items, room));
    sorting plan = {.work = work,
                    .device = resources->device,
                    .slots = slots,
                    .shift = bits - bucket_bits,
                    .bucket_count = INT64_C(1) << bucket_bits,
                    .shares = shares,
                    .cursors = (bucket_sizes *)resources->scratch};
    plan.records = (record *)(plan.cursors + plan.shares);
    memset(plan.cursors, 0, (size_t)plan.shares * sizeof *plan.cursors);
    cpu_run_tasks(plan.shares, plan.shares, read_share, &plan);
    for (int64_t share = 0; share < plan.shares; share++) {
        for (int64_t bucket = 0; bucket < plan.bucket_count; bucket++) {
            plan.sizes.of[bucket] += plan.cursors[share].of[bucket];
        }
    }
    for (int64_t first = 0; first < plan.bucket_count; first += cpu_max(plan.buckets.count, 1)) {
        const int64_t taken = take_buckets(&plan, first, room);
        if (taken > 0) {
            plan.spare = plan.records + taken;
            cpu_run_tasks(plan.shares, plan.shares, read_share, &plan);
            cpu_run_tasks(resources->threads, plan.buckets.count, sum_bucket, &plan);
        }
    }
    /* These come last, because they overwrite the cursors. */
    for (int64_t bucket = 0; bucket < plan.bucket_count; bucket++) {
        if (plan.sizes.of[bucket] > room) {
            const int64_t first = bucket << plan.shift;
            const cpu_range range = {slots.first + first,
                                     cpu_min(INT64_C(1) << plan.shift, slots.count - first)};
            cpu_sum_range(work, resources, range, plan.sizes.of[bucket]);
        }
    }
}
