#include "array_file.h"

#include "npy.h"

#include <string.h>
#include <strings.h>

static bool has_extension(const char *name, const char *extension) {
    const char *dot = strrchr(name, '.');
    return dot != NULL && strcasecmp(dot, extension) == 0;
}

/* Raw data can begin like a zip archive by chance, so the first member must be a .npy file. */
static exit_status refuse_npz(input_file *file) {
    enum {
        NAME_LENGTH_OFFSET = 26,
        NAME_OFFSET = 30
    };
    bool zip = input_has(file, 0, "PK\3\4") || input_has(file, 0, "PK\5\6");
    bool npz = zip && has_extension(file->name, ".npz");
    TRY(input_read_to(file, zip ? NAME_OFFSET : 0));
    if (zip && file->memory.size >= NAME_OFFSET) {
        const unsigned char *length = file->memory.bytes + NAME_LENGTH_OFFSET;
        size_t name_end = NAME_OFFSET + (size_t)(length[0] | length[1] << 8);
        TRY(input_read_to(file, name_end));
        npz = npz || input_has(file, name_end - strlen(".npy"), ".npy");
    }
    if (npz) {
        return FAIL("%s: it is an .npz archive, not a .npy file; unzip it, or pass one array as "
                    "<(unzip -p ARCHIVE NAME.npy)",
                    file->name);
    }
    return EXIT_OK;
}

static exit_status read_raw(input_file *file, const type_option *given, host_array *array) {
    TRY(refuse_npz(file));
    /* Reading a damaged .npy file as raw bytes would give a wrong answer in silence. */
    bool named_npy = has_extension(file->name, ".npy");
    if (named_npy || given->type.stored == 0) {
        size_t size = file->memory.size;
        if (size == 0) {
            return FAIL("%s: it is empty, with no .npy header", file->name);
        }
        if (size < strlen(NPY_MAGIC) && memcmp(file->memory.bytes, NPY_MAGIC, size) == 0) {
            return FAIL("%s: truncated inside the .npy header, at byte %zu", file->name, size);
        }
        return FAIL("%s: not a .npy file; to read raw bytes, give %s%s", file->name, given->name,
                    named_npy ? " and a name that does not end in .npy" : "");
    }
    TRY(input_read_to(file, SIZE_MAX));
    size_t width = element_bytes(given->type);
    if (file->memory.size % width != 0) {
        return FAIL("%s: its %zu bytes are not a whole number of %s elements, of %zu bytes each",
                    file->name, file->memory.size, element_type_name(given->type), width);
    }
    array->type = given->type;
    array->shape = (array_shape){1, {(int64_t)(file->memory.size / width)}};
    array->raw = true;
    return host_array_measure(array);
}

static exit_status check_given_type(const char *name, const npy_header *header,
                                    const type_option *given) {
    bool opaque = header->type.stored == SW_BF16;
    if (opaque && given->type.stored != SW_BF16) {
        return FAIL("%s: its descr '%s' says only that elements have 2 bytes; if they are "
                    "bfloat16, give %s bf16",
                    name, header->descr, given->name);
    }
    if (given->type.stored != 0 && !same_element_type(given->type, header->type)) {
        return FAIL("%s: %s %s contradicts its header, which says %s ('%s')", name, given->name,
                    element_type_name(given->type), element_type_name(header->type), header->descr);
    }
    return EXIT_OK;
}

static exit_status read_npy(input_file *file, const type_option *given, npy_header *header,
                            host_array *array) {
    TRY(npy_read_header(file, header));
    TRY(check_given_type(file->name, header, given));
    array->type = header->type;
    array->shape = header->shape;
    array->column_major = header->fortran_order;
    TRY(host_array_measure(array));

    size_t end = header->data_offset + array->bytes;
    TRY(input_read_to(file, end + strlen(NPY_MAGIC)));
    if (input_has(file, end, NPY_MAGIC)) {
        return FAIL("%s: it holds more than one array; save each to its own file", file->name);
    }
    if (file->memory.size != end) {
        return FAIL("%s: %s: the header says %s of shape %s, which is %zu bytes, but %s%zu follow",
                    file->name,
                    file->memory.size < end ? "truncated, or its header is wrong"
                                            : "longer than it should be",
                    element_type_name(array->type), format_shape(&array->shape).text, array->bytes,
                    file->complete ? "" : "at least ", file->memory.size - header->data_offset);
    }
    return EXIT_OK;
}

static void swap_bytes(unsigned char *to, const unsigned char *from, size_t bytes, size_t width) {
    for (size_t i = 0; i < bytes; i++) {
        to[i] = from[i ^ (width - 1)];
    }
}

/* NumPy takes any nonzero byte as True, and Pillow's bool arrays do hold 255. */
static bool has_wide_booleans(const host_array *array) {
    unsigned char bits = 0;
    for (size_t i = 0; array->type.boolean && i < array->bytes; i++) {
        bits |= array->data[i];
    }
    return bits > 1;
}

/* Keeps the file's own bytes where the library can use them as they are, and otherwise copies. */
static exit_status adopt_data(input_file *file, const npy_header *header, host_array *array) {
    size_t scalar = element_bytes(array->type);
    scalar /= sw_type_kind_of(array->type.stored) == SW_KIND_COMPLEX ? 2 : 1;
    bool swapped = header->byte_swapped && scalar > 1;
    unsigned char *from = file->memory.bytes + header->data_offset;
    array->data = from;
    if (!swapped && (uintptr_t)from % scalar == 0 && !has_wide_booleans(array)) {
        array->memory = file->memory;
        file->memory = (storage){0};
        return EXIT_OK;
    }
    TRY(host_array_allocate(array));
    if (swapped) {
        swap_bytes(array->data, from, array->bytes, scalar);
    } else if (array->type.boolean) {
        for (size_t i = 0; i < array->bytes; i++) {
            array->data[i] = from[i] != 0;
        }
    } else {
        memcpy(array->data, from, array->bytes);
    }
    return EXIT_OK;
}

static exit_status read_array(input_file *file, const type_option *given, host_array *array) {
    npy_header header = {0};
    array->name = file->name;
    TRY(input_read_to(file, strlen(NPY_MAGIC)));
    TRY(input_has(file, 0, NPY_MAGIC) ? read_npy(file, given, &header, array)
                                      : read_raw(file, given, array));
    return adopt_data(file, &header, array);
}

exit_status load_array(const char *path, const type_option *given, host_array *array) {
    *array = (host_array){0};
    input_file file;
    TRY(input_open(&file, path));
    exit_status status = read_array(&file, given, array);
    input_close(&file);
    return status;
}
