#!/usr/bin/env python3
"""Times one thread of the cpu backend on everyday shapes and hostile data, through Python.

Each result is compared with that of cpu_ref. Exits with 1 if one differs. A missed target is only
shown.
"""

import argparse
import importlib
import os
import sys
from dataclasses import dataclass
from functools import partial
from itertools import chain, product
from typing import Any, Callable, Iterator, Optional

import numpy as np
import spanwide as sw
from calls.binding import Work
from cpu import best_seconds, seconds_of
from workloads.host import SEED, Array

COLUMNS = "{:<3} {:<54} {:>9} {:>9} {:>6}  {}"
FLOATS = {"f32": "float32", "f64": "float64"}


@dataclass
class Workload:
    ours: Callable[[str], Any]  # It takes the device, and returns the result.
    peer: Optional[Work]  # It is None if the peer is not installed.


@dataclass
class Row:
    id: str
    work: str
    make: Callable[[], Workload]
    target: float  # spanwide may take this multiple of the peer's time.


def draw(shape: tuple[int, ...], dtype: str, pattern: str) -> Array:
    generator = np.random.default_rng(SEED)
    values = generator.standard_normal(shape)
    if pattern == "log-normal":
        values = np.exp(5 * values)
    elif pattern == "softmax":
        values = np.exp(8 * values)
        values /= values.sum(-1, keepdims=True)
    elif pattern == "spread":  # The exponents stop short of making the sum overflow.
        limits = np.finfo(dtype)
        values *= 2.0 ** generator.integers(limits.minexp, limits.maxexp - 32, shape)
    elif pattern.endswith("% NaN"):
        values[generator.random(shape) < int(pattern.split("%")[0]) / 100] = np.nan
    return values.astype(dtype)


def reduction(
    op: str, shape: tuple[int, ...], axis: Optional[int], dtype: str, pattern: str
) -> Workload:
    values = draw(shape, dtype, pattern)
    peer = getattr(np.linalg if op == "norm" else np, op)
    return Workload(
        lambda device: getattr(sw, op)(sw.asarray(values, device=device), axis),
        lambda: peer(values, axis=axis),
    )


