"""Making arrays, and filling and copying them."""

import numbers

from . import _native
from ._arguments import ShapeLike
from ._array import Array, from_bytes
from ._native import Call
from ._operands import ArrayLike, settled
from ._device import HOST, Device
from ._dtypes import FLOAT64, dtype_of
from ._masks import refuse_missing
from ._values import from_values


def asarray(
    a: ArrayLike, dtype: object = None, *, device: object = None, copy: bool | None = None
) -> Array:
    """`a` as an Array, on its own device or on `device`, in the same memory if it can be.

    It waits for the work that the producer has queued. `dtype` only converts numbers and lists.
    """
    wanted = None if dtype is None else dtype_of(dtype)
    array = settled(a, wanted, may_copy=copy is not False)
    if wanted not in (None, array._dtype):
        raise TypeError(f"a is {array.dtype}, and arrays are not converted to {dtype}")
    target = array.device if device is None else Device(device)
    if copy is False and not target._shares_memory(array.device):
        raise ValueError(f"copy is False, and a is not in the memory of {target}")
    return array._copy_to(target) if copy else array.to_device(target)


def from_dlpack(x: ArrayLike, /, *, device: object = None, copy: bool | None = None) -> Array:
    """`asarray`, for an object with `__dlpack__`."""
    if not hasattr(x, "__dlpack__"):
        raise TypeError(f"a {type(x).__name__} has no __dlpack__")
    return asarray(x, device=device, copy=copy)


def frombuffer(buffer: object, dtype: object = "float64") -> Array:
    """Contiguous bytes in host memory as one axis of `dtype`, without a copy."""
    refuse_missing(buffer)
    return from_bytes(buffer, dtype_of(dtype))


def _new(shape: ShapeLike, dtype: object, device: object, zeroed: bool) -> Array:
    element = FLOAT64 if dtype is None else dtype_of(dtype)
    return _native.create(Device(device), shape, element.code, zeroed)


def empty(shape: ShapeLike, dtype: object = "float64", *, device: object = "host") -> Array:
    """A row-major array, uninitialised."""
    return _new(shape, dtype, device, False)


def zeros(shape: ShapeLike, dtype: object = "float64", *, device: object = "host") -> Array:
    """A row-major array, with every bit zero."""
    return _new(shape, dtype, device, True)


def full(
    shape: ShapeLike, fill_value: ArrayLike, dtype: object = None, *, device: object = "host"
) -> Array:
    """A row-major array of `fill_value`, which is broadcast."""
    array = empty(shape, settled(fill_value).dtype if dtype is None else dtype, device=device)
    copyto(array, fill_value)
    return array


def copyto(dst: ArrayLike, src: ArrayLike) -> None:
    """Writes `src`, which is broadcast, to `dst`. They have one type, and may be on any devices."""
    with Call(dst) as call:
        target = call.write("dst", dst)
        if isinstance(src, numbers.Number):
            value = from_values(src, target._dtype, rounds=True)
            _native.fill(call, target, value)
            return
        call.settle()
        source = settled(src, target._dtype)
        if source._dtype is not target._dtype:
            raise TypeError(
                f"dst is {target.dtype} and src is {source.dtype}, and nothing converts"
            )
        if target.device._place != HOST and source.device._place != HOST:
            source = source.to_device(target.device)
        target._assign(_native.broadcast(source, target.shape))
