"""Products of a sparse matrix and a dense tensor, and their gradients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from . import _tensors
from ._kernels import AlreadyExact, Kernel, divided, require, widened, write_out
from ._moments import dot_along

LAYOUTS = (torch.sparse_csr, torch.sparse_csc, torch.sparse_coo)
MOST_GATHERED = 1 << 22  # Sampled dots copy so many elements of each operand at a time.


class Rows(NamedTuple):
    """A matrix in compressed rows. Without values, each is 1."""

    offsets: Tensor
    columns: Tensor
    values: Tensor | None

    def times(self, table: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        result = table.new_empty((len(self.offsets) - 1, *table.shape[1:]), dtype=dtype)
        _tensors.sparse_product(result, *self, table, False)
        return result

    def means(self, table: Tensor) -> Tensor:
        sums = self.times(table, widened(table[:0]).dtype)
        return divided(sums, self.offsets.diff().clamp_min(1).unsqueeze(1)).to(table.dtype)


def segment_of_each(count: int, offsets: Tensor) -> Tensor:
    places = torch.arange(count, dtype=offsets.dtype, device=offsets.device)
    narrow = offsets.dtype == torch.int32
    return torch.searchsorted(offsets.contiguous(), places, right=True, out_int32=narrow) - 1


def compressed(count: int, rows: Tensor, columns: Tensor, values: Tensor | None) -> Rows:
    """PyTorch's own conversion would wait, and round repeated entries. A bad row stays a fault."""
    inside = rows.clamp(0, max(count - 1, 0))
    ordered, order = inside.sort()
    offsets = torch.searchsorted(ordered, torch.arange(count + 1, device=rows.device))
    columns = torch.where(inside == rows, columns, -1)
    return Rows(offsets, columns[order], None if values is None else values[order])


def sampled_dots(left: Tensor, rows: Tensor, right: Tensor, columns: Tensor) -> Tensor:
    step = max(MOST_GATHERED // max(left.shape[1], 1), 1)
    pairs = zip(rows.split(step), columns.split(step))
    return torch.cat(
        [dot_along(left.index_select(0, i), right.index_select(0, j), 1) for i, j in pairs]
    )


def _rows_of(matrix: Tensor) -> Rows:
    require(matrix.layout in LAYOUTS and matrix.dense_dim() == 0, "the layouts")
    if matrix.layout == torch.sparse_csr:
        return Rows(matrix.crow_indices(), matrix.col_indices(), matrix.values())
    if matrix.layout == torch.sparse_coo:
        rows, columns = matrix._indices()
        return compressed(len(matrix), rows, columns, matrix._values())
    columns = segment_of_each(matrix._nnz(), matrix.ccol_indices())
    return compressed(len(matrix), matrix.row_indices(), columns, matrix.values())


def _check_operands(matrix: Tensor, other: Tensor, axes: int) -> None:
    require((matrix.dim(), other.dim()) == (2, axes), "the shapes")
    require(matrix.shape[1] == other.shape[0], "the shapes")
    require(matrix.dtype == other.dtype and other.is_floating_point(), "the types")


def _combined(
    old: Tensor | None, matrix: Tensor, other: Tensor, beta: float, alpha: float
) -> Tensor:
    """Gives beta * old + alpha * matrix @ other. Signs are exact, and other factors are not."""
    if matrix.layout == torch.strided and other.layout in LAYOUTS:
        turned = _combined(None if old is None else old.t(), other.t(), matrix.t(), beta, alpha)
        return turned.t().contiguous()
    require(other.layout == torch.strided, "the layouts")
    rows = _rows_of(matrix)
    if old is None and alpha == 1:
        return rows.times(other)
    if old is None or abs(alpha) != 1 or abs(beta) != 1:
        scaled = rows.times(other, torch.float64).mul_(alpha)
        return (scaled if old is None else scaled.add_(old.double() * beta)).to(other.dtype)
    result = (old * beta).contiguous()
    _tensors.sparse_product(result, *rows, other if alpha == 1 else -other, True)
    return result


def _kernels_for(name: str, axes: int) -> dict[str, Kernel]:
    def plain(matrix: Tensor, other: Tensor) -> Tensor:
        _check_operands(matrix, other, axes)
        return _combined(None, matrix, other, 0, 1)

    def added(
        self: Tensor, matrix: Tensor, other: Tensor, *, beta: float = 1, alpha: float = 1
    ) -> Tensor:
        _check_operands(matrix, other, axes)
        require(self.layout == torch.strided and self.dtype == other.dtype, "self's layout or type")
        require(not isinstance(alpha * beta, complex), "a complex factor")
        shape = (len(matrix), *other.shape[1:])
        fits = all(own in (1, wanted) for own, wanted in zip(self.shape[::-1], shape[::-1]))
        require(fits and self.dim() <= axes, "the shapes")
        return _combined(None if beta == 0 else self.expand(shape), matrix, other, beta, alpha)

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


def _with_values(matrix: Tensor, values: Tensor) -> Tensor:
    result = matrix.clone()
    result.values().copy_(values)
    return result


def _sampled(
    self: Tensor, mat1: Tensor, mat2: Tensor, *, beta: float = 1, alpha: float = 1
) -> Tensor:
    """This is also the gradient of a CSR matrix's values."""
    _check_operands(mat1, mat2, 2)
    layouts = self.layout, mat1.layout, mat2.layout
    require(layouts == (torch.sparse_csr, torch.strided, torch.strided), "the layouts")
    require(
        self.shape == (len(mat1), mat2.shape[1]) and self.dtype == mat1.dtype,
        "self's shape or type",
    )
    require(alpha == 1 and beta in (0, 1), "an alpha or a beta that would round")
    rows = segment_of_each(self._nnz(), self.crow_indices())
    dots = sampled_dots(mat1, rows, mat2.t(), self.col_indices())
    return _with_values(self, dots + self.values() if beta else dots)


def _reduced(self: Tensor, other: Tensor, reduce: str) -> tuple[Tensor, Tensor]:
    if reduce not in ("sum", "mean"):
        raise AlreadyExact
    _check_operands(self, other, 2)
    require((self.layout, other.layout) == (torch.sparse_csr, torch.strided), "the layouts")
    rows = _rows_of(self)
    return rows.times(other) if reduce == "sum" else rows.means(other), rows.columns.new_empty(0)


def _reduced_gradients(
    self: Tensor, grad: Tensor, other: Tensor, reduce: str, _: Tensor, wanted: Sequence[bool]
) -> tuple[Tensor | None, Tensor | None]:
    require(reduce in ("sum", "mean"), f"the reduction {reduce}")
    offsets, columns, values = _rows_of(self)
    if reduce == "mean":
        grad = divided(grad, offsets.diff().clamp_min(1).unsqueeze(1)).to(grad.dtype)
    rows = segment_of_each(len(columns), offsets)
    return (
        _with_values(self, sampled_dots(grad, rows, other, columns)) if wanted[0] else None,
        compressed(len(other), columns, rows, values).times(grad) if wanted[1] else None,
    )


SPARSE_KERNELS: dict[str, Kernel] = {
    **_kernels_for("mm", 2),
    **_kernels_for("mv", 1),
    "sparse_sampled_addmm": _sampled,
    "_sparse_mm_reduce_impl": _reduced,
    "_sparse_mm_reduce_impl_backward": _reduced_gradients,
}
