"""Reading shapes, bounds and named choices."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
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


def in_range(name: str, given: SupportsIndex, least: int = 0, most: int = 2**64 - 1) -> int:
    value = operator.index(given)
    if not least <= value <= most:
        raise ValueError(f"{name} is {value}, and must be {least} to {most}")
    return value


def integer_bound(name: str, given: SupportsIndex) -> _native.Bound:
    return divmod(in_range(name, given, -(2**63), 2**64), 2**64)


class Choices(dict[str, T]):
    """What each value of the argument `name` stands for."""

    def __init__(self, name: str, /, **meanings: T) -> None:
        super().__init__(meanings)
        self._name = name

    def __missing__(self, given: str) -> T:
        raise ValueError(f"{self._name} is {given!r}, and must be one of {', '.join(self)}")
