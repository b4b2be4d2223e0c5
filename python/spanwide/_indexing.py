"""Gather and scatter."""

from __future__ import annotations

from typing import Literal, SupportsIndex

from . import _native
from ._array import Array
from ._operands import ArrayLike

Locality = Literal["auto", "local", "random"]


def take(
    a: ArrayLike,
    indices: ArrayLike,
    axis: SupportsIndex | None = None,
    out: ArrayLike = None,
    mode: Literal["raise", "fill"] = "raise",
    *,
    base: int = 0,
    locality: Locality = "auto",
) -> Array:
    """The elements at `indices` along `axis`, or in the flattened array.

    An index out of range, or negative, is an IndexError that leaves `out` as it was. With
    mode="fill" it gives zeros. `base` is the first index, 0 or 1. `locality` only affects speed.
    """
    return _native.gather(a, indices, out, axis, mode, base, locality)


def scatter(
    a: ArrayLike,
    indices: ArrayLike,
    values: ArrayLike,
    combine: Literal["replace", "add", "min", "max"] = "replace",
    *,
    axis: SupportsIndex = 0,
    mode: Literal["raise", "drop"] = "raise",
    unique: bool = False,
    base: int = 0,
    locality: Locality = "auto",
) -> None:
    """`a[indices] = values` along `axis`, in place. `values` is broadcast.

    Where indices repeat, "replace" keeps the last value, and "add" gives the exact sum of the old
    value and all the new ones, rounded once. An index out of range, or negative, is an IndexError
    that leaves `a` as it was. With mode="drop" it is skipped. `unique` promises that no index
    repeats, for speed. `base` and `locality` are as for `take`.
    """
    if isinstance(indices, tuple):
        if len(indices) != 1:
            raise TypeError(
                f"indices is a tuple of {len(indices)}, which NumPy reads as an index for each "
                "axis, and scatter indexes one: pass a list, or flat indices into a flattened view"
            )
        (indices,) = indices
    _native.scatter(a, indices, values, axis, mode, base, locality, combine, unique)
