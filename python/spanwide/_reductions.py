"""Reductions of whole arrays, of axes and of segments.

Inside this module `sum`, `min` and `max` are not Python's.
"""

from typing import Literal, overload

from . import _native
from ._arguments import Axis, choose
from ._array import Array
from ._native import (
    SW_ARGMAX,
    SW_ARGMIN,
    SW_COUNT,
    SW_MAX,
    SW_MEAN,
    SW_MIN,
    SW_MINMAX,
    SW_NORM2,
    SW_STD,
    SW_SUM,
    SW_SUMSQ,
    SW_VAR,
    reduce,
)
from ._operands import ArrayLike

OPS = {
    "sum": SW_SUM,
    "mean": SW_MEAN,
    "sumsq": SW_SUMSQ,
    "norm": SW_NORM2,
    "var": SW_VAR,
    "std": SW_STD,
    "count": SW_COUNT,
    "min": SW_MIN,
    "max": SW_MAX,
    "minmax": SW_MINMAX,
    "argmin": SW_ARGMIN,
    "argmax": SW_ARGMAX,
}
SingleOp = Literal[
    "sum", "mean", "sumsq", "norm", "var", "std", "count", "min", "max", "argmin", "argmax"
]


def sum(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    keepdims: bool = False,
) -> Array:
    """The exact sum, rounded once. An integer sum that does not fit is an OverflowError."""
    return reduce(SW_SUM, False, False, dtype, a, out, axis, keepdims)


def nansum(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    keepdims: bool = False,
) -> Array:
    """`sum` of the elements that are not NaN."""
    return reduce(SW_SUM, False, True, dtype, a, out, axis, keepdims)


def mean(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    keepdims: bool = False,
) -> Array:
    """The exact sum over the count, rounded once."""
    return reduce(SW_MEAN, False, False, dtype, a, out, axis, keepdims)


def nanmean(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    keepdims: bool = False,
) -> Array:
    """`mean` of the elements that are not NaN."""
    return reduce(SW_MEAN, False, True, dtype, a, out, axis, keepdims)


def sumsq(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    keepdims: bool = False,
) -> Array:
    """The exact sum of the squares, rounded once."""
    return reduce(SW_SUMSQ, False, False, dtype, a, out, axis, keepdims)


def nansumsq(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    keepdims: bool = False,
) -> Array:
    """`sumsq` of the elements that are not NaN."""
    return reduce(SW_SUMSQ, False, True, dtype, a, out, axis, keepdims)


def norm(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    keepdims: bool = False,
) -> Array:
    """The exact square root of the exact sum of the squares, rounded once."""
    return reduce(SW_NORM2, False, False, dtype, a, out, axis, keepdims)


def nannorm(
    a: ArrayLike,
    axis: Axis = None,
    dtype: object = None,
    out: ArrayLike = None,
    keepdims: bool = False,
) -> Array:
    """`norm` of the elements that are not NaN."""
    return reduce(SW_NORM2, False, True, dtype, a, out, axis, keepdims)


def min(a: ArrayLike, axis: Axis = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The least element. -0 is below +0, and any NaN gives NaN."""
    return reduce(SW_MIN, False, False, None, a, out, axis, keepdims)


def nanmin(a: ArrayLike, axis: Axis = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """`min` of the elements that are not NaN."""
    return reduce(SW_MIN, False, True, None, a, out, axis, keepdims)


def max(a: ArrayLike, axis: Axis = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The greatest element. +0 is above -0, and any NaN gives NaN."""
    return reduce(SW_MAX, False, False, None, a, out, axis, keepdims)


def nanmax(a: ArrayLike, axis: Axis = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """`max` of the elements that are not NaN."""
    return reduce(SW_MAX, False, True, None, a, out, axis, keepdims)


def argmin(a: ArrayLike, axis: Axis = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The first position of the minimum, counted row-major over the reduced axes."""
    return reduce(SW_ARGMIN, False, False, None, a, out, axis, keepdims)


def nanargmin(
    a: ArrayLike, axis: Axis = None, out: ArrayLike = None, keepdims: bool = False
) -> Array:
    """`argmin` of the elements that are not NaN."""
    return reduce(SW_ARGMIN, False, True, None, a, out, axis, keepdims)


def argmax(a: ArrayLike, axis: Axis = None, out: ArrayLike = None, keepdims: bool = False) -> Array:
    """The first position of the maximum, counted row-major over the reduced axes."""
    return reduce(SW_ARGMAX, False, False, None, a, out, axis, keepdims)


def nanargmax(
    a: ArrayLike, axis: Axis = None, out: ArrayLike = None, keepdims: bool = False
) -> Array:
    """`argmax` of the elements that are not NaN."""
    return reduce(SW_ARGMAX, False, True, None, a, out, axis, keepdims)


def minmax(
    a: ArrayLike, axis: Axis = None, keepdims: bool = False, *, skip_nan: bool = False
) -> tuple[Array, Array]:
    """`min` and `max`, from one pass."""
    return reduce(SW_MINMAX, True, skip_nan, None, a, None, axis, keepdims)


def argmin_and_min(
    a: ArrayLike, axis: Axis = None, keepdims: bool = False, *, skip_nan: bool = False
) -> tuple[Array, Array]:
    """`argmin` and `min`, from one pass."""
    return reduce(SW_ARGMIN, True, skip_nan, None, a, None, axis, keepdims)


def argmax_and_max(
    a: ArrayLike, axis: Axis = None, keepdims: bool = False, *, skip_nan: bool = False
) -> tuple[Array, Array]:
    """`argmax` and `max`, from one pass."""
    return reduce(SW_ARGMAX, True, skip_nan, None, a, None, axis, keepdims)


@overload
def reduce_segments(
    op: SingleOp,
    a: ArrayLike,
    offsets: ArrayLike,
    *,
    dtype: object = None,
    out: ArrayLike = None,
    skip_nan: bool = False,
    base: int = 0,
    ddof: int = 0,
) -> Array:
    ...


@overload
def reduce_segments(
    op: Literal["minmax"],
    a: ArrayLike,
    offsets: ArrayLike,
    *,
    skip_nan: bool = False,
    base: int = 0,
) -> tuple[Array, Array]:
    ...


def reduce_segments(
    op: str,
    a: ArrayLike,
    offsets: ArrayLike,
    *,
    dtype: object = None,
    out: ArrayLike = None,
    skip_nan: bool = False,
    base: int = 0,
    ddof: int = 0,
) -> Array | tuple[Array, Array]:
    """Result `i` is the reduction named `op` of `a[offsets[i]:offsets[i + 1]]` along axis 0.

    An empty segment gives the identity, or position -1. Positions count from a segment's start,
    from 0. `base` is the offset of the first element or row, 0 or 1. `ddof` is as in `var`.
    """
    code = choose("op", op, OPS)
    return _native.reduce_segments(
        code, code == SW_MINMAX, skip_nan, dtype, a, out, offsets, base, ddof
    )
