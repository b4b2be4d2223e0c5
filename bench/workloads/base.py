"""Defines what a GPU workload is, and the workloads of the reductions at round sizes."""

import math
from dataclasses import dataclass, field
from typing import Callable, Optional

import torch
from calls.binding import OPS, Work
from calls.libraries import Ours, Peers
from torch import Tensor

from workloads import answers

POISON = 77
USUAL = "usual data"


@dataclass
class Workload:
    ours: Callable[[Ours], None]
    output: Tensor  # It is set to POISON before the run that is checked.
    is_right: Callable[[], bool]
    traffic: str  # This names the rate that limits the work: read, write or copy.
    bytes: int
    peers: dict[str, Work] = field(default_factory=dict)
    host_repeats: int = 0  # If it is set, each work makes this many calls, timed on the host.
    refills: bool = False  # If it is set, the output becomes POISON before each timed run too.
    indices: int = 0  # If it is set, the work's rate counts these, and not bytes.
    usual: Optional[Callable[[Ours], None]] = None  # This is the same call on other data.


def generate(count: int, dtype: torch.dtype, draw: Callable[[int], Tensor]) -> Tensor:
    values = torch.empty(count, dtype=dtype)
    for chunk in values.split(answers.CHUNK):
        chunk.copy_(draw(len(chunk)))
    return values


def normal(count: int, dtype: torch.dtype) -> Tensor:
    drawn = torch.float64 if dtype == torch.float64 else torch.float32
    scale = 1 / 16 if dtype == torch.float16 else 1  # The sum must fit the type.
    return generate(count, dtype, lambda n: torch.randn(n, dtype=drawn) * scale)


def terms(count: int, dtype: torch.dtype, pattern: str) -> Tensor:
    if not dtype.is_floating_point:
        return generate(count, dtype, lambda n: torch.randint(256, (n,)))
    values = normal(count, dtype)
    if pattern == "cancelling":
        first, second = values.chunk(2)
        torch.neg(first, out=second)
        second[-1] = first[-1] * -0.999
    elif pattern == "spread":
        # The values cover every binade, short of those where the sum would overflow.
        info = torch.finfo(dtype)
        lowest, highest = math.log2(info.tiny), math.log2(info.max) - 20
        for chunk in values.split(answers.CHUNK):
            chunk *= torch.empty_like(chunk).uniform_(lowest, highest).exp2_()
    return values


def sum_of(peers: Peers, count: int, dtype: torch.dtype, pattern: str = "normal") -> Workload:
    values = terms(count, dtype, pattern)
    exact = answers.exact_sum(values)
    result = torch.empty(1, dtype=dtype if dtype.is_floating_point else torch.int64)
    result_type = result.dtype if dtype.is_floating_point else torch.uint64
    workload = Workload(
        lambda ours: ours("reduce", OPS["sum"], values, dtype, count, result, result_type),
        result,
        lambda: answers.is_rounding_of(result.cpu(), exact),
        "read",
        values.nbytes,
    )
    if dtype in (torch.float32, torch.float64):
        workload.peers["CUB"] = peers.cub("sum", values, dtype, count, result)
        if peers.has_reproducible_sum and count < 2**31:
            reproducible = peers.plain("reproducible_sum", values, dtype, count, result)
            workload.peers["CUB gpu_to_gpu"] = reproducible
    return workload


def axis_sums(_: Peers, rows: int, columns: int, axis: int) -> Workload:
    matrix = normal(rows * columns, torch.float32).view(rows, columns)
    expected = answers.row_sums(matrix.T if axis == 0 else matrix)
    result = torch.empty_like(expected)
    arguments = (OPS["sum"], matrix, matrix.dtype, rows, columns, axis, result, result.dtype)
    return Workload(
        lambda ours: ours("reduce_axis", *arguments),
        result,
        lambda: bool(torch.equal(result, expected)),
        "read",
        matrix.nbytes + result.nbytes,
        {"PyTorch": lambda: torch.sum(matrix, axis, out=result)},
    )


def segment_sums(peers: Peers, count: int, length: Optional[int]) -> Workload:
    """With no length, the share of segments longer than k is 1 / k, up to 2^22."""
    values = normal(count, torch.float32)
    if length:
        offsets = torch.arange(0, count + 1, length)
    else:
        lengths = 1 / (1 - torch.rand(count // 8, dtype=torch.float64))
        ends = lengths.clamp(max=2**22).long().cumsum(0)
        offsets = torch.cat([torch.tensor([0]), ends[ends < count], torch.tensor([count])])
    expected = answers.segment_sums(values, offsets)
    offsets, result = offsets.int(), torch.empty_like(expected)
    return Workload(
        lambda ours: ours("segment_sums", values, count, offsets, len(result), result),
        result,
        lambda: bool(torch.equal(result, expected)),
        "read",
        values.nbytes + offsets.nbytes + result.nbytes,
        {"CUB": peers.cub("segment_sums", values, offsets, len(result), result)},
    )


def extreme(peers: Peers, count: int, op: str) -> Workload:
    values = normal(count, torch.float32)
    expected = getattr(values, op)().reshape(1)
    result = torch.empty_like(expected)
    value, position = torch.empty(1), torch.empty(1, dtype=torch.int64)
    return Workload(
        lambda ours: ours("reduce", OPS[op], values, values.dtype, count, result, result.dtype),
        result,
        lambda: bool(torch.equal(result, expected)),
        "read",
        values.nbytes,
        {"CUB": peers.cub("extreme", OPS[op], values, count, value, position)},
    )
