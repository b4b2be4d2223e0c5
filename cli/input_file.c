#include "input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 1 << 16
};

static exit_status fail_to_read(const input_file *file) {
    return FAIL("cannot read %s: %s", file->name, strerror(errno));
}

exit_status input_open(input_file *file, const char *path) {
    bool standard = strcmp(path, "-") == 0;
    *file = (input_file){
        .name = standard ? "standard input" : path,
        .descriptor = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
    };
    if (file->descriptor < 0) {
        return fail_to_read(file);
    }
    struct stat facts;
    if (fstat(file->descriptor, &facts) == 0 && S_ISREG(facts.st_mode) &&
        lseek(file->descriptor, 0, SEEK_CUR) == 0) {
        size_t size = (size_t)facts.st_size;
        void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
        if (bytes != MAP_FAILED) {
            file->memory = (storage){.bytes = bytes, .size = size, .mapped = true};
            file->complete = true;
        }
    }
    return EXIT_OK;
}

/* Memory grows with what has arrived, not with what a header promises. */
static exit_status make_room(input_file *file) {
    size_t capacity = file->capacity + file->capacity / 4 + FIRST_CAPACITY;
    unsigned char *bytes = realloc(file->memory.bytes, capacity);
    if (bytes == NULL) {
        return FAIL("%s: out of memory after reading %zu bytes", file->name, file->memory.size);
    }
    file->memory.bytes = bytes;
    file->capacity = capacity;
    return EXIT_OK;
}

exit_status input_read_to(input_file *file, size_t size) {
    storage *memory = &file->memory;
    while (!file->complete && memory->size < size) {
        if (memory->size == file->capacity) {
            TRY(make_room(file));
        }
        ssize_t got =
            read(file->descriptor, memory->bytes + memory->size, file->capacity - memory->size);
        if (got < 0) {
            return fail_to_read(file);
        }
        memory->size += (size_t)got;
        file->complete = got == 0;
    }
    return EXIT_OK;
}

bool input_has(const input_file *file, size_t offset, const char *text) {
    size_t length = strlen(text);
    return file->memory.size >= offset + length &&
           memcmp(file->memory.bytes + offset, text, length) == 0;
}

void input_close(input_file *file) {
    storage_release(&file->memory);
    close(file->descriptor);
}
