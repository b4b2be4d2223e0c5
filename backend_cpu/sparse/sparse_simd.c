/* This estimates the results of a sparse product. Lanes lie across the columns of a contiguous row,
 * and otherwise along a segment. Either way, results are rounded a batch at a time. */
#include "backend_cpu/exact/estimates.h"
#include "backend_cpu/simd/product_sums.h"
#include "backend_cpu/sparse/sparse_job.h"

enum {
    WIDTH = CPU_WIDE_LANES,
    VECTORS = CPU_SPARSE_TILE / WIDTH,
    ENTRIES_AHEAD = 512,
    ROWS_AT_ONCE = 8 /* So many are added for each visit to the sums, while the next are fetched. */
};

typedef cpu_product_form variant;
typedef cpu_product_sums lanes;

typedef struct tally {
    int64_t count;
    int64_t first;
} tally;

/* A worker has its own copy of these, close at hand. */
typedef struct worker {
    const cpu_sparse_job *job;
    sw_sparse_problem problem;
    sw_sparse_recipe recipe;
    bool is_packed; /* The entries are. */
    /* Finding each loss pays only while most sums lose nothing. Otherwise the losses are bounded,
     * until that first leaves a result in doubt. */
    bool bounds_losses;
    bool has_failed;
} worker;

typedef struct result {
    sw_entries entries;
    int64_t column; /* It is the offset in a row of the table. */
    char *to;
} result;

/* These results have their lanes along their segments, and wait to be finished together. */
typedef struct queue {
    int64_t count;
    result results[CPU_SPARSE_TILE];
    lanes sums[CPU_SPARSE_TILE];
} queue;

static inline void note(tally *faults, uint64_t position) {
    faults->first = cpu_min(faults->first, (int64_t)position);
    faults->count++;
}

/* ---- Finishing ------------------------------------------------------------------------------ */

CPU_INLINE void add_terms(bool is_precise, lanes *sum, cpu_f64s terms) {
    cpu_add_products((variant){SW_F32, is_precise, false}, sum, terms,
                     (cpu_f64s){0} + 1); /* These are exact. */
}

/* In a row, only the first result is listed. */
CPU_INLINE result result_at(const worker *self, const result *list, bool is_row, int64_t i) {
    const sw_layout *row = &self->problem.row;
    return is_row ? (result){list->entries, list->column + i * row->strides[0][0],
                             list->to + i * row->strides[1][0]}
                  : list[i];
}

/* Each of `count` results has a lane of the sums. */
static void finish(worker *self, const lanes *sums, const result *list, bool is_row,
                   int64_t count) {
    const sw_recipe *recipe = &self->recipe.result;
    const uint32_t width = recipe->result_width;
    cpu_f64s parts[3][VECTORS];
    cpu_i64s lossless = {0};
    for (int64_t i = 0; i * WIDTH < count; i++) {
        lanes sum = sums[i];
        if (self->problem.flags & SW_ACCUMULATE) {
            cpu_f64s old = {0};
#pragma GCC unroll 4
            for (int lane = 0; lane < WIDTH; lane++) {
                const int64_t at = cpu_min(i * WIDTH + lane, count - 1);
                old[lane] =
                    cpu_real_at(result_at(self, list, is_row, at).to, 0, recipe->result_type);
            }
            add_terms(self->recipe.is_precise, &sum, old);
        }
        lossless -= sum.lost == 0;
        parts[0][i] = sum.high;
        parts[1][i] = sum.low;
        parts[2][i] = 4 * sum.lost;
    }
    const cpu_estimates estimates = {count, (double *)parts[0], (double *)parts[1],
                                     (double *)parts[2], NULL};
    uint64_t bits[CPU_SPARSE_TILE];
    uint8_t failed[CPU_SPARSE_TILE] = {0};
    CPU_SIMD(cpu_round_estimates)(recipe, &estimates, bits, failed);
    const bool has_failed = memchr(failed, 1, sizeof failed) != NULL;
    self->has_failed |= has_failed;
    self->bounds_losses =
        !self->has_failed && 2 * WIDTH * lossless[0] < count; /* One lane is a sample. */
    if (is_row && self->problem.row.strides[1][0] == width && !has_failed) {
        memcpy(list->to, bits, (size_t)count * width);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        const result next = result_at(self, list, is_row, i);
        sw_store_bits(next.to, width,
                      failed[i]
                          ? cpu_exact_sparse_result(self->job, next.entries, next.column, next.to)
                          : cpu_word_at(bits, i, width));
    }
}

