"""Defines the scatter and gather workloads."""

import math
from functools import partial
from typing import Callable

import torch
from calls.binding import COMBINES, LOCALITIES, Work
from calls.libraries import Ours, Peers
from torch import Tensor

from workloads import index_answers
from workloads.answers import CHUNK
from workloads.base import POISON, Workload, generate, normal, terms


def zipf(count: int, slots: int) -> Tensor:
    """The slot of rank k is drawn in proportion to 1 / k, and the ranks are shuffled."""
    slot_of_rank = torch.randperm(slots)
    running = torch.arange(1, slots + 1, dtype=torch.float64).reciprocal_().cumsum(0)

    def draw(n: int) -> Tensor:
        shares = torch.rand(n, dtype=torch.float64) * running[-1]
        return slot_of_rank[torch.searchsorted(running, shares)]

    return generate(count, torch.int64, draw)


def indices(count: int, slots: int, pattern: str) -> Tensor:
    if pattern == "equal":
        return torch.full((count,), slots // 3)
    if pattern == "zipf":
        return zipf(count, slots)
    index = torch.randint(slots, (count,))
    return index.sort().values if pattern == "sorted" else index


def normal_rows(count: int, row: tuple[int, ...], dtype: torch.dtype) -> Tensor:
    return normal(count * math.prod(row), dtype).view(count, *row)


def our_call(
    scatters: bool,
    table: Tensor,
    index: Tensor,
    values: Tensor,
    combine: str = "replace",
    unique: bool = False,
    locality: str = "auto",
) -> Callable[[Ours], None]:
    arrays = (table, table.dtype, len(table), table[0].numel(), index, values, len(index))
    options = (COMBINES[combine], unique, LOCALITIES[locality])
    return lambda ours: ours("index", scatters, *arrays, *options)


def deterministic(work: Work) -> Work:
    def run() -> None:
        torch.use_deterministic_algorithms(True)
        try:
            work()
        finally:
            torch.use_deterministic_algorithms(False)

    return run


def permutation(
    peers: Peers, count: int, scatters: bool, pattern: str, locality: str = "auto"
) -> Workload:
    if pattern == "random":
        index = torch.randperm(count)
    else:
        index = torch.empty(count, dtype=torch.int64)
        for number, chunk in enumerate(index.split(CHUNK)):
            torch.add(torch.arange(len(chunk)), number * CHUNK, out=chunk)
    table, values = normal(count, torch.float32), normal(count, torch.float32)
    return Workload(
        our_call(scatters, table, index, values, unique=True, locality=locality),
        table if scatters else values,
        lambda: index_answers.pairs_match(table, index, values),
        "copy",
        index.nbytes + values.nbytes + table.nbytes,
        {"cuSPARSE": peers.plain("index", scatters, table, count, index, values, count)},
    )


def lookup(
    _: Peers,
    count: int,
    slots: int,
    row: tuple[int, ...] = (),
    dtype: torch.dtype = torch.float32,
    pattern: str = "zipf",
) -> Workload:
    index = indices(count, slots, pattern)
    table = normal_rows(slots, row, dtype)
    values = table.new_empty((count, *row))
    is_named = torch.zeros(slots, dtype=torch.bool).index_fill_(0, index, True)
    return Workload(
        our_call(False, table, index, values),
        values,
        lambda: index_answers.pairs_match(table, index, values),
        "copy" if index.nbytes >= values.nbytes else "write",
        index.nbytes + values.nbytes + int(is_named.count_nonzero()) * table[0].nbytes,
        {"PyTorch": lambda: torch.index_select(table, 0, index, out=values)},
    )


def without_peers(slots: int, index: Tensor, values: Tensor, combine: str) -> Workload:
    sums = index_answers.rounded_sums if values.is_floating_point() else index_answers.wrapped_sums
    solve = {"replace": index_answers.last_wins, "add": sums, "max": index_answers.maxima}[combine]
    answer = solve(index, values, POISON)
    table = values.new_empty((slots, *values.shape[1:]))
    # This bound on the rows reached gives two large tables the same limit for the same count.
    reached = min(len(index), int(index.max() - index.min()) + 1)
    passes = 1 if combine == "replace" else 2
    return Workload(
        our_call(True, table, index, values, combine),
        table,
        lambda: answer.matches(table),
        "copy" if 2 * reached > len(index) else "read",
        index.nbytes + values.nbytes + passes * reached * table[0].nbytes,
        refills=combine == "max",  # Later runs would otherwise have nothing to write.
        indices=len(index),
    )


def with_peers(slots: int, index: Tensor, values: Tensor, combine: str) -> Workload:
    """Replaces or adds floats, beside PyTorch's deterministic and racing calls."""
    workload = without_peers(slots, index, values, combine)
    table = workload.output
    racing = {
        "replace": lambda: table.index_put_((index,), values),
        "add": lambda: table.index_add_(0, index, values),
    }[combine]
    workload.peers = {"PyTorch": deterministic(racing), "PyTorch racing": racing}
    return workload


def scatter(
    _: Peers,
    count: int,
    slots: int,
    combine: str,
    pattern: str = "random",
    row: tuple[int, ...] = (),
    dtype: torch.dtype = torch.float32,
    spread: bool = False,
) -> Workload:
    values = terms(count * math.prod(row), dtype, "spread" if spread else "normal")
    workload = with_peers(slots, indices(count, slots, pattern), values.view(count, *row), combine)
    if pattern == "equal":
        del workload.peers["PyTorch"]  # It would take one slot's values in series.
    return workload


def embedding_gradient(_: Peers, count: int, slots: int, width: int) -> Workload:
    index, values = zipf(count, slots), normal_rows(count, (width,), torch.bfloat16)
    workload = with_peers(slots, index, values, "add")
    backward = torch.ops.aten.embedding_dense_backward
    workload.peers["embedding_dense_backward"] = lambda: backward(values, index, slots, -1, False)
    return workload


def integer_add(_: Peers, count: int, slots: int) -> Workload:
    index = indices(count, slots, "random")
    values = generate(count, torch.int32, lambda n: torch.randint(-(2**31), 2**31, (n,)))
    workload = without_peers(slots, index, values, "add")
    # Integer atomics give one answer in any order, so PyTorch need not sort.
    workload.peers["PyTorch"] = partial(workload.output.index_add_, 0, index, values)
    return workload


def maximum(_: Peers, count: int, slots: int) -> Workload:
    index = indices(count, slots, "random")
    values = normal(count, torch.float32).mul_(POISON)  # Many values then exceed the old one.
    workload = without_peers(slots, index, values, "max")
    workload.peers["PyTorch"] = partial(workload.output.scatter_reduce_, 0, index, values, "amax")
    return workload


def beside_racing(
    _: Peers,
    count: int,
    slots: int,
    row: tuple[int, ...],
    dtype: torch.dtype,
    pattern: str,
    combine: str,
) -> Workload:
    """Scatters floats beside PyTorch's default alone, since its deterministic path takes long."""
    index, values = indices(count, slots, pattern), normal_rows(count, row, dtype)
    if combine == "max":
        values.mul_(POISON)  # Many values then exceed the old one.
    workload = without_peers(slots, index, values, combine)
    table = workload.output
    workload.peers["PyTorch racing"] = {
        "replace": lambda: table.index_copy_(0, index, values),
        "add": lambda: table.index_add_(0, index, values),
        "max": lambda: table.index_reduce_(0, index, values, "amax"),
    }[combine]
    return workload


def along_axis(
    _: Peers, op: str, shape: tuple[int, ...], slots: int, dtype: torch.dtype, is_broadcast: bool
) -> Workload:
    """Gathers or adds along the middle of three axes. The index may be broadcast along the last."""
    outer, count, inner = shape
    index = torch.randint(slots, (outer, count, 1 if is_broadcast else inner)).expand(shape)
    values = normal_rows(outer, (count, inner), dtype)
    table = normal_rows(outer, (slots, inner), dtype)
    elements = (
        (torch.arange(outer)[:, None, None] * slots + index) * inner + torch.arange(inner)
    ).flatten()
    arguments = (table, dtype, slots, index, index.stride(), values, shape)
    moved = index.untyped_storage().nbytes() + values.nbytes
    reached = min(table.nbytes, values.nbytes)
    if op == "gather":
        return Workload(
            lambda ours: ours("index_along", False, *arguments, COMBINES["replace"]),
            values,
            lambda: index_answers.pairs_match(table.view(-1), elements, values.view(-1)),
            "copy",
            moved + reached,
            {"PyTorch": lambda: torch.gather(table, 1, index, out=values)},
        )
    answer = index_answers.rounded_sums(elements, values.view(-1), POISON)
    return Workload(
        lambda ours: ours("index_along", True, *arguments, COMBINES["add"]),
        table,
        lambda: answer.matches(table.view(-1)),
        "read",
        moved + 2 * reached,
        {"PyTorch racing": lambda: table.scatter_add_(1, index, values)},
    )
