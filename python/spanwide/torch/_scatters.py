"""The operators that write to a tensor by index."""

from __future__ import annotations

import math
from collections.abc import Callable

import torch
from torch import Tensor

from . import _tensors
from ._kernels import (
    AlreadyExact,
    divided,
    replaces,
    replaces_in_place,
    require,
    shares_storage,
    widened,
)
from ._tensors import (
    SW_COMBINE_ADD,
    SW_COMBINE_MAX,
    SW_COMBINE_MIN,
    SW_COMBINE_REPLACE,
    SW_FROM_END,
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
        # PyTorch refuses an overlap only where it can be sure of one.
        shared = [each for each in (index, values) if shares_storage(table, each)]
        if not shared or any(table.is_contiguous() and each.is_contiguous() for each in shared):
            raise
        sender(table, dim, index.clone(), values.clone(), combine, flags)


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
    # A mean's sum must not overflow a narrow type.
    table, values = (widened(self), widened(src)) if reduce == "mean" else (self, src)
    if not keeps_old:
        start = values.new_full((), identity(reduce, self.dtype)).expand(values.shape)
        require(not shares_storage(table, values) or not values.is_contiguous(), "an overlap")
        values = values.clone() if shares_storage(table, values) else values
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
        source = source * source.new_full((), alpha)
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


def _check_index(index: Tensor) -> None:
    if index.numel() == 0:
        raise AlreadyExact
    require(index.dtype in INDEX_TYPES, "the index's type")


@replaces_in_place("scatter_add", "scatter_add.out")
def _scatter_add(self: Tensor, dim: int, index: Tensor, src: Tensor) -> None:
    _check_index(index)
    send(_tensors.scatter, self, dim, index, src, SW_COMBINE_ADD)


@replaces_in_place("scatter_reduce.two", "scatter_reduce.two_out")
def _scatter_reduce(
    self: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> None:
    _check_index(index)
    reduce = {"max": "amax", "min": "amin"}.get(reduce, reduce)
    reduce_into(_tensors.scatter, self, dim, index, src, reduce, include_self)


@replaces_in_place("scatter.src", "scatter.src_out")
@replaces_in_place("scatter.reduce", "scatter.reduce_out")
@replaces_in_place("scatter.value", "scatter.value_out")
@replaces_in_place("scatter.value_reduce", "scatter.value_reduce_out")
def _scatter(
    self: Tensor, dim: int, index: Tensor, src: Tensor | float, *, reduce: str | None = None
) -> None:
    _check_index(index)
    require(reduce in (None, "add"), f"the reduction {reduce}")
    values = src if isinstance(src, Tensor) else self.new_full((), src).expand(index.shape)
    combine = SW_COMBINE_ADD if reduce else SW_COMBINE_REPLACE
    send(_tensors.scatter, self, dim, index, values, combine)


# ---- By advanced indexing ------------------------------------------------------------------------


def _put_rows(rows: Tensor, axes: int, index: Tensor, values: Tensor, accumulate: bool) -> None:
    """Takes the first `axes` of `rows` as one, through a copy if their strides allow no view."""
    table = rows.flatten(0, axes - 1) if axes > 0 else rows
    combine = SW_COMBINE_ADD if accumulate else SW_COMBINE_REPLACE
    send(_tensors.scatter_slices, table, 0, index, values, combine, SW_FROM_END)
    if table.data_ptr() != rows.data_ptr():
        rows.copy_(table.view(rows.shape))


@replaces("put_")
def _put(self: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    require(index.dtype == torch.int64, "the index's type")
    require(index.numel() == source.numel(), "as many values as indices are needed")
    require(self.numel() > 0 or index.numel() == 0, "an empty tensor")
    require(self.is_contiguous() or 0 not in self.stride(), "a tensor that overlaps itself")
    _put_rows(self, self.dim(), index.reshape(-1), source.reshape(-1), accumulate)
    return self


def _integer_indices(self: Tensor, indices: list[Tensor | None]) -> dict[int, Tensor]:
    """Gives each indexed axis its index. A mask stands for the places where it is true."""
    by_axis, axis = {}, 0
    for index in indices:
        if index is not None and index.dtype in (torch.bool, torch.uint8):
            is_fitting = index.dim() > 0 and index.shape == self.shape[axis : axis + index.dim()]
            require(is_fitting, "a mask of another shape")
            parts = index.nonzero().unbind(1)
        else:
            require(index is None or index.dtype in INDEX_TYPES, "an index's type")
            parts = [index]
        for part in parts:
            if part is not None:
                require(part.is_cpu or part.device == self.device, "an index on another device")
                by_axis[axis] = _moved(part, self)
            axis += 1
    require(axis <= self.dim(), "too many indices")
    return by_axis


def _moved(tensor: Tensor, beside: Tensor) -> Tensor:
    """A scalar on the host becomes a fill, which neither waits nor stops a capture."""
    if tensor.is_cpu and tensor.dim() == 0 and not beside.is_cpu:
        return beside.new_full((), tensor.item(), dtype=tensor.dtype)
    return tensor.to(beside.device)


def _joined(indices: list[Tensor], lengths: list[int]) -> Tensor:
    """Numbers the places in several axes row by row. If any index is bad, so is the number."""
    if len(indices) == 1:
        return indices[0]
    joined = is_bad = None
    for index, length in zip(indices, lengths):
        place = index.long().remainder(length)
        outside = (index < -length) | (index >= length)
        joined = place if joined is None else place.add(joined, alpha=length)
        is_bad = outside if is_bad is None else is_bad | outside
    return torch.where(is_bad, math.prod(lengths), joined)


@replaces("_index_put_impl_")
def _index_put(
    self: Tensor,
    indices: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
    unsafe: bool = False,
) -> Tensor:
    given = [index for index in indices if index is not None]
    if len(given) == 1 and given[0].dtype in (torch.bool, torch.uint8) or self.numel() == 0:
        raise AlreadyExact  # A lone mask names no element twice.
    require(given, "no index")
    by_axis = _integer_indices(self, indices)
    axes = list(by_axis)
    # As in NumPy, the indices' own axes stay in place only if the indexed ones are neighbours.
    start = axes[0] if axes[-1] - axes[0] + 1 == len(axes) else 0
    rows = self.movedim(axes, list(range(len(axes)))) if axes[-1] >= len(axes) else self
    lengths, row = list(rows.shape[: len(axes)]), rows.shape[len(axes) :]
    if values.dim() == 0 and values.is_cpu:
        values = _moved(values, self)
    try:
        index = _joined(list(by_axis.values()), lengths)
        values = values.expand((*row[:start], *index.shape, *row[start:]))
    except torch.OutOfMemoryError:
        raise
    except RuntimeError as error:
        raise Refused("the indices and the values do not broadcast") from error
    if start > 0:
        values = values.movedim(list(range(start, start + index.dim())), list(range(index.dim())))
    if index.dim() == 0:
        index, values = index.unsqueeze(0), values.unsqueeze(0)
    require(len(axes) == 1 or 0 not in self.stride(), "a tensor that overlaps itself")
    _put_rows(rows, len(axes), index, values, accumulate)
    return self
