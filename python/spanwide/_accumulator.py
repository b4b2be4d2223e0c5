"""Reductions, dots and histograms in chunks."""

from __future__ import annotations

import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from . import _native
from ._arguments import Axis, Shape, ShapeLike, choose, shape_of
from ._array import Array
from ._backlog import Backlog
from ._bins import AnyBins, lower
from ._native import Call
from ._operands import ArrayLike
from ._counting import Counts
from ._device import HOST, Device
from ._dtypes import BOOL, BY_CODE, DTYPES, DType, dtype_of, in_native_order, real
from ._reductions import OPS

WholeShape = Sequence[int | None]

_EXTREMES = (_native.SW_MIN, _native.SW_MAX, _native.SW_MINMAX)
_POSITIONS = (_native.SW_ARGMIN, _native.SW_ARGMAX)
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
    call.settle()  # The reduction is a call of its own.
    clean = _native.reduce(_native.SW_MAX, False, False, None, booleans, None, (), False)
    return clean._as(DTYPES["uint8"])


def _read_chunk(call: Call, name: str, given: ArrayLike, dtype: DType) -> Array:
    array = call.read(given, dtype.code)
    if array._dtype is BOOL and dtype.name == "uint8":  # A stored one may have counted booleans.
        return _as_zeros_and_ones(call, array)
    if array._dtype is not dtype:
        raise TypeError(f"{name} is {array.dtype}, and the accumulator takes {dtype.name}")
    return array


def _second_operand(chunks: list[Array], weights: ArrayLike) -> Array:
    """Takes it off the list, because the library has it in the place of weights."""
    if weights is not None:
        raise TypeError("weights were given for a dot, which takes two chunks")
    if chunks[0].shape != chunks[1].shape:
        raise ValueError(f"a dot's chunks have shapes {chunks[0].shape} and {chunks[1].shape}")
    return chunks.pop()


def _destroy(device: Device, state: _native.State) -> None:
    """The garbage collector may run this in a capture, where it has to be put off."""
    device._dead_accumulators.append(state)
    device._reclaim()


def _offsets_on(device: Device, offsets: ArrayLike) -> Array:
    with Call(offsets) as call:
        bounds = call.read_integers("offsets", offsets, 4)
        call.settle()
    return bounds.to_device(device)


def _first_of(axes: int) -> int:
    return (axes & -axes).bit_length() - 1


def _whole(shape: WholeShape, axis: Axis) -> tuple[int, Shape]:
    axes = _native.mask_of_axes(axis, len(shape))
    if not axes:
        raise ValueError(f"shape is {shape} and axis is {axis}, which leaves no axis to reduce")
    first = _first_of(axes)
    lengths = [_native.SW_ANY_LENGTH if length is None else length for length in shape]
    if any(length is None for place, length in enumerate(shape) if place != first):
        raise ValueError(
            f"shape is {shape}, and only axis {first}, the first that is reduced, may be None"
        )
    return axes, shape_of(lengths)


