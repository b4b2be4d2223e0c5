"""Histograms on the library's own terms, with the counts of what falls outside the bins."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from . import _native
from ._arguments import Axis
from ._array import Array
from ._bins import AnyBins, lower
from ._native import Call
from ._operands import ArrayLike
from ._dtypes import INT64, UINT64, real


class Counts(NamedTuple):
    counts: Array  # the kept axes, and then one for each variable
    outside: Array  # the kept axes, and then the samples below, above and NaN


def joint_counts(
    samples: Sequence[ArrayLike],
    bins: Sequence[AnyBins],
    weights: ArrayLike = None,
    *,
    axis: Axis = None,
    dtype: object = None,
    add_to: Counts | None = None,
    skip_nan: bool = False,
) -> Counts:
    """`bin_counts` of up to 3 variables, which have one shape and any types."""
    if not 1 <= len(samples) == len(bins) <= _native.SW_MAX_VARIABLES:
        raise ValueError(
            f"there are {len(samples)} variables and bins for {len(bins)}, and both must be one "
            f"number from 1 to {_native.SW_MAX_VARIABLES}"
        )
    with Call(*samples, weights, *(add_to or ())) as call:
        variables = tuple(
            (array, lower(each, real(array._dtype), call.device))
            for array, each in zip(map(call.read, samples), bins, strict=True)
        )
        counts, outside = (None, None) if add_to is None else add_to
        if add_to is not None and (counts is None or outside is None):
            raise TypeError("add_to has None, and must have the counts and what is outside")
        return Counts(
            *_native.count(call, variables, weights, axis, dtype, counts, outside, skip_nan)
        )


def bin_counts(
    a: ArrayLike,
    bins: AnyBins,
    weights: ArrayLike = None,
    *,
    axis: Axis = None,
    dtype: object = None,
    add_to: Counts | None = None,
    skip_nan: bool = False,
) -> Counts:
    """The samples in each bin, or the exact sum of their weights, rounded once to `dtype`.

    It counts along `axis`, and each place in the other axes has a histogram of its own.
    `add_to` is an earlier result, which is added to in place. `skip_nan` leaves NaN weights out.
    """
    return joint_counts(
        [a], [bins], weights, axis=axis, dtype=dtype, add_to=add_to, skip_nan=skip_nan
    )


def channel_counts(a: ArrayLike, bins: Sequence[AnyBins | None]) -> list[Counts | None]:
    """A histogram for each place in the last axis, from one pass. None passes a channel over."""
    with Call(a) as call:
        samples = call.read(a)
        real(samples._dtype)
        if samples.shape[-1:] != (len(bins),):
            raise ValueError(f"a has shape {samples.shape}, and there are {len(bins)} channels")
        results: list[Counts | None] = [None] * len(bins)
        channels: list[tuple[Array, _native.Bins, Array] | None] = [None] * len(bins)
        for channel, each in enumerate(bins):
            if each is not None:
                lowered = lower(each, samples._dtype, call.device)
                counts = call.allocate(lowered[0], INT64.code)
                outside = call.allocate(_native.SW_OUTSIDE_COUNT, INT64.code)
                results[channel] = Counts(counts, outside)
                # NumPy counts in int64, and the library in uint64. No count reaches 2**63.
                channels[channel] = counts._as(UINT64), lowered, outside._as(UINT64)
        _native.channel_histograms(call, tuple(channels), samples)
    return results
