"""Reductions by key."""

from typing import Literal, overload

from . import _native
from ._arguments import choose
from ._array import Array
from ._operands import ArrayLike
from ._reductions import OPS, SingleOp


@overload
def reduce_by_key(
    op: SingleOp,
    values: ArrayLike,
    keys: ArrayLike,
    groups: int,
    *,
    dtype: object = None,
    out: ArrayLike = None,
    skip_nan: bool = False,
    base: int = 0,
    ddof: int = 0,
) -> Array:
    ...


@overload
def reduce_by_key(
    op: Literal["minmax"],
    values: ArrayLike,
    keys: ArrayLike,
    groups: int,
    *,
    skip_nan: bool = False,
    base: int = 0,
) -> tuple[Array, Array]:
    ...


def reduce_by_key(
    op: str,
    values: ArrayLike,
    keys: ArrayLike,
    groups: int,
    *,
    dtype: object = None,
    out: ArrayLike = None,
    skip_nan: bool = False,
    base: int = 0,
    ddof: int = 0,
) -> Array | tuple[Array, Array]:
    """Result `k` of `groups` is the reduction named `op` of `values[keys == k]` along axis 0.

    The keys are integers in any order, and count from `base`, 0 or 1. One that names no group is
    an IndexError. A group that no key names gives the identity, or position -1. Positions count
    in `values`, from 0.
    """
    code = choose("op", op, OPS)
    return _native.reduce_by_key(code, skip_nan, dtype, values, out, keys, groups, base, ddof)
