"""Thin chunks that wait to go into an accumulator together."""

from __future__ import annotations

import math

from . import _native
from ._arguments import Shape
from ._array import Array
from ._native import Call

_FEWEST_GATHERED = 4  # Fewer chunks would not repay their copying.


class Backlog:
    """Copies of chunks that span the whole array, except along one reduced axis.

    An update visits every cell, however few terms it brings, and a cell of a sum is many times
    wider than a term. The copies never take more memory than the cells do.
    """

    def __init__(self, state: _native.State, whole: Shape, axis: int, most_elements: int) -> None:
        self._state, self._axis = state, axis
        self._others = (whole[:axis], whole[axis + 1 :])
        self._origin = (0,) * len(whole)
        self._room = most_elements // max(math.prod(whole[:axis] + whole[axis + 1 :]), 1)
        if whole[axis] != _native.SW_ANY_LENGTH:
            self._room = min(self._room, whole[axis])
        self._copies: Array | None = None
        self._length = 0

    def _stretch(self, copies: Array, begin: int, end: int) -> Array:
        return _native.narrow(copies, self._axis, begin, end, 1)

    def _make_room(self, call: Call, chunk: Array) -> Array:
        """The chunks' axis is the outermost in memory, so that each copy is contiguous."""
        before, after = self._others
        order = (*range(1, self._axis + 1), 0, *range(self._axis + 1, chunk.ndim))
        return call.allocate((self._room, *before, *after), chunk._dtype.code).transpose(order)

    def take(self, call: Call, chunk: Array) -> bool:
        """Returns False for a chunk that must go in by itself."""
        shape, axis = chunk.shape, self._axis
        if len(shape) != len(self._origin) or (shape[:axis], shape[axis + 1 :]) != self._others:
            return False
        if not 0 < shape[axis] * _FEWEST_GATHERED <= self._room:
            return False
        if self._copies is None:
            # Under a limit, the copies could take the memory that the update itself needs.
            if call.device._memory_stats().limit is not None:
                return False
            try:
                self._copies = self._make_room(call, chunk)
            except MemoryError:
                return False
        if self._length + shape[axis] > self._room:
            self.flush(call)
        end = self._length + shape[axis]
        _native.copy(call, self._stretch(self._copies, self._length, end), chunk)
        self._length = end
        return True

    def clear(self) -> None:
        self._length, self._copies = 0, None

    def flush(self, call: Call) -> None:
        if self._copies is None or self._length == 0:
            return
        views = (self._stretch(self._copies, 0, self._length),)
        length, self._length = self._length, 0  # An interrupt comes only after the update.
        try:
            _native.accumulator_update(call, self._state, views, self._origin, None)
        except MemoryError:
            self._length = length
            raise
