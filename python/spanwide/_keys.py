"""NumPy's basic indexing: the keys in `array[key]` that select a view."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

from . import _native
from ._arguments import is_integer

if TYPE_CHECKING:
    from ._array import Array


def parts_of(key: Any) -> tuple[Any, ...]:
    return key if isinstance(key, tuple) else (key,)


def _is_basic(part: object) -> bool:
    if part is None or part is ... or isinstance(part, slice):
        return True
    # A boolean has `__index__` too, and NumPy takes it for a mask.
    return is_integer(part) and "bool" not in str(getattr(part, "dtype", type(part)))


def _without_ellipsis(parts: tuple[Any, ...], ndim: int) -> tuple[Any, ...]:
    """Gives every axis a part. A key with no ellipsis acts as if it ended in one."""
    places = [place for place, part in enumerate(parts) if part is ...]
    if len(places) > 1:
        raise IndexError("an index can have only one ellipsis")
    given = sum(part is not None for part in parts) - len(places)
    if given > ndim:
        raise IndexError(f"there are {given} indices for {ndim} axes")
    place = places[0] if places else len(parts)
    return (*parts[:place], *[slice(None)] * (ndim - given), *parts[place + 1 :])


def select(view: Array, parts: tuple[Any, ...]) -> Array | None:
    """Gives None if the key holds an array or a mask, which no view can express."""
    if not all(map(_is_basic, parts)):
        return None
    axes, selected = enumerate(view.shape), []
    for part in _without_ellipsis(parts, view.ndim):
        if part is None:
            selected.append(1)
            continue
        axis, length = next(axes)
        if isinstance(part, slice):
            chosen = range(length)[part]
            selected.append(len(chosen))
        elif -length <= (position := operator.index(part)) < length:
            chosen = range(length)[position:][:1]
        else:
            raise IndexError(f"index {position} is out of bounds for axis {axis} of {length}")
        if len(chosen) < 2:  # The step means nothing, and may not fit 64 bits.
            chosen = range(chosen[0], chosen[0] + 1) if chosen else range(0)
        # The library counts a negative stop from the end.
        stop = chosen.stop if chosen.stop >= 0 else -length - 1
        view = _native.narrow(view, axis, chosen.start, stop, chosen.step)
    # With more axes than the library allows, NumPy makes the array.
    return _native.reshape(view, tuple(selected)) if len(selected) <= _native.SW_MAX_DIMS else None
