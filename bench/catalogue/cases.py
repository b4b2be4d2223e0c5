"""Describes a piece of work by its shape, and turns it into a row beside PyTorch's default."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Optional, Union

import torch
from workloads import histograms, hostile, indexing, reductions
from workloads.base import USUAL

from catalogue.rows import Row

DTYPES = {
    "bool": torch.bool,
    "i32": torch.int32,
    "i64": torch.int64,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
}
RACING = "PyTorch racing"


def fitted(shape: tuple[int, ...], most: int) -> tuple[int, ...]:
    """Halves the longest axis until the shape has at most `most` elements."""
    lengths = list(shape)
    while math.prod(lengths) > most:
        lengths[lengths.index(max(lengths))] //= 2
    return tuple(lengths)


@dataclass
class Reduction:
    op: str
    type: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]
    data: str = "normal"
    view: str = "whole"

    def row(self, id: str, most: int) -> Row:
        shape = fitted(self.shape, most)
        make = partial(
            reductions.along_axes,
            op=self.op,
            dtype=DTYPES[self.type],
            shape=shape,
            axes=self.axes,
            data=self.data,
            view=self.view,
        )
        lengths, axes = "x".join(map(str, shape)), ",".join(map(str, self.axes))
        view = "" if self.view == "whole" else f", {self.view}"
        work = f"{self.op} {lengths} {self.type} {self.data} axes {axes}{view}"
        return Row(id, work, make, 0, "PyTorch")


@dataclass
class Segments:
    type: str
    count: int
    mean_length: int

    def row(self, id: str, most: int) -> Row:
        count, length, dtype = min(self.count, most), self.mean_length, DTYPES[self.type]
        make = partial(reductions.of_segments, count=count, mean_length=length, dtype=dtype)
        return Row(id, f"sum {count} {self.type} segments near {length}", make, 0, "PyTorch")


@dataclass
class Indexing:
    op: str  # This is "gather", or how a scatter combines.
    type: str
    count: int
    width: int
    slots: int
    pattern: str = "random"

    def row(self, id: str, most: int) -> Row:
        count, width = fitted((self.count, self.width), most)
        slots = min(self.slots, most // width)
        if self.op == "gather":
            define, preposition, peer = partial(indexing.lookup), "from", "PyTorch"
        else:
            define = partial(indexing.beside_racing, combine=self.op)
            preposition, peer = "into", RACING
        row, dtype = (width,) if width > 1 else (), DTYPES[self.type]
        make = partial(define, count=count, slots=slots, row=row, dtype=dtype, pattern=self.pattern)
        work = f"{self.op} {count}x{width} {self.type} {preposition} {slots} {self.pattern}"
        return Row(id, work, make, 0, peer)


@dataclass
class RowSegments:
    op: str  # This is "sum" or "max".
    type: str
    shape: tuple[int, int]
    mean_length: int
    lengths: str = "random"

    def row(self, id: str, most: int) -> Row:
        shape, length, dtype = fitted(self.shape, most), self.mean_length, DTYPES[self.type]
        make = partial(
            reductions.of_row_segments,
            op=self.op,
            shape=shape,
            mean_length=length,
            lengths=self.lengths,
            dtype=dtype,
        )
        work = f"{self.op} {shape[0]}x{shape[1]} {self.type} {self.lengths} segments near {length}"
        return Row(id, work, make, 0, "PyTorch")


@dataclass
class AlongAxis:
    op: str  # This is "gather" or "add".
    type: str
    shape: tuple[int, int, int]  # It is that of the values, whose middle axis is indexed.
    slots: int
    is_broadcast: bool = False

    def row(self, id: str, most: int) -> Row:
        shape, dtype = fitted(self.shape, most), DTYPES[self.type]
        slots = min(self.slots, most // (shape[0] * shape[2]))
        make = partial(
            indexing.along_axis,
            op=self.op,
            shape=shape,
            slots=slots,
            dtype=dtype,
            is_broadcast=self.is_broadcast,
        )
        work = f"{self.op} {'x'.join(map(str, shape))} {self.type} along {slots}"
        work += ", broadcast" if self.is_broadcast else ""
        return Row(id, work, make, 0, "PyTorch" if self.op == "gather" else RACING)


@dataclass
class Bincount:
    weights: Optional[str]
    count: int
    bins: int

    def row(self, id: str, most: int) -> Row:
        count, bins = min(self.count, most), min(self.bins, most)
        work = f"bincount {count} in {bins}"
        if self.weights is None:
            return Row(id, work, partial(histograms.bincount, count=count, bins=bins), 0, "PyTorch")
        types = {"dtype": DTYPES[self.weights], "sample_type": torch.int64}
        make = partial(histograms.weighted, count=count, bins=bins, **types)
        return Row(id, f"{work}, {self.weights} weights", make, 0, RACING)


@dataclass
class Histogram:
    type: str
    count: int
    bins: int

    def row(self, id: str, most: int) -> Row:
        count = min(self.count, most)
        make = partial(histograms.of_normal, count=count, dtype=DTYPES[self.type], bins=self.bins)
        return Row(id, f"histogram {count} {self.type} in {self.bins}", make, 0, "PyTorch")


@dataclass
class HostileSum:
    type: str
    shape: tuple[int, ...]
    axis: int
    data: str

    def row(self, id: str, most: int) -> Row:
        shape, dtype = fitted(self.shape, most), DTYPES[self.type]
        make = partial(hostile.sums, shape=shape, axis=self.axis, dtype=dtype, data=self.data)
        work = f"sum {'x'.join(map(str, shape))} {self.type} {self.data} axes {self.axis}"
        return Row(id, work, make, 0, USUAL)


@dataclass
class HostileScatter:
    type: str
    count: int
    slots: int
    data: str

    def row(self, id: str, most: int) -> Row:
        count, slots, dtype = min(self.count, most), min(self.slots, most), DTYPES[self.type]
        make = partial(hostile.scatter_adds, count=count, slots=slots, dtype=dtype, data=self.data)
        return Row(id, f"add {count}x1 {self.type} into {slots} {self.data}", make, 0, USUAL)


Case = Union[
    Reduction,
    Segments,
    RowSegments,
    Indexing,
    AlongAxis,
    Bincount,
    Histogram,
    HostileSum,
    HostileScatter,
]
