/* The command's reader of array files. A file and a pipe must give the same array or both a reason,
 * and what is read must survive being written. */
#include "fuzz.h"

#include "array_file.h"
#include "npy.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    PIPE_ROOM = 1 << 16
};

static bool loads(int descriptor, sw_type given, host_array *array) {
    char path[32];
    held_error error;
    error.text[0] = '\0';
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    hold_errors(&error);
    const bool loaded =
        load_array(path, &(type_option){"--dtype", {given, false}}, array) == EXIT_OK;
    hold_errors(NULL);
    array->name = NULL;
    close(descriptor);
    REQUIRE(loaded ? error.text[0] == '\0' : strncmp(error.text, path, strlen(path)) == 0);
    for (const char *letter = error.text; *letter; letter++) {
        REQUIRE(*letter >= ' ' && *letter <= '~'); /* a file must not drive the terminal */
    }
    return loaded;
}

static int as_file(const void *bytes, size_t size) {
    const int file = memfd_create("input", 0);
    REQUIRE(write(file, bytes, size) == (ssize_t)size);
    return file;
}

static int as_pipe(const void *bytes, size_t size) {
    int ends[2];
    REQUIRE(pipe(ends) == 0 && write(ends[1], bytes, size) == (ssize_t)size);
    close(ends[1]);
    return ends[0];
}

static void require_same(const host_array *one, const host_array *other) {
    REQUIRE(same_element_type(one->type, other->type) && one->bytes == other->bytes);
    REQUIRE(strcmp(format_shape(&one->shape).text, format_shape(&other->shape).text) == 0);
    REQUIRE(one->bytes == 0 || memcmp(one->data, other->data, one->bytes) == 0);
}

static void check_loaded(const host_array *array, const uint8_t *data, size_t size) {
    sw_array view;
    int64_t count = 0;
    REQUIRE_OK(host_array_view(array, NULL, array->data, &view));
    REQUIRE_OK(sw_array_count(&view, &count));
    REQUIRE(count == array->count && (size_t)count * element_bytes(array->type) == array->bytes);
    /* Every byte is the header's or an element's. */
    const size_t header = array->raw ? 0 : (data[6] == 1 ? 10U : 12U) + data[8] + 256U * data[9];
    REQUIRE(header + array->bytes == size);

    host_array again;
    const int file = memfd_create("written", 0);
    FILE *stream = fdopen(dup(file), "w");
    REQUIRE(stream != NULL);
    npy_write_header(stream, array);
    REQUIRE(array->bytes == 0 || fwrite(array->data, array->bytes, 1, stream) == 1);
    REQUIRE(fclose(stream) == 0);
    REQUIRE(loads(file, array->type.stored == SW_BF16 ? SW_BF16 : 0, &again));
    require_same(array, &again);
    storage_release(&again.memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const sw_type given[] = {0, SW_BF16};
    for (size_t i = 0; size < PIPE_ROOM && i < COUNT_OF(given); i++) {
        host_array mapped, piped;
        const bool loaded = loads(as_file(data, size), given[i], &mapped);
        REQUIRE(loads(as_pipe(data, size), given[i], &piped) == loaded);
        if (loaded) {
            require_same(&mapped, &piped);
            REQUIRE(mapped.column_major == piped.column_major);
            check_loaded(&mapped, data, size);
        }
        storage_release(&mapped.memory);
        storage_release(&piped.memory);
    }
    return 0;
}
