"""Histograms and counts."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from . import _tensors
from ._kernels import AlreadyExact, replaces, require

COUNTED_TYPES = (torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64)


def _range_of(samples: Tensor) -> tuple[Tensor, Tensor]:
    low, high = (extreme.double() for extreme in samples.aminmax())
    require(
        not samples.is_cpu or (low.isfinite() and high.isfinite()), "a range that is not finite"
    )
    margin = (low == high) * (low.abs() * 2**-30).clamp_min(1)
    return low - margin, high + margin


def _as_sample(bound: float, dtype: torch.dtype) -> float:
    """A sample that was clamped to a bound equals it only in the samples' own type."""
    rounded = torch.tensor(bound, dtype=dtype, device="cpu").item()
    return float(rounded if math.isfinite(rounded) else bound)


def _even_edges(low: Tensor, high: Tensor, bins: int) -> Tensor:
    """Gives numpy.linspace's edges on any device. Halving keeps the width from overflowing."""
    scale = torch.where((high - low).isinf(), 2.0, 1.0)
    step = (high / scale - low / scale) / low.new_full((), bins)
    places = torch.arange(bins + 1, dtype=low.dtype, device=low.device)
    edges = (places * step + low / scale) * scale
    edges[-1].copy_(high)
    return edges.minimum(high)


@replaces("histc", "histc.out")
def _histc(self: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    if not self.is_floating_point():
        raise AlreadyExact
    require(bins > 0 and -math.inf < min <= max < math.inf, "the bins or their range")
    if min == max and self.numel() > 0:
        low, high = _range_of(self)
    else:
        ends = (min, max) if min < max else (min - 1, max + 1)
        low, high = (
            self.new_full((), _as_sample(end, self.dtype), dtype=torch.float64) for end in ends
        )
    counts = self.new_empty(bins, dtype=torch.int64)
    _tensors.histogram(counts.view(torch.uint64), self, None, _even_edges(low, high, bins))
    return counts.to(self.dtype)


@replaces("bincount")
def _bincount(self: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    if self.numel() == 0:
        raise AlreadyExact
    require(self.dtype in COUNTED_TYPES and self.dim() == 1, "the samples' type or shape")
    # The result's length follows from the samples, so this waits, as PyTorch's kernel does.
    lowest, highest = torch.stack(self.aminmax()).tolist()
    require(lowest >= 0 and minlength >= 0 and highest < 2**63 - 1, "a value out of range")
    bins = max(highest + 1, minlength)
    if weights is None:
        counts = self.new_empty(bins, dtype=torch.int64)
        _tensors.histogram(counts.view(torch.uint64), self, None, None)
        return counts
    weights = weights if weights.dtype == torch.float32 else weights.double()
    sums = weights.new_empty(bins)
    _tensors.histogram(sums, self, weights, None)
    return sums
