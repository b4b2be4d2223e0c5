"""Random fills."""

from __future__ import annotations

import operator

from . import _native
from ._arguments import ShapeLike, in_range
from ._array import Array
from ._device import Device
from ._operands import ArrayLike


class Generator:
    """Philox draws with the same bits on every backend.

    Each draw takes the seed's next sequence, from `sequence` on, so draws are independent whatever
    their sizes and types. `offset` skips that many elements of it, to split a draw between
    machines. A draw with `out` has that array's shape, type and device.
    """

    def __init__(self, seed: int, *, sequence: int = 0, device: object = "host") -> None:
        self._seed, self._device = in_range("seed", seed), Device(device)
        # An iterator gives no two threads one value, and a range's can be pickled.
        self._sequences = iter(range(in_range("sequence", sequence), 2**64))

    def random(
        self,
        size: ShapeLike | None = None,
        dtype: object = None,
        out: ArrayLike = None,
        *,
        offset: int = 0,
    ) -> Array:
        """Uniform in [0, 1), by default as float64."""
        return self._draw(_native.SW_RANDOM_UNIFORM, size, dtype, out, offset)

    def standard_normal(
        self,
        size: ShapeLike | None = None,
        dtype: object = None,
        out: ArrayLike = None,
        *,
        offset: int = 0,
    ) -> Array:
        """Normal with mean 0 and variance 1, by default as float64."""
        return self._draw(_native.SW_RANDOM_NORMAL, size, dtype, out, offset)

    def bits(
        self,
        size: ShapeLike | None = None,
        dtype: object = None,
        out: ArrayLike = None,
        *,
        offset: int = 0,
    ) -> Array:
        """Philox's own words, by default as uint32."""
        return self._draw(_native.SW_RANDOM_BITS, size, dtype, out, offset)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: ShapeLike | None = None,
        dtype: object = None,
        endpoint: bool = False,
        *,
        out: ArrayLike = None,
        offset: int = 0,
    ) -> Array:
        """Uniform in [low, high), or in [0, low) with no `high`, by default as int64."""
        low, high = (0, low) if high is None else (low, high)
        lo, hi = operator.index(low), operator.index(high) + bool(endpoint)
        return self._draw(_native.SW_RANDOM_INTEGERS, size, dtype, out, offset, lo, hi)

    def _draw(
        self,
        distribution: int,
        size: ShapeLike | None,
        dtype: object,
        out: ArrayLike,
        offset: int,
        lo: int | None = None,
        hi: int | None = None,
    ) -> Array:
        return _native.random(
            distribution,
            self._device,
            self._seed,
            self._sequences,
            size,
            dtype,
            out,
            offset,
            lo,
            hi,
        )
