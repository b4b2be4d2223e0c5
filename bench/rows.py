"""The speed targets. Each is our speed as a multiple of a peer's, or of the limit."""

from dataclasses import dataclass
from functools import partial
from typing import Callable, Iterator

import histograms
import torch
import workloads
from libraries import LOCALITY_AUTO, LOCALITY_LOCAL, Peers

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
    make: Callable[[Peers], workloads.Workload]
    target: float  # 0 if there is none
    against: str  # a peer, LIMIT, or the work of an earlier row, whose rate is then the measure
    share_of_limit: float = 0  # a second target


def reductions() -> Iterator[Row]:
    for row, pattern, target in (
        ("R1", "normal", 0.97),
        ("R3", "cancelling", 0.6),
        ("R4", "spread", 0.2),
    ):
        for name, dtype in FLOATS.items():
            make = partial(workloads.sum_of, count=N, dtype=dtype, pattern=pattern)
            yield Row(row, f"sum 2^30 {name} {pattern}", make, target, "CUB")
    for name, count, dtype in (
        ("2^31 f16", 2**31, torch.float16),
        ("2^31 bf16", 2**31, torch.bfloat16),
        ("2^32+512 u8", HUGE, torch.uint8),
    ):
        yield Row(
            "R2", f"sum {name}", partial(workloads.sum_of, count=count, dtype=dtype), 0.9, LIMIT
        )
    for op in ("min", "max", "argmin", "argmax"):
        yield Row("R5", f"{op} 2^30 f32", partial(workloads.extreme, count=N, op=op), 0.98, "CUB")
    for power in (10, 20):
        make = partial(workloads.sum_of, count=2**power, dtype=torch.float32)
        yield Row("R6", f"sum 2^{power} f32", make, 1.0, "CUB")
    make = partial(workloads.sum_of, count=HUGE, dtype=torch.float32)
    yield Row("R1", "sum 2^32+512 f32 normal", make, 0.95, "sum 2^30 f32 normal")


def parts() -> Iterator[Row]:
    for shape, rows, columns in (
        ("(2^15, 2^15)", 2**15, 2**15),
        ("(2^28, 4)", 2**28, 4),
        ("(4, 2^28)", 4, 2**28),
    ):
        for axis in (0, 1):
            make = partial(workloads.axis_sums, rows=rows, columns=columns, axis=axis)
            yield Row("R7", f"sum {shape} f32 axis {axis}", make, 0.95, "PyTorch", 0.8)
    for name, length in (
        ("4", 4),
        ("32", 32),
        ("1024", 1024),
        ("2^26", 2**26),
        ("power law", None),
    ):
        make = partial(workloads.segment_sums, count=2**28, length=length)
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
    yield Row("H6", "2^28 f32 pairs in 128 x 128", make, 0, LIMIT)
    for bins in (256, 2**20):
        make = partial(histograms.weighted, count=2**28, bins=bins)
        yield Row("H6", f"2^28 f32 weights in {bins} bins", make, 0, "PyTorch")


def indexing() -> Iterator[Row]:
    scatter = partial(workloads.unique_indices, scatters=True, pattern="ascending")
    for hint, locality, target in (
        ("local", LOCALITY_LOCAL, 1.0),
        ("no hint", LOCALITY_AUTO, 0.95),
    ):
        make = partial(scatter, count=N, locality=locality)
        yield Row("S1", f"scatter 2^30 ascending, {hint}", make, target, "cuSPARSE")
    make = partial(scatter, count=HUGE, locality=LOCALITY_LOCAL)
    yield Row(
        "S1", "scatter 2^32+512 ascending, local", make, 0.95, "scatter 2^30 ascending, local"
    )
    yield Row(
        "S2", "scatter 2^30 random", partial(scatter, count=N, pattern="random"), 2.0, "cuSPARSE"
    )
    for pattern in ("ascending", "random"):
        make = partial(workloads.unique_indices, count=N, scatters=False, pattern=pattern)
        yield Row("S3", f"gather 2^30 {pattern}", make, 1.0, "cuSPARSE")
    make = partial(workloads.repeated_indices, count=2**28)
    yield Row("S4", "last-wins scatter 2^28 random", make, 3.0, "PyTorch")


def memory() -> Iterator[Row]:
    yield Row("M3", "fill 2^30 f32", partial(workloads.fill, count=N), 0.95, LIMIT)
    copy = partial(workloads.copy, side=2**15)
    yield Row("M3", "copy 2^30 f32", partial(copy, transposes=False), 0.95, LIMIT)
    yield Row("M3", "transposing copy 2^30 f32", partial(copy, transposes=True), 0.7, LIMIT)


def all_rows() -> list[Row]:
    groups = (reductions(), parts(), histogram_rows(), indexing(), memory())
    return [row for group in groups for row in sorted(group, key=lambda each: each.id)]
