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

static exit_status describe_raw(input_file *file, const type_option *given, host_array *array) {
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
    array->type = given->type;
    array->shape = (array_shape){1, {0}};
    array->raw = true;
    return EXIT_OK;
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

static exit_status describe_npy(array_file *file, const type_option *given) {
    npy_header header;
    TRY(npy_read_header(&file->input, &header));
    TRY(check_given_type(file->input.name, &header, given));
    file->array.type = header.type;
    file->array.shape = header.shape;
    file->array.column_major = header.fortran_order;
    file->data_offset = header.data_offset;
    file->byte_swapped = header.byte_swapped;
    return host_array_measure(&file->array);
}

exit_status array_file_open(array_file *file, const char *path, const type_option *given) {
    *file = (array_file){0};
    input_file *input = &file->input;
    TRY(input_open(input, path));
    file->array.name = input->name;
    TRY(input_read_to(input, strlen(NPY_MAGIC)));
    TRY(input_has(input, 0, NPY_MAGIC) ? describe_npy(file, given)
                                       : describe_raw(input, given, &file->array));
    return input->complete ? array_file_settle(file) : EXIT_OK;
}

static exit_status measure_raw(const input_file *input, host_array *array) {
    size_t width = element_bytes(array->type);
    if (input->size % width != 0) {
        return FAIL("%s: its %zu bytes are not a whole number of %s elements, of %zu bytes each",
                    input->name, input->size, element_type_name(array->type), width);
    }
    array->shape.lengths[0] = (int64_t)(input->size / width);
    return host_array_measure(array);
}

static size_t end_of_data(const array_file *file) {
    return file->array.raw ? FAR_OFFSET : file->data_offset + file->array.bytes;
}

/* Enough of the file to tell what follows the array. */
static size_t bytes_to_settle(const array_file *file) {
    return end_of_data(file) + (file->array.raw ? 0 : strlen(NPY_MAGIC));
}

static exit_status check_length(const array_file *file, const char *following) {
    const input_file *input = &file->input;
    const host_array *array = &file->array;
    if (strcmp(following, NPY_MAGIC) == 0) {
        return FAIL("%s: it holds more than one array; save each to its own file", input->name);
    }
    if (input->size != end_of_data(file)) {
        return FAIL("%s: %s: the header says %s of shape %s, which is %zu bytes, but %s%zu follow",
                    input->name,
                    input->size < end_of_data(file) ? "truncated, or its header is wrong"
                                                    : "longer than it should be",
                    element_type_name(array->type), format_shape(&array->shape).text, array->bytes,
                    input->complete ? "" : "at least ", input->size - file->data_offset);
    }
    return EXIT_OK;
}

exit_status array_file_settle(array_file *file) {
    if (file->settled) {
        return EXIT_OK;
    }
    char following[sizeof NPY_MAGIC] = "";
    size_t got = 0;
    TRY(input_read_at(&file->input, end_of_data(file), following, strlen(NPY_MAGIC), &got));
    TRY(file->array.raw ? measure_raw(&file->input, &file->array) : check_length(file, following));
    file->settled = true;
    return EXIT_OK;
}

exit_status array_file_keep(array_file *file, size_t memory_limit) {
    TRY(input_keep(&file->input, bytes_to_settle(file), memory_limit));
    return array_file_settle(file);
}

static size_t scalar_bytes(element_type type) {
    return element_bytes(type) / (sw_type_kind_of(type.stored) == SW_KIND_COMPLEX ? 2 : 1);
}

static bool is_swapped(const array_file *file) {
    return file->byte_swapped && scalar_bytes(file->array.type) > 1;
}

static void swap_bytes(void *data, size_t bytes, size_t width) {
    for (uint16_t *at = data; width == 2 && at < (uint16_t *)data + bytes / 2; at++) {
        *at = __builtin_bswap16(*at);
    }
    for (uint32_t *at = data; width == 4 && at < (uint32_t *)data + bytes / 4; at++) {
        *at = __builtin_bswap32(*at);
    }
    for (uint64_t *at = data; width == 8 && at < (uint64_t *)data + bytes / 8; at++) {
        *at = __builtin_bswap64(*at);
    }
}

exit_status array_file_read(array_file *file, int64_t first, int64_t count, void *to) {
    const element_type type = file->array.type;
    const size_t bytes = (size_t)count * element_bytes(type);
    size_t got = 0;
    TRY(input_read_at(&file->input, file->data_offset + (size_t)first * element_bytes(type), to,
                      bytes, &got));
    if (is_swapped(file)) {
        swap_bytes(to, got, scalar_bytes(type));
    } else if (type.boolean) {
        /* NumPy takes any nonzero byte as True, and Pillow's bool arrays do hold 255. */
        for (unsigned char *at = to; at < (unsigned char *)to + got; at++) {
            *at = *at != 0;
        }
    }
    return got < bytes ? array_file_settle(file) : EXIT_OK;
}

static bool has_wide_booleans(const host_array *array) {
    unsigned char bits = 0;
    for (size_t i = 0; array->type.boolean && i < array->bytes; i++) {
        bits |= array->data[i];
    }
    return bits > 1;
}

/* Keeps the file's own bytes where the library can use them as they are, and otherwise copies. */
static exit_status load_data(array_file *file, host_array *array) {
    storage *memory = &file->input.memory;
    TRY(input_load(&file->input, bytes_to_settle(file)));
    TRY(array_file_settle(file));
    *array = file->array;
    array->data = memory->bytes + file->data_offset;
    if (!is_swapped(file) && (uintptr_t)array->data % scalar_bytes(array->type) == 0 &&
        !has_wide_booleans(array)) {
        array->memory = *memory;
        *memory = (storage){0};
        return EXIT_OK;
    }
    TRY(host_array_allocate(array));
    return array_file_read(file, 0, array->count, array->data);
}

exit_status load_array(const char *path, const type_option *given, host_array *array) {
    *array = (host_array){0};
    array_file file;
    exit_status status = array_file_open(&file, path, given);
    if (status == EXIT_OK) {
        status = load_data(&file, array);
    }
    input_close(&file.input);
    return status;
}
