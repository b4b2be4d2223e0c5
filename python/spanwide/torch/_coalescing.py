"""The sums of a COO tensor's repeated entries, which an embedding's sparse gradient has."""

from __future__ import annotations

import torch
from torch import Tensor

from . import _tensors
from ._kernels import AlreadyExact, Kernel, require, scalar_like, write_out
from ._scatters import send
from ._tensors import SW_COMBINE_ADD


def _is_inexact(tensor: Tensor) -> bool:
    return bool(tensor.is_floating_point() or tensor.is_complex())


def _may_repeat(tensor: Tensor) -> bool:
    return bool(tensor.is_sparse and not tensor.is_coalesced() and tensor._nnz() > 1)


def _coalesce(self: Tensor) -> Tensor:
    if not (_is_inexact(self) and _may_repeat(self)):
        raise AlreadyExact
    require(self.sparse_dim() > 0, "no sparse dimension")
    indices, values = self._indices(), self._values()
    places = indices[0]
    for index, length in zip(indices[1:], self.shape[1:]):
        places = places * length + index
    distinct, entries = places.unique(return_inverse=True)
    sums = values.new_zeros((len(distinct), *values.shape[1:])).neg_()  # -0 changes no sum.
    send(_tensors.scatter_slices, sums, 0, entries, values, SW_COMBINE_ADD)
    kept = indices.new_empty((len(indices), len(distinct)))
    _tensors.scatter_slices(kept, 1, entries, indices)
    return torch.sparse_coo_tensor(
        kept, sums, self.shape, is_coalesced=True, check_invariants=False
    )


def _joined(self: Tensor, indices: Tensor, values: Tensor) -> Tensor:
    """This adds nothing up until the entries outnumber the elements, as PyTorch does on a GPU."""
    indices, values = torch.cat([self._indices(), indices], 1), torch.cat([self._values(), values])
    joined = torch.sparse_coo_tensor(indices, values, self.shape, check_invariants=False)
    return joined.coalesce() if len(values) > self.numel() else joined


def _add(self: Tensor, other: Tensor, *, alpha: float = 1, out: Tensor) -> Tensor:
    """PyTorch's other forms of a sum with a COO tensor end here, and so does to_dense."""
    if not (isinstance(self, Tensor) and isinstance(other, Tensor)):
        # A Python number arrives as it was, and PyTorch's kernel cannot be handed one.
        self, other = (torch.as_tensor(each, device=out.device) for each in (self, other))
        return torch.add(self, other, alpha=alpha, out=out)
    if not other.is_sparse:
        raise AlreadyExact
    is_scaled = not self.is_sparse and alpha not in (1, -1)
    if not (_is_inexact(out) and (is_scaled or _may_repeat(self) or _may_repeat(other))):
        raise AlreadyExact  # No element has over two terms.
    require(other.sparse_dim() > 0, "no sparse dimension")
    require(self.shape == other.shape and out.layout == self.layout, "the shapes or the layouts")
    require(self.dtype == other.dtype == out.dtype, "operands of different types")
    require(self.device == other.device == out.device, "operands on different devices")
    require(other.is_complex() or not isinstance(alpha, complex), "a complex factor")
    indices, values = other._indices(), other._values()
    values = values if alpha == 1 else values * scalar_like(values, alpha)
    if self.is_sparse:
        require(self.sparse_dim() == other.sparse_dim(), "the sparse dimensions")
        return out.copy_(_joined(self, indices, values))
    if out is not self:
        write_out(self, out)
    return torch.ops.aten._index_put_impl_(out, list(indices), values, True)


COO_KERNELS: dict[str, Kernel] = {"_coalesce": _coalesce, "add.out": _add}
