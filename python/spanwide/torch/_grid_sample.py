"""The gradients of grid_sample, whose taps follow from the grid."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from . import _tensors
from ._kernels import replaces, require, widened
from ._reductions import reduce
from ._taps import Taps, channels_last, joined, pieces, product, rows_of, spread

LINEAR, NEAREST, CUBIC = range(3)
ZEROS, BORDER, REFLECTION = range(3)
CUBIC_SHARPNESS = -0.75


def _padded(place: Tensor, length: int, padding: int, aligns: bool) -> tuple[Tensor, Tensor]:
    """Moves a coordinate into the image as the padding says, and gives that move's slope."""
    slope = torch.ones_like(place)
    if padding == REFLECTION and length > 1:
        first, span = (0, length - 1) if aligns else (-0.5, length)
        away = (place - first).abs().remainder(2 * span)
        is_back = away >= span
        slope = torch.where(is_back == (place < first), slope, -slope)
        place = torch.where(is_back, 2 * span - away, away) + first
    if padding != ZEROS:
        slope = slope * ((place > 0) & (place < length - 1))
        place = place.nan_to_num(0).clamp(0, length - 1)
    return place, slope


def _in_image(places: Tensor, length: int) -> Tensor:
    return torch.where((places >= 0) & (places < length), places, -1).long()


def _cubic_weights(distance: Tensor) -> tuple[Tensor, Tensor]:
    """Gives Keys's cubic kernel at signed distances within 2, and its slope."""
    a, x = CUBIC_SHARPNESS, distance.abs()
    near = ((a + 2) * x - (a + 3)) * x * x + 1, (3 * (a + 2) * x - 2 * (a + 3)) * x
    far = ((a * x - 5 * a) * x + 8 * a) * x - 4 * a, (3 * a * x - 10 * a) * x + 8 * a
    weights, slopes = (torch.where(x <= 1, *each) for each in zip(near, far))
    return weights, slopes * distance.sign()


def _in_pixels(coordinate: Tensor, stretch: float, aligns: bool, rank: int) -> Tensor:
    """Rounds as PyTorch's forward pass does, as the slope on a pixel's centre depends on the side.

    That fuses the product and the sum, as `add` does, except for volumes on the CPU.
    """
    if aligns or (rank == 3 and coordinate.is_cpu):
        return (coordinate + 1) * stretch - (0 if aligns else 0.5)
    return coordinate.new_full((), -0.5).add(coordinate + 1, alpha=stretch)


def _axis_taps(
    coordinate: Tensor, length: int, mode: int, padding: int, aligns: bool, rank: int
) -> tuple[Taps, Tensor]:
    """Gives the taps along one axis, and the slopes of their weights."""
    stretch = (length - 1) / 2 if aligns else length / 2
    place = _in_pixels(coordinate, stretch, aligns, rank).unsqueeze(-1)
    if mode == CUBIC:
        around = place.floor() + torch.arange(-1, 3, device=place.device)
        weights, slopes = _cubic_weights(place - around)
        around = _padded(around, length, padding, aligns)[0]
    else:
        place, slope = _padded(place, length, padding, aligns)
        below = place.floor()
        around = torch.cat([below, below + 1], -1)
        weights = torch.cat([below + 1 - place, place - below], -1)
        slopes = torch.cat([-slope, slope], -1)
    return Taps(_in_image(around, length), weights), slopes * stretch


def _nearest_taps(input: Tensor, grid: Tensor, padding: int, aligns: bool) -> list[Taps]:
    """Samples images of the coordinates, so that a near tie goes where the forward pass went."""
    lengths = input.shape[2:]
    counts = [torch.arange(1, n + 1, dtype=grid.dtype, device=grid.device) for n in lengths]
    images = torch.stack(torch.meshgrid(*counts, indexing="ij")).expand(len(input), -1, *lengths)
    sample = torch.grid_sampler_2d if len(lengths) == 2 else torch.grid_sampler_3d
    found = sample(images, grid, NEAREST, padding, aligns).long() - 1
    return [Taps(each.flatten(1).unsqueeze(-1)) for each in found.unbind(1)]


def _tap_gradients(grad: Tensor, input: Tensor, places: Tensor) -> Tensor:
    """Gives the gradient of each tap's weight: a sum over the channels."""
    images, outputs, count = places.shape
    pixels = math.prod(input.shape[2:])
    result = widened(grad.new_zeros(places.shape))
    for some, channels in pieces(images, grad.shape[1], outputs * count):
        table, factors = (channels_last(each[some, channels]) for each in (input, grad))
        table = torch.cat([table.new_zeros((len(table), 1, table.shape[2])), table], 1)
        rows = rows_of(places[some], pixels)
        products = table.new_empty((len(table), outputs, count, table.shape[2]))
        _tensors.gather_slices(table.flatten(0, 1), 0, rows, products.flatten(0, 2))
        products *= factors.unsqueeze(2)
        result[some] += reduce("sum", products, [3], False, None)
    return result


@replaces("grid_sampler_2d_backward")
@replaces("grid_sampler_3d_backward")
def _gradients(
    grad: Tensor,
    input: Tensor,
    grid: Tensor,
    mode: int,
    padding: int,
    aligns: bool,
    wanted: list[bool],
) -> tuple[Tensor | None, Tensor]:
    lengths, rank = input.shape[2:], input.dim() - 2
    is_fitting = grad.shape == (*input.shape[:2], *grid.shape[1:-1]) and len(grid) == len(input)
    require(is_fitting and grid.shape[-1] == rank == grid.dim() - 2, "the shapes")
    require(grad.dtype == input.dtype == grid.dtype, "operands of different types")
    require(min(lengths) > 0 and (mode != CUBIC or rank == 2), "the image's shape")
    grid_gradient = grid.new_zeros(grid.shape)
    if mode == NEAREST:
        axes, slopes = _nearest_taps(input, widened(grid), padding, aligns), []
    else:
        # The grid names the last axis first.
        coordinates = reversed(widened(grid).flatten(1, -2).unbind(-1))
        made = [
            _axis_taps(*each, mode, padding, aligns, rank) for each in zip(coordinates, lengths)
        ]
        axes, slopes = [each[0] for each in made], [each[1] for each in made]
    taps = joined(axes, lengths)
    if slopes and wanted[1]:
        of_taps = _tap_gradients(grad, input, taps.places)
        for k, slope in enumerate(slopes):
            factors = product([slope if j == k else axes[j].weights for j in range(rank)])
            terms = torch.where(taps.places < 0, 0, of_taps * factors)
            total = reduce("sum", terms, [2], False, None)
            grid_gradient[..., rank - 1 - k].copy_(total.view(grid.shape[:-1]))
    if not wanted[0]:
        return None, grid_gradient
    input_gradient = input.new_empty(input.shape)
    spread(grad, taps, input_gradient)
    return input_gradient, grid_gradient


@replaces("cudnn_grid_sampler_backward")
def _cudnn_gradients(self: Tensor, grid: Tensor, grad: Tensor) -> tuple[Tensor | None, Tensor]:
    return _gradients(grad, self, grid, LINEAR, ZEROS, True, [True, True])
