"""Histograms with NumPy's names and defaults."""

import importlib
import itertools
import numbers
from collections.abc import Sequence
from typing import Any

from . import _native
from ._arguments import Axis, is_integer
from ._array import Array
from ._operands import ArrayLike, settled
from ._reductions import sum as exact_sum

Range = Sequence[float] | None


def _density(counts: Array, edges: Sequence[Array]) -> Array:
    """NumPy's divisions in NumPy's order, on the host, by the exact total of each histogram."""
    numpy = importlib.import_module("numpy")
    axes = tuple(range(-len(edges), 0))
    density = numpy.array(counts._value(), "float64")
    total = exact_sum(density, axes, keepdims=True)
    with numpy.errstate(all="ignore"):
        for axis, each in zip(axes, edges, strict=True):
            widths = [float(upper - lower) for lower, upper in itertools.pairwise(each.tolist())]
            density /= numpy.reshape(widths, (-1,) + (1,) * (-1 - axis))
        density /= total
    return settled(density).to_device(counts.device)


def histogram(
    a: ArrayLike,
    bins: ArrayLike = 10,
    range: Range = None,
    weights: ArrayLike = None,
    *,
    axis: Axis = None,
    density: bool = False,
    skip_nan: bool = False,
) -> tuple[Array, Array]:
    """The counts and the edges. `bins` is a number of even bins or the edges; the last is closed.

    With `weights`, a bin is their exact sum, rounded once. With `axis`, each place in the other
    axes has a histogram of its own, with the same bins. `density` divides by the bins' widths and
    by the total. `skip_nan` leaves out samples and weights that are NaN.
    """
    counts, edges = _native.histogram(weights, axis, density, skip_nan, a, bins, range)
    return _density(counts, [edges]) if density else counts, edges


def _columns(sample: ArrayLike, weights: ArrayLike) -> list[Array]:
    with _native.Call(sample, weights) as call:  # A list goes where the weights are.
        table = call.read(sample)
        call.settle()
    if table.ndim == 1:
        return [table]
    if table.ndim != 2 or table.shape[1] > _native.SW_MAX_VARIABLES:
        raise ValueError(
            f"sample has shape {table.shape}, and must be (N,) or (N, D), with D at most "
            f"{_native.SW_MAX_VARIABLES}"
        )
    return list(table.transpose())


def histogramdd(
    sample: ArrayLike,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    weights: ArrayLike = None,
    *,
    density: bool = False,
    skip_nan: bool = False,
) -> tuple[Array, list[Array]]:
    """`histogram` of an (N, D) array, or of a list of D arrays. D is at most 3.

    Sums of float weights are float64.
    """
    parts = list(sample) if isinstance(sample, list | tuple) else []
    is_split = bool(parts) and not isinstance(parts[0], numbers.Number)
    samples: Sequence[ArrayLike] = parts if is_split else _columns(sample, weights)
    each_bins = [bins] * len(samples) if is_integer(bins) else bins
    ranges = [None] * len(samples) if range is None else range
    if not 1 <= len(samples) == len(each_bins) == len(ranges) <= _native.SW_MAX_VARIABLES:
        raise ValueError(
            f"there are {len(samples)} variables, bins for {len(each_bins)} and ranges for "
            f"{len(ranges)}, and all must be one number from 1 to {_native.SW_MAX_VARIABLES}"
        )
    variables = itertools.chain.from_iterable(zip(samples, each_bins, ranges, strict=True))
    counts, *edges = _native.histogram(weights, None, True, skip_nan, *variables)
    return _density(counts, edges) if density else counts, edges


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    weights: ArrayLike = None,
    *,
    density: bool = False,
    skip_nan: bool = False,
) -> tuple[Array, Array, Array]:
    """The counts, and the edges of `x` and of `y`."""
    is_pair = not is_integer(bins) and len(bins) == 2
    counts, edges = histogramdd(
        [x, y],
        bins if is_pair else [bins, bins],
        range,
        weights,
        density=density,
        skip_nan=skip_nan,
    )
    return counts, edges[0], edges[1]


def bincount(
    x: ArrayLike, /, weights: ArrayLike = None, minlength: int = 0, *, skip_nan: bool = False
) -> Array:
    """How often each integer from 0 occurs, or the exact sum of its weights, rounded once."""
    return _native.bincount(x, weights, minlength, skip_nan)
