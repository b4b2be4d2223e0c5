"""Dots, variances and counts."""

from . import _native
from ._arguments import Axis
from ._array import Array
from ._native import SW_COUNT, SW_STD, SW_VAR, dot, reduce
from ._operands import ArrayLike


def vecdot(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    out: ArrayLike = None,
    *,
    axis: Axis = -1,
    dtype: object = None,
    keepdims: bool = False,
) -> Array:
    """The exact sum of the exact products along `axis`, rounded once. The other axes broadcast.

    The operands have one float type. With a tuple of axes, or None for all, those broadcast too.
    """
    return dot(dtype, x1, x2, out, axis, keepdims)


def dot_segments(
    x1: ArrayLike,
    x2: ArrayLike,
    offsets: ArrayLike,
    *,
    dtype: object = None,
    out: ArrayLike = None,
    base: int = 0,
) -> Array:
    """`reduce_segments("sum", x1 * x2, offsets)`, with exact products."""
    return _native.dot_segments(dtype, x1, x2, out, offsets, base)


def var(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    ddof: int = 0,
    keepdims: bool = False,
) -> Array:
    """The exact sum of the squared deviations over `n - ddof`, rounded once. NaN if `n <= ddof`."""
    return reduce(SW_VAR, False, False, dtype, a, out, axis, keepdims, ddof)


def nanvar(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    ddof: int = 0,
    keepdims: bool = False,
) -> Array:
    """`var` of the elements that are not NaN."""
    return reduce(SW_VAR, False, True, dtype, a, out, axis, keepdims, ddof)


def std(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    ddof: int = 0,
    keepdims: bool = False,
) -> Array:
    """The exact square root of the exact variance, rounded once."""
    return reduce(SW_STD, False, False, dtype, a, out, axis, keepdims, ddof)


def nanstd(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    ddof: int = 0,
    keepdims: bool = False,
) -> Array:
    """`std` of the elements that are not NaN."""
    return reduce(SW_STD, False, True, dtype, a, out, axis, keepdims, ddof)


def count(a: ArrayLike, axis: Axis = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The number of elements that are not NaN."""
    return reduce(SW_COUNT, False, False, None, a, out, axis, keepdims)
