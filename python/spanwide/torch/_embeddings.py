"""The gradients of embeddings."""

from __future__ import annotations

import torch
from torch import Tensor

from . import _tensors
from ._kernels import divided, replaces, require, widened
from ._reductions import reduce
from ._scatters import INDEX_TYPES, send
from ._tensors import SW_COMBINE_ADD

MEAN_MODE, MAX_MODE = 1, 2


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


def _of_bags(grad: Tensor, bags: Tensor) -> Tensor:
    """Gives each index its bag's row, or zeros if it comes after the last bag."""
    return torch.cat([grad, grad.new_zeros((1, grad.shape[1]))]).index_select(0, bags)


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
    rows = _of_bags(grad, offset2bag[: len(indices)])
    if per_sample_weights is not None:
        rows *= per_sample_weights.unsqueeze(1)
    return _embedding_gradient(rows, indices, num_weights, padding_idx, scale_by_freq)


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
    require(mode == 0 and grad.dim() == 2 and indices.dim() == 1, "the mode, or the shapes")
    # The CPU's forward pass may leave offset2bag empty.
    places = torch.arange(len(indices), dtype=offsets.dtype, device=offsets.device)
    bags = torch.searchsorted(offsets.contiguous(), places, right=True) - 1
    products = _of_bags(grad, bags) * weight.index_select(0, indices)
    return reduce("sum", products, [1], False, None).masked_fill_(indices == padding_idx, 0)
