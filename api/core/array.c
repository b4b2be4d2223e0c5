#include "api/core/array.h"

#include "api/core/stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

sw_tuple_text sw_tuple(int32_t ndim, const int64_t *values) {
    sw_tuple_text text = {"("};
    size_t used = 1;
    for (int32_t axis = 0; axis < ndim; axis++) {
        used += (size_t)snprintf(text.chars + used, sizeof text.chars - used, "%s%" PRId64,
                                 axis ? ", " : "", values[axis]);
    }
    snprintf(text.chars + used, sizeof text.chars - used, ")");
    return text;
}

static sw_status check_is_type(const char *name, sw_type type) {
    return sw_type_bytes(type)
               ? SW_OK
               : SW_FAIL(SW_ERROR_ARGUMENT, "%s: type %d is not an sw_type", name, (int)type);
}

sw_status sw_check_ndim(const char *name, int32_t ndim) {
    if (ndim < 0 || ndim > SW_MAX_DIMS) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: ndim is %" PRId32 ", and must be 0 to %d", name,
                       ndim, SW_MAX_DIMS);
    }
    return SW_OK;
}

/* Checks all that does not depend on the pointer or the strides. */
static sw_status count_elements(const char *name, const sw_array *array, int64_t *count) {
    SW_TRY(check_is_type(name, array->type));
    SW_TRY(sw_check_ndim(name, array->ndim));
    bool empty = false;
    bool overflows = false;
    int64_t product = 1;
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        if (array->shape[axis] < 0) {
            return SW_FAIL(SW_ERROR_ARGUMENT, "%s: shape %s has a negative length", name,
                           sw_tuple(array->ndim, array->shape).chars);
        }
        empty |= array->shape[axis] == 0;
        overflows |= __builtin_mul_overflow(product, array->shape[axis], &product);
    }
    if (empty) {
        *count = 0;
        return SW_OK;
    }
    int64_t bytes = 0;
    if (overflows || __builtin_mul_overflow(product, sw_type_bytes(array->type), &bytes)) {
        return SW_FAIL(SW_ERROR_SIZE_OVERFLOW,
                       "%s: shape %s of %s overflows: it has more than %" PRId64 " %s", name,
                       sw_tuple(array->ndim, array->shape).chars, sw_type_name(array->type),
                       INT64_MAX, overflows ? "elements" : "bytes");
    }
    if (array->device && (uint64_t)product > array->device->table.max_elements) {
        return SW_FAIL(SW_ERROR_TOO_MANY_ELEMENTS,
                       "%s has %" PRId64 " elements, and the backend %s addresses at most %" PRIu64,
                       name, product, array->device->table.name, array->device->table.max_elements);
    }
    *count = product;
    return SW_OK;
}

static sw_status check_pointer(const char *name, const sw_array *array) {
    const bool complex = sw_type_kind_of(array->type) == SW_KIND_COMPLEX;
    const size_t alignment = sw_type_bytes(array->type) / (complex ? 2 : 1);
    if (!array->data) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: data is NULL, and the array is not empty", name);
    }
    if (((uintptr_t)array->data & (alignment - 1)) != 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: data is %p, and %s needs an alignment of %zu bytes",
                       name, array->data, sw_type_name(array->type), alignment);
    }
    return SW_OK;
}

