"""Reductions of segments."""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from .._native import SW_MAX, SW_MEAN, SW_MIN, SW_SUM
from . import _tensors
from ._kernels import AlreadyExact, divided, replaces, require, widened
from ._scatters import INDEX_TYPES
from ._tensors import SW_COMBINE_ADD, SW_COMBINE_MAX, SW_COMBINE_MIN

OPS = {"sum": SW_SUM, "mean": SW_MEAN, "max": SW_MAX, "min": SW_MIN, "amax": SW_MAX, "amin": SW_MIN}
COMBINES = {SW_MAX: SW_COMBINE_MAX, SW_MIN: SW_COMBINE_MIN}


def reduce_rows(rows: Tensor, reduce: str, offsets: Tensor) -> Tensor:
    result = rows.new_empty((len(offsets) - 1, *rows.shape[1:]))
    _tensors.reduce(OPS[reduce], result, rows, 0, 0, offsets)
    return result


def segment_of_each_row(offsets: Tensor, rows: int) -> Tensor:
    """Counts from 1, so the rows before the first segment get 0."""
    places = torch.arange(rows, device=offsets.device)
    return torch.searchsorted(offsets.long().contiguous(), places, right=True)


def _reduce_from(initial: float, rows: Tensor, reduce: str, offsets: Tensor) -> Tensor:
    result = reduce_rows(rows, reduce, offsets)  # It also finds any bad offsets.
    if reduce == "sum" and initial == 0:
        return result.add_(initial)
    # A scatter makes the initial value one more term of each result.
    terms = widened(rows) if reduce == "mean" else rows
    sums = terms.new_full((len(offsets) + 1, *rows.shape[1:]), initial)
    segments = segment_of_each_row(offsets, len(rows))
    _tensors.scatter_slices(sums, 0, segments, terms, COMBINES.get(OPS[reduce], SW_COMBINE_ADD))
    if reduce != "mean":
        return result.copy_(sums[1:-1])
    lengths = offsets.diff().clamp_min_(1).view(-1, *[1] * (rows.dim() - 1))
    return result.copy_(divided(sums[1:-1], lengths))


def _offsets_from(lengths: Tensor, total: int | None) -> Tensor:
    """Lengths that do not add up to the total give a bad offset, which needs no wait to report."""
    offsets = torch.nn.functional.pad(lengths.cumsum(-1), (1, 0))
    if total is not None:
        require(not lengths.is_cpu or (offsets[..., -1] == total).all(), "lengths of another total")
        offsets[..., -1].masked_fill_(offsets[..., -1] != total, -1)
    return offsets


@replaces("segment_reduce")
def _segment_reduce(
    data: Tensor,
    reduce: str,
    *,
    lengths: Tensor | None = None,
    indices: Tensor | None = None,
    offsets: Tensor | None = None,
    axis: int = 0,
    unsafe: bool = False,
    initial: float | None = None,
) -> Tensor:
    require(reduce in OPS, f"the reduction {reduce}")
    require(data.is_floating_point(), f"the type {data.dtype}")
    cuts = lengths if offsets is None else offsets
    if indices is not None or cuts is None or cuts.dtype not in INDEX_TYPES:
        raise _tensors.Refused("segments that are not given by integer lengths or offsets")
    axis += data.dim() if axis < 0 else 0
    outer = data.shape[:axis]
    require(axis < data.dim() and cuts.shape[:-1] == outer and cuts.dim() > 0, "the shapes")
    length = data.shape[axis]
    if offsets is None:
        require(not cuts.is_cpu or (cuts >= 0).all(), "negative lengths")
        offsets = _offsets_from(cuts, None if unsafe else length)
    count = offsets.shape[-1]
    require(count > 0, "no offsets")
    if axis > 0:
        # The outer axes join the segments' axis. The gap after each row's last segment is dropped.
        starts = torch.arange(math.prod(outer), device=data.device).view(*outer, 1) * length
        joined = torch.where((offsets < 0) | (offsets > length), -1, offsets + starts).flatten()
        offsets = torch.nn.functional.pad(joined, (0, 1), value=math.prod(outer) * length)
    rows = data.flatten(0, axis)
    if initial is None:
        result = reduce_rows(rows, reduce, offsets)
    else:
        result = _reduce_from(initial, rows, reduce, offsets)
    if axis > 0:
        result = result.unflatten(0, (*outer, count)).narrow(axis, 0, count - 1).contiguous()
    return result


@replaces("_segment_reduce_backward")
def _gradient(grad: Tensor, output: Tensor, data: Tensor, reduce: str, **options: Any) -> Tensor:
    """PyTorch's kernel adds nothing up, but trusts offsets that we may not yet have found bad."""
    offsets = options.get("offsets")
    offsets = _offsets_from(options["lengths"], None) if offsets is None else offsets
    safe = offsets.clamp(0, data.shape[offsets.dim() - 1]).cummax(-1).values
    raise AlreadyExact({"lengths": None, "offsets": safe})
