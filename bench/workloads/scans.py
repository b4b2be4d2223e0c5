"""Defines the workloads that scan, beside CUB and PyTorch."""

import random
from functools import partial

import torch
from calls.libraries import Peers

from workloads import answers
from workloads.base import Workload
from workloads.reductions import data_of

SAMPLED_PREFIXES = 8  # Each takes an exact sum of its own.


def running_sums(
    peers: Peers, shape: tuple[int, int], axis: int, dtype: torch.dtype, data: str = "normal"
) -> Workload:
    values = data_of(shape, dtype, data)
    result = torch.empty_like(values)

    def is_right() -> bool:
        if not dtype.is_floating_point:
            return bool(torch.equal(result, values.cumsum(axis)))
        lines, found = (each.movedim(axis, 1) for each in (values, result))
        draws, (count, length) = random.Random(1), lines.shape
        places = [
            (draws.randrange(count), draws.randrange(length)) for _ in range(SAMPLED_PREFIXES)
        ]
        places.append((count - 1, length - 1))
        exact = [answers.exact_sum(lines[line, : place + 1]) for line, place in places]
        return answers.are_roundings_of(torch.stack([found[each] for each in places]), exact)

    workload = Workload(
        lambda ours: ours("running_sums", values, dtype, *shape, axis, result),
        result,
        is_right,
        "copy",
        2 * values.nbytes,
        {"PyTorch": partial(torch.cumsum, values, axis, out=result)},
    )
    if shape[0] == 1:
        workload.peers["CUB"] = peers.cub("running_sums", values, dtype, shape[1], result)
    return workload