CPU_INLINE void finish_queue(variant how, worker *self, queue *waiting) {
    for (int64_t i = waiting->count; i % WIDTH != 0; i++) {
        waiting->sums[i] = cpu_no_products();
    }
    for (int64_t i = 0; i * WIDTH < waiting->count; i++) {
        lanes total = cpu_sums_across(&waiting->sums[i * WIDTH], 0);
#pragma GCC unroll 4
        for (int lane = 1; lane < WIDTH; lane++) {
            const lanes other = cpu_sums_across(&waiting->sums[i * WIDTH], lane);
            add_terms(how.is_precise, &total, other.high);
            total.lost += other.lost;
            if (how.is_precise) {
                total.lost += cpu_magnitudes(cpu_add_with_errors(&total.low, other.low));
            }
        }
        total.low = how.is_precise ? total.low : (cpu_f64s){0};
        waiting->sums[i] = total;
    }
    finish(self, waiting->sums, waiting->results, false, waiting->count);
    waiting->count = 0;
}

/* ---- Summing -------------------------------------------------------------------------------- */

/* A sum of nothing is +0. */
CPU_INLINE lanes first_sums(const worker *self, sw_entries entries) {
    const bool is_empty = entries.begin == entries.end && !(self->problem.flags & SW_ACCUMULATE);
    return is_empty ? (lanes){{0}, {0}, {0}} : cpu_no_products();
}

CPU_INLINE double weight_at(variant how, const sw_sparse_problem *problem, uint64_t entry) {
    return problem->weights
               ? cpu_real_at(sw_nth(problem->weights, entry, problem->weight_stride), 0, how.type)
               : 1;
}

/* The indices lie side by side, and so do any weights. */
typedef struct packed_entries {
    const char *indices;
    const char *weights;
    const char *table;
    int64_t slot_stride;
    uint64_t base;
    uint64_t slots;
    uint64_t count;
    uint32_t index_width;
} packed_entries;

CPU_INLINE packed_entries packed_entries_of(const worker *self, int64_t column, int64_t slot_stride,
                                            uint32_t index_width) {
    const sw_sparse_problem *problem = &self->problem;
    return (packed_entries){problem->indices,
                            problem->weights,
                            (const char *)problem->table + column,
                            slot_stride,
                            (uint64_t)problem->base,
                            self->recipe.slots,
                            (uint64_t)problem->entries,
                            index_width};
}

/* This adds the first `count` of a vector of entries. It adds nothing and fails if any index in the
 * whole vector is bad. */
CPU_INLINE bool add_vector(variant how, const packed_entries *from, uint64_t entry, int64_t count,
                           lanes *sum) {
    const cpu_f64s zeros = {0};
    const char *places[WIDTH];
    cpu_i64s numbers = {0};
#pragma GCC unroll 4
    for (int lane = 0; lane < WIDTH; lane++) {
        const uint64_t slot =
            cpu_word_at(from->indices, (int64_t)entry + lane, from->index_width) - from->base;
        if (__builtin_expect(slot >= from->slots, 0)) {
            return false;
        }
        places[lane] = sw_nth(from->table, slot, from->slot_stride);
        numbers[lane] = lane;
    }
    const cpu_i64s counts = count == WIDTH ? ~(cpu_i64s){0} : numbers < count;
    const cpu_f64s weights =
        from->weights ? cpu_reals_at(from->weights, (int64_t)entry, how.type) : zeros + 1;
    cpu_add_products(how, sum, cpu_choose_reals(counts, weights, zeros),
                     cpu_choose_reals(counts, cpu_gather_reals(places, how.type), -zeros));
    return true;
}

/* This adds entries for as long as it can, and returns the next. */
CPU_INLINE uint64_t add_vectors(variant how, packed_entries from, sw_entries entries, lanes *sum) {
    uint64_t entry = entries.begin;
    for (; entry + WIDTH <= entries.end; entry += WIDTH) {
        cpu_prefetch(from.indices, (int64_t)(entry + ENTRIES_AHEAD) * from.index_width);
        cpu_prefetch(from.weights ? from.weights : from.indices,
                     (int64_t)((entry + ENTRIES_AHEAD) * sw_type_bytes(how.type)));
        if (!add_vector(how, &from, entry, WIDTH, sum)) {
            return entry;
        }
    }
    return entry < entries.end && entry + WIDTH <= from.count &&
                   add_vector(how, &from, entry, (int64_t)(entries.end - entry), sum)
               ? entries.end
               : entry;
}

