"""Lists shapes from real models, graphs and tables."""

from typing import Iterator

from catalogue.cases import (
    AlongAxis,
    Bincount,
    Case,
    Histogram,
    Indexing,
    Reduction,
    RowSegments,
    Segments,
)

VOCABULARY = 128_256
EDGES, NODES = 1_166_243, 169_343


def reductions() -> Iterator[Case]:
    for type in ("bf16", "f32"):
        for op in ("sum", "norm2", "max"):
            yield Reduction(op, type, (16384, 4096), (1,))
        yield Reduction("sum", type, (16384, 4096), (0,))
        yield Reduction("mean", type, (256, 64, 56, 56), (0, 2, 3), "relu")
        yield Reduction("mean", type, (256, 56, 56, 64), (0, 1, 2), "relu")
        yield Reduction("mean", type, (256, 2048, 7, 7), (2, 3), "relu")
        yield Reduction("norm2", type, (2**20, 128), (1,))
        yield Reduction("sum", type, (32, 2048, 2048), (2,), "softmax")
        yield Reduction("sum", type, (1024, VOCABULARY), (1,), "softmax")
        yield Reduction("argmax", type, (256, VOCABULARY), (1,))
        yield Reduction("argmax", type, (1, VOCABULARY), (1,))
        yield Reduction("norm2", type, (1, 4096), (1,))
        yield Reduction("sum", type, (64, 4096), (1,))
        yield Reduction("sum", type, (16384, 8, 2048), (1,))
        yield Reduction("norm2", type, (2**28,), (0,))
    for type in ("f32", "f64"):
        for data in ("lognormal", "nan"):
            yield Reduction("sum", type, (2**27,), (0,), data)
        for axis in (0, 1):
            yield Reduction("mean", type, (2**22, 32), (axis,), "nan")
        for op in ("sum", "norm2"):
            yield Reduction(op, type, (2**25, 3), (1,))
        for axis in (0, 1):
            yield Reduction("sum", type, (8192, 8192), (axis,))
        yield Reduction("mean", type, (365, 721, 360), (0,))
        yield Reduction("sum", type, (512, 512, 512), (0, 1, 2), view="interior")
        yield Reduction("sum", type, (2**27,), (0,), view="every other")
        yield Reduction("argmax", type, (2**22, 10), (1,))
        yield Reduction("sum", type, (10**6,), (0,))
        yield Segments(type, 2**26, 27)
    for count in (2**27, 10**6):
        yield Reduction("norm2", "f64", (count,), (0,))
    yield Reduction("sum", "i32", (16384, 4096), (1,))
    yield Reduction("sum", "i64", (2**22, 16), (1,))
    yield Reduction("sum", "bool", (16384, 16384), (0,))


def scatters() -> Iterator[Case]:
    for type in ("bf16", "f32"):
        yield Indexing("add", type, 10556, 16, 2708)
        yield Indexing("add", type, EDGES, 128, NODES)
        yield Indexing("add", type, EDGES, 128, NODES, "sorted")
        yield Indexing("max", type, EDGES, 128, NODES)
        yield Indexing("add", type, 8192, 4096, VOCABULARY, "zipf")
        yield Indexing("add", type, 65536, 2048, 8192)
    for type in ("f32", "f64"):
        yield Indexing("add", type, 2**24, 3, 2**18)
        yield Indexing("add", type, 2**26, 1, 2**21)
        yield Indexing("add", type, 2**26, 1, 100)
        yield Indexing("add", type, 10**5, 1, 10**4)
    yield Indexing("replace", "bf16", 64, 1024, 2**17)
    yield Indexing("replace", "f32", 2**20, 64, 2**20)


def histograms() -> Iterator[Case]:
    for type in ("f32", "f64"):
        for bins in (100, 10**5):
            yield Bincount(type, 2**26, bins)
    yield Bincount(None, 2**16, 64)
    for type in ("bf16", "f32", "f64"):
        for count in (2**26, 2**20):
            yield Histogram(type, count, 2048)


def gathers() -> Iterator[Case]:
    yield Indexing("gather", "bf16", 8192, 4096, VOCABULARY, "zipf")
    yield Indexing("gather", "f32", EDGES, 128, NODES)
    yield Indexing("gather", "f32", 2**24, 3, 2**18)
    yield Indexing("gather", "f64", 2**26, 1, 2**21)


def along_axes() -> Iterator[Case]:
    for op in ("gather", "add"):
        yield AlongAxis(op, "f32", (1, EDGES, 128), NODES, is_broadcast=True)
        yield AlongAxis(op, "f32", (1, 2**20, 32), 2**15)
        yield AlongAxis(op, "f32", (8192, 4096, 1), 1024)
        yield AlongAxis(op, "bf16", (2048, 64, 1), VOCABULARY)
        yield AlongAxis(op, "f32", (64, 8192, 64), 512)
        yield AlongAxis(op, "f32", (256, 32768, 3), 4096, is_broadcast=True)


def row_segments() -> Iterator[Case]:
    for op in ("sum", "max"):
        for type in ("bf16", "f32"):
            yield RowSegments(op, type, (EDGES, 128), EDGES // NODES, "power-law")
        yield RowSegments(op, "f32", (2**25, 2), 30)
        yield RowSegments(op, "f32", (2**22, 16), 8)
        yield RowSegments(op, "f32", (2**16, 1024), 100, "power-law")
        yield RowSegments(op, "f32", (2**20, 64), 2**15)
