#!/usr/bin/env python3
"""Plots the CSV that sweep.py prints."""

import argparse
import csv
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

COLOURS = {"spanwide": "#0072b2", "CUB": "#009e73", "CUB u64": "#e69f00", "PyTorch": "#cc79a7"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=argparse.FileType(encoding="utf-8-sig"))
    parser.add_argument("picture", type=Path, help="such as sweep.svg or sweep.png")
    arguments = parser.parse_args()
    rows = list(csv.DictReader(arguments.table))
    patterns = list(dict.fromkeys(row["data"] for row in rows))

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "spanwide"})
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    panels = figure.subplots(1, len(patterns), sharey=True, squeeze=False)[0]
    for panel, pattern in zip(panels, patterns):
        for name, colour in COLOURS.items():
            timed = [row for row in rows if row["data"] == pattern and row[name]]
            bins, times = [int(row["bins"]) for row in timed], [float(row[name]) for row in timed]
            panel.plot(bins, times, color=colour, label=name, linewidth=2)
        panel.set_xscale("log", base=2)
        panel.set(yscale="log", title=f"{pattern} samples", xlabel="bins")
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("milliseconds")
    panels[0].legend()
    figure.savefig(arguments.picture)


if __name__ == "__main__":
    main()