CPU_INLINE lanes sum_column(variant how, const worker *self, sw_entries entries, int64_t column,
                            tally *bad_indices) {
    const sw_sparse_problem *problem = &self->problem;
    const cpu_f64s zeros = {0};
    lanes sum = first_sums(self, entries);
    uint64_t entry = entries.begin;
    if (self->is_packed) {
        entry = add_vectors(
            how, packed_entries_of(self, column, problem->slot_stride, self->recipe.index_width),
            entries, &sum);
    }
    while (entry < entries.end) {
        cpu_f64s weights = zeros + 1;
        cpu_f64s elements = -zeros;
#pragma GCC unroll 4
        for (int lane = 0; lane < WIDTH; lane++, entry++) {
            if (entry >= entries.end) {
                break;
            }
            const uint64_t slot = sw_slot_of(problem, &self->recipe, entry);
            if (slot < self->recipe.slots) {
                weights[lane] = weight_at(how, problem, entry);
                elements[lane] = cpu_real_at(
                    sw_nth(problem->table, slot, problem->slot_stride) + column, 0, how.type);
            } else {
                elements[lane] = 0;
                note(bad_indices, entry);
            }
        }
        cpu_add_products(how, &sum, weights, elements);
    }
    return sum;
}

/* `column` is the offset in a row of the first of so many vectors. */
CPU_INLINE void sum_rows(variant how, const worker *self, sw_entries entries, int64_t column,
                         int64_t vectors, lanes *sums, tally *bad_indices) {
    static const double zero_row[CPU_SPARSE_TILE];
    const sw_sparse_problem *problem = &self->problem;
    const cpu_f64s zeros = {0};
    for (int64_t i = 0; i < vectors; i++) {
        sums[i] = first_sums(self, entries);
    }
    for (uint64_t entry = entries.begin; entry < entries.end;) {
        const char *rows[ROWS_AT_ONCE];
        const char *later_rows[ROWS_AT_ONCE];
        double weights[ROWS_AT_ONCE];
        int count = 0;
        for (; count < ROWS_AT_ONCE && entry < entries.end; count++, entry++) {
            const uint64_t slot = sw_slot_of(problem, &self->recipe, entry);
            rows[count] = (const char *)zero_row;
            weights[count] = 1;
            if (slot < self->recipe.slots) {
                rows[count] = sw_nth(problem->table, slot, problem->slot_stride) + column;
                weights[count] = weight_at(how, problem, entry);
            } else {
                note(bad_indices, entry);
            }
            const uint64_t later =
                sw_slot_of(problem, &self->recipe,
                           sw_min(entry + ROWS_AT_ONCE, (uint64_t)problem->entries - 1));
            later_rows[count] = later < self->recipe.slots
                                    ? sw_nth(problem->table, later, problem->slot_stride) + column
                                    : rows[count];
        }
        for (int64_t i = 0; i < vectors; i++) {
            lanes sum = sums[i];
            for (int row = 0; row < count; row++) {
                cpu_prefetch(later_rows[row], i * WIDTH * (int64_t)sw_type_bytes(how.type));
                cpu_add_products(how, &sum, weights[row] - zeros,
                                 cpu_reals_at(rows[row], i * WIDTH, how.type));
            }
            sums[i] = sum;
        }
    }
    for (int64_t i = 0; entries.begin < entries.end && i < vectors; i++) {
        sums[i].lost = cpu_losses_of(how, sums[i].lost);
    }
}

/* This is the usual product of a matrix and a vector. It queues up to `most` segments, stops at one
 * that needs more care, and returns how many it took. */
CPU_INLINE int64_t queue_segments(variant how, const worker *self, int64_t segment, int64_t most,
                                  queue *restrict waiting, uint32_t index_width) {
    const packed_entries from =
        packed_entries_of(self, 0, (int64_t)sw_type_bytes(how.type), index_width);
    result *results = waiting->results + waiting->count;
    lanes *sums = waiting->sums + waiting->count;
    int64_t taken = 0;
    for (; from.weights && taken < most; taken++, segment++) {
        const sw_entries entries = sw_entries_of(&self->problem, &self->recipe, (uint64_t)segment);
        lanes sum = cpu_no_products();
        if (entries.is_bad || add_vectors(how, from, entries, &sum) != entries.end) {
            break;
        }
        sum.lost = cpu_losses_of(how, sum.lost);
        sums[taken] = entries.begin == entries.end ? first_sums(self, entries) : sum;
        results[taken] = (result){
            entries, 0, (char *)self->problem.result + segment * self->problem.result_stride};
    }
    waiting->count += taken;
    return taken;
}

CPU_INLINE int64_t queue_typed(sw_type type, bool is_bounded, const worker *self, int64_t segment,
                               int64_t most, queue *waiting) {
    const variant how = {type, type == SW_F64, is_bounded};
    return self->recipe.index_width == 4 ? queue_segments(how, self, segment, most, waiting, 4)
                                         : queue_segments(how, self, segment, most, waiting, 8);
}

