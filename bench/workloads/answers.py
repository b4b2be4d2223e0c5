"""Works out the right answers with PyTorch and Python's integers, without spanwide."""

import math
from fractions import Fraction
from itertools import product
from typing import Callable

import torch
from torch import Tensor

CHUNK = 1 << 26  # Working in chunks keeps the temporaries small.
DIGIT_BITS = 36  # A chunk's digits then sum within 63 bits.
SAMPLE = 256  # Python's fractions are slow, so they check at most this many results of a call.


def exact_sums(lines: Tensor) -> list[Fraction]:
    """Cuts the values into integer digits, from the highest down, and adds each row's exactly."""
    totals = [Fraction(0)] * len(lines)
    for chunk in lines.split(CHUNK // len(lines), dim=1):
        rest = chunk.to(torch.float64, copy=True)
        while (largest := float(rest.abs().max())) > 0:
            unit = math.ldexp(1, max(math.frexp(largest)[1] - DIGIT_BITS, -1074))
            # The divisor is a tensor, because PyTorch would multiply by a scalar's reciprocal.
            digits = (rest / torch.tensor(unit, dtype=torch.float64)).trunc_()
            sums, worth = digits.long().sum(1).tolist(), Fraction(unit)
            totals = [total + each * worth for total, each in zip(totals, sums)]
            rest -= digits * unit
    return totals


def exact_sum(values: Tensor) -> Fraction:
    return exact_sums(values[None])[0]


def halves(values: Tensor) -> list[Tensor]:
    """Cuts floats into parts whose products are exact in f64. Veltkamp's split leaves 26 bits."""
    if values.dtype != torch.float64:
        return [values.double()]
    scaled = values * (2**27 + 1)
    high = scaled - (scaled - values)
    return [high, values - high]


def exact_dots(lines: Tensor, factors: Tensor) -> list[Fraction]:
    """The values must be multiples of 2^-500 and below 2^500, so that no product leaves f64."""
    totals = [Fraction(0)] * len(lines)
    step = CHUNK // len(lines)
    for ones, others in zip(lines.split(step, dim=1), factors.split(step, dim=1)):
        for one, other in product(halves(ones), halves(others)):
            totals = [total + each for total, each in zip(totals, exact_sums(one * other))]
    return totals


def exact_sums_of_squares(lines: Tensor) -> list[Fraction]:
    return exact_dots(lines, lines)


def are_roundings_of(results: Tensor, exact: list[Fraction], of_roots: bool = False) -> bool:
    """Tests that each float is the nearest to its exact value, or to that value's square root.

    Ties go to even.
    """
    results = results.cpu()
    if not results.isfinite().all():
        return False
    as_integer = {2: torch.int16, 4: torch.int32, 8: torch.int64}[results.element_size()]
    below, above = (
        torch.nextafter(results, torch.full_like(results, direction)).tolist()
        for direction in (-math.inf, math.inf)
    )
    columns = (exact, results.tolist(), results.view(as_integer).tolist(), below, above)
    for value, result, bits, *neighbours in zip(*columns, strict=True):
        low, high = ((Fraction(result) + Fraction(each)) / 2 for each in neighbours)
        if of_roots:
            low, high = low * abs(low), high * abs(high)
        if not (low < value < high or (bits % 2 == 0 and value in (low, high))):
            return False
    return True


def is_rounding_of(result: Tensor, exact: Fraction) -> bool:
    """Tests a tensor of one element, which may be an integer."""
    return are_roundings_of(result, [exact]) if result.is_floating_point() else int(result) == exact


def sample(count: int) -> Tensor:
    """Picks the results to check. The ends are among them, since partial tiles lie there."""
    if count <= SAMPLE:
        return torch.arange(count)
    ends = torch.tensor([0, count - 1])
    return torch.cat([ends, torch.randint(count, (SAMPLE - 2,))])


def rounding_check(op: str, lines: Tensor) -> Callable[[Tensor], bool]:
    """Returns a test of each row's sum, mean or norm2, which leave NaNs out."""
    is_nan = lines.isnan()
    lines = lines.masked_fill(is_nan, 0)
    exact = exact_sums_of_squares(lines) if op == "norm2" else exact_sums(lines)
    if op == "mean":
        exact = [total / count for total, count in zip(exact, (~is_nan).sum(1).tolist())]
    return lambda results: are_roundings_of(results, exact, of_roots=op == "norm2")


def segment_sums(values: Tensor, offsets: Tensor) -> Tensor:
    """Returns the correctly rounded sums of f32 values that are multiples of 2^-60 and below 8.

    Each value is split into two integers, whose running sums are exact in int64.
    """
    scaled = values.double() * 2**30
    upper = scaled.floor()
    lower = (scaled - upper) * 2**30
    if float(values.abs().max()) >= 8 or not torch.equal(lower, lower.floor()):
        raise ValueError("the data is outside what this check covers")

    def sums(digits: Tensor) -> Tensor:
        running = torch.nn.functional.pad(digits.long().cumsum(0), (1, 0))
        return running[offsets].diff()

    low = sums(lower)
    high = (sums(upper) + (low >> 30)).double() * 2**-30
    rest = (low & (2**30 - 1)).double() * 2**-60
    # Rounding to odd in f64 first makes the second rounding, to f32, the right one.
    nearest = high + rest
    error = rest - (nearest - high)
    odd = torch.where(
        (error != 0) & (nearest.view(torch.int64) % 2 == 0),
        torch.nextafter(nearest, error * math.inf),
        nearest,
    )
    return odd.float()


def row_sums(matrix: Tensor) -> Tensor:
    length = matrix.shape[1]
    return torch.cat(
        [
            segment_sums(rows.flatten(), torch.arange(len(rows) + 1) * length)
            for rows in matrix.split(max(1, CHUNK // length))
        ]
    )


def even_edges(dtype: torch.dtype, bins: int, lo: int, hi: int) -> Tensor:
    if dtype.is_floating_point:
        edges = lo + torch.arange(bins + 1, dtype=torch.float64) * ((hi - lo) / bins)
        edges[bins] = hi
        return edges
    if (hi - lo) * bins < 2**63:
        return lo - (-torch.arange(bins + 1) * (hi - lo) // bins)
    return torch.tensor([lo - (-i * (hi - lo) // bins) for i in range(bins + 1)])


def bincount(values: Tensor, bins: int) -> Tensor:
    counts = torch.zeros(bins, dtype=torch.int64)
    for chunk in values.flatten().split(CHUNK):
        counts += torch.bincount(chunk, minlength=bins)
    return counts


def histogram(samples: Tensor, edges: Tensor) -> Tensor:
    counts = torch.zeros(len(edges) + 1, dtype=torch.int64)
    for chunk in samples.split(CHUNK):
        slots = torch.bucketize(chunk.to(edges.dtype), edges, right=True)
        counts += torch.bincount(slots, minlength=len(counts))
    return counts[1:-1]
