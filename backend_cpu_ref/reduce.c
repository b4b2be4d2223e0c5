/* Reductions, one result after another. A whole array is the case of one result. */
#include "backend_cpu_ref/ref_cells.h"
#include "backend_cpu_ref/ref_slots.h"
#include "backend_cpu_ref/variance.h"

/* A part is the elements of one result. A group's lie among those of the others. */
typedef struct part {
    const sw_reduce_problem *problem;
    int64_t index; /* of the result */
    int64_t start; /* bytes into the input */
    int64_t first; /* of a segment */
    int64_t count;
    bool has_bad_offsets;
    const sw_by_key_problem *keyed;
    /* If there are links, each row has its group's next one here. Each group's first follows. */
    const int64_t *links;
} part;

enum {
    MOST_SEARCHED = 8 /* With so few groups or rows, each group looks through all the keys. */
};

static bool has_links(const sw_by_key_problem *problem) {
    return problem->groups > MOST_SEARCHED && problem->reduction->layout.count > MOST_SEARCHED;
}

/* Returns -1 for a bad key. */
static int64_t group_at(const sw_by_key_problem *problem, int64_t row) {
    const char *key = (const char *)problem->keys + row * problem->keys_stride;
    const ref_integer group = ref_load_integer(problem->keys_type, key) - problem->keys_base;
    return group >= 0 && group < problem->groups ? (int64_t)group : -1;
}

/* Returns the position of the part's next element, or `count` if there is none. The first comes
 * after -1. */
static int64_t after(const part *of, int64_t position) {
    const int64_t group = of->keyed ? of->index / of->problem->columns : 0;
    if (of->links) {
        return of->links[position < 0 ? of->count + group : position];
    }
    do {
        position++;
    } while (of->keyed && position < of->count && group_at(of->keyed, position) != group);
    return position;
}

static ref_integer offset_at(const sw_reduce_problem *problem, int64_t index) {
    return ref_load_integer(problem->offsets_type,
                            (const char *)problem->offsets + index * problem->offsets_stride) -
           problem->offsets_base;
}

static part part_at(const sw_reduce_problem *problem, int64_t index) {
    const int64_t start = sw_layout_offset(&problem->kept, 0, index);
    if (!problem->offsets) {
        return (part){problem, index, start, .count = problem->layout.count};
    }
    const ref_integer begin = offset_at(problem, index / problem->columns);
    const ref_integer end = offset_at(problem, index / problem->columns + 1);
    const bool bad = begin < 0 || begin > end || end > problem->layout.count;
    if (bad || begin == end) {
        return (part){problem, index, .has_bad_offsets = bad};
    }
    return (part){problem, index, start + sw_layout_offset(&problem->layout, 0, (int64_t)begin),
                  (int64_t)begin, .count = (int64_t)(end - begin)};
}

static const char *element_at(const part *of, int64_t position) {
    return ref_element((const char *)of->problem->input + of->start, &of->problem->layout,
                       position);
}

static void *value_of(const part *of) {
    return (char *)of->problem->value + sw_layout_offset(&of->problem->kept, 1, of->index);
}

static void *second_of(const part *of, void *results) {
    return (char *)results + sw_layout_offset(&of->problem->kept_second, 1, of->index);
}

static const char *factor_at(const part *of, int64_t position) {
    const sw_reduce_problem *problem = of->problem;
    return (const char *)problem->factor +
           (sw_layout_offset(&problem->kept_second, 1, of->index) +
            sw_layout_offset(&problem->layout, 1, of->first + position));
}

