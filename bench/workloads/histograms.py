"""Defines the histogram workloads."""

import torch
from calls.libraries import Peers
from torch import Tensor

from workloads import answers, index_answers
from workloads.base import Workload, generate, normal

RANGES = {
    torch.uint8: (0, 256),
    torch.int32: (-3_000_000, 7_000_019),
    torch.int64: (-(2**63), 2**63 - 1),
    torch.float32: (-3, 7),
}
# CUB keeps a copy of the counters for each block, which past this takes tens of gigabytes.
MOST_CUB_BINS = 2**22


def samples_of(count: int, dtype: torch.dtype, pattern: str, lo: int, hi: int) -> Tensor:
    # The eighth power puts half of the skewed samples in the first 256th of the range.
    power = {"even": 1, "skewed": 8, "equal": 0}[pattern]

    def draw(n: int) -> Tensor:
        share = torch.rand(n, dtype=torch.float64) ** power * (0.37 if pattern == "equal" else 1)
        return float(lo) + share * float(hi - lo)

    return generate(count, dtype, draw)


def without_peers(samples: Tensor, bins: int, lo: int, hi: int) -> Workload:
    expected = answers.histogram(samples, answers.even_edges(samples.dtype, bins, lo, hi))
    counts = torch.empty_like(expected)
    arguments = (samples, samples.dtype, len(samples), 1, counts, bins, lo, hi)
    return Workload(
        lambda ours: ours("histogram", *arguments),
        counts,
        lambda: bool(torch.equal(counts, expected)),
        "read",
        samples.nbytes,
    )


def of_normal(_: Peers, count: int, dtype: torch.dtype, bins: int) -> Workload:
    samples, lo, hi = normal(count, dtype), -4, 4
    workload = without_peers(samples, bins, lo, hi)
    # On a GPU, histc takes no bf16, so its users must convert first.
    taken = torch.promote_types(dtype, torch.float32)
    workload.peers["PyTorch"] = lambda: torch.histc(samples.to(taken), bins, lo, hi)
    return workload


def even_bins_of(peers: Peers, samples: Tensor, bins: int, lo: int, hi: int) -> Workload:
    workload = without_peers(samples, bins, lo, hi)
    source, counts = (samples, samples.dtype, len(samples)), workload.output
    if samples.dtype != torch.int64 and bins <= MOST_CUB_BINS:
        for name, is_wide in (("CUB", False), ("CUB u64", True)):
            workload.peers[name] = peers.cub("histogram", *source, counts, is_wide, bins, lo, hi)
    if samples.dtype in (torch.int32, torch.float32):
        workload.peers["PyTorch"] = lambda: torch.histc(samples, bins, lo, hi)
    return workload


def even_bins(peers: Peers, count: int, dtype: torch.dtype, bins: int, pattern: str) -> Workload:
    return even_bins_of(
        peers, samples_of(count, dtype, pattern, *RANGES[dtype]), bins, *RANGES[dtype]
    )


def explicit_edges(peers: Peers, count: int, bins: int) -> Workload:
    samples = normal(count, torch.float32)
    edges = normal(bins + 1, torch.float32).sort().values
    expected = answers.histogram(samples, edges)
    counts = torch.empty_like(expected)
    arguments = (samples, count, counts, edges, bins)
    return Workload(
        lambda ours: ours("edges", *arguments),
        counts,
        lambda: bool(torch.equal(counts, expected)),
        "read",
        samples.nbytes,
        {"CUB": peers.cub("edges", *arguments)},
    )


def channels(peers: Peers, pixels: int) -> Workload:
    """Counts the first three of four 8-bit channels."""
    image = samples_of(4 * pixels, torch.uint8, "even", 0, 256).view(pixels, 4)
    edges = torch.arange(257)
    expected = torch.stack([answers.histogram(image[:, i], edges) for i in range(3)])
    counts = torch.empty_like(expected)
    return Workload(
        lambda ours: ours("colours", image, pixels, counts),
        counts,
        lambda: bool(torch.equal(counts, expected)),
        "read",
        image.nbytes,
        {"CUB": peers.cub("colours", image, pixels, counts)},
    )


def rows(_: Peers, row_count: int, length: int, bins: int) -> Workload:
    matrix = torch.randint(bins, (row_count, length), dtype=torch.int32)
    expected = answers.bincount(matrix + torch.arange(row_count)[:, None] * bins, row_count * bins)
    counts = torch.empty_like(expected)
    arguments = (matrix, matrix.dtype, length, row_count, counts, bins, 0, bins)
    return Workload(
        lambda ours: ours("histogram", *arguments),
        counts,
        lambda: bool(torch.equal(counts, expected)),
        "read",
        matrix.nbytes + counts.nbytes,
    )


def joint(_: Peers, count: int, side: int) -> Workload:
    x, y = torch.rand(2, count) * (side - 0.5)
    expected = answers.bincount(x.int() * side + y.int(), side * side)
    counts = torch.empty_like(expected)
    return Workload(
        lambda ours: ours("joint", x, y, count, counts, side),
        counts,
        lambda: bool(torch.equal(counts, expected)),
        "read",
        x.nbytes + y.nbytes,
    )


def bincount(_: Peers, count: int, bins: int) -> Workload:
    samples = torch.randint(bins, (count,))
    expected = answers.bincount(samples, bins)
    counts = torch.empty_like(expected)
    arguments = (samples, samples.dtype, None, count, counts, torch.uint64, bins)
    return Workload(
        lambda ours: ours("bincount", *arguments),
        counts,
        lambda: bool(torch.equal(counts, expected)),
        "read",
        samples.nbytes,
        {"PyTorch": lambda: torch.bincount(samples, minlength=bins)},
    )


def weighted(
    _: Peers,
    count: int,
    bins: int,
    dtype: torch.dtype = torch.float32,
    sample_type: torch.dtype = torch.int32,
) -> Workload:
    samples, weights = torch.randint(bins, (count,), dtype=sample_type), normal(count, dtype)
    answer = index_answers.rounded_sums(samples.long(), weights, 0)
    sums = weights.new_empty(bins)
    return Workload(
        lambda ours: ours("bincount", samples, sample_type, weights, count, sums, dtype, bins),
        sums,
        lambda: answer.matches(sums),
        "read",
        samples.nbytes + weights.nbytes,
        {
            "PyTorch": lambda: torch.bincount(samples, weights, bins),
            "PyTorch racing": lambda: sums.zero_().index_add_(0, samples, weights),
        },
    )
