"""The bins of one variable."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any

from . import _native
from ._arguments import in_range, is_integer
from ._array import Array
from ._operands import ArrayLike, settled
from ._device import HOST, Device, host
from ._dtypes import DType, dtype_of, real
from ._masks import refuse_missing
from ._values import exact_float


@dataclass(frozen=True)
class Bins:
    """`count` even bins on [lo, hi), or on [lo, hi] if `closed`.

    Integer samples with two integer bounds are binned in exact integer arithmetic. Otherwise the
    edges are those of NumPy's `linspace` in float64.
    """

    count: int
    lo: float
    hi: float
    closed: bool = False

    def edges(self, dtype: object = "float64", *, device: object = "host") -> Array:
        """The float rule's edges as float64, or the integer rule's as an integer type."""
        element = dtype_of(dtype)
        lowered = self._lower(element, host())
        edges = _native.create(host(), lowered[0] + 1, element.code, False)
        _native.bin_edges(lowered, edges)
        return edges.to_device(device)

    def _lower(self, samples: DType, device: Device) -> _native.Bins:
        bounds: list[tuple[str, Any]] = [("lo", self.lo), ("hi", self.hi)]
        are_integers = samples.kind != "f" and is_integer(self.lo) and is_integer(self.hi)
        lo, hi = (
            operator.index(bound) if are_integers else exact_float(name, bound)
            for name, bound in bounds
        )
        count = in_range("the number of bins", self.count, 1, 2**63 - 2)
        return count, lo, hi, _native.SW_CLOSED if self.closed else 0, None


class Edges:
    """Bins between edges that do not descend, of any real type and on any device.

    The last bin takes its upper edge if `closed`.
    """

    def __init__(self, edges: ArrayLike, closed: bool = False) -> None:
        self.edges, self.closed = settled(edges), closed
        real(self.edges._dtype)
        if self.edges.ndim != 1 or self.edges.size < 2:
            raise ValueError(
                f"the edges have shape {self.edges.shape}, and need one axis of 2 or more"
            )
        self.count = self.edges.size - 1

    def _lower(self, samples: DType, device: Device) -> _native.Bins:
        flags = _native.SW_CLOSED if self.closed else 0
        self.edges._wait_for_frameworks()
        return self.count, None, None, flags, self.edges.to_device(device)


AnyBins = Bins | Edges


def lower(bins: AnyBins, samples: DType, device: Device) -> _native.Bins:
    """Gives the bins as the extension takes them, with their number first."""
    if not isinstance(bins, Bins | Edges):
        raise TypeError(f"bins must be Bins or Edges, and is a {type(bins).__name__}")
    return bins._lower(samples, device)


def count_or_edges(bins: object, device: Device) -> int | Array:
    """Gives NumPy's `bins` as a number of even bins, or as edges on the host or the device."""
    refuse_missing(bins)
    if isinstance(bins, str | float):
        raise TypeError(f"bins is {bins!r}, and must be a whole number or edges")
    if is_integer(bins):
        return operator.index(bins)
    edges = Edges(bins).edges
    return edges if edges.device._place == HOST else edges.to_device(device)
