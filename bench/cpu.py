#!/usr/bin/env python3
"""Times the cpu backend beside NumPy, SciPy and fast-histogram, and checks its results.

Exits with 1 if a result is wrong. A missed target is only shown.
"""

import argparse
import ctypes
import os
import re
import sys
import time
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Callable, Iterator

# The peers are timed on one thread, and NumPy's BLAS reads this as it loads.
os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
from calls.binding import Backend, Work
from workloads import host
from workloads.host import Array, Workload

FEWEST_TURNS = 3
COLUMNS = "{:<6} {:<36} {:>9} {:>6} {:>9} {:>6} {:>9} {:>6}  {}"
SHARE_OF_LIMIT = 0.8  # This is the target of row C3.


@dataclass
class Row:
    id: str
    work: str
    make: Callable[[], Workload]
    target: float = 0  # One thread should reach this multiple of the peer's speed.


def all_rows(power: int, reference: Backend) -> Iterator[Row]:
    count, size = 2**power, f"2^{power}"
    floats = {"f32": "float32", "f64": "float64"}
    for name, dtype in floats.items():
        yield Row("C1", f"sum {size} {name}", partial(host.sum_of, count, dtype), 1.0)
    yield Row("C2", f"histogram {size} f32, 256 bins", partial(host.histogram, count, 256), 2)
    for pattern in ("cancelling", "spread"):
        for name, dtype in floats.items():
            make = partial(host.sum_of, count, dtype, pattern)
            yield Row("sums", f"sum {size} {name} {pattern}", make)
    for name, dtype in {"f16": "float16", "u8": "uint8", "i64": "int64"}.items():
        yield Row("sums", f"sum {size} {name}", partial(host.sum_of, count, dtype))
    yield Row("sums", f"sumsq {size} f32", partial(host.sum_of_squares, count))
    for name, dtype in floats.items():
        make = partial(host.extreme, count, dtype, "argmax")
        yield Row("argmax", f"argmax {size} {name}", make)
    for name, op, bits, axis in (
        ("f32", "sum", power // 2, 0),
        ("f32", "sum", power // 2, 1),
        ("f32", "sum", 2, 0),
        ("f32", "sum", 2, 1),
        ("f32", "sum", power - 2, 0),
        ("f64", "sum", power // 2, 0),
        ("f64", "mean", 4, 1),
    ):
        make = partial(host.along_axis, count, floats[name], 2**bits, axis, op)
        yield Row("axes", f"{op} (2^{power - bits}, 2^{bits}) {name} axis {axis}", make)
    for length in (8, 1024):
        make = partial(host.segment_sums, count, length)
        yield Row("axes", f"sum {size} f32, segments near {length}", make)
    make = partial(host.dot, count >> 2, 4, "float32")
    yield Row("axes", f"dot (2^{power - 2}, 4) f32 with a vector", make)
    side = 2 ** (power // 2)
    for work, make in (
        (f"dot {size} f32", partial(host.dot, 1, count, "float32")),
        (f"dot {size} f64", partial(host.dot, 1, count, "float64")),
        (f"dot ({side}, {side}) f32 with a vector", partial(host.dot, side, side, "float32")),
        ("dot 10^6 f64", partial(host.dot, 1, 10**6, "float64")),
        (
            f"CSR 2^{power - 5} rows of 27 f32",
            partial(host.stencil_product, count >> 5, "float32"),
        ),
        (
            f"CSR 2^{power - 5} rows of 27 f64",
            partial(host.stencil_product, count >> 5, "float64"),
        ),
        (f"var {size} f32", partial(host.variance, 1, count, "float32")),
        (f"var {size} f64", partial(host.variance, 1, count, "float64")),
        (
            f"var (2^{power - 12}, 2^12) f32 axis 1",
            partial(host.variance, count >> 12, 2**12, "float32"),
        ),
        (
            f"var (2^{power - 2}, 4) f32 axis 1",
            partial(host.variance, count >> 2, 4, "float32"),
        ),
        (f"var ({side}, {side}) f32 axis 0", partial(host.variance, side, side, "float32", 0)),
    ):
        yield Row("N7", work, make, 0.4)
    count, size = count // 4, f"2^{power - 2}"
    for name, dtype in (*floats.items(), ("i64", "int64")):
        yield Row("N7", f"scan {size} {name}", partial(host.running_sums, 1, count, dtype), 0.4)
    for bits, axis in (power - 10, 1), (3, 1), (10, 0):
        make = partial(host.running_sums, count >> bits, 2**bits, "float32", axis)
        yield Row("N7", f"scan (2^{power - 2 - bits}, 2^{bits}) f32 axis {axis}", make, 0.4)
    make = partial(host.transposing_copy, count, 2 ** (power // 2))
    yield Row("moves", f"transposing copy {size} f32", make)
    yield Row("moves", f"scatter {size} f32, random indices", partial(host.scatter, count))
    for op, dtype, digits in product(("mean", "var"), ("float32", "float64"), (2, 5, 6)):
        if 10**digits <= count:
            make = partial(host.by_key, op, count, 10**digits, dtype)
            yield Row("N6", f"{op} {size} f{dtype[-2:]} in 10^{digits} groups", make, 0.4)
    for distribution in ("uniform", "normal"):
        make = partial(host.random_fill, count, distribution, reference)
        yield Row("random", f"{distribution} {size} f32", make)


class Contenders:
    """Opens the backend with one thread, and again with as many as SPANWIDE_THREADS allows."""

    def __init__(self, build: Path, choice: str) -> None:
        path = build.resolve() / "bench/libbench_cpu.so"
        self.reference = Backend(path, "cpu_ref")
        self.all_threads = Backend(path, choice)
        os.environ["SPANWIDE_THREADS"] = "1"
        self.one_thread = Backend(path, choice)
        text = ctypes.create_string_buffer(512)
        self.all_threads.call("describe", text)
        self.description = text.value.decode()
        threads = re.search(r"(\d+) thread", self.description)
        self.threads = int(threads[1]) if threads else 1

    def read_seconds(self, data: Array) -> float:
        read = self.all_threads.library.plain_read_seconds
        read.restype = ctypes.c_double
        read.argtypes = (ctypes.c_void_p, ctypes.c_uint64, ctypes.c_uint64, ctypes.c_void_p)
        checksum = np.zeros(1, np.uint64)
        seconds = float(read(data.ctypes.data, data.nbytes, self.threads, checksum.ctypes.data))
        if checksum.item() != 4 * int(data.view(np.uint64).sum()) % 2**64:
            raise RuntimeError("the plain read missed some of the array")
        return seconds


def seconds_of(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_seconds(timers: dict[str, Callable[[], float]], budget: float) -> dict[str, float]:
    """The contenders take turns, so that other load on the machine treats them alike."""
    turns: list[dict[str, float]] = []
    end = time.perf_counter() + budget
    while len(turns) < FEWEST_TURNS or time.perf_counter() < end:
        turns.append({name: timer() for name, timer in timers.items()})
    return {name: min(turn[name] for turn in turns) for name in timers}


def verdict(row: str, ratio: float, target: float, against: str) -> str:
    outcome = "meets" if ratio >= target else "MISSES"
    return f"{row}: {ratio:.2f} x {against} {outcome} {target:.1f}"


def run_row(row: Row, contenders: Contenders, budget: float) -> bool:
    work = row.make()
    backends = {"one": contenders.one_thread, "all": contenders.all_threads}
    timers: dict[str, Callable[[], float]] = {
        name: partial(seconds_of, partial(work.ours, backend)) for name, backend in backends.items()
    }
    if work.peer:
        timers["peer"] = partial(seconds_of, work.peer)
    if row.id == "C1":
        timers["limit"] = partial(contenders.read_seconds, work.data)
    best = best_seconds(timers, budget * (3 if row.target else 1))

    notes = []
    if not work.peer:
        notes.append(f"{work.peer_name} is not installed")
    elif row.target:
        notes.append(verdict(row.id, best["peer"] / best["one"], row.target, work.peer_name))
    if "limit" in best:
        limit = f"the limit of {work.data.nbytes / best['limit'] / 1e9:.1f} GB/s"
        notes.append(verdict("C3", best["limit"] / best["all"], SHARE_OF_LIMIT, limit))
    is_right = True
    for backend in backends.values():
        work.output.fill(0)
        work.ours(backend)
        is_right &= work.is_right()
    cells = []
    for name in ("one", "all"):
        cells += [f"{best[name] * 1e3:.2f}", f"{work.data.nbytes / best[name] / 1e9:.1f}"]
    peer = best.get("peer")
    cells += [f"{peer * 1e3:.2f}", f"{peer / best['one']:.2f}"] if peer else ["", ""]
    remarks = "; ".join(notes if is_right else ["WRONG RESULT", *notes])
    print(COLUMNS.format(row.id, row.work, *cells, remarks).rstrip(), flush=True)
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="only these, such as C1 or axes; C1 includes C3")
    parser.add_argument("--build", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument("--backend", default="cpu", help="another build of the plugin")
    parser.add_argument(
        "--power", type=int, default=27, choices=range(18, 31), metavar="P", help="2^P elements"
    )
    parser.add_argument("--seconds", type=float, default=1, help="for the repeats of a row")
    options = parser.parse_args()
    try:
        contenders = Contenders(options.build, options.backend)
    except (OSError, RuntimeError) as error:
        parser.error(f"{error}\nBuild the target bench_cpu, and name its folder with --build.")
    rows = list(all_rows(options.power, contenders.reference))
    wanted = {"C1" if name == "C3" else name for name in options.rows}
    if unknown := wanted - {row.id for row in rows}:
        parser.error(f"no such rows: {' '.join(sorted(unknown))}")

    print(f"{contenders.description}; NumPy {np.__version__}. The best times, in ms.\n")
    headings = "1 thread", "GB/s", "all", "GB/s", "peer", "ratio", ""
    print(COLUMNS.format("row", "work", *headings).rstrip())
    chosen = [row for row in rows if not wanted or row.id in wanted]
    return 0 if all([run_row(row, contenders, options.seconds) for row in chosen]) else 1


if __name__ == "__main__":
    sys.exit(main())