class Accumulator:
    """The exact partial state of a reduction, a dot or a histogram.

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
            flags,
            self._axes,
            self._shape,
            self._sample_types,
            self._has_segments,
            self._export_bytes,
        ) = _native.accumulator_info(state)
        self._is_dot = bool(flags & _native.SW_PRODUCTS)
        self._backlog = self._make_backlog()

    def _make_backlog(self) -> Backlog | None:
        """Only sums have wide cells, and only on the host is that slower than a copy."""
        is_plain_sum = self._op not in (0, *_EXTREMES, *_POSITIONS) and not self._has_segments
        if not is_plain_sum or self._device._place != HOST or len(self._shape) < 2:
            return None
        elements = self._export_bytes // BY_CODE[self._type].width
        return Backlog(self._state, self._shape, _first_of(self._axes), elements)

    def _catch_up(self, call: Call) -> None:
        if self._backlog:
            self._backlog.flush(call)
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
        code, flags = choose("op", op, OPS), _native.SW_SKIP_NAN if skip_nan else 0
        return cls._start(code, flags, _element_type(dtype), shape, axis, offsets, device)

    @classmethod
    def dot(
        cls,
        dtype: object,
        shape: WholeShape = (None,),
        axis: Axis = None,
        *,
        offsets: ArrayLike = None,
        device: object = "host",
    ) -> Accumulator:
        """Starts a `vecdot` or a `dot_segments`, as `reduction` starts a sum."""
        element = _element_type(dtype)
        if element.kind != "f":
            raise TypeError(f"dtype is {element.name}, and a dot needs a float type")
        return cls._start(
            _native.SW_SUM, _native.SW_PRODUCTS, element, shape, axis, offsets, device
        )

    @classmethod
    def _start(
        cls,
        op: int,
        flags: int,
        element: DType,
        shape: WholeShape,
        axis: Axis,
        offsets: ArrayLike,
        device: object,
    ) -> Accumulator:
        bounds = None if offsets is None else _offsets_on(Device(device), offsets)
        with Call(device=Device(device)) as call:
            state = _native.accumulator_create(
                call, op, element.code, flags, *_whole(shape, axis), (), bounds
            )
        return cls(state, call.device)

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
        with Call(device=Device(device)) as call:
            variables = tuple(
                (each_dtype.code, lower(each, each_dtype, call.device))
                for each_dtype, each in zip(map(_element_type, dtypes), each_bins, strict=True)
            )
            state = _native.accumulator_create(
                call, 0, weights, flags, *_whole(shape, axis), variables, None
            )
        return cls(state, call.device)

    @classmethod
    def frombytes(cls, data: bytes, device: object = "host") -> Accumulator:
        """Restores what `tobytes`, or the library's `sw_accumulator_export`, gave."""
        with Call(device=Device(device)) as call:
            state = _native.accumulator_import(call, bytes(memoryview(data)))
        return cls(state, call.device)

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
        return is_partial or self._has_segments or self._op in _POSITIONS

    def update(
        self, *chunks: ArrayLike, origin: ShapeLike | None = None, weights: ArrayLike = None
    ) -> None:
        """Takes in a box of the whole, or one for each operand of a dot or a joint histogram.

        `origin` is the index of its first element. It is required where it affects the result.
        """
        types = self._sample_types or (self._type,) * (1 + self._is_dot)
        if len(chunks) != len(types):
            raise TypeError(f"{len(chunks)} chunks were given for {self._description}")
        with self._held(), Call(*chunks, weights, device=self._device) as call:
            arrays = [
                _read_chunk(call, "a chunk", chunk, BY_CODE[code])
                for chunk, code in zip(chunks, types, strict=True)
            ]
            is_plain = origin is None and weights is None and not self._is_dot
            if is_plain and self._backlog and self._backlog.take(call, arrays[0]):
                return
            if origin is None and self._needs_origin(arrays[0]):
                raise TypeError(f"this chunk needs an origin, for {self._description}")
            start = (0,) * len(self._shape) if origin is None else shape_of(origin)
            if len(start) != len(self._shape):
                raise ValueError(f"origin is {origin}, and the whole has {len(self._shape)} axes")
            if self._is_dot:
                terms: Array | None = _second_operand(arrays, weights)
            elif weights is not None and self._type != 0:
                terms = _read_chunk(call, "weights", weights, BY_CODE[self._type])
            else:  # The library refuses unwanted weights.
                terms = None if weights is None else call.read(weights)
            _native.accumulator_update(call, self._state, tuple(arrays), start, terms)

    def merge(self, other: Accumulator) -> None:
        """Takes in all that `other` holds. They have the same spec, and any devices."""
        if other is self:
            raise ValueError("an accumulator cannot be merged into itself")
        if other._device is not self._device:
            other = Accumulator.frombytes(other.tobytes(), self._device)
        first, second = sorted((self, other), key=id)  # One order keeps merges from deadlocking.
        with first._held(), second._held(), Call(device=self._device) as call:
            other._catch_up(call)
            _native.accumulator_merge(call, self._state, other._state)

    def result(self, dtype: object = None, *, ddof: int = 0) -> Any:
        """Gives what one call would: an Array, the pair of minmax, or a histogram's Counts."""
        with self._held(), Call(device=self._device) as call:
            self._catch_up(call)
            first, second, outside = _native.accumulator_round(call, self._state, dtype, ddof)
        if outside is not None:
            return Counts(first, outside)
        return first if second is None else (first, second)

    def reset(self) -> None:
        with self._held(), Call(device=self._device) as call:
            if self._backlog:
                self._backlog.clear()
            _native.accumulator_reset(call, self._state)

    def tobytes(self) -> bytes:
        """The exported form, which depends only on the spec and the elements taken in."""
        with self._held(), Call(device=self._device) as call:
            self._catch_up(call)
            return _native.accumulator_export(call, self._state, self._export_bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        """The copy is made on the host, since it may be loaded where there is no such GPU."""
        return Accumulator.frombytes, (self.tobytes(),)

    def __repr__(self) -> str:
        return f"<Accumulator on {self._device}: {self._description}>"
