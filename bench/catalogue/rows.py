"""Lists the benchmark's rows. A target is our speed as a multiple of a peer's, or of the limit."""

from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Callable, Iterator

import torch
from calls.libraries import Peers
from workloads import base, by_key, histograms, indexing, memory, moments, scans, sparse

N = 2**30
HUGE = 2**32 + 512
LIMIT = "limit"
FLOATS = {"f32": torch.float32, "f64": torch.float64}
SAMPLES = {"i32": torch.int32, "f32": torch.float32}
SKEWS = ("even", "skewed")


@dataclass
class Row:
    id: str
    work: str
    make: Callable[[Peers], base.Workload]
    target: float  # It is 0 if the row has none.
    against: str  # This names a peer, LIMIT, or the work of an earlier row to compare rates with.
    share_of_limit: float = 0  # The row must also reach this share of the limit.
    own_size: str = "2^30"  # The table names that earlier row by its size.


def reductions() -> Iterator[Row]:
    for row, pattern, target in (
        ("R1", "normal", 0.97),
        ("R3", "cancelling", 0.6),
        ("R4", "spread", 0.9),
    ):
        for name, dtype in FLOATS.items():
            make = partial(base.sum_of, count=N, dtype=dtype, pattern=pattern)
            yield Row(row, f"sum 2^30 {name} {pattern}", make, target, "CUB")
    for name, count, dtype in (
        ("2^31 f16", 2**31, torch.float16),
        ("2^31 bf16", 2**31, torch.bfloat16),
        ("2^32+512 u8", HUGE, torch.uint8),
    ):
        yield Row("R2", f"sum {name}", partial(base.sum_of, count=count, dtype=dtype), 0.9, LIMIT)
    for op in ("min", "max", "argmin", "argmax"):
        yield Row("R5", f"{op} 2^30 f32", partial(base.extreme, count=N, op=op), 0.98, "CUB")
    for power in (10, 20):
        make = partial(base.sum_of, count=2**power, dtype=torch.float32)
        yield Row("R6", f"sum 2^{power} f32", make, 1.0, "CUB")
    make = partial(base.sum_of, count=HUGE, dtype=torch.float32)
    yield Row("R1", "sum 2^32+512 f32 normal", make, 0.95, "sum 2^30 f32 normal")


def parts() -> Iterator[Row]:
    for shape, rows, columns in (
        ("(2^15, 2^15)", 2**15, 2**15),
        ("(2^28, 4)", 2**28, 4),
        ("(4, 2^28)", 4, 2**28),
    ):
        for axis in (0, 1):
            make = partial(base.axis_sums, rows=rows, columns=columns, axis=axis)
            yield Row("R7", f"sum {shape} f32 axis {axis}", make, 0.95, "PyTorch", 0.8)
    for name, length in (
        ("4", 4),
        ("32", 32),
        ("1024", 1024),
        ("2^26", 2**26),
        ("2^28", 2**28),
        ("power law", None),
    ):
        make = partial(base.segment_sums, count=2**28, length=length)
        yield Row("R8", f"sum 2^28 f32 segments of {name}", make, 0.6, LIMIT)


