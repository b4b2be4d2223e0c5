/* This is DLPack 1.3's table of C functions, which a tensor's type offers as a capsule in its
 * attribute __dlpack_c_exchange_api__. Distributions still ship a dlpack.h without it. */
#pragma once

#include <spanwide/dlpack.h>

#define TENSOR_EXCHANGE_ATTRIBUTE "__dlpack_c_exchange_api__"
#define TENSOR_EXCHANGE_CAPSULE "dlpack_exchange_api"

/* No function waits for a stream. Each returns 0, or else -1; those after the first then have set
 * a Python exception. */
typedef struct tensor_exchange {
    uint32_t major; /* The rest is laid out so if this is 1. */
    uint32_t minor;
    const struct tensor_exchange *older;
    int (*allocate)(DLTensor *prototype, sw_dlpack_managed **made, void *context,
                    void (*set_error)(void *context, const char *kind, const char *message));
    int (*share)(void *object, sw_dlpack_managed **shared);
    int (*adopt)(sw_dlpack_managed *tensor, void **object);
    /* This may be NULL. The shape and the strides are the object's own, and change with it. */
    int (*describe)(void *object, DLTensor *tensor);
    int (*current_stream)(DLDeviceType type, int32_t number, void **stream);
} tensor_exchange;
