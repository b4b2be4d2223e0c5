"""Reads and writes the GPU benchmark's results as CSV, such as docs/performance.csv."""

import csv
from dataclasses import asdict, dataclass, fields
from pathlib import Path


@dataclass
class Result:
    """One row of the benchmark on one backend. Figures are text, so that they keep their digits."""

    row: str
    work: str
    backend: str
    ratio: str  # This is our speed over that of `against`.
    against: str
    target: str  # It is empty if the row has none.
    verdict: str
    milliseconds: dict[str, str]  # Each contender has a column, and ours is "spanwide".


COLUMNS = [field.name for field in fields(Result) if field.name != "milliseconds"]


def write(path: Path, results: list[Result]) -> None:
    contenders = dict.fromkeys(name for result in results for name in result.milliseconds)
    with path.open("w", encoding="utf-8", newline="") as file:
        columns = [*COLUMNS, *contenders]
        table = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        table.writeheader()
        table.writerows(asdict(result) | result.milliseconds for result in results)


def read(path: Path) -> list[Result]:
    with path.open(encoding="utf-8", newline="") as file:
        return [
            Result(
                **{name: line[name] for name in COLUMNS},
                milliseconds={name: ms for name, ms in line.items() if ms and name not in COLUMNS},
            )
            for line in csv.DictReader(file)
        ]
