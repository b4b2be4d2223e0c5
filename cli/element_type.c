#include "element_type.h"

#include <string.h>
#include <strings.h>

static const struct {
    element_type type;
    const char *numpy_name;
    const char *npy_code;
} types[] = {
    {{SW_I8, false}, "int8", "i1"},       {{SW_I16, false}, "int16", "i2"},
    {{SW_I32, false}, "int32", "i4"},     {{SW_I64, false}, "int64", "i8"},
    {{SW_U8, false}, "uint8", "u1"},      {{SW_U16, false}, "uint16", "u2"},
    {{SW_U32, false}, "uint32", "u4"},    {{SW_U64, false}, "uint64", "u8"},
    {{SW_F16, false}, "float16", "f2"},   {{SW_BF16, false}, "bfloat16", "V2"},
    {{SW_F32, false}, "float32", "f4"},   {{SW_F64, false}, "float64", "f8"},
    {{SW_C64, false}, "complex64", "c8"}, {{SW_C128, false}, "complex128", "c16"},
    {{SW_U8, true}, "bool", "b1"},
};

const char *element_type_name(element_type type) {
    return type.boolean ? "bool" : sw_type_name(type.stored);
}

size_t element_bytes(element_type type) {
    return sw_type_bytes(type.stored);
}

bool same_element_type(element_type a, element_type b) {
    return a.stored == b.stored && a.boolean == b.boolean;
}

bool is_integer_type(sw_type type) {
    sw_type_kind kind = sw_type_kind_of(type);
    return kind == SW_KIND_SIGNED || kind == SW_KIND_UNSIGNED;
}

exit_status parse_element_type(const char *option, const char *text, element_type *type) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcasecmp(text, element_type_name(types[i].type)) == 0 ||
            strcasecmp(text, types[i].numpy_name) == 0) {
            *type = types[i].type;
            return EXIT_OK;
        }
    }
#define LISTED(enumerator, value, name, kind, bytes) name " "
    return FAIL_USAGE("%s: unknown type '%s'. The types are %sbool, and NumPy's names for them, "
                      "such as float32",
                      option, text, SW_TYPES(LISTED));
#undef LISTED
}

const char *npy_code_of(element_type type) {
    size_t i = 0;
    while (!same_element_type(types[i].type, type)) {
        i++;
    }
    return types[i].npy_code;
}

element_type type_of_npy_code(const char *code) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcmp(code, types[i].npy_code) == 0) {
            return types[i].type;
        }
    }
    return (element_type){0};
}
