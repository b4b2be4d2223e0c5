"""The operators in torch.ops.spanwide, which are exact with or without the mode.

Their gradients are made of them too, so those of every order repeat. A context keeps only the
tensors that its gradient reads, because the others may then be changed in place.
"""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor

from . import _compiler, _moments, _reductions, _segments, _tensors
from ._kernels import Kernel, divided, raise_late_fault, require
from ._scatters import COMBINES, INDEX_TYPES, send

_library = torch.library.Library("spanwide", "DEF")
ops = torch.ops.spanwide


def differentiable_ops() -> Any:
    """PyTorch would silently give these operators no tangents, so this refuses to make any."""
    has_tangents = torch.autograd.forward_ad._current_level >= 0
    is_transformed = torch._C._are_functorch_transforms_active()
    require(not has_tangents and not is_transformed, "forward-mode derivatives, or torch.func")
    return ops


def _define(schema: str, kernel: Kernel, fake: Kernel, save: Kernel, gradient: Kernel) -> None:
    name = schema.partition("(")[0]

    def run(*arguments: Any) -> Any:
        raise_late_fault()
        return kernel(*arguments)

    _compiler.hide(run)
    _library.define(schema, tags=torch.Tag.pt2_compliant_tag)
    _library.impl(name, run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"spanwide::{name}", fake, lib=_library)
    torch.library.register_autograd(f"spanwide::{name}", gradient, setup_context=save, lib=_library)


# ---- Reductions ----------------------------------------------------------------------------------


def _reduce(
    input: Tensor, name: str, dims: list[int], keepdim: bool, dtype: torch.dtype | None
) -> Tensor:
    require(name in _reductions.REDUCTIONS, f"there is no reduction called {name}")
    return _reductions.reduce(name, input, dims, keepdim, dtype)


def _fake_reduce(
    input: Tensor, name: str, dims: list[int], keepdim: bool, dtype: torch.dtype | None
) -> Tensor:
    shape = _reductions.reduced_shape(input.shape, dims, keepdim)[0]
    return input.new_empty(shape, dtype=_reductions.result_type(name, dtype or input.dtype))


