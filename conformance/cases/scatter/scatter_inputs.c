/* Writes the operands of a generated scatter or gather, aimed at its table. */
#include "conformance/cases/scatter/scatter_cases.h"
#include "conformance/harness/inputs.h"

#include <stdlib.h>
#include <string.h>

typedef struct item {
    int64_t slot;
    int64_t position;
} item;

static int compare_items(const void *one, const void *other) {
    const item *a = one;
    const item *b = other;
    const int64_t difference = a->slot != b->slot ? a->slot - b->slot : a->position - b->position;
    return (difference > 0) - (difference < 0);
}

static const conf_shape *table_shape(const conf_case *test) {
    return &test->operands[test->op == &conf_scatter ? ROLE_OUT : ROLE_IN].shape;
}

static int axis_of(const conf_case *test) {
    return test->axis < 0 ? test->axis + table_shape(test)->ndim : test->axis;
}

/* Counts the elements that follow each place along the axis. */
static int64_t inner_count(const conf_case *test) {
    const conf_shape inner = conf_kept_shape(table_shape(test), (2U << axis_of(test)) - 1);
    return conf_count(&inner);
}

static conf_source source_of(const conf_case *test, int role) {
    conf_source source = conf_source_of(test, role);
    source.extent = table_shape(test)->lengths[axis_of(test)];
    source.base = test->base;
    source.from_end = (test->flags & SW_FROM_END) != 0 && source.lowest < 0;
    return source;
}

/* Along an axis, each line of indices gets the pattern afresh, unless it is a broadcast copy. The
 * first lines have no bad ones by odds, so that the first fault may be anywhere. */
static uint64_t index_at(const conf_case *test, const conf_source *whole, int64_t position) {
    if (!test->is_along_axis) {
        return conf_index_at(whole, position);
    }
    const conf_operand *index = &test->operands[ROLE_INDEX];
    int64_t line = 0;
    int64_t lines = 1;
    int64_t place = 0;
    for (int axis = index->shape.ndim - 1; axis >= 0; axis--) {
        const int64_t length = index->strides[axis] == 0 ? 1 : index->shape.lengths[axis];
        const int64_t coordinate = position % index->shape.lengths[axis] % length;
        position /= index->shape.lengths[axis];
        if (axis == axis_of(test)) {
            place = coordinate;
        } else {
            line += coordinate * lines;
            lines *= length;
        }
    }
    conf_source source = *whole;
    source.count = index->shape.lengths[axis_of(test)];
    source.odds = line < conf_below(whole->choices[3], lines) ? 0 : whole->odds;
    conf_reseed(&source, conf_mix(whole->seed, (uint64_t)line));
    return conf_index_at(&source, place);
}

static void write_lines(const conf_case *test, const conf_source *index, unsigned char *first) {
    conf_walk path = conf_walk_over(&test->operands[ROLE_INDEX], 0, true);
    for (int64_t i = 0; i < index->count; i++, conf_advance(&path)) {
        const uint64_t bits = index_at(test, index, i);
        memcpy(first + path.offset, &bits, sw_type_bytes(index->type));
    }
}

/* Returns -1 for a bad index. Along an axis, each element of the table is a slot. */
static int64_t slot_at(const conf_case *test, const conf_source *index, int64_t position) {
    conf_wide place =
        conf_integer_value(index->type, index_at(test, index, position)) - index->base;
    place += index->from_end && place < 0 ? index->extent : 0;
    if (place < 0 || place >= index->extent) {
        return -1;
    }
    if (!test->is_along_axis) {
        return (int64_t)place;
    }
    const int64_t inner = inner_count(test);
    const int64_t outer =
        position / inner / test->operands[ROLE_INDEX].shape.lengths[axis_of(test)];
    return (outer * index->extent + (int64_t)place) * inner + position % inner;
}

/* `run` lists the items of one slot. This writes either their values, or the slot's old ones. */
static void write_run(const conf_case *test, const conf_source *values, const item *run,
                      int64_t length, int role, const conf_walk *path, unsigned char *first) {
    const int64_t columns = test->is_along_axis ? 1 : inner_count(test);
    const int64_t old_terms = test->operands[ROLE_OUT].pattern == PATTERN_TERM;
    for (int64_t column = 0; column < columns; column++) {
        const conf_source part =
            conf_part_of(values, run->slot * columns + column, old_terms + length);
        for (int64_t i = 0; i < (role == ROLE_OUT ? 1 : length); i++) {
            const int64_t row = role == ROLE_OUT ? run->slot : run[i].position;
            const conf_element element =
                conf_element_at(&part, role == ROLE_OUT ? 0 : old_terms + i);
            memcpy(first + conf_walk_offset(path, row * columns + column), &element,
                   sw_type_bytes(part.type));
        }
    }
}

static bool write_terms(const conf_case *test, int role, unsigned char *first) {
    const conf_source index = source_of(test, ROLE_INDEX);
    const conf_source values = source_of(test, ROLE_IN);
    const conf_walk path = conf_walk_over(&test->operands[role], 0, true);
    item *items = calloc((size_t)index.count + 1, sizeof *items);
    if (items == NULL) {
        return false;
    }
    int64_t count = 0;
    for (int64_t i = 0; i < index.count; i++) {
        const int64_t slot = slot_at(test, &index, i);
        if (slot >= 0) {
            items[count++] = (item){slot, i};
        }
    }
    qsort(items, (size_t)count, sizeof *items, compare_items);
    for (int64_t start = 0, end = 0; start < count; start = end) {
        while (end < count && items[end].slot == items[start].slot) {
            end++;
        }
        write_run(test, &values, items + start, end - start, role, &path, first);
    }
    free(items);
    return true;
}

bool conf_write_index_input(const conf_case *test, int role, unsigned char *first) {
    conf_source source = source_of(test, role);
    if (role == ROLE_INDEX && test->is_along_axis) {
        write_lines(test, &source, first);
        return true;
    }
    const bool has_terms =
        test->combine != SW_COMBINE_REPLACE && (role == ROLE_IN || source.pattern == PATTERN_TERM);
    /* Whatever is a term of no slot is any bits. */
    source.pattern = has_terms ? PATTERN_BITS : source.pattern;
    conf_write_whole(source, &test->operands[role], first);
    return !has_terms || write_terms(test, role, first);
}
