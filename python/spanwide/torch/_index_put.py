"""The operators that write to a tensor by advanced indexing."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from . import _tensors
from ._kernels import AlreadyExact, apart_from, replaces, require
from ._scatters import INDEX_TYPES, check_writable, send
from ._tensors import SW_COMBINE_ADD, SW_COMBINE_REPLACE, SW_FROM_END, Refused

MASK_TYPES = (torch.bool, torch.uint8)


def _reach(shape: torch.Size, strides: tuple[int, ...]) -> int:
    return sum((length - 1) * stride for length, stride in zip(shape, strides))


def _as_one_axis(rows: Tensor, indices: list[Tensor]) -> tuple[Tensor, Tensor]:
    """Gives a view of the memory under the first axes, gaps too, and the places in that view.

    If a row does not fit between two places, each of its elements gets a place of its own.
    """
    axes, strides = len(indices), rows.stride()
    unit = math.gcd(*strides[:axes]) or 1
    keeps_rows = _reach(rows.shape[axes:], strides[axes:]) < unit
    unit, joined = (unit, axes) if keeps_rows else (1, rows.dim())
    span = _reach(rows.shape[:joined], strides[:joined]) // unit + 1
    places = is_bad = indices[0].new_zeros((), dtype=torch.bool)
    for index, length, stride in zip(map(Tensor.long, indices), rows.shape, strides):
        places = places + index.remainder(length) * (stride // unit)
        is_bad = is_bad | (index < -length) | (index >= length)
    places = places.masked_fill(is_bad, span)
    for length, stride in zip(rows.shape[axes:joined], strides[axes:joined]):
        places = places.unsqueeze(-1) + torch.arange(length, device=rows.device) * stride
    return rows.as_strided((span, *rows.shape[joined:]), (unit, *strides[joined:])), places


def _name_bad_index(indices: list[Tensor], lengths: Sequence[int]) -> None:
    """The library sees only the places that the caller's indices were turned into."""
    for index, length in zip(indices, lengths):
        for bad in index[(index < -length) | (index >= length)][:1].tolist():
            raise _tensors.BadIndex(f"index {bad} is out of bounds for size {length}") from None


def _put_rows(rows: Tensor, indices: list[Tensor], values: Tensor, accumulate: bool) -> None:
    """There is an index for each of the first axes, and `values` starts with the indices' axes."""
    check_writable(rows)
    table, index = (rows, indices[0]) if len(indices) == 1 else _as_one_axis(rows, indices)
    if index.dim() == 0:
        index, values = index.unsqueeze(0), values.unsqueeze(0)
    combine = SW_COMBINE_ADD if accumulate else SW_COMBINE_REPLACE
    try:
        send(_tensors.scatter_slices, table, 0, index, values, combine, SW_FROM_END)
    except _tensors.BadIndex:
        _name_bad_index(indices, rows.shape)
        raise


@replaces("put_")
def _put(self: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
    require(index.dtype == torch.int64, "the index's type")
    require(index.numel() == source.numel(), "as many values as indices are needed")
    require(self.numel() > 0 or index.numel() == 0, "an empty tensor")
    rows = self.view(-1) if self.is_contiguous() else self
    indices = [apart_from(self, index).reshape(-1)]
    for length in reversed(rows.shape[1:]):
        indices[:1] = indices[0] // length, indices[0] % length
    try:
        _put_rows(rows, indices, apart_from(self, source).reshape(-1), accumulate)
    except _tensors.BadIndex:
        _name_bad_index([index], [self.numel()])
        raise
    return self


def _integer_indices(self: Tensor, indices: list[Tensor | None]) -> dict[int, Tensor]:
    """Gives each indexed axis its index. A mask stands for the places where it is true."""
    by_axis, axis = {}, 0
    for index in indices:
        if index is not None and index.dtype in MASK_TYPES:
            is_fitting = index.dim() > 0 and index.shape == self.shape[axis : axis + index.dim()]
            require(is_fitting, "a mask of another shape")
            parts = index.nonzero().unbind(1)
        else:
            require(index is None or index.dtype in INDEX_TYPES, "an index's type")
            parts = [index]
        for part in parts:
            if part is not None:
                require(part.is_cpu or part.device == self.device, "an index on another device")
                by_axis[axis] = apart_from(self, _moved(part, self))
            axis += 1
    require(axis <= self.dim(), "too many indices")
    return by_axis


def _moved(tensor: Tensor, beside: Tensor) -> Tensor:
    """A scalar on the host becomes a fill, which neither waits nor stops a capture."""
    if tensor.is_cpu and tensor.dim() == 0 and not beside.is_cpu:
        return beside.new_full((), tensor.item(), dtype=tensor.dtype)
    return tensor.to(beside.device)


@replaces("_index_put_impl_")
def _index_put(
    self: Tensor,
    indices: list[Tensor | None],
    values: Tensor,
    accumulate: bool = False,
    unsafe: bool = False,
) -> Tensor:
    given = [index for index in indices if index is not None]
    if len(given) == 1 and given[0].dtype in MASK_TYPES or self.numel() == 0:
        raise AlreadyExact  # A lone mask names no element twice.
    require(given, "no index")
    by_axis = _integer_indices(self, indices)
    axes = list(by_axis)
    # As in NumPy, the indices' own axes stay in place only if the indexed ones are neighbours.
    start = axes[0] if axes[-1] - axes[0] + 1 == len(axes) else 0
    rows = self.movedim(axes, list(range(len(axes)))) if axes[-1] >= len(axes) else self
    row = rows.shape[len(axes) :]
    values = _moved(values, self) if values.dim() == 0 and values.is_cpu else values
    values = apart_from(self, values)
    try:
        shape = torch.broadcast_tensors(*by_axis.values())[0].shape
        values = values.expand((*row[:start], *shape, *row[start:]))
    except RuntimeError as error:
        raise Refused("the indices and the values do not broadcast") from error
    if start > 0:
        values = values.movedim(list(range(start, start + len(shape))), list(range(len(shape))))
    _put_rows(rows, list(by_axis.values()), values, accumulate)
    return self