static ref_sum exact_sum_of(const part *of, bool squares) {
    const sw_reduce_problem *problem = of->problem;
    const bool from_floats = ref_is_float(problem->type);
    ref_sum sum = {.of_squares = squares};
    for (int64_t i = after(of, -1); i < of->count; i = after(of, i)) {
        if (from_floats) {
            const double term = ref_load_float(problem->type, element_at(of, i));
            if (problem->factor) {
                ref_sum_add_product(&sum, term, ref_load_float(problem->type, factor_at(of, i)));
            } else if (!(isnan(term) && (problem->flags & SW_SKIP_NAN))) {
                ref_sum_add_float(&sum, term);
            }
        } else {
            ref_sum_add_integer(&sum, ref_load_integer(problem->type, element_at(of, i)));
        }
    }
    return sum;
}

/* Returns false if the sum does not fit. */
static bool sum_to_integer(const part *of) {
    const sw_reduce_problem *problem = of->problem;
    ref_integer sum = 0;
    for (int64_t i = after(of, -1); i < of->count; i = after(of, i)) {
        sum += ref_load_integer(problem->type, element_at(of, i));
    }
    return ref_store_nearest(problem->value_type, value_of(of), sum);
}

static void store_variance(const part *of, bool takes_root) {
    const sw_reduce_problem *problem = of->problem;
    const ref_sum sum = exact_sum_of(of, false);
    const ref_sum squares = exact_sum_of(of, true);
    ref_store_bits(problem->value_type, value_of(of),
                   ref_variance(&sum, &squares, problem->ddof, takes_root,
                                ref_format_of(problem->value_type)));
    if (problem->mean) {
        ref_store_sum(problem->mean_type, second_of(of, problem->mean), &sum, SW_MEAN);
    }
}

static int64_t count_numbers(const part *of) {
    const sw_type type = of->problem->type;
    int64_t count = 0;
    for (int64_t i = after(of, -1); i < of->count; i = after(of, i)) {
        count += !ref_is_float(type) || !isnan(ref_load_float(type, element_at(of, i)));
    }
    return count;
}

/* Returns -1 if there is no element but skipped NaNs. */
static int64_t find_float(const part *of, bool lowest) {
    int64_t found = -1;
    double best = 0;
    for (int64_t i = after(of, -1); i < of->count; i = after(of, i)) {
        const double value = ref_load_float(of->problem->type, element_at(of, i));
        if (isnan(value)) {
            if (!(of->problem->flags & SW_SKIP_NAN)) {
                return i;
            }
        } else if (found < 0 || (lowest ? ref_is_below(value, best) : ref_is_below(best, value))) {
            found = i;
            best = value;
        }
    }
    return found;
}

/* Returns -1 if there is no element. */
static int64_t find_integer(const part *of, bool lowest) {
    int64_t found = -1;
    ref_integer best = 0;
    for (int64_t i = after(of, -1); i < of->count; i = after(of, i)) {
        const ref_integer value = ref_load_integer(of->problem->type, element_at(of, i));
        if (found < 0 || (lowest ? value < best : value > best)) {
            found = i;
            best = value;
        }
    }
    return found;
}

/* Returns the extreme's position. `value` may be NULL. */
static int64_t find_extreme(const part *of, bool lowest, void *value) {
    const sw_type type = of->problem->type;
    const int64_t found = ref_is_float(type) ? find_float(of, lowest) : find_integer(of, lowest);
    if (!value) {
        return found;
    }
    if (after(of, -1) == of->count) {
        ref_store_bits(type, value, ref_identity_bits(type, lowest));
    } else if (found < 0 ||
               (ref_is_float(type) && isnan(ref_load_float(type, element_at(of, found))))) {
        ref_store_bits(type, value, ref_nan_bits(ref_format_of(type)));
    } else if (ref_is_float(type)) {
        memcpy(value, element_at(of, found), sw_type_bytes(type));
    } else {
        ref_store_bits(type, value, (uint64_t)ref_load_integer(type, element_at(of, found)));
    }
    return found;
}

