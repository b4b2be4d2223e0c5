#include "pattern.h"

#include "case.h"

#include <string.h>

const char *conf_pattern_name(conf_pattern pattern) {
    static const char *const names[] = {CONF_PATTERNS(CONF_NAME)};
    return names[pattern];
}

static const conf_pattern for_integers[] = {CONF_VALUE_PATTERNS(CONF_ENUMERATOR) PATTERN_RISING,
                                            PATTERN_FALLING, PATTERN_ASSORTED};
static const conf_pattern for_floats[] = {CONF_VALUE_PATTERNS(CONF_ENUMERATOR) CONF_FLOAT_PATTERNS(
    CONF_ENUMERATOR) CONF_MORE_VALUE_PATTERNS(CONF_ENUMERATOR)};

int conf_value_pattern_count(sw_type type) {
    return (int)(conf_is_float(type) ? COUNT_OF(for_floats) : COUNT_OF(for_integers));
}

conf_pattern conf_value_pattern(sw_type type, int number) {
    return conf_is_float(type) ? for_floats[number] : for_integers[number];
}

static conf_element element_at(const conf_source *source, int64_t i) {
    if (source->pattern == PATTERN_BITS) {
        return (conf_element){
            {conf_mix(source->seed, (uint64_t)i), conf_mix(~source->seed, (uint64_t)i)}};
    }
    if (source->pattern >= PATTERN_ASCENDING) {
        return (conf_element){{conf_index_at(source, i)}};
    }
    return (conf_element){
        {source->pattern >= PATTERN_SPREAD ? conf_sample_at(source, i) : conf_value_at(source, i)}};
}

static void reseed(conf_source *source, uint64_t seed) {
    source->seed = seed;
    for (uint64_t i = 0; i < CONF_CHOICES; i++) {
        source->choices[i] = conf_mix(~seed, i);
    }
}

static conf_source source_of(const conf_case *test, int role) {
    const conf_operand *operand = &test->operands[role];
    conf_source source = {.test = test,
                          .pattern = operand->pattern,
                          .type = operand->type,
                          .is_float = conf_is_float(operand->type),
                          .span = operand->span,
                          .count = conf_count(&operand->shape)};
    if (source.is_float) {
        source.format = conf_format_of(source.type);
    } else if (sw_type_kind_of(source.type) != SW_KIND_COMPLEX) {
        source.lowest = conf_lowest(source.type);
        source.highest = conf_highest(source.type);
    }
    reseed(&source, conf_mix(conf_hash_text(test->name), (uint64_t)role));
    return source;
}

/* The source of one result's `count` elements. With odds, at least one result has the pattern. */
static conf_source part_of(const conf_source *whole, int64_t part, int64_t count) {
    const conf_operand *operands = whole->test->operands;
    const int64_t odds = operands[ROLE_IN].odds;
    const uint64_t word = conf_mix(whole->seed, (uint64_t)part);
    conf_source source = *whole;
    source.count = count;
    reseed(&source, conf_mix(word, 0));
    if (odds != 0 && conf_below(word, odds) != 0 &&
        part != conf_below(whole->choices[0], conf_count(&operands[ROLE_OUT].shape))) {
        source.pattern = PATTERN_NARROW;
    }
    return source;
}

/* ---- Writing -------------------------------------------------------------------------------- */

/* A row-major walk over some of an operand's axes. */
typedef struct walk {
    conf_shape shape;
    int64_t strides[SW_MAX_DIMS]; /* bytes */
    int64_t place[SW_MAX_DIMS];
    int64_t offset;
} walk;

static walk walk_over(const conf_operand *operand, uint32_t axes, bool reduced) {
    walk path = {0};
    for (int axis = 0; axis < operand->shape.ndim; axis++) {
        if (conf_reduces_axis(axes, axis) == reduced) {
            path.strides[path.shape.ndim] = operand->strides[axis] * conf_width(operand->type);
            path.shape.lengths[path.shape.ndim++] = operand->shape.lengths[axis];
        }
    }
    return path;
}

static void advance(walk *path) {
    for (int axis = path->shape.ndim - 1; axis >= 0; axis--) {
        path->offset += path->strides[axis];
        if (++path->place[axis] < path->shape.lengths[axis]) {
            break;
        }
        path->offset -= path->strides[axis] * path->place[axis];
        path->place[axis] = 0;
    }
}

static void write_elements(conf_source source, walk path, unsigned char *first) {
    for (uint64_t round = 0; source.pattern == PATTERN_ASSORTED; round++) {
        const int count = conf_value_pattern_count(source.type);
        source.pattern = conf_value_pattern(
            source.type, (int)conf_below(conf_mix(source.choices[0], round), count));
    }
    conf_plan_tie(&source);
    const size_t width = sw_type_bytes(source.type);
    for (int64_t i = 0; i < source.count; i++, advance(&path)) {
        const conf_element element = element_at(&source, i);
        memcpy(first + path.offset, &element, width);
    }
}

static void write_along_axes(const conf_source *whole, unsigned char *first) {
    const conf_operand *input = &whole->test->operands[ROLE_IN];
    const walk reduced = walk_over(input, whole->test->axes, true);
    walk kept = walk_over(input, whole->test->axes, false);
    const int64_t parts = conf_count(&kept.shape);
    for (int64_t part = 0; part < parts; part++, advance(&kept)) {
        write_elements(part_of(whole, part, whole->count / parts), reduced, first + kept.offset);
    }
}

/* Either the offsets, or the values between them. */
static void write_segments(const conf_source *source, int role, unsigned char *first) {
    const conf_operand *offsets = &source->test->operands[ROLE_INDEX];
    const int64_t count = conf_count(&offsets->shape) - 1;
    const walk path = walk_over(&source->test->operands[role], 0, true);
    int64_t start = conf_first_offset(source->test);
    for (int64_t i = 0; i <= count; i++) {
        const int64_t length =
            i < count ? conf_segment_length(offsets->pattern, offsets->span, count, i) : 0;
        if (role == ROLE_INDEX) {
            const uint64_t offset = conf_offset_at(source, i, start);
            memcpy(first + i * path.strides[0], &offset, sw_type_bytes(source->type));
        } else if (length > 0) {
            write_elements(part_of(source, i, length), path, first + start * path.strides[0]);
        }
        start += length;
    }
}

void conf_write_pattern(const conf_case *test, int role, unsigned char *storage) {
    const conf_operand *operand = &test->operands[role];
    const conf_source source = source_of(test, role);
    unsigned char *first = storage + conf_storage_of(operand).origin * conf_width(operand->type);
    if (source.count == 0) {
        return;
    }
    if (conf_is_for_offsets(test->operands[ROLE_INDEX].pattern)) {
        write_segments(&source, role, first);
    } else if (test->axes != 0) {
        write_along_axes(&source, first);
    } else {
        write_elements(source, walk_over(operand, 0, true), first);
    }
}