def histogram_rows() -> Iterator[Row]:
    def row(
        id: str, size: str, name: str, bins: int, pattern: str, target: float, against: str
    ) -> Row:
        count = {"2^30": N, "2^32": 2**32, "2^32+512": HUGE}[size]
        dtype = {**SAMPLES, "u8": torch.uint8, "i64": torch.int64}[name]
        make = partial(histograms.even_bins, count=count, dtype=dtype, bins=bins, pattern=pattern)
        return Row(id, f"{size} {name} in {bins} bins {pattern}", make, target, against)

    for name in SAMPLES:
        for pattern in SKEWS:
            yield row("H1", "2^30", name, 256, pattern, 0.9, LIMIT)
            yield row("H1", "2^30", name, 4096, pattern, 0.9, LIMIT)
            yield row("H4", "2^30", name, 2**20, pattern, 1.5, "PyTorch")
    yield row("H1", "2^32+512", "f32", 4096, "even", 0.95, "2^30 f32 in 4096 bins even")
    yield row("H2", "2^32", "u8", 256, "even", 1.4, "CUB")
    for pattern in SKEWS:
        yield row("H3", "2^30", "i32", 50_000, pattern, 0.75, LIMIT)
    yield row("H5", "2^30", "i64", 1000, "even", 0.8, LIMIT)
    yield row("H5", "2^30", "f32", 256, "equal", 0.8, LIMIT)
    make = partial(histograms.explicit_edges, count=N, bins=255)
    yield Row("H5", "2^30 f32 between 256 edges", make, 0.4, LIMIT)
    yield Row("H6", "2^30 RGBA pixels, 3 active", partial(histograms.channels, pixels=N), 0, "CUB")
    for power in (4, 16):
        make = partial(histograms.rows, row_count=2**power, length=2**28 >> power, bins=256)
        yield Row("H6", f"2^28 i32 in 2^{power} rows, 256 bins", make, 0, LIMIT)
    make = partial(histograms.joint, count=2**28, side=128)
    yield Row("H6", "2^28 f32 pairs in 128 x 128", make, 0.6, LIMIT)
    for bins in (256, 2**20):
        make = partial(histograms.weighted, count=2**28, bins=bins)
        yield Row("H6", f"2^28 f32 weights in {bins} bins", make, 0, "PyTorch")


def permutations() -> Iterator[Row]:
    scatter = partial(indexing.permutation, scatters=True, pattern="ascending")
    for hint, locality, target in (("local", "local", 1.0), ("no hint", "auto", 0.95)):
        make = partial(scatter, count=N, locality=locality)
        yield Row("S1", f"scatter 2^30 ascending, {hint}", make, target, "cuSPARSE")
    make = partial(scatter, count=HUGE, locality="local")
    yield Row(
        "S1", "scatter 2^32+512 ascending, local", make, 0.95, "scatter 2^30 ascending, local"
    )
    yield Row(
        "S2", "scatter 2^30 random", partial(scatter, count=N, pattern="random"), 2.0, "cuSPARSE"
    )
    for pattern in ("ascending", "random"):
        make = partial(indexing.permutation, count=N, scatters=False, pattern=pattern)
        yield Row("S3", f"gather 2^30 {pattern}", make, 1.0, "cuSPARSE")


def scatters() -> Iterator[Row]:
    scatter = partial(indexing.scatter, count=2**28, slots=2**28)
    make = partial(scatter, combine="replace")
    yield Row("S4", "last-wins scatter 2^28 random", make, 3.0, "PyTorch")
    for power in (10, 20, 28):
        make = partial(scatter, combine="add", slots=2**power)
        yield Row("S5", f"add 2^28 f32 into 2^{power}", make, 4.0, "PyTorch")

    tokens, words, width = 2**20, 50_257, 768
    make = partial(indexing.embedding_gradient, count=tokens, slots=words, width=width)
    yield Row("S6", "add 2^20 x 768 bf16 into 50257 Zipf", make, 3.0, "PyTorch")
    make = partial(indexing.lookup, count=tokens, slots=words, row=(width,), dtype=torch.bfloat16)
    yield Row("S6", "gather 2^20 x 768 bf16 Zipf", make, 0, "PyTorch")

    for name, combine in (("add", "add"), ("last-wins", "replace")):
        make = partial(scatter, combine=combine, pattern="equal")
        yield Row("S7", f"{name} 2^28 f32, equal indices", make, 0, LIMIT)
        for power in (10, 20):
            few = partial(scatter, combine=combine, count=2**power)
            work = f"{name} 2^{power} f32 into"
            yield Row("S8", f"{work} 2^24", partial(few, slots=2**24), 0, "PyTorch")
            make = partial(few, slots=HUGE)
            yield Row("S8", f"{work} 2^32+512", make, 0, f"{work} 2^24", own_size="2^24")


