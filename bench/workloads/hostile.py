"""Defines sums and scatter-adds of hostile data, beside the same call on normal data."""

import math

import torch
from calls.libraries import Peers
from torch import Tensor

from workloads import indexing, reductions
from workloads.base import Workload, normal, terms


def hostile_lines(count: int, length: int, dtype: torch.dtype, data: str) -> Tensor:
    """Every line is hostile by itself. It has at least four elements, and an even number."""
    if data == "outlier":
        lines = normal(count * length, dtype).view(count, length)
        lines[:, 0] = 2.0**100
        return lines
    half = terms(count * length // 2, dtype, "spread" if data == "cancelling" else "normal")
    lines = torch.cat([half.view(count, -1), -half.view(count, -1)], 1)
    lines[:, 0] = 1
    lines[:, length // 2] = torch.finfo(dtype).eps / 2 if "tie" in data else 0
    if data == "near tie":
        lines[:, 1], lines[:, length // 2 + 1] = 2.0**-120, 0
    return lines


def sums(_: Peers, shape: tuple[int, ...], axis: int, dtype: torch.dtype, data: str) -> Workload:
    lines = hostile_lines(math.prod(shape) // shape[axis], shape[axis], dtype, data)
    values = (lines if axis == len(shape) - 1 else lines.T).contiguous().view(shape)
    workload = reductions.of_values("sum", values, (axis,), False)
    usual = normal(values.numel(), dtype).view(shape)
    workload.peers, workload.usual = {}, reductions.of_values("sum", usual, (axis,), False).ours
    return workload


def scatter_adds(_: Peers, count: int, slots: int, dtype: torch.dtype, data: str) -> Workload:
    def adding(pattern: str, values: Tensor) -> Workload:
        return indexing.without_peers(slots, indexing.indices(count, slots, pattern), values, "add")

    # The check cannot take the whole range of an f64, so that type gets the spread of an f32.
    values = (
        terms(count, torch.float32, data).to(dtype) if data == "spread" else normal(count, dtype)
    )
    if data == "outlier":
        values[0] = 2.0**100
    workload = adding("equal" if data == "equal" else "random", values)
    workload.usual = adding("random", normal(count, dtype)).ours
    return workload