def hostile_lines(count: int, length: int, dtype: str, pattern: str) -> Array:
    """Every line is hostile by itself. Its length is even, and at least 4."""
    if pattern in ("spread", "outlier"):
        lines = draw((count, length), dtype, pattern)
        lines[:, 0] = 2.0**100
        return lines
    half = draw((count, length // 2), dtype, "spread" if pattern == "cancelling" else "normal")
    lines = np.hstack([half, -half])
    lines[:, 0] = 1
    lines[:, length // 2] = np.finfo(dtype).eps / 2 if "tie" in pattern else 0
    if pattern == "near-tie":
        lines[:, 1], lines[:, length // 2 + 1] = 2.0**-120, 0
    return lines


def hostile_reduction(
    op: str, shape: tuple[int, int], axis: int, dtype: str, pattern: str
) -> Workload:
    lines = hostile_lines(shape[1 - axis], shape[axis], dtype, pattern)
    values = np.ascontiguousarray(lines if axis else lines.T)
    return Workload(
        lambda device: getattr(sw, op)(sw.asarray(values, device=device), axis),
        partial(reduction(op, shape, axis, dtype, "normal").ours, "cpu"),
    )


def segment_sums(count: int, length: int, dtype: str) -> Workload:
    values, offsets = draw((count,), dtype, "normal"), np.arange(0, count + 1, length)
    return Workload(
        lambda device: sw.reduce_segments(
            "sum", sw.asarray(values, device=device), sw.asarray(offsets, device=device)
        ),
        lambda: np.add.reduceat(values[: offsets[-1]], offsets[:-1]),
    )


def scatter_add(items: int, slots: int, row: tuple[int, ...], dtype: str, pattern: str) -> Workload:
    values = draw((items, *row), dtype, pattern)
    index = np.random.default_rng(SEED).integers(0, slots, items)

    def ours(device: str) -> Array:
        table = np.zeros((slots, *row), dtype)
        placed = partial(sw.asarray, device=device)
        sw.scatter(placed(table), placed(index), placed(values), "add")
        return table

    if not row:
        return Workload(ours, lambda: np.add.at(np.zeros(slots, dtype), index, values))
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        return Workload(ours, None)
    torch.set_num_threads(1)
    rows, terms = torch.from_numpy(index), torch.from_numpy(values)
    return Workload(
        ours, lambda: torch.from_numpy(np.zeros((slots, *row), dtype)).index_add_(0, rows, terms)
    )


def hostile_scatter_add(items: int, slots: int, dtype: str) -> Workload:
    usual = scatter_add(items, slots, (), dtype, "normal").ours
    return Workload(scatter_add(items, slots, (), dtype, "spread").ours, partial(usual, "cpu"))


def weighted_counts(count: int, bins: int, dtype: str) -> Workload:
    weights = draw((count,), dtype, "normal")
    samples = np.random.default_rng(SEED).integers(0, bins, count)
    return Workload(
        lambda device: sw.bincount(
            sw.asarray(samples, device=device), sw.asarray(weights, device=device)
        ),
        lambda: np.bincount(samples, weights),
    )


def rows_in_turn(shape: tuple[int, int], dtype: str) -> Workload:
    values = draw(shape, dtype, "normal")

    def ours(device: str) -> Any:
        total = sw.Accumulator.reduction("sum", dtype, (None, shape[1]), 0, device=device)
        for row in sw.asarray(values, device=device).reshape((shape[0], 1, shape[1])):
            total.update(row)
        return total.result()

    def peer() -> None:
        total = np.zeros(shape[1], dtype)
        for row in values:
            total += row

    return Workload(ours, peer)


def everyday_rows(count: int) -> Iterator[Row]:
    for name, dtype in FLOATS.items():
        for op, length, axis, pattern in (
            ("sum", -4, 0, "normal"),
            ("sum", -4, 0, "log-normal"),
            ("nansum", -4, 0, "50% NaN"),
            ("norm", 3, 1, "normal"),
            ("norm", -3, 0, "normal"),
            ("norm", 128, 1, "normal"),
            ("sum", 10, 1, "softmax"),
            ("sum", 1000, 1, "softmax"),
            ("sum", 1000, 0, "log-normal"),
            ("nanmean", 32, 0, "5% NaN"),
            ("max", 1000, 0, "normal"),
            ("nansum", 1, None, "1% NaN"),
            ("sum", 1, None, "log-normal"),
            ("sum", 1, None, "spread"),
            ("norm", 1, None, "normal"),
        ):
            # A negative length is that of the first axis.
            shape = (count // length, length) if length > 0 else (-length, count // -length)
            where = f"{count}" if axis is None else f"{shape} axis {axis}"
            make = partial(reduction, op, shape, axis, dtype, pattern)
            yield Row("C4", f"{op} {where} {name} {pattern}", make, 2)
        make = partial(segment_sums, count, 100, dtype)
        yield Row("C4", f"sum {count} {name} in segments of 100", make, 2)
    for name, dtype in FLOATS.items():
        for slots in (100, count // 100, count // 10):
            make = partial(scatter_add, count, slots, (), dtype, "normal")
            yield Row("C5", f"add {count} {name} into {slots}", make, 2)
            make = partial(weighted_counts, count, slots, dtype)
            yield Row("C5", f"{count} {name} weights in {slots} bins", make, 2.5)
        make = partial(scatter_add, count, count // 100, (), dtype, "log-normal")
        yield Row("C5", f"add {count} {name} into {count // 100} log-normal", make, 2)
        make = partial(scatter_add, count // 50, count // 500, (64,), dtype, "normal")
        yield Row("C5", f"add {count // 50} x 64 {name} into {count // 500}", make, 2.5)
    for name, dtype in FLOATS.items():
        for rows in (100, 1000):
            make = partial(rows_in_turn, (rows, count // rows), dtype)
            yield Row("C6", f"accumulate {rows} rows of {count // rows} {name}", make, 15)


def hostile_rows(count: int) -> Iterator[Row]:
    """The peer is the same call on normal data."""
    works = [("sum", pattern) for pattern in ("tie", "near-tie", "cancelling", "outlier")]
    for name, dtype in FLOATS.items():
        for op, pattern in *works, ("norm", "spread"):
            for length, axis in product((8, 1000), (0, 1)):
                shape = (count // length, length) if axis else (length, count // length)
                make = partial(hostile_reduction, op, shape, axis, dtype, pattern)
                yield Row("W9", f"{op} {shape} axis {axis} {name} {pattern}", make, 10)
        make = partial(hostile_scatter_add, count, count // 100, dtype)
        yield Row("W9", f"add {count} {name} into {count // 100} spread", make, 10)


def run_row(row: Row, budget: float) -> bool:
    work = row.make()
    timers: dict[str, Callable[[], float]] = {
        "ours": partial(seconds_of, partial(work.ours, "cpu"))
    }
    if work.peer:
        timers["peer"] = partial(seconds_of, work.peer)
    best = best_seconds(timers, budget)
    cells, remark = ["", ""], "PyTorch is not installed"
    if work.peer:
        ratio = best["ours"] / best["peer"]
        cells = [f"{best['peer'] * 1e3:.2f}", f"{ratio:.2f}"]
        remark = f"{'meets' if ratio <= row.target else 'MISSES'} {row.target}"
    is_right = bool(work.ours("cpu").tobytes() == work.ours("cpu_ref").tobytes())
    remark = remark if is_right else f"WRONG RESULT; {remark}"
    print(COLUMNS.format(row.id, row.work, f"{best['ours'] * 1e3:.2f}", *cells, remark), flush=True)
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only rows that have all of these, such as C4 f64")
    parser.add_argument("--count", type=int, default=10**7, help="of elements, at least 1000")
    parser.add_argument("--seconds", type=float, default=0.5, help="for the repeats of a row")
    options = parser.parse_args()
    if options.count < 1000:
        parser.error("--count is below 1000")
    wanted = set(options.words)
    every = chain(everyday_rows(options.count), hostile_rows(options.count))
    rows = [row for row in every if wanted <= {row.id, *row.work.split()}]
    if not rows:
        parser.error(f"no row has all of: {' '.join(options.words)}")
    os.environ["SPANWIDE_THREADS"] = "1"
    print(f"NumPy {np.__version__}. The best times, in ms, and ours over the peer's.\n")
    print(COLUMNS.format("row", "work", "spanwide", "peer", "ratio", "").rstrip())
    return 0 if all([run_row(row, options.seconds) for row in rows]) else 1


if __name__ == "__main__":
    sys.exit(main())