/* Returns false if the result overflows. */
static bool reduce_part(const part *of) {
    const sw_reduce_problem *problem = of->problem;
    const ref_reduction row = ref_reduction_of(problem->op);
    if (row.counts) {
        *(int64_t *)value_of(of) = count_numbers(of);
        return true;
    }
    if (row.deviates) {
        store_variance(of, row.takes_root);
        return true;
    }
    if (row.sums && !ref_is_float(problem->value_type)) {
        return sum_to_integer(of);
    }
    if (row.sums) {
        const ref_sum sum = exact_sum_of(of, row.squares);
        ref_store_sum(problem->value_type, value_of(of), &sum, problem->op);
        return true;
    }
    const int64_t found = find_extreme(of, row.seeks_lowest, problem->value ? value_of(of) : NULL);
    if (row.finds_position) {
        *(int64_t *)second_of(of, problem->position) = found;
    }
    if (row.finds_maximum_too) {
        find_extreme(of, false, second_of(of, problem->maximum));
    }
    return true;
}

sw_status ref_reduce(const sw_call *call, const sw_reduce_problem *problem) {
    bool any_bad_offsets = false;
    for (int64_t index = 0; problem->offsets && index < problem->kept.count;
         index += problem->columns) {
        if (part_at(problem, index).has_bad_offsets) {
            ref_report(call, SW_FAULT_OFFSET, index / problem->columns);
            any_bad_offsets = true;
        }
    }
    for (int64_t index = 0; index < problem->kept.count; index++) {
        const part elements = part_at(problem, index);
        const bool fits = reduce_part(&elements);
        if (!fits && !any_bad_offsets) {
            ref_report(call, SW_FAULT_OVERFLOW, index);
        }
    }
    return SW_OK;
}

sw_scratch ref_reduce_by_key_scratch(void *device, const sw_by_key_problem *problem) {
    (void)device;
    const uint64_t links = (uint64_t)problem->reduction->layout.count + (uint64_t)problem->groups;
    const uint64_t most = INT64_MAX / sizeof(int64_t); /* No memory has room for so many. */
    const uint64_t bytes = has_links(problem) ? (links < most ? links : most) * sizeof(int64_t) : 0;
    return (sw_scratch){bytes, bytes};
}

sw_status ref_reduce_by_key(const sw_call *call, const sw_by_key_problem *problem) {
    const int64_t rows = problem->reduction->layout.count;
    int64_t *links = has_links(problem) ? call->scratch : NULL;
    for (int64_t group = 0; links && group < problem->groups; group++) {
        links[rows + group] = rows;
    }
    bool any_bad_keys = false;
    for (int64_t row = rows - 1; row >= 0; row--) {
        const int64_t group = group_at(problem, row);
        if (group < 0) {
            ref_report(call, SW_FAULT_INDEX, row);
            any_bad_keys = true;
        } else if (links) {
            links[row] = links[rows + group];
            links[rows + group] = row;
        }
    }
    for (int64_t index = 0; index < problem->groups * problem->reduction->columns; index++) {
        part elements = part_at(problem->reduction, index);
        elements.keyed = problem;
        elements.links = links;
        if (!reduce_part(&elements) && !any_bad_keys) {
            ref_report(call, SW_FAULT_OVERFLOW, index);
        }
    }
    return SW_OK;
}

sw_status ref_accumulate(const sw_call *call, const sw_accumulate_problem *problem) {
    (void)call;
    for (int64_t index = 0; index < problem->chunk->kept.count; index++) {
        const part elements = part_at(problem->chunk, index);
        if (ref_reduction_of(problem->form.op).sums) {
            ref_sum sum = exact_sum_of(&elements, ref_reduction_of(problem->form.op).squares);
            ref_merge_sum(&problem->form, value_of(&elements), &sum);
            continue;
        }
        for (int64_t i = 0; i < elements.count; i++) {
            ref_offer_element(&problem->form, value_of(&elements), element_at(&elements, i),
                              problem->first + sw_layout_offset(&problem->positions, 0, i));
        }
    }
    return SW_OK;
}
