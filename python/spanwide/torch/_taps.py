"""The gradient of an operator whose outputs are weighted sums of a few input pixels each.

Such a pixel and its weight are a tap. The gradient sends each output's to its taps, by one scatter
with the channels as its rows. Each product is rounded, in at least float32, and the sums are exact.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from . import _tensors
from ._kernels import require, widened
from ._tensors import SW_COMBINE_ADD

MOST_PRODUCTS = 1 << 27  # So many lie in memory at once, unless one channel of an image has more.


class Taps(NamedTuple):
    """Both have the outputs' axes, and then one for the taps. A place of -1 is in no image."""

    places: Tensor
    weights: Tensor | None = None


def product(factors: Sequence[Tensor]) -> Tensor:
    """Multiplies each axis's weights with all those of the others."""
    return functools.reduce(lambda a, b: (a.unsqueeze(-1) * b.unsqueeze(-2)).flatten(-2), factors)


def joined(axes: Sequence[Taps], lengths: Sequence[int]) -> Taps:
    """Combines each axis's taps with all those of the others. The outputs' axes broadcast."""
    places = axes[0].places
    for axis, length in zip(axes[1:], lengths[1:]):
        before, after = places.unsqueeze(-1), axis.places.unsqueeze(-2)
        places = torch.where(before.minimum(after) < 0, -1, before * length + after).flatten(-2)
    weights = [axis.weights for axis in axes if axis.weights is not None]
    return Taps(places, product(weights) if weights else None)


def pieces(images: int, channels: int, taps: int) -> Iterator[tuple[slice, slice]]:
    """Cuts the images, or else their channels, so that few products exist at once."""
    across = max(MOST_PRODUCTS // max(taps, 1), 1)
    together = max(across // max(channels, 1), 1)
    for image in range(0, images, together):
        for channel in range(0, channels, across):
            yield slice(image, image + together), slice(channel, channel + across)


def rows_of(places: Tensor, pixels: int) -> Tensor:
    """Numbers the pixels of several images in turn. A spare row before each takes places of -1."""
    starts = torch.arange(len(places), device=places.device) * (pixels + 1) + 1
    return (places + starts.view(-1, 1, 1)).flatten()


def channels_last(images: Tensor) -> Tensor:
    """Gives (images, pixels, channels). The library transposes faster than PyTorch."""
    moved = images.movedim(1, -1)
    if not moved.is_contiguous():
        _tensors.copy(copy := moved.new_empty(moved.shape), moved)
        moved = copy
    return widened(moved.flatten(1, -2))


def spread(grad: Tensor, taps: Taps, result: Tensor) -> None:
    """The taps are (images, outputs, taps), and the tensors (images, channels, axes...)."""
    require(grad.is_floating_point(), f"the type {grad.dtype}")
    _, outputs, count = taps.places.shape
    pixels = math.prod(result.shape[2:])
    for images, channels in pieces(len(grad), grad.shape[1], outputs * count):
        piece, to = grad[images, channels], result[images, channels]
        width = piece.shape[1]
        terms = channels_last(piece).unsqueeze(2)
        if taps.weights is not None:
            terms = terms * taps.weights[images].unsqueeze(-1)
        sums = terms.new_zeros((len(piece), pixels + 1, width))
        rows = rows_of(taps.places[images], pixels)
        values = terms.reshape(len(rows), width)
        _tensors.scatter_slices(sums.flatten(0, 1), 0, rows, values, SW_COMBINE_ADD)
        _tensors.copy(to, sums.to(to.dtype)[:, 1:].unflatten(1, to.shape[2:]).movedim(-1, 1))
