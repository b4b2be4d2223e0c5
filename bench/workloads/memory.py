"""Defines the workloads of fills, copies, random fills, allocation and dispatch."""

from typing import Optional

import torch
from calls.binding import DISTRIBUTIONS
from calls.libraries import Peers

from workloads.base import POISON, Workload, terms

SEED = 42
WINDOW = 2**14
ALLOCATIONS = 5000  # With this many, the cost of Python's one call is negligible.
CALLS = 500  # A stream's queue holds more, so a launch never waits for the GPU.
DISPATCHED = ("sum", "histogram", "scatter", "random", "copy")


def fill(_: Peers, count: int) -> Workload:
    output = torch.empty(count)
    return Workload(
        lambda ours: ours("fill", output, count, 1.25),
        output,
        lambda: bool((output == 1.25).all()),
        "write",
        output.nbytes,
    )


def copy(
    _: Peers, rows: int, columns: int, transposes: bool, dtype: torch.dtype = torch.float32
) -> Workload:
    values = terms(rows * columns, dtype, "normal")
    source = values.view(columns, rows).T if transposes else values.view(rows, columns)
    output = torch.empty(rows, columns, dtype=dtype)
    return Workload(
        lambda ours: ours("copy", output, values, dtype, rows, columns, transposes),
        output,
        lambda: bool(torch.equal(output, source)),
        "copy",
        2 * output.nbytes,
        {"PyTorch": lambda: output.copy_(source)},
    )


def random(
    peers: Peers,
    count: int,
    distribution: str,
    dtype: torch.dtype = torch.float32,
    offset: int = 0,
    bound: Optional[int] = None,
) -> Workload:
    """The check compares 64 windows with the reference. `bound` must not exceed POISON."""
    output = torch.empty(count, dtype=dtype)
    recipe = (DISTRIBUTIONS[distribution], dtype, SEED, bound or 0)

    def is_right() -> bool:
        expected = torch.empty(WINDOW, dtype=dtype, device="cpu")
        for start in [0, count - WINDOW] + torch.randint(count - WINDOW, (62,)).tolist():
            peers.reference("random", expected, WINDOW, offset + start, *recipe)
            if not torch.equal(output[start : start + WINDOW].cpu(), expected):
                return False
        return not (output == POISON).any()

    workload = Workload(
        lambda ours: ours("random", output, count, offset, *recipe),
        output,
        is_right,
        "write",
        output.nbytes,
    )
    if dtype in (torch.float32, torch.float64):
        normal = distribution == "normal"
        workload.peers["cuRAND"] = peers.plain("random", output, dtype, count, normal)
    workload.peers["PyTorch"] = {
        "uniform": output.uniform_,
        "normal": output.normal_,
        "integers": lambda: output.random_(0, bound),
    }[distribution]
    return workload


def allocation(peers: Peers, size: int) -> Workload:
    peak_and_left = torch.empty(2, dtype=torch.int64, device="cpu")
    return Workload(
        lambda ours: ours("allocate", size, ALLOCATIONS, peak_and_left),
        peak_and_left,
        lambda: bool(peak_and_left.tolist() == [size, 0]),
        "write",
        0,
        {"MallocAsync": peers.plain("allocate", size, ALLOCATIONS)},
        ALLOCATIONS,
    )


def dispatch(peers: Peers, operation: str) -> Workload:
    reached = torch.empty(1, dtype=torch.int64, device="cpu")
    slots = 2 if operation == "histogram" else 1  # A histogram clears its counts first.
    return Workload(
        lambda ours: ours("dispatch", DISPATCHED.index(operation), CALLS, reached),
        reached,
        lambda: int(reached) == slots * CALLS,
        "write",
        0,
        {"launch": peers.plain("launch", CALLS)},
        CALLS,
    )
