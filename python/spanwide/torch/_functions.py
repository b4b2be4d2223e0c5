"""Functions with the arguments of PyTorch's, which are exact with or without the mode."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from torch import Tensor
from torch._subclasses import FakeTensor
from torch._subclasses.functional_tensor import FunctionalTensor

from ._kernels import divided, require, scalar_like, widened, write_out
from ._moments import require_inexact_pair
from ._operators import differentiable_ops
from ._scatters import identity

Dim = int | Sequence[int] | None


def _reduce(name: str, input: Tensor, dim: Dim, keepdim: bool, dtype: torch.dtype | None) -> Tensor:
    dims = [] if dim is None else list(dim) if isinstance(dim, Sequence) else [dim]
    wanted = dtype or input.dtype
    if name in ("sum", "nansum") and not wanted.is_floating_point and not wanted.is_complex:
        return getattr(torch, name)(input, dims, keepdim, dtype=dtype)  # PyTorch's is exact.
    return differentiable_ops().reduce(input, name, dims, keepdim, dtype)


def sum(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The exact sum, rounded once."""
    return _reduce("sum", input, dim, keepdim, dtype)


def mean(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The exact mean, rounded once."""
    return _reduce("mean", input, dim, keepdim, dtype)


def nansum(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The exact sum of the floats that are not NaN, rounded once."""
    return _reduce("nansum", input, dim, keepdim, dtype)


def nanmean(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The exact mean of the floats that are not NaN, rounded once."""
    return _reduce("nanmean", input, dim, keepdim, dtype)


def norm(
    input: Tensor, dim: Dim = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
) -> Tensor:
    """The exact 2-norm, rounded once."""
    return _reduce("norm", input, dim, keepdim, dtype)


def _require_no_wrapper(*tensors: Tensor) -> None:
    """A subclass such as DTensor handles each operator itself, and knows only PyTorch's."""
    for each in tensors:
        is_plain = type(each).__torch_dispatch__ is Tensor.__torch_dispatch__
        is_traced = isinstance(each, FakeTensor | FunctionalTensor)
        require(is_plain or is_traced, f"the subclass {type(each).__name__}")


def nanmean_kernel(
    self: Tensor,
    dim: Dim = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """This is the mode's kernel. It runs ahead of autograd, and so needs our own gradient."""
    _require_no_wrapper(self)
    require(self.is_floating_point(), f"the type {self.dtype}")
    if out is None:
        return nanmean(self, dim, keepdim, dtype=dtype)
    require(not (torch.is_grad_enabled() and self.requires_grad), "out, and a gradient")
    return write_out(nanmean(self, dim, keepdim, dtype=dtype or out.dtype), out)


def vecdot(x: Tensor, y: Tensor, *, dim: int = -1) -> Tensor:
    """torch.linalg.vecdot. The products and their sum are exact, and the result is rounded once."""
    require_inexact_pair(x, y)
    require(x.dim() != 1 or y.dim() != 1 or x.shape == y.shape, "vectors of two lengths")
    return differentiable_ops().vecdot(*torch.broadcast_tensors(x, y), dim)


def vecdot_kernel(x: Tensor, y: Tensor, *, dim: int = -1, out: Tensor | None = None) -> Tensor:
    """This is the mode's kernel, which runs ahead of autograd too."""
    _require_no_wrapper(x, y)
    if out is None:
        return vecdot(x, y, dim=dim)
    needs_gradient = any(each.requires_grad for each in (x, y, out))
    require(not (torch.is_grad_enabled() and needs_gradient), "out, and a gradient")
    return write_out(vecdot(x, y, dim=dim), out)


def gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """torch.gather, with an exact gradient."""
    return differentiable_ops().gather(input, dim, index)


def _along(index: Tensor, dim: int, shape: Sequence[int]) -> Tensor:
    """Repeats an index of one axis along a tensor's other axes, which the library sees as rows."""
    require(index.dim() <= 1, f"index has {index.dim()} dimensions, and may have at most 1")
    ones, lengths = [1] * len(shape), list(shape)
    ones[dim] = lengths[dim] = index.numel()
    return index.view(ones).expand(lengths)


def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """torch.index_select, with an exact gradient."""
    return differentiable_ops().gather(input, dim, _along(index, dim, input.shape))


def index_add(
    input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: float = 1
) -> Tensor:
    """torch.index_add. Each product with `alpha` is rounded, and then each sum once."""
    source = source if alpha == 1 else source * scalar_like(source, alpha)
    return differentiable_ops().scatter(input, dim, _along(index, dim, input.shape), source, "sum")


def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """torch.scatter_add. Each sum is rounded once."""
    return scatter_reduce(input, dim, index, src, "sum")


def scatter_reduce(
    input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str, *, include_self: bool = True
) -> Tensor:
    """torch.scatter_reduce, for sum, mean, amax and amin."""
    src = src if src.shape == index.shape else src[tuple(slice(n) for n in index.shape)]
    if include_self and reduce != "mean":
        return differentiable_ops().scatter(input, dim, index, src, reduce)
    start = index.new_full((), int(include_self), dtype=torch.int64)
    ones = start.new_ones(()).expand(index.shape)
    counts = differentiable_ops().scatter(start.expand(input.shape), dim, index, ones, "sum")
    if not include_self:
        input = input.masked_fill(counts > 0, identity(reduce, input.dtype))
    if reduce != "mean":
        return differentiable_ops().scatter(input, dim, index, src, reduce)
    sums = differentiable_ops().scatter(widened(input), dim, index, widened(src), "sum")
    return divided(sums, counts.clamp_min(1)).to(input.dtype)


def segment_reduce(data: Tensor, reduce: str, *, offsets: Tensor) -> Tensor:
    """The sum, mean, max or min of each segment of the first axis."""
    return differentiable_ops().segment_reduce(data, reduce, offsets)
