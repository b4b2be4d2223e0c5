"""Running sums, minima and maxima."""

from ._array import Array
from ._native import SW_MAX, SW_MIN, SW_SUM, scan
from ._operands import ArrayLike


def cumsum(
    a: ArrayLike,
    axis: int | None = None,
    dtype: object = None,
    out: ArrayLike = None,
    *,
    exclusive: bool = False,
    skip_nan: bool = False,
    offsets: ArrayLike = None,
    base: int = 0,
) -> Array:
    """The exact sum of the elements up to each one along `axis`, rounded once.

    With no axis, the array is flattened. `exclusive` leaves each element out of its own sum. The
    sum starts afresh at each of the `offsets`, which count from `base`.
    """
    return scan(SW_SUM, skip_nan, exclusive, dtype, a, out, offsets, base, axis)


def cummin(
    a: ArrayLike,
    axis: int | None = None,
    out: ArrayLike = None,
    *,
    exclusive: bool = False,
    skip_nan: bool = False,
    offsets: ArrayLike = None,
    base: int = 0,
) -> Array:
    """The minimum of the elements up to each one. The options are those of `cumsum`."""
    return scan(SW_MIN, skip_nan, exclusive, None, a, out, offsets, base, axis)


def cummax(
    a: ArrayLike,
    axis: int | None = None,
    out: ArrayLike = None,
    *,
    exclusive: bool = False,
    skip_nan: bool = False,
    offsets: ArrayLike = None,
    base: int = 0,
) -> Array:
    """The maximum of the elements up to each one. The options are those of `cumsum`."""
    return scan(SW_MAX, skip_nan, exclusive, None, a, out, offsets, base, axis)
