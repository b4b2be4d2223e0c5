"""Sums, means, norms and running sums."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._native import SW_MEAN, SW_NORM2, SW_SKIP_NAN, SW_SUM
from . import _tensors
from ._kernels import KERNELS, AlreadyExact, Kernel, as_real, replaces, require, write_out
from ._tensors import Refused

Dims = Sequence[int] | None

# Each has the library's reduction and its flags.
REDUCTIONS = {
    "sum": (SW_SUM, 0),
    "mean": (SW_MEAN, 0),
    "nansum": (SW_SUM, SW_SKIP_NAN),
    "nanmean": (SW_MEAN, SW_SKIP_NAN),
    "norm": (SW_NORM2, 0),
}


def reduced_shape(shape: Sequence[int], dims: Dims, keepdim: bool) -> tuple[list[int], int]:
    """Gives a result's shape, and a bit for each axis that is reduced."""
    rank = len(shape)
    if not dims:
        return [1] * rank if keepdim else [], (1 << rank) - 1
    axes, bound = 0, rank or 1
    for dim in dims:
        if not -bound <= dim < bound or axes >> dim % bound & 1:
            raise Refused(f"dim is {list(dims)}, for a tensor with {rank} dimensions")
        axes |= 1 << dim % bound
    if keepdim:
        return [1 if axes >> k & 1 else n for k, n in enumerate(shape)], axes if rank else 0
    return [n for k, n in enumerate(shape) if not axes >> k & 1], axes if rank else 0


def result_type(name: str, dtype: torch.dtype) -> torch.dtype:
    return dtype.to_real() if name == "norm" else dtype


def _terms(self: Tensor, dtype: torch.dtype) -> Tensor:
    """Converts the elements to `dtype`, unless it is a wider float, which the library takes."""
    is_widened = self.is_floating_point() and torch.promote_types(self.dtype, dtype) == dtype
    return self if is_widened and not dtype.is_complex else self.to(dtype)


def reduce(name: str, self: Tensor, dims: Dims, keepdim: bool, dtype: torch.dtype | None) -> Tensor:
    """Reduces to floats or complex numbers. A `dtype` converts the elements first."""
    op, flags = REDUCTIONS[name]
    shape, axes = reduced_shape(self.shape, dims, keepdim)
    if dtype is None and self.is_floating_point():
        result = self.new_empty(shape)
        _tensors.reduce(op, result, self, axes, flags)
        return result
    dtype = dtype or self.dtype
    require(dtype.is_floating_point or dtype.is_complex, f"the type {dtype}")
    require(not flags or not (dtype.is_complex or self.is_complex()), "complex numbers")
    terms = _terms(self, dtype)
    result = self.new_empty(shape, dtype=result_type(name, dtype))
    if dtype.is_complex and name == "norm":
        axes |= 1 << self.dim()
    elif dtype.is_complex and axes == 0:
        return result.copy_(terms)
    _tensors.reduce(op, as_real(result), as_real(terms), axes, flags)
    return result


def _kernel_for(name: str) -> Kernel:
    adds = REDUCTIONS[name][0] == SW_SUM

    def kernel(
        self: Tensor, dim: Dims = None, keepdim: bool = False, *, dtype: torch.dtype | None = None
    ) -> Tensor:
        wanted = dtype or self.dtype
        if adds and not wanted.is_floating_point and not wanted.is_complex:
            raise AlreadyExact
        return reduce(name, self, dim, keepdim, dtype)

    return kernel


def _into_out(name: str, kernel: Kernel) -> Kernel:
    """Here the type of `out` stands for a missing `dtype`."""

    def into_out(
        self: Tensor, *others: Any, dtype: torch.dtype | None = None, out: Tensor
    ) -> Tensor:
        is_inexact = self.is_floating_point() or self.is_complex()
        require(name != "mean" or dtype or is_inexact, f"the type {self.dtype}")
        return write_out(kernel(self, *others, dtype=dtype or out.dtype), out)

    return into_out


for _name, _form, _out in [
    ("sum", "sum.dim_IntList", "sum.IntList_out"),
    ("mean", "mean.dim", "mean.out"),
    ("nansum", "nansum", "nansum.out"),
]:
    KERNELS[_form] = _kernel_for(_name)
    KERNELS[_out] = _into_out(_name, KERNELS[_form])


@replaces("cumsum")
def _cumsum(self: Tensor, dim: int, *, dtype: torch.dtype | None = None) -> Tensor:
    dtype = dtype or self.dtype
    if not dtype.is_floating_point and not dtype.is_complex:
        raise AlreadyExact
    shape = self.shape or (1,)
    require(
        -len(shape) <= dim < len(shape), f"dim is {dim}, for a tensor with {self.dim()} dimensions"
    )
    result = self.new_empty(self.shape, dtype=dtype)
    sums, terms = (as_real(each.view(shape)) for each in (result, _terms(self, dtype)))
    _tensors.running_sums(sums, terms, dim % len(shape))
    return result


@replaces("cumsum_")
def _cumsum_in_place(self: Tensor, dim: int, *, dtype: torch.dtype | None = None) -> Tensor:
    require(dtype in (None, self.dtype), "a dtype that is not the tensor's")
    return self.copy_(_cumsum(self, dim))


KERNELS["cumsum.out"] = _into_out("cumsum", _cumsum)


@replaces("linalg_vector_norm", "linalg_vector_norm.out")
def vector_norm(
    self: Tensor,
    ord: float = 2,
    dim: Dims = None,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
) -> Tensor:
    if ord in (0, math.inf, -math.inf):
        raise AlreadyExact
    require(ord in (1, 2), "a norm other than the 1-norm and the 2-norm")
    if dtype is not None:
        require(self.is_floating_point() or self.is_complex(), f"the type {self.dtype}")
        is_wider = torch.promote_types(self.dtype, dtype) == dtype
        require(is_wider and dtype.is_complex == self.is_complex(), "a dtype that is not wider")
    if ord == 2:
        return reduce("norm", self, dim, keepdim, dtype)
    require(self.is_floating_point(), f"the 1-norm of {self.dtype}")
    return reduce("sum", self.abs(), dim, keepdim, dtype)


@replaces("norm.ScalarOpt_dim", "norm.out")
@replaces("norm.ScalarOpt_dim_dtype", "norm.dtype_out")
def _norm(
    self: Tensor,
    p: float | None,
    dim: Dims,
    keepdim: bool = False,
    *,
    dtype: torch.dtype | None = None,
) -> Tensor:
    return vector_norm(self, 2 if p is None else p, dim, keepdim, dtype=dtype)


# The clipping of gradients uses this one.
@replaces("_foreach_norm.Scalar")
def _norms(self: list[Tensor], ord: float = 2, dtype: torch.dtype | None = None) -> list[Tensor]:
    require(self, "no tensors")
    return [vector_norm(each, ord, dtype=dtype) for each in self]
