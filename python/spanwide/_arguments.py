"""Reading shapes, bounds and named choices."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsIndex, TypeGuard, TypeVar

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


def choose(name: str, given: str, choices: Mapping[str, T]) -> T:
    if given not in choices:
        raise ValueError(f"{name} is {given!r}, and must be one of {', '.join(choices)}")
    return choices[given]
