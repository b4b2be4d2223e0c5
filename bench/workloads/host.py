"""Defines the CPU benchmark's workloads. Each has our call, a peer's, and a check of our result."""

import ctypes
import importlib
import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise, product
from typing import Any, Callable, Optional

import numpy as np
from calls.binding import COMBINES, DISTRIBUTIONS, LOCALITIES, OPS, TYPES, Backend, Work
from numpy.typing import NDArray

Array = NDArray[Any]
SEED = 1
CHUNK = 1 << 20
CHECKED_RESULTS = 64  # A call with more results has this many checked, evenly spaced.


@dataclass
class Workload:
    data: Array  # The rate in GB/s counts the bytes of this array.
    ours: Callable[[Backend], None]
    output: Array
    is_right: Callable[[], bool]
    peer: Optional[Work]  # It is None if the peer is not installed.
    peer_name: str = "NumPy"


def call(name: str, *arguments: Any) -> Callable[[Backend], None]:
    def to_c(argument: Any) -> Any:
        if isinstance(argument, np.ndarray):
            return argument.ctypes.data_as(ctypes.c_void_p)
        if isinstance(argument, np.dtype):
            return ctypes.c_int(TYPES[argument.name])
        return ctypes.c_int64(argument)

    converted = [to_c(argument) for argument in arguments]
    return lambda backend: backend.call(name, *converted)


def draw(count: int, dtype: str, pattern: str = "normal") -> Array:
    generator = np.random.default_rng(SEED)
    if np.dtype(dtype).kind != "f":
        return np.asarray(generator.integers(0, 256, count, dtype=np.dtype(dtype)))
    values: Array = np.empty(count, dtype)
    limits = np.finfo(values.dtype)
    for first in range(0, count, CHUNK):
        chunk = generator.standard_normal(min(CHUNK, count - first))
        if pattern == "spread":  # The exponents stop short of making the sum overflow.
            exponents = generator.integers(limits.minexp, limits.maxexp - 32, len(chunk))
            chunk = np.ldexp(chunk, exponents.astype(np.int32))
        values[first:][:CHUNK] = chunk
    if pattern == "cancelling":
        halves = values.reshape(2, -1)
        halves[1, 1:] = -halves[0, 1:]
    return values


def exact_sum(values: Array) -> Fraction:
    """Adds the upper and lower halves of the significands, separately for each exponent."""
    if values.dtype.kind != "f":
        return Fraction(int(values.sum(dtype=np.int64)))
    sums = np.zeros((2, 2100), np.int64)
    for first in range(0, len(values), CHUNK):
        fractions, exponents = np.frexp(values[first:][:CHUNK].astype(np.float64))
        significands = np.ldexp(fractions, 53).astype(np.int64)
        for total, half in zip(sums, (significands >> 26, significands & (2**26 - 1))):
            total += np.bincount(exponents + 1074, half, len(total)).astype(np.int64)
    digits = enumerate(zip(sums[0].tolist(), sums[1].tolist()))
    whole = sum(((upper << 26) + lower) << place for place, (upper, lower) in digits)
    return Fraction(whole, 2 ** (1074 + 53))


def is_rounding_of(result: Array, exact: Fraction) -> bool:
    """Tests that a one-element array is the nearest value of its type, with ties to even."""
    if result.dtype.kind != "f":
        return bool(result.item() == exact)
    if not math.isfinite(result.item()):
        return False
    is_odd = result.view(f"u{result.itemsize}").item() % 2
    neighbours = np.nextafter(result, np.array([-np.inf, np.inf], result.dtype)).tolist()
    nearest_other = min(abs(Fraction(neighbour) - exact) for neighbour in neighbours)
    error = abs(Fraction(result.item()) - exact)
    return error < nearest_other or (error == nearest_other and not is_odd)


def are_sums(results: Array, elements_of: Callable[[int], Array], divisor: int = 1) -> bool:
    checked = np.unique(np.linspace(0, len(results) - 1, CHECKED_RESULTS).astype(np.int64))
    return all(
        is_rounding_of(results[i:][:1], exact_sum(elements_of(i)) / divisor) for i in checked
    )


def sum_of(count: int, dtype: str, pattern: str = "normal") -> Workload:
    values = draw(count, dtype, pattern)
    is_float = values.dtype.kind == "f"
    result = np.zeros(1, f"{values.dtype.kind}{max(values.itemsize, 4) if is_float else 8}")
    ours = call("reduce", OPS["sum"], values, values.dtype, count, result, result.dtype)
    exact = exact_sum(values)
    return Workload(
        values,
        ours,
        result,
        lambda: is_rounding_of(result, exact),
        lambda: values.sum(dtype=result.dtype),
    )


def sum_of_squares(count: int) -> Workload:
    values, result = draw(count, "float32"), np.zeros(1, np.float32)
    ours = call("reduce", OPS["sumsq"], values, values.dtype, count, result, result.dtype)
    exact = exact_sum(np.square(values, dtype=np.float64))
    return Workload(
        values,
        ours,
        result,
        lambda: is_rounding_of(result, exact),
        lambda: np.einsum("i,i", values, values),
    )


