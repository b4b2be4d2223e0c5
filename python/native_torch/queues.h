/* These run an operation on PyTorch's tensors: at once on the host, and on a GPU by queueing it on
 * PyTorch's current stream. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "python/native/tensor_exchange.h"

#include <stdbool.h>

/* The module's start sets these. */
typedef struct torch_facts {
    const tensor_exchange *exchange;
    PyTypeObject *tensor_type;
    PyObject *refused; /* This exception says that nothing was changed. */
    PyObject *bad_index;
    PyObject *out_of_memory;
    PyObject *late_faults; /* This list has the exceptions for faults that GPUs have reported. */
} torch_facts;

extern torch_facts torch;

typedef struct torch_device torch_device;

/* This describes a tensor. The first one of a call sets `*on`, and the others must be there too. On
 * failure it sets an exception. */
bool describe_tensor(PyObject *tensor, torch_device **on, sw_array *array);

/* It runs without the GIL. */
typedef sw_status (*torch_queuer)(sw_stream *stream, const void *work);

/* This gives None. On a GPU it may also add to the late faults. */
PyObject *run_for_torch(torch_device *on, torch_queuer queue, const void *work, bool can_fault);

typedef struct torch_index {
    const sw_array *array;
    int64_t length; /* It is that of the indexed axis. */
} torch_index;

/* This does the same, and on the host it also names a bad index. */
PyObject *run_with_index(torch_device *on, torch_queuer queue, const void *work, torch_index index);

/* This waits for each GPU that has had work which can fault, and adds to the late faults. */
PyObject *find_late_faults(void);
