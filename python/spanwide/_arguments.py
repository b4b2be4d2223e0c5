"""Reading axes, shapes, bounds and named choices."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, TypeGuard, TypeVar

from . import _native

Shape = tuple[int, ...]
ShapeLike = SupportsIndex | Sequence[SupportsIndex]
Axis = ShapeLike | None
T = TypeVar("T")


class AxisError(ValueError, IndexError):
    """An axis that the array does not have."""


def is_integer(value: object) -> TypeGuard[SupportsIndex]:
    return hasattr(value, "__index__") and getattr(value, "shape", ()) == ()


def shape_of(given: Any) -> Shape:
    items = given if isinstance(given, Iterable) and not is_integer(given) else (given,)
    return tuple(map(operator.index, items))


def one_axis(given: SupportsIndex, ndim: int) -> int:
    axis = operator.index(given)
    if not -ndim <= axis < ndim:
        raise AxisError(f"axis {axis} is out of bounds for an array of {ndim} dimensions")
    return axis % ndim


def axes_of(given: Axis, ndim: int) -> Shape:
    if given is None:
        return tuple(range(ndim))
    axes = tuple(one_axis(each, ndim) for each in shape_of(given))
    if len(set(axes)) < len(axes):
        raise ValueError(f"axis is {given}, which names an axis twice")
    return axes


def mask_of(axes: Shape) -> int:
    return sum(1 << axis for axis in axes)


def without(shape: Shape, axes: Shape) -> Shape:
    return tuple(length for axis, length in enumerate(shape) if axis not in axes)


def in_range(name: str, given: SupportsIndex, least: int = 0, most: int = 2**64 - 1) -> int:
    value = operator.index(given)
    if not least <= value <= most:
        raise ValueError(f"{name} is {value}, and must be {least} to {most}")
    return value


def integer_bound(name: str, given: SupportsIndex) -> _native.Bound:
    return divmod(in_range(name, given, -(2**63), 2**64), 2**64)


def choose(name: str, given: str, choices: Mapping[str, T]) -> T:
    if given not in choices:
        raise ValueError(f"{name} is {given!r}, and must be one of {', '.join(choices)}")
    return choices[given]
