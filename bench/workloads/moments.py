"""Defines the workloads of dots and variances. PyTorch's dot and mv are calls of cuBLAS."""

from functools import partial

import torch
from calls.binding import OPS
from calls.libraries import Peers

from workloads import answers
from workloads.base import Workload, normal


def dot(_: Peers, rows: int, columns: int, dtype: torch.dtype) -> Workload:
    """Multiplies each row by one vector."""
    matrix, vector = normal(rows * columns, dtype).view(rows, columns), normal(columns, dtype)
    result, picked = matrix.new_empty(rows), answers.sample(rows)
    exact = answers.exact_dots(matrix[picked], vector[None])
    peer = partial(torch.mv, matrix, vector) if rows > 1 else partial(torch.dot, matrix[0], vector)
    return Workload(
        lambda ours: ours("dot", matrix, vector, dtype, rows, columns, result),
        result,
        lambda: answers.are_roundings_of(result[picked], exact),
        "read",
        matrix.nbytes + vector.nbytes + result.nbytes,
        {"PyTorch": peer},
    )


def variance(_: Peers, rows: int, columns: int, dtype: torch.dtype, mean: float = 0) -> Workload:
    """Finds the variance of each row."""
    matrix = normal(rows * columns, dtype).view(rows, columns).add_(mean)
    result, picked = matrix.new_empty(rows), answers.sample(rows)
    lines = matrix[picked]
    sums = zip(answers.exact_sums(lines), answers.exact_sums_of_squares(lines))
    exact = [squares / columns - (total / columns) ** 2 for total, squares in sums]
    return Workload(
        lambda ours: ours(
            "reduce_axis", OPS["var"], matrix, dtype, rows, columns, 1, result, dtype
        ),
        result,
        lambda: answers.are_roundings_of(result[picked], exact),
        "read",
        matrix.nbytes + result.nbytes,
        {"PyTorch": partial(torch.var, matrix, dim=1 if rows > 1 else None, correction=0)},
    )