/* As a function of its own, this keeps its loops' values in registers. */
__attribute__((noinline)) static int64_t queue_usual_segments(const worker *self, int64_t segment,
                                                              int64_t most, queue *waiting) {
    int64_t taken = 0;
    CPU_WITH_FLOAT_TYPE(self->problem.type, type,
                        taken = self->bounds_losses
                                    ? queue_typed(type, true, self, segment, most, waiting)
                                    : queue_typed(type, false, self, segment, most, waiting));
    return taken;
}

/* Only a segment's first column counts its bad indices. */
CPU_INLINE void multiply_tile(variant how, worker *self, int64_t segment, int64_t first,
                              sw_entries entries, queue *waiting, tally *bad_indices) {
    const sw_layout *row = &self->problem.row;
    const int64_t width = (int64_t)sw_type_bytes(how.type);
    const int64_t end = cpu_min(first + CPU_SPARSE_TILE, row->count);
    char *results = (char *)self->problem.result + segment * self->problem.result_stride;
    const int64_t vectors =
        row->ndim == 1 && row->strides[0][0] == width ? (end - first) / WIDTH : 0;
    tally again = {0, 0};
    if (vectors > 0) {
        lanes sums[VECTORS];
        sum_rows((variant){how.type, how.is_precise, self->bounds_losses}, self, entries,
                 first * width, vectors, sums, first == 0 ? bad_indices : &again);
        const result start = {entries, first * width, results + first * row->strides[1][0]};
        finish(self, sums, &start, true, vectors * WIDTH);
        first += vectors * WIDTH;
    }
    for (; first < end; first++) {
        const int64_t column = first == 0 ? 0 : sw_layout_offset(row, 0, first);
        waiting->results[waiting->count] =
            (result){entries, column, results + (first == 0 ? 0 : sw_layout_offset(row, 1, first))};
        waiting->sums[waiting->count] =
            sum_column(how, self, entries, column, first == 0 ? bad_indices : &again);
        if (++waiting->count == CPU_SPARSE_TILE) {
            finish_queue(how, self, waiting);
        }
    }
}

CPU_INLINE void multiply_range(variant how, cpu_sparse_job *job, int64_t first, int64_t count) {
    const sw_sparse_problem *problem = job->problem;
    const int64_t width = (int64_t)sw_type_bytes(how.type);
    worker self = {job,
                   *problem,
                   job->recipe,
                   problem->index_stride == job->recipe.index_width &&
                       (!problem->weights || problem->weight_stride == width),
                   false,
                   false};
    const bool is_usual = self.is_packed && problem->weights && problem->row.count == 1 &&
                          problem->slot_stride == width && how.is_precise == (how.type == SW_F64);
    const int64_t tiles = job->tiles;
    tally bad_offsets = {0, INT64_MAX};
    tally bad_indices = {0, INT64_MAX};
    queue waiting;
    waiting.count = 0;
    int64_t segment = first / tiles;
    for (int64_t tile = first % tiles; count > 0; count--) {
        if (is_usual) { /* One segment is always left for below, which finishes a full queue. */
            const int64_t taken = queue_usual_segments(
                &self, segment, cpu_min(count, CPU_SPARSE_TILE - waiting.count) - 1, &waiting);
            segment += taken;
            count -= taken;
        }
        const sw_entries entries = sw_entries_of(&self.problem, &self.recipe, (uint64_t)segment);
        if (entries.is_bad && tile == 0) {
            note(&bad_offsets, (uint64_t)segment);
        }
        multiply_tile(how, &self, segment, tile * CPU_SPARSE_TILE, entries, &waiting, &bad_indices);
        tile = tile + 1 < tiles ? tile + 1 : 0;
        segment += tile == 0;
    }
    if (waiting.count > 0) {
        finish_queue(how, &self, &waiting);
    }
    cpu_add_faults(&job->bad_offsets, bad_offsets.count, bad_offsets.first);
    cpu_add_faults(&job->bad_indices, bad_indices.count, bad_indices.first);
}

void CPU_SIMD(cpu_multiply_tiles)(void *context, int64_t first, int64_t count, int64_t number) {
    (void)number;
    cpu_sparse_job *job = context;
    CPU_WITH_FLOAT_TYPE(job->problem->type, type,
                        type == SW_F64 || job->recipe.is_precise
                            ? multiply_range((variant){type, true, false}, job, first, count)
                            : multiply_range((variant){type, false, false}, job, first, count));
}
