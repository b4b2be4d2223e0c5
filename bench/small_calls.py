"""Times small calls of the Python package, on the host and on a GPU, beside their targets.

A time is the best of many loops, and covers the wait for the result and dropping it. The host's
loops take the thread's CPU time, which a busy machine changes less. PyTorch's rows are left out if
it is not installed.
"""

import argparse
import functools
import importlib
import importlib.util
import time
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

import spanwide

HOST_TARGET, GPU_TARGET = 3, 25  # microseconds
CALLS = 200
ROWS = [
    *(f"sw.{op}(x)" for op in ("sum", "mean", "sumsq", "norm", "max", "argmax", "minmax")),
    "sw.nansum(x)",
    "sw.sum(index)",
    *(f"sw.{op}(matrix, axis={axis})" for op in ("sum", "max") for axis in (0, 1)),
    "sw.take(x, index)",
    "sw.take(matrix, index, axis=0)",
    "sw.take_along_axis(x, index)",
    "sw.scatter(table, index, x)",
    "sw.scatter(table, index, x, 'add')",
    "sw.bincount(index)",
    "sw.bincount(index, x)",
    "sw.histogram(x, 10, (0, 1))",
    "sw.histogram(x, 10)",
    "sw.histogram(x, edges)",
    "generator.random(out=table)",
    "generator.standard_normal(out=table)",
    "generator.integers(9, out=counts)",
    "float(sw.sum(x))",
]
ROWS_WITHOUT_OPERANDS = [
    "generator.random(count, 'float32')",
    "sw.zeros(count, 'float32', device=device)",
]


def operand_kinds(device: str) -> dict[str, Callable[[Any], object]]:
    kinds: dict[str, Callable[[Any], object]] = {"NumPy": np.array} if device == "host" else {}
    kinds["Array"] = functools.partial(spanwide.asarray, device=device, copy=True)
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        if device == "host" or torch.cuda.is_available():
            place = "cpu" if device == "host" else f"cuda:{spanwide.Device(device).ordinal}"
            kinds["PyTorch"] = functools.partial(torch.tensor, device=place)
    return kinds


def names_for(device: str, put: Callable[[Any], object], count: int) -> dict[str, object]:
    random = np.random.default_rng(0)
    x, index = random.random(count, np.float32), random.integers(4, size=count)
    arrays = {"x": x, "matrix": x.reshape(4, -1), "index": index, "table": x, "counts": index}
    arrays["edges"] = np.linspace(0, 1, 11)
    generator = spanwide.Generator(0, device=device)
    others = {"sw": spanwide, "generator": generator, "count": count, "device": device}
    return others | {name: put(array) for name, array in arrays.items()}


def report(device: str, count: int, repeats: int) -> None:
    clock = time.thread_time if device == "host" else time.perf_counter
    target = HOST_TARGET if device == "host" else GPU_TARGET
    columns = {kind: names_for(device, put, count) for kind, put in operand_kinds(device).items()}
    timers = {
        (row, kind): timeit.Timer(row, timer=clock, globals=names)
        for row in ROWS + ROWS_WITHOUT_OPERANDS
        for kind, names in columns.items()
        if row in ROWS or kind == "Array"
    }
    # Each round visits every row, so that a busy moment spoils no row's best.
    rounds = [[timer.timeit(CALLS) for timer in timers.values()] for _ in range(repeats)]
    best = dict(zip(timers, np.min(rounds, axis=0) / CALLS * 1e6, strict=True))
    title = f"{spanwide.Device(device)}, {count} elements, us"
    print(f"{title:45}", *(f"{kind:>8}" for kind in columns), "  target")
    for row in ROWS + ROWS_WITHOUT_OPERANDS:
        times = [best.get((row, kind), 0) for kind in columns]
        cells = (f"{each:8.2f}" if each else " " * 8 for each in times)
        print(f"P1 {row:42}", *cells, f"{target:8}" + ("  missed" if max(times) > target else ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="*", default=["host"], help='such as "host" and "cuda"')
    parser.add_argument("--elements", type=int, default=64, help="a multiple of 4, from 4 on")
    parser.add_argument("--repeats", type=int, default=30, help="the best counts")
    options = parser.parse_args()
    if options.elements < 4 or options.elements % 4 or options.repeats < 1:
        parser.error("--elements must be a positive multiple of 4, and --repeats positive")
    for device in options.devices:
        report(device, options.elements, options.repeats)


if __name__ == "__main__":
    main()