static sw_status find_byte_range(const char *name, const sw_array *array, sw_operand *operand) {
    const int64_t width = (int64_t)sw_type_bytes(array->type);
    int64_t lowest = 0;
    int64_t highest = width;
    bool overflows = false;
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        int64_t reach = 0;
        overflows |= __builtin_mul_overflow(array->shape[axis] - 1, array->strides[axis], &reach);
        overflows |= __builtin_mul_overflow(reach, width, &reach);
        int64_t *side = reach < 0 ? &lowest : &highest;
        overflows |= __builtin_add_overflow(*side, reach, side);
    }
    int64_t span = 0;
    overflows |= __builtin_sub_overflow(highest, lowest, &span);
    overflows |= __builtin_add_overflow((uintptr_t)array->data, lowest, &operand->begin);
    overflows |= __builtin_add_overflow((uintptr_t)array->data, highest, &operand->end);
    /* A backend would take an element at address 0 for no operand. */
    if (overflows || operand->begin == 0) {
        return SW_FAIL(SW_ERROR_SIZE_OVERFLOW,
                       "%s: strides %s with shape %s overflow: from %p they reach outside the "
                       "address space, or across more than %" PRId64 " bytes",
                       name, sw_tuple(array->ndim, array->strides).chars,
                       sw_tuple(array->ndim, array->shape).chars, array->data, INT64_MAX);
    }
    return SW_OK;
}

/* Nesting guarantees that no two elements share memory. The reach is known not to overflow. */
static sw_status check_nesting(const char *name, const sw_array *array) {
    for (int32_t axis = 0; axis < array->ndim; axis++) {
        int64_t reach_of_smaller = 0;
        for (int32_t other = 0; other < array->ndim; other++) {
            if (other != axis && array->strides[other] > 0 &&
                array->strides[other] <= array->strides[axis]) {
                reach_of_smaller += (array->shape[other] - 1) * array->strides[other];
            }
        }
        if (array->shape[axis] > 1 && array->strides[axis] <= reach_of_smaller) {
            return SW_FAIL(SW_ERROR_ARGUMENT,
                           "%s is written, so its strides must be positive and nest, but with "
                           "shape %s and strides %s, axis %" PRId32
                           " needs a stride above %" PRId64,
                           name, sw_tuple(array->ndim, array->shape).chars,
                           sw_tuple(array->ndim, array->strides).chars, axis, reach_of_smaller);
        }
    }
    return SW_OK;
}

/* Every operand of every call passes through here, so its steps are inlined. */
__attribute__((flatten)) sw_status sw_check_array(const char *name, const sw_array *array,
                                                  sw_access access, sw_operand *operand) {
    SW_TRY(sw_require(array, name));
    *operand = (sw_operand){.name = name, .access = access};
    SW_TRY(count_elements(name, array, &operand->count));
    if (operand->count == 0) {
        return SW_OK;
    }
    operand->bytes = (uint64_t)operand->count * sw_type_bytes(array->type);
    SW_TRY(check_pointer(name, array));
    SW_TRY(find_byte_range(name, array, operand));
    return access == SW_WRITE ? check_nesting(name, array) : SW_OK;
}

sw_status sw_check_operand(const sw_stream *stream, const char *name, const sw_array *array,
                           sw_access access, sw_operand *operand) {
    SW_TRY(sw_require(stream, "stream"));
    SW_TRY(sw_require(array, name));
    const sw_device *device = stream->device;
    if (!array->device) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "%s has no device, so it is host memory, and the stream is on device "
                       "%s:%" PRId32,
                       name, device->table.name, device->ordinal);
    }
    SW_TRY(sw_check_same_device(name, array->device, "the stream", device));
    SW_TRY(sw_check_array(name, array, access, operand));
    operand->type = array->type;
    return SW_OK;
}

sw_status sw_check_typed_operand(const sw_stream *stream, const char *name, const sw_array *array,
                                 sw_access access, sw_type type, sw_operand *operand) {
    SW_TRY(sw_check_operand(stream, name, array, access, operand));
    operand->type = 0;
    return sw_check_type(name, array, type);
}

sw_status sw_check_apart(const sw_operand *one, const sw_operand *others, size_t count) {
    for (const sw_operand *other = others; one->end != 0 && other < others + count; other++) {
        if ((one->access == SW_WRITE || other->access == SW_WRITE) && one->begin < other->end &&
            other->begin < one->end) {
            return SW_FAIL(SW_ERROR_ARGUMENT,
                           "%s, at [0x%" PRIxPTR ", 0x%" PRIxPTR "), overlaps %s, at [0x%" PRIxPTR
                           ", 0x%" PRIxPTR "), and one of them is written",
                           other->name, other->begin, other->end, one->name, one->begin, one->end);
        }
    }
    return SW_OK;
}