def exact_dot(one: Array, other: Array) -> Fraction:
    """Veltkamp's split leaves 26 bits in each half of an f64, so the halves' products are exact."""

    def halves(values: Array) -> list[Array]:
        if values.dtype != np.float64:
            return [values.astype(np.float64)]
        scaled = values * (2**27 + 1)
        high = scaled - (scaled - values)
        return [high, values - high]

    total = Fraction(0)
    for first in range(0, len(one), CHUNK):
        for a, b in product(halves(one[first:][:CHUNK]), halves(other[first:][:CHUNK])):
            total += exact_sum(a * b)
    return total


def dot(rows: int, columns: int, dtype: str) -> Workload:
    """Multiplies each row by one vector."""
    both = draw((rows + 1) * columns, dtype).reshape(-1, columns)
    matrix, vector, results = both[:-1], both[-1], np.zeros(rows, dtype)
    checked = range(0, rows, max(1, rows // CHECKED_RESULTS))
    exact = {row: exact_dot(matrix[row], vector) for row in checked}
    return Workload(
        both,
        call("dot", matrix, vector, both.dtype, rows, columns, results),
        results,
        lambda: all(is_rounding_of(results[row:][:1], exact[row]) for row in checked),
        lambda: np.dot(matrix if rows > 1 else matrix[0], vector),
    )


def stencil_product(count: int, dtype: str) -> Workload:
    """Each of `count` points of a grid, whose ends join, takes its 27 neighbours."""
    steps, side = np.arange(-1, 2), round(count ** (1 / 3))
    around = (steps[:, None, None] * side + steps[:, None]) * side + steps
    indices = ((np.arange(count)[:, None] + around.ravel()) % count).astype(np.int32)
    offsets, both = np.arange(0, 27 * count + 1, 27, dtype=np.int32), draw(28 * count, dtype)
    table, weights, results = both[:count], both[count:].reshape(count, 27), np.zeros(count, dtype)
    checked = range(0, count, max(1, count // CHECKED_RESULTS))
    exact = {row: exact_dot(weights[row], table[indices[row]]) for row in checked}
    arguments = (offsets, count, indices, weights, indices.size, table, count, 1, both.dtype)
    work = Workload(
        both,
        call("sparse_product", *arguments, results),
        results,
        lambda: all(is_rounding_of(results[row:][:1], exact[row]) for row in checked),
        None,
        "SciPy",
    )
    try:
        peer = importlib.import_module("scipy.sparse")
    except ImportError:
        return work
    matrix = peer.csr_matrix((weights.ravel(), indices.ravel(), offsets), (count, count))
    work.peer = lambda: matrix @ table
    return work


def variance(rows: int, columns: int, dtype: str, axis: int = 1) -> Workload:
    matrix = draw(rows * columns, dtype).reshape(rows, columns)
    lines = matrix if axis == 1 else matrix.T
    results, length = np.zeros(len(lines), dtype), lines.shape[1]
    exact = {
        row: exact_dot(lines[row], lines[row]) / length - (exact_sum(lines[row]) / length) ** 2
        for row in range(0, len(lines), max(1, len(lines) // CHECKED_RESULTS))
    }
    arguments = (matrix, matrix.dtype, rows, columns, axis, results, results.dtype)
    return Workload(
        matrix,
        call("reduce_axis", OPS["var"], *arguments),
        results,
        lambda: all(is_rounding_of(results[row:][:1], exact[row]) for row in exact),
        lambda: matrix.var(axis),
    )


def running_sums(rows: int, columns: int, dtype: str, axis: int = 1) -> Workload:
    matrix = draw(rows * columns, dtype).reshape(rows, columns)
    results, theirs = np.zeros_like(matrix), np.zeros_like(matrix)
    lines, found = (np.moveaxis(each, axis, 1) for each in (matrix, results))

    def is_right() -> bool:
        ends = np.linspace(0, lines.shape[1], CHECKED_RESULTS + 1).astype(np.int64).tolist()
        for line in {0, len(lines) // 2, len(lines) - 1}:
            prefixes = accumulate(exact_sum(lines[line, a:b]) for a, b in pairwise(ends))
            pairs = zip(ends[1:], prefixes)
            if not all(
                is_rounding_of(found[line, end - 1 : end], sum) for end, sum in pairs if end
            ):
                return False
        return True

    return Workload(
        matrix,
        call("running_sums", matrix, matrix.dtype, rows, columns, axis, results),
        results,
        is_right,
        lambda: np.cumsum(matrix, axis, out=theirs),
    )


def extreme(count: int, dtype: str, op: str) -> Workload:
    values = draw(count, dtype)
    peer = getattr(values, op)
    result = np.zeros(1, peer().dtype)
    ours = call("reduce", OPS[op], values, values.dtype, count, result, result.dtype)
    return Workload(values, ours, result, lambda: bool(result[0] == peer()), peer)


def along_axis(count: int, dtype: str, columns: int, axis: int, op: str = "sum") -> Workload:
    matrix = draw(count, dtype).reshape(-1, columns)
    lines = matrix if axis == 1 else matrix.T
    results = np.zeros(len(lines), dtype)
    shape = matrix.shape
    ours = call("reduce_axis", OPS[op], matrix, matrix.dtype, *shape, axis, results, results.dtype)
    return Workload(
        matrix,
        ours,
        results,
        lambda: are_sums(
            results, lambda i: np.asarray(lines[i]), shape[axis] if op == "mean" else 1
        ),
        lambda: getattr(matrix, op)(axis),
    )


def segment_sums(count: int, mean_length: int) -> Workload:
    values = draw(count, "float32")
    lengths = np.random.default_rng(SEED).integers(1, 2 * mean_length, count // mean_length)
    offsets = np.concatenate(([0], np.cumsum(lengths))).astype(np.int32)
    offsets = offsets[offsets < count]
    results = np.zeros(len(offsets) - 1, np.float32)
    return Workload(
        values,
        call("segment_sums", values, count, offsets, len(results), results),
        results,
        lambda: are_sums(results, lambda i: values[slice(offsets[i], offsets[i + 1])]),
        lambda: np.add.reduceat(values, offsets),
    )


def histogram(count: int, bins: int) -> Workload:
    samples, counts = draw(count, "float32"), np.zeros(bins, np.uint64)
    lo, hi = -4, 4
    expected = np.zeros(bins + 2, np.int64)
    for first in range(0, count, CHUNK):
        slots = np.searchsorted(np.linspace(lo, hi, bins + 1), samples[first:][:CHUNK], "right")
        expected += np.bincount(slots, minlength=len(expected))
    ours = call("histogram", samples, samples.dtype, count, 1, counts, bins, lo, hi)
    work = Workload(
        samples,
        ours,
        counts,
        lambda: np.array_equal(counts, expected[1:-1]),
        None,
        "fast-histogram",
    )
    try:
        peer = importlib.import_module("fast_histogram")
    except ImportError:
        return work
    work.peer = lambda: peer.histogram1d(samples, bins, (lo, hi))
    return work


def by_key(op: str, count: int, groups: int, dtype: str) -> Workload:
    values, results = draw(count, dtype), np.zeros(groups, dtype)
    keys = np.random.default_rng(SEED).permutation(np.arange(count) % groups)
    exact = {}
    for group in range(0, groups, max(1, groups // CHECKED_RESULTS)):
        own = values[keys == group]
        mean = exact_sum(own) / len(own)
        exact[group] = mean if op == "mean" else exact_dot(own, own) / len(own) - mean**2

    def peer() -> Array:
        counts = np.bincount(keys, minlength=groups)
        means = np.bincount(keys, values, groups) / counts
        if op == "mean":
            return means
        return np.bincount(keys, (values - means[keys]) ** 2, groups) / counts

    return Workload(
        values,
        call("reduce_by_key", OPS[op], values, values.dtype, count, keys, groups, results),
        results,
        lambda: all(is_rounding_of(results[group:][:1], exact[group]) for group in exact),
        peer,
    )


def scatter(count: int) -> Workload:
    """The indices repeat. NumPy keeps the last value of each, as spanwide does."""
    values = draw(count, "float32")
    index = np.random.default_rng(SEED).integers(0, count, count)
    table, expected = np.zeros_like(values), np.zeros_like(values)
    manner = COMBINES["replace"], 0, LOCALITIES["auto"]
    ours = call("index", 1, table, table.dtype, count, 1, index, values, count, *manner)
    return Workload(
        values,
        ours,
        table,
        lambda: np.array_equal(table, expected),
        lambda: expected.put(index, values),
    )


def random_fill(count: int, distribution: str, reference: Backend) -> Workload:
    values, expected = np.zeros(count, np.float32), np.zeros(min(count, CHUNK), np.float32)
    recipe = DISTRIBUTIONS[distribution], values.dtype, SEED, 0
    offset = count - len(expected)
    call("random", expected, len(expected), offset, *recipe)(reference)
    generator = np.random.Generator(np.random.Philox(SEED))
    peer: Any = generator.random if distribution == "uniform" else generator.standard_normal
    drawn = np.zeros_like(values)
    return Workload(
        values,
        call("random", values, count, 0, *recipe),
        values,
        lambda: np.array_equal(values[offset:], expected),
        lambda: peer(dtype=np.float32, out=drawn),
    )


def transposing_copy(count: int, columns: int) -> Workload:
    source = draw(count, "float32").reshape(columns, -1).T
    copied, expected = np.zeros(source.shape, np.float32), np.zeros(source.shape, np.float32)
    return Workload(
        source,
        call("copy", copied, source, source.dtype, *source.shape, 1),
        copied,
        lambda: np.array_equal(copied, expected),
        lambda: np.copyto(expected, source),
    )
