"""Gather and scatter."""

from __future__ import annotations

from typing import Literal, SupportsIndex

from . import _native
from ._array import Array
from ._operands import ArrayLike

Locality = Literal["auto", "local", "random"]
Combine = Literal["replace", "add", "min", "max"]


def take(
    a: ArrayLike,
    indices: ArrayLike,
    axis: SupportsIndex | None = None,
    out: ArrayLike = None,
    mode: Literal["raise", "fill"] = "raise",
    *,
    base: int = 0,
    from_end: bool = False,
    locality: Locality = "auto",
) -> Array:
    """The elements at `indices` along `axis`, or in the flattened array.

    An index out of range is an IndexError that leaves `out` as it was. With mode="fill" it gives
    zeros. `base` is the first index, 0 or 1. A negative index is out of range, unless `from_end`
    makes it count from the end, as in NumPy. `locality` only affects speed.
    """
    return _native.gather(a, indices, out, axis, False, mode, base, from_end, locality)


def scatter(
    a: ArrayLike,
    indices: ArrayLike,
    values: ArrayLike,
    combine: Combine = "replace",
    *,
    axis: SupportsIndex = 0,
    mode: Literal["raise", "drop"] = "raise",
    unique: bool = False,
    base: int = 0,
    from_end: bool = False,
    locality: Locality = "auto",
) -> None:
    """`a[indices] = values` along `axis`, in place. `values` is broadcast.

    Where indices repeat, "replace" keeps the last value, and "add" gives the exact sum of the old
    value and all the new ones, rounded once. An index out of range is an IndexError that leaves `a`
    as it was. With mode="drop" it is skipped. `unique` promises that no index repeats, for speed.
    `base`, `from_end` and `locality` are as for `take`.
    """
    if isinstance(indices, tuple):
        if len(indices) != 1:
            raise TypeError(
                f"indices is a tuple of {len(indices)}, which NumPy reads as an index for each "
                "axis, and scatter indexes one: pass a list, or flat indices into a flattened view"
            )
        (indices,) = indices
    _native.scatter(
        a, indices, values, axis, False, mode, base, from_end, locality, combine, unique
    )


def take_along_axis(
    a: ArrayLike,
    indices: ArrayLike,
    axis: SupportsIndex | None = -1,
    out: ArrayLike = None,
    mode: Literal["raise", "fill"] = "raise",
    *,
    base: int = 0,
    from_end: bool = False,
    locality: Locality = "auto",
) -> Array:
    """`take` with indices of its own for each line along `axis`, as PyTorch's `gather`.

    With two axes and axis=1, result [i, j] is `a[i, indices[i, j]]`. `indices` has as many axes as
    `a`, and the two are broadcast along the others. None for `axis` flattens `a`.
    """
    return _native.gather(a, indices, out, axis, True, mode, base, from_end, locality)


def scatter_along_axis(
    a: ArrayLike,
    indices: ArrayLike,
    values: ArrayLike,
    combine: Combine = "replace",
    *,
    axis: SupportsIndex = -1,
    mode: Literal["raise", "drop"] = "raise",
    unique: bool = False,
    base: int = 0,
    from_end: bool = False,
    locality: Locality = "auto",
) -> None:
    """`scatter` with indices of its own for each line along `axis`, as NumPy's `put_along_axis`.

    With two axes and axis=1, `values[i, j]` goes to `a[i, indices[i, j]]`. `indices` has as many
    axes as `a`, and is broadcast along the others. `values` is broadcast to the shape that gives.
    `unique` promises that no index repeats within a line.
    """
    _native.scatter(a, indices, values, axis, True, mode, base, from_end, locality, combine, unique)