sw_status sw_check_disjoint(const sw_operand *operands, size_t count) {
    for (size_t i = 1; i < count; i++) {
        SW_TRY(sw_check_apart(&operands[i], operands, i));
    }
    return SW_OK;
}

sw_status sw_check_type(const char *name, const sw_array *array, sw_type expected) {
    if (array->type != expected) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s has type %s, and must have type %s", name,
                       sw_type_name(array->type), sw_type_name(expected));
    }
    return SW_OK;
}

sw_status sw_check_sum_type(const char *name, const sw_array *array, sw_type expected) {
    const bool both_float =
        sw_type_kind_of(expected) == SW_KIND_FLOAT && sw_type_kind_of(array->type) == SW_KIND_FLOAT;
    return both_float ? SW_OK : sw_check_type(name, array, expected);
}

sw_status sw_check_shape(const char *name, const sw_array *array, int32_t ndim,
                         const int64_t *shape) {
    if (array->ndim != ndim || memcmp(array->shape, shape, (size_t)ndim * sizeof *shape) != 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s has shape %s, and must have shape %s", name,
                       sw_tuple(array->ndim, array->shape).chars, sw_tuple(ndim, shape).chars);
    }
    return SW_OK;
}

sw_status sw_check_axis(const char *name, int32_t *axis, const char *subject,
                        const sw_array *array) {
    const int32_t ndim = array->ndim;
    if (ndim == 0) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s is %" PRId32 ", for %s that has no axes", name, *axis,
                       subject);
    }
    if (*axis < -ndim || *axis >= ndim) {
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "%s is %" PRId32 ", and must be from %" PRId32 " to %" PRId32
                       " for %s of shape %s",
                       name, *axis, -ndim, ndim - 1, subject, sw_tuple(ndim, array->shape).chars);
    }
    *axis += *axis < 0 ? ndim : 0;
    return SW_OK;
}

sw_status sw_check_real(const char *name, sw_type type) {
    SW_TRY(check_is_type(name, type));
    if (sw_type_kind_of(type) == SW_KIND_COMPLEX) {
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s has type %s, and complex values can only be moved",
                       name, sw_type_name(type));
    }
    return SW_OK;
}

sw_status sw_array_count(const sw_array *array, int64_t *count) {
    SW_TRY(sw_require(count, "count"));
    sw_operand operand;
    SW_TRY(sw_check_array("array", array, SW_READ, &operand));
    *count = operand.count;
    return SW_OK;
}

sw_status sw_describe_row_major(const char *name, sw_device *device, sw_type type, int32_t ndim,
                                const int64_t *shape, sw_array *array, int64_t *count) {
    SW_TRY(sw_check_ndim(name, ndim));
    *array = (sw_array){.device = device, .type = type, .ndim = ndim};
    if (ndim > 0) {
        SW_TRY(sw_require(shape, "shape"));
        memcpy(array->shape, shape, (size_t)ndim * sizeof *shape);
    }
    SW_TRY(count_elements(name, array, count));
    int64_t stride = 1;
    for (int32_t axis = ndim - 1; axis >= 0; axis--) {
        array->strides[axis] = stride;
        /* An empty shape's partial products may overflow. */
        stride *= *count > 0 ? shape[axis] : 1;
    }
    return SW_OK;
}

sw_status sw_array_wrap(sw_device *device, void *data, sw_type type, int32_t ndim,
                        const int64_t *shape, sw_array *array) {
    SW_TRY(sw_require(array, "array"));
    sw_array described;
    int64_t count = 0;
    SW_TRY(sw_describe_row_major("array", device, type, ndim, shape, &described, &count));
    described.data = data;
    SW_TRY(sw_array_count(&described, &count));
    *array = described;
    return SW_OK;
}
