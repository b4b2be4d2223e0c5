"""The operators that write to a tensor through an index along one axis."""

from __future__ import annotations

import math
from collections.abc import Callable

import torch
from torch import Tensor

from . import _tensors
from ._kernels import (
    AlreadyExact,
    apart_from,
    divided,
    replaces_in_place,
    require,
    scalar_like,
    shares_storage,
    widened,
)
from ._tensors import (
    SW_COMBINE_ADD,
    SW_COMBINE_MAX,
    SW_COMBINE_MIN,
    SW_COMBINE_REPLACE,
    Refused,
)

Sender = Callable[[Tensor, int, Tensor, Tensor, int, int], None]

COMBINES = {"sum": SW_COMBINE_ADD, "amax": SW_COMBINE_MAX, "amin": SW_COMBINE_MIN}
INDEX_TYPES = (torch.int64, torch.int32)


def send(
    sender: Sender,
    table: Tensor,
    dim: int,
    index: Tensor,
    values: Tensor,
    combine: int,
    flags: int = 0,
) -> None:
    """Scatters, also where the library does not: complex sums, and interleaved operands."""
    if table.is_complex() and combine == SW_COMBINE_ADD:
        require(values.dtype == table.dtype, "values of another type")
        send(sender, table.real, dim, index, values.real, combine, flags)
        return send(sender, table.imag, dim, index, values.imag, combine, flags)
    try:
        sender(table, dim, index, values, combine, flags)
    except Refused:
        if not shares_storage(table, index) and not shares_storage(table, values):
            raise
        sender(table, dim, apart_from(table, index), apart_from(table, values), combine, flags)


def check_writable(self: Tensor) -> None:
    is_expanded = not self.is_contiguous() and any(
        n > 1 and step == 0 for n, step in zip(self.shape, self.stride())
    )
    require(not is_expanded, "a tensor that overlaps itself")


def identity(reduce: str, dtype: torch.dtype) -> float:
    """Gives the value that a reduction's other terms always prevail over."""
    if reduce not in ("amax", "amin"):
        return 0
    if dtype == torch.bool:
        return reduce == "amin"
    if dtype.is_floating_point:
        return math.inf if reduce == "amin" else -math.inf
    require(not dtype.is_complex, "an extreme of complex numbers")
    return int(torch.iinfo(dtype).max if reduce == "amin" else torch.iinfo(dtype).min)


def reduce_into(
    sender: Sender, self: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, keeps_old: bool
) -> None:
    require(reduce in COMBINES or reduce == "mean", f"the reduction {reduce}")
    require(src.dtype == self.dtype, "values of another type")
    require(reduce != "mean" or self.dtype != torch.bool, "a mean of booleans")
    index, src = apart_from(self, index), apart_from(self, src)
    # A mean's sum must not overflow a narrow type.
    table, values = (widened(self), widened(src)) if reduce == "mean" else (self, src)
    if not keeps_old:
        start = values.new_full((), identity(reduce, self.dtype)).expand(values.shape)
        send(sender, table, dim, index, start, SW_COMBINE_REPLACE)
    send(sender, table, dim, index, values, COMBINES.get(reduce, SW_COMBINE_ADD))
    if reduce == "mean":
        counts = index.new_full(self.shape, int(keeps_old), dtype=torch.int64)
        sender(counts, dim, index, counts.new_ones(()).expand(src.shape), SW_COMBINE_ADD, 0)
        self.copy_(divided(table, counts.clamp_min_(1)))


# ---- By slices -----------------------------------------------------------------------------------


def _check_slices(self: Tensor, index: Tensor, source: Tensor) -> None:
    if index.dtype not in INDEX_TYPES or index.dim() > 1 or source.dim() != self.dim():
        raise Refused("the index's type, or the operands' dimensions")


@replaces_in_place("index_add", "index_add.out")
def index_add(self: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1) -> None:
    _check_slices(self, index, source)
    if alpha != 1:
        source = source * scalar_like(source, alpha)
    send(_tensors.scatter_slices, self, dim, index, source, SW_COMBINE_ADD)


@replaces_in_place("index_reduce", "index_reduce.out")
def _index_reduce(
    self: Tensor, dim: int, index: Tensor, source: Tensor, reduce: str, *, include_self: bool = True
) -> None:
    _check_slices(self, index, source)
    require(reduce != "sum", "the reduction sum")
    reduce_into(_tensors.scatter_slices, self, dim, index, source, reduce, include_self)


@replaces_in_place("index_copy", "index_copy.out")
def _index_copy(self: Tensor, dim: int, index: Tensor, source: Tensor) -> None:
    require(index.dtype == torch.int64 and index.dim() <= 1, "the index's type or dimensions")
    send(_tensors.scatter_slices, self, dim, index, source, SW_COMBINE_REPLACE)


# ---- Along an axis -------------------------------------------------------------------------------


def _check_index(self: Tensor, index: Tensor) -> None:
    if index.numel() == 0:
        raise AlreadyExact
    require(index.dtype in INDEX_TYPES, "the index's type")
    check_writable(self)


@replaces_in_place("scatter_add", "scatter_add.out")
def _scatter_add(self: Tensor, dim: int, index: Tensor, src: Tensor) -> None:
    _check_index(self, index)
    send(_tensors.scatter, self, dim, index, src, SW_COMBINE_ADD)


@replaces_in_place("scatter_reduce.two", "scatter_reduce.two_out")
def _scatter_reduce(
    self: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> None:
    _check_index(self, index)
    reduce = {"max": "amax", "min": "amin"}.get(reduce, reduce)
    reduce_into(_tensors.scatter, self, dim, index, src, reduce, include_self)


@replaces_in_place("scatter.src", "scatter.src_out")
@replaces_in_place("scatter.reduce", "scatter.reduce_out")
@replaces_in_place("scatter.value", "scatter.value_out")
@replaces_in_place("scatter.value_reduce", "scatter.value_reduce_out")
def _scatter(
    self: Tensor, dim: int, index: Tensor, src: Tensor | float, *, reduce: str | None = None
) -> None:
    _check_index(self, index)
    require(reduce in (None, "add"), f"the reduction {reduce}")
    values = src if isinstance(src, Tensor) else scalar_like(self, src).expand(index.shape)
    combine = SW_COMBINE_ADD if reduce else SW_COMBINE_REPLACE
    send(_tensors.scatter, self, dim, index, values, combine)
