#include "conformance/harness/inputs.h"

#include "conformance/harness/descriptor.h"

#include <string.h>

conf_walk conf_walk_over(const conf_operand *operand, uint32_t axes, bool reduced) {
    conf_walk path = {0};
    for (int axis = 0; axis < operand->shape.ndim; axis++) {
        if (conf_reduces_axis(axes, axis) == reduced) {
            path.strides[path.shape.ndim] = operand->strides[axis] * conf_width(operand->type);
            path.shape.lengths[path.shape.ndim++] = operand->shape.lengths[axis];
        }
    }
    return path;
}

void conf_advance(conf_walk *path) {
    for (int axis = path->shape.ndim - 1; axis >= 0; axis--) {
        path->offset += path->strides[axis];
        if (++path->place[axis] < path->shape.lengths[axis]) {
            break;
        }
        path->offset -= path->strides[axis] * path->place[axis];
        path->place[axis] = 0;
    }
}

int64_t conf_walk_offset(const conf_walk *path, int64_t position) {
    int64_t offset = 0;
    for (int axis = path->shape.ndim - 1; axis >= 0; axis--) {
        offset += position % path->shape.lengths[axis] * path->strides[axis];
        position /= path->shape.lengths[axis];
    }
    return offset;
}

conf_source conf_source_of(const conf_case *test, int number) {
    const conf_operand *operand = conf_operand_at(test, number);
    conf_source source = {.pattern = operand->pattern,
                          .type = operand->type,
                          .is_float = conf_is_float(operand->type),
                          .span = operand->span,
                          .odds = operand->odds,
                          .count = conf_count(&operand->shape),
                          .result_count = conf_count(&test->operands[ROLE_OUT].shape),
                          .result_type = test->operands[ROLE_OUT].type};
    if (source.is_float) {
        source.format = conf_format_of(source.type);
    } else if (sw_type_kind_of(source.type) != SW_KIND_COMPLEX) {
        source.lowest = conf_lowest(source.type);
        source.highest = conf_highest(source.type);
    }
    conf_reseed(&source, conf_mix(conf_hash_text(test->name), (uint64_t)conf_seed_number(number)));
    return source;
}

void conf_write_elements(conf_source source, conf_walk path, unsigned char *first) {
    const size_t width = sw_type_bytes(source.type);
    for (int64_t i = 0; i < source.count; i++, conf_advance(&path)) {
        const conf_element element = conf_element_at(&source, i);
        memcpy(first + path.offset, &element, width);
    }
}

void conf_write_whole(conf_source source, const conf_operand *operand, unsigned char *first) {
    conf_prepare_source(&source);
    conf_write_elements(source, conf_walk_over(operand, 0, true), first);
}

/* Writes either the offsets or the values between them. The segments lie in the input's middle. */
static void write_segments(const conf_case *test, int role, conf_source source,
                           unsigned char *first) {
    const conf_operand *offsets = &test->operands[ROLE_INDEX];
    const int64_t count = conf_count(&offsets->shape) - 1;
    const conf_walk path = conf_walk_over(&test->operands[role], 1, true);
    const conf_walk row = conf_walk_over(&test->operands[role], 1, false);
    const int64_t columns = conf_count(&row.shape);
    source.extent = test->operands[ROLE_IN].shape.lengths[0];
    int64_t start =
        (source.extent - conf_segments_length(offsets->pattern, offsets->span, count)) / 2;
    for (int64_t i = 0; i <= count; i++) {
        const int64_t length =
            i < count ? conf_segment_length(offsets->pattern, offsets->span, count, i) : 0;
        if (role == ROLE_INDEX) {
            const uint64_t offset = conf_offset_at(&source, i, start) + (uint64_t)test->base;
            memcpy(first + i * path.strides[0], &offset, sw_type_bytes(source.type));
        }
        for (int64_t column = 0; role != ROLE_INDEX && length > 0 && column < columns; column++) {
            conf_write_elements(conf_part_of(&source, i * columns + column, length), path,
                                first + start * path.strides[0] + conf_walk_offset(&row, column));
        }
        start += length;
    }
}

void conf_write_by_result(const conf_case *test, int role, conf_source source,
                          unsigned char *first) {
    const conf_operand *operand = &test->operands[role];
    if (conf_is_for_offsets(test->operands[ROLE_INDEX].pattern)) {
        write_segments(test, role, source, first);
    } else if (test->axes == 0) {
        conf_write_whole(source, operand, first);
    } else {
        const conf_walk reduced = conf_walk_over(operand, test->axes, true);
        conf_walk kept = conf_walk_over(operand, test->axes, false);
        const int64_t parts = conf_count(&kept.shape);
        for (int64_t part = 0; part < parts; part++, conf_advance(&kept)) {
            conf_write_elements(conf_part_of(&source, part, source.count / parts), reduced,
                                first + kept.offset);
        }
    }
}

bool conf_write_input(const conf_case *test, int number, unsigned char *storage) {
    const conf_operand *operand = conf_operand_at(test, number);
    const conf_storage extent = conf_storage_of(operand);
    /* Each operand has its own poison, so that a gap copied to a gap shows. */
    conf_write_poison(conf_seed_number(number), conf_storage_bytes(operand), storage);
    if (operand->pattern == PATTERN_NONE && operand->before.mark_count > 0) {
        conf_write_formula(&operand->before, operand->type, 0, extent.count, storage);
    }
    if (operand->pattern == PATTERN_NONE || extent.count == 0) {
        return true;
    }
    unsigned char *first = storage + extent.origin * conf_width(operand->type);
    if (test->op->write_pattern != NULL) {
        return test->op->write_pattern(test, number, first);
    }
    conf_write_whole(conf_source_of(test, number), operand, first);
    return true;
}
