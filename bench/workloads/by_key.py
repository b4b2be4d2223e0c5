"""Defines the workloads of reductions by key."""

import torch
from calls.binding import OPS
from calls.libraries import Peers
from torch import Tensor

from workloads import answers
from workloads.base import Workload, normal

CHECKED_GROUPS = 32


def racing(op: str, values: Tensor, keys: Tensor, groups: int) -> Tensor:
    """A variance takes two passes, because one of sums and squares would cancel."""
    counts = torch.bincount(keys, minlength=groups)
    means = values.new_zeros(groups).index_add_(0, keys, values).div_(counts)
    if op == "mean":
        return means
    squares = means.index_select(0, keys).sub_(values).square_()
    return values.new_zeros(groups).index_add_(0, keys, squares).div_(counts)


def statistic(_: Peers, op: str, count: int, groups: int, dtype: torch.dtype) -> Workload:
    values, keys = normal(count, dtype), torch.randint(groups, (count,))
    result = values.new_empty(groups)
    picked = torch.linspace(0, groups - 1, CHECKED_GROUPS).long()
    exact = []
    for group in picked:
        line = values[keys == group][None]
        mean = answers.exact_sums(line)[0] / line.numel()
        squares = answers.exact_sums_of_squares(line)[0] / line.numel()
        exact.append(mean if op == "mean" else squares - mean**2)
    return Workload(
        lambda ours: ours("reduce_by_key", OPS[op], values, dtype, count, keys, groups, result),
        result,
        lambda: answers.are_roundings_of(result[picked], exact),
        "read",
        values.nbytes + keys.nbytes + result.nbytes,
        {"PyTorch racing": lambda: racing(op, values, keys, groups)},
    )
