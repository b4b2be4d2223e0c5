/* Loads an array from a .npy file or from raw bytes. */
#ifndef SPANWIDE_CLI_ARRAY_FILE_H
#define SPANWIDE_CLI_ARRAY_FILE_H

#include "host_array.h"

/* What the user said, or could say, about a file's type. */
typedef struct type_option {
    const char *name; /* such as "--dtype" */
    element_type type;
} type_option;

/* Release array->memory afterwards, whether or not this succeeds. */
exit_status load_array(const char *path, const type_option *given, host_array *array);

#endif
