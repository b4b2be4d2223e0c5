#include "partition.h"

#include "number.h"

#include <inttypes.h>

exit_status partition_add_axis(partition *parts, const char *text) {
    if (parts->given_axis_count == SW_MAX_DIMS) {
        return FAIL_USAGE("--axis is given more than %d times, and no array has more axes",
                          SW_MAX_DIMS);
    }
    return parse_integer_option("--axis", text, -SW_MAX_DIMS, SW_MAX_DIMS - 1,
                                &parts->given_axes[parts->given_axis_count++]);
}

static exit_status resolve_axes(partition *parts, const host_array *input) {
    int32_t ndim = input->shape.ndim;
    for (size_t i = 0; i < parts->given_axis_count; i++) {
        int64_t given = parts->given_axes[i];
        int64_t axis = given < 0 ? given + ndim : given;
        if (axis < 0 || axis >= ndim) {
            return FAIL_USAGE("--axis %" PRId64 " is out of range: %s has shape %s", given,
                              input->name, format_shape(&input->shape).text);
        }
        if (parts->axes >> axis & 1U) {
            return FAIL_USAGE("--axis %" PRId64 " repeats axis %" PRId64 " of %s", given, axis,
                              input->name);
        }
        parts->axes |= 1U << axis;
    }
    parts->empty_axis = -1;
    for (int32_t axis = 0; axis < ndim; axis++) {
        int64_t length = input->shape.lengths[axis];
        if (parts->axes != 0 && !(parts->axes >> axis & 1U)) {
            parts->results.lengths[parts->results.ndim++] = length;
        } else if (length == 0 && parts->offsets_path == NULL) {
            parts->empty_axis = axis;
        }
    }
    return EXIT_OK;
}

static void report_axes(job *self, uint32_t axes) {
    json_t *list = json_array();
    for (int32_t axis = 0; axis < SW_MAX_DIMS; axis++) {
        if (axes >> axis & 1U) {
            json_array_append_new(list, json_integer(axis));
        }
    }
    json_object_set_new(self->report, "axes", list);
}

/* The library takes no offsets narrower than 32 bits. */
static exit_status widen_to_i32(host_array *offsets) {
    host_array wide = {.name = offsets->name, .type.stored = SW_I32, .shape = offsets->shape};
    TRY(host_array_allocate(&wide));
    for (int64_t i = 0; i < wide.count; i++) {
        ((int32_t *)wide.data)[i] =
            (int32_t)element_value(offsets->type.stored, host_array_at(offsets, i));
    }
    storage_release(&offsets->memory);
    *offsets = wide;
    return EXIT_OK;
}

static exit_status load_offsets(partition *parts, job *self, const host_array *input) {
    if (input->shape.ndim != 1) {
        return FAIL("%s: it has shape %s, and --offsets divides only an array of one dimension",
                    input->name, format_shape(&input->shape).text);
    }
    TRY(job_load(self, "offsets", parts->offsets_path, &parts->offsets_dtype, &parts->offsets));
    host_array *offsets = parts->offsets;
    if (offsets->type.boolean || !is_integer_type(offsets->type.stored)) {
        return FAIL("%s: offsets must have an integer type, not %s", offsets->name,
                    element_type_name(offsets->type));
    }
    if (offsets->shape.ndim != 1 || offsets->count == 0) {
        return FAIL("%s: it has shape %s, and the offsets of N segments need (N + 1,)",
                    offsets->name, format_shape(&offsets->shape).text);
    }
    parts->results = (array_shape){1, {offsets->count - 1}};
    return element_bytes(offsets->type) < sizeof(int32_t) ? widen_to_i32(offsets) : EXIT_OK;
}

exit_status partition_resolve(partition *parts, job *self, const host_array *input) {
    TRY(resolve_axes(parts, input));
    if (parts->axes != 0) {
        report_axes(self, parts->axes);
    }
    return parts->offsets_path != NULL ? load_offsets(parts, self, input) : EXIT_OK;
}

void partition_explain(const partition *parts, const host_array *input, const sw_fault *fault) {
    const host_array *offsets = parts->offsets;
    /* The position comes from a plugin, which may be the thing under test. */
    bool known = fault->position >= 0 && fault->position < offsets->count - 1;
    number_text ends[2] = {{"unknown"}, {"unknown"}};
    for (int64_t i = 0; known && i < 2; i++) {
        ends[i] = format_element(offsets->type.stored, host_array_at(offsets, fault->position + i));
    }
    print_error("%s: %" PRIu64 " %s bad offsets. The first, segment %" PRId64
                ", runs from %s to %s, but offsets must not descend and must lie in [0, %" PRId64
                "], the extent of %s",
                offsets->name, fault->count, fault->count == 1 ? "segment has" : "segments have",
                fault->position, ends[0].text, ends[1].text, input->count, input->name);
}
