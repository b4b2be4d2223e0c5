"""Operands that the extension does not take in by itself.

It takes our own arrays, and NumPy's and PyTorch's where they can be used as they lie.
"""

from __future__ import annotations

from typing import Any

from . import _frameworks, _host_arrays, _native
from ._array import Array
from ._device import HOST, Device, device_at, host
from ._dtypes import DType
from ._masks import refuse_missing
from ._native import Call
from ._values import from_values, is_value

# An object with __dlpack__, a buffer or NumPy's protocols; a number; or nested lists of numbers.
ArrayLike = object

_DLPACK_VERSION = (1, 0)


def protocol_of(kind: type) -> object:
    """Gives True for a buffer; DLPack's table of C functions and what notes a write; or False.

    A subclass may have a mask or a `__dlpack__` of its own, so it gets False.
    """
    name = f"{kind.__module__}.{kind.__name__}"
    if name in ("torch.Tensor", "torch.nn.parameter.Parameter"):
        table = getattr(kind, "__dlpack_c_exchange_api__", None)
        return table is not None and (table, _frameworks.pytorchs_note_of_writes())
    return name == "numpy.ndarray"


def _is_numpy(given: object) -> bool:
    return hasattr(type(given), "__array_interface__")


def _uses_dlpack(given: object) -> bool:
    """Arrow and NumPy 1.24 give no booleans that way, and the latter no read-only arrays."""
    is_whole = not _is_numpy(given) and _frameworks.library_of(given) != "pyarrow"
    return is_whole and hasattr(given, "__dlpack__")


def device_of(given: Any) -> Device | None:
    """Numbers and lists lie nowhere."""
    if is_value(given):
        return None
    refuse_missing(given)
    return device_at(given.__dlpack_device__()) if _uses_dlpack(given) else host()


def _export(given: Any, **stream: int) -> object:
    plain = _frameworks.exportable(given)
    try:
        return plain.__dlpack__(max_version=_DLPACK_VERSION, **stream)
    except TypeError:  # This is how the protocol finds a producer from before DLPack 1.0.
        return plain.__dlpack__(**stream)


def _from_dlpack(given: Any, call: Call) -> Array:
    """The producer makes the stream wait for whatever is still writing or reading the array."""
    library = _frameworks.library_of(given)
    if call.device._place == HOST:
        capsule = _export(given)
    else:
        with _frameworks.its_gpu_current(given):
            _frameworks.refuse_capture()
            capsule = _export(given, stream=call.stream)
        if library is None:  # It may have drawn the stream into a capture, where a wait is refused.
            call.wait()
    lender = given if library is not None and not _frameworks.has_lazy_sign(given) else None
    return _native.from_capsule(call.device, capsule, lender, _frameworks.is_immutable(given))


def read_other(
    call: Call, given: ArrayLike, values_as: DType | None, rounds: bool, may_copy: bool
) -> Array:
    """Takes an input. Numbers and lists go through `from_values`, and then to the device."""
    if not may_copy and (is_value(given) or _frameworks.has_lazy_sign(given)):
        raise ValueError(f"copy is False, and this {type(given).__name__} has to be copied")
    if is_value(given):
        if values_as is None and _is_numpy(given):  # This scalar has a type of its own.
            return _host_arrays.in_place(given, host()).to_device(call.device)
        return from_values(given, values_as, rounds).to_device(call.device)
    if not _uses_dlpack(given):
        return _host_arrays.read(given, call.device, may_copy)
    try:
        return _from_dlpack(given, call)
    except ValueError:  # The elements may only be misaligned.
        if call.device._place != HOST or not _host_arrays.is_convertible(given):
            raise
    return _host_arrays.converted(_frameworks.exportable(given), call.device, may_copy)


def write_other(call: Call, name: str, given: ArrayLike) -> Array:
    """Takes an output, which is always the operand's own memory."""
    if is_value(given):
        raise TypeError(f"{name} is written, so it cannot be a {type(given).__name__}")
    _frameworks.check_writable(name, given)
    if _uses_dlpack(given):
        return _from_dlpack(given, call)
    return _host_arrays.in_place(given, call.device)


def settled(given: ArrayLike, values_as: DType | None = None, may_copy: bool = True) -> Array:
    """An array that any stream may use, because its producer's work is done."""
    with Call(given) as call:
        array = call.read(given, values_as.code if values_as else 0, True, not may_copy)
        call.settle()
    return array
