"""Reductions and histograms in chunks."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from . import _native
from ._arguments import Axis, Shape, ShapeLike, axes_of, choose, mask_of, shape_of
from ._array import Array, allocate, view_of
from ._backlog import Backlog
from ._bins import AnyBins, lower
from ._call import ArrayLike, Call
from ._counting import Counts, counters
from ._device import HOST, Device, StreamLease
from ._dtypes import BOOL, BY_CODE, DTYPES, INT64, DType, dtype_of, in_native_order, real
from ._reductions import EXTREMES, OPS, POSITIONS, make_outputs

WholeShape = Sequence[int | None]

_living: weakref.WeakSet[Accumulator] = weakref.WeakSet()


def _mark_torn() -> None:
    """A thread that held an accumulator at a fork is not in the child, to finish its work."""
    for each in _living:
        each._is_torn = each._lock.locked()


os.register_at_fork(after_in_child=_mark_torn)


def _element_type(given: object) -> DType:
    """Chunks may have either byte order, so their type may too."""
    return real(dtype_of(in_native_order(given)))


def _as_zeros_and_ones(call: Call, booleans: Array) -> Array:
    """The greatest of one boolean is that boolean, as the byte 0 or 1."""
    clean = allocate(call, booleans.shape, BOOL)
    rows = booleans.reshape((*booleans.shape, 1))
    last_axis = mask_of((booleans.ndim,))
    _native.reduce(call.stream, _native.SW_MAX, clean._view, rows._view, 0, last_axis, None, None)
    return clean._as(DTYPES["uint8"])


def _read_chunk(call: Call, name: str, given: ArrayLike, dtype: DType) -> Array:
    array = call.read(given, dtype)
    if array._dtype is BOOL and dtype.name == "uint8":  # Version 0.1 saved booleans as that type.
        return _as_zeros_and_ones(call, array)
    if array._dtype is not dtype:
        raise TypeError(f"{name} is {array.dtype}, and the accumulator takes {dtype.name}")
    return array


def _destroy(device: Device, state: _native.State) -> None:
    """The garbage collector may run this in a capture, where it has to be put off."""
    device._dead_accumulators.append(state)
    device._reclaim()


def _offsets_on(device: Device, offsets: ArrayLike) -> Array:
    with Call(offsets) as call:
        bounds = call.read_integers("offsets", offsets, 4)
        _native.settle(call.stream, False)
    return bounds.to_device(device)


def _whole(shape: WholeShape, axis: Axis) -> tuple[int, Shape]:
    axes = axes_of(axis, len(shape))
    if not axes:
        raise ValueError(f"shape is {shape} and axis is {axis}, which leaves no axis to reduce")
    lengths = [_native.SW_ANY_LENGTH if length is None else length for length in shape]
    if any(length is None for place, length in enumerate(shape) if place != min(axes)):
        raise ValueError(
            f"shape is {shape}, and only axis {min(axes)}, the first that is reduced, may be None"
        )
    return mask_of(axes), shape_of(lengths)


class Accumulator:
    """The exact partial state of a reduction or a histogram.

    If each element of the whole went in once, the result has the bits of one call: for any split,
    in any order, on any mix of devices. It can be pickled. Make one with a class method.
    """

    def __init__(self, state: _native.State, device: Device) -> None:
        self._state, self._device, self._lock = state, device, threading.Lock()
        self._is_torn = False
        _living.add(self)
        weakref.finalize(self, _destroy, device, state).atexit = False
        (
            self._description,
            self._op,
            self._type,
            self._axes,
            self._shape,
            self._sample_types,
            self._has_segments,
            self._result_shape,
            self._export_bytes,
        ) = _native.accumulator_info(state)
        self._backlog = self._make_backlog()

    def _make_backlog(self) -> Backlog | None:
        """Only sums have wide cells, and only on the host is that slower than a copy."""
        is_plain_sum = self._op not in (0, *EXTREMES, *POSITIONS) and not self._has_segments
        if not is_plain_sum or self._device._place != HOST or len(self._shape) < 2:
            return None
        first_reduced = (self._axes & -self._axes).bit_length() - 1
        elements = self._export_bytes // BY_CODE[self._type].width
        return Backlog(self._state, self._shape, first_reduced, elements)

    def _catch_up(self, lease: StreamLease) -> None:
        if self._backlog:
            self._backlog.flush(lease)
            self._backlog.clear()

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
        """Starts any op of `reduce_segments` on a whole array of this type and shape.

        The first axis that is reduced may have the length None. With one such axis and no other,
        chunks may have any shape.
        """
        code, element = choose("op", op, OPS), _element_type(dtype).code
        flags = _native.SW_SKIP_NAN if skip_nan else 0
        bounds = None if offsets is None else _offsets_on(Device(device), offsets)
        with StreamLease(Device(device)) as lease:
            state = _native.accumulator_create(
                lease.stream, code, element, flags, *_whole(shape, axis), (), view_of(bounds)
            )
        return cls(state, lease.device)

    @classmethod
    def histogram(
        cls,
        bins: AnyBins | Sequence[AnyBins],
        dtype: object,
        shape: WholeShape = (None,),
        axis: Axis = None,
        *,
        weights_dtype: object = None,
        skip_nan: bool = False,
        device: object = "host",
    ) -> Accumulator:
        """Starts a `bin_counts`, or a `joint_counts` if given lists of bins and of types."""
        each_bins = bins if isinstance(bins, Sequence) else [bins]
        dtypes = dtype if isinstance(dtype, list | tuple) else [dtype] * len(each_bins)
        weights = 0 if weights_dtype is None else _element_type(weights_dtype).code
        flags = _native.SW_SKIP_NAN if skip_nan and weights else 0
        with StreamLease(Device(device)) as lease:
            variables = tuple(
                (each_dtype.code, lower(each, each_dtype, lease.device))
                for each_dtype, each in zip(map(_element_type, dtypes), each_bins, strict=True)
            )
            state = _native.accumulator_create(
                lease.stream, 0, weights, flags, *_whole(shape, axis), variables, None
            )
        return cls(state, lease.device)

    @classmethod
    def frombytes(cls, data: bytes, device: object = "host") -> Accumulator:
        """Restores what `tobytes`, or the library's `sw_accumulator_export`, gave."""
        with StreamLease(Device(device)) as lease:
            state = _native.accumulator_import(lease.stream, bytes(memoryview(data)))
        return cls(state, lease.device)

    @property
    def device(self) -> Device:
        return self._device

    @contextmanager
    def _held(self) -> Iterator[None]:
        if self._is_torn:
            raise RuntimeError("another thread was using this accumulator when the process forked")
        with self._lock:
            yield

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
        types = self._sample_types or (self._type,)
        if len(chunks) != len(types):
            raise TypeError(f"{len(chunks)} chunks were given for {self._description}")
        with self._held(), Call(*chunks, weights, device=self._device) as call:
            arrays = [
                _read_chunk(call, "a chunk", chunk, BY_CODE[code])
                for chunk, code in zip(chunks, types, strict=True)
            ]
            is_plain = origin is None and weights is None
            if is_plain and self._backlog and self._backlog.take(call, arrays[0]):
                return
            if origin is None and self._needs_origin(arrays[0]):
                raise TypeError(f"this chunk needs an origin, for {self._description}")
            start = (0,) * len(self._shape) if origin is None else shape_of(origin)
            if len(start) != len(self._shape):
                raise ValueError(f"origin is {origin}, and the whole has {len(self._shape)} axes")
            views = tuple(array._view for array in arrays)
            if weights is not None and self._type != 0:
                terms: Array | None = _read_chunk(call, "weights", weights, BY_CODE[self._type])
            else:
                terms = call.read_if_given(weights)  # The library refuses unwanted weights.
            _native.accumulator_update(call.stream, self._state, views, start, view_of(terms))

    def merge(self, other: Accumulator) -> None:
        """Takes in all that `other` holds. They have the same spec, and any devices."""
        if other is self:
            raise ValueError("an accumulator cannot be merged into itself")
        if other._device is not self._device:
            other = Accumulator.frombytes(other.tobytes(), self._device)
        first, second = sorted((self, other), key=id)  # One order keeps merges from deadlocking.
        with first._held(), second._held(), StreamLease(self._device) as lease:
            other._catch_up(lease)
            _native.accumulator_merge(lease.stream, self._state, other._state)

    def result(self, dtype: object = None) -> Any:
        """Gives what one call would: an Array, the pair of minmax, or a histogram's Counts."""
        shape = self._result_shape
        with self._held(), Call(device=self._device) as call:
            self._catch_up(call)
            outside, second = None, None
            if self._type == 0:
                if dtype is not None:
                    raise TypeError("dtype is that of sums of weights, and there are no weights")
                first = call.output(shape, INT64)
                written = counters(first)
            else:
                op, pair = self._op or _native.SW_SUM, self._op == _native.SW_MINMAX
                first, second, sums = make_outputs(
                    call, op, BY_CODE[self._type], shape, dtype, None, pair
                )
                written = sums._view
            if self._sample_types:
                kept = shape[: -len(self._sample_types)]
                outside = call.output((*kept, _native.SW_OUTSIDE_COUNT), INT64)
            missed = None if outside is None else counters(outside)
            _native.accumulator_round(call.stream, self._state, written, view_of(second), missed)
        if outside is not None:
            return Counts(first, outside)
        return first if second is None else (first, second)

    def reset(self) -> None:
        with self._held(), StreamLease(self._device) as lease:
            if self._backlog:
                self._backlog.clear()
            _native.accumulator_reset(lease.stream, self._state)

    def tobytes(self) -> bytes:
        """The exported form, which depends only on the spec and the elements taken in."""
        with self._held(), StreamLease(self._device) as lease:
            self._catch_up(lease)
            return _native.accumulator_export(lease.stream, self._state, self._export_bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        """The copy is made on the host, since it may be loaded where there is no such GPU."""
        return Accumulator.frombytes, (self.tobytes(),)

    def __repr__(self) -> str:
        return f"<Accumulator on {self._device}: {self._description}>"
