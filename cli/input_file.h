/* The bytes of a file: mapped where possible, and otherwise read only as far as they are needed. */
#ifndef SPANWIDE_CLI_INPUT_FILE_H
#define SPANWIDE_CLI_INPUT_FILE_H

#include "host_array.h"

typedef struct input_file {
    const char *name;
    storage memory; /* the first memory.size bytes of the file */
    bool complete;  /* there are no more */
    size_t capacity;
    int descriptor;
} input_file;

/* "-" is standard input. */
exit_status input_open(input_file *file, const char *path);

/* Reads until there are at least `size` bytes or the file ends. The bytes may move. */
exit_status input_read_to(input_file *file, size_t size);

/* Whether the bytes read so far have `text` at `offset`. */
bool input_has(const input_file *file, size_t offset, const char *text);

/* Also releases file->memory, unless the caller has taken and zeroed it. */
void input_close(input_file *file);

#endif
