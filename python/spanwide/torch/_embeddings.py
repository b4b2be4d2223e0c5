"""Bags of embeddings, and the gradients of embeddings."""

from __future__ import annotations

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from . import _tensors
from ._kernels import AlreadyExact, divided, replaces, require, widened
from ._scatters import INDEX_TYPES, send
from ._sparse import Rows, compressed, sampled_dots, segment_of_each
from ._tensors import SW_COMBINE_ADD

SUM_MODE, MEAN_MODE, MAX_MODE = range(3)


@replaces("_embedding_bag")
def _bags(
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    scale_grad_by_freq: bool = False,
    mode: int = SUM_MODE,
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int = -1,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    if mode == MAX_MODE:
        raise AlreadyExact
    factors = per_sample_weights
    require(indices.dtype in INDEX_TYPES and offsets.dtype in INDEX_TYPES, "the indices' types")
    require((weight.dim(), indices.dim(), offsets.dim()) == (2, 1, 1), "the shapes")
    require(len(offsets) >= include_last_offset, "the shapes")
    require(factors is None or (mode == SUM_MODE and factors.shape == indices.shape), "the weights")
    require(not weight.is_cpu or not offsets[:1].any(), "a first offset that is not 0")
    cuts = offsets = offsets.to(torch.promote_types(indices.dtype, offsets.dtype))
    if not include_last_offset:
        cuts = torch.cat([offsets, offsets.new_full((1,), len(indices))])
    matrix = Rows(cuts, indices, factors)
    if padding_idx >= 0:  # The padding moves to the end, and bad offsets stay bad.
        is_padding = indices == padding_idx
        inside = cuts.clamp(0, len(indices))
        skipped = F.pad(is_padding.cumsum(0, dtype=cuts.dtype), (1, 0))
        cuts = torch.where(cuts == inside, cuts - skipped[inside], cuts)
        order = is_padding.to(torch.uint8).argsort(stable=True)
        matrix = Rows(cuts, indices[order], None if factors is None else factors[order])
    output, sizes = matrix.means(weight) if mode == MEAN_MODE else matrix.times(weight), cuts.diff()

    # A compiler expects the other results to have the shapes that PyTorch gives them on the device.
    if not weight.is_cpu:
        sizes = F.pad(sizes, (0, include_last_offset))
        return output, segment_of_each(len(indices), offsets), sizes, sizes.new_empty(0)
    is_packed = weight.stride(1) == 1 and (factors is None or factors.stride(0) == 1)
    omits_bags = (
        mode == SUM_MODE and weight.dtype != torch.float64 and is_packed and padding_idx < 0
    )
    bags = segment_of_each(0 if omits_bags else len(indices), offsets)
    return output, bags, sizes, torch.zeros_like(sizes)


@replaces("_embedding_bag_forward_only")
def _bags_without_gradient(
    weight: Tensor, indices: Tensor, offsets: Tensor, *options: Any
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    output, bags, sizes, winners = _bags(weight, indices, offsets, *options)
    return output, bags, F.pad(sizes, (0, len(offsets) - len(sizes))), winners


@replaces("embedding_dense_backward")
def _embedding_gradient(
    grad_output: Tensor, indices: Tensor, num_weights: int, padding_idx: int, scale_by_freq: bool
) -> Tensor:
    require(indices.dtype in INDEX_TYPES and grad_output.dim() > 0, "the operands' types or shapes")
    indices, width = indices.reshape(-1), grad_output.shape[-1]
    rows = grad_output.reshape(len(indices), width)
    rows = widened(rows) if scale_by_freq else rows  # A sum must not overflow before it is divided.
    gradient = rows.new_zeros((num_weights, width))
    send(_tensors.scatter_slices, gradient, 0, indices, rows, SW_COMBINE_ADD)
    if 0 <= padding_idx < num_weights:
        gradient[padding_idx].zero_()
    if scale_by_freq:
        counts = indices.new_empty(num_weights, dtype=torch.int64)
        _tensors.histogram(counts.view(torch.uint64), indices, None, None)
        return divided(gradient, counts.clamp_min_(1).unsqueeze(1)).to(grad_output.dtype)
    return gradient


def _with_spare_bag(grad: Tensor) -> Tensor:
    """An index that comes after the last bag gets a row of zeros."""
    return F.pad(grad, (0, 0, 0, 1))


@replaces("_embedding_bag_dense_backward")
def _bag_gradient(
    grad: Tensor,
    indices: Tensor,
    offset2bag: Tensor,
    bag_size: Tensor,
    maximum_indices: Tensor,
    num_weights: int,
    scale_by_freq: bool,
    mode: int,
    per_sample_weights: Tensor | None,
    padding_idx: int = -1,
) -> Tensor:
    sizes = bag_size[: len(grad)].unsqueeze(1)
    if mode == MAX_MODE:
        gradient = grad.new_zeros((num_weights, grad.shape[1]))
        winners = torch.where(sizes > 0, maximum_indices, 0)
        _tensors.scatter(gradient, 0, winners, torch.where(sizes > 0, grad, 0), SW_COMBINE_ADD)
        return gradient
    if mode == MEAN_MODE:
        grad = divided(grad, sizes.clamp_min(1)).to(grad.dtype)
    matrix = compressed(num_weights, indices, offset2bag[: len(indices)], per_sample_weights)
    grad = _with_spare_bag(grad)
    gradient = matrix.means(grad) if scale_by_freq else matrix.times(grad)
    if 0 <= padding_idx < num_weights:
        gradient[padding_idx].zero_()
    return gradient


@replaces("_embedding_bag_per_sample_weights_backward")
def _sample_weights_gradient(
    grad: Tensor,
    weight: Tensor,
    indices: Tensor,
    offsets: Tensor,
    offset2bag: Tensor,
    mode: int,
    padding_idx: int = -1,
) -> Tensor:
    require(mode == SUM_MODE and grad.dim() == 2 and indices.dim() == 1, "the mode, or the shapes")
    # The CPU's forward pass may leave offset2bag empty.
    dots = sampled_dots(
        _with_spare_bag(grad), segment_of_each(len(indices), offsets), weight, indices
    )
    return dots.masked_fill_(indices == padding_idx, 0)
