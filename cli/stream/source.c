#include "cli/stream/source.h"

#include "cli/stream/file_runs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static exit_status check_joint(const host_array *first, const host_array *next) {
    if (first->type != next->type) {
        return FAIL("%s: it holds %s, but %s holds %s, and joined files need one type", next->name,
                    sw_type_name(next->type), first->name, sw_type_name(first->type));
    }
    const int32_t ndim = first->shape.ndim;
    if (ndim == 0 || next->shape.ndim != ndim ||
        memcmp(first->shape.lengths + 1, next->shape.lengths + 1,
               (size_t)(ndim - 1) * sizeof(int64_t)) != 0) {
        return FAIL("%s: it has shape %s, and %s has %s, but joined files need a first axis and "
                    "may differ only in that",
                    next->name, format_shape(&next->shape).text, first->name,
                    format_shape(&first->shape).text);
    }
    return EXIT_OK;
}

static const char *order_name(const host_array *array) {
    return array->column_major ? "Fortran" : "C";
}

static exit_status choose_order(source *self) {
    const host_array *ordered = NULL;
    for (size_t i = 0; i < self->file_count; i++) {
        const host_array *next = &self->files[i].array;
        if (!has_order(&next->shape)) {
            continue;
        }
        if (ordered != NULL && next->column_major != ordered->column_major) {
            return FAIL("%s: it is in %s order, but %s is in %s order, and joined files need one",
                        next->name, order_name(next), ordered->name, order_name(ordered));
        }
        ordered = next;
    }
    self->whole.column_major = ordered != NULL && ordered->column_major;
    return EXIT_OK;
}

static exit_status join(source *self) {
    host_array *whole = &self->whole;
    *whole = self->files[0].array;
    whole->name = self->name != NULL ? self->name : whole->name;
    self->open_ended = is_open_ended(&self->files[0]);
    for (size_t i = 1; i < self->file_count; i++) {
        const array_file *next = &self->files[i];
        TRY(check_joint(&self->files[0].array, &next->array));
        self->open_ended |= is_open_ended(next);
        int64_t *rows = &whole->shape.lengths[0];
        if (__builtin_add_overflow(*rows, next->array.shape.lengths[0], rows)) {
            return FAIL("%s: the size overflows: there are 2^63 rows or more", whole->name);
        }
    }
    TRY(choose_order(self));
    return host_array_measure(whole);
}

/* A file that stays open is quicker to read, and the usual soft limit is only 1024. */
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

exit_status source_open(source *self, const char *const *paths, size_t count,
                        const type_option *given) {
    *self = (source){.paths = paths, .files = or_exit(calloc(count, sizeof *self->files))};
    allow_many_files();
    for (size_t i = 0; i < count; i++) {
        self->file_count++;
        TRY(array_file_open(&self->files[i], paths[i], given));
        input_park(&self->files[i].input, split_operand(paths[i]).path);
    }
    if (count > 1) {
        const char *first = self->files[0].array.name;
        bool named = asprintf(&self->name, "%s and %zu more", first, count - 1) >= 0;
        self->name = or_exit(named ? self->name : NULL);
    }
    return join(self);
}

bool source_is_seekable(const source *self) {
    bool seekable = true;
    for (size_t i = 0; i < self->file_count; i++) {
        seekable &= self->files[i].input.seekable;
    }
    return seekable;
}

static int64_t rows_of(const array_file *file) {
    return is_open_ended(file) ? ENDLESS : file->array.shape.lengths[0];
}

exit_status source_read(source *self, box *wanted, void *to) {
    if (volume_of(&wanted->shape) == 0) {
        return EXIT_OK;
    }
    if (wanted->shape.ndim == 0) {
        return array_file_read(&self->files[0], 0, 1, to);
    }
    const int64_t start = wanted->origin[0];
    const int64_t end = start + wanted->shape.lengths[0];
    int64_t rows_before = 0;
    for (size_t i = 0; i < self->file_count && rows_before < end; i++) {
        array_file *file = &self->files[i];
        const int64_t first = MAX(start, rows_before);
        box part = *wanted;
        part.origin[0] = first - rows_before;
        part.shape.lengths[0] = MIN(end - rows_before, rows_of(file)) - part.origin[0];
        if (part.shape.lengths[0] > 0) {
            TRY(read_runs(file, &part, self->whole.column_major, &wanted->shape, first - start,
                          to));
        }
        rows_before += rows_of(file);
    }
    wanted->shape.lengths[0] = MAX(MIN(end, rows_before) - start, 0);
    return EXIT_OK;
}

exit_status source_check_length(source *self) {
    for (size_t i = 0; i < self->file_count; i++) {
        TRY(array_file_check_length(&self->files[i]));
    }
    return join(self);
}

exit_status source_make_seekable(source *self, size_t memory_limit) {
    for (size_t i = 0; i < self->file_count; i++) {
        TRY(array_file_make_seekable(&self->files[i], memory_limit / self->file_count));
    }
    return join(self);
}

exit_status source_prepare_pair(source *first, source *second, size_t memory_limit) {
    if (second->open_ended && first->whole.shape.ndim != 1) {
        return source_make_seekable(second, memory_limit);
    }
    return first->open_ended && second->whole.shape.ndim != 1 ? source_check_length(first)
                                                              : EXIT_OK;
}

bool source_take_shape(source *self, const host_array *like) {
    bool taken = host_array_take_shape(&self->files[0].array, like);
    self->whole.shape = self->files[0].array.shape;
    return taken;
}

void source_abandon(source *self) {
    for (size_t i = 0; i < self->file_count; i++) {
        self->files[i].input.abandoned = true;
    }
}

void source_close(source *self) {
    for (size_t i = 0; i < self->file_count; i++) {
        input_close(&self->files[i].input);
    }
    free(self->files);
    free(self->name);
    *self = (source){0};
}
