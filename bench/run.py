#!/usr/bin/env python3
"""Times spanwide beside CUB, cuSPARSE, cuRAND and PyTorch on an NVIDIA GPU, and checks results.

Exits with 1 if a result is wrong or a row raises. A missed target is only shown.
With --backend cpu, it rehearses the groups W1 to W11 at a reduced size, and needs no GPU.
"""

import argparse
import sys
from pathlib import Path

import torch
from calls.libraries import Ours, Peers
from catalogue.groups import all_groups
from catalogue.rows import N, Row, all_rows
from measuring import results
from measuring.table import Table

REHEARSED_ELEMENTS = 2**14


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--build",
        type=Path,
        default=Path(__file__).resolve().parent.parent / "build-nvidia",
        help="a build folder configured with -DSPANWIDE_BENCH=ON (default: build-nvidia)",
    )
    parser.add_argument("--backend", action="append", help="may be repeated (default: cuda)")
    return parser


def start(
    parser: argparse.ArgumentParser, arguments: argparse.Namespace
) -> tuple[list[Ours], Peers]:
    if not (arguments.build / "bench/libbench_peers.so").exists():
        parser.error(f"{arguments.build} was not built with -DSPANWIDE_BENCH=ON")
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no NVIDIA GPU")
    torch.set_default_device("cuda")
    torch.cuda.set_stream(torch.cuda.Stream())
    torch.manual_seed(1)
    backends = [Ours(arguments.build, choice) for choice in arguments.backend or ["cuda"]]
    return backends, Peers(arguments.build)


def start_rehearsal(
    parser: argparse.ArgumentParser, arguments: argparse.Namespace
) -> tuple[list[Ours], Peers]:
    if len(arguments.backend) > 1:
        parser.error("the cpu backend cannot run beside another")
    if not (arguments.build / "bench/libbench_cpu.so").exists():
        parser.error(f"the target bench_cpu was not built in {arguments.build}")
    return [Ours(arguments.build, "cpu")], Peers(arguments.build)


def chosen_rows(rows: list[Row], ids: set[str]) -> list[Row]:
    """A row that compares with an earlier one brings that one along."""
    needed = {row.against for row in rows if row.id in ids}
    return [row for row in rows if row.id in ids or row.work in needed]


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("ids", nargs="*", type=str.upper, help="rows, such as R1 W1 (default: all)")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="also write the results there")
    parser.add_argument("--seed", type=int, default=1, help="for W2's and W3's shapes (default: 1)")
    parser.add_argument("--count", type=int, default=40, help="of each one's shapes (default: 40)")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("--count must be at least 1")
    rehearses = "cpu" in (arguments.backend or [])
    rows = [] if rehearses else all_rows()
    groups = all_groups(arguments.seed, arguments.count, REHEARSED_ELEMENTS if rehearses else N)
    known = {row.id for row in rows} | {group.id for group in groups}
    ids = set(arguments.ids) or known
    for unknown in ids - known:
        parser.error(f"there is no row {unknown}; the rows are {' '.join(sorted(known))}")
    rows, groups = chosen_rows(rows, ids), [group for group in groups if group.id in ids]

    width = max(len(row.work) for row in rows + [row for group in groups for row in group.rows])
    table = Table(*(start_rehearsal if rehearses else start)(parser, arguments), width)
    table.print_head()
    for row in rows:
        table.print_row(row)
    # The summaries come last, so that the end of a long log has them all.
    for line in [line for group in groups for line in table.print_group(group)]:
        print(line)
    if arguments.csv:
        results.write(arguments.csv, table.results)
    return 0 if table.passed else 1


if __name__ == "__main__":
    sys.exit(main())
