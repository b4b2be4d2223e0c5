/* Converting between DLPack's tensors and sw_array, without a copy.
 *
 * These functions are inline, so libspanwide knows nothing of DLPack. They give the cause of a
 * failure in `why`, which must not be NULL. They order no streams: see docs/embedding.md.
 *
 * It needs DLPack's own header, of version 0.6 or later (Debian's libdlpack-dev). */
#ifndef SPANWIDE_DLPACK_H
#define SPANWIDE_DLPACK_H

#include <dlpack/dlpack.h>
#include <spanwide.h>
#include <spanwide/backend.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* DLPack's headers before 1.0, which distributions still ship, lack its versioned tensor. */
#ifdef DLPACK_MAJOR_VERSION
typedef struct DLManagedTensorVersioned sw_dlpack_managed;
#else
typedef struct sw_dlpack_managed {
    struct {
        uint32_t major;
        uint32_t minor;
    } version;
    void *manager_ctx;
    void (*deleter)(struct sw_dlpack_managed *self);
    uint64_t flags;
    DLTensor dl_tensor;
} sw_dlpack_managed;
#endif

/* They lack its flags too, and the type code of booleans. */
#define SW_DLPACK_READ_ONLY 0x1U
#define SW_DLPACK_IS_COPIED 0x2U
#define SW_DLPACK_BOOL 6

#define SW_DLPACK_FAIL(why, status, ...)                                                           \
    (snprintf((why)->text, sizeof(why)->text, __VA_ARGS__), (status))

static inline sw_status sw_dlpack_explain(sw_status status, sw_reason *why) {
    return status == SW_OK ? SW_OK : SW_DLPACK_FAIL(why, status, "%.500s", sw_last_error());
}

/* ---- Devices -------------------------------------------------------------------------------- */

/* This pairs an open device with DLPack's name for its memory. Finding that name asks the driver,
 * so keep it. */
typedef struct sw_dlpack_device {
    sw_device *device;
    DLDevice place; /* This is kDLCPU, kDLCUDA or kDLROCM, or kDLExtDev for any other backend. */
} sw_dlpack_device;

/* Returns where work on this memory runs. Pinned memory is the CPU's, and managed memory its
 * GPU's. */
static inline DLDevice sw_dlpack_home(DLDevice place) {
    if (place.device_type == kDLCPU || place.device_type == kDLCUDAHost ||
        place.device_type == kDLROCMHost) {
        place.device_type = kDLCPU;
        place.device_id = 0;
    } else if (place.device_type == kDLCUDAManaged) {
        place.device_type = kDLCUDA;
    }
    return place;
}

static inline sw_status sw_dlpack_describe(sw_device *device, sw_dlpack_device *described,
                                           sw_reason *why) {
    sw_device_info info;
    memset(&info, 0, sizeof info);
    info.size = sizeof info;
    const sw_status status = sw_device_get_info(device, &info);
    if (status != SW_OK) {
        return sw_dlpack_explain(status, why);
    }
    described->device = device;
    described->place.device_type = info.host_memory                    ? kDLCPU
                                   : strcmp(info.backend, "cuda") == 0 ? kDLCUDA
                                   : strcmp(info.backend, "hip") == 0  ? kDLROCM
                                                                       : kDLExtDev;
    described->place.device_id = info.host_memory ? 0 : info.ordinal;
    return SW_OK;
}

/* Opens the device for a tensor's memory, whatever SPANWIDE_BACKEND says. Host memory gets `cpu`,
 * or `cpu_ref` where that is missing. Close it with sw_close(opened->device). */
static inline sw_status sw_dlpack_open(DLDevice place, sw_dlpack_device *opened, sw_reason *why) {
    const DLDevice home = sw_dlpack_home(place);
    char choice[32] = "cpu,cpu_ref";
    if (home.device_type == kDLCUDA || home.device_type == kDLROCM) {
        snprintf(choice, sizeof choice, "%s:%d", home.device_type == kDLCUDA ? "cuda" : "hip",
                 (int)home.device_id);
    } else if (home.device_type != kDLCPU) {
        return SW_DLPACK_FAIL(why, SW_ERROR_UNSUPPORTED, "DLPack's device type %d has no backend",
                              (int)place.device_type);
    }
    opened->place = home;
    return sw_dlpack_explain(sw_open(choice, &opened->device), why);
}

/* ---- Types ---------------------------------------------------------------------------------- */

/* The result has 0 bits for a value that is not a type. */
static inline DLDataType sw_type_to_dlpack(sw_type type) {
    const sw_type_kind kind = sw_type_kind_of(type);
    const int code = type == SW_BF16            ? kDLBfloat
                     : kind == SW_KIND_SIGNED   ? kDLInt
                     : kind == SW_KIND_UNSIGNED ? kDLUInt
                     : kind == SW_KIND_FLOAT    ? kDLFloat
                                                : kDLComplex;
    const DLDataType converted = {(uint8_t)(kind == SW_KIND_BOOL ? SW_DLPACK_BOOL : code),
                                  (uint8_t)(8 * sw_type_bytes(type)), 1};
    return converted;
}

