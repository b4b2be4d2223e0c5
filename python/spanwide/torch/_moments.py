"""Dots and variances."""

from __future__ import annotations

import functools
import math

import torch
from torch import Tensor

from .._native import SW_STD, SW_VAR
from . import _tensors
from ._kernels import KERNELS, AlreadyExact, replaces, require
from ._reductions import Dims, reduced_shape


def require_inexact_pair(one: Tensor, other: Tensor) -> None:
    require(one.dtype == other.dtype, f"the types {one.dtype} and {other.dtype}")
    require(one.is_floating_point() or one.is_complex(), f"the type {one.dtype}")


def dot_along(one: Tensor, other: Tensor, dim: int) -> Tensor:
    """Sums the products of tensors of one shape. Neither is conjugated."""
    shape, axes = reduced_shape(one.shape, [dim], False)
    result = one.new_empty(shape)
    if not one.is_complex():
        _tensors.dot(result, one, other, axes)
        return result
    # Each part of a complex product is a dot of two pairs of reals.
    pairs, conjugates = (torch.view_as_real(each.resolve_conj()) for each in (one, other.conj()))
    crossed = torch.view_as_real(other.resolve_conj()).flip(-1)
    for part, factors in zip(torch.view_as_real(result).unbind(-1), (conjugates, crossed)):
        _tensors.dot(part, pairs, factors, axes | 1 << one.dim())
    return result


def _check_factors(one: Tensor, other: Tensor) -> None:
    """The zeros that autograd uses for missing tangents have no memory."""
    is_inexact = one.is_floating_point() or one.is_complex()
    if not is_inexact or one._is_zerotensor() or other._is_zerotensor():
        raise AlreadyExact
    require_inexact_pair(one, other)


@replaces("dot")
def _dot(self: Tensor, tensor: Tensor) -> Tensor:
    _check_factors(self, tensor)
    require(self.dim() == 1 and self.shape == tensor.shape, "tensors that are not like vectors")
    return dot_along(self, tensor, 0)


@replaces("vdot")
def _vdot(self: Tensor, other: Tensor) -> Tensor:
    return _dot(self.conj(), other)


@replaces("mv", "mv.out")
def _mv(self: Tensor, vec: Tensor) -> Tensor:
    _check_factors(self, vec)
    require(self.dim() == 2 and self.shape[1:] == vec.shape, "not a matrix and a vector for it")
    return dot_along(self, vec.expand(self.shape), 1)


def _deviation(
    op: int,
    has_mean: bool,
    self: Tensor,
    dim: Dims = None,
    *,
    correction: float | None = None,
    keepdim: bool = False,
) -> Tensor | tuple[Tensor, Tensor]:
    require(self.is_floating_point(), f"the type {self.dtype}")
    shape, axes = reduced_shape(self.shape, dim, keepdim)
    count = math.prod([n for axis, n in enumerate(self.shape) if axes >> axis & 1])
    ddof = 1 if correction is None else correction
    is_whole = isinstance(ddof, int) or (isinstance(ddof, float) and ddof.is_integer())
    require(is_whole and ddof >= 0, "a correction that is not a whole number from 0 up")
    # PyTorch then warns, and mostly gives infinity.
    require(ddof < count, "a correction that leaves no degree of freedom")
    result, mean = self.new_empty(shape), self.new_empty(shape) if has_mean else None
    _tensors.deviation(op, result, mean, self, axes, int(ddof))
    return result if mean is None else (result, mean)


for _name, _op in ("var", SW_VAR), ("std", SW_STD):
    replaces(f"{_name}.correction", f"{_name}.correction_out")(
        functools.partial(_deviation, _op, False)
    )
    KERNELS[f"{_name}_mean.correction"] = functools.partial(_deviation, _op, True)
