"""Reductions and histograms in chunks."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Sequence
from typing import Any

from . import _native
from ._arguments import Axis, Shape, ShapeLike, axes_of, choose, mask_of, shape_of
from ._array import Array, view_of
from ._bins import AnyBins, lower
from ._call import ArrayLike, Call, settled
from ._counting import Counts, counters
from ._device import Device, Turn
from ._dtypes import BY_CODE, INT64, dtype_of
from ._reductions import OPS, POSITIONS, make_outputs

WholeShape = Sequence[int | None]


def _destroy(device: Device, state: _native.State) -> None:
    with Turn(device) as turn:
        _native.accumulator_destroy(turn.stream, state)


def _whole(shape: WholeShape, axis: Axis) -> tuple[int, Shape]:
    axes = axes_of(axis, len(shape))
    if not axes:
        raise ValueError(f"shape is {shape} and axis is {axis}, which leaves no axis to reduce")
    lengths = [_native.SW_ANY_LENGTH if length is None else length for length in shape]
    return mask_of(axes), shape_of(lengths)


class Accumulator:
    """The exact partial state of a reduction or a histogram.

    If each element of the whole went in once, the result has the bits of one call: for any split,
    in any order, on any mix of devices. It can be pickled. Make one with a class method.
    """

    def __init__(self, state: _native.State, device: Device) -> None:
        self._state, self._device, self._lock = state, device, threading.Lock()
        weakref.finalize(self, _destroy, device, state).atexit = False
        (
            self._description,
            self._op,
            self._type,
            self._axes,
            self._shape,
            self._variables,
            self._has_segments,
            self._result_shape,
            self._export_bytes,
        ) = _native.accumulator_info(state)

    @classmethod
    def reduction(
        cls,
        op: str,
        dtype: object,
        shape: WholeShape = (None,),
        axis: Axis = None,
        *,
        offsets: ArrayLike = None,
        skip_nan: bool = False,
        device: object = "host",
    ) -> Accumulator:
        """For an op of `reduce_segments`, on a whole of this type and shape.

        The first axis that is reduced may have the length None. With one such axis and no other,
        chunks may have any shape. Booleans count as uint8.
        """
        code, element = choose("op", op, OPS), dtype_of(dtype).code
        flags = _native.SW_SKIP_NAN if skip_nan else 0
        with Turn(Device(device)) as turn:
            bounds = None if offsets is None else settled(offsets, INT64).to_device(turn.device)
            state = _native.accumulator_create(
                turn.stream, code, element, flags, *_whole(shape, axis), (), view_of(bounds)
            )
        return cls(state, turn.device)

    @classmethod
    def histogram(
        cls,
        bins: AnyBins | Sequence[AnyBins],
        dtype: object,
        shape: WholeShape = (None,),
        axis: Axis = None,
        *,
        weights_dtype: object = None,
        device: object = "host",
    ) -> Accumulator:
        """For `bin_counts`; or for `joint_counts`, with a list of bins and a list of types."""
        each_bins = bins if isinstance(bins, Sequence) else [bins]
        dtypes = dtype if isinstance(dtype, list | tuple) else [dtype] * len(each_bins)
        weights = 0 if weights_dtype is None else dtype_of(weights_dtype).code
        with Turn(Device(device)) as turn:
            variables = tuple(
                (dtype_of(each_dtype).code, lower(each, turn.device))
                for each_dtype, each in zip(dtypes, each_bins, strict=True)
            )
            state = _native.accumulator_create(
                turn.stream, 0, weights, 0, *_whole(shape, axis), variables, None
            )
        return cls(state, turn.device)

    @classmethod
    def frombytes(cls, data: bytes, device: object = "host") -> Accumulator:
        """From what `tobytes`, or the library's `sw_accumulator_export`, gave."""
        with Turn(Device(device)) as turn:
            state = _native.accumulator_import(turn.stream, bytes(memoryview(data)))
        return cls(state, turn.device)

    @property
    def device(self) -> Device:
        return self._device

    def _needs_origin(self, chunk: Array) -> bool:
        kept = [axis for axis in range(len(self._shape)) if not self._axes >> axis & 1]
        is_partial = chunk.ndim == len(self._shape) and any(
            chunk.shape[axis] != self._shape[axis] for axis in kept
        )
        return is_partial or self._has_segments or self._op in POSITIONS

    def update(
        self, *chunks: ArrayLike, origin: ShapeLike | None = None, weights: ArrayLike = None
    ) -> None:
        """Takes in a box of the whole, or one for each variable of a joint histogram.

        `origin` is the index of its first element. It is required where it affects the result.
        """
        if len(chunks) != max(self._variables, 1):
            raise TypeError(f"{len(chunks)} chunks were given for {self._description}")
        elements = BY_CODE.get(self._type)
        with self._lock, Call(*chunks, weights, device=self._device) as call:
            arrays = [call.read(chunk, elements if self._op else None) for chunk in chunks]
            if origin is None and self._needs_origin(arrays[0]):
                raise TypeError(f"this chunk needs an origin, for {self._description}")
            start = (0,) * len(self._shape) if origin is None else shape_of(origin)
            if len(start) != len(self._shape):
                raise ValueError(f"origin is {origin}, and the whole has {len(self._shape)} axes")
            views = tuple(array._view for array in arrays)
            terms = call.read_if_given(weights, elements)
            _native.accumulator_update(call.stream, self._state, views, start, view_of(terms))

    def merge(self, other: Accumulator) -> None:
        """Takes in all that `other` holds. They have the same spec, and any devices."""
        if other is self:
            raise ValueError("an accumulator cannot be merged into itself")
        if other._device is not self._device:
            other = Accumulator.frombytes(other.tobytes(), self._device)
        first, second = sorted((self, other), key=id)  # one order, so that no two merges deadlock
        with first._lock, second._lock, Turn(self._device) as turn:
            _native.accumulator_merge(turn.stream, self._state, other._state)

    def result(self, dtype: object = None) -> Any:
        """What the single call gives: an Array, the pair of minmax, or a histogram's Counts."""
        shape = self._result_shape
        with self._lock, Call(device=self._device) as call:
            outside, second = None, None
            if self._type == 0:
                if dtype is not None:
                    raise TypeError("dtype is that of sums of weights, and there are no weights")
                first = call.output(shape, INT64)
                written = counters(first)
            else:
                op, pair = self._op or _native.SW_SUM, self._op == _native.SW_MINMAX
                first, second, _ = make_outputs(
                    call, op, BY_CODE[self._type], shape, dtype, None, pair
                )
                written = first._view
            if self._variables:
                outside = call.output((*shape[: -self._variables], _native.SW_OUTSIDE_COUNT), INT64)
            missed = None if outside is None else counters(outside)
            _native.accumulator_round(call.stream, self._state, written, view_of(second), missed)
        if outside is not None:
            return Counts(first, outside)
        return first if second is None else (first, second)

    def reset(self) -> None:
        with self._lock, Turn(self._device) as turn:
            _native.accumulator_reset(turn.stream, self._state)

    def tobytes(self) -> bytes:
        """The exported form, which depends only on the spec and the elements taken in."""
        with self._lock, Turn(self._device) as turn:
            return _native.accumulator_export(turn.stream, self._state, self._export_bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is on the host, since it may be loaded where there is no such GPU."""
        return Accumulator.frombytes, (self.tobytes(),)

    def __repr__(self) -> str:
        return f"<Accumulator on {self._device}: {self._description}>"
