"""Defines the workloads of sparse products, for which PyTorch calls cuSPARSE, and of fma."""

import warnings
from functools import partial

import torch
import torch.nn.functional as F
from calls.libraries import Peers
from torch import Tensor

from workloads import answers
from workloads.base import Workload, normal


def offsets_of(lengths: Tensor) -> Tensor:
    return F.pad(lengths.cumsum(0), (1, 0)).int()


def product(offsets: Tensor, indices: Tensor, table: Tensor) -> Workload:
    weights, segments = normal(len(indices), table.dtype), len(offsets) - 1
    result = table.new_empty((segments, *table.shape[1:]))
    columns = result.numel() // segments

    def is_right() -> bool:
        picked = [*range(0, segments, segments // 64 + 1), int(offsets.diff().argmax())]
        picked = [each for each in picked if offsets[each] < offsets[each + 1]]
        exact = []
        for segment in picked:
            part = slice(int(offsets[segment]), int(offsets[segment + 1]))
            elements = table.view(len(table), columns)[indices[part].long(), segment % columns]
            exact += answers.exact_dots(weights[part][None], elements[None])
        found = [result.view(segments, columns)[each, each % columns] for each in picked]
        return answers.are_roundings_of(torch.stack(found), exact)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse")
        matrix = torch.sparse_csr_tensor(offsets, indices, weights, (segments, len(table)))
    arguments = (offsets, segments, indices, weights, len(indices), table, len(table), columns)
    workload = Workload(
        lambda ours: ours("sparse_product", *arguments, table.dtype, result),
        result,
        is_right,
        "read",
        sum(each.nbytes for each in (offsets, indices, weights, table, result)),
        {"cuSPARSE": partial(torch.matmul, matrix, table)},
    )
    if table.dim() == 2:
        options = dict(mode="sum", per_sample_weights=weights, include_last_offset=True)
        workload.peers["PyTorch"] = partial(F.embedding_bag, indices, table, offsets, **options)
    return workload


def stencil(_: Peers, sides: tuple[int, int, int], dtype: torch.dtype) -> Workload:
    """Each point of a grid, whose ends join, takes its 27 neighbours."""
    count, steps = sides[0] * sides[1] * sides[2], torch.arange(-1, 2)
    around = (steps[:, None, None] * sides[1] + steps[:, None]) * sides[2] + steps
    indices = ((torch.arange(count)[:, None] + around.flatten()) % count).sort().values
    return product(
        offsets_of(torch.full((count,), 27)), indices.flatten().int(), normal(count, dtype)
    )


def power_law(_: Peers, count: int, dtype: torch.dtype) -> Workload:
    """One row in k has over 6 k^0.8 entries, so the mean is about 27. The columns are random."""
    lengths = (6 * torch.rand(count, dtype=torch.float64) ** -0.8).clamp(max=count).long()
    indices = torch.randint(count, (int(lengths.sum()),), dtype=torch.int32)
    return product(offsets_of(lengths), indices, normal(count, dtype))


def graph(_: Peers, nodes: int, edges: int, is_skewed: bool, dtype: torch.dtype) -> Workload:
    """Each node sums its neighbours' rows of 128."""
    targets = torch.randint(nodes, (edges,))
    if is_skewed:  # The k-th most popular node gets about 1 / k of the first one's edges.
        targets = torch.randperm(nodes)[(nodes ** torch.rand(edges).double()).long() - 1]
    offsets = offsets_of(targets.bincount(minlength=nodes))
    indices = torch.randint(nodes, (edges,), dtype=torch.int32)
    return product(offsets, indices, normal(nodes * 128, dtype).view(nodes, 128))


def multiply_add(_: Peers, count: int, dtype: torch.dtype) -> Workload:
    """Adds a multiple of one vector to another."""
    a, x, y = normal(1, dtype), normal(count, dtype), normal(count, dtype)
    result, picked = torch.empty_like(x), answers.sample(count)
    exact = answers.exact_dots(
        torch.stack([x[picked], y[picked]], 1), F.pad(a, (0, 1), value=1)[None]
    )
    return Workload(
        lambda ours: ours("axpy", a, x, y, dtype, count, result),
        result,
        lambda: answers.are_roundings_of(result[picked], exact),
        "copy",
        3 * x.nbytes,
        {"PyTorch": partial(torch.add, y, x, alpha=float(a), out=result)},
    )
