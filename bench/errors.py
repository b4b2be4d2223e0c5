#!/usr/bin/env python3
"""Prints how far each library's float sum is from the correctly rounded one, in ulps."""

import sys
from typing import Callable

import torch
from calls.binding import OPS, Work
from calls.libraries import Ours, Peers
from run import parser_for, start
from torch import Tensor
from workloads import answers, base

COUNT = 2**28


def datasets(dtype: torch.dtype) -> dict[str, Callable[[], Tensor]]:
    def centred() -> Tensor:
        values = base.normal(COUNT, dtype) + 1
        return values - values.mean()

    return {
        "uniform": lambda: torch.rand(COUNT, dtype=dtype),
        "normal": lambda: base.terms(COUNT, dtype, "normal"),
        "mean-centred": centred,
        "cancelling": lambda: base.terms(COUNT, dtype, "cancelling"),
        "spread": lambda: base.terms(COUNT, dtype, "spread"),
    }


def rank(value: Tensor) -> int:
    """Numbers the floats of a type in order, so that a difference of ranks is in ulps."""
    as_integer = torch.int32 if value.dtype == torch.float32 else torch.int64
    magnitude = int(value.abs().view(as_integer))
    return -magnitude if value < 0 else magnitude


def sums_of(values: Tensor, ours: Ours, peers: Peers) -> dict[str, Tensor]:
    result = torch.empty(1, dtype=values.dtype)
    arguments = (values, values.dtype, COUNT, result)
    works: dict[str, Work] = {
        "spanwide": lambda: ours("reduce", OPS["sum"], *arguments, values.dtype),
        "CUB": peers.cub("sum", *arguments),
        "PyTorch": lambda: result.copy_(values.sum()),
        "NumPy": lambda: result.fill_(float(values.cpu().numpy().sum())),
    }
    if peers.has_reproducible_sum:
        works["CUB gpu_to_gpu"] = peers.plain("reproducible_sum", *arguments)
    sums = {}
    for name, work in works.items():
        result.fill_(torch.nan)
        work()
        sums[name] = result.cpu()
    return sums


def main() -> int:
    parser = parser_for(__doc__)
    backends, peers = start(parser, parser.parse_args())
    for dtype in (torch.float32, torch.float64):
        for name, make in datasets(dtype).items():
            values = make()
            for ours in backends:
                sums = sums_of(values, ours, peers)
                if not answers.is_rounding_of(sums["spanwide"], answers.exact_sum(values)):
                    print(f"{ours.name} is WRONG for {dtype} {name}")
                    return 1
                right = rank(sums["spanwide"])
                errors = (f"{who} {abs(rank(got) - right):,}" for who, got in sums.items())
                print(f"{str(dtype):14} {name:13}", "; ".join(errors), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
