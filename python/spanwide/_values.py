"""Arrays from Python's numbers and nested lists."""

import collections
import math
import numbers
import operator
import struct
from fractions import Fraction
from typing import Any

from . import _host_arrays, _native
from ._arguments import Shape
from ._array import Array, from_bytes
from ._device import host
from ._dtypes import BOOL, COMPLEX128, DTYPES, FLOAT64, INT64, UINT64, DType, numpy_dtype
from ._masks import refuse_missing

_SEQUENCES = (list, tuple, range, collections.deque, collections.UserList)
_PLAIN = {bool, int, float, complex, list, tuple}


def is_value(given: object) -> bool:
    return isinstance(given, (numbers.Number, *_SEQUENCES))


def _unwrap(item: Any) -> Any:
    """Python's own number or lists, in place of a library's scalar or array."""
    if isinstance(item, _SEQUENCES):
        return item
    refuse_missing(item)
    numpy_dtype(item, any_order=True)
    if not hasattr(type(item), "tolist") and _host_arrays.is_convertible(item):
        item = _host_arrays.read(item, host(), may_copy=True)
    plain = item.tolist() if hasattr(item, "tolist") else item
    if not is_value(plain):
        raise TypeError(f"the elements must be numbers, and one is a {type(plain).__name__}")
    return plain


def _flatten(given: object) -> tuple[Shape, list[Any]]:
    shape: list[int] = []
    items: list[Any] = [given]
    while True:
        kinds = set(map(type, items))
        if not kinds <= _PLAIN:
            items = list(map(_unwrap, items))
            kinds = set(map(type, items))
        are_rows = {issubclass(kind, _SEQUENCES) for kind in kinds}
        if True not in are_rows:
            return tuple(shape), items
        if False in are_rows:
            raise ValueError("the lists are nested to different depths")
        shape.append(len(items[0]))
        if len(shape) > _native.SW_MAX_DIMS:
            raise ValueError(f"the lists are nested more than {_native.SW_MAX_DIMS} deep")
        if any(len(row) != shape[-1] for row in items):
            raise ValueError(f"the lists differ in length along axis {len(shape) - 1}")
        items = [item for row in items for item in row]


def exact_float(name: str, given: Any) -> float:
    """A bound as a float64. Rounding it would move samples in or out of the range."""
    refuse_missing(given)
    number = given.item() if hasattr(given, "item") else given
    value = float(number)
    if value != number and not math.isnan(value):
        raise ValueError(
            f"{name} has {number!r}, which float64 cannot hold exactly: round it with float(), "
            "or count integers in Bins with two integer bounds"
        )
    return value


def _infer(items: list[Any]) -> DType:
    kinds = set(map(type, items))
    if kinds == {bool}:
        return BOOL
    if kinds and all(issubclass(kind, numbers.Integral) for kind in kinds):
        return UINT64 if max(items) >= 2**63 else INT64
    return COMPLEX128 if any(issubclass(kind, complex) for kind in kinds) else FLOAT64


def _pack(items: list[Any], dtype: DType) -> Array:
    try:
        data = struct.pack(f"={len(items)}{dtype.letter}", *items)
    except struct.error:
        raise OverflowError(f"{min(items)} to {max(items)} do not all fit {dtype.name}") from None
    return from_bytes(bytearray(data), dtype)


def _round_to_odd(number: Any) -> float:
    """The float64 that any narrower type rounds as it would round the number itself."""
    nearest = float(number)
    if nearest == number or not math.isfinite(nearest) or nearest / math.ulp(nearest) % 2 == 1:
        return nearest
    return math.nextafter(nearest, math.inf if Fraction(number) > nearest else -math.inf)


def _round(items: list[Any], dtype: DType) -> Array:
    """The sum of one term is that term, correctly rounded to any float type."""
    if dtype is not FLOAT64 and set(map(type, items)) != {float}:
        items = list(map(_round_to_odd, items))
    exact = _pack(list(map(float, items)), FLOAT64)
    if dtype is FLOAT64:
        return exact
    return _native.reduce(_native.SW_SUM, False, False, dtype.name, exact, None, (), False)


def _check_exact(items: list[Any], flat: Array) -> None:
    """A float literal only ever meant the nearest value of a type. An integer means itself."""
    if set(map(type, items)) <= {float, complex, bool}:
        return
    for item, held in zip(items, _native.to_numbers(flat), strict=True):
        if item != held and item == item and not isinstance(item, float | complex):
            raise ValueError(
                f"{flat.dtype} cannot hold {item!r} exactly: to round the numbers, "
                f"pass asarray(values, {flat.dtype!r})"
            )


def from_values(given: object, dtype: DType | None, rounds: bool = False) -> Array:
    """A new array in host memory. Floats are rounded to `dtype`, and other numbers if `rounds`."""
    shape, items = _flatten(given)
    wanted = dtype or _infer(items)
    if wanted.kind == "c":
        parts = [part for item in items for part in (item.real, item.imag)]
        halves = _round(parts, DTYPES[f"float{wanted.width * 4}"])
        flat = from_bytes(bytearray(halves.tobytes()), wanted)
    elif wanted.kind == "f":
        flat = _round(items, wanted)
    else:
        flat = _pack(list(map(operator.index, items)), wanted)
    if wanted.kind in "fc" and not (rounds and dtype):
        _check_exact(items, flat)
    return flat.reshape(shape)
