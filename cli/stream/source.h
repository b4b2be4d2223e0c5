/* A source is an array that is read a box at a time, from files joined along its first axis. */
#pragma once

#include "cli/io/array_file.h"
#include "cli/stream/box.h"

/* An open-ended source is planned with this length, whose bytes stay under 2^63. */
#define ENDLESS (INT64_MAX / 16)

typedef struct source {
    host_array whole; /* It has no data. */
    bool open_ended;  /* It has one axis, whose length is not yet known. */
    const char *const *paths;
    array_file *files;
    size_t file_count;
    char *name;
} source;

/* Close it whether or not this succeeds. */
exit_status source_open(source *self, const char *const *paths, size_t count,
                        const type_option *given);

/* Threads may read any boxes of a seekable source at once. Any other is read in storage order. */
bool source_is_seekable(const source *self);

/* The box's elements are packed in the order of `whole`. If the source has one axis and ends before
 * the box does, the box is cut off there. */
exit_status source_read(source *self, box *wanted, void *to);

/* Reads on to the end of any pipes, and checks their lengths. It is then not open-ended. */
exit_status source_check_length(source *self);

/* Its pipes go to spools, which share `memory_limit`, and their lengths are checked. */
exit_status source_make_seekable(source *self, size_t memory_limit);

/* Only arrays of one axis can be read side by side without knowing their lengths, so for any others
 * this finds those. If `first` was open-ended, it is then used up, and the shapes differ. */
exit_status source_prepare_pair(source *first, source *second, size_t memory_limit);

/* This is host_array_take_shape for a source of one file. */
bool source_take_shape(source *self, const host_array *like);

/* Ends the wait of a thread that reads it. */
void source_abandon(source *self);

/* It takes a zeroed one too. */
void source_close(source *self);
