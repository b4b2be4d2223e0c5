"""The table of our kernels for PyTorch's operators.

A kernel has its operator's arguments. It raises Refused for a call that it cannot take, before it
has changed anything. That call goes to PyTorch's own kernel, which also raises PyTorch's errors.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor

from ._tensors import Refused, late_faults

Kernel = Callable[..., Any]
P = ParamSpec("P")
R = TypeVar("R")

KERNELS: dict[str, Kernel] = {}


class AlreadyExact(Exception):
    """PyTorch's own kernel gives this call's one right answer. A dict replaces some options."""


def raise_late_fault() -> None:
    """Raises the first fault that a GPU has reported. The others mostly follow from that one."""
    found = late_faults[:1]
    late_faults.clear()
    for error in found:
        raise error


def operator_called(name: str) -> Any:
    base, _, overload = name.partition(".")
    return getattr(getattr(torch.ops.aten, base), overload or "default")


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refused(reason)


def shares_storage(one: Tensor, other: Tensor) -> bool:
    return bool(one.untyped_storage().data_ptr() == other.untyped_storage().data_ptr() != 0)


def is_dense(tensor: Tensor) -> bool:
    axes = sorted(range(tensor.ndim), key=tensor.stride, reverse=True)
    return bool(tensor.permute(axes).is_contiguous())


def apart_from(written: Tensor, read: Tensor) -> Tensor:
    """Copies an input in the output's storage. PyTorch refuses if both are dense and meet."""
    if not shares_storage(written, read):
        return read
    gap = read.data_ptr() - written.data_ptr()
    are_dense = is_dense(written) and is_dense(read)
    require(not (are_dense and -read.nbytes < gap < written.nbytes), "the operands overlap")
    return read.clone()


def scalar_like(tensor: Tensor, value: float) -> Tensor:
    """PyTorch's scatters refuse a value that overflows a 16-bit float, and its fills do not."""
    if tensor.is_floating_point() and isinstance(value, int | float) and math.isfinite(value):
        require(abs(value) <= torch.finfo(tensor.dtype).max, "a scalar that overflows")
    return tensor.new_full((), value)


def as_real(tensor: Tensor) -> Tensor:
    """Gives complex numbers a last axis with their two parts, which add up apart."""
    return torch.view_as_real(tensor) if tensor.is_complex() else tensor


def divided(dividend: Tensor, divisor: Tensor) -> Tensor:
    """Divides by counts, with the same bits on any device. Integers round down, as PyTorch's do."""
    if dividend.is_complex():
        return torch.view_as_complex(divided(as_real(dividend), divisor.unsqueeze(-1)))
    if not dividend.is_floating_point():
        return dividend.div(divisor, rounding_mode="floor")
    return widened(dividend) / divisor


def widened(tensor: Tensor) -> Tensor:
    """Converts 16-bit floats to float32, in which PyTorch computes on them too."""
    return tensor.float() if tensor.dtype in (torch.float16, torch.bfloat16) else tensor


def write_out(result: Tensor, out: Tensor) -> Tensor:
    require(out.dtype == result.dtype and out.device == result.device, "out's type or device")
    return torch.ops.aten.clone.out(result, out=out)  # It resizes, and warns, as PyTorch does.


def _with_out(kernel: Kernel, out_name: str) -> Kernel:
    def into_out(first: Tensor, *arguments: Any, **options: Any) -> Tensor:
        out = options.pop(out_name)
        others = (each for each in arguments if isinstance(each, Tensor))
        require(not any(shares_storage(out, each) for each in others), "out overlaps an input")
        return write_out(kernel(first, *arguments, **options), out)

    return into_out


def replaces(name: str, out: str | None = None) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Enters a kernel under an operator's name, and under that of its form with an output."""

    def enter(kernel: Callable[P, R]) -> Callable[P, R]:
        KERNELS[name] = kernel
        if out:
            KERNELS[out] = _with_out(kernel, "grad_input" if "grad_input" in out else "out")
        return kernel

    return enter


def replaces_in_place(name: str, out: str) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """Enters a kernel that changes its first argument, under all three forms of an operator."""

    def enter(change: Callable[P, None]) -> Callable[P, None]:
        kernel: Kernel = change

        def in_place(self: Tensor, *arguments: Any, **options: Any) -> Tensor:
            kernel(self, *arguments, **options)
            return self

        def on_copy(self: Tensor, *arguments: Any, **options: Any) -> Tensor:
            copy = self.clone(memory_format=torch.contiguous_format)
            kernel(copy, *arguments, **options)
            return copy

        base, dot, overload = name.partition(".")
        KERNELS[f"{base}_{dot}{overload}"] = in_place
        replaces(name, out)(on_copy)
        return change

    return enter
