"""The counts of the calls that the mode has seen."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

replaced: defaultdict[str, int] = defaultdict(int)
already_exact: defaultdict[str, int] = defaultdict(int)
passed_on: Counter[tuple[str, str]] = Counter()


class Report(NamedTuple):
    """Calls by operator. Those that went to PyTorch's kernel also have the reason."""

    replaced: dict[str, int]
    already_exact: dict[str, int]
    passed_on: dict[tuple[str, str], int]

    def __str__(self) -> str:
        lines = [f"{n:>10}  replaced       {name}" for name, n in self.replaced.items()]
        lines += [f"{n:>10}  already exact  {name}" for name, n in self.already_exact.items()]
        lines += [
            f"{n:>10}  passed on      {name}: {why}" for (name, why), n in self.passed_on.items()
        ]
        return "\n".join(lines) or "The mode has seen no call."


def count_passed_on(name: str, reason: str) -> None:
    """The library's reasons can hold sizes and addresses, which would make the table endless."""
    passed_on[name, re.sub(r"0x[0-9a-f]+|(?<![\w-])\d\d+", "N", reason)] += 1


def report(*, reset: bool = False) -> Report:
    """Gives the counts since the last reset. A CUDA graph's calls count once, when captured."""
    found = Report(
        dict(sorted(replaced.items())),
        dict(sorted(already_exact.items())),
        dict(sorted(passed_on.items())),
    )
    if reset:
        replaced.clear()
        already_exact.clear()
        passed_on.clear()
    return found