def other_indexing() -> Iterator[Row]:
    add = partial(indexing.scatter, combine="add", count=2**28, slots=2**20)
    for work, make in (
        ("max 2^28 f32 into 2^20", partial(indexing.maximum, count=2**28, slots=2**20)),
        ("add 2^28 i32 into 2^20", partial(indexing.integer_add, count=2**28, slots=2**20)),
        ("add 2^28 f64 into 2^20", partial(add, dtype=torch.float64)),
        ("add 2^28 f32 spread into 2^20", partial(add, spread=True)),
        ("add 2^28 f32 into 2^24, sorted", partial(add, slots=2**24, pattern="sorted")),
        ("add 2^24 x 16 f32 into 2^20", partial(add, count=2**24, row=(16,))),
        ("gather 2^30 Zipf", partial(indexing.lookup, count=N, slots=N)),
    ):
        yield Row("S9", work, make, 0, "PyTorch")
    make = partial(add, count=2**29 + 512, slots=2**28)
    smaller = "add 2^28 f32 into 2^28"
    yield Row("S9", "add 2^29+512 f32 into 2^28", make, 0.8, smaller, own_size="2^28")
    make = partial(
        indexing.permutation, count=N, scatters=True, pattern="random", locality="random"
    )
    yield Row("S9", "scatter 2^30 random, hinted", make, 0, "cuSPARSE")


def moment_rows() -> Iterator[Row]:
    for work, rows, columns, dtype, target in (
        ("2^28 f32", 1, 2**28, torch.float32, 0.95),
        ("2^28 f64", 1, 2**28, torch.float64, 0.9),
        ("(2^14, 2^14) f32 with a vector", 2**14, 2**14, torch.float32, 0.85),
        ("10^6 f64", 1, 10**6, torch.float64, 0.7),
    ):
        make = partial(moments.dot, rows=rows, columns=columns, dtype=dtype)
        yield Row("N1", f"dot {work}", make, target, "PyTorch")
    for work, rows, columns, dtype, mean in (
        ("2^28 f32", 1, 2**28, torch.float32, 0),
        ("2^28 f64", 1, 2**28, torch.float64, 0),
        ("2^28 f64 near 1.7e9", 1, 2**28, torch.float64, 1.7e9),
        ("(2^14, 2^12) bf16 axis 1", 2**14, 2**12, torch.bfloat16, 0),
    ):
        make = partial(moments.variance, rows=rows, columns=columns, dtype=dtype, mean=mean)
        yield Row("N4", f"var {work}", make, 0.95, "PyTorch")


def product_rows() -> Iterator[Row]:
    for name, dtype, target in (("f32", torch.float32, 0.9), ("f64", torch.float64, 0.75)):
        make = partial(sparse.stencil, sides=(256, 128, 128), dtype=dtype)
        yield Row("N2", f"CSR 2^22 rows of 27 {name}", make, target, "cuSPARSE")
        make = partial(sparse.power_law, count=2**22, dtype=dtype)
        yield Row("N2", f"CSR 2^22 power-law rows {name}", make, target, "cuSPARSE")
    make = partial(sparse.stencil, sides=(32, 32, 32), dtype=torch.float64)
    yield Row("N2", "CSR 2^15 rows of 27 f64", make, 0, "cuSPARSE")
    make = partial(sparse.multiply_add, count=2**28, dtype=torch.float32)
    yield Row("N2", "fma 2^28 f32", make, 0, "PyTorch")
    for name, dtype in (("f32", torch.float32), ("bf16", torch.bfloat16)):
        for kind in ("even", "skewed"):
            make = partial(
                sparse.graph, nodes=169_343, edges=1_166_243, is_skewed=kind != "even", dtype=dtype
            )
            yield Row("N3", f"CSR {kind} graph, rows of 128 {name}", make, 0.8, "cuSPARSE")


def random_fills() -> Iterator[Row]:
    for distribution, target in (("uniform", 0.95), ("normal", 0.7)):
        draw = partial(memory.random, count=N, distribution=distribution)
        work = f"{distribution} 2^30"
        yield Row("M1", f"{work} f32", draw, target, "cuRAND")
        yield Row("M5", f"{work} f32, odd offset", partial(draw, offset=1), 0, "cuRAND")
        yield Row("M5", f"{work} f64", partial(draw, dtype=torch.float64), 0, "cuRAND")
        yield Row("M5", f"{work} f16", partial(draw, dtype=torch.float16), 0, "PyTorch")
    make = partial(memory.random, count=N, distribution="integers", dtype=torch.int64, bound=50)
    yield Row("M5", "integers 2^30 i64", make, 1.0, "PyTorch")


