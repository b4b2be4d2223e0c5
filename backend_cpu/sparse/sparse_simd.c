/* This estimates the results of a sparse product. Lanes lie across the columns of a contiguous row,
 * and otherwise along a segment. Each adds up the sizes of what its sum has lost. Mostly that is
 * far too little to matter, and if it is nothing, even a tie is settled. */
#include "arithmetic/interval.h"
#include "backend_cpu/simd/reals.h"
#include "backend_cpu/sparse/sparse_job.h"

enum {
    ROWS_AHEAD = 8 /* The prefetch runs so many entries ahead. */
};

typedef struct variant {
    sw_type type;
    bool is_precise; /* `low` then keeps the first losses. */
} variant;

typedef struct lanes {
    cpu_f64s high;
    cpu_f64s low;
    cpu_f64s lost;
} lanes;

typedef struct tally {
    int64_t count;
    int64_t first;
} tally;

/* A worker's own copy of these stays in registers, since no store can change it. */
typedef struct worker {
    const cpu_sparse_job *job;
    sw_sparse_problem problem;
    sw_sparse_recipe recipe;
} worker;

static inline void note(tally *faults, uint64_t position) {
    faults->first = cpu_min(faults->first, (int64_t)position);
    faults->count++;
}

CPU_INLINE cpu_f64s add_with_errors(cpu_f64s *sum, cpu_f64s terms) {
    const cpu_f64s before = *sum;
    *sum += terms;
    return cpu_rounding_errors(before, terms, *sum);
}

CPU_INLINE void add_products(variant how, lanes *sum, cpu_f64s weights, cpu_f64s elements) {
    const cpu_f64s products = weights * elements;
    const cpu_f64s errors = add_with_errors(&sum->high, products);
    cpu_f64s lost = cpu_magnitudes(how.is_precise ? add_with_errors(&sum->low, errors) : errors);
    if (how.type == SW_F64) {
        const cpu_f64s zeros = {0};
        const cpu_i64s may_underflow =
            (cpu_magnitudes(products) < 0x1p-900) & (weights != 0) & (elements != 0);
        lost += cpu_magnitudes(
            add_with_errors(&sum->low, cpu_product_errors(weights, elements, products)));
        lost += (cpu_f64s)((cpu_u64s)may_underflow & (cpu_u64s)(zeros + 0x1p-1000));
    }
    sum->lost += lost;
}

CPU_INLINE lanes no_lanes(void) {
    const cpu_f64s zeros = {0};
    return (lanes){-zeros, zeros, zeros};
}

CPU_INLINE sw_interval lane_of(const lanes *sum, int64_t lane) {
    return (sw_interval){sum->high[lane], sum->low[lane], sum->lost[lane]};
}

CPU_INLINE void add_interval(bool is_precise, sw_interval *sum, sw_interval other) {
    double error = sw_add_with_error(&sum->high, other.high);
    if (is_precise) {
        error = fabs(sw_add_with_error(&sum->low, error));
        error += fabs(sw_add_with_error(&sum->low, other.low));
    }
    sum->doubt += fabs(error) + other.doubt;
}

CPU_INLINE void finish(variant how, const worker *self, sw_entries entries, sw_interval sum,
                       int64_t column, char *to) {
    const sw_recipe *recipe = &self->recipe.result;
    if (self->problem.flags & SW_ACCUMULATE) {
        const double old =
            sw_float_as_f64(recipe->result_type, sw_load_bits(to, recipe->result_width));
        add_interval(how.is_precise, &sum, (sw_interval){old, 0, 0});
    } else if (entries.begin == entries.end) {
        sum.high = 0;
    }
    uint64_t bits = 0;
    if (!how.is_precise && sum.doubt == 0) {
        bits = sw_narrowed(recipe->result_type, sum.high);
    } else {
        sw_tighten(&sum);
        if (!sw_round_interval(sum, recipe, &bits)) {
            bits = cpu_exact_sparse_result(self->job, entries, column, to);
        }
    }
    sw_store_bits(to, recipe->result_width, bits);
}

CPU_INLINE double weight_at(variant how, const sw_sparse_problem *problem, uint64_t entry) {
    return problem->weights
               ? cpu_real_at(sw_nth(problem->weights, entry, problem->weight_stride), 0, how.type)
               : 1;
}

/* This adds as many entries as fill whole vectors, and have good indices. It returns the next. */
CPU_INLINE uint64_t add_vectors(variant how, const worker *self, uint64_t entry, uint64_t end,
                                int64_t column, lanes *sum, uint32_t index_width) {
    const sw_sparse_problem *problem = &self->problem;
    const int64_t width = (int64_t)sw_type_bytes(how.type);
    const cpu_f64s zeros = {0};
    for (; entry + CPU_WIDE_LANES <= end; entry += CPU_WIDE_LANES) {
        const char *indices = sw_nth(problem->indices, entry, index_width);
        cpu_f64s elements = zeros;
#pragma GCC unroll 4
        for (int lane = 0; lane < CPU_WIDE_LANES; lane++) {
            const uint64_t slot = cpu_word_at(indices, lane, index_width) - (uint64_t)problem->base;
            if (slot >= self->recipe.slots) {
                return entry;
            }
            elements[lane] = cpu_real_at(
                sw_nth(problem->table, slot, problem->slot_stride) + column, 0, how.type);
        }
        add_products(how, sum,
                     problem->weights
                         ? cpu_reals_at(sw_nth(problem->weights, entry, width), 0, how.type)
                         : zeros + 1,
                     elements);
    }
    return entry;
}