static inline sw_status sw_type_from_dlpack(DLDataType given, sw_type *type, sw_reason *why) {
#define SW_DLPACK_TYPE(enumerator, value, name, kind, bytes) enumerator,
    const sw_type types[] = {SW_TYPES(SW_DLPACK_TYPE)};
#undef SW_DLPACK_TYPE
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        const DLDataType known = sw_type_to_dlpack(types[i]);
        if (known.code == given.code && known.bits == given.bits && given.lanes == 1) {
            *type = types[i];
            return SW_OK;
        }
    }
    return SW_DLPACK_FAIL(why, SW_ERROR_UNSUPPORTED,
                          "DLPack's type of code %d, with %d bits and %d lanes, is not supported",
                          given.code, given.bits, given.lanes);
}

/* ---- Tensors -------------------------------------------------------------------------------- */

/* Describes a tensor in the device's memory, and checks it as an input. The tensor's owner keeps
 * that memory: call its deleter only when the work that uses the array is done. */
static inline sw_status sw_array_from_dlpack(const sw_dlpack_device *on, const DLTensor *tensor,
                                             sw_array *array, sw_reason *why) {
    const DLDevice home = sw_dlpack_home(tensor->device);
    if (home.device_type != on->place.device_type || home.device_id != on->place.device_id ||
        home.device_type == kDLExtDev) {
        return SW_DLPACK_FAIL(why, SW_ERROR_ARGUMENT,
                              "the tensor is on DLPack's device (%d, %d), and cannot be used on "
                              "(%d, %d)",
                              (int)tensor->device.device_type, (int)tensor->device.device_id,
                              (int)on->place.device_type, (int)on->place.device_id);
    }
    sw_type type = SW_U8;
    sw_status status = sw_type_from_dlpack(tensor->dtype, &type, why);
    if (status != SW_OK) {
        return status;
    }
    if (tensor->byte_offset > UINTPTR_MAX - (uintptr_t)tensor->data) {
        return SW_DLPACK_FAIL(why, SW_ERROR_SIZE_OVERFLOW,
                              "byte_offset is %llu, which overflows from %p",
                              (unsigned long long)tensor->byte_offset, tensor->data);
    }
    void *data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    sw_array described;
    int64_t count = 0;
    status = sw_array_wrap(on->device, data, type, tensor->ndim, tensor->shape, &described);
    if (status == SW_OK && tensor->strides) {
        memcpy(described.strides, tensor->strides, (size_t)tensor->ndim * sizeof(int64_t));
        status = sw_array_count(&described, &count);
    }
    if (status == SW_OK) {
        *array = described;
    }
    return sw_dlpack_explain(status, why);
}

/* The tensor's shape and strides point into `array`, which must outlive it. */
static inline sw_status sw_array_to_dlpack(const sw_dlpack_device *on, sw_array *array,
                                           DLTensor *tensor, sw_reason *why) {
    int64_t count = 0;
    const sw_status status = sw_array_count(array, &count);
    if (status != SW_OK) {
        return sw_dlpack_explain(status, why);
    }
    if (array->device != on->device) {
        return SW_DLPACK_FAIL(why, SW_ERROR_ARGUMENT, "the array is on another device");
    }
    if (on->place.device_type == kDLExtDev) {
        return SW_DLPACK_FAIL(why, SW_ERROR_UNSUPPORTED,
                              "DLPack has no name for the memory of the array's backend");
    }
    tensor->data = count > 0 ? array->data : NULL;
    tensor->device = on->place;
    tensor->ndim = array->ndim;
    tensor->dtype = sw_type_to_dlpack(array->type);
    tensor->shape = array->shape;
    tensor->strides = array->strides;
    tensor->byte_offset = 0;
    return SW_OK;
}

typedef struct sw_dlpack_loan {
    sw_dlpack_managed managed;
    sw_array array;
    void (*release)(void *user);
} sw_dlpack_loan;

static inline void sw_dlpack_end_loan(sw_dlpack_managed *managed) {
    sw_dlpack_loan *loan = (sw_dlpack_loan *)managed;
    if (loan->release) {
        loan->release(managed->manager_ctx);
    }
    free(loan);
}

/* Makes a managed tensor for a consumer, with no flags. Its deleter calls release(user), if that is
 * not NULL, on any thread, and maybe while the consumer's streams still use the memory. */
static inline sw_status sw_array_lend(const sw_dlpack_device *on, const sw_array *array,
                                      void (*release)(void *user), void *user,
                                      sw_dlpack_managed **lent, sw_reason *why) {
    sw_dlpack_loan *loan = (sw_dlpack_loan *)calloc(1, sizeof *loan);
    if (!loan) {
        return SW_DLPACK_FAIL(why, SW_ERROR_OUT_OF_MEMORY, "no host memory for a tensor");
    }
    loan->array = *array;
    const sw_status status = sw_array_to_dlpack(on, &loan->array, &loan->managed.dl_tensor, why);
    if (status != SW_OK) {
        free(loan);
        return status;
    }
    loan->release = release;
    loan->managed.version.major = 1; /* Nothing here is newer than 1.0. */
    loan->managed.manager_ctx = user;
    loan->managed.deleter = sw_dlpack_end_loan;
    *lent = &loan->managed;
    return SW_OK;
}

#undef SW_DLPACK_FAIL

#endif
