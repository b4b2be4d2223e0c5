"""Arrays from Python's numbers and nested lists."""

import functools
import numbers
import operator
import struct
from typing import Any

from . import _native
from ._arguments import Shape
from ._array import Array, allocate, from_bytes
from ._device import Turn, host
from ._dtypes import BOOL, COMPLEX128, DTYPES, FLOAT64, INT64, UINT64, DType

_SEQUENCES = (list, tuple, range)


def is_value(given: object) -> bool:
    return isinstance(given, (numbers.Number, *_SEQUENCES))


@functools.cache  # NumPy takes microseconds to spell a name
def _by_name(dtype: object) -> DType:
    if (found := DTYPES.get(str(dtype))) is None:
        raise TypeError(
            f"the elements are {dtype}, and must be one of {', '.join(DTYPES)}, "
            "in the machine's byte order"
        )
    return found


def numpy_dtype(given: object) -> DType | None:
    """Only its name can be trusted: a date's buffer is plain bytes, and a duration is Integral."""
    dtype = getattr(given, "dtype", None)
    return _by_name(dtype) if hasattr(dtype, "isnative") else None


def _number(item: Any) -> Any:
    """Python's own, in place of a library's scalar or array of no axes."""
    if isinstance(item, _SEQUENCES):
        raise ValueError("the lists are nested to different depths")
    numpy_dtype(item)
    number = item.item() if getattr(item, "shape", None) == () else item
    if not isinstance(number, numbers.Number):
        raise TypeError(f"the elements must be numbers, and one is a {type(number).__name__}")
    return number


def _flatten(given: object) -> tuple[Shape, list[Any]]:
    shape: list[int] = []
    items: list[Any] = [given]
    while items and isinstance(items[0], _SEQUENCES):
        shape.append(len(items[0]))
        if len(shape) > _native.SW_MAX_DIMS:
            raise ValueError(f"the lists are nested more than {_native.SW_MAX_DIMS} deep")
        if not all(isinstance(row, _SEQUENCES) and len(row) == shape[-1] for row in items):
            raise ValueError(f"the lists differ in length along axis {len(shape) - 1}")
        items = [item for row in items for item in row]
    return tuple(shape), items


def _infer(items: list[Any]) -> DType:
    kinds = set(map(type, items))
    if kinds == {bool}:
        return BOOL
    if kinds and all(issubclass(kind, numbers.Integral) for kind in kinds):
        return UINT64 if max(items) >= 2**63 else INT64
    return FLOAT64 if all(issubclass(kind, numbers.Real) for kind in kinds) else COMPLEX128


def _pack(items: list[Any], dtype: DType) -> Array:
    try:
        data = struct.pack(f"={len(items)}{dtype.letter}", *items)
    except struct.error:
        raise OverflowError(f"{min(items)} to {max(items)} do not all fit {dtype.name}") from None
    return from_bytes(bytearray(data), dtype)


def _round(items: list[float], dtype: DType) -> Array:
    """The sum of one term is that term, correctly rounded to any float type."""
    exact = _pack(items, FLOAT64)
    if dtype is FLOAT64:
        return exact
    with Turn(host()) as turn:
        rounded = allocate(turn, exact.shape, dtype)
        terms = exact.reshape((len(items), 1))
        _native.reduce(turn.stream, _native.SW_SUM, rounded._view, terms._view, 0, 2, None, None)
    return rounded


def from_values(given: object, dtype: DType | None) -> Array:
    """A new array in host memory."""
    shape, items = _flatten(given)
    if not set(map(type, items)) <= {bool, int, float, complex}:
        items = list(map(_number, items))
    dtype = dtype or _infer(items)
    if dtype.kind == "c":
        parts = [part for item in map(complex, items) for part in (item.real, item.imag)]
        halves = _round(parts, DTYPES[f"float{dtype.width * 4}"])
        flat = from_bytes(bytearray(halves.tobytes()), dtype)
    elif dtype.kind == "f":
        flat = _round(list(map(float, items)), dtype)
    else:
        flat = _pack(list(map(operator.index, items)), dtype)
    return flat.reshape(shape)
