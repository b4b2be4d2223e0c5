"""Histograms with NumPy's names and defaults."""

import math
import numbers
import operator
import sys
from collections.abc import Sequence
from typing import Any

from . import _native
from ._arguments import Axis, in_range, is_integer
from ._array import Array
from ._bins import AnyBins, Bins, Edges
from ._call import ArrayLike, Call
from ._counting import count
from ._dtypes import FLOAT64, INT64
from ._reductions import minmax

Range = Sequence[float] | None


def _range_of(samples: Array) -> tuple[float, float]:
    if samples.size == 0:
        return 0.0, 1.0
    least, greatest = (each.item() for each in minmax(samples))
    lo, hi = float(least), float(greatest)
    # Samples are compared exactly, so a 64-bit integer must not be rounded out of its own range.
    return (
        math.nextafter(lo, -math.inf) if lo > least else lo,
        math.nextafter(hi, math.inf) if hi < greatest else hi,
    )


def _bins_for(samples: Array, bins: Any, given: Range) -> AnyBins:
    if isinstance(bins, str | float):
        raise TypeError(f"bins is {bins!r}, and must be a whole number or edges")
    if not is_integer(bins):
        return Edges(bins, closed=True)
    lo, hi = _range_of(samples) if given is None else map(float, given)
    if not (math.isfinite(lo) and math.isfinite(hi) and lo <= hi):
        whose = "the samples' range" if given is None else "range"
        raise ValueError(f"{whose} is [{lo}, {hi}], and must be finite and must not descend")
    if lo == hi:
        lo = min(lo - 0.5, math.nextafter(lo, -sys.float_info.max))
        hi = max(hi + 0.5, math.nextafter(hi, sys.float_info.max))
    return Bins(operator.index(bins), lo, hi, closed=True)


def _histogram(
    call: Call,
    samples: Sequence[Array],
    bins: Sequence[Any],
    ranges: Sequence[Range],
    weights: ArrayLike,
    axis: Axis = None,
) -> tuple[Array, list[Array]]:
    if not 1 <= len(samples) == len(bins) == len(ranges) <= _native.SW_MAX_VARIABLES:
        raise ValueError(
            f"there are {len(samples)} variables, bins for {len(bins)} and ranges for "
            f"{len(ranges)}, and all must be one number from 1 to {_native.SW_MAX_VARIABLES}"
        )
    _native.settle(call.stream, False)  # finding a range takes another stream
    chosen = list(map(_bins_for, samples, bins, ranges))
    counts = count(call, list(zip(samples, chosen, strict=True)), weights, axis).counts
    return counts, [
        each.edges(device=call.device)
        if isinstance(each, Bins)
        else each.edges._copy_to(call.device)
        for each in chosen
    ]


def histogram(
    a: ArrayLike,
    bins: ArrayLike = 10,
    range: Range = None,
    weights: ArrayLike = None,
    *,
    axis: Axis = None,
) -> tuple[Array, Array]:
    """The counts and the edges. `bins` is a number of even bins or the edges; the last is closed.

    With `weights`, a bin is their exact sum, rounded once. With `axis`, each place in the other
    axes has a histogram of its own, with the same bins.
    """
    with Call(a, weights) as call:
        counts, (edges,) = _histogram(call, [call.read(a)], [bins], [range], weights, axis)
    return counts, edges


def _columns(table: Array) -> list[Array]:
    if table.ndim == 1:
        return [table]
    if table.ndim != 2 or table.shape[1] > _native.SW_MAX_VARIABLES:
        raise ValueError(
            f"sample has shape {table.shape}, and must be (N,) or (N, D), with D at most "
            f"{_native.SW_MAX_VARIABLES}"
        )
    return [
        table._with(_native.narrow(table._view, 1, column, column + 1)).reshape(table.shape[0])
        for column in range(table.shape[1])
    ]


def histogramdd(
    sample: ArrayLike,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    weights: ArrayLike = None,
) -> tuple[Array, list[Array]]:
    """`histogram` of an (N, D) array, or of a list of D arrays. D is at most 3."""
    parts = list(sample) if isinstance(sample, list | tuple) else []
    is_split = bool(parts) and not isinstance(parts[0], numbers.Number)
    with Call(*(parts if is_split else [sample]), weights) as call:
        samples = list(map(call.read, parts)) if is_split else _columns(call.read(sample))
        each_bins = [bins] * len(samples) if is_integer(bins) else bins
        ranges = [None] * len(samples) if range is None else range
        return _histogram(call, samples, each_bins, ranges, weights)


def histogram2d(
    x: ArrayLike,
    y: ArrayLike,
    bins: Any = 10,
    range: Sequence[Range] | None = None,
    weights: ArrayLike = None,
) -> tuple[Array, Array, Array]:
    """The counts, and the edges of `x` and of `y`."""
    is_pair = not is_integer(bins) and not isinstance(bins, Array) and len(bins) == 2
    counts, edges = histogramdd([x, y], bins if is_pair else [bins, bins], range, weights)
    return counts, edges[0], edges[1]


def bincount(x: ArrayLike, /, weights: ArrayLike = None, minlength: int = 0) -> Array:
    """How often each integer from 0 occurs, or the exact sum of its weights, rounded once."""
    length = in_range("minlength", minlength, 0, 2**63 - 1)
    with Call(x, weights) as call:
        samples, terms = call.read(x, INT64), call.read_if_given(weights)
        if samples._dtype.kind not in "biu":
            raise TypeError(f"x is {samples.dtype}, and must have integers")
        if samples.ndim != 1:
            raise ValueError(f"x has shape {samples.shape}, and must have one axis")
        _native.settle(call.stream, False)  # minmax takes another stream
        if samples.size > 0:
            least, greatest = map(int, minmax(samples))
            if least < 0:
                raise ValueError(f"x has {least}, and must have no negative element")
            length = max(length, greatest + 1)
        dtype = FLOAT64.name if terms is not None and terms._dtype.kind == "f" else None
        bins = Bins(max(length, 1), 0, max(length, 1))  # the library needs a bin
        counts = count(call, [(samples, bins)], terms, dtype=dtype).counts
    return counts._with(_native.narrow(counts._view, 0, 0, length))
