#!/usr/bin/env python3
"""Times histograms of 2^28 i32 with 2 to 2^26 bins beside the peers, and prints CSV for plot.py.

Exits with 1 if a result is wrong. Each point at which a peer is faster goes to standard error.
"""

import csv
import sys
from functools import partial

import torch
from measuring.table import is_right
from measuring.timing import median_ms
from run import parser_for, start
from workloads import histograms

COUNT = 2**28
RANGE = (0, 2**30)


def main() -> int:
    parser = parser_for(__doc__)
    (ours, *others), peers = start(parser, parser.parse_args())
    if others:
        parser.error("the sweep takes one backend")
    table = csv.DictWriter(
        sys.stdout, ["data", "bins", "spanwide", "CUB", "CUB u64", "PyTorch"], lineterminator="\n"
    )
    table.writeheader()
    for pattern in ("even", "skewed", "equal"):
        samples = histograms.samples_of(COUNT, torch.int32, pattern, *RANGE)
        for bins in (2**power for power in range(1, 27)):
            workload = histograms.even_bins_of(peers, samples, bins, *RANGE)
            if not is_right(workload, ours):
                print(f"{pattern} data in {bins} bins is WRONG", file=sys.stderr)
                return 1
            times = median_ms([partial(workload.ours, ours), *workload.peers.values()])
            figures = dict(zip(["spanwide", *workload.peers], (f"{ms:.4g}" for ms in times)))
            table.writerow({"data": pattern, "bins": bins, **figures})
            if min(times) < times[0]:
                print(f"a peer is faster for {pattern} data in {bins} bins", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main())
