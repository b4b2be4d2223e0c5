#include "pattern.h"

#include "case.h"

#include <string.h>

const char *conf_pattern_name(conf_pattern pattern) {
    static const char *const names[] = {CONF_PATTERNS(CONF_NAME)};
    return names[pattern];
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

static conf_source source_of(const conf_case *test, int role) {
    const conf_operand *operand = &test->operands[role];
    conf_source source = {.test = test,
                          .pattern = operand->pattern,
                          .type = operand->type,
                          .is_float = conf_is_float(operand->type),
                          .span = operand->span,
                          .count = conf_count(&operand->shape),
                          .seed = conf_mix(conf_hash_text(test->name), (uint64_t)role)};
    if (source.is_float) {
        source.format = conf_format_of(source.type);
    } else if (sw_type_kind_of(source.type) != SW_KIND_COMPLEX) {
        source.lowest = conf_lowest(source.type);
        source.highest = conf_highest(source.type);
    }
    for (uint64_t i = 0; i < CONF_CHOICES; i++) {
        source.choices[i] = conf_mix(~source.seed, i);
    }
    return source;
}

void conf_write_pattern(const conf_case *test, int role, unsigned char *storage) {
    const conf_operand *operand = &test->operands[role];
    const conf_source source = source_of(test, role);
    const int64_t width = conf_width(operand->type);
    int64_t place[SW_MAX_DIMS] = {0};
    int64_t at = conf_storage_of(operand).origin;
    for (int64_t i = 0; i < source.count; i++) {
        const conf_element element = element_at(&source, i);
        memcpy(storage + at * width, &element, (size_t)width);
        for (int axis = operand->shape.ndim - 1; axis >= 0; axis--) {
            at += operand->strides[axis];
            if (++place[axis] < operand->shape.lengths[axis]) {
                break;
            }
            at -= operand->strides[axis] * place[axis];
            place[axis] = 0;
        }
    }
}