def memory_rows() -> Iterator[Row]:
    make = partial(memory.allocation, size=64 << 20)
    yield Row("M2", "allocate and free 64 MiB", make, 0.9, "MallocAsync")
    yield Row("M3", "fill 2^30 f32", partial(memory.fill, count=N), 0.95, LIMIT)
    copy = partial(memory.copy, rows=2**15, columns=2**15, transposes=True)
    yield Row("M3", "copy 2^30 f32", partial(copy, transposes=False), 0.95, LIMIT)
    yield Row("M3", "transposing copy 2^30 f32", copy, 0.7, LIMIT)
    for name in memory.DISPATCHED:
        yield Row("M4", f"dispatch {name}", partial(memory.dispatch, operation=name), 10, "launch")
    for work, make in (
        ("2^30 u8", partial(copy, dtype=torch.uint8)),
        ("2^30 f16", partial(copy, dtype=torch.float16)),
        ("2^30 f64", partial(copy, dtype=torch.float64)),
        ("(30011, 35023) f32", partial(copy, rows=30011, columns=35023)),
        ("to (3, 2^28) f32", partial(copy, rows=3, columns=2**28)),
        ("to (2^28, 3) f32", partial(copy, rows=2**28, columns=3)),
    ):
        yield Row("M6", f"transposing {work}", make, 0, LIMIT)


def scan_rows() -> Iterator[Row]:
    f32, f64, line = torch.float32, torch.float64, (1, 2**28)
    for work, shape, axis, dtype, data, target, against in (
        ("2^28 f32", line, 1, f32, "normal", 0.75, "CUB"),
        ("2^28 f64", line, 1, f64, "normal", 0.6, "CUB"),
        ("2^28 i64", line, 1, torch.int64, "normal", 0.65, "CUB"),
        ("(256, 128256) f32 rows", (256, 128256), 1, f32, "normal", 1.0, "PyTorch"),
        ("(256, 128256) f32 softmax rows", (256, 128256), 1, f32, "softmax", 0, "PyTorch"),
        ("(4096, 16384) bf16 rows", (4096, 16384), 1, torch.bfloat16, "normal", 0, "PyTorch"),
        ("(2^20, 100) f32 rows", (2**20, 100), 1, f32, "normal", 0, "PyTorch"),
        ("(8192, 8192) f32 columns", (8192, 8192), 0, f32, "normal", 0, "PyTorch"),
        ("2^28 f32 lognormal", line, 1, f32, "lognormal", 0, "CUB"),
        ("2^20 f32", (1, 2**20), 1, f32, "normal", 0, "CUB"),
    ):
        make = partial(scans.running_sums, shape=shape, axis=axis, dtype=dtype, data=data)
        yield Row("N5", f"scan {work}", make, target, against)


def key_rows() -> Iterator[Row]:
    for op in ("mean", "var"):
        for name, dtype, power, target in (
            ("f32", torch.float32, 2, 1.0),
            ("f32", torch.float32, 5, 1.0),
            ("f32", torch.float32, 6, 0),
            ("f64", torch.float64, 5, 0),
        ):
            make = partial(by_key.statistic, op=op, count=2**26, groups=10**power, dtype=dtype)
            yield Row(
                "N6", f"{op} 2^26 {name} in 10^{power} groups", make, target, "PyTorch racing"
            )


def all_rows() -> list[Row]:
    groups = (
        reductions(),
        parts(),
        chain(moment_rows(), product_rows()),
        histogram_rows(),
        permutations(),
        scatters(),
        other_indexing(),
        chain(random_fills(), memory_rows()),
        scan_rows(),
        key_rows(),
    )
    return [row for group in groups for row in sorted(group, key=lambda each: each.id)]
