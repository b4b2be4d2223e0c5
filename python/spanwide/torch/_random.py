"""Random tensors whose values are the same on every device."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from .._arguments import in_range
from .._native import SW_RANDOM_INTEGERS, SW_RANDOM_NORMAL, SW_RANDOM_UNIFORM
from .._random import Generator
from . import _tensors


def _draw(
    distribution: int,
    out: Tensor,
    generator: Generator,
    offset: int,
    counter: Tensor | None,
    bounds: tuple[int, int] = (0, 0),
) -> Tensor:
    if not isinstance(generator, Generator):
        raise TypeError(f"generator must be a spanwide.Generator, and is {type(generator)}")
    if counter is not None and counter.dtype == torch.int64:
        counter = counter.view(torch.uint64)
    draw = (distribution, generator._seed, in_range("offset", offset), counter, *bounds)
    _tensors.random(out.new_empty(0), 0, *draw)  # A draw that is refused takes no sequence.
    _tensors.random(out, in_range("sequence", next(generator._sequences, 2**64)), *draw)
    return out


def rand(
    *size: int | Sequence[int],
    generator: Generator,
    offset: int = 0,
    counter: Tensor | None = None,
    dtype: torch.dtype | None = None,
    device: Any = None,
) -> Tensor:
    """Uniform in [0, 1). Each draw takes the generator's next sequence.

    `counter` is one int64 on the device. It is added to `offset`, and moved past the draw, so that
    each replay of a CUDA graph gives new values.
    """
    out = torch.empty(*size, dtype=dtype, device=device)
    return _draw(SW_RANDOM_UNIFORM, out, generator, offset, counter)


def randn(
    *size: int | Sequence[int],
    generator: Generator,
    offset: int = 0,
    counter: Tensor | None = None,
    dtype: torch.dtype | None = None,
    device: Any = None,
) -> Tensor:
    """Normal with mean 0 and variance 1. The options are those of rand."""
    out = torch.empty(*size, dtype=dtype, device=device)
    return _draw(SW_RANDOM_NORMAL, out, generator, offset, counter)


def randint(
    low: int,
    high: int | Sequence[int],
    size: Sequence[int] | None = None,
    *,
    generator: Generator,
    offset: int = 0,
    counter: Tensor | None = None,
    dtype: torch.dtype = torch.int64,
    device: Any = None,
) -> Tensor:
    """Uniform in [low, high). As in PyTorch, randint(high, size) starts at 0."""
    bounds: Any = (0, low) if size is None else (low, high)
    out = torch.empty(high if size is None else size, dtype=dtype, device=device)
    return _draw(SW_RANDOM_INTEGERS, out, generator, offset, counter, bounds)
