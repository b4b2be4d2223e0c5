"""The gradients of interpolation, padding and adaptive pooling. Their taps follow from shapes."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch._prims_common import suggest_memory_format

from . import _tensors
from ._kernels import replaces, require
from ._reductions import reduce
from ._taps import Taps, joined, spread
from ._tensors import SW_COMBINE_ADD


def _in_format_of(like: Tensor, rank: int, result: Tensor) -> Tensor:
    """Only a batch of images can have its channels last."""
    is_batch = like.dim() == rank + 2
    return result.contiguous(memory_format=suggest_memory_format(like)) if is_batch else result


def _gradient(grad: Tensor, axes: Sequence[Taps], shape: Sequence[int], like: Tensor) -> Tensor:
    """Every channel of every image has the same taps, so they all make one image."""
    rank = len(axes)
    outputs = tuple(len(axis.places) for axis in axes)
    require(grad.shape == (*shape[:-rank], *outputs), "a gradient of another shape")
    require(grad.dim() - rank in (1, 2) and min(*outputs, *shape[-rank:]) > 0, "the shapes")
    require(grad.dtype == like.dtype and grad.device == like.device, "a gradient of another type")
    if grad.is_complex():
        real, imaginary = (_gradient(each, axes, shape, each) for each in (grad.real, grad.imag))
        return torch.complex(real, imaginary)

    def in_place(tensor: Tensor | None, k: int) -> Tensor | None:
        return None if tensor is None else tensor.view(len(tensor), *[1] * (rank - 1 - k), -1)

    spaced = [Taps(*(in_place(part, k) for part in axis)) for k, axis in enumerate(axes)]
    taps = joined(spaced, shape[-rank:])
    taps = Taps(*(None if part is None else part.view(1, math.prod(outputs), -1) for part in taps))
    channels = math.prod(shape[:-rank])
    result = grad.new_empty((1, channels, *shape[-rank:]))
    spread(grad.reshape(1, channels, *outputs), taps, result)
    return _in_format_of(like, rank, result.view(shape))


def _step(old: int, new: int, aligns: bool, scale: float | None) -> float:
    """Gives the distance between two outputs, in input pixels."""
    if aligns:
        return (old - 1) / (new - 1) if new > 1 else 0
    return 1 / scale if scale and scale > 0 else old / new


def _linear_taps(grad: Tensor, old: int, new: int, aligns: bool, scale: float | None) -> Taps:
    dtype = torch.promote_types(grad.dtype, torch.float32)
    outputs = torch.arange(new, dtype=dtype, device=grad.device)
    step = _step(old, new, aligns, scale)
    source = outputs * step if aligns else ((outputs + 0.5) * step - 0.5).clamp_min_(0)
    below = source.long().clamp_max_(old - 1)
    share = (source - below).clamp_(0, 1)
    above = (below + 1).clamp_max_(old - 1)
    return Taps(torch.stack([below, above], 1), torch.stack([1 - share, share], 1))


@replaces("upsample_linear1d_backward", "upsample_linear1d_backward.grad_input")
@replaces("upsample_bilinear2d_backward", "upsample_bilinear2d_backward.grad_input")
@replaces("upsample_trilinear3d_backward", "upsample_trilinear3d_backward.grad_input")
def _interpolation_gradient(
    grad: Tensor, new: list[int], shape: list[int], aligns: bool, *scales: float | None
) -> Tensor:
    require(len(shape) == len(new) + 2 and min(new + shape[2:]) > 0, "the shapes")
    axes = []
    for k, (old, length) in enumerate(zip(shape[2:], new)):
        # The CPU's forward pass copies each axis that keeps its length; a GPU's only all of them.
        is_copied = old == length and (grad.is_cpu or shape[2:] == new)
        if is_copied:
            places = torch.arange(old, device=grad.device).unsqueeze(1)
            axes.append(Taps(places, torch.ones_like(places, dtype=torch.float32)))
        else:
            axes.append(_linear_taps(grad, old, length, aligns, (*scales, *[None] * 3)[k]))
    return _gradient(grad, axes, shape, grad)


def _smoothing_taps(grad: Tensor, old: int, new: int, aligns: bool, scale: float | None) -> Taps:
    """With antialiasing, the triangle of weights widens to cover the step between two outputs."""
    step = _step(old, new, aligns, scale)
    radius, dtype = max(step, 1), torch.promote_types(grad.dtype, torch.float32)
    centers = (torch.arange(new, dtype=dtype, device=grad.device).unsqueeze(1) + 0.5) * step
    first = (centers - radius + 0.5).long().clamp_min_(0)
    places = first + torch.arange(2 * math.ceil(radius) + 1, device=grad.device)
    weights = (1 - (places - centers + 0.5).abs() / radius).clamp_min_(0) * (places < old)
    totals = reduce("sum", weights, [1], True, None)
    return Taps(torch.where(weights > 0, places, -1), weights / totals)


@replaces("_upsample_bilinear2d_aa_backward", "_upsample_bilinear2d_aa_backward.grad_input")
def _smoothing_gradient(
    grad: Tensor, new: list[int], shape: list[int], aligns: bool, *scales: float | None
) -> Tensor:
    require(len(shape) == 4 and min(new + shape[2:]) > 0, "the shapes")
    sizes = zip(shape[2:], new, (*scales, None, None))
    axes = [_smoothing_taps(grad, old, length, aligns, scale) for old, length, scale in sizes]
    return _gradient(grad, axes, shape, grad)


def _padding_gradient(reflects: bool, grad: Tensor, self: Tensor, padding: list[int]) -> Tensor:
    require(len(padding) // 2 < self.dim(), "the shapes")
    axes: list[Taps] = []
    for length, before, after in zip(reversed(self.shape), padding[::2], padding[1::2]):
        require(length + before + after > 0, "no output")
        require(
            not reflects or max(before, after) < length, "more padding than there is to reflect"
        )
        places, last = torch.arange(-before, length + after, device=grad.device), length - 1
        places = last - (last - places.abs()).abs() if reflects else places.clamp(0, last)
        axes.insert(0, Taps(places.unsqueeze(1)))
    return _gradient(grad, axes, self.shape, self)


for _rank in (1, 2, 3):
    for _kind in ("reflection", "replication"):
        _name = f"{_kind}_pad{_rank}d_backward"
        replaces(_name, f"{_name}.grad_input")(
            functools.partial(_padding_gradient, _kind == "reflection")
        )


def _window_taps(grad: Tensor, old: int, new: int) -> Taps:
    outputs = torch.arange(new, device=grad.device).unsqueeze(1)
    start, end = outputs * old // new, ((outputs + 1) * old + new - 1) // new
    longest = (old + new - math.gcd(old, new) + new - 1) // new
    places = start + torch.arange(longest, device=grad.device)
    lengths = (end - start).to(torch.promote_types(grad.dtype, torch.float32))
    return Taps(
        torch.where(places < end, places, -1),
        lengths.reciprocal().expand(places.shape).contiguous(),
    )


def _average_gradient(rank: int, grad: Tensor, self: Tensor) -> Tensor:
    require(grad.dim() == self.dim() > rank and min(grad.shape[-rank:]) > 0, "the shapes")
    sizes = zip(self.shape[-rank:], grad.shape[-rank:])
    return _gradient(grad, [_window_taps(grad, *each) for each in sizes], self.shape, self)


def _maximum_gradient(rank: int, grad: Tensor, self: Tensor, indices: Tensor) -> Tensor:
    is_fitting = grad.shape == indices.shape and grad.shape[:-rank] == self.shape[:-rank]
    require(is_fitting and self.dim() - rank in (1, 2), "the shapes")
    result = self.new_zeros(self.shape)
    table, places, values = (each.flatten(-rank) for each in (result, indices, grad))
    _tensors.scatter(table, -1, places, values, SW_COMBINE_ADD)
    return _in_format_of(self, rank, result)


replaces("_adaptive_avg_pool2d_backward")(functools.partial(_average_gradient, 2))
replaces("_adaptive_avg_pool3d_backward", "adaptive_avg_pool3d_backward.grad_input")(
    functools.partial(_average_gradient, 3)
)
for _rank in (2, 3):
    _name = f"adaptive_max_pool{_rank}d_backward"
    replaces(_name, f"{_name}.grad_input")(functools.partial(_maximum_gradient, _rank))