def _save_reduction(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    input, ctx.name, ctx.dims, _, _ = inputs
    ctx.shape, ctx.dtype = input.shape, input.dtype
    ctx.save_for_backward(
        None if ctx.name in ("sum", "mean") else input, output if ctx.name == "norm" else None
    )


def _reduction_gradient(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    input, result = ctx.saved_tensors
    kept, axes = _reductions.reduced_shape(ctx.shape, ctx.dims, True)
    grad = grad.reshape(kept)
    if ctx.name == "mean":
        count = math.prod([n for axis, n in enumerate(ctx.shape) if axes >> axis & 1])
        grad = divided(grad, grad.new_full((), count, dtype=torch.int64))
    elif ctx.name == "nanmean":
        counts = (~input.isnan()).sum(ctx.dims, keepdim=True)
        grad = divided(grad, counts.clamp_min(1))
    if ctx.name == "norm":
        norm = result.reshape(kept)
        grad = grad * (input / norm.masked_fill(norm == 0, 1))
    elif input is None:
        grad = grad.expand(ctx.shape)
    else:
        grad = torch.where(input.isnan(), 0, grad)
    return (grad if ctx.dtype.is_complex else grad.real).to(ctx.dtype), None, None, None, None


_define(
    "reduce(Tensor input, str name, int[] dims, bool keepdim, ScalarType? dtype) -> Tensor",
    _reduce,
    _fake_reduce,
    _save_reduction,
    _reduction_gradient,
)


def _vecdot(x: Tensor, y: Tensor, dim: int) -> Tensor:
    _moments.require_inexact_pair(x, y)
    require(x.shape == y.shape, f"x has the shape {x.shape}, and y {y.shape}")
    return _moments.dot_along(x.conj(), y, dim)


def _save_vecdot(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    x, y, dim = inputs
    ctx.kept = _reductions.reduced_shape(x.shape, [dim], True)[0]
    ctx.save_for_backward(x if y.requires_grad else None, y if x.requires_grad else None)


def _vecdot_gradient(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    x, y = ctx.saved_tensors
    grad = grad.reshape(ctx.kept)
    return None if y is None else grad.conj() * y, None if x is None else grad * x, None


_define(
    "vecdot(Tensor x, Tensor y, int dim) -> Tensor",
    _vecdot,
    lambda x, y, dim: x.new_empty(_reductions.reduced_shape(x.shape, [dim], False)[0]),
    _save_vecdot,
    _vecdot_gradient,
)

# ---- Gather and scatter --------------------------------------------------------------------------


def _gather(input: Tensor, dim: int, index: Tensor) -> Tensor:
    require(index.dtype in INDEX_TYPES, f"index has the type {index.dtype}")
    result = input.new_empty(index.shape)
    _tensors.gather(input, dim, index, result)
    return result


def _save_gather(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    input, ctx.dim, index = inputs
    ctx.shape = input.shape
    ctx.save_for_backward(index)


def _gather_gradient(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    zeros = grad.new_zeros(()).expand(ctx.shape)
    return ops.scatter(zeros, ctx.dim, *ctx.saved_tensors, grad, "sum"), None, None


_define(
    "gather(Tensor input, int dim, Tensor index) -> Tensor",
    _gather,
    lambda input, dim, index: input.new_empty(index.shape),
    _save_gather,
    _gather_gradient,
)


def _scatter(input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str) -> Tensor:
    require(reduce in COMBINES, f"there is no reduction called {reduce}")
    require(index.dtype in INDEX_TYPES, f"index has the type {index.dtype}")
    require(index.shape == src.shape, f"index has the shape {index.shape}, and src {src.shape}")
    result = input.clone(memory_format=torch.contiguous_format)
    send(_tensors.scatter, result, dim, index, src, COMBINES[reduce])
    return result


def _save_scatter(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    input, ctx.dim, index, src, reduce = inputs
    ctx.save_for_backward(index, *(() if reduce == "sum" else (input, src, output)))


def _scatter_gradient(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    index, *extremes = ctx.saved_tensors
    if not extremes:
        return grad, None, None, ops.gather(grad, ctx.dim, index), None
    # Equal extremes share the gradient evenly, as in PyTorch.
    input, src, result = (each.detach() for each in extremes)
    stays, wins = input == result, src == ops.gather(result, ctx.dim, index)
    counts = ops.scatter(stays.long(), ctx.dim, index, wins.long(), "sum")
    share = divided(grad, counts.clamp_min(1)).to(grad.dtype)
    of_src = ops.gather(share, ctx.dim, index).where(wins, 0)
    return share.where(stays, 0), None, None, of_src, None


_define(
    "scatter(Tensor input, int dim, Tensor index, Tensor src, str reduce) -> Tensor",
    _scatter,
    lambda input, *others: input.new_empty(input.shape),
    _save_scatter,
    _scatter_gradient,
)

# ---- Segments ------------------------------------------------------------------------------------


def _segment_reduce(data: Tensor, reduce: str, offsets: Tensor) -> Tensor:
    require(reduce in _segments.OPS, f"there is no reduction called {reduce}")
    require(data.is_floating_point() and data.dim() > 0, "data must be floats, and not a scalar")
    require(offsets.dim() == 1 and len(offsets) > 0, "offsets must have one axis, and an element")
    return _segments.reduce_rows(data, reduce, offsets)


def _save_segments(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    data, ctx.reduce, offsets = inputs
    ctx.shape = data.shape
    ctx.save_for_backward(offsets, *(() if ctx.reduce in ("sum", "mean") else (data, output)))


def _segments_gradient(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    offsets, *extremes = ctx.saved_tensors
    column = [-1, *[1] * (grad.dim() - 1)]
    segments = _segments.segment_of_each_row(offsets, ctx.shape[0]).view(column).expand(ctx.shape)

    def of_each_row(rows: Tensor) -> Tensor:
        with_outside = torch.constant_pad_nd(rows, [0, 0] * (rows.dim() - 1) + [1, 1])
        return ops.gather(with_outside, 0, segments)

    if ctx.reduce == "mean":
        grad = divided(grad, offsets.diff().clamp_min(1).view(column)).to(grad.dtype)
    if not extremes:
        return of_each_row(grad), None, None
    data, result = (each.detach() for each in extremes)
    wins = data == of_each_row(result)
    counts = ops.segment_reduce(wins.double(), "sum", offsets).long()
    share = divided(grad, counts.clamp_min(1)).to(grad.dtype)
    return of_each_row(share).where(wins, 0), None, None


_define(
    "segment_reduce(Tensor data, str reduce, Tensor offsets) -> Tensor",
    _segment_reduce,
    lambda data, reduce, offsets: data.new_empty((offsets.shape[0] - 1, *data.shape[1:])),
    _save_segments,
    _segments_gradient,
)
