"""Defines the workloads that reduce any axes of any view, or segments, beside PyTorch."""

import math
from functools import partial
from typing import Callable

import torch
from calls.binding import OPS, SKIP_NAN
from calls.libraries import Peers
from torch import Tensor

from workloads import answers
from workloads.base import Workload, normal

VIEWS = {"whole": slice(None), "interior": slice(1, -1), "every other": slice(None, None, 2)}


def data_of(shape: tuple[int, ...], dtype: torch.dtype, data: str) -> Tensor:
    values = normal(math.prod(shape), torch.promote_types(dtype, torch.float32)).view(shape)
    if dtype == torch.bool:
        return values > 0
    return {
        "normal": lambda: values if dtype.is_floating_point else values * 1000,
        "relu": values.relu,
        "softmax": lambda: (8 * values).softmax(-1),
        "lognormal": lambda: (5 * values).exp(),
        "nan": lambda: values.masked_fill(values > 1.6, math.nan),
    }[data]().to(dtype)


def pytorch_call(
    op: str, values: Tensor, axes: tuple[int, ...], skips_nan: bool
) -> Callable[[], Tensor]:
    if op == "argmax":
        (axis,) = axes
        return partial(torch.argmax, values, axis)
    functions = {
        "sum": torch.nansum if skips_nan else torch.sum,
        "mean": torch.nanmean if skips_nan else torch.mean,
        "norm2": torch.linalg.vector_norm,
        "max": torch.amax,
    }
    return partial(functions[op], values, dim=axes)


def along_axes(
    _: Peers,
    op: str,
    dtype: torch.dtype,
    shape: tuple[int, ...],
    axes: tuple[int, ...],
    data: str,
    view: str,
) -> Workload:
    values = data_of(shape, dtype, data)[(VIEWS[view],) * len(shape)]
    return of_values(op, values, axes, skips_nan=data == "nan")


def of_values(op: str, values: Tensor, axes: tuple[int, ...], skips_nan: bool) -> Workload:
    dtype, peer = values.dtype, pytorch_call(op, values, axes, skips_nan)
    kept = [axis for axis in range(values.dim()) if axis not in axes]
    count = math.prod(values.shape[axis] for axis in kept)
    is_integer = op == "argmax" or not dtype.is_floating_point
    result = torch.empty(count, dtype=torch.int64 if is_integer else dtype)

    check: Callable[[Tensor], bool]
    if is_integer or op == "max":
        # Nothing is rounded here, so PyTorch has the right answers.
        picked, check = slice(None), partial(torch.equal, peer().flatten())
    else:
        picked = answers.sample(count)
        lines = values.permute(*kept, *axes).reshape(count, -1)[picked]
        check = answers.rounding_check(op, lines)

    source = (values, dtype, values.dim(), tuple(values.shape), values.stride())
    options = (sum(1 << axis for axis in axes), SKIP_NAN if skips_nan else 0)
    result_type = torch.uint64 if dtype == torch.bool else result.dtype
    return Workload(
        lambda ours: ours("reduce_view", OPS[op], *source, *options, result, result_type),
        result,
        lambda: check(result[picked]),
        "read",
        values.nbytes + result.nbytes,
        {"PyTorch": peer},
    )


def of_segments(_: Peers, count: int, mean_length: int, dtype: torch.dtype) -> Workload:
    """Sums segments that are cut at random, so some are empty."""
    values, segments = normal(count, dtype), count // mean_length
    cuts = torch.randint(count, (segments - 1,)).sort().values
    offsets = torch.cat([torch.tensor([0]), cuts, torch.tensor([count])])
    result = values.new_empty(segments)

    picked = answers.sample(segments)
    starts, ends = offsets[picked, None], offsets[picked + 1, None]
    positions = starts + torch.arange(int((ends - starts).max()))
    lines = values[positions.clamp(max=count - 1)].masked_fill(positions >= ends, 0)
    check = answers.rounding_check("sum", lines)

    arguments = (values, dtype, count, offsets, offsets.dtype, segments, result, dtype)
    return Workload(
        lambda ours: ours("reduce_segments", OPS["sum"], *arguments),
        result,
        lambda: check(result[picked]),
        "read",
        values.nbytes + offsets.nbytes + result.nbytes,
        {"PyTorch": lambda: torch.segment_reduce(values, "sum", offsets=offsets, unsafe=True)},
    )


def row_offsets(rows: int, mean_length: int, lengths: str) -> Tensor:
    """Under the power law, the share of segments longer than k falls as 1 / k^1.5."""
    segments = max(1, rows // mean_length)
    if lengths == "power-law":
        shares = (1 - torch.rand(segments, dtype=torch.float64)).pow(-2 / 3).cumsum(0)
        cuts = (shares[:-1] / shares[-1] * rows).long()
    else:
        cuts = torch.randint(rows, (segments - 1,)).sort().values
    return torch.cat([torch.tensor([0]), cuts, torch.tensor([rows])])


def of_row_segments(
    _: Peers, op: str, shape: tuple[int, ...], mean_length: int, lengths: str, dtype: torch.dtype
) -> Workload:
    rows, width = shape
    values, offsets = normal(rows * width, dtype).view(shape), row_offsets(
        rows, mean_length, lengths
    )
    result = values.new_empty(len(offsets) - 1, width)
    peer = partial(torch.segment_reduce, values, op, offsets=offsets, unsafe=True)

    check: Callable[[Tensor], bool]
    if op == "max":
        picked, check = torch.arange(result.numel()), partial(torch.equal, peer().flatten())
    else:
        picked = answers.sample(result.numel())
        starts, ends = offsets[picked // width, None], offsets[picked // width + 1, None]
        positions = starts + torch.arange(int((ends - starts).max()))
        lines = values[positions.clamp(max=rows - 1), (picked % width)[:, None]]
        check = answers.rounding_check(op, lines.masked_fill(positions >= ends, 0))

    arguments = (values, dtype, rows, width, offsets, len(result), result)
    return Workload(
        lambda ours: ours("reduce_row_segments", OPS[op], *arguments),
        result,
        lambda: check(result.view(-1)[picked]),
        "read",
        values.nbytes + offsets.nbytes + result.nbytes,
        {"PyTorch": peer},
    )
