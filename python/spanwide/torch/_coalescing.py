"""The sums of a COO tensor's repeated entries, which an embedding's sparse gradient has."""

from __future__ import annotations

import torch
from torch import Tensor

from . import _tensors
from ._kernels import AlreadyExact, Kernel, require, scalar_like, write_out
from ._scatters import send
from ._tensors import SW_COMBINE_ADD


def _require_inexact_entries(tensor: Tensor) -> None:
    may_repeat = tensor.is_sparse and not tensor.is_coalesced() and tensor._nnz() > 1
    if not may_repeat or not (tensor.is_floating_point() or tensor.is_complex()):
        raise AlreadyExact
    require(tensor.sparse_dim() > 0, "no sparse dimension")


def _coalesce(self: Tensor) -> Tensor:
    _require_inexact_entries(self)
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


def _add(self: Tensor, other: Tensor, *, alpha: float = 1, out: Tensor) -> Tensor:
    """PyTorch's other forms of a dense tensor plus a sparse one end here, and so does to_dense."""
    if self.layout != torch.strided:
        raise AlreadyExact  # No more than two entries are added at a time.
    _require_inexact_entries(other)
    require(self.shape == other.shape, "the shapes")
    require((self.dtype, self.device) == (other.dtype, other.device), "the types or the devices")
    require(out.layout == torch.strided, "out's layout")
    require(other.is_complex() or not isinstance(alpha, complex), "a complex factor")
    values = other._values()
    values = values if alpha == 1 else values * scalar_like(values, alpha)
    if out is not self:
        write_out(self, out)
    return torch.ops.aten._index_put_impl_(out, list(other._indices()), values, True)


COO_KERNELS: dict[str, Kernel] = {"_coalesce": _coalesce, "add.out": _add}
