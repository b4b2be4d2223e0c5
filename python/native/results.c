/* The arrays that a call writes: new ones, those that it is given, and their backups. */
#include "python/native/native.h"

typedef struct allocation {
    array_object *made;
    bool zeroed;
} allocation;

static sw_status allocate(sw_stream *stream, void *work) {
    const allocation *asked = work;
    array_object *made = asked->made;
    /* What could not be reused is freed first, so that the pool can use it. */
    const sw_status status = storage_collect(&made->device->memory, stream, false);
    return status == SW_OK ? storage_allocate(made->storage, &made->device->memory, stream,
                                              asked->zeroed, &made->array)
                           : status;
}

static sw_status clear(sw_stream *stream, void *array) {
    static const uint64_t zero[2]; /* This is as wide as any element. */
    return sw_fill(stream, array, zero);
}

array_object *call_allocate(call_object *call, const dimensions *shape, sw_type type, bool zeroed) {
    sw_array wanted = {.type = type, .ndim = shape->count};
    memcpy(wanted.shape, shape->at, sizeof wanted.shape);
    storage *reused = storage_reuse(&call->device->memory, &wanted);
    storage *memory = reused ? reused : storage_new(NULL, NULL);
    array_object *made = memory ? call_keep(call, new_array(call->device, &wanted, memory))
                                : (void *)PyErr_NoMemory();
    if (!made) {
        return NULL;
    }
    if (reused) {
        call->unwaited = call->on->faultless; /* The wait also frees the other dead results. */
        return !zeroed || call_queue(call, clear, &made->array) ? made : NULL;
    }
    allocation asked = {made, zeroed};
    /* The host's malloc is quicker than giving up the GIL. */
    const bool is_made =
        is_host(call->device) && !zeroed && allocate(call->on->faultless, &asked) == SW_OK;
    return is_made || call_queue(call, allocate, &asked) ? made : NULL;
}

array_object *call_output(call_object *call, const dimensions *shape, sw_type type,
                          array_object *out) {
    if (!out) {
        return call_allocate(call, shape, type, false);
    }
    const sw_array *given = &out->array;
    if (given->ndim != shape->count ||
        memcmp(given->shape, shape->at, (size_t)shape->count * sizeof(int64_t)) != 0) {
        PyObject *has = call_keep(call, tuple_of(given->ndim, given->shape));
        PyObject *needs = has ? call_keep(call, tuple_of(shape->count, shape->at)) : NULL;
        if (needs) {
            PyErr_Format(PyExc_ValueError, "out has shape %S, and the result has %S", has, needs);
        }
        return NULL;
    }
    if (given->type != type) {
        PyErr_Format(PyExc_TypeError, "out is %S, and the result is %S", dtype_name(given->type),
                     dtype_name(type));
        return NULL;
    }
    return out;
}

bool call_restore_on_error(call_object *call, array_object *written) {
    const dimensions shape = shape_of(&written->array);
    array_object *backup = call_allocate(call, &shape, written->array.type, false);
    if (!backup || !call_copy(call, &backup->array, &written->array)) {
        return false;
    }
    for (int32_t i = 0; i < call->written_count; i++) {
        call->backups[i] = call->written[i] == written ? backup : call->backups[i];
    }
    return true;
}
