"""Products of a dense tensor and a matrix in compressed rows or columns."""

from __future__ import annotations

import torch
from torch import Tensor

from . import _tensors
from ._kernels import Kernel, require, write_out

COMPRESSED = (torch.sparse_csr, torch.sparse_csc)


def _product(matrix: Tensor, other: Tensor, old: Tensor | None = None) -> Tensor:
    require(matrix.dim() == 2 and other.dim() in (1, 2), "the shapes")
    require(matrix.shape[1] == other.shape[0], "the shapes")
    if matrix.layout == torch.strided and other.layout in COMPRESSED:
        return _product(other.t(), matrix.t(), None if old is None else old.t()).t().contiguous()
    require(matrix.layout in COMPRESSED and other.layout == torch.strided, "the layouts")
    require(matrix.dense_dim() == 0, "the layouts")
    rows = matrix.to_sparse_csr()
    result = other.new_empty((len(rows), *other.shape[1:])) if old is None else old.clone()
    parts = rows.crow_indices(), rows.col_indices(), rows.values()
    _tensors.sparse_product(result, *parts, other, old is not None)
    return result


def _added(self: Tensor, matrix: Tensor, other: Tensor, beta: float, alpha: float) -> Tensor:
    shape = (*matrix.shape[:1], *other.shape[1:])
    require(self.layout == torch.strided and self.dtype == other.dtype, "self's layout or type")
    fits = all(own in (1, wanted) for own, wanted in zip(self.shape[::-1], shape[::-1]))
    require(fits and self.dim() <= len(shape), "the shapes")
    if beta == 0:
        product = _product(matrix, other)
        return product if alpha == 1 else product.mul_(alpha)
    old = (self if beta == 1 else self * beta).expand(shape)
    return _product(matrix, other, old) if alpha == 1 else _product(matrix, other) * alpha + old


def _kernels_for(name: str, axes: int) -> dict[str, Kernel]:
    def plain(matrix: Tensor, other: Tensor) -> Tensor:
        require(other.dim() == axes, "the shapes")
        return _product(matrix, other)

    def added(
        self: Tensor, matrix: Tensor, other: Tensor, *, beta: float = 1, alpha: float = 1
    ) -> Tensor:
        require(other.dim() == axes, "the shapes")
        return _added(self, matrix, other, beta, alpha).contiguous()

    def into(kernel: Kernel) -> Kernel:
        def write(*arguments: Tensor, out: Tensor, **options: float) -> Tensor:
            require(out.layout == torch.strided, "out's layout")
            return write_out(kernel(*arguments, **options), out)

        return write

    def in_place(self: Tensor, *arguments: Tensor, **options: float) -> Tensor:
        result = added(self, *arguments, **options)
        require(result.shape == self.shape, "the shapes")
        return self.copy_(result)

    forms: dict[str, Kernel] = {name: plain, f"add{name}": added}
    outs = {f"{each}.out": into(kernel) for each, kernel in forms.items()}
    return forms | outs | {f"add{name}_": in_place}


COMPRESSED_KERNELS = _kernels_for("mm", 2) | _kernels_for("mv", 1)
