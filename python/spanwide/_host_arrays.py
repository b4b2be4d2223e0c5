"""Host arrays that come as buffers, or that NumPy has to convert."""

import importlib
from typing import Any

from . import _native
from ._array import Array
from ._device import Device
from ._dtypes import BFLOAT16, numpy_dtype
from ._frameworks import library_of
from ._masks import refuse_missing

_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__")


def _is_buffer(given: Any) -> bool:
    try:
        memoryview(given).release()
    except TypeError:
        return False
    return True


def is_convertible(given: object) -> bool:
    return any(hasattr(type(given), name) or hasattr(given, name) for name in _PROTOCOLS)


def in_place(given: Any, device: Device) -> Array:
    """The array's own memory. Byte order, alignment or strides that do not suit are an error."""
    dtype = numpy_dtype(given)
    if dtype is BFLOAT16:  # No buffer can have that type.
        given = given.view("uint16")
    try:
        memory = memoryview(given)
    except TypeError:
        raise TypeError(
            f"a {type(given).__name__} is not an array that lends its memory: "
            "it has neither __dlpack__ nor a buffer"
        ) from None
    return _native.from_buffer(device, memory, dtype.code if dtype else 0)


def _check_columns(frame: Any, table: Any) -> None:
    """A table takes one type for all its columns, and a float may not hold a 64-bit integer."""
    for position, (label, column) in enumerate(frame.items()):
        if column.dtype.kind in "iu" and table.dtype.kind in "fc":
            values = table[:, position]
            is_large = abs(values) >= 2**53
            if column.to_numpy()[is_large].tolist() != values[is_large].tolist():
                raise ValueError(
                    f"the column {label!r} has integers that {table.dtype}, the type of the whole "
                    "table, cannot hold exactly: pass the columns one by one"
                )


def _to_numpy(given: Any) -> Any:
    array = importlib.import_module("numpy").asanyarray(given)
    refuse_missing(array)  # A netCDF variable, for one, turns into a masked array.
    if library_of(given) == "pandas" and array.ndim == 2:
        _check_columns(given, array)
    return array


def converted(given: Any, device: Device, may_copy: bool) -> Array:
    """The elements that `numpy.asarray` finds, copied only if they cannot be read in place."""
    array = _to_numpy(given)
    if not may_copy and array.size > 0:
        # Two conversions meet only if both are the array's own memory.
        if not importlib.import_module("numpy").may_share_memory(array, _to_numpy(given)):
            raise ValueError(f"copy is False, and a {type(given).__name__} has to be copied")
    has_whole_strides = all(stride % (array.itemsize or 1) == 0 for stride in array.strides)
    if not (array.dtype.isnative and array.flags.aligned and has_whole_strides):
        if not may_copy:
            raise ValueError("copy is False, and the byte order, alignment or strides need a copy")
        array = array.astype(array.dtype.newbyteorder("="), order="C")
    return in_place(array, device)


def read(given: Any, device: Device, may_copy: bool) -> Array:
    """Takes an input. NumPy is not imported for a buffer that suits."""
    try:
        return in_place(given, device)
    except (TypeError, ValueError, BufferError):
        if not (is_convertible(given) or _is_buffer(given)):
            raise
    return converted(given, device, may_copy)