CPU_INLINE sw_interval sum_column(variant how, const worker *self, sw_entries entries,
                                  int64_t column, tally *bad_indices) {
    const sw_sparse_problem *problem = &self->problem;
    const cpu_f64s zeros = {0};
    lanes sum = no_lanes();
    uint64_t entry = entries.begin;
    if (!problem->weights || problem->weight_stride == (int64_t)sw_type_bytes(how.type)) {
        if (problem->index_stride == 4 && self->recipe.index_width == 4) {
            entry = add_vectors(how, self, entry, entries.end, column, &sum, 4);
        } else if (problem->index_stride == 8 && self->recipe.index_width == 8) {
            entry = add_vectors(how, self, entry, entries.end, column, &sum, 8);
        }
    }
    while (entry < entries.end) {
        cpu_f64s weights = zeros + 1;
        cpu_f64s elements = -zeros;
#pragma GCC unroll 4
        for (int lane = 0; lane < CPU_WIDE_LANES; lane++, entry++) {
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
        add_products(how, &sum, weights, elements);
    }
    sw_interval total = lane_of(&sum, 0);
#pragma GCC unroll 4
    for (int lane = 1; lane < CPU_WIDE_LANES; lane++) {
        add_interval(how.is_precise, &total, lane_of(&sum, lane));
    }
    return total;
}

/* `column` is the offset in a row of the first of so many vectors. */
CPU_INLINE void sum_rows(variant how, const worker *self, sw_entries entries, int64_t column,
                         int64_t vectors, lanes *sums, tally *bad_indices) {
    static const double zero_row[CPU_SPARSE_TILE];
    const sw_sparse_problem *problem = &self->problem;
    const cpu_f64s zeros = {0};
    for (int64_t i = 0; i < vectors; i++) {
        sums[i] = no_lanes();
    }
    for (uint64_t entry = entries.begin; entry < entries.end; entry++) {
        const uint64_t later = sw_slot_of(
            problem, &self->recipe, sw_min(entry + ROWS_AHEAD, (uint64_t)problem->entries - 1));
        if (later < self->recipe.slots) {
            cpu_prefetch_lines(sw_nth(problem->table, later, problem->slot_stride), column,
                               vectors * CPU_WIDE_LANES * (int64_t)sw_type_bytes(how.type));
        }
        const uint64_t slot = sw_slot_of(problem, &self->recipe, entry);
        const char *row = (const char *)zero_row;
        double weight = 1;
        if (slot < self->recipe.slots) {
            row = sw_nth(problem->table, slot, problem->slot_stride) + column;
            weight = weight_at(how, problem, entry);
        } else {
            note(bad_indices, entry);
        }
        for (int64_t i = 0; i < vectors; i++) {
            add_products(how, &sums[i], weight - zeros,
                         cpu_reals_at(row, i * CPU_WIDE_LANES, how.type));
        }
    }
}

/* Only a segment's first column counts its bad indices. */
CPU_INLINE void multiply_tile(variant how, const worker *self, int64_t segment, int64_t first,
                              sw_entries entries, tally *bad_indices) {
    const sw_layout *row = &self->problem.row;
    const int64_t width = (int64_t)sw_type_bytes(how.type);
    const int64_t end = cpu_min(first + CPU_SPARSE_TILE, row->count);
    char *results = (char *)self->problem.result + segment * self->problem.result_stride;
    const int64_t vectors =
        row->ndim == 1 && row->strides[0][0] == width ? (end - first) / CPU_WIDE_LANES : 0;
    tally again = {0, 0};
    if (vectors > 0) {
        lanes sums[CPU_SPARSE_TILE / CPU_WIDE_LANES];
        sum_rows(how, self, entries, first * width, vectors, sums,
                 first == 0 ? bad_indices : &again);
        for (int64_t i = 0; i < vectors * CPU_WIDE_LANES; i++, first++) {
            finish(how, self, entries, lane_of(&sums[i / CPU_WIDE_LANES], i % CPU_WIDE_LANES),
                   first * width, results + first * row->strides[1][0]);
        }
    }
    for (; first < end; first++) {
        const int64_t column = first == 0 ? 0 : sw_layout_offset(row, 0, first);
        finish(how, self, entries,
               sum_column(how, self, entries, column, first == 0 ? bad_indices : &again), column,
               results + (first == 0 ? 0 : sw_layout_offset(row, 1, first)));
    }
}

CPU_INLINE void multiply_range(variant how, cpu_sparse_job *job, int64_t first, int64_t count) {
    const worker self = {job, *job->problem, job->recipe};
    const int64_t tiles = job->tiles;
    tally bad_offsets = {0, INT64_MAX};
    tally bad_indices = {0, INT64_MAX};
    int64_t segment = first / tiles;
    for (int64_t tile = first % tiles; count > 0; count--) {
        const sw_entries entries = sw_entries_of(&self.problem, &self.recipe, (uint64_t)segment);
        if (entries.is_bad && tile == 0) {
            note(&bad_offsets, (uint64_t)segment);
        }
        multiply_tile(how, &self, segment, tile * CPU_SPARSE_TILE, entries, &bad_indices);
        tile = tile + 1 < tiles ? tile + 1 : 0;
        segment += tile == 0;
    }
    cpu_add_faults(&job->bad_offsets, bad_offsets.count, bad_offsets.first);
    cpu_add_faults(&job->bad_indices, bad_indices.count, bad_indices.first);
}

void CPU_SIMD(cpu_multiply_tiles)(void *context, int64_t first, int64_t count, int64_t number) {
    (void)number;
    cpu_sparse_job *job = context;
    CPU_WITH_FLOAT_TYPE(job->problem->type, type,
                        type == SW_F64 || job->recipe.is_precise
                            ? multiply_range((variant){type, true}, job, first, count)
                            : multiply_range((variant){type, false}, job, first, count));
}
