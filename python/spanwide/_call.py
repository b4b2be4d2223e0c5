"""One call's device and stream, and its operands' way in from other libraries."""

from __future__ import annotations

from typing import Any

from . import _native
from ._arguments import Shape
from ._array import Array, allocate
from ._device import HOST, Device, Turn, device_at, host
from ._dtypes import BFLOAT16, BOOL, BY_CODE, INT64, DType, dtype_of_buffer
from ._values import from_values, is_value, numpy_dtype

# An object with __dlpack__ or the buffer protocol, a number, or nested lists of numbers.
ArrayLike = object

_DLPACK_VERSION = (1, 0)


def _is_numpy(given: object) -> bool:
    return hasattr(type(given), "__array_interface__")


def _uses_dlpack(given: object) -> bool:
    """NumPy 1.24 will not give booleans or read-only arrays that way, so NumPy's are buffers."""
    return hasattr(given, "__dlpack__") and not _is_numpy(given)


def _device_of(given: Any) -> Device:
    if isinstance(given, Array):
        return given.device
    return device_at(given.__dlpack_device__()) if _uses_dlpack(given) else host()


def _from_buffer(given: Any, device: Device) -> Array:
    if _is_numpy(given) and hasattr(given, "mask"):
        raise TypeError("a masked array's mask would be ignored: pass its filled() or compressed()")
    dtype = numpy_dtype(given)
    if dtype is BFLOAT16:  # which no buffer can have
        given = given.view("uint16")
    try:
        memory = memoryview(given)
    except TypeError:
        raise TypeError(
            f"a {type(given).__name__} is not an array: it has neither __dlpack__ nor a buffer"
        ) from None
    dtype = dtype or dtype_of_buffer(memory)
    return Array(_native.from_buffer(device._handle, memory, dtype.code), dtype, device)


def _from_dlpack(given: Any, turn: Turn) -> Array:
    """The producer makes the stream wait for whatever is still writing or reading the array."""
    stream = {} if turn.device._place == HOST else {"stream": turn.native_stream}
    try:
        capsule = given.__dlpack__(max_version=_DLPACK_VERSION, **stream)
    except TypeError:  # how the protocol finds a producer from before DLPack 1.0
        capsule = given.__dlpack__(**stream)
    view, code, is_bool = _native.from_capsule(turn.device._handle, capsule)
    return Array(view, BOOL if is_bool else BY_CODE[code], turn.device)


class Call(Turn):
    """Runs where its operands lie. Numbers, lists and None lie nowhere."""

    def __init__(self, *operands: ArrayLike, device: Device | None = None) -> None:
        arrays = [each for each in operands if each is not None and not is_value(each)]
        # An Array names a backend, and another library's array only names its memory.
        arrays.sort(key=lambda each: not isinstance(each, Array))
        devices = list(map(_device_of, arrays))
        device = device or (devices[0] if devices else host())
        for other in devices:
            if not other._shares_memory(device):
                raise ValueError(
                    f"one operand is on {device} and another on {other}: "
                    "asarray(a, device=...) moves one"
                )
        super().__init__(device)

    def __enter__(self) -> Call:
        return self

    def read(self, given: ArrayLike, values_as: DType | None = None) -> Array:
        """One of the operands. Numbers and lists are copied to the device, as `values_as`."""
        if isinstance(given, Array):
            return given.to_device(self.device)
        if _uses_dlpack(given):
            return _from_dlpack(given, self)
        if not is_value(given):
            return _from_buffer(given, self.device)
        if values_as is None and _is_numpy(given):  # a scalar, which has a type of its own
            return _from_buffer(given, host()).to_device(self.device)
        return from_values(given, values_as).to_device(self.device)

    def read_if_given(self, given: ArrayLike) -> Array | None:
        return None if given is None else self.read(given)

    def read_integers(self, name: str, given: ArrayLike, least_width: int = 1) -> Array:
        """A list of booleans is refused too, since NumPy would take it for a mask."""
        array = self.read(given)
        if is_value(given) and array.size == 0:
            return self.read(given, INT64)
        if array._dtype.kind not in "iu" or array._dtype.width < least_width:
            wide = f" of at least {8 * least_width} bits" if least_width > 1 else ""
            raise TypeError(f"{name} is {array.dtype}, and must have integers{wide}")
        return array

    def write(self, name: str, given: ArrayLike) -> Array:
        if is_value(given):
            raise TypeError(f"{name} is written, so it cannot be a {type(given).__name__}")
        return self.read(given)

    def output(self, shape: Shape, dtype: DType, out: ArrayLike = None) -> Array:
        """A new array, or else `out`."""
        if out is None:
            return allocate(self, shape, dtype)
        array = self.write("out", out)
        if array.shape != shape:
            raise ValueError(f"out has shape {array.shape}, and the result has {shape}")
        if array._dtype is not dtype:
            raise TypeError(f"out is {array.dtype}, and the result is {dtype.name}")
        return array


def settled(given: ArrayLike, values_as: DType | None = None) -> Array:
    """An array that any stream may use, because its producer's work is done."""
    with Call(given) as call:
        array = call.read(given, values_as)
        _native.settle(call.stream, False)
    return array
